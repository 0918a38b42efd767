//! An Object of either scope, and what follows from it alone.

use std::time::Duration;

use hawser_engine::{Address, Condition, CrdObject, Invalid, annotation, has_finalizer, non_empty, recall};
use jiff::SignedDuration;
use k8s_openapi::api::core::v1::Secret;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::ObjectMeta;
use serde_json::Value;

use super::identity::IdentityPart;
use super::manifest::complete;
use super::memo::Memo;
use super::policy::Allowed;
use super::resource_id::ResourceId;
use crate::api::{ClusterObject, NamespacedObject, ObjectSpec, ObjectStatus, Reference, crds};
use crate::connect::ConfigName;
use crate::field_path::FieldPath;

pub const PAUSED: &str = "crossplane.io/paused";
pub const FINALIZER: &str = "finalizer.managedresource.crossplane.io";
pub const EXTERNAL_NAME: &str = "crossplane.io/external-name";
const REFERRER_PREFIX: &str = "kubernetes.crossplane.io/referred-by-object-";
const SHORTEST_POLL: Duration = Duration::from_secs(1);

/// The finalizer that the Object with this uid puts on its referents, so that they outlive it.
pub fn referrer_finalizer(uid: &str) -> String {
    format!("{REFERRER_PREFIX}{uid}")
}

pub fn is_referrer_finalizer(finalizer: &str) -> bool {
    finalizer.starts_with(REFERRER_PREFIX)
}

pub trait AnyObject: CrdObject {
    const EVENT_SOURCE: &'static str;
    const DEFINITION: fn() -> CustomResourceDefinition;

    fn view(&self) -> ObjectView<'_>;
}

impl AnyObject for ClusterObject {
    const EVENT_SOURCE: &'static str = "managed/object.kubernetes.crossplane.io";
    const DEFINITION: fn() -> CustomResourceDefinition = crds::cluster_object;

    fn view(&self) -> ObjectView<'_> {
        ObjectView { metadata: &self.metadata, spec: &self.spec, status: self.status.as_ref(), tenant: None }
    }
}

impl AnyObject for NamespacedObject {
    const EVENT_SOURCE: &'static str = "managed/object.kubernetes.m.crossplane.io";
    const DEFINITION: fn() -> CustomResourceDefinition = crds::namespaced_object;

    fn view(&self) -> ObjectView<'_> {
        let tenant = Some(self.metadata.namespace.as_deref().unwrap_or("default"));
        ObjectView { metadata: &self.metadata, spec: &self.spec.0, status: self.status.as_ref(), tenant }
    }
}

#[derive(Clone, Copy)]
pub struct ObjectView<'a> {
    pub metadata: &'a ObjectMeta,
    pub spec: &'a ObjectSpec,
    pub status: Option<&'a ObjectStatus>,
    /// The namespace of a namespaced Object.
    pub tenant: Option<&'a str>,
}

/// An entry of `references` that names something.
pub struct ParsedReference {
    pub index: usize,
    pub id: ResourceId,
    pub patch: Result<Option<Patch>, Invalid>,
}

pub struct Patch {
    pub from: FieldPath,
    pub to: FieldPath,
}

