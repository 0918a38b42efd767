//! The Atlas kinds, which their operator skips by an annotation and lets go of when they are deleted.

use super::{CANARY, annotate, restart};
use crate::atlas::scene::*;
use crate::object::scene::{Objects, finalizers};

const SKIP: &str = "mongodb.com/atlas-reconciliation-policy";
const ATLAS_FINALIZER: &str = "mongodbatlas/finalizer";

/// The cluster `main` is a canary, and its project is kept and nobody's.
async fn atlas_canary() -> Result<Scene> {
    let t = Scene::start().await?;
    t.annotate(PROJECT, "shop", POLICY, None).await?;
    t.wait_for(PROJECT, "shop", |it| it["metadata"]["annotations"]["hawser.dev/state"].is_null()).await?;
    t.establish(DEPLOYMENT, "main", replica_set("main")).await?;
    restart(&t, true)?;
    t.take_writes();
    annotate(&t, DEPLOYMENT, "main", json!({SKIP: "skip", CANARY: "true"})).await?;
    t.wait_for(DEPLOYMENT, "main", |it| finalizers(it) == [ATLAS_FINALIZER, CANARY]).await?;
    Ok(t)
}

async fn wait_credentials_free(t: &Test) -> Result<()> {
    t.wait_for("v1/Secret", hawser_sandbox::ATLAS_SECRET, |it| finalizers(it).is_empty()).await.map(drop)
}

#[tokio::test]
async fn a_deleted_canary_takes_its_cluster_along_though_the_peer_drops_its_finalizer() -> Result<()> {
    let t = atlas_canary().await?;
    annotate(&t, PROJECT, "shop", json!({SKIP: "skip", CANARY: "true"})).await?;
    t.wait_event(PROJECT, "shop", "CanaryRefused").await?;
    t.hawser.stop().await?;
    t.delete(DEPLOYMENT, "main").await?;
    t.patch(DEPLOYMENT, "main", json!({"metadata": {"finalizers": [CANARY]}})).await?;
    let plan = t.hawser.run(&["plan"], "").await?.stdout;
    assert!(plan.contains("1 to delete"), "{plan}");

    t.hawser.start()?;
    t.wait_gone(DEPLOYMENT, "main").await?;
    assert_eq!(t.take_writes(), ["DELETE clusters/main"]);
    wait_credentials_free(&t).await
}

#[tokio::test]
async fn a_deletion_that_the_peer_has_let_go_of_is_finished_though_the_canary_ends() -> Result<()> {
    let t = atlas_canary().await?;
    t.hawser.stop().await?;
    t.delete(DEPLOYMENT, "main").await?;
    let ended = json!({"metadata": {"finalizers": [CANARY], "annotations": {SKIP: null, CANARY: null}}});
    t.patch(DEPLOYMENT, "main", ended).await?;

    t.hawser.start()?;
    t.wait_gone(DEPLOYMENT, "main").await?;
    assert_eq!(t.take_writes(), ["DELETE clusters/main"]);
    Ok(())
}

#[tokio::test]
async fn a_canary_that_goes_back_keeps_only_the_peers_finalizer() -> Result<()> {
    let t = atlas_canary().await?;
    let before = annotate(&t, DEPLOYMENT, "main", json!({SKIP: null, CANARY: null})).await?;
    let after = t.wait_for(DEPLOYMENT, "main", |it| finalizers(it) == [ATLAS_FINALIZER]).await?;
    wait_credentials_free(&t).await?;
    assert_eq!((&after["status"], t.take_writes()), (&before["status"], vec![]));
    Ok(())
}

#[tokio::test]
async fn a_canary_is_edited_and_its_return_is_not_announced_as_a_deletion() -> Result<()> {
    let t = atlas_canary().await?;
    t.change(DEPLOYMENT, "main", json!({"deploymentSpec": {"terminationProtectionEnabled": true}})).await?;
    assert_eq!(t.take_writes(), ["PATCH clusters/main"]);
    annotate(&t, DEPLOYMENT, "main", json!({SKIP: null})).await?;
    t.wait_event(DEPLOYMENT, "main", "CanaryRefused").await?;
    assert_eq!(finalizers(&t.get(DEPLOYMENT, "main").await?), [ATLAS_FINALIZER]);
    let events = t.events(DEPLOYMENT, "main").await?;
    assert!(events.iter().all(|event| event.reason.as_deref() != Some("AtlasDeploymentTermination")));
    Ok(())
}

#[tokio::test]
async fn a_new_canary_is_guarded_before_its_first_write_and_until_hawser_takes_over() -> Result<()> {
    let t = atlas_canary().await?;
    t.atlas().inject(Fault::error(402, "NO_PAYMENT_INFORMATION_FOUND").method("POST").always());
    let new = manifest(DEPLOYMENT, "new", replica_set("new"));
    t.put(with(new, json!({"metadata": {"annotations": {SKIP: "skip", CANARY: "true"}}}))).await?;
    let refused = t.wait_told(DEPLOYMENT, "new", "DeploymentNotCreatedInAtlas", "402").await?;
    assert_eq!(finalizers(&refused), [CANARY, ATLAS_FINALIZER]);

    restart(&t, false)?;
    annotate(&t, DEPLOYMENT, "main", json!({SKIP: null})).await?;
    t.wait_for(DEPLOYMENT, "main", |it| finalizers(it) == [ATLAS_FINALIZER]).await?;
    t.remove(DEPLOYMENT, "new").await
}

#[tokio::test]
async fn a_user_and_a_private_endpoint_are_made_and_deleted_as_canaries() -> Result<()> {
    let t = atlas_canary().await?;
    t.set_password("first password").await?;
    let before = t.atlas().leftovers().await;
    t.declare(USER, "plain", user("plain")).await?;
    let canaries = [(USER, "app", user("app")), (LINK, "link", link(&[ENDPOINT]))];
    for (kind, name, spec) in &canaries {
        let annotations = json!({"metadata": {"annotations": {SKIP: "skip", CANARY: "true"}}});
        t.put(with(manifest(kind, name, spec.clone()), annotations)).await?;
        assert_eq!(finalizers(&t.wait_ready(kind, name).await?), [CANARY, ATLAS_FINALIZER]);
    }
    t.wait_exists("v1/Secret", "shop-main-app").await?;
    assert_eq!(t.atlas().leftovers().await.len(), before.len() + 3, "a user, a service and an endpoint");

    t.hawser.stop().await?;
    for (kind, name, _) in &canaries {
        t.delete(kind, name).await?;
        t.patch(kind, name, json!({"metadata": {"finalizers": [CANARY]}})).await?;
    }
    t.hawser.start()?;
    for (kind, name, _) in &canaries {
        t.wait_gone(kind, name).await?;
    }
    assert_eq!(t.atlas().leftovers().await, before);
    assert!(t.lacks("v1/Secret", "shop-main-app").await?);
    Ok(())
}
