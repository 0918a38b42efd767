//! Merge patches, fingerprints and immutable fields.

use serde_json::json;
use simulated_google::Delivery;

use crate::scene::*;

#[tokio::test]
async fn omitted_keys_stay_and_lists_are_replaced_whole() {
    let scene = Scene::new().await;
    let before = scene.create(json!({"description": "kept", "consumerRejectLists": ["x", "y"]})).await;
    let after = scene.update(json!({"consumerRejectLists": ["z"]})).await;
    assert_eq!((&after["description"], &after["consumerRejectLists"]), (&json!("kept"), &json!(["z"])));
    assert_eq!(after["id"], before["id"]);
    assert_ne!(after["fingerprint"], before["fingerprint"]);
    assert_eq!(scene.update(json!({"consumerRejectLists": []})).await.get("consumerRejectLists"), None);
    assert_eq!(scene.google.violations(), Vec::<String>::new());
}

#[tokio::test]
async fn a_missing_or_stale_fingerprint_fails_either_way() {
    let scene = Scene::new().await;
    let stale = scene.create(json!({})).await["fingerprint"].clone();
    scene
        .google
        .edit_attachment(PROJECT, REGION, NAME, |live| live.settings.description = Some("theirs".into()))
        .unwrap();
    for fingerprint in [stale, json!(null)] {
        let changes = json!({"fingerprint": fingerprint, "description": "ours"});
        scene.google.configure(|options| options.stale_fingerprint = Delivery::Response);
        scene.patch(changes.clone()).await.assert_refused(412, "conditionNotMet", "fingerprint");
        scene.google.configure(|options| options.stale_fingerprint = Delivery::Operation);
        assert_failed(&scene.wait(&scene.patch(changes).await).await, 412, "CONDITION_NOT_MET");
    }
    assert_eq!(scene.get(ORDERS).await.body["description"], "theirs");
}

#[tokio::test]
async fn an_edit_during_the_operation_fails_it() {
    let scene = Scene::new().await;
    scene.create(json!({})).await;
    scene.google.hold_operations();
    let patch = scene.patch(json!({"description": "ours"})).await;
    scene.google.edit_attachment(PROJECT, REGION, NAME, |_| {}).unwrap();
    scene.google.release_operations();
    assert_failed(&scene.wait(&patch).await, 412, "CONDITION_NOT_MET");
}

#[tokio::test]
async fn the_name_and_the_domains_cannot_change() {
    let scene = Scene::new().await;
    scene.create(json!({})).await;
    for (field, value) in [("name", json!("other")), ("domainNames", json!(["example.com."]))] {
        scene.patch(json!({field: value})).await.assert_refused(400, "invalid", field);
    }
}

#[tokio::test]
async fn the_target_and_the_proxy_protocol_change_in_place() {
    let scene = Scene::new().await;
    let before = scene.create(json!({})).await;
    let after = scene.update(json!({"targetService": rule("b"), "enableProxyProtocol": true})).await;
    assert_eq!((&after["targetService"], &after["enableProxyProtocol"]), (&json!(rule("b")), &json!(true)));
    assert_eq!(after["id"], before["id"]);
    assert_eq!(scene.update(json!({"enableProxyProtocol": false})).await["enableProxyProtocol"], false);
}

#[tokio::test]
async fn what_googles_clients_always_send_must_be_repeated_unless_waived() {
    let scene = Scene::new().await;
    scene.create(json!({"enableProxyProtocol": true})).await;
    for field in ["name", "connectionPreference", "natSubnets", "enableProxyProtocol"] {
        let mut changes = json!({"enableProxyProtocol": true});
        changes[field] = json!(null);
        scene.patch(changes).await.assert_refused(400, "required", field);
    }
    scene.google.configure(|options| options.patch_must_repeat_fields = false);
    assert_eq!(scene.update(json!({"name": null, "natSubnets": null})).await["enableProxyProtocol"], true);
}

#[tokio::test]
async fn both_lists_hold_one_type_of_consumer() {
    let scene = Scene::new().await;
    scene.create(json!({"consumerRejectLists": ["projects/ant/global/networks/n"]})).await;
    let projects = json!([{"projectIdOrNum": "bee", "connectionLimit": 1}]);
    scene.patch(json!({"consumerAcceptLists": projects})).await.assert_refused(400, "invalid", "same type of consumer");
    let replaced = scene.update(json!({"consumerAcceptLists": projects, "consumerRejectLists": []})).await;
    assert_eq!(replaced["consumerAcceptLists"], projects);
}

#[tokio::test]
async fn accepting_everybody_takes_empty_lists() {
    let scene = Scene::with(|options| options.switch_and_empty_at_once = false).await;
    scene.create(json!({"consumerRejectLists": ["x"]})).await;
    let emptying = json!({"connectionPreference": "ACCEPT_AUTOMATIC", "consumerRejectLists": []});
    scene.patch(emptying.clone()).await.assert_refused(400, "invalid", "combination");
    scene.google.configure(|options| options.switch_and_empty_at_once = true);
    scene.patch(json!({"connectionPreference": "ACCEPT_AUTOMATIC"})).await.assert_refused(
        400,
        "invalid",
        "combination",
    );
    assert_eq!(scene.update(emptying).await["connectionPreference"], "ACCEPT_AUTOMATIC");
}
