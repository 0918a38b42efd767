//! What is imported of access lists, custom roles and teams asks for no write.

use hawser_engine::Address;
use hawser_test_kit::settle;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{Import, access_list, custom_roles, teams};
use crate::api::AtlasTeam;
use crate::custom_role::StandaloneRole;
use crate::ip_access_list::IpAccessList;
use crate::lifecycle::fixture::TestObject;
use crate::lifecycle::{Managed, Outcome};
use crate::passes::Simulated;
use crate::project::Project;
use crate::testing::from;

fn new_import() -> Import {
    Import::of(&from(json!({"id": "p", "name": "shop"})))
}

fn post<M: Managed>(scene: &Simulated<M>, path: &str, body: Value) {
    scene.atlas.post(&format!("groups/{}/{path}", scene.api.project_id()), body).unwrap();
}

async fn assert_settled<M: Managed>(scene: &mut Simulated<M>) {
    let played = settle(scene).await;
    assert_eq!((played.writes().count(), &played.outcome), (0, &Outcome::Ready), "{played:#?}");
}

#[tokio::test]
async fn the_access_list_becomes_one_object() {
    let (mut scene, mut import) = (Simulated::<IpAccessList>::start(json!({})).await, new_import());
    access_list::add(&mut import, &scene.api).await.unwrap();
    assert_eq!(import.objects.len(), 0);

    let tomorrow = format!("{:.0}", Timestamp::now() + SignedDuration::from_hours(24));
    let entries =
        json!([{"cidrBlock": "10.0.0.0/8", "comment": "VPN"}, {"ipAddress": "192.0.2.1", "deleteAfterDate": tomorrow}]);
    post(&scene, "accessList", entries.clone());
    access_list::add(&mut import, &scene.api).await.unwrap();
    assert_eq!(import.objects[0]["spec"], json!({"projectRef": {"name": "shop"}, "entries": entries}));
    scene.test_object = TestObject::of(import.objects[0]["spec"].take());
    assert_settled(&mut scene).await;
}

#[test]
fn an_expired_entry_is_left_out() {
    let expired = json!({"cidrBlock": "10.1.0.0/16", "deleteAfterDate": "2001-01-01T00:00:00Z"});
    let mut import = new_import();
    access_list::add_entries(&mut import, &from::<Vec<_>>(json!([expired, {"awsSecurityGroup": "sg-1"}])));
    assert_eq!(import.objects[0]["spec"]["entries"], json!([{"awsSecurityGroup": "sg-1"}]));
}

#[tokio::test]
async fn a_custom_role_has_no_zero_values() {
    let (mut scene, mut import) = (Simulated::<StandaloneRole>::start(json!({})).await, new_import());
    let action = |name: &str, cluster: bool, db: &str| json!({"action": name, "resources": [{"cluster": cluster, "db": db, "collection": ""}]});
    let actions = [action("FIND", false, "shop"), action("LIST_SESSIONS", true, "")];
    post(&scene, "customDBRoles/roles", json!({"roleName": "Clerk_1", "actions": actions}));
    custom_roles::add(&mut import, &scene.api).await.unwrap();
    let actions = json!([
        {"name": "FIND", "resources": [{"database": "shop"}]},
        {"name": "LIST_SESSIONS", "resources": [{"cluster": true}]},
    ]);
    assert_eq!(import.objects[0]["spec"]["role"], json!({"name": "Clerk_1", "actions": actions}));
    scene.test_object = TestObject::of(import.objects[0]["spec"].take());
    assert_settled(&mut scene).await;
    assert_eq!(scene.notices, []);
}

#[tokio::test]
async fn a_team_comes_with_its_members_and_the_roles_that_a_spec_can_give() {
    let (mut scene, mut import) = (Simulated::project(json!({})).await, new_import());
    scene.atlas.seed_org_user("admin@example.com");
    let editor = "GROUP_SEARCH_INDEX_EDITOR";
    for (name, roles) in [("DB Admins", vec!["GROUP_OWNER", editor]), ("search", vec![editor])] {
        let team = from(json!({"name": name, "usernames": ["admin@example.com"]}));
        let id = scene.api.create_team(&team).await.unwrap().unwrap().id;
        post(&scene, "teams", json!([{"teamId": id, "roleNames": roles}]));
    }
    teams::add(&mut import, &scene.api).await.unwrap();
    let listed = json!([{"teamRef": {"name": "shop-db-admins"}, "roles": ["GROUP_OWNER"]}]);
    assert_eq!((json!(import.project.teams), import.objects.len(), import.unexpressed.len()), (listed.clone(), 1, 2));
    assert_eq!(import.objects[0]["spec"], json!({"name": "DB Admins", "usernames": ["admin@example.com"]}));

    scene.around.insert(Address::namespaced::<AtlasTeam>("shop", "shop-db-admins"), import.objects.remove(0));
    scene.edit(json!({"teams": listed}));
    assert_settled::<Project>(&mut scene).await;
}
