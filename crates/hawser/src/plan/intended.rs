//! Each manifest's object as it would be stored.

use std::collections::{HashMap, HashSet};

use futures::{StreamExt, stream};
use hawser_engine::{Address, ClusterError, Intent, Preview, Reader, ResourceWrite, TypeRef, Verb, WriteEffect};
use hawser_manifests::Manifest;
use hawser_validate::{Catalog, wrapped_refusals};
use jiff::Timestamp;
use kube::Client;
use kube::api::{DynamicObject, Patch, PatchParams, PostParams};
use kube::core::Request;
use serde_json::{Value, json};

use super::merge::{applied_locally, merged_into, null_dropped_fields, three_way_patch};
use super::object_text::ObjectText;
use super::unchecked::Unchecked;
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

#[derive(Clone)]
pub struct Intended {
    pub address: Address,
    pub content: Content,
    /// The stored object, if one is changed, deleted or applied over.
    pub before: Option<ObjectText>,
    /// Whether the manifest changes something, and the user may not try that as a dry run.
    pub lacks_dry_run: bool,
}

impl Intended {
    pub fn new(address: &Address, content: Content) -> Self {
        Self { address: address.clone(), content, before: None, lacks_dry_run: false }
    }

    fn applied(address: &Address, object: Value, live: Option<Value>) -> Self {
        let content = Content::of(&object, live.as_ref());
        Self { before: live.as_ref().map(ObjectText::of), ..Self::new(address, content) }
    }

    fn refused(address: &Address, why: impl ToString) -> Self {
        Self::new(address, Content::Refused(why.to_string()))
    }

    pub fn resource(&self) -> Resource {
        Resource::from(&self.address)
    }

    /// Whether the cluster has the object today.
    pub fn exists(&self) -> bool {
        self.before.is_some() || matches!(self.content, Content::Live(_))
    }

    /// Whether this plan deletes the object, and does not merely find it being deleted.
    pub fn is_deletion(&self) -> bool {
        self.is_deleted() && matches!(self.content, Content::Changed(_))
    }

    pub fn object(&self) -> Option<&ObjectText> {
        match &self.content {
            Content::Live(object) | Content::Changed(object) => Some(object),
            Content::Absent | Content::UnknownValue | Content::Refused(_) => None,
        }
    }

    pub fn is_deleted(&self) -> bool {
        self.object().is_some_and(|object| object.is_deleted)
    }

    /// The stored object and the one that would replace it.
    pub fn before_and_after(&self) -> Option<(Value, Value)> {
        self.before.as_ref().zip(self.object()).map(|(before, after)| (before.decoded(), after.decoded()))
    }
}

#[derive(Clone)]
pub enum Content {
    Live(ObjectText),
    Changed(ObjectText),
    /// There is nothing to plan on, as for the removal of what does not exist.
    Absent,
    /// It will hold a value that is secret or not yet known.
    UnknownValue,
    Refused(String),
}

impl Content {
    pub fn live(object: &Value) -> Self {
        Self::Live(ObjectText::of(object))
    }

    fn changed(object: &Value) -> Self {
        Self::Changed(ObjectText::of(object))
    }

    fn of(object: &Value, live: Option<&Value>) -> Self {
        if live.is_some_and(|live| is_same(live, object)) { Self::live(object) } else { Self::changed(object) }
    }
}

/// Whether two versions of an object agree in all that a manifest decides.
pub fn is_same(one: &Value, other: &Value) -> bool {
    let parts = ["/spec", "/data", "/metadata/labels", "/metadata/annotations"];
    parts.iter().all(|part| one.pointer(part) == other.pointer(part))
}

