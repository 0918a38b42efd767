//! One bad object delays nothing else.

use super::*;

#[tokio::test]
async fn an_undecodable_object_names_its_field_and_loses_nothing() -> Result<()> {
    let t = bench().await?;
    let spec = json!({"value": "v", "source": {"apiVersion": "v1", "kind": 7, "name": "a"}});
    apply_widget(&t, "bad", spec.clone()).await?;
    apply_widget(&t, "good", json!({"value": "v"})).await?;
    let running = Running::start(t.client(), confined_to(&t), Default::default());

    t.wait_ready("Widget", "good").await?;
    let bad = t.wait_reason("Widget", "bad", "Ready", "Undecodable").await?;
    assert_eq!(condition(&bad, "Ready").message, "spec.source.kind: invalid type: integer `7`, expected a string");
    assert_eq!((&bad["spec"], running.thing("bad")), (&spec, None));

    apply_widget(&t, "bad", json!({"value": "mended"})).await?;
    wait_value(&t, "bad", "mended").await.map(drop)
}

#[tokio::test]
async fn a_panic_or_a_deadline_fails_one_pass() -> Result<()> {
    let (t, _running) = start().await?;
    apply_widget(&t, "panics", json!({"value": "v", "quirk": "Panics"})).await?;
    apply_widget(&t, "hangs", json!({"value": "v", "quirk": "HangsPastDeadline"})).await?;
    t.wait_message("Widget", "panics", "Ready", "hawser hit a bug").await?;
    t.wait_message("Widget", "hangs", "Ready", "did not finish within 100ms").await?;

    for name in ["panics", "hangs"] {
        apply_widget(&t, name, json!({"value": "v"})).await?;
        t.wait_ready("Widget", name).await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_cloud_that_hangs_holds_up_only_its_own_lane() -> Result<()> {
    let (t, running) = start().await?;
    for index in 0..20 {
        apply_widget(&t, &format!("slow-{index}"), json!({"value": "v", "quirk": "Hangs", "lane": "slow"})).await?;
    }
    apply_widget(&t, "other", json!({"value": "v"})).await?;
    t.wait_ready("Widget", "other").await?;
    assert!(running.cloud.lock().passes.len() < 21, "the slow lane has a limit");
    Ok(())
}

#[tokio::test]
async fn a_field_that_the_kind_does_not_know_is_kept_and_named() -> Result<()> {
    let (t, _running) = start().await?;
    apply_widget(&t, "a", json!({"value": "v", "colour": "red"})).await?;
    let widget = t.wait_ready("Widget", "a").await?;
    assert_eq!(condition(&widget, "Ready").message, "hawser does not act on spec.colour");
    assert_eq!(widget["spec"]["colour"], "red");
    t.wait_event("Widget", "a", "FieldsNotActedOn").await.map(drop)
}
