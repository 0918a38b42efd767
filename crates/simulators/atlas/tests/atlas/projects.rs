use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::*;

fn in_days(days: i64) -> Timestamp {
    Timestamp::now() + SignedDuration::from_hours(24 * days)
}

fn user(t: &Session, changes: Value) -> Value {
    let roles = json!([{"databaseName": "shop", "roleName": "readWrite"}]);
    with(
        json!({"groupId": t.project, "databaseName": "admin", "username": "app", "password": "first-secret", "roles": roles}),
        changes,
    )
}

#[tokio::test]
async fn a_project_is_made_found_changed_and_deleted() {
    let t = Session::start().await;
    let project = json!({"name": "My Shop", "orgId": t.atlas.api_key().org_id, "tags": [{"key": "a", "value": "b"}]});
    t.get("/groups/byName/My%20Shop").await.refused(401, "NOT_IN_GROUP");
    let created = t.post("/groups", project.clone()).await.ok();
    t.post("/groups", project).await.refused(409, "GROUP_ALREADY_EXISTS");
    assert_eq!(t.get("/groups/byName/My%20Shop").await.ok(), created);
    let path = format!("/groups/{}", created["id"].as_str().unwrap());
    assert_eq!(t.patch(&path, json!({"tags": []})).await.ok(), with(created, json!({"tags": []})));
    t.patch(&path, json!({"name": "shop"})).await.refused(409, "GROUP_ALREADY_EXISTS");
    assert_eq!(t.delete(&path).await.status, 202);
    t.get(&path).await.refused(404, "GROUP_NOT_FOUND");
    t.assert_conforms();
}

#[tokio::test]
async fn a_project_is_made_as_mongodbs_operator_asks_for_it() {
    let t = Session::start().await;
    let zeros =
        json!({"name": "new", "orgId": t.atlas.api_key().org_id, "clusterCount": 0, "created": "0001-01-01T00:00:00Z"});
    let project = |restriction| with(zeros.clone(), json!({"regionUsageRestrictions": restriction}));
    let created = t.post("/groups", project("NONE")).await.ok();
    assert_eq!(created.get("regionUsageRestrictions"), None);
    assert_ne!(created["created"], zeros["created"]);
    t.assert_conforms();
    t.post("/groups", project("SOME")).await.invalid("regionUsageRestrictions");
}

#[tokio::test]
async fn a_project_outlives_its_clusters() {
    let t = Session::with_cluster("M10").await;
    t.atlas.seed_user(&t.project, "app", "first-secret").unwrap();
    t.atlas.seed_access_list_entry(&t.project, "10.0.0.0/8").unwrap();
    t.delete("clusters/main").await.ok();
    let everything =
        ["project shop", "cluster shop/main", "database user shop/app", "access-list entry shop/10.0.0.0/8"];
    assert_eq!(t.atlas.leftovers().await, everything);
    let path = format!("/groups/{}", t.project);
    t.delete(&path).await.refused(409, "CANNOT_CLOSE_GROUP_ACTIVE_ATLAS_CLUSTERS");
    t.atlas.advance().await;
    t.delete(&path).await.ok();
    assert_eq!(t.atlas.leftovers().await, Vec::<String>::new());
}

#[tokio::test]
async fn the_access_list_adds_activates_and_removes() {
    let t = Session::start().await;
    t.atlas.seed_access_list_entry(&t.project, "10.0.0.0/8").unwrap();
    let entries =
        json!([{"ipAddress": "192.0.2.1", "deleteAfterDate": in_days(1)}, {"awsSecurityGroup": "sg-12345678"}]);
    assert_eq!(t.post("accessList", entries).await.ok()["totalCount"], 3);
    assert_eq!(t.get("accessList/192.0.2.1").await.ok()["cidrBlock"], "192.0.2.1/32");
    let status = async || t.get("accessList/192.0.2.1%2F32/status").await.ok()["STATUS"].clone();
    assert_eq!(status().await, "PENDING");
    t.atlas.advance().await;
    assert_eq!(status().await, "ACTIVE");
    t.atlas.fail_access_list_entry(&t.project, "192.0.2.1").unwrap();
    assert_eq!(status().await, "FAILED");
    t.delete("accessList/10.0.0.0%2F8").await.ok();
    t.delete("accessList/10.0.0.0%2F8").await.refused(404, "ATLAS_NETWORK_PERMISSION_ENTRY_NOT_FOUND");
    t.assert_conforms();
}

