//! What resources that are none of an operator's business add to its memory.

use anyhow::Result;
use serde_json::{Value, json};

use super::contender::Contender;
use super::measure::{Figures, Measure};
use super::process::resident_mib;
use super::traffic::Traffic;
use super::workload::{OBJECT, create_all, name, object};
use crate::Lineup;
use crate::peers::ProviderKubernetes;
use crate::stage::Stage;

const KINDS: [&str; 2] = ["ConfigMap", "Secret"];
const OF_EACH_KIND: usize = 10_000;
const CRDS: usize = 1000;
const CRD_GROUPS: usize = 50;

pub async fn run(lineup: &Lineup, contender: Contender) -> Result<Figures> {
    let stage = Stage::<ProviderKubernetes>::start(lineup).await?;
    // With a target of each kind, hawser has reason to watch both.
    stage.cluster.in_namespace(super::workload::NAMESPACE).await?;
    let objects = KINDS.map(|kind| object(&kind.to_lowercase(), json!({ "apiVersion": "v1", "kind": kind })));
    create_all(&stage.cluster.within(OBJECT).await?, objects.into_iter()).await?;
    let bare = memory_from_start(&stage, contender).await?;

    let others = stage.cluster.in_namespace("others").await?;
    for kind in KINDS {
        create_all(&others.within(&format!("v1/{kind}")).await?, (0..OF_EACH_KIND).map(|it| data(kind, it))).await?;
    }
    let (lived_through, restarted) = memory_now_and_after_restart(&stage, contender).await?;
    let mut figures = vec![(Measure::MemoryForSecrets, lived_through.max(restarted) - bare)];

    let crds = stage.cluster.within("apiextensions.k8s.io/v1/CustomResourceDefinition").await?;
    create_all(&crds, (0..CRDS).map(crd)).await?;
    let with_crds = memory_now_and_after_restart(&stage, contender).await?;
    figures.push((Measure::MemoryForCrds, with_crds.0.max(with_crds.1) - restarted));
    Ok(figures)
}

async fn memory_now_and_after_restart(stage: &Stage<ProviderKubernetes>, contender: Contender) -> Result<(f64, f64)> {
    Traffic::from_now(stage, contender)?.until_quiet().await?;
    let now = resident_mib(contender.process_id(stage)?)?;
    contender.stop(stage).await?;
    Ok((now, memory_from_start(stage, contender).await?))
}

async fn memory_from_start(stage: &Stage<ProviderKubernetes>, contender: Contender) -> Result<f64> {
    let mut traffic = Traffic::from_now(stage, contender)?;
    contender.start(stage)?;
    traffic.until_each_is_read(KINDS.len(), 1).await?;
    traffic.until_quiet().await?;
    for kind in KINDS {
        stage.cluster.wait_ready(OBJECT, &kind.to_lowercase()).await?;
    }
    resident_mib(contender.process_id(stage)?)
}

fn data(kind: &str, number: usize) -> Value {
    // Valid as text and as base64.
    json!({ "apiVersion": "v1", "kind": kind, "metadata": { "name": name(number) }, "data": { "key": "A".repeat(1024) } })
}

fn crd(number: usize) -> Value {
    let (plural, group) = (format!("things{number}"), format!("group{}.example.com", number % CRD_GROUPS));
    let field =
        |number| (format!("field{number}"), json!({ "type": "string", "description": "A setting. ".repeat(10) }));
    let spec = json!({ "type": "object", "properties": serde_json::Map::from_iter((0..20).map(field)) });
    let schema = json!({ "openAPIV3Schema": { "type": "object", "properties": { "spec": spec } } });
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": { "name": format!("{plural}.{group}") },
        "spec": {
            "group": group,
            "names": { "kind": format!("Thing{number}"), "plural": plural },
            "scope": "Namespaced",
            "versions": [{ "name": "v1", "served": true, "storage": true, "schema": schema }],
        },
    })
}
