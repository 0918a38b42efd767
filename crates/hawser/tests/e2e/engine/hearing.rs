//! A watch that has stopped working is noticed, and what it missed is made up for.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::widget::config_map_source;
use super::*;
use crate::support::front::{Method, StatusCode, front};

async fn start_with_reader(t: &Test, client: kube::Client, settings: Settings) -> Result<Running> {
    let running = Running::start(client, settings, Default::default());
    apply_value(t, "source", "before").await?;
    apply_widget(t, "reader", config_map_source("source")).await?;
    wait_value(t, "reader", "before").await?;
    Ok(running)
}

#[tokio::test]
async fn changes_arrive_after_every_open_connection_was_dropped_in_silence() -> Result<()> {
    let t = bench().await?;
    let (blackhole, client) = client_behind_blackhole(&t).await?;
    let _running = start_with_reader(&t, client, confined_to(&t)).await?;

    blackhole.silence_open_connections();
    apply_value(&t, "source", "after").await?;
    apply_widget(&t, "new", json!({"value": "v"})).await?;
    t.wait_ready("Widget", "new").await?;
    wait_value(&t, "reader", "after").await.map(drop)
}

#[tokio::test]
async fn changes_arrive_after_etcd_is_restored() -> Result<()> {
    let t = hawser("").private_with_crds(Crds::None).stopped().start().await?;
    t.apply(&widget::crd(true)).await?;
    let running = start_with_reader(&t, t.client(), retrying(Settings::default())).await?;
    apply_widget(&t, "edited", json!({"value": "old"})).await?;
    wait_value(&t, "edited", "old").await?;
    t.plane.back_up_etcd().await?;
    for revision in 0..150 {
        apply_value(&t, "filler", &revision.to_string()).await?;
    }
    t.patch("Widget", "edited", json!({"spec": {"value": "lost"}})).await?;
    wait_value(&t, "edited", "lost").await?;

    t.plane.restore_etcd().await?;
    eventually("the old spec holds again", async || Ok(running.thing("edited").as_deref() == Some("old"))).await?;
    apply_value(&t, "source", "after").await?;
    wait_value(&t, "reader", "after").await.map(drop)
}

#[tokio::test]
async fn the_engine_is_not_ready_while_it_cannot_watch_its_objects() -> Result<()> {
    let (t, is_down) = (bench().await?, Arc::new(AtomicBool::new(true)));
    let flag = is_down.clone();
    let kubeconfig = front(&t, move |request| {
        let watches_widgets =
            request.uri.path().ends_with("/widgets") && request.uri.to_string().contains("watch=true");
        std::future::ready((watches_widgets && flag.load(Ordering::Relaxed)).then_some(StatusCode::BAD_GATEWAY))
    });
    let running = Running::start(client_of(&kubeconfig.await?)?, confined_to(&t), Default::default());
    let is_deaf = || running.engine.trouble().is_some_and(|why| why.contains("cannot watch widgets.example.com"));
    eventually("it says that it is deaf", async || Ok(is_deaf())).await?;
    is_down.store(false, Ordering::Relaxed);
    eventually("it is ready", async || Ok(running.engine.trouble().is_none())).await?;
    // The open watch is left alone, so this shows when it is renewed.
    is_down.store(true, Ordering::Relaxed);
    eventually("it says that it is deaf again", async || Ok(is_deaf())).await
}

#[tokio::test]
async fn a_list_that_is_never_answered_is_given_up_and_made_again() -> Result<()> {
    let (t, lists) = (bench().await?, Arc::new(AtomicUsize::new(0)));
    apply_widget(&t, "a", json!({"value": "v"})).await?;
    let counter = lists.clone();
    let kubeconfig = front(&t, move |request| {
        let lists_widgets = request.uri.path().ends_with("/widgets") && request.uri.to_string().contains("limit=100");
        let hangs = lists_widgets && counter.fetch_add(1, Ordering::Relaxed) == 0;
        async move { if hangs { std::future::pending().await } else { None } }
    });
    let _running = Running::start(client_of(&kubeconfig.await?)?, confined_to(&t), Default::default());
    t.wait_ready("Widget", "a").await?;
    assert_eq!(lists.load(Ordering::Relaxed), 2);
    Ok(())
}

