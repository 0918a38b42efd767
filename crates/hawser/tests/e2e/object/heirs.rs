//! Objects that are renamed or moved: the new one is made, and then the old one is deleted.

use super::scene::*;
use crate::support::tenant::SHARED_INJECTED_IDENTITY;

fn keeping_shared(data: Value) -> Value {
    keeping(config_map("shared", data))
}

/// A namespaced Object called `heir`, which the test's hawser does not have to serve.
fn tenants_object(t: &Test, namespace: &str) -> Value {
    let config = json!({"providerConfigRef": {"kind": "ClusterProviderConfig", "name": t.namespace()}});
    let spec = merged(keeping(resource("v1/ConfigMap", "shared", json!({}))), config);
    let target = json!({"metadata": {"namespace": t.namespace()}, "data": {"key": "value"}});
    let fields = json!({"metadata": {"namespace": namespace}, "spec": merged(spec, keeping(target))});
    resource(NAMESPACED_OBJECT, "heir", fields)
}

#[tokio::test]
async fn a_renamed_object_inherits_the_target_its_fields_and_its_secrets() -> Result<()> {
    let t = start(hawser("object").flags(&["--default-store-namespace=$NS"])).await?;
    let outlets = json!({
        "connectionDetails": [at("ConfigMap", "shared", json!({"fieldPath": "data.key", "toConnectionSecretKey": "k"}))],
        "writeConnectionSecretToRef": {"namespace": "$NS", "name": "owned"},
        "publishConnectionDetailsTo": {"name": "published"},
    });
    let spec = |data| merged(keeping_shared(data), outlets.clone());
    let data = json!({"key": "value", "extra": "1"});
    t.settle("old", spec(data.clone())).await?;
    let mut made = Vec::new();
    for (kind, name) in [("ConfigMap", "shared"), ("Secret", "owned"), ("Secret", "published")] {
        made.push((kind, name, t.get(kind, name).await?));
    }

    let heir = t.refused("new", spec(data), "belongs to Object $NS-old").await?;
    t.remove("old").await?;
    t.wait_condition(OBJECT, "$NS-new", "Synced", "True").await?;
    for (kind, name, before) in &made {
        assert_eq!(uid(&t.get(kind, name).await?), uid(before), "{kind} {name}");
    }
    assert_eq!(t.get("Secret", "owned").await?["metadata"]["ownerReferences"][0]["uid"], uid(&heir));

    t.put(object("new", spec(json!({"key": "value"})))).await?;
    t.wait_for("ConfigMap", "shared", |it| it["data"] == json!({"key": "value"})).await?;
    t.remove("new").await?;
    assert!(t.lacks("ConfigMap", "shared").await? && t.lacks("Secret", "published").await?);
    Ok(())
}

#[tokio::test]
async fn an_object_that_only_patches_is_no_heir() -> Result<()> {
    let t = start(hawser("object")).await?;
    t.settle("maker", keeping_shared(json!({"a": "1"}))).await?;
    let patching = json!({"managementPolicies": ["Observe", "Update"]});
    t.settle("patcher", merged(keeping_shared(json!({"b": "2"})), patching)).await?;
    t.remove("maker").await?;
    assert!(t.lacks("ConfigMap", "shared").await?);
    Ok(())
}

#[tokio::test]
async fn a_deletion_waits_to_learn_whether_another_config_leads_to_the_same_cluster() -> Result<()> {
    let t = start(hawser("object")).await?;
    let spec = keeping_shared(json!({"key": "value"}));
    t.settle("old", spec.clone()).await?;
    let before = t.get("ConfigMap", "shared").await?;
    t.refused("new", merged(spec, through("late")), "does not exist").await?;
    t.delete(OBJECT, "$NS-old").await?;
    t.wait_message(OBJECT, "$NS-old", "Synced", "cannot tell whether Object $NS-new").await?;

    add_config(&t, "late", t.plane.admin().kubeconfig(), Value::Null).await?;
    t.wait_gone(OBJECT, "$NS-old").await?;
    t.wait_ready(OBJECT, "$NS-new").await?;
    assert_eq!(uid(&t.get("ConfigMap", "shared").await?), uid(&before));
    Ok(())
}

#[tokio::test]
async fn an_object_in_another_cluster_is_no_heir_and_holds_up_nothing() -> Result<()> {
    let t = start(hawser("object")).await?;
    let plane = ControlPlane::start(&Crds::None).await?;
    let there = Cluster::connect(plane.admin()).await?.in_namespace(t.namespace()).await?;
    add_config(&t, "remote", plane.admin().kubeconfig(), Value::Null).await?;
    let spec = keeping_shared(json!({"key": "value"}));
    t.settle("here", spec.clone()).await?;
    t.settle("there", merged(spec, through("remote"))).await?;
    plane.stop_api_server();
    t.remove("here").await?;
    plane.restart_api_server().await?;
    assert!(t.lacks("ConfigMap", "shared").await? && !there.lacks("ConfigMap", "shared").await?);
    Ok(())
}

#[tokio::test]
async fn a_namespaced_object_inherits_only_what_it_may_create() -> Result<()> {
    let t = start(hawser("object")).await?;
    t.apply(SHARED_INJECTED_IDENTITY).await?;
    let stranger = t.in_namespace("$NS-other").await?;
    stranger.put(tenants_object(&t, stranger.namespace())).await?;
    let spec = keeping_shared(json!({"key": "value"}));
    t.settle("first", spec.clone()).await?;
    t.remove("first").await?;
    assert!(t.lacks("ConfigMap", "shared").await?);

    t.put(tenants_object(&t, t.namespace())).await?;
    t.settle("second", spec).await?;
    let before = t.get("ConfigMap", "shared").await?;
    t.remove("second").await?;
    assert_eq!(uid(&t.get("ConfigMap", "shared").await?), uid(&before));
    Ok(())
}
