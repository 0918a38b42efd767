//! Sources that belong to AWS's controllers, and living beside or after those controllers.

use std::time::Duration;

use super::scene::*;

const GROUP: &str = "s3.services.k8s.aws";
const FINALIZER: &str = "finalizers.services.k8s.aws/FieldExport";

fn bucket_export() -> Export {
    export("location", ".status.location").from(GROUP, "Bucket", "logs")
}

async fn with_bucket(setup: Setup) -> Result<Test> {
    let t = start(setup).await?;
    t.apply(&crd(GROUP, "Bucket", "Namespaced")).await?;
    t.apply(&resource(GROUP, "Bucket", "logs", json!({}))).await?;
    sync_bucket(&t, "True", "/logs").await?;
    Ok(t)
}

async fn sync_bucket(t: &Test, synced: &str, location: &str) -> Result<Value> {
    let status = json!({"location": location, "conditions": [{"type": SYNCED, "status": synced}]});
    t.patch_status("Bucket", "logs", json!({ "status": status })).await
}

/// Leaves the export and its key as an ACK controller does.
async fn export_as_ack(t: &Test) -> Result<()> {
    bucket_export().apply(t).await?;
    t.patch(EXPORT, "location", json!({"metadata": {"finalizers": [FINALIZER]}})).await?;
    t.patch_status(EXPORT, "location", json!({"status": {"conditions": []}})).await?;
    t.patch("ConfigMap", "app", json!({"data": {"location": "/logs"}})).await.map(drop)
}

async fn deletion_leaves_the_key(t: &Test, location: &str) -> Result<()> {
    t.delete(EXPORT, "location").await?;
    t.wait_gone(EXPORT, "location").await?;
    assert_eq!(t.config_map("app").await?["location"], location);
    Ok(())
}

#[tokio::test]
async fn a_source_is_read_only_while_it_is_synced() -> Result<()> {
    let t = with_bucket(by_watch()).await?;
    assert_eq!(bucket_export().succeeds(&t).await?["metadata"]["finalizers"], json!([FINALIZER]));

    sync_bucket(&t, "False", "/half-done").await?;
    assert_eq!(failure(&t, "location", RECOVERABLE, "SourceNotSynced").await?, "the source resource is not synced yet");
    assert_eq!(t.config_map("app").await?["location"], "/logs");
    sync_bucket(&t, "True", "/moved").await?;
    t.wait_value("ConfigMap", "app", "location", "/moved").await?;

    t.delete("Bucket", "logs").await?;
    deletion_leaves_the_key(&t, "/moved").await
}

#[tokio::test]
async fn an_export_that_moves_to_another_group_drops_the_finalizer() -> Result<()> {
    let t = with_bucket(by_watch()).await?;
    bucket_export().succeeds(&t).await?;
    assert_eq!(export("location", ".spec.host").succeeds(&t).await?["metadata"]["finalizers"], Value::Null);
    Ok(())
}

#[tokio::test]
async fn erased_conditions_start_no_write_loop() -> Result<()> {
    let t = with_bucket(with_widgets()).await?;
    bucket_export().succeeds(&t).await?;
    // A pass that was already due may still put the condition back once.
    eventually("the erasure goes unanswered", async || {
        t.patch_status(EXPORT, "location", json!({"status": {"conditions": []}})).await?;
        tokio::time::sleep(Duration::from_secs(1)).await;
        Ok(condition_types(&t.get(EXPORT, "location").await?).is_empty())
    })
    .await
}

#[tokio::test]
async fn exports_from_ack_can_be_left_to_ack() -> Result<()> {
    let t = with_bucket(with_widgets().resync("200ms").flags(&["--export-from-ack=false"])).await?;
    let audit = t.audit()?;
    export_as_ack(&t).await?;
    sync_bucket(&t, "True", "/moved").await?;
    export("other", ".spec.port").to_secret().succeeds(&t).await?;
    t.stays_quiet().await?;
    let written: Vec<_> = audit.writes()?.into_iter().map(|it| it.target.resource + "/" + &it.target.name).collect();
    assert_eq!(written, ["secrets/app", "fieldexports/other"]);
    deletion_leaves_the_key(&t, "/logs").await
}

async fn takes_over(setup: Setup) -> Result<()> {
    let t = with_bucket(setup.resync("200ms").stopped()).await?;
    export_as_ack(&t).await?;
    let audit = t.audit()?;
    t.hawser.start()?;
    t.wait_ready(EXPORT, "location").await?;
    t.stays_quiet().await?;
    let written: Vec<_> = audit.writes()?.into_iter().map(|it| it.target.subresource).collect();
    assert_eq!(written, ["status"]);

    sync_bucket(&t, "False", "/moved").await?;
    failure(&t, "location", RECOVERABLE, "SourceNotSynced").await?;
    sync_bucket(&t, "True", "/moved").await?;
    t.wait_value("ConfigMap", "app", "location", "/moved").await?;
    deletion_leaves_the_key(&t, "/moved").await
}

#[tokio::test]
async fn a_takeover_writes_only_a_condition() -> Result<()> {
    takes_over(with_widgets()).await
}

/// ACK's runtime v0.60.0 follows no source, and gives up on one that is not synced yet.
#[tokio::test]
async fn a_takeover_catches_up_with_what_ack_missed() -> Result<()> {
    let t = with_bucket(by_watch().stopped()).await?;
    export_as_ack(&t).await?;
    export("early", ".status.location").from(GROUP, "Bucket", "logs").apply(&t).await?;
    t.patch(EXPORT, "early", json!({"metadata": {"finalizers": [FINALIZER]}})).await?;
    sync_bucket(&t, "True", "/moved").await?;
    let plan = t.hawser.run(&["plan"], "").await?;
    assert!(plan.stdout.contains("data[location]") && plan.stdout.contains("data[early]"), "{plan:?}");
    t.hawser.start()?;
    t.wait_value("ConfigMap", "app", "location", "/moved").await?;
    t.wait_value("ConfigMap", "app", "early", "/moved").await.map(drop)
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn a_takeover_works_under_acks_own_crds() -> Result<()> {
    let folder = std::path::PathBuf::from(std::env::var("HAWSER_REFERENCE_DIR")?).join("schemas/ack");
    for file in ["fieldexports.baseline.yaml", "fieldexports.current.yaml"] {
        takes_over(with_widgets().private_with_crds(Crds::Yaml(std::fs::read_to_string(folder.join(file))?))).await?;
    }
    Ok(())
}
