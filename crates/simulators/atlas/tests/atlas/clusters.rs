use std::time::Duration;

use serde_json::{Value, json};
use simulated_atlas::Options;

use crate::support::*;

fn each(cluster: &Value, field: &str) -> Vec<Value> {
    cluster["replicationSpecs"].as_array().unwrap().iter().map(|shard| shard[field].clone()).collect()
}

#[tokio::test]
async fn a_cluster_passes_through_its_slow_states() {
    let t = Session::start().await;
    let cluster = replica_set(&[region(json!({}))]);
    let created = t.post("clusters", cluster.clone()).await.ok();
    assert_eq!((&created["stateName"], &created["connectionStrings"]), (&json!("CREATING"), &json!({})));
    assert_eq!(first_region(&created)["readOnlySpecs"]["nodeCount"], 0);
    t.post("clusters", cluster).await.refused(400, "DUPLICATE_CLUSTER_NAME");
    t.atlas.advance().await;
    assert!(t.main().await["connectionStrings"]["standardSrv"].as_str().unwrap().starts_with("mongodb+srv://main."));
    assert_eq!(t.patch("clusters/main", json!({"backupEnabled": true})).await.ok()["stateName"], "UPDATING");
    assert_eq!(t.delete("clusters/main").await.status, 202);
    t.delete("clusters/main").await.refused(400, "CLUSTER_ALREADY_REQUESTED_DELETION");
    t.atlas.advance().await;
    t.get("clusters/main").await.refused(404, "CLUSTER_NOT_FOUND");
    t.assert_conforms();
}

#[tokio::test]
async fn termination_protection_refuses_deletion() {
    for (tier, path) in [("M10", "clusters/main"), ("M0", "clusters/main"), ("FLEX", "flexClusters/main")] {
        let t = Session::with_cluster(tier).await;
        t.patch(path, json!({"terminationProtectionEnabled": true})).await.ok();
        t.delete(path).await.refused(400, "CANNOT_TERMINATE_CLUSTER_WHEN_TERMINATION_PROTECTION_ENABLED");
        t.assert_conforms();
    }
}

#[tokio::test]
async fn pausing_goes_alone_and_blocks_other_changes() {
    let t = Session::with(Options { pause_cooldown: Duration::MAX, ..Options::default() }).await;
    t.atlas.seed_cluster(&t.project, "main", "M10").unwrap();
    let patch = async |body| t.patch("clusters/main", body).await;
    patch(json!({"paused": true, "tags": []})).await.refused(409, "CANNOT_UPDATE_AND_PAUSE_CLUSTER");
    assert_eq!(patch(json!({"paused": true})).await.ok()["paused"], true);
    patch(json!({"paused": false, "tags": []})).await.refused(409, "CANNOT_UPDATE_PAUSED_CLUSTER");
    t.patch("clusters/main/processArgs", json!({"noTableScan": true}))
        .await
        .refused(409, "CANNOT_UPDATE_PAUSED_CLUSTER");
    patch(json!({"paused": false})).await.ok();
    patch(json!({"paused": true})).await.refused(400, "CANNOT_PAUSE_RECENTLY_RESUMED_CLUSTER");
    t.assert_conforms();
}

#[tokio::test]
async fn shards_continue_by_id_or_else_by_position() {
    let t = Session::start().await;
    let created = t.post("clusters", sharded("GEOSHARDED", &["US", "US"])).await.ok();
    let grown = t.patch("clusters/main", sharded("GEOSHARDED", &["US", "US", "EU"])).await.ok();
    let (ids, zones) = (each(&grown, "id"), each(&grown, "zoneId"));
    assert_eq!(ids[..2], each(&created, "id"));
    assert!(zones[0] == zones[1] && zones[1] != zones[2]);
    let last_two = json!({"replicationSpecs": grown["replicationSpecs"].as_array().unwrap()[1..]});
    assert_eq!(each(&t.patch("clusters/main", last_two).await.ok(), "id"), ids[1..]);
    t.assert_conforms();
}

#[tokio::test]
async fn a_renamed_zone_keeps_its_id() {
    let t = Session::start().await;
    let created = t.post("clusters", sharded("GEOSHARDED", &["US", "US"])).await.ok();
    let mut renamed = sharded("GEOSHARDED", &["East", "West"]);
    t.patch("clusters/main", renamed.clone()).await.invalid("replicationSpecs.id");
    for shard in 0..2 {
        renamed["replicationSpecs"][shard]["id"] = created["replicationSpecs"][shard]["id"].clone();
    }
    let (before, after) = (each(&created, "zoneId"), each(&t.patch("clusters/main", renamed).await.ok(), "zoneId"));
    assert!(after[0] == before[0] && after[1] != before[1]);
}

#[tokio::test]
async fn an_update_keeps_an_autoscaled_disk_that_it_leaves_out() {
    let t = Session::with_cluster("M10").await;
    t.atlas.autoscale_tier(&t.project, "main", "M30").unwrap();
    t.atlas.autoscale_analytics_tier(&t.project, "main", "M20").unwrap();
    t.atlas.autoscale_disk(&t.project, "main", 55.0).unwrap();
    let scaled = t.main().await;
    let tiers = ["electableSpecs", "analyticsSpecs"].map(|nodes| &first_region(&scaled)[nodes]["instanceSize"]);
    assert_eq!(tiers, ["M30", "M20"]);
    let updated = t.patch("clusters/main", topology(&[region(json!({}))])).await.ok();
    let hardware = &first_region(&updated)["electableSpecs"];
    assert_eq!((&hardware["instanceSize"], &hardware["diskSizeGB"]), (&json!("M10"), &json!(55.0)));
}

#[tokio::test]
async fn atlas_raises_a_small_disk_and_drops_an_idle_bound() {
    let t = Session::start().await;
    let compute = json!({"enabled": true, "scaleDownEnabled": false, "maxInstanceSize": "M30"});
    let asked = with(compute.clone(), json!({"minInstanceSize": "M10"}));
    let region = region(json!({"electableSpecs": {"diskSizeGB": 5}, "autoScaling": {"compute": asked}}));
    let created = t.post("clusters", replica_set(&[region])).await.ok();
    assert_eq!(first_region(&created)["electableSpecs"]["diskSizeGB"], 10.0);
    assert_eq!(first_region(&created)["autoScaling"]["compute"], compute);
    t.assert_conforms();
}

#[tokio::test]
async fn changes_out_of_band_are_instant_and_not_logged() {
    let t = Session::with_cluster("M10").await;
    let path = format!("groups/{}/clusters/main", t.project);
    t.atlas.patch(&path, json!({"backupEnabled": true})).unwrap();
    let cluster = t.main().await;
    assert_eq!((&cluster["backupEnabled"], &cluster["stateName"]), (&json!(true), &json!("IDLE")));
    t.atlas.set_cluster_state(&t.project, "main", Some("REPAIRING")).unwrap();
    assert_eq!(t.main().await["stateName"], "REPAIRING");
    t.atlas.delete(&path).unwrap();
    assert_eq!(t.atlas.cluster(&t.project, "main"), None);
    assert_eq!(t.atlas.writes(), []);
}
