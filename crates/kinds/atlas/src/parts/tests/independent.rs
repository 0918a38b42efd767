//! A made-up kind whose access list and tags are independent parts, in the simulator.

use hawser_engine::{Applied, Condition, Phase, Report, Step, Verb};
use hawser_test_kit::{Rig, pass, settle};
use kube::api::ObjectMeta;
use serde_json::{Value, json};
use simulated_atlas::{Atlas, Fault};

use crate::access_list::entry::Entries;
use crate::access_list::{self, AccessList, HasAccessList};
use crate::api::{AccessEntry, AtlasProject, ProjectSpec, ProjectStatus, Tag};
use crate::client::{self, Api};
use crate::lifecycle::fixture::{NOW, TestObject};
use crate::lifecycle::{
    Because, CORRECT, Decoded, Managed, Outcome, Part, Plan, Problem, ProjectRefs, Reason, with_records,
};
use crate::parts::document::Patch;
use crate::parts::independent::{self, Independent, Parts};
use crate::project::Project;
use crate::testing::simulated_project;

const TAGS_FAILED: Reason = Reason::Declared { name: "TagsFailed", condition: "TagsReady", advice: CORRECT };

#[derive(Default)]
struct Tags(Vec<Tag>);

impl Part<Shop> for Tags {
    type Action = Vec<Tag>;

    const CONDITION: &'static str = "TagsReady";
    const UNREAD: Reason = TAGS_FAILED;

    async fn read(_: &Decoded<'_, Shop>, api: &Api) -> client::Result<Self> {
        Ok(Self(api.project().await?.tags))
    }

    fn plan(&self, view: &Decoded<Shop>) -> Plan<Vec<Tag>> {
        let Some(tags) = &view.spec.tags else { return Outcome::Ready.into() };
        let Patch { body, changes } = Patch::between(&json!({"tags": self.0}), &json!({"tags": tags}));
        let step = Step::new(Verb::Update, "tags", "").changing(changes).by(tags.clone());
        Plan { steps: Vec::from_iter((!body.is_empty()).then_some(step)), outcome: Outcome::Ready }
    }

    async fn apply(&mut self, tags: Vec<Tag>, api: &Api) -> Result<Applied, Problem> {
        self.0 = api.tag_project(&tags).await.because(TAGS_FAILED)?.tags;
        Ok(Applied::ObserveAgain)
    }
}

struct Shop;

#[derive(Default)]
struct State {
    tags: Independent<Tags>,
    access_list: Independent<AccessList>,
}

enum Action {
    Tags(Vec<Tag>),
    AccessList(access_list::Action),
}

fn parts<'a>(view: &'a Decoded<Shop>, state: &State, phase: Phase) -> Parts<'a, Shop> {
    let mut parts = Parts::of(view, phase);
    parts.add("/tags", &state.tags, Action::Tags);
    parts.add("/projectIpAccessList", &state.access_list, Action::AccessList);
    parts
}

impl Part<Shop> for State {
    type Action = Action;

    const CONDITION: &'static str = "ShopReady";

    async fn read(view: &Decoded<'_, Shop>, api: &Api) -> client::Result<Self> {
        Ok(Self { tags: independent::read(view, api).await, access_list: independent::read(view, api).await })
    }

    fn plan(&self, view: &Decoded<Shop>) -> Plan<Action> {
        parts(view, self, Phase::Live).plan(Outcome::Ready.into())
    }

    fn plan_deletion(&self, view: &Decoded<Shop>) -> Plan<Action> {
        parts(view, self, Phase::Deleting).plan(Outcome::Ready.into())
    }

    async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        Ok(match action {
            Action::Tags(tags) => independent::apply::<Shop, _>(&mut self.tags, tags, api).await,
            Action::AccessList(action) => independent::apply::<Shop, _>(&mut self.access_list, action, api).await,
        })
    }
}

impl Managed for Shop {
    type Object = AtlasProject;
    type Spec = ProjectSpec;
    type Status = ProjectStatus;
    type State = State;

    fn project_refs(spec: &ProjectSpec, namespace: &str) -> ProjectRefs {
        Project::project_refs(spec, namespace)
    }

    fn resource(_: &ProjectSpec) -> Option<String> {
        None
    }

    fn has_resource(_: &ProjectStatus) -> bool {
        true
    }

    fn status(view: &Decoded<Self>, _: &State, _: &Outcome) -> ProjectStatus {
        view.status()
    }

    fn report_parts(view: &Decoded<Self>, state: &State) -> Report<()> {
        parts(view, state, Phase::Live).report
    }
}

impl HasAccessList for Shop {
    const FIELD: &'static str = Project::FIELD;
    const PENDING: Reason = Project::PENDING;
    const FAILED: Reason = Project::FAILED;

    fn entries(spec: &ProjectSpec) -> Option<&[AccessEntry]> {
        Project::entries(spec)
    }

    fn conditions(status: ProjectStatus) -> Vec<Condition> {
        status.conditions
    }

    fn keep_newly_expired(_: &Decoded<Self>, _: &mut Entries) {}
}

