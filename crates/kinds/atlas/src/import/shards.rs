//! A dedicated cluster's shards, regions, nodes and disks.

use std::collections::BTreeSet;

use super::Import;
use crate::api::{
    AutoScaling, Cloud, ClusterType, ComputeScaling, HardwareSpec, Provider, RegionConfig, ReplicationSpec,
};
use crate::client::clusters::{Cluster, Hardware, Region};
use crate::deployment::catalog::{is_nvme, size_number};

pub const UNKNOWN_CLOUD: &str = "it runs on a provider that hawser does not know";

/// What Atlas and Terraform call the one zone of a cluster, unless they are told otherwise.
const DEFAULT_ZONES: [&str; 2] = ["Zone 1", "ZoneName managed by Terraform"];
/// The disk of a new cluster in gigabytes, by tier: on AWS and Google Cloud, and on Azure.
const DEFAULT_DISKS: [(&str, f64, f64); 5] =
    [("M10", 10.0, 8.0), ("M20", 20.0, 16.0), ("M30", 40.0, 32.0), ("M40", 80.0, 64.0), ("M50", 160.0, 128.0)];
/// The most that the CRD admits.
const LARGEST_DISK: f64 = 4096.0;
/// The least operations per second that a disk gets without asking.
const AWS_BASE_IOPS: f64 = 3000.0;
const AZURE_BASE_IOPS: i64 = 3500;
const AWS_IOPS_PER_GB: f64 = 3.0;

/// One entry for each run of shards that are alike. The error says why there can be none.
pub fn replication_specs(import: &mut Import, cluster: &Cluster) -> Result<Vec<ReplicationSpec>, &'static str> {
    let common = Common::of(import, cluster);
    let mut entries: Vec<ReplicationSpec> = Vec::new();
    for shard in &cluster.replication_specs {
        let regions = shard.region_configs.iter().map(|region| common.region(region));
        let region_configs = regions.collect::<Option<Vec<_>>>().ok_or(UNKNOWN_CLOUD)?;
        match entries.last_mut() {
            Some(last) if last.zone_name == shard.zone_name && last.region_configs == region_configs => {
                last.num_shards = Some(last.num_shards.unwrap_or(1) + 1);
            }
            _ => entries.push(ReplicationSpec { num_shards: None, zone_name: shard.zone_name.clone(), region_configs }),
        }
    }
    if let [only] = &mut entries[..]
        && cluster.settings.cluster_type != Some(ClusterType::Geosharded)
    {
        only.zone_name.take_if(|name| DEFAULT_ZONES.contains(&name.as_str()));
    }
    let volumes: BTreeSet<_> = running(cluster).filter_map(|(_, nodes)| nodes.ebs_volume_type.as_deref()).collect();
    for volume in volumes.into_iter().filter(|volume| !matches!(*volume, "STANDARD" | "PROVISIONED")) {
        import.cannot_express(format!(
            "the volume type {volume} of cluster {}, which the CRD does not admit",
            cluster.name
        ));
    }
    Ok(entries)
}

/// The size of the disks, unless it comes with the tier.
pub fn disk_size(import: &mut Import, cluster: &Cluster) -> Option<i64> {
    let chosen = running(cluster).filter(|(_, nodes)| !nodes.instance_size.as_deref().is_some_and(is_nvme));
    let sizes: Vec<_> = chosen.filter_map(|(_, nodes)| nodes.disk_size_gb).collect();
    let size = *sizes.first()?;
    let has_local_disks = running(cluster).any(|(_, nodes)| nodes.instance_size.as_deref().is_some_and(is_nvme));
    if has_local_disks || sizes.iter().any(|other| *other != size) || size.fract() != 0.0 || size > LARGEST_DISK {
        import.cannot_express(format!(
            "the disk size of cluster {}, since diskSizeGB is one whole number up to {LARGEST_DISK} for all its nodes",
            cluster.name
        ));
        return None;
    }
    let is_default = running(cluster).all(|(region, nodes)| {
        let of_tier = DEFAULT_DISKS.iter().find(|(tier, ..)| nodes.instance_size.as_deref() == Some(*tier));
        let is_on_azure = region.provider_name == Cloud::Azure.as_str();
        of_tier.is_some_and(|(_, usual, on_azure)| size == if is_on_azure { *on_azure } else { *usual })
    });
    (!is_default).then_some(size as i64)
}

/// Each kind of node in each region, unless there are none of it. Atlas lists those too.
fn running(cluster: &Cluster) -> impl Iterator<Item = (&Region, &Hardware)> {
    cluster.regions().flat_map(|region| {
        let kinds = [&region.electable_specs, &region.read_only_specs, &region.analytics_specs];
        kinds.into_iter().filter_map(move |nodes| Some((region, if_running(nodes)?)))
    })
}

