use hawser_engine::{Address, Describe, TypeRef};
use hawser_test_kit::{pass, settle};
use serde_json::{Value, json};
use simulated_atlas::Fault;

use super::*;
use crate::lifecycle::Outcome;
use crate::lifecycle::fixture::TestObject;
use crate::lifecycle::markers::FINALIZER;
use crate::passes::Simulated;
use crate::testing::from;

type List = Simulated<IpAccessList>;

const OFFICE: &str = "10.1.0.0/16";
const VPN: &str = "10.2.0.0/16";
const THEIRS: &str = "192.168.0.0/16";

fn listing(networks: &[&str]) -> Value {
    json!({"entries": networks.iter().map(|network| json!({"cidrBlock": network})).collect::<Value>()})
}

/// A new object, in a project to which somebody else has added an entry.
async fn list_of(networks: &[&str]) -> List {
    let mut list = List::start(json!({"projectRef": {"name": "shop"}})).await;
    list.edit(listing(networks));
    seed(&list, THEIRS);
    list
}

fn seed(list: &List, network: &str) {
    list.atlas.seed_access_list_entry(list.api.project_id(), network).unwrap();
}

fn share(list: &mut List, entries: Value, has_precedence: bool) {
    let address: Address = TypeRef::of::<AtlasIPAccessList>().named(Some("shop"), "other");
    list.read_kubernetes = Box::new(move |part| {
        part.sharers = vec![Sharer { address: address.clone(), object: from(entries.clone()), has_precedence }];
    });
}

fn left_by_the_go_operator(list: &mut List) {
    list.test_object.metadata.finalizers = Some(vec![FINALIZER.to_owned()]);
    list.test_object.set_status(json!({"entries": [{"entry": OFFICE, "status": "ACTIVE"}]}));
    list.test_object = list.test_object.clone().first_seen::<IpAccessList>(&list.api);
}

/// Points the object at a second project, in which somebody else has added `OFFICE`.
fn move_to_another_project(list: &mut List, entries: Value) {
    list.api = list.api.in_project(&list.atlas.seed_project("other").unwrap());
    seed(list, OFFICE);
    list.edit(json!({"projectRef": {"name": "other"}, "entries": entries}));
}

/// What `kubectl replace` does to an object besides its spec.
fn replace(list: &mut List) {
    (list.test_object.metadata.annotations, list.test_object.metadata.finalizers) = (None, None);
}

async fn writes(list: &mut List) -> Vec<String> {
    let played = settle(list).await;
    assert_eq!(played.outcome, Outcome::Ready);
    played.writes().map(ToString::to_string).collect()
}

async fn admitted(list: &List) -> Vec<String> {
    entry::by_source(&list.api.access_list().await.unwrap()).keys().map(Source::to_string).collect()
}

fn in_status(list: &List) -> Vec<String> {
    let status = list.test_object.viewed(|view: &Decoded<IpAccessList>| view.status());
    status.entries.iter().map(|it| format!("{} {}", it.entry, it.status)).collect()
}

#[tokio::test]
async fn entries_are_added_awaited_replaced_and_deleted_beside_those_of_others() {
    let mut list = list_of(&[OFFICE]).await;
    assert_eq!(pass(&mut list).await.outcome.cause().unwrap().reason, IpAccessList::PENDING);
    assert_eq!(in_status(&list), ["10.1.0.0/16 PENDING"]);
    assert_eq!(writes(&mut list).await, [""; 0]);
    assert_eq!(in_status(&list), ["10.1.0.0/16 ACTIVE"]);

    list.edit(listing(&[VPN]));
    assert_eq!(writes(&mut list).await, ["update access list", "delete access list entry 10.1.0.0/16"]);
    list.delete();
    assert_eq!(writes(&mut list).await, ["delete access list entry 10.2.0.0/16"]);
    assert_eq!(admitted(&list).await, [THEIRS]);
}

#[tokio::test]
async fn an_existing_entry_is_adopted_and_drift_is_repaired() {
    let mut list = list_of(&[THEIRS]).await;
    assert_eq!(writes(&mut list).await, [""; 0]);
    list.api.remove_access_entry(THEIRS).await.unwrap();
    assert_eq!(writes(&mut list).await, ["update access list"]);
}

