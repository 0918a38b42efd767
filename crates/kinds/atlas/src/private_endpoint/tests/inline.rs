//! A project's `privateEndpoints` against the simulator.

use hawser_engine::KindReason;
use hawser_test_kit::pass;
use serde_json::{Value, json};
use simulated_atlas::Fault;

use crate::api::AtlasPrivateEndpoint;
use crate::lifecycle::Decoded;
use crate::lifecycle::fixture::NOW;
use crate::network::tests::{add_rival, assert_only_tells, briefly, complete, holdings, path, status, with};
use crate::passes::Simulated;
use crate::private_endpoint::inline::{as_objects, without_effect};
use crate::private_endpoint::routes::NewEndpoints;
use crate::project::Project;
use crate::testing::from;

type Scene = Simulated<Project>;

const CREATE_SERVICE: &str = "create Atlas endpoint service in AWS us-east-1";
const DELETE_SERVICE: &str = "delete Atlas endpoint service in AWS US_EAST_1";

fn id(number: u8) -> String {
    format!("vpce-{number:017}")
}

fn bare() -> Value {
    json!({"provider": "AWS", "region": "us-east-1"})
}

fn entry(number: u8) -> Value {
    with(bare(), json!({"id": id(number)}))
}

fn step(verb: &str, number: u8) -> String {
    format!("{verb} Atlas private endpoint {}", id(number))
}

async fn writes_for(scene: &mut Scene, entries: Value) -> Vec<String> {
    scene.edit(json!({"privateEndpoints": entries}));
    briefly(&complete(scene).await)
}

async fn scene_with(entries: Value) -> Scene {
    let mut scene = Scene::project(json!({})).await;
    writes_for(&mut scene, entries).await;
    scene
}

fn conditions(scene: &Scene) -> Vec<String> {
    let all = scene.test_object.viewed(|view: &Decoded<Project>| view.conditions());
    all.iter().filter(|it| it.type_.starts_with("Private")).map(|it| format!("{}={}", it.type_, it.status)).collect()
}

fn add_by_hand(scene: &Scene, number: u8) {
    let service = status(scene)["privateEndpoints"][0]["id"].as_str().unwrap().to_owned();
    let endpoints = path(scene, &format!("privateEndpoint/AWS/endpointService/{service}/endpoint"));
    scene.atlas.post(&endpoints, json!({"id": id(number)})).unwrap();
}

#[tokio::test]
async fn a_service_gets_its_endpoints_and_follows_the_last_entry() {
    let mut scene = Scene::project(json!({})).await;
    assert_eq!(writes_for(&mut scene, json!([bare()])).await, [CREATE_SERVICE]);
    assert_eq!(conditions(&scene), ["PrivateEndpointServiceReady=True"]);
    let service = status(&scene)["privateEndpoints"][0].clone();
    assert!(service["serviceName"].is_string() && service["serviceResourceId"] == service["id"], "{service}");

    let respelt = with(entry(2), json!({"region": "US_EAST_1"}));
    assert_eq!(
        writes_for(&mut scene, json!([entry(1), respelt, entry(1)])).await,
        [step("create", 1), step("create", 2)]
    );
    assert_eq!(conditions(&scene), ["PrivateEndpointServiceReady=True", "PrivateEndpointReady=True"]);
    assert_eq!(status(&scene)["privateEndpoints"][1], with(service, json!({"interfaceEndpointId": id(2)})));
    assert_eq!(pass(&mut scene).await.steps, []);

    scene.edit(json!({"privateEndpoints": [entry(1), bare()]}));
    assert_eq!(pass(&mut scene).await.writes().count(), 1);
    scene.atlas.advance().await;
    let played = pass(&mut scene).await;
    assert_only_tells(&played, "ProjectPrivateEndpointIsNotReadyInAtlas", "names no endpoint yet");
    assert!(!played.outcome.cause().unwrap().reason.may_hide_steps());
    assert_eq!(conditions(&scene), ["PrivateEndpointServiceReady=True", "PrivateEndpointReady=False"]);

    assert_eq!(writes_for(&mut scene, json!([])).await, [step("delete", 1), DELETE_SERVICE.to_owned()]);
    scene.atlas.clear_requests();
    pass(&mut scene).await;
    assert_eq!((scene.atlas.requests().len(), conditions(&scene).len(), holdings(&scene).await.len()), (0, 0, 0));
}

#[tokio::test]
async fn azure_and_gcp_endpoints_go_before_their_project() {
    let azure_id = "/subscriptions/00000000-0000-4000-8000-000000000000/resourceGroups/shop/providers/Microsoft.Network/privateEndpoints/db";
    let azure = json!({"provider": "AZURE", "region": "eastus2", "id": azure_id, "ip": "10.0.0.4"});
    let mut scene =
        scene_with(json!([azure, {"provider": "AZURE", "region": "westeurope", "id": azure_id, "ip": "10.0.0.5"}]))
            .await;
    scene.edit(json!({"privateEndpoints": [azure, {"provider": "GCP", "region": "us-central1"}]}));
    for _ in 0..4 {
        pass(&mut scene).await;
        scene.atlas.advance().await;
    }
    let attachments = status(&scene)["privateEndpoints"][1]["serviceAttachmentNames"].as_array().unwrap().len();
    let rule = |number| json!({"endpointName": format!("rule-{number}"), "ipAddress": format!("10.0.1.{number}")});
    let gcp = json!({
        "provider": "GCP", "region": "us-central1", "endpointGroupName": "shop", "gcpProjectId": "my-shop",
        "endpoints": Value::from_iter((0..attachments).map(rule)),
    });
    assert_eq!(writes_for(&mut scene, json!([azure, gcp])).await, ["create Atlas private endpoint shop"]);
    assert_eq!(status(&scene)["privateEndpoints"][1]["endpoints"][0], with(rule(0), json!({"status": "AVAILABLE"})));

    scene.delete();
    let writes = briefly(&complete(&mut scene).await);
    assert_eq!((writes.len(), writes[4].as_str()), (5, "delete Atlas project shop"));
    assert_eq!((scene.atlas.leftovers().await, scene.atlas.violations()), (vec![], vec![]));
}

