//! The heart of a pass: plan, take the first step, and plan again, until no step can be taken.

use crate::{Applied, Intent, KindReason, Outcome, Plan, Problem, Step};

const MOST_STEPS: usize = 1000;

/// What [`take_steps`] works on. The engine's has a cluster behind it, and the test kit's has none.
pub trait Stepper {
    type Action;
    type Reason: KindReason;
    /// What ends a pass short of its plan.
    type Halt: From<Problem<Self::Reason>>;

    fn observe(&mut self) -> impl Future<Output = Result<(), Self::Halt>> + Send;

    fn plan(&mut self) -> impl Future<Output = Result<Plan<Self::Action, Self::Reason>, Self::Halt>> + Send;

    fn take(&mut self, step: Step<Self::Action>) -> impl Future<Output = Result<Applied, Self::Halt>> + Send;
}

/// Takes steps from a first observation on. A step that is planned again after it was taken has had no effect,
/// and ends the pass.
pub async fn take_steps<S: Stepper>(stepper: &mut S) -> Result<Outcome<S::Reason>, S::Halt> {
    let mut taken: Vec<Intent> = Vec::new();
    loop {
        let Plan { steps, outcome } = stepper.plan().await?;
        let Some(step) = steps.into_iter().next().filter(Step::can_be_taken) else { return Ok(outcome) };
        let intent = &step.intent;
        if taken.len() >= MOST_STEPS || taken.iter().any(|earlier| earlier.is_same_step(intent)) {
            let message = format!("still needed after it was tried: {intent} ({})", intent.reason);
            return Err(Problem::retry(S::Reason::default(), message).into());
        }
        taken.push(intent.clone());
        let applied = stepper.take(step).await?;
        if matches!(applied, Applied::ObserveAgain | Applied::Conflicted) {
            stepper.observe().await?;
        }
        // A step can end without waiting for anything, and all passes share this thread.
        tokio::task::yield_now().await;
    }
}
