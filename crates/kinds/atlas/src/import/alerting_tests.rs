//! The import of alerts and integrations, planned against the Atlas that it was read from.

use hawser_test_kit::settle;
use serde_json::{Value, json};

use super::{Import, alerts, integrations};
use crate::client::projects::Group;
use crate::integrations::ThirdPartyIntegration;
use crate::lifecycle::fixture::TestObject;
use crate::lifecycle::{Managed, Outcome};
use crate::passes::Simulated;
use crate::project::Project;

fn new_import() -> Import {
    Import::of(&Group { name: "shop".to_owned(), ..Group::default() })
}

async fn assert_changes_nothing<M: Managed>(scene: &mut Simulated<M>, import: &Import) {
    for secret in import.objects.iter().filter(|it| it["kind"] == "Secret") {
        let values = secret["stringData"].as_object().unwrap().iter();
        let values: Vec<_> = values.map(|(key, value)| (key.as_str(), value.as_str().unwrap())).collect();
        scene.around.insert_secret(secret["metadata"]["name"].as_str().unwrap(), &values);
    }
    assert!(!json!([import.project, import.objects]).to_string().contains("****"));
    let played = settle(scene).await;
    assert_eq!((&played.outcome, played.writes().count()), (&Outcome::Ready, 0), "{played:#?}");
}

/// Imports a project that has its default alerts, and one more for each of these notifications.
async fn import_alerts(notifications: Value) -> Import {
    let mut scene = Simulated::<Project>::project(json!({})).await;
    for notification in notifications.as_array().unwrap() {
        let alert = json!({
            "eventTypeName": "REPLICATION_OPLOG_WINDOW_RUNNING_OUT",
            "threshold": {"operator": "LESS_THAN", "threshold": 1, "units": "HOURS"},
            "notifications": [notification],
        });
        scene.atlas.post(&format!("groups/{}/alertConfigs", scene.api.project_id()), alert).unwrap();
    }
    let mut import = new_import();
    alerts::add(&mut import, &scene.api).await.unwrap();
    scene.edit(json!(import.project));
    assert_changes_nothing(&mut scene, &import).await;
    import
}

fn listed(import: &Import) -> usize {
    import.project.alert_configurations.as_ref().unwrap().get().unwrap().len()
}

#[tokio::test]
async fn all_alerts_are_listed_with_the_flag_and_a_blank_for_each_key() {
    let import = import_alerts(json!([
        {"typeName": "PAGER_DUTY", "serviceKey": "first-key"},
        {"typeName": "PAGER_DUTY", "serviceKey": "second-key"},
        {"typeName": "VICTOR_OPS", "victorOpsApiKey": "third-key", "victorOpsRoutingKey": "database"},
        {"typeName": "SLACK", "apiToken": "fourth-key", "channelName": "ops", "delayMin": 5},
        {"typeName": "GROUP", "smsEnabled": true, "intervalMin": 5},
        {"typeName": "GROUP", "smsEnabled": true, "intervalMin": 10},
    ]))
    .await;
    assert_eq!((import.project.alert_configuration_sync_enabled, listed(&import)), (Some(true), 9));
    assert_eq!((import.objects.len(), import.unexpressed.len()), (4, 0));
}

#[tokio::test]
async fn an_alert_that_no_spec_can_describe_leaves_the_flag_off() {
    let email = json!({"typeName": "EMAIL", "emailAddress": "ops@example.com"});
    for (odd, why) in [
        (json!({"typeName": "WEBHOOK", "webhookUrl": "https://example.com/hook"}), "address of its WEBHOOK"),
        (json!({"typeName": "PAGER_DUTY", "serviceKey": "some-key", "region": "EU"}), "region of its PAGER_DUTY"),
        (email.clone(), "just the same"),
    ] {
        let import = import_alerts(json!([email, odd])).await;
        assert_eq!((import.project.alert_configuration_sync_enabled, listed(&import)), (None, 4));
        assert!(import.objects.is_empty() && import.unexpressed[0].contains(why), "{:?}", import.unexpressed);
    }
}

#[tokio::test]
async fn each_type_of_integration_becomes_an_object_that_changes_nothing() {
    let mut scene = Simulated::<ThirdPartyIntegration>::start(json!({})).await;
    let key = "some-long-key";
    for integration in [
        json!({"type": "DATADOG", "apiKey": key, "region": "EU", "sendQueryStatsMetrics": true}),
        json!({"type": "MICROSOFT_TEAMS", "microsoftTeamsWebhookUrl": "https://example.com/teams"}),
        json!({"type": "NEW_RELIC", "accountId": "1", "licenseKey": key, "readToken": key, "writeToken": key}),
        json!({"type": "OPS_GENIE", "apiKey": key}),
        json!({"type": "PAGER_DUTY", "serviceKey": key}),
        json!({
            "type": "PROMETHEUS", "username": "reader", "password": key, "enabled": true, "serviceDiscovery": "file",
            "sendUserProvidedResourceTagsEnabled": true,
        }),
        json!({"type": "SLACK", "apiToken": key, "channelName": "ops"}),
        json!({"type": "VICTOR_OPS", "apiKey": key, "routingKey": "database"}),
        json!({"type": "WEBHOOK", "url": "https://example.com/hook", "secret": key}),
    ] {
        let path = format!("groups/{}/integrations/{}", scene.api.project_id(), integration["type"].as_str().unwrap());
        scene.atlas.post(&path, integration).unwrap();
    }
    let mut import = new_import();
    integrations::add(&mut import, &scene.api).await.unwrap();
    assert_eq!(import.objects.len(), 18);
    assert_eq!(
        import.unexpressed,
        ["the sendUserProvidedResourceTagsEnabled of the PROMETHEUS integration, for which there is no field"]
    );
    for object in import.objects.iter().filter(|it| it["kind"] != "Secret") {
        scene.test_object = TestObject::of(object["spec"].clone());
        assert_eq!(scene.test_object.faults::<ThirdPartyIntegration>(), [""; 0]);
        assert_changes_nothing(&mut scene, &import).await;
    }
}
