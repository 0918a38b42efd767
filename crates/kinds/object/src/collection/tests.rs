use hawser_engine::{DELETION_POLICY, Effect, FIRST_WRITES, Outcome, Phase, Plan, Requirement};
use serde_json::{Value, json};

use super::Action;
use super::check::{faults, selector_terms};
use super::member::{FIELD_MANAGER, MEMBERSHIP_LABEL, Member, claim_of_member, member_name};
use super::observe::Observed;
use super::plan::plan;
use super::report::report;
use super::view::AnyCollection;
use crate::api::ClusterCollection;
use crate::object::ResourceId;
use crate::problem::{Problem, Reason};

/// The member for the ConfigMap `shop/a`.
const A: &str = "all-8f026c5";

fn merged(mut base: Value, changes: Value) -> Value {
    json_patch::merge(&mut base, &changes);
    base
}

fn collection(changes: Value) -> ClusterCollection {
    let base = json!({
        "metadata": {"name": "all", "uid": "owner", "annotations": {FIRST_WRITES: "{}"}},
        "spec": {
            "observeObjects": {"apiVersion": "v1", "kind": "ConfigMap", "selector": {}},
            "providerConfigRef": {"name": "default"},
            "objectTemplate": {"metadata": {"labels": {"team": "shop"}}},
        },
    });
    serde_json::from_value(merged(base, changes)).unwrap()
}

fn config_map(name: &str) -> ResourceId {
    let namespace = Some("shop".to_owned());
    ResourceId { api_version: "v1".to_owned(), kind: "ConfigMap".to_owned(), namespace, name: name.to_owned() }
}

/// As provider-kubernetes leaves it, with what its Object controller and the API server add.
fn member(changes: Value) -> Member {
    let fields = json!({"f:metadata": {
        "f:labels": {format!("f:{MEMBERSHIP_LABEL}"): {}, "f:team": {}},
        "f:ownerReferences": {r#"k:{"uid":"owner"}"#: {}},
    }});
    let base = json!({
        "metadata": {
            "name": A,
            "uid": "member",
            "labels": {MEMBERSHIP_LABEL: "all", "team": "shop"},
            "annotations": {"crossplane.io/external-name": A},
            "ownerReferences": [{"apiVersion": "kubernetes.crossplane.io/v1alpha1", "kind": "ObservedObjectCollection", "name": "all", "uid": "owner"}],
            "managedFields": [{"manager": FIELD_MANAGER, "operation": "Apply", "fieldsV1": fields}],
        },
        "spec": {
            "managementPolicies": ["Observe"],
            "deletionPolicy": "Delete",
            "readiness": {"policy": "SuccessfulCreate"},
            "providerConfigRef": {"name": "default"},
            "forProvider": {"manifest": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "namespace": "shop"}}},
        },
    });
    serde_json::from_value(merged(base, changes)).unwrap()
}

fn observed(matches: &[&str], objects: Vec<Member>) -> Observed {
    let objects = objects.into_iter().map(|object| (object.view().name().to_owned(), object)).collect();
    let mut observed = Observed { objects, ..Observed::default() };
    for name in matches {
        observed.add_match(collection(json!({})).view(), config_map(name));
    }
    observed
}

fn planned(edit: Value, observed: &Observed) -> Plan<Action, Reason> {
    plan(collection(edit).view(), Phase::Live, observed)
}

fn steps(plan: &Plan<Action, Reason>) -> Vec<String> {
    plan.steps.iter().map(|step| step.intent.to_string()).collect()
}

#[test]
fn a_member_has_the_name_that_provider_kubernetes_gives_it() {
    assert_eq!(member_name("all", &config_map("a")), A);
    let (api_version, kind) = ("rbac.authorization.k8s.io/v1".to_owned(), "ClusterRole".to_owned());
    let role = ResourceId { api_version, kind, namespace: None, name: "view".to_owned() };
    assert_eq!(member_name("roles", &role), "roles-1340b0e");
}

