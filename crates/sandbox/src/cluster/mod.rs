//! Reading and writing Kubernetes objects as plain JSON, by kind and name.

mod kinds;
mod reading;
mod waiting;

use std::sync::Arc;

use anyhow::{Context, Result};
use kube::Client;
use kube::api::{Api, DeleteParams, DynamicObject, ListParams, Patch, PatchParams};
use serde_json::{Value, json};

use crate::{ControlPlane, Identity, Operator, Output};
use kinds::Kinds;
pub use reading::{Condition, condition, is_ready};

/// In manifests, patches and names, stands for the handle's namespace.
const NAMESPACE_PLACEHOLDER: &str = "$NS";
const FIELD_MANAGER: &str = "sandbox";

type HealthCheck = Arc<dyn Fn() -> Result<()> + Send + Sync>;

/// One user's handle on a cluster, with a default namespace.
///
/// A `kind` is `Kind` or `apiVersion/Kind`; the bare form means the version that was last applied. A `name` is `name` or
/// `namespace/name`. `$NS` in a manifest, patch, name or kubectl argument stands for the default namespace.
#[derive(Clone)]
pub struct Cluster {
    identity: Identity,
    client: Client,
    namespace: String,
    label: Option<(String, String)>,
    kinds: Arc<Kinds>,
    health: HealthCheck,
}

impl Cluster {
    /// A handle in the namespace `default`. It works for as long as the tokio runtime that made it.
    pub async fn connect(identity: &Identity) -> Result<Self> {
        Ok(Self {
            identity: identity.clone(),
            client: identity.client().await?,
            namespace: "default".to_owned(),
            label: None,
            kinds: Arc::default(),
            health: Arc::new(|| Ok(())),
        })
    }

    /// The same handle, acting as someone else.
    pub async fn acting_as(&self, identity: &Identity) -> Result<Self> {
        Ok(Self { identity: identity.clone(), client: identity.client().await?, ..self.clone() })
    }

