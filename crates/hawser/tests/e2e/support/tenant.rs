//! A user who has rights in the test's namespace only.

use super::{Cluster, Result, Test, eventually};

/// Lets namespaced Objects use hawser's own connection, under the name `$NS`.
pub const SHARED_INJECTED_IDENTITY: &str = "
apiVersion: kubernetes.m.crossplane.io/v1alpha1
kind: ClusterProviderConfig
metadata: {name: $NS}
spec: {credentials: {source: InjectedIdentity}}
";

/// The user `$NS-tenant`, who may write ConfigMaps, Roles and RoleBindings, and do what `rules` add. Each rule is YAML.
pub async fn tenant_with(t: &Test, rules: &[&str]) -> Result<Cluster> {
    let rules = rules.join("\n- ");
    t.apply(&format!(
        "
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{name: tenant}}
rules:
- {{apiGroups: [''], resources: [configmaps], verbs: [get, create, patch]}}
- {{apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [get, create, patch]}}
- {rules}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{name: tenant}}
roleRef: {{apiGroup: rbac.authorization.k8s.io, kind: Role, name: tenant}}
subjects: [{{kind: User, name: $NS-tenant}}]
"
    ))
    .await?;
    let tenant = t.as_user("$NS-tenant").await?;
    let has_rights = async || Ok(tenant.get("rbac.authorization.k8s.io/v1/Role", "tenant").await.is_ok());
    eventually("the tenant has its rights", has_rights).await?;
    Ok(tenant)
}
