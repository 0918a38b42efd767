//! Backup schedules.

use super::*;
use crate::deployment::{check_policy, check_schedule};
use crate::lifecycle::BackupSpec;

pub fn daily(days: u32) -> Value {
    json!({"frequencyType": "daily", "frequencyInterval": 1, "retentionUnit": "days", "retentionValue": days})
}

pub fn nightly(schedule: Value, items: &[Value]) -> Result<BackupSpec, String> {
    Ok(BackupSpec { schedule: from(merged(json!({"policy": {"name": "week"}}), schedule)), items: from(json!(items)) })
}

fn backed_up() -> Value {
    merged(
        with(replica_set(), json!({"backupEnabled": true, "pitEnabled": true})),
        json!({"backupRef": {"name": "nightly"}}),
    )
}

fn in_atlas(rig: &Rig) -> Value {
    rig.atlas.get(&rig.path("/backup/schedule")).unwrap()
}

/// Adds a copy to `US_WEST_2` as somebody else would, with these changes to the copy and to the schedule.
fn copy_in_atlas(rig: &Rig, copy: Value, schedule: Value) {
    let usual = json!({"cloudProvider": "AWS", "regionName": "US_WEST_2", "zoneId": rig.of_shards("/zoneId").pop()});
    rig.atlas
        .patch(&rig.path("/backup/schedule"), merged(json!({"copySettings": [merged(usual, copy)]}), schedule))
        .unwrap();
}

fn daily_copy() -> Value {
    json!({"copySettings": [{"cloudProvider": "AWS", "regionName": "US_WEST_2", "frequencies": ["DAILY"]}]})
}

async fn scheduled(schedule: Value) -> Rig {
    let mut rig = Rig::new().await;
    rig.backup = nightly(schedule, &[daily(7)]);
    rig.apply(backed_up()).await;
    rig
}

