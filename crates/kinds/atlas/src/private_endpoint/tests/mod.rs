mod inline;
mod safety;

use hawser_engine::{Address, Verb};
use serde_json::{Value, json};

use super::routes::NewEndpoints;
use super::*;
use crate::lifecycle::fixture::{NOW, TestObject, first_action, keys, told};
use crate::testing::from;

const DELETE_SERVICE: &str = "delete Atlas endpoint service in AWS us-east-1";

fn listing(ids: &[&str]) -> Value {
    json!({"awsConfiguration": ids.iter().map(|id| json!({"id": id})).collect::<Vec<_>>()})
}

fn link(ids: &[&str]) -> TestObject {
    TestObject::of(json!({"projectRef": {"name": "shop"}, "provider": "AWS", "region": "us-east-1"}))
        .edited(listing(ids))
}

/// An available service with `ours` in these states, and with the endpoints of `others`.
fn serving(ours: &[(&str, &str)], others: &[&str]) -> State {
    let ids: Vec<_> = ours.iter().map(|(id, _)| id).chain(others).collect();
    let service = json!({"id": "s", "cloudProvider": "AWS", "status": "AVAILABLE", "interfaceEndpoints": ids});
    let endpoints = ours.iter().map(|(id, state)| (id.to_string(), from(json!({"connectionStatus": state}))));
    State { service: Some(from(service)), endpoints: endpoints.collect(), ..State::default() }
}

fn story(test_object: &TestObject, state: &State) -> Vec<String> {
    told(&test_object.plan::<PrivateEndpoint>(state))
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
    let deletion = |state: State| link(&["a"]).viewed(|view| told(&state.plan_deletion(view)));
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
    assert_eq!(told(&plan(json!([]))), ["Ready"]);
    let applied = link(&["a"]).edited(json!({"supportedRegions": ["eu-west-1", "us-west-2"]})).applied();
    let edited = |regions| applied.clone().edited(json!({"supportedRegions": regions})).plan::<PrivateEndpoint>(&state);
    assert!(edited(json!(["eu-west-1"])).steps[0].intent.is_destructive());
    assert_eq!(first_action(edited(json!([]))), Action::SetRemoteRegions(Vec::new()));
    let sent = first_action(edited(json!(["ca-central-1", "us-east-1"])));
    assert_eq!(sent, Action::SetRemoteRegions(vec!["CA_CENTRAL_1".to_owned()]));
}

fn shared_with(other: TestObject, has_precedence: bool, state: State) -> State {
    let object = other.with(json!({"metadata": {"name": "other"}})).object::<PrivateEndpoint>();
    State { sharers: vec![Sharer { address: Address::of(&object), object, has_precedence }], ..state }
}

#[test]
fn what_another_object_lists_outlasts_an_edit_and_a_deletion() {
    let shared = |other| shared_with(other, false, serving(&[("a", "AVAILABLE"), ("b", "AVAILABLE")], &[]));
    let (emptied, mut state) = (link(&["a", "b"]).applied().edited(listing(&[])), shared(link(&["b"])));
    state.leave_dropped_to_sharers(&emptied.object::<PrivateEndpoint>().spec);
    assert_eq!(story(&emptied, &state), ["delete Atlas private endpoint a", "PrivateEndpointUpdating"]);

    let deletion = |mut state: State| {
        state.leave_to_sharers();
        link(&["a", "b"]).viewed(|view| told(&state.plan_deletion(view)))
    };
    assert_eq!(deletion(shared(link(&["b"]))), ["delete Atlas private endpoint a", "PrivateEndpointUpdating"]);
    assert_eq!(deletion(shared(link(&[]).edited(json!({"awsConfiguration": null})))), ["Ready"]);
    assert_eq!(deletion(shared_with(link(&[]), false, serving(&[], &[]))), ["Ready"]);
}

#[test]
fn of_two_objects_with_other_regions_the_junior_gives_way_and_the_senior_removes_none_of_its() {
    let reaching = |regions: &[&str]| link(&["a"]).edited(json!({"supportedRegions": regions}));
    let beside = |they_have_precedence| {
        let mut state =
            shared_with(reaching(&["eu-west-1"]), they_have_precedence, serving(&[("a", "AVAILABLE")], &[]));
        state.service.as_mut().unwrap().supported_remote_regions = from(json!(["EU_WEST_1"]));
        state
    };
    assert_eq!(story(&reaching(&["us-west-2"]), &beside(true)), ["Conflict"]);
    assert_eq!(story(&reaching(&["EU_WEST_1"]), &beside(true)), ["Ready"]);
    let emptied = reaching(&["eu-west-1"]).applied().edited(json!({"supportedRegions": []}));
    assert_eq!(story(&emptied, &beside(false)), ["Ready"]);
}

#[test]
fn removing_the_last_endpoint_warns_that_the_service_may_go_with_it() {
    let warns = |others: &[&str]| {
        let plan = link(&["a"])
            .applied()
            .edited(listing(&[]))
            .plan::<PrivateEndpoint>(&serving(&[("a", "AVAILABLE")], others));
        plan.steps[0].intent.loss.as_ref().unwrap().contains("may delete the emptied service")
    };
    assert_eq!([warns(&[]), warns(&["theirs"])], [true, false]);
}

