//! Any chain of edits settles at what the last spec says, and then writes no more.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::backups::{daily, nightly};
use super::*;

const TIERS: [&str; 4] = ["M40", "M50", "M60", "M100"];
const ZONES: [(&str, &str); 3] = [("US", "US_EAST_1"), ("EU", "EU_WEST_1"), ("Asia", "AP_SOUTH_1")];

/// One spec, and what happens around it.
#[derive(Clone, Debug)]
struct Edit {
    spec: Value,
    retention_days: u32,
    /// The next edit comes after this many passes, however far they got.
    cut_short: Option<usize>,
    /// Atlas then scales as far up as it may.
    scales_up: bool,
}

fn regions() -> impl Strategy<Value = Vec<Value>> {
    let counts = || 0..3_u32;
    (select(&TIERS[..]), select(&TIERS[..]), counts(), counts(), any::<bool>()).prop_map(
        |(tier, analytics_tier, read_only, analytics, is_spread)| {
            let first = json!({
                "electableSpecs": nodes(tier, 3),
                "readOnlySpecs": nodes(tier, read_only),
                "analyticsSpecs": nodes(analytics_tier, analytics),
            });
            let second = merged(second_region(), json!({"electableSpecs": nodes(tier, 2)}));
            [region(first)].into_iter().chain(is_spread.then_some(second)).collect()
        },
    )
}

fn autoscaling() -> impl Strategy<Value = Value> {
    (subsequence(&TIERS[..], 2), any::<(bool, bool, Option<bool>)>()).prop_map(|(range, (enabled, down, disk))| {
        let switches = json!({"compute": {"enabled": enabled, "scaleDownEnabled": down}, "diskGB": {"enabled": disk}});
        merged(scaling(range[0], range[1]), switches)
    })
}

fn topology(type_: &'static str) -> impl Strategy<Value = Value> {
    let most_zones = if type_ == "GEOSHARDED" { ZONES.len() } else { 1 };
    let zones = subsequence(&ZONES[..], 1..=most_zones).prop_shuffle();
    let shards = vec((if type_ == "REPLICASET" { 1..2_u32 } else { 1..4 }, regions()), ZONES.len());
    (zones, shards, option::of(autoscaling()), option::of(autoscaling())).prop_map(
        move |(zones, shards, own, analytics)| {
            let entry = |((name, place), (count, mut regions)): (&(&str, &str), (u32, Vec<Value>))| {
                regions[0]["regionName"] = json!(place);
                json!({"zoneName": name, "numShards": count, "regionConfigs": regions})
            };
            let entries: Vec<_> = zones.iter().zip(shards).map(entry).collect();
            let spec = deployment(json!({"clusterType": type_, "replicationSpecs": entries}));
            with_regions(spec, json!({"autoScaling": own, "analyticsAutoScaling": analytics}))
        },
    )
}

fn edit(type_: &'static str) -> impl Strategy<Value = Edit> {
    let tags = || option::of(subsequence(vec![("a", "1"), ("b", "2")], 0..=2).prop_map(|entries| pairs(&entries)));
    let settings = (tags(), tags(), option::of(10..60_u32), any::<[Option<bool>; 5]>());
    let around = (1..4_u32, option::weighted(0.3, 1..4_usize), any::<[bool; 3]>());
    (topology(type_), settings, around).prop_map(
        move |(spec, settings, (retention_days, cut_short, [scales_up, mapped, managed]))| {
            let (tags, labels, disk, [backups, paused, protected, connector, scans]) = settings;
            let is_global = type_ == "GEOSHARDED";
            let mapping =
                json!([{"location": "DE", "zone": spec["deploymentSpec"]["replicationSpecs"][0]["zoneName"]}]);
            let namespace =
                json!([{"db": "shop", "collection": "orders", "customShardKey": "customer"}]);
            let cluster = json!({
                "tags": tags, "labels": labels, "diskSizeGB": disk, "backupEnabled": backups == Some(true), "paused": paused,
                "terminationProtectionEnabled": protected, "biConnector": {"enabled": connector},
                "customZoneMapping": (is_global && mapped).then_some(mapping),
                "managedNamespaces": (is_global && managed).then_some(namespace),
            });
            let schedule = (backups == Some(true)).then(|| json!({"name": "nightly"}));
            let spec =
                merged(with(spec, cluster), json!({"processArgs": {"noTableScan": scans}, "backupRef": schedule}));
            Edit { spec, retention_days, cut_short, scales_up }
        },
    )
}

/// Atlas can shard a cluster, and cannot undo that.
fn chain() -> impl Strategy<Value = Vec<Edit>> {
    let parts = (vec(edit("REPLICASET"), 0..3), vec(edit("SHARDED"), 0..3), vec(edit("GEOSHARDED"), 0..4));
    parts.prop_map(|(first, second, third)| [first, second, third].concat())
}

fn with_explicit_autoscaling(spec: Value) -> Value {
    let first = &spec["deploymentSpec"]["replicationSpecs"][0]["regionConfigs"][0];
    let explicit = |block: &str| {
        merged(json!({"compute": {"enabled": false}}), json!(first[block].as_object().cloned().unwrap_or_default()))
    };
    let switches =
        json!({"autoScaling": explicit("autoScaling"), "analyticsAutoScaling": explicit("analyticsAutoScaling")});
    with_regions(spec, switches)
}

