//! When the engine writes, and when it must not.

use hawser_engine::Fence;
use tokio::time::Instant;

use super::*;

#[tokio::test]
async fn an_object_costs_one_pass_and_then_no_write_even_after_a_restart() -> Result<()> {
    let t = bench().await?;
    let identity = t.plane.superuser(&format!("engine-{}", t.namespace()))?;
    let first = Running::start(identity.client().await?, confined_to(&t), Default::default());
    let creation = t.plane.audit(identity.user())?;
    apply_widget(&t, "a", json!({"value": "v"})).await?;
    t.wait_ready("Widget", "a").await?;
    // Changes arrive in order, so by now the echoes of the first object's writes have too.
    apply_widget(&t, "b", json!({"value": "v"})).await?;
    t.wait_ready("Widget", "b").await?;
    assert_eq!((first.passes("a"), first.cloud.lock().writes), (1, 2));
    // A finalizer, an event and a status for each.
    eventually("there are six writes", async || Ok(creation.writes()?.len() == 6)).await?;

    let cloud = first.cloud.clone();
    drop(first);
    let audit = t.plane.audit(identity.user())?;
    let second = Running::start(identity.client().await?, every(50, confined_to(&t)), cloud);
    wait_passes(&second, "a", 5).await?;
    assert_eq!((audit.writes()?.len(), second.cloud.lock().writes), (0, 2));
    Ok(())
}

#[tokio::test]
async fn a_write_that_has_no_effect_is_not_repeated_in_a_loop() -> Result<()> {
    let (t, running) = start().await?;
    apply_widget(&t, "a", json!({"value": "v", "quirk": "WritesHaveNoEffect"})).await?;
    t.wait_message("Widget", "a", "Ready", "still needed after it was tried: create thing").await?;
    assert_eq!(running.cloud.lock().writes, 1);
    Ok(())
}

#[tokio::test]
async fn a_deletion_is_dropped_when_the_object_changed_since_it_was_planned() -> Result<()> {
    let (t, running) = start().await?;
    running.gate.add_permits(1);
    apply_widget(&t, "a", json!({"value": "v", "quirk": "WaitsAtGate"})).await?;
    t.wait_ready("Widget", "a").await?;

    t.delete("Widget", "a").await?;
    wait_passes(&running, "a", 2).await?;
    t.patch("Widget", "a", json!({"spec": {"value": "keep"}})).await?;
    running.gate.add_permits(100);
    t.wait_gone("Widget", "a").await?;
    assert_eq!(running.thing("a").as_deref(), Some("v"));
    Ok(())
}

#[tokio::test]
async fn an_edit_during_a_pass_gets_a_pass_of_its_own() -> Result<()> {
    let (t, running) = start().await?;
    running.gate.add_permits(1);
    apply_widget(&t, "a", json!({"value": "1", "quirk": "WaitsAtGate"})).await?;
    wait_value(&t, "a", "1").await?;

    t.patch("Widget", "a", json!({"spec": {"value": "2"}})).await?;
    wait_passes(&running, "a", 2).await?;
    t.patch("Widget", "a", json!({"spec": {"value": "3"}})).await?;
    running.gate.add_permits(1);
    assert_eq!(wait_value(&t, "a", "2").await?["status"]["observedGeneration"], 2);
    running.gate.add_permits(1);
    assert_eq!(wait_value(&t, "a", "3").await?["status"]["observedGeneration"], 3);
    Ok(())
}

#[tokio::test]
async fn a_shared_read_spares_calls_but_never_leads_to_a_write() -> Result<()> {
    let (t, first) = start().await?;
    for name in ["settled", "drifted"] {
        apply_widget(&t, name, json!({"value": "v", "quirk": "SharesReads"})).await?;
        t.wait_ready("Widget", name).await?;
    }
    let things = [("settled", "v"), ("drifted", "other")].map(|(name, value)| (name.to_owned(), value.to_owned()));
    drop(first);

    let cloud = widget::Cloud { things: things.into(), ..Default::default() };
    let second = Running::start(t.client(), confined_to(&t), std::sync::Arc::new(cloud.into()));
    eventually("it is repaired", async || Ok(second.thing("drifted").as_deref() == Some("v"))).await?;
    wait_passes(&second, "settled", 1).await?;
    let cloud = second.cloud.lock();
    assert_eq!((cloud.own_reads, cloud.writes), (1, 1));
    Ok(())
}

#[tokio::test]
async fn an_object_that_was_let_go_gets_no_further_pass() -> Result<()> {
    let (t, running) = start().await?;
    let names: Vec<_> = (0..8).map(|index| format!("w-{index}")).collect();
    for name in &names {
        apply_widget(&t, name, json!({"value": "v"})).await?;
        t.wait_ready("Widget", name).await?;
        t.delete("Widget", name).await?;
        t.wait_gone("Widget", name).await?;
    }
    apply_widget(&t, "last", json!({"value": "v"})).await?;
    t.wait_ready("Widget", "last").await?;
    assert_eq!(names.iter().map(|name| running.passes(name)).collect::<Vec<_>>(), [2; 8]);
    Ok(())
}

#[tokio::test]
async fn a_pass_that_is_under_way_writes_nothing_while_the_fence_is_closed() -> Result<()> {
    let t = bench().await?;
    let later = Instant::now() + Duration::from_hours(1);
    let deadline = tokio::sync::watch::Sender::new(later);
    let fenced = Settings { fence: Fence::until(deadline.subscribe()), ..confined_to(&t) };
    let running = Running::start(t.client(), fenced, Default::default());
    running.gate.add_permits(1);
    apply_widget(&t, "a", json!({"value": "1", "quirk": "WaitsAtGate"})).await?;
    wait_value(&t, "a", "1").await?;
    t.patch("Widget", "a", json!({"spec": {"value": "2"}})).await?;
    wait_passes(&running, "a", 2).await?;

    deadline.send_replace(Instant::now());
    running.gate.add_permits(1);
    // The pass shares this thread, so it has had its turn when this read returns.
    assert_eq!(t.get("Widget", "a").await?["status"]["value"], "1");
    assert_eq!(running.thing("a").as_deref(), Some("1"));
    deadline.send_replace(later);
    wait_value(&t, "a", "2").await.map(drop)
}
