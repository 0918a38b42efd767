//! The planner and the client against the Atlas simulator, with no Kubernetes.

mod autoscaling;
mod backups;
mod chains;
mod checks;
mod doubts;
mod explicit_edits;
mod global_writes;
mod import;
mod losses;
mod progress;
mod recordings;
mod rig;
mod safety;
mod settings;
mod shared_tiers;
mod takeover;
mod topology;

use rig::*;
use serde_json::{Value, json};
use simulated_atlas::Fault;

use crate::lifecycle::{Outcome, Reason};
use crate::testing::from;

fn merged(mut base: Value, patch: Value) -> Value {
    json_patch::merge(&mut base, &patch);
    base
}

fn nodes(tier: &str, count: u32) -> Value {
    json!({"instanceSize": tier, "nodeCount": count})
}

/// Three M10 nodes in AWS `US_EAST_1`, but for these changes.
fn region(changes: Value) -> Value {
    let usual =
        json!({"providerName": "AWS", "regionName": "US_EAST_1", "priority": 7, "electableSpecs": nodes("M10", 3)});
    merged(usual, changes)
}

fn second_region() -> Value {
    region(json!({"providerName": "GCP", "regionName": "CENTRAL_US", "priority": 6, "electableSpecs": nodes("M10", 2)}))
}

fn zone(name: &str, region_name: &str, shards: u32) -> Value {
    json!({"zoneName": name, "numShards": shards, "regionConfigs": [region(json!({"regionName": region_name}))]})
}

fn deployment(cluster: Value) -> Value {
    json!({"projectRef": {"name": "shop"}, "deploymentSpec": merged(json!({"name": "main"}), cluster)})
}

fn in_regions(regions: &[Value]) -> Value {
    deployment(json!({"replicationSpecs": [{"regionConfigs": regions}]}))
}

fn replica_set() -> Value {
    in_regions(&[region(json!({}))])
}

fn sharded(shards: u32) -> Value {
    deployment(json!({"clusterType": "SHARDED", "replicationSpecs": [zone("Zone 1", "US_EAST_1", shards)]}))
}

/// The zones US and EU, of one shard each.
fn global() -> Value {
    let zones = [zone("US", "US_EAST_1", 1), zone("EU", "EU_WEST_1", 1)];
    deployment(json!({"clusterType": "GEOSHARDED", "replicationSpecs": zones}))
}

fn flex() -> Value {
    let place = json!({"backingProviderName": "AWS", "regionName": "US_EAST_1"});
    json!({"projectRef": {"name": "shop"}, "flexSpec": {"name": "main", "providerSettings": place}})
}

fn serverless() -> Value {
    let old = merged(flex()["flexSpec"].clone(), json!({"providerSettings": {"providerName": "SERVERLESS"}}));
    merged(flex(), json!({"flexSpec": null, "serverlessSpec": old}))
}

fn tenant(tier: &str) -> Value {
    in_regions(&[region(
        json!({"providerName": "TENANT", "backingProviderName": "AWS", "electableSpecs": nodes(tier, 3)}),
    )])
}

/// The spec with a merge patch laid over its `deploymentSpec`.
fn with(spec: Value, cluster: Value) -> Value {
    merged(spec, json!({"deploymentSpec": cluster}))
}

/// The spec with a merge patch laid over each region.
fn with_regions(mut spec: Value, patch: Value) -> Value {
    for shard in spec["deploymentSpec"]["replicationSpecs"].as_array_mut().unwrap() {
        shard["regionConfigs"].as_array_mut().unwrap().iter_mut().for_each(|region| json_patch::merge(region, &patch));
    }
    spec
}

fn scaling(min: &str, max: &str) -> Value {
    let compute = json!({"enabled": true, "scaleDownEnabled": true, "minInstanceSize": min, "maxInstanceSize": max});
    json!({"compute": compute, "diskGB": {"enabled": true}})
}

fn pairs(entries: &[(&str, &str)]) -> Value {
    entries.iter().map(|(key, value)| json!({"key": key, "value": value})).collect()
}

#[track_caller]
fn assert_held(outcome: &Outcome, reason: Reason, text: &str) {
    assert!(outcome.cause().is_some_and(|cause| cause.reason == reason && cause.message.contains(text)), "{outcome:?}");
}
