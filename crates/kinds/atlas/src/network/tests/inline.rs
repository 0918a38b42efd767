use hawser_engine::{KindReason, Verb};
use simulated_atlas::Fault;

use super::*;
use crate::api::{AtlasNetworkContainer, AtlasNetworkPeering};
use crate::lifecycle::fixture::{NOW, keys};
use crate::private_endpoint::routes::NewEndpoints;
use crate::project::State;

type Scene = Simulated<Project>;

const NOT_READY: &str = "ProjectNetworkPeerIsNotReadyInAtlas";
const BLOCK: &str = "10.8.0.0/21";
const CREATE_CONTAINER: &str = "create network container in AWS US_EAST_1";
const DELETE_CONTAINER: &str = "delete network container in AWS US_EAST_1";

fn entry(number: u8) -> Value {
    with(aws_peer(number), json!({"atlasCidrBlock": BLOCK}))
}

fn step(verb: &str, number: u8) -> String {
    format!("{verb} peer from AWS US_EAST_1 to vpc-{number:017}")
}

async fn writes_for(scene: &mut Scene, peers: Value) -> Vec<String> {
    scene.edit(json!({"networkPeers": peers}));
    briefly(&complete(scene).await)
}

async fn scene_with(peers: Value) -> Scene {
    let mut scene = Scene::project(json!({})).await;
    writes_for(&mut scene, peers).await;
    scene
}

#[tokio::test]
async fn peers_and_their_containers_come_as_foreseen_and_go() {
    let azure =
        with(azure_peer(), json!({"providerName": "AZURE", "containerRegion": "eastus2", "atlasCidrBlock": BLOCK}));
    let gcp = with(gcp_peer(), json!({"providerName": "GCP", "atlasCidrBlock": "10.8.0.0/18"}));
    let far = with(aws_peer(1), json!({"containerRegion": "EU_WEST_1", "atlasCidrBlock": "10.9.0.0/21"}));
    let mut scene = Scene::project(json!({"networkPeers": [aws_peer(2), entry(1), far, azure, gcp]})).await;
    let mut foreseen = keys(&scene.test_object.plan::<Project>(&State::default()), Verb::Create);
    foreseen.retain(|key| key != "Atlas project shop");
    let made: Vec<_> = complete(&mut scene).await.into_iter().map(|write| write.key).collect();
    assert_eq!((made.len(), &made), (9, &foreseen));

    let on_gcp = status(&scene)["networkPeers"][4].clone();
    assert_eq!(
        (&on_gcp["vpc"], &on_gcp["region"], &on_gcp["status"]),
        (&json!("default"), &json!(""), &json!("AVAILABLE"))
    );
    assert!(on_gcp["atlasNetworkName"].is_string() && on_gcp["atlasGcpProjectId"].is_string());
    assert_eq!(pass(&mut scene).await.steps, []);

    assert_eq!(writes_for(&mut scene, json!([])).await.len(), 9);
    assert_eq!((holdings(&scene).await, scene.atlas.violations()), (vec![], vec![]));
    scene.atlas.clear_requests();
    pass(&mut scene).await;
    assert_eq!((scene.atlas.requests().len(), &status(&scene)["networkPeers"]), (0, &Value::Null));
}

#[tokio::test]
async fn what_a_lost_reply_made_is_still_the_objects() {
    for (collection, expected) in [
        ("containers", vec![DELETE_CONTAINER.to_owned()]),
        ("peers", vec![step("delete", 1), DELETE_CONTAINER.to_owned()]),
    ] {
        let mut scene = Scene::project(json!({"networkPeers": [entry(1)]})).await;
        scene.atlas.inject(Fault::lost_reply().method("POST").path_ends_with(collection));
        pass(&mut scene).await;
        assert_eq!(writes_for(&mut scene, json!([])).await, expected);
    }
}

