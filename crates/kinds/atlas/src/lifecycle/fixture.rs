//! Objects and plans in a form that planner tests can read at a glance.

use hawser_engine::{APPROVAL_RECORD, Effect, Phase, Report, Verb};
use jiff::Timestamp;
use kube::api::ObjectMeta;
use serde_json::{Value, json};

use super::markers::LAST_APPLIED;
use super::observe::{Observed, Stage};
use super::{ActionOf, Connection, Decoded, Managed, Outcome, Plan, Reason, own_plan};
use crate::client::Api;
use crate::testing::from;

pub const NOW: &str = "2030-01-01T00:00:00Z";

/// What the engine records while an approval of the differences that are left alone is being carried out.
pub const LEFT_ALONE_APPROVED: &str = r#"{"open":{"leftAlone":true}}"#;

/// An object `shop/it` in generation 1.
#[derive(Clone)]
pub struct TestObject {
    pub metadata: ObjectMeta,
    spec: Value,
    status: Value,
}

impl TestObject {
    pub fn of(spec: Value) -> Self {
        Self { metadata: from(json!({"namespace": "shop", "name": "it", "generation": 1})), spec, status: Value::Null }
    }

    /// The same object once its spec has been applied in full.
    pub fn applied(self) -> Self {
        let spec = self.spec.to_string();
        self.with(json!({"metadata": {"annotations": {LAST_APPLIED: spec}}}))
    }

    pub fn approving_left_alone(self, is_open: bool) -> Self {
        self.with(json!({"metadata": {"annotations": {APPROVAL_RECORD: is_open.then_some(LEFT_ALONE_APPROVED)}}}))
    }

    /// The same object with the status of a pass that was held.
    pub fn held<M: Managed>(mut self, state: &M::State) -> Self {
        let report = self.report::<M>(state, &Outcome::stuck(Reason::AwaitingApproval, "held"));
        self.status = json!(report.status);
        self.status["conditions"] = json!(report.conditions);
        self.status["observedGeneration"] = json!(self.metadata.generation);
        self
    }

    /// The same object after the lifecycle's first step, as one that is older than the upgrade.
    pub fn first_seen<M: Managed>(mut self, api: &Api) -> Self {
        let connection =
            Connection { api: api.clone(), secret: Default::default(), is_held: false, project_is_leaving: false };
        let stage = Stage::<M>::Connected(connection, M::State::default());
        let observed =
            Observed { destroys: false, role: Default::default(), is_older: true, cleanup: Default::default(), stage };
        let first = self.viewed(|view| super::plan::plan(view, Phase::Live, &observed)).steps.remove(0);
        let Effect::EditMetadata(edit) = first.effect else { panic!("the first step is {}", first.intent) };
        hawser_test_kit::apply_edit(&edit, &mut self.metadata);
        self
    }

    pub fn edited(self, spec: Value) -> Self {
        self.with(json!({"spec": spec}))
    }

    pub fn with(self, patch: Value) -> Self {
        let mut object = self.json();
        json_patch::merge(&mut object, &patch);
        Self { metadata: from(object["metadata"].take()), spec: object["spec"].take(), status: object["status"].take() }
    }

    pub fn set_status(&mut self, status: Value) {
        self.status = status;
    }

    fn json(&self) -> Value {
        json!({"metadata": self.metadata, "spec": self.spec, "status": self.status})
    }

    pub fn object<M: Managed>(&self) -> M::Object {
        from(self.json())
    }

    pub fn viewed<M: Managed, T>(&self, look: impl FnOnce(&Decoded<M>) -> T) -> T {
        look(&Decoded::of(&self.object::<M>(), NOW.parse::<Timestamp>().unwrap()))
    }

    pub fn plan<M: Managed>(&self, state: &M::State) -> Plan<ActionOf<M>> {
        self.viewed(|view: &Decoded<M>| own_plan(view, state))
    }

    pub fn report<M: Managed>(&self, state: &M::State, outcome: &Outcome) -> Report<M::Status> {
        self.viewed(|view: &Decoded<M>| super::report::report(view, Phase::Live, Some(state), outcome))
    }

    pub fn faults<M: Managed>(&self) -> Vec<String> {
        self.viewed(super::observe::faults::<M>).iter().map(ToString::to_string).collect()
    }
}

/// One line for each step, in brackets if it is only foreseen, and last the outcome's reason or `Ready`.
pub fn told<A>(plan: &Plan<A>) -> Vec<String> {
    let steps = plan.steps.iter().map(|step| match step.effect {
        Effect::Foreseen => format!("({})", step.intent),
        _ => step.intent.to_string(),
    });
    steps.chain([plan.outcome.cause().map_or("Ready".to_owned(), |cause| format!("{:?}", cause.reason))]).collect()
}

/// The keys of the steps with this verb. An undo takes only deletions whose key is that of a create.
pub fn keys<A>(plan: &Plan<A>, verb: Verb) -> Vec<String> {
    plan.steps.iter().filter(|step| step.intent.verb == verb).map(|step| step.intent.key.clone()).collect()
}

#[track_caller]
pub fn first_action<A>(plan: Plan<A>) -> A {
    match plan.steps.into_iter().next().map(|step| step.effect) {
        Some(Effect::Act(action)) => action,
        _ => panic!("the plan does not begin with an action"),
    }
}
