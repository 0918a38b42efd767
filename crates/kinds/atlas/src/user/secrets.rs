//! Connection Secrets: one for each cluster that a user may use, named and labelled as the Go operator does.

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::{Address, Change, ClusterError, Shown, Step, Verb, Writer, is_dns_word, label};
use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use kube::api::{ObjectMeta, Patch};
use serde_json::{Value, json};

use super::contents::{Contents, Data, login};
use super::{Action, State, User, connection, profile};
use crate::client::clusters::{Activity, Cluster};
use crate::lifecycle::markers::{CREDENTIALS_LABEL, PROJECT_LABEL};
use crate::lifecycle::{Decoded, Outcome, Plan, Reason, SECRET_LOSS, secret_text};

const CLUSTER_LABEL: &str = "atlas.mongodb.com/cluster-name";
const LONGEST_NAME: usize = 253;
const LONGEST_LABEL: usize = 63;
const PASSWORD_KEPT: &str =
    "spec.passwordSecretRef is left out, so the user and its Secrets keep their password; set it to change that";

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
    if text.len() <= longest && text.split('.').all(is_dns_word) {
        return text.to_owned();
    }
    let cut = text[..text.floor_char_boundary(longest)].to_lowercase();
    let runs = cut.trim_matches(|c| !is_plain(c)).split(|c| !is_plain(c) && c != '.');
    runs.filter(|run| !run.is_empty()).collect::<Vec<_>>().join("-")
}

/// What matches a Secret to its cluster: the cluster's name, as the Secret's [`CLUSTER_LABEL`] holds it.
fn cluster_key(cluster: &Cluster) -> String {
    let name = &cluster.name;
    let is_valid = name.len() <= LONGEST_LABEL && name.ends_with(|c: char| c.is_ascii_alphanumeric());
    if is_valid { name.clone() } else { normalized(name, LONGEST_LABEL) }
}

fn cluster_key_of(secret: &Secret) -> &str {
    label(&secret.metadata, CLUSTER_LABEL).unwrap_or_default()
}

fn by_cluster_key<'a>(secrets: impl Iterator<Item = &'a Secret>) -> BTreeMap<String, Vec<&'a Secret>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for secret in secrets {
        groups.entry(cluster_key_of(secret).to_owned()).or_default().push(secret);
    }
    groups
}

/// Whether the Secret is the user's, under any name. Labels name the project and cluster, and only the data the user.
fn is_own(view: &Decoded<User>, state: &State, secret: &Secret) -> bool {
    let was_called = |name: &str| profile::earlier_ids(view).iter().any(|id| id.name == name);
    is_of(secret, &state.project_id, |name| name == view.spec.username || was_called(name))
}

pub fn is_of(secret: &Secret, project_id: &str, is_user: impl Fn(&str) -> bool) -> bool {
    label(&secret.metadata, PROJECT_LABEL) == Some(project_id)
        && label(&secret.metadata, CLUSTER_LABEL).is_some()
        && secret_text(secret, "username").is_some_and(is_user)
}

pub fn is_of_earlier_name(view: &Decoded<User>, state: &State, secret: &Secret) -> bool {
    is_own(view, state, secret) && secret_text(secret, "username") != Some(&view.spec.username)
}

/// Whether the Go operator made the Secret for a federated database. That has the name and labels of a cluster's, and
/// shows only in its strings: it has no SRV address, and no path or option but `ssl` after its hosts.
fn is_of_data_federation(secret: &Secret) -> bool {
    let [standard, srv] = ["connectionStringStandard", "connectionStringStandardSrv"]
        .map(|key| secret_text(secret, key).unwrap_or_default());
    standard.strip_suffix("?ssl=true").is_some_and(|hosts| !hosts.ends_with('/')) && !srv.starts_with("mongodb+srv://")
}

/// The Secrets that the user has for clusters, under its present name.
fn current<'a>(view: &'a Decoded<User>, state: &'a State) -> impl Iterator<Item = &'a Secret> {
    let of_clusters = state.secrets.values().filter(|secret| !is_of_data_federation(secret));
    of_clusters.filter(|secret| is_of(secret, &state.project_id, |name| name == view.spec.username))
}

