//! What Atlas has scaled stays scaled.

use super::*;

fn scaled(spec: Value, min: &str, max: &str) -> Value {
    with_regions(with(spec, json!({"diskSizeGB": 20})), json!({"autoScaling": scaling(min, max)}))
}

#[tokio::test]
async fn neither_a_check_nor_another_edit_undoes_autoscaling() {
    let spec = scaled(replica_set(), "M10", "M200");
    let mut rig = Rig::running(spec.clone()).await;
    rig.autoscale("M100", 120.0);
    assert_eq!(rig.apply(spec.clone()).await, []);

    rig.apply(with_regions(spec, json!({"electableSpecs": nodes("M10", 5), "readOnlySpecs": nodes("M10", 1)}))).await;
    assert_eq!(rig.first_region()["readOnlySpecs"]["instanceSize"], "M100");
    assert_eq!(
        (rig.tiers(), rig.disk(), rig.was_destructive(), &*rig.remarks),
        (vec![json!("M100")], 120.0, false, "")
    );
    assert!(rig.atlas.requests().iter().flat_map(|it| &it.headers).all(|(name, _)| !name.starts_with("use-effective")));
}

#[tokio::test]
async fn each_shard_keeps_its_own_tier_within_the_range() {
    let mut rig = Rig::running(scaled(sharded(2), "M10", "M200")).await;
    rig.meddle_with_shards(|shards| shards[1]["regionConfigs"][0]["electableSpecs"]["instanceSize"] = json!("M100"));
    rig.apply(scaled(sharded(3), "M10", "M200")).await;
    assert_eq!(rig.tiers(), ["M10", "M100", "M100"]);
    rig.apply(scaled(sharded(3), "M30", "M200")).await;
    assert_eq!(rig.tiers(), ["M30", "M100", "M100"]);
    rig.apply(scaled(sharded(3), "M30", "M60")).await;
    assert_eq!(rig.tiers(), ["M30", "M60", "M60"]);
}

#[tokio::test]
async fn analytics_nodes_follow_their_own_autoscaling() {
    let analysing = |min| {
        with_regions(
            replica_set(),
            json!({"analyticsSpecs": nodes("M10", 1), "analyticsAutoScaling": scaling(min, "M60")}),
        )
    };
    let mut rig = Rig::running(analysing("M10")).await;
    rig.atlas.autoscale_analytics_tier(rig.project(), "main", "M30").unwrap();
    assert_eq!(rig.apply(analysing("M10")).await, []);
    rig.apply(analysing("M40")).await;
    assert_eq!(
        (rig.first_region()["analyticsSpecs"]["instanceSize"].take(), rig.tiers()),
        (json!("M40"), vec![json!("M10")])
    );
}

#[tokio::test]
async fn a_bound_without_effect_is_not_sent() {
    let compute = |switches: Value| {
        with_regions(scaled(replica_set(), "M10", "M40"), json!({"autoScaling": {"compute": switches}}))
    };
    let mut rig = Rig::running(compute(json!({}))).await;
    for (switches, sent) in [
        (
            json!({"scaleDownEnabled": false}),
            json!({"enabled": true, "scaleDownEnabled": false, "maxInstanceSize": "M40"}),
        ),
        (json!({"enabled": false}), json!({"enabled": false, "scaleDownEnabled": false})),
    ] {
        let writes = rig.apply(compute(switches)).await;
        assert_eq!(writes[0].1["replicationSpecs"][0]["regionConfigs"][0]["autoScaling"]["compute"], sent);
    }
}

#[tokio::test]
async fn disk_autoscaling_is_not_sent_unless_it_is_set() {
    let spec = with_regions(scaled(replica_set(), "M10", "M40"), json!({"autoScaling": {"diskGB": null}}));
    let writes = Rig::new().await.apply(spec).await;
    assert_eq!(writes[0].1["replicationSpecs"][0]["regionConfigs"][0]["autoScaling"]["diskGB"], Value::Null);
}

#[tokio::test]
async fn an_edited_disk_size_is_applied_once_and_is_a_floor_again() {
    let sized = |gigabytes: u32| with(scaled(replica_set(), "M10", "M40"), json!({"diskSizeGB": gigabytes}));
    let mut rig = Rig::running(sized(20)).await;
    rig.apply(sized(60)).await;
    assert_eq!((rig.disk(), rig.was_destructive()), (60.0, false));

    rig.set(sized(40));
    rig.pass().await;
    assert_eq!((rig.disk(), rig.was_destructive()), (40.0, true));
    rig.autoscale("M10", 55.0);
    assert_eq!((rig.settle().await, rig.disk()), (Outcome::Ready, 55.0));
}

#[tokio::test]
async fn dropped_compute_autoscaling_goes_off_once() {
    let mut rig = Rig::running(scaled(replica_set(), "M10", "M40")).await;
    rig.apply(replica_set()).await;
    let off = json!({"compute": {"enabled": false, "scaleDownEnabled": false}, "diskGB": {"enabled": true}});
    assert_eq!(rig.first_region()["autoScaling"], off);

    rig.meddle_with_shards(|shards| shards[0]["regionConfigs"][0]["autoScaling"] = scaling("M10", "M40"));
    rig.autoscale("M30", 50.0);
    assert_eq!(rig.apply(replica_set()).await, []);
}

#[tokio::test]
async fn an_edit_of_an_autoscaled_tier_is_named_until_the_cluster_has_that_tier() {
    let asking = |tier| with_regions(scaled(replica_set(), "M30", "M40"), json!({"electableSpecs": nodes(tier, 3)}));
    let mut rig = Rig::running(asking("M30")).await;
    assert_eq!(rig.apply(asking("M40")).await, []);
    assert!(rig.remarks.contains("instanceSize M40 is not applied, because autoscaling"), "{}", rig.remarks);
    rig.autoscale("M40", 20.0);
    assert_eq!((rig.apply(asking("M40")).await, &*rig.remarks), (vec![], ""));
}

#[tokio::test]
async fn the_tier_and_bounds_that_a_growing_disk_has_raised_stay() {
    let only_disk = with_regions(replica_set(), json!({"autoScaling": {"diskGB": {"enabled": true}}}));
    for (spec, remark) in [
        (scaled(replica_set(), "M10", "M40"), "minInstanceSize stays M30"),
        (scaled(replica_set(), "M10", "M20"), "maxInstanceSize stays M30"),
        (only_disk, "instanceSize stays M30"),
    ] {
        let mut rig = Rig::running(spec.clone()).await;
        rig.atlas.autoscale_disk(rig.project(), "main", 300.0).unwrap();
        assert_eq!(rig.apply(spec.clone()).await, []);
        assert!(rig.remarks.contains(remark), "{}", rig.remarks);
        rig.apply(with_regions(spec, json!({"electableSpecs": {"nodeCount": 5}}))).await;
        assert_eq!((rig.tiers(), rig.disk()), (vec![json!("M30")], 300.0));
        rig.apply(scaled(replica_set(), "M30", "M50")).await;
        assert_eq!((rig.first_region()["autoScaling"].take(), &*rig.remarks), (scaling("M30", "M50"), ""));
    }
}

#[tokio::test]
async fn bounds_of_another_class_take_the_tier_along() {
    let ranging =
        |least, most| with_regions(scaled(replica_set(), least, most), json!({"electableSpecs": nodes(least, 3)}));
    let mut rig = Rig::running(ranging("M40", "M60")).await;
    rig.autoscale("M50", 20.0);
    rig.apply(ranging("R40", "R60")).await;
    assert_eq!((rig.tiers(), rig.was_destructive()), (vec![json!("R50")], true));
}
