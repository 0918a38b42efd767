//! A collection's status, conditions and events.

use hawser_engine::{AWAITING_APPROVAL, Condition, Notice, Outcome, PAUSED, Phase, Report, is_paused};

use super::member::is_as_made_by;
use super::observe::Observed;
use super::plan::{address, unmatched};
use super::view::CollectionView;
use crate::api::CollectionStatus;
use crate::object::{self, READY, SYNCED, synced};
use crate::problem::Reason;

pub fn report(
    view: CollectionView,
    phase: Phase,
    observed: Option<&Observed>,
    outcome: &Outcome<Reason>,
) -> Report<CollectionStatus> {
    let mut report = Report::default();
    if phase != Phase::Live {
        return report;
    }
    if *outcome == Outcome::Paused {
        let annotation = if is_paused(view.metadata) { PAUSED } else { object::PAUSED };
        let message = format!("paused by the annotation {annotation}");
        report.conditions.push(Condition::new(SYNCED, false, "ReconcilePaused", message));
        return report;
    }
    match outcome.cause() {
        None => report.conditions.extend([Condition::new(READY, true, "Available", ""), synced(None)]),
        Some(held) if held.reason == Reason::AwaitingApproval => {
            let waiting = |type_| Condition::new(type_, false, AWAITING_APPROVAL, &held.message);
            report.conditions.extend([READY, SYNCED].map(waiting));
        }
        Some(failure) => {
            // A pass that fails does not take back an earlier verdict on the same spec.
            if !view.shows(READY) {
                report.conditions.push(Condition::new(READY, false, "Unavailable", &failure.message));
            }
            report.conditions.push(synced(Some(&failure.message)));
            report.notices.push(Notice::warning("CannotSyncCollection", &failure.message));
        }
    }
    if let Some(observed) = observed.filter(|observed| observed.problem.is_none()) {
        let membership_label = Some(view.membership_label());
        report.status = Some(CollectionStatus { membership_label, ..CollectionStatus::default() });
        report.notices.extend(left_alone(view, observed));
    }
    report
}

/// Names the Objects that provider-kubernetes would delete for their label alone, perhaps with their targets.
fn left_alone(view: CollectionView, observed: &Observed) -> Option<Notice> {
    let mut foreign = unmatched(observed).filter(|object| !is_as_made_by(view.name(), object.view()));
    let object = foreign.next()?;
    let first = address(view, object.view().name());
    let owner_note = match object.is_owned_by(view) {
        true => " To keep it, remove its owner reference too, or Kubernetes deletes it with the collection.",
        false => "",
    };
    let others = match foreign.count() {
        0 => String::new(),
        count => format!(" The same holds for {count} more."),
    };
    Some(Notice::left_alone(format!(
        "{first} has the collection's label and no match. It stays, because it does more than observe or the \
         collection did not make it. Delete it, or remove its label.{owner_note}{others}"
    )))
}
