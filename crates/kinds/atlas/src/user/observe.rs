//! Reads a user, its project's clusters and its Secrets.

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::{Address, ClusterError, Reader, Step};
use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;

use super::{CONDITION, State, User, password, plan, profile, secrets};
use crate::api::{AtlasDatabaseUser, AtlasProject};
use crate::client::clusters::Activity;
use crate::client::overview::Overview;
use crate::client::users::{Profile, UserId};
use crate::client::{self, Api};
use crate::deployment::Deployment;
use crate::lifecycle::secret_directory::{self, SecretDirectory};
use crate::lifecycle::{
    Because, Cleanup, Decoded, Lifecycle, Outcome, Problem, Reason, claims, is_true_since, ownership, secret_text,
};
use crate::private_endpoint::routes::NewEndpoints;

/// The other live objects that name each user which this object names or has named.
pub type Heirs = BTreeMap<UserId, Vec<Address>>;

pub async fn observe(
    view: &Decoded<'_, User>,
    api: &Api,
    reader: &Reader,
    directory: &SecretDirectory,
) -> Result<State, Problem> {
    let mut state = read_user(view, api, reader).await?;
    let this = Address::of(view.object);
    // Another user's read can show only that the wait goes on.
    if let Some(recent) = api.recent_overview(this.clone()) {
        state.project_name = recent.project_name.clone();
        state.clusters = recent.clusters.clone();
        read_connections(view, &mut state, api, reader, directory).await?;
        if only_waits(view, &state) {
            return Ok(state);
        }
    }
    state.project_name = api.project().await.because(Reason::InternalError)?.name;
    let shared = api.shared_clusters(reader).await.because(Reason::InternalError)?;
    state.clusters = match &shared {
        Some(shared) => shared.to_vec(),
        None => api.clusters().await.because(Reason::InternalError)?,
    };
    read_connections(view, &mut state, api, reader, directory).await?;
    if shared.is_none() && only_waits(view, &state) {
        let overview = Overview { project_name: state.project_name.clone(), clusters: state.clusters.clone() };
        api.share_overview(this, overview);
    }
    Ok(state)
}

fn only_waits(view: &Decoded<User>, state: &State) -> bool {
    let plan = plan::plan(view, state);
    matches!(plan.outcome, Outcome::Waiting(_)) && !plan.steps.iter().any(Step::can_be_taken)
}

/// Reads all that does not depend on the project's clusters.
async fn read_user(view: &Decoded<'_, User>, api: &Api, reader: &Reader) -> Result<State, Problem> {
    let project_keys = claims::project_keys(reader, api.project_id()).await?;
    for key in &project_keys {
        // Only to be woken: clusters are read from Atlas, where some have no AtlasDeployment.
        reader.claimants::<Lifecycle<Deployment>>(key).await?;
        reader.claimants::<Lifecycle<Deployment>>(&claims::idle_in(key)).await?;
    }
    let mut state = State {
        project_id: api.project_id().to_owned(),
        new_endpoints: NewEndpoints::read(reader, &project_keys, view.now).await?,
        heirs: heirs(view, api.project_id(), reader).await?,
        ..State::default()
    };
    match password::read(view.object, reader).await? {
        Some(Ok(password)) if password.is_blank() => state.has_blank_password = true,
        Some(Ok(password)) => state.password = Some(password),
        Some(Err(problem)) => state.password_problem = Some(problem),
        None => {}
    }
    let mut ids = profile::earlier_ids(view);
    ids.retain(|id| !state.heirs.contains_key(id) && !profile::was_elsewhere(view, id, &project_keys));
    ids.insert(profile::id(view.spec));
    state.users = users(api, ids).await.because(Reason::InternalError)?;
    Ok(state)
}

/// Reads the user's Secrets, and whether the clusters that they lead to know the user.
async fn read_connections(
    view: &Decoded<'_, User>,
    state: &mut State,
    api: &Api,
    reader: &Reader,
    directory: &SecretDirectory,
) -> Result<(), Problem> {
    let username = &view.spec.username;
    let namespace = view.namespace();
    state.secrets.clear();
    let mut names = directory.names(namespace, &state.project_id, username, &proper_names(view, state), reader).await?;
    // An earlier name is forgotten once the rename is done, so a Secret that is missed now would stay for ever.
    if profile::earlier_ids(view).iter().any(|id| id.name != *username) {
        let mut listed = own_secrets(view, &state.project_id, reader).await?;
        listed.retain(|it| secret_text(it, "username") == Some(username) || !is_needed(view, &state.heirs, it));
        names.extend(listed.iter().map(ResourceExt::name_any));
    }
    read_secrets(namespace, names.iter().cloned().collect(), state, reader).await?;
    // A Secret under an old name can make its cluster one that the user is served.
    let further = proper_names(view, state).into_iter().filter(|name| !names.contains(name)).collect();
    read_secrets(namespace, further, state, reader).await?;
    state.lagging_cluster = lagging_cluster(view, state, api).await.because(Reason::InternalError)?;
    Ok(())
}

