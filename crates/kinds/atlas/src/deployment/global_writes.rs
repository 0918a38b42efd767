//! The zone mappings and managed namespaces of a global cluster.

use std::collections::BTreeMap;

use hawser_engine::{Change, Step, Verb};
use serde_json::{Value, json};

use super::cluster::cluster_history;
use super::{Action, Deployment};
use crate::api::{
    ClusterSpec, ClusterType, DeploymentSpec, DeploymentStatus, ManagedNamespace, NamespaceStatus, ZoneMapping,
    ZoneMappingStatus,
};
use crate::client::clusters::Cluster;
use crate::client::settings::GlobalWrites;
use crate::lifecycle::{History, Outcome, Plan, Reason, View};

/// The reason under which a failed read is filed; `None` when no read is needed.
pub fn needs_reading(view: &View<Deployment>, cluster: &Cluster) -> Option<Reason> {
    let (spec, history) = (view.spec.deployment_spec.as_ref()?, cluster_history(view));
    let is_global = |type_| type_ == Some(ClusterType::Geosharded);
    // Atlas has no such document until the cluster is global, and what it never had needs no removing.
    let is_due = is_global(cluster.settings.cluster_type) || !is_global(spec.cluster_type);
    let uses = |test: fn(&ClusterSpec) -> bool| {
        is_due && (test(spec) || (is_global(cluster.settings.cluster_type) && history.had(|earlier| test(earlier))))
    };
    let mappings = uses(|spec| !spec.custom_zone_mapping.is_empty()).then_some(Reason::CustomZoneMappingReady);
    mappings.or(uses(|spec| !spec.managed_namespaces.is_empty()).then_some(Reason::ManagedNamespacesReady))
}

pub fn plan(
    spec: &ClusterSpec,
    history: &History<&ClusterSpec>,
    cluster: &Cluster,
    present: &GlobalWrites,
) -> Plan<Action> {
    // Checked first, because a mapping or namespace is changed by deleting it.
    let shards = || cluster.replication_specs.iter().filter_map(|shard| shard.zone_name.as_ref());
    let has_zone =
        |zone| shards().chain(spec.replication_specs.iter().flat_map(|it| &it.zone_name)).any(|it| it == zone);
    if let Some(mapping) = spec.custom_zone_mapping.iter().find(|mapping| !has_zone(&mapping.zone)) {
        return Outcome::retry(Reason::CustomZoneMappingReady, format!("the cluster has no zone {:?}", mapping.zone))
            .into();
    }
    let mut steps = Vec::from_iter(map_zones(spec, history, cluster, present));
    if let Some(keyless) = spec.managed_namespaces.iter().find(|namespace| namespace.custom_shard_key.is_none()) {
        let problem = format!("{} needs a customShardKey", resource(keyless));
        return Plan { steps, outcome: Outcome::retry(Reason::ManagedNamespacesReady, problem) };
    }
    steps.extend(manage_namespaces(spec, history, &present.managed_namespaces));
    Plan { steps, outcome: Outcome::Ready }
}

fn map_zones(
    spec: &ClusterSpec,
    history: &History<&ClusterSpec>,
    cluster: &Cluster,
    present: &GlobalWrites,
) -> Option<Step<Action>> {
    let zone_name = |id: &String| {
        cluster.replication_specs.iter().find(|shard| shard.zone_id.as_ref() == Some(id))?.zone_name.clone()
    };
    let mapped = present.custom_zone_mapping.iter().flatten();
    let present: BTreeMap<_, _> =
        mapped.filter_map(|(location, id)| Some((location.clone(), zone_name(id)?))).collect();
    let mut wanted = present.clone();
    wanted.retain(|location, _| !history.had(|it| it.custom_zone_mapping.iter().any(|it| it.location == *location)));
    wanted.extend(spec.custom_zone_mapping.iter().map(|mapping| (mapping.location.clone(), mapping.zone.clone())));

    let changes = Change::between("", &json!(present), &json!(wanted));
    let clear = present.iter().any(|(location, zone)| wanted.get(location) != Some(zone));
    let to_add = wanted.into_iter().filter(|(location, _)| clear || !present.contains_key(location));
    let add = to_add.map(|(location, zone)| ZoneMapping { location, zone }).collect();
    let step = Step::new(Verb::Update, "zone mappings", "they differ from the spec")
        .losing_if(clear.then(|| "a zone mapping is removed".to_owned()));
    (!changes.is_empty()).then(|| step.changing(changes).by(Action::MapZones { clear, add }))
}

fn manage_namespaces(
    spec: &ClusterSpec,
    history: &History<&ClusterSpec>,
    present: &[ManagedNamespace],
) -> Vec<Step<Action>> {
    let is_stale = |namespace: &&ManagedNamespace| match among(&spec.managed_namespaces, namespace) {
        Some(wanted) => !is_alike(wanted, namespace),
        None => history.had(|earlier| among(&earlier.managed_namespaces, namespace).is_some()),
    };
    let removals = present.iter().filter(is_stale).map(|namespace| {
        let step = Step::new(Verb::Delete, resource(namespace), "the spec dropped or changed it; its data stays");
        step.by(Action::RemoveNamespace(namespace.clone()))
    });
    let is_missing = |wanted: &&ManagedNamespace| !among(present, wanted).is_some_and(|it| is_alike(wanted, it));
    let additions = spec.managed_namespaces.iter().filter(is_missing).map(|namespace| {
        let step = Step::new(Verb::Create, resource(namespace), "the cluster lacks it");
        step.changing(Change::between("", &Value::Null, &json!(namespace))).by(Action::AddNamespace(namespace.clone()))
    });
    removals.chain(additions).collect()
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
            let is_there = among(&present.managed_namespaces, wanted).is_some_and(|it| is_alike(wanted, it));
            let message = if is_there { None } else { Some(problem(Reason::ManagedNamespacesReady)?) };
            Some(NamespaceStatus { namespace: wanted.clone(), status: verdict(&message), err_message: message })
        };
        status.managed_namespaces = spec.managed_namespaces.iter().filter_map(item).collect();
    }
    status.custom_zone_mapping.take_if(|_| spec.custom_zone_mapping.is_empty());
    status.managed_namespaces.retain(|item| among(&spec.managed_namespaces, &item.namespace).is_some());
    status
}
