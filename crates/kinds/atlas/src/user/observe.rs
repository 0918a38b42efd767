//! Reads a user, its project's clusters and its Secrets.

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::{Address, ClusterError, Reader, TypeRef};
use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;

use super::{CONDITION, Password, State, User, profile, secrets};
use crate::Deployments;
use crate::api::AtlasProject;
use crate::client::clusters::Activity;
use crate::client::users::{Profile, UserId};
use crate::client::{self, Api};
use crate::lifecycle::markers::PROJECT_LABEL;
use crate::lifecycle::{Because, Failure, Reason, Ties, View, claims, is_true_since, read_secret, secret_text};
use crate::private_endpoint::routes::NewEndpoints;

pub async fn observe(view: &View<'_, User>, api: &Api, reader: &Reader) -> Result<State, Failure> {
    let project_keys = claims::project_keys(reader, api.project_id()).await?;
    for key in &project_keys {
        // Only to be woken: clusters are read from Atlas, where some have no AtlasDeployment.
        reader.claimants::<Deployments>(key).await?;
        reader.claimants::<Deployments>(&claims::idle_in(key)).await?;
    }
    let mut state = State {
        project_id: api.project_id().to_owned(),
        new_endpoints: NewEndpoints::read(reader, &project_keys, view.now).await?,
        ..State::default()
    };
    read_password(view, &mut state, reader).await?;
    read_atlas(view, &mut state, api, reader).await.because(Reason::InternalError)?;

    let listed = own_secrets(view, &state.project_id, reader).await?;
    state.secrets = listed.into_iter().map(|secret| (secret.name_any(), secret)).collect();
    let in_scope = state.clusters.iter().filter(|cluster| profile::may_use(view.spec, cluster));
    for name in in_scope.map(|it| secrets::name(&state.project_name, &it.name, &view.spec.username)).collect::<Vec<_>>()
    {
        match reader.get(&Address::namespaced::<Secret>(view.namespace(), &name)).await?.into_option() {
            Some(secret) => state.secrets.insert(name, secret),
            None => state.secrets.remove(&name),
        };
    }
    Ok(state)
}

async fn read_password(view: &View<'_, User>, state: &mut State, reader: &Reader) -> Result<(), ClusterError> {
    let Some(name) = view.spec.password_secret_ref.as_ref().and_then(|it| it.secret(view.namespace())) else {
        return Ok(());
    };
    let password = read_secret(reader, &name).await?.and_then(|secret| {
        let text = secret_text(&secret, "password").ok_or_else(|| format!("{name} has no value for password"))?;
        Ok(Password { text: text.into(), version: secret.resource_version() })
    });
    match password {
        Ok(password) => state.password = Some(password),
        Err(problem) => state.password_problem = Some(problem),
    }
    Ok(())
}

async fn read_atlas(view: &View<'_, User>, state: &mut State, api: &Api, reader: &Reader) -> client::Result<()> {
    let mut ids = profile::earlier_ids(view);
    ids.insert(profile::id(view.spec));
    state.users = users(api, ids).await?;
    state.project_name = api.project().await?.name;
    state.clusters = match api.shared_clusters(reader).await? {
        Some(shared) => shared.to_vec(),
        None => api.clusters().await?,
    };
    // A cluster reports on all users at once, so a ready user would flicker with every other user's change.
    if is_true_since(&view.status().conditions, CONDITION).is_some() || state.users.is_empty() {
        return Ok(());
    }
    for cluster in state.clusters.iter().filter(|cluster| profile::may_use(view.spec, cluster)) {
        let is_lagging = match cluster.activity() {
            Activity::Creating => profile::scoped_clusters(view.spec).next().is_some(),
            Activity::Deleting => false,
            Activity::Idle | Activity::Busy => !api.has_applied_users(&cluster.name).await?,
        };
        if is_lagging {
            state.lagging_cluster = Some(cluster.name.clone());
            break;
        }
    }
    Ok(())
}

pub async fn users(api: &Api, ids: BTreeSet<UserId>) -> client::Result<BTreeMap<UserId, Profile>> {
    let mut users = BTreeMap::new();
    for id in ids.into_iter().filter(|id| !id.name.is_empty()) {
        users.extend(api.user(&id).await?.map(|profile| (id, profile)));
    }
    Ok(users)
}

/// A user's Secrets go with it even when Atlas keeps the user.
pub async fn ties(view: &View<'_, User>, reader: &Reader) -> Result<Ties, ClusterError> {
    let home = view.home();
    let project_id = match &home.project {
        Some(address) => reader.get::<AtlasProject>(address).await?.into_option().and_then(|it| it.status?.id),
        None => home.external_project,
    };
    let Some(project_id) = project_id else { return Ok(Ties::default()) };
    let own = own_secrets(view, &project_id, reader).await?;
    let staying = own.iter().filter(|secret| secret.metadata.deletion_timestamp.is_none());
    Ok(Ties { secrets: staying.map(|it| (Address::of(it), it.uid().unwrap_or_default())).collect(), ..Ties::default() })
}

/// A subscription to this list would turn every change to a Secret in the namespace into calls to Atlas.
async fn own_secrets(view: &View<'_, User>, project_id: &str, reader: &Reader) -> Result<Vec<Secret>, ClusterError> {
    let listed = reader.list_once(&TypeRef::of::<Secret>(), Some(view.namespace()), Some(PROJECT_LABEL)).await?;
    let mut own = listed.into_option().unwrap_or_default();
    own.retain(|secret| secrets::is_own(view, project_id, secret));
    Ok(own)
}
