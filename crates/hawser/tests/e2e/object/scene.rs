//! Objects with little typing. An Object called `a` is `$NS-a`, and by default keeps the ConfigMap `a` through the
//! provider config `$NS`, which is hawser's own connection.

pub use crate::support::front::*;
pub use crate::support::*;

pub const OBJECT: &str = "kubernetes.crossplane.io/v1alpha2/Object";
pub const CONFIG: &str = "kubernetes.crossplane.io/v1alpha1/ProviderConfig";
pub const NAMESPACED_OBJECT: &str = "kubernetes.m.crossplane.io/v1alpha1/Object";
pub const SHARED_CONFIG: &str = "kubernetes.m.crossplane.io/v1alpha1/ClusterProviderConfig";
pub const USAGE: &str = "kubernetes.crossplane.io/v1alpha1/ProviderConfigUsage";
pub const FINALIZER: &str = "finalizer.managedresource.crossplane.io";

pub async fn start(setup: Setup) -> Result<Test> {
    let t = setup.start().await?;
    t.apply(&config("$NS", json!({"credentials": {"source": "InjectedIdentity"}}))).await?;
    Ok(t)
}

pub fn merged(mut base: Value, changes: Value) -> Value {
    json_patch::merge(&mut base, &changes);
    base
}

/// `kind` is `apiVersion/Kind`.
pub fn resource(kind: &str, name: &str, fields: Value) -> Value {
    let (api_version, kind) = kind.rsplit_once('/').unwrap();
    merged(json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}}), fields)
}

/// A resource in the test's namespace, as a target's manifest needs it.
pub fn local(kind: &str, name: &str, fields: Value) -> Value {
    merged(resource(kind, name, json!({"metadata": {"namespace": "$NS"}})), fields)
}

pub fn config_map(name: &str, data: Value) -> Value {
    local("v1/ConfigMap", name, json!({"data": data}))
}

pub fn config(name: &str, spec: Value) -> String {
    resource(CONFIG, name, json!({"spec": spec})).to_string()
}

/// The part of a spec that holds the manifest.
pub fn keeping(manifest: Value) -> Value {
    json!({"forProvider": {"manifest": manifest}})
}

pub fn with_manifest(name: &str, mut spec: Value) -> Value {
    if spec["forProvider"]["manifest"].is_null() {
        spec["forProvider"]["manifest"] = config_map(name, json!({"key": "value"}));
    }
    spec
}

pub fn object(name: &str, spec: Value) -> Value {
    let spec = merged(json!({"providerConfigRef": {"name": "$NS"}}), with_manifest(name, spec));
    resource(OBJECT, &id(name), json!({"spec": spec}))
}

pub fn id(name: &str) -> String {
    format!("$NS-{name}")
}

/// Names a resource of the core group in the test's namespace, for a reference or a connection detail.
pub fn at(kind: &str, name: &str, fields: Value) -> Value {
    merged(json!({"apiVersion": "v1", "kind": kind, "namespace": "$NS", "name": name}), fields)
}

pub fn patch_from(kind: &str, name: &str, from: &str, to: &str) -> Value {
    json!({"patchesFrom": at(kind, name, json!({"fieldPath": from})), "toFieldPath": to})
}

pub fn finalizers(resource: &Value) -> Vec<&str> {
    resource["metadata"]["finalizers"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

pub fn version(resource: &Value) -> &Value {
    &resource["metadata"]["resourceVersion"]
}

pub fn uid(resource: &Value) -> &str {
    resource["metadata"]["uid"].as_str().unwrap()
}

pub trait Objects {
    async fn put(&self, resource: Value) -> Result<()>;

    /// Applies an Object, and waits until it is ready.
    async fn settle(&self, name: &str, spec: Value) -> Result<Value>;

    /// Applies an Object, and waits until its Synced condition says `text`.
    async fn refused(&self, name: &str, spec: Value, text: &str) -> Result<Value>;

    /// Deletes an Object, and waits until it is gone.
    async fn remove(&self, name: &str) -> Result<()>;

    async fn lacks(&self, kind: &str, name: &str) -> Result<bool>;
}

impl Objects for Cluster {
    async fn put(&self, resource: Value) -> Result<()> {
        self.apply(&resource.to_string()).await
    }

    async fn settle(&self, name: &str, spec: Value) -> Result<Value> {
        self.put(object(name, spec)).await?;
        self.wait_ready(OBJECT, &id(name)).await
    }

    async fn refused(&self, name: &str, spec: Value, text: &str) -> Result<Value> {
        self.put(object(name, spec)).await?;
        self.wait_message(OBJECT, &id(name), "Synced", text).await
    }

    async fn remove(&self, name: &str) -> Result<()> {
        self.delete(OBJECT, &id(name)).await?;
        self.wait_gone(OBJECT, &id(name)).await
    }

    async fn lacks(&self, kind: &str, name: &str) -> Result<bool> {
        Ok(self.find(kind, name).await?.is_none())
    }
}

/// With an hour between retries, whatever happens has travelled by watch.
pub fn by_watch(controllers: &str) -> Setup {
    hawser(controllers).flags(&["--retry-interval=1h"])
}

pub fn secret(name: &str, values: Value) -> Value {
    local("v1/Secret", name, json!({"stringData": values}))
}

/// Credentials, or part of an identity, from the key `value` of a Secret.
pub fn from_secret(name: &str) -> Value {
    json!({"source": "Secret", "secretRef": {"namespace": "$NS", "name": name, "key": "value"}})
}

/// The part of a spec that names the config `$NS-name`.
pub fn through(name: &str) -> Value {
    json!({"providerConfigRef": {"name": id(name)}})
}

pub fn depending_on(names: &[&str]) -> Value {
    json!({"references": Vec::from_iter(names.iter().map(|name| json!({"dependsOn": {"name": id(name)}})))})
}

/// Stores a kubeconfig in the Secret `name`, and makes the config `$NS-name` of it.
pub async fn add_config(t: &Cluster, name: &str, kubeconfig: &str, identity: Value) -> Result<()> {
    t.put(secret(name, json!({"value": kubeconfig}))).await?;
    t.apply(&config(&id(name), merged(json!({"credentials": from_secret(name)}), json!({"identity": identity})))).await
}

pub fn reference_file(path: &str) -> Result<String> {
    let root = std::env::var("HAWSER_REFERENCE_DIR").map_err(|_| anyhow::anyhow!("HAWSER_REFERENCE_DIR is not set"))?;
    Ok(std::fs::read_to_string(std::path::Path::new(&root).join(path))?)
}
