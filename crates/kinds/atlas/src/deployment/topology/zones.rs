//! Finds which of a spec's entries describes which of a cluster's shards.

use std::collections::BTreeSet;

use crate::api::{ClusterSpec, ClusterType, RegionConfig, ReplicationSpec};
use crate::client::clusters::{Region, Shard};
use crate::deployment::Comparison;
use crate::lifecycle::SpecHistory;

/// A zone of a global cluster, or all the shards of any other.
#[derive(Clone)]
pub struct Zone<'a> {
    /// One for each shard, and never none.
    pub entries: Vec<&'a ReplicationSpec>,
    /// The position of each in the spec, from 1.
    numbers: Vec<usize>,
}

impl<'a> Zone<'a> {
    /// A shard that the spec does not count goes by the last entry.
    pub fn entry(&self, index: usize) -> &'a ReplicationSpec {
        self.entries[index.min(self.entries.len() - 1)]
    }

    pub fn number(&self, index: usize) -> usize {
        self.numbers[index.min(self.numbers.len() - 1)]
    }

    fn name(&self) -> Option<&'a String> {
        self.entry(0).zone_name.as_ref()
    }
}

/// A zone of the spec, with the shards that it describes.
pub struct Pairing<'a> {
    /// `None` for a zone that only Atlas has.
    pub zone: Option<Zone<'a>>,
    /// Where its shards are in Atlas's list; none for a new zone.
    pub positions: Vec<usize>,
    /// What earlier specs said about these shards.
    pub earlier: SpecHistory<Zone<'a>>,
}

/// In the order of the spec, then the zones that only Atlas has.
pub fn pair<'a>(Comparison { spec, history, cluster, .. }: &Comparison<'a>, type_: ClusterType) -> Vec<Pairing<'a>> {
    let atlas = &AtlasZones::of(&cluster.replication_specs, type_);
    let before = history.of_part(|earlier| Some(atlas.assign(zones(earlier, type_), None)));
    let earlier = |group: Option<usize>| {
        before.of_part(|assigned| Some(assigned.iter().find(|(_, of)| of.is_some() && *of == group)?.0.clone()))
    };
    let pairing = |zone, group: Option<usize>| {
        let positions = group.map(|group| atlas.groups[group].clone()).unwrap_or_default();
        Pairing { zone, positions, earlier: earlier(group) }
    };
    let assigned = atlas.assign(zones(spec, type_), Some(&|group| !earlier(Some(group)).is_empty()));
    let taken: BTreeSet<_> = assigned.iter().filter_map(|(_, group)| *group).collect();
    let of_spec = assigned.into_iter().map(|(zone, group)| pairing(Some(zone), group));
    let others = (0..atlas.groups.len()).filter(|group| !taken.contains(group));
    of_spec.chain(others.map(|group| pairing(None, Some(group)))).collect()
}

fn zones(spec: &ClusterSpec, type_: ClusterType) -> Vec<Zone<'_>> {
    let mut zones: Vec<Zone> = Vec::new();
    for (number, entry) in (1..).zip(&spec.replication_specs) {
        let joins = |zone: &&mut Zone| {
            type_ != ClusterType::Geosharded || (zone.name().is_some() && zone.name() == entry.zone_name.as_ref())
        };
        // An earlier spec comes from an annotation, where no check has bounded the count.
        let count = usize::from(u8::try_from(entry.num_shards.unwrap_or_default().max(1)).unwrap_or(u8::MAX));
        let more = Zone { entries: vec![entry; count], numbers: vec![number; count] };
        match zones.iter_mut().find(joins) {
            Some(zone) => {
                zone.entries.extend(more.entries);
                zone.numbers.extend(more.numbers);
            }
            None => zones.push(more),
        }
    }
    if type_ == ClusterType::Replicaset {
        zones.iter_mut().for_each(|zone| zone.entries.truncate(1));
    }
    zones
}

/// A cluster's shards, grouped as a spec's [`Zone`]s are.
struct AtlasZones<'a> {
    shards: &'a [Shard],
    /// The positions of each zone's shards.
    groups: Vec<Vec<usize>>,
    is_global: bool,
}

impl<'a> AtlasZones<'a> {
    fn of(shards: &'a [Shard], type_: ClusterType) -> Self {
        let is_global = type_ == ClusterType::Geosharded;
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for (position, shard) in shards.iter().enumerate() {
            match groups.iter_mut().find(|group| !is_global || shards[group[0]].zone_name == shard.zone_name) {
                Some(group) => group.push(position),
                None => groups.push(vec![position]),
            }
        }
        Self { shards, groups, is_global }
    }

    /// Matches by name, then by regions, then by the default name. `was_ours` is given for the present spec, whose
    /// remaining zones are taken as renamed and not as new. An earlier spec gets no such benefit of the doubt,
    /// since what it matches can be deleted.
    fn assign<'z>(
        &self,
        zones: Vec<Zone<'z>>,
        was_ours: Option<&dyn Fn(usize) -> bool>,
    ) -> Vec<(Zone<'z>, Option<usize>)> {
        let first = |group: usize| &self.shards[self.groups[group][0]];
        let in_same_regions = |zone: &Zone, group| {
            let wanted: BTreeSet<_> = zone.entry(0).region_configs.iter().map(RegionConfig::place).collect();
            wanted == first(group).region_configs.iter().map(Region::place).collect()
        };
        let has_default_name = |zone: &Zone, group| first(group).zone_name == Some(format!("Zone {}", zone.number(0)));
        type Test<'a> = &'a dyn Fn(&Zone, usize) -> bool;
        let tests: [Test; 5] = [
            &|zone, group| !self.is_global || (zone.name().is_some() && zone.name() == first(group).zone_name.as_ref()),
            &|zone, group| zone.name().is_none() && has_default_name(zone, group) && in_same_regions(zone, group),
            &|zone, group| (zone.name().is_none() || was_ours.is_some()) && in_same_regions(zone, group),
            &|zone, group| zone.name().is_none() && has_default_name(zone, group),
            &|_, group| was_ours.is_some_and(|was_ours| was_ours(group)),
        ];
        let mut assigned: Vec<_> = zones.into_iter().map(|zone| (zone, None)).collect();
        let mut free: Vec<_> = (0..self.groups.len()).collect();
        for test in tests {
            for (zone, group) in assigned.iter_mut().filter(|(_, group)| group.is_none()) {
                *group = free.iter().position(|group| test(zone, *group)).map(|found| free.remove(found));
            }
        }
        assigned
    }
}
