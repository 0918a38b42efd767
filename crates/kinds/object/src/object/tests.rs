//! The kind's pure functions, on states that a real cluster shows only for a moment.

use hawser_engine::{Address, Change, Describe, Effect, Intent, MEMO_ANNOTATION, Phase, TypeRef, Verb};
use serde_json::{Value, json};

use super::observe::{Details, Drift, OutputSecret, Referent, Target, TargetHeir, Usage};
use super::ownership::Managers;
use super::resource_id::ResourceId;
use super::*;
use crate::api::{ClusterObject, NamespacedObject, PublicationMetadata};
use crate::connect::Connection;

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
    let target = Target { id: ResourceId::of(&config_map("a")).unwrap(), live, ..Target::default() };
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
fn a_referent_from_which_the_go_operator_dropped_the_finalizer_gets_it_back() {
    let held = json!({"metadata": {"finalizers": [FINALIZER], "annotations": {view::EXTERNAL_NAME: "a"}}});
    let steps_with = |finalizers| {
        let metadata = ObjectMeta { finalizers, ..ObjectMeta::default() };
        let referent = Referent { id: ResourceId::of(&config_map("source")).unwrap(), metadata, needs_finalizer: true };
        let observed = Observed { referents: vec![referent], ..seeing(Some(config_map("a"))) };
        steps(&subject(Phase::Live, held.clone()), &observed)
    };
    assert_eq!(steps_with(None), ["record on this object", "record on ConfigMap shop/source"]);
    assert_eq!(steps_with(Some(vec![view::referrer_finalizer("u")])), ["record on this object"]);
}