fn proper_names(view: &Decoded<User>, state: &State) -> Vec<String> {
    let clusters = secrets::possibly_served_clusters(view, state);
    clusters.iter().map(|cluster| secrets::name(&state.project_name, &cluster.name, &view.spec.username)).collect()
}

/// Each is read by its name, so that a change to it wakes the user.
async fn read_secrets(namespace: &str, names: Vec<String>, state: &mut State, reader: &Reader) -> Result<(), Problem> {
    for name in names {
        let secret = reader.get(&Address::namespaced::<Secret>(namespace, &name)).await?.into_option();
        state.secrets.extend(secret.map(|secret| (name, secret)));
    }
    Ok(())
}

async fn lagging_cluster(view: &Decoded<'_, User>, state: &State, api: &Api) -> client::Result<Option<String>> {
    // A cluster reports on all users at once, so a ready user would flicker with every other user's change.
    if is_true_since(&view.status().conditions, CONDITION).is_some() || state.users.is_empty() {
        return Ok(None);
    }
    for cluster in secrets::served_clusters(view, state) {
        let is_lagging = match cluster.activity() {
            Activity::Creating => profile::scoped_clusters(view.spec).next().is_some(),
            Activity::Deleting => false,
            Activity::Idle | Activity::Busy => !api.has_applied_users(&cluster.name).await?,
        };
        if is_lagging {
            return Ok(Some(cluster.name.clone()));
        }
    }
    Ok(None)
}

pub async fn users(api: &Api, ids: BTreeSet<UserId>) -> client::Result<BTreeMap<UserId, Profile>> {
    let mut users = BTreeMap::new();
    for id in ids.into_iter().filter(|id| !id.name.is_empty()) {
        users.extend(api.user(&id).await?.map(|profile| (id, profile)));
    }
    Ok(users)
}

pub async fn heirs(view: &Decoded<'_, User>, project_id: &str, reader: &Reader) -> Result<Heirs, ClusterError> {
    let mut ids = profile::earlier_ids(view);
    ids.insert(profile::id(view.spec));
    let mut heirs = Heirs::new();
    for id in ids {
        let others = ownership::of(view, &id.to_string(), project_id, reader).await?.heirs;
        if !others.is_empty() {
            heirs.insert(id, others);
        }
    }
    Ok(heirs)
}

/// Whether the Secret is that of a user which another object in this namespace names.
fn is_needed(view: &Decoded<User>, heirs: &Heirs, secret: &Secret) -> bool {
    let of_its_user = heirs.iter().filter(|(id, _)| secret_text(secret, "username") == Some(&id.name));
    of_its_user.flat_map(|(_, heirs)| heirs).any(|heir| heir.namespace.as_deref() == Some(view.namespace()))
}

/// A user's Secrets go with it even when Atlas keeps the user, unless another object needs them.
pub async fn cleanup(view: &Decoded<'_, User>, reader: &Reader) -> Result<Cleanup, ClusterError> {
    let refs = view.project_refs();
    let project_id = match &refs.project {
        Some(address) => reader.get::<AtlasProject>(address).await?.into_option().and_then(|it| it.status?.id),
        None => refs.external_project,
    };
    let Some(project_id) = project_id else { return Ok(Cleanup::default()) };
    let heirs = heirs(view, &project_id, reader).await?;
    let mut cleanup = Cleanup::default();
    for secret in own_secrets(view, &project_id, reader).await? {
        if secret.metadata.deletion_timestamp.is_none() && !is_needed(view, &heirs, &secret) {
            cleanup.secrets.push((Address::of(&secret), secret.uid().unwrap_or_default()));
        }
    }
    for address in heirs.get(&profile::id(view.spec)).into_iter().flatten() {
        if let Some(heir) = reader.get::<AtlasDatabaseUser>(address).await?.into_option() {
            let note = password::note_for_heir(view, &heir, reader).await?;
            cleanup.handovers.extend(note.map(|edit| (address.clone(), edit)));
        }
    }
    Ok(cleanup)
}

async fn own_secrets(view: &Decoded<'_, User>, project_id: &str, reader: &Reader) -> Result<Vec<Secret>, ClusterError> {
    let mut usernames: BTreeSet<_> = profile::earlier_ids(view).into_iter().map(|id| id.name).collect();
    usernames.insert(view.spec.username.clone());
    let mut own = secret_directory::list(view.namespace(), project_id, reader).await?;
    own.retain(|secret| secrets::is_of(secret, project_id, |username| usernames.contains(username)));
    Ok(own)
}