#[tokio::test]
async fn an_entry_whose_reply_was_lost_is_still_the_objects() {
    let mut list = list_of(&[OFFICE]).await;
    list.atlas.inject(Fault::lost_reply().method("POST"));
    assert_eq!(pass(&mut list).await.outcome.cause().unwrap().reason, IpAccessList::FAILED);
    list.edit(listing(&[VPN]));
    assert_eq!(writes(&mut list).await, ["update access list", "delete access list entry 10.1.0.0/16"]);
}

#[tokio::test]
async fn a_deletion_spares_an_entry_that_no_applied_spec_had() {
    let mut list = list_of(&[OFFICE]).await;
    writes(&mut list).await;
    list.edit(listing(&[OFFICE, THEIRS]));
    list.delete();
    assert_eq!(writes(&mut list).await, ["delete access list entry 10.1.0.0/16"]);
}

#[tokio::test]
async fn a_spec_that_was_held_and_refused_gives_no_right_to_remove_what_it_listed() {
    let mut list = list_of(&[OFFICE, THEIRS]).await;
    let found =
        AccessList { entries: entry::by_source(&list.api.access_list().await.unwrap()), ..AccessList::default() };
    list.test_object = list.test_object.clone().held::<IpAccessList>(&found);
    list.edit(listing(&[OFFICE]));
    assert_eq!(writes(&mut list).await, ["update access list"]);
}

#[tokio::test]
async fn what_another_object_lists_outlasts_an_edit_and_a_deletion() {
    let mut list = list_of(&[OFFICE, VPN]).await;
    writes(&mut list).await;
    share(&mut list, listing(&[OFFICE, VPN])["entries"].take(), false);
    list.edit(listing(&[VPN]));
    assert_eq!(writes(&mut list).await, [""; 0]);
    list.delete();
    assert_eq!(writes(&mut list).await, [""; 0]);
}

#[tokio::test]
async fn of_two_objects_that_disagree_only_one_writes() {
    for (other_has_precedence, expected) in [(true, 0), (false, 1)] {
        let mut list = list_of(&[]).await;
        list.edit(json!({"entries": [{"cidrBlock": THEIRS, "comment": "ours"}]}));
        share(&mut list, json!([{"cidrBlock": THEIRS, "comment": "theirs"}]), other_has_precedence);
        let played = settle(&mut list).await;
        assert_eq!(played.writes().count(), expected);
        assert_eq!(played.outcome.cause().map(|it| it.reason), other_has_precedence.then_some(Reason::Conflict));
    }
}

#[tokio::test]
async fn the_status_that_the_go_operator_left_says_what_may_be_removed() {
    let mut list = list_of(&[VPN]).await;
    seed(&list, OFFICE);
    left_by_the_go_operator(&mut list);
    list.atlas.inject(Fault::error(400, "NO").method("DELETE"));
    assert_eq!(pass(&mut list).await.outcome.cause().unwrap().reason, IpAccessList::NOT_REMOVED);
    writes(&mut list).await;
    assert_eq!(admitted(&list).await, [VPN, THEIRS]);
}

#[tokio::test]
async fn a_move_to_another_project_removes_nothing_in_either() {
    let mut list = list_of(&[OFFICE]).await;
    writes(&mut list).await;
    let former = list.api.clone();
    move_to_another_project(&mut list, json!([{"cidrBlock": VPN}]));
    let notice = list.test_object.plan::<IpAccessList>(&AccessList::default()).steps.remove(0).notice.unwrap();
    assert!(notice.message.starts_with("the access of 10.1.0.0/16 stays in Atlas"), "{notice:?}");
    assert_eq!(writes(&mut list).await, ["update access list"]);
    assert_eq!(former.access_list().await.unwrap().len(), 2);
}

#[tokio::test]
async fn a_status_from_another_project_gives_no_right_to_remove_anything() {
    let expired = json!([{"cidrBlock": VPN}, {"cidrBlock": OFFICE, "deleteAfterDate": "2001-01-01T00:00:00Z"}]);
    for (entries, crd_keeps_project) in
        [(json!([{"cidrBlock": VPN}]), true), (json!([{"cidrBlock": VPN}]), false), (expired, true)]
    {
        let mut list = list_of(&[OFFICE]).await;
        writes(&mut list).await;
        if !crd_keeps_project {
            list.test_object = list.test_object.with(json!({"status": {"project": null}}));
        }
        move_to_another_project(&mut list, entries);
        replace(&mut list);
        assert_eq!(writes(&mut list).await, ["update access list"]);
        assert_eq!(admitted(&list).await, [OFFICE, VPN]);
    }
}

