//! Consumers connecting to an attachment.

use serde_json::{Value, json};
use simulated_google::EndpointStatus;

use crate::scene::*;

fn statuses(attachment: &Value) -> Vec<&str> {
    let endpoints = attachment["connectedEndpoints"].as_array().unwrap();
    endpoints.iter().map(|endpoint| endpoint["status"].as_str().unwrap()).collect()
}

fn accepting(project: &str) -> Value {
    json!([{"projectIdOrNum": project, "connectionLimit": 1}])
}

#[tokio::test]
async fn lists_and_limits_decide_who_gets_in() {
    let scene = Scene::new().await;
    scene.google.add_project("buyer", 7);
    scene.create(json!({"consumerAcceptLists": accepting("7"), "consumerRejectLists": ["rival"]})).await;
    let connect = |consumer| scene.google.connect_endpoint(PROJECT, REGION, NAME, consumer).unwrap();
    let [first, ..] = ["buyer", "buyer", "rival", "stranger"].map(connect);
    let read = scene.get(ORDERS).await.body;
    assert_eq!(statuses(&read), ["ACCEPTED", "PENDING", "REJECTED", "PENDING"]);
    assert_eq!(read["connectedEndpoints"][0]["pscConnectionId"], first.psc_connection_id.to_string());

    scene.google.disconnect_endpoint(&first).unwrap();
    assert_eq!(statuses(&scene.get(ORDERS).await.body), ["ACCEPTED", "REJECTED", "PENDING"]);
    let read = scene.update(json!({"consumerAcceptLists": accepting("stranger")})).await;
    assert_eq!(statuses(&read), ["ACCEPTED", "REJECTED", "ACCEPTED"]);
    let read = scene.update(json!({"reconcileConnections": true, "consumerRejectLists": ["stranger"]})).await;
    assert_eq!(statuses(&read), ["PENDING", "PENDING", "REJECTED"]);
    assert_eq!(scene.google.violations(), Vec::<String>::new());
}

#[tokio::test]
async fn an_endpoint_can_take_a_status_from_the_future() {
    let scene = Scene::new().await;
    scene.create(json!({"connectionPreference": "ACCEPT_AUTOMATIC"})).await;
    assert_eq!(scene.google.connect_endpoint(PROJECT, REGION, NAME, "buyer").unwrap().status, EndpointStatus::Accepted);
    let draining = EndpointStatus::Future("DRAINING".into());
    scene.google.edit_attachment(PROJECT, REGION, NAME, |live| live.endpoints[0].status = draining).unwrap();
    assert_eq!(statuses(&scene.get(ORDERS).await.body), ["DRAINING"]);
    assert_eq!(scene.google.violations(), Vec::<String>::new());
}
