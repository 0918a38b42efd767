//! Past a bound, one object gets a condition that names it, and can still be deleted.

use std::sync::Arc;

use hawser_sandbox::faults::{HostileServer, Hostility};
use parking_lot::Mutex;

use super::widget::config_map_source;
use super::*;
use crate::support::front::front;

fn reading_from(server: &HostileServer, lane: usize) -> Value {
    let mut spec = config_map_source("source");
    spec["kubeconfig"] = json!(server.kubeconfig(&lane.to_string()));
    spec["lane"] = json!(lane.to_string());
    spec
}

#[tokio::test]
async fn a_reply_that_is_endless_or_drips_or_never_comes_fails_its_object() -> Result<()> {
    let (t, _running) = start().await?;
    let cases = [
        ("endless", Hostility::Endless, "reply is larger than hawser's limit of 4 MiB"),
        ("dripping", Hostility::Dripping, "reply took longer than hawser's limit of 30 s"),
        ("hanging", Hostility::Hanging, "could not be reached"),
    ];
    let mut servers = Vec::new();
    for (lane, (name, hostility, _)) in cases.into_iter().enumerate() {
        servers.push(HostileServer::start(hostility).await?);
        apply_widget(&t, name, reading_from(&servers[lane], lane)).await?;
    }
    for (name, _, message) in cases {
        t.wait_message("Widget", name, "Ready", message).await?;
    }
    eventually("the connections are closed", async || Ok(servers.iter().all(|it| it.open_connections() == 0))).await
}

#[tokio::test]
async fn a_namespace_with_many_hanging_lanes_gets_a_bounded_share_of_the_workers() -> Result<()> {
    let t = bench().await?;
    let create = async |first: usize| {
        for lane in first..first + 50 {
            apply_widget(&t, &format!("w-{lane}"), json!({"quirk": "Hangs", "lane": lane.to_string()})).await?;
        }
        anyhow::Ok(())
    };
    futures::future::try_join_all((0..6).map(|client| create(client * 50))).await?;
    let running = Running::start(t.client(), confined_to(&t), Default::default());
    let started = || running.cloud.lock().passes.len();
    eventually("its share is taken", async || Ok(running.engine.trouble().is_none() && started() >= 256)).await?;
    tokio::time::sleep(Duration::from_millis(500)).await;
    assert_eq!(started(), 256);
    Ok(())
}

#[tokio::test]
async fn a_spec_that_is_too_deep_is_refused_and_its_object_can_be_deleted() -> Result<()> {
    let (t, running) = start().await?;
    apply_widget(&t, "a", json!({"value": "v"})).await?;
    t.wait_ready("Widget", "a").await?;
    let deep = (0..110).fold(json!(1), |inner, _| json!({"a": inner}));
    t.patch("Widget", "a", json!({"spec": {"value": "edited", "deep": deep}})).await?;
    t.wait_message("Widget", "a", "Ready", "spec: it is nested deeper than hawser's limit of 100 levels").await?;
    assert_eq!(running.thing("a").as_deref(), Some("v"));

    t.delete("Widget", "a").await?;
    t.wait_gone("Widget", "a").await?;
    assert_eq!(running.thing("a"), None);
    Ok(())
}

#[tokio::test]
async fn a_status_that_the_server_cannot_store_loses_its_largest_field_and_is_not_tried_again() -> Result<()> {
    let t = bench().await?;
    let identity = t.plane.superuser(&format!("engine-{}", t.namespace()))?;
    let running = Running::start(identity.client().await?, every(200, confined_to(&t)), Default::default());
    apply_widget(&t, "a", json!({"value": "x".repeat(900_000)})).await?;
    t.wait_message("Widget", "a", "Ready", "with status.value this object would be larger").await?;
    t.wait_event("Widget", "a", "StatusTooLarge").await?;
    let audit = t.plane.audit(identity.user())?;
    wait_passes(&running, "a", running.passes("a") + 2).await?;
    assert_eq!(audit.writes()?.iter().filter(|write| write.target.resource == "widgets").count(), 0);

    apply_widget(&t, "a", json!({"value": "small"})).await?;
    assert!(condition(&wait_value(&t, "a", "small").await?, "Ready").message.is_empty());
    Ok(())
}

#[tokio::test]
async fn large_objects_are_listed_in_pages_of_few() -> Result<()> {
    let (t, limits) = (bench().await?, Arc::new(Mutex::new(Vec::new())));
    for index in 0..18 {
        apply_widget(&t, &format!("w-{index}"), json!({"padding": "x".repeat(1_000_000)})).await?;
    }
    let noted = limits.clone();
    let kubeconfig = front(&t, move |request| {
        let query = request.uri.query().filter(|_| request.uri.path().ends_with("/widgets")).unwrap_or_default();
        noted.lock().extend(query.split('&').find_map(|pair| pair.strip_prefix("limit=")).map(str::to_owned));
        std::future::ready(None)
    });
    let running = Running::start(client_of(&kubeconfig.await?)?, confined_to(&t), Default::default());
    eventually("all are served", async || Ok(running.cloud.lock().passes.len() == 18)).await?;
    assert_eq!(limits.lock()[..4], ["100", "6", "2", "2"]);
    Ok(())
}
