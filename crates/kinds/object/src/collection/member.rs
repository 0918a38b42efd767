//! A collection's Objects, with the names, label, owner and field manager that provider-kubernetes gives them.

use hawser_engine::{Change, Shown, keeps_resources, label};
use kube::api::ObjectMeta;
use serde::Deserialize;
use serde_json::{Value, json};

use super::view::{CollectionView, Texts};
use crate::api::{ConfigReference, ManagementAction, ObjectSpec};
use crate::connect::ConfigName;
use crate::naming::hash;
use crate::object::{ObjectView, ResourceId};

pub const MEMBERSHIP_LABEL: &str = "kubernetes.crossplane.io/owned-by-collection";
pub const FIELD_MANAGER: &str = "kubernetes.crossplane.io/observed-object-collection-controller";
const HASH_DIGITS: usize = 7;

/// The name of the Object for a match.
pub fn member_name(collection: &str, id: &ResourceId) -> String {
    let version = id.api_version.rsplit('/').next().unwrap_or_default();
    let namespace = id.namespace.as_deref().unwrap_or_default();
    let identity = format!("{}/{version}, Kind={}/{namespace}/{}", id.group(), id.kind, id.name);
    format!("{collection}-{}", &hash(&identity)[..HASH_DIGITS])
}

/// The key that a collection's Objects claim.
pub fn membership_key(tenant: Option<&str>, collection: &str, config: &ConfigName) -> String {
    format!("collection {}/{collection} through {}", tenant.unwrap_or_default(), config.key())
}

/// The key that an Object claims while its spec is as a collection made it. An edit, a deletion or the loss of its label
/// thereby wakes the collection, and a change of its status does not.
pub fn claim_of_member(object: ObjectView) -> Option<String> {
    let collection = label(object.metadata, MEMBERSHIP_LABEL)?;
    let config = object.named_config().ok()?;
    is_as_made_by(collection, object).then(|| membership_key(object.tenant, collection, &config))
}

/// Whether the Object only observes, and has the name that the collection gives to its target.
pub fn is_as_made_by(collection: &str, object: ObjectView) -> bool {
    let target = ResourceId::of(&object.spec.for_provider.manifest);
    only_observes(object.spec) && target.is_some_and(|id| member_name(collection, &id) == object.name())
}

fn only_observes(spec: &ObjectSpec) -> bool {
    spec.management_policies.as_deref() == Some(&[ManagementAction::Observe][..])
}

/// A stored Object that has the collection's label, or the name of one of its members. Its status is not kept.
#[derive(Clone, Deserialize)]
pub struct Member {
    pub metadata: ObjectMeta,
    pub spec: ObjectSpec,
}

impl Member {
    pub fn view(&self) -> ObjectView<'_> {
        let tenant = self.metadata.namespace.as_deref();
        ObjectView { metadata: &self.metadata, spec: &self.spec, status: None, tenant }
    }

    pub fn is_terminating(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }

    pub fn belongs_to(&self, collection: CollectionView) -> bool {
        label(&self.metadata, MEMBERSHIP_LABEL) == Some(collection.name()) || self.is_owned_by(collection)
    }

    pub fn is_owned_by(&self, collection: CollectionView) -> bool {
        let mut owners = self.metadata.owner_references.iter().flatten();
        owners.any(|owner| Some(&owner.uid) == collection.metadata.uid.as_ref())
    }

    /// The keys in one map or list of the metadata that a collection has applied, as `managedFields` spells them.
    fn applied_keys(&self, field: &str) -> impl Iterator<Item = &str> {
        let mut entries = self.metadata.managed_fields.iter().flatten();
        let entry =
            entries.find(|entry| entry.manager.as_deref() == Some(FIELD_MANAGER) && entry.subresource.is_none());
        let keys = entry.and_then(|entry| entry.fields_v1.as_ref()?.0["f:metadata"][format!("f:{field}")].as_object());
        keys.into_iter().flat_map(|keys| keys.keys()).map(String::as_str)
    }
}

/// What all of a collection's members have in common.
pub struct Template<'a> {
    collection: CollectionView<'a>,
    labels: Texts,
    annotations: Texts,
    config: ConfigName,
    /// Without an owner, the members outlive the collection.
    is_owner: bool,
}

