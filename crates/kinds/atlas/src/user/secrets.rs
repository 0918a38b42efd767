//! Connection Secrets: one for each cluster that a user may use, named and labelled as the Go operator does.

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::{Address, Change, ClusterError, Shown, Step, Verb, Writer, label};
use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use kube::api::{ObjectMeta, Patch};
use serde_json::{Value, json};

use super::contents::{Contents, Data, login};
use super::{Action, SECRET_LOSS, State, User, connection, profile};
use crate::client::clusters::Cluster;
use crate::lifecycle::markers::{CREDENTIALS_LABEL, PROJECT_LABEL};
use crate::lifecycle::{Outcome, Plan, Reason, View, secret_text};

const CLUSTER_LABEL: &str = "atlas.mongodb.com/cluster-name";
const LONGEST_NAME: usize = 253;
const LONGEST_LABEL: usize = 63;

pub fn name(project: &str, cluster: &str, user: &str) -> String {
    let parts = [project, cluster, user].map(|part| normalized(part, LONGEST_NAME));
    normalized(&parts.join("-"), LONGEST_NAME)
}

/// Whether this may be the name of one of the user's Secrets, whatever its project and clusters are called.
pub fn may_be_named(name: &str, user: &str) -> bool {
    name.ends_with(&format!("-{}", normalized(user, LONGEST_NAME)))
}

/// A valid DNS name stays as it is, even with hyphens in a row.
fn normalized(text: &str, longest: usize) -> String {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_label =
        |it: &str| it.starts_with(is_plain) && it.ends_with(is_plain) && it.chars().all(|c| is_plain(c) || c == '-');
    if text.len() <= longest && text.split('.').all(is_label) {
        return text.to_owned();
    }
    let cut = text[..text.floor_char_boundary(longest)].to_lowercase();
    let runs = cut.trim_matches(|c| !is_plain(c)).split(|c| !is_plain(c) && c != '.');
    runs.filter(|run| !run.is_empty()).collect::<Vec<_>>().join("-")
}

fn label_value(cluster: &str) -> String {
    let is_valid = cluster.len() <= LONGEST_LABEL && cluster.ends_with(|c: char| c.is_ascii_alphanumeric());
    if is_valid { cluster.to_owned() } else { normalized(cluster, LONGEST_LABEL) }
}

fn is_for(secret: &Secret, cluster: &Cluster) -> bool {
    label(&secret.metadata, CLUSTER_LABEL) == Some(&label_value(&cluster.name))
}

/// Finds the cluster that a Secret is for, without going through all of them each time.
pub fn cluster_finder<'a>(clusters: &'a [Cluster]) -> impl Fn(&Secret) -> Option<&'a Cluster> {
    let by_label: BTreeMap<_, _> = clusters.iter().rev().map(|cluster| (label_value(&cluster.name), cluster)).collect();
    move |secret| by_label.get(label(&secret.metadata, CLUSTER_LABEL)?).copied()
}

/// Secrets, grouped by the cluster that they are for.
struct ByCluster<'a>(BTreeMap<&'a str, Vec<&'a Secret>>);

impl<'a> ByCluster<'a> {
    fn new(secrets: impl Iterator<Item = &'a Secret>) -> Self {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for secret in secrets {
            groups.entry(label(&secret.metadata, CLUSTER_LABEL).unwrap_or_default()).or_default().push(secret);
        }
        Self(groups)
    }

    fn of(&self, cluster: &Cluster) -> impl Iterator<Item = &'a Secret> {
        self.0.get(label_value(&cluster.name).as_str()).into_iter().flatten().copied()
    }
}

/// Labels name the project and cluster, and only the data names the user.
pub fn is_own(view: &View<User>, project_id: &str, secret: &Secret) -> bool {
    let is_ours =
        |name: &str| name == view.spec.username || profile::earlier_ids(view).iter().any(|id| id.name == name);
    is_of(secret, project_id, is_ours)
}

pub fn is_of(secret: &Secret, project_id: &str, is_user: impl Fn(&str) -> bool) -> bool {
    label(&secret.metadata, PROJECT_LABEL) == Some(project_id)
        && label(&secret.metadata, CLUSTER_LABEL).is_some()
        && secret_text(secret, "username").is_some_and(is_user)
}

pub fn is_of_earlier_name(view: &View<User>, state: &State, secret: &Secret) -> bool {
    is_own(view, &state.project_id, secret) && secret_text(secret, "username") != Some(&view.spec.username)
}

/// The Secrets that the user has under its present name.
fn current<'a>(view: &'a View<User>, state: &'a State) -> impl Iterator<Item = &'a Secret> {
    let own = state.secrets.values().filter(|secret| is_own(view, &state.project_id, secret));
    own.filter(|secret| secret_text(secret, "username") == Some(&view.spec.username))
}

