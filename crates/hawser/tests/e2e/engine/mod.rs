//! What the engine promises to every kind.

mod crd_lifecycle;
mod isolation;
mod subscriptions;
mod widget;
mod writes;

use std::time::Duration;

use hawser_engine::Settings;
use widget::Running;

use crate::support::*;

/// A namespace on the shared control plane, with the Widget CRD and no hawser process.
async fn bench() -> Result<Test> {
    let t = hawser("field-export").resync("200ms").stopped().start().await?;
    t.apply(&widget::crd(true)).await?;
    Ok(t)
}

fn confined_to(t: &Test) -> Settings {
    Settings { watch_namespace: Some(t.namespace().to_owned()), ..Settings::default() }
}

async fn start() -> Result<(Test, Running)> {
    let t = bench().await?;
    let running = Running::start(t.client(), confined_to(&t), Default::default());
    Ok((t, running))
}

fn every(period_ms: u64, settings: Settings) -> Settings {
    Settings { resync_interval: Some(Duration::from_millis(period_ms)), ..settings }
}

async fn apply_widget(t: &Cluster, name: &str, spec: Value) -> Result<()> {
    let widget = json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": name}, "spec": spec});
    t.apply_object(widget).await.map(drop)
}

async fn apply_value(t: &Cluster, config_map: &str, value: &str) -> Result<()> {
    let metadata = json!({"name": config_map});
    t.apply_object(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"value": value}}))
        .await
        .map(drop)
}

async fn wait_value(t: &Cluster, name: &str, value: &str) -> Result<Value> {
    t.wait_for("Widget", name, |widget| widget["status"]["value"] == value).await
}

async fn wait_passes(running: &Running, name: &str, count: usize) -> Result<()> {
    eventually("there were more passes", async || Ok(running.passes(name) >= count)).await
}
