//! Objects of both scopes, as the peer applies them and as its older mode patches them.

use anyhow::Result;
use hawser_sandbox::{Cluster, condition};
use serde_json::{Value, json};

use super::set::path;
use super::witness::BY_THE_SERVER;
use super::{Disturbance, Mode, Trial};
use crate::peers::ProviderKubernetes;
use crate::stage::Stage;

const OBJECT: &str = "kubernetes.crossplane.io/v1alpha2/Object";
const NAMESPACED_OBJECT: &str = "kubernetes.m.crossplane.io/v1alpha1/Object";
const DEPLOYMENT: &str = "apps/v1/Deployment";
const WIDGET: &str = "example.org/v1/Widget";

impl Trial for ProviderKubernetes {
    const KINDS: &[&str] = &[
        OBJECT,
        NAMESPACED_OBJECT,
        "kubernetes.crossplane.io/v1alpha1/ProviderConfig",
        "kubernetes.m.crossplane.io/v1alpha1/ProviderConfig",
        "kubernetes.m.crossplane.io/v1alpha1/ClusterProviderConfig",
    ];
    const TARGETS: &[&str] = &[
        DEPLOYMENT,
        WIDGET,
        "scheduling.k8s.io/v1/PriorityClass",
        "kubernetes.crossplane.io/v1alpha1/ProviderConfigUsage",
        "kubernetes.m.crossplane.io/v1alpha1/ProviderConfigUsage",
    ];
    const KEPT: &[&str] = &["v1/ConfigMap trial/orphan", "v1/ConfigMap trial/observed", "v1/ConfigMap trial/adopted"];
    const MODES: &[Mode] = &[
        Mode { name: "apply", ..Mode::DEFAULT },
        Mode { name: "patch", flags: &["--no-enable-server-side-apply"], ..Mode::DEFAULT },
    ];

