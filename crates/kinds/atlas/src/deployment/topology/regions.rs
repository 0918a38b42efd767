//! Lays a spec over the regions and nodes of one shard.

use std::cmp::Reverse;

use super::scaling::{self, Scaling};
use crate::api::{HardwareSpec, Provider, RegionConfig};
use crate::client::clusters::{Hardware, Region};
use crate::lifecycle::History;

/// Positions in what [`hardware`] and [`hardware_specs`] return.
const ELECTABLE: usize = 0;
const READ_ONLY: usize = 1;
const ANALYTICS: usize = 2;

/// What a spec says about one shard. With no regions it only carries autoscaling and the disk size.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    pub scaling: &'a Scaling,
    pub disk: Option<f64>,
    pub regions: &'a [RegionConfig],
    pub earlier: Option<&'a History<&'a [RegionConfig]>>,
}

/// What all nodes of a shard have in common.
struct Sizes {
    operational: Option<String>,
    analytics: Option<String>,
    /// Whether the spec's own analytics sizes give way to the one above.
    overrides_analytics: bool,
    disk: Option<f64>,
}

impl Layer<'_> {
    pub fn over(&self, present: &[Region], left_alone: &mut Vec<String>) -> Vec<Region> {
        let sizes = self.sizes(present, left_alone);
        let mut regions: Vec<_> = (self.regions.iter())
            .map(|spec| self.region(Some(spec), present.iter().find(|region| region.place() == spec.place()), &sizes))
            .collect();
        for region in present.iter().filter(|region| find(self.regions, region.place()).is_none()) {
            if !self.regions.is_empty() {
                if self.had(region.place(), |_| true) || self.is_displaced(region, present) {
                    continue;
                }
                let (provider, name) = region.place();
                left_alone.push(format!("region {provider} {name} is in Atlas and not in the spec"));
            }
            regions.push(self.region(None, Some(region), &sizes));
        }
        regions.sort_by_key(|region| Reverse(region.priority));
        regions
    }

    /// Whether a spec was applied in full, and this aspect of it has not changed since.
    pub fn is_unedited<T: PartialEq>(&self, aspect: impl Fn(&[RegionConfig]) -> T) -> bool {
        self.earlier
            .is_some_and(|it| it.applied.is_some() && !it.had(|earlier| aspect(earlier) != aspect(self.regions)))
    }

    fn had(&self, place: (&str, &str), test: impl Fn(&RegionConfig) -> bool) -> bool {
        self.earlier.is_some_and(|earlier| earlier.had(|regions| find(regions, place).is_some_and(&test)))
    }

    /// Somebody moved one of our regions elsewhere, and two regions cannot share its priority.
    fn is_displaced(&self, region: &Region, present: &[Region]) -> bool {
        let applied = self.earlier.and_then(|earlier| earlier.applied).unwrap_or_default();
        let is_missing = |spec: &&RegionConfig| !present.iter().any(|region| region.place() == spec.place());
        let mut missing = self.regions.iter().filter(is_missing).filter(|spec| find(applied, spec.place()).is_some());
        region.priority > Some(0) && missing.any(|spec| spec.priority == region.priority)
    }

    fn sizes(&self, present: &[Region], left_alone: &mut Vec<String>) -> Sizes {
        let asked = |kinds: &[usize]| {
            let specs =
                self.regions.iter().flat_map(|region| kinds.iter().filter_map(|kind| hardware_specs(region)[*kind]));
            specs.filter(|spec| spec.node_count != Some(0)).find_map(|spec| spec.instance_size.as_deref())
        };
        let running = |kinds: &[usize]| {
            let nodes = present.iter().flat_map(|region| kinds.iter().filter_map(|kind| hardware(region)[*kind]));
            nodes.filter(|nodes| node_count(Some(nodes)) > 0).find_map(|nodes| nodes.instance_size.as_deref())
        };
        let Scaling { operational, analytics, .. } = self.scaling;
        let operational_size = operational.size(asked(&[ELECTABLE, READ_ONLY]), running(&[ELECTABLE, READ_ONLY]));
        let (asked, running) = (asked(&[ANALYTICS]), running(&[ANALYTICS]));
        // The Go operator never sized analytics nodes while the others were autoscaled.
        let is_held = operational.scales_compute()
            && !analytics.scales_compute()
            && asked.zip(running).is_some_and(|(asked, running)| asked != running)
            && self.is_unedited(analytics_sizing);
        left_alone.extend(is_held.then(|| "the analytics tier differs from the spec; edit it to apply it".to_owned()));
        Sizes {
            analytics: analytics.size(asked.filter(|_| !is_held), running).or(operational_size.clone()),
            operational: operational_size,
            overrides_analytics: is_held || analytics.scales_compute(),
            disk: disk_of(present.iter()),
        }
    }

    fn region(&self, spec: Option<&RegionConfig>, present: Option<&Region>, sizes: &Sizes) -> Region {
        let (provider, name) = spec.map(RegionConfig::place).or(present.map(Region::place)).unwrap_or_default();
        let nodes = |kind: usize| {
            let (wanted, present) =
                (spec.and_then(|it| hardware_specs(it)[kind]), present.and_then(|it| hardware(it)[kind]));
            let counted =
                |earlier: &RegionConfig| hardware_specs(earlier)[kind].is_some_and(|it| it.node_count > Some(0));
            // A misspelt field is pruned. That must not cost a region its votes, nor empty a block that remains.
            let may_go = |spec: &RegionConfig| kind != ELECTABLE || spec.priority <= Some(0);
            let is_dropped = wanted.is_none() && spec.is_some_and(may_go) && self.had((provider, name), counted);
            let count = wanted
                .and_then(|it| it.node_count)
                .or(is_dropped.then_some(0))
                .or(present.and_then(|it| it.node_count));
            // Atlas lists nodes of every kind, with a count of zero. Only a removal needs to say so.
            let is_worth_sending = count.map_or(wanted.is_some(), |count| count != 0) || node_count(present) > 0;
            let (shared, is_forced) = match kind {
                ANALYTICS => (&sizes.analytics, sizes.overrides_analytics),
                _ => (&sizes.operational, self.scaling.operational.scales_compute()),
            };
            let own = wanted.and_then(|it| it.instance_size.clone()).filter(|_| !is_forced && count != Some(0));
            let sized = Hardware { instance_size: own.or(shared.clone()), node_count: count, ..Hardware::default() };
            is_worth_sending.then(|| self.with_disk(sized, provider, wanted, present, sizes))
        };
        Region {
            provider_name: provider.to_owned(),
            backing_provider_name: None,
            region_name: Some(name.to_owned()),
            priority: spec.and_then(|spec| spec.priority).or(present.and_then(|region| region.priority)),
            electable_specs: nodes(ELECTABLE),
            read_only_specs: nodes(READ_ONLY),
            analytics_specs: nodes(ANALYTICS),
            auto_scaling: self.scaling.operational.for_region(present.map(|region| &region.auto_scaling)),
            analytics_auto_scaling: self.scaling.analytics.for_region(present.map(|it| &it.analytics_auto_scaling)),
        }
    }

    /// What Atlas derived from the old tier or disk is not sent with a new one.
    fn with_disk(
        &self,
        nodes: Hardware,
        provider: &str,
        spec: Option<&HardwareSpec>,
        present: Option<&Hardware>,
        sizes: &Sizes,
    ) -> Hardware {
        let is_local = |nodes: &Hardware| nodes.instance_size.as_deref().is_some_and(|size| size.contains("NVME"));
        let is_resized = present.is_none_or(|present| present.instance_size != nodes.instance_size);
        let present = present.filter(|present| !(is_resized && (is_local(present) || is_local(&nodes))));
        let kept_disk = present.map_or(sizes.disk.filter(|_| !is_local(&nodes)), |present| present.disk_size_gb);
        let disk_size_gb = self.disk.or(kept_disk);
        let volume =
            spec.and_then(|it| it.ebs_volume_type.clone()).or(present.and_then(|it| it.ebs_volume_type.clone()));
        let keeps_iops = |present: &&Hardware| {
            let is_chosen = volume.as_deref() == Some("PROVISIONED");
            present.ebs_volume_type == volume && (is_chosen || (!is_resized && present.disk_size_gb == disk_size_gb))
        };
        let iops = spec
            .and_then(|it| it.disk_iops)
            .filter(|iops| *iops > 0)
            .or(present.filter(keeps_iops).and_then(|it| it.disk_iops));
        Hardware {
            disk_size_gb,
            disk_iops: iops.filter(|_| provider != Provider::Gcp.as_str()),
            ebs_volume_type: volume.filter(|_| provider == Provider::Aws.as_str()),
            ..nodes
        }
    }
}

