use hawser_engine::Address;
use hawser_test_kit::settle;
use serde_json::{Value, json};

use super::*;
use crate::client::BLANK;
use crate::lifecycle::Outcome;
use crate::passes::Simulated;
use crate::project::Project;

const ARN: &str = "arn:aws:iam::123456789012:role/atlas";

async fn imported(scene: &Simulated<Project>) -> Import {
    let mut import = Import::default();
    import.project_name.push_str("shop");
    import.project.name.push_str("shop");
    add(&mut import, &scene.api).await;
    assert_eq!(import.unread, [""; 0]);
    import
}

async fn configure_by_hand(scene: &Simulated<Project>) {
    let (atlas, project) = (&scene.atlas, scene.api.project_id());
    let path = |below: &str| format!("groups/{project}/{below}");
    let role = atlas.seed_access_role(project, ARN).unwrap();
    atlas.seed_access_role(project, &format!("{ARN}-2")).unwrap();
    atlas.post(&path("cloudProviderAccess"), json!({"providerName": "AWS"})).unwrap();
    let uuid = "00000000-0000-4000-8000-000000000000";
    let keys = json!({
        "awsKms": {"enabled": true, "region": "US_EAST_1", "customerMasterKeyID": "key-1", "roleId": role},
        "googleCloudKms": {"enabled": true, "keyVersionResourceID": "versions/1", "serviceAccountKey": "hush"},
        "azureKeyVault": {
            "enabled": true, "azureEnvironment": "AZURE", "clientID": uuid, "tenantID": uuid, "subscriptionID": uuid,
            "resourceGroupName": "shop", "keyVaultName": "vault", "keyIdentifier": "keys/1", "secret": "hush",
        },
    });
    for (below, patch) in [
        ("auditLog", json!({"enabled": true, "auditFilter": "{\"atype\": \"authenticate\"}"})),
        ("maintenanceWindow", json!({"dayOfWeek": 3, "hourOfDay": 0, "autoDeferOnceEnabled": true})),
        ("privateEndpoint/regionalMode", json!({"enabled": true})),
        ("userSecurity", json!({"customerX509": {"cas": "-----BEGIN CERTIFICATE-----\n-----END CERTIFICATE-----"}})),
        ("encryptionAtRest", keys),
    ] {
        atlas.patch(&path(below), patch).unwrap();
    }
    let item = |type_: &str| {
        json!({
            "frequencyType": type_, "frequencyInterval": 1, "retentionUnit": "months", "retentionValue": 2,
        })
    };
    let on_demand =
        json!({"frequencyType": "ondemand", "frequencyInterval": 0, "retentionUnit": "years", "retentionValue": 1});
    let policy = json!({
        "authorizedEmail": "a@example.com", "authorizedUserFirstName": "A", "authorizedUserLastName": "B",
        "pitEnabled": true, "restoreWindowDays": 2, "encryptionAtRestEnabled": true,
        "scheduledPolicyItems": [item("weekly"), item("hourly")], "onDemandPolicyItem": on_demand,
    });
    atlas.put(&path("backupCompliancePolicy"), policy).unwrap();
    atlas.advance().await;
}

#[tokio::test]
async fn a_new_project_has_nothing_to_import() {
    let import = imported(&Simulated::project(json!({})).await).await;
    assert_eq!(
        (json!(import.project), import.objects.len(), import.unexpressed.len()),
        (json!({"name": "shop"}), 0, 0)
    );
}

#[tokio::test]
async fn what_is_imported_is_ready_with_no_write_and_no_difference() {
    let mut scene = Simulated::project(json!({})).await;
    configure_by_hand(&scene).await;
    let import = imported(&scene).await;
    let named = |name: &str| &import.objects.iter().find(|it| it["metadata"]["name"] == name).unwrap()["stringData"];
    assert_eq!(*named("shop-aws-kms"), json!({"CustomerMasterKeyID": "key-1", "RoleID": ARN}));
    assert_eq!(
        *named("shop-google-cloud-kms"),
        json!({"KeyVersionResourceID": "versions/1", "ServiceAccountKey": BLANK})
    );
    assert_eq!(json!(import.project)["maintenanceWindow"], json!({"dayOfWeek": 3, "autoDefer": true}));
    assert!(matches!(&import.unexpressed[..], [only] if only.ends_with("has not been authorized")));

    scene.edit(json!(import.project));
    for object in &import.objects {
        let name = object["metadata"]["name"].as_str().unwrap();
        if let Value::Object(data) = &object["stringData"] {
            let values: Vec<_> = data.iter().map(|(key, value)| (key.as_str(), value.as_str().unwrap())).collect();
            scene.around.insert_secret(name, &values);
        } else {
            scene.around.insert(Address::namespaced::<AtlasBackupCompliancePolicy>("shop", name), object.clone());
        }
    }
    let played = settle(&mut scene).await;
    assert_eq!((&played.outcome, played.writes().count()), (&Outcome::Ready, 0), "{played:#?}");
    assert_eq!(Vec::from_iter(scene.notices.iter().map(|notice| notice.reason.as_str())), ["SecretIsBlank"]);
}