#[test]
fn only_what_the_collection_sets_or_once_set_is_a_difference() {
    let template = |metadata: Value| json!({"spec": {"objectTemplate": {"metadata": metadata}}});
    let none = || json!({});
    for (edit, drift, expected) in [
        (none(), none(), vec![]),
        (none(), json!({"metadata": {"labels": {"theirs": "1"}}}), vec![]),
        (template(json!({"labels": null})), none(), vec!["metadata.labels.team"]),
        (template(json!({"annotations": {"note": "1"}})), none(), vec!["metadata.annotations.note"]),
        (json!({"spec": {"providerConfigRef": {"name": "other"}}}), none(), vec!["spec.providerConfigRef.name"]),
        (json!({"metadata": {"annotations": {DELETION_POLICY: "keep"}}}), none(), vec!["metadata.ownerReferences"]),
        (json!({"metadata": {"uid": "recreated"}}), none(), vec!["metadata.ownerReferences"]),
        (none(), json!({"spec": {"managementPolicies": ["*"]}}), vec!["spec.managementPolicies"]),
        (none(), json!({"spec": {"forProvider": {"manifest": {"kind": "Secret"}}}}), vec!["spec.forProvider.manifest"]),
    ] {
        let plan = planned(edit.clone(), &observed(&["a"], vec![member(drift.clone())]));
        let paths: Vec<_> =
            plan.steps.iter().flat_map(|step| &step.intent.changes).map(|it| it.path.as_str()).collect();
        assert_eq!((paths, &plan.outcome), (expected, &Outcome::Ready), "{edit} {drift}");
    }
}

#[test]
fn a_new_member_needs_no_second_write() {
    let plan = planned(json!({}), &observed(&["a"], vec![]));
    let Effect::Act(Action::Apply { manifest, .. }) = &plan.steps[0].effect else { panic!("{:?}", steps(&plan)) };
    let made: Member = serde_json::from_value(manifest.clone()).unwrap();
    assert!(claim_of_member(made.view()).is_some());
    assert_eq!(steps(&planned(json!({}), &observed(&["a"], vec![made]))), [""; 0]);
}

#[test]
fn a_deletion_is_destructive_and_last_only_when_it_takes_a_secret_along() {
    let (delete, create) = (format!("delete Object {A}"), "create Object all-4a65f41".to_owned());
    let plain = planned(json!({}), &observed(&["b"], vec![member(json!({}))]));
    assert_eq!(steps(&plain), [delete.clone(), create.clone()]);
    assert!(!plain.steps[0].intent.is_destructive());

    let with_secret = member(json!({"spec": {"writeConnectionSecretToRef": {"namespace": "shop", "name": "out"}}}));
    let losing = planned(json!({}), &observed(&["b"], vec![with_secret]));
    assert_eq!(steps(&losing), [create, delete]);
    assert!(losing.steps[1].intent.is_destructive());
}

#[test]
fn an_object_that_only_has_the_label_is_named_and_never_deleted() {
    for change in [json!({"spec": {"managementPolicies": ["*"]}}), json!({"metadata": {"name": "by-hand"}})] {
        let object = member(change);
        assert_eq!(claim_of_member(object.view()), None);
        let observed = observed(&[], vec![object]);
        assert_eq!(steps(&planned(json!({}), &observed)), [""; 0]);
        let report = report(collection(json!({})).view(), Phase::Live, Some(&observed), &Outcome::Ready);
        assert_eq!(report.notices[0].reason, "DifferenceLeftAlone");
    }
}

#[test]
fn an_object_that_is_left_alone_is_said_to_go_with_the_collection_only_while_that_owns_it() {
    let managing = json!({"spec": {"managementPolicies": ["*"]}});
    let disowned = merged(json!({"metadata": {"ownerReferences": []}}), managing.clone());
    for (change, is_owned) in [(managing, true), (disowned, false)] {
        let observed = observed(&[], vec![member(change)]);
        let report = report(collection(json!({})).view(), Phase::Live, Some(&observed), &Outcome::Ready);
        assert_eq!(report.notices[0].message.contains("remove its owner reference"), is_owned);
    }
}

