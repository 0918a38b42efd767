//! The kind's pure functions, on states that a real cluster shows only for a moment.

use hawser_engine::{Effect, Phase, TypeRef};
use serde_json::{Value, json};

use super::observe::heirs::TargetHeir;
use super::observe::references::Referent;
use super::observe::target::Target;
use super::observe::usage::Usage;
use super::ownership::Managers;
use super::place::Place;
use super::*;
use crate::api::{ClusterObject, NamespacedObject};

type Cluster = Objects<ClusterObject>;

fn config_map(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": "shop", "name": name}})
}

fn object<T: AnyObject>(changes: Value) -> T {
    let mut object =
        json!({"metadata": {"name": "a", "uid": "u"}, "spec": {"forProvider": {"manifest": config_map("a")}}});
    json_patch::merge(&mut object, &changes);
    serde_json::from_value(object).unwrap()
}

fn subject(phase: Phase, changes: Value) -> Subject<ClusterObject> {
    Subject { object: object(changes), phase, now: jiff::Timestamp::UNIX_EPOCH }
}

fn seeing(live: Option<Value>) -> Observed {
    let target = Target { place: Place::of(&config_map("a")).unwrap(), live, ..Target::default() };
    Observed { target: Some(target), ..Observed::default() }
}

/// Steps that cannot be taken yet are in brackets.
fn steps(subject: &Subject<ClusterObject>, observed: &Observed) -> Vec<String> {
    let steps = Cluster::plan(subject, observed).steps.into_iter();
    steps
        .map(|it| if it.effect == Effect::Foreseen { format!("({})", it.intent) } else { it.intent.to_string() })
        .collect()
}

#[test]
fn the_finalizer_comes_before_the_first_write_to_the_target() {
    let steps = steps(&subject(Phase::Live, json!({})), &seeing(None));
    assert_eq!(steps, ["record on this object", "create ConfigMap shop/a"]);
}

#[test]
fn a_referent_from_which_the_peer_dropped_the_finalizer_gets_it_back() {
    let held = json!({"metadata": {"finalizers": [FINALIZER], "annotations": {view::EXTERNAL_NAME: "a"}}});
    let steps_with = |finalizers| {
        let metadata = ObjectMeta { finalizers, ..ObjectMeta::default() };
        let referent = Referent { place: Place::of(&config_map("source")).unwrap(), metadata, to_pin: true };
        let observed = Observed { referents: vec![referent], ..seeing(Some(config_map("a"))) };
        steps(&subject(Phase::Live, held.clone()), &observed)
    };
    assert_eq!(steps_with(None), ["record on this object", "record on ConfigMap shop/source"]);
    assert_eq!(steps_with(Some(vec![view::pin("u")])), ["record on this object"]);
}

#[test]
fn deletion_goes_from_dependants_to_target_to_referents_to_the_own_finalizer() {
    let deleting = |finalizers| subject(Phase::Deleting, json!({"metadata": {"finalizers": finalizers}}));
    let observed = |live| Observed {
        to_unpin: [Place::of(&config_map("source")).unwrap()].into(),
        usage: Usage::Present { uid: "usage".into(), config: serde_json::from_value(json!({"name": "c"})).unwrap() },
        ..seeing(live)
    };
    let (held, alone) = (deleting(json!([FINALIZER, view::pin("other")])), deleting(json!([FINALIZER])));
    let mut live = config_map("a");
    assert_eq!(steps(&held, &observed(Some(live.clone()))), ["(delete ConfigMap shop/a)"]);
    let last = ["record on ConfigMap shop/source", "record on ProviderConfigUsage u", "record on this object"];
    assert_eq!(steps(&alone, &observed(Some(live.clone()))), [&["delete ConfigMap shop/a"][..], &last].concat());
    live["metadata"]["deletionTimestamp"] = json!("2026-01-01T00:00:00Z");
    assert_eq!(steps(&alone, &observed(Some(live))), [""; 0]);
    assert_eq!(steps(&alone, &observed(None)), last);
}

#[test]
fn a_refused_write_to_the_object_itself_has_an_event_for_before_and_after_its_first() {
    for (annotations, event) in [
        (json!({}), "CannotInitializeManagedResource"),
        (json!({view::EXTERNAL_NAME: "a"}), "CannotUpdateManagedResource"),
    ] {
        let subject = subject(Phase::Live, json!({"metadata": {"annotations": annotations}}));
        let report = Cluster::report(&subject, Some(&seeing(None)), &Outcome::retry(Reason::Engine, "refused"));
        assert_eq!(report.notices, [hawser_engine::Notice::warning(event, "update failed: refused")]);
    }
}

#[test]
fn only_a_positive_poll_interval_counts_and_as_at_least_a_second() {
    for (text, seconds) in
        [("1h30m", 5400), ("1.5m", 90), ("1ms", 1), ("0s", 600), ("-5m", 600), ("5", 600), ("1d", 600)]
    {
        let object = object(json!({"metadata": {"annotations": {"crossplane.io/poll-interval": text}}}));
        let timing = Cluster::timing(&object, Cluster::TIMING);
        assert_eq!((timing.resync.unwrap().as_secs(), timing.progress.as_secs()), (seconds, seconds.min(30)), "{text}");
    }
}

