//! Teams in the simulator. This file has the tests of AtlasTeam, and `assignments` those of a project's `teams`.

mod assignments;

use hawser_engine::{APPROVAL_RECORD, Intent, Requirement};
use hawser_test_kit::{Played, Rig, pass, settle};
use kube::api::ObjectMeta;
use serde_json::{Value, json};
use simulated_atlas::{Atlas, Fault};

use super::*;
use crate::client::Api;
use crate::client::teams::NewTeam;
use crate::lifecycle::Connection;
use crate::lifecycle::fixture::{LEFT_ALONE_APPROVED, NOW, told};
use crate::lifecycle::markers::LAST_APPLIED;
use crate::testing::{from, simulated_project};

const ADMIN: &str = "admin@example.com";
const BUILDER: &str = "builder@example.com";
const EDITOR: &str = "editor@example.com";

/// An AtlasTeam that one project names, in an organization of three people.
struct Scene {
    atlas: Atlas,
    api: Api,
    subject: Subject<AtlasTeam>,
    observed: Observed,
    notices: Vec<Notice>,
}

impl Scene {
    async fn of(usernames: &[&str]) -> Self {
        let (atlas, api) = simulated_project().await;
        for username in [ADMIN, BUILDER, EDITOR] {
            atlas.seed_org_user(username);
        }
        let object = team(json!({"spec": {"usernames": usernames}}));
        let subject = Subject { object, phase: Phase::Live, now: NOW.parse().unwrap() };
        let projects = vec![project("shop", "shop", None)];
        let observed = Observed { projects, is_older: false, stage: Stage::Idle(Outcome::Ready) };
        Self { atlas, api, subject, observed, notices: Vec::new() }
    }

    fn list(&mut self, usernames: &[&str]) {
        self.subject.object.spec.usernames = usernames.iter().map(ToString::to_string).collect();
    }

    fn annotate(&mut self, key: &str, value: impl ToString) {
        self.metadata().annotations.get_or_insert_default().insert(key.to_owned(), value.to_string());
    }

    fn members(&self) -> Vec<String> {
        self.atlas.team_members(&self.subject.object.spec.name).unwrap()
    }
}

impl Rig for Scene {
    type Action = Action;
    type Reason = Reason;

    fn metadata(&mut self) -> &mut ObjectMeta {
        &mut self.subject.object.metadata
    }

    async fn observe(&mut self) -> Result<(), Problem> {
        let connection =
            Connection { api: self.api.clone(), secret: Default::default(), is_held: false, project_is_leaving: false };
        self.observed.stage = Stage::Connected(connection, Membership::read(&self.subject.object, &self.api).await?);
        Ok(())
    }

    fn plan(&self) -> Plan<Action> {
        Teams::plan(&self.subject, &self.observed)
    }

    async fn apply(&mut self, action: Action) -> Result<Applied, Problem> {
        let Stage::Connected(_, membership) = &mut self.observed.stage else { panic!("nothing was observed") };
        membership.apply(action, &self.api).await
    }

    fn report(&mut self, outcome: &Outcome) {
        let Report { status, conditions, notices, .. } = Teams::report(&self.subject, Some(&self.observed), outcome);
        (self.subject.object.status, self.notices) = (status.map(|it| TeamStatus { conditions, ..it }), notices);
    }
}

fn team(patch: Value) -> AtlasTeam {
    let mut team =
        json!({"metadata": {"namespace": "shop", "name": "dbas"}, "spec": {"name": "dbas", "usernames": []}});
    json_patch::merge(&mut team, &patch);
    from(team)
}

/// A project that has given roles to the team with that id, if any.
fn project(namespace: &str, name: &str, team_id: Option<&str>) -> AtlasProject {
    let status = json!({"id": format!("id of {name}"), "teams": [{"id": team_id}]});
    from(json!({"metadata": {"namespace": namespace, "name": name}, "spec": {"name": name}, "status": status}))
}

