//! AtlasDatabaseUser and its connection Secrets.

mod connection;
mod contents;
mod explain;
mod observe;
mod password;
mod plan;
mod profile;
mod secrets;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use hawser_engine::{Address, Applied, ClusterError, Invalid, Notice, Reader, Writer};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use kube::api::{ObjectMeta, PropagationPolicy};
use password::{Password, Standing};

use crate::api::{AtlasDatabaseUser, NEVER, UserSpec, UserStatus, instant};
use crate::client::clusters::Cluster;
use crate::client::users::{Profile, UserId};
use crate::client::{self, Api};
use crate::lifecycle::{
    Because, Cleanup, Decoded, Installation, Managed, Outcome, Part, Plan, Problem, ProjectRefs, Reason, Successor,
    awaits_approval, claims, ownership,
};
use crate::private_endpoint::routes::NewEndpoints;

const CONDITION: &str = "DatabaseUserReady";

pub struct User;

#[derive(Default)]
pub struct State {
    /// The user under its present name and under those that it had and that no other object names.
    users: BTreeMap<UserId, Profile>,
    heirs: observe::Heirs,
    password: Option<Password>,
    password_problem: Option<String>,
    /// Whether the spec's Secret holds the blank of `hawser import`. There is then no `password`.
    has_blank_password: bool,
    project_id: String,
    project_name: String,
    /// All of the project's, from complete lists.
    clusters: Vec<Cluster>,
    /// A cluster that has not taken up the latest change to users.
    lagging_cluster: Option<String>,
    new_endpoints: NewEndpoints,
    /// By name: this user's, and whatever holds a name that it needs.
    secrets: BTreeMap<String, Secret>,
    /// Whether this pass has sent the user to Atlas, which then has the present password.
    sent: bool,
}

pub enum Action {
    Put { id: UserId, profile: Box<Profile>, sends_password: bool },
    Delete(UserId),
    WriteSecret(Box<Secret>),
    DeleteSecret(Address, String),
}

impl Managed for User {
    type Object = AtlasDatabaseUser;
    type Spec = UserSpec;
    type Status = UserStatus;
    type State = State;

    const SEES_TO_LEFTOVERS: bool = true;

    fn project_refs(spec: &UserSpec, namespace: &str) -> ProjectRefs {
        ProjectRefs::in_project(&spec.project_ref, &spec.external_project_ref, &spec.connection_secret, namespace)
    }

    fn resource(spec: &UserSpec) -> Option<String> {
        Some(profile::id(spec).to_string())
    }

    fn has_resource(status: &UserStatus) -> bool {
        status.name.is_some()
    }

    async fn observe(
        view: &Decoded<'_, Self>,
        api: &Api,
        reader: &Reader,
        installation: &Installation,
    ) -> Result<State, Problem> {
        observe::observe(view, api, reader, &installation.connection_secrets).await
    }

    /// An object that is deleted in the middle of a rename has two users, and each is spared or deleted by itself.
    async fn successor(
        view: &Decoded<'_, Self>,
        state: &mut State,
        api: &Api,
        reader: &Reader,
    ) -> Result<Option<Successor>, Problem> {
        let successor = ownership::successor(view, api, reader).await?;
        let heirs = observe::heirs(view, api.project_id(), reader).await?;
        let project_keys = claims::project_keys(reader, api.project_id()).await?;
        state.users.retain(|id, _| !heirs.contains_key(id) && !profile::was_elsewhere(view, id, &project_keys));
        Ok(match successor {
            Some(Successor::Heir(_)) if !heirs.is_empty() && !state.users.is_empty() => None,
            successor => successor,
        })
    }

    async fn cleanup(view: &Decoded<'_, Self>, reader: &Reader) -> Result<Cleanup, ClusterError> {
        observe::cleanup(view, reader).await
    }

    async fn apply(action: Action, state: &mut State, api: &Api, writer: &Writer) -> Result<Applied, Problem> {
        let unwritten = |error: ClusterError| Problem::retry(Reason::DatabaseUserConnectionSecretsNotCreated, error);
        match action {
            Action::Put { .. } | Action::Delete(_) => return state.apply(action, api).await,
            Action::WriteSecret(secret) => {
                let address = Address::of(&*secret);
                let present = state.secrets.get(&address.name);
                let written = secrets::write(writer, &secret, present).await;
                if present.is_none() && written.as_ref().is_err_and(ClusterError::is_conflict) {
                    return Ok(Applied::Conflicted);
                }
                state.secrets.insert(address.name, written.map_err(unwritten)?);
            }
            Action::DeleteSecret(address, uid) => {
                writer.delete(&address, &uid, PropagationPolicy::Background).await.map_err(unwritten)?;
                state.secrets.remove(&address.name);
            }
        }
        Ok(Applied::Recorded)
    }

