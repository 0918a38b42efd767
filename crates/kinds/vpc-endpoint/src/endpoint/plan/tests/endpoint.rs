use super::*;
use crate::endpoint::plan::EndpointAction;
use crate::model::Modification;

fn token(case: &Case) -> Option<String> {
    match case.first_action() {
        Some(Action::Endpoint(EndpointAction::Create(new))) => Some(new.token),
        _ => None,
    }
}

/// About to create the first endpoint, with the memo written.
fn creating() -> (Case, Endpoint) {
    let mut case = Case::settled();
    let endpoint = case.endpoint().clone();
    (case.seen.endpoint, case.status().vpc_endpoint_id) = (Presence::Unseen, String::new());
    case.store_memo();
    (case, endpoint)
}

#[test]
fn each_state_is_reported_as_spelt_and_only_an_available_endpoint_is_changed() {
    for (state, outcome) in [
        ("pendingAcceptance", "Waiting"),
        ("pending", "Waiting"),
        ("Pending", "Waiting"),
        ("deleting", "Waiting"),
        ("failed", "Retry"),
        ("expired", "Retry"),
        ("partial", "Retry"),
        ("novel", "Retry"),
    ] {
        let mut case = Case::settled();
        (case.endpoint().state, case.endpoint().subnets) = (state.to_owned(), ids([]));
        assert_eq!((case.first_action(), case.outcome()), (None, format!("{outcome} {state}")));
        assert_eq!(case.reported().status, state);
    }
}

#[test]
fn changes_come_in_an_order_that_keeps_it_guarded_and_reachable() {
    let mut case = Case::settled();
    case.endpoint().groups = ids(["sg-default"]);
    case.edit(json!({"vpc": {"subnetIds": ["a2", "b1"]}}));
    case.seen.subnets.as_mut().unwrap().wanted = ids(["a2", "b1"]);
    let expected = [
        Modification::AddGroup("sg-1".to_owned()),
        Modification::RemoveGroups(ids(["sg-default"])),
        Modification::AddSubnets(ids(["b1"])),
        Modification::RemoveSubnets(ids(["a1"])),
        Modification::AddSubnets(ids(["a2"])),
    ];
    for modification in expected {
        let action = EndpointAction::Modify { id: "vpce-1".to_owned(), modification: modification.clone() };
        assert_eq!(case.first_action(), Some(Action::Endpoint(action)));
        modification.apply_to(case.endpoint());
    }
    assert_eq!(case.steps(), NONE);
}

#[test]
fn subnets_are_swapped_in_one_zone_at_a_time() {
    let mut case = Case::settled();
    case.endpoint().subnets = ids(["a1", "b1"]);
    case.edit(json!({"vpc": {"subnetIds": ["a2", "b2"]}}));
    case.seen.subnets.as_mut().unwrap().wanted = ids(["a2", "b2"]);
    while let Some(Action::Endpoint(EndpointAction::Modify { modification, .. })) = case.first_action() {
        case.store_memo();
        modification.apply_to(case.endpoint());
        assert!(!case.endpoint().subnets.is_empty());
    }
    assert_eq!(case.endpoint().subnets, ids(["a2", "b2"]));
}

#[test]
fn private_dns_is_switched_off_only_if_the_spec_once_asked_for_it() {
    let mut case = Case::settled();
    case.endpoint().private_dns = true;
    assert_eq!(case.steps(), NONE);
    case.edit(json!({"enablePrivateDns": true}));
    case.store_memo();
    case.edit(json!({"enablePrivateDns": false}));
    assert_eq!(case.steps(), ["switch private DNS off"]);
}

#[test]
fn the_wait_before_a_replacement_doubles_with_each_rejection() {
    let mut case = Case::settled();
    case.endpoint().state = "rejected".to_owned();
    for (id, seconds) in [("vpce-1", 5), ("vpce-2", 10), ("vpce-3", 20)] {
        case.endpoint().id = id.to_owned();
        case.store_memo();
        case.wait(seconds - 1);
        assert_eq!(case.first_action(), None);
        case.wait(1);
        assert_eq!(case.first_action(), Some(Action::Endpoint(EndpointAction::Delete { id: id.to_owned() })));
    }
}

#[test]
fn a_create_is_repeated_under_its_token_until_an_id_is_stored() {
    let (mut case, _) = creating();
    let first = token(&case);
    case.wait(3600);
    assert!(first.is_some() && token(&case) == first);
}

#[test]
fn a_new_endpoint_that_a_read_misses_is_waited_for_even_after_one_has_shown_it() {
    let (mut case, endpoint) = creating();
    let first = token(&case);
    case.seen.endpoint = Presence::Seen(Endpoint { state: "pending".to_owned(), ..endpoint });
    case.store_memo();
    *case.status() = case.reported();

    case.seen.endpoint = Presence::Unseen;
    case.wait(119);
    assert_eq!((token(&case), case.reported().status), (None, "pending".to_owned()));
    case.wait(60);
    assert!(token(&case).is_some() && token(&case) != first);
}

#[test]
fn a_spent_token_is_replaced_only_once_a_search_would_show_what_it_made() {
    let (mut case, _) = creating();
    let first = token(&case);
    case.seen.token_spent = true;
    case.store_memo();
    case.seen.token_spent = false;
    assert_eq!(token(&case), None);
    case.wait(180);
    assert!(token(&case).is_some() && token(&case) != first);
}

#[test]
fn an_object_is_ready_only_once_its_memo_needs_no_further_write() {
    let (mut case, endpoint) = creating();
    case.seen.endpoint = Presence::Created(endpoint.clone());
    case.store_memo();
    assert_eq!((case.steps(), case.outcome()), (vec![], "Waiting Pending".to_owned()));
    assert!(case.memo().new_endpoint.is_some(), "a read may still miss the endpoint");

    case.seen.endpoint = Presence::Seen(endpoint);
    case.store_memo();
    assert_eq!((case.memo().new_endpoint, case.bookkeeping(), case.outcome()), (None, json!({}), "Ready".to_owned()));
}
