use hawser_engine::Effect;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::*;
use crate::api::TargetKind;
use crate::api::tests::export;
use crate::grants::Clearance;
use crate::query::Payload;

const RESYNC: Duration = Duration::from_mins(3);

fn plan(subject: &Subject<FieldExport>, finding: &Finding) -> Plan {
    super::plan(subject, finding, Some(RESYNC))
}

fn subject(changes: Value, phase: Phase) -> Subject<FieldExport> {
    Subject { object: export(changes), phase, now: Timestamp::UNIX_EPOCH }
}

fn holding(text: Option<&str>) -> Target {
    let entry = text.and_then(|text| target::encode(&Payload::of(text), TargetKind::ConfigMap));
    Target { uid: "1".to_owned(), is_account_token: false, entry, touched_by_others: false }
}

fn value(text: impl AsRef<[u8]>) -> Reading {
    Reading::Value(Payload::of(text))
}

fn plan_copy(changes: Value, reading: Reading, target: Option<Target>) -> Plan {
    let subject = subject(changes, Phase::Live);
    let ends = Ends { clearance: Clearance::assumed(&subject.object), reading, target };
    plan(&subject, &Finding::Read(Box::new(ends)))
}

fn reason(plan: &Plan) -> Option<Reason> {
    plan.outcome.cause().map(|cause| cause.reason)
}

#[test]
fn a_value_that_is_in_place_needs_no_step() {
    for text in ["5432", ""] {
        assert_eq!(plan_copy(json!({}), value(text), Some(holding(Some(text)))), Outcome::Ready.into());
    }
}

#[test]
fn a_plan_names_the_key_and_neither_value() {
    let plan = plan_copy(json!({}), value("new-value"), Some(holding(Some("old-value"))));
    assert!(matches!(plan.steps[..], [Step { effect: Effect::Act(_), .. }]));
    assert_eq!(
        json!(plan.steps[0].intent),
        json!({
            "verb": "update", "resource": "ConfigMap shop/app", "reason": "export from Service db",
            "changes": [{"path": "data[PORT]", "from": {"state": "secret"}, "to": {"state": "secret"}}],
            "destructive": false,
        })
    );
    assert!(!format!("{plan:?}").contains("-value"));
}

#[test]
fn a_value_yet_to_come_is_foreseen_unless_the_key_has_one() {
    for (reading, why) in [
        (Reading::NoSource, Reason::SourceNotFound),
        (Reading::NotSynced, Reason::SourceNotSynced),
        (Reading::NoValue, Reason::PathNotFound),
    ] {
        for target in [None, Some(holding(None))] {
            let plan = plan_copy(json!({}), reading.clone(), target);
            let [Step { effect: Effect::Foreseen, intent, .. }] = &plan.steps[..] else { panic!("{plan:?}") };
            assert_eq!(intent.changes, [Change::new("data[PORT]", Shown::Absent, Shown::NotYetKnown)]);
        }
        let plan = plan_copy(json!({}), reading, Some(holding(Some("earlier"))));
        assert_eq!((plan.steps.len(), reason(&plan)), (0, Some(why)));
    }
}

#[test]
fn a_wait_for_a_value_looks_again_at_the_periodic_check() {
    let plan = plan_copy(json!({}), Reading::NoValue, Some(holding(None)));
    assert_eq!(plan.outcome.cause().and_then(|cause| cause.after), Some(RESYNC));
}

#[test]
fn an_export_creates_nothing_and_its_deletion_leaves_the_key() {
    let plan_to_write = plan_copy(json!({}), value("5432"), Some(holding(None)));
    assert!(matches!(&plan_to_write.steps[..], [step] if step.intent.verb == Verb::Update));
    assert!(plan(&subject(json!({}), Phase::Deleting), &Finding::NotServed).steps.is_empty());
}

