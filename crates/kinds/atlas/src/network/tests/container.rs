use hawser_test_kit::settle;
use simulated_atlas::Fault;

use super::*;
use crate::lifecycle::fixture::TestObject;
use crate::network::container::NetworkContainer;

type Scene = Simulated<NetworkContainer>;

fn spec(edits: Value) -> Value {
    let spec =
        json!({"projectRef": {"name": "shop"}, "provider": "AWS", "region": "us-east-1", "cidrBlock": "10.8.0.0/21"});
    with(spec, edits)
}

async fn writes(scene: &mut Scene) -> Vec<String> {
    settle(scene).await.writes().map(ToString::to_string).collect()
}

#[tokio::test]
async fn a_container_is_made_once_changed_and_deleted_on_each_cloud() {
    for (edits, place) in [
        (json!({}), "AWS US_EAST_1"),
        (json!({"provider": "AZURE", "region": "eastus2"}), "AZURE US_EAST_2"),
        (json!({"provider": "GCP", "region": null, "cidrBlock": "10.8.0.0/18"}), "GCP"),
    ] {
        let mut scene = Scene::start(spec(edits)).await;
        scene.atlas.inject(Fault::lost_reply().method("POST"));
        pass(&mut scene).await;
        assert_eq!(writes(&mut scene).await, [""; 0]);
        assert_eq!(holdings(&scene).await, [format!("network container {place}")]);
        assert!(status(&scene)["id"].is_string());

        scene.edit(json!({"cidrBlock": if place == "GCP" { "10.9.0.0/18" } else { "10.9.0.0/21" }}));
        assert_eq!(writes(&mut scene).await, [format!("update network container in {place}")]);
        scene.edit(json!({"cidrBlock": null}));
        assert_eq!(writes(&mut scene).await, [""; 0]);
        scene.delete();
        assert_eq!(writes(&mut scene).await, [format!("delete network container in {place}")]);
        assert_eq!(scene.atlas.violations(), [""; 0]);
    }
}

#[tokio::test]
async fn a_clusters_container_is_adopted_and_its_lock_is_reported() {
    let mut scene = Scene::start(spec(json!({"cidrBlock": null}))).await;
    scene.atlas.seed_cluster(scene.api.project_id(), "main", "M10").unwrap();
    assert_eq!(writes(&mut scene).await, [""; 0]);
    assert_eq!(status(&scene)["provisioned"], true);

    scene.edit(json!({"cidrBlock": "10.8.0.0/21"}));
    assert!(pass(&mut scene).await.outcome.cause().unwrap().message.contains("CONTAINERS_IN_USE"));
    scene.delete();
    assert_eq!(pass(&mut scene).await.outcome.cause().unwrap().reason.name(), "NetworkContainerNotDeleted");
}

#[tokio::test]
async fn an_adopted_container_offers_peerings_its_id_only_once_it_has_the_specs_block() {
    let mut scene = Scene::start(spec(json!({}))).await;
    let ids = by_hand(&scene, aws_container("US_EAST_1", "10.9.0.0/21"), &[]);
    scene.atlas.inject(Fault::error(400, "INVALID_ATTRIBUTE").method("PATCH"));
    pass(&mut scene).await;
    assert_eq!((scene.atlas.pending_faults(), &status(&scene)["id"]), (0, &Value::Null));
    assert_eq!(writes(&mut scene).await, ["update network container in AWS US_EAST_1"]);
    assert_eq!(status(&scene)["id"], ids[0]);
}

#[tokio::test]
async fn an_id_in_the_spec_is_never_replaced_and_a_deletion_waits_for_peers() {
    let mut scene = Scene::start(spec(json!({"id": "0".repeat(24)}))).await;
    let ids = by_hand(&scene, aws_container("US_EAST_1", "10.8.0.0/21"), &[aws_peer(1)]);
    assert_only_tells(&pass(&mut scene).await, "NetworkContainerNotConfigured", "no container with the id");
    scene.edit(json!({"id": ids[0]}));
    assert_eq!(writes(&mut scene).await, [""; 0]);

    scene.delete();
    assert_only_tells(&pass(&mut scene).await, "NetworkContainerNotDeleted", "vpc-00000000000000001");
    scene.atlas.delete(&path(&scene, &format!("peers/{}", ids[1]))).unwrap();
    assert_eq!(writes(&mut scene).await, ["delete network container in AWS US_EAST_1"]);
}

#[test]
fn a_bad_spec_is_refused_and_a_projects_list_can_name_the_container() {
    let faults = TestObject::of(spec(json!({"region": "", "cidrBlock": "wide"}))).faults::<NetworkContainer>();
    assert_eq!(
        faults,
        ["spec.region: is required on AWS and Azure", "spec.cidrBlock: \"wide\" is not a network like 10.8.0.0/21"]
    );
    let project = from(json!({"name": "shop", "networkPeers": [aws_peer(1)]}));
    let is_inline = |region| NetworkContainer::is_inline_in(&from(spec(json!({"region": region}))), &project);
    assert_eq!(["US_EAST_1", "EU_WEST_1"].map(is_inline), [true, false]);
}
