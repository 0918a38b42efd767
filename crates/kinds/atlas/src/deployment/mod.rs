//! AtlasDeployment.

mod backup;
pub mod catalog;
mod check;
mod cluster;
mod comparison;
mod doubts;
mod findings;
mod global_writes;
mod ineffective;
mod observe;
mod plan;
mod process_args;
pub mod search;
mod settings;
mod target;
#[cfg(test)]
mod tests;
mod topology;
mod update;
mod upgrade;

pub use check::{check_policy, check_schedule};
use comparison::{Comparison, Difference};
use findings::Findings;
use hawser_engine::{Address, Applied, Invalid, Notice, Reader, Report};
use search::{FieldAction, Fields};
use target::Target;
pub use target::cluster_name;
use update::Update;

use crate::api::{
    AtlasBackupSchedule, AtlasDeployment, ClusterSpec, DeploymentSpec, DeploymentStatus, ManagedNamespace, ReplicaSet,
    ZoneMapping,
};
use crate::client::clusters::{Activity, Cluster, Shard, Tier};
use crate::client::settings::{GlobalWrites, ProcessArgs, Schedule};
use crate::client::{self, Api};
use crate::lifecycle::{
    Accepted, BackupSpec, Because, Decoded, Installation, Managed, Outcome, Part, Plan, Problem, ProjectRefs, Reason,
    Surroundings, claims, markers,
};
use crate::private_endpoint::routes::NewEndpoints;

const ZONE_MAPPING_CONDITION: &str = "CustomZoneMappingReady";
const NAMESPACES_CONDITION: &str = "ManagedNamespacesReady";

pub struct Deployment;

/// Only the parts that the spec is about are read, and all but search only while the cluster is idle.
#[derive(Default)]
pub struct State {
    cluster: Option<Cluster>,
    process_args: Option<ProcessArgs>,
    schedule: Option<Schedule>,
    global_writes: Option<GlobalWrites>,
    /// What `backupRef` leads to, or why it leads nowhere.
    backup: Option<Result<BackupSpec, String>>,
    new_endpoints: NewEndpoints,
    /// A change that Atlas has agreed to in this pass. It may not show yet, so nothing more is sent.
    accepted: Option<Accepted>,
    search: Fields,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Create(Tier, Box<Cluster>),
    /// The receipt is kept once Atlas agrees.
    Update(Box<Update>, Accepted),
    ClearZoneMappings,
    MapZones(Vec<ZoneMapping>),
    AddNamespace(ManagedNamespace),
    RemoveNamespace(ManagedNamespace),
    Search(FieldAction),
    Delete,
}

impl Managed for Deployment {
    type Object = AtlasDeployment;
    type Spec = DeploymentSpec;
    type Status = DeploymentStatus;
    type State = State;

    const SEES_TO_LEFTOVERS: bool = true;
    const MEANINGFUL_ZEROS: &'static [&'static str] = &["backupEnabled", "pitEnabled", "enabled", "nodeCount"];

    fn project_refs(spec: &DeploymentSpec, namespace: &str) -> ProjectRefs {
        ProjectRefs::in_project(&spec.project_ref, &spec.external_project_ref, &spec.connection_secret, namespace)
    }

    fn resource(spec: &DeploymentSpec) -> Option<String> {
        cluster_name(spec).map(target::resource)
    }

    fn has_resource(status: &DeploymentStatus) -> bool {
        status.state_name.is_some()
    }

    async fn observe(view: &Decoded<'_, Self>, api: &Api, reader: &Reader, _: &Installation) -> Result<State, Problem> {
        observe::observe(view, api, reader).await
    }

    fn status(view: &Decoded<Self>, state: &State, outcome: &Outcome) -> DeploymentStatus {
        let before = view.status();
        let cluster = state.cluster.clone().unwrap_or_default();
        let shard = |shard: Shard| Some(ReplicaSet { id: shard.id?, zone_name: shard.zone_name });
        // Until the object is first ready, its state is the only record that a cluster was made.
        let is_elsewhere = state.cluster.is_none() && target::has_cluster_elsewhere(view);
        let mut status = DeploymentStatus {
            connection_strings: observe::connection_strings(state.cluster.as_ref(), before.connection_strings),
            state_name: if is_elsewhere { before.state_name } else { cluster.state_name },
            version: cluster.version,
            replica_sets: cluster.replication_specs.into_iter().filter_map(shard).collect(),
            ..before
        };
        global_writes::report(view.spec, state, outcome, &mut status);
        state.search.write_status(view, outcome, &mut status);
        status
    }

    fn report_parts(view: &Decoded<Self>, state: &State) -> Report<()> {
        state.search.parts(view).report
    }

    fn independent_fields() -> Vec<&'static [&'static str]> {
        Fields::pointers()
    }

    fn reasons_of_fields() -> Vec<Reason> {
        Fields::reasons()
    }

    fn faults_of_fields(view: &Decoded<Self>) -> Vec<Invalid> {
        Fields::faults(view)
    }

    fn mistakes(spec: &DeploymentSpec) -> Vec<Invalid> {
        spec.deployment_spec.as_ref().map(ClusterSpec::mistakes).unwrap_or_default()
    }

    fn protection(spec: &DeploymentSpec) -> Option<Notice> {
        let message = "terminationProtectionEnabled is set, so the cluster stays in Atlas";
        target::is_protected(spec).then(|| Notice::warning("AtlasDeploymentTermination", message))
    }

    fn unusual_state(state: &State) -> Option<Notice> {
        let is_paused = state.cluster.as_ref()?.settings.paused == Some(true);
        let message = "the cluster is paused, so it serves no clients and takes no snapshots";
        is_paused.then(|| Notice::normal("ClusterPaused", message).for_plans())
    }

    fn further_conditions(spec: &DeploymentSpec) -> Vec<(&'static str, bool)> {
        let cluster = spec.deployment_spec.as_ref();
        vec![
            (ZONE_MAPPING_CONDITION, cluster.is_some_and(|cluster| !cluster.custom_zone_mapping.is_empty())),
            (NAMESPACES_CONDITION, cluster.is_some_and(|cluster| !cluster.managed_namespaces.is_empty())),
        ]
    }

    fn without_effect(spec: &DeploymentSpec) -> Vec<String> {
        ineffective::without_effect(spec)
    }

    fn claims(deployment: &AtlasDeployment, refs: &ProjectRefs) -> Vec<String> {
        let activity = Activity::of(deployment.status.as_ref().and_then(|status| status.state_name.as_deref()));
        let idle = if activity == Activity::Idle { refs.project_key().map(|key| claims::idle_in(&key)) } else { None };
        let namespace = markers::namespace(&deployment.metadata);
        let schedule = schedule_address(&deployment.spec, namespace).map(|address| address.to_string());
        idle.into_iter().chain(schedule).chain(Fields::claims(&deployment.spec, namespace)).collect()
    }

    fn dependencies(spec: &DeploymentSpec, namespace: &str) -> Vec<Address> {
        schedule_address(spec, namespace).into_iter().collect()
    }
}

