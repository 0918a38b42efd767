//! Plays an object's passes against a pure planner, for properties that must hold over a run of edits and drift.

use std::fmt::Debug;

use hawser_engine::{Effect, Shown, Step};
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::lifecycle::fixture::Draft;
use crate::lifecycle::{Managed, Reason, View};

const MOST_STEPS: usize = 30;

/// What the passes had to say.
pub struct Told {
    pub has_marked_a_loss: bool,
    pub remarks: String,
}

/// Runs `check` on the same few hundred cases every time.
pub fn for_each_case<T: Debug>(cases: impl Strategy<Value = T>, check: impl Fn(T)) {
    let config = Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let result = TestRunner::new(config).run(&cases, |case| {
        check(case);
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

/// Takes steps, and keeps the records that the lifecycle keeps, until none can be taken. `act` stands for Atlas.
pub fn settle<M: Managed>(
    draft: &mut Draft,
    state: &mut M::State,
    mut act: impl FnMut(M::Action, &mut M::State),
) -> Told {
    let mut has_marked_a_loss = false;
    for _ in 0..MOST_STEPS {
        let plan = draft.plan::<M>(state);
        match plan.steps.into_iter().next() {
            Some(Step { effect: Effect::Act(action), intent, .. }) => {
                annotate(draft, draft.viewed(|view: &View<M>| view.record_attempt::<()>()));
                has_marked_a_loss |= intent.is_destructive();
                act(action, state);
            }
            Some(step @ Step { effect: Effect::EditMetadata(_), .. }) => annotate(draft, Some(step)),
            Some(_) | None => {
                if plan.outcome.cause().is_none_or(|it| it.reason == Reason::PrivateEndpointConfigurationPending) {
                    annotate(draft, draft.viewed(|view: &View<M>| view.record_success::<()>()));
                }
                let status = json!(draft.viewed(|view| M::status(view, state, &plan.outcome)));
                *draft = draft.clone().with(json!({"status": null})).with(json!({"status": status}));
                let remarks = draft.viewed(|view| M::remarks(view, state));
                return Told { has_marked_a_loss, remarks: remarks.into_iter().map(|it| it.message).collect() };
            }
        }
    }
    panic!("the planner never settles");
}

fn annotate<A>(draft: &mut Draft, step: Option<Step<A>>) {
    for change in step.into_iter().flat_map(|step| step.intent.changes) {
        let key = change.path.trim_start_matches("metadata.annotations[").trim_end_matches(']');
        let value = if let Shown::Known(value) = change.to { value } else { Value::Null };
        *draft = draft.clone().with(json!({"metadata": {"annotations": {key: value}}}));
    }
}
