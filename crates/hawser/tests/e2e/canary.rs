//! `--canary`. The tests play the other operator's part themselves.

use crate::atlas::scene as atlas;
use crate::object::scene::*;
use crate::service_attachment::scene as google;

const CANARY: &str = "hawser.dev/canary";
const PAUSED: &str = "crossplane.io/paused";
const SKIP: &str = "mongodb.com/atlas-reconciliation-policy";
const ATLAS_FINALIZER: &str = "mongodbatlas/finalizer";

async fn annotate(t: &Test, kind: &str, name: &str, annotations: Value) -> Result<Value> {
    t.patch(kind, name, json!({"metadata": {"annotations": annotations}})).await
}

fn restart(t: &Test, as_canary: bool) -> Result<()> {
    t.hawser.set_env("HAWSER_CANARY", as_canary.to_string());
    t.hawser.restart()
}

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

/// The cluster `main` is a canary, and its project is kept and nobody's.
async fn atlas_canary() -> Result<atlas::Scene> {
    let t = atlas::Scene::start().await?;
    t.annotate(atlas::PROJECT, "shop", atlas::POLICY, None).await?;
    t.wait_for(atlas::PROJECT, "shop", |it| it["metadata"]["annotations"]["hawser.dev/state"].is_null()).await?;
    t.establish(atlas::DEPLOYMENT, "main", atlas::replica_set("main")).await?;
    restart(&t, true)?;
    t.take_writes();
    annotate(&t, atlas::DEPLOYMENT, "main", json!({SKIP: "skip", CANARY: "true"})).await?;
    t.wait_for(atlas::DEPLOYMENT, "main", |it| finalizers(it) == [ATLAS_FINALIZER, CANARY]).await?;
    Ok(t)
}

async fn wait_credentials_free(t: &Test) -> Result<()> {
    t.wait_for("v1/Secret", hawser_sandbox::ATLAS_SECRET, |it| finalizers(it).is_empty()).await.map(drop)
}

#[tokio::test]
async fn a_deleted_canary_takes_its_cluster_along_though_the_peer_drops_its_finalizer() -> Result<()> {
    let t = atlas_canary().await?;
    annotate(&t, atlas::PROJECT, "shop", json!({SKIP: "skip", CANARY: "true"})).await?;
    t.wait_event(atlas::PROJECT, "shop", "CanaryRefused").await?;
    t.hawser.stop().await?;
    t.delete(atlas::DEPLOYMENT, "main").await?;
    t.patch(atlas::DEPLOYMENT, "main", json!({"metadata": {"finalizers": [CANARY]}})).await?;
    let plan = t.hawser.run(&["plan"], "").await?.stdout;
    assert!(plan.contains("1 to delete"), "{plan}");

    t.hawser.start()?;
    t.wait_gone(atlas::DEPLOYMENT, "main").await?;
    assert_eq!(t.take_writes(), ["DELETE clusters/main"]);
    wait_credentials_free(&t).await
}

#[tokio::test]
async fn a_deletion_that_the_peer_has_let_go_of_is_finished_though_the_canary_ends() -> Result<()> {
    let t = atlas_canary().await?;
    t.hawser.stop().await?;
    t.delete(atlas::DEPLOYMENT, "main").await?;
    let ended = json!({"metadata": {"finalizers": [CANARY], "annotations": {SKIP: null, CANARY: null}}});
    t.patch(atlas::DEPLOYMENT, "main", ended).await?;

    t.hawser.start()?;
    t.wait_gone(atlas::DEPLOYMENT, "main").await?;
    assert_eq!(t.take_writes(), ["DELETE clusters/main"]);
    Ok(())
}

#[tokio::test]
async fn a_canary_that_goes_back_keeps_only_the_peers_finalizer() -> Result<()> {
    let t = atlas_canary().await?;
    let before = annotate(&t, atlas::DEPLOYMENT, "main", json!({SKIP: null, CANARY: null})).await?;
    let after = t.wait_for(atlas::DEPLOYMENT, "main", |it| finalizers(it) == [ATLAS_FINALIZER]).await?;
    wait_credentials_free(&t).await?;
    assert_eq!((&after["status"], t.take_writes()), (&before["status"], vec![]));
    Ok(())
}

#[tokio::test]
async fn a_canary_is_edited_and_its_return_is_not_announced_as_a_deletion() -> Result<()> {
    let t = atlas_canary().await?;
    t.change(atlas::DEPLOYMENT, "main", json!({"deploymentSpec": {"terminationProtectionEnabled": true}})).await?;
    assert_eq!(t.take_writes(), ["PATCH clusters/main"]);
    annotate(&t, atlas::DEPLOYMENT, "main", json!({SKIP: null})).await?;
    t.wait_event(atlas::DEPLOYMENT, "main", "CanaryRefused").await?;
    assert_eq!(finalizers(&t.get(atlas::DEPLOYMENT, "main").await?), [ATLAS_FINALIZER]);
    let events = t.events(atlas::DEPLOYMENT, "main").await?;
    assert!(events.iter().all(|event| event.reason.as_deref() != Some("AtlasDeploymentTermination")));
    Ok(())
}

#[tokio::test]
async fn a_new_canary_is_guarded_before_its_first_write_and_until_hawser_takes_over() -> Result<()> {
    let t = atlas_canary().await?;
    t.atlas().inject(atlas::Fault::error(402, "NO_PAYMENT_INFORMATION_FOUND").method("POST").always());
    let new = atlas::manifest(atlas::DEPLOYMENT, "new", atlas::replica_set("new"));
    t.put(merged(new, json!({"metadata": {"annotations": {SKIP: "skip", CANARY: "true"}}}))).await?;
    let refused = t.wait_told(atlas::DEPLOYMENT, "new", "DeploymentNotCreatedInAtlas", "402").await?;
    assert_eq!(finalizers(&refused), [CANARY, ATLAS_FINALIZER]);

    restart(&t, false)?;
    annotate(&t, atlas::DEPLOYMENT, "main", json!({SKIP: null})).await?;
    t.wait_for(atlas::DEPLOYMENT, "main", |it| finalizers(it) == [ATLAS_FINALIZER]).await?;
    t.remove(atlas::DEPLOYMENT, "new").await
}

#[tokio::test]
async fn an_attachment_is_a_canary_only_while_config_connector_is_paused() -> Result<()> {
    let t = google::Scene::of(google::setup().private().env("HAWSER_CANARY", "true")).await?;
    t.apply(&google::stand_in_crd("ConfigConnector", "core", "Cluster")).await?;
    t.declare("other", json!({})).await?;
    t.declare("chosen", json!({"metadata": {"annotations": {CANARY: "true"}}})).await?;
    assert!(t.wait_event(google::KIND, "chosen", "CanaryRefused").await?.message.unwrap().contains("actuationMode"));
    assert!(t.google().requests().is_empty());

    let (kind, name) =
        ("core.cnrm.cloud.google.com/v1beta1/ConfigConnector", "configconnector.core.cnrm.cloud.google.com");
    t.put(resource(kind, name, json!({"spec": {"mode": "cluster", "actuationMode": "Paused"}}))).await?;
    t.wait_ready(google::KIND, "chosen").await?;
    assert_eq!(finalizers(&t.get(google::KIND, "other").await?), [""; 0]);
    Ok(())
}
