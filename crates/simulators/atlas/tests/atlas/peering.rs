//! Network containers and peers.

use serde_json::{Value, json};
use simulated_atlas::Options;

use crate::support::*;

fn aws_container(region: &str, block: &str) -> Value {
    json!({"providerName": "AWS", "regionName": region, "atlasCidrBlock": block})
}

fn aws_peer(container: &Value) -> Value {
    json!({
        "providerName": "AWS", "containerId": container["id"], "accepterRegionName": "us-east-1",
        "awsAccountId": "123456789012", "vpcId": "vpc-0123456789abcdef0", "routeTableCidrBlock": "10.0.0.0/16",
    })
}

fn path(collection: &str, item: &Value) -> String {
    format!("{collection}/{}", item["id"].as_str().unwrap())
}

/// Makes a container and a peer on AWS, Azure and GCP, and returns the peers.
async fn peer_everywhere(t: &Session) -> [Value; 3] {
    let aws = t.post("containers", aws_container("US_EAST_1", "10.8.0.0/21")).await.ok();
    let azure = json!({"providerName": "AZURE", "region": "US_EAST_2", "atlasCidrBlock": "10.9.0.0/21"});
    let azure = t.post("containers", azure).await.ok();
    let gcp = t.post("containers", json!({"providerName": "GCP", "atlasCidrBlock": "10.10.0.0/18"})).await.ok();
    assert_eq!((&gcp["provisioned"], &gcp["networkName"]), (&json!(false), &Value::Null));
    let uuid = "01234567-89ab-cdef-0123-456789abcdef";
    let azure = json!({
        "providerName": "AZURE", "containerId": azure["id"], "azureDirectoryId": uuid, "azureSubscriptionId": uuid,
        "resourceGroupName": "shop", "vnetName": "apps",
    });
    let gcp = json!({"providerName": "GCP", "containerId": gcp["id"], "gcpProjectId": "my-shop", "networkName": "web"});
    [t.post("peers", aws_peer(&aws)).await.ok(), t.post("peers", azure).await.ok(), t.post("peers", gcp).await.ok()]
}

/// The states of the peers on AWS, Azure and GCP.
async fn states(t: &Session) -> Vec<String> {
    let mut states = Vec::new();
    for (query, field) in [("", "statusName"), ("?providerName=AZURE", "status"), ("?providerName=GCP", "status")] {
        let page = t.get(&format!("peers{query}")).await.ok();
        states.extend(page["results"].as_array().unwrap().iter().map(|peer| peer[field].as_str().unwrap().to_owned()));
    }
    states
}

#[tokio::test]
async fn a_dedicated_cluster_gets_a_locked_container_that_is_no_leftover() {
    let t = Session::with_cluster("M10").await;
    let made = t.get("containers?providerName=AWS").await.ok()["results"][0].clone();
    assert_eq!((&made["atlasCidrBlock"], &made["provisioned"]), (&json!("192.168.248.0/21"), &json!(true)));
    assert_eq!(t.atlas.leftovers().await, ["project shop", "cluster shop/main"]);

    let (at, moved) = (path("containers", &made), aws_container("US_EAST_1", "10.8.0.0/21"));
    t.post("containers", moved.clone()).await.refused(409, "CONTAINER_ALREADY_EXISTS");
    t.patch(&at, moved.clone()).await.refused(409, "CONTAINERS_IN_USE");
    t.delete(&at).await.refused(409, "CONTAINERS_IN_USE");

    t.atlas.delete(&format!("groups/{}/clusters/main", t.project)).unwrap();
    t.atlas.seed_cluster(&t.project, "free", "M0").unwrap();
    let changed = t.patch(&at, moved).await.ok();
    assert_eq!((&changed["atlasCidrBlock"], &changed["provisioned"]), (&json!("10.8.0.0/21"), &json!(false)));
    t.delete(&at).await.ok();
    t.get(&at).await.refused(404, "CLOUD_PROVIDER_CONTAINER_NOT_FOUND");
    assert_eq!(t.get("containers/all").await.ok()["totalCount"], 0);
    t.assert_conforms();
}

