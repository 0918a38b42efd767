//! What the FieldExport tests share: kinds to export from, and manifests in a line.

pub use crate::support::*;

pub const EXPORT: &str = "FieldExport";
pub const SYNCED: &str = "ACK.ResourceSynced";
pub const TERMINAL: &str = "ACK.Terminal";
pub const RECOVERABLE: &str = "ACK.Recoverable";

/// An empty ConfigMap and an empty Secret, both named `app`.
pub const TARGETS: &str = "
{apiVersion: v1, kind: ConfigMap, metadata: {name: app}}
---
{apiVersion: v1, kind: Secret, metadata: {name: app}}
";

/// hawser with Widgets open to exports, and with timers so long that whatever happens has come by watch.
pub fn by_watch() -> Setup {
    with_widgets().env("HAWSER_RETRY_INTERVAL", "1h")
}

pub fn with_widgets() -> Setup {
    hawser("field-export").env("HAWSER_EXPORT_SOURCE_KINDS", "Widget.exports.example.com")
}

/// Starts hawser with the targets and Widget `db` in place.
pub async fn start(setup: Setup) -> Result<Test> {
    let t = setup.start().await?;
    t.apply(&crd("exports.example.com", "Widget", "Namespaced")).await?;
    t.apply(TARGETS).await?;
    t.apply(&widget("db", json!({"host": "db.example.com", "port": 5432}))).await?;
    Ok(t)
}

/// A kind that holds anything and has a status subresource.
pub fn crd(group: &str, kind: &str, scope: &str) -> String {
    let plural = format!("{}s", kind.to_lowercase());
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let version =
        json!({"name": "v1", "served": true, "storage": true, "schema": schema, "subresources": {"status": {}}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {"group": group, "names": {"kind": kind, "plural": plural}, "scope": scope, "versions": [version]},
    })
    .to_string()
}

pub fn resource(group: &str, kind: &str, name: &str, spec: Value) -> String {
    json!({"apiVersion": format!("{group}/v1"), "kind": kind, "metadata": {"name": name}, "spec": spec}).to_string()
}

pub fn widget(name: &str, spec: Value) -> String {
    resource("exports.example.com", "Widget", name, spec)
}

/// A Role or ClusterRole for one verb on one resource, like `secrets/vault`, bound to `subject`.
pub fn permit(role: &str, subject: &Value, verb: &str, resource: &str) -> String {
    let (plural, object) = resource.split_once('/').unwrap();
    let metadata = json!({"name": format!("$NS-{verb}-{object}")});
    let rule = json!({"apiGroups": [""], "resources": [plural], "resourceNames": [object], "verbs": [verb]});
    let (group, version) = ("rbac.authorization.k8s.io", "rbac.authorization.k8s.io/v1");
    let binding = json!({
        "apiVersion": version, "kind": format!("{role}Binding"), "metadata": metadata,
        "roleRef": {"apiGroup": group, "kind": role, "name": metadata["name"]}, "subjects": [subject],
    });
    format!("{}\n---\n{binding}", json!({"apiVersion": version, "kind": role, "metadata": metadata, "rules": [rule]}))
}

/// The account whose rights the exports of a namespace have.
pub fn exports_of(cluster: &Cluster) -> Value {
    json!({"kind": "ServiceAccount", "name": "hawser-export", "namespace": cluster.namespace()})
}

/// Lets the exports of `grantee`'s namespace use `verb` on a resource in `owner`'s.
pub async fn grant(owner: &Cluster, grantee: &Cluster, verb: &str, resource: &str) -> Result<()> {
    owner.apply(&permit("Role", &exports_of(grantee), verb, resource)).await
}

/// Withdraws a [`grant`], with effect.
pub async fn revoke(owner: &Cluster, grantee: &Cluster, verb: &str, resource: &str) -> Result<()> {
    let object = resource.split_once('/').unwrap().1;
    owner.delete("RoleBinding", &format!("$NS-{verb}-{object}")).await?;
    wait_can(owner, grantee, [verb, resource], "no").await
}