#[tokio::test]
async fn what_others_made_or_a_cluster_uses_stays() {
    let mut scene = Scene::project(json!({})).await;
    let ids = by_hand(&scene, aws_container("US_EAST_1", BLOCK), &[aws_peer(1), aws_peer(2)]);
    assert_eq!(writes_for(&mut scene, json!([with(aws_peer(1), json!({"containerId": ids[0]}))])).await, [""; 0]);
    assert_eq!(writes_for(&mut scene, json!([entry(1)])).await, [""; 0], "both name one peer");
    assert_eq!(writes_for(&mut scene, json!([])).await, [step("delete", 1)]);

    let mut scene = scene_with(json!([entry(1)])).await;
    scene.atlas.seed_cluster(scene.api.project_id(), "main", "M10").unwrap();
    scene.edit(json!({"networkPeers": []}));
    scene.observe().await.unwrap();
    assert_eq!(keys(&scene.plan(), Verb::Delete).len(), 1, "the plan does not threaten the container");
    assert_eq!(briefly(&complete(&mut scene).await), [step("delete", 1)]);
}

#[tokio::test]
async fn a_list_that_is_left_out_removes_nothing_until_that_is_approved() {
    let mut scene = scene_with(json!([entry(1)])).await;
    for _ in 0..2 {
        assert_eq!(writes_for(&mut scene, Value::Null).await, [""; 0]);
        assert!(scene.notices[0].message.contains("Atlas keeps \"vpc-00000000000000001\""), "{:?}", scene.notices);
    }
    scene.test_object = scene.test_object.clone().approving_left_alone(true);
    assert_eq!(briefly(&complete(&mut scene).await), [step("delete", 1), DELETE_CONTAINER.to_owned()]);
}

#[tokio::test]
async fn a_route_is_patched_and_a_replacement_waits_only_for_a_route_in_its_way() {
    let mut scene = Scene::project(json!({})).await;
    assert_eq!(writes_for(&mut scene, json!([entry(1)])).await, [CREATE_CONTAINER.to_owned(), step("create", 1)]);
    let routed = |number| json!([with(entry(number), json!({"routeTableCidrBlock": "10.1.0.0/17"}))]);
    assert_eq!(writes_for(&mut scene, routed(1)).await, [step("update", 1)]);
    assert_eq!(writes_for(&mut scene, routed(2)).await, [step("delete", 1), step("create", 2)]);
    assert_eq!(writes_for(&mut scene, json!([entry(3)])).await, [step("create", 3), step("delete", 2)]);
}

#[tokio::test]
async fn a_slip_in_an_entry_is_reported_and_removes_nothing() {
    let mut scene = scene_with(json!([entry(1)])).await;
    let slipped = |edits| json!([with(entry(1), edits)]);
    for (peers, reason, text) in [
        (slipped(json!({"atlasCidrBlock": "10.9.0.0/21"})), NOT_READY, "never changes"),
        (slipped(json!({"containerId": "typo"})), NOT_READY, "no container with the id typo"),
        (
            slipped(json!({"containerRegion": "EU_WEST_1", "atlasCidrBlock": null})),
            NOT_READY,
            "atlasCidrBlock is needed",
        ),
        (json!([entry(1), with(entry(1), json!({"routeTableCidrBlock": "10.2.0.0/16"}))]), NOT_READY, "twice"),
        (slipped(json!({"vpcId": null})), "InvalidSpec", "spec.networkPeers[0].vpcId: is required on AWS"),
        (slipped(json!({"providerName": "aws"})), "InvalidSpec", "must be one of AWS, AZURE, GCP"),
    ] {
        scene.edit(json!({"networkPeers": peers}));
        assert_only_tells(&pass(&mut scene).await, reason, text);
    }
    assert_eq!(writes_for(&mut scene, json!([entry(1)])).await, [""; 0]);
}

#[tokio::test]
async fn a_wait_for_the_user_hides_no_step_and_lets_the_history_move_on() {
    let mut scene = scene_with(json!([entry(1)])).await;
    scene.edit(json!({"networkPeers": [entry(2)]}));
    assert!(pass(&mut scene).await.outcome.cause().unwrap().reason.may_hide_steps());
    scene.wait().await;
    let played = pass(&mut scene).await;
    assert_only_tells(&played, NOT_READY, "accept the connection pcx-");
    assert!(!played.outcome.cause().unwrap().reason.may_hide_steps());

    let container = json!({"containerId": status(&scene)["networkPeers"][0]["containerId"]});
    scene.atlas.post(&path(&scene, "peers"), with(aws_peer(1), container)).unwrap();
    assert_eq!(pass(&mut scene).await.steps, [], "the dropped peer is no longer the object's");
}