#[tokio::test]
async fn one_bad_entry_keeps_all_off_the_access_list() {
    let t = Session::start().await;
    for (bad, code) in [
        (json!({"ipAddress": "192.0.2.1", "deleteAfterDate": in_days(8)}), "EXPIRATION_DATE_EXCEEDS_MAX"),
        (json!({"ipAddress": "192.0.2.1", "deleteAfterDate": in_days(-1)}), "EXPIRATION_DATE_IN_PAST"),
        (json!({"ipAddress": "192.0.2.1", "cidrBlock": "192.0.2.1/32"}), "INVALID_ATTRIBUTE"),
        (json!({"cidrBlock": "office"}), "INVALID_ATTRIBUTE"),
    ] {
        t.post("accessList", json!([{"cidrBlock": "10.0.0.0/8"}, bad])).await.refused(400, code);
    }
    assert_eq!(t.get("accessList").await.ok()["totalCount"], 0);
}

#[tokio::test]
async fn what_is_temporary_can_become_permanent_and_not_the_other_way() {
    let t = Session::start().await;
    let entry =
        |date: Option<Timestamp>| json!([with(json!({"cidrBlock": "10.0.0.0/8"}), json!({"deleteAfterDate": date}))]);
    t.post("accessList", entry(Some(in_days(1)))).await.ok();
    assert_eq!(t.post("accessList", entry(None)).await.ok()["results"][0].get("deleteAfterDate"), None);
    t.post("accessList", entry(Some(in_days(1)))).await.invalid("deleteAfterDate");

    t.post("databaseUsers", user(&t, json!({"deleteAfterDate": in_days(1)}))).await.ok();
    t.patch("databaseUsers/admin/app", json!({"deleteAfterDate": null})).await.ok();
    t.patch("databaseUsers/admin/app", json!({"deleteAfterDate": in_days(1)})).await.invalid("deleteAfterDate");
}

#[tokio::test]
async fn a_password_is_kept_but_never_shown() {
    let t = Session::with_cluster("FLEX").await;
    let created = t.post("databaseUsers", user(&t, json!({}))).await.ok();
    assert_eq!((created.get("password"), &created["x509Type"], &created["scopes"]), (None, &json!("NONE"), &json!([])));
    t.post("databaseUsers", user(&t, json!({}))).await.refused(409, "USER_ALREADY_EXISTS");
    assert_eq!(t.get("clusters/main/status").await.ok()["changeStatus"], "PENDING");
    t.atlas.advance().await;
    assert_eq!(t.get("clusters/main/status").await.ok()["changeStatus"], "APPLIED");
    for (password, kept) in [(json!(null), "first-secret"), (json!("second-secret"), "second-secret")] {
        t.patch("databaseUsers/admin/app", user(&t, json!({"password": password}))).await.ok();
        assert_eq!(t.atlas.password(&t.project, "app").unwrap(), kept);
    }
    t.delete("databaseUsers/admin/app").await.ok();
    t.get("databaseUsers/admin/app").await.refused(404, "USERNAME_NOT_FOUND");
    t.assert_conforms();
}

#[tokio::test]
async fn a_user_authenticates_in_one_way_and_in_the_right_database() {
    let t = Session::start().await;
    let role = json!({"password": null, "awsIAMType": "ROLE", "username": "arn:aws:iam::1:role/app"});
    t.post("databaseUsers", user(&t, json!({"password": null}))).await.refused(400, "MISSING_ATTRIBUTE");
    t.post("databaseUsers", user(&t, json!({"x509Type": "MANAGED"}))).await.invalid("password");
    t.post("databaseUsers", user(&t, role.clone())).await.refused(400, "DATABASE_NAME_INVALID_EXTERNAL");
    t.post("databaseUsers", user(&t, with(role, json!({"databaseName": "$external"})))).await.ok();
    assert_eq!(t.get("databaseUsers/%24external/arn%3Aaws%3Aiam%3A%3A1%3Arole%2Fapp").await.ok()["awsIAMType"], "ROLE");
    t.assert_conforms();
}
