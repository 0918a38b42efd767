//! Connection Secrets: one for each cluster that a user may use, byte for byte as the Go operator writes them.

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::{Address, Change, ClusterError, Shown, Step, Verb, Writer};
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use kube::api::{ObjectMeta, Patch};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use super::{Action, State, User, profile};
use crate::api::ConnectionStrings;
use crate::client::clusters::{Activity, Cluster};
use crate::lifecycle::markers::{CREDENTIALS_LABEL, PROJECT_LABEL, label};
use crate::lifecycle::{Outcome, Plan, Reason, View, secret_text};

const CLUSTER_LABEL: &str = "atlas.mongodb.com/cluster-name";
const LONGEST_NAME: usize = 253;
const LONGEST_LABEL: usize = 63;

const USER_INFO: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~')
    .remove(b'$')
    .remove(b'&')
    .remove(b'+')
    .remove(b',')
    .remove(b';')
    .remove(b'=');

type Data = BTreeMap<String, ByteString>;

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

pub fn is_for(secret: &Secret, cluster: &Cluster) -> bool {
    label(&secret.metadata, CLUSTER_LABEL) == Some(&label_value(&cluster.name))
}

/// Labels name the project and cluster, and only the data names the user.
pub fn is_own(view: &View<User>, project_id: &str, secret: &Secret) -> bool {
    let is_ours =
        |name: &str| name == view.spec.username || profile::earlier_ids(view).iter().any(|id| id.name == name);
    label(&secret.metadata, PROJECT_LABEL) == Some(project_id)
        && label(&secret.metadata, CLUSTER_LABEL).is_some()
        && secret_text(secret, "username").is_some_and(is_ours)
}

pub fn is_of_earlier_name(view: &View<User>, state: &State, secret: &Secret) -> bool {
    is_own(view, &state.project_id, secret) && secret_text(secret, "username") != Some(&view.spec.username)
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
    let delete = |secret: &Secret| {
        let address = Address::of(secret);
        Step::new(Verb::Delete, address.to_string(), why)
            .by(Action::DeleteSecret(address, secret.uid().unwrap_or_default()))
    };
    own.filter(|secret| is_unwanted(secret)).map(delete).collect()
}

/// Writes the Secrets of `clusters`, then deletes those that they replace after a rename of the user or project.
pub fn plan(view: &View<User>, state: &State, clusters: &[&Cluster]) -> Plan<Action> {
    let mut plan = Plan::from(Outcome::Ready);
    for cluster in clusters {
        let name = name(&state.project_name, &cluster.name, &view.spec.username);
        let present = state.secrets.get(&name);
        if present.is_some_and(|secret| is_somebody_elses(view, state, secret, cluster)) {
            let problem = format!("Secret {name} exists and is not this user's connection to cluster {}", cluster.name);
            plan.outcome = Outcome::retry(Reason::DatabaseUserConnectionSecretsNotCreated, problem);
        } else if let Some(wanted) = wanted(view, state, cluster, &name, present) {
            let is_repair = present.is_some() && view.is_unedited();
            plan.steps.extend(write_step(wanted, present).map(|step| step.repairing(is_repair)));
            let is_replaced = |secret: &Secret| is_for(secret, cluster) && secret.name_any() != name;
            plan.steps.extend(deletions(view, state, "a Secret of another name replaces it", is_replaced));
        }
    }
    let to_come = profile::scoped_clusters(view.spec).filter(|name| !clusters.iter().any(|it| it.name == *name));
    plan.steps.extend(to_come.map(|cluster| {
        let step = Step::new(Verb::Create, format!("connection Secret for cluster {cluster}"), "the user may use it");
        step.changing([Change::new("data", Shown::Absent, Shown::NotYetKnown)])
    }));
    plan
}

/// `None` while the cluster has no address to offer.
fn wanted(view: &View<User>, state: &State, cluster: &Cluster, name: &str, present: Option<&Secret>) -> Option<Secret> {
    let (user, password) = (&view.spec.username, state.password.as_ref().map_or("", |it| it.text.expose_secret()));
    let mut strings = addresses(&cluster.connection_strings.clone().unwrap_or_default());
    match present {
        // Atlas hides some addresses while it works on a cluster, and they still work.
        Some(present) if cluster.activity() != Activity::Idle => {
            for key in
                present.data.iter().flatten().map(|(key, _)| key).filter(|key| key.starts_with("connectionString"))
            {
                let string = strings.entry(key.clone()).or_default();
                if string.is_empty() {
                    *string = secret_text(present, key).unwrap_or_default().to_owned();
                }
            }
        }
        None if matches!(cluster.activity(), Activity::Creating | Activity::Deleting) => return None,
        _ => {}
    }
    if strings.values().all(String::is_empty) {
        return None;
    }
    let strings = strings.into_iter().map(|(key, string)| (key, with_login(&string, user, password)));
    let login =
        [("username", user.as_str()), ("password", password)].map(|(key, text)| (key.to_owned(), text.to_owned()));
    let labels = [CREDENTIALS_LABEL, (PROJECT_LABEL, &state.project_id), (CLUSTER_LABEL, &label_value(&cluster.name))];
    Some(Secret {
        metadata: ObjectMeta {
            name: Some(name.to_owned()),
            namespace: Some(view.namespace().to_owned()),
            labels: Some(labels.map(|(key, value)| (key.to_owned(), value.to_owned())).into()),
            ..ObjectMeta::default()
        },
        type_: Some("Opaque".to_owned()),
        data: Some(strings.chain(login).map(|(key, text)| (key, ByteString(text.into_bytes()))).collect()),
        ..Secret::default()
    })
}

/// Private routes are numbered from nothing, then 1: peering first, then each set of endpoints.
fn addresses(strings: &ConnectionStrings) -> BTreeMap<String, String> {
    let mut addresses = BTreeMap::new();
    let mut put = |key: &str, string: &Option<String>| {
        addresses.insert(format!("connectionString{key}"), string.clone().unwrap_or_default());
    };
    put("Standard", &strings.standard);
    put("StandardSrv", &strings.standard_srv);
    put("Private", &None);
    put("PrivateSrv", &None);
    let peering = [&strings.private, &strings.private_srv, &None];
    let endpoints = (strings.private_endpoint.iter())
        .map(|it| [&it.connection_string, &it.srv_connection_string, &it.srv_shard_optimized_connection_string]);
    let routes = Some(peering).filter(|route| route.iter().any(|string| string.is_some())).into_iter().chain(endpoints);
    for (number, route) in routes.enumerate() {
        let suffix = if number == 0 { String::new() } else { number.to_string() };
        for (key, string) in ["Private", "PrivateSrv", "PrivateShard"].into_iter().zip(route) {
            put(&format!("{key}{suffix}"), string);
        }
    }
    addresses
}

/// Puts the login after the scheme, in place of any that is there.
fn with_login(string: &str, user: &str, password: &str) -> String {
    let Some((scheme, rest)) = string.split_once("://") else { return string.to_owned() };
    let hosts = rest.split_once('@').filter(|(login, _)| !login.contains('/')).map_or(rest, |(_, hosts)| hosts);
    format!("{scheme}://{}:{}@{hosts}", utf8_percent_encode(user, USER_INFO), utf8_percent_encode(password, USER_INFO))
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
