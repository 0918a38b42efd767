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
use crate::{Effect, Intent, Step, Verb, has_finalizer};

/// How long after a create hawser can learn that a request to delete overtook the finalizer. The API server gives that
/// request a minute, and a dead connection can hide the result for most of another.
const RACE_WINDOW: Duration = Duration::from_mins(2);
/// A create that was never reported is remembered for longer than any pass lasts. After that, whoever removes the
/// finalizer by hand means to keep the resource.
const UNREPORTED_WINDOW: Duration = Duration::from_mins(5);
/// Enough for a database cluster to be deleted.
pub const UNDO_TIME: Duration = Duration::from_mins(30);

pub const UNDO_FAILED: &str = "gave up removing what was created for this vanished object; remove it by hand";

/// What an object's latest passes created or marked.
#[derive(Clone, Debug)]
pub struct RecentCreates {
    /// A digest of the key of each create.
    created: BTreeSet<u64>,
    /// The kind's finalizers that the object held then.
    finalizers: Vec<&'static str>,
    first_step: Instant,
    last_step: Instant,
    /// Whether a pass has since reported on the object, so that its user could know what it made.
    pub is_reported: bool,
    /// Whether an undo has taken a destructive step.
    pub is_being_removed: bool,
}

impl RecentCreates {
    /// Adds a step that is about to be taken, if it leaves something that a deletion would remove.
    pub fn note(creates: &mut Option<Box<Self>>, step: &Intent, held: Vec<&'static str>) {
        if matches!(step.verb, Verb::Create | Verb::Record) && !held.is_empty() {
            let now = Instant::now();
            let (mut created, first_step) =
                creates.take().map_or((BTreeSet::new(), now), |it| (it.created, it.first_step));
            created.extend((step.verb == Verb::Create).then(|| digest(&step.key)));
            *creates = Some(Box::new(Self {
                created,
                finalizers: held,
                first_step,
                last_step: now,
                is_reported: false,
                is_being_removed: false,
            }));
        }
    }

    pub fn is_outdated(&self) -> bool {
        self.last_step.elapsed() > if self.is_reported { RACE_WINDOW } else { UNREPORTED_WINDOW }
    }

    /// Whether the object vanished under these steps. `last_state` is what a watch showed of it when it went, and
    /// `last_known` what hawser had seen of it before, if that may stand in for it.
    ///
    /// A user who takes the finalizer off a settled object wants its resources kept, and that shows in the last state.
    /// If the watch was down, nothing tells that from a lost race, so only what is still very new is undone.
    pub fn is_orphaned(&self, last_state: Option<&Stored>, last_known: Option<&Stored>) -> bool {
        let has_our_finalizer =
            |metadata: ObjectMeta| self.finalizers.iter().any(|ours| has_finalizer(&metadata, ours));
        let was_held = |object: &Stored| !object.deleting && object.metadata().is_ok_and(has_our_finalizer);
        let lost_the_race = match last_state {
            Some(last_state) => was_held(last_state),
            None => last_known.is_some_and(was_held) && self.first_step.elapsed() <= RACE_WINDOW,
        };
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

    fn creates(is_reported: bool, age_seconds: u64) -> RecentCreates {
        let at = Instant::now() - Duration::from_secs(age_seconds);
        let (created, finalizers) = (BTreeSet::new(), vec!["ours"]);
        RecentCreates { created, finalizers, first_step: at, last_step: at, is_reported, is_being_removed: false }
    }

    /// An object that has our finalizer, one that has lost it, and one that is being deleted.
    fn states() -> [Stored; 3] {
        let deleting = json!({"finalizers": ["ours"], "deletionTimestamp": "2026-01-01T00:00:00Z"});
        [json!({"finalizers": ["ours"]}), json!({}), deleting]
            .map(|metadata| Stored::parse(json!({"metadata": metadata}).to_string().into()).unwrap())
    }

    #[test]
    fn only_an_object_that_went_under_a_recent_create_is_undone() {
        let [held, released, deleting] = &states();
        let is_orphaned =
            |is_reported, age, last_state| creates(is_reported, age).is_orphaned(Some(last_state), Some(held));
        assert!(is_orphaned(false, 0, released) && is_orphaned(true, 0, held));
        assert!(!is_orphaned(true, 0, released), "its user took the finalizer off");
        assert!(!is_orphaned(true, 0, deleting));
        assert!(!is_orphaned(true, 121, held) && !is_orphaned(false, 301, released));
    }

    #[test]
    fn an_object_that_went_unseen_is_undone_only_while_all_that_it_made_is_new() {
        let [held, released, deleting] = &states();
        assert!(creates(true, 0).is_orphaned(None, Some(held)) && !creates(true, 0).is_orphaned(None, None));
        assert!(
            !creates(true, 0).is_orphaned(None, Some(released)) && !creates(true, 0).is_orphaned(None, Some(deleting))
        );
        assert!(!RecentCreates { last_step: Instant::now(), ..creates(true, 121) }.is_orphaned(None, Some(held)));
    }
}
