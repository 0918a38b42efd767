use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;

use super::*;
use crate::endpoint::observation::{OldZone, Successor};
use crate::problem::{Problem, Reason};

const DELETE_RECORD: &str = "delete record db.zone";
const DELETE_ZONE: &str = "delete hosted zone zone (Z1)";

pub fn deleting() -> Case {
    let mut case = Case::settled();
    case.subject.phase = Phase::Deleting;
    let wanted = case.dns().wanted_zones.remove(0);
    case.dns().old_records.insert(wanted.key().unwrap(), cname(TARGET));
    let old = OldZone { zone: wanted.zone.unwrap(), occupants: wanted.sets, is_base_domain: false, other_user: None };
    case.dns().old_zones.push(old);
    case
}

fn lets_go(case: &Case) -> bool {
    case.bookkeeping() == json!({"metadata.finalizers": null})
}

#[test]
fn the_order_is_record_zone_endpoint_group_and_finalizer() {
    let mut case = deleting();
    let rest = ["delete VPC endpoint c-db-vpce (vpce-1)", "delete security group c-db-sg (sg-1)"];
    assert_eq!(case.steps(), [[DELETE_RECORD, DELETE_ZONE], rest].concat());
    (*case.dns(), case.endpoint().state) = (Dns::default(), "deleting".to_owned());
    assert_eq!((case.first_action(), lets_go(&case)), (None, false));
    case.seen.endpoint = Presence::Deleted;
    assert_eq!((case.steps(), lets_go(&case)), (vec!["delete security group c-db-sg (sg-1)".to_owned()], false));
    case.seen.group = Presence::Deleted;
    assert!(lets_go(&case));
}

#[test]
fn two_zones_of_one_name_are_deleted_in_one_pass() {
    let mut case = deleting();
    let mut namesake = case.dns().old_zones[0].clone();
    namesake.zone.id = crate::model::ZoneId::new("Z2");
    namesake.occupants.clear();
    case.dns().old_zones.push(namesake);
    let mut steps = plan_in(&case.subject, &case.seen).steps;
    steps.retain(|step| step.intent.resource.starts_with("hosted zone"));
    let [first, second] = &steps[..] else { panic!("{steps:#?}") };
    assert!(first.intent.key == second.intent.key && !first.intent.is_same_step(&second.intent));
}

#[test]
fn a_zone_stays_unless_every_condition_holds() {
    let doubts: [fn(&mut OldZone); 5] = [
        |old| old.zone.comment.clear(),
        |old| old.zone.tags.clear(),
        |old| old.is_base_domain = true,
        |old| old.other_user = Some(other_object("shop", "another")),
        |old| old.occupants.push(cname("theirs.example")),
    ];
    for doubt in doubts {
        let mut case = deleting();
        doubt(&mut case.dns().old_zones[0]);
        assert!(case.steps()[0] == DELETE_RECORD && !case.steps().iter().any(|step| step.contains("hosted zone")));
    }
}

#[test]
fn a_zone_that_was_never_tagged_is_known_by_its_caller_reference() {
    let mut case = deleting();
    let reference = case.seen.naming.caller_reference(&DnsName::new("zone"), "");
    let zone = &mut case.dns().old_zones[0].zone;
    (zone.tags, zone.caller_reference) = (Default::default(), reference);
    assert_eq!(case.steps()[1], DELETE_ZONE);
}

#[test]
fn what_another_object_shares_stays_with_it() {
    let mut case = deleting();
    case.seen.endpoint = Presence::Foreign(other_object("other", "db"));
    assert_eq!((case.steps(), lets_go(&case)), (vec![], true));
}

#[test]
fn an_heir_gets_the_endpoint_and_the_group_but_no_record_that_it_does_not_want() {
    let mut case = deleting();
    case.seen.heir = Some(other_object("other", "db"));
    assert_eq!(case.steps(), [DELETE_RECORD, DELETE_ZONE]);
    *case.dns() = Dns::default();
    assert!(lets_go(&case) && case.notes()[0].ends_with("is kept, because VpcEndpoint other/db names it too"));
}

#[test]
fn a_record_waits_a_while_for_its_successors_endpoint() {
    let mut case = deleting();
    case.subject.object.metadata.deletion_timestamp = Some(Time(case.subject.now));
    let (key, object) = (case.dns().old_records.keys().next().unwrap().clone(), other_object("shop", "renamed"));
    case.dns().old_zones.clear();
    case.dns().successors.insert(key.clone(), Successor { object, target: None, service: None });
    case.wait(599);
    assert_eq!((case.first_action(), case.outcome()), (None, "Waiting Deleting".to_owned()));
    case.wait(1);
    assert_eq!(case.steps()[0], DELETE_RECORD);
    case.dns().successors.get_mut(&key).unwrap().target = Some(DnsName::new("vpce-2-abc.example"));
    assert_eq!(case.steps()[0], "it passes to VpcEndpoint shop/renamed");
}

#[test]
fn a_group_that_a_lost_reply_may_have_made_is_waited_for() {
    let mut case = new_object();
    case.store_memo();
    case.subject.object.finalizers_mut().push(FINALIZER.to_owned());
    (case.subject.phase, *case.dns()) = (Phase::Deleting, Dns::default());
    assert_eq!((case.outcome(), lets_go(&case)), ("Waiting Deleting".to_owned(), false));
    case.wait(180);
    assert!(lets_go(&case));
}

#[test]
fn the_endpoint_waits_while_its_record_cannot_be_deleted() {
    let mut case = deleting();
    let refusal = (case.first_action().unwrap(), Problem::retry(Reason::AwsError, "refused"));
    case.seen.refusals.push(refusal);
    assert_eq!((case.first_action(), case.outcome()), (None, "Retry AWSError".to_owned()));
}
