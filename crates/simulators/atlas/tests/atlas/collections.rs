//! The plain collections: custom roles, alert configurations and integrations.

use serde_json::{Value, json};
use simulated_atlas::{Fault, Options};

use crate::support::*;

const DEFAULT_ALERTS: usize = 3;
const ROLES: &str = "customDBRoles/roles";
const READER: &str = "customDBRoles/roles/reader";
const OPS_GENIE: &str = "integrations/OPS_GENIE";

fn reader() -> Value {
    json!({"roleName": "reader", "inheritedRoles": [{"db": "shop", "role": "read"}]})
}

fn alert() -> Value {
    json!({"eventTypeName": "NO_PRIMARY", "notifications": [{"typeName": "GROUP", "intervalMin": 5}]})
}

fn ops_genie(api_key: &str) -> Value {
    json!({"type": "OPS_GENIE", "apiKey": api_key})
}

#[tokio::test]
async fn an_item_with_a_name_exists_once() {
    let t = Session::start().await;
    t.get(READER).await.refused(404, "ATLAS_CUSTOM_ROLE_NOT_FOUND");
    let created = t.post(ROLES, reader()).await;
    assert_eq!((created.status, &created.body), (202, &with(reader(), json!({"actions": []}))));
    t.post(ROLES, reader()).await.refused(409, "ATLAS_CUSTOM_ROLE_NAME_ALREADY_EXISTS");
    assert_eq!(t.get(ROLES).await.ok(), json!([created.body]));

    let resources =
        json!([{"cluster": false, "db": "shop", "collection": ""}, {"cluster": true, "db": "shop", "collection": ""}]);
    let edit = json!({"actions": [{"action": "FIND", "resources": resources}], "inheritedRoles": []});
    t.patch(READER, edit.clone()).await.ok();
    let actions = json!([{"action": "FIND", "resources": [{"db": "shop"}, {"cluster": true}]}]);
    assert_eq!(t.get(READER).await.ok(), json!({"roleName": "reader", "actions": actions, "inheritedRoles": []}));

    assert_eq!(t.delete(READER).await.status, 204);
    t.delete(READER).await.refused(404, "ATLAS_CUSTOM_ROLE_NOT_FOUND");
    t.patch(READER, edit).await.refused(404, "ATLAS_CUSTOM_ROLE_NOT_FOUND");
    assert_eq!(t.get(ROLES).await.ok(), json!([]));
    t.assert_conforms();
}

#[tokio::test]
async fn a_role_inherits_what_exists_and_stays_while_something_has_nothing_else() {
    let t = Session::start().await;
    let inheriting = |role: &str, db: &str| json!({"actions": [], "inheritedRoles": [{"db": db, "role": role}]});
    let heir = |db| with(inheriting("reader", db), json!({"roleName": "heir"}));
    t.post(ROLES, heir("admin")).await.refused(400, "ATLAS_INVALID_CUSTOM_ROLE_INHERITANCE");
    t.post(ROLES, reader()).await.ok();
    t.post(ROLES, heir("shop")).await.refused(400, "ATLAS_INVALID_CUSTOM_ROLE_INHERITED_SCOPE");
    t.post(ROLES, heir("admin")).await.ok();
    t.patch(READER, inheriting("heir", "admin")).await.refused(400, "ATLAS_INVALID_CUSTOM_ROLE_CIRCULAR_DEPENDENCY");
    t.delete(READER).await.refused(409, "ATLAS_CUSTOM_ROLE_IN_USE_BY_ROLES");
    t.delete("customDBRoles/roles/heir").await.ok();

    let [custom, built_in] = ["reader", "backup"].map(|name| json!({"databaseName": "admin", "roleName": name}));
    let user = format!("groups/{}/databaseUsers/admin/app", t.project);
    t.atlas.seed_user(&t.project, "app", "first-secret").unwrap();
    t.atlas.patch(&user, json!({"roles": [custom]})).unwrap();
    t.delete(READER).await.refused(409, "ATLAS_CUSTOM_ROLE_IN_USE_BY_USERS");
    t.atlas.patch(&user, json!({"roles": [custom, built_in]})).unwrap();
    t.delete(READER).await.ok();
    assert_eq!(t.atlas.get(&user).unwrap()["roles"], json!([built_in]));
    t.assert_conforms();
}

#[tokio::test]
async fn each_create_gets_an_id_of_its_own_which_an_update_keeps() {
    let t = Session::with(Options { max_page_size: 1, ..Options::default() }).await;
    let first = t.post("alertConfigs", with(alert(), json!({"enabled": true}))).await.ok();
    let second = t.post("alertConfigs", with(alert(), json!({"enabled": true}))).await.ok();
    assert_ne!(first["id"], second["id"]);
    let page = t.get("alertConfigs?pageNum=5").await.ok();
    assert_eq!((&page["results"], &page["totalCount"]), (&json!([second]), &json!(DEFAULT_ALERTS + 2)));

    let path = format!("alertConfigs/{}", first["id"].as_str().unwrap());
    let replaced = t.put(&path, alert()).await.ok();
    assert_eq!((&replaced["id"], &replaced["created"]), (&first["id"], &first["created"]));
    assert_eq!(replaced["enabled"], false);

    t.delete(&path).await.ok();
    t.get(&path).await.refused(404, "ALERT_CONFIG_NOT_FOUND");
    assert_eq!(t.get("alertConfigs?pageNum=4").await.ok()["results"], json!([second]));
    t.assert_conforms();
}