    fn status(view: &Decoded<Self>, state: &State, outcome: &Outcome) -> UserStatus {
        let mut status = view.status();
        let id = profile::id(view.spec);
        if state.sent || password::standing(view, state) == Standing::Inherited {
            status.password_version = state.password.as_ref().and_then(|password| password.version.clone());
        }
        // The old name stays until the old user and its Secrets have gone.
        let has_old_secrets = state.secrets.values().any(|secret| secrets::is_of_earlier_name(view, state, secret));
        let is_only_name = state.users.keys().eq([&id]) && !has_old_secrets;
        let shows_name = if awaits_approval(outcome) { has_taken_its_name(view, state) } else { is_only_name };
        if shows_name {
            status.name = Some(id.name);
        }
        status
    }

    /// By these a project tells its objects' users from those that others have added.
    fn claims(user: &AtlasDatabaseUser, refs: &ProjectRefs) -> Vec<String> {
        let Some(project) = refs.project_key() else { return Vec::new() };
        let mut ids = profile::earlier_ids(&Decoded::<Self>::of(user, Timestamp::UNIX_EPOCH));
        ids.insert(profile::id(&user.spec));
        let is_leaving = ids.len() > 1 || user.metadata.deletion_timestamp.is_some();
        let named = ids.iter().map(|id| claims::user_in(&id.to_string(), &project));
        named.chain(is_leaving.then(|| claims::user_leaves(&project))).collect()
    }

    fn supplies(spec: &UserSpec, secret: &str, _: Option<&ObjectMeta>) -> bool {
        secrets::may_be_named(secret, &spec.username)
    }

    fn dependencies(spec: &UserSpec, namespace: &str) -> Vec<Address> {
        spec.password_secret_ref.iter().filter_map(|it| it.secret(namespace)).map(|secret| secret.address()).collect()
    }
}

/// Whether the object has sent Atlas the user that its spec names, and its history still shows any user before that.
///
/// A held object's status shows the name only then. Sooner, a refused adoption would count as the object's user. Later,
/// the hold would erase the only sign that a renamed user has its password.
fn has_taken_its_name(view: &Decoded<User>, state: &State) -> bool {
    let id = profile::id(view.spec);
    state.users.contains_key(&id)
        && password::standing(view, state) != Standing::Unknown
        && view.history.had(|spec| profile::id(spec) == id)
        && view.status().name.is_none_or(|name| view.history.had(|spec| spec.username == name))
}

impl Part<User> for State {
    type Action = Action;

    const CONDITION: &'static str = CONDITION;

    /// A name that an invalid edit brought in was never applied, and may be somebody else's.
    async fn read(view: &Decoded<'_, User>, api: &Api) -> client::Result<Self> {
        let mut ids = profile::earlier_ids(view);
        if ids.is_empty() {
            ids.insert(profile::id(view.spec));
        }
        Ok(Self { users: observe::users(api, ids).await?, ..Self::default() })
    }

    fn plan(&self, view: &Decoded<User>) -> Plan<Action> {
        plan::plan(view, self)
    }

    fn plan_deletion(&self, _: &Decoded<User>) -> Plan<Action> {
        let steps = self.users.keys().map(|id| plan::delete(id, "its object is being deleted")).collect();
        Plan { steps, outcome: Outcome::Ready }
    }

    /// Writes to Atlas. [`User::apply`] writes the Secrets.
    async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        match action {
            Action::Put { id, profile, sends_password } => {
                let before = self.users.get(&id);
                let password = if sends_password { self.password.as_ref().map(|it| &it.text) } else { None };
                let reason =
                    before.map_or(Reason::DatabaseUserNotCreatedInAtlas, |_| Reason::DatabaseUserNotUpdatedInAtlas);
                if api.put_user(&id, before, &profile, password).await.because(reason)?.is_none() {
                    return Ok(Applied::Conflicted);
                }
                self.users.insert(id, *profile);
                self.sent = true;
            }
            Action::Delete(id) => {
                api.delete_user(&id).await.because(Reason::DatabaseUserNotDeletedInAtlas)?;
                self.users.remove(&id);
            }
            Action::WriteSecret(_) | Action::DeleteSecret(..) => return Ok(Applied::ObserveAgain),
        }
        Ok(Applied::Recorded)
    }

    fn exists(&self) -> bool {
        !self.users.is_empty()
    }

    fn check(view: &Decoded<User>) -> Vec<Invalid> {
        let name = view.spec.username.is_empty().then(|| Invalid::new("spec.username", "must not be empty"));
        let date = view.spec.delete_after_date.as_deref().filter(|date| *date != NEVER);
        let date = date.and_then(|date| instant(date).err());
        name.into_iter().chain(date.map(|problem| Invalid::new("spec.deleteAfterDate", problem))).collect()
    }

    fn doubts(spec: &UserSpec) -> Vec<Invalid> {
        explain::doubts(spec)
    }

    fn expiries(spec: &UserSpec) -> Vec<Timestamp> {
        profile::expiry(spec).into_iter().collect()
    }

    fn remarks(&self, view: &Decoded<User>) -> Vec<Notice> {
        let remarks = [explain::left_alone(view, self), secrets::left_alone(view, self)].concat();
        remarks.into_iter().map(Notice::left_alone).chain(password::blank_remark(view, self)).collect()
    }
}