    /// The same handle with another default namespace, which is made if it does not exist.
    pub async fn in_namespace(&self, namespace: &str) -> Result<Self> {
        let namespace = self.expand(namespace);
        self.apply_verbatim(&format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: '{namespace}'}}}}")).await?;
        Ok(Self { namespace, ..self.clone() })
    }

    /// [`Self::apply`] adds this label to objects that lack its key.
    pub(crate) fn labelling(self, key: &str, value: &str) -> Self {
        Self { label: Some((key.to_owned(), value.to_owned())), ..self }
    }

    /// Waits end as soon as hawser or a server dies.
    pub(crate) fn watching(self, plane: &Arc<ControlPlane>, hawser: &Arc<Operator>) -> Self {
        let (plane, hawser) = (plane.clone(), hawser.clone());
        Self { health: Arc::new(move || plane.check().and_then(|()| hawser.check())), ..self }
    }

    pub(crate) fn check_health(&self) -> Result<()> {
        (self.health)()
    }

    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    pub fn client(&self) -> Client {
        self.client.clone()
    }

    /// Applies each document, server-side and taking over conflicting fields. Returns once any CRD in it is served.
    pub async fn apply(&self, yaml: &str) -> Result<()> {
        self.apply_verbatim(&self.expand(yaml)).await
    }

    pub(crate) async fn apply_verbatim(&self, yaml: &str) -> Result<()> {
        self.apply_all(serde_saphyr::from_multiple(yaml).context("the manifest is not valid YAML")?).await
    }

    pub(crate) async fn apply_all(&self, documents: Vec<Value>) -> Result<()> {
        let mut crds = Vec::new();
        for document in documents.into_iter().filter(|document| !document.is_null()) {
            let applied = self.apply_object(document).await?;
            if applied["kind"] == "CustomResourceDefinition" {
                crds.extend(applied["metadata"]["name"].as_str().map(str::to_owned));
            }
        }
        for name in crds {
            self.wait_condition("CustomResourceDefinition", &name, "Established", "True").await?;
        }
        Ok(())
    }

    /// Applies one object as it is, and returns what the API server stored.
    pub async fn apply_object(&self, object: Value) -> Result<Value> {
        let mut object: DynamicObject = serde_json::from_value(object)?;
        let types = object.types.clone().context("a manifest lacks apiVersion or kind")?;
        let name = object.metadata.name.clone().context("a manifest lacks metadata.name")?;
        let kind = self.kinds.resolve(&self.client, &format!("{}/{}", types.api_version, types.kind), &name).await?;
        if let Some((key, value)) = self.label.clone() {
            object.metadata.labels.get_or_insert_default().entry(key).or_insert(value);
        }
        let api = self.api(&kind, object.metadata.namespace.as_deref());
        let applied = api.patch(&name, &PatchParams::apply(FIELD_MANAGER).force(), &Patch::Apply(&object)).await;
        self.kinds.note_applied(&kind, &name);
        to_json(applied, "apply", &types.kind, &name)
    }

    pub async fn get(&self, kind: &str, name: &str) -> Result<Value> {
        self.find(kind, name).await?.with_context(|| format!("{kind} {} does not exist", self.expand(name)))
    }

    /// `None` if the object does not exist.
    pub async fn find(&self, kind: &str, name: &str) -> Result<Option<Value>> {
        let (api, name) = self.locate(kind, name).await?;
        match api.get(&name).await {
            Err(kube::Error::Api(status)) if status.code == 404 => Ok(None),
            answer => to_json(answer, "get", kind, &name).map(Some),
        }
    }

    /// The objects in the default namespace; of a cluster-scoped kind, all of them.
    pub async fn list(&self, kind: &str) -> Result<Vec<Value>> {
        list(self.within(kind).await?, kind).await
    }

    /// The kind in the default namespace, for what this handle has no method for.
    pub async fn within(&self, kind: &str) -> Result<Api<DynamicObject>> {
        Ok(self.locate(kind, "").await?.0)
    }

    pub async fn list_everywhere(&self, kind: &str) -> Result<Vec<Value>> {
        list(self.everywhere(kind).await?, kind).await
    }

    /// The kind in all namespaces, for watching.
    pub async fn everywhere(&self, kind: &str) -> Result<Api<DynamicObject>> {
        Ok(Api::all_with(self.client(), &self.kinds.resolve(&self.client, &self.expand(kind), "").await?.resource))
    }

    /// Sends a JSON merge patch, in which `null` removes a field.
    pub async fn patch(&self, kind: &str, name: &str, patch: Value) -> Result<Value> {
        let (api, name) = self.locate(kind, name).await?;
        to_json(api.patch(&name, &PatchParams::default(), &self.merge(&patch)?).await, "patch", kind, &name)
    }

    /// Changes an annotation that means nothing, which starts a pass over one of hawser's objects.
    pub async fn touch(&self, kind: &str, name: &str) -> Result<()> {
        let annotations = json!({"sandbox.hawser.dev/touched": uuid::Uuid::new_v4().to_string()});
        self.patch(kind, name, json!({"metadata": {"annotations": annotations}})).await.map(drop)
    }

    /// Sends a merge patch, like `{"status": {...}}`, to the status subresource.
    pub async fn patch_status(&self, kind: &str, name: &str, patch: Value) -> Result<Value> {
        let (api, name) = self.locate(kind, name).await?;
        to_json(api.patch_status(&name, &PatchParams::default(), &self.merge(&patch)?).await, "patch", kind, &name)
    }

    /// Asks for deletion, in the background as kubectl does, and does not wait for it.
    pub async fn delete(&self, kind: &str, name: &str) -> Result<()> {
        let (api, name) = self.locate(kind, name).await?;
        api.delete(&name, &DeleteParams::background()).await.with_context(|| format!("cannot delete {kind} {name}"))?;
        Ok(())
    }

    /// Runs the real kubectl in the default namespace, with `input` on its standard input. It adds no label.
    pub async fn kubectl(&self, args: &[&str], input: &str) -> Result<Output> {
        let args: Vec<String> = ["--namespace=$NS"].iter().chain(args).map(|arg| self.expand(arg)).collect();
        self.identity.kubectl(&args.iter().map(String::as_str).collect::<Vec<_>>(), &self.expand(input)).await
    }

    async fn locate(&self, kind: &str, name: &str) -> Result<(Api<DynamicObject>, String)> {
        let path = self.expand(name);
        let (namespace, name) =
            path.split_once('/').map_or((None, &*path), |(namespace, name)| (Some(namespace), name));
        let kind = self.kinds.resolve(&self.client, &self.expand(kind), name).await?;
        Ok((self.api(&kind, namespace), name.to_owned()))
    }

    fn api(&self, kind: &kinds::Kind, namespace: Option<&str>) -> Api<DynamicObject> {
        if kind.namespaced {
            Api::namespaced_with(self.client(), namespace.unwrap_or(&self.namespace), &kind.resource)
        } else {
            Api::all_with(self.client(), &kind.resource)
        }
    }

    fn merge(&self, patch: &Value) -> Result<Patch<Value>> {
        Ok(Patch::Merge(serde_json::from_str(&self.expand(&patch.to_string()))?))
    }

    pub(crate) fn expand(&self, text: &str) -> String {
        text.replace(NAMESPACE_PLACEHOLDER, &self.namespace)
    }
}

async fn list(api: Api<DynamicObject>, kind: &str) -> Result<Vec<Value>> {
    let objects = api.list(&ListParams::default()).await.with_context(|| format!("cannot list {kind}"))?;
    objects.into_iter().map(|object| Ok(serde_json::to_value(object)?)).collect()
}

fn to_json(answer: kube::Result<DynamicObject>, verb: &str, kind: &str, name: &str) -> Result<Value> {
    match answer {
        Ok(object) => Ok(serde_json::to_value(object)?),
        Err(kube::Error::Api(status)) => anyhow::bail!("cannot {verb} {kind} {name}: {}", status.message),
        Err(error) => Err(error).with_context(|| format!("cannot {verb} {kind} {name}")),
    }
}