#[tokio::test]
async fn peers_wait_for_the_user_and_hold_their_container_and_project() {
    let t = Session::start().await;
    let peers = peer_everywhere(&t).await;
    assert_eq!(peers[0].get("accepterRegionName"), Some(&Value::Null));
    assert_eq!(states(&t).await, ["INITIATING", "ADDING_PEER", "ADDING_PEER"]);
    for _ in 0..2 {
        t.atlas.advance().await;
        assert_eq!(states(&t).await, ["PENDING_ACCEPTANCE", "AVAILABLE", "WAITING_FOR_USER"]);
    }
    let containers = t.get("containers/all").await.ok()["results"].clone();
    assert!(containers[2]["networkName"].is_string(), "{containers}");
    let rerouted = with(aws_peer(&containers[0]), json!({"routeTableCidrBlock": "10.1.0.0/16"}));
    t.patch(&path("peers", &peers[0]), rerouted.clone()).await.refused(409, "PEER_INVALID_STATE");
    t.atlas.accept_peers();
    t.atlas.advance().await;
    assert_eq!(states(&t).await, ["AVAILABLE"; 3]);
    assert_eq!(t.patch(&path("peers", &peers[0]), rerouted).await.ok()["statusName"], "FINALIZING");

    for peer in &peers {
        t.atlas.fail_peer(&t.project, peer["id"].as_str().unwrap(), "no such network").unwrap();
    }
    assert_eq!(states(&t).await, ["FAILED"; 3]);
    assert_eq!(t.get(&path("peers", &peers[2])).await.ok()["errorMessage"], "no such network");
    assert_eq!(t.atlas.leftovers().await[5..], ["network container shop/GCP", "peer shop/web"]);

    for peer in &peers {
        t.delete(&path("peers", peer)).await.ok();
    }
    assert_eq!(states(&t).await, ["TERMINATING", "DELETING", "DELETING"]);
    let project = format!("/groups/{}", t.project);
    t.delete(&path("peers", &peers[0])).await.refused(409, "PEER_ALREADY_REQUESTED_DELETION");
    t.delete(&path("containers", &containers[0])).await.refused(409, "CONTAINERS_IN_USE");
    t.delete(&project).await.refused(409, "CANNOT_CLOSE_GROUP_ACTIVE_PEERING_CONNECTIONS");
    t.atlas.advance().await;
    t.get(&path("peers", &peers[0])).await.refused(404, "PEER_NOT_FOUND");
    t.delete(&project).await.ok();
    t.assert_conforms();
}

#[tokio::test]
async fn peers_need_no_user_if_the_options_say_so() {
    let t = Session::with(Options { accepts_peers: true, ..Options::default() }).await;
    peer_everywhere(&t).await;
    for _ in 0..3 {
        t.atlas.advance().await;
    }
    assert_eq!(states(&t).await, ["AVAILABLE"; 3]);
}

#[tokio::test]
async fn bad_containers_and_peers_are_refused() {
    let t = Session::start().await;
    for block in ["10.8.0.0/16", "10.8.0.0/25", "8.8.0.0/21", "10.8.0.1/21", "ten"] {
        t.post("containers", aws_container("US_EAST_1", block)).await.invalid("atlasCidrBlock");
    }
    t.post("containers", aws_container("us-east-1", "10.8.0.0/21")).await.refused(400, "INVALID_REGION");
    let gcp = json!({"providerName": "GCP", "atlasCidrBlock": "10.8.0.0/21"});
    t.post("containers", gcp.clone()).await.invalid("atlasCidrBlock");
    t.post("containers", with(gcp, json!({"region": "CENTRAL_US"}))).await.invalid("region");

    let container = t.post("containers", aws_container("US_EAST_1", "10.8.0.0/21")).await.ok();
    let elsewhere = aws_container("US_WEST_2", "10.8.0.0/22");
    t.post("containers", elsewhere.clone()).await.refused(409, "OVERLAPPING_ATLAS_CIDR_BLOCK");
    t.patch(&path("containers", &container), elsewhere).await.invalid("regionName");

    t.post("peers", aws_peer(&container)).await.ok();
    let other = "vpc-01234567";
    for (change, status, code) in [
        (json!({}), 409, "PEER_ALREADY_EXISTS"),
        (json!({"vpcId": other}), 409, "OVERLAPPING_CIDR_BLOCK"),
        (json!({"vpcId": other, "routeTableCidrBlock": "10.8.0.0/16"}), 409, "OVERLAPPING_ATLAS_CIDR_BLOCK"),
        (json!({"containerId": "0123456789abcdef01234567"}), 404, "CLOUD_PROVIDER_CONTAINER_NOT_FOUND"),
        (json!({"accepterRegionName": null}), 400, "MISSING_ATTRIBUTE"),
        (json!({"awsAccountId": "12"}), 400, "INVALID_ATTRIBUTE"),
        (json!({"networkName": "web"}), 400, "INVALID_ATTRIBUTE"),
    ] {
        t.post("peers", with(aws_peer(&container), change)).await.refused(status, code);
    }
}

#[tokio::test]
async fn security_groups_leave_the_access_list_with_the_last_peer() {
    let t = Session::start().await;
    let container = t.post("containers", aws_container("US_EAST_1", "10.8.0.0/21")).await.ok();
    let peer = t.atlas.post(&format!("groups/{}/peers", t.project), aws_peer(&container)).unwrap();
    assert_eq!(states(&t).await, ["AVAILABLE"]);
    t.post("accessList", json!([{"awsSecurityGroup": "sg-0123456789abcdef0"}, {"cidrBlock": "10.0.0.0/8"}])).await.ok();
    t.delete(&path("peers", &peer)).await.ok();
    assert_eq!(t.get("accessList").await.ok()["totalCount"], 2);
    t.atlas.advance().await;
    let left = t.get("accessList").await.ok();
    assert_eq!((&left["totalCount"], &left["results"][0]["cidrBlock"]), (&json!(1), &json!("10.0.0.0/8")));
}
