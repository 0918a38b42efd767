//! Autoscaling, which is the same in every region, and which hawser never fights.

use std::collections::BTreeSet;

use super::regions::{hardware_specs, size_number};
use crate::api::{AutoScaling, ClusterSpec, ComputeScaling, DiskScaling, RegionConfig};
use crate::client::clusters::{Cluster, Region};
use crate::deployment::target::regions;
use crate::lifecycle::History;

pub struct Scaling {
    pub operational: Block,
    pub analytics: Block,
    /// The spec has dropped compute autoscaling, and still names the tiers that were then only a start.
    pub leaves_stale_tier: bool,
}

pub struct Block {
    /// As it will be once the spec is applied.
    settings: Option<AutoScaling>,
    /// Whether the spec has a say in it.
    is_ours: bool,
}

impl Scaling {
    pub fn of<'a>(spec: &'a ClusterSpec, history: &History<&'a ClusterSpec>, cluster: &Cluster) -> Self {
        let block = |wanted: fn(&RegionConfig) -> Option<&AutoScaling>,
                     present: fn(&Region) -> Option<&AutoScaling>| {
            let of = |spec| regions(spec).find_map(wanted).cloned().unwrap_or_default();
            // A spec that names no region leaves the topology alone, so it has removed nothing.
            let earlier = history.of_part(|earlier| regions(spec).next().map(|_| of(*earlier)));
            Block::of(&of(spec), &earlier, cluster.regions().find_map(present))
        };
        let drops_a_switch = |earlier: &ClusterSpec| {
            compute_switches(earlier).into_iter().zip(compute_switches(spec)).any(|pair| pair == (Some(true), None))
        };
        Self {
            leaves_stale_tier: history.had(|earlier| drops_a_switch(earlier) && tiers(earlier) == tiers(spec)),
            operational: block(|it| it.auto_scaling.as_ref(), |it| it.auto_scaling.as_ref()),
            analytics: block(|it| it.analytics_auto_scaling.as_ref(), |it| it.analytics_auto_scaling.as_ref()),
        }
    }

    pub fn grows_disk(&self) -> bool {
        [&self.operational, &self.analytics].iter().any(|block| block.settings.as_ref().is_some_and(grows_disk))
    }
}

impl Block {
    fn of(spec: &AutoScaling, earlier: &History<AutoScaling>, present: Option<&AutoScaling>) -> Self {
        let enabled = earlier.owned(spec, |it| it.compute.as_ref()?.enabled);
        let scale_down = earlier.owned(spec, |it| it.compute.as_ref()?.scale_down_enabled);
        let disk = earlier.owned(spec, |it| it.disk.as_ref()?.enabled);
        let is_ours = spec.compute.is_some() || [enabled, scale_down, disk].iter().any(Option::is_some);
        if !is_ours {
            return Self { settings: present.map(sendable), is_ours };
        }
        let (asked, present) = (spec.compute.clone().unwrap_or_default(), present.cloned().unwrap_or_default());
        let before = present.compute.unwrap_or_default();
        let compute = ComputeScaling {
            enabled: enabled.or(before.enabled),
            scale_down_enabled: scale_down.or(before.scale_down_enabled),
            min_instance_size: asked.min_instance_size.or(before.min_instance_size),
            max_instance_size: asked.max_instance_size.or(before.max_instance_size),
        };
        let disk = disk.map(|enabled| DiskScaling { enabled: Some(enabled) }).or(present.disk);
        Self { settings: Some(sendable(&AutoScaling { compute: Some(compute), disk })), is_ours }
    }

    pub fn for_region(&self, present: Option<&Option<AutoScaling>>) -> Option<AutoScaling> {
        present.filter(|_| !self.is_ours).map_or(self.settings.clone(), |present| present.as_ref().map(sendable))
    }

    fn range(&self) -> Option<&ComputeScaling> {
        self.settings.as_ref()?.compute.as_ref().filter(|compute| compute.enabled == Some(true))
    }

    pub fn scales_compute(&self) -> bool {
        self.range().is_some()
    }

    /// The tier to send: the spec's, or under autoscaling the one that Atlas chose, moved into the range.
    pub fn size(&self, asked: Option<&str>, present: Option<&str>) -> Option<String> {
        let Some(range) = self.range() else { return asked.or(present).map(str::to_owned) };
        let size = present.or(asked)?;
        let compare = |bound: &String| Some(size_number(size)?.cmp(&size_number(bound)?));
        let raised = range.min_instance_size.as_ref().filter(|min| compare(min).is_some_and(|order| order.is_lt()));
        let lowered = range.max_instance_size.as_ref().filter(|max| compare(max).is_some_and(|order| order.is_gt()));
        Some(raised.or(lowered).map_or(size, String::as_str).to_owned())
    }
}

fn compute_switches(spec: &ClusterSpec) -> [Option<bool>; 2] {
    let switch = |scaling: &Option<AutoScaling>| scaling.as_ref()?.compute.as_ref()?.enabled;
    [
        regions(spec).find_map(|region| switch(&region.auto_scaling)),
        regions(spec).find_map(|region| switch(&region.analytics_auto_scaling)),
    ]
}

fn tiers(spec: &ClusterSpec) -> BTreeSet<&str> {
    regions(spec).flat_map(hardware_specs).filter_map(|nodes| nodes?.instance_size.as_deref()).collect()
}

fn grows_disk(scaling: &AutoScaling) -> bool {
    scaling.disk.as_ref().is_some_and(|disk| disk.enabled == Some(true))
}

/// Atlas drops a bound that has no effect, which would then differ for ever.
fn sendable(scaling: &AutoScaling) -> AutoScaling {
    let compute = scaling.compute.clone().map(|compute| {
        let enabled = compute.enabled == Some(true);
        let scale_down_enabled = compute.scale_down_enabled.map(|wanted| wanted && enabled);
        ComputeScaling {
            min_instance_size: compute.min_instance_size.filter(|_| scale_down_enabled == Some(true)),
            max_instance_size: compute.max_instance_size.filter(|_| enabled),
            scale_down_enabled,
            ..compute
        }
    });
    AutoScaling {
        compute: compute.filter(|compute| *compute != ComputeScaling::default()),
        disk: scaling.disk.clone().filter(|disk| disk.enabled.is_some()),
    }
}

/// Every switch spelt out, so that a block that is all off equals none.
pub fn comparable(scaling: Option<&AutoScaling>) -> AutoScaling {
    let scaling = scaling.map(sendable).unwrap_or_default();
    let disk = DiskScaling { enabled: Some(grows_disk(&scaling)) };
    let mut compute = scaling.compute.unwrap_or_default();
    compute.enabled.get_or_insert_default();
    compute.scale_down_enabled.get_or_insert_default();
    AutoScaling { compute: Some(compute), disk: Some(disk) }
}
