//! What `hawser import` makes of a cluster is tidy, and adopts it with no write and no remark.

use super::*;
use crate::import::{Import, read_parts};
use crate::lifecycle::BackupSpec;

/// A cluster `main` that somebody has made with this request.
async fn made_by_hand(collection: &str, request: Value) -> Rig {
    let rig = Rig::new().await;
    rig.atlas
        .post(&format!("groups/{}/{collection}", rig.project()), merged(json!({"name": "main"}), request))
        .unwrap();
    rig
}

async fn with_shards(cluster_type: &str, shards: Value, settings: Value) -> Rig {
    made_by_hand("clusters", merged(json!({"clusterType": cluster_type, "replicationSpecs": shards}), settings)).await
}

async fn with_backups() -> Rig {
    let settings = json!({"backupEnabled": true, "pitEnabled": true});
    with_shards("REPLICASET", json!([{"regionConfigs": [region(json!({}))]}]), settings).await
}

/// Imports the project, and lets the deployment adopt its cluster. Returns its spec, less the project and a default.
async fn adopted(rig: &mut Rig) -> (Value, Import) {
    let mut import = Import::default();
    import.project_name = "shop".to_owned();
    read_parts(&mut import, &rig.api).await;
    assert_eq!(import.unread, [""; 0]);
    let spec_of = |kind: &str| import.objects.iter().find(|it| it["kind"] == kind).map(|it| it["spec"].clone());
    if let Some((schedule, mut policy)) = spec_of("AtlasBackupSchedule").zip(spec_of("AtlasBackupPolicy")) {
        // As the API server fills in the CRD's defaults.
        let mut schedule = merged(json!({"restoreWindowDays": 1}), schedule);
        for copy in schedule["copySettings"].as_array_mut().into_iter().flatten() {
            *copy = merged(json!({"cloudProvider": "AWS"}), copy.take());
        }
        rig.backup = Ok(BackupSpec { schedule: from(schedule), items: from(policy["items"].take()) });
    }
    let spec = spec_of("AtlasDeployment").unwrap();
    assert_eq!(rig.apply(spec.clone()).await, [], "{spec:#}");
    assert_eq!(rig.remarks, "", "{spec:#}");
    assert_eq!(crate::deployment::doubts::doubts(&from(spec.clone())), []);
    (spec, import)
}

fn unprotected(spec: Value) -> Value {
    with(spec, json!({"terminationProtectionEnabled": false}))
}

#[tokio::test]
async fn a_plain_cluster_of_each_tier_states_nothing_that_atlas_filled_in() {
    let free = with_regions(tenant("M0"), json!({"electableSpecs": {"nodeCount": null}}));
    for (tier, expected) in [
        ("M10", unprotected(with(replica_set(), json!({"mongoDBMajorVersion": "8.0"})))),
        ("M0", unprotected(free)),
        ("FLEX", merged(flex(), json!({"flexSpec": {"terminationProtectionEnabled": false}}))),
    ] {
        let mut rig = Rig::new().await;
        rig.atlas.seed_cluster(rig.project(), "main", tier).unwrap();
        let (spec, import) = adopted(&mut rig).await;
        assert_eq!((spec, import.unexpressed), (expected, Vec::new()));
    }
}

#[tokio::test]
async fn what_somebody_chose_is_stated_or_named() {
    let disks = json!({"diskSizeGB": 100, "diskIOPS": 4000, "ebsVolumeType": "PROVISIONED"});
    let electable = merged(nodes("M30", 3), disks);
    let first = region(json!({"electableSpecs": electable, "autoScaling": scaling("M30", "M50")}));
    let settings = json!({
        "biConnector": {"enabled": true}, "redactClientLogData": true, "versionReleaseSystem": "CONTINUOUS",
        "tags": pairs(&[("owner", "https://shop.example/")]), "terminationProtectionEnabled": true,
    });
    let mut rig = with_shards("REPLICASET", json!([{"regionConfigs": [first]}]), settings).await;
    let arguments = json!({"javascriptEnabled": false, "oplogMinRetentionHours": 1.5, "defaultMaxTimeMS": 65});
    rig.atlas.patch(&rig.path("/processArgs"), arguments).unwrap();
    rig.meddle(json!({"paused": true}));

    let (spec, Import { unexpressed, .. }) = adopted(&mut rig).await;
    let stated = json!({
        "diskSizeGB": 100, "biConnector": {"enabled": true}, "versionReleaseSystem": "CONTINUOUS", "paused": true,
        "terminationProtectionEnabled": true,
    });
    let expected = with(in_regions(&[merged(first, json!({"electableSpecs": {"diskSizeGB": null}}))]), stated);
    let arguments = json!({"processArgs": {"javascriptEnabled": false, "oplogMinRetentionHours": "1.5"}});
    assert_eq!(spec, merged(expected, arguments));
    assert!(unexpressed[0].starts_with("the tags of cluster main, since"), "{unexpressed:?}");
    assert!(unexpressed[1].ends_with("defaultMaxTimeMS: 65, redactClientLogData: true"), "{unexpressed:?}");
}