#[test]
fn a_write_that_awaits_a_grant_is_only_foreseen() {
    let plan = plan(&subject(json!({}), Phase::Live), &Finding::Refused(Refusal::Source { cluster_scoped: false }));
    let [Step { effect: Effect::Foreseen, intent, .. }] = &plan.steps[..] else { panic!("{plan:?}") };
    assert_eq!(intent.changes, [Change::new("data[PORT]", Shown::NotYetKnown, Shown::NotYetKnown)]);
}

#[test]
fn a_missing_target_is_retried_and_its_write_only_foreseen() {
    let plan = plan_copy(json!({}), value("5432"), None);
    assert!(matches!(plan.steps[..], [Step { effect: Effect::Foreseen, .. }]));
    assert!(matches!(plan.outcome, Outcome::Retry(Cause { reason: Reason::TargetNotFound, .. })));
}

#[test]
fn bytes_that_are_not_text_go_only_to_a_secret() {
    let to = |kind| plan_copy(json!({"spec": {"to": {"kind": kind}}}), value([0xff, 0]), Some(holding(None)));
    assert_eq!((to("configmap").steps.len(), reason(&to("configmap"))), (0, Some(Reason::ValueNotText)));
    assert_eq!((to("secret").steps.len(), reason(&to("secret"))), (1, None));
}

#[test]
fn only_undoing_somebody_elses_edit_is_a_repair() {
    let repairs = |synced, touched_by_others| {
        let status = json!({"status": {"conditions": [{"type": SYNCED, "status": synced}]}});
        plan_copy(status, value("new"), Some(Target { touched_by_others, ..holding(Some("old")) })).steps[0].repair
    };
    assert_eq!([repairs("True", true), repairs("True", false), repairs("False", true)], [true, false, false]);
}

#[test]
fn the_finalizer_is_held_only_by_live_exports_from_ack() {
    let added = vec![Change::set("metadata.finalizers", FINALIZER)];
    let removed = vec![Change::new("metadata.finalizers", Shown::of(FINALIZER), Shown::Absent)];
    let (ack, refused) = ("s3.services.k8s.aws", Finding::Refused(Refusal::KindNotServed));
    for (group, held, phase, finding, expected) in [
        (ack, false, Phase::Live, &refused, &added),
        (ack, true, Phase::Live, &refused, &vec![]),
        (ack, false, Phase::Live, &Finding::NotServed, &vec![]),
        (ack, true, Phase::Deleting, &Finding::NotServed, &removed),
        (ack, true, Phase::Released, &Finding::NotServed, &removed),
        ("avo.openshift.io", false, Phase::Live, &refused, &vec![]),
        ("avo.openshift.io", true, Phase::Live, &refused, &removed),
        ("avo.openshift.io", true, Phase::Deleting, &Finding::NotServed, &removed),
    ] {
        let finalizers = held.then_some([FINALIZER]);
        let changes = json!({"metadata": {"finalizers": finalizers}, "spec": {"from": {"resource": {"group": group}}}});
        let mut steps = plan(&subject(changes, phase), finding).steps;
        steps.retain(|step| step.effect != Effect::Foreseen);
        let changes: Vec<_> = steps.into_iter().flat_map(|step| step.intent.changes).collect();
        assert_eq!(&changes, expected, "{group} {held} {phase:?}");
    }
}

#[test]
fn whatever_rbac_can_change_is_looked_at_every_retry_interval() {
    let rival = |namespace: &str| Finding::KeyTaken(Rival { namespace: namespace.to_owned(), name: "a".to_owned() });
    for (finding, polled) in [
        (Finding::Refused(Refusal::Source { cluster_scoped: false }), true),
        (Finding::Refused(Refusal::Target { flag_would_allow: true }), true),
        (rival("other"), true),
        (rival("shop"), false),
        (Finding::Refused(Refusal::KindNotServed), false),
    ] {
        let plan = plan(&subject(json!({}), Phase::Live), &finding);
        assert!(matches!(&plan.outcome, Outcome::Waiting(cause) if cause.after.is_none() == polled), "{plan:?}");
    }
}
