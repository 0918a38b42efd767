//! The zone mappings and managed namespaces of a global cluster.

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::{Change, Step, Verb};
use serde_json::{Value, json};

use super::{Action, Comparison, Deployment, State};
use crate::api::{
    ClusterSpec, ClusterType, DeploymentSpec, DeploymentStatus, ManagedNamespace, NamespaceStatus, ZoneMapping,
    ZoneMappingStatus,
};
use crate::client::clusters::Cluster;
use crate::client::settings::GlobalWrites;
use crate::lifecycle::{Decoded, Outcome, Plan, Reason};
use crate::parts::keyed::Keyed;

/// The reason under which a failed read is filed; `None` when no read is needed.
pub fn needs_reading(view: &Decoded<Deployment>, cluster: &Cluster) -> Option<Reason> {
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
    let Comparison { spec, history, cluster, .. } = comparison;
    // Checked first, because a mapping is changed by deleting it.
    let in_atlas = cluster.replication_specs.iter().flat_map(|shard| &shard.zone_name);
    let zones: BTreeSet<_> = in_atlas.chain(spec.replication_specs.iter().flat_map(|it| &it.zone_name)).collect();
    if let Some(ZoneMapping { zone, .. }) = spec.custom_zone_mapping.iter().find(|it| !zones.contains(&it.zone)) {
        return Outcome::retry(Reason::CustomZoneMappingReady, format!("the cluster has no zone {zone:?}")).into();
    }
    let mut steps = Mappings::of(comparison, present).steps();
    if let Some(keyless) = spec.managed_namespaces.iter().find(|namespace| namespace.custom_shard_key.is_none()) {
        let problem = format!("{} needs a customShardKey", resource(keyless));
        return Plan { steps, outcome: Outcome::retry(Reason::ManagedNamespacesReady, problem) };
    }
    let namespaces = namespaces(spec, present, history.all().flat_map(|earlier| &earlier.managed_namespaces));
    steps.extend(namespaces.dropped.iter().copied().map(remove_namespace));
    steps.extend(namespaces.missing().map(add_namespace));
    Plan { steps, outcome: Outcome::Ready }
}

/// The mappings of others that Atlas lacks or is about to lack. Until they are back, only the memo has them.
pub fn mappings_to_remember(comparison: &Comparison, present: &GlobalWrites) -> BTreeMap<String, String> {
    let mut theirs = Mappings::of(comparison, present).to_add;
    for mapping in &comparison.spec.custom_zone_mapping {
        theirs.remove(&mapping.location);
    }
    theirs
}

/// Atlas's zone mappings, each from a location to the name of a zone, and what is to become of them.
struct Mappings {
    present: BTreeMap<String, String>,
    /// The locations that are to leave their zones. Atlas can only remove all mappings at once.
    moved: Vec<String>,
    /// Those that Atlas lacks, or will lack after that.
    to_add: BTreeMap<String, String>,
}

impl Mappings {
    fn of(Comparison { view, spec, history, cluster }: &Comparison, present: &GlobalWrites) -> Self {
        let shards = || cluster.replication_specs.iter();
        let zone_name = |id: &String| shards().find(|shard| shard.zone_id.as_ref() == Some(id))?.zone_name.clone();
        let by_id = present.custom_zone_mapping.iter().flatten();
        let present = BTreeMap::from_iter(by_id.filter_map(|(location, id)| Some((location.clone(), zone_name(id)?))));
        // The memo has those that an interrupted pass has removed and not put back.
        let mut wanted = view.memo.zone_mappings.clone();
        wanted.retain(|_, zone| shards().any(|shard| shard.zone_name.as_ref() == Some(zone)));
        wanted.extend(present.clone());
        // The spec's mappings replace those of the earlier specs, and other people's stay.
        for mapping in history.all().flat_map(|earlier| &earlier.custom_zone_mapping) {
            wanted.remove(&mapping.location);
        }
        wanted.extend(spec.custom_zone_mapping.iter().map(|mapping| (mapping.location.clone(), mapping.zone.clone())));
        let moved = Vec::from_iter(present.keys().filter(|it| wanted.get(*it) != present.get(*it)).cloned());
        if moved.is_empty() {
            wanted.retain(|location, _| !present.contains_key(location));
        }
        Self { present, moved, to_add: wanted }
    }

    fn steps(self) -> Vec<Step<Action>> {
        let mut steps = Vec::new();
        if !self.moved.is_empty() {
            let step = Step::new(Verb::Delete, "zone mappings", "Atlas changes one only by removing all");
            let step = step.changing(Change::between("", &json!(self.present), &Value::Null));
            let loss = format!("the documents of {} leave the zone that they were mapped to", self.moved.join(", "));
            steps.push(step.losing(loss).by(Action::ClearZoneMappings));
        }
        if !self.to_add.is_empty() {
            let step = Step::new(Verb::Update, "zone mappings", "they differ from the spec");
            let step = step.changing(Change::between("", &Value::Null, &json!(self.to_add)));
            let mappings = self.to_add.into_iter().map(|(location, zone)| ZoneMapping { location, zone });
            steps.push(step.by(Action::MapZones(mappings.collect())));
        }
        steps
    }
}

