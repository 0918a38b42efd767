//! Creating and updating the target.

use std::collections::HashSet;

use hawser_engine::{Change, Notice, Shown, Step, Urgency, Verb};
use serde_json::Value;

use super::{Steps, identified, lost_keys};
use crate::object::apply::Action;
use crate::object::observe::{Drift, Observed, Target};
use crate::object::policy::Allowed;
use crate::object::report::SYNCED;
use crate::object::view::ObjectView;

pub fn write(view: ObjectView, allowed: Allowed, observed: &Observed) -> Steps {
    let is_waiting = observed.problem.as_ref().is_some_and(|problem| problem.urgency == Urgency::Waiting);
    match &observed.target {
        Some(target) if observed.problem.is_none() => match (&target.live, &target.drift) {
            (None, _) if allowed.create => vec![create(view, target).by(Action::Create)],
            (Some(live), Some(drift)) if allowed.update => update(view, target, live, drift, observed.contested),
            _ => Steps::new(),
        },
        _ if !is_waiting => Steps::new(),
        Some(target) if target.live.is_none() => Vec::from_iter(allowed.create.then(|| create(view, target))),
        Some(target) if allowed.update && !target.pending.is_empty() => {
            let update = step_on(target, Verb::Update, "a patch is yet to come");
            vec![update.changing(known_changes(target).chain(pending(target))).writing(target.once_applied())]
        }
        None if allowed.create && !view.is_held() => {
            let kind = view.spec.for_provider.manifest["kind"].as_str().unwrap_or_default();
            vec![Step::new(Verb::Create, format!("a {kind}"), "it cannot be looked for yet")]
        }
        _ => Steps::new(),
    }
}

/// Pairs the target's deletion with its create. The target's description does not tell it from a namesake in another
/// cluster, nor from an earlier target whose name was secret too.
pub fn key(view: ObjectView, target: &Target) -> String {
    let config = view.config().map(|config| config.key()).unwrap_or_default();
    format!("target {} through {config}", target.id.digest())
}

/// A step that an approval tells from the same one on a namesake in another cluster, or on another target whose name
/// is secret too.
pub fn step_on(target: &Target, verb: Verb, reason: impl Into<String>) -> Step<Action> {
    let salted_identity = target.secrets.salted_identity(&target.id);
    identified(Step::new(verb, target.shown().to_string(), reason), target.uid().or(salted_identity.as_deref()))
}

fn create(view: ObjectView, target: &Target) -> Step<Action> {
    step_on(target, Verb::Create, "it does not exist")
        .keyed(key(view, target))
        .changing(known_changes(target).chain(pending(target)))
        .writing(target.once_applied())
        .repairing(view.last_seen().is_some() && is_unedited(view))
        .announcing(Notice::normal("CreatedExternalResource", format!("created {}", target.shown())))
}

fn update(view: ObjectView, target: &Target, live: &Value, drift: &Drift, contested: bool) -> Steps {
    let hand_over = target.managers.handed_over(live).map(|entries| {
        let why = "fields that provider-kubernetes set can only be removed once they are ours";
        Step::new(Verb::Record, target.shown().to_string(), why)
            .changing([Change::set("metadata.managedFields", &target.managers.own)])
            .by(Action::HandOver(entries))
    });
    let why = if drift.changes.is_empty() { "the fields to own have changed" } else { "it differs from the manifest" };
    let is_repair = drift.is_tampering && is_unedited(view);
    let notice = match is_repair && contested {
        true => contest_warning(target, drift),
        false => Notice::normal("UpdatedExternalResource", format!("updated {}", target.shown())),
    };
    let update = step_on(target, Verb::Update, why)
        .keyed(key(view, target))
        .changing(drift.changes.iter().map(|change| target.secrets.mask(change.clone())))
        .losing_if(lost_keys::of_target(&target.shown(), &drift.changes))
        .writing(target.once_applied())
        .repairing(is_repair)
        .announcing(notice)
        .by(Action::Update);
    match hand_over {
        // Until the fields are ours, a dry run does not show that the apply removes them.
        Some(hand_over) => vec![hand_over.preparing_next_write(), update.estimated()],
        None => vec![update],
    }
}

fn contest_warning(target: &Target, drift: &Drift) -> Notice {
    let who = match drift.rivals.as_slice() {
        [] => "another client".to_owned(),
        rivals => format!("the field manager {}", rivals.join(", ")),
    };
    Notice::warning("TargetContested", format!("{who} keeps changing {}; repairs are slowed down", target.shown()))
}

/// What the manifest sets otherwise than the target has it, apart from the values that are yet to come.
fn known_changes(target: &Target) -> impl Iterator<Item = Change> {
    let unknown: HashSet<&String> = target.pending.iter().collect();
    let all = target.changes().into_iter();
    let known = all.filter(move |change| change.to != Shown::Absent && !unknown.contains(&change.path));
    known.map(|change| target.secrets.mask(change))
}

fn pending(target: &Target) -> impl Iterator<Item = Change> {
    target.pending.iter().map(|path| Change::new(path, Shown::Absent, Shown::NotYetKnown))
}

/// Whether the present spec has been in sync before, so that a difference is somebody else's doing.
fn is_unedited(view: ObjectView) -> bool {
    view.condition(SYNCED).is_some_and(|synced| synced.is_true() && view.is_described_by(synced))
}
