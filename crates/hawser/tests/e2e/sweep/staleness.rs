//! A hawser whose watches are behind.

use hawser_sandbox::faults::FaultProxy;

use crate::support::*;

const MANIFESTS: &str = "
apiVersion: kubernetes.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: $NS}
spec: {credentials: {source: InjectedIdentity}}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: $NS}
spec:
  providerConfigRef: {name: $NS}
  forProvider: {manifest: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: $NS, name: target}}}
";

#[tokio::test]
async fn nothing_is_made_for_an_object_whose_removal_has_not_been_seen() -> Result<()> {
    let t = hawser("object").resync("200ms").stopped().start().await?;
    let proxy = FaultProxy::start(&t).await?;
    t.hawser.start()?;
    t.apply(MANIFESTS).await?;
    t.wait_ready("Object", "$NS").await?;

    proxy.watches().hide_events();
    let audit = t.audit()?;
    t.delete("Object", "$NS").await?;
    t.patch("Object", "$NS", json!({"metadata": {"finalizers": null}})).await?;
    t.delete("v1/ConfigMap", "target").await?;
    let has_noticed = async || {
        Ok(audit.requests()?.iter().any(|request| request.target.resource == "objects" && request.response.code == 404))
    };
    eventually("hawser finds that the Object is gone", has_noticed).await?;
    assert_eq!(t.find("v1/ConfigMap", "target").await?, None);
    Ok(())
}