impl<'a> ObjectView<'a> {
    pub fn name(self) -> &'a str {
        self.metadata.name.as_deref().unwrap_or_default()
    }

    /// Empty for an Object that is only being previewed.
    pub fn uid(self) -> &'a str {
        self.metadata.uid.as_deref().unwrap_or_default()
    }

    pub fn id(self) -> ResourceId {
        ResourceId::of_object(self.tenant, self.name())
    }

    pub fn finalizers(self) -> impl Iterator<Item = &'a str> {
        self.metadata.finalizers.iter().flatten().map(String::as_str)
    }

    /// Whether it carries hawser's finalizer, which it gains once it has reached its target.
    pub fn is_held(self) -> bool {
        has_finalizer(self.metadata, FINALIZER)
    }

    pub fn memo(self) -> Memo {
        recall(self.metadata)
    }

    pub fn allowed(self) -> Result<Allowed, Invalid> {
        Allowed::by(self.spec)
    }

    pub fn readiness_query(self) -> Option<&'a str> {
        self.spec.readiness.as_ref()?.query()
    }

    /// The spec's manifest with its default name and namespace.
    pub fn unpatched_manifest(self) -> Result<Value, Invalid> {
        complete(self.spec.for_provider.manifest.clone(), self.name(), self.tenant).map(|(_, manifest)| manifest)
    }

    pub fn condition(self, type_: &str) -> Option<&'a Condition> {
        self.status?.conditions.iter().find(|condition| condition.type_ == type_)
    }

    /// Whether a condition is about the present spec. The oldest CRD does not say, and is believed.
    pub fn is_described_by(self, condition: &Condition) -> bool {
        condition.observed_generation.is_none_or(|observed| Some(observed) == self.metadata.generation)
    }

    /// The target as the status shows it.
    pub fn last_seen(self) -> Option<&'a Value> {
        self.status?.at_provider.as_ref()?.manifest.as_ref()
    }

    pub fn last_seen_id(self) -> Option<ResourceId> {
        ResourceId::of(self.last_seen()?)
    }

    /// On a canary, the annotation is meant for provider-kubernetes alone.
    pub fn is_paused(self, is_canary: bool) -> bool {
        let by_annotation = !is_canary && annotation(self.metadata, PAUSED) == Some("true");
        by_annotation || self.spec.management_policies.as_ref().is_some_and(Vec::is_empty)
    }

    pub fn poll_interval(self) -> Option<Duration> {
        let period: SignedDuration = annotation(self.metadata, "crossplane.io/poll-interval")?.parse().ok()?;
        period.is_positive().then(|| period.unsigned_abs().max(SHORTEST_POLL))
    }

    pub fn connection_secret(self) -> Option<Address> {
        let wanted = self.spec.write_connection_secret_to_ref.as_ref()?;
        let namespace = self.tenant.or(non_empty(&wanted.namespace)).unwrap_or_default();
        Some(Address::namespaced::<Secret>(namespace, &wanted.name))
    }

    pub fn named_config(self) -> Result<ConfigName, Invalid> {
        ConfigName::named_by(self.spec.provider_config_ref.as_ref(), self.tenant)
    }

    /// The config to use. Where two are named, either guess could hit the wrong cluster.
    pub fn config(self) -> Result<ConfigName, Invalid> {
        let config = self.named_config()?;
        let name = config.address().name;
        match &self.spec.provider_ref {
            Some(old) if old.name != name => {
                let problem = format!(
                    "names {} while spec.providerConfigRef names {name}; \
                     put the right one in spec.providerConfigRef and remove spec.providerRef",
                    old.name
                );
                Err(Invalid::new("spec.providerRef", problem))
            }
            _ => Ok(config),
        }
    }

    pub fn references(self) -> impl Iterator<Item = ParsedReference> {
        self.spec.references.iter().enumerate().filter_map(move |(index, reference)| {
            let referent = reference.patches_from.as_ref().or(reference.depends_on.as_ref())?;
            let id = ResourceId {
                api_version: non_empty(&referent.api_version).map_or_else(|| self.id().api_version, str::to_owned),
                kind: non_empty(&referent.kind).unwrap_or("Object").to_owned(),
                namespace: non_empty(&referent.namespace).or(self.tenant).map(str::to_owned),
                name: referent.name.clone(),
            };
            Some(ParsedReference { index, id, patch: Patch::of(index, reference) })
        })
    }
}

impl Patch {
    fn of(index: usize, reference: &Reference) -> Result<Option<Self>, Invalid> {
        let Some(source) = &reference.patches_from else { return Ok(None) };
        let parse = |text, field| field_path(text, format!("spec.references[{index}].{field}"));
        let from = parse(non_empty(&source.field_path), "patchesFrom.fieldPath")?;
        let to = parse(non_empty(&reference.to_field_path).or(non_empty(&source.field_path)), "toFieldPath")?;
        Ok(Some(Self { from, to }))
    }

    /// Whether another Object's finalizer on the referent could change the value.
    pub fn reads_bookkeeping(&self) -> bool {
        let is_stable = |field| self.from.is_within(&["metadata", field]);
        self.from.starts_with("metadata")
            && !["name", "namespace", "uid", "labels", "annotations"].into_iter().any(is_stable)
    }

    /// Whether the patch decides which resource the target is.
    pub fn supplies_identity(&self) -> bool {
        IdentityPart::written_by(&self.to).next().is_some()
    }
}

pub fn field_path(text: Option<&str>, field: String) -> Result<FieldPath, Invalid> {
    text.unwrap_or_default().parse().map_err(|error| Invalid::new(field, format!("not a field path: {error}")))
}
