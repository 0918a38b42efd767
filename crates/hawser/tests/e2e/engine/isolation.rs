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

#[tokio::test]
async fn an_object_with_an_undecodable_status_is_served_once_that_is_mended() -> Result<()> {
    let t = bench().await?;
    apply_widget(&t, "a", json!({"value": "v"})).await?;
    t.patch_status("Widget", "a", json!({"status": {"value": 1}})).await?;
    let polls = Settings { retry_interval: Some(Duration::from_millis(200)), ..confined_to(&t) };
    let _running = Running::start(t.client(), polls, Default::default());
    t.wait_message("Widget", "a", "Ready", "status.value: invalid type").await?;
    t.patch_status("Widget", "a", json!({"status": {"value": null}})).await?;
    wait_value(&t, "a", "v").await.map(drop)
}

#[tokio::test]
async fn what_changed_before_the_start_goes_ahead_of_the_first_checks() -> Result<()> {
    let (t, first) = start().await?;
    first.gate.add_permits(100);
    for index in 0..8 {
        apply_widget(&t, &format!("a-{index}"), json!({"value": "v", "quirk": "WaitsAtGate"})).await?;
        t.wait_ready("Widget", &format!("a-{index}")).await?;
    }
    for name in ["deleted", "edited"] {
        apply_widget(&t, name, json!({"value": "v"})).await?;
        t.wait_ready("Widget", name).await?;
    }
    drop(first);
    t.delete("Widget", "deleted").await?;
    for name in ["edited", "new"] {
        apply_widget(&t, name, json!({"value": "later"})).await?;
    }

    // The checks of the first eight now hang, and take every worker that checks may have.
    let _second = Running::start(t.client(), confined_to(&t), Default::default());
    wait_value(&t, "edited", "later").await?;
    wait_value(&t, "new", "later").await?;
    t.wait_gone("Widget", "deleted").await
}