    async fn prepare_set(stage: &Stage<Self>, set: &Cluster) -> Result<()> {
        // The same cluster, reached as another would be.
        let value = stage.plane.admin().kubeconfig();
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "kubeconfig"}, "stringData": {"value": value}});
        set.apply_object(secret).await?;
        set.apply(include_str!("provider_kubernetes/given.yaml")).await
    }

    async fn create(_stage: &Stage<Self>, set: &Cluster) -> Result<()> {
        set.apply(include_str!("provider_kubernetes/objects.yaml")).await?;
        for (widget, object) in [("derived", "widget"), ("all-true", "all-true")] {
            set.wait_exists(WIDGET, widget).await?;
            let conditions = json!([{"type": "Ready", "status": "True"}]);
            set.patch_status(WIDGET, widget, json!({"status": {"conditions": conditions}})).await?;
            wake(set, object).await?;
        }
        Ok(())
    }

    async fn edit(stage: &Stage<Self>, set: &Cluster) -> Result<()> {
        let is_hawser = stage.hawser.process_id().is_ok();
        let keys = json!({"kept": "edited", "dropped": null});
        let mut edits = vec![
            (OBJECT, "plain", "ConfigMap", "data"),
            (OBJECT, "pinned", "ConfigMap", "data"),
            (NAMESPACED_OBJECT, "tenant", "ConfigMap", "data"),
        ];
        // The peer does not notice an edit of `stringData`, and in its older mode removes no key.
        edits.extend(is_hawser.then_some((OBJECT, "string-data", "Secret", "stringData")));
        for (kind, name, target, field) in edits {
            set.patch(kind, name, manifest(json!({field: keys}))).await?;
            set.wait_value(target, name, "kept", "edited").await?;
            set.wait_for(target, name, |target| !is_hawser || target["data"]["dropped"].is_null()).await?;
        }
        set.patch(OBJECT, "data", manifest(json!({"data": {"password": "bmV3"}}))).await?;
        set.wait_value("Secret", "data", "password", "new").await?;
        wake(set, "data").await?;
        set.wait_value("Secret", "connection", "password", "new").await?;
        let containers = json!([{"name": "web", "image": "web:2"}]);
        set.patch(OBJECT, "deployment", manifest(json!({"spec": {"template": {"spec": {"containers": containers}}}})))
            .await?;
        set.wait_for(DEPLOYMENT, "web", |web| {
            let containers = &web["spec"]["template"]["spec"]["containers"];
            containers[0]["image"] == "web:2" && containers[0]["env"].is_null() && containers[1].is_null()
        })
        .await?;
        set.patch(OBJECT, "priority", json!({"spec": {"providerConfigRef": {"name": "remote"}}})).await?;
        // The peer would never take its finalizer off the referent.
        if is_hawser {
            set.patch(OBJECT, "from-secret", json!({"spec": {"references": null}})).await?;
            set.wait_for("Secret", "vault", |vault| vault["metadata"]["finalizers"].is_null()).await?;
        }
        Ok(())
    }

    async fn prepare_hand_back(stage: &Stage<Self>) -> Result<()> {
        // The peer deletes the target that the spec names, where it expects to have saved its patches.
        let name = &stage.cluster.get(OBJECT, "named").await?["status"]["atProvider"]["manifest"]["metadata"]["name"];
        stage.cluster.patch(OBJECT, "named", manifest(json!({"metadata": {"name": name}}))).await?;
        // It would keep hawser's last `observedGeneration` for good.
        for kind in [OBJECT, NAMESPACED_OBJECT] {
            for object in stage.cluster.list_everywhere(kind).await? {
                stage
                    .cluster
                    .patch_status(kind, &path(&object), json!({"status": {"observedGeneration": null}}))
                    .await?;
            }
        }
        Ok(())
    }

    fn announced(disturbance: &Disturbance) -> Option<&'static str> {
        let Disturbance::Target { name, fields } = disturbance else { return None };
        let is_referent = ["v1/ConfigMap trial/pinned", "v1/ConfigMap trial/settings"].contains(&name.as_str());
        (is_referent && are_only(fields, &["metadata.finalizers"]))
            .then_some("it restores a finalizer that the peer lost")
    }

    fn excuse(disturbance: &Disturbance, mode: &Mode) -> Option<&'static str> {
        let Disturbance::Target { name, fields } = disturbance else { return None };
        let only = |allowed| are_only(fields, allowed);
        match (mode.name, name.as_str()) {
            (_, "v1/Secret trial/connection") => only(&["data.entry", "data.selector", "metadata.ownerReferences"])
                .then_some("it prints maps in Go's notation, and sets blockOwnerDeletion"),
            ("patch", "v1/Secret trial/tenant-connection") => {
                only(&["metadata.ownerReferences"]).then_some("it sets blockOwnerDeletion")
            }
            ("patch", _) => only(&["metadata.annotations", "metadata.generation"])
                .then_some("its older mode records the manifest on each target"),
            (_, "v1/Secret trial/string-data" | "v1/Secret trial/mixed-data" | "v1/Secret trial/tenant-remote") => {
                only(&[]).then_some("it owns stringData where hawser owns data")
            }
            (_, "v1/ConfigMap trial/pinned") => {
                only(&["metadata.finalizers"]).then_some("it drops its own finalizer from a target that is a referent")
            }
            _ => None,
        }
    }

    /// The peer gives a config no condition, and tells the generation only in an Object's `Synced`.
    fn is_ready(object: &Value) -> bool {
        let (ready, synced) = (condition(object, "Ready"), condition(object, "Synced"));
        match object["kind"].as_str() {
            Some("Object") => {
                let generation = object["metadata"]["generation"].as_i64();
                let for_gitops = object["status"]["observedGeneration"].as_i64().or(generation);
                let is_current = synced.observed_generation == generation && for_gitops == generation;
                ready.status == "True" && synced.status == "True" && is_current
            }
            _ => ready.status != "False" && object["metadata"]["finalizers"].is_array(),
        }
    }
}

fn manifest(changes: Value) -> Value {
    json!({"spec": {"forProvider": {"manifest": changes}}})
}

fn are_only(fields: &[String], allowed: &[&str]) -> bool {
    fields.iter().all(|field| allowed.iter().chain(&BY_THE_SERVER).any(|it| it == field))
}

/// The peer would look again only at its next poll.
async fn wake(set: &Cluster, object: &str) -> Result<()> {
    set.patch(OBJECT, object, json!({"metadata": {"labels": {"example.org/woken": "yes"}}})).await.map(drop)
}
