//! The zone mappings and managed namespaces of a global cluster.

use std::collections::BTreeMap;

use hawser_engine::{Change, Step, Verb};
use serde_json::{Value, json};

use super::comparison::Comparison;
use super::{Action, Deployment};
use crate::api::{
    ClusterSpec, ClusterType, DeploymentSpec, DeploymentStatus, ManagedNamespace, NamespaceStatus, ZoneMapping,
    ZoneMappingStatus,
};
use crate::client::clusters::Cluster;
use crate::client::settings::GlobalWrites;
use crate::lifecycle::{Outcome, Plan, Reason, View};

/// The reason under which a failed read is filed; `None` when no read is needed.
pub fn needs_reading(view: &View<Deployment>, cluster: &Cluster) -> Option<Reason> {
    let Comparison { spec, history, .. } = Comparison::new(view, view.spec.deployment_spec.as_ref()?, cluster);
    // Atlas has no such document until the cluster is global, and what it never had needs no removing.
    let uses = |test: fn(&ClusterSpec) -> bool| match cluster.settings.cluster_type {
        Some(ClusterType::Geosharded) => test(spec) || history.had(|earlier| test(earlier)),
        _ => test(spec) && spec.cluster_type != Some(ClusterType::Geosharded),
    };
    if uses(|spec| !spec.custom_zone_mapping.is_empty()) || !view.memo.zone_mappings.is_empty() {
        return Some(Reason::CustomZoneMappingReady);
    }
    uses(|spec| !spec.managed_namespaces.is_empty()).then_some(Reason::ManagedNamespacesReady)
}

pub fn plan(comparison: &Comparison, present: &GlobalWrites) -> Plan<Action> {
    let Comparison { spec, cluster, .. } = comparison;
    // Checked first, because a mapping is changed by deleting it.
    let shards = || cluster.replication_specs.iter().filter_map(|shard| shard.zone_name.as_ref());
    let has_zone =
        |zone| shards().chain(spec.replication_specs.iter().flat_map(|it| &it.zone_name)).any(|it| it == zone);
    if let Some(mapping) = spec.custom_zone_mapping.iter().find(|mapping| !has_zone(&mapping.zone)) {
        return Outcome::retry(Reason::CustomZoneMappingReady, format!("the cluster has no zone {:?}", mapping.zone))
            .into();
    }
    let mut steps = Mappings::of(comparison, present).steps();
    if let Some(keyless) = spec.managed_namespaces.iter().find(|namespace| namespace.custom_shard_key.is_none()) {
        let problem = format!("{} needs a customShardKey", resource(keyless));
        return Plan { steps, outcome: Outcome::retry(Reason::ManagedNamespacesReady, problem) };
    }
    steps.extend(manage_namespaces(comparison, &present.managed_namespaces));
    Plan { steps, outcome: Outcome::Ready }
}

/// The mappings of others that Atlas lacks or is about to lack. Until they are back, only the memo has them.
pub fn mappings_to_remember(comparison: &Comparison, present: &GlobalWrites) -> BTreeMap<String, String> {
    let mut theirs = Mappings::of(comparison, present).to_add();
    for mapping in &comparison.spec.custom_zone_mapping {
        theirs.remove(&mapping.location);
    }
    theirs
}

/// The name of each location's zone, as it is and as it is to be.
struct Mappings {
    present: BTreeMap<String, String>,
    wanted: BTreeMap<String, String>,
}

impl Mappings {
    fn of(Comparison { view, spec, history, cluster }: &Comparison, present: &GlobalWrites) -> Self {
        let shards = || cluster.replication_specs.iter();
        let zone_name = |id: &String| shards().find(|shard| shard.zone_id.as_ref() == Some(id))?.zone_name.clone();
        let mapped = present.custom_zone_mapping.iter().flatten();
        let present: BTreeMap<_, _> =
            mapped.filter_map(|(location, id)| Some((location.clone(), zone_name(id)?))).collect();
        let mut wanted = view.memo.zone_mappings.clone();
        wanted.retain(|_, zone| shards().any(|shard| shard.zone_name.as_ref() == Some(zone)));
        wanted.extend(present.clone());
        for mapping in history.all().flat_map(|earlier| &earlier.custom_zone_mapping) {
            wanted.remove(&mapping.location);
        }
        wanted.extend(spec.custom_zone_mapping.iter().map(|mapping| (mapping.location.clone(), mapping.zone.clone())));
        Self { present, wanted }
    }

    /// The locations that are to leave their zones. Atlas can only remove all mappings at once.
    fn moved(&self) -> Vec<&str> {
        let moved = self.present.iter().filter(|(location, zone)| self.wanted.get(*location) != Some(zone));
        moved.map(|(location, _)| location.as_str()).collect()
    }

    fn to_add(&self) -> BTreeMap<String, String> {
        let mut to_add = self.wanted.clone();
        if self.moved().is_empty() {
            to_add.retain(|location, _| !self.present.contains_key(location));
        }
        to_add
    }

