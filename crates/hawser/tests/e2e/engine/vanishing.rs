//! An object that vanishes under a create leaves nothing behind, and takes nothing else with it.

use std::sync::Arc;

use super::*;

/// Removes an object outright, as the API server does when a deletion overtakes the finalizer.
async fn make_vanish(t: &Test, name: &str) -> Result<()> {
    t.patch("Widget", name, json!({"metadata": {"finalizers": null}})).await?;
    t.delete("Widget", name).await?;
    t.wait_gone("Widget", name).await
}

async fn start_writing(t: &Test, running: &Running, name: &str, value: &str) -> Result<()> {
    apply_widget(t, name, json!({"value": value, "quirk": "WritesWaitAtGate"})).await?;
    eventually("it is written", async || Ok(running.thing(name).as_deref() == Some(value))).await
}

/// Returns when the engine has dealt with all that came before under this name.
async fn serve_namesake(t: &Test, name: &str) -> Result<()> {
    apply_widget(t, name, json!({})).await?;
    t.wait_message("Widget", name, "Ready", "no value yet").await.map(drop)
}

#[tokio::test]
async fn what_was_created_is_removed_unless_the_policy_keeps_it_and_what_was_adopted_stays() -> Result<()> {
    let t = bench().await?;
    let cloud = widget::Cloud { things: [("adopted".to_owned(), "old".to_owned())].into(), ..Default::default() };
    let running = Running::start(t.client(), confined_to(&t), Arc::new(cloud.into()));
    let cases = [("created", "v"), ("kept", "keep"), ("adopted", "v")];
    for (name, value) in cases {
        start_writing(&t, &running, name, value).await?;
        make_vanish(&t, name).await?;
    }
    running.gate.add_permits(100);
    for (name, _) in cases {
        serve_namesake(&t, name).await?;
    }
    assert_eq!(running.cloud.lock().things.keys().collect::<Vec<_>>(), ["adopted", "kept"]);
    let events = t.list("v1/Event").await?;
    let undone = events.iter().filter(|event| event["reason"] == "UndoingCreate");
    assert_eq!(undone.map(|event| &event["involvedObject"]["name"]).collect::<Vec<_>>(), ["created"]);
    Ok(())
}

#[tokio::test]
async fn a_create_whose_reply_is_lost_is_undone_too() -> Result<()> {
    let (t, running) = start().await?;
    apply_widget(&t, "a", json!({"value": "v", "quirk": "LosesReplyAtGate"})).await?;
    eventually("it is written", async || Ok(running.thing("a").is_some())).await?;
    make_vanish(&t, "a").await?;
    running.gate.add_permits(100);
    eventually("it is removed", async || Ok(running.thing("a").is_none())).await
}

#[tokio::test]
async fn a_create_is_undone_when_its_object_vanishes_while_the_watch_is_down_unless_it_is_made_again() -> Result<()> {
    let t = bench().await?;
    let (blackhole, client) = client_behind_blackhole(&t).await?;
    let running = Running::start(client, confined_to(&t), Default::default());
    for name in ["gone", "replaced"] {
        apply_widget(&t, name, json!({"value": "v"})).await?;
        t.wait_ready("Widget", name).await?;
    }

    blackhole.cut();
    eventually("the watch is down", async || Ok(running.engine.trouble().is_some())).await?;
    make_vanish(&t, "gone").await?;
    make_vanish(&t, "replaced").await?;
    apply_widget(&t, "replaced", json!({"value": "v"})).await?;
    blackhole.reconnect();
    eventually("it is removed", async || Ok(running.thing("gone").is_none())).await?;
    t.wait_ready("Widget", "replaced").await?;
    assert_eq!(running.cloud.lock().writes, 3, "two creates and one removal");
    Ok(())
}

#[tokio::test]
async fn a_new_object_of_the_same_name_keeps_what_it_makes() -> Result<()> {
    let (t, running) = start().await?;
    start_writing(&t, &running, "a", "first").await?;
    make_vanish(&t, "a").await?;
    apply_widget(&t, "a", json!({"value": "second"})).await?;
    running.gate.add_permits(100);
    wait_value(&t, "a", "second").await?;
    let cloud = running.cloud.lock();
    assert_eq!((cloud.things["a"].as_str(), cloud.writes), ("second", 3));
    Ok(())
}

#[tokio::test]
async fn a_user_who_takes_the_finalizer_off_a_new_object_keeps_its_resource() -> Result<()> {
    let (t, running) = start().await?;
    running.gate.add_permits(1);
    apply_widget(&t, "a", json!({"value": "v", "quirk": "WaitsAtGate"})).await?;
    t.wait_ready("Widget", "a").await?;
    // The next pass waits at the gate, so it does not put the finalizer back.
    make_vanish(&t, "a").await?;
    running.gate.add_permits(100);
    serve_namesake(&t, "a").await?;
    assert_eq!(running.thing("a").as_deref(), Some("v"));
    Ok(())
}

#[tokio::test]
async fn an_object_that_only_leaves_the_shard_under_a_create_keeps_its_resource() -> Result<()> {
    let t = bench().await?;
    let shard = Settings { watch_label_selector: Some("shard!=other".to_owned()), ..confined_to(&t) };
    let running = Running::start(t.client(), shard, Default::default());
    start_writing(&t, &running, "a", "v").await?;
    t.patch("Widget", "a", json!({"metadata": {"labels": {"shard": "other"}}})).await?;
    running.gate.add_permits(100);
    t.wait_ready("Widget", "a").await?;

    t.patch("Widget", "a", json!({"metadata": {"labels": null}})).await?;
    wait_passes(&running, "a", 2).await?;
    assert_eq!((running.thing("a").as_deref(), running.cloud.lock().writes), (Some("v"), 1));
    Ok(())
}

/// The real race, which only some of these lose.
#[tokio::test]
async fn deletions_that_race_with_the_finalizer_leak_nothing() -> Result<()> {
    let (t, running) = start().await?;
    let client = async |client: u64| {
        for round in 0..25 {
            let name = format!("w-{client}-{round}");
            apply_widget(&t, &name, json!({"value": "v"})).await?;
            tokio::time::sleep(Duration::from_millis(round)).await;
            t.delete("Widget", &name).await?;
        }
        anyhow::Ok(())
    };
    futures::future::try_join_all((0..6).map(client)).await?;
    eventually("all are gone", async || Ok(t.list("Widget").await?.is_empty())).await?;
    serve_namesake(&t, "last").await?;
    eventually("nothing is left", async || Ok(running.cloud.lock().things.is_empty())).await?;
    assert!(running.cloud.lock().writes > 0);
    Ok(())
}