/// Somebody else makes a team. Returns its id.
async fn seed(api: &Api, name: &str, usernames: &[&str]) -> String {
    let team = NewTeam { name: name.to_owned(), usernames: usernames.iter().map(ToString::to_string).collect() };
    api.create_team(&team).await.unwrap().unwrap().id
}

/// The writes up to readiness, with an exclamation mark after each destructive one.
async fn writes(scene: &mut impl Rig<Reason = Reason>) -> Vec<String> {
    let played: Played<Reason> = settle(scene).await;
    assert_eq!(played.outcome, Outcome::Ready);
    played.writes().map(|it: &Intent| format!("{it}{}", if it.is_destructive() { "!" } else { "" })).collect()
}

#[tokio::test]
async fn a_team_is_created_renamed_and_edited_and_drift_is_repaired() {
    let mut scene = Scene::of(&["Admin@Example.com", ADMIN]).await;
    assert_eq!(writes(&mut scene).await, ["create Atlas team dbas"]);
    assert!(has_finalizer(scene.metadata(), FINALIZER));

    scene.subject.object.spec.name = "ops".to_owned();
    scene.list(&[BUILDER]);
    let add = "create member builder@example.com of Atlas team ops";
    assert_eq!(
        writes(&mut scene).await,
        ["update Atlas team ops", add, "delete member admin@example.com of Atlas team ops!"]
    );
    scene
        .api
        .remove_team_member(scene.subject.object.id().unwrap(), &scene.atlas.seed_org_user(BUILDER))
        .await
        .unwrap();
    assert_eq!(writes(&mut scene).await, [add]);
    assert_eq!((scene.members(), scene.api.teams().await.unwrap().len()), (vec![BUILDER.to_owned()], 1));
}