async fn follow(rig: &mut Rig, Edit { mut spec, retention_days, cut_short, scales_up }: Edit) {
    rig.backup = nightly(json!({}), &[daily(retention_days)]);
    if let Some(passes) = cut_short {
        rig.set(spec);
        for _ in 0..passes {
            rig.pass().await;
            rig.atlas.advance().await;
        }
        return;
    }
    // The refusals that ask for the user's word get it.
    for _ in 0..5 {
        let Some(cause) = rig.attempt(spec.clone()).await.cause().cloned() else { break };
        if cause.message.contains("set paused to false") {
            rig.attempt(with(spec.clone(), json!({"paused": false}))).await;
        } else if cause.message.contains("one shard first") {
            let first = merged(spec["deploymentSpec"]["replicationSpecs"][0].clone(), json!({"numShards": 1}));
            // Autoscaling is spelt out, so that this step meets no refusal of its own.
            let one_shard =
                with_explicit_autoscaling(with(spec.clone(), json!({"replicationSpecs": [first], "paused": false})));
            assert_eq!(rig.attempt(one_shard).await, Outcome::Ready);
        } else {
            assert!(cause.message.contains("set compute.enabled to false"), "{cause:?}");
            spec = with_explicit_autoscaling(spec);
        }
    }
    assert_matches(rig, &spec["deploymentSpec"]);
    let scaling = rig.first_region()["autoScaling"].take();
    if let Some(largest) = scaling["compute"]["maxInstanceSize"].as_str().filter(|_| scales_up) {
        rig.autoscale(largest, rig.disk() + if scaling["diskGB"]["enabled"] == true { 100.0 } else { 0.0 });
    }
    rig.wait_minutes(600);
    assert_eq!(rig.apply(spec).await, []);
}

fn assert_matches(rig: &Rig, spec: &Value) {
    let cluster = rig.cluster();
    for switch in ["/backupEnabled", "/paused", "/terminationProtectionEnabled", "/biConnector/enabled"] {
        assert_eq!(cluster.pointer(switch), spec.pointer(switch).or(Some(&json!(false))), "{switch}");
    }
    for list in ["tags", "labels"] {
        assert_eq!(&cluster[list], spec.get(list).unwrap_or(&json!([])), "{list}");
    }
    assert!(spec["diskSizeGB"].as_f64().is_none_or(|asked| rig.disk() >= asked));
    let global = rig.atlas.get(&rig.path("/globalWrites")).unwrap();
    assert_eq!(global["customZoneMapping"]["DE"].is_null(), spec["customZoneMapping"].is_null());
    assert_eq!(global["managedNamespaces"][0]["customShardKey"], spec["managedNamespaces"][0]["customShardKey"]);

    let list = |value: &Value| value.as_array().unwrap().clone();
    let (shards, mut expected) = (list(&cluster["replicationSpecs"]), 0);
    for entry in list(&spec["replicationSpecs"]) {
        let of_zone: Vec<_> = shards.iter().filter(|shard| shard["zoneName"] == entry["zoneName"]).collect();
        assert_eq!(entry["numShards"], of_zone.len(), "{}", rig.remarks);
        expected += of_zone.len();
        for shard in of_zone {
            let (asked, present) = (list(&entry["regionConfigs"]), list(&shard["regionConfigs"]));
            assert_eq!(asked.len(), present.len(), "{}", rig.remarks);
            asked.iter().zip(&present).for_each(|(asked, present)| assert_region_matches(asked, present, &rig.remarks));
        }
    }
    assert_eq!(shards.len(), expected, "{}", rig.remarks);
}

fn assert_region_matches(asked: &Value, present: &Value, remarks: &str) {
    assert_eq!(asked["regionName"], present["regionName"]);
    for (nodes, block) in [
        ("electableSpecs", "autoScaling"),
        ("readOnlySpecs", "autoScaling"),
        ("analyticsSpecs", "analyticsAutoScaling"),
    ] {
        let (count, is_scaled) =
            (asked[nodes]["nodeCount"].as_u64().unwrap_or(0), asked[block]["compute"]["enabled"] == true);
        assert_eq!(present[nodes]["nodeCount"], count, "{nodes}");
        assert_eq!(present[block]["compute"]["enabled"] == true, is_scaled, "{block}");
        // A tier that autoscaling reached outlasts it, unless the spec lowers the tier or switches autoscaling off.
        let tier = present[nodes]["instanceSize"].as_str().unwrap();
        let is_left_alone = remarks.contains(&format!("instanceSize stays {tier}"));
        assert!(count == 0 || is_scaled || is_left_alone || asked[nodes]["instanceSize"] == tier, "{nodes}");
    }
}

#[test]
fn any_chain_of_edits_settles_and_then_writes_no_more() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let (first, projects) = (runtime.block_on(Rig::new()), Cell::new(0));
    let config = Config {
        cases: 48,
        max_shrink_iters: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let result = TestRunner::new(config).run(&chain(), |chain| {
        let mut rig = Rig::in_project(
            first.atlas.clone(),
            &first.api,
            &format!("chain-{}", projects.replace(projects.get() + 1)),
        );
        chain.into_iter().for_each(|edit| runtime.block_on(follow(&mut rig, edit)));
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}
