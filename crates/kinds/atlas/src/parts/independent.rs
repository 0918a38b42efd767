//! Several parts in one object. Each has its own read, condition and history, so one that fails holds up no other.

use std::time::Duration;

use hawser_engine::{Applied, Chain, Condition, Invalid, Phase, Reader, Report, Step, Urgency};
use kube::core::object::HasSpec;

use super::field::Field;
use crate::client::Api;
use crate::lifecycle::{
    ActionOf, Because, Decoded, Managed, Outcome, Part, Plan, Problem, Reason, Surroundings, is_applied, path_of,
};
use crate::sharing;

/// An object with a part that only a person can mend still looks after the others.
const STUCK_POLL: Duration = Duration::from_mins(15);

/// A part in a kind's state, which keeps its failures to itself so that the pass goes on.
#[derive(Default)]
pub struct Independent<P> {
    pub part: P,
    /// A read or write that failed in this pass. `part` then says nothing certain about Atlas.
    pub failure: Option<Problem>,
    /// Whether `part` was read from Atlas. It then still holds what was known before a write that failed.
    pub is_read: bool,
}

impl<P: Default> Independent<P> {
    fn of(read: Result<P, Problem>) -> Self {
        match read {
            Ok(part) => Self { part, failure: None, is_read: true },
            Err(failure) => Self { failure: Some(failure), ..Self::default() },
        }
    }
}

/// What is wrong with the part's fields. Its own check may count on their types.
pub fn faults<M: Managed, P: Field<M>>(view: &Decoded<M>) -> Vec<Invalid> {
    let is_own = |mistake: &&Invalid| {
        let below = |pointer: &&str| mistake.path.strip_prefix(&path_of(pointer)).map(|rest| rest.chars().next());
        P::POINTERS.iter().filter_map(below).any(|next| matches!(next, None | Some('.' | '[')))
    };
    let mistakes: Vec<_> = view.mistakes().iter().filter(is_own).cloned().collect();
    if mistakes.is_empty() { P::check(view) } else { mistakes }
}

pub async fn look_around<M: Managed, P: Field<M>>(
    view: &Decoded<'_, M>,
    api: &Api,
    reader: &Reader,
    around: &mut Surroundings,
) {
    if !P::is_in_use(view) {
        return;
    }
    around.add_referents(P::referents(view.spec, view.namespace()), view.namespace(), reader).await;
    if let Err(error) = P::find_rivals(view, api.project_id(), reader, around).await {
        around.failures.insert(P::CONDITION, error.into());
    }
}

pub async fn observe<M: Managed, P: Field<M>>(
    view: &Decoded<'_, M>,
    api: Option<&Api>,
    around: &Surroundings,
) -> Independent<P> {
    if !P::is_in_use(view) {
        return Independent::default();
    }
    let fault = Invalid::summarize(&faults::<M, P>(view)).map(|faults| Problem::stuck(Reason::InvalidSpec, faults));
    let failure =
        fault.or_else(|| around.failures.get(P::CONDITION).cloned()).or_else(|| conflict::<M, P>(view, around));
    match (failure, api) {
        (Some(failure), _) => Independent::of(Err(failure)),
        (None, Some(api)) => Independent::of(P::observe(view, api, around).await),
        (None, None) => Independent { is_read: false, ..Independent::of(P::foresee(view, around)) },
    }
}

/// Another object of the kind that has precedence, and wants the whole field otherwise.
fn conflict<M: Managed, P: Field<M>>(view: &Decoded<M>, around: &Surroundings) -> Option<Problem> {
    if P::IS_SHARED_BY_ITEM || !P::is_set(view.spec) {
        return None;
    }
    let rival = around.rivals::<M::Object>().into_iter().find(|other| {
        let spec = other.object.spec();
        other.has_precedence && P::is_set(spec) && P::wanted_json(spec) != P::wanted_json(view.spec)
    })?;
    sharing::conflict(&path_of(P::POINTERS[0]), &rival.address).into_problem()
}

pub async fn read_for_deletion<M: Managed, P: Field<M>>(view: &Decoded<'_, M>, api: &Api) -> Independent<P> {
    if !P::GOES_FIRST || !P::is_in_use(view) {
        return Independent::default();
    }
    Independent::of(P::read(view, api).await.because(P::UNREAD))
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

/// A part that was not read leaves its status as it is.
pub fn write_status<M: Managed, P: Field<M>>(
    state: &Independent<P>,
    view: &Decoded<M>,
    outcome: &Outcome,
    status: &mut M::Status,
) {
    if !P::is_in_use(view) {
        P::clear_status(status);
    } else if state.is_read {
        state.part.write_status(view, outcome, status);
    }
}

/// The plans of an object's parts, each under the type of its condition.
pub struct Parts<'a, M: Managed> {
    view: &'a Decoded<'a, M>,
    plans: hawser_engine::Parts<&'static str, ActionOf<M>, Reason>,
    /// The steps from a part's first write on, while that waits for approval. They would hold back all steps after them.
    held: Vec<Step<ActionOf<M>>>,
    /// The fields of the parts that Atlas matches, and of those that it does not.
    settled: Vec<&'static str>,
    unsettled: Vec<&'static str>,
    /// Whether each part plans its deletion. One that could not be read then holds the deletion up.
    is_deletion: bool,
    has_failed_read: bool,
    /// For [`Managed::report_parts`].
    pub report: Report<()>,
}

