use hawser_engine::Address;

use super::*;
use crate::api::AtlasBackupCompliancePolicy;

const CREATE: [&str; 1] = ["create backup compliance policy!"];
const UPDATE: [&str; 1] = ["update backup compliance policy!"];

fn with_person(mut fields: Value) -> Value {
    let person =
        json!({"authorizedEmail": "a@example.com", "authorizedUserFirstName": "A", "authorizedUserLastName": "B"});
    json_patch::merge(&mut fields, &person);
    fields
}

fn daily(days: i64) -> Value {
    json!({"frequencyType": "daily", "frequencyInterval": 1, "retentionUnit": "days", "retentionValue": days})
}

fn set_policy(scene: &mut Scene, fields: Value) {
    let address = Address::namespaced::<AtlasBackupCompliancePolicy>("shop", "strict");
    scene.around.insert(address, json!({"metadata": {"name": "strict"}, "spec": with_person(fields)}));
}

async fn under_policy(fields: Value) -> Scene {
    let mut scene = Scene::project(json!({"backupCompliancePolicyRef": {"name": "strict"}})).await;
    set_policy(&mut scene, fields);
    scene
}

async fn set_by_hand(scene: &Scene, fields: Value) {
    scene.atlas.put(&path(scene, "backupCompliancePolicy"), with_person(fields)).unwrap();
    scene.atlas.advance().await;
}

#[tokio::test]
async fn a_policy_is_sent_once_for_each_of_its_specs() {
    let on_demand = json!({"retentionUnit": "weeks", "retentionValue": 2});
    let mut scene = under_policy(json!({"scheduledPolicyItems": [daily(7)], "onDemandPolicy": on_demand})).await;
    scene.observe().await.unwrap();
    let losses: String = scene.plan().steps.into_iter().filter_map(|step| step.intent.loss).collect();
    assert_has(&losses, "cannot be undone");

    scene.atlas.inject(Fault::lost_reply().method("PUT"));
    pass(&mut scene).await;
    assert_has(&problem(&mut scene).await, "ProjectBackupCompliancePolicyUpdating");
    set_policy(&mut scene, json!({"scheduledPolicyItems": [daily(14)], "onDemandPolicy": on_demand}));
    assert_eq!(changes(&mut scene).await, UPDATE, "the edit waits until the first policy is active");
    assert_eq!((sent(&scene, "PUT"), remarks(&scene).as_str()), (2, ""));

    set_by_hand(&scene, json!({"scheduledPolicyItems": [daily(30)]})).await;
    assert_eq!(changes(&mut scene).await, NOTHING);
    assert_has(&remarks(&scene), "Atlas keeps its own onDemandPolicyItem, scheduledPolicyItems");
    scene.atlas.delete(&path(&scene, "backupCompliancePolicy")).unwrap();
    assert_eq!(changes(&mut scene).await, NOTHING);
    assert_has(&remarks(&scene), "Atlas no longer has the backup compliance policy");
    assert_eq!(approved_changes(&mut scene).await, CREATE);
}

#[tokio::test]
async fn a_read_that_is_behind_the_write_is_waited_out() {
    let mut scene = under_policy(json!({})).await;
    changes(&mut scene).await;
    scene.atlas.delete(&path(&scene, "backupCompliancePolicy")).unwrap();
    let updating = json!({
        "type": "BackupCompliancePolicyReady", "status": "False", "reason": "ProjectBackupCompliancePolicyUpdating",
        "lastTransitionTime": NOW,
    });
    scene.test_object = scene.test_object.clone().with(json!({"status": {"conditions": [updating]}}));
    assert_has(&problem(&mut scene).await, "waiting for Atlas to show the policy");
}

#[tokio::test]
async fn an_adopted_policy_changes_only_by_an_edit_and_keeps_what_that_leaves_out() {
    let mut scene = under_policy(json!({"scheduledPolicyItems": [daily(7)]})).await;
    set_by_hand(&scene, json!({"copyProtectionEnabled": true, "scheduledPolicyItems": [daily(3)]})).await;
    assert_eq!(changes(&mut scene).await, NOTHING);
    set_policy(&mut scene, json!({"scheduledPolicyItems": [daily(8)]}));
    assert_eq!(changes(&mut scene).await, UPDATE);
    assert_eq!(in_atlas(&scene, "backupCompliancePolicy")["copyProtectionEnabled"], true);
    assert_has(&remarks(&scene), "Atlas keeps its own copyProtectionEnabled in");
}

#[tokio::test]
async fn schedules_that_fall_short_are_overwritten_only_on_request() {
    let mut scene = under_policy(json!({"scheduledPolicyItems": [daily(300)]})).await;
    scene.atlas.seed_cluster(scene.api.project_id(), "main", "M10").unwrap();
    by_hand(&scene, "clusters/main", json!({"backupEnabled": true}));
    scene.atlas.advance().await;
    assert_has(&problem(&mut scene).await, "ProjectBackupCompliancePolicyNotMet");
    set_policy(&mut scene, json!({"scheduledPolicyItems": [daily(300)], "overwriteBackupPolicies": true}));
    assert_eq!(changes(&mut scene).await, CREATE);
}

#[tokio::test]
async fn a_policy_that_demands_encryption_waits_for_the_key() {
    let mut scene = under_policy(json!({"encryptionAtRestEnabled": true})).await;
    scene.edit(json!({"encryptionAtRest": {"googleCloudKms": {"enabled": true, "secretRef": {"name": "kms"}}}}));
    assert_has(&problem(&mut scene).await, "Secret shop/kms does not exist");
    scene.around.insert_secret("kms", &[("KeyVersionResourceID", "versions/1"), ("ServiceAccountKey", "key")]);
    assert_eq!(changes(&mut scene).await, ["update encryption with Google Cloud KMS", CREATE[0]]);
    assert_eq!(sent(&scene, "PUT"), 1);
}

#[tokio::test]
async fn a_missing_or_faulty_policy_is_named_and_a_dropped_one_stays_with_one_warning() {
    let mut scene = Scene::project(json!({"backupCompliancePolicyRef": {"name": "strict"}})).await;
    assert_has(&problem(&mut scene).await, "AtlasBackupCompliancePolicy shop/strict does not exist");
    set_policy(&mut scene, json!({"scheduledPolicyItems": [daily(0)]}));
    assert_has(&problem(&mut scene).await, "spec.scheduledPolicyItems[0].retentionValue: must be at least 1");
    set_policy(&mut scene, json!({}));
    assert_eq!(changes(&mut scene).await, CREATE);

    scene.edit(json!({"backupCompliancePolicyRef": null}));
    scene.observe().await.unwrap();
    let warnings: String = scene.plan().steps.into_iter().filter_map(|step| Some(step.notice?.message)).collect();
    assert_has(&warnings, "hawser no longer looks after the policy");
    assert_eq!(approved_changes(&mut scene).await, NOTHING);
    assert_costs_no_call(&mut scene).await;
}
