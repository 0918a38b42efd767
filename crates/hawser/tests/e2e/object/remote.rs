//! Targets in a second, real cluster.

use tokio::net::TcpListener;

use super::scene::*;

#[tokio::test]
async fn a_target_lives_in_another_cluster_and_its_references_at_home() -> Result<()> {
    let t = start(hawser("object")).await?;
    let plane = ControlPlane::start(&Crds::None).await?;
    let there = Cluster::connect(plane.admin()).await?.in_namespace(t.namespace()).await?;
    add_config(&t, "remote", plane.superuser("first")?.kubeconfig(), Value::Null).await?;
    t.put(config_map("source", json!({"key": "from home"}))).await?;
    let spec = json!({
        "references": [patch_from("ConfigMap", "source", "data.key", "data.key")],
        "connectionDetails": [at("ConfigMap", "a", json!({"fieldPath": "metadata.uid", "toConnectionSecretKey": "uid"}))],
        "writeConnectionSecretToRef": {"namespace": "$NS", "name": "out"},
    });
    let audit = plane.audit("first")?;
    t.settle("a", merged(spec, through("remote"))).await?;
    assert_eq!(t.secret("out").await?["uid"], uid(&there.get("ConfigMap", "a").await?));
    assert!(t.lacks("ConfigMap", "a").await? && there.lacks("Secret", "out").await?);
    there.patch("ConfigMap", "a", json!({"data": {"key": "tampered"}})).await?;
    there.wait_value("ConfigMap", "a", "key", "from home").await?;

    // Objects with the same credentials share one discovery and one watch.
    let shared = || anyhow::Ok(audit.requests()?.iter().filter(|it| it.uri == "/api/v1" || it.verb == "watch").count());
    let for_one = shared()?;
    for name in ["b", "c"] {
        t.settle(name, through("remote")).await?;
    }
    assert!(for_one >= 2 && shared()? == for_one, "{for_one}, then {}", shared()?);

    t.settle("moved", json!({})).await?;
    t.settle("moved", through("remote")).await?;
    t.wait_event(OBJECT, "$NS-moved", "TargetLeftBehind").await?;
    assert!(!t.lacks("ConfigMap", "moved").await? && !there.lacks("ConfigMap", "moved").await?);

    let audit = plane.audit("second")?;
    add_config(&t, "remote", plane.superuser("second")?.kubeconfig(), Value::Null).await?;
    eventually("the new credentials are in use", async || Ok(!audit.requests()?.is_empty())).await?;

    // A cluster that cannot be reached has not lost its targets.
    plane.stop_api_server();
    t.delete(OBJECT, "$NS-a").await?;
    t.wait_message(OBJECT, "$NS-a", "Synced", "could not be reached").await?;
    plane.restart_api_server().await?;
    t.wait_gone(OBJECT, "$NS-a").await?;
    assert!(there.lacks("ConfigMap", "a").await?);

    t.delete("Secret", "remote").await?;
    t.delete(OBJECT, "$NS-b").await?;
    let stranded = t.wait_reason(OBJECT, "$NS-b", "Ready", "Deleting").await?;
    assert!(
        condition(&stranded, "Synced").message.ends_with(&format!("Secret {}/remote does not exist", t.namespace()))
    );
    t.patch(OBJECT, "$NS-b", json!({"spec": {"deletionPolicy": "Orphan"}})).await?;
    t.wait_gone(OBJECT, "$NS-b").await?;
    assert!(!there.lacks("ConfigMap", "b").await?);
    Ok(())
}

#[tokio::test]
async fn a_proxy_that_finds_nothing_does_not_make_a_target_count_as_gone() -> Result<()> {
    let t = start(hawser("object")).await?;
    let direct = t.plane.admin().kubeconfig();
    add_config(&t, "remote", direct, Value::Null).await?;
    t.settle("a", through("remote")).await?;
    let misrouted = front(&t, |_| async { Some(StatusCode::NOT_FOUND) }).await?;
    add_config(&t, "remote", &misrouted, Value::Null).await?;
    t.delete(OBJECT, "$NS-a").await?;
    let waiting = t.wait_reason(OBJECT, "$NS-a", "Ready", "Deleting").await?;
    assert!(condition(&waiting, "Synced").message.contains("HTTP status 404"), "{waiting:#}");
    add_config(&t, "remote", direct, Value::Null).await?;
    t.wait_gone(OBJECT, "$NS-a").await?;
    assert!(t.lacks("ConfigMap", "a").await?);
    Ok(())
}

#[tokio::test]
async fn a_cluster_that_hangs_holds_up_no_other() -> Result<()> {
    let t = start(hawser("object")).await?;
    let silent = TcpListener::bind("127.0.0.1:0").await?;
    let server = format!("https://{}", silent.local_addr()?);
    add_config(&t, "silent", &kubeconfig(&t.plane, &server, Value::Null), Value::Null).await?;
    t.wait_ready(CONFIG, "$NS-silent").await?;
    for number in 0..20 {
        t.put(object(&format!("slow-{number}"), through("silent"))).await?;
    }
    let _first_connection = silent.accept().await?;
    t.settle("a", json!({})).await?;
    assert!(t.get(OBJECT, "$NS-slow-19").await?["status"]["conditions"].is_null(), "the slow ones are still queued");
    Ok(())
}
