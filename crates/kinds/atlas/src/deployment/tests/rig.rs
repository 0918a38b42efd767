//! One deployment in one simulated project. Time moves only between passes.

use std::sync::Arc;

use hawser_engine::{Applied, Intent};
use hawser_test_kit::Played;
use jiff::{SignedDuration, Timestamp};
use kube::api::ObjectMeta;
use simulated_atlas::{Atlas, Options};

use super::*;
use crate::api::{AtlasDeployment, DeploymentStatus};
use crate::client::Api;
use crate::deployment::{Action, Deployment, State, observe, plan, schedule_address};
use crate::lifecycle::markers::LAST_APPLIED;
use crate::lifecycle::{BackupSpec, Because, Decoded, Managed, Part, Plan, Problem, with_records};
pub use crate::testing::client;

const MOST_WRITES: usize = 40;

/// An object, and all that the planner can tell from it alone.
pub struct Case {
    pub object: AtlasDeployment,
    pub now: Timestamp,
}

impl Case {
    pub fn new(spec: Value) -> Self {
        Self { object: AtlasDeployment::new("main", from(spec)), now: Timestamp::UNIX_EPOCH }
    }

    /// As the Go operator leaves an object that is ready.
    pub fn applied(spec: Value) -> Self {
        let mut case = Self::new(spec.clone());
        case.annotate(LAST_APPLIED, &merged(json!({"backupRef": {"name": "", "namespace": ""}}), spec).to_string());
        case
    }

    pub fn annotate(&mut self, key: &str, value: &str) {
        self.object.metadata.annotations.get_or_insert_default().insert(key.to_owned(), value.to_owned());
    }

    pub fn set(&mut self, spec: Value) {
        self.object.spec = from(spec);
        *self.object.metadata.generation.get_or_insert_default() += 1;
    }

    pub fn view(&self) -> Decoded<'_, Deployment> {
        Decoded::of(&self.object, self.now)
    }

    pub fn plan_for(&self, cluster: Value) -> Plan<Action> {
        plan::plan(&self.view(), &State { cluster: Some(from(cluster)), ..State::default() })
    }
}

pub struct Rig {
    pub atlas: Arc<Atlas>,
    pub api: Api,
    pub case: Case,
    /// What a `backupRef` leads to.
    pub backup: Result<BackupSpec, String>,
    /// The steps taken in Atlas since the spec was last set.
    pub taken: Vec<Intent>,
    pub remarks: String,
}

impl Rig {
    pub async fn new() -> Self {
        let atlas = Arc::new(Atlas::start(Options::default()).await.unwrap());
        atlas.hold();
        let api = client(&atlas, &atlas.url());
        Self::in_project(atlas, &api, "shop")
    }

    pub fn in_project(atlas: Arc<Atlas>, api: &Api, name: &str) -> Self {
        let api = api.in_project(&atlas.seed_project(name).unwrap());
        let backup = Err("the schedule does not exist".to_owned());
        Self { atlas, api, case: Case::new(json!({})), backup, taken: Vec::new(), remarks: String::new() }
    }

    /// With a cluster that this spec has made.
    pub async fn running(spec: Value) -> Self {
        let mut rig = Self::new().await;
        rig.apply(spec).await;
        rig
    }

    /// With a cluster that somebody else made from this spec.
    pub async fn beside(spec: Value) -> Self {
        let mut rig = Self::running(spec).await;
        rig.case = Case::new(json!({}));
        rig
    }

    pub fn set(&mut self, spec: Value) {
        self.case.set(spec);
        self.taken.clear();
        self.atlas.clear_requests();
        assert_eq!(State::check(&self.case.view()), []);
    }

    /// Sets the spec, and returns the writes that made the object ready. One more pass must write nothing.
    pub async fn apply(&mut self, spec: Value) -> Vec<(String, Value)> {
        assert_eq!(self.attempt(spec).await, Outcome::Ready, "{:#?}", self.writes());
        let (writes, annotations) = (self.writes(), self.case.object.metadata.annotations.clone());
        assert_eq!(self.pass().await, Outcome::Ready);
        assert_eq!((&self.writes(), &self.case.object.metadata.annotations), (&writes, &annotations));
        writes
    }

    pub async fn attempt(&mut self, spec: Value) -> Outcome {
        self.set(spec);
        self.settle().await
    }

    /// Passes until there is nothing to wait for.
    pub async fn settle(&mut self) -> Outcome {
        let played = hawser_test_kit::settle(&mut Playing { rig: self, state: State::default() }).await;
        self.note(played)
    }

    pub async fn pass(&mut self) -> Outcome {
        let played = hawser_test_kit::pass(&mut Playing { rig: self, state: State::default() }).await;
        self.note(played)
    }

