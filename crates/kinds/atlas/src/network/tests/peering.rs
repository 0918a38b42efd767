use hawser_engine::{KindReason, Unread};
use simulated_atlas::Fault;

use super::*;
use crate::api::AtlasNetworkContainer;
use crate::lifecycle::Surroundings;
use crate::lifecycle::fixture::{TestObject, told};
use crate::network::peering::Peering;

type Scene = Simulated<Peering>;

const CREATE: &str = "create peer to vpc-00000000000000001";

fn spec() -> Value {
    json!({"projectRef": {"name": "shop"}, "containerRef": {"name": "main"}, "provider": "AWS", "awsConfiguration": aws_peer(1)})
}

fn declare_container(scene: &mut Scene, id: Option<&str>) {
    let object = json!({"metadata": {}, "spec": {"provider": "AWS", "region": "US_EAST_1"}, "status": {"id": id}});
    scene.around.insert(Address::namespaced::<AtlasNetworkContainer>("shop", "main"), object);
}

/// An object whose container has these peers already, and the ids of the container and the peers.
async fn scene(peers: &[Value]) -> (Scene, Vec<String>) {
    let mut scene = Scene::start(spec()).await;
    let ids = by_hand(&scene, aws_container("US_EAST_1", "10.8.0.0/21"), peers);
    declare_container(&mut scene, Some(&ids[0]));
    (scene, ids)
}

#[tokio::test]
async fn a_peer_waits_for_its_container_and_then_for_the_user() {
    let (mut scene, ids) = scene(&[]).await;
    scene.around = Surroundings::default();
    assert_only_tells(&pass(&mut scene).await, "NetworkPeeringMissingContainer", "does not exist");
    declare_container(&mut scene, None);
    assert_only_tells(&pass(&mut scene).await, "NetworkPeeringMissingContainer", "to get its id");
    assert!(told(&scene.plan())[0].starts_with(&format!("({CREATE}")));

    declare_container(&mut scene, Some(&ids[0]));
    assert_eq!(pass(&mut scene).await.writes().count(), 1);
    scene.wait().await;
    let played = pass(&mut scene).await;
    let atlas_side = status(&scene)["awsStatus"].clone();
    assert_only_tells(&played, "NetworkPeeringConnectionPending", atlas_side["connectionId"].as_str().unwrap());
    let reason = played.outcome.cause().unwrap().reason;
    assert!(atlas_side["vpcId"].is_string() && !reason.may_hide_steps() && reason.unread() == Unread::Nothing);

    scene.edit(json!({"awsConfiguration": {"routeTableCidrBlock": "10.0.0.0/15"}}));
    assert_eq!(pass(&mut scene).await.writes().count(), 0, "Atlas takes no change yet");
    let writes = complete(&mut scene).await;
    assert!(writes.len() == 1 && !writes[0].is_destructive(), "a wider route loses nothing");
    assert_eq!(status(&scene)["status"], "AVAILABLE");
    assert_eq!((complete(&mut scene).await.len(), scene.atlas.violations().len()), (0, 0));
}

#[tokio::test]
async fn azure_and_gcp_publish_atlass_side_in_the_go_operators_spelling() {
    let azure = with(azure_peer(), json!({"vnetName": null, "vNetName": "apps"}));
    for (container, own, fields) in [
        (
            json!({"providerName": "AZURE", "region": "US_EAST_2", "atlasCidrBlock": "10.8.0.0/21"}),
            json!({"provider": "AZURE", "azureConfiguration": azure}),
            ["/azureStatus/azureSubscriptionIDpcId", "/azureStatus/vNetName"],
        ),
        (
            json!({"providerName": "GCP", "atlasCidrBlock": "10.8.0.0/18"}),
            json!({"provider": "GCP", "gcpConfiguration": gcp_peer()}),
            ["/gcpStatus/gcpProjectID", "/gcpStatus/networkName"],
        ),
    ] {
        let mut scene = Scene::start(with(spec(), own)).await;
        let id = by_hand(&scene, container, &[]).remove(0);
        scene.edit(json!({"containerRef": {"name": null, "id": id}}));
        assert_eq!(Peering::without_effect(&scene.test_object.object::<Peering>().spec), ["spec.awsConfiguration"]);
        assert_eq!(complete(&mut scene).await.len(), 1);
        assert!(fields.iter().all(|field| status(&scene).pointer(field).is_some()), "{}", status(&scene));
        assert_eq!(scene.atlas.violations(), [""; 0]);
    }
}

