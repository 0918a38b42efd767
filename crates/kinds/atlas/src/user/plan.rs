//! The steps towards a user: the user itself, its Secrets once the clusters know it, then what a rename left.

use hawser_engine::{Change, Condition, Shown, Step, Verb};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use serde_json::json;

use super::{Action, CONDITION, State, User, profile, secrets};
use crate::client::clusters::{Activity, Cluster};
use crate::client::users::UserId;
use crate::lifecycle::{Outcome, Plan, Reason, View, foreseen};

pub fn plan(view: &View<User>, state: &State) -> Plan<Action> {
    let id = profile::id(view.spec);
    if let Some(expiry) = profile::expiry(view.spec).filter(|expiry| *expiry <= view.now) {
        return expire(view, state, expiry);
    }
    let in_scope: Vec<_> = state.clusters.iter().filter(|cluster| profile::may_use(view.spec, cluster)).collect();
    let cluster_of = |secret: &Secret| state.clusters.iter().find(|cluster| secrets::is_for(secret, cluster));
    let mut steps = secrets::deletions(view, state, "its cluster is gone", |secret| cluster_of(secret).is_none());
    // These come after the user, so that a scope which is mistyped or refused costs no Secret.
    let out_of_scope = secrets::deletions(view, state, "its cluster is out of scope", |secret| {
        cluster_of(secret).is_some_and(|cluster| !profile::may_use(view.spec, cluster))
    });
    let put = put(view, state, &id);
    let Plan { steps: mut later, outcome } = secrets::plan(view, state, &in_scope);
    if outcome == Outcome::Ready {
        later.extend(state.users.keys().filter(|old| **old != id).map(|old| delete(old, "the user has been renamed")));
    }
    if let Some(problem) = obstacle(view, state) {
        steps.extend(foreseen(put.into_iter().chain(out_of_scope).chain(later).collect()));
        return Plan { steps, outcome: Outcome::retry(Reason::DatabaseUserInvalidSpec, problem) };
    }
    let just_changed = in_scope.first().filter(|_| state.sent || put.is_some()).map(|cluster| &cluster.name);
    steps.extend(put.into_iter().chain(out_of_scope));
    if let Some(cluster) = just_changed.or(state.lagging_cluster.as_ref()) {
        steps.extend(foreseen(later));
        let message = format!("waiting for cluster {cluster} to take up the user");
        return Plan { steps, outcome: Outcome::waiting(Reason::DeploymentAppliedDatabaseUsersChanges, message) };
    }
    steps.extend(later);
    let is_unsettled =
        |cluster: &&&Cluster| cluster.activity() != Activity::Idle || state.new_endpoints.have_yet_to_reach(cluster);
    let outcome = match in_scope.iter().find(is_unsettled).filter(|_| outcome == Outcome::Ready) {
        Some(cluster) => {
            Outcome::waiting(Reason::Settling, format!("the addresses of cluster {} may change", cluster.name))
        }
        None => outcome,
    };
    Plan { steps, outcome }
}

/// Atlas removes a user at the date it was given, and takes no date in the past. Such a date may be a slip.
fn expire(view: &View<User>, state: &State, expiry: Timestamp) -> Plan<Action> {
    let lingers = state.users.values().any(|user| user.delete_after_date != Some(expiry));
    let warning = if lingers { "; Atlas was not given that date, and still has the user" } else { "" };
    Plan {
        steps: secrets::deletions(view, state, "its user has expired", |_| true),
        outcome: Outcome::stuck(Reason::DatabaseUserExpired, format!("the user expired at {expiry}{warning}")),
    }
}

fn obstacle(view: &View<User>, state: &State) -> Option<String> {
    let unknown = profile::scoped_clusters(view.spec).find(|name| !state.clusters.iter().any(|it| it.name == *name));
    state.password_problem.clone().or(unknown.map(|name| format!("spec.scopes: the project has no cluster {name:?}")))
}

fn put(view: &View<User>, state: &State, id: &UserId) -> Option<Step<Action>> {
    let present = state.users.get(id).map(profile::normalized);
    let wanted = profile::wanted(view, present.as_ref());
    let mut changes = Change::between("", &json!(present), &json!(wanted));
    let status = view.status();
    // A rename may adopt a user that has a password of its own, so the first pass over the new name sends it.
    let is_renamed = status.name.is_some_and(|name| name != id.name);
    let is_new_name = is_renamed && !has_been_sent(view);
    let is_stale = |version: &Option<String>| is_new_name || version.is_none() || *version != status.password_version;
    let has_new_password = state.password.as_ref().is_some_and(|password| !state.sent && is_stale(&password.version));
    if has_new_password || (present.is_none() && view.spec.password_secret_ref.is_some()) {
        changes.push(Change::new("password", present.as_ref().map_or(Shown::Absent, |_| Shown::Secret), Shown::Secret));
    }
    let (verb, why) =
        present.map_or((Verb::Create, "Atlas has no such user"), |_| (Verb::Update, "it differs from the spec"));
    let is_repair = view.is_unedited() && !has_new_password;
    let step = Step::new(verb, id.to_string(), why).repairing(is_repair).by(Action::Put(id.clone(), Box::new(wanted)));
    (!changes.is_empty()).then(|| step.changing(changes))
}

/// Whether an earlier pass over this very spec got past sending the user.
fn has_been_sent(view: &View<User>) -> bool {
    let status = view.status();
    let later = [
        Reason::DeploymentAppliedDatabaseUsersChanges,
        Reason::DatabaseUserConnectionSecretsNotCreated,
        Reason::DatabaseUserNotDeletedInAtlas,
    ];
    let got_further = |it: &Condition| it.is_true() || later.iter().any(|later| later.name() == it.reason);
    let mut own = status.conditions.iter().filter(|it| it.type_ == CONDITION);
    status.observed_generation == view.metadata().generation && own.any(got_further)
}

pub fn delete(id: &UserId, why: &str) -> Step<Action> {
    Step::new(Verb::Delete, id.to_string(), why).by(Action::Delete(id.clone()))
}