impl<'a> Template<'a> {
    pub fn new(collection: CollectionView<'a>, config: ConfigName) -> Self {
        let mut labels = collection.template_labels();
        labels.extend(collection.membership_label());
        let is_owner = collection.metadata.uid.is_some() && !keeps_resources(collection.metadata);
        Self { collection, labels, annotations: collection.template_annotations(), config, is_owner }
    }

    pub fn manifest(&self, name: &str, id: &ResourceId) -> Value {
        let collection = self.collection;
        let mut metadata = json!({"name": name, "labels": self.labels});
        if let Some(namespace) = collection.tenant {
            metadata["namespace"] = json!(namespace);
        }
        if !self.annotations.is_empty() {
            metadata["annotations"] = json!(self.annotations);
        }
        if self.is_owner {
            metadata["ownerReferences"] = json!([{
                "apiVersion": collection.api_version(),
                "kind": "ObservedObjectCollection",
                "name": collection.name(),
                "uid": collection.metadata.uid,
            }]);
        }
        let target_metadata = json!({"name": id.name, "namespace": id.namespace.as_deref().unwrap_or_default()});
        let spec = json!({
            "managementPolicies": [ManagementAction::Observe],
            "providerConfigRef": self.config_reference(),
            "forProvider": {"manifest": {"apiVersion": id.api_version, "kind": id.kind, "metadata": target_metadata}},
        });
        json!({"apiVersion": collection.member_api_version(), "kind": "Object", "metadata": metadata, "spec": spec})
    }

    fn config_reference(&self) -> ConfigReference {
        let address = self.config.address();
        let policy = self.collection.spec.provider_config_ref.as_ref().and_then(|reference| reference.policy.clone());
        ConfigReference { name: address.name, kind: self.collection.tenant.map(|_| address.type_.kind), policy }
    }

    /// What applying the manifest would change. What others have added to the member stays, and is no difference.
    pub fn changes(&self, member: &Member, id: &ResourceId) -> Vec<Change> {
        let mut changes = text_changes(member, "labels", &member.metadata.labels, &self.labels);
        changes.extend(text_changes(member, "annotations", &member.metadata.annotations, &self.annotations));

        let owner = || Shown::of(self.collection.name());
        let has_applied_owner = member.applied_keys("ownerReferences").any(|key| key.starts_with("k:"));
        if self.is_owner && !member.is_owned_by(self.collection) {
            changes.push(Change::new("metadata.ownerReferences", Shown::Absent, owner()));
        } else if !self.is_owner && has_applied_owner {
            changes.push(Change::new("metadata.ownerReferences", owner(), Shown::Absent));
        }

        let spec = &member.spec;
        if !only_observes(spec) {
            let (from, to) = (Shown::of(&spec.management_policies), Shown::of([ManagementAction::Observe]));
            changes.push(Change::new("spec.managementPolicies", from, to));
        }
        if member.view().named_config().as_ref() != Ok(&self.config) {
            let (from, to) = (json!(spec.provider_config_ref), json!(self.config_reference()));
            changes.extend(Change::between("spec.providerConfigRef", &from, &to));
        }
        let target = ResourceId::of(&spec.for_provider.manifest);
        if target.as_ref() != Some(id) {
            changes.push(Change::new("spec.forProvider.manifest", Shown::of(target), Shown::of(id)));
        }
        changes
    }
}

/// The labels or annotations that differ from those `wanted`, and those that the collection applied and no longer wants.
fn text_changes(member: &Member, field: &str, present: &Option<Texts>, wanted: &Texts) -> Vec<Change> {
    let applied = member.applied_keys(field).filter_map(|key| key.strip_prefix("f:"));
    let keys = wanted.keys().map(String::as_str).chain(applied.filter(|key| !wanted.contains_key(*key)));
    let differences = keys.filter_map(|key| {
        let (from, to) = (present.as_ref().and_then(|present| present.get(key)), wanted.get(key));
        (from != to).then(|| Change::between(&format!("metadata.{field}"), &json!({key: from}), &json!({key: to})))
    });
    differences.flatten().collect()
}
