use super::*;
use crate::client::teams::Assignment;
use crate::lifecycle::{Decoded, Surroundings};
use crate::passes::Simulated;
use crate::project::Project;
use crate::sharing::Sharer;

type Scene = Simulated<Project>;

const READER: &str = "GROUP_READ_ONLY";
const OWNER: &str = "GROUP_OWNER";

fn listing(teams: &[(&str, &[&str])]) -> Value {
    json!({"teams": teams.iter().map(|(name, roles)| json!({"teamRef": {"name": name}, "roles": roles})).collect::<Value>()})
}

/// Adds an AtlasTeam for the team with this name in Atlas.
fn declare(scene: &mut Scene, object: &str, name: &str, id: Option<&str>) {
    let team = team(json!({"metadata": {"name": object}, "spec": {"name": name}, "status": {"id": id}}));
    scene.around.insert(Address::of(&team), json!(team));
}

/// A project, with the teams `dbas` and `devs` and their AtlasTeams. Returns the id of the first.
async fn scene(teams: &[(&str, &[&str])]) -> (Scene, String) {
    let mut scene = Scene::project(listing(teams)).await;
    scene.atlas.seed_org_user(ADMIN);
    let (dbas, devs) = (seed(&scene.api, "dbas", &[ADMIN]).await, seed(&scene.api, "devs", &[ADMIN]).await);
    declare(&mut scene, "dbas", "dbas", Some(&dbas));
    declare(&mut scene, "devs", "devs", Some(&devs));
    (scene, dbas)
}

async fn assign_by_hand(scene: &Scene, id: &str, roles: &[&str]) {
    let role_names = roles.iter().map(ToString::to_string).collect();
    scene.api.assign_team(&Assignment { team_id: id.to_owned(), role_names }).await.unwrap();
}

fn in_atlas(scene: &Scene, team: &str) -> Value {
    scene.atlas.configuration(scene.api.project_id()).unwrap()["teams"][team]["roles"].take()
}

fn in_status(scene: &Scene) -> Value {
    json!(scene.test_object.viewed(|view: &Decoded<Project>| view.status().teams))
}

#[tokio::test]
async fn a_team_is_assigned_changed_and_taken_out_beside_those_of_others() {
    let (mut scene, dbas) = scene(&[("dbas", &[READER])]).await;
    assign_by_hand(&scene, &seed(&scene.api, "theirs", &[ADMIN]).await, &[OWNER]).await;
    assert_eq!(writes(&mut scene).await, ["create assignment of AtlasTeam shop/dbas"]);
    assert_eq!(in_status(&scene), json!([{"id": dbas, "teamRef": {"name": "dbas", "namespace": "shop"}}]));
    scene.edit(listing(&[("dbas", &[READER, OWNER])]));
    assert_eq!(writes(&mut scene).await, ["update assignment of AtlasTeam shop/dbas"]);
    scene.edit(listing(&[("dbas", &[READER])]));
    assert_eq!(writes(&mut scene).await, ["update assignment of AtlasTeam shop/dbas!"]);
    scene.api.unassign_team(&dbas).await.unwrap();
    assert_eq!(writes(&mut scene).await, ["create assignment of AtlasTeam shop/dbas"]);

    scene.edit(listing(&[]));
    assert_eq!(writes(&mut scene).await, ["delete assignment of AtlasTeam shop/dbas!"]);
    assert_eq!((in_status(&scene), in_atlas(&scene, "theirs")), (json!([]), json!([OWNER])));
    scene.atlas.clear_requests();
    pass(&mut scene).await;
    assert_eq!(scene.atlas.requests(), []);
}

