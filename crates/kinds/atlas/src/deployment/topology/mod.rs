//! Lays a spec over a cluster's shards.
//!
//! An update replaces the whole list and deletes what it leaves out. So the list starts as Atlas has it, and
//! loses a zone, shard, region or node only when an earlier spec had it and this one does not.

mod regions;
mod scaling;
mod zones;

use hawser_engine::{Change, Shown};
use regions::{Layer, hardware, node_count, size_number};
use scaling::Scaling;
pub use scaling::comparable as comparable_scaling;
use serde_json::{Value, json};
use zones::{Pairing, Zone};

use super::cluster::cluster_history;
use super::{Deployment, target};
use crate::api::{ClusterSpec, ClusterType, Provider, ReplicationSpec};
use crate::client::clusters::{Cluster, Hardware, Region, Shard, SharedPlace};
use crate::lifecycle::{History, View};

/// Atlas raises a smaller disk to this.
const SMALLEST_DISK: f64 = 10.0;

pub struct Topology<'a> {
    present: &'a [Shard],
    spec: &'a ClusterSpec,
    /// Each with its position in `present`, unless it is new.
    wanted: Vec<(Option<usize>, Shard)>,
    pub left_alone: Vec<String>,
    /// Whether leaving autoscaling out, perhaps by misspelling it, would take the cluster back to its first tier.
    pub falls_back: bool,
}

impl<'a> Topology<'a> {
    pub fn of(view: &View<Deployment>, spec: &'a ClusterSpec, cluster: &'a Cluster) -> Self {
        let (history, present) = (cluster_history(view), &cluster.replication_specs[..]);
        let type_ = spec.cluster_type.or(cluster.settings.cluster_type).unwrap_or_default();
        let disk_sent = view.memo.accepted.as_ref().and_then(|accepted| accepted.disk);
        let scaling = Scaling::of(spec, &history, cluster);
        let disk = disk_size(spec, &history, disk_sent, &scaling, cluster);
        let mut topology = Self { present, spec, wanted: Vec::new(), left_alone: Vec::new(), falls_back: false };
        if let Some(asked) = spec.disk_size_gb.filter(|asked| disk > Some(SMALLEST_DISK.max(*asked as f64))) {
            let remark = format!("the disks are larger than {asked} GB; edit diskSizeGB to shrink them");
            topology.left_alone.extend((!scaling.grows_disk()).then_some(remark));
        }
        for pairing in zones::pair(spec, &history, type_, present) {
            topology.lay_zone(&pairing, type_, &Layer { scaling: &scaling, disk, regions: &[], earlier: None });
        }
        topology.wanted.sort_by_key(|(position, _)| position.unwrap_or(usize::MAX));
        topology.left_alone.dedup();
        topology.falls_back = scaling.leaves_stale_tier && topology.any_nodes(is_lower_tier);
        topology
    }

    fn lay_zone(&mut self, pairing: &Pairing, type_: ClusterType, bare: &Layer) {
        let Pairing { zone, positions, earlier, .. } = pairing;
        let present = self.present;
        let Some(zone) = zone else {
            if earlier.is_empty() || pairing.is_unmanaged {
                self.keep_zone(pairing, bare);
            }
            return;
        };
        let count = self.shard_count(zone, pairing, type_);
        for index in 0..count {
            let position = positions.get(index).copied();
            let mut shard = match (position, self.wanted.last()) {
                (Some(position), _) => present[position].clone(),
                // A further shard of the same entry starts like its neighbour, autoscaled tier included.
                (None, Some((_, last))) if index > 0 && std::ptr::eq(zone.entry(index), zone.entry(index - 1)) => {
                    Shard { id: None, ..last.clone() }
                }
                (None, _) => Shard::default(),
            };
            let entry = zone.entry(index);
            let neighbour = positions.last().and_then(|position| present[*position].zone_name.clone());
            shard.zone_name =
                entry.zone_name.clone().or(shard.zone_name).or(neighbour).or_else(|| Some(self.free_name(zone, index)));
            let before = earlier.of_part(|zone| Some(&zone.entry(index).region_configs[..]));
            let layer = Layer { regions: &entry.region_configs, earlier: Some(&before), ..*bare };
            let mut laid = layer.over(&shard.region_configs, &mut self.left_alone);
            // The Go operator sized only the first shard of a sharded cluster.
            let was_never_enforced = index >= zone.entries.len() || (index > 0 && type_ == ClusterType::Sharded);
            if was_never_enforced && position.is_some() && layer.is_unedited(regions::nodes_of) {
                let kept = bare.over(&shard.region_configs, &mut Vec::new());
                if regions::comparable(&kept) != regions::comparable(&laid) {
                    self.left_alone
                        .push(format!("the nodes of shard {} differ from the spec; edit them to apply it", index + 1));
                }
                laid = kept;
            }
            self.wanted.push((position, Shard { region_configs: laid, ..shard }));
        }
    }

