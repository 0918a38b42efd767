//! A project's plain documents and its maintenance window.

use serde_json::{Value, json};

use crate::support::*;

const WINDOW: &str = "maintenanceWindow";
const DEFER: &str = "maintenanceWindow/defer";
const REGIONAL_MODE: &str = "privateEndpoint/regionalMode";

#[tokio::test]
async fn a_patch_changes_only_what_it_names() {
    let t = Session::start().await;
    let before = t.get("settings").await.ok();
    let change = json!({"isDataExplorerEnabled": false});
    assert_eq!(t.patch("settings", change.clone()).await.ok(), with(before, change));

    t.patch("auditLog", json!({"enabled": true, "auditFilter": "{ atype: 'logout' }"})).await.ok();
    let log = t.patch("auditLog", json!({"enabled": false})).await.ok();
    assert_eq!((&log["enabled"], &log["auditFilter"]), (&json!(false), &json!("{ atype: 'logout' }")));
    t.assert_conforms();
    t.patch("settings", json!({"isFunEnabled": true})).await.invalid("isFunEnabled");
    t.patch("auditLog", json!({"auditFilter": "everything"})).await.invalid("auditFilter");
}

#[tokio::test]
async fn an_authority_is_set_and_removed() {
    let t = Session::start().await;
    let authority = json!({"cas": "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"});
    assert_eq!(t.patch("userSecurity", json!({"customerX509": authority})).await.status, 202);
    t.patch("userSecurity", json!({"customerX509": {"cas": "AAAA"}})).await.invalid("cas");
    assert_eq!(t.get("userSecurity").await.ok()["customerX509"], authority);
    assert_eq!(t.delete("userSecurity/customerX509").await.ok()["customerX509"], json!({}));
    t.assert_conforms();
}

#[tokio::test]
async fn regional_mode_and_replica_sets_exclude_each_other() {
    let t = Session::with_cluster("M10").await;
    let code = "REGIONALIZED_PRIVATE_ENDPOINTS_REQUIRE_SHARDED_CLUSTERS";
    t.patch(REGIONAL_MODE, json!({"enabled": true})).await.refused(400, code);
    t.atlas.delete(&format!("groups/{}/clusters/main", t.project)).unwrap();
    t.patch(REGIONAL_MODE, json!({"enabled": true})).await.ok();
    t.post("clusters", replica_set(&[region(json!({}))])).await.refused(400, code);
    t.post("clusters", sharded("SHARDED", &["Zone 1"])).await.ok();
    t.assert_conforms();
}

#[tokio::test]
async fn scheduled_maintenance_locks_the_window_and_can_be_deferred_twice() {
    let t = Session::start().await;
    assert_eq!(t.get(WINDOW).await.ok().get("dayOfWeek"), None);
    t.post(DEFER, Value::Null).await.refused(400, "ATLAS_MAINTENANCE_WINDOW_NOT_DEFINED");
    t.patch(WINDOW, json!({"dayOfWeek": 2, "hourOfDay": 4})).await.ok();
    t.post(DEFER, Value::Null).await.refused(400, "ATLAS_MAINTENANCE_NOT_SCHEDULED");
    for _ in 0..2 {
        t.atlas.schedule_maintenance(&t.project).unwrap();
        t.patch(WINDOW, json!({"dayOfWeek": 3})).await.refused(400, "ATLAS_MAINTENANCE_ALREADY_SCHEDULED");
        t.post(DEFER, Value::Null).await.ok();
    }
    t.atlas.schedule_maintenance(&t.project).unwrap();
    t.post(DEFER, Value::Null).await.refused(400, "ATLAS_NUM_MAINTENANCE_DEFERRALS_EXCEEDED");

    t.send_as_go_operator("PATCH", WINDOW, json!({"dayOfWeek": 0, "startASAP": true})).await.ok();
    assert_eq!(t.get(WINDOW).await.ok()["startASAP"], true);
    t.atlas.advance().await;
    t.patch(WINDOW, json!({"dayOfWeek": 3})).await.ok();
    t.post("maintenanceWindow/autoDefer", Value::Null).await.ok();
    let window = json!({
        "dayOfWeek": 3, "hourOfDay": 4, "autoDeferOnceEnabled": true, "numberOfDeferrals": 0, "startASAP": false,
        "timeZoneId": "UTC",
    });
    assert_eq!(t.get(WINDOW).await.ok(), window);
    t.delete(WINDOW).await.ok();
    assert_eq!(t.get(WINDOW).await.ok().get("dayOfWeek"), None);
    t.assert_conforms();
}
