//! A target's API version, kind, namespace and name, when patches supply some of them, perhaps from a Secret.

use std::collections::BTreeSet;

use hawser_engine::Invalid;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::manifest::complete;
use super::redaction::REDACTED;
use super::resource_id::ResourceId;
use super::secrets::is_description;
use super::view::ObjectView;
use crate::field_path::FieldPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum IdentityPart {
    ApiVersion,
    Kind,
    Namespace,
    Name,
}

impl IdentityPart {
    /// The parts that a patch to this path replaces.
    pub fn written_by(to: &FieldPath) -> impl Iterator<Item = Self> {
        let fields: [(Self, &'static [&'static str]); 4] = [
            (Self::ApiVersion, &["apiVersion"]),
            (Self::Kind, &["kind"]),
            (Self::Namespace, &["metadata", "namespace"]),
            (Self::Name, &["metadata", "name"]),
        ];
        fields.into_iter().filter(move |(_, keys)| to.covers(keys)).map(|(part, _)| part)
    }

    fn of(self, id: &mut ResourceId) -> Option<&mut String> {
        match self {
            Self::ApiVersion => Some(&mut id.api_version),
            Self::Kind => Some(&mut id.kind),
            Self::Namespace => id.namespace.as_mut(),
            Self::Name => Some(&mut id.name),
        }
    }
}

/// The parts of an identity that must not be shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SecretParts(BTreeSet<IdentityPart>);

impl SecretParts {
    /// Those of the present target or an earlier one, as far as the Object alone shows.
    pub fn of_any_target(view: ObjectView) -> Self {
        let mut parts = view.memo().secret_parts;
        let patches = view
            .references()
            .filter(|reference| reference.id.is_core("Secret"))
            .filter_map(|reference| reference.patch.ok()?);
        for patch in patches.filter(|patch| !is_description(&patch.from)) {
            parts.note_patch(&patch.to);
        }
        parts
    }

    /// Those of the target that the Object remembers.
    pub fn of_known_target(view: ObjectView) -> Self {
        if view.has_patched_identity() { Self::of_any_target(view) } else { Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn note_patch(&mut self, to: &FieldPath) {
        self.0.extend(IdentityPart::written_by(to));
    }

    pub fn include(&mut self, others: &Self) {
        self.0.extend(&others.0);
    }

    /// The identity as messages and plans may show it.
    pub fn redact(&self, mut id: ResourceId) -> ResourceId {
        for part in &self.0 {
            if let Some(text) = part.of(&mut id) {
                REDACTED.clone_into(text);
            }
        }
        id
    }

    /// The texts that [`redact`](Self::redact) hides.
    pub fn values(&self, mut id: ResourceId) -> Vec<String> {
        self.0.iter().filter_map(|part| part.of(&mut id).cloned()).collect()
    }
}

impl ObjectView<'_> {
    /// Whether a patch decides which resource the target is. One that does not parse may do so.
    pub fn has_patched_identity(self) -> bool {
        self.references()
            .any(|reference| reference.patch.map_or(true, |patch| patch.is_some_and(|patch| patch.supplies_identity())))
    }

    /// The target, found without evaluating a reference. `None` when a patch names it and never has.
    pub fn known_target(self) -> Result<Option<ResourceId>, Invalid> {
        if self.has_patched_identity() {
            return Ok(self.memo().target.or_else(|| self.last_seen_id()));
        }
        self.target_named_by(&self.spec.for_provider.manifest).map(Some)
    }

    /// The resource that a manifest names, whatever is wrong with the rest of it.
    pub fn target_named_by(self, manifest: &Value) -> Result<ResourceId, Invalid> {
        let identity = json!({
            "apiVersion": manifest["apiVersion"], "kind": manifest["kind"], "metadata": manifest["metadata"],
        });
        complete(identity, self.name(), self.tenant).map(|(id, _)| id)
    }
}
