use super::*;
use crate::endpoint::memo::Association;
use crate::model::ZoneVpc;
use crate::problem::{Problem, Reason};

#[test]
fn a_record_is_compared_as_a_dns_name_and_by_its_ttl() {
    let mut case = Case::settled();
    case.wanted().sets[0].values = vec!["VPCE-1-abc.Example.".to_owned()];
    assert_eq!(case.steps(), NONE);
    case.wanted().sets[0].ttl = Some(60);
    assert_eq!(case.steps(), ["it did not match the endpoint"]);
}

#[test]
fn a_record_of_another_type_or_with_a_routing_policy_is_never_overwritten() {
    for set in [RecordSet { type_: "A".to_owned(), ..cname("10.0.0.1") }, RecordSet { routed: true, ..cname(TARGET) }] {
        let mut case = Case::settled();
        case.wanted().sets = vec![set];
        assert_eq!((case.steps(), case.outcome()), (vec![], "Retry Conflict".to_owned()));
    }
}

#[test]
fn a_strangers_record_never_gets_into_status() {
    let mut case = Case::settled();
    (case.wanted().sets, case.status().resource_record_set) = (vec![cname("theirs.example")], String::new());
    assert_eq!((case.steps(), case.reported().resource_record_set), (vec![], String::new()));
}

#[test]
fn the_go_operators_spelling_of_a_zone_that_was_given_by_id_stays() {
    let mut case = Case::settled();
    case.status().hosted_zone_id = "/hostedzone/Z1".to_owned();
    assert_eq!((case.steps(), case.reported().hosted_zone_id), (vec![], "/hostedzone/Z1".to_owned()));
}

#[test]
fn a_record_waits_for_the_endpoint_to_have_a_name() {
    let mut case = Case::settled();
    (case.wanted().sets, case.endpoint().regional_name) = (Vec::new(), None);
    assert_eq!(case.steps(), ["[create record db.zone]"]);
}

#[test]
fn the_old_record_stays_until_the_new_one_is_written() {
    let mut case = Case::settled();
    let old = case.wanted().key().unwrap();
    case.dns().old_records.insert(old, cname(TARGET));
    (case.wanted().record, case.wanted().sets) = (Some(DnsName::new("new.zone")), Vec::new());
    assert_eq!(case.steps(), ["create record new.zone", "[delete record db.zone]"]);
    assert_eq!(case.reported().resource_record_set, "db.zone");
    case.wanted().sets = vec![cname(TARGET)];
    assert_eq!(
        (case.steps(), case.reported().resource_record_set),
        (vec!["delete record db.zone".into()], "new.zone".into())
    );
}

#[test]
fn nothing_relies_on_a_new_record_until_route_53_has_spread_it() {
    let mut case = Case::settled();
    case.edit(json!({"customDns": {"route53PrivateHostedZone": {"record": {"externalNameService": {"name": "db"}}}}}));
    case.dns().pending_changes = ids(["C1"]);
    assert_eq!((case.steps(), case.outcome()), (vec!["[create Service db]".to_owned()], "Waiting Pending".to_owned()));
    case.dns().pending_changes.clear();
    assert_eq!(case.steps(), ["create Service db"]);
}

#[test]
fn a_vpc_stays_in_the_zone_if_it_is_the_endpoints_own_or_not_confirmed_as_this_objects() {
    let association = |id: &str| Association {
        zone: ZoneId::new("Z1"),
        vpc: ZoneVpc { id: id.to_owned(), region: "r-1".to_owned() },
    };
    let mut case = Case::settled();
    case.edit(json!({"customDns": {"route53PrivateHostedZone": {"associatedVpcs": []}}}));
    let memo = Memo { associations: ["vpc-1", "vpc-2"].map(association).into(), ..case.memo() };
    case.subject.object.annotations_mut().insert(MEMO_ANNOTATION.to_owned(), json!(memo).to_string());
    assert_eq!(case.steps(), ["disassociate vpc-2"]);

    case.dns().unconfirmed.insert(association("vpc-2"), Problem::retry(Reason::AwsError, ""));
    case.store_memo();
    assert_eq!((case.steps(), case.outcome(), case.memo().associations.len()), (vec![], "Retry AWSError".into(), 1));
    case.dns().unconfirmed.insert(association("vpc-2"), Problem::stuck(Reason::InvalidCredentials, ""));
    case.store_memo();
    assert_eq!((case.steps(), case.outcome(), case.memo().associations.len()), (vec![], "Ready".into(), 0));
    assert_eq!(report_on(&case.subject, &case.seen).notices[0].reason, "AssociationKept");
}