#[tokio::test]
async fn a_standalone_object_keeps_its_peer_and_container_and_has_its_way() {
    let mut scene = scene_with(json!([entry(1), entry(2)])).await;
    let network = with(aws_peer(1), json!({"routeTableCidrBlock": "10.1.0.0/17"}));
    let peering = json!({"provider": "AWS", "containerRef": {"name": "other"}, "awsConfiguration": network});
    add_rival::<AtlasNetworkPeering>(&mut scene, peering);
    assert_eq!(writes_for(&mut scene, json!([])).await, [step("delete", 2)], "its container may be any");

    add_rival::<AtlasNetworkContainer>(&mut scene, json!({"provider": "AWS", "region": "us-east-1"}));
    scene.edit(json!({"networkPeers": [entry(1)]}));
    assert_only_tells(&pass(&mut scene).await, "Conflict", "other routes to vpc-00000000000000001");

    let mut scene = scene_with(json!([entry(1)])).await;
    add_rival::<AtlasNetworkContainer>(&mut scene, json!({"provider": "AWS", "region": "us-east-1"}));
    assert_eq!(writes_for(&mut scene, json!([])).await, [step("delete", 1)]);
}

#[tokio::test]
async fn what_the_go_operator_left_causes_no_write_and_its_status_is_ownership() {
    let zeros = json!({"containerId": "", "containerRegion": ""});
    let mut scene = Scene::project(json!({"networkPeers": [with(entry(1), zeros)]})).await;
    let ids = by_hand(&scene, aws_container("US_EAST_1", BLOCK), &[aws_peer(1), aws_peer(2)]);
    let peers = json!([{"id": ids[1], "providerName": "AWS", "region": "us-east-1"}]);
    let left = scene.test_object.clone().with(json!({"status": {"networkPeers": peers}}));
    scene.test_object = left.clone().applied();
    assert_eq!(pass(&mut scene).await.steps, []);

    scene.test_object = left;
    assert_eq!(writes_for(&mut scene, json!([])).await, [step("delete", 1)]);
}

#[tokio::test]
async fn a_project_is_deleted_once_its_peers_are_gone() {
    let mut scene = scene_with(json!([entry(1)])).await;
    writes_for(&mut scene, Value::Null).await;
    scene.delete();
    assert_eq!(briefly(&complete(&mut scene).await), [step("delete", 1), "delete Atlas project shop".to_owned()]);
    assert_eq!(scene.atlas.leftovers().await, [""; 0]);
}

#[test]
fn a_new_peer_makes_clusters_await_their_string_except_on_aws() {
    let awaits = |cloud: &str, since: &str, strings: Value| {
        let conditions = json!([{"type": "NetworkPeerReady", "status": "True", "lastTransitionTime": since}]);
        let status = json!({"conditions": conditions, "networkPeers": [{"providerName": cloud}]});
        let project = from(json!({"metadata": {}, "spec": {"name": "shop"}, "status": status}));
        let peering = from(json!({"metadata": {}, "spec": {"provider": cloud, "containerRef": {}}, "status": status}));
        let shards = json!([{"regionConfigs": [{"providerName": cloud, "regionName": "ANY"}]}]);
        let cluster = from(json!({"name": "main", "replicationSpecs": shards, "connectionStrings": strings}));
        let none = || NewEndpoints::among(Vec::new(), NOW.parse().unwrap());
        [none().with_peers(&[project], &[]), none().with_peers(&[], &[peering])]
            .map(|it| it.have_yet_to_reach(&cluster))
    };
    assert_eq!(awaits("GCP", NOW, json!({})), [true; 2]);
    assert_eq!(awaits("GCP", NOW, json!({"privateSrv": "mongodb+srv://main-pri"})), [false; 2]);
    assert_eq!(awaits("GCP", "2029-12-31T23:40:00Z", json!({})), [false; 2]);
    assert_eq!(awaits("AWS", NOW, json!({})), [false; 2]);
}
