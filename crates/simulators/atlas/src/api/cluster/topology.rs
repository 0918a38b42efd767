//! Turns the `replicationSpecs` of a request into shards, or refuses them.

use serde::{Deserialize, de::IgnoredAny};

use super::{
    autoscaling::AutoScaling,
    hardware::{Hardware, HardwareDraft, Tier},
    regions::check_region,
    settings::ClusterType,
    shard::{Nodes, Region, Shard},
};
use crate::{
    api::common::{Cloud, choice, distinct, uniform},
    error::{Refusal, Result, check, require},
    ids,
};

choice!(Provider: Aws, Azure, Gcp, Tenant);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ShardDraft {
    id: Option<String>,
    zone_name: Option<String>,
    region_configs: Vec<RegionDraft>,
    #[serde(rename = "zoneId")]
    _zone_id: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct RegionDraft {
    provider_name: Provider,
    backing_provider_name: Option<Cloud>,
    region_name: String,
    priority: Option<u32>,
    electable_specs: Option<HardwareDraft>,
    read_only_specs: Option<HardwareDraft>,
    analytics_specs: Option<HardwareDraft>,
    auto_scaling: Option<AutoScaling>,
    analytics_auto_scaling: Option<AutoScaling>,
    // Atlas fills these in, and ignores them when they come back.
    #[serde(rename = "effectiveElectableSpecs")]
    _effective_electable: Option<IgnoredAny>,
    #[serde(rename = "effectiveReadOnlySpecs")]
    _effective_read_only: Option<IgnoredAny>,
    #[serde(rename = "effectiveAnalyticsSpecs")]
    _effective_analytics: Option<IgnoredAny>,
}

/// The new list replaces `before`. A draft continues the shard that its `id` names or, in a list without ids,
/// the one in its position.
pub fn build(drafts: &[ShardDraft], before: &[Shard], cluster_type: ClusterType) -> Result<Vec<Shard>> {
    let most = if cluster_type == ClusterType::Replicaset { 1 } else { 70 };
    check(
        (1..=most).contains(&drafts.len()),
        "replicationSpecs",
        "a replica set has one, and a sharded cluster 1 to 70",
    )?;
    let named: Vec<_> = drafts.iter().filter_map(|draft| draft.id.as_ref()).collect();
    let known = named.iter().all(|id| before.iter().any(|shard| shard.id == **id));
    check(known && distinct(&named), "replicationSpecs.id", "each must name a different shard of this cluster")?;
    let disk = disk_size(drafts, before)?;
    let mut shards: Vec<Shard> = Vec::new();
    for (position, draft) in drafts.iter().enumerate() {
        let former = match &draft.id {
            Some(id) => before.iter().find(|shard| shard.id == *id),
            None if named.is_empty() => before.get(position),
            None => None,
        };
        let zone_name =
            draft.zone_name.clone().or_else(|| former.or(shards.last()).map(|shard| shard.zone_name.clone()));
        let zone_name = zone_name.unwrap_or_else(|| "Zone 1".into());
        // The description wants the ids of existing shards. Recordings do without them only where no zone is renamed.
        let is_renamed = former.is_some_and(|former| former.zone_name != zone_name);
        check(draft.id.is_some() || !is_renamed, "replicationSpecs.id", "a shard whose zone changes needs it")?;
        let renamed = former
            .filter(|shard| is_dropped(&shard.zone_name, drafts))
            .filter(|former| shards.iter().all(|shard| shard.zone_id != former.zone_id));
        let zone = shards.iter().chain(before).find(|shard| shard.zone_name == zone_name).or(renamed);
        let zone_id = zone.map_or_else(ids::object_id, |shard| shard.zone_id.clone());
        let id = former.map_or_else(ids::object_id, |shard| shard.id.clone());
        shards.push(Shard { id, zone_id, zone_name, regions: draft.regions(disk)? });
    }
    let is_like_its_zone =
        |shard: &Shard| uniform(shards.iter().filter(|other| other.zone_id == shard.zone_id).map(Shard::layout));
    check(
        shards.iter().all(is_like_its_zone),
        "replicationSpecs",
        "the shards of a zone differ only in size and IOPS",
    )?;
    let nodes = || shards.iter().flat_map(Shard::dedicated);
    let alike = uniform(nodes().map(|nodes| &nodes.auto_scaling))
        && uniform(nodes().map(|nodes| nodes.analytics_auto_scaling.clone().unwrap_or_default()));
    require(alike, "AUTO_SCALINGS_MUST_MATCH", "Every region must have the same autoscaling settings.")?;
    Ok(shards)
}

fn is_dropped(zone_name: &str, drafts: &[ShardDraft]) -> bool {
    drafts.iter().all(|draft| draft.zone_name.as_ref().is_some_and(|name| name != zone_name))
}

/// All nodes of a cluster have disks of one size: the one asked for, else the present one, else their tier's.
fn disk_size(drafts: &[ShardDraft], before: &[Shard]) -> Result<f64> {
    let regions = || drafts.iter().flat_map(|draft| &draft.region_configs);
    let asked = || regions().flat_map(RegionDraft::hardware).filter_map(|hardware| hardware.disk_size_gb);
    require(
        uniform(asked()),
        "DISK_SIZE_GB_INCONSISTENT",
        "Every hardware specification must have the same diskSizeGB.",
    )?;
    check(asked().all(|size| size <= 4096.0), "diskSizeGB", "it is more than 4096")?;
    let on_azure = regions().any(|region| region.provider_name == Provider::Azure);
    let (cloud, least) = if on_azure { (Cloud::Azure, 8.0) } else { (Cloud::Aws, 10.0) };
    let present = before.iter().flat_map(Shard::dedicated).map(|nodes| nodes.electable.disk_size_gb);
    let usual = regions().flat_map(RegionDraft::hardware).map(|hardware| hardware.instance_size.default_disk(cloud));
    Ok(asked().chain(present).chain(usual).next().unwrap_or(least).max(least))
}

fn node_count(hardware: Option<&HardwareDraft>) -> u32 {
    hardware.and_then(|hardware| hardware.node_count).unwrap_or(0)
}

/// The one tier that these nodes have. Specifications without nodes count only when there are no others.
fn common_tier<'a>(hardware: impl Iterator<Item = &'a HardwareDraft>) -> Result<Option<&'a Tier>> {
    let (used, unused): (Vec<_>, Vec<_>) = hardware.partition(|hardware| node_count(Some(hardware)) > 0);
    let alike = uniform(used.iter().map(|hardware| &hardware.instance_size));
    require(
        alike,
        "INSTANCE_SIZES_MUST_MATCH",
        "Electable and read-only nodes of a shard share one size, as do its analytics nodes.",
    )?;
    Ok(used.first().or(unused.first()).map(|hardware| &hardware.instance_size))
}