#[tokio::test]
async fn a_role_that_no_spec_listed_stays_until_that_is_approved() {
    let (mut scene, dbas) = scene(&[("dbas", &[READER])]).await;
    assign_by_hand(&scene, &dbas, &[OWNER]).await;
    assert_eq!(writes(&mut scene).await, ["update assignment of AtlasTeam shop/dbas"]);
    assert!(scene.notices[0].message.starts_with(r#"AtlasTeam shop/dbas also has "GROUP_OWNER""#));
    scene.test_object = scene.test_object.approving_left_alone(true);
    assert_eq!(writes(&mut scene).await, ["update assignment of AtlasTeam shop/dbas!"]);
    assert_eq!(in_atlas(&scene, "dbas"), json!([READER]));
}

#[tokio::test]
async fn a_list_that_is_left_out_keeps_its_teams_until_it_comes_back_without_them() {
    let (mut scene, _) = scene(&[("dbas", &[READER]), ("devs", &[READER])]).await;
    writes(&mut scene).await;
    scene.edit(json!({"teams": null}));
    assert_eq!(writes(&mut scene).await, [""; 0]);
    assert!(scene.notices[0].message.contains("AtlasTeam shop/devs"), "{:?}", scene.notices);
    scene.edit(listing(&[("devs", &[READER])]));
    assert_eq!(writes(&mut scene).await, ["delete assignment of AtlasTeam shop/dbas!"]);
}

#[tokio::test]
async fn an_unreadable_team_unassigns_nothing_and_a_renamed_object_keeps_its_assignment() {
    let (mut scene, dbas) = scene(&[("dbas", &[READER])]).await;
    writes(&mut scene).await;
    scene.around = Surroundings::default();
    for object in ["dbas", "renamed"] {
        scene.edit(listing(&[(object, &[READER])]));
        let played = pass(&mut scene).await;
        assert_eq!(played.outcome.cause().unwrap().message, format!("AtlasTeam shop/{object} does not exist"));
        assert_eq!((played.writes().count(), &in_status(&scene)[0]["id"]), (0, &json!(dbas)));
    }
    declare(&mut scene, "renamed", "dbas", None);
    assert_eq!(writes(&mut scene).await, [""; 0]);
    assert_eq!(in_status(&scene)[0]["teamRef"]["name"], "renamed");
}

#[tokio::test]
async fn a_team_that_the_organization_lacks_is_foreseen_and_awaited_before_its_predecessor_goes() {
    for id in [None, Some("0123456789abcdef01234567")] {
        let (mut scene, _) = scene(&[("dbas", &[READER])]).await;
        writes(&mut scene).await;
        declare(&mut scene, "new", "new", id);
        scene.edit(listing(&[("new", &[READER])]));
        assert_eq!(pass(&mut scene).await.writes().count(), 0);
        let steps = ["(create assignment of AtlasTeam shop/new)", "(delete assignment of AtlasTeam shop/dbas)"];
        assert_eq!(told(&scene.plan()), [&steps[..], &["ProjectTeamUnavailable"]].concat());
        let id = seed(&scene.api, "new", &[ADMIN]).await;
        declare(&mut scene, "new", "new", Some(&id));
        assert_eq!(writes(&mut scene).await.len(), 2);
    }
}

#[tokio::test]
async fn an_assignment_whose_reply_was_lost_is_still_the_projects() {
    let (mut scene, _) = scene(&[("dbas", &[READER])]).await;
    scene.atlas.inject(Fault::lost_reply().method("POST"));
    assert!(matches!(pass(&mut scene).await.outcome, Outcome::Retry(_)));
    assert_eq!(in_status(&scene), json!([]));
    scene.edit(listing(&[]));
    assert_eq!(writes(&mut scene).await, ["delete assignment of AtlasTeam shop/dbas!"]);
}

#[tokio::test]
async fn what_another_object_of_the_project_lists_stays() {
    let (mut scene, _) = scene(&[("dbas", &[READER, OWNER])]).await;
    writes(&mut scene).await;
    let mut other = project("shop", "other", None);
    other.spec.teams = from(listing(&[("dbas", &[OWNER])])["teams"].take());
    scene.around.add_rival(&Sharer { address: Address::of(&other), object: other, has_precedence: false });
    for teams in [listing(&[("dbas", &[READER])]), listing(&[])] {
        scene.edit(teams);
        assert_eq!((writes(&mut scene).await.len(), scene.notices.len()), (0, 0));
    }
}

#[tokio::test]
async fn the_go_operators_status_says_what_is_the_projects_and_goes_before_it() {
    let (mut scene, dbas) = scene(&[("dbas", &[READER])]).await;
    // The Go operator never took away a role that left the spec.
    assign_by_hand(&scene, &dbas, &[READER, OWNER]).await;
    let status = json!([{"id": dbas, "teamRef": {"name": "dbas", "namespace": "shop"}}]);
    scene.test_object = scene.test_object.applied().with(json!({"status": {"teams": status}}));
    assert_eq!((settle(&mut scene).await.steps.len(), in_status(&scene)), (0, status));
    scene.delete();
    assert_eq!(writes(&mut scene).await, ["delete assignment of AtlasTeam shop/dbas!", "delete Atlas project shop!"]);
}

#[tokio::test]
async fn a_held_spec_adopts_no_assignment() {
    let (mut scene, dbas) = scene(&[("dbas", &[READER])]).await;
    assign_by_hand(&scene, &dbas, &[OWNER]).await;
    scene.observe().await.unwrap();
    scene.test_object = scene.test_object.clone().held::<Project>(&scene.part);
    scene.edit(listing(&[]));
    assert_eq!(writes(&mut scene).await, [""; 0]);
}

#[tokio::test]
async fn an_unknown_role_is_named() {
    let (mut scene, _) = scene(&[("dbas", &["OWNER"])]).await;
    let message = pass(&mut scene).await.outcome.into_problem().unwrap().message;
    assert!(message.starts_with("spec.teams[0].roles[0]: must be one of GROUP_OWNER,"), "{message}");
}
