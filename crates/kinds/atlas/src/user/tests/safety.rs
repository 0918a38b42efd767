//! No omission, default, drift or adoption changes what a login may do, and an edit that loses something says so.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::*;
use crate::passes::for_each_case;

const CLUSTERS: [&str; 3] = ["main", "other", "third"];
const OPTIONAL: [&str; 7] =
    ["scopes", "passwordSecretRef", "labels", "description", "awsIamType", "oidcAuthType", "x509Type"];

#[derive(Clone, Debug)]
struct Rights {
    roles: Vec<&'static str>,
    clusters: Vec<&'static str>,
}

#[derive(Clone, Debug)]
enum Event {
    Omit(&'static str),
    Drift(Rights),
    ProjectRenamed,
    Describe(u8),
    Edit(Rights),
    Rename,
}

fn rights() -> impl Strategy<Value = Rights> {
    (subsequence(&["read", "readWrite", "dbAdmin"][..], 1..3), subsequence(&CLUSTERS[..], 0..3))
        .prop_map(|(roles, clusters)| Rights { roles, clusters })
}

fn event() -> impl Strategy<Value = Event> {
    prop_oneof![
        1 => select(&OPTIONAL[..]).prop_map(Event::Omit),
        2 => Just(Event::Omit("scopes")),
        2 => rights().prop_map(Event::Drift),
        1 => Just(Event::ProjectRenamed),
        2 => any::<u8>().prop_map(Event::Describe),
        2 => rights().prop_map(Event::Edit),
        1 => Just(Event::Rename),
    ]
}

/// The spec and the API spell these alike.
fn fields(rights: &Rights) -> Value {
    let roles = rights.roles.iter().map(|role| json!({"roleName": role, "databaseName": "shop"}));
    let scopes = rights.clusters.iter().map(|name| json!({"name": name, "type": "CLUSTER"}));
    json!({"roles": Value::from_iter(roles), "scopes": Value::from_iter(scopes)})
}

/// What can be done with what Atlas and the Secrets hold.
#[derive(Debug, PartialEq)]
struct Reach {
    roles: BTreeSet<String>,
    clusters: BTreeSet<&'static str>,
    is_oidc: bool,
}

fn reach(user: &Profile) -> Reach {
    let is_open = |cluster: &&str| user.scopes.is_empty() || user.scopes.iter().any(|scope| scope.name == *cluster);
    Reach {
        roles: user.roles.iter().map(|role| role.role_name.clone()).collect(),
        clusters: CLUSTERS.into_iter().filter(is_open).collect(),
        is_oidc: user.oidc_auth_type.as_deref() == Some("IDP_GROUP"),
    }
}

fn only_user(state: &State) -> &Profile {
    assert_eq!(state.users.len(), 1);
    state.users.values().next().unwrap()
}

fn logins(state: &State) -> BTreeSet<(String, Option<String>)> {
    state.secrets.iter().map(|(name, it)| (name.clone(), secret_text(it, "password").map(str::to_owned))).collect()
}

#[test]
fn only_an_edit_changes_what_a_login_may_do() {
    for_each_case((rights(), rights(), any::<bool>(), vec(event(), 0..8)), |(in_atlas, in_spec, is_oidc, events)| {
        let method = json!({"oidcAuthType": if is_oidc { "IDP_GROUP" } else { "NONE" }});
        let secret = json!({"passwordSecretRef": (!is_oidc).then(|| json!({"name": "password"}))});
        let mut test_object =
            TestObject::of(json!({"username": "app"})).edited(fields(&in_spec)).edited(method.clone()).edited(secret);
        let mut state = State { secrets: BTreeMap::new(), ..settled(CLUSTERS.map(idle).into()) };
        state.users.values_mut().for_each(|user| *user = from(method.clone()));
        for event in [Event::Drift(in_atlas)].into_iter().chain(events) {
            let name = test_object.object::<User>().spec.username;
            match &event {
                Event::Omit(field) => test_object = test_object.edited(json!({*field: null})),
                Event::Drift(rights) => {
                    let Profile { roles, scopes, .. } = from(fields(rights));
                    let user = state.users.values_mut().next().unwrap();
                    (user.roles, user.scopes) = (roles, scopes);
                }
                Event::ProjectRenamed => state.project_name += "x",
                Event::Describe(text) => test_object = test_object.edited(json!({"description": text.to_string()})),
                Event::Edit(rights) => test_object = test_object.edited(fields(rights)),
                Event::Rename => test_object = test_object.edited(json!({"username": name + "x"})),
            }
            let spec = test_object.object::<User>().spec;
            state.password = spec.password_secret_ref.as_ref().and_then(|_| password("hush", "1"));
            let (before, logins_before) = (reach(only_user(&state)), logins(&state));
            let told = play(&mut test_object, &mut state);
            let after = reach(only_user(&state));
            match event {
                Event::Edit(_) => {
                    let has_lost = !before.roles.is_subset(&after.roles) || before.clusters != after.clusters;
                    assert!(!has_lost || told.has_marked_a_loss, "{before:?} {after:?}");
                }
                Event::Rename => {
                    assert!(told.has_marked_a_loss);
                    assert!(spec.scopes.is_some() || after.clusters == before.clusters, "{before:?} {after:?}");
                }
                Event::Omit(_) | Event::Drift(_) | Event::ProjectRenamed | Event::Describe(_) => {
                    assert_eq!(before, after, "{event:?}");
                    // A Secret that neither the spec nor Atlas has any use for leads nowhere.
                    let is_useful = |name: &str| after.clusters.iter().any(|it| name.contains(&format!("-{it}-")));
                    let logins = logins(&state);
                    assert!(logins_before.iter().all(|it| logins.contains(it) || !is_useful(&it.0)), "{event:?}");
                }
            }
            let asked = reach(&from(json!(spec)));
            assert_eq!(told.remarks.contains("spec.roles"), asked.roles != after.roles, "{}", told.remarks);
            assert!(told.remarks.contains("spec.scopes") || asked.clusters == after.clusters, "{}", told.remarks);
            assert_eq!(told.remarks.contains("spec.oidcAuthType"), asked.is_oidc != after.is_oidc, "{}", told.remarks);
        }
    });
}