/// The password that applications have been given.
pub fn password_in_use<'a>(view: &'a View<User>, state: &'a State) -> Option<&'a str> {
    current(view, state).find_map(|secret| secret_text(secret, "password"))
}

/// The clusters that the user has, or is to have, a Secret for.
///
/// A Secret is made when the spec and Atlas both let the user reach the cluster. It goes only when Atlas does not and
/// the spec names other clusters.
pub fn served_clusters<'a>(view: &View<User>, state: &'a State) -> Vec<&'a Cluster> {
    let (in_spec, in_atlas) = (profile::described(view.spec).scopes, profile::wanted(view, state).scopes);
    let names_no_cluster = profile::scoped_clusters(view.spec).next().is_none();
    let secrets = ByCluster::new(current(view, state));
    let is_served = |cluster: &&Cluster| {
        let [by_spec, by_atlas] = [&in_spec, &in_atlas].map(|scopes| profile::reaches(scopes, &cluster.name));
        let has_secret = secrets.of(cluster).next().is_some();
        (by_spec && by_atlas) || (has_secret && (by_spec || by_atlas || names_no_cluster))
    };
    state.clusters.iter().filter(is_served).collect()
}

/// Different names can normalize to one, and a person may have used that name for something else.
fn is_somebody_elses(view: &View<User>, state: &State, secret: &Secret, cluster: &Cluster) -> bool {
    let has_data = secret.data.as_ref().is_some_and(|data| !data.is_empty());
    let is_a_connection = label(&secret.metadata, PROJECT_LABEL).is_some()
        || secret_text(secret, "connectionStringStandardSrv").is_some();
    let is_of_another_project = label(&secret.metadata, PROJECT_LABEL).is_some_and(|id| id != state.project_id);
    let is_a_namesake = |user: &str| {
        let of_cluster = label(&secret.metadata, CLUSTER_LABEL).unwrap_or(&cluster.name);
        let has_this_name = name(&state.project_name, of_cluster, user) == secret.name_any();
        user != view.spec.username && (has_this_name || is_of_another_project)
    };
    match is_own(view, &state.project_id, secret) {
        true => !is_for(secret, cluster),
        false => (has_data && !is_a_connection) || secret_text(secret, "username").is_some_and(is_a_namesake),
    }
}

pub fn deletions(
    view: &View<User>,
    state: &State,
    why: &str,
    is_unwanted: impl Fn(&Secret) -> bool,
) -> Vec<Step<Action>> {
    let own = state
        .secrets
        .values()
        .filter(|it| it.metadata.deletion_timestamp.is_none() && is_own(view, &state.project_id, it));
    own.filter(|secret| is_unwanted(secret)).map(|secret| deletion(secret, why)).collect()
}

fn deletion(secret: &Secret, why: &str) -> Step<Action> {
    let address = Address::of(secret);
    Step::new(Verb::Delete, address.to_string(), why)
        .losing(SECRET_LOSS)
        .by(Action::DeleteSecret(address, secret.uid().unwrap_or_default()))
}

/// Writes the Secrets of `clusters`, then deletes those that they replace after a rename of the user.
pub fn plan(view: &View<User>, state: &State, clusters: &[&Cluster]) -> Plan<Action> {
    let mut plan = Plan::from(Outcome::Ready);
    let login = login(view, state);
    let is_unedited = view.is_unedited();
    let of_present_name = ByCluster::new(current(view, state));
    let staying = state.secrets.values().filter(|secret| secret.metadata.deletion_timestamp.is_none());
    let of_earlier_names = ByCluster::new(staying.filter(|secret| is_of_earlier_name(view, state, secret)));
    for cluster in clusters {
        let name = name(&state.project_name, &cluster.name, &view.spec.username);
        if state.secrets.get(&name).is_some_and(|secret| is_somebody_elses(view, state, secret, cluster)) {
            let problem = format!("Secret {name} exists and is not this user's connection to cluster {}", cluster.name);
            plan.outcome = Outcome::retry(Reason::DatabaseUserConnectionSecretsNotCreated, problem);
            continue;
        }
        let step_for = |name: &str| {
            let present = state.secrets.get(name);
            let data = Contents::of(state, &login, cluster, present)?.into_wanted(present);
            let step = write_step(secret(view, state, cluster, name, data), present);
            Some(step.map(|step| step.repairing(present.is_some() && is_unedited)))
        };
        let Some(step) = step_for(&name) else { continue };
        plan.steps.extend(step);
        // A project that is renamed in Atlas gives its Secrets new names, and applications still read the old ones.
        let aliases = of_present_name.of(cluster).filter(|secret| secret.name_any() != name);
        plan.steps.extend(aliases.filter_map(|alias| step_for(&alias.name_any())?));
        let replaced = of_earlier_names.of(cluster).filter(|secret| secret.name_any() != name);
        plan.steps.extend(replaced.map(|secret| deletion(secret, "a Secret of another name replaces it")));
    }
    let to_come = profile::scoped_clusters(view.spec).filter(|name| !state.clusters.iter().any(|it| it.name == *name));
    plan.steps.extend(to_come.map(|cluster| {
        let step = Step::new(Verb::Create, format!("connection Secret for cluster {cluster}"), "the user may use it");
        step.changing([Change::new("data", Shown::Absent, Shown::NotYetKnown)])
    }));
    plan
}