#[tokio::test]
async fn no_answer_shows_more_than_the_end_of_a_secret() {
    let t = Session::start().await;
    let created = t.post(OPS_GENIE, ops_genie("first-0001")).await.ok();
    assert_eq!(created["results"][0]["apiKey"], "******0001");
    t.post(OPS_GENIE, ops_genie("first-0001")).await.refused(409, "INTEGRATION_ALREADY_CONFIGURED");

    let updated = t.put(OPS_GENIE, ops_genie("second-0002")).await.ok();
    assert_eq!(updated["results"][0]["apiKey"], "*******0002");
    assert_ne!(updated["results"][0]["id"], created["results"][0]["id"]);
    assert_eq!(t.get(OPS_GENIE).await.ok(), updated["results"][0]);
    assert_eq!(t.atlas.unmasked(&t.project, OPS_GENIE).unwrap()["apiKey"], "second-0002");

    t.delete(OPS_GENIE).await.ok();
    t.get(OPS_GENIE).await.refused(404, "INTEGRATION_NOT_CONFIGURED");
    t.assert_conforms();
}

#[tokio::test]
async fn what_is_wrong_or_has_no_source_is_refused_and_changes_nothing() {
    let t = Session::start().await;
    let before = t.post(ROLES, reader()).await.ok();
    let lists = json!({"actions": [], "inheritedRoles": [{"db": "shop", "role": "readWrite"}]});

    t.post(ROLES, lists.clone()).await.refused(400, "MISSING_ATTRIBUTE");
    t.post(ROLES, json!([reader()])).await.refused(400, "INVALID_JSON");
    t.post(ROLES, json!({"roleName": "idle"})).await.refused(400, "ATLAS_CUSTOM_ROLE_HAS_NO_PERMISSIONS");
    t.post(ROLES, with(reader(), json!({"roleName": "a b"}))).await.refused(400, "ATLAS_CUSTOM_ROLE_INVALID_NAME");
    t.post(ROLES, with(reader(), json!({"roleName": 7}))).await.invalid("roleName");
    t.post(ROLES, with(reader(), json!({"colour": "red"}))).await.invalid("colour");
    t.patch(READER, json!({"actions": []})).await.refused(400, "MISSING_ATTRIBUTE");
    t.patch(READER, with(lists.clone(), json!({"roleName": "writer"}))).await.invalid("roleName");
    t.put(READER, lists).await.refused(404, "RESOURCE_NOT_FOUND");
    t.post(READER, reader()).await.refused(404, "RESOURCE_NOT_FOUND");

    t.post("alertConfigs", with(alert(), json!({"id": "0123456789abcdef01234567"}))).await.invalid("id");
    let to_slack = json!({"notifications": [{"typeName": "SLACK"}]});
    t.post("alertConfigs", with(alert(), to_slack)).await.refused(400, "MISSING_ATTRIBUTE");

    t.post("integrations", ops_genie("first-0001")).await.refused(404, "RESOURCE_NOT_FOUND");
    t.post("integrations/DATADOG", ops_genie("first-0001")).await.invalid("type");
    t.post("integrations/FLOWDOCK", json!({"type": "FLOWDOCK"})).await.invalid("type");
    t.post(OPS_GENIE, json!({"type": "OPS_GENIE"})).await.refused(400, "MISSING_ATTRIBUTE");

    assert_eq!(t.get(READER).await.ok(), before);
    assert_eq!(t.atlas.leftovers().await, ["project shop", "custom role shop/reader"]);
}

#[tokio::test]
async fn items_are_seeded_in_one_project_and_go_with_it() {
    let t = Session::start().await;
    let other = t.atlas.seed_project("other").unwrap();
    t.atlas.post(&format!("groups/{other}/{ROLES}"), reader()).unwrap();
    t.atlas.post(&format!("groups/{other}/{OPS_GENIE}"), ops_genie("first-0001")).unwrap();
    t.atlas.put(&format!("groups/{other}/{OPS_GENIE}"), ops_genie("second-0002")).unwrap();
    assert_eq!(t.atlas.get(&format!("groups/{other}/{OPS_GENIE}")).unwrap()["apiKey"], "*******0002");
    assert_eq!(t.get(ROLES).await.ok(), json!([]));
    assert_eq!(
        t.atlas.leftovers().await,
        ["project shop", "project other", "custom role other/reader", "integration other/OPS_GENIE"]
    );

    t.atlas.delete(&format!("groups/{other}")).unwrap();
    assert_eq!(t.atlas.leftovers().await, ["project shop"]);
}

#[tokio::test]
async fn a_refused_create_makes_nothing_and_one_whose_reply_is_lost_makes_an_item() {
    let t = Session::start().await;
    t.atlas.inject(Fault::server_error().path_ends_with("/alertConfigs"));
    t.post("alertConfigs", alert()).await.refused(500, "UNEXPECTED_ERROR");
    assert_eq!(t.get("alertConfigs").await.ok()["totalCount"], DEFAULT_ALERTS);

    t.atlas.inject(Fault::lost_reply().path_ends_with("/alertConfigs"));
    assert!(t.request("POST", "alertConfigs", "2023-01-01", &alert()).send().await.is_err());
    assert_eq!(t.get("alertConfigs").await.ok()["totalCount"], DEFAULT_ALERTS + 1);
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn what_lies_below_a_field_is_checked_against_the_description() {
    let t = Session::start().await;
    t.post(ROLES, with(reader(), json!({"actions": [{"action": "DANCE", "resources": []}]}))).await;
    let violations = t.atlas.violations();
    assert!(violations.iter().any(|violation| violation.contains("request/actions/0/action")), "{violations:#?}");
}
