//! The CRD, and the API server, may come and go.

use super::widget::config_map_source;
use super::*;

const CRD: &str = "widgets.example.com";

#[tokio::test]
async fn a_kind_waits_for_its_crd_and_deleting_the_crd_keeps_what_was_made() -> Result<()> {
    let t = hawser("").private_with_crds(Crds::None).stopped().start().await?;
    let never_polls = Settings { retry_interval: Some(Duration::from_hours(1)), ..Settings::default() };
    let running = Running::start(t.client(), never_polls, Default::default());
    eventually("it is ready", async || Ok(running.engine.trouble().is_none())).await?;

    t.apply(&widget::crd(true)).await?;
    for name in ["kept", "deleted", "undecodable", "stranded"] {
        apply_widget(&t, name, json!({"value": "v"})).await?;
    }
    apply_widget(&t, "buggy", json!({"value": "v", "quirk": "DestroysWhenReleased"})).await?;
    for name in ["kept", "deleted", "undecodable", "stranded", "buggy"] {
        t.wait_ready("Widget", name).await?;
    }
    for name in ["undecodable", "stranded"] {
        t.patch("Widget", name, json!({"spec": {"value": 1}})).await?;
    }
    // Its deletion is stuck, and deleting the CRD does not change it again.
    t.delete("Widget", "stranded").await?;
    t.wait_for("Widget", "stranded", |it| it["status"]["observedGeneration"] == it["metadata"]["generation"]).await?;
    t.delete("Widget", "deleted").await?;
    t.wait_gone("Widget", "deleted").await?;

    t.delete("CustomResourceDefinition", CRD).await?;
    t.wait_message("Widget", "buggy", "Ready", "refusing to delete thing, because the CRD is being deleted").await?;
    t.patch("Widget", "buggy", json!({"spec": {"quirk": null}})).await?;
    t.wait_gone("CustomResourceDefinition", CRD).await?;
    assert_eq!(running.cloud.lock().things.keys().collect::<Vec<_>>(), ["buggy", "kept", "stranded", "undecodable"]);

    // It comes back, this time with no status subresource, where each status write raises the generation.
    t.apply(&widget::crd(false)).await?;
    apply_widget(&t, "kept", json!({"value": "again"})).await?;
    let widget = wait_value(&t, "kept", "again").await?;
    assert_eq!(widget["status"]["observedGeneration"], widget["metadata"]["generation"]);
    apply_widget(&t, "later", json!({"value": "v"})).await?;
    t.wait_ready("Widget", "later").await?;
    assert_eq!(t.get("Widget", "kept").await?, widget);
    Ok(())
}

#[tokio::test]
async fn watches_outlive_a_restart_of_the_api_server() -> Result<()> {
    let t = hawser("").private_with_crds(Crds::None).stopped().start().await?;
    t.apply(&widget::crd(true)).await?;
    let retries = Settings { retry_interval: Some(Duration::from_secs(1)), ..Settings::default() };
    let _running = Running::start(t.client(), retries, Default::default());
    apply_value(&t, "source", "before").await?;
    apply_widget(&t, "reader", config_map_source("source")).await?;
    wait_value(&t, "reader", "before").await?;

    t.plane.restart_api_server().await?;
    apply_value(&t, "source", "after").await?;
    apply_widget(&t, "new", json!({"value": "v"})).await?;
    wait_value(&t, "reader", "after").await?;
    t.wait_ready("Widget", "new").await.map(drop)
}

#[tokio::test]
async fn objects_are_served_on_when_their_crd_loses_its_status_subresource() -> Result<()> {
    let t = hawser("").private_with_crds(Crds::None).stopped().start().await?;
    t.apply(&widget::crd(true)).await?;
    let running = Running::start(t.client(), Settings::default(), Default::default());
    apply_widget(&t, "a", json!({"value": "before"})).await?;
    wait_value(&t, "a", "before").await?;

    let passes = running.passes("a");
    t.apply(&widget::crd(false)).await?;
    wait_passes(&running, "a", passes + 1).await?;
    apply_widget(&t, "a", json!({"value": "after"})).await?;
    wait_value(&t, "a", "after").await.map(drop)
}