#[test]
fn queries_share_a_lane_with_neither_plain_objects_nor_other_namespaces() {
    let lane = |namespace, policy| {
        let spec = json!({"readiness": {"policy": policy, "celQuery": "true"}});
        Objects::lane(&object::<NamespacedObject>(json!({"metadata": {"namespace": namespace}, "spec": spec})))
    };
    assert_ne!(lane("a", "DeriveFromCelQuery"), lane("a", "AllTrue"));
    assert_ne!(lane("a", "DeriveFromCelQuery"), lane("b", "DeriveFromCelQuery"));
}

#[test]
fn an_object_supplies_what_it_may_write_in_this_cluster() {
    let supplies = |changes: &Value, kind, name| {
        let address = TypeRef::preferred("", kind).named(Some("shop"), name);
        [None, Some(&ObjectMeta::default())].map(|live| Cluster::supplies(&object(changes.clone()), &address, live))
    };
    let policy = |action| json!({"spec": {"managementPolicies": ["Observe", action]}});
    let remote = json!({"metadata": {"annotations": {hawser_engine::MEMO_ANNOTATION: r#"{"remote": true}"#}}});
    let outlets = json!({"spec": {
        "writeConnectionSecretToRef": {"namespace": "shop", "name": "out"},
        "publishConnectionDetailsTo": {"name": "published"},
    }});
    for (changes, kind, name, when_missing_and_when_live) in [
        (&json!({}), "ConfigMap", "a", [true, true]),
        (&json!({}), "Secret", "a", [false, false]),
        (&policy("Create"), "ConfigMap", "a", [true, false]),
        (&policy("Update"), "ConfigMap", "a", [false, true]),
        (&remote, "ConfigMap", "a", [false, false]),
        (&outlets, "Secret", "out", [true, true]),
        (&outlets, "Secret", "published", [true, false]),
    ] {
        assert_eq!(supplies(changes, kind, name), when_missing_and_when_live, "{changes} {kind} {name}");
    }
}

#[test]
fn entries_for_status_or_for_finalizers_alone_are_not_handed_over() {
    let managers = Managers { own: "provider-kubernetes/a".to_owned(), more_legacy: Vec::new() };
    let is_handed_over = |subresource, fields| {
        let entry = json!({
            "manager": "crossplane-kubernetes-provider", "operation": "Update", "subresource": subresource, "fieldsV1": fields,
        });
        managers.handed_over(&json!({"metadata": {"managedFields": [entry]}})).is_some()
    };
    assert!(is_handed_over("", json!({"f:data": {}})));
    assert!(!is_handed_over("status", json!({"f:status": {}})));
    assert!(!is_handed_over("", json!({"f:metadata": {"f:finalizers": {".": {}}}})));
}

#[test]
fn a_deletion_says_what_is_lost_and_spares_a_target_that_has_an_heir() {
    let deleting = subject(Phase::Deleting, json!({"metadata": {"finalizers": [FINALIZER]}}));
    let mut live = config_map("a");
    live["metadata"]["managedFields"] = json!([{"manager": "old", "operation": "Apply", "fieldsV1": {"f:data": {}}}]);
    let mut observed = seeing(Some(live));
    observed.target.as_mut().unwrap().managers.own = "old".to_owned();
    let first_loss = |observed: &Observed| Cluster::plan(&deleting, observed).steps[0].intent.loss.clone();
    assert!(first_loss(&observed).unwrap().starts_with("the data of ConfigMap shop/a is lost"));

    let address = Address::cluster_wide::<ClusterObject>("b");
    let handed_over = hawser_engine::Notice::handed_over("ConfigMap shop/a", &address);
    observed.heirs.of_target = Some(TargetHeir { address, manager: Some("new".to_owned()), dropped_paths: Vec::new() });
    assert_eq!(steps(&deleting, &observed), ["record on ConfigMap shop/a", "record on this object"]);
    assert_eq!(Cluster::plan(&deleting, &observed).steps[1].notice, Some(handed_over));
    assert_eq!(first_loss(&observed), None);

    observed.heirs.of_target.as_mut().unwrap().dropped_paths.push("data.key".to_owned());
    assert_eq!(first_loss(&observed).unwrap(), "ConfigMap shop/a loses what Object b does not set: data.key");
}

#[test]
fn a_stake_has_both_spellings_until_the_target_is_seen_in_its_namespace() {
    let stakes =
        |changes: Value| Vec::from_iter(Cluster::stakes(&object(changes)).into_iter().map(|stake| stake.resource));
    assert_eq!(stakes(json!({})), ["/ConfigMap/shop/a", "/ConfigMap//a"]);
    assert_eq!(stakes(json!({"status": {"atProvider": {"manifest": config_map("a")}}})), ["/ConfigMap/shop/a"]);
    assert!(stakes(json!({"spec": {"managementPolicies": ["Observe", "Update"]}})).is_empty());
}
