//! A tenant who can create namespaced Objects, and so have hawser itself create an export.

use super::scene::*;
use crate::support::tenant::{SHARED_INJECTED_IDENTITY, tenant_with};

const OBJECT: &str = "kubernetes.m.crossplane.io/v1alpha1/Object";
const OBJECTS: &str = "{apiGroups: [kubernetes.m.crossplane.io], resources: [objects], verbs: ['*']}";

/// An Object that keeps an export, in `namespace`, of that namespace's password to the tenant's Secret.
fn wrapper(name: &str, namespace: &str) -> String {
    let mut manifest = password_export(name).to("namespace", "$NS").manifest();
    manifest["metadata"] = json!({"name": name, "namespace": namespace, "labels": {"test": "$NS"}});
    let spec = json!({
        "providerConfigRef": {"kind": "ClusterProviderConfig", "name": "$NS"}, "forProvider": {"manifest": manifest},
    });
    let api_version = "kubernetes.m.crossplane.io/v1alpha1";
    json!({"apiVersion": api_version, "kind": "Object", "metadata": {"name": name}, "spec": spec}).to_string()
}

#[tokio::test]
async fn an_export_inside_an_object_has_no_more_rights_than_the_tenants_own() -> Result<()> {
    let t = start(hawser("field-export,object").all_namespaces()).await?;
    t.apply(&[SHARED_INJECTED_IDENTITY, VAULT].join("---\n")).await?;
    let (tenant, other) = (tenant_with(&t, &[OBJECTS]).await?, t.in_namespace("$NS-other").await?);
    other.apply(VAULT).await?;
    // An export in the other namespace would have all it needs.
    grant(&other, &other, "get", "secrets/vault").await?;
    grant(&t, &other, "patch", "secrets/app").await?;

    tenant.apply(&wrapper("abroad", "$NS-other")).await?;
    tenant.apply(&wrapper("at-home", "$NS")).await?;
    t.wait_message(OBJECT, "abroad", "Synced", "hawser-export").await?;
    failure(&t, "at-home", RECOVERABLE, "SourceNotGranted").await?;
    assert_eq!(other.list(EXPORT).await?, [Value::Null; 0]);
    assert!(t.secret("app").await?.is_empty());

    password_export("theirs").to("namespace", t.namespace()).succeeds(&other).await.map(drop)
}