impl ShardDraft {
    fn regions(&self, disk: f64) -> Result<Vec<Region>> {
        let drafts = &self.region_configs;
        if let [region @ RegionDraft { provider_name: Provider::Tenant, .. }] = &drafts[..] {
            return Ok(vec![region.free()?]);
        }
        let operational = drafts.iter().flat_map(|region| [&region.electable_specs, &region.read_only_specs]).flatten();
        let tier = common_tier(operational)?.ok_or_else(|| Refusal::missing("electableSpecs"))?;
        let analytics_tier = common_tier(drafts.iter().flat_map(|region| &region.analytics_specs))?.unwrap_or(tier);
        check(!tier.is_free() && !analytics_tier.is_free(), "instanceSize", "M0 needs the provider TENANT")?;
        let regions =
            drafts.iter().map(|region| region.dedicated(tier, analytics_tier, disk)).collect::<Result<Vec<_>>>()?;
        check(
            distinct(regions.iter().map(|region| (region.cloud, &region.name))),
            "regionConfigs",
            "a region is repeated",
        )?;
        let is_multi_cloud = !uniform(regions.iter().map(|region| region.cloud));
        let has_iops = drafts.iter().flat_map(RegionDraft::hardware).any(|hardware| hardware.disk_iops.is_some());
        check(!is_multi_cloud || !has_iops, "diskIOPS", "it cannot be set on a multi-cloud cluster")?;
        self.check_elections()?;
        Ok(regions)
    }

