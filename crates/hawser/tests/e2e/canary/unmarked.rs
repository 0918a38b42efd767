//! The kinds whose operator is kept away by something other than an annotation.

use super::{CANARY, annotate};
use crate::field_export::scene as exports;
use crate::object::scene::*;
use crate::service_attachment::scene as google;
use crate::vpc_endpoint::{acceptance, scene as aws};

fn chosen(manifest: Value) -> Value {
    merged(manifest, json!({"metadata": {"annotations": {CANARY: "true"}}}))
}

#[tokio::test]
async fn an_attachment_is_a_canary_only_while_config_connector_is_paused() -> Result<()> {
    let t = google::Scene::of(google::setup().private().env("HAWSER_CANARY", "true")).await?;
    t.apply(&google::stand_in_crd("ConfigConnector", "core", "Cluster")).await?;
    t.declare("other", json!({})).await?;
    t.declare("chosen", json!({"metadata": {"annotations": {CANARY: "true"}}})).await?;
    assert!(t.wait_event(google::KIND, "chosen", "CanaryRefused").await?.message.unwrap().contains("actuationMode"));
    assert!(t.google().requests().is_empty());

    let (kind, name) =
        ("core.cnrm.cloud.google.com/v1beta1/ConfigConnector", "configconnector.core.cnrm.cloud.google.com");
    t.put(resource(kind, name, json!({"spec": {"mode": "cluster", "actuationMode": "Paused"}}))).await?;
    t.wait_ready(google::KIND, "chosen").await?;
    assert_eq!(finalizers(&t.get(google::KIND, "other").await?), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn an_export_is_served_for_as_long_as_it_is_annotated() -> Result<()> {
    let t = exports::start(exports::with_widgets().resync("200ms").env("HAWSER_CANARY", "true")).await?;
    exports::export("host", ".spec.host").apply(&t).await?;
    t.put(chosen(exports::export("port", ".spec.port").manifest())).await?;
    t.wait_ready(exports::EXPORT, "port").await?;
    assert_eq!(t.get("ConfigMap", "app").await?["data"], json!({"port": "5432"}));

    // One watch brings both edits, so the second one's effect shows that the first is known.
    annotate(&t, exports::EXPORT, "port", json!({CANARY: null})).await?;
    annotate(&t, exports::EXPORT, "host", json!({CANARY: "true"})).await?;
    t.wait_ready(exports::EXPORT, "host").await?;
    t.patch("Widget", "db", json!({"spec": {"host": "new.example.com", "port": 1}})).await?;
    t.wait_value("ConfigMap", "app", "host", "new.example.com").await?;
    t.stays_quiet().await?;
    assert_eq!(t.config_map("app").await?["port"], "5432");
    Ok(())
}

#[tokio::test]
async fn only_the_annotated_endpoint_and_acceptance_reach_aws() -> Result<()> {
    let s = aws::Scene::start(aws::setup().env("HAWSER_CANARY", "true")).await?;
    let waiting = acceptance::Provider::own(&s).connect(&s.provider).await?;
    s.apply(&acceptance::manifest(json!({"alwaysAccept": true}))).await?;
    s.create("other", json!({})).await?;
    s.put(chosen(s.manifest("db", json!({})))).await?;
    let status = s.ready("db").await?;
    assert_eq!(status["vpcEndpointId"], s.endpoint().await?.id);
    s.remove_all(&["db", "other"]).await?;

    assert_eq!(s.calls("DescribeVpcEndpointConnections"), 0);
    annotate(&s, "VpcEndpointAcceptance", "orders", json!({CANARY: "true"})).await?;
    acceptance::accepted(&s, &waiting).await
}