    fn keep_zone(&mut self, pairing: &Pairing, bare: &Layer) {
        for &position in &pairing.positions {
            let shard = &self.present[position];
            let name = shard.zone_name.as_deref().unwrap_or_default();
            self.left_alone
                .extend((!pairing.is_unmanaged).then(|| format!("zone {name:?} is in Atlas and not in the spec")));
            let region_configs = bare.over(&shard.region_configs, &mut Vec::new());
            self.wanted.push((Some(position), Shard { region_configs, ..shard.clone() }));
        }
    }

    fn shard_count(&mut self, zone: &Zone, Pairing { positions, earlier, .. }: &Pairing, type_: ClusterType) -> usize {
        let (wanted, present) = (zone.entries.len(), positions.len());
        let is_edited = earlier.had(|earlier| earlier.entries.len() != wanted);
        // A misspelt numShards is pruned by the API server, and would read as one shard.
        let is_counted = |entry: &&ReplicationSpec| entry.num_shards > Some(0);
        let lost_its_count = !zone.entries.iter().all(is_counted)
            && earlier.had(|earlier| earlier.entries.iter().any(|entry| entry.num_shards > Some(1)));
        let is_held = match wanted.cmp(&present) {
            std::cmp::Ordering::Less => !is_edited || lost_its_count,
            // The Go operator never enforced the count in a global cluster.
            std::cmp::Ordering::Greater => type_ == ClusterType::Geosharded && earlier.applied.is_some() && !is_edited,
            std::cmp::Ordering::Equal => false,
        };
        if !is_held {
            return wanted;
        }
        let name =
            positions.first().and_then(|position| self.present[*position].zone_name.as_deref()).unwrap_or_default();
        self.left_alone
            .push(format!("zone {name:?} has {present} shards and the spec {wanted}; edit numShards to change that"));
        present
    }

    /// `Zone` and the entry's position, or the next number that no other zone has.
    fn free_name(&self, zone: &Zone, index: usize) -> String {
        let name = |number| format!("Zone {number}");
        let shards = self.present.iter().chain(self.wanted.iter().map(|(_, shard)| shard));
        let named = self.spec.replication_specs.iter().flat_map(|entry| &entry.zone_name);
        let taken: Vec<_> = shards.flat_map(|shard| &shard.zone_name).chain(named).collect();
        (zone.number(index)..).map(name).find(|name| !taken.contains(&name)).unwrap_or_default()
    }

    pub fn changes(&self) -> Vec<Change> {
        let comparable = |shard: &Shard| json!({"zoneName": shard.zone_name, "regionConfigs": regions::comparable(&shard.region_configs)});
        let path = |position| format!("replicationSpecs[{position}]");
        let mut changes = Vec::new();
        for (position, present) in self.present.iter().enumerate() {
            changes.extend(Change::between(
                &path(position),
                &comparable(present),
                &self.successor(position).map_or(Value::Null, comparable),
            ));
        }
        for (position, (_, new)) in
            (self.present.len()..).zip(self.wanted.iter().filter(|(position, _)| position.is_none()))
        {
            changes.extend(Change::between(&path(position), &Value::Null, &comparable(new)));
        }
        // Atlas fills these in, even where it takes none.
        let is_derived = |path: &str| [".diskIOPS", ".ebsVolumeType"].iter().any(|field| path.ends_with(field));
        changes.retain(|change| change.to != Shown::Absent || !is_derived(&change.path));
        changes
    }

