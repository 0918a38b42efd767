//! Faults that the schemas let through, in a deployment and in its backup schedule and policy.

use hawser_engine::{Faults, Invalid};

use super::topology::comparable_scaling;
use super::{Deployment, process_args, target};
use crate::api::{ClusterSpec, ClusterType, PolicySpec, Provider, RegionConfig, ScheduleSpec};
use crate::lifecycle::Decoded;

/// Far more than Atlas allows, and few enough to plan.
const MOST_SHARDS: i64 = 200;
/// A shard has at most 50 nodes.
const MOST_REGIONS: usize = 50;
/// Far more series and copies than a cluster has, and few enough to compare one list with another.
const MOST_BACKUP_ITEMS: usize = 100;

pub fn check(view: &Decoded<Deployment>) -> Vec<Invalid> {
    let spec = view.spec;
    if target::forms(spec).count() != 1 {
        return vec![Invalid::new("spec", "set exactly one of deploymentSpec, flexSpec and serverlessSpec")];
    }
    let form = match (&spec.flex_spec, &spec.serverless_spec) {
        (Some(_), _) => "spec.flexSpec",
        (_, Some(_)) => "spec.serverlessSpec",
        _ => "spec.deploymentSpec",
    };
    let mut faults = Faults::default();
    let name_path = format!("{form}.name");
    match (target::cluster_name(spec), target::name_in_atlas(view)) {
        (Some(name), Some(used)) => faults.when(name != used, name_path, format!("cannot change from {used:?}")),
        _ => faults.add(name_path, "must be set"),
    }
    faults.unique(format!("{form}.tags"), target::tags(spec).into_iter().flatten().map(|tag| tag.key));
    if let Some(place) = spec.serverless_spec.as_ref().map(|serverless| &serverless.provider_settings) {
        let path = |field| format!("{form}.providerSettings.{field}");
        faults.when(place.provider_name != Provider::Serverless, path("providerName"), "must be SERVERLESS");
        faults.when(place.backing_provider_name.is_none(), path("backingProviderName"), "must be set");
    }
    if let Some(cluster) = &spec.deployment_spec {
        check_cluster(cluster, &mut faults);
    }
    faults.0.extend(spec.process_args.as_ref().and_then(|args| process_args::wanted(args).err()));
    faults.0
}

fn check_cluster(cluster: &ClusterSpec, faults: &mut Faults) {
    let path = |field: &str| format!("spec.deploymentSpec.{field}");
    faults.unique(path("customZoneMapping"), cluster.custom_zone_mapping.iter().map(|mapping| &mapping.location));
    faults.unique(path("managedNamespaces"), cluster.managed_namespaces.iter().map(|it| (&it.db, &it.collection)));
    let lacks_zones = !cluster.managed_namespaces.is_empty() && cluster.cluster_type != Some(ClusterType::Geosharded);
    faults.when(lacks_zones, path("managedNamespaces"), "needs clusterType GEOSHARDED");

    let counts = cluster.replication_specs.iter().map(|shard| shard.num_shards.unwrap_or_default().max(1));
    let too_many = counts.fold(0, i64::saturating_add) > MOST_SHARDS;
    faults.when(too_many, path("replicationSpecs"), format!("describes more than {MOST_SHARDS} shards"));
    for (index, shard) in cluster.replication_specs.iter().enumerate() {
        let path = |field: &str| path(&format!("replicationSpecs[{index}].{field}"));
        faults.when(shard.num_shards.is_some_and(i64::is_negative), path("numShards"), "must not be negative");
        faults.0.extend(Invalid::too_long(path("regionConfigs"), shard.region_configs.len(), MOST_REGIONS, "regions"));
        faults.unique(path("regionConfigs"), shard.region_configs.iter().map(RegionConfig::place));
        for (index, region) in shard.region_configs.iter().enumerate() {
            check_region(cluster, region, &path(&format!("regionConfigs[{index}]")), faults);
        }
    }
}

fn check_region(cluster: &ClusterSpec, region: &RegionConfig, path: &str, faults: &mut Faults) {
    let has_provider = !matches!(region.provider_name, None | Some(Provider::Serverless));
    faults.when(!has_provider, format!("{path}.providerName"), "must be AWS, GCP, AZURE or TENANT");
    faults.when(region.region_name.is_none(), format!("{path}.regionName"), "must be set");
    if region.provider_name == Some(Provider::Tenant) {
        faults.when(region.backing_provider_name.is_none(), format!("{path}.backingProviderName"), "TENANT needs it");
        faults.when(target::regions(cluster).nth(1).is_some(), path, "a TENANT cluster has one region");
    }
    let first = target::regions(cluster).next().and_then(|first| first.auto_scaling.as_ref());
    let differs = comparable_scaling(first) != comparable_scaling(region.auto_scaling.as_ref());
    faults.when(differs, format!("{path}.autoScaling"), "must be the same in every region");
    if let Some(own) = &region.analytics_auto_scaling {
        let first = target::regions(cluster).find_map(|first| first.analytics_auto_scaling.as_ref());
        let differs = comparable_scaling(first) != comparable_scaling(Some(own));
        faults.when(differs, format!("{path}.analyticsAutoScaling"), "must be the same in every region");
    }
}

pub fn check_schedule(spec: &ScheduleSpec) -> Vec<Invalid> {
    let mut faults = Faults::default();
    faults.when(spec.policy.name.is_empty(), "spec.policy.name", "must be set");
    faults.when(spec.auto_export_enabled && spec.export.is_none(), "spec.export", "autoExportEnabled needs it");
    let copies = spec.copy_settings.as_deref().unwrap_or_default();
    faults.0.extend(Invalid::too_long("spec.copySettings", copies.len(), MOST_BACKUP_ITEMS, "items"));
    for (index, copy) in copies.iter().enumerate() {
        faults.when(copy.region_name.is_none(), format!("spec.copySettings[{index}].regionName"), "must be set");
    }
    faults.0
}

pub fn check_policy(spec: &PolicySpec) -> Option<Invalid> {
    Invalid::too_long("spec.items", spec.items.len(), MOST_BACKUP_ITEMS, "items")
}
