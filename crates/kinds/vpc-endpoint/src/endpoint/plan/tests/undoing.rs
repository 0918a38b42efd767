//! When an object vanishes under a create, the engine takes only the steps of a deletion that have that create's key.

use super::deleting::deleting;
use super::*;
use crate::endpoint::memo::Association;
use crate::model::ZoneVpc;

fn created_keys(case: &Case) -> Vec<String> {
    let steps = plan_in(&case.subject, &case.seen).steps.into_iter();
    steps.filter(|step| step.intent.verb == Verb::Create).map(|step| step.intent.key).collect()
}

/// The steps that can be taken now and have one of these keys.
fn undone(case: &Case, keys: &[String]) -> Vec<String> {
    let steps = plan_in(&case.subject, &case.seen).steps.into_iter();
    let takeable = steps.filter(|step| matches!(step.effect, Effect::Act(_)) && keys.contains(&step.intent.key));
    takeable.map(|step| step.intent.to_string()).collect()
}

#[test]
fn each_create_has_one_deletion_that_waits_for_nothing_adopted() {
    let keys = created_keys(&new_object());
    let undoing: Vec<_> = keys.chunks(1).map(|key| undone(&deleting(), key)).collect();
    assert_eq!(
        undoing,
        [
            ["delete security group c-db-sg (sg-1)"],
            ["delete VPC endpoint c-db-vpce (vpce-1)"],
            ["delete hosted zone zone (Z1)"],
            ["delete record db.zone"],
        ]
    );
}

#[test]
fn an_adoption_creates_nothing() {
    let mut case = Case::settled();
    let object = &mut case.subject.object;
    (object.status, object.metadata.finalizers, object.metadata.annotations) = (None, None, None);
    case.wanted().zone.as_mut().unwrap().tags.remove("red-hat-managed");
    assert_eq!((case.steps(), created_keys(&case)), (vec!["it lacked tags".to_owned()], vec![]));
}

#[test]
fn an_association_and_its_authorisation_are_undone_each_on_its_own() {
    let mut adding = Case::settled();
    let partner = json!({"vpcId": "vpc-2", "region": "r-1", "credentialsSecretRef": {"name": "partner"}});
    adding.edit(json!({"customDns": {"route53PrivateHostedZone": {"associatedVpcs": [partner]}}}));
    let keys = created_keys(&adding);
    assert_eq!(keys, ["authorisation for vpc-2 in Z1", "association of vpc-2 with Z1"]);

    let mut case = deleting();
    let vpc = ZoneVpc { id: "vpc-2".to_owned(), region: "r-1".to_owned() };
    let added = BTreeSet::from([Association { zone: ZoneId::new("Z1"), vpc }]);
    let memo = Memo { associations: added.clone(), authorizations: added, ..case.memo() };
    case.subject.object.annotations_mut().insert(MEMO_ANNOTATION.to_owned(), json!(memo).to_string());
    for key in keys.chunks(1) {
        assert_eq!(undone(&case, key), ["update hosted zone Z1"], "{key:?}");
    }
}
