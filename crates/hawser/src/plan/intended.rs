//! Each manifest's object as it would be stored.

use std::collections::HashSet;

use futures::{StreamExt, stream};
use hawser_engine::{Address, ClusterError, Intent, Preview, Reader, ResourceWrite, TypeRef, Verb, WriteEffect};
use hawser_manifests::Manifest;
use hawser_validate::{Catalog, wrapped_refusals};
use jiff::Timestamp;
use kube::Client;
use kube::api::{DynamicObject, Patch, PatchParams, PostParams};
use kube::core::Request;
use serde_json::{Value, json};

use super::merge::{applied_locally, three_way_patch};
use crate::outline::outline;
use crate::resource::{Resource, address_of};

pub const OBJECTS_AT_ONCE: usize = 8;
/// The API server's status for a manifest that breaks its kind's rules.
const INVALID: u16 = 422;

pub enum Mode {
    Apply,
    ServerSide { manager: String },
    Delete,
}

pub struct Intended {
    pub address: Address,
    pub content: Content,
}

pub enum Content {
    Live(Value),
    Changed(Value),
    /// There is nothing to plan on, as for the removal of what does not exist.
    Absent,
    /// It will hold a value that is secret or not yet known.
    UnknownValue,
    Refused(String),
}

impl Content {
    fn of(object: Value, live: Option<&Value>) -> Self {
        let parts = ["/spec", "/data", "/metadata/labels", "/metadata/annotations"];
        let is_same = live.is_some_and(|live| parts.iter().all(|part| live.pointer(part) == object.pointer(part)));
        if is_same { Self::Live(object) } else { Self::Changed(object) }
    }

    fn refused(error: ClusterError) -> Self {
        Self::Refused(error.to_string())
    }
}

/// Works out what the cluster would store, by dry runs where it can.
pub struct Applier<'a> {
    pub default_namespace: &'a str,
    pub reader: &'a Reader,
    pub client: &'a Client,
    pub catalog: Catalog,
}

