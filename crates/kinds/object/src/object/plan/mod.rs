//! The pure planner.

mod bookkeeping;
mod deletion;
pub mod outlets;
mod target;

use hawser_engine::{Outcome, Phase, Plan, Step};

use super::apply::Action;
use super::observe::Observed;
use super::policy::Allowed;
use super::view::View;
use crate::problem::{Problem, Reason};

type Steps = Vec<Step<Action>>;

pub fn plan(view: View, phase: Phase, observed: &Observed) -> Plan<Action, Reason> {
    match (phase, Allowed::by(view.spec)) {
        (Phase::Released, _) => deletion::release(view, observed),
        _ if view.is_paused(observed.is_canary) => Outcome::Paused.into(),
        (_, Err(fault)) => Reason::InvalidPolicy.stuck(fault).outcome().into(),
        (Phase::Deleting, Ok(_)) => deletion::delete(view, observed),
        (Phase::Live, Ok(allowed)) => match view.config() {
            Ok(_) => live(view, allowed, observed),
            Err(fault) => Reason::Connect.stuck(fault).outcome().into(),
        },
    }
}

fn live(view: View, allowed: Allowed, observed: &Observed) -> Plan<Action, Reason> {
    let mut steps = bookkeeping::keep_up(view, observed);
    let writes = target::write(view, allowed, observed);
    let exists_or_will = !writes.is_empty() || observed.target.as_ref().is_some_and(|target| target.live.is_some());
    let is_changing = !writes.is_empty();
    steps.extend(writes);
    steps.extend(outlets::publish(view, observed, is_changing));

    let missing = (!exists_or_will).then(|| Reason::Observe.waiting("external resource does not exist"));
    let details = observed.details.as_ref().and_then(|details| details.as_ref().err().cloned());
    let outlet =
        observed.outlets.iter().find_map(|outlet| Some(outlet.as_ref().err()?.clone().blaming(Reason::Publish)));
    let objection = observed.target.as_ref().and_then(|target| target.objection.clone());
    let problem = observed.problem.clone().map(|problem| naming_cycle(problem, observed));
    let problem = problem.or(missing).or(details).or(outlet).or(objection);
    Plan { steps, outcome: problem.map_or(Outcome::Ready, |problem| problem.outcome()) }
}

fn naming_cycle(problem: Problem, observed: &Observed) -> Problem {
    match &observed.cycle {
        Some(cycle) if problem.reason == Reason::Observe => Problem {
            message: format!("{} (the references form a cycle: {})", problem.message, cycle.route),
            ..problem
        },
        _ => problem,
    }
}