impl Part<Deployment> for State {
    type Action = Action;

    const CONDITION: &'static str = "DeploymentReady";

    async fn read(view: &Decoded<'_, Deployment>, api: &Api) -> client::Result<Self> {
        let Some(name) = target::name_to_delete(view) else { return Ok(Self::default()) };
        Ok(Self { cluster: api.cluster(name).await?, ..Self::default() })
    }

    fn referents(spec: &DeploymentSpec, namespace: &str) -> Vec<Address> {
        Fields::referents(spec, namespace)
    }

    /// Reads all but the backup schedule and the new private endpoints, which the kind finds in Kubernetes.
    async fn observe(view: &Decoded<'_, Deployment>, api: &Api, around: &Surroundings) -> Result<Self, Problem> {
        let cluster = api.cluster(cluster_name(view.spec).unwrap_or_default()).await.because(Reason::InternalError)?;
        observe::read_parts(view, api, around, Self { cluster, ..Self::default() }).await
    }

    fn plan(&self, view: &Decoded<Deployment>) -> Plan<Action> {
        self.search.plan_after(view, plan::plan(view, self))
    }

    fn plan_deletion(&self, _: &Decoded<Deployment>) -> Plan<Action> {
        plan::plan_deletion(self)
    }

    async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        let (name, tier) =
            self.cluster.as_ref().map_or(("", Tier::Dedicated), |cluster| (&cluster.name, cluster.tier()));
        match action {
            Action::Create(tier, new) => {
                self.cluster = api.create_cluster(tier, &new).await.because(Reason::DeploymentNotCreatedInAtlas)?;
                return Ok(if self.cluster.is_some() { Applied::Recorded } else { Applied::Conflicted });
            }
            Action::Update(update, receipt) => {
                match *update {
                    Update::Cluster(patch) => {
                        let reply = api.update_cluster(tier, name, &patch).await;
                        self.cluster = Some(reply.because(Reason::DeploymentNotUpdatedInAtlas)?);
                    }
                    Update::Upgrade(upgrade) => {
                        api.upgrade_cluster(&upgrade).await.because(Reason::DedicatedMigrationFailed)?
                    }
                    Update::BackupSchedule(patch) => {
                        api.update_backup_schedule(name, &patch).await.because(Reason::BackupScheduleNotApplied)?
                    }
                    Update::ProcessArgs(patch) => {
                        api.update_process_args(name, &patch).await.because(Reason::DeploymentAdvancedOptionsReady)?
                    }
                }
                self.accepted = Some(receipt);
                self.search.await_cluster();
                return Ok(Applied::Recorded);
            }
            Action::ClearZoneMappings => {
                api.clear_zone_mappings(name).await.because(Reason::CustomZoneMappingReady)?;
                self.global_writes.get_or_insert_default().custom_zone_mapping = Some(Default::default());
                return Ok(Applied::Recorded);
            }
            Action::MapZones(mappings) => {
                api.add_zone_mappings(name, &mappings).await.because(Reason::CustomZoneMappingReady)?;
            }
            Action::AddNamespace(namespace) => {
                if api.add_namespace(name, &namespace).await.because(Reason::ManagedNamespacesReady)?.is_none() {
                    return Ok(Applied::Conflicted);
                }
            }
            Action::RemoveNamespace(namespace) => {
                api.remove_namespace(name, &namespace).await.because(Reason::ManagedNamespacesReady)?;
            }
            Action::Search(action) => return Ok(self.search.apply(action, api).await),
            Action::Delete => api.delete_cluster(tier, name).await.because(Reason::DeploymentNotDeletedInAtlas)?,
        }
        Ok(Applied::ObserveAgain)
    }

    fn exists(&self) -> bool {
        self.cluster.is_some()
    }

    fn check(view: &Decoded<Deployment>) -> Vec<Invalid> {
        check::check(view)
    }

    fn doubts(spec: &DeploymentSpec) -> Vec<Invalid> {
        doubts::doubts(spec)
    }

    fn remarks(&self, view: &Decoded<Deployment>) -> Vec<Notice> {
        let left = plan::left_alone(view, self).into_iter().map(Notice::left_alone);
        ineffective::deprecation(view.spec).into_iter().chain(left).collect()
    }
}

fn schedule_address(spec: &DeploymentSpec, namespace: &str) -> Option<Address> {
    spec.backup_ref.as_ref()?.address::<AtlasBackupSchedule>(namespace)
}