/// The password that applications have been given.
pub fn password_in_use<'a>(view: &'a Decoded<User>, state: &'a State) -> Option<&'a str> {
    current(view, state).find_map(|secret| secret_text(secret, "password"))
}

/// The clusters that the user has, or is to have, a Secret for.
///
/// A Secret is made when the spec and Atlas both let the user reach the cluster. It goes only when Atlas does not and
/// the spec names other clusters.
pub fn served_clusters<'a>(view: &Decoded<User>, state: &'a State) -> Vec<&'a Cluster> {
    let in_spec = profile::described(view.spec).scopes;
    let in_atlas = profile::wanted(view, state).scopes;
    let names_no_cluster = profile::scoped_clusters(view.spec).next().is_none();
    let with_secret: BTreeSet<_> = current(view, state).map(cluster_key_of).collect();
    let is_served = |cluster: &&Cluster| {
        let [by_spec, by_atlas] = [&in_spec, &in_atlas].map(|scopes| profile::reaches(scopes, &cluster.name));
        let has_secret = with_secret.contains(cluster_key(cluster).as_str());
        (by_spec && by_atlas) || (has_secret && (by_spec || by_atlas || names_no_cluster))
    };
    state.clusters.iter().filter(is_served).collect()
}

/// The clusters that may be served, whatever becomes of the user's scopes in Atlas.
pub fn possibly_served_clusters<'a>(view: &Decoded<User>, state: &'a State) -> Vec<&'a Cluster> {
    let in_spec = profile::described(view.spec).scopes;
    let with_secret: BTreeSet<_> = current(view, state).map(cluster_key_of).collect();
    let may_be_served = |cluster: &&Cluster| {
        profile::reaches(&in_spec, &cluster.name) || with_secret.contains(cluster_key(cluster).as_str())
    };
    state.clusters.iter().filter(may_be_served).collect()
}

/// Whether the Secret that has the name for this cluster is not the user's connection to it. Different names can
/// normalize to one, and a person may have used that name for something else.
fn is_somebody_elses(view: &Decoded<User>, state: &State, secret: &Secret, cluster: &Cluster) -> bool {
    if is_own(view, state, secret) {
        return cluster_key_of(secret) != cluster_key(cluster);
    }
    let project = label(&secret.metadata, PROJECT_LABEL);
    let has_data = secret.data.as_ref().is_some_and(|data| !data.is_empty());
    let is_a_connection = project.is_some() || secret_text(secret, "connectionStringStandardSrv").is_some();
    let is_a_namesake = |user: &str| {
        let of_cluster = label(&secret.metadata, CLUSTER_LABEL).unwrap_or(&cluster.name);
        let has_this_name = name(&state.project_name, of_cluster, user) == secret.name_any();
        user != view.spec.username && (has_this_name || project.is_some_and(|id| id != state.project_id))
    };
    (has_data && !is_a_connection) || secret_text(secret, "username").is_some_and(is_a_namesake)
}

/// For each [key](cluster_key), the cluster that gets the Secret. Of two with one key, that is the one to which the
/// Secret leads already, or may while Atlas hides its addresses, so that no application is moved to another database.
fn holders<'a>(clusters: &[&'a Cluster], secrets: &BTreeMap<String, Vec<&Secret>>) -> BTreeMap<String, &'a Cluster> {
    let claim = |cluster: &&Cluster| {
        let (key, strings) = (cluster_key(cluster), cluster.connection_strings.clone().unwrap_or_default());
        let secret = secrets.get(&key).and_then(|secrets| secrets.first());
        let leads_there = secret.and_then(|secret| connection::leads_to(secret, &strings));
        (leads_there == Some(true), leads_there.is_none(), cluster.name == key, cluster.name.clone())
    };
    let mut weakest_first = clusters.to_vec();
    weakest_first.sort_by_cached_key(claim);
    weakest_first.into_iter().map(|cluster| (cluster_key(cluster), cluster)).collect()
}