#[test]
fn deletion_goes_from_dependants_to_target_to_referents_to_the_own_finalizer() {
    let deleting = |finalizers| subject(Phase::Deleting, json!({"metadata": {"finalizers": finalizers}}));
    let observed = |live| Observed {
        to_release: [ResourceId::of(&config_map("source")).unwrap()].into(),
        usage: Usage::Present { uid: "usage".into(), config: serde_json::from_value(json!({"name": "c"})).unwrap() },
        ..seeing(live)
    };
    let (held, alone) = (deleting(json!([FINALIZER, view::referrer_finalizer("other")])), deleting(json!([FINALIZER])));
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
    let remote = json!({"metadata": {"annotations": {MEMO_ANNOTATION: r#"{"remote": true}"#}}});
    let outputs = json!({"spec": {
        "writeConnectionSecretToRef": {"namespace": "shop", "name": "out"},
        "publishConnectionDetailsTo": {"name": "published"},
    }});
    for (changes, kind, name, when_missing_and_when_live) in [
        (&json!({}), "ConfigMap", "a", [true, true]),
        (&json!({}), "Secret", "a", [false, false]),
        (&policy("Create"), "ConfigMap", "a", [true, false]),
        (&policy("Update"), "ConfigMap", "a", [false, true]),
        (&remote, "ConfigMap", "a", [false, false]),
        (&outputs, "Secret", "out", [true, true]),
        (&outputs, "Secret", "published", [true, false]),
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

fn intents<T: AnyObject>(phase: Phase, changes: Value, observed: &Observed) -> Vec<Intent> {
    let subject = Subject { object: object::<T>(changes), phase, now: jiff::Timestamp::UNIX_EPOCH };
    Objects::<T>::plan(&subject, observed).steps.into_iter().map(|step| step.intent).collect()
}

fn keys_of(verb: Verb, intents: &[Intent]) -> Vec<&str> {
    intents.iter().filter(|intent| intent.verb == verb).map(|intent| intent.key.as_str()).collect()
}

fn held() -> Value {
    json!({"metadata": {"finalizers": [FINALIZER]}})
}

#[test]
fn a_target_is_deleted_under_the_key_of_its_create_and_an_adopted_one_has_none() {
    fn check<T: AnyObject>() {
        let creating = intents::<T>(Phase::Live, held(), &seeing(None));
        let mut observed = seeing(Some(config_map("a")));
        observed.target.as_mut().unwrap().drift = Some(Default::default());
        assert!(keys_of(Verb::Create, &intents::<T>(Phase::Live, held(), &observed)).is_empty());

        observed.to_release.insert(ResourceId::of(&config_map("source")).unwrap());
        let deleting = intents::<T>(Phase::Deleting, held(), &observed);
        assert_eq!(keys_of(Verb::Create, &creating).len(), 1);
        assert_eq!(keys_of(Verb::Create, &creating), keys_of(Verb::Delete, &deleting));
        let release = deleting.iter().find(|intent| intent.resource == "ConfigMap shop/source").unwrap();
        assert!(release.verb == Verb::Record && !release.is_destructive());

        let mut elsewhere = held();
        elsewhere["spec"] = json!({"providerConfigRef": {"name": "other"}});
        let of_namesake = intents::<T>(Phase::Deleting, elsewhere, &observed);
        assert_ne!(keys_of(Verb::Create, &creating), keys_of(Verb::Delete, &of_namesake));
    }
    check::<ClusterObject>();
    check::<NamespacedObject>();
}

#[test]
fn a_published_secret_is_deleted_under_the_key_of_its_create() {
    let output = |existing| OutputSecret {
        address: TypeRef::exact("v1", "Secret").named(Some("store"), "out"),
        connection: Connection::Own,
        publication: Some(PublicationMetadata::default()),
        existing,
    };
    let missing = Observed {
        outputs: vec![Ok(output(None))],
        details: Some(Ok(Details::new())),
        ..seeing(Some(config_map("a")))
    };
    let present = Observed { outputs: vec![Ok(output(Some(Default::default())))], ..seeing(None) };
    assert_eq!(keys_of(Verb::Create, &intents::<ClusterObject>(Phase::Live, held(), &missing)), ["Secret store/out"]);
    assert_eq!(
        keys_of(Verb::Delete, &intents::<ClusterObject>(Phase::Deleting, held(), &present)),
        ["Secret store/out"]
    );
}

#[test]
fn a_name_from_a_secret_is_in_no_step_and_leaves_the_note_of_an_earlier_version() {
    let source = json!({"apiVersion": "v1", "kind": "Secret", "namespace": "shop", "name": "s", "fieldPath": "data.k"});
    let note = json!({"target": ResourceId::of(&config_map("hunter22"))}).to_string();
    let changes = json!({
        "metadata": {"finalizers": [FINALIZER], "annotations": {MEMO_ANNOTATION: note}},
        "spec": {"references": [{"patchesFrom": source, "toFieldPath": "metadata.name"}]},
    });
    let named = |name: &str, live| {
        let manifest = config_map(name);
        let mut target =
            Target { id: ResourceId::of(&manifest).unwrap(), manifest: manifest.into(), live, ..Target::default() };
        target.is_local = true;
        target.secrets.note_patch(&source, &"data.k".parse().unwrap(), &"metadata.name".parse().unwrap(), &json!(name));
        Observed { target: Some(target), ..Observed::default() }
    };
    let plan = |phase, observed: Observed| Cluster::plan(&subject(phase, changes.clone()), &observed).steps;
    let creating = plan(Phase::Live, named("hunter22", None));
    let deleting = plan(Phase::Deleting, named("hunter22", Some(config_map("hunter22"))));
    let said = format!("{creating:?} {deleting:?} {:?}", Cluster::dependencies(&object(changes.clone())));
    assert!(!said.contains("hunter22") && said.contains("targetDigest"), "{said}");
    assert_eq!(deleting[0].intent.to_string(), "delete ConfigMap shop/[redacted]");

    let of_another = plan(Phase::Deleting, named("another1", Some(config_map("another1"))));
    assert_eq!(creating[1].intent.key, deleting[0].intent.key);
    assert_ne!(creating[1].intent.key, of_another[0].intent.key);
}

#[test]
fn a_target_that_is_too_deep_for_the_status_is_only_named_there() {
    let mut live = config_map("a");
    live["spec"] = (0..97).fold(json!(1), |inner, _| json!([inner]));
    let report = Cluster::report(&subject(Phase::Live, held()), Some(&seeing(Some(live))), &Outcome::Ready);
    assert_eq!(report.status.unwrap().at_provider.unwrap().manifest, Some(config_map("a")));
    assert!(report.conditions.iter().any(|it| !it.is_true() && it.message.contains("limit of 100 levels")));
}

#[test]
fn what_only_server_side_apply_refuses_is_doubted() {
    let doubts = |manifest: Value, policies: Value| {
        let mut subject: ClusterObject = object(json!({"spec": {"managementPolicies": policies}}));
        subject.spec.for_provider.manifest = manifest;
        let paths = Cluster::doubts(&subject).into_iter().map(|doubt| doubt.path);
        Vec::from_iter(paths.map(|path| path.replace("spec.forProvider.manifest.", "")))
    };
    let container = json!({
        "env": [{"name": "A"}, {"name": "B"}, {"name": "A"}],
        "ports": [{"containerPort": 53}, {"containerPort": 53, "protocol": "UDP"}, {"containerPort": 53, "protocol": "TCP"}],
    });
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [container]}});
    let repeats = ["spec.containers[0].env[2].name", "spec.containers[0].ports[2].containerPort"];
    assert_eq!(doubts(pod.clone(), json!(["*"])), repeats);
    assert!(doubts(pod, json!(["Observe"])).is_empty());
    let with_spec = |api_version: &str| json!({"apiVersion": api_version, "kind": "ConfigMap", "data": {}, "spec": {}});
    assert_eq!(doubts(with_spec("v1"), json!(["*"])), ["spec"]);
    assert!(doubts(with_spec("example.com/v1"), json!(["*"])).is_empty());
}

#[test]
fn an_update_is_destructive_only_where_it_removes_a_key_of_a_secret_or_a_config_map() {
    let loss = |kind: &str, before: Value, after: Value| {
        let mut observed = seeing(Some(config_map("a")));
        let target = observed.target.as_mut().unwrap();
        target.id.kind = kind.to_owned();
        target.drift = Some(Drift { changes: Change::between("", &before, &after), ..Drift::default() });
        intents::<ClusterObject>(Phase::Live, held(), &observed).pop().unwrap().loss
    };
    let full = || json!({"data": {"host": "a", "tls.crt": "b"}, "metadata": {"labels": {"data": "c"}}});
    assert_eq!(loss("Secret", full(), json!({})).unwrap(), "whatever reads Secret shop/a loses the keys host, tls.crt");
    assert_eq!(loss("ConfigMap", full(), json!({"data": {"host": "other", "tls.crt": "b"}})), None);
    assert_eq!(loss("Service", full(), json!({})), None);
}

#[test]
fn steps_that_read_the_same_have_other_ids_on_other_targets() {
    let id = |observed: Observed| intents::<ClusterObject>(Phase::Live, held(), &observed).pop().unwrap().id.unwrap();
    let named_by_secret = |secret_uid: &str, name: &str| {
        let source = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"uid": secret_uid}});
        let mut target = Target { id: ResourceId::of(&config_map(name)).unwrap(), ..Target::default() };
        target.secrets.note_patch(&source, &"data.k".parse().unwrap(), &"metadata.name".parse().unwrap(), &json!(name));
        id(Observed { target: Some(target), ..Observed::default() })
    };
    assert_eq!(named_by_secret("s", "first"), named_by_secret("s", "first"));
    assert_ne!(named_by_secret("s", "first"), named_by_secret("s", "second"));
    assert_ne!(named_by_secret("s", "first"), named_by_secret("t", "first"), "the name alone must not give the id");

    let namesake = |uid: &str| {
        let mut observed = seeing(Some(json!({"metadata": {"uid": uid}})));
        observed.target.as_mut().unwrap().drift = Some(Drift::default());
        id(observed)
    };
    assert_ne!(namesake("here"), namesake("there"));
}

#[test]
fn a_pause_names_the_annotation_that_causes_it() {
    for key in [hawser_engine::PAUSED, PAUSED] {
        let subject = subject(Phase::Live, json!({"metadata": {"annotations": {key: "true"}}}));
        let synced = Cluster::report(&subject, None, &Outcome::Paused).conditions.remove(0);
        assert!(synced.message.contains(key), "{synced:?}");
        assert!(matches!(Cluster::advice(&synced), Some(hawser_engine::Advice::Act(what)) if what.contains(key)));
    }
}
