//! Plans an object as independent parts. Each has its own steps and its own problem, so one that is held up holds
//! up no other.

use std::collections::BTreeMap;

use crate::{Problem, Step};

/// Steps of one part that must be taken in order.
#[derive(Clone, Copy)]
pub struct Chain<P> {
    pub part: P,
    /// Whether nothing holds up its next step.
    pub open: bool,
}

impl<P> Chain<P> {
    pub fn of(part: P) -> Self {
        Self { part, open: true }
    }

    #[must_use]
    pub fn open_if(self, condition: bool) -> Self {
        Self { open: self.open && condition, ..self }
    }
}

/// The steps and problems of all parts. `P` names a part, and its order decides between equally urgent problems.
pub struct Parts<P, A, R> {
    pub steps: Vec<Step<A>>,
    pub problems: BTreeMap<P, Problem<R>>,
    /// For each part that has steps, a problem that names the first.
    pending: BTreeMap<P, Problem<R>>,
    pending_reason: R,
}

impl<P: Copy + Ord, A, R: Clone> Parts<P, A, R> {
    /// `pending_reason` is the reason of a part that has no problem, and a step still to take.
    pub fn new(pending_reason: R) -> Self {
        Self { steps: Vec::new(), problems: BTreeMap::new(), pending: BTreeMap::new(), pending_reason }
    }

    /// Lists a step. It is only foreseen if an earlier step of its chain cannot be taken, or if it has already met
    /// a `refusal` in this pass.
    pub fn add(&mut self, chain: &mut Chain<P>, step: Step<A>, refusal: Option<&Problem<R>>) {
        if let Some(refusal) = refusal {
            self.flag(chain.part, refusal.clone());
        }
        chain.open &= refusal.is_none() && step.can_be_taken();
        let about_to = || Problem::waiting(self.pending_reason.clone(), format!("waiting to {}", step.intent));
        self.pending.entry(chain.part).or_insert_with(about_to);
        self.steps.push(if chain.open { step } else { step.foreseen() });
    }

    /// Notes a problem. A part's first problem stands, unless a later one is more urgent.
    pub fn flag(&mut self, part: P, problem: Problem<R>) {
        if self.problems.get(&part).is_none_or(|first| first.urgency < problem.urgency) {
            self.problems.insert(part, problem);
        }
    }

    pub fn problem_of(&self, part: P) -> Option<&Problem<R>> {
        self.problems.get(&part).or(self.pending.get(&part))
    }

    /// The most urgent problem, and of those the first. A part that merely waits for another never hides the cause.
    pub fn main_problem(&self) -> Option<&Problem<R>> {
        self.problems.values().rev().max_by_key(|problem| problem.urgency).or(self.pending.values().next())
    }

    /// Takes the steps out. Those that can be taken come first, since a foreseen step holds back all after it.
    pub fn take_steps(&mut self) -> Vec<Step<A>> {
        self.steps.sort_by_key(|step| !step.can_be_taken());
        std::mem::take(&mut self.steps)
    }
}