impl Applier<'_> {
    pub async fn manifests(&self, manifests: &[Manifest], mode: &Mode) -> Vec<Intended> {
        let mut all: Vec<_> =
            stream::iter(manifests).map(|it| self.intend(it, mode)).buffered(OBJECTS_AT_ONCE).collect().await;
        let mut seen = HashSet::new();
        for intended in all.iter_mut().filter(|it| self.is_own(&it.address)) {
            if !seen.insert(Resource::from(&intended.address)) {
                intended.content = Content::Refused("the manifests hold it more than once".to_owned());
            }
        }
        all
    }

    pub async fn resource_write(&self, ResourceWrite { address, effect }: ResourceWrite) -> Intended {
        let content = match effect {
            WriteEffect::Applied { manifest, manager } => {
                self.own_kind(&manifest, &address, &Mode::ServerSide { manager }).await
            }
            WriteEffect::Replaced(manifest) => self.replaced(manifest, &address).await,
            WriteEffect::Deleted => self.own_kind(&Value::Null, &address, &Mode::Delete).await,
            WriteEffect::UnknownValue => Ok(Content::UnknownValue),
        };
        Intended { address, content: content.unwrap_or_else(Content::refused) }
    }

    /// Why the cluster would refuse the manifest that this Object is about to write. `None` for other kinds.
    pub async fn refusal_of_target(&self, object: &Value, preview: &Preview) -> Option<String> {
        let kind = object.pointer("/spec/forProvider/manifest/kind")?.as_str()?;
        // An Object finds an update by a dry run, so the server has accepted one that is not held back.
        let is_untried = |step: &&Intent| step.verb == Verb::Create || (step.verb == Verb::Update && preview.held_back);
        let write = preview.steps.iter().filter(is_untried).find(|step| step.resource.contains(kind))?;
        let refused = |why: String| format!("the cluster would refuse its {kind}: {why}");

        if let Some(ResourceWrite { address, effect: WriteEffect::Applied { manifest, manager } }) =
            write.resource_write.as_deref()
        {
            let (sent, mode) = (placed(manifest, address), Mode::ServerSide { manager: manager.clone() });
            match self.dry_run(&sent, None, address, &mode).await {
                Ok(_) => return None,
                Err(error) if error.code() == Some(INVALID) => return Some(refused(error.to_string())),
                // The server did not get as far as a verdict, as when the namespace is yet to be made.
                Err(_) => {}
            }
        }
        let refusals = wrapped_refusals(object, &self.catalog, outline);
        (!refusals.is_empty()).then(|| refused(refusals.join("; ")))
    }

    fn is_own(&self, address: &Address) -> bool {
        self.catalog.has(&address.type_.group, &address.type_.kind)
    }

    async fn intend(&self, manifest: &Manifest, mode: &Mode) -> Intended {
        let mut address = address_of(&manifest.value);
        let findings = self.catalog.schema_findings(manifest);
        let content = match self.place(&mut address).await {
            _ if !findings.is_empty() && !matches!(mode, Mode::Delete) => {
                Content::Refused(findings.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))
            }
            Ok(true) if self.is_own(&address) => {
                self.own_kind(&manifest.value, &address, mode).await.unwrap_or_else(Content::refused)
            }
            Ok(false) if self.is_own(&address) => {
                Content::Refused("its CRD is not installed; `hawser crds` prints it".to_owned())
            }
            Err(error) if self.is_own(&address) => Content::refused(error),
            // Where another kind cannot be read, whatever depends on it meets the same error and reports it.
            Ok(true) if !matches!(mode, Mode::Delete) => {
                self.other_kind(&manifest.value, &address).await.unwrap_or(Content::Absent)
            }
            Ok(_) | Err(_) => Content::Absent,
        };
        Intended { address, content }
    }

    /// Settles the namespace. False when the cluster does not serve the kind.
    async fn place(&self, address: &mut Address) -> Result<bool, ClusterError> {
        let Some(served) = self.reader.resolve(&address.type_).await? else { return Ok(false) };
        let namespace = address.namespace.take().unwrap_or_else(|| self.default_namespace.to_owned());
        address.namespace = served.namespaced.then_some(namespace);
        Ok(true)
    }

    async fn other_kind(&self, manifest: &Value, address: &Address) -> Result<Content, ClusterError> {
        let live = self.reader.get::<Value>(address).await?.into_option();
        Ok(Content::of(applied_locally(&placed(manifest, address), live.as_ref()), live.as_ref()))
    }

    async fn replaced(&self, manifest: Value, address: &Address) -> Result<Content, ClusterError> {
        let Some(mut live) = self.reader.get::<Value>(address).await?.into_option() else {
            return self.own_kind(&manifest, address, &Mode::Apply).await;
        };
        live["spec"] = manifest["spec"].clone();
        Ok(Content::Changed(with_metadata(live, json!({"labels": manifest["metadata"]["labels"]}))))
    }

    async fn own_kind(&self, manifest: &Value, address: &Address, mode: &Mode) -> Result<Content, ClusterError> {
        let live = self.reader.get::<Value>(address).await?.into_option();
        if matches!(mode, Mode::Delete) {
            let deleting = json!({"deletionTimestamp": format!("{:.0}", Timestamp::now())});
            return Ok(live.map_or(Content::Absent, |live| Content::Changed(with_metadata(live, deleting))));
        }
        let mut sent = placed(manifest, address);
        match self.dry_run(&sent, live.as_ref(), address, mode).await {
            // The namespace is to be made by the same apply, so the server cannot be asked yet.
            Err(ClusterError::Refused(status)) if status.details.as_ref().is_some_and(|it| it.kind == "namespaces") => {
                self.catalog.fill_defaults(&mut sent);
                let now = format!("{:.0}", Timestamp::now());
                let stored =
                    json!({"uid": uuid::Uuid::new_v4().to_string(), "generation": 1, "creationTimestamp": now});
                Ok(Content::Changed(with_metadata(sent, stored)))
            }
            answer => Ok(Content::of(answer?, live.as_ref())),
        }
    }

    /// What the server would store, after the installed schema's defaults and rules, and after admission.
    async fn dry_run(
        &self,
        sent: &Value,
        live: Option<&Value>,
        address: &Address,
        mode: &Mode,
    ) -> Result<Value, ClusterError> {
        let type_ = TypeRef::exact(sent["apiVersion"].as_str().unwrap_or_default(), &address.type_.kind);
        let served = self.reader.resolve(&type_).await?.ok_or(ClusterError::NotServed(type_))?;
        let collection =
            Request::new(<DynamicObject as kube::Resource>::url_path(&served.resource, address.namespace.as_deref()));
        let dry_run = PatchParams::default().dry_run();
        let request = match (mode, live) {
            (Mode::ServerSide { manager }, _) => {
                collection.patch(&address.name, &PatchParams::apply(manager).force().dry_run(), &Patch::Apply(sent))
            }
            (_, Some(live)) => collection.patch(&address.name, &dry_run, &Patch::Merge(three_way_patch(sent, live))),
            (_, None) => collection.create(&PostParams { dry_run: true, field_manager: None }, sent.to_string().into()),
        };
        Ok(self.client.request(request?).await?)
    }
}

/// The manifest in its namespace, without what `kubectl get -o yaml` adds and an apply ignores.
fn placed(manifest: &Value, address: &Address) -> Value {
    let mut sent = manifest.clone();
    let metadata = json!({"namespace": address.namespace, "resourceVersion": null, "managedFields": null, "uid": null});
    json_patch::merge(&mut sent, &json!({"metadata": metadata, "status": null}));
    sent
}

fn with_metadata(mut object: Value, metadata: Value) -> Value {
    json_patch::merge(&mut object, &json!({"metadata": metadata}));
    object
}