#[tokio::test]
async fn a_move_that_needs_no_write_removes_no_expired_entry_although_the_status_names_no_project() {
    for is_replaced in [true, false] {
        let mut list = list_of(&[OFFICE]).await;
        writes(&mut list).await;
        list.test_object = list.test_object.with(json!({"status": {"project": null}}));
        let expired = json!({"cidrBlock": OFFICE, "deleteAfterDate": "2001-01-01T00:00:00Z"});
        move_to_another_project(&mut list, json!([{"cidrBlock": VPN}, expired]));
        seed(&list, VPN);
        list.atlas.advance().await;
        if is_replaced {
            replace(&mut list);
        }
        assert_eq!(pass(&mut list).await.writes().count(), 0);
        assert_eq!(writes(&mut list).await, [""; 0], "once the status has been rewritten");
        assert!(!list.test_object.viewed(|view: &Decoded<IpAccessList>| view.has_note_of(CONDITION)));
    }
}

#[tokio::test]
async fn a_replacement_within_one_project_still_removes_a_dropped_entry() {
    let mut list = list_of(&[OFFICE, VPN]).await;
    writes(&mut list).await;
    list.edit(listing(&[VPN]));
    replace(&mut list);
    assert_eq!(writes(&mut list).await, ["delete access list entry 10.1.0.0/16"]);
}

#[tokio::test]
async fn the_go_operators_status_counts_only_in_the_project_where_hawser_found_the_object() {
    let mut list = list_of(&[VPN]).await;
    left_by_the_go_operator(&mut list);
    assert_eq!(list.test_object.viewed(IpAccessList::noted_sources), BTreeSet::from([OFFICE.to_owned()]));
    move_to_another_project(&mut list, json!([{"cidrBlock": VPN}]));
    assert_eq!(writes(&mut list).await, ["update access list"]);
}

#[tokio::test]
async fn a_failed_read_is_no_empty_list() {
    let mut list = list_of(&[OFFICE]).await;
    writes(&mut list).await;
    list.atlas.inject(Fault::bare(404).method("GET").always());
    for _ in ["live", "being deleted"] {
        let played = pass(&mut list).await;
        assert_eq!((played.outcome.cause().unwrap().reason, played.steps.len()), (IpAccessList::NOT_READ, 0));
        list.delete();
    }
}

#[tokio::test]
async fn an_expiry_removes_an_entry_once() {
    let mut list = list_of(&[OFFICE]).await;
    writes(&mut list).await;
    list.edit(json!({"entries": [{"cidrBlock": OFFICE, "deleteAfterDate": "2001-01-01T00:00:00Z"}]}));
    assert_eq!(writes(&mut list).await, ["delete access list entry 10.1.0.0/16"]);
    seed(&list, OFFICE);
    assert_eq!(writes(&mut list).await, [""; 0]);
    list.delete();
    assert_eq!(writes(&mut list).await, [""; 0]);
}

#[tokio::test]
async fn a_faulty_entry_is_named_and_each_reason_has_advice() {
    let list = list_of(&["10.0.0.0/33"]).await;
    assert_eq!(
        list.test_object.faults::<IpAccessList>(),
        [r#"spec.entries[0]: "10.0.0.0/33" is no address or network"#]
    );
    let advice = |reason| Lifecycle::<IpAccessList>::advice(&Condition::new(CONDITION, false, reason, ""));
    assert_eq!(["IPAccessListPending", "IPAccessListFailedToDelete"].map(advice), [Some(Advice::Wait), Some(CORRECT)]);
}

#[test]
fn a_list_draws_its_projects_attention_only_while_it_has_an_entry_to_remove() {
    let claimed = |in_status: &str| {
        let spec = json!({"externalProjectRef": {"id": "p"}, "entries": [{"cidrBlock": "10.1.0.0/16"}]});
        let status = json!({"entries": [{"entry": in_status, "status": "ACTIVE"}]});
        let list = TestObject::of(spec).with(json!({"status": status})).object::<IpAccessList>();
        IpAccessList::claims(&list, &IpAccessList::project_refs(&list.spec, "shop"))
    };
    assert_eq!(claimed("10.1.0.0/16"), [""; 0]);
    assert_eq!(claimed("10.2.0.0/16"), [claims::entry_leaves(&claims::project_id("p"))]);
}
