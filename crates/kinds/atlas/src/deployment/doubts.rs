//! Shapes that Atlas will probably refuse. They are only warnings, since Atlas's rules and lists change.

use hawser_engine::{Faults, Invalid};

use super::catalog::{self, is_nvme, size_number};
use super::{Target, process_args, target};
use crate::api::{AutoScaling, Cloud, ClusterSpec, DeploymentSpec, FlexPlace, HardwareSpec, Provider, RegionConfig};

const CLUSTER: &str = "spec.deploymentSpec";
const CLOUDS: [Cloud; 3] = [Cloud::Aws, Cloud::Azure, Cloud::Gcp];
const FIRST_PRIORITY: i64 = 7;
const MOST_NODES: i64 = 50;

pub fn doubts(spec: &DeploymentSpec) -> Vec<Invalid> {
    let mut doubts = Faults::default();
    if let Some(flex) = &spec.flex_spec {
        let FlexPlace { backing_provider_name: cloud, region_name } = &flex.provider_settings;
        check_region_name(&mut doubts, "spec.flexSpec.providerSettings", *cloud, region_name);
    }
    if let Some(place) = spec.serverless_spec.as_ref().map(|serverless| &serverless.provider_settings)
        && let (Some(cloud), Some(name)) = (place.backing_provider_name, &place.region_name)
    {
        check_region_name(&mut doubts, "spec.serverlessSpec.providerSettings", cloud, name);
    }
    let Some(cluster) = &spec.deployment_spec else { return doubts.0 };
    let is_dedicated = matches!(Target::of(spec), Some(Target::Dedicated(_)));
    for (index, shard) in cluster.replication_specs.iter().enumerate() {
        let path = format!("{CLUSTER}.replicationSpecs[{index}].regionConfigs");
        for (index, region) in shard.region_configs.iter().enumerate() {
            check_region(&mut doubts, &format!("{path}[{index}]"), region);
        }
        if is_dedicated {
            check_elections(&mut doubts, &path, &shard.region_configs);
            check_common_tiers(&mut doubts, &path, &shard.region_configs);
        }
    }
    if is_dedicated {
        check_features(&mut doubts, spec, cluster);
    }
    doubts.0
}

fn check_region(doubts: &mut Faults, path: &str, region: &RegionConfig) {
    let own_cloud = region.provider_name.and_then(Provider::cloud);
    if let (Some(cloud), Some(name)) = (own_cloud.or(region.backing_provider_name), &region.region_name) {
        check_region_name(doubts, path, cloud, name);
    }
    let Some(cloud) = own_cloud else {
        let is_tenant = region.provider_name == Some(Provider::Tenant);
        if is_tenant && region.electable_size().is_some_and(|tier| !is_shared(tier)) {
            let problem = "TENANT has only M0, M2 and M5; for a dedicated tier, name the cloud in providerName";
            doubts.add(format!("{path}.electableSpecs.instanceSize"), problem);
        }
        return;
    };
    for (field, nodes) in region.nodes() {
        check_hardware(doubts, &format!("{path}.{field}"), cloud, nodes);
    }
    if let Some(scaling) = &region.auto_scaling {
        check_scaling(doubts, &format!("{path}.autoScaling.compute"), cloud, scaling, region.electable_size());
    }
    if let Some(scaling) = &region.analytics_auto_scaling {
        let tier = region.analytics_specs.as_ref().and_then(|nodes| nodes.instance_size.as_deref());
        check_scaling(doubts, &format!("{path}.analyticsAutoScaling.compute"), cloud, scaling, tier);
    }
}

fn check_region_name(doubts: &mut Faults, path: &str, cloud: Cloud, name: &str) {
    let has = |cloud: Cloud| catalog::regions(cloud).any(|known| known == name);
    if has(cloud) {
        return;
    }
    let hint = match CLOUDS.into_iter().find(|other| has(*other)) {
        Some(other) => format!("; it is a region of {}", other.as_str()),
        None => suggestion(atlas_spelling(cloud, name).or_else(|| nearest(name, catalog::regions(cloud)))),
    };
    let problem = format!("{name:?} is not a known Atlas region of {}{hint}", cloud.as_str());
    doubts.add(format!("{path}.regionName"), problem);
}

