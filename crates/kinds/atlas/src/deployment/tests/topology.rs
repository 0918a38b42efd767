//! Shards, zones, regions and nodes.

use super::*;

#[tokio::test]
async fn a_count_of_shards_becomes_that_many_entries_with_one_disk_size() {
    let spec = with_regions(with(sharded(3), json!({"diskSizeGB": 30})), json!({"readOnlySpecs": nodes("M10", 1)}));
    let writes = Rig::new().await.apply(spec).await;
    let disk = json!({"diskSizeGB": 30.0});
    let sized = region(json!({"electableSpecs": disk, "readOnlySpecs": merged(nodes("M10", 1), disk.clone())}));
    let shard = json!({"zoneName": "Zone 1", "regionConfigs": [sized]});
    assert_eq!(writes[0].1["replicationSpecs"], json!([shard, shard, shard]));
}

#[tokio::test]
async fn a_replica_set_has_one_shard_whatever_the_count() {
    let rig = Rig::running(with(sharded(3), json!({"clusterType": "REPLICASET"}))).await;
    assert_eq!(rig.tiers().len(), 1);
}

#[tokio::test]
async fn shards_come_and_go_at_the_end() {
    let mut rig = Rig::running(replica_set()).await;
    let first = rig.of_shards("/id");
    rig.apply(sharded(1)).await;
    rig.apply(sharded(3)).await;
    let ids = rig.of_shards("/id");
    assert_eq!((ids.len(), &ids[..1], rig.was_destructive()), (3, &first[..], false));
    rig.apply(sharded(2)).await;
    assert_eq!((&rig.of_shards("/id")[..], rig.was_destructive()), (&ids[..2], true));
    let status = json!(rig.status().replica_sets);
    assert_eq!(status, json!([{"id": ids[0], "zoneName": "Zone 1"}, {"id": ids[1], "zoneName": "Zone 1"}]));
}

#[tokio::test]
async fn regions_are_matched_by_place_and_sent_by_priority() {
    let mut rig = Rig::running(in_regions(&[second_region(), region(json!({}))])).await;
    assert_eq!(rig.first_region()["regionName"], "US_EAST_1");
    assert_eq!(rig.apply(in_regions(&[region(json!({})), second_region()])).await, []);

    let swapped = [region(json!({"priority": 6})), merged(second_region(), json!({"priority": 7}))];
    rig.apply(in_regions(&swapped)).await;
    assert_eq!((rig.first_region()["providerName"].take(), rig.was_destructive()), (json!("GCP"), false));
    rig.apply(replica_set()).await;
    assert_eq!((rig.of_shards("/regionConfigs/1"), rig.was_destructive()), (vec![Value::Null], true));
}

#[tokio::test]
async fn nodes_that_are_set_to_none_go_and_those_of_others_stay() {
    let extra = json!({"readOnlySpecs": nodes("M10", 2), "analyticsSpecs": nodes("M20", 1)});
    let mut rig = Rig::running(with_regions(replica_set(), extra)).await;
    let counts = |rig: &Rig| ["readOnlySpecs", "analyticsSpecs"].map(|it| rig.first_region()[it]["nodeCount"].take());
    rig.apply(with_regions(
        replica_set(),
        json!({"readOnlySpecs": {"nodeCount": 0}, "analyticsSpecs": {"nodeCount": 0}}),
    ))
    .await;
    assert_eq!(counts(&rig), [0, 0]);

    rig.meddle_with_shards(|shards| shards[0]["regionConfigs"][0]["readOnlySpecs"]["nodeCount"] = json!(1));
    rig.apply(with_regions(replica_set(), json!({"electableSpecs": nodes("M30", 3)}))).await;
    assert_eq!((counts(&rig), rig.tiers()), ([json!(1), json!(0)], vec![json!("M30")]));
}

#[tokio::test]
async fn a_region_can_become_read_only() {
    let mut rig = Rig::running(in_regions(&[region(json!({})), second_region()])).await;
    let reading =
        merged(second_region(), json!({"priority": 0, "electableSpecs": null, "readOnlySpecs": nodes("M10", 2)}));
    rig.apply(in_regions(&[region(json!({})), reading])).await;
    assert_eq!(rig.of_shards("/regionConfigs/1/electableSpecs/nodeCount"), [0]);
}

#[tokio::test]
async fn provisioned_disks_survive_a_change_of_tier() {
    let provisioned = json!({"electableSpecs": {"ebsVolumeType": "PROVISIONED", "diskIOPS": 5000}});
    let mut rig = Rig::running(with_regions(replica_set(), provisioned)).await;
    rig.apply(with_regions(replica_set(), json!({"electableSpecs": nodes("M40", 3)}))).await;
    let hardware = rig.first_region()["electableSpecs"].take();
    assert_eq!((&hardware["ebsVolumeType"], &hardware["diskIOPS"]), (&json!("PROVISIONED"), &json!(5000)));
}

