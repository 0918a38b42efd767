//! Reads a cluster and the parts of it that the spec is about.

use hawser_engine::{Address, ClusterError, Invalid, Reader};

use super::{
    Deployment, Fields, State, Target, check, cluster, global_writes, process_args, schedule_address, search, target,
};
use crate::api::{AtlasBackupPolicy, AtlasBackupSchedule, ConnectionStrings};
use crate::client::Api;
use crate::client::clusters::{Activity, Cluster, Tier};
use crate::lifecycle::{BackupSpec, Because, Decoded, Problem, Reason, Surroundings, claims, markers};
use crate::private_endpoint::routes::NewEndpoints;

pub async fn observe(view: &Decoded<'_, Deployment>, api: &Api, reader: &Reader) -> Result<State, Problem> {
    require_offered(view, api)?;
    let project_keys = claims::project_keys(reader, api.project_id()).await?;
    let new_endpoints = NewEndpoints::read(reader, &project_keys, view.now).await?;
    let backup = match schedule_address(view.spec, view.namespace()) {
        Some(address) => Some(read_backup(&address, reader).await?),
        None => None,
    };
    let mut around = Surroundings::default();
    Fields::look_around(view, api, reader, &mut around).await;
    let name = target::cluster_name(view.spec).unwrap_or_default();
    let cluster = match api.shared_clusters(reader).await.because(Reason::InternalError)? {
        Some(shared) => shared.iter().find(|cluster| cluster.name == name).cloned(),
        None => api.cluster(name).await.because(Reason::InternalError)?,
    };
    read_parts(view, api, &around, State { cluster, backup, new_endpoints, ..State::default() }).await
}

pub fn require_offered(view: &Decoded<Deployment>, api: &Api) -> Result<(), Problem> {
    if api.is_government() && matches!(Target::of(view.spec), Some(Target::Flex(_))) {
        return Err(Problem::stuck(Reason::AtlasGovUnsupported, "Atlas for Government has no Flex clusters"));
    }
    Ok(())
}

pub async fn read_parts(
    view: &Decoded<'_, Deployment>,
    api: &Api,
    around: &Surroundings,
    mut state: State,
) -> Result<State, Problem> {
    state.search = Box::pin(search::observe(view, api, state.cluster.as_ref(), around)).await;
    let is_open = |cluster: &&Cluster| cluster.tier() == Tier::Dedicated && cluster.activity() == Activity::Idle;
    let Some(cluster) = state.cluster.as_ref().filter(is_open) else { return Ok(state) };
    if matches!(state.backup, Some(Ok(_))) && cluster.settings.backup_enabled == Some(true) {
        state.schedule = Some(api.backup_schedule(&cluster.name).await.because(Reason::InternalError)?);
    }
    let stops_disk_autoscaling = |target| cluster::may_stop_disk_autoscaling(view, &target, cluster);
    if process_args::of(view.spec).is_some() || Target::of(view.spec).is_some_and(stops_disk_autoscaling) {
        let args = api.process_args(&cluster.name).await;
        state.process_args = Some(args.because(Reason::DeploymentAdvancedOptionsReady)?);
    }
    if let Some(reason) = global_writes::needs_reading(view, cluster) {
        state.global_writes = Some(api.global_writes(&cluster.name).await.because(reason)?);
    }
    Ok(state)
}

/// Reads a schedule and its policy. The inner error says what is wrong with them.
async fn read_backup(address: &Address, reader: &Reader) -> Result<Result<BackupSpec, String>, ClusterError> {
    let Some(schedule) = reader.get::<AtlasBackupSchedule>(address).await?.into_option() else {
        return Ok(Err(format!("{address} does not exist")));
    };
    let faults = Invalid::summarize(&check::check_schedule(&schedule.spec));
    let policy = schedule.spec.policy.address::<AtlasBackupPolicy>(markers::namespace(&schedule.metadata));
    let (Some(policy), None) = (policy, &faults) else {
        return Ok(Err(format!("{address}: {}", faults.unwrap_or_default())));
    };
    let Some(AtlasBackupPolicy { spec, .. }) = reader.get(&policy).await?.into_option() else {
        return Ok(Err(format!("{policy} does not exist")));
    };
    Ok(match check::check_policy(&spec) {
        Some(fault) => Err(format!("{policy}: {fault}")),
        None => Ok(BackupSpec { schedule: schedule.spec, items: spec.items }),
    })
}

/// The addresses for the status. Atlas hides them during an upgrade, and those from `before` still work.
pub fn connection_strings(cluster: Option<&Cluster>, before: Option<ConnectionStrings>) -> Option<ConnectionStrings> {
    let cluster = cluster?;
    let shown = cluster.connection_strings.clone().filter(|strings| *strings != ConnectionStrings::default());
    let is_hidden = cluster.activity() == Activity::Busy && shown.as_ref().is_none_or(|it| it.standard.is_none());
    if is_hidden { before.or(shown) } else { shown }
}
