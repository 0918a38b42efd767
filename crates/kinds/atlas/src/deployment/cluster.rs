//! The cluster's own document: what to create, and what differs.

use hawser_engine::Change;
use serde_json::{Map, Value, json};

use super::findings::Findings;
use super::topology::{self, Topology};
use super::{Deployment, Target, settings, target};
use crate::api::{ClusterSpec, ClusterType, DeploymentSpec};
use crate::client::clusters::{Cluster, Settings, SharedPlace};
use crate::lifecycle::{History, View};

const STALE_TIER: &str = "the spec has dropped autoscaling, and its instanceSize is below the tier that Atlas chose; \
    change instanceSize, or set compute.enabled to false to go down to it";
const ONE_SHARD_FIRST: &str = "a replica set must become a cluster of one shard first; set numShards to 1 with one \
    entry in replicationSpecs, restart the applications once that is Ready, and then add shards";

/// A PATCH that holds only the top-level fields that differ. Pausing is left out, since it must travel alone.
#[derive(Default)]
pub struct Difference {
    pub patch: Map<String, Value>,
    pub changes: Vec<Change>,
    pub findings: Findings,
    /// A difference that cannot be written as the spec stands.
    pub refused: Option<String>,
    pub stops_disk_autoscaling: bool,
}

pub fn cluster_history<'a>(view: &'a View<Deployment>) -> History<&'a ClusterSpec> {
    view.history.of_part(|spec: &DeploymentSpec| spec.deployment_spec.as_ref())
}

pub fn creation_body(view: &View<Deployment>, target: &Target) -> Value {
    // A new cluster has nothing to reset.
    let blank = View { history: History { applied: None, tried: Vec::new() }, memo: Default::default(), ..*view };
    let mut body = json!(settings::wanted(&blank, target, &Settings::default(), &mut Findings::default()));
    body["name"] = json!(target::cluster_name(view.spec));
    match target {
        Target::Flex(place) => body["providerSettings"] = json!(place),
        Target::Free(spec, place) => {
            body["clusterType"] = json!(ClusterType::Replicaset);
            body["replicationSpecs"] = json!([topology::free_shard(spec, place)]);
        }
        Target::Dedicated(spec) => {
            let type_ = spec.cluster_type.unwrap_or_default();
            body["clusterType"] = json!(type_);
            let shards = Topology::of(&blank, spec, type_, &Cluster::default(), &mut Findings::default()).to_send();
            if !shards.is_empty() {
                body["replicationSpecs"] = json!(shards);
            }
        }
    }
    body
}

pub fn difference(view: &View<Deployment>, target: &Target, cluster: &Cluster) -> Difference {
    if target.tier() != cluster.tier() {
        return Difference::default();
    }
    let mut findings = Findings::remembering(&view.memo);
    let wanted = settings::wanted(view, target, &cluster.settings, &mut findings);
    let present = settings::comparable(&cluster.settings);
    let mut difference = Difference { findings, ..differing_fields(&json!(present), json!(wanted)) };
    match target {
        Target::Dedicated(spec) => {
            let type_ = wanted.cluster_type.or(present.cluster_type).unwrap_or_default();
            let topology = Topology::of(view, spec, type_, cluster, &mut difference.findings);
            if present.cluster_type == Some(ClusterType::Replicaset) && topology.shards() > 1 {
                let refused = Some(ONE_SHARD_FIRST.to_owned());
                return Difference { refused, findings: difference.findings, ..Difference::default() };
            }
            let changes = topology.changes();
            if topology.falls_back {
                difference.refused = Some(STALE_TIER.to_owned());
            } else if !changes.is_empty() {
                difference.patch.insert("replicationSpecs".to_owned(), json!(topology.to_send()));
                difference.changes.extend(changes);
                difference.stops_disk_autoscaling = topology.stops_disk_autoscaling;
                topology.name_losses(&mut difference.findings);
            }
        }
        Target::Flex(place) | Target::Free(_, place) if is_elsewhere(place, &cluster.shared_place()) => {
            let remark = format!(
                "the cluster is in {}, and Atlas cannot move it to {}",
                named(&cluster.shared_place()),
                named(place)
            );
            // The Go operator never looked at a tenant's region, so a spec that it applied may name any.
            let applied = view.history.applied.as_ref().filter(|applied| applied.deployment_spec.is_some());
            match applied.and_then(Target::of).is_some_and(|applied| applied.shared_place() == Some(place)) {
                true => difference.findings.leave(remark),
                false => difference.refused = Some(remark),
            }
        }
        Target::Flex(_) | Target::Free(..) => {}
    }
    difference
}

/// The top-level fields of `wanted` that `present` does not match.
pub fn differing_fields(present: &Value, wanted: Value) -> Difference {
    let mut patch = if let Value::Object(fields) = wanted { fields } else { Map::new() };
    patch.retain(|field, value| present[field] != *value);
    let changes = patch.iter().flat_map(|(field, value)| Change::between(field, &present[field], value)).collect();
    Difference { patch, changes, ..Difference::default() }
}

fn is_elsewhere(wanted: &SharedPlace, present: &SharedPlace) -> bool {
    wanted.backing_provider_name != present.backing_provider_name
        || (wanted.region_name.is_some() && wanted.region_name != present.region_name)
}

fn named(place: &SharedPlace) -> String {
    place.backing_provider_name.iter().chain(&place.region_name).cloned().collect::<Vec<_>>().join(" ")
}