    fn note(&mut self, played: Played<Reason>) -> Outcome {
        self.taken.extend(played.writes().cloned());
        assert!(self.taken.len() <= MOST_WRITES, "it keeps writing: {:#?}", self.taken);
        assert_eq!(self.atlas.violations(), Vec::<String>::new());
        played.outcome
    }

    pub async fn observe(&self) -> Result<State, Problem> {
        let view = self.case.view();
        let backup = schedule_address(view.spec, view.namespace()).map(|_| self.backup.clone());
        let cluster = self.api.cluster("main").await.because(Reason::InternalError)?;
        observe::read_parts(&view, &self.api, &Default::default(), State { cluster, backup, ..State::default() }).await
    }

    pub fn wait_minutes(&mut self, minutes: i64) {
        self.case.now += SignedDuration::from_mins(minutes);
    }

    /// Since the spec was last set: the method and the path below the project, and the body.
    pub fn writes(&self) -> Vec<(String, Value)> {
        let below = |path: &str| path.splitn(7, '/').last().unwrap().to_owned();
        self.atlas.writes().into_iter().map(|it| (format!("{} {}", it.method, below(&it.path)), it.body)).collect()
    }

    pub fn calls(&self) -> Vec<String> {
        self.writes().into_iter().map(|(call, _)| call).collect()
    }

    pub fn was_destructive(&self) -> bool {
        self.taken.iter().any(|intent| intent.is_destructive())
    }

    pub fn status(&self) -> DeploymentStatus {
        self.case.view().status()
    }

    pub fn project(&self) -> &str {
        self.api.project_id()
    }

    /// `part` is empty for the cluster itself, or like `/processArgs`.
    pub fn path(&self, part: &str) -> String {
        format!("groups/{}/clusters/main{part}", self.project())
    }

    pub fn cluster(&self) -> Value {
        self.atlas.cluster(self.project(), "main").unwrap()
    }

    pub fn first_region(&self) -> Value {
        self.cluster()["replicationSpecs"][0]["regionConfigs"][0].clone()
    }

    /// One value from each shard, by JSON pointer.
    pub fn of_shards(&self, pointer: &str) -> Vec<Value> {
        let shards = self.cluster()["replicationSpecs"].take();
        shards.as_array().unwrap().iter().map(|shard| shard.pointer(pointer).cloned().unwrap_or_default()).collect()
    }

    pub fn tiers(&self) -> Vec<Value> {
        self.of_shards("/regionConfigs/0/electableSpecs/instanceSize")
    }

    pub fn disk(&self) -> f64 {
        self.first_region()["electableSpecs"]["diskSizeGB"].as_f64().unwrap()
    }

    /// Changes the cluster as somebody else would.
    pub fn meddle(&self, patch: Value) {
        self.atlas.patch(&self.path(""), patch).unwrap();
    }

    pub fn meddle_with_shards(&self, edit: impl FnOnce(&mut Vec<Value>)) {
        let mut shards: Vec<Value> = from(self.cluster()["replicationSpecs"].take());
        shards.iter_mut().for_each(|shard| json_patch::merge(shard, &json!({"id": null})));
        edit(&mut shards);
        self.meddle(json!({"replicationSpecs": shards}));
    }

    pub fn autoscale(&self, tier: &str, gigabytes: f64) {
        self.atlas.autoscale_tier(self.project(), "main", tier).unwrap();
        self.atlas.autoscale_disk(self.project(), "main", gigabytes).unwrap();
    }
}

/// The rig during a pass, with what that has read.
struct Playing<'a> {
    rig: &'a mut Rig,
    state: State,
}

impl hawser_test_kit::Rig for Playing<'_> {
    type Action = Action;
    type Reason = Reason;

    fn metadata(&mut self) -> &mut ObjectMeta {
        &mut self.rig.case.object.metadata
    }

    async fn observe(&mut self) -> Result<(), Problem> {
        self.state = self.rig.observe().await?;
        Ok(())
    }

    fn plan(&self) -> Plan<Action> {
        let view = self.rig.case.view();
        with_records(&view, self.state.plan(&view))
    }

    async fn apply(&mut self, action: Action) -> Result<Applied, Problem> {
        self.state.apply(action, &self.rig.api).await
    }

    fn report(&mut self, outcome: &Outcome) {
        let view = self.rig.case.view();
        let remarks = self.state.remarks(&view);
        self.rig.remarks = remarks.into_iter().map(|notice| notice.message).collect::<Vec<_>>().join("; ");
        self.rig.case.object.status = Some(Deployment::status(&view, &self.state, outcome));
    }

    async fn wait(&mut self) {
        self.rig.atlas.advance().await;
    }
}

pub fn patch(body: Value) -> (String, Value) {
    ("PATCH clusters/main".to_owned(), body)
}
