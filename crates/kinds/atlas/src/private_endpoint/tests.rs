use serde_json::{Value, json};

use super::routes::NewEndpoints;
use super::*;
use crate::lifecycle::fixture::{Draft, NOW, first_action, told};
use crate::testing::from;

const DELETE_SERVICE: &str = "delete Atlas endpoint service in AWS us-east-1";

fn listing(ids: &[&str]) -> Value {
    json!({"awsConfiguration": ids.iter().map(|id| json!({"id": id})).collect::<Vec<_>>()})
}

fn link(ids: &[&str]) -> Draft {
    Draft::of(json!({"projectRef": {"name": "shop"}, "provider": "AWS", "region": "us-east-1"})).edited(listing(ids))
}

/// An available service with `ours` in these states, and with the endpoints of `others`.
fn serving(ours: &[(&str, &str)], others: &[&str]) -> State {
    let ids: Vec<_> = ours.iter().map(|(id, _)| id).chain(others).collect();
    let service = json!({"id": "s", "cloudProvider": "AWS", "status": "AVAILABLE", "interfaceEndpoints": ids});
    let endpoints = ours.iter().map(|(id, state)| (id.to_string(), from(json!({"connectionStatus": state}))));
    State { service: Some(from(service)), endpoints: endpoints.collect(), ..State::default() }
}

fn story(draft: &Draft, state: &State) -> Vec<String> {
    told(&draft.plan::<PrivateEndpoint>(state))
}

#[test]
fn endpoints_wait_for_an_available_service() {
    let with_status = |status: &str| {
        let mut state = serving(&[], &[]);
        state.service.as_mut().unwrap().status = Some(status.to_owned());
        story(&link(&["a"]), &state)
    };
    assert_eq!(with_status("INITIATING"), ["(create Atlas private endpoint a)", "PrivateEndpointServiceInitializing"]);
    assert_eq!(with_status("FAILED")[1], "PrivateEndpointServiceFailedToConfigure");
    assert_eq!(with_status("DELETING")[1], "PrivateEndpointServiceDeleting");
    assert_eq!(with_status("AVAILABLE"), ["create Atlas private endpoint a", "PrivateEndpointUpdating"]);
}

#[test]
fn an_endpoint_is_done_failed_or_under_way() {
    let outcomes = ["AVAILABLE", "REJECTED", "FAILED", "PENDING_ACCEPTANCE", "NOVEL"]
        .map(|state| story(&link(&["a"]), &serving(&[("a", state)], &[])).concat());
    let (failed, waiting) = ("PrivateEndpointFailedToConfigure", "PrivateEndpointUpdating");
    assert_eq!(outcomes, ["Ready", failed, failed, waiting, waiting]);
}

#[test]
fn only_a_list_that_is_present_drops_an_endpoint_that_was_applied() {
    let state = serving(&[("a", "AVAILABLE")], &["theirs"]);
    let edited = |spec| story(&link(&["a"]).applied().edited(spec), &state);
    assert_eq!(edited(listing(&[])), ["delete Atlas private endpoint a", "PrivateEndpointUpdating"]);
    assert_eq!(edited(listing(&["b"]))[..2], ["create Atlas private endpoint b", "delete Atlas private endpoint a"]);
    assert_eq!(edited(json!({"awsConfiguration": null})), ["PrivateEndpointConfigurationPending"]);
    assert_eq!(story(&link(&[]), &state), ["PrivateEndpointConfigurationPending"]);
}

#[test]
fn endpoints_go_before_their_service_which_stays_for_others() {
    let deletion = |state: State| link(&["a"]).viewed(|view| told(&PrivateEndpoint::plan_deletion(view, &state)));
    let later = &*format!("({DELETE_SERVICE})");
    assert_eq!(
        deletion(serving(&[("a", "AVAILABLE")], &[])),
        ["delete Atlas private endpoint a", later, "PrivateEndpointUpdating"]
    );
    assert_eq!(deletion(serving(&[("a", "DELETING")], &[])), [later, "PrivateEndpointUpdating"]);
    assert_eq!(deletion(serving(&[], &[])), [DELETE_SERVICE, "Ready"]);
    assert_eq!(deletion(serving(&[], &["theirs"])), ["Ready"]);
}

