//! The steps towards a user: the user itself, its Secrets once the clusters know it, then what a rename left.

use std::time::Duration;

use hawser_engine::{Cause, Change, Shown, Step, Verb};
use jiff::Timestamp;
use serde_json::json;

use super::password::{self, Standing};
use super::{Action, CONDITION, State, User, explain, profile, secrets};
use crate::client::clusters::{Activity, Cluster};
use crate::client::users::UserId;
use crate::lifecycle::{Decoded, Memo, Outcome, Plan, Reason, foreseen};
use crate::omitted;

pub fn plan(view: &Decoded<User>, state: &State) -> Plan<Action> {
    let id = profile::id(view.spec);
    let omitted_expiry = profile::omitted_expiry(view, state);
    if let Some(expiry) = profile::expiry(view.spec).or(omitted_expiry).filter(|expiry| *expiry <= view.now) {
        return expire(view, state, expiry);
    }
    if has_lost_its_database(view, state, &id) {
        let problem = format!("spec.databaseName: {} is in {}, so set that", id.name, profile::EXTERNAL);
        return Outcome::retry(Reason::DatabaseUserInvalidSpec, problem).into();
    }
    let served = secrets::served_clusters(view, state);
    // Without the password no Secret can be written, so none is deleted either: it could not be made again.
    let connected = if state.has_blank_password { &[][..] } else { &served[..] };
    // Those out of scope go after the user is written, so that a scope which is mistyped or refused costs no Secret.
    let (mut steps, out_of_scope) =
        if state.has_blank_password { Default::default() } else { secrets::prune(view, state, &served) };
    let put = put(view, state, &id);
    if put.is_none() {
        steps.splice(..0, forget_replacement(view));
    }
    let Plan { steps: mut later, outcome } = secrets::plan(view, state, connected);
    if outcome == Outcome::Ready {
        later.extend(state.users.keys().filter(|old| **old != id).map(|old| delete(old, "the user has been renamed")));
    }
    later.extend(secrets::awaiting_addresses(view, state, connected));
    if let Some(problem) = obstacle(view, state) {
        // A scope that names no cluster may be a slip, which will never cost a Secret.
        let deletions = if profile::missing_clusters(view, state).next().is_some() { Vec::new() } else { out_of_scope };
        steps.extend(foreseen(put.into_iter().chain(deletions).chain(later).collect()));
        return Plan { steps, outcome: Outcome::retry(Reason::DatabaseUserInvalidSpec, problem) };
    }
    if put.is_some() {
        steps.splice(..0, note_replacement(view, &id));
        steps.extend(note_creation(view, state, &id));
    }
    let just_changed = if state.sent || put.is_some() { served.first().map(|cluster| &cluster.name) } else { None };
    let unlisted_scopes = if view.spec.scopes.is_none() { profile::wanted(view, state).scopes } else { Vec::new() };
    steps.extend(put.into_iter().chain(omitted::remember(view.metadata(), &unlisted_scopes)).chain(out_of_scope));
    let dates: omitted::Dates = omitted_expiry.into_iter().map(|date| (id.name.clone(), date)).collect();
    steps.extend(omitted::remember_dates(view.metadata(), &dates));
    if let Some(cluster) = just_changed.or(state.lagging_cluster.as_ref()) {
        steps.extend(foreseen(later));
        let message = format!("waiting for cluster {cluster} to take up the user");
        return Plan { steps, outcome: Outcome::waiting(Reason::DeploymentAppliedDatabaseUsersChanges, message) };
    }
    // Only the status will show that the password was sent, so the notes and an approval must last until it is written.
    if state.sent && state.password.is_some() {
        steps.extend(foreseen(later));
        let cause = Cause::new(Reason::DeploymentAppliedDatabaseUsersChanges, "the user has just been sent to Atlas");
        return Plan { steps, outcome: Outcome::Waiting(cause.after(Duration::ZERO)) };
    }
    steps.extend(later);
    let is_settled = |it: &Cluster| it.activity() == Activity::Idle && !state.new_endpoints.have_yet_to_reach(it);
    if let (Outcome::Ready, Some(cluster)) = (&outcome, connected.iter().find(|cluster| !is_settled(cluster))) {
        let message = format!("the addresses of cluster {} may change", cluster.name);
        return Plan { steps, outcome: Outcome::waiting(Reason::Settling, message) };
    }
    Plan { steps, outcome }
}

