//! Rules that come from MongoDB's manual and from its Terraform provider's documentation.

use serde_json::json;

use crate::support::*;

const MAIN: &str = "clusters/main";

#[tokio::test]
async fn a_region_must_exist_in_its_cloud() {
    let t = Session::start().await;
    for name in ["US_WSET_2", "CENTRAL_US"] {
        t.post("clusters", replica_set(&[region(json!({"regionName": name}))])).await.refused(400, "INVALID_REGION");
        let flex = json!({"name": "main", "providerSettings": {"backingProviderName": "AWS", "regionName": name}});
        t.post("flexClusters", flex).await.refused(400, "INVALID_REGION");
    }
}

#[tokio::test]
async fn a_pinned_version_can_be_returned_to() {
    let t = Session::start().await;
    let version = |major: &str| json!({"mongoDBMajorVersion": major});
    t.post("clusters", with(replica_set(&[region(json!({}))]), version("7.0"))).await.ok();
    t.atlas.pin_version(&t.project, "main").unwrap();
    assert_eq!(t.patch(MAIN, version("8.0")).await.ok()["featureCompatibilityVersion"], "7.0");
    t.patch(MAIN, version("7.0")).await.ok();
    t.patch(MAIN, version("6.0")).await.invalid("mongoDBMajorVersion");
}

#[tokio::test]
async fn shards_are_added_to_a_sharded_cluster_and_are_alike_in_a_zone() {
    let t = Session::with_cluster("M10").await;
    let mut two = sharded("SHARDED", &["Zone 1", "Zone 1"]);
    t.patch(MAIN, two.clone()).await.invalid("one shard first");
    t.patch(MAIN, json!({"clusterType": "SHARDED"})).await.ok();
    two["replicationSpecs"][1]["regionConfigs"][0]["electableSpecs"]["instanceSize"] = json!("M20");
    t.patch(MAIN, two.clone()).await.ok();
    two["replicationSpecs"][1]["regionConfigs"][0]["electableSpecs"]["nodeCount"] = json!(5);
    t.patch(MAIN, two).await.invalid("differ only in size");
}

#[tokio::test]
async fn a_growing_disk_raises_the_tier_and_its_bounds_for_good() {
    let t = Session::start().await;
    let compute =
        json!({"enabled": true, "scaleDownEnabled": true, "minInstanceSize": "M10", "maxInstanceSize": "M20"});
    let scaled = |tier: &str| {
        let scaling = json!({"compute": compute, "diskGB": {"enabled": true}});
        replica_set(&[region(json!({"electableSpecs": {"instanceSize": tier}, "autoScaling": scaling}))])
    };
    t.post("clusters", scaled("M10")).await.ok();
    t.atlas.autoscale_disk(&t.project, "main", 200.0).unwrap();
    assert_eq!(first_region(&t.main().await)["autoScaling"]["compute"]["minInstanceSize"], "M20");
    t.patch(MAIN, scaled("M10")).await.invalid("diskSizeGB");
    t.patch(MAIN, scaled("M20")).await.invalid("minInstanceSize");

    t.atlas.autoscale_disk(&t.project, "main", 300.0).unwrap();
    let grown = first_region(&t.main().await).clone();
    assert_eq!(grown["electableSpecs"]["instanceSize"], "M30");
    assert_eq!(
        grown["autoScaling"]["compute"],
        json!({"enabled": true, "scaleDownEnabled": false, "maxInstanceSize": "M30"})
    );
}

#[tokio::test]
async fn oplog_retention_keeps_disk_autoscaling_on() {
    let t = Session::start().await;
    let growing = |is_on: bool| replica_set(&[region(json!({"autoScaling": {"diskGB": {"enabled": is_on}}}))]);
    let retain =
        async |hours: u32| t.patch("clusters/main/processArgs", json!({"oplogMinRetentionHours": hours})).await;
    t.post("clusters", growing(true)).await.ok();
    retain(24).await.ok();
    t.patch(MAIN, growing(false)).await.refused(400, "OPLOG_MIN_RETENTION_HOURS_NO_DISK_AUTO_SCALING");
    retain(0).await.ok();
    t.patch(MAIN, growing(false)).await.ok();
}

#[tokio::test]
async fn nvme_needs_backups_and_azure_iops_need_m40() {
    let t = Session::start().await;
    let nvme = region(json!({"electableSpecs": {"instanceSize": "M40_NVME"}}));
    t.post("clusters", replica_set(&[nvme])).await.invalid("backupEnabled");
    let azure =
        region(json!({"providerName": "AZURE", "regionName": "US_EAST_2", "electableSpecs": {"diskIOPS": 3500}}));
    t.post("clusters", replica_set(&[azure])).await.invalid("diskIOPS");
}