/// The spec's namespaces beside Atlas's. Only `earlier` ones can be dropped.
fn namespaces<'a>(
    spec: &'a ClusterSpec,
    present: &'a GlobalWrites,
    earlier: impl IntoIterator<Item = &'a ManagedNamespace>,
) -> Keyed<&'a ManagedNamespace, &'a ManagedNamespace> {
    let with_keys = |namespaces: &'a [ManagedNamespace]| namespaces.iter().map(|it| (key(it), it));
    let owned = earlier.into_iter().map(key);
    Keyed::compare(with_keys(&spec.managed_namespaces), with_keys(&present.managed_namespaces), owned)
}

fn key(namespace: &ManagedNamespace) -> (&str, &str) {
    (&namespace.db, &namespace.collection)
}

fn add_namespace(namespace: &ManagedNamespace) -> Step<Action> {
    let step = Step::new(Verb::Create, resource(namespace), "the cluster lacks it");
    step.changing(Change::between("", &Value::Null, &json!(namespace))).by(Action::AddNamespace(namespace.clone()))
}

fn remove_namespace(namespace: &ManagedNamespace) -> Step<Action> {
    Step::new(Verb::Delete, resource(namespace), "the spec dropped it")
        .losing("Atlas no longer places the collection's documents by location, though they all stay")
        .by(Action::RemoveNamespace(namespace.clone()))
}

/// Names the namespaces that differ. Atlas may refuse to take one back with another key, so hawser does not try.
pub fn left_alone(spec: &ClusterSpec, present: &GlobalWrites) -> Vec<String> {
    let advice = "to replace it, remove it from managedNamespaces and, once that is Ready, add it again";
    let remark = |it| format!("{} has another shard key in Atlas, which cannot change it; {advice}", resource(it));
    let mut pairs = namespaces(spec, present, []).wanted;
    pairs.retain(|(wanted, found)| found.is_some_and(|found| !is_alike(wanted, found)));
    pairs.into_iter().map(|(wanted, _)| remark(wanted)).collect()
}

/// Presplitting happens once, so it is not compared.
fn is_alike(wanted: &ManagedNamespace, present: &ManagedNamespace) -> bool {
    let shard_key = |it: &ManagedNamespace| {
        (it.custom_shard_key.clone(), it.is_custom_shard_key_hashed == Some(true), it.is_shard_key_unique == Some(true))
    };
    let chunks = wanted.num_initial_chunks.zip(present.num_initial_chunks);
    shard_key(wanted) == shard_key(present) && chunks.is_none_or(|(wanted, present)| wanted == present)
}

fn resource(namespace: &ManagedNamespace) -> String {
    format!("managed namespace {}.{}", namespace.db, namespace.collection)
}

/// Puts the mappings and namespaces in the status. What was not read in this pass stays as it was.
pub fn report(spec: &DeploymentSpec, state: &State, outcome: &Outcome, status: &mut DeploymentStatus) {
    let blank = ClusterSpec::default();
    let spec = spec.deployment_spec.as_ref().unwrap_or(&blank);
    let problem = |reason| outcome.cause().filter(|cause| cause.reason == reason).map(|cause| cause.message.clone());
    let verdict = |problem: &Option<String>| Some(if problem.is_some() { "FAILED" } else { "READY" }.to_owned());
    if let Some(present) = &state.global_writes {
        let message = problem(Reason::CustomZoneMappingReady);
        status.custom_zone_mapping = Some(ZoneMappingStatus {
            custom_zone_mapping: present.custom_zone_mapping.clone(),
            zone_mapping_state: verdict(&message),
            zone_mapping_err_message: message,
        });
        let item = |(wanted, found): (&ManagedNamespace, Option<&ManagedNamespace>)| {
            let message = if found.is_some() { None } else { Some(problem(Reason::ManagedNamespacesReady)?) };
            let namespace = found.filter(|found| !is_alike(wanted, found)).unwrap_or(wanted).clone();
            Some(NamespaceStatus { namespace, status: verdict(&message), err_message: message })
        };
        status.managed_namespaces = namespaces(spec, present, []).wanted.into_iter().filter_map(item).collect();
    }
    if spec.custom_zone_mapping.is_empty() {
        status.custom_zone_mapping = None;
    }
    let listed: BTreeSet<_> = spec.managed_namespaces.iter().map(key).collect();
    status.managed_namespaces.retain(|item| listed.contains(&key(&item.namespace)));
}