#[tokio::test]
async fn a_peer_whose_reply_was_lost_is_found_by_an_edit_and_by_a_deletion_without_its_container() {
    for is_deleted in [false, true] {
        let (mut scene, _) = scene(&[aws_peer(3)]).await;
        scene.atlas.inject(Fault::lost_reply().method("POST"));
        pass(&mut scene).await;
        let mut expected = vec!["network container AWS US_EAST_1", "peer vpc-00000000000000003"];
        if is_deleted {
            scene.around = Surroundings::default();
            scene.delete();
        } else {
            scene.edit(json!({"awsConfiguration": aws_peer(2)}));
            expected.insert(1, "peer vpc-00000000000000002");
        }
        let writes = complete(&mut scene).await;
        assert!(writes.len() == 1 && writes[0].is_destructive(), "{writes:?}");
        assert_eq!(crate::api::sorted(&holdings(&scene).await), expected);
    }
}

#[tokio::test]
async fn the_containers_own_peer_is_adopted_and_drift_is_repaired() {
    let (mut scene, ids) = scene(&[aws_peer(1)]).await;
    by_hand(&scene, aws_container("EU_WEST_1", "10.9.0.0/21"), &[aws_peer(1)]);
    assert_eq!(complete(&mut scene).await, []);
    assert_eq!(status(&scene)["id"], ids[1]);

    scene.edit(json!({"awsConfiguration": {"accepterRegionName": "us-west-2"}}));
    assert_eq!(complete(&mut scene).await, []);
    assert!(scene.notices[0].message.contains("cannot change that"));

    let peer = path(&scene, &format!("peers/{}", ids[1]));
    scene.atlas.patch(&peer, json!({"containerId": ids[0], "routeTableCidrBlock": "10.0.0.0/15"})).unwrap();
    assert!(complete(&mut scene).await[0].loss.as_ref().unwrap().contains("not in 10.1.0.0/16"));
    scene.atlas.delete(&peer).unwrap();
    assert_eq!(briefly(&complete(&mut scene).await), [CREATE]);
}

#[tokio::test]
async fn a_failed_peer_is_reported_and_not_made_anew() {
    let (mut scene, ids) = scene(&[aws_peer(1)]).await;
    scene.atlas.fail_peer(scene.api.project_id(), &ids[1], "no").unwrap();
    assert_only_tells(&pass(&mut scene).await, "NetworkPeeringNotConfigured", "FAILED: REJECTED");
    scene.delete();
    assert_eq!(briefly(&complete(&mut scene).await), ["delete peer to vpc-00000000000000001"]);
}

#[tokio::test]
async fn the_id_of_somebody_elses_peer_neither_changes_nor_deletes_it() {
    let (mut scene, ids) = scene(&[aws_peer(2)]).await;
    scene.edit(json!({"id": ids[1]}));
    assert_only_tells(&pass(&mut scene).await, "NetworkPeeringNotConfigured", &ids[1]);
    scene.delete();
    assert_eq!(complete(&mut scene).await, []);
}

#[tokio::test]
async fn a_held_first_change_does_not_make_the_peer_the_objects() {
    let (mut scene, _) = scene(&[with(aws_peer(1), json!({"routeTableCidrBlock": "10.0.0.0/15"}))]).await;
    scene.observe().await.unwrap();
    scene.test_object = scene.test_object.clone().held::<Peering>(&scene.part);
    assert_eq!(status(&scene)["id"], Value::Null);
    scene.edit(json!({"awsConfiguration": aws_peer(2)}));
    assert_eq!(briefly(&complete(&mut scene).await), ["create peer to vpc-00000000000000002"]);
}

#[test]
fn a_bad_spec_is_refused() {
    let faults = |edits| TestObject::of(with(spec(), edits)).faults::<Peering>();
    assert_eq!(faults(json!({"provider": "GCP"})), ["spec.gcpConfiguration: is required on GCP"]);
    assert_eq!(
        faults(json!({"containerRef": {"name": ""}, "awsConfiguration": {"vpcId": "", "routeTableCidrBlock": "x"}})),
        [
            "spec.containerRef: set exactly one of containerRef.name and containerRef.id",
            "spec.awsConfiguration.vpcId: must not be empty",
            "spec.awsConfiguration.routeTableCidrBlock: \"x\" is not a network like 10.8.0.0/21",
        ]
    );
}
