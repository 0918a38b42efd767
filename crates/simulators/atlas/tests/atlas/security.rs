//! Keys, access roles and the backup compliance policy.

use serde_json::{Value, json};
use simulated_atlas::Options;

use crate::support::*;

const KEYS: &str = "encryptionAtRest";
const POLICY: &str = "backupCompliancePolicy";
const SCHEDULE: &str = "clusters/main/backup/schedule";
const NOT_MET: &str = "BACKUP_POLICIES_NOT_MEETING_BACKUP_COMPLIANCE_POLICY_REQUIREMENTS";
const UUID: &str = "01234567-89ab-cdef-0123-456789abcdef";

fn policy() -> Value {
    let daily =
        json!({"frequencyType": "daily", "frequencyInterval": 1, "retentionUnit": "days", "retentionValue": 30});
    let on_demand = with(daily.clone(), json!({"frequencyType": "ondemand", "frequencyInterval": 0}));
    json!({
        "authorizedEmail": "legal@example.com", "authorizedUserFirstName": "A", "authorizedUserLastName": "B",
        "scheduledPolicyItems": [daily], "onDemandPolicyItem": on_demand, "pitEnabled": true, "restoreWindowDays": 2,
    })
}

#[tokio::test]
async fn a_key_needs_an_authorized_role_and_both_stay_while_they_are_used() {
    let t = Session::with(Options { clusters_need_keys: true, ..Options::default() }).await;
    let created = t.post("cloudProviderAccess", json!({"providerName": "AWS"})).await.ok();
    let id = created["roleId"].as_str().unwrap();
    let (role, removal) = (format!("cloudProviderAccess/{id}"), format!("cloudProviderAccess/AWS/{id}"));
    let key = json!({"awsKms": {"enabled": true, "customerMasterKeyID": "key", "region": "US_EAST_1", "roleId": id}});
    let cluster = with(replica_set(&[region(json!({}))]), json!({"encryptionAtRestProvider": "AWS"}));
    t.post("clusters", cluster.clone()).await.invalid("encryptionAtRestProvider");
    t.patch(KEYS, key.clone()).await.refused(400, "CLOUD_PROVIDER_ACCESS_ROLE_NOT_AUTHORIZED");

    t.patch(&role, json!({"providerName": "AWS", "iamAssumedRoleArn": "arn:aws:iam::123456789012:role/a"})).await.ok();
    let shown = with(key["awsKms"].clone(), json!({"roleId": null, "valid": true}));
    assert_eq!(t.patch(KEYS, key).await.ok()["awsKms"], shown);
    assert_eq!(t.get(&role).await.ok()["featureUsages"][0]["featureType"], "ENCRYPTION_AT_REST");
    t.atlas.set_key_validity(&t.project, "awsKms", false).unwrap();
    assert_eq!(t.get(KEYS).await.ok()["awsKms"]["valid"], false);
    assert_eq!(t.atlas.leftovers().await, ["project shop".to_owned(), format!("access role shop/{id}")]);

    let off = json!({"awsKms": {"enabled": false}});
    t.post("clusters", cluster).await.ok();
    t.patch(KEYS, off.clone()).await.refused(409, "CANNOT_DISABLE_ENCRYPTION_AT_REST");
    t.delete(&removal).await.refused(400, "CLOUD_PROVIDER_ACCESS_ROLE_IN_USE");
    t.patch("clusters/main", json!({"encryptionAtRestProvider": "NONE"})).await.ok();
    assert_eq!(t.patch(KEYS, off).await.ok()["awsKms"], json!({"enabled": false, "valid": false}));
    t.delete(&removal).await.ok();
    t.get(&role).await.refused(404, "CLOUD_PROVIDER_ACCESS_ROLE_NOT_FOUND");
    t.assert_conforms();
}

#[tokio::test]
async fn a_provider_keeps_its_secret_to_itself_and_outlasts_a_patch_of_another() {
    let t = Session::start().await;
    let azure = json!({
        "enabled": true, "azureEnvironment": "AZURE", "clientID": UUID, "tenantID": UUID, "subscriptionID": UUID,
        "resourceGroupName": "group", "keyVaultName": "vault", "keyIdentifier": "key", "secret": "hidden-1",
    });
    let google = json!({"enabled": true, "keyVersionResourceID": "key"});
    t.patch(KEYS, json!({"azureKeyVault": azure})).await.ok();
    t.patch(KEYS, json!({"googleCloudKms": google})).await.refused(400, "MISSING_ATTRIBUTE");
    let google = with(google, json!({"serviceAccountKey": "hidden-2"}));
    assert!(!t.patch(KEYS, json!({"googleCloudKms": google})).await.ok().to_string().contains("hidden"));
    let kept = t.atlas.unmasked(&t.project, KEYS).unwrap();
    assert_eq!(kept["azureKeyVault"], with(azure, json!({"valid": true})));
    assert_eq!(kept["googleCloudKms"], with(google, json!({"valid": true})));
    t.assert_conforms();
}

#[tokio::test]
async fn a_compliance_policy_raises_backups_and_keeps_them_from_falling() {
    let t = Session::with_cluster("M10").await;
    assert_eq!(t.get(POLICY).await.ok(), json!({}));
    t.patch("clusters/main", json!({"backupEnabled": true})).await.ok();
    let short = t.get(SCHEDULE).await.ok();
    t.put(&format!("{POLICY}?overwriteBackupPolicies=false"), policy()).await.refused(400, NOT_MET);
    assert_eq!(t.put(POLICY, policy()).await.ok()["state"], "ENABLING");
    t.put(POLICY, policy()).await.refused(400, "CANNOT_UPDATE_BACKUP_COMPLIANCE_POLICY_SETTINGS_WITH_PENDING_ACTION");
    t.atlas.advance().await;
    assert_eq!(t.get(POLICY).await.ok()["state"], "ACTIVE");
    assert_eq!(t.main().await["pitEnabled"], true);
    assert_eq!(t.put(&format!("{POLICY}?overwriteBackupPolicies=false"), policy()).await.ok()["state"], "UPDATING");

    t.patch(SCHEDULE, json!({"policies": short["policies"]})).await.refused(400, NOT_MET);
    t.delete(SCHEDULE).await.refused(400, NOT_MET);
    let no_restores = json!({"pitEnabled": false});
    t.patch("clusters/main", no_restores.clone())
        .await
        .refused(400, "CANNOT_DISABLE_PIT_WITH_BACKUP_COMPLIANCE_POLICY");
    let no_backups = with(no_restores, json!({"backupEnabled": false}));
    t.patch("clusters/main", no_backups)
        .await
        .refused(400, "CANNOT_DISABLE_CLOUD_BACKUP_WITH_BACKUP_COMPLIANCE_POLICY");

    t.delete("clusters/main").await.ok();
    t.atlas.advance().await;
    let removal = t.send_as("DELETE", POLICY, "2024-11-13", &Value::Null).await;
    removal.refused(400, "CANNOT_DISABLE_BACKUP_COMPLIANCE_POLICY");
    let project = format!("/groups/{}", t.project);
    t.delete(&project).await.refused(409, "CANNOT_CLOSE_GROUP_ACTIVE_BACKUP_COMPLIANCE_POLICY");
    t.atlas.expire_snapshots(&t.project).unwrap();
    t.delete(&project).await.ok();
    t.assert_conforms();
}
