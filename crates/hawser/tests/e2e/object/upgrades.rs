//! Other CRDs than ours, and no CRD at all.

use super::scene::*;

const CRD: &str = "apiextensions.k8s.io/v1/CustomResourceDefinition";
const OBJECTS: &str = "objects.kubernetes.crossplane.io";
const OLD_OBJECT: &str = "kubernetes.crossplane.io/v1alpha1/Object";

#[tokio::test]
async fn deleting_the_crds_keeps_all_that_was_made() -> Result<()> {
    let t = start(hawser("object").private()).await?;
    t.put(config_map("source", json!({}))).await?;
    let spec = json!({
        "references": [{"dependsOn": at("ConfigMap", "source", json!({}))}],
        "writeConnectionSecretToRef": {"namespace": "$NS", "name": "out"},
    });
    t.settle("a", spec).await?;
    t.settle("paused", depending_on(&["a"])).await?;
    t.patch(OBJECT, "$NS-paused", json!({"spec": {"managementPolicies": []}})).await?;
    for crd in ["providerconfigs.kubernetes.crossplane.io", "providerconfigusages.kubernetes.crossplane.io", OBJECTS] {
        t.delete(CRD, crd).await?;
        t.wait_gone(CRD, crd).await?;
    }
    assert!(!t.lacks("ConfigMap", "a").await? && !t.lacks("ConfigMap", "paused").await?);
    assert!(t.get("Secret", "out").await?["metadata"]["ownerReferences"].is_null());
    assert!(finalizers(&t.get("ConfigMap", "source").await?).is_empty());
    Ok(())
}

fn peer_crd(name: &str) -> Result<Value> {
    Ok(serde_saphyr::from_str(&reference_file(&format!("schemas/crossplane/{name}.yaml"))?)?)
}

/// Puts a chain through its life under whatever CRD is installed.
async fn exercise(t: &Test, kind: &str) -> Result<()> {
    let api_version = json!({"apiVersion": kind.trim_end_matches("/Object")});
    let secret = json!({"writeConnectionSecretToRef": {"namespace": "$NS", "name": kind.split('/').nth(1)}});
    for (name, spec) in [("a", secret), ("b", depending_on(&["a"]))] {
        t.put(merged(object(name, spec), api_version.clone())).await?;
        t.wait_ready(kind, &id(name)).await?;
    }
    t.patch("ConfigMap", "b", json!({"data": {"key": "tampered"}})).await?;
    t.wait_value("ConfigMap", "b", "key", "value").await?;
    t.stays_quiet().await?;
    for name in ["a", "b"] {
        t.delete(kind, &id(name)).await?;
    }
    t.wait_gone(kind, "$NS-a").await?;
    assert!(t.lacks("ConfigMap", "a").await? && t.lacks("ConfigMap", "b").await?);
    Ok(())
}

/// Replaces the Object CRD's versions, and waits until they are in force.
async fn install(t: &Test, crd: &Value, conversion: Value, admits: (&str, Value)) -> Result<()> {
    t.patch(CRD, OBJECTS, json!({"spec": {"versions": crd["spec"]["versions"], "conversion": conversion}})).await?;
    let probe =
        merged(object("probe", admits.1), json!({"apiVersion": admits.0.trim_end_matches("/Object")})).to_string();
    let dry_run = ["create", "--dry-run=server", "--filename=-"];
    eventually("the new schema is in force", async || Ok(t.kubectl(&dry_run, &probe).await?.status.success())).await
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn it_runs_on_the_peers_crds_and_observe_survives_the_upgrade() -> Result<()> {
    let files = ["objects.baseline", "providerconfigs.current", "providerconfigusages.current"];
    let crds = files.iter().map(|file| Ok(peer_crd(file)?.to_string())).collect::<Result<Vec<_>>>()?;
    let t = start(hawser("object").resync("200ms").private_with_crds(Crds::Yaml(crds.join("\n---\n")))).await?;
    exercise(&t, OLD_OBJECT).await?;

    t.put(config_map("watched", json!({"key": "theirs"}))).await?;
    let old = json!({"apiVersion": "kubernetes.crossplane.io/v1alpha1"});
    t.put(merged(object("watched", json!({"managementPolicy": "Observe"})), old)).await?;
    t.wait_ready(OLD_OBJECT, "$NS-watched").await?;
    let printed: Vec<Value> = serde_saphyr::from_multiple(&t.hawser.run(&["crds"], "").await?.success()?)?;
    let ours = printed.iter().find(|crd| crd["metadata"]["name"] == OBJECTS).unwrap();
    install(&t, ours, json!({"strategy": "None"}), (OBJECT, json!({"managementPolicy": "Observe"}))).await?;
    t.patch("ConfigMap", "watched", json!({"data": {"key": "still theirs"}})).await?;
    t.wait_for(OBJECT, "$NS-watched", |it| it["status"]["atProvider"]["manifest"]["data"]["key"] == "still theirs")
        .await?;

    // The way back, as the docs give it: the policy goes into the list first. The peer's webhook is not running.
    t.patch(OBJECT, "$NS-watched", json!({"spec": {"managementPolicies": ["Observe"]}})).await?;
    let nowhere = hawser_sandbox::system::Port::reserve()?;
    let webhook =
        json!({"clientConfig": {"url": format!("https://{}", nowhere.address())}, "conversionReviewVersions": ["v1"]});
    install(&t, &peer_crd("objects.current")?, json!({"strategy": "Webhook", "webhook": webhook}), (OBJECT, json!({})))
        .await?;
    t.wait_for(OBJECT, "$NS-watched", |it| it["spec"]["managementPolicy"].is_null()).await?;
    exercise(&t, OBJECT).await?;

    // And forward again, by the commands in the docs.
    t.kubectl(&["apply", "--server-side", "--force-conflicts", "--filename=-"], &ours.to_string()).await?.success()?;
    assert_eq!(t.get(CRD, OBJECTS).await?["spec"]["conversion"]["strategy"], "Webhook");
    t.patch(CRD, OBJECTS, json!({"spec": {"conversion": {"strategy": "None", "webhook": null}}})).await?;
    let policy = async || t.get(OLD_OBJECT, "$NS-watched").await.map(|it| it["spec"]["managementPolicies"].clone());
    eventually("the old version is served again", async || Ok(policy().await.is_ok())).await?;
    assert_eq!(policy().await?, json!(["Observe"]));
    assert_eq!(t.config_map("watched").await?["key"], "still theirs");
    Ok(())
}
