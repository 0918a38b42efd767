use std::time::Duration;

use hawser_engine::{Describe, Kind};

use super::*;

fn annotated(key: &str, value: &str) -> Case {
    Case::new().object(json!({"metadata": {"annotations": {format!("cnrm.cloud.google.com/{key}"): value}}}))
}

fn assert_refused(case: &Case, path: &str) {
    let faults = Attachments::check(&case.subject().object);
    assert_eq!(faults.iter().map(|fault| fault.path.as_str()).collect::<Vec<_>>(), [path]);
    assert!(case.message().starts_with(path), "{}", case.message());
    assert!(case.observed().cloud.is_none() && case.plan().steps.is_empty());
}

#[test]
fn each_fault_of_a_spec_is_named_by_its_path() {
    let cases = [
        (json!({"projectRef": {"name": "too"}}), "spec.projectRef"),
        (json!({"projectRef": {"namespace": "too"}}), "spec.projectRef"),
        (json!({"projectRef": {"external": "projects/a/b"}}), "spec.projectRef.external"),
        (json!({"targetServiceRef": {"external": ""}}), "spec.targetServiceRef"),
        (json!({"natSubnets": [{"name": "a"}, {"name": "b", "kind": "Secret"}]}), "spec.natSubnets[1]"),
        (json!({"consumerRejectLists": [{}]}), "spec.consumerRejectLists[0]"),
        (json!({"consumerAcceptLists": [{"projectRef": {}}]}), "spec.consumerAcceptLists[0].projectRef"),
        (json!({"consumerAcceptLists": [accepting("a", -1)]}), "spec.consumerAcceptLists[0].connectionLimit"),
        (json!({"consumerAcceptLists": [accepting("a", 1_u64 << 32)]}), "spec.consumerAcceptLists[0].connectionLimit"),
        (json!({"connectionPreference": "accept_manual"}), "spec.connectionPreference"),
        (json!({"location": "us central"}), "spec.location"),
        (json!({"resourceID": "1st"}), "spec.resourceID"),
    ];
    for (changes, path) in cases {
        assert_refused(&Case::new().spec(changes), path);
    }
    assert_refused(&Case::new().object(json!({"metadata": {"name": "a.b"}})), "metadata.name");
}

#[test]
fn a_bad_annotation_is_named() {
    let interval = "reconcile-interval-in-seconds";
    let policy = "management-conflict-prevention-policy";
    let words = [("deletion-policy", "keep"), ("state-into-spec", "all"), (policy, "resource"), (policy, "all")];
    for (key, value) in ["-1", "2147483648", "1.5", "10m", ""].map(|value| (interval, value)).into_iter().chain(words) {
        assert_refused(&annotated(key, value), &format!("metadata.annotations[cnrm.cloud.google.com/{key}]"));
    }
}

#[test]
fn the_edges_of_what_is_allowed_are_sent_bare() {
    let case = Case::unborn().spec(json!({
        "projectRef": {"external": "projects/example.com:app", "kind": "Project"}, "location": REGION,
        "resourceID": "", "consumerAcceptLists": [accepting("projects/12", u32::MAX)],
        "consumerRejectLists": [{"external": "12", "kind": ""}],
    }));
    let write = case.write().unwrap();
    assert_eq!(write.link.to_string(), "projects/example.com:app/regions/r/serviceAttachments/a");
    assert_eq!(json!(write.settings)["consumerAcceptLists"], json!([accepted("12", u32::MAX)]));
}

#[test]
fn checks_come_every_ten_minutes_give_or_take_half_unless_the_object_says_otherwise() {
    let timing = |case: Case| Attachments::timing(&case.subject().object, Attachments::TIMING);
    let resync = |seconds| timing(annotated("reconcile-interval-in-seconds", seconds)).resync;
    assert_eq!((timing(Case::new()).resync, timing(Case::new()).jitter), (Some(Duration::from_secs(600)), 0.5));
    assert_eq!([resync("30"), resync("0")], [Some(Duration::from_secs(30)), None]);
}

#[test]
fn a_missing_limit_and_mixed_consumers_are_doubted_and_not_refused() {
    let doubted = |entry: Value, rejected: &str| {
        let lists = json!({"consumerAcceptLists": [entry], "consumerRejectLists": [{"external": rejected}]});
        let object = Case::new().spec(lists).subject().object;
        assert!(Attachments::check(&object).is_empty());
        Attachments::doubts(&object).into_iter().map(|doubt| doubt.path).collect::<Vec<_>>()
    };
    assert!(doubted(accepting("ant", 1), "projects/bee").is_empty());
    assert_eq!(doubted(accepting("ant", Value::Null), "bee"), ["spec.consumerAcceptLists[0]"]);
    assert_eq!(doubted(accepting("ant", 1), "projects/bee/global/networks/n"), ["spec.consumerRejectLists[0]"]);
}
