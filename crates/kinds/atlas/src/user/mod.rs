//! AtlasDatabaseUser and its connection Secrets.

mod observe;
mod plan;
mod profile;
mod secrets;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use hawser_engine::{Address, Applied, ClusterError, Invalid, Reader, Writer};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use kube::api::{ObjectMeta, PropagationPolicy};
use secrecy::SecretString;

use crate::api::{AtlasDatabaseUser, UserSpec, UserStatus, instant};
use crate::client::clusters::Cluster;
use crate::client::users::{Profile, UserId};
use crate::client::{self, Api};
use crate::lifecycle::{Because, Failure, Home, Managed, Outcome, Plan, Reason, Ties, View};
use crate::private_endpoint::routes::NewEndpoints;

const CONDITION: &str = "DatabaseUserReady";

pub struct User;

#[derive(Default)]
pub struct State {
    /// The user under its present name and under those that it had.
    users: BTreeMap<UserId, Profile>,
    password: Option<Password>,
    password_problem: Option<String>,
    project_id: String,
    project_name: String,
    /// All of the project's, from complete lists.
    clusters: Vec<Cluster>,
    /// A cluster that has not taken up the latest change to users.
    lagging_cluster: Option<String>,
    new_endpoints: NewEndpoints,
    /// By name: this user's, and whatever holds a name that it needs.
    secrets: BTreeMap<String, Secret>,
    /// Whether this pass has sent the user, with its password, to Atlas.
    sent: bool,
}

struct Password {
    text: SecretString,
    /// The Secret's resourceVersion, since Atlas never shows a password to compare with.
    version: Option<String>,
}

pub enum Action {
    Put(UserId, Box<Profile>),
    Delete(UserId),
    WriteSecret(Box<Secret>),
    DeleteSecret(Address, String),
}

impl Managed for User {
    type Object = AtlasDatabaseUser;
    type Spec = UserSpec;
    type Status = UserStatus;
    type State = State;
    type Action = Action;

    const CONDITIONS: &'static [&'static str] = &[CONDITION];

    fn home(spec: &UserSpec, namespace: &str) -> Home {
        Home::in_project(&spec.project_ref, &spec.external_project_ref, &spec.connection_secret, namespace)
    }

    fn resource(spec: &UserSpec) -> Option<String> {
        Some(profile::id(spec).to_string())
    }

    fn has_resource(status: &UserStatus) -> bool {
        status.name.is_some()
    }

    fn exists(state: &State) -> bool {
        !state.users.is_empty()
    }

    fn check(view: &View<Self>) -> Vec<Invalid> {
        let name = view.spec.username.is_empty().then(|| Invalid::new("spec.username", "must not be empty"));
        let date = view.spec.delete_after_date.as_deref().and_then(|date| instant(date).err());
        name.into_iter().chain(date.map(|problem| Invalid::new("spec.deleteAfterDate", problem))).collect()
    }

    async fn observe(view: &View<'_, Self>, api: &Api, reader: &Reader) -> Result<State, Failure> {
        observe::observe(view, api, reader).await
    }

    /// A name that an invalid edit brought in was never applied, and may be somebody else's.
    async fn find(view: &View<'_, Self>, api: &Api) -> client::Result<State> {
        let mut ids = profile::earlier_ids(view);
        if ids.is_empty() {
            ids.insert(profile::id(view.spec));
        }
        Ok(State { users: observe::users(api, ids).await?, ..State::default() })
    }

    async fn ties(view: &View<'_, Self>, reader: &Reader) -> Result<Ties, ClusterError> {
        observe::ties(view, reader).await
    }

    fn plan(view: &View<Self>, state: &State) -> Plan<Action> {
        plan::plan(view, state)
    }

    fn plan_deletion(_: &View<Self>, state: &State) -> Plan<Action> {
        let steps = state.users.keys().map(|id| plan::delete(id, "its object is being deleted")).collect();
        Plan { steps, outcome: Outcome::Ready }
    }

    async fn apply(action: Action, state: &mut State, api: &Api, writer: &Writer) -> Result<Applied, Failure> {
        let unwritten =
            |error: ClusterError| Failure::retry(Reason::DatabaseUserConnectionSecretsNotCreated, error.to_string());
        match action {
            Action::Put(id, profile) => {
                let (before, password) = (state.users.get(&id), state.password.as_ref().map(|it| &it.text));
                let reason =
                    before.map_or(Reason::DatabaseUserNotCreatedInAtlas, |_| Reason::DatabaseUserNotUpdatedInAtlas);
                api.put_user(&id, before, &profile, password).await.because(reason)?;
                state.users.insert(id, *profile);
                state.sent = true;
            }
            Action::Delete(id) => {
                api.delete_user(&id).await.because(Reason::DatabaseUserNotDeletedInAtlas)?;
                state.users.remove(&id);
            }
            Action::WriteSecret(secret) => {
                let address = Address::of(&*secret);
                let written = secrets::write(writer, &secret, state.secrets.get(&address.name)).await;
                state.secrets.insert(address.name, written.map_err(unwritten)?);
            }
            Action::DeleteSecret(address, uid) => {
                writer.delete(&address, &uid, PropagationPolicy::Background).await.map_err(unwritten)?;
                state.secrets.remove(&address.name);
            }
        }
        Ok(Applied::Recorded)
    }

    fn status(view: &View<Self>, state: &State, _: &Outcome) -> UserStatus {
        let (mut status, id) = (view.status(), profile::id(view.spec));
        if state.sent {
            status.password_version = state.password.as_ref().and_then(|password| password.version.clone());
        }
        // The old name stays until the old user and its Secrets have gone.
        let has_old_secrets = state.secrets.values().any(|secret| secrets::is_of_earlier_name(view, state, secret));
        if state.users.keys().eq([&id]) && !has_old_secrets {
            status.name = Some(id.name);
        }
        status
    }

    fn supplies(spec: &UserSpec, secret: &str, _: Option<&ObjectMeta>) -> bool {
        secrets::may_be_named(secret, &spec.username)
    }

    fn expiries(spec: &UserSpec) -> Vec<Timestamp> {
        profile::expiry(spec).into_iter().collect()
    }

    fn dependencies(spec: &UserSpec, namespace: &str) -> Vec<Address> {
        spec.password_secret_ref.iter().filter_map(|it| it.secret(namespace)).map(|secret| secret.address()).collect()
    }
}
