//! The Secrets that receive connection details.

use super::scene::*;

const CONNECTION_TYPE: &str = "connection.crossplane.io/v1alpha1";

fn detail(kind: &str, name: &str, path: &str, key: &str) -> Value {
    at(kind, name, json!({"fieldPath": path, "toConnectionSecretKey": key}))
}

fn writing_to(name: &str, details: Value) -> Value {
    json!({"connectionDetails": details, "writeConnectionSecretToRef": {"namespace": "$NS", "name": name}})
}

#[tokio::test]
async fn details_are_published_whole_and_follow_their_sources() -> Result<()> {
    let t = start(hawser("object").resync("200ms")).await?;
    let own = detail("ConfigMap", "a", "data.key", "own");
    let details =
        json!([detail("ConfigMap", "a", "kind", "own"), own, detail("Secret", "login", "data.password", "password")]);
    let missing = "observe failed: cannot get connection details: Secret $NS/login does not exist";
    t.refused("a", writing_to("out", details), missing).await?;
    assert!(t.lacks("Secret", "out").await? && !t.lacks("ConfigMap", "a").await?);

    for password in ["first", "second"] {
        t.put(secret("login", json!({"password": password}))).await?;
        t.wait_value("Secret", "out", "password", password).await?;
    }
    let (ready, written) = (t.wait_condition(OBJECT, "$NS-a", "Synced", "True").await?, t.get("Secret", "out").await?);
    let owner = &written["metadata"]["ownerReferences"][0];
    assert_eq!(
        (&written["type"], &owner["uid"], &owner["controller"]),
        (&json!(CONNECTION_TYPE), &json!(uid(&ready)), &json!(true))
    );

    t.settle("a", writing_to("out", json!([own]))).await?;
    assert_eq!(json!(t.secret("out").await?), json!({"own": "value"}));
    t.settle("empty", writing_to("empty", json!([]))).await?;
    assert!(t.secret("empty").await?.is_empty());
    t.stays_quiet().await?;

    t.refused("a", writing_to("out", json!([detail("Secret", "vanished", "data.k", "k")])), "vanished").await?;
    t.remove("a").await?;
    t.wait_gone("Secret", "out").await
}

#[tokio::test]
async fn a_secret_that_belongs_to_others_is_refused() -> Result<()> {
    let t = start(hawser("object")).await?;
    t.put(secret("plain", json!({"theirs": "1"}))).await?;
    t.refused("a", writing_to("plain", json!([])), "is not of the type").await?;
    t.wait_event(OBJECT, "$NS-a", "CannotPublishConnectionDetails").await?;
    assert_eq!(t.secret("plain").await?["theirs"], "1");

    t.put(local("v1/Secret", "ownerless", json!({"type": CONNECTION_TYPE}))).await?;
    t.settle("b", writing_to("ownerless", json!([]))).await?;
    t.refused("c", writing_to("ownerless", json!([])), "belongs to Object $NS-b").await.map(drop)
}

const STORE_CONFIGS: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: storeconfigs.secrets.crossplane.io}
spec:
  group: secrets.crossplane.io
  scope: Cluster
  names: {kind: StoreConfig, plural: storeconfigs}
  versions:
  - {name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
";

#[tokio::test]
async fn details_are_published_to_a_store_and_go_with_the_object() -> Result<()> {
    let t = start(hawser("object").resync("200ms").flags(&["--default-store-namespace=$NS"])).await?;
    let publishing = |name: &str, more| {
        let to = merged(json!({"name": name}), more);
        json!({"connectionDetails": [detail("ConfigMap", name, "data.key", "k")], "publishConnectionDetailsTo": to})
    };
    let metadata = json!({"metadata": {"labels": {"l": "1"}, "annotations": {"a": "2"}, "type": "Opaque"}});
    let ready = t.settle("a", publishing("a", metadata)).await?;
    let published = t.get("Secret", "a").await?;
    assert_eq!(published["metadata"]["labels"], json!({"l": "1", "secret.crossplane.io/owner-uid": uid(&ready)}));
    assert_eq!((&published["metadata"]["annotations"]["a"], &published["type"]), (&json!("2"), &json!("Opaque")));
    assert_eq!(t.secret("a").await?["k"], "value");

    t.put(secret("foreign", json!({"theirs": "1"}))).await?;
    let both = merged(writing_to("still-written", json!([])), publishing("foreign", json!({})));
    t.refused("foreign", both, "was not published by this Object").await?;
    assert_eq!(t.secret("still-written").await?["k"], "value");
    t.settle(
        "optional",
        publishing("optional", json!({"configRef": {"name": "absent", "policy": {"resolution": "Optional"}}})),
    )
    .await?;
    t.refused("stored", publishing("stored", json!({"configRef": {"name": "$NS"}})), "StoreConfig $NS does not exist")
        .await?;

    t.refused("lost", publishing("lost", json!({"configRef": {"name": "absent"}})), "absent does not exist").await?;
    t.remove("lost").await?;

    let elsewhere = t.in_namespace("$NS-store").await?;
    t.apply(STORE_CONFIGS).await?;
    let store = |spec| resource("secrets.crossplane.io/v1alpha1/StoreConfig", "$NS", json!({"spec": spec}));
    t.put(store(json!({"type": "Vault", "defaultScope": "x"}))).await?;
    t.wait_message(OBJECT, "$NS-stored", "Synced", "has the type Vault").await?;
    t.put(secret("store", json!({"value": t.plane.admin().kubeconfig()}))).await?;
    t.put(store(json!({"defaultScope": "$NS-store", "kubernetes": {"auth": from_secret("store")}}))).await?;
    elsewhere.wait_value("Secret", "stored", "k", "value").await?;
    t.stays_quiet().await?;

    t.put(secret("store", json!({"value": "broken"}))).await?;
    t.delete(OBJECT, "$NS-stored").await?;
    t.wait_event(OBJECT, "$NS-stored", "CannotUnpublishConnectionDetails").await?;
    t.put(secret("store", json!({"value": t.plane.admin().kubeconfig()}))).await?;
    t.wait_gone(OBJECT, "$NS-stored").await?;
    for name in ["a", "foreign"] {
        t.remove(name).await?;
    }
    assert!(t.lacks("Secret", "a").await? && elsewhere.lacks("Secret", "stored").await?);
    assert_eq!(t.secret("foreign").await?["theirs"], "1");
    Ok(())
}
