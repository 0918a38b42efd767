//! Undoes what a pass made for an object that then vanished without a deletion.
//!
//! The API server can remove an object although it has just accepted our finalizer, if the request to delete it came
//! first. Reading the object again cannot rule that out. So the kind's ordinary deletion is run on a copy in memory,
//! and only the steps that remove what was just created are taken. What the object adopted stays.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;
use kube::api::ObjectMeta;
use serde_json::json;
use tokio::time::Instant;

use crate::cluster::subscription::digest;
use crate::own::stored::Stored;
use crate::{Effect, Intent, Step, Verb};

/// A request to delete cannot take longer than this to overtake a finalizer: the API server gives it a minute.
const RACE_WINDOW: Duration = Duration::from_secs(60);
/// A create that was never reported is remembered for longer than any pass lasts. After that, whoever removes the
/// finalizer by hand means to keep the resource.
const UNREPORTED_WINDOW: Duration = Duration::from_mins(5);
/// Enough for a database cluster to be deleted.
pub const UNDO_TIME: Duration = Duration::from_mins(30);

pub const UNDO_FAILED: &str = "gave up removing what was created for this vanished object; remove it by hand";

/// What an object's latest passes created or marked.
#[derive(Clone, Debug)]
pub struct Made {
    /// A digest of the key of each create.
    created: BTreeSet<u64>,
    /// The kind's finalizers that the object held then.
    finalizers: Vec<&'static str>,
    at: Instant,
    /// Whether a pass has since reported on the object, so that its user could know what it made.
    pub is_reported: bool,
    /// Whether an undo has taken a destructive step.
    pub is_being_removed: bool,
}

impl Made {
    /// Adds a step that is about to be taken, if it leaves something that a deletion would remove.
    pub fn note(made: &mut Option<Box<Self>>, step: &Intent, held: Vec<&'static str>) {
        if matches!(step.verb, Verb::Create | Verb::Record) && !held.is_empty() {
            let mut created = made.take().map(|earlier| earlier.created).unwrap_or_default();
            created.extend((step.verb == Verb::Create).then(|| digest(&step.key)));
            *made = Some(Box::new(Self {
                created,
                finalizers: held,
                at: Instant::now(),
                is_reported: false,
                is_being_removed: false,
            }));
        }
    }

    pub fn is_outdated(&self) -> bool {
        self.at.elapsed() > if self.is_reported { RACE_WINDOW } else { UNREPORTED_WINDOW }
    }

    /// Whether the object vanished under these steps. `last_state` is what a watch showed of it when it went.
    ///
    /// A user who takes the finalizer off a settled object wants its resources kept, and that shows in the last state.
    pub fn is_orphaned(&self, last_state: Option<&Stored>) -> bool {
        let still_held = |metadata: ObjectMeta| {
            metadata.finalizers.iter().flatten().any(|name| self.finalizers.contains(&name.as_str()))
        };
        let lost_the_race = last_state.is_some_and(|it| !it.deleting && it.metadata().is_ok_and(still_held));
        (!self.is_reported || lost_the_race) && !self.is_outdated()
    }

    /// The object as it would be if the API server had waited for our finalizers.
    pub fn deleting_copy(&self, vanished: &Stored) -> Option<Stored> {
        let copy = vanished.edited(|object| {
            object["metadata"]["deletionTimestamp"] = json!(format!("{:.0}", Timestamp::now()));
            object["metadata"]["finalizers"] = json!(self.finalizers);
        });
        copy.ok()
    }

    /// Whether an undo may take this step of a deletion.
    pub fn permits<A>(&self, step: &Step<A>) -> bool {
        let is_bookkeeping = step.intent.verb == Verb::Record && !step.intent.is_destructive();
        matches!(step.effect, Effect::EditMetadata(_)) || is_bookkeeping || self.has_created(&step.intent)
    }

    pub fn has_created(&self, step: &Intent) -> bool {
        self.created.contains(&digest(&step.key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_orphaned(is_reported: bool, age_seconds: u64, metadata: serde_json::Value) -> bool {
        let at = Instant::now() - Duration::from_secs(age_seconds);
        let made =
            Made { created: BTreeSet::new(), finalizers: vec!["ours"], at, is_reported, is_being_removed: false };
        made.is_orphaned(Some(&Stored::parse(json!({"metadata": metadata}).to_string().into()).unwrap()))
    }

    #[test]
    fn only_an_object_that_went_under_a_recent_create_is_undone() {
        let (held, released) = (|| json!({"finalizers": ["ours"]}), || json!({}));
        assert!(is_orphaned(false, 0, released()) && is_orphaned(true, 0, held()));
        assert!(!is_orphaned(true, 0, released()), "its user took the finalizer off");
        assert!(!is_orphaned(true, 0, json!({"finalizers": ["ours"], "deletionTimestamp": "2026-01-01T00:00:00Z"})));
        assert!(!is_orphaned(true, 61, held()) && !is_orphaned(false, 301, released()));
    }
}