fn find<'a>(regions: &'a [RegionConfig], place: (&str, &str)) -> Option<&'a RegionConfig> {
    regions.iter().find(|region| region.place() == place)
}

pub fn hardware(region: &Region) -> [Option<&Hardware>; 3] {
    [&region.electable_specs, &region.read_only_specs, &region.analytics_specs].map(Option::as_ref)
}

pub fn hardware_specs(region: &RegionConfig) -> [Option<&HardwareSpec>; 3] {
    [&region.electable_specs, &region.read_only_specs, &region.analytics_specs].map(Option::as_ref)
}

pub fn node_count(nodes: Option<&Hardware>) -> i64 {
    nodes.and_then(|nodes| nodes.node_count).unwrap_or_default()
}

pub fn disk_of<'a>(regions: impl Iterator<Item = &'a Region>) -> Option<f64> {
    regions
        .flat_map(hardware)
        .filter(|nodes| node_count(*nodes) > 0)
        .filter_map(|nodes| nodes?.disk_size_gb)
        .reduce(f64::max)
}

/// Tiers such as M10, R40 and M100_NVME are ordered by their number.
pub fn size_number(size: &str) -> Option<u32> {
    size.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

/// All that decides a shard's nodes. Of autoscaling, that is only whether it picks their tiers.
pub fn nodes_of(regions: &[RegionConfig]) -> Vec<(RegionConfig, [Option<bool>; 2])> {
    let nodes = |region: &RegionConfig| {
        let scaled = [&region.auto_scaling, &region.analytics_auto_scaling]
            .map(|it| scaling::comparable(it.as_ref()).compute?.enabled);
        (RegionConfig { auto_scaling: None, analytics_auto_scaling: None, ..region.clone() }, scaled)
    };
    regions.iter().map(nodes).collect()
}

fn analytics_sizing(regions: &[RegionConfig]) -> Option<(Option<String>, Option<bool>)> {
    let mut nodes = nodes_of(regions).into_iter();
    nodes.find_map(|(region, [_, is_scaled])| Some((region.analytics_specs?.instance_size, is_scaled)))
}

/// Without what Atlas fills in or leaves out as it pleases.
pub fn comparable(regions: &[Region]) -> Vec<Region> {
    let plain = |region: &Region| {
        let [electable_specs, read_only_specs, analytics_specs] =
            hardware(region).map(|it| it.filter(|it| node_count(Some(it)) != 0).cloned());
        Region {
            priority: region.priority.or(Some(0)),
            electable_specs,
            read_only_specs,
            analytics_specs,
            auto_scaling: Some(scaling::comparable(region.auto_scaling.as_ref())),
            analytics_auto_scaling: Some(scaling::comparable(region.analytics_auto_scaling.as_ref())),
            ..region.clone()
        }
    };
    let mut regions: Vec<_> = regions.iter().map(plain).collect();
    regions.sort_by(|one, other| (other.priority, one.place()).cmp(&(one.priority, other.place())));
    regions
}