#[tokio::test]
async fn what_a_lost_reply_made_is_still_the_objects() {
    for collection in ["endpointService", "endpoint"] {
        let mut scene = Scene::project(json!({"privateEndpoints": [entry(1)]})).await;
        scene.atlas.inject(Fault::lost_reply().method("POST").path_ends_with(collection));
        while scene.atlas.pending_faults() > 0 {
            pass(&mut scene).await;
            scene.atlas.advance().await;
        }
        assert_eq!(writes_for(&mut scene, json!([])).await.last().unwrap(), DELETE_SERVICE);
        assert_eq!(holdings(&scene).await, [""; 0]);
    }
}

#[tokio::test]
async fn other_peoples_endpoints_keep_the_service_although_the_go_operators_status_lists_them() {
    let mut scene = scene_with(json!([entry(1)])).await;
    add_by_hand(&scene, 2);
    let own = status(&scene)["privateEndpoints"][0].clone();
    let listed = json!([own, with(own.clone(), json!({"interfaceEndpointId": id(2)}))]);
    scene.test_object = scene.test_object.clone().with(json!({"status": {"privateEndpoints": listed}}));
    assert_eq!(writes_for(&mut scene, json!([])).await, [step("delete", 1)]);
}

#[tokio::test]
async fn what_a_standalone_object_names_stays_and_an_omitted_list_removes_nothing() {
    let mut scene = scene_with(json!([entry(1), entry(2)])).await;
    let standalone = json!({"provider": "AWS", "region": "US_EAST_1", "awsConfiguration": [{"id": id(1)}]});
    add_rival::<AtlasPrivateEndpoint>(&mut scene, standalone);
    for _ in 0..3 {
        assert_eq!(writes_for(&mut scene, Value::Null).await, [""; 0]);
        let told = &scene.notices[0].message;
        assert!(told.contains(&id(2)) && !told.contains(&id(1)), "{told}");
    }
    assert_eq!(writes_for(&mut scene, json!([])).await, [step("delete", 2)]);

    let mut scene = scene_with(json!([entry(1)])).await;
    add_rival::<AtlasPrivateEndpoint>(&mut scene, bare());
    assert_eq!(writes_for(&mut scene, json!([])).await, [step("delete", 1)]);
}

#[tokio::test]
async fn an_approval_removes_what_an_omitted_list_left() {
    let mut scene = scene_with(json!([entry(1)])).await;
    assert_eq!(writes_for(&mut scene, Value::Null).await, [""; 0]);
    scene.test_object = scene.test_object.clone().approving_left_alone(true);
    assert_eq!(briefly(&complete(&mut scene).await), [step("delete", 1), DELETE_SERVICE.to_owned()]);
}

#[tokio::test]
async fn failures_and_mistakes_are_named() {
    let mut scene = scene_with(json!([entry(1)])).await;
    scene.atlas.fail_endpoint(scene.api.project_id(), &id(1), "refused").unwrap();
    assert_only_tells(&pass(&mut scene).await, "ProjectPrivateEndpointIsNotReadyInAtlas", "REJECTED: refused");
    for (edits, text) in [
        (json!({"provider": "TENANT"}), "only on AWS, AZURE and GCP"),
        (json!({"provider": "AZURE"}), "spec.privateEndpoints[0].ip: is required"),
    ] {
        scene.edit(json!({"privateEndpoints": [with(entry(1), edits)]}));
        assert_only_tells(&pass(&mut scene).await, "InvalidSpec", text);
    }
    let spec = from(json!({"name": "shop", "privateEndpoints": [with(entry(1), json!({"ip": "10.0.0.4"}))]}));
    assert_eq!(without_effect(&spec), ["spec.privateEndpoints[0].ip"]);
    let unnamed = json!({"provider": "AZURE", "region": "eastus2", "ip": "10.0.0.4"});
    let spec = from(json!({"name": "shop", "privateEndpoints": [unnamed]}));
    assert_eq!(without_effect(&spec), ["spec.privateEndpoints[0].ip"]);
}

#[tokio::test]
async fn a_new_endpoint_makes_clusters_await_their_string() {
    let mut project = scene_with(json!([entry(1)])).await.test_object.object::<Project>();
    for condition in &mut project.status.as_mut().unwrap().conditions {
        condition.last_transition_time = NOW.to_owned();
    }
    let awaits = |routed: u8| {
        let cluster = from(json!({
            "name": "main",
            "replicationSpecs": [{"regionConfigs": [{"providerName": "AWS", "regionName": "US_EAST_1"}]}],
            "connectionStrings": {"privateEndpoint": [{"endpoints": [{"endpointId": id(routed)}]}]},
        }));
        NewEndpoints::among(as_objects(&project), NOW.parse().unwrap()).have_yet_to_reach(&cluster)
    };
    assert_eq!([awaits(2), awaits(1)], [true, false]);
}