#[test]
fn a_match_whose_name_is_taken_is_named_and_holds_up_no_other() {
    let foreign = member(json!({"metadata": {"labels": null, "ownerReferences": null}}));
    let leaving = member(json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z", "labels": {"team": null}}}));
    for (observed, expected) in [
        (observed(&["a", "b"], vec![foreign]), "is not this collection's"),
        (observed(&["a", "b"], vec![leaving]), "is being deleted"),
        // The hashes of these two begin alike.
        (observed(&["9821", "13429"], vec![]), "ConfigMap shop/9821 has no Object"),
    ] {
        let plan = planned(json!({}), &observed);
        assert!(plan.steps.len() == 1 && steps(&plan)[0].starts_with("create "), "{:?}", steps(&plan));
        assert!(plan.outcome.cause().unwrap().message.contains(expected), "{expected}");
    }
}

#[test]
fn nothing_is_written_after_a_failed_read_during_a_pause_or_during_a_deletion() {
    let outdated = || observed(&["b"], vec![member(json!({}))]);
    let failed = Observed { problem: Some(Problem::retry(Reason::Observe, "no answer")), ..outdated() };
    let paused = Observed { is_paused: true, ..outdated() };
    for (phase, observed) in [(Phase::Live, failed), (Phase::Live, paused), (Phase::Deleting, outdated())] {
        assert_eq!(steps(&plan(collection(json!({})).view(), phase, &observed)), [""; 0]);
    }
}

#[test]
fn the_writes_of_a_collection_that_is_older_than_the_upgrade_wait() {
    for is_older in [true, false] {
        let observed = Observed { is_older_than_upgrade: is_older, ..observed(&["b"], vec![member(json!({}))]) };
        let plan = planned(json!({"metadata": {"annotations": null}}), &observed);
        let held: Vec<_> = plan.steps.iter().map(|step| Requirement::None.holds(&step.intent)).collect();
        assert_eq!(held, [false, is_older, is_older]);
    }
}

#[test]
fn a_selector_becomes_a_query() {
    let selector = json!({"matchLabels": {"a.io/b": "c"}, "matchExpressions": [
        {"key": "d", "operator": "In", "values": ["1", "2"]},
        {"key": "e", "operator": "NotIn", "values": ["3"]},
        {"key": "f", "operator": "Exists", "values": []},
        {"key": "g", "operator": "DoesNotExist"},
    ]});
    let collection = collection(json!({"spec": {"observeObjects": {"selector": selector}}}));
    assert_eq!(faults(collection.view()), []);
    let terms = selector_terms(&collection.spec.observe_objects.selector);
    assert_eq!(terms, ["a.io/b=c", "d in (1,2)", "e notin (3)", "f", "!g"]);
}

#[test]
fn each_fault_names_its_field() {
    let selector = |selector: Value| json!({"observeObjects": {"selector": selector}});
    let expression = |expression: Value| selector(json!({"matchExpressions": [expression]}));
    let template = |metadata: Value| json!({"objectTemplate": {"metadata": metadata}});
    for (spec, expected) in [
        (json!({"observeObjects": {"apiVersion": "a/b/c"}}), "observeObjects.apiVersion"),
        (json!({"observeObjects": {"kind": "pods/log"}}), "observeObjects.kind"),
        (json!({"observeObjects": {"namespace": "../shop"}}), "observeObjects.namespace"),
        (selector(json!({"matchLabels": {"a": "b,c=d"}})), "selector.matchLabels"),
        (expression(json!({"key": "!a", "operator": "Exists"})), "matchExpressions[0].key"),
        (expression(json!({"key": "a", "operator": "In", "values": ["b)"]})), "matchExpressions[0].values[0]"),
        (expression(json!({"key": "a", "operator": "In"})), "matchExpressions[0]"),
        (expression(json!({"key": "a", "operator": "Equals", "values": ["b"]})), "matchExpressions[0]"),
        (template(json!({"labels": {MEMBERSHIP_LABEL: "other"}})), "metadata.labels"),
        (template(json!({"annotations": {"hawser.dev/approved": "0"}})), "metadata.annotations"),
        (template(json!({"annotations": {"note": "a".repeat(20_000)}})), "objectTemplate.metadata"),
    ] {
        let found = faults(collection(json!({"spec": spec})).view());
        assert!(found.len() == 1 && found[0].path.ends_with(expected), "{expected}: {found:?}");
    }
}
