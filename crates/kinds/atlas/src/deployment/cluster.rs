//! The cluster's own document: what to create, and what differs.

use super::topology::{self, Topology};
use super::{Comparison, Deployment, Difference, Findings, Target, settings, target};
use crate::api::ClusterType;
use crate::client::clusters::{Cluster, ClusterPatch, SharedPlace};
use crate::lifecycle::{Decoded, SpecHistory};

const ONE_SHARD_FIRST: &str = "a replica set must become a cluster of one shard first; set numShards to 1 with one \
    entry in replicationSpecs, restart the applications once that is Ready, and then add shards";

pub fn to_create(view: &Decoded<Deployment>, target: &Target) -> Cluster {
    // A new cluster has nothing to reset, and nothing to lose.
    let view = &Decoded {
        former: Vec::new(),
        history: SpecHistory { applied: None, tried: Vec::new() },
        memo: Default::default(),
        worked_out: Default::default(),
        ..*view
    };
    let blank = Cluster { name: target::cluster_name(view.spec).unwrap_or_default().to_owned(), ..Cluster::default() };
    let findings = &mut Findings::default();
    let mut new = Cluster { settings: settings::wanted(view, target, &blank, findings), ..blank.clone() };
    match target {
        Target::Flex(place) => new.provider_settings = Some(place.clone()),
        Target::Free(spec, place) => {
            new.settings.cluster_type = Some(ClusterType::Replicaset);
            new.replication_specs = vec![topology::free_shard(spec, place)];
        }
        Target::Dedicated(spec) => {
            let type_ = spec.cluster_type.unwrap_or_default();
            new.settings.cluster_type = Some(type_);
            new.replication_specs = Topology::of(&Comparison::new(view, spec, &blank), type_, findings).to_send();
        }
    }
    new
}

/// The top-level fields that differ. Pausing is left out, since it must travel alone.
pub fn difference(view: &Decoded<Deployment>, target: &Target, cluster: &Cluster) -> Difference<ClusterPatch> {
    compare(view, target, cluster, Findings::of(view))
}

/// Whether the spec switches disk autoscaling off, or would once what is left alone is approved.
pub fn may_stop_disk_autoscaling(view: &Decoded<Deployment>, target: &Target, cluster: &Cluster) -> bool {
    [false, true].into_iter().any(|is_approved| {
        let findings = Findings::of(view).supposing_approval(is_approved);
        compare(view, target, cluster, findings).findings.stops_disk_autoscaling
    })
}

fn compare(
    view: &Decoded<Deployment>,
    target: &Target,
    cluster: &Cluster,
    mut findings: Findings,
) -> Difference<ClusterPatch> {
    if target.tier() != cluster.tier() {
        return Difference::default();
    }
    let wanted = settings::wanted(view, target, cluster, &mut findings);
    let present = settings::comparable(&cluster.settings);
    let Difference { patch, mut changes, mut findings } = Difference::between(&present, &wanted, findings);
    let mut patch = ClusterPatch { settings: patch, replication_specs: None };
    match target {
        Target::Dedicated(spec) => {
            let type_ = wanted.cluster_type.or(present.cluster_type).unwrap_or_default();
            let topology = Topology::of(&Comparison::new(view, spec, cluster), type_, &mut findings);
            let shards = topology.to_send();
            let shard_changes = topology.changes();
            if present.cluster_type == Some(ClusterType::Replicaset) && shards.len() > 1 {
                findings.refused = Some(ONE_SHARD_FIRST.to_owned());
                return Difference { findings, ..Difference::default() };
            } else if findings.refused.is_none() && !shard_changes.is_empty() {
                patch.replication_specs = Some(shards);
                changes.extend(shard_changes);
                topology.name_losses(&mut findings);
            }
        }
        Target::Flex(place) | Target::Free(_, place) => {
            check_place(view, place, &cluster.shared_place(), &mut findings)
        }
    }
    Difference { patch, changes, findings }
}

/// Names a Flex or free cluster that runs elsewhere than its spec says.
fn check_place(view: &Decoded<Deployment>, wanted: &SharedPlace, present: &SharedPlace, findings: &mut Findings) {
    let is_in_region = wanted.region_name.is_none() || wanted.region_name == present.region_name;
    if wanted.backing_provider_name == present.backing_provider_name && is_in_region {
        return;
    }
    let remark = format!("the cluster is in {}, and Atlas cannot move it to {}", named(present), named(wanted));
    // The Go operator never looked at a tenant's region, so a spec that it applied may name any.
    let applied = view.history.applied.as_ref().filter(|applied| applied.deployment_spec.is_some());
    match applied.and_then(Target::of) {
        Some(Target::Flex(place) | Target::Free(_, place)) if place == *wanted => findings.leave(remark),
        _ => findings.refused = Some(remark),
    }
}

fn named(place: &SharedPlace) -> String {
    place.backing_provider_name.iter().chain(&place.region_name).cloned().collect::<Vec<_>>().join(" ")
}