/// What the user's Secrets keep although a new one would differ, each with the way to change that.
pub fn left_alone(view: &View<User>, state: &State) -> Vec<String> {
    let (login, scopes, mut remarks) = (login(view, state), profile::wanted(view, state).scopes, Vec::new());
    if state.password.is_none() && state.password_problem.is_none() && !login.password.is_empty() {
        remarks.push(
            "spec.passwordSecretRef is left out, so the user and its Secrets keep their password; set it to change that"
                .to_owned(),
        );
    }
    let secrets = ByCluster::new(current(view, state));
    for cluster in served_clusters(view, state) {
        let proper_name = name(&state.project_name, &cluster.name, &view.spec.username);
        for secret in secrets.of(cluster) {
            let name = secret.name_any();
            if name != proper_name {
                remarks.push(format!("Secret {name} is kept beside {proper_name}; delete it once nothing reads it"));
            }
            if !profile::reaches(&scopes, &cluster.name) {
                remarks.push(format!("Secret {name} leads to a cluster outside the user's scopes; you may delete it"));
            }
            if Contents::of(state, &login, cluster, Some(secret)).is_some_and(|it| it.is_in_old_form(secret)) {
                remarks.push(format!(
                    "Secret {name} keeps connection strings in an older form that drivers may misread; delete it to \
                     have it written anew"
                ));
            }
            let strings = cluster.connection_strings.clone().unwrap_or_default();
            let routes = connection::routes(&strings, Some(secret), &state.new_endpoints);
            if let Some(endpoint) = routes.first().and_then(|route| state.new_endpoints.stray_on(route)) {
                remarks.push(format!(
                    "Secret {name} leads through endpoint {endpoint}, which no AtlasPrivateEndpoint lists; if that is \
                     dead, add it to an AtlasPrivateEndpoint's list and then remove it"
                ));
            }
        }
    }
    remarks
}

fn secret(view: &View<User>, state: &State, cluster: &Cluster, name: &str, data: Data) -> Secret {
    let labels = [CREDENTIALS_LABEL, (PROJECT_LABEL, &state.project_id), (CLUSTER_LABEL, &label_value(&cluster.name))];
    Secret {
        metadata: ObjectMeta {
            name: Some(name.to_owned()),
            namespace: Some(view.namespace().to_owned()),
            labels: Some(labels.map(|(key, value)| (key.to_owned(), value.to_owned())).into()),
            ..ObjectMeta::default()
        },
        type_: Some("Opaque".to_owned()),
        data: Some(data),
        ..Secret::default()
    }
}

fn write_step(wanted: Secret, present: Option<&Secret>) -> Option<Step<Action>> {
    let shown = |secret: Option<&Secret>, key: &String| secret.and_then(|it| it.data.as_ref()?.get(key).cloned());
    let keys: BTreeSet<_> =
        present.into_iter().chain([&wanted]).flat_map(|it| it.data.iter().flat_map(Data::keys)).collect();
    let data = keys.into_iter().map(|key| (key, shown(present, key), shown(Some(&wanted), key)));
    let data = data.filter(|(_, from, to)| from != to);
    let data = data.map(|(key, from, to)| Change::new(format!("data.{key}"), Shown::of(from), Shown::of(to)).masked());
    let labels =
        wanted.labels().iter().filter(|(key, value)| present.and_then(|it| it.labels().get(*key)) != Some(value));
    let changes: Vec<_> =
        labels.map(|(key, value)| Change::set(format!("metadata.labels[{key}]"), value)).chain(data).collect();
    let (verb, why) =
        present.map_or((Verb::Create, "the user may use this cluster"), |_| (Verb::Update, "it is out of date"));
    let step = Step::new(verb, Address::of(&wanted).to_string(), why).by(Action::WriteSecret(Box::new(wanted)));
    (!changes.is_empty()).then(|| step.changing(changes))
}

/// Other people's labels and annotations stay.
pub async fn write(writer: &Writer, wanted: &Secret, present: Option<&Secret>) -> Result<Secret, ClusterError> {
    let address = Address::of(wanted);
    let Some(present) = present else { return writer.create(&address, wanted).await };
    let mut data = json!(wanted.data);
    for key in present.data.iter().flat_map(Data::keys) {
        data[key] = data.get(key).cloned().unwrap_or(Value::Null);
    }
    let metadata = json!({"resourceVersion": present.resource_version(), "labels": wanted.labels()});
    writer.patch(&address, &Patch::Merge(json!({"metadata": metadata, "data": data}))).await
}