#[test]
fn a_service_is_the_same_in_either_spelling_and_a_port_mapped_one_is_another() {
    let resource = |provider: &str, region: &str, is_port_mapped: Option<bool>| {
        let spec = json!({"provider": provider, "region": region, "portMappingEnabled": is_port_mapped});
        PrivateEndpoint::resource(&from(spec)).unwrap()
    };
    assert_eq!(resource("AZURE", "southeastasia", None), resource("AZURE", "ASIA_SOUTH_EAST", None));
    assert_eq!(resource("GCP", "us-central1", None), resource("GCP", "CENTRAL_US", Some(false)));
    assert_eq!(resource("GCP", "moon-north1", None), resource("GCP", "MOON_NORTH_1", None));
    assert_ne!(resource("GCP", "us-central1", None), resource("GCP", "us-central1", Some(true)));
}

#[test]
fn an_unknown_region_and_an_odd_id_are_doubted() {
    let doubts = |test_object: TestObject| {
        let doubts = State::doubts(&test_object.object::<PrivateEndpoint>().spec);
        doubts.into_iter().map(|doubt| doubt.path).collect::<Vec<_>>()
    };
    assert_eq!(doubts(link(&["vpce-1"]).edited(json!({"supportedRegions": ["EU_WEST_1"]}))), [""; 0]);
    let odd = link(&["sg-1"]).edited(json!({"region": "US_WSET_2", "supportedRegions": ["eu-west-1", "eastus"]}));
    assert_eq!(doubts(odd), ["spec.region", "spec.supportedRegions[1]", "spec.awsConfiguration[0].id"]);
}

#[test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
fn every_region_in_the_api_description_is_known_by_that_name() {
    let file = format!("{}/clouds/atlas/openapi.json", std::env::var("HAWSER_REFERENCE_DIR").unwrap());
    let description: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    let lists = &description["components"]["schemas"]["CloudRegionConfig20240805"]["properties"]["regionName"]["oneOf"];
    for (index, cloud) in [Cloud::Aws, Cloud::Azure, Cloud::Gcp].into_iter().enumerate() {
        for name in from::<Vec<String>>(lists[index]["enum"].clone()).into_iter().filter(|name| name != "GLOBAL") {
            assert!(region::is_known(cloud, &name) && region::in_atlas(cloud, &name) == name, "{name}");
        }
    }
}

#[test]
fn the_region_can_be_corrected_until_the_service_exists() {
    let moved = |region: &str| link(&[]).applied().edited(json!({"region": region}));
    let faults = |test_object: TestObject| {
        test_object.with(json!({"status": {"serviceId": "s"}})).faults::<PrivateEndpoint>().concat()
    };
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
    let awaits = |regions: &[&str], routed: &str, at: &str| {
        let conditions = json!([{"type": ENDPOINT_CONDITION, "status": "True", "lastTransitionTime": NOW}]);
        let status = json!({"conditions": conditions, "endpoints": [{"ID": "a"}, {"ID": "b"}]});
        let object = link(&["a", "b"]).with(json!({"status": status})).object::<PrivateEndpoint>();
        let regions: Vec<_> = regions.iter().map(|name| json!({"providerName": "AWS", "regionName": name})).collect();
        let cluster = from(json!({
            "name": "main",
            "replicationSpecs": [{"regionConfigs": regions}, {"regionConfigs": regions}],
            "connectionStrings": {"privateEndpoint": [{"endpoints": [{"endpointId": routed, "providerName": "AWS", "region": at}]}]},
        }));
        NewEndpoints::among(vec![object], NOW.parse().unwrap()).have_yet_to_reach(&cluster)
    };
    assert!(awaits(&["US_EAST_1"], "b", "US_EAST_1"));
    assert!(awaits(&["US_EAST_1", "EU_WEST_1"], "other", "EU_WEST_1"));
    assert!(!awaits(&["US_EAST_1", "EU_WEST_1"], "b", "US_EAST_1"));
    assert!(!awaits(&["US_EAST_1", "EU_WEST_1"], "dead", "US_EAST_1"));
}

#[test]
fn a_service_that_atlas_does_not_show_keeps_its_id_and_nothing_else() {
    let known = link(&["a"]).with(json!({"status": {"serviceId": "s", "serviceName": "old"}}));
    let status = known.viewed(|view| PrivateEndpoint::status(view, &State::default(), &Outcome::Ready));
    assert_eq!((status.service_id.as_deref(), status.service_name), (Some("s"), None));
}

#[test]
fn deletions_have_the_keys_of_the_creates_however_the_region_is_spelt() {
    let mut created = keys(&link(&["a"]).plan::<PrivateEndpoint>(&State::default()), Verb::Create);
    let respelt = link(&["a"]).edited(json!({"region": "US_EAST_1"}));
    let deletion = respelt.viewed(|view| serving(&[("a", "AVAILABLE")], &[]).plan_deletion(view));
    created.reverse();
    assert_eq!((created.len(), keys(&deletion, Verb::Delete)), (2, created));
}

/// The planner runs on the operator's only thread, and this takes minutes if it reads the specs anew for each endpoint.
#[test]
fn thousands_of_endpoints_are_replaced_in_one_plan() {
    let names: Vec<_> = (0..4000).map(|number| format!("vpce-{number}")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let (old, new) = names.split_at(2000);
    let state = serving(&Vec::from_iter(old.iter().map(|name| (*name, "AVAILABLE"))), &[]);
    let story = story(&link(old).applied().edited(listing(new)), &state);
    let count = |verb: &str| story.iter().filter(|step| step.starts_with(verb)).count();
    assert_eq!((count("create"), count("delete")), (2000, 2000));
}