struct Scene {
    atlas: Atlas,
    api: Api,
    test_object: TestObject,
    state: State,
    /// As the last pass reported them, after the checks that every kind has.
    conditions: Vec<String>,
}

impl Scene {
    async fn start() -> Self {
        let (atlas, api) = simulated_project().await;
        let test_object = TestObject::of(json!({"name": "shop", "tags": [{"key": "a", "value": "1"}]}));
        Self { atlas, api, test_object, state: State::default(), conditions: Vec::new() }
    }

    async fn writes_for(&mut self, networks: &[&str]) -> Vec<String> {
        let entries: Value = networks.iter().map(|network| json!({"cidrBlock": network})).collect();
        self.test_object = self.test_object.clone().edited(json!({"projectIpAccessList": entries}));
        self.atlas.clear_requests();
        for _ in 0..2 {
            settle(self).await;
            self.wait().await;
        }
        let made = self.atlas.writes().into_iter().filter(|write| write.status < 400);
        made.map(|write| write.method.to_string()).collect()
    }
}

impl Rig for Scene {
    type Action = Action;
    type Reason = Reason;

    fn metadata(&mut self) -> &mut ObjectMeta {
        &mut self.test_object.metadata
    }

    async fn observe(&mut self) -> Result<(), Problem> {
        let object = self.test_object.object::<Shop>();
        self.state = State::read(&Decoded::of(&object, NOW.parse().unwrap()), &self.api).await.unwrap();
        Ok(())
    }

    fn plan(&self) -> Plan<Action> {
        self.test_object.viewed(|view| with_records(view, self.state.plan(view)))
    }

    async fn apply(&mut self, action: Action) -> Result<Applied, Problem> {
        self.state.apply(action, &self.api).await
    }

    fn report(&mut self, outcome: &Outcome) {
        let conditions = self.test_object.report::<Shop>(&self.state, outcome).conditions;
        self.conditions = conditions[2..].iter().map(|it| format!("{}={}{}", it.type_, it.status, it.reason)).collect();
    }

    async fn wait(&mut self) {
        self.atlas.advance().await;
    }
}

#[tokio::test]
async fn a_part_that_cannot_be_read_or_written_holds_up_no_other() {
    for method in ["GET", "PATCH"] {
        let mut scene = Scene::start().await;
        scene.atlas.inject(Fault::error(400, "NO").method(method).path_ends_with(scene.api.project_id()).always());
        assert_eq!(scene.writes_for(&["10.0.0.0/8"]).await, ["POST"]);
        assert_eq!(
            scene.conditions,
            ["ShopReady=True", "TagsReady=FalseTagsFailed", "IPAccessListReady=True", "Ready=FalseTagsFailed"]
        );
        scene.atlas.clear_faults();
        assert_eq!(scene.writes_for(&["10.0.0.0/8"]).await, ["PATCH"]);
        assert_eq!(scene.conditions, ["ShopReady=True", "TagsReady=True", "IPAccessListReady=True", "Ready=True"]);
    }
}

#[tokio::test]
async fn a_refusal_of_the_credentials_shows_in_the_part_that_met_it() {
    let mut scene = Scene::start().await;
    scene.atlas.inject(Fault::error(403, "NO").method("PATCH").always());
    scene.writes_for(&[]).await;
    assert_eq!(scene.conditions[..2], ["ShopReady=True", "TagsReady=FalseAtlasAPIAccessNotConfigured"]);
}

#[tokio::test]
async fn the_history_of_a_part_advances_while_another_fails() {
    let mut scene = Scene::start().await;
    scene.atlas.inject(Fault::error(400, "NO").method("PATCH").always());
    scene.writes_for(&["10.1.0.0/16"]).await;
    assert_eq!(scene.writes_for(&["10.2.0.0/16"]).await, ["POST", "DELETE"]);
    assert_eq!(scene.test_object.viewed(|view: &Decoded<Shop>| view.history.all().count()), 1);

    scene.atlas.seed_access_list_entry(scene.api.project_id(), "10.1.0.0/16").unwrap();
    assert_eq!(scene.writes_for(&["10.2.0.0/16"]).await, [""; 0], "the entry is no longer the object's");
}

#[tokio::test]
async fn a_part_that_cannot_be_read_holds_up_the_deletion() {
    let mut scene = Scene::start().await;
    scene.writes_for(&["10.0.0.0/8"]).await;
    scene.atlas.inject(Fault::error(400, "NO").method("GET").path_ends_with("accessList").always());
    scene.observe().await.unwrap();
    let plan = scene.test_object.viewed(|view| scene.state.plan_deletion(view));
    assert!(plan.steps.is_empty() && matches!(plan.outcome, Outcome::Retry(_)));
}

#[tokio::test]
async fn a_part_that_is_to_be_read_again_starts_no_new_observation() {
    let mut scene = Scene::start().await;
    let played = pass(&mut scene).await;
    assert_eq!(played.writes().count(), 1);
    assert_eq!(played.outcome, Outcome::waiting(Reason::Pending, "waiting to read it again"));
    assert_eq!(pass(&mut scene).await.outcome, Outcome::Ready);
}