#[tokio::test]
async fn a_member_whom_no_spec_listed_stays_until_that_is_approved() {
    let mut scene = Scene::of(&[ADMIN]).await;
    seed(&scene.api, "dbas", &[ADMIN, EDITOR]).await;
    // A copy of another team's manifest.
    scene.annotate(LAST_APPLIED, json!({"name": "other", "usernames": [EDITOR]}));
    assert_eq!(writes(&mut scene).await, [""; 0]);
    assert!(scene.notices[0].message.starts_with(r#"the team also has "editor@example.com""#));
    scene.list(&[BUILDER]);
    writes(&mut scene).await;
    assert_eq!(scene.members(), [BUILDER, EDITOR]);

    scene.annotate(APPROVAL_RECORD, LEFT_ALONE_APPROVED);
    assert_eq!(writes(&mut scene).await, ["delete member editor@example.com of Atlas team dbas!"]);
}

#[tokio::test]
async fn after_lost_replies_there_is_one_team_and_a_later_spec_removes_what_was_added() {
    let mut scene = Scene::of(&[ADMIN]).await;
    for (usernames, reason) in [([ADMIN], NOT_CREATED), ([BUILDER], USERS_NOT_READY)] {
        scene.list(&usernames);
        scene.atlas.inject(Fault::lost_reply().method("POST"));
        assert_eq!(pass(&mut scene).await.outcome.cause().unwrap().reason, reason);
    }
    assert_eq!(scene.members(), [ADMIN, BUILDER]);
    scene.list(&[EDITOR]);
    writes(&mut scene).await;
    assert_eq!((scene.members(), scene.api.teams().await.unwrap().len()), (vec![EDITOR.to_owned()], 1));
}

#[tokio::test]
async fn somebody_outside_the_organization_is_reported_and_holds_up_nobody() {
    let mut scene = Scene::of(&["new@example.com"]).await;
    assert_eq!(pass(&mut scene).await.outcome.cause().unwrap().reason, NOT_CREATED);
    scene.list(&["new@example.com", ADMIN]);
    let outcome = pass(&mut scene).await.outcome;
    assert!(matches!(&outcome, Outcome::Retry(it) if it.reason == USERS_NOT_READY && it.message.contains("new@")));
    assert_eq!(scene.members(), [ADMIN]);
    scene.atlas.seed_pending_org_user("new@example.com");
    assert_eq!(writes(&mut scene).await, ["create member new@example.com of Atlas team dbas"]);
}

#[tokio::test]
async fn a_team_that_the_go_operator_left_needs_no_write_and_its_first_is_held_until_an_edit() {
    let mut scene = Scene::of(&[ADMIN, BUILDER]).await;
    let id = seed(&scene.api, "dbas", &[ADMIN, BUILDER]).await;
    scene.subject.object.status = Some(from(json!({"id": id})));
    scene.annotate(LAST_APPLIED, json!({"name": "dbas", "usernames": [ADMIN, BUILDER]}));
    scene.observed.is_older = true;
    assert_eq!(writes(&mut scene).await, [""; 0]);

    scene.api.remove_team_member(&id, &scene.atlas.seed_org_user(BUILDER)).await.unwrap();
    scene.observe().await.unwrap();
    let held = |scene: &Scene| scene.plan().steps.iter().filter(|it| Requirement::None.holds(&it.intent)).count();
    assert_eq!(held(&scene), 1);
    scene.list(&[BUILDER]);
    assert_eq!(held(&scene), 0);
}

#[tokio::test]
async fn a_held_adoption_gives_no_id_by_which_a_corrected_name_would_rename_the_team() {
    let mut scene = Scene::of(&[ADMIN]).await;
    seed(&scene.api, "dbas", &[EDITOR]).await;
    scene.observe().await.unwrap();
    scene.report(&Outcome::stuck(Reason::AwaitingApproval, "held"));
    scene.subject.object.spec.name = "ops".to_owned();
    assert_eq!(writes(&mut scene).await, ["create Atlas team ops"]);
}

#[test]
fn a_team_is_held_while_a_project_names_it_and_is_never_deleted() {
    let object = team(json!({"metadata": {"finalizers": [FINALIZER]}, "status": {"id": "t"}}));
    let subject = |phase| Subject { object: object.clone(), phase, now: NOW.parse().unwrap() };
    let named_by = |projects| Observed { projects, is_older: false, stage: Stage::Idle(Outcome::Ready) };
    let (named, unnamed) =
        (named_by(vec![project("shop", "a", Some("t")), project("shop", "b", None)]), named_by(vec![]));
    assert_eq!(told(&Teams::plan(&subject(Phase::Deleting), &named)), ["TeamInUse"]);
    assert_eq!(told(&Teams::plan(&subject(Phase::Deleting), &unnamed)), ["record on this object", "Ready"]);

    let report = |observed| {
        let report = Teams::report(&subject(Phase::Live), Some(observed), &Outcome::Ready);
        (json!(report.status), report.conditions.iter().any(|it| it.type_ == UNMANAGED && it.is_true()))
    };
    assert_eq!(report(&named), (json!({"id": "t", "projects": [{"id": "id of a", "name": "a"}]}), false));
    assert_eq!(report(&unnamed), (json!({"id": "t"}), true));
}

#[test]
fn the_credentials_come_from_a_running_project_in_the_teams_organization() {
    let team = team(json!({"status": {"id": "t"}}));
    let lender =
        |projects: &[AtlasProject]| observe::lender_of_credentials(&team, projects).map(|it| it.spec.name.clone());
    let (far, near, assigned) =
        (project("far", "far", None), project("shop", "near", None), project("far", "own", Some("t")));
    assert_eq!(lender(&[far, near.clone(), project("shop", "younger", None)]).unwrap(), "near");
    assert_eq!(lender(&[near.clone(), assigned.clone()]).unwrap(), "own");
    let mut paused = assigned;
    paused.metadata.annotations = Some(from(json!({"hawser.dev/paused": "true"})));
    assert_eq!(lender(&[near, paused]), None);
}

#[test]
fn a_faulty_spec_is_named() {
    let faults = Teams::check(&team(json!({"spec": {"name": "", "usernames": [ADMIN, "builder"]}})));
    let expected = "spec.name: must not be empty; spec.usernames[1]: must be an email address";
    assert_eq!(Invalid::summarize(&faults).unwrap(), expected);
}
