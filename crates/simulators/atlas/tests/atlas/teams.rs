//! The organization's users and teams, and their roles in projects.

use serde_json::{Value, json};

use crate::support::*;

const NEWER: &str = "2025-02-19";

/// A session with the team `dba`, which has one member; the organization's path; and the team's id.
async fn with_team() -> (Session, String, String) {
    let t = Session::start().await;
    let org = format!("/orgs/{}", t.atlas.api_key().org_id);
    let (teams, team) = (format!("{org}/teams"), json!({"name": "dba", "usernames": ["ADMIN@example.com"]}));
    t.post(&teams, team.clone()).await.refused(404, "USER_NOT_IN_ORG");
    t.atlas.seed_org_user("admin@example.com");
    let id = t.post(&teams, team.clone()).await.ok()["id"].as_str().unwrap().to_owned();
    t.post(&teams, team).await.refused(409, "TEAM_NAME_NOT_AVAILABLE");
    (t, org, id)
}

#[tokio::test]
async fn the_newer_calls_find_add_and_remove_a_pending_user() {
    let (t, org, id) = with_team().await;
    let builder = json!({"id": t.atlas.seed_pending_org_user("builder@example.com")});
    let found = t.send_as("GET", &format!("{org}/users?username=builder@example.com"), NEWER, &Value::Null).await.ok();
    assert_eq!((&found["totalCount"], &found["results"][0]["id"]), (&json!(1), &builder["id"]));
    let added = t.send_as("POST", &format!("{org}/teams/{id}:addUser"), NEWER, &builder).await.ok();
    assert_eq!((&added["teamIds"], &added["orgMembershipStatus"]), (&json!([id]), &json!("PENDING")));
    let members = format!("{org}/teams/{id}/users");
    assert_eq!(t.send_as("GET", &members, NEWER, &Value::Null).await.ok()["totalCount"], 2);
    assert_eq!(t.send_as_go_operator("GET", &members, Value::Null).await.ok()["totalCount"], 1);
    t.send_as("POST", &format!("{org}/teams/{id}:removeUser"), NEWER, &builder).await.ok();
    assert_eq!(t.atlas.team_members("dba").unwrap(), ["admin@example.com"]);
    t.assert_conforms();
}

#[tokio::test]
async fn the_older_calls_take_only_active_users() {
    let (t, org, id) = with_team().await;
    let builder = t.atlas.seed_pending_org_user("builder@example.com");
    let members = format!("{org}/teams/{id}/users");
    let add = async || t.send_as_go_operator("POST", &members, json!([{"id": builder}])).await;
    add().await.refused(404, "CANNOT_ADD_PENDING_USER");
    t.atlas.seed_org_user("builder@example.com");
    for path in ["/users/byName/builder@example.com", "/users/builder@example.com"] {
        assert_eq!(t.send_as_go_operator("GET", path, Value::Null).await.ok()["id"], builder);
    }
    add().await.ok();
    add().await.refused(409, "USER_ALREADY_IN_TEAM");
    t.send_as_go_operator("DELETE", &format!("{members}/{builder}"), Value::Null).await.ok();
    assert_eq!(t.atlas.team_members("dba").unwrap(), ["admin@example.com"]);
    t.assert_conforms();
}

#[tokio::test]
async fn an_assignment_is_a_leftover_and_its_team_is_not() {
    let (t, org, id) = with_team().await;
    let assignment = json!([{"teamId": id, "roleNames": ["GROUP_READ_ONLY"]}]);
    t.delete(&format!("teams/{id}")).await.refused(404, "TEAM_NOT_IN_GROUP");
    t.post("teams", assignment.clone()).await.ok();
    t.post("teams", assignment).await.refused(409, "TEAM_EXISTS_IN_GROUP");
    t.patch(&format!("teams/{id}"), json!({"roleNames": ["GROUP_OWNER"]})).await.ok();
    let teams = json!({"dba": {"roles": ["GROUP_OWNER"], "members": ["admin@example.com"]}});
    assert_eq!(t.atlas.configuration(&t.project).unwrap()["teams"], teams);
    assert_eq!(t.atlas.leftovers().await, ["project shop", "team assignment shop/dba"]);

    t.delete(&format!("{org}/teams/{id}")).await.refused(404, "CANNOT_DELETE_TEAM_ASSIGNED_TO_PROJECT");
    t.delete(&format!("/groups/{}", t.project)).await.ok();
    assert_eq!(t.atlas.leftovers().await, Vec::<String>::new());
    t.delete(&format!("{org}/teams/{id}")).await.ok();
    t.get(&format!("{org}/teams/byName/dba")).await.refused(404, "TEAM_NAME_NOT_FOUND");
    t.assert_conforms();
}
