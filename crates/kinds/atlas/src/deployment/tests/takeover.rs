//! Clusters that another operator or a person made.

use super::*;

/// Atlas holds `actual`, while the Go operator reported `spec` as applied. Taking over must write nothing.
async fn take_over(actual: Value, spec: &Value, remark: &str) -> Rig {
    let mut rig = Rig::beside(actual).await;
    rig.case = Case::applied(spec.clone());
    let annotations = rig.case.object.metadata.annotations.clone();
    assert_eq!(rig.apply(spec.clone()).await, []);
    assert_eq!(rig.case.object.metadata.annotations, annotations);
    assert!(rig.remarks.contains(remark), "{}", rig.remarks);
    rig
}

fn with_us_shards(shards: u32) -> Value {
    with(global(), json!({"replicationSpecs": [zone("US", "US_EAST_1", shards), zone("EU", "EU_WEST_1", 1)]}))
}

#[tokio::test]
async fn a_global_clusters_count_of_shards_waits_for_an_edit() {
    for (actual, asked) in [(1, 2), (3, 1)] {
        let spec = with_us_shards(asked);
        let mut rig =
            take_over(with_us_shards(actual), &spec, &format!("has {actual} shards and the spec {asked}")).await;
        rig.apply(with_regions(spec, json!({"electableSpecs": nodes("M20", 3)}))).await;
        assert_eq!(rig.tiers(), vec!["M20"; actual as usize + 1]);
        rig.apply(with_us_shards(4)).await;
        assert_eq!(rig.tiers().len(), 5);
    }
}

#[tokio::test]
async fn the_nodes_of_later_shards_wait_for_an_edit() {
    let spec = with_regions(sharded(2), json!({"electableSpecs": nodes("M20", 3)}));
    let large = merged(spec["deploymentSpec"]["replicationSpecs"][0].clone(), json!({"numShards": 1}));
    let actual = with(sharded(1), json!({"replicationSpecs": [large, zone("Zone 1", "US_EAST_1", 1)]}));
    let mut rig = take_over(actual, &spec, "the nodes of shard 2 differ").await;
    rig.apply(with(spec, json!({"diskSizeGB": 50}))).await;
    assert_eq!(rig.tiers(), ["M20", "M10"]);
    rig.apply(with_regions(sharded(2), json!({"electableSpecs": nodes("M40", 3)}))).await;
    assert_eq!(rig.tiers(), ["M40", "M40"]);
}

#[tokio::test]
async fn a_zone_that_was_never_removed_stays() {
    let spec = with(global(), json!({"replicationSpecs": [zone("EU", "EU_WEST_1", 1)]}));
    let mut rig = take_over(global(), &spec, r#"zone "US" is in Atlas and not in the spec"#).await;
    rig.apply(with_regions(spec, json!({"electableSpecs": nodes("M20", 3)}))).await;
    assert_eq!(rig.tiers(), ["M10", "M20"]);
}

#[tokio::test]
async fn the_analytics_tier_of_an_autoscaled_cluster_waits_for_an_edit() {
    let analysing = |tier| {
        with_regions(replica_set(), json!({"autoScaling": scaling("M10", "M40"), "analyticsSpecs": nodes(tier, 1)}))
    };
    let mut rig = take_over(analysing("M10"), &analysing("M30"), "the analytics tier differs").await;
    rig.apply(analysing("M20")).await;
    assert_eq!(rig.first_region()["analyticsSpecs"]["instanceSize"], "M20");
}

#[tokio::test]
async fn a_tenants_region_is_only_remarked_on() {
    for tier in ["M0", "M2"] {
        take_over(tenant(tier), &with_regions(tenant(tier), json!({"regionName": "EU_WEST_1"})), "cannot move it")
            .await;
    }
}

#[tokio::test]
async fn adoption_removes_nothing() {
    let extras = json!({"backupEnabled": true, "diskSizeGB": 80, "tags": pairs(&[("a", "1")])});
    let mut actual = with(with_us_shards(2), extras);
    actual["deploymentSpec"]["replicationSpecs"][0]["regionConfigs"] = json!([region(json!({})), second_region()]);
    let actual = with_regions(actual, json!({"readOnlySpecs": nodes("M10", 1)}));
    let mut rig = Rig::beside(actual).await;
    let spec = deployment(json!({"diskSizeGB": 10, "replicationSpecs": [zone("US", "US_EAST_1", 1)]}));
    assert_eq!(rig.apply(spec).await, []);
    assert!(rig.remarks.contains("region GCP CENTRAL_US is in Atlas and not in the spec"), "{}", rig.remarks);
}