impl<'a, M: Managed> Parts<'a, M> {
    pub fn of(view: &'a Decoded<'a, M>, phase: Phase) -> Self {
        let plans = hawser_engine::Parts::new(Reason::Pending);
        let is_deletion = phase != Phase::Live;
        let (held, settled, unsettled) = Default::default();
        Self { view, plans, held, settled, unsettled, is_deletion, has_failed_read: false, report: Report::default() }
    }

    /// Adds a part. It has a condition while it is set or not ready.
    pub fn add<P: Field<M>>(&mut self, state: &Independent<P>, wrap: impl Fn(P::Action) -> ActionOf<M>) {
        let view = self.view;
        let mut has_steps = false;
        if let Some(failure) = &state.failure {
            self.plans.flag(P::CONDITION, failure.clone());
            self.has_failed_read |= !state.is_read && failure.urgency == Urgency::Retry;
            // The steps stay in the plan after a failed write, since an approval of a step that leaves it is spent.
            if state.is_read && !self.is_deletion {
                let changes = state.part.plan(view).steps.into_iter().filter(|step| step.intent.is_change());
                self.add_plan(P::CONDITION, changes.map(Step::foreseen), Outcome::Ready);
            }
        } else if P::is_in_use(view) && (P::GOES_FIRST || !self.is_deletion) {
            let plan = if self.is_deletion { state.part.plan_deletion(view) } else { state.part.plan(view) };
            has_steps = !plan.steps.is_empty();
            let name = path_of(P::POINTERS[0]);
            let steps = plan.steps.into_iter().map(|step| view.first_writes().guard(&name, step.map(&wrap)));
            let steps = steps.map(|step| if state.is_read { step } else { step.estimated().foreseen() });
            let start = self.plans.steps.len();
            self.add_plan(P::CONDITION, steps, plan.outcome);
            let is_held = |step: &Step<_>| step.intent.first_write_of.is_some() || step.intent.prepares_next_write;
            if self.plans.steps[start..].iter().any(|step| step.intent.first_write_of.is_some())
                && let Some(first) = self.plans.steps[start..].iter().position(is_held)
            {
                self.held.extend(self.plans.steps.drain(start + first..));
            }
            self.report.notices.extend(state.part.remarks(view));
        }
        let problem = self.plans.problem_of(P::CONDITION);
        // A wait for the user can last for ever, and the part's history must not stand still meanwhile.
        let is_settled = problem.is_none_or(|problem| problem.reason.is_idle() && !has_steps);
        if is_settled { &mut self.settled } else { &mut self.unsettled }.extend(P::POINTERS);
        self.report.retired.push(P::CONDITION);
        self.report.conditions.extend(match problem {
            Some(problem) => Some(Condition::new(P::CONDITION, false, problem.reason.name(), &problem.message)),
            None => P::is_set(view.spec).then(|| Condition::new(P::CONDITION, true, "", "")),
        });
    }

    /// Whether a part has a step to take that is no first write, or waits for Atlas.
    pub fn are_at_work(&self) -> bool {
        self.plans.steps.iter().any(Step::can_be_taken)
            || self.plans.problems.values().any(|problem| problem.urgency == Urgency::Waiting)
    }

    /// Joins the parts' plans with the plan for the rest of the object, whose steps go first.
    pub fn plan(mut self, rest: Plan<ActionOf<M>>) -> Plan<ActionOf<M>> {
        if self.plans.main_problem().is_none() {
            return rest;
        }
        let of_parts = self.plans.take_steps();
        let is_rest_applied = is_applied(&rest.outcome);
        let is_rest_settled = is_rest_applied && !rest.steps.iter().any(|step| step.intent.is_change());
        let is_rest_done = is_rest_settled && rest.steps.is_empty();
        self.add_plan("", rest.steps, Outcome::Ready);
        self.plans.steps.extend(of_parts);
        let mut steps = self.plans.take_steps();
        let next = steps.first().filter(|step| step.can_be_taken());
        let record = match next {
            _ if self.is_deletion => None,
            None if is_rest_done => self.view.record_success_except(&self.unsettled),
            None => self.view.record_success_of(&self.settled),
            // A part's write may wait for approval, and the edits of the rest must not count as new for so long.
            Some(next) if is_rest_settled && next.intent.is_change() && !self.view.is_unedited() => {
                self.view.record_success_except(&self.unsettled)
            }
            Some(_) => None,
        };
        steps.splice(..0, record);
        steps.append(&mut self.held);
        steps.sort_by_key(|step| !step.can_be_taken());
        // The object's own conditions follow the outcome, so a problem of the rest comes before those of the parts.
        let Some(mut problem) = self.plans.main_problem().filter(|_| is_rest_applied).cloned() else {
            return Plan { steps, outcome: rest.outcome };
        };
        // A wait for the user says that Atlas is idle, so it must not stand for a part that Atlas is working on.
        let is_at_work = |other: &&Problem| other.urgency == Urgency::Waiting && !other.reason.is_idle();
        if let Some(at_work) = self.plans.problems.values().find(is_at_work).filter(|_| problem.reason.is_idle()) {
            problem = at_work.clone();
        }
        if problem.urgency == Urgency::Stuck {
            problem.after.get_or_insert(STUCK_POLL);
        }
        if self.has_failed_read && !self.is_deletion {
            problem.reason = problem.reason.hiding_steps();
        }
        Plan { steps, outcome: problem.into() }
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
