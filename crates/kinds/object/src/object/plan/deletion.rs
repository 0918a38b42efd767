//! Deletion: dependants first, then the target, then the referents' finalizers, and last the Object's own.

use hawser_engine::{Fate, MetadataEdit, Notice, Outcome, Plan, Step, Verb};

use super::Steps;
use super::bookkeeping::{drop_usage, unpin};
use crate::object::apply::Action;
use crate::object::observe::Observed;
use crate::object::observe::target::Target;
use crate::object::view::{FINALIZER, View, is_pin, pin};
use crate::problem::{Problem, Reason, Remedy};

pub fn delete(view: View, observed: &Observed) -> Plan<Action, Reason> {
    let mut steps = Steps::from_iter(break_cycle(view, observed));
    let holders = waiting_for(view.finalizers().filter(|finalizer| *finalizer != FINALIZER));
    if !view.is_held() {
        return Plan { steps, outcome: holders.map_or(Outcome::Ready, |holders| holders.outcome()) };
    }

    let target = observed.target.as_ref().filter(|target| target.live.is_some());
    let obstacle = match target {
        Some(target) if target.is_terminating() => {
            steps.extend(if observed.deadlocked { unpin(view, observed) } else { Steps::new() });
            Some(Reason::Deleting.waiting(format!("waiting until {} is gone", target.place)))
        }
        Some(target) => {
            let obstacle = holders.or(observed.problem.clone());
            let action = Action::Delete(view.spec.for_provider.deletion_propagation_policy);
            steps.push(delete_target(target).by_if_known(obstacle.is_none().then_some(action)));
            obstacle
        }
        None => observed.problem.clone(),
    };

    // A Secret that is not this Object's, or a store that never worked, holds nothing to remove.
    let unreachable = observed.outlets.iter().filter_map(|it| it.as_ref().err()).find(|it| it.remedy != Remedy::Edit);
    match obstacle.or(unreachable.map(|problem| problem.clone().blaming(Reason::Unpublish))) {
        Some(problem) => Plan { steps, outcome: problem.outcome() },
        None => {
            steps.extend(unpublish(observed).chain(let_go(view, observed)));
            Plan { steps, outcome: Outcome::Ready }
        }
    }
}

/// The CRD is going: whatever the Object made stays.
pub fn release(view: View, observed: &Observed) -> Plan<Action, Reason> {
    let owned = observed.outlets.iter().enumerate().filter_map(|(index, outlet)| {
        let outlet = outlet.as_ref().ok()?;
        let edit = MetadataEdit::default().disown(view.uid()).needed_on(&outlet.existing.as_ref()?.metadata)?;
        let step = Step::new(Verb::Record, outlet.address.to_string(), "it must outlive the CRD");
        Some(step.changing(edit.changes()).by(Action::Disown { index, edit }))
    });
    let unread = observed.outlets.iter().filter_map(|it| it.as_ref().err()).find(|it| it.remedy == Remedy::Retry);
    match unread {
        Some(problem) => problem.outcome().into(),
        None => Plan { steps: owned.chain(let_go(view, observed)).collect(), outcome: Outcome::Ready },
    }
}

fn break_cycle(view: View, observed: &Observed) -> Option<Step<Action>> {
    let members = observed.cycle.as_ref()?.members.values();
    let edit = members.fold(MetadataEdit::default(), |edit, uid| edit.remove_finalizer(pin(uid)));
    Some(Step::edit_metadata(edit.needed_on(view.metadata)?, "Objects in a cycle cannot wait for one another"))
}

fn waiting_for<'a>(finalizers: impl Iterator<Item = &'a str>) -> Option<Problem> {
    let finalizers: Vec<_> = finalizers.collect();
    let what = if finalizers.iter().any(|it| is_pin(it)) { "the Objects that refer to this one" } else { "others" };
    let message = format!("waiting for {what} to remove their finalizers: {}", finalizers.join(", "));
    (!finalizers.is_empty()).then(|| Reason::Deleting.waiting(message))
}

fn delete_target(target: &Target) -> Step<Action> {
    Step::new(Verb::Delete, target.place.to_string(), "its Object is being deleted")
        .leading_to(target.meeting(Fate::Deleted))
        .announcing(Notice::normal("DeletedExternalResource", format!("deleted {}", target.place)))
}

fn unpublish(observed: &Observed) -> impl Iterator<Item = Step<Action>> {
    observed.outlets.iter().enumerate().filter_map(|(index, outlet)| {
        let outlet = outlet.as_ref().ok().filter(|outlet| outlet.existing.is_some())?;
        Some(
            Step::new(Verb::Delete, outlet.address.to_string(), "its Object is being deleted")
                .by(Action::Unpublish(index)),
        )
    })
}

fn let_go(view: View, observed: &Observed) -> impl Iterator<Item = Step<Action>> {
    let own = MetadataEdit::default().remove_finalizer(FINALIZER).needed_on(view.metadata);
    let own = own.map(|edit| Step::edit_metadata(edit, "nothing is left to clean up"));
    unpin(view, observed).into_iter().chain(drop_usage(view, observed)).chain(own)
}