#[test]
fn remote_regions_are_a_set_in_either_spelling_and_losing_one_is_destructive() {
    let mut state = serving(&[("a", "AVAILABLE")], &[]);
    state.service.as_mut().unwrap().supported_remote_regions = from(json!(["US_WEST_2", "EU_WEST_1"]));
    let plan =
        |regions: Value| link(&["a"]).edited(json!({"supportedRegions": regions})).plan::<PrivateEndpoint>(&state);
    assert_eq!(told(&plan(Value::Null)), ["Ready"]);
    assert_eq!(told(&plan(json!(["eu-west-1", "us-west-2", "us-east-1"]))), ["Ready"]);
    assert!(plan(json!(["eu-west-1"])).steps[0].intent.is_destructive());
    assert_eq!(first_action(plan(json!([]))), Action::SetRemoteRegions(Vec::new()));
}

#[test]
fn the_region_can_be_corrected_until_the_service_exists() {
    let moved = |region: &str| link(&[]).applied().edited(json!({"region": region}));
    let faults = |draft: Draft| draft.with(json!({"status": {"serviceId": "s"}})).faults::<PrivateEndpoint>().concat();
    assert_eq!(moved("eu-west-1").faults::<PrivateEndpoint>(), [""; 0]);
    assert_eq!(faults(moved("US_EAST_1")), "");
    assert!(faults(moved("eu-west-1")).starts_with("spec.region: cannot change"));
}

#[test]
fn a_private_string_is_awaited_for_a_while_and_only_where_it_can_appear() {
    let awaits = |since: &str, region: &str, routed: &str| {
        let conditions = json!([{"type": ENDPOINT_CONDITION, "status": "True", "lastTransitionTime": since}]);
        let object = link(&["a"]).with(json!({"status": {"conditions": conditions, "endpoints": [{"ID": "a"}]}}));
        let cluster = from(json!({
            "name": "main",
            "replicationSpecs": [{"regionConfigs": [{"providerName": "AWS", "regionName": region}]}],
            "connectionStrings": {"privateEndpoint": [{"endpoints": [{"endpointId": routed}]}]},
        }));
        NewEndpoints::among(vec![object.object::<PrivateEndpoint>()], NOW.parse().unwrap()).have_yet_to_reach(&cluster)
    };
    assert!(awaits("2029-12-31T23:50:00Z", "US_EAST_1", "other"));
    assert!(!awaits("2029-12-31T23:40:00Z", "US_EAST_1", "other"));
    assert!(!awaits("2029-12-31T23:50:00Z", "EU_WEST_1", "other"));
    assert!(!awaits("2029-12-31T23:50:00Z", "US_EAST_1", "a"));
}

#[test]
fn a_cluster_in_several_regions_awaits_only_one_endpoint_of_a_service() {
    let awaits = |regions: &[&str], routed: &str| {
        let conditions = json!([{"type": ENDPOINT_CONDITION, "status": "True", "lastTransitionTime": NOW}]);
        let status = json!({"conditions": conditions, "endpoints": [{"ID": "a"}, {"ID": "b"}]});
        let object = link(&["a", "b"]).with(json!({"status": status})).object::<PrivateEndpoint>();
        let regions: Vec<_> = regions.iter().map(|name| json!({"providerName": "AWS", "regionName": name})).collect();
        let cluster = from(json!({
            "name": "main",
            "replicationSpecs": [{"regionConfigs": regions}, {"regionConfigs": regions}],
            "connectionStrings": {"privateEndpoint": [{"endpoints": [{"endpointId": routed}]}]},
        }));
        NewEndpoints::among(vec![object], NOW.parse().unwrap()).have_yet_to_reach(&cluster)
    };
    assert!(awaits(&["US_EAST_1"], "b"));
    assert!(awaits(&["US_EAST_1", "EU_WEST_1"], "other"));
    assert!(!awaits(&["US_EAST_1", "EU_WEST_1"], "b"));
}

#[test]
fn a_service_that_atlas_does_not_show_keeps_its_id_and_nothing_else() {
    let known = link(&["a"]).with(json!({"status": {"serviceId": "s", "serviceName": "old"}}));
    let status = known.viewed(|view| PrivateEndpoint::status(view, &State::default(), &Outcome::Ready));
    assert_eq!((status.service_id.as_deref(), status.service_name), (Some("s"), None));
}