/// The user's Secrets under all its names, but for those that are being deleted.
pub fn staying<'a>(view: &'a Decoded<User>, state: &'a State) -> impl Iterator<Item = &'a Secret> {
    state.secrets.values().filter(|it| it.metadata.deletion_timestamp.is_none() && is_own(view, state, it))
}

/// The deletions of the Secrets whose cluster is gone, and of those whose cluster is not among the `served`.
pub fn prune(view: &Decoded<User>, state: &State, served: &[&Cluster]) -> (Vec<Step<Action>>, Vec<Step<Action>>) {
    // Two clusters can have one key, like `main` and `main-`. The Secret stays if either is served.
    let served: BTreeSet<_> = served.iter().copied().map(cluster_key).collect();
    let existing: BTreeSet<_> = state.clusters.iter().map(cluster_key).collect();
    let mut gone = Vec::new();
    let mut out_of_scope = Vec::new();
    for secret in staying(view, state).filter(|secret| !is_of_data_federation(secret)) {
        let key = cluster_key_of(secret);
        if !existing.contains(key) {
            gone.push(deletion(secret, "its cluster is gone"));
        } else if !served.contains(key) {
            out_of_scope.push(deletion(secret, "its cluster is out of scope"));
        }
    }
    (gone, out_of_scope)
}

pub fn deletion(secret: &Secret, why: &str) -> Step<Action> {
    let address = Address::of(secret);
    Step::new(Verb::Delete, address.to_string(), why)
        .losing(SECRET_LOSS)
        .by(Action::DeleteSecret(address, secret.uid().unwrap_or_default()))
}

/// Writes the Secrets of `clusters`, then deletes those that they replace after a rename of the user.
pub fn plan(view: &Decoded<User>, state: &State, clusters: &[&Cluster]) -> Plan<Action> {
    let mut plan = Plan::from(Outcome::Ready);
    let login = login(view, state);
    let is_unedited = view.is_unedited();
    let of_present_name = by_cluster_key(current(view, state));
    let of_earlier_names = by_cluster_key(staying(view, state).filter(|it| is_of_earlier_name(view, state, it)));
    let holders = holders(clusters, &of_present_name);
    for cluster in clusters {
        let name = name(&state.project_name, &cluster.name, &view.spec.username);
        let key = cluster_key(cluster);
        if let Some(holder) = holders.get(&key).filter(|holder| holder.name != cluster.name) {
            let problem = format!(
                "cluster {} gets no connection Secret, because the name {name} is that of the one for cluster {}; give \
                 each cluster a user of its own with spec.scopes",
                cluster.name, holder.name
            );
            plan.outcome = Outcome::retry(Reason::DatabaseUserConnectionSecretsNotCreated, problem);
            continue;
        }
        if state.secrets.get(&name).is_some_and(|secret| is_somebody_elses(view, state, secret, cluster)) {
            let problem = format!("Secret {name} exists and is not this user's connection to cluster {}", cluster.name);
            plan.outcome = Outcome::retry(Reason::DatabaseUserConnectionSecretsNotCreated, problem);
            continue;
        }
        let data_for = |present| Some(Contents::of(state, &login, cluster, present)?.data);
        let step_for = |name: &str, data| {
            let present = state.secrets.get(name);
            let step = write_step(secret(view, state, cluster, name, data), present)?;
            Some(step.repairing(present.is_some() && is_unedited))
        };
        let Some(data) = data_for(state.secrets.get(&name)) else { continue };
        plan.steps.extend(step_for(&name, data));
        // A project that is renamed in Atlas gives its Secrets new names, and applications still read the old ones.
        let aliases = of_present_name.get(&key).into_iter().flatten().filter(|secret| secret.name_any() != name);
        plan.steps.extend(aliases.filter_map(|alias| step_for(&alias.name_any(), data_for(Some(alias))?)));
        let replaced = of_earlier_names.get(&key).into_iter().flatten().filter(|secret| secret.name_any() != name);
        plan.steps.extend(replaced.map(|secret| deletion(secret, "a Secret of another name replaces it")));
    }
    plan.steps.extend(profile::missing_clusters(view, state).map(|cluster| {
        let step = Step::new(Verb::Create, format!("connection Secret for cluster {cluster}"), "the user may use it");
        step.changing([Change::new("data", Shown::Absent, Shown::NotYetKnown)])
    }));
    plan
}

