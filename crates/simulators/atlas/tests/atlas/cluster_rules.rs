use serde_json::{Value, json};

use crate::support::*;

fn two_regions(first: Value, second: Value) -> Value {
    let west = region(json!({"regionName": "US_WEST_2", "priority": 6, "electableSpecs": {"nodeCount": 2}}));
    replica_set(&[region(first), with(west, second)])
}

#[tokio::test]
async fn regions_must_agree() {
    let t = Session::start().await;
    let disk = |size: u32| json!({"electableSpecs": {"diskSizeGB": size}});
    for (first, second, code) in [
        (disk(20), disk(30), "DISK_SIZE_GB_INCONSISTENT"),
        (json!({"autoScaling": {"diskGB": {"enabled": true}}}), json!({}), "AUTO_SCALINGS_MUST_MATCH"),
        (json!({}), json!({"electableSpecs": {"instanceSize": "M20"}}), "INSTANCE_SIZES_MUST_MATCH"),
        (json!({}), json!({"readOnlySpecs": {"nodeCount": 1}}), "MISSING_ATTRIBUTE"),
        (json!({}), json!({"regionName": "us-west-2"}), "INVALID_REGION"),
        (json!({}), json!({"providerName": "SERVERLESS"}), "INVALID_ENUM_VALUE"),
    ] {
        t.post("clusters", two_regions(first, second)).await.refused(400, code);
    }
    t.post("clusters", two_regions(disk(20), disk(20))).await.ok();
}

#[tokio::test]
async fn a_refused_cluster_names_the_attribute() {
    let t = Session::start().await;
    let set = |settings| with(two_regions(json!({}), json!({})), settings);
    let range = json!({"enabled": true, "scaleDownEnabled": true, "minInstanceSize": "M20", "maxInstanceSize": "M100"});
    for (cluster, attribute) in [
        (two_regions(json!({"priority": 6}), json!({"priority": 7})), "priority"),
        (two_regions(json!({}), json!({"electableSpecs": {"nodeCount": 1}})), "nodeCount"),
        (
            two_regions(json!({}), json!({"providerName": "GCP", "electableSpecs": {"ebsVolumeType": "STANDARD"}})),
            "ebsVolumeType",
        ),
        (two_regions(json!({"backingProviderName": "AWS"}), json!({})), "backingProviderName"),
        (replica_set(&[region(json!({"autoScaling": {"compute": range}}))]), "instanceSize"),
        (sharded("REPLICASET", &["a", "a"]), "replicationSpecs"),
        (set(json!({"diskSizeGB": 20})), "diskSizeGB"),
        (set(json!({"mongoDBVersion": "8.0.1"})), "mongoDBVersion"),
        (set(json!({"pitEnabled": true})), "pitEnabled"),
        (set(json!({"paused": true})), "paused"),
        (set(json!({"name": "no_underscores"})), "name"),
        (set(json!({"versionReleaseSystem": "CONTINUOUS", "mongoDBMajorVersion": "8.0"})), "mongoDBMajorVersion"),
    ] {
        t.post("clusters", cluster).await.invalid(attribute);
    }
    assert_eq!(t.atlas.leftovers().await, ["project shop"]);
}

#[tokio::test]
async fn a_refused_update_changes_nothing() {
    let t = Session::start().await;
    let before = t.post("clusters", with(sharded("SHARDED", &["a"]), json!({"mongoDBMajorVersion": "6.0"}))).await.ok();
    for (field, value) in [
        ("mongoDBMajorVersion", "8.0"),
        ("mongoDBMajorVersion", "5.0"),
        ("clusterType", "REPLICASET"),
        ("name", "other"),
    ] {
        t.patch("clusters/main", json!({field: value, "backupEnabled": true})).await.invalid(field);
    }
    assert_eq!(t.main().await, before);
    assert_eq!(t.patch("clusters/main", json!({"mongoDBMajorVersion": "7.0"})).await.ok()["mongoDBVersion"], "7.0.26");
    t.assert_conforms();
}