    fn successor(&self, position: usize) -> Option<&Shard> {
        self.wanted.iter().find(|(of, _)| *of == Some(position)).map(|(_, shard)| shard)
    }

    /// Whether a shard, a node, a tier or disk space would be lost.
    pub fn shrinks(&self) -> bool {
        self.any_nodes(|from, to| {
            let has_less_disk = to.and_then(|to| to.disk_size_gb).is_some_and(|size| Some(size) < from.disk_size_gb);
            node_count(to) < node_count(Some(from)) || is_lower_tier(from, to) || has_less_disk
        })
    }

    /// Tests each group of running nodes, and what is to become of it.
    fn any_nodes(&self, test: impl Fn(&Hardware, Option<&Hardware>) -> bool) -> bool {
        self.present.iter().enumerate().any(|(position, shard)| {
            let successors = self.successor(position).map_or(&[][..], |shard| &shard.region_configs);
            shard.region_configs.iter().any(|from| {
                let to = successors.iter().find(|to| to.place() == from.place()).map(hardware).unwrap_or_default();
                let mut pairs = hardware(from).into_iter().zip(to).filter(|(from, _)| node_count(*from) > 0);
                pairs.any(|(from, to)| from.is_some_and(|from| test(from, to)))
            })
        })
    }

    /// Atlas matches shards by position, so ids go along only when one would land on another's.
    pub fn to_send(&self) -> Vec<Shard> {
        let is_displaced = |(index, (position, _)): (usize, &(Option<usize>, Shard))| {
            *position != Some(index) && index < self.present.len()
        };
        let needs_ids = self.wanted.iter().enumerate().any(is_displaced);
        let plain = |(_, shard): &(_, Shard)| Shard {
            id: shard.id.clone().filter(|_| needs_ids),
            zone_id: None,
            ..shard.clone()
        };
        self.wanted.iter().map(plain).collect()
    }
}

/// The size to give every disk; `None` leaves them as they are. Only an edit of the size shrinks them.
fn disk_size(
    spec: &ClusterSpec,
    history: &History<&ClusterSpec>,
    sent: Option<i64>,
    scaling: &Scaling,
    cluster: &Cluster,
) -> Option<f64> {
    let asked = spec.disk_size_gb.filter(|size| *size > 0)?;
    let Some(present) = regions::disk_of(cluster.regions()) else { return Some(asked as f64) };
    let is_edited = match scaling.grows_disk() {
        // Once the edit has been sent, a larger disk is the autoscaler's work.
        true => sent != Some(asked) && history.had(|it| it.disk_size_gb.is_some_and(|size| size > 0 && size != asked)),
        false => history.had(|earlier| earlier.disk_size_gb != Some(asked)),
    };
    Some(if is_edited && present > SMALLEST_DISK { asked as f64 } else { present.max(asked as f64) })
}

fn is_lower_tier(from: &Hardware, to: Option<&Hardware>) -> bool {
    let size = |nodes: &Hardware| nodes.instance_size.as_deref().and_then(size_number);
    to.is_some_and(|to| size(to) < size(from))
}

pub fn free_shard(spec: &ClusterSpec, place: &SharedPlace) -> Shard {
    let tenant = target::regions(spec).next();
    let size = tenant.and_then(|tenant| tenant.electable_size()).map(str::to_owned);
    let region = Region {
        provider_name: Provider::Tenant.as_str().to_owned(),
        backing_provider_name: place.backing_provider_name.clone(),
        region_name: place.region_name.clone(),
        priority: tenant.and_then(|tenant| tenant.priority),
        electable_specs: Some(Hardware { instance_size: size, ..Hardware::default() }),
        ..Region::default()
    };
    let zone_name = spec.replication_specs.first().and_then(|shard| shard.zone_name.clone());
    Shard {
        zone_name: zone_name.or_else(|| Some("Zone 1".to_owned())),
        region_configs: vec![region],
        ..Shard::default()
    }
}
