//! Schedules and policies as objects.

use super::{BACKUP_POLICY, SCHEDULE};
use crate::atlas::scene::*;

fn policy(days: u32) -> Value {
    json!({"items": [{"frequencyType": "daily", "frequencyInterval": 1, "retentionUnit": "days", "retentionValue": days}]})
}

fn backed_up(project: &str) -> Value {
    let backups = json!({"projectRef": {"name": project}, "backupRef": {"name": "nightly"}, "deploymentSpec": {"backupEnabled": true}});
    with(replica_set("main"), backups)
}

#[tokio::test]
async fn a_schedule_and_its_policy_reach_their_clusters_and_are_held_while_in_use() -> Result<()> {
    let t = Scene::start().await?;
    t.establish(PROJECT, "other", json!({"name": "other"})).await?;
    for project in ["shop", "other"] {
        t.declare(DEPLOYMENT, project, backed_up(project)).await?;
    }
    t.wait_told(DEPLOYMENT, "shop", "BackupScheduleNotApplied", "nightly does not exist").await?;
    t.declare(SCHEDULE, "nightly", json!({"policy": {"name": "week"}, "referenceHourOfDay": 3})).await?;
    t.wait_told(DEPLOYMENT, "shop", "BackupScheduleNotApplied", "week does not exist").await?;
    t.declare(BACKUP_POLICY, "week", policy(7)).await?;
    t.wait_ready(DEPLOYMENT, "shop").await?;
    t.wait_for(SCHEDULE, "nightly", |it| it["status"]["deploymentID"] == json!(["main", "main"])).await?;
    let users = json!([format!("{}/nightly", t.namespace())]);
    t.wait_for(BACKUP_POLICY, "week", |it| it["status"]["backupScheduleIDs"] == users).await?;

    let path = t.path("clusters/main/backup/schedule");
    for (kind, name, edit, pointer, value) in [
        (SCHEDULE, "nightly", json!({"referenceHourOfDay": 5}), "/referenceHourOfDay", 5),
        (BACKUP_POLICY, "week", policy(5), "/policies/0/policyItems/0/retentionValue", 5),
    ] {
        t.patch(kind, name, json!({"spec": edit})).await?;
        eventually("Atlas has the edit", async || Ok(t.atlas().get(&path)?.pointer(pointer) == Some(&json!(value))))
            .await?;
    }

    // The two clusters have one name, and each holds the schedule by itself.
    let in_atlas = t.atlas().get(&path)?;
    t.delete(SCHEDULE, "nightly").await?;
    t.delete(BACKUP_POLICY, "week").await?;
    t.remove(DEPLOYMENT, "other").await?;
    t.wait_for(SCHEDULE, "nightly", |it| it["status"]["deploymentID"] == json!(["main"])).await?;
    assert_eq!(t.get(BACKUP_POLICY, "week").await?["metadata"]["finalizers"], json!(["mongodbatlas/finalizer"]));
    t.change(DEPLOYMENT, "shop", json!({"backupRef": null})).await?;
    t.wait_gone(SCHEDULE, "nightly").await?;
    t.wait_gone(BACKUP_POLICY, "week").await?;
    assert_eq!(t.atlas().get(&path)?, in_atlas);
    Ok(())
}
