//! The least that any operator must send for a new Object: five writes, with no read and no watch.

use anyhow::Result;
use hawser_sandbox::Cluster;
use kube::api::{Patch, PatchParams, PostParams};
use serde_json::{Value, json};

use super::measure::{Figures, Measure};
use super::objects::{MANY, THOUSAND};
use super::workload::{FINALIZER, OBJECT, USAGE, Workload, concurrently, config_map_object};
use crate::Lineup;
use crate::stage::Stage;

/// Nothing reads the times that the floor writes.
const SOME_TIME: &str = "2026-01-01T00:00:00Z";

pub async fn thousand(lineup: &Lineup) -> Result<Figures> {
    run(lineup, THOUSAND, Measure::WallTime, Measure::ControlPlaneTime).await
}

pub async fn ten_thousand(lineup: &Lineup) -> Result<Figures> {
    run(lineup, MANY, Measure::WallTimeOfMany, Measure::ControlPlaneTimeOfMany).await
}

async fn run(lineup: &Lineup, count: usize, wall_time: Measure, control_plane_time: Measure) -> Result<Figures> {
    let stage = Stage::start(lineup).await?;
    let workload = Workload::store(&stage, count, config_map_object).await?;
    let cluster = workload.cluster.acting_as(&stage.peer_identity).await?;
    let objects = cluster.list(OBJECT).await?;
    let times =
        workload.time(&stage, concurrently(objects.iter(), async |object| serve(&cluster, object).await)).await?;
    workload.verify().await?;
    Ok(vec![(wall_time, times.wall), (control_plane_time, times.control_plane)])
}

async fn serve(cluster: &Cluster, object: &Value) -> Result<()> {
    let (name, uid) = (object["metadata"]["name"].as_str().unwrap_or_default(), &object["metadata"]["uid"]);
    let reference = json!({ "apiVersion": object["apiVersion"], "kind": "Object", "name": name, "uid": uid });
    let (objects, plain) = (cluster.within(OBJECT).await?, PatchParams::default());
    let create = async |api: kube::Api<_>, resource| -> Result<()> {
        api.create(&PostParams::default(), &serde_json::from_value(resource)?).await?;
        Ok(())
    };

    let metadata = json!({ "finalizers": [FINALIZER], "annotations": { "crossplane.io/external-name": name } });
    objects.patch(name, &plain, &Patch::Merge(json!({ "metadata": metadata }))).await?;

    let mut owner = reference.clone();
    owner["controller"] = true.into();
    let usage = json!({
        "apiVersion": "kubernetes.crossplane.io/v1alpha1",
        "kind": "ProviderConfigUsage",
        "metadata": { "name": uid, "labels": { "crossplane.io/provider-config": "default" }, "ownerReferences": [owner] },
        "providerConfigRef": { "name": "default" },
        "resourceRef": reference,
    });
    create(cluster.within(USAGE).await?, usage).await?;

    let manager = PatchParams::apply(&format!("provider-kubernetes/{name}")).force();
    let manifest = Patch::Apply(&object["spec"]["forProvider"]["manifest"]);
    let target = cluster.within("v1/ConfigMap").await?.patch(name, &manager, &manifest).await?;

    let event = json!({
        "apiVersion": "v1",
        "kind": "Event",
        "metadata": { "name": uid },
        "involvedObject": reference,
        "type": "Normal",
        "reason": "CreatedExternalResource",
    });
    // The events of a cluster-scoped object belong in this namespace.
    let events = kube::Api::namespaced_with(cluster.client(), "default", &event_resource());
    create(events, event).await?;

    let condition = |type_, reason| json!({ "type": type_, "status": "True", "reason": reason, "lastTransitionTime": SOME_TIME, "observedGeneration": 1 });
    let conditions = [condition("Ready", "Available"), condition("Synced", "ReconcileSuccess")];
    let status = json!({ "status": { "conditions": conditions, "atProvider": { "manifest": target } } });
    objects.patch_status(name, &plain, &Patch::Merge(status)).await?;
    Ok(())
}

fn event_resource() -> kube::api::ApiResource {
    kube::api::ApiResource::from_gvk(&kube::api::GroupVersionKind::gvk("", "v1", "Event"))
}
