//! A tenant who can create namespaced Objects, and so have hawser itself create an export.

use super::scene::*;

const OBJECT: &str = "kubernetes.m.crossplane.io/v1alpha1/Object";

const OBJECTS_FOR_THE_TENANT: &str = "
apiVersion: kubernetes.m.crossplane.io/v1alpha1
kind: ClusterProviderConfig
metadata: {name: $NS}
spec: {credentials: {source: InjectedIdentity}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: objects}
rules: [{apiGroups: [kubernetes.m.crossplane.io], resources: [objects], verbs: ['*']}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: objects}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: objects}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: $NS-tenant}]
";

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
    t.apply(&[OBJECTS_FOR_THE_TENANT, VAULT].join("---\n")).await?;
    let (tenant, other) = (tenant(&t).await?, t.in_namespace("$NS-other").await?);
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
