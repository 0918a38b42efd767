//! `hawser plan` objects to what `hawser validate` does.

use anyhow::Context;

use super::*;

/// An Object whose manifest the API server refuses, and all that it needs.
const WRAPPED: &str = "
apiVersion: kubernetes.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: $NS}
spec: {credentials: {source: InjectedIdentity}}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: $NS, labels: {test: $NS}}
spec:
  providerConfigRef: {name: $NS}
  references:
  - patchesFrom: {apiVersion: v1, kind: ConfigMap, namespace: $NS, name: source, fieldPath: data.service}
    toFieldPath: spec.serviceName
  forProvider:
    manifest:
      apiVersion: avo.openshift.io/v1alpha2
      kind: VpcEndpoint
      metadata: {name: a, namespace: $NS}
      spec: {region: us-east-1, vpc: {autoDiscoverSubnets: true}, securityGroup: {useVpcCidr: true}}
";

async fn plan(t: &Test, flags: &[&str], manifests: &str) -> Result<(Option<i32>, Value)> {
    let args = [&["plan", "-o", "json", "-"], flags].concat();
    let output = t.hawser.run(&args, &manifests.replace("$NS", t.namespace())).await?;
    let plan: Value = serde_json::from_str(&output.stdout).context(output.stderr)?;
    Ok((output.status.code(), plan))
}

#[tokio::test]
async fn a_plan_refuses_a_wrapped_manifest_whether_or_not_the_server_can_be_asked() -> Result<()> {
    let t = hawser("object").stopped().start().await?;
    let assert_refused = async |manifests: &str| -> Result<()> {
        let (code, plan) = plan(&t, &[], manifests).await?;
        assert!(code == Some(2) && plan.to_string().contains("region cannot be combined"), "{plan:#}");
        Ok(())
    };
    assert_refused(WRAPPED).await?;

    t.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: source}, data: {service: a}}").await?;
    assert_refused(WRAPPED).await?;
    assert_refused(&WRAPPED.replace("name: a, namespace: $NS", "name: a, namespace: $NS-new")).await?;
    assert_eq!(plan(&t, &[], &WRAPPED.replace("region: us-east-1, ", "")).await?.0, Some(1));
    Ok(())
}

#[tokio::test]
async fn a_plan_counts_a_kind_that_hawser_lacks_as_unserved() -> Result<()> {
    let t = hawser("atlas").atlas(Default::default()).stopped().start().await?;
    let lake = "{apiVersion: atlas.mongodb.com/v1, kind: AtlasDataFederation, metadata: {name: lake, namespace: $NS}}";
    let (code, report) = plan(&t, &[], lake).await?;
    assert_eq!((code, &report["unserved"][0]["kind"]), (Some(1), &json!("AtlasDataFederation")), "{report:#}");
    for flag in ["--accept-unserved", "--delete"] {
        assert_eq!(plan(&t, &[flag], lake).await?.0, Some(0), "{flag}");
    }
    Ok(())
}
