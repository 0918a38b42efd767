//! Plays an object's passes with the test kit, against plain values or the simulator.

use std::fmt::Debug;

use hawser_engine::{Applied, Intent, Notice};
use hawser_test_kit::Rig;
use kube::api::ObjectMeta;
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};
use simulated_atlas::Atlas;

use crate::client::Api;
use crate::lifecycle::fixture::{NOW, TestObject};
use crate::lifecycle::{
    ActionOf, Because, Decoded, Managed, Outcome, Part, Plan, Problem, Reason, Surroundings, own_plan, with_records,
};
use crate::project::Project;
use crate::testing::simulated_project;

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
    test_object: &mut TestObject,
    state: &mut M::State,
    act: impl FnMut(ActionOf<M>, &mut M::State) + Send,
) -> Told {
    let mut rig = Planner::<M, _> { test_object, state, act };
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let played = runtime.block_on(hawser_test_kit::pass(&mut rig));
    assert!(played.outcome.cause().is_none_or(|cause| cause.reason != Reason::InternalError), "{played:#?}");
    let remarks = test_object.viewed(|view| state.remarks(view));
    Told {
        has_marked_a_loss: played.steps.iter().any(Intent::is_destructive),
        remarks: remarks.into_iter().map(|it| it.message).collect(),
    }
}

struct Planner<'a, M: Managed, F> {
    test_object: &'a mut TestObject,
    state: &'a mut M::State,
    act: F,
}

impl<M: Managed, F: FnMut(ActionOf<M>, &mut M::State) + Send> Rig for Planner<'_, M, F> {
    type Action = ActionOf<M>;
    type Reason = Reason;

    fn metadata(&mut self) -> &mut ObjectMeta {
        &mut self.test_object.metadata
    }

    fn plan(&self) -> Plan<ActionOf<M>> {
        self.test_object.viewed(|view: &Decoded<M>| with_records(view, own_plan(view, self.state)))
    }

    async fn apply(&mut self, action: ActionOf<M>) -> Result<Applied, Problem> {
        (self.act)(action, self.state);
        Ok(Applied::Recorded)
    }

    fn report(&mut self, outcome: &Outcome) {
        self.test_object.set_status(json!(self.test_object.viewed(|view| M::status(view, self.state, outcome))));
    }
}

type Addition<P> = Box<dyn Fn(&mut P) + Send>;

/// An object in a simulated project, for the test kit to play.
pub struct Simulated<M: Managed> {
    pub atlas: Atlas,
    pub api: Api,
    pub test_object: TestObject,
    /// Stands for the kind's function of this name.
    pub read_kubernetes: Addition<M::State>,
    /// The Secrets, referents and rivals that the object's passes find.
    pub around: Surroundings,
    pub part: M::State,
    /// What the last pass had to say.
    pub notices: Vec<Notice>,
    is_deleted: bool,
}

impl<M: Managed> Simulated<M> {
    pub async fn start(spec: Value) -> Self {
        let (atlas, api) = simulated_project().await;
        let read_kubernetes = Box::new(|_: &mut M::State| {});
        Self {
            atlas,
            api,
            test_object: TestObject::of(spec),
            read_kubernetes,
            around: Surroundings::default(),
            part: M::State::default(),
            notices: Vec::new(),
            is_deleted: false,
        }
    }

    /// Merges `spec` into the object's.
    pub fn edit(&mut self, spec: Value) {
        self.test_object = self.test_object.clone().edited(spec);
        *self.test_object.metadata.generation.get_or_insert(0) += 1;
    }

    /// Makes the next passes those of a deletion under the `delete` policy.
    pub fn delete(&mut self) {
        self.is_deleted = true;
    }
}

impl Simulated<Project> {
    /// An AtlasProject with these fields, which has found the simulated project.
    pub async fn project(fields: Value) -> Self {
        let mut project = Self::start(json!({"name": "shop"})).await;
        project.test_object = project.test_object.edited(fields);
        project.test_object.set_status(json!({"id": project.api.project_id()}));
        project
    }
}

impl<M: Managed> Rig for Simulated<M> {
    type Action = ActionOf<M>;
    type Reason = Reason;

    fn metadata(&mut self) -> &mut ObjectMeta {
        &mut self.test_object.metadata
    }

    async fn observe(&mut self) -> Result<(), Problem> {
        let object = self.test_object.object::<M>();
        let view = Decoded::of(&object, NOW.parse().unwrap());
        self.part = match self.is_deleted {
            true => M::State::read(&view, &self.api).await.because(M::State::UNREAD)?,
            false => M::State::observe(&view, &self.api, &self.around).await?,
        };
        (self.read_kubernetes)(&mut self.part);
        Ok(())
    }

    fn plan(&self) -> Plan<ActionOf<M>> {
        self.test_object.viewed(|view| match self.is_deleted {
            true => self.part.plan_deletion(view),
            false => with_records(view, own_plan(view, &self.part)),
        })
    }

    async fn apply(&mut self, action: ActionOf<M>) -> Result<Applied, Problem> {
        self.part.apply(action, &self.api).await
    }

    fn report(&mut self, outcome: &Outcome) {
        let report = self.test_object.report::<M>(&self.part, outcome);
        let mut status = json!(report.status);
        status["conditions"] = json!(report.conditions);
        status["observedGeneration"] = json!(self.test_object.metadata.generation);
        self.notices = report.notices;
        self.test_object.set_status(status);
    }

    async fn wait(&mut self) {
        self.atlas.advance().await;
    }
}