    fn check_elections(&self) -> Result<()> {
        let electable = |region: &RegionDraft| node_count(region.electable_specs.as_ref());
        let voters: u32 = self.region_configs.iter().map(electable).sum();
        check(matches!(voters, 3 | 5 | 7), "nodeCount", "a shard has 3, 5 or 7 electable nodes")?;
        let priorities =
            self.region_configs.iter().filter(|region| electable(region) > 0).map(|region| region.priority);
        let falling = priorities.zip((1..=7).rev()).all(|(priority, expected)| priority == Some(expected));
        check(falling, "priority", "regions with electable nodes have the priorities 7, 6 and so on, in that order")
    }
}

impl RegionDraft {
    fn hardware(&self) -> impl Iterator<Item = &HardwareDraft> {
        [&self.electable_specs, &self.read_only_specs, &self.analytics_specs].into_iter().flatten()
    }

    fn free(&self) -> Result<Region> {
        let cloud = self.backing_provider_name.ok_or_else(|| Refusal::missing("backingProviderName"))?;
        check_region(cloud, &self.region_name)?;
        let hardware = self.electable_specs.as_ref().ok_or_else(|| Refusal::missing("electableSpecs"))?;
        check(hardware.instance_size.is_free(), "instanceSize", "the provider TENANT offers only M0")?;
        check(self.hardware().count() == 1, "regionConfigs", "a shared cluster has only electable nodes")?;
        Ok(Region { cloud, name: self.region_name.clone(), priority: 7, dedicated: None })
    }

    fn cloud(&self) -> Result<Cloud> {
        check(self.backing_provider_name.is_none(), "backingProviderName", "it is only for a shared cluster")?;
        match self.provider_name {
            Provider::Aws => Ok(Cloud::Aws),
            Provider::Azure => Ok(Cloud::Azure),
            Provider::Gcp => Ok(Cloud::Gcp),
            Provider::Tenant => Err(Refusal::invalid("providerName", "a shared cluster has one region")),
        }
    }

    fn dedicated(&self, tier: &Tier, analytics_tier: &Tier, disk: f64) -> Result<Region> {
        let cloud = self.cloud()?;
        check_region(cloud, &self.region_name)?;
        check(tier.holds(disk), "diskSizeGB", "the tier offers no disk of that size")?;
        let can_choose_iops = |it: &HardwareDraft| cloud != Cloud::Azure || it.instance_size.size >= 40;
        let iops_fit = self.hardware().all(|hardware| hardware.disk_iops.is_none() || can_choose_iops(hardware));
        check(iops_fit, "diskIOPS", "on Azure it needs M40 or larger")?;
        let has_volume = self.hardware().any(|hardware| hardware.ebs_volume_type.is_some());
        check(cloud == Cloud::Aws || !has_volume, "ebsVolumeType", "it is only for AWS")?;
        check(self.hardware().all(|hardware| node_count(Some(hardware)) <= 50), "nodeCount", "it is more than 50")?;
        let hardware = |draft: &Option<HardwareDraft>, tier| {
            Hardware::new(cloud, tier, node_count(draft.as_ref()), disk, draft.as_ref().or(self.hardware().next()))
        };
        let nodes = Nodes {
            electable: hardware(&self.electable_specs, tier),
            read_only: hardware(&self.read_only_specs, tier),
            analytics: hardware(&self.analytics_specs, analytics_tier),
            auto_scaling: self.auto_scaling.clone().unwrap_or_default().stored()?,
            analytics_auto_scaling: self.analytics_auto_scaling.as_ref().map(AutoScaling::stored).transpose()?,
        };
        nodes.auto_scaling.check_covers(tier, disk)?;
        if let Some(range) = nodes.analytics_auto_scaling.as_ref().filter(|_| nodes.analytics.node_count > 0) {
            range.check_covers(analytics_tier, disk)?;
        }
        Ok(Region {
            cloud,
            name: self.region_name.clone(),
            priority: self.priority.unwrap_or(0),
            dedicated: Some(nodes),
        })
    }
}