/// Returns whether the tier is known.
fn check_tier(doubts: &mut Faults, path: String, cloud: Cloud, tier: &str) -> bool {
    let has = |cloud: Cloud| catalog::tiers(cloud).any(|known| known == tier);
    if has(cloud) {
        return true;
    }
    if is_shared(tier) {
        doubts.add(path, format!("{tier} needs providerName TENANT, with the cloud in backingProviderName"));
    } else if CLOUDS.into_iter().any(has) {
        doubts.add(path, format!("{tier} is not a known tier on {}", cloud.as_str()));
    } else {
        let hint = suggestion(nearest(&tier.replace(['O', 'o'], "0"), catalog::tiers(cloud)));
        doubts.add(path, format!("{tier:?} is not a known tier{hint}"));
    }
    false
}

fn check_hardware(doubts: &mut Faults, path: &str, cloud: Cloud, nodes: &HardwareSpec) {
    let is_out_of_range = nodes.node_count.is_some_and(|count| !(0..=MOST_NODES).contains(&count));
    doubts.when(is_out_of_range, format!("{path}.nodeCount"), format!("must be from 0 to {MOST_NODES}"));
    let Some(tier) = nodes.instance_size.as_deref() else { return };
    if !check_tier(doubts, format!("{path}.instanceSize"), cloud, tier) {
        return;
    }
    let is_provisioned = nodes.ebs_volume_type.as_deref() == Some("PROVISIONED");
    if cloud == Cloud::Aws && is_provisioned && size_number(tier) < Some(30) {
        let problem = format!("PROVISIONED needs M30 or larger, and the tier is {tier}");
        doubts.add(format!("{path}.ebsVolumeType"), problem);
    }
    if cloud == Cloud::Azure && nodes.disk_iops > Some(0) && size_number(tier) < Some(40) {
        doubts.add(format!("{path}.diskIOPS"), format!("on AZURE it needs M40 or larger, and the tier is {tier}"));
    }
}

fn check_scaling(doubts: &mut Faults, path: &str, cloud: Cloud, scaling: &AutoScaling, tier: Option<&str>) {
    let Some(compute) = scaling.compute.as_ref().filter(|compute| compute.enabled == Some(true)) else { return };
    if tier.is_some_and(is_nvme) {
        doubts.add(format!("{path}.enabled"), "Atlas does not autoscale an NVMe tier");
        return;
    }
    let mut bound = |field: &str, bound: &Option<String>, needed_by: &str| {
        doubts.when(bound.is_none(), format!("{path}.{field}"), format!("{needed_by} needs it"));
        let bound = bound.as_deref()?;
        if check_tier(doubts, format!("{path}.{field}"), cloud, bound) { size_number(bound) } else { None }
    };
    let most = bound("maxInstanceSize", &compute.max_instance_size, "compute autoscaling");
    if compute.scale_down_enabled == Some(true) {
        let least = bound("minInstanceSize", &compute.min_instance_size, "scaleDownEnabled");
        let is_reversed = most.is_some() && least > most;
        doubts.when(is_reversed, format!("{path}.minInstanceSize"), "is larger than maxInstanceSize");
    }
}

fn check_elections(doubts: &mut Faults, path: &str, regions: &[RegionConfig]) {
    let voters = |region: &RegionConfig| region.electable_specs.as_ref().map_or(Some(0), |nodes| nodes.node_count);
    // A count that is left out is Atlas's, so nothing is known of the total.
    let Some(counts) = regions.iter().map(voters).collect::<Option<Vec<_>>>() else { return };
    let total = counts.iter().copied().fold(0, i64::saturating_add);
    if !regions.is_empty() && !matches!(total, 3 | 5 | 7) {
        doubts.add(path, format!("has {total} electable nodes, and a shard needs 3, 5 or 7"));
    }
    let voting = counts.iter().filter(|count| **count > 0).count();
    let mut free: Vec<_> = (1..=FIRST_PRIORITY).rev().take(voting).collect();
    let expected = free.iter().map(i64::to_string).collect::<Vec<_>>().join(", ");
    for (index, (region, count)) in regions.iter().zip(counts).enumerate() {
        let (Some(priority), 1..) = (region.priority, count) else { continue };
        if free.contains(&priority) {
            free.retain(|other| *other != priority);
        } else {
            let problem = format!("is {priority}, and the regions with electable nodes must have {expected}");
            doubts.add(format!("{path}[{index}].priority"), problem);
        }
    }
}

