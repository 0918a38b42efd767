//! Over the CRDs of the operators that hawser replaces, with their objects in place.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Context;
use hawser_sandbox::system::Port;

use super::*;

const OBJECTS: &str = "objects.kubernetes.crossplane.io";
const IN_PLACE: &str = "
apiVersion: kubernetes.crossplane.io/v1alpha1
kind: Object
metadata: {name: a}
spec:
  managementPolicy: Observe
  forProvider: {manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: $NS}}}
---
apiVersion: avo.openshift.io/v1alpha2
kind: VpcEndpoint
metadata: {name: a}
spec: {serviceName: s, securityGroup: {ingressRules: [{protocol: tcp, fromPort: 443, toPort: 443}]}}
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasDeployment
metadata: {name: a}
spec: {projectRef: {name: p}, deploymentSpec: {name: a}}
---
apiVersion: compute.cnrm.cloud.google.com/v1beta1
kind: ComputeServiceAttachment
metadata: {name: a}
spec:
  projectRef: {external: p}
  location: l
  connectionPreference: ACCEPT_AUTOMATIC
  targetServiceRef: {external: t}
  natSubnets: [{external: s}]
status: {selfLink: link}
";

/// The CRDs whose files end like this, by name.
fn peer_crds(ending: &str) -> Result<BTreeMap<String, Value>> {
    let root = PathBuf::from(std::env::var("HAWSER_REFERENCE_DIR").context("HAWSER_REFERENCE_DIR")?);
    let mut crds = BTreeMap::new();
    for family in ["ack", "atlas", "aws", "crossplane", "gcp"] {
        for file in root.join("schemas").join(family).read_dir()? {
            let path = file?.path();
            if path.to_string_lossy().ends_with(ending) {
                let crd: Value = serde_saphyr::from_str(&std::fs::read_to_string(path)?)?;
                crds.insert(crd["metadata"]["name"].as_str().context("no name")?.to_owned(), crd);
            }
        }
    }
    Ok(crds)
}

async fn with_objects(crds: &BTreeMap<String, Value>) -> Result<(Test, Vec<Value>)> {
    let yaml = crds.values().map(Value::to_string).collect::<Vec<_>>().join("\n---\n");
    let t = hawser("").private_with_crds(Crds::Yaml(yaml)).stopped().start().await?;
    t.apply(&[EXPORT, IN_PLACE].join("---")).await?;
    let before = objects(&t).await?;
    Ok((t, before))
}

async fn objects(t: &Test) -> Result<Vec<Value>> {
    let kinds = ["Object", "VpcEndpoint", "AtlasDeployment", "ComputeServiceAttachment", "FieldExport"];
    futures::future::try_join_all(kinds.map(|kind| t.get(kind, "a"))).await
}

/// Defaults may be added, and nothing else may differ.
async fn assert_nothing_lost(t: &Test, before: &[Value]) -> Result<()> {
    let stored_now = "kubernetes.crossplane.io/v1alpha2/Object";
    let observes =
        async || Ok(t.get(stored_now, "a").await.is_ok_and(|it| it["spec"]["managementPolicy"] == "Observe"));
    eventually("the Object reads as observe-only in its new version", observes).await?;
    for (before, after) in before.iter().zip(objects(t).await?) {
        let mut both = after.clone();
        json_patch::merge(&mut both, before);
        assert_eq!(both, after);
    }
    assert_idempotent(t).await
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn over_the_baseline_crds_nothing_is_lost() -> Result<()> {
    let (t, before) = with_objects(&peer_crds(".baseline.yaml")?).await?;
    assert_eq!(before[3]["status"]["selfLink"], "link", "there is no status subresource yet");
    assert_eq!(apply(&t, &[]).await?.success()?.matches(" updated").count(), 5);
    assert_nothing_lost(&t, &before).await
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn over_the_current_crds_nothing_is_lost_though_the_conversion_webhook_is_gone() -> Result<()> {
    // The Object was stored before its CRD gained a second version, so it cannot be read without the webhook.
    let mut crds = peer_crds(".current.yaml")?;
    let baseline = peer_crds(".baseline.yaml")?.remove(OBJECTS).context("no baseline")?;
    let current = crds.insert(OBJECTS.to_owned(), baseline).context("no current Object")?;
    let (t, before) = with_objects(&crds).await?;
    let nowhere = Port::reserve()?;
    let client = json!({"url": format!("https://{}", nowhere.address())});
    let conversion =
        json!({"strategy": "Webhook", "webhook": {"clientConfig": client, "conversionReviewVersions": ["v1"]}});
    t.patch(CRD, OBJECTS, json!({"spec": {"versions": current["spec"]["versions"], "conversion": conversion}})).await?;

    let said = apply(&t, &[]).await?.success()?;
    assert_eq!(said.matches(" updated").count(), 18);
    assert!(said.contains(&format!("{OBJECTS} updated; its conversion webhook is now off\n")), "{said}");
    assert_nothing_lost(&t, &before).await
}