fn if_running(nodes: &Option<Hardware>) -> Option<&Hardware> {
    nodes.as_ref().filter(|nodes| nodes.node_count > Some(0))
}

/// What a spec must say alike in all of a cluster's regions.
struct Common {
    operational: Scaled,
    analytics: Scaled,
    is_multi_cloud: bool,
}

/// The autoscaling of the electable and read-only nodes, or of the analytics nodes.
#[derive(Default)]
struct Scaled {
    settings: Option<AutoScaling>,
    /// The tier to state for all shards, if Atlas chooses each one's. Shards that it has scaled apart remain one entry.
    tier: Option<String>,
}

impl Common {
    fn of(import: &mut Import, cluster: &Cluster) -> Self {
        let mut scaled = |field: &str,
                          scaling: fn(&Region) -> &Option<AutoScaling>,
                          nodes: fn(&Region) -> &Option<Hardware>| {
            let Some(first) = cluster.regions().find_map(|region| if_running(nodes(region))) else {
                return Scaled::default();
            };
            let mut all = cluster.regions().map(|region| scaling(region).as_ref().and_then(switched_on));
            let settings = all.next().flatten();
            if all.any(|other| other != settings) {
                import.cannot_express(format!("{field} of cluster {}, since its regions differ in it", cluster.name));
                return Scaled::default();
            }
            let chooses_tier = settings.as_ref().is_some_and(|it| it.compute.is_some());
            Scaled { settings, tier: first.instance_size.clone().filter(|_| chooses_tier) }
        };
        Self {
            operational: scaled("autoScaling", |it| &it.auto_scaling, |it| &it.electable_specs),
            analytics: scaled("analyticsAutoScaling", |it| &it.analytics_auto_scaling, |it| &it.analytics_specs),
            is_multi_cloud: cluster.regions().map(|region| &region.provider_name).collect::<BTreeSet<_>>().len() > 1,
        }
    }

    /// `None` if the region's provider is not a cloud.
    fn region(&self, region: &Region) -> Option<RegionConfig> {
        let cloud = Cloud::named(&region.provider_name)?;
        let nodes = |nodes: &Option<Hardware>, scaled: &Scaled| Some(self.nodes(cloud, if_running(nodes)?, scaled));
        Some(RegionConfig {
            provider_name: [Provider::Aws, Provider::Azure, Provider::Gcp]
                .into_iter()
                .find(|it| it.cloud() == Some(cloud)),
            backing_provider_name: None,
            region_name: region.region_name.clone(),
            priority: region.priority,
            electable_specs: nodes(&region.electable_specs, &self.operational),
            read_only_specs: nodes(&region.read_only_specs, &self.operational),
            analytics_specs: nodes(&region.analytics_specs, &self.analytics),
            auto_scaling: self.operational.settings.clone(),
            analytics_auto_scaling: self.analytics.settings.clone(),
        })
    }

    fn nodes(&self, cloud: Cloud, nodes: &Hardware, scaled: &Scaled) -> HardwareSpec {
        let tier = nodes.instance_size.as_deref().unwrap_or_default();
        let volume = nodes.ebs_volume_type.as_deref();
        let is_provisioned = cloud == Cloud::Aws && volume == Some("PROVISIONED") && !is_nvme(tier);
        let is_chosen = |iops: &i64| match cloud {
            _ if self.is_multi_cloud || is_nvme(tier) => false,
            Cloud::Aws if volume == Some("STANDARD") => {
                let included = AWS_BASE_IOPS.max(nodes.disk_size_gb.unwrap_or_default() * AWS_IOPS_PER_GB);
                tier.ends_with("_GEN_2") && *iops as f64 > included
            }
            Cloud::Aws => is_provisioned,
            Cloud::Azure => size_number(tier) >= Some(40) && *iops > AZURE_BASE_IOPS,
            Cloud::Gcp => false,
        };
        HardwareSpec {
            instance_size: scaled.tier.clone().or(nodes.instance_size.clone()),
            node_count: nodes.node_count,
            disk_iops: nodes.disk_iops.filter(is_chosen),
            ebs_volume_type: nodes.ebs_volume_type.clone().filter(|_| is_provisioned),
        }
    }
}

/// Only what is switched on, with the bounds that count. `None` if that is nothing.
fn switched_on(scaling: &AutoScaling) -> Option<AutoScaling> {
    let compute = scaling.compute.clone().filter(|compute| compute.enabled == Some(true)).map(|compute| {
        let scale_down_enabled = compute.scale_down_enabled.filter(|is_on| *is_on);
        let min_instance_size = scale_down_enabled.and(compute.min_instance_size.clone());
        ComputeScaling { scale_down_enabled, min_instance_size, ..compute }
    });
    let disk = scaling.disk.clone().filter(|disk| disk.enabled == Some(true));
    (compute.is_some() || disk.is_some()).then_some(AutoScaling { compute, disk })
}