/// A shard has one tier for its electable and read-only nodes, and one for its analytics nodes.
fn check_common_tiers(doubts: &mut Faults, path: &str, regions: &[RegionConfig]) {
    let mut operational = None;
    let mut analytics = None;
    for (index, region) in regions.iter().enumerate() {
        for (field, nodes) in region.nodes().filter(|(_, nodes)| nodes.node_count != Some(0)) {
            let Some(tier) = nodes.instance_size.as_deref() else { continue };
            let first = if field == "analyticsSpecs" { &mut analytics } else { &mut operational };
            let first = *first.get_or_insert(tier);
            if first != tier {
                let problem = format!("is {tier}, and must be {first} like the shard's other such nodes");
                doubts.add(format!("{path}[{index}].{field}.instanceSize"), problem);
            }
        }
    }
}

fn check_features(doubts: &mut Faults, spec: &DeploymentSpec, cluster: &ClusterSpec) {
    let backups = format!("{CLUSTER}.backupEnabled");
    if cluster.backup_enabled != Some(true) {
        if target::regions(cluster).filter_map(RegionConfig::electable_size).any(is_nvme) {
            doubts.add(backups, "an NVMe tier needs it to be true");
        } else if cluster.pit_enabled == Some(true) {
            doubts.add(backups, "pitEnabled needs it to be true");
        }
    }
    let grows_disk = |region: &RegionConfig| region.auto_scaling.as_ref()?.disk.as_ref()?.enabled;
    let retention = process_args::of(spec).and_then(|args| args.oplog_min_retention_hours);
    if retention > Some(0.0) && target::regions(cluster).find_map(grows_disk) == Some(false) {
        doubts.add("spec.processArgs.oplogMinRetentionHours", "needs autoScaling.diskGB.enabled");
    }
}

fn is_shared(tier: &str) -> bool {
    matches!(tier, "M0" | "M2" | "M5")
}

fn suggestion(name: Option<&str>) -> String {
    name.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// Atlas's name for a region that is written as its cloud writes it, like `us-east-1`, `europe-west1` or `eastus2`.
fn atlas_spelling(cloud: Cloud, name: &str) -> Option<&'static str> {
    const RENAMED_ON_GCP: [(&str, &str); 7] = [
        ("us-central1", "CENTRAL_US"),
        ("us-east1", "EASTERN_US"),
        ("us-west1", "WESTERN_US"),
        ("europe-west1", "WESTERN_EUROPE"),
        ("asia-east1", "EASTERN_ASIA_PACIFIC"),
        ("asia-northeast1", "NORTHEASTERN_ASIA_PACIFIC"),
        ("asia-southeast1", "SOUTHEASTERN_ASIA_PACIFIC"),
    ];
    if let Some((_, renamed)) = RENAMED_ON_GCP.iter().find(|(own, _)| cloud == Cloud::Gcp && *own == name) {
        return Some(renamed);
    }
    // Azure puts the same words in another order.
    let written = name.to_uppercase().replace(['-', '_', ' '], "");
    catalog::regions(cloud).find(|known| {
        let rest = known
            .split('_')
            .try_fold(written.clone(), |rest, word| rest.contains(word).then(|| rest.replacen(word, "", 1)));
        rest.is_some_and(|rest| rest.is_empty())
    })
}

/// The known name that is at most two slips of the hand away.
fn nearest(name: &str, known: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    let name = name.to_uppercase();
    let distances = known.map(|known| (strsim::osa_distance(&name, known), known));
    distances.filter(|(slips, _)| *slips <= 2).min().map(|(_, known)| known)
}