/// Works out what the cluster would store, by dry runs where it can.
pub struct Applier<'a> {
    pub default_namespace: &'a str,
    pub reader: &'a Reader,
    pub client: &'a Client,
    pub catalog: Catalog,
    /// The manifests that were applied before, as `--base` gives them.
    pub base: HashMap<Resource, &'a Value>,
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
        let intended = match effect {
            WriteEffect::Applied { manifest, manager } => {
                self.own_kind(&manifest, &address, &Mode::ServerSide { manager }).await
            }
            WriteEffect::Replaced(manifest) => self.replaced(manifest, &address).await,
            WriteEffect::Deleted => self.own_kind(&Value::Null, &address, &Mode::Delete).await,
            WriteEffect::UnknownValue => {
                let live = self.reader.get::<Value>(&address).await;
                live.map(|live| Intended {
                    before: live.into_option().as_ref().map(ObjectText::of),
                    ..Intended::new(&address, Content::UnknownValue)
                })
            }
        };
        intended.unwrap_or_else(|error| Intended::refused(&address, error))
    }

    /// Tries the manifest that this Object is about to write. The error says why the cluster would refuse it. Other
    /// kinds pass.
    pub async fn try_target(&self, object: &Value, preview: &Preview) -> Result<Option<Unchecked>, String> {
        let Some(kind) = object.pointer("/spec/forProvider/manifest/kind").and_then(Value::as_str) else {
            return Ok(None);
        };
        // An Object finds an update by a dry run, so the server has as a rule accepted it.
        let has_tried_update = !preview.held_back && !preview.assumptions.has_merged_locally;
        let is_untried = |step: &&Intent| step.verb == Verb::Create || (step.verb == Verb::Update && !has_tried_update);
        let Some(write) = preview.steps.iter().filter(is_untried).find(|step| step.resource.contains(kind)) else {
            return Ok(None);
        };
        let refused = |why: String| format!("the cluster would refuse its {kind}: {why}");

        let mut unchecked = None;
        if let Some(ResourceWrite { address, effect: WriteEffect::Applied { manifest, manager } }) =
            write.resource_write.as_deref()
        {
            let (sent, mode) = (placed(manifest, address), Mode::ServerSide { manager: manager.clone() });
            match self.dry_run(&sent, None, address, &mode).await {
                Ok(_) => return Ok(None),
                Err(error) if error.code() == Some(INVALID) => return Err(refused(error.to_string())),
                Err(error) if error.lacks_write_right() => unchecked = Some(Unchecked::Target),
                // The server did not get as far as a verdict, as when the namespace is yet to be made.
                Err(_) => {}
            }
        }
        let refusals = wrapped_refusals(object, &self.catalog, outline);
        if refusals.is_empty() { Ok(unchecked) } else { Err(refused(refusals.join("; "))) }
    }

    pub fn is_own(&self, address: &Address) -> bool {
        self.catalog.has(&address.type_.group, &address.type_.kind)
    }

    /// Where the manifest's object is stored, however the manifest spells its namespace.
    pub async fn address(&self, manifest: &Manifest) -> Result<Address, ClusterError> {
        let mut address = address_of(&manifest.value);
        self.place(&mut address).await?;
        Ok(address)
    }

    async fn intend(&self, manifest: &Manifest, mode: &Mode) -> Intended {
        let mut address = address_of(&manifest.value);
        let findings = self.catalog.schema_findings(manifest);
        let is_served = self.place(&mut address).await;
        let refused = |why: String| Intended::refused(&address, why);
        let absent = || Intended::new(&address, Content::Absent);
        match is_served {
            _ if !findings.is_empty() && !matches!(mode, Mode::Delete) => {
                refused(findings.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))
            }
            Ok(true) if self.is_own(&address) => {
                self.own_kind(&manifest.value, &address, mode).await.unwrap_or_else(|error| refused(error.to_string()))
            }
            Ok(false) if self.is_own(&address) => {
                refused("its CRD is not installed; `hawser crds` prints it".to_owned())
            }
            Err(error) if self.is_own(&address) => refused(error.to_string()),
            // Where another kind cannot be read, whatever depends on it meets the same error and reports it.
            Ok(true) if !matches!(mode, Mode::Delete) => {
                self.other_kind(&manifest.value, &address).await.unwrap_or_else(|_| absent())
            }
            Ok(_) | Err(_) => absent(),
        }
    }

    /// Settles the namespace. False when the cluster does not serve the kind.
    async fn place(&self, address: &mut Address) -> Result<bool, ClusterError> {
        let Some(served) = self.reader.resolve(&address.type_).await? else { return Ok(false) };
        let namespace = address.namespace.take().unwrap_or_else(|| self.default_namespace.to_owned());
        address.namespace = served.namespaced.then_some(namespace);
        Ok(true)
    }

    async fn other_kind(&self, manifest: &Value, address: &Address) -> Result<Intended, ClusterError> {
        let live = self.reader.get::<Value>(address).await?.into_option();
        let object = applied_locally(&self.as_patch(manifest, address), live.as_ref());
        Ok(Intended::applied(address, object, live))
    }

    async fn replaced(&self, manifest: Value, address: &Address) -> Result<Intended, ClusterError> {
        let Some(mut live) = self.reader.get::<Value>(address).await?.into_option() else {
            return self.own_kind(&manifest, address, &Mode::Apply).await;
        };
        let before = Some(ObjectText::of(&live));
        live["spec"] = manifest["spec"].clone();
        if let annotations @ Value::Object(_) = &manifest["metadata"]["annotations"] {
            live["metadata"]["annotations"] = annotations.clone();
        }
        let object = with_metadata(live, json!({"labels": manifest["metadata"]["labels"]}));
        Ok(Intended { before, ..Intended::new(address, Content::changed(&object)) })
    }

    async fn own_kind(&self, manifest: &Value, address: &Address, mode: &Mode) -> Result<Intended, ClusterError> {
        let live = self.reader.get::<Value>(address).await?.into_option();
        let sent = match mode {
            Mode::Delete => {
                let deleting = json!({"deletionTimestamp": format!("{:.0}", Timestamp::now())});
                let before = live.as_ref().map(ObjectText::of);
                let content = live.map_or(Content::Absent, |live| Content::changed(&with_metadata(live, deleting)));
                return Ok(Intended { before, ..Intended::new(address, content) });
            }
            Mode::Apply if live.is_some() => self.as_patch(manifest, address),
            Mode::Apply | Mode::ServerSide { .. } => placed(manifest, address),
        };
        let answer = self.dry_run(&sent, live.as_ref(), address, mode).await;
        match answer {
            // The namespace is to be made by the same apply, so the server cannot be asked yet.
            Err(ClusterError::Refused(status)) if status.details.as_ref().is_some_and(|it| it.kind == "namespaces") => {
                Ok(Intended::new(address, Content::changed(&self.created_locally(sent))))
            }
            Err(error) if error.lacks_write_right() => {
                let object = match &live {
                    Some(live) => self.updated_locally(live, &sent, mode),
                    None => self.created_locally(sent),
                };
                let intended = Intended::applied(address, object, live);
                Ok(Intended { lacks_dry_run: matches!(intended.content, Content::Changed(_)), ..intended })
            }
            answer => Ok(Intended::applied(address, answer?, live)),
        }
    }

    /// The manifest, with a null for each field that only its version in the base has. Tools that apply server-side
    /// drop those fields too, and leave no last-applied annotation that would show them.
    fn as_patch(&self, manifest: &Value, address: &Address) -> Value {
        let mut patch = placed(manifest, address);
        if let Some(earlier) = self.base.get(&Resource::from(address)) {
            null_dropped_fields(&mut patch, &placed(earlier, address));
        }
        patch
    }

    fn created_locally(&self, mut sent: Value) -> Value {
        self.catalog.fill_defaults(&mut sent);
        let now = format!("{:.0}", Timestamp::now());
        with_metadata(sent, json!({"uid": uuid::Uuid::new_v4().to_string(), "generation": 1, "creationTimestamp": now}))
    }

    fn updated_locally(&self, live: &Value, sent: &Value, mode: &Mode) -> Value {
        let manager = if let Mode::ServerSide { manager } = mode { Some(manager.as_str()) } else { None };
        let mut object = merged_into(live, sent, manager);
        self.catalog.fill_defaults(&mut object);
        let generation = live["metadata"]["generation"].as_i64().unwrap_or_default();
        let is_edited = object["spec"] != live["spec"];
        with_metadata(object, json!({"generation": generation + i64::from(is_edited)}))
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