/// Foresees the Secrets of those `clusters` that Atlas is at work on, and that have no address yet.
pub fn awaiting_addresses(view: &Decoded<User>, state: &State, clusters: &[&Cluster]) -> Vec<Step<Action>> {
    let login = login(view, state);
    let mut steps = Vec::new();
    for cluster in clusters.iter().filter(|it| matches!(it.activity(), Activity::Creating | Activity::Busy)) {
        let name = name(&state.project_name, &cluster.name, &view.spec.username);
        if !state.secrets.contains_key(&name) && Contents::of(state, &login, cluster, None).is_none() {
            let address = Address::namespaced::<Secret>(view.namespace(), &name);
            let step = Step::new(Verb::Create, address.to_string(), "the user may use this cluster");
            steps.push(step.changing([Change::new("data", Shown::Absent, Shown::NotYetKnown)]));
        }
    }
    steps
}

/// What the user's Secrets keep although a new one would differ, each with the way to change that.
pub fn left_alone(view: &Decoded<User>, state: &State) -> Vec<String> {
    if state.has_blank_password {
        return Vec::new();
    }
    let login = login(view, state);
    let scopes = profile::wanted(view, state).scopes;
    let mut remarks = Vec::new();
    if state.password.is_none() && state.password_problem.is_none() && !login.password.is_empty() {
        remarks.push(PASSWORD_KEPT.to_owned());
    }
    let secrets = by_cluster_key(current(view, state));
    for cluster in served_clusters(view, state) {
        let proper_name = name(&state.project_name, &cluster.name, &view.spec.username);
        for secret in secrets.get(&cluster_key(cluster)).into_iter().flatten() {
            let name = secret.name_any();
            if name != proper_name {
                remarks.push(format!("Secret {name} is kept beside {proper_name}; delete it once nothing reads it"));
            }
            if !profile::reaches(&scopes, &cluster.name) {
                remarks.push(format!("Secret {name} leads to a cluster outside the user's scopes; you may delete it"));
            }
            if Contents::of(state, &login, cluster, Some(secret)).is_some_and(|it| it.is_in_old_form) {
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

fn secret(view: &Decoded<User>, state: &State, cluster: &Cluster, name: &str, data: Data) -> Secret {
    let labels = [CREDENTIALS_LABEL, (PROJECT_LABEL, &state.project_id), (CLUSTER_LABEL, &cluster_key(cluster))];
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
    let old = present.cloned().unwrap_or_default();
    let labels = wanted.labels().iter().filter(|(key, value)| old.labels().get(*key) != Some(value));
    let mut changes: Vec<_> =
        labels.map(|(key, value)| Change::set(format!("metadata.labels[{key}]"), value)).collect();
    for key in BTreeSet::from_iter(old.data.iter().chain(&wanted.data).flat_map(Data::keys)) {
        let [from, to] = [&old, &wanted].map(|secret| Shown::of(secret.data.as_ref().and_then(|data| data.get(key))));
        changes.extend((from != to).then(|| Change::new(format!("data.{key}"), from, to).masked()));
    }
    let (verb, why) =
        present.map_or((Verb::Create, "the user may use this cluster"), |_| (Verb::Update, "it is out of date"));
    let step = Step::new(verb, Address::of(&wanted).to_string(), why).by(Action::WriteSecret(Box::new(wanted)));
    // The keys follow the cluster's addresses, which may change before the step's turn comes.
    (!changes.is_empty()).then(|| step.changing(changes).estimated())
}

/// Creates the Secret, or replaces the data of the one that is `present`. Other people's labels and annotations stay.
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
