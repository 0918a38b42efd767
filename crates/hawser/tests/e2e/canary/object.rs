//! Objects, which provider-kubernetes pauses by an annotation.

use super::{CANARY, annotate, restart};
use crate::object::scene::*;
use crate::support::tenant::SHARED_INJECTED_IDENTITY;

const PAUSED: &str = "crossplane.io/paused";

fn edited(name: &str, value: &str) -> Value {
    json!({"spec": keeping(config_map(name, json!({"key": value})))})
}

#[tokio::test]
async fn only_an_object_with_both_annotations_is_served() -> Result<()> {
    let t = start(hawser("object").resync("200ms").env("HAWSER_CANARY", "true")).await?;
    let audit = t.audit()?;
    for (name, annotations) in [
        ("plain", json!({})),
        ("paused", json!({PAUSED: "true"})),
        ("declined", json!({PAUSED: "true", CANARY: "false"})),
        ("unmarked", json!({CANARY: "true"})),
        ("chosen", json!({PAUSED: "true", CANARY: "true"})),
    ] {
        t.put(merged(object(name, json!({})), json!({"metadata": {"annotations": annotations}}))).await?;
    }
    annotate(&t, CONFIG, "$NS", json!({PAUSED: "true", CANARY: "true"})).await?;
    let chosen = t.wait_ready(OBJECT, &id("chosen")).await?;
    assert_eq!(chosen["metadata"]["annotations"][PAUSED], "true");
    assert!(
        t.wait_event(OBJECT, &id("unmarked"), "CanaryRefused")
            .await?
            .message
            .unwrap()
            .contains("crossplane.io/paused=true")
    );
    assert!(
        t.wait_event(CONFIG, "$NS", "CanaryRefused")
            .await?
            .message
            .unwrap()
            .contains("no ProviderConfig can be a canary")
    );
    t.stays_quiet().await?;
    let is_for_the_canary = |name: &str| name.ends_with("chosen") || name == uid(&chosen) || name.is_empty();
    for write in audit.writes()? {
        assert!(write.target.resource == "events" || is_for_the_canary(&write.target.name), "{write}");
    }
    assert_eq!(t.list("v1/ConfigMap").await?.len(), 1);

    let plan = t.hawser.run(&["plan"], "").await?;
    assert_eq!(plan.status.code(), Some(2));
    assert!(
        plan.stdout.contains("for 3 objects") && plan.stdout.contains("also needs the annotation"),
        "{}",
        plan.stdout
    );
    let mut manifests = [object("chosen", json!({})), object("plain", json!({}))];
    manifests[0]["spec"]["forProvider"] = edited("chosen", "new")["spec"]["forProvider"].take();
    let manifests = manifests.map(|it| it.to_string().replace("$NS", t.namespace())).join("\n---\n");
    let plan = t.hawser.run(&["plan", "-"], &manifests).await?.stdout;
    assert!(plan.contains("0 to create, 1 to change") && plan.contains("1 other manifest skipped"), "{plan}");

    t.remove("chosen").await?;
    assert!(t.lacks("v1/ConfigMap", "chosen").await?);
    Ok(())
}

#[tokio::test]
async fn a_canary_has_hawsers_status_until_it_ends_and_the_annotation_alone_defeats_no_pause() -> Result<()> {
    let (t, name) = (start(by_watch("object")).await?, &id("a"));
    t.settle("a", json!({})).await?;
    annotate(&t, OBJECT, name, json!({PAUSED: "true", CANARY: "true"})).await?;
    let paused = t.wait_reason(OBJECT, name, "Synced", "ReconcilePaused").await?;
    t.patch(OBJECT, name, edited("a", "second")).await?;
    t.wait_for(OBJECT, name, |it| it["status"]["observedGeneration"] == it["metadata"]["generation"]).await?;
    assert_eq!(t.config_map("a").await?["key"], "value");

    restart(&t, true)?;
    t.wait_value("v1/ConfigMap", "a", "key", "second").await?;
    t.wait_condition(OBJECT, name, "Synced", "True").await?;
    t.patch_status(OBJECT, name, json!({"status": {"conditions": paused["status"]["conditions"]}})).await?;
    t.wait_condition(OBJECT, name, "Synced", "True").await?;

    annotate(&t, OBJECT, name, json!({PAUSED: null})).await?;
    t.wait_event(OBJECT, name, "CanaryRefused").await?;
    t.patch(OBJECT, name, edited("a", "third")).await?;
    t.put(merged(object("b", json!({})), json!({"metadata": {"annotations": {PAUSED: "true", CANARY: "true"}}})))
        .await?;
    t.wait_ready(OBJECT, &id("b")).await?;
    assert_eq!(t.config_map("a").await?["key"], "second");
    Ok(())
}

#[tokio::test]
async fn a_namespaced_canary_makes_and_deletes_its_target() -> Result<()> {
    let t = start(by_watch("object").env("HAWSER_CANARY", "true").flags(&["--trust-namespaced-objects"])).await?;
    t.apply(SHARED_INJECTED_IDENTITY).await?;
    for (name, annotations) in
        [("paused", json!({PAUSED: "true"})), ("chosen", json!({PAUSED: "true", CANARY: "true"}))]
    {
        let spec = with_manifest(name, json!({"providerConfigRef": {"kind": "ClusterProviderConfig", "name": "$NS"}}));
        t.put(local(NAMESPACED_OBJECT, name, json!({"metadata": {"annotations": annotations}, "spec": spec}))).await?;
    }
    t.wait_ready(NAMESPACED_OBJECT, "chosen").await?;
    assert_eq!(t.config_map("chosen").await?["key"], "value");
    t.delete(NAMESPACED_OBJECT, "chosen").await?;
    t.wait_gone(NAMESPACED_OBJECT, "chosen").await?;
    assert_eq!(t.list("v1/ConfigMap").await?, [] as [Value; 0]);
    assert_eq!(condition(&t.get(NAMESPACED_OBJECT, "paused").await?, "Synced"), Condition::default());
    Ok(())
}
