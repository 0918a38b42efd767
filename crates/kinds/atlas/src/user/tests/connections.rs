//! Which Secrets a user has, and in what form and order they hold their strings.

use k8s_openapi::ByteString;

use super::*;
use crate::lifecycle::fixture::NOW;
use crate::private_endpoint::PrivateEndpoint;

const SRV: &str = "connectionStringStandardSrv";

fn overwrite(state: &mut State, key: &str, text: &str) {
    state.secrets.get_mut(SECRET).unwrap().data.as_mut().unwrap().insert(key.to_owned(), ByteString(text.into()));
}

#[test]
fn a_secret_in_the_old_form_stays_and_is_named_until_its_password_or_address_changes() {
    let in_old_form = || {
        let mut state = settled(vec![cluster("main", "IDLE", json!({"standardSrv": "mongodb+srv://srv"}))]);
        state.password = password("a+b", "1");
        overwrite(&mut state, "password", "a+b");
        overwrite(&mut state, SRV, "mongodb+srv://app:a+b@srv");
        state
    };
    assert_eq!(story(&user(), &in_old_form()), ["Ready"]);
    assert!(
        remarks(&user(), &in_old_form()).contains("Secret shop-main-app keeps connection strings in an older form")
    );
    let rotated = State { password: password("c+d", "1"), ..in_old_form() };
    let moved = State { clusters: vec![idle("main")], ..in_old_form() };
    for (mut state, string) in [(rotated, "mongodb+srv://app:c%2Bd@srv"), (moved, "mongodb+srv://app:a%2Bb@srv")] {
        write_secrets(&user(), &mut state);
        assert_eq!((&data(&state)[SRV], &*remarks(&user(), &state)), (&json!(string), ""));
    }
}

#[test]
fn strings_with_no_password_survive_a_busy_cluster_unchanged() {
    let mut test_object = user().edited(json!({"passwordSecretRef": null, "oidcAuthType": "IDP_GROUP"}));
    let mut state = State { password: None, ..settled(vec![idle("main")]) };
    play(&mut test_object, &mut state);
    assert_eq!(data(&state)[SRV], "mongodb+srv://srv/?authSource=$external&authMechanism=MONGODB-OIDC");
    state.clusters = vec![cluster("main", "UPDATING", json!({}))];
    assert_eq!(story(&test_object, &state), ["Settling"]);
}

#[test]
fn a_user_of_data_lakes_gets_no_new_secret_and_keeps_those_it_has() {
    let mut test_object = user().edited(json!({"scopes": [{"name": "lake", "type": "DATA_LAKE"}]}));
    let mut state = State { clusters: vec![idle("main"), idle("other")], ..settled(vec![idle("main")]) };
    assert!(play(&mut test_object, &mut state).remarks.contains("outside the user's scopes"));
    assert_eq!(Vec::from_iter(state.secrets.keys()), [SECRET]);
}

#[test]
fn a_secret_under_the_projects_old_name_still_takes_a_new_password() {
    let mut state =
        State { project_name: "store".to_owned(), password: password("new", "2"), ..settled(vec![idle("main")]) };
    assert!(play(&mut user(), &mut state).remarks.contains("kept beside store-main-app"));
    assert_eq!((&data(&state)["password"], state.secrets.len()), (&json!("new"), 2));
}

#[test]
fn a_route_through_a_listed_endpoint_displaces_one_that_nobody_lists_when_it_appears() {
    let routed = |ids: &[&str]| {
        let route = |id: &&str| {
            let hop = json!({"endpointId": id, "providerName": "AWS", "region": "US_EAST_1"});
            json!({"srvConnectionString": format!("mongodb+srv://{id}"), "endpoints": [hop]})
        };
        vec![cluster("main", "IDLE", json!({"privateEndpoint": Value::from_iter(ids.iter().map(route))}))]
    };
    let listing = |id: &str| {
        let link = TestObject::of(json!({"provider": "AWS", "region": "us-east-1", "awsConfiguration": [{"id": id}]}));
        NewEndpoints::among(vec![link.object::<PrivateEndpoint>()], NOW.parse().unwrap())
    };
    let first = |state: &State| data(state)["connectionStringPrivateSrv"].as_str().unwrap().to_owned();

    let mut state = State { new_endpoints: listing("new"), ..settled(routed(&["dead"])) };
    assert!(remarks(&user(), &state).contains("leads through endpoint dead"));
    state.clusters = routed(&["dead", "new"]);
    assert_eq!(play(&mut user(), &mut state).remarks, "");
    assert!(first(&state).ends_with("@new"));

    // Neither a takeover nor a new password moves an application to another route.
    let mut state = State { new_endpoints: listing("new"), ..settled(routed(&["theirs", "new"])) };
    assert_eq!(story(&user(), &state), ["Ready"]);
    state.password = password("rotated", "2");
    play(&mut user(), &mut state);
    assert!(first(&state).ends_with("rotated@theirs"));
}

#[test]
fn a_data_federations_secret_is_not_taken_for_that_of_a_cluster_that_is_gone() {
    for srv in ["", "//app:hush@"] {
        let mut state = State { clusters: Vec::new(), ..settled(vec![idle("main")]) };
        assert_eq!(story(&user(), &state), ["delete Secret shop/shop-main-app", "Ready"]);
        overwrite(&mut state, "connectionStringStandard", "mongodb://app:hush@main-a1b2c.a.query.mongodb.net?ssl=true");
        overwrite(&mut state, SRV, srv);
        assert_eq!(story(&user(), &state), ["Ready"]);
    }
}

#[test]
fn of_two_clusters_with_one_secret_name_one_keeps_the_secret_and_the_other_is_reported() {
    const REPORTED: &str = "DatabaseUserConnectionSecretsNotCreated";
    let at_own_address = |name: &str| cluster(name, "IDLE", json!({"standardSrv": format!("mongodb+srv://{name}.x")}));
    for (first, second) in [("main", "main-"), ("main-", "main")] {
        let mut state = settled(vec![at_own_address(first)]);
        for holder in [at_own_address(first), cluster(first, "UPDATING", json!({}))] {
            state.clusters = vec![holder, at_own_address(second)];
            assert_eq!(story(&user(), &state), [REPORTED]);
            state.clusters.reverse();
            let message = user().plan::<User>(&state).outcome.into_problem().unwrap().message;
            assert!(message.starts_with(&format!("cluster {second} gets no connection Secret")), "{message}");
        }
        state.password = password("new", "1");
        write_secrets(&user(), &mut state);
        assert_eq!(data(&state)[SRV], format!("mongodb+srv://app:new@{first}.x"));

        let state = settled([first, second].map(at_own_address).into());
        assert_eq!(data(&state)[SRV], "mongodb+srv://app:hush@main.x");
    }
}
