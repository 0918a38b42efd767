//! Several parts in one object. Each has its own read, condition and history, so one that fails holds up no other.

use hawser_engine::{Applied, Chain, Condition, Phase, Report, Step};
use serde_json::json;

use crate::client::Api;
use crate::lifecycle::{ActionOf, Because, Decoded, Managed, Outcome, Part, Plan, Problem, Reason, is_applied};

/// A part in a kind's state, which keeps its failures to itself so that the pass goes on.
#[derive(Default)]
pub struct Independent<P> {
    pub part: P,
    /// A read or write that failed in this pass. `part` then says nothing certain about Atlas.
    pub failure: Option<Problem>,
}

pub async fn read<M: Managed, P: Part<M>>(view: &Decoded<'_, M>, api: &Api) -> Independent<P> {
    match P::read(view, api).await.because(P::UNREAD) {
        Ok(part) => Independent { part, failure: None },
        Err(failure) => Independent { part: P::default(), failure: Some(failure) },
    }
}

/// A part that must be read again waits for the next pass, since a new observation would forget the others' failures.
pub async fn apply<M: Managed, P: Part<M>>(state: &mut Independent<P>, action: P::Action, api: &Api) -> Applied {
    let read_again = Problem::waiting(Reason::Pending, "waiting to read it again");
    let (applied, failure) = match state.part.apply(action, api).await {
        Ok(Applied::ObserveAgain) => (Applied::Recorded, Some(read_again)),
        Ok(Applied::Conflicted) => (Applied::NotMade, Some(read_again)),
        Ok(applied) => (applied, None),
        Err(failure) => (Applied::Unconfirmed, Some(failure)),
    };
    state.failure = failure;
    applied
}

/// The plans of an object's parts, each under the type of its condition.
pub struct Parts<'a, M: Managed> {
    view: &'a Decoded<'a, M>,
    plans: hawser_engine::Parts<&'static str, ActionOf<M>, Reason>,
    /// The fields of the parts that Atlas matches.
    settled: Vec<&'static str>,
    /// Whether each part plans its deletion. One that could not be read then holds the deletion up.
    is_deletion: bool,
    /// For [`Managed::report_parts`].
    pub report: Report<()>,
}

impl<'a, M: Managed> Parts<'a, M> {
    pub fn of(view: &'a Decoded<'a, M>, phase: Phase) -> Self {
        let plans = hawser_engine::Parts::new(Reason::Pending);
        Self { view, plans, settled: Vec::new(), is_deletion: phase != Phase::Live, report: Report::default() }
    }

    /// Adds the part that the spec has at the JSON pointer `field`. It has a condition while it is set or not ready.
    pub fn add<P: Part<M>>(&mut self, field: &'static str, state: &Independent<P>, wrap: fn(P::Action) -> ActionOf<M>) {
        if let Some(failure) = &state.failure {
            self.plans.flag(P::CONDITION, failure.clone());
        } else {
            let Plan { steps, outcome } =
                if self.is_deletion { state.part.plan_deletion(self.view) } else { state.part.plan(self.view) };
            self.add_plan(P::CONDITION, steps.into_iter().map(|step| step.map(wrap)), outcome);
            self.report.notices.extend(state.part.remarks(self.view));
        }
        let problem = self.plans.problem_of(P::CONDITION);
        self.settled.extend(problem.is_none().then_some(field));
        self.report.retired.push(P::CONDITION);
        self.report.conditions.extend(match problem {
            Some(problem) => Some(Condition::new(P::CONDITION, false, problem.reason.name(), &problem.message)),
            None => json!(self.view.spec).pointer(field).map(|_| Condition::new(P::CONDITION, true, "", "")),
        });
    }

    /// Joins the parts' plans with the plan for the rest of the object.
    pub fn plan(mut self, rest: Plan<ActionOf<M>>) -> Plan<ActionOf<M>> {
        // An outcome that counts as applied must not hide a part that is not.
        let problem_of_rest = if is_applied(&rest.outcome) { Outcome::Ready } else { rest.outcome.clone() };
        self.add_plan("", rest.steps, problem_of_rest);
        let mut steps = self.plans.take_steps();
        let Some(problem) = self.plans.main_problem() else { return Plan { steps, outcome: rest.outcome } };
        if !self.is_deletion && !steps.iter().any(Step::can_be_taken) {
            steps.splice(..0, self.view.record_success_of(&self.settled));
        }
        Plan { steps, outcome: problem.clone().into() }
    }

    fn add_plan(&mut self, part: &'static str, steps: impl IntoIterator<Item = Step<ActionOf<M>>>, outcome: Outcome) {
        let mut chain = Chain::of(part);
        for step in steps {
            self.plans.add(&mut chain, step, None);
        }
        if let Some(problem) = outcome.into_problem() {
            self.plans.flag(part, problem);
        }
    }
}
