use hawser_engine::{Address, Describe, Outcome, Stake};

use super::*;

const RESOURCE: &str = "service attachment projects/shop/regions/r/serviceAttachments/a";

fn other() -> Address {
    Address::namespaced::<ComputeServiceAttachment>("elsewhere", "b")
}

fn owned_by_another() -> Ownership {
    Ownership { owner: Some(other()), heirs: vec![other()] }
}

#[test]
fn an_object_holds_its_attachment_from_its_first_write() {
    let stakes = |case: Case| Attachments::stakes(&case.subject().object);
    assert_eq!(stakes(Case::unborn()), [Stake::new(RESOURCE, false)]);
    assert_eq!(stakes(Case::unborn().answered(Ok("operation".into())).0), [Stake::new(RESOURCE, true)]);
    assert_eq!(stakes(Case::new().spec(json!({"resourceID": "b"}))), [Stake::new(RESOURCE, true)]);
}

#[test]
fn the_second_object_writes_nothing_and_later_inherits_as_if_it_adopted() {
    let second = Case { ownership: owned_by_another(), ..Case::new() };
    let second = second.live(json!({"consumerRejectLists": ["ant"]})).spec(json!({"consumerRejectLists": []}));
    assert!(matches!(second.plan(), Plan { steps, outcome: Outcome::Stuck(_) } if steps.is_empty()));
    let report = second.report();
    assert_eq!((report.conditions[0].reason.as_str(), report.status.is_none()), ("Conflict", true));

    let heir = Case { ownership: Ownership::default(), ..second.settled() };
    assert_eq!((heir.write(), heir.report().notices[0].reason.as_str()), (None, "Adopted"));
}

#[test]
fn a_deletion_spares_an_attachment_that_another_object_owns_or_names() {
    for ownership in [owned_by_another(), Ownership { owner: None, heirs: vec![other()] }] {
        let plan = Case { phase: Phase::Deleting, ownership, ..Case::new() }.plan();
        assert_eq!((write_in(&plan), plan.steps[0].notice.as_ref().unwrap().reason.as_str()), (None, "HandedOver"));
    }
}

#[test]
fn an_object_that_outlasts_its_deletion_names_what_holds_it() {
    let finalizers = json!({"metadata": {"finalizers": ["kubernetes.crossplane.io/referred-by-object-1"]}});
    let ready = Case { phase: Phase::Deleting, ..Case::new() }.object(finalizers).report().conditions.remove(0);
    assert!(ready.message.contains("still held by an Object that refers to it"), "{ready:?}");
    assert!(format!("{:?}", Attachments::advice(&ready)).contains("Delete the Object"));
}
