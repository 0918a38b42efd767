//! Plays an object's passes against a pure planner, for properties that must hold over a run of edits and drift.

use std::fmt::Debug;

use hawser_engine::{Applied, Intent};
use hawser_test_kit::Rig;
use kube::api::ObjectMeta;
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::json;

use crate::lifecycle::fixture::Draft;
use crate::lifecycle::{Managed, Outcome, Plan, Problem, Reason, with_records};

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

/// Plays one pass, with the records that the lifecycle keeps. `act` stands for Atlas.
pub fn settle<M: Managed>(
    draft: &mut Draft,
    state: &mut M::State,
    act: impl FnMut(M::Action, &mut M::State) + Send,
) -> Told {
    let mut rig = Planner::<M, _> { draft, state, act };
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let played = runtime.block_on(hawser_test_kit::pass(&mut rig));
    assert!(played.outcome.cause().is_none_or(|cause| cause.reason != Reason::InternalError), "{played:#?}");
    let remarks = draft.viewed(|view| M::remarks(view, state));
    Told {
        has_marked_a_loss: played.steps.iter().any(Intent::is_destructive),
        remarks: remarks.into_iter().map(|it| it.message).collect(),
    }
}

struct Planner<'a, M: Managed, F> {
    draft: &'a mut Draft,
    state: &'a mut M::State,
    act: F,
}

impl<M: Managed, F: FnMut(M::Action, &mut M::State) + Send> Rig for Planner<'_, M, F> {
    type Action = M::Action;
    type Reason = Reason;

    fn metadata(&mut self) -> &mut ObjectMeta {
        &mut self.draft.metadata
    }

    fn plan(&self) -> Plan<M::Action> {
        self.draft.viewed(|view| with_records(view, M::plan(view, self.state)))
    }

    async fn apply(&mut self, action: M::Action) -> Result<Applied, Problem> {
        (self.act)(action, self.state);
        Ok(Applied::Recorded)
    }

    fn report(&mut self, outcome: &Outcome) {
        self.draft.set_status(json!(self.draft.viewed(|view| M::status(view, self.state, outcome))));
    }
}