    fn steps(&self) -> Vec<Step<Action>> {
        let (moved, to_add, mut steps) = (self.moved(), self.to_add(), Vec::new());
        if !moved.is_empty() {
            let step = Step::new(Verb::Delete, "zone mappings", "Atlas changes one only by removing all");
            let step = step.changing(Change::between("", &json!(self.present), &Value::Null));
            let loss = format!("the documents of {} leave the zone that they were mapped to", moved.join(", "));
            steps.push(step.losing(loss).by(Action::ClearZoneMappings));
        }
        if !to_add.is_empty() {
            let step = Step::new(Verb::Update, "zone mappings", "they differ from the spec");
            let step = step.changing(Change::between("", &Value::Null, &json!(to_add)));
            let mappings = to_add.into_iter().map(|(location, zone)| ZoneMapping { location, zone });
            steps.push(step.by(Action::MapZones(mappings.collect())));
        }
        steps
    }
}

fn manage_namespaces(Comparison { spec, history, .. }: &Comparison, present: &[ManagedNamespace]) -> Vec<Step<Action>> {
    let is_dropped = |namespace: &&ManagedNamespace| {
        among(&spec.managed_namespaces, namespace).is_none()
            && history.had(|earlier| among(&earlier.managed_namespaces, namespace).is_some())
    };
    let removals = present.iter().filter(is_dropped).map(|namespace| {
        let step = Step::new(Verb::Delete, resource(namespace), "the spec dropped it");
        let step = step.losing("Atlas no longer places the collection's documents by location, though they all stay");
        step.by(Action::RemoveNamespace(namespace.clone()))
    });
    let additions = spec.managed_namespaces.iter().filter(|wanted| among(present, wanted).is_none()).map(|namespace| {
        let step = Step::new(Verb::Create, resource(namespace), "the cluster lacks it");
        step.changing(Change::between("", &Value::Null, &json!(namespace))).by(Action::AddNamespace(namespace.clone()))
    });
    removals.chain(additions).collect()
}

/// Names the namespaces that differ. Atlas may refuse to take one back with another key, so hawser does not try.
pub fn left_alone(spec: &ClusterSpec, present: &GlobalWrites) -> Vec<String> {
    let differs = |wanted: &&ManagedNamespace| {
        among(&present.managed_namespaces, wanted).is_some_and(|present| !is_alike(wanted, present))
    };
    let remark = |namespace| {
        format!(
            "{} has another shard key in Atlas, which cannot change it; to replace it, remove it from \
             managedNamespaces and, once that is Ready, add it again",
            resource(namespace)
        )
    };
    spec.managed_namespaces.iter().filter(differs).map(remark).collect()
}

fn among<'a>(namespaces: &'a [ManagedNamespace], like: &ManagedNamespace) -> Option<&'a ManagedNamespace> {
    namespaces.iter().find(|namespace| namespace.db == like.db && namespace.collection == like.collection)
}

/// Presplitting happens once, so it is not compared.
fn is_alike(wanted: &ManagedNamespace, present: &ManagedNamespace) -> bool {
    let key = |it: &ManagedNamespace| {
        (it.custom_shard_key.clone(), it.is_custom_shard_key_hashed == Some(true), it.is_shard_key_unique == Some(true))
    };
    let chunks = wanted.num_initial_chunks.zip(present.num_initial_chunks);
    key(wanted) == key(present) && chunks.is_none_or(|(wanted, present)| wanted == present)
}

fn resource(namespace: &ManagedNamespace) -> String {
    format!("managed namespace {}.{}", namespace.db, namespace.collection)
}

/// What was not read in this pass stays as it was.
pub fn report(
    spec: &DeploymentSpec,
    present: Option<&GlobalWrites>,
    outcome: &Outcome,
    mut status: DeploymentStatus,
) -> DeploymentStatus {
    let blank = ClusterSpec::default();
    let spec = spec.deployment_spec.as_ref().unwrap_or(&blank);
    let problem = |reason| outcome.cause().filter(|cause| cause.reason == reason).map(|cause| cause.message.clone());
    let verdict = |problem: &Option<String>| Some(if problem.is_some() { "FAILED" } else { "READY" }.to_owned());
    if let Some(present) = present {
        let message = problem(Reason::CustomZoneMappingReady);
        status.custom_zone_mapping = Some(ZoneMappingStatus {
            custom_zone_mapping: present.custom_zone_mapping.clone(),
            zone_mapping_state: verdict(&message),
            zone_mapping_err_message: message,
        });
        let item = |wanted: &ManagedNamespace| {
            let found = among(&present.managed_namespaces, wanted);
            let message = if found.is_some() { None } else { Some(problem(Reason::ManagedNamespacesReady)?) };
            let namespace = found.filter(|found| !is_alike(wanted, found)).unwrap_or(wanted).clone();
            Some(NamespaceStatus { namespace, status: verdict(&message), err_message: message })
        };
        status.managed_namespaces = spec.managed_namespaces.iter().filter_map(item).collect();
    }
    status.custom_zone_mapping.take_if(|_| spec.custom_zone_mapping.is_empty());
    status.managed_namespaces.retain(|item| among(&spec.managed_namespaces, &item.namespace).is_some());
    status
}
