use super::scene::*;

async fn configure(t: &Scene, kind: &str, spec: Value) -> Result<()> {
    let name = format!("{}.core.cnrm.cloud.google.com", kind.to_lowercase());
    let api_version = "core.cnrm.cloud.google.com/v1beta1";
    t.apply_object(json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})).await?;
    Ok(())
}

/// A new object gets its finalizers and nothing else.
async fn assert_paused(t: &Scene, name: &str) -> Result<()> {
    t.google().clear_requests();
    t.declare(name, json!({})).await?;
    t.wait_for(KIND, name, |object| object["metadata"]["finalizers"] == json!(FINALIZERS)).await?;
    // The pass that set the finalizers may show as both counted and running, and then one more proves nothing.
    let provoke_two_passes = async || {
        t.touch(KIND, name).await?;
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        t.touch(KIND, name).await
    };
    t.stays_quiet_despite(provoke_two_passes).await?;
    assert_eq!(t.get(KIND, name).await?["status"]["conditions"], Value::Null);
    assert!(t.google().requests().iter().all(|request| request.attachment.as_deref() != Some(name)));
    Ok(())
}

#[tokio::test]
async fn config_connectors_pause_stops_every_call_and_the_namespace_has_the_last_word() -> Result<()> {
    let t = Scene::of(setup().private().resync("200ms")).await?;
    t.apply(&stand_in_crd("ConfigConnector", "core", "Cluster")).await?;
    t.apply(&stand_in_crd("ConfigConnectorContext", "core", "Namespaced")).await?;
    configure(&t, "ConfigConnectorContext", json!({"actuationMode": "Reconciling"})).await?;
    configure(&t, "ConfigConnector", json!({"mode": "cluster"})).await?;
    let ready = t.establish("old", json!({})).await?;

    configure(&t, "ConfigConnector", json!({"mode": "cluster", "actuationMode": "Paused"})).await?;
    t.delete(KIND, "old").await?;
    t.wait_for(KIND, "old", |object| object["metadata"]["finalizers"] == json!([FINALIZERS[1]])).await?;
    assert_paused(&t, "first").await?;
    assert!(t.google().requests().is_empty());
    assert_eq!(t.get(KIND, "old").await?["status"], ready["status"]);

    configure(&t, "ConfigConnector", json!({"mode": "namespaced", "actuationMode": "Paused"})).await?;
    t.wait_ready(KIND, "first").await?;
    t.wait_gone(KIND, "old").await?;

    configure(&t, "ConfigConnectorContext", json!({"actuationMode": "Paused"})).await?;
    configure(&t, "ConfigConnector", json!({"mode": "namespaced"})).await?;
    assert_paused(&t, "second").await
}