#[tokio::test]
async fn every_part_of_a_schedule_is_sent() {
    let mut rig = scheduled(json!({"restoreWindowDays": 3})).await;
    let copy =
        json!({"cloudProvider": "AWS", "regionName": "US_WEST_2", "frequencies": ["DAILY"], "shouldCopyOplogs": true});
    let schedule = json!({
        "referenceHourOfDay": 0, "referenceMinuteOfHour": 30, "restoreWindowDays": 2, "autoExportEnabled": true,
        "export": {"exportBucketId": "0123456789abcdef01234567", "frequencyType": "monthly"},
        "useOrgAndGroupNamesInExportPrefix": true, "updateSnapshots": true, "copySettings": [copy],
    });
    rig.backup = nightly(schedule.clone(), &[daily(3)]);
    let policy = in_atlas(&rig)["policies"][0].take();
    let item = merged(daily(3), json!({"id": policy["policyItems"][0]["id"]}));
    let filled = json!({
        "policies": [{"id": policy["id"], "policyItems": [item]}],
        "copySettings": [merged(copy, json!({"zoneId": rig.of_shards("/zoneId")[0]}))],
    });
    assert_eq!(
        rig.apply(backed_up()).await,
        [("PATCH clusters/main/backup/schedule".to_owned(), merged(schedule, filled))]
    );
    assert!(rig.was_destructive());

    let off = json!({"copySettings": [], "export": {"exportBucketId": "0123456789abcdef01234567", "frequencyType": "monthly"}});
    rig.backup = nightly(off, &[daily(3)]);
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
    let id = in_atlas(&rig)["policies"][0]["policyItems"][0]["id"].take();
    rig.backup = nightly(json!({"copySettings": copies}), &[hourly.clone(), daily(7), hourly.clone()]);
    let body = rig.apply(backed_up()).await.remove(0).1;
    assert_eq!(body["policies"][0]["policyItems"], json!([hourly, merged(daily(7), json!({"id": id}))]));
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
    assert_held(&rig.attempt(plain.clone()).await, Reason::BackupScheduleNotApplied, "does not exist");
    assert_eq!(rig.calls(), ["POST clusters"]);
    rig.backup = nightly(json!({"copySettings": [{"regionName": "US_WEST_2", "shouldCopyOplogs": true}]}), &[daily(7)]);
    assert_held(&rig.attempt(plain.clone()).await, Reason::BackupScheduleNotApplied, "needs backupEnabled");
    assert_held(
        &rig.attempt(with(plain, json!({"backupEnabled": true}))).await,
        Reason::BackupScheduleNotApplied,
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

#[test]
fn the_lists_of_a_schedule_and_a_policy_are_bounded() {
    let faults = |length: usize| {
        let copies = vec![json!({"regionName": "US_WEST_1"}); length];
        let item =
            json!({"frequencyType": "daily", "frequencyInterval": 1, "retentionUnit": "days", "retentionValue": 7});
        let of_schedule = check_schedule(&from(json!({"policy": {"name": "daily"}, "copySettings": copies})));
        let of_policy = check_policy(&from(json!({"items": vec![item; length]})));
        Vec::from_iter(of_schedule.into_iter().chain(of_policy).map(|fault| fault.path))
    };
    assert_eq!(faults(100), [""; 0]);
    assert_eq!(faults(101), ["spec.copySettings", "spec.items"]);
}

#[tokio::test]
async fn a_new_cluster_takes_the_whole_schedule_and_loses_nothing() {
    let rig = scheduled(json!({"restoreWindowDays": 1})).await;
    let schedule = in_atlas(&rig);
    assert_eq!((&schedule["restoreWindowDays"], &schedule["policies"][0]["policyItems"][1]), (&json!(1), &Value::Null));
    assert_eq!((rig.was_destructive(), &*rig.remarks), (false, ""));
}

#[tokio::test]
async fn attaching_a_schedule_applies_its_policy_and_keeps_what_it_leaves_out() {
    let mut rig = Rig::running(merged(backed_up(), json!({"backupRef": null}))).await;
    copy_in_atlas(&rig, json!({"frequencies": ["DAILY"]}), json!({}));
    rig.backup = nightly(json!({"restoreWindowDays": 1}), &[daily(7)]);
    rig.apply(backed_up()).await;
    let schedule = in_atlas(&rig);
    assert_eq!(
        (&schedule["restoreWindowDays"], &schedule["copySettings"][0]["regionName"]),
        (&json!(7), &json!("US_WEST_2"))
    );
    assert!(
        rig.taken[0].loss.as_ref().unwrap().contains("monthly snapshots (interval 40, kept 12 months) are no longer")
    );
    assert!(rig.remarks.contains("restoreWindowDays stays 7") && rig.remarks.contains("US_WEST_2"), "{}", rig.remarks);

    rig.backup = nightly(json!({"copySettings": []}), &[daily(7)]);
    rig.apply(backed_up()).await;
    assert_eq!(rig.taken[0].loss.as_deref(), Some("snapshots are no longer copied to US_WEST_2"));
}

#[tokio::test]
async fn an_adopted_policy_is_shortened_only_by_lowering_it() {
    let mut rig = scheduled(json!({})).await;
    rig.case = Case::new(json!({}));
    for days in [2, 4] {
        rig.backup = nightly(json!({}), &[daily(days)]);
        assert_eq!(rig.apply(backed_up()).await, []);
        assert!(rig.remarks.contains("goes on taking daily snapshots (interval 1, kept 7 days)"), "{}", rig.remarks);
    }
    rig.backup = nightly(json!({}), &[daily(3)]);
    assert_eq!((rig.apply(backed_up()).await.len(), rig.was_destructive(), &*rig.remarks), (1, true, ""));
}

#[tokio::test]
async fn copies_that_a_schedule_cannot_describe_stay_as_they_are() {
    let items = json!([{"frequencyType": "daily", "retentionUnit": "days", "retentionValue": 30}]);
    for (copy, schedule) in [
        (json!({"copyPolicyItems": items}), json!({"copyPolicyItemsEnabled": true})),
        (json!({"lastNumberOfSnapshots": 3}), json!({})),
        (json!({"frequencies": ["WEEKLY"]}), json!({"autoCopySettingsEnabled": true})),
    ] {
        let mut rig = scheduled(json!({})).await;
        copy_in_atlas(&rig, copy, schedule);
        let before = in_atlas(&rig)["copySettings"].take();
        rig.backup = nightly(daily_copy(), &[daily(9)]);
        assert_eq!(rig.apply(backed_up()).await.len(), 1);
        assert!(in_atlas(&rig)["copySettings"] == before && rig.remarks.contains("copySettings"), "{}", rig.remarks);
    }
}

#[tokio::test]
async fn a_copy_stays_with_the_zone_that_it_has() {
    let spec = merged(with(global(), json!({"backupEnabled": true})), json!({"backupRef": {"name": "nightly"}}));
    let mut rig = Rig::new().await;
    rig.backup = nightly(daily_copy(), &[daily(7)]);
    rig.apply(spec.clone()).await;
    copy_in_atlas(&rig, json!({"frequencies": ["DAILY"]}), json!({}));
    assert_eq!(rig.apply(spec).await, []);
}

#[tokio::test]
async fn naming_the_wrong_project_for_a_while_shortens_no_policy() {
    for is_adopted_first in [true, false] {
        let mut rig = scheduled(json!({})).await;
        rig.case = Case::new(json!({}));
        rig.backup = nightly(json!({}), &[daily(2)]);
        if is_adopted_first {
            assert_eq!(rig.apply(backed_up()).await, []);
        } else {
            rig.atlas.inject(Fault::error(402, "NO_PAYMENT_INFORMATION_FOUND").method("POST"));
        }
        let right_project = rig.project().to_owned();
        rig.api = rig.api.in_project(&rig.atlas.seed_project("other").unwrap());
        let mistaken = merged(backed_up(), json!({"projectRef": {"name": "other"}}));
        let refusal = if is_adopted_first { "no second one" } else { "NO_PAYMENT_INFORMATION_FOUND" };
        assert_held(&rig.attempt(mistaken).await, Reason::DeploymentNotCreatedInAtlas, refusal);

        rig.api = rig.api.in_project(&right_project);
        assert_eq!(rig.apply(backed_up()).await, []);
        assert!(rig.remarks.contains("goes on taking daily snapshots"), "{}", rig.remarks);
    }
}
