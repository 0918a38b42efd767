//! The cluster's own document: what to create, and what differs.

use hawser_engine::Change;
use serde_json::{Map, Value, json};

use super::topology::{self, Topology};
use super::{Deployment, Target, schedule_address, target};
use crate::api::{BiConnector, ClusterSpec, ClusterType, DeploymentSpec, sorted};
use crate::client::clusters::{Cluster, Settings, SharedPlace};
use crate::lifecycle::{History, View};

const STALE_TIER: &str = "the spec has dropped autoscaling, and its instanceSize is below the tier that Atlas chose; \
    change instanceSize, or set compute.enabled to false to go down to it";

/// A PATCH that holds only the top-level fields that differ. Pausing is left out, since it must travel alone.
#[derive(Default)]
pub struct Difference {
    pub patch: Map<String, Value>,
    pub changes: Vec<Change>,
    pub loses_something: bool,
    /// Differences that hawser does not write, though the cluster counts as ready.
    pub left_alone: Vec<String>,
    /// A difference that cannot be written as the spec stands.
    pub refused: Option<String>,
}

pub fn cluster_history<'a>(view: &'a View<Deployment>) -> History<&'a ClusterSpec> {
    view.history.of_part(|spec: &DeploymentSpec| spec.deployment_spec.as_ref())
}

pub fn creation_body(view: &View<Deployment>, target: &Target) -> Value {
    // A new cluster has nothing to reset.
    let blank = View { history: History { applied: None, tried: Vec::new() }, memo: Default::default(), ..*view };
    let mut body = json!(wanted_settings(&blank, target, &Settings::default()));
    body["name"] = json!(target::cluster_name(view.spec));
    match target {
        Target::Flex(place) => body["providerSettings"] = json!(place),
        Target::Free(spec, place) => {
            body["clusterType"] = json!(ClusterType::Replicaset);
            body["replicationSpecs"] = json!([topology::free_shard(spec, place)]);
        }
        Target::Dedicated(spec) => {
            body["clusterType"] = json!(spec.cluster_type.unwrap_or_default());
            let shards = Topology::of(&blank, spec, &Cluster::default()).to_send();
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
    let (present, wanted) = (comparable(&cluster.settings), wanted_settings(view, target, &cluster.settings));
    let turns_off =
        |field: fn(&Settings) -> Option<bool>| field(&present) == Some(true) && field(&wanted) == Some(false);
    let loses_something = turns_off(|it| it.backup_enabled) || turns_off(|it| it.pit_enabled);
    let mut difference = Difference { loses_something, ..differing_fields(&json!(present), json!(wanted)) };
    match target {
        Target::Dedicated(spec) => {
            let topology = Topology::of(view, spec, cluster);
            let changes = topology.changes();
            if topology.falls_back {
                difference.refused = Some(STALE_TIER.to_owned());
            } else if !changes.is_empty() {
                difference.patch.insert("replicationSpecs".to_owned(), json!(topology.to_send()));
                difference.changes.extend(changes);
                difference.loses_something |= topology.shrinks();
            }
            difference.left_alone = topology.left_alone;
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
                true => difference.left_alone.push(remark),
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

/// Exactly what would be sent. A field that is `None` belongs to Atlas.
fn wanted_settings(view: &View<Deployment>, target: &Target, present: &Settings) -> Settings {
    let history = cluster_history(view);
    let labels = |spec| history.owned(spec, |spec| spec.labels.clone()).as_deref().map(sorted);
    let of_any_tier = Settings {
        tags: view.history.owned(view.spec, target::tags).as_deref().map(sorted),
        termination_protection_enabled: Some(target::is_protected(view.spec)),
        ..Settings::default()
    };
    let spec = match target {
        Target::Flex(_) => return of_any_tier,
        Target::Free(spec, _) => return Settings { labels: labels(spec), ..of_any_tier },
        Target::Dedicated(spec) => spec,
    };
    let is_sharded = spec.cluster_type.or(present.cluster_type).unwrap_or_default() != ClusterType::Replicaset;
    let release_system = spec.version_release_system.as_deref().or(present.version_release_system.as_deref());
    // Switching backups off deletes the snapshots, which a spec that still names a schedule cannot mean.
    let has_schedule = schedule_address(view.spec, view.namespace()).is_some();
    Settings {
        cluster_type: spec.cluster_type,
        backup_enabled: if has_schedule {
            spec.backup_enabled
        } else {
            history.owned(spec, |spec| spec.backup_enabled)
        },
        pit_enabled: history.owned(spec, |spec| spec.pit_enabled),
        bi_connector: wanted_connector(spec, &history, present),
        config_server_management_mode: spec.config_server_management_mode.clone().filter(|_| is_sharded),
        encryption_at_rest_provider: spec.encryption_at_rest_provider.clone(),
        major_version: spec.major_version.clone().filter(|_| release_system != Some("CONTINUOUS")),
        version_release_system: spec.version_release_system.clone(),
        root_cert_type: spec.root_cert_type.clone(),
        labels: labels(spec),
        ..of_any_tier
    }
}

fn wanted_connector<'a>(
    spec: &&'a ClusterSpec,
    history: &History<&'a ClusterSpec>,
    present: &Settings,
) -> Option<BiConnector> {
    let enabled = history.owned(spec, |spec| spec.bi_connector.as_ref()?.enabled);
    let preference = spec.bi_connector.as_ref().and_then(|connector| connector.read_preference.clone());
    let present = present.bi_connector.clone().unwrap_or_default();
    (enabled.is_some() || preference.is_some()).then(|| {
        comparable_connector(BiConnector {
            enabled: enabled.or(present.enabled),
            read_preference: preference.or(present.read_preference),
        })
    })
}

/// Atlas answers in lower case, whatever its description says.
fn comparable_connector(connector: BiConnector) -> BiConnector {
    BiConnector {
        enabled: connector.enabled.or(Some(false)),
        read_preference: connector.read_preference.map(|preference| preference.to_lowercase()),
    }
}

fn comparable(settings: &Settings) -> Settings {
    let settings = settings.clone();
    Settings {
        backup_enabled: settings.backup_enabled.or(Some(false)),
        pit_enabled: settings.pit_enabled.or(Some(false)),
        termination_protection_enabled: settings.termination_protection_enabled.or(Some(false)),
        bi_connector: Some(comparable_connector(settings.bi_connector.unwrap_or_default())),
        tags: Some(sorted(&settings.tags.unwrap_or_default())),
        labels: Some(sorted(&settings.labels.unwrap_or_default())),
        ..settings
    }
}