/// The API server's authorizer learns of a binding a moment after it is stored.
pub async fn wait_can(owner: &Cluster, grantee: &Cluster, [verb, resource]: [&str; 2], answer: &str) -> Result<()> {
    let account = format!("--as=system:serviceaccount:{}:hawser-export", grantee.namespace());
    let question = ["auth", "can-i", verb, resource, &account];
    eventually("the authorizer knows", async || Ok(owner.kubectl(&question, "").await?.stdout.trim() == answer)).await
}

/// A user who may manage exports, ConfigMaps and RBAC in the test's namespace, and read one Secret, `app`.
pub async fn tenant(t: &Test) -> Result<Cluster> {
    let rules = [
        "{apiGroups: [services.k8s.aws], resources: [fieldexports], verbs: ['*']}",
        "{apiGroups: [''], resources: [configmaps], verbs: ['*']}",
        "{apiGroups: [''], resources: [secrets], resourceNames: [app], verbs: [get]}",
    ];
    tenant::tenant_with(t, &rules).await
}

pub const PASSWORD: &str = "correct-horse";

/// A Secret that holds [`PASSWORD`].
pub const VAULT: &str =
    "{apiVersion: v1, kind: Secret, metadata: {name: vault}, stringData: {password: correct-horse}}";

/// From [`VAULT`] to Secret `app`.
pub fn password_export(name: &str) -> Export {
    export(name, ".data.password | @base64d").from("", "Secret", "vault").to_secret()
}

/// A FieldExport's manifest.
#[derive(Clone)]
#[must_use]
pub struct Export(Value);

/// From Widget `db` to ConfigMap `app`, under the export's name, until told otherwise.
pub fn export(name: &str, path: &str) -> Export {
    Export(json!({
        "apiVersion": "services.k8s.aws/v1alpha1", "kind": EXPORT, "metadata": {"name": name},
        "spec": {
            "from": {"resource": {"group": "exports.example.com", "kind": "Widget", "name": "db"}, "path": path},
            "to": {"kind": "configmap", "name": "app", "key": name},
        },
    }))
}

impl Export {
    pub fn from(mut self, group: &str, kind: &str, name: &str) -> Self {
        self.0["spec"]["from"]["resource"] = json!({"group": group, "kind": kind, "name": name});
        self
    }

    /// Sets a field of `spec.to`.
    pub fn to(mut self, field: &str, value: &str) -> Self {
        self.0["spec"]["to"][field] = json!(value);
        self
    }

    pub fn to_secret(&self) -> Self {
        self.clone().to("kind", "secret")
    }

    pub fn manifest(self) -> Value {
        self.0
    }

    pub async fn apply(&self, cluster: &Cluster) -> Result<()> {
        cluster.apply(&self.0.to_string()).await
    }

    /// Applies it, and waits until it has exported.
    pub async fn succeeds(&self, cluster: &Cluster) -> Result<Value> {
        self.apply(cluster).await?;
        cluster.wait_ready(EXPORT, self.name()).await
    }

    /// Applies it, and waits as [`failure`] does.
    pub async fn fails(&self, cluster: &Cluster, type_: &str, reason: &str) -> Result<String> {
        self.apply(cluster).await?;
        failure(cluster, self.name(), type_, reason).await
    }

    fn name(&self) -> &str {
        self.0["metadata"]["name"].as_str().unwrap()
    }
}

/// Waits until the export fails for `reason`, and returns the message.
pub async fn failure(cluster: &Cluster, name: &str, type_: &str, reason: &str) -> Result<String> {
    let object = cluster.wait_reason(EXPORT, name, SYNCED, reason).await?;
    let (synced, failing) = (condition(&object, SYNCED), condition(&object, type_));
    assert_eq!((&*synced.status, &*failing.status, &failing.message), ("False", "True", &synced.message), "{object:#}");
    assert_eq!(condition(&object, if type_ == TERMINAL { RECOVERABLE } else { TERMINAL }), Condition::default());
    Ok(failing.message)
}

pub fn condition_types(object: &Value) -> Vec<&str> {
    object["status"]["conditions"].as_array().into_iter().flatten().filter_map(|it| it["type"].as_str()).collect()
}