/// Atlas deletes only a user that it was given the date for, so hawser deletes any other. It does so once, and only
/// for a date that was applied before it passed: one that is already past when it is set may be a slip.
fn expire(view: &Decoded<User>, state: &State, expiry: Timestamp) -> Plan<Action> {
    let id = profile::id(view.spec);
    let mut steps =
        Vec::from_iter(secrets::staying(view, state).map(|it| secrets::deletion(it, "its user has expired")));
    let lingers = state.users.values().any(|user| user.delete_after_date != Some(expiry));
    let applied = view.history.applied.as_ref();
    let was_announced = applied.is_some_and(|it| profile::id(it) == id && profile::expiry(it) == Some(expiry));
    let expired = Reason::DatabaseUserExpired.name();
    let is_reported = view.status().conditions.iter().any(|it| it.type_ == CONDITION && it.reason == expired);
    let is_due = was_announced && !is_reported && state.users.contains_key(&id) && !state.heirs.contains_key(&id);
    let mut message = format!("the user expired at {expiry}");
    if lingers && is_due {
        steps.push(delete(&id, "its deleteAfterDate has passed"));
    } else if lingers {
        message += "; Atlas was not given that date, and still has the user; set a date ahead to have it deleted then";
    }
    Plan { steps, outcome: Outcome::stuck(Reason::DatabaseUserExpired, message) }
}

/// `databaseName` defaults to admin, so leaving it out must not pass for a rename of an IAM or X.509 user.
fn has_lost_its_database(view: &Decoded<User>, state: &State, id: &UserId) -> bool {
    let external = UserId { database: profile::EXTERNAL.to_owned(), ..id.clone() };
    id.database == profile::ADMIN
        && state.users.contains_key(&external)
        && profile::proper_database(view.spec) != Some(profile::ADMIN)
}

fn obstacle(view: &Decoded<User>, state: &State) -> Option<String> {
    let unknown = profile::missing_clusters(view, state).next();
    let of_password = state.password_problem.clone().or_else(|| password::blank_problem(view, state));
    of_password.or(unknown.map(|name| format!("spec.scopes: the project has no cluster {name:?}")))
}

/// Notes an edit by `kubectl replace`. Only the status shows it, and a hold would overwrite that.
fn note_replacement(view: &Decoded<User>, id: &UserId) -> Option<Step<Action>> {
    let memo = Memo { replaced_user: Some(id.to_string()), ..view.memo.clone() };
    let is_news = profile::is_replaced_by_an_edit(view) && memo != view.memo;
    is_news.then(|| Step::edit_metadata(memo.edit(), "the spec was replaced by an edit"))
}

/// Drops that note once Atlas has the edit. While it stands, what others change in Atlas counts as edited too.
fn forget_replacement(view: &Decoded<User>) -> Option<Step<Action>> {
    let memo = Memo { replaced_user: None, ..view.memo.clone() };
    (memo != view.memo).then(|| Step::edit_metadata(memo.edit(), "Atlas has the edit that replaced the spec"))
}

/// Notes a user before it is created, so that after a crash it does not pass for somebody else's.
fn note_creation(view: &Decoded<User>, state: &State, id: &UserId) -> Option<Step<Action>> {
    let memo = Memo { creating_user: Some(in_project(state, id)), ..view.memo.clone() };
    let is_needed = !state.users.contains_key(id) && password::standing(view, state) == Standing::Unknown;
    (is_needed && memo != view.memo)
        .then(|| Step::edit_metadata(memo.edit(), "this user is about to be created").preparing_next_write())
}

fn in_project(state: &State, id: &UserId) -> String {
    format!("{id} in {}", state.project_id)
}

fn put(view: &Decoded<User>, state: &State, id: &UserId) -> Option<Step<Action>> {
    let present = state.users.get(id).map(profile::normalized);
    let wanted = profile::wanted(view, state);
    let mut changes = Change::between("", &json!(present), &json!(wanted));
    // A user that differs in more than its password may be one that somebody else has made since the note.
    let is_own_creation = changes.is_empty() && view.memo.creating_user == Some(in_project(state, id));
    let standing = password::standing(view, state);
    let has_new_password = matches!(standing, Standing::Rotated | Standing::Unknown);
    let sends_password = has_new_password || (present.is_none() && view.spec.password_secret_ref.is_some());
    if sends_password {
        changes.push(Change::new("password", present.as_ref().map_or(Shown::Absent, |_| Shown::Secret), Shown::Secret));
    }
    let mut losses = present.as_ref().map(|present| explain::losses(present, &wanted)).unwrap_or_default();
    if view.is_left_alone_approved {
        losses.extend(present.iter().flat_map(|present| explain::gains(present, &wanted)));
    }
    if present.is_some() && standing == Standing::Unknown && !is_own_creation {
        losses.push("the password that the user has now stops working, unless it is the same".to_owned());
    }
    let (verb, why) =
        present.map_or((Verb::Create, "Atlas has no such user"), |_| (Verb::Update, "it differs from the spec"));
    let step = Step::new(verb, id.to_string(), why)
        .losing_if((!losses.is_empty()).then(|| losses.join(", and ")))
        .repairing(view.is_unedited() && !has_new_password)
        .by(Action::Put { id: id.clone(), profile: Box::new(wanted), sends_password });
    // After a crash the password is sent once more, without the changes that went with it.
    let step = if sends_password { step.estimated() } else { step };
    (!changes.is_empty()).then(|| step.changing(changes))
}

pub fn delete(id: &UserId, why: &str) -> Step<Action> {
    Step::new(Verb::Delete, id.to_string(), why)
        .losing(format!("applications can no longer log in as {}", id.name))
        .by(Action::Delete(id.clone()))
}
