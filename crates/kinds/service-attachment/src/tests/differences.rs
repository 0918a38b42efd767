use hawser_engine::Outcome;
use proptest::collection::{btree_map, btree_set};
use proptest::option;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn absent_is_the_same_as_empty_false_and_zero() {
    let empty = json!({"consumerRejectLists": [], "description": "", "enableProxyProtocol": false});
    let case = Case::new().spec(empty).spec(json!({"consumerAcceptLists": [accepting("ant", 0)]}));
    assert_eq!(case.live(json!({"consumerAcceptLists": [{"projectIdOrNum": "ant"}]})).plan(), Outcome::Ready.into());
}

#[test]
fn links_are_compared_from_their_project_onward() {
    let patch = |link: &str| Case::new().spec(json!({"natSubnets": [{"external": link}]})).patch();
    let same = [
        "https://compute.googleapis.com/compute/beta/projects/shop/regions/r/subnetworks/nat",
        "projects/shop/regions/r/subnetworks/nat",
        "projects/123/regions/r/subnetworks/nat",
        "regions/r/subnetworks/nat",
    ];
    for link in same {
        assert_eq!(patch(link), Value::Null, "{link}");
    }
    for link in ["projects/host/regions/r/subnetworks/nat", "projects/shop/regions/s/subnetworks/nat"] {
        assert_eq!(patch(link), json!({"natSubnets": [link]}));
    }
}

#[test]
fn the_attachments_own_link_ties_its_project_to_a_number() {
    let case = |consumer: &str| {
        let spec = json!({"projectRef": {"external": "7"}, "consumerRejectLists": [{"external": consumer}]});
        Case::new().spec(spec).live(json!({"consumerRejectLists": ["shop"]}))
    };
    assert_eq!(case("7").patch(), Value::Null);
    assert_eq!(case("8").patch(), json!({"consumerRejectLists": ["8"]}));
}

#[test]
fn an_accept_list_replaces_entries_that_name_networks() {
    let live = json!([accepted("ant", 1), {"networkUrl": "projects/bee/global/networks/n"}]);
    let case = Case::new().live(json!({"consumerAcceptLists": live}));
    assert_eq!(case.patch(), Value::Null);
    let case = case.spec(json!({"consumerAcceptLists": [accepting("ant", Value::Null)]}));
    assert_eq!(case.patch(), json!({"consumerAcceptLists": [accepted("ant", 1)]}));
}

#[test]
fn opening_an_attachment_empties_only_lists_that_have_entries_and_that_the_spec_omits() {
    let open = || Case::new().spec(json!({"connectionPreference": "ACCEPT_AUTOMATIC"}));
    let rejecting = || open().live(json!({"consumerRejectLists": ["ant"]}));
    let bare = json!({"connectionPreference": "ACCEPT_AUTOMATIC"});
    assert_eq!(open().patch(), bare);
    assert_eq!(rejecting().patch(), merged(bare.clone(), &json!({"consumerRejectLists": []})));
    assert_eq!(rejecting().spec(json!({"consumerRejectLists": [{"external": "ant"}]})).patch(), bare);
    assert_eq!(rejecting().live(bare).patch(), Value::Null);
}

#[test]
fn a_field_that_only_config_connector_wrote_counts_as_omitted() {
    let owned_by = |managers: &[&str]| {
        let fields = json!({"f:spec": {"f:description": {}, "f:enableProxyProtocol": {}}});
        let entries: Vec<_> = managers.iter().map(|manager| json!({"manager": manager, "fieldsV1": fields})).collect();
        let case = Case::new().object(json!({"metadata": {"managedFields": entries}}));
        case.spec(json!({"description": "copied", "enableProxyProtocol": true}))
    };
    assert_eq!(owned_by(&["cnrm-controller-manager"]).plan(), Outcome::Ready.into());
    let sent = json!({"description": "copied", "enableProxyProtocol": true});
    assert_eq!(owned_by(&["cnrm-controller-manager", "kubectl"]).patch(), sent);
}

#[test]
fn only_a_swap_of_ids_and_numbers_is_accepted_and_only_until_either_side_changes() {
    let wanted = json!({"consumerAcceptLists": [accepting("ant", Value::Null), accepting("bee", 2)]});
    let read_back = |entries: Value| {
        let (case, _) = Case::new().spec(wanted.clone()).answered(Ok("operation".into()));
        case.polled(Progress::Succeeded { target: None }).live(json!({"consumerAcceptLists": entries}))
    };
    for wrong in [[accepted("1", 5), accepted("2", 3)], [accepted("1", 2), accepted("cat", 2)]] {
        let case = read_back(json!(wrong));
        assert_eq!(case.message(), "Google accepted the change, but consumerAcceptLists read back different");
        assert_eq!(case.write(), None, "the next attempt waits for a back-off");
    }
    let settled = || {
        let case = read_back(json!([accepted("1", 2), accepted("2", 5)]));
        let plan = case.plan();
        Case { progress: None, ..case.remembering(&plan) }
    };
    assert_eq!(settled().plan(), Outcome::Ready.into());
    assert!(settled().live(json!({"consumerAcceptLists": [accepted("1", 2), accepted("3", 5)]})).write().is_some());
    assert!(
        settled().spec(json!({"consumerAcceptLists": [accepting("cat", 5), accepting("bee", 2)]})).write().is_some()
    );
}

fn edits() -> impl Strategy<Value = Value> {
    let references = |least| {
        btree_set("[a-c]", least..3).prop_map(|names| names.iter().map(|it| json!({"external": it})).collect::<Value>())
    };
    let entries = btree_map("[a-c]", option::of(0..3), 0..3)
        .prop_map(|entries| entries.iter().map(|(project, limit)| accepting(project, *limit)).collect::<Value>());
    let lists = (references(1), option::of(entries), option::of(references(0)));
    (lists, "ACCEPT_(MANUAL|AUTOMATIC)", option::of("x?")).prop_map(|(lists, preference, description)| {
        json!({
            "natSubnets": lists.0, "consumerAcceptLists": lists.1, "consumerRejectLists": lists.2,
            "connectionPreference": preference, "description": description,
        })
    })
}

/// Google's answer after a patch: lists in another order, and nothing that is empty.
fn echoed(mut patch: Value) -> Value {
    for value in patch.as_object_mut().into_iter().flat_map(|fields| fields.values_mut()) {
        value.as_array_mut().into_iter().for_each(|items| items.reverse());
        if *value == json!([]) || *value == "" {
            value.take();
        }
    }
    patch
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_edit_settles_after_at_most_one_patch(chain in proptest::collection::vec(edits(), 1..5)) {
        let mut case = Case::new();
        for edit in chain {
            case = case.spec(edit);
            if let Some(write) = case.write() {
                case = case.live(echoed(json!(write.settings)));
            }
            prop_assert_eq!(case.plan(), Outcome::Ready.into());
        }
    }
}