#[tokio::test]
async fn a_kind_that_discovery_learns_of_late_still_wakes_its_reader() -> Result<()> {
    let (t, stale_answers) = (bench().await?, Arc::new(AtomicUsize::new(0)));
    let (api_version, is_behind) = (format!("{}.example.com/v1", t.namespace()), Arc::new(AtomicBool::new(true)));
    let (path, counter, flag) = (format!("/apis/{api_version}"), stale_answers.clone(), is_behind.clone());
    let kubeconfig = front(&t, move |request| {
        let is_stale = request.uri.path() == path && flag.load(Ordering::Relaxed);
        counter.fetch_add(is_stale.into(), Ordering::Relaxed);
        std::future::ready(is_stale.then_some(StatusCode::NOT_FOUND))
    });
    let _running = Running::start(client_of(&kubeconfig.await?)?, confined_to(&t), Default::default());
    apply_widget(&t, "a", json!({"source": {"apiVersion": api_version, "kind": "Late", "name": "x"}})).await?;
    t.wait_message("Widget", "a", "Ready", "no value yet").await?;

    let before = stale_answers.load(Ordering::Relaxed);
    t.apply(LATE_CRD).await?;
    eventually("hawser has asked too early", async || Ok(stale_answers.load(Ordering::Relaxed) > before)).await?;
    tokio::time::sleep(Duration::from_secs(1)).await;
    is_behind.store(false, Ordering::Relaxed);
    t.apply("{apiVersion: $NS.example.com/v1, kind: Late, metadata: {name: x}, data: {value: arrived}}").await?;
    wait_value(&t, "a", "arrived").await.map(drop)
}

#[tokio::test]
async fn objects_are_followed_while_their_changed_crd_cannot_be_read() -> Result<()> {
    let t = hawser("").private_with_crds(Crds::None).stopped().start().await?;
    t.apply(&widget::crd(true)).await?;
    let reads = Arc::new(AtomicUsize::new(0));
    let counter = reads.clone();
    let kubeconfig = front(&t, move |request| {
        let reads_crd = request.method == Method::GET && request.uri.path().ends_with("/widgets.example.com");
        let fails = reads_crd && counter.fetch_add(1, Ordering::Relaxed) > 0;
        std::future::ready(fails.then_some(StatusCode::BAD_GATEWAY))
    });
    let running = Running::start(client_of(&kubeconfig.await?)?, Settings::default(), Default::default());
    eventually("it is ready", async || Ok(running.engine.trouble().is_none())).await?;
    t.patch("CustomResourceDefinition", "widgets.example.com", json!({"metadata": {"labels": {"a": "b"}}})).await?;
    eventually("a read has failed", async || Ok(reads.load(Ordering::Relaxed) > 1)).await?;
    apply_widget(&t, "a", json!({"value": "v"})).await?;
    t.wait_ready("Widget", "a").await.map(drop)
}

#[tokio::test]
async fn an_object_that_leaves_and_enters_its_shard_during_a_pass_is_still_woken() -> Result<()> {
    let t = bench().await?;
    let shard = Settings { watch_label_selector: Some("shard!=other".to_owned()), ..confined_to(&t) };
    let running = Running::start(t.client(), shard, Default::default());
    let mut spec = config_map_source("source");
    spec["quirk"] = json!("WaitsAtGate");
    running.gate.add_permits(1);
    apply_value(&t, "source", "1").await?;
    apply_widget(&t, "a", spec).await?;
    wait_value(&t, "a", "1").await?;

    apply_value(&t, "source", "2").await?;
    wait_passes(&running, "a", 2).await?;
    for shard in [json!("other"), Value::Null] {
        t.patch("Widget", "a", json!({"metadata": {"labels": {"shard": shard}}})).await?;
    }
    // Changes arrive in order, so once this is served the engine has seen both.
    apply_widget(&t, "later", json!({"value": "v"})).await?;
    t.wait_ready("Widget", "later").await?;
    running.gate.add_permits(100);
    wait_value(&t, "a", "2").await?;
    apply_value(&t, "source", "3").await?;
    wait_value(&t, "a", "3").await?;
    assert_eq!(running.thing("a").as_deref(), Some("3"));
    Ok(())
}
