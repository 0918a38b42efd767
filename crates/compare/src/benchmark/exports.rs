//! What 1,000 FieldExports cost, and how soon a change reaches the target of one.

use anyhow::{Result, ensure};
use hawser_sandbox::Cluster;
use serde_json::json;

use super::contender::Contender;
use super::latency;
use super::measure::{Figures, Measure};
use super::process::{processor_seconds, until_childless};
use super::traffic::Traffic;
use super::workload::{FIRST, KEY, NAMESPACE, concurrently, create_all, name};
use crate::Lineup;
use crate::peers::Ack;
use crate::stage::Stage;

const COUNT: usize = 1000;
const TOPIC: &str = "sns.services.k8s.aws/v1alpha1/Topic";
const EXPORT: &str = "services.k8s.aws/v1alpha1/FieldExport";

pub async fn with_paths(lineup: &Lineup, contender: Contender) -> Result<Figures> {
    let stage = Stage::<Ack>::start(lineup).await?;
    let cluster = stage.cluster.in_namespace(NAMESPACE).await?;
    store(&cluster, |_| ".status.owner".to_owned()).await?;
    let mut figures = vec![(Measure::ExportTime, seconds_to_export(&stage, &cluster, contender).await?)];

    let point_elsewhere = async |name: &str| {
        cluster.patch(EXPORT, name, json!({ "spec": { "from": { "path": ".status.topicARN" } } })).await.map(drop)
    };
    figures.push((Measure::ExportEdit, latency::p99(&stage, &cluster, COUNT, "2", point_elsewhere).await?));
    // The peer does not follow sources.
    if contender == Contender::Hawser {
        let change = async |name: &str| {
            cluster.patch_status(TOPIC, name, json!({ "status": { "topicARN": "3" } })).await.map(drop)
        };
        figures.push((Measure::Export, latency::p99(&stage, &cluster, COUNT, "3", change).await?));
    }
    Ok(figures)
}

/// Each export has a program of its own, so that nothing is gained by remembering one.
pub async fn with_programs(lineup: &Lineup) -> Result<Figures> {
    let stage = Stage::<Ack>::start(lineup).await?;
    let cluster = stage.cluster.in_namespace(NAMESPACE).await?;
    let program = |name: &str| {
        format!(r#".status | select(any(.conditions[]; .status == "True")) | .owner | ltrimstr("{name}/")"#)
    };
    store(&cluster, program).await?;
    Ok(vec![(Measure::ExportTimeWithJq, seconds_to_export(&stage, &cluster, Contender::Hawser).await?)])
}

/// Starts the contender, and returns its processor time once every target holds its value.
async fn seconds_to_export(stage: &Stage<Ack>, cluster: &Cluster, contender: Contender) -> Result<f64> {
    let mut traffic = Traffic::from_now(stage, contender)?;
    match contender {
        Contender::Hawser => contender.start(stage)?,
        // Spared the Topics, it has no more to do than hawser.
        Contender::Peer(tuning) => stage.start_peer_with(tuning, &["--reconcile-resources=Subscription"])?,
    }
    traffic.until_each_is_read(COUNT, 1).await?;
    traffic.until_quiet().await?;
    until_childless(contender.process_id(stage)?).await?;
    let targets = cluster.list("v1/ConfigMap").await?;
    let exported = targets.iter().filter(|target| target["data"][KEY] == FIRST).count();
    ensure!(exported == COUNT, "only {exported} of {COUNT} targets hold their value");
    processor_seconds(contender.process_id(stage)?)
}

/// Each export has a source and a target of its own, all three under one name.
async fn store(cluster: &Cluster, path: fn(&str) -> String) -> Result<()> {
    let resources = async |kind: &str, spec: &dyn Fn(&str) -> Option<serde_json::Value>| {
        let (api_version, bare_kind) = kind.rsplit_once('/').unwrap_or_default();
        let resource = |name: String| json!({ "apiVersion": api_version, "kind": bare_kind, "metadata": { "name": name }, "spec": spec(&name) });
        create_all(&cluster.within(kind).await?, (0..COUNT).map(name).map(resource)).await
    };
    resources("v1/ConfigMap", &|_| None).await?;
    resources(TOPIC, &|name| Some(json!({ "name": name }))).await?;
    let synced = json!([{ "type": "ACK.ResourceSynced", "status": "True" }]);
    let status = json!({ "status": { "conditions": synced, "owner": FIRST, "topicARN": "2" } });
    concurrently((0..COUNT).map(name), async |name| cluster.patch_status(TOPIC, &name, status.clone()).await.map(drop))
        .await?;
    resources(EXPORT, &|name| {
        let source = json!({ "group": "sns.services.k8s.aws", "kind": "Topic", "name": name });
        let to = json!({ "kind": "configmap", "name": name, "key": KEY });
        Some(json!({ "from": { "resource": source, "path": path(name) }, "to": to }))
    })
    .await
}