#[tokio::test]
async fn speed_that_was_chosen_in_atlas_survives_a_change_of_tier() {
    for (cloud, place, [small, large], volume) in [
        ("AWS", "US_EAST_1", ["M30_GEN_2", "M40_GEN_2"], Some("STANDARD")),
        ("AWS", "US_EAST_1", ["M30_GEN_2", "M40_GEN_2"], Some("HIGH_PERFORMANCE")),
        ("AZURE", "US_EAST_2", ["M40", "M50"], None),
    ] {
        let sized = |tier| {
            in_regions(&[region(json!({"providerName": cloud, "regionName": place, "electableSpecs": nodes(tier, 3)}))])
        };
        let mut rig = Rig::running(sized(small)).await;
        let chosen = json!({"electableSpecs": {"diskIOPS": 9000, "ebsVolumeType": volume}});
        rig.meddle_with_shards(|shards| json_patch::merge(&mut shards[0]["regionConfigs"][0], &chosen));
        rig.apply(sized(large)).await;
        assert_eq!(rig.first_region()["electableSpecs"]["diskIOPS"], 9000, "{cloud} {volume:?}");
    }
}

#[tokio::test]
async fn speed_that_atlas_derived_is_not_sent_where_it_cannot_be_chosen() {
    let azure = json!({"providerName": "AZURE", "regionName": "US_EAST_2"});
    for regions in [vec![region(azure.clone())], vec![region(json!({})), merged(second_region(), azure)]] {
        let mut rig = Rig::running(in_regions(&regions)).await;
        let writes = rig.apply(with_regions(in_regions(&regions), json!({"readOnlySpecs": nodes("M10", 1)}))).await;
        assert!(!writes[0].1.to_string().contains("diskIOPS"), "{writes:?}");
    }
}

#[tokio::test]
async fn the_plan_shows_that_a_larger_disk_gets_a_new_speed() {
    let mut rig = Rig::running(replica_set()).await;
    rig.apply(with(replica_set(), json!({"diskSizeGB": 50}))).await;
    let speed = rig.taken[0].changes.iter().find(|change| change.path.ends_with("diskIOPS")).unwrap();
    assert_eq!(speed.to, hawser_engine::Shown::NotYetKnown);
}

#[test]
fn what_atlas_fills_in_is_no_difference() {
    let spec = in_regions(&[region(json!({"providerName": "GCP", "readOnlySpecs": nodes("M30", 0)}))]);
    let disk = json!({"diskIOPS": 750, "diskSizeGB": 25.0, "diskThroughput": 125, "ebsVolumeType": "STANDARD"});
    let filled = json!({
        "providerName": "GCP", "electableSpecs": disk, "analyticsSpecs": nodes("M10", 0), "readOnlySpecs": null,
        "effectiveElectableSpecs": nodes("M20", 3), "autoScaling": {"compute": {"enabled": false}}, "novelty": 1,
    });
    let shard = json!({"id": "1", "zoneId": "2", "zoneName": "Any", "regionConfigs": [region(filled)]});
    let cluster = json!({"name": "main", "stateName": "IDLE", "tags": null, "replicationSpecs": [shard]});
    assert_eq!(Case::new(spec).plan_for(cluster), Outcome::Ready.into());
}

#[tokio::test]
async fn a_disk_below_the_smallest_settles() {
    assert_eq!(Rig::running(with(replica_set(), json!({"diskSizeGB": 4}))).await.disk(), 10.0);
}

fn zoned(zones: &[Value]) -> Value {
    with(global(), json!({"replicationSpecs": zones}))
}

#[tokio::test]
async fn zones_keep_their_shards_when_reordered_renamed_added_or_removed() {
    let mut rig = Rig::running(global()).await;
    let ids = rig.of_shards("/id");
    let (america, europe) = (zone("America", "US_EAST_1", 1), zone("EU", "EU_WEST_1", 1));
    assert_eq!(rig.apply(zoned(&[europe.clone(), zone("US", "US_EAST_1", 1)])).await, []);

    rig.apply(zoned(&[zone("Asia", "AP_SOUTH_1", 2), europe.clone(), america])).await;
    assert_eq!(rig.of_shards("/zoneName"), ["America", "EU", "Asia", "Asia"]);
    assert_eq!((&rig.of_shards("/id")[..2], rig.was_destructive()), (&ids[..], false));

    rig.apply(zoned(&[europe])).await;
    assert_eq!((&rig.of_shards("/id")[..], rig.was_destructive()), (&ids[1..], true));
}

#[tokio::test]
async fn unnamed_zones_are_numbered_around_the_named_ones() {
    let rig =
        Rig::running(zoned(&[zone("", "US_EAST_1", 2), zone("Zone 1", "EU_WEST_1", 0), zone("", "US_WEST_2", 1)]))
            .await;
    assert_eq!(rig.of_shards("/zoneName"), ["Zone 2", "Zone 2", "Zone 1", "Zone 3"]);
}

#[tokio::test]
async fn a_spec_with_no_topology_is_refused_by_atlas_and_harms_nothing() {
    let mut rig = Rig::new().await;
    for spec in [deployment(json!({})), deployment(json!({"replicationSpecs": [{}]}))] {
        assert_held(&rig.attempt(spec).await, Reason::DeploymentNotCreatedInAtlas, "MISSING_ATTRIBUTE");
    }
    rig.apply(replica_set()).await;
}