#[tokio::test]
async fn shards_that_are_alike_are_counted_and_others_have_entries_of_their_own() {
    let shard =
        |tier| json!({"zoneName": "Zone 1", "regionConfigs": [region(json!({"electableSpecs": nodes(tier, 3)}))]});
    let mut rig = with_shards("SHARDED", json!([shard("M30"), shard("M30"), shard("M40")]), json!({})).await;
    let (spec, _) = adopted(&mut rig).await;
    let expected = json!([merged(shard("M30"), json!({"numShards": 2})), shard("M40")]);
    assert_eq!(spec["deploymentSpec"]["replicationSpecs"], expected);
}

#[tokio::test]
async fn a_global_cluster_has_its_zones_by_name() {
    let shard = |name, place| merged(zone(name, place, 1), json!({"numShards": null}));
    let shards = json!([shard("US", "US_EAST_1"), shard("EU", "EU_WEST_1"), shard("US", "US_EAST_1")]);
    let mut rig = with_shards("GEOSHARDED", shards, json!({})).await;
    let mappings = json!([{"location": "NO", "zone": "EU"}]);
    let namespace = json!({"db": "shop", "collection": "orders", "customShardKey": "id", "isShardKeyUnique": true});
    rig.atlas.post(&rig.path("/globalWrites/customZoneMapping"), json!({"customZoneMappings": mappings})).unwrap();
    rig.atlas.post(&rig.path("/globalWrites/managedNamespaces"), namespace.clone()).unwrap();
    let (spec, _) = adopted(&mut rig).await;
    assert_eq!(spec["deploymentSpec"]["customZoneMapping"], mappings);
    assert_eq!(spec["deploymentSpec"]["managedNamespaces"], json!([namespace]));
}

#[tokio::test]
async fn a_backup_schedule_is_imported_whole_or_not_at_all() {
    let mut rig = with_backups().await;
    let (spec, import) = adopted(&mut rig).await;
    assert!(spec["backupRef"].is_null() && import.notes[0].contains("17:24 UTC"), "{:?}", import.notes);

    let copying = async |what: Value| {
        let rig = with_backups().await;
        let place = json!({"cloudProvider": "AWS", "regionName": "US_WEST_2", "zoneId": rig.of_shards("/zoneId")[0]});
        rig.atlas.patch(&rig.path("/backup/schedule"), json!({"copySettings": [merged(place, what)]})).unwrap();
        rig
    };
    let (spec, import) = adopted(&mut copying(json!({"frequencies": ["DAILY"], "shouldCopyOplogs": true})).await).await;
    assert_eq!(spec["backupRef"], json!({"name": "shop-main"}));
    let schedule = &import.objects.iter().find(|it| it["kind"] == "AtlasBackupSchedule").unwrap()["spec"];
    let copies = json!([{"regionName": "US_WEST_2", "frequencies": ["DAILY"], "shouldCopyOplogs": true}]);
    assert_eq!((&schedule["copySettings"], &schedule["restoreWindowDays"]), (&copies, &json!(7)));

    let (spec, import) = adopted(&mut copying(json!({"lastNumberOfSnapshots": 3})).await).await;
    assert!(spec["backupRef"].is_null() && import.unexpressed[0].starts_with("the backup schedule of cluster main"));
}
