//! Containers, peerings and endpoints beside a project's own lists.

use super::scene::*;

const CONTAINER: &str = "AtlasNetworkContainer";
const PEERING: &str = "AtlasNetworkPeering";

fn google_network(name: &str) -> Value {
    json!({"gcpProjectId": "my-shop", "networkName": name})
}

fn peering(network: &str, container: Value) -> Value {
    let network = google_network(network);
    json!({"projectRef": {"name": "shop"}, "containerRef": container, "provider": "GCP", "gcpConfiguration": network})
}

#[tokio::test]
async fn what_one_object_gives_up_stays_for_the_next_and_secrets_follow() -> Result<()> {
    let t = Scene::of(hawser("atlas").atlas(Options { accepts_peers: true, ..options() }).resync("1h")).await?;
    let container = json!({"projectRef": {"name": "shop"}, "provider": "GCP", "cidrBlock": "10.64.0.0/18"});
    let id = t.establish(CONTAINER, "google", container).await?["status"]["id"].clone();
    let mut cluster = replica_set("main");
    let region = &mut cluster["deploymentSpec"]["replicationSpecs"][0]["regionConfigs"][0];
    (region["providerName"], region["regionName"]) = (json!("GCP"), json!("CENTRAL_US"));
    t.set_password("long-enough-to-pass").await?;
    t.establish(DEPLOYMENT, "main", cluster).await?;
    t.establish(USER, "app", user("app")).await?;

    let peers = json!([with(google_network("web"), json!({"providerName": "GCP"}))]);
    let endpoints = json!([{"provider": "AWS", "region": "us-east-1", "id": ENDPOINT}]);
    t.change(PROJECT, "shop", json!({"networkPeers": peers, "privateEndpoints": endpoints})).await?;
    eventually("the Secret has the string for peers", async || {
        let secret = json!(t.secret("shop-main-app").await?);
        Ok(secret["connectionStringPrivateSrv"].as_str().is_some_and(|string| string.contains("main-pri.")))
    })
    .await?;
    t.take_writes();

    t.establish(LINK, "link", link(&[ENDPOINT])).await?;
    t.establish(PEERING, "first", peering("web", json!({"id": id}))).await?;
    t.remove(LINK, "link").await?;
    t.remove(PEERING, "first").await?;

    t.establish(LINK, "link", link(&[ENDPOINT])).await?;
    t.establish(PEERING, "first", peering("web", json!({"id": id}))).await?;
    t.change(PROJECT, "shop", json!({"networkPeers": [], "privateEndpoints": []})).await?;
    t.declare(PEERING, "second", peering("web", json!({"name": "google"}))).await?;
    t.wait_told(PEERING, "second", "Conflict", "/first").await?;
    t.remove(PEERING, "first").await?;
    t.wait_ready(PEERING, "second").await?;
    assert_eq!(t.take_writes(), [""; 0]);

    t.annotate(CONTAINER, "google", POLICY, Some("keep")).await?;
    t.delete(CONTAINER, "google").await?;
    t.wait_message(CONTAINER, "google", "Ready", "/second").await?;
    t.remove(PEERING, "second").await?;
    t.wait_gone(CONTAINER, "google").await?;
    let writes = t.take_writes();
    assert!(writes.len() == 1 && writes[0].starts_with("DELETE peers/"), "{writes:?}");
    Ok(())
}
