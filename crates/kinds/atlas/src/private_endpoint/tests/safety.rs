//! No omission, drift or adoption removes an endpoint or a region, and an edit that does says so.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::*;
use crate::passes::{for_each_case, settle};

#[derive(Clone, Debug)]
struct Access {
    endpoints: Vec<&'static str>,
    regions: Vec<&'static str>,
}

#[derive(Clone, Debug)]
enum Event {
    Omit(&'static str),
    Drift(Access),
    OtherCredentials(u8),
    Edit(Access),
}

fn access() -> impl Strategy<Value = Access> {
    (subsequence(&["vpce-a", "vpce-b", "vpce-c"][..], 0..3), subsequence(&["EU_WEST_1", "US_WEST_2"][..], 0..=2))
        .prop_map(|(endpoints, regions)| Access { endpoints, regions })
}

fn event() -> impl Strategy<Value = Event> {
    prop_oneof![
        select(&["awsConfiguration", "supportedRegions", "portMappingEnabled"][..]).prop_map(Event::Omit),
        access().prop_map(Event::Drift),
        any::<u8>().prop_map(Event::OtherCredentials),
        access().prop_map(Event::Edit),
    ]
}

fn edit(test_object: TestObject, access: &Access) -> TestObject {
    test_object.edited(listing(&access.endpoints)).edited(json!({"supportedRegions": access.regions}))
}

fn available() -> Endpoint {
    from(json!({"connectionStatus": "AVAILABLE"}))
}

fn act(action: Action, state: &mut State) {
    let service = state.service.as_mut().unwrap();
    match action {
        Action::SetRemoteRegions(regions) => service.supported_remote_regions = regions,
        Action::CreateEndpoint(new) => {
            service.interface_endpoints.push(new.name().to_owned());
            state.endpoints.insert(new.name().to_owned(), available());
        }
        Action::DeleteEndpoint(id) => {
            service.interface_endpoints.retain(|other| *other != id);
            state.endpoints.remove(&id);
        }
        Action::CreateService(_) | Action::DeleteService => panic!("{action:?}"),
    }
}

fn ways_in(state: &State) -> BTreeSet<String> {
    let service = state.service.as_ref().unwrap();
    service.interface_endpoints.iter().chain(&service.supported_remote_regions).cloned().collect()
}

#[test]
fn only_an_edit_of_a_list_removes_an_endpoint_or_a_region() {
    for_each_case((access(), access(), vec(event(), 0..8)), |(in_atlas, in_spec, events)| {
        let (mut test_object, mut state) = (edit(link(&[]), &in_spec), State::default());
        for event in [Event::Drift(in_atlas)].into_iter().chain(events) {
            match &event {
                Event::Omit(field) => test_object = test_object.edited(json!({*field: null})),
                Event::Drift(access) => {
                    state = serving(&[], &access.endpoints);
                    state.service.as_mut().unwrap().supported_remote_regions = from(json!(access.regions));
                }
                Event::OtherCredentials(key) => {
                    test_object = test_object.edited(json!({"connectionSecret": {"name": key.to_string()}}))
                }
                Event::Edit(access) => test_object = edit(test_object, access),
            }
            let (service, before) = (state.service.clone().unwrap(), ways_in(&state));
            let own = test_object.viewed(|view| ours(view, &service));
            state.endpoints = (&own & &before).into_iter().map(|id| (id, available())).collect();
            let told = settle::<PrivateEndpoint>(&mut test_object, &mut state, act);
            let (after, spec) = (ways_in(&state), json!(test_object.object::<PrivateEndpoint>().spec).to_string());
            let may_lose = matches!(event, Event::Edit(_)) && told.has_marked_a_loss;
            assert!(before.is_subset(&after) || may_lose, "{event:?}: {before:?} {after:?}");
            // Regions belong to Atlas while the spec has never had them.
            let must_be_named = |way: &&String| way.starts_with("vpce-") || spec.contains("supportedRegions");
            let mut ways = after.iter().filter(must_be_named);
            assert!(ways.all(|way| spec.contains(way) || told.remarks.contains(way)), "{after:?} {}", told.remarks);
        }
    });
}
