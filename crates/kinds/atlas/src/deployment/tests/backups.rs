//! Backup schedules.

use super::*;
use crate::deployment::backup::{Wanted, check_schedule};

pub fn daily(days: u32) -> Value {
    json!({"frequencyType": "daily", "frequencyInterval": 1, "retentionUnit": "days", "retentionValue": days})
}

pub fn nightly(schedule: Value, items: &[Value]) -> Result<Wanted, String> {
    Ok(Wanted { schedule: from(merged(json!({"policy": {"name": "week"}}), schedule)), items: from(json!(items)) })
}

fn backed_up() -> Value {
    merged(
        with(replica_set(), json!({"backupEnabled": true, "pitEnabled": true})),
        json!({"backupRef": {"name": "nightly"}}),
    )
}

async fn scheduled(schedule: Value) -> Rig {
    let mut rig = Rig::new().await;
    rig.backup = nightly(schedule, &[daily(7)]);
    rig.apply(backed_up()).await;
    rig
}

#[tokio::test]
async fn every_part_of_a_schedule_is_sent() {
    let mut rig = scheduled(json!({})).await;
    let copy =
        json!({"cloudProvider": "AWS", "regionName": "US_WEST_2", "frequencies": ["DAILY"], "shouldCopyOplogs": true});
    let schedule = json!({
        "referenceHourOfDay": 0, "referenceMinuteOfHour": 30, "restoreWindowDays": 2, "autoExportEnabled": true,
        "export": {"exportBucketId": "0123456789abcdef01234567", "frequencyType": "monthly"},
        "useOrgAndGroupNamesInExportPrefix": true, "updateSnapshots": true, "copySettings": [copy],
    });
    rig.backup = nightly(schedule.clone(), &[daily(3)]);
    let policy = rig.atlas.get(&rig.path("/backup/schedule")).unwrap()["policies"][0]["id"].take();
    let filled = json!({
        "policies": [{"id": policy, "policyItems": [daily(3)]}],
        "copySettings": [merged(copy, json!({"zoneId": rig.of_shards("/zoneId")[0]}))],
    });
    assert_eq!(
        rig.apply(backed_up()).await,
        [("PATCH clusters/main/backup/schedule".to_owned(), merged(schedule, filled))]
    );
    assert!(rig.was_destructive());

    rig.backup = nightly(json!({}), &[daily(3)]);
    let body = rig.apply(backed_up()).await.remove(0).1;
    assert_eq!(
        (&body["copySettings"], &body["autoExportEnabled"], &body["referenceHourOfDay"]),
        (&json!([]), &json!(false), &Value::Null)
    );
}

#[tokio::test]
async fn order_and_update_snapshots_are_no_difference() {
    let mut rig = scheduled(json!({})).await;
    rig.backup = nightly(json!({}), &[daily(7), merged(daily(2), json!({"frequencyType": "hourly"}))]);
    assert_eq!(rig.apply(backed_up()).await.len(), 1);
    rig.backup =
        nightly(json!({"updateSnapshots": true}), &[merged(daily(2), json!({"frequencyType": "hourly"})), daily(7)]);
    assert_eq!(rig.apply(backed_up()).await, []);
}

#[tokio::test]
async fn lists_are_sent_in_the_order_that_the_go_operator_expects_to_find() {
    let mut rig = scheduled(json!({})).await;
    let copies = json!([
        {"regionName": "US_WEST_2", "frequencies": ["weekly", "MONTHLY", "WEEKLY"]},
        {"regionName": "EU_WEST_1", "frequencies": ["DAILY"]},
    ]);
    let hourly = merged(daily(2), json!({"frequencyType": "hourly"}));
    rig.backup = nightly(json!({"copySettings": copies}), &[hourly.clone(), daily(7), hourly.clone()]);
    let body = rig.apply(backed_up()).await.remove(0).1;
    assert_eq!(body["policies"][0]["policyItems"], json!([hourly, daily(7)]));
    let first = &body["copySettings"][0];
    assert_eq!((&first["regionName"], &first["frequencies"]), (&json!("US_WEST_2"), &json!(["WEEKLY", "MONTHLY"])));
}

#[tokio::test]
async fn dropping_the_reference_leaves_the_schedule_in_atlas() {
    let mut rig = scheduled(json!({})).await;
    for reference in [json!({"name": "", "namespace": ""}), Value::Null] {
        assert_eq!(rig.apply(merged(backed_up(), json!({"backupRef": reference}))).await, []);
        assert!(!rig.atlas.requests().iter().any(|request| request.path.ends_with("/schedule")));
    }
}

#[tokio::test]
async fn backups_stay_on_while_a_schedule_is_named() {
    assert_eq!(scheduled(json!({})).await.apply(with(backed_up(), json!({"backupEnabled": null}))).await, []);
}

#[tokio::test]
async fn a_schedule_that_cannot_be_applied_is_reported_and_the_cluster_is_made() {
    let mut rig = Rig::new().await;
    let plain = with(backed_up(), json!({"backupEnabled": null, "pitEnabled": null}));
    assert_held(&rig.attempt(plain.clone()).await, Reason::InternalError, "does not exist");
    assert_eq!(rig.calls(), ["POST clusters"]);
    rig.backup = nightly(json!({"copySettings": [{"regionName": "US_WEST_2", "shouldCopyOplogs": true}]}), &[daily(7)]);
    assert_held(&rig.attempt(plain.clone()).await, Reason::InternalError, "needs backupEnabled");
    assert_held(
        &rig.attempt(with(plain, json!({"backupEnabled": true}))).await,
        Reason::InternalError,
        "needs pitEnabled",
    );
    rig.apply(backed_up()).await;
}

#[test]
fn a_schedule_is_checked() {
    let faults =
        check_schedule(&from(json!({"policy": {"name": ""}, "autoExportEnabled": true, "copySettings": [{}]})));
    let paths: Vec<_> = faults.iter().map(|fault| fault.path.as_str()).collect();
    assert_eq!(paths, ["spec.policy.name", "spec.export", "spec.copySettings[0].regionName"]);
}
