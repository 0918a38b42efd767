//! A target's API version, kind, namespace and name, when a patch takes some of them from a Secret.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::check::has_patched_identity;
use super::place::Place;
use super::redaction::REDACTED;
use super::secrets::is_label;
use super::view::View;
use crate::field_path::FieldPath;
use crate::naming::hash;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Part {
    ApiVersion,
    Kind,
    Namespace,
    Name,
}

impl Part {
    /// The parts that a patch to this path replaces.
    pub fn written_by(to: &FieldPath) -> impl Iterator<Item = Self> {
        [Self::ApiVersion, Self::Kind, Self::Namespace, Self::Name]
            .into_iter()
            .filter(move |part| to.covers(part.keys()))
    }

    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::ApiVersion => &["apiVersion"],
            Self::Kind => &["kind"],
            Self::Namespace => &["metadata", "namespace"],
            Self::Name => &["metadata", "name"],
        }
    }

    fn of(self, place: &mut Place) -> Option<&mut String> {
        match self {
            Self::ApiVersion => Some(&mut place.api_version),
            Self::Kind => Some(&mut place.kind),
            Self::Namespace => place.namespace.as_mut(),
            Self::Name => Some(&mut place.name),
        }
    }
}

/// The parts of an identity that must not be shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SecretParts(BTreeSet<Part>);

impl SecretParts {
    /// Those of the present target or an earlier one, as far as the Object alone shows.
    pub fn of_any_target(view: View) -> Self {
        let mut parts = view.memo().secret_parts;
        let patches = view.links().filter(|link| link.place.is_core("Secret")).filter_map(|link| link.patch.ok()?);
        for patch in patches.filter(|patch| !is_label(&patch.from)) {
            parts.note_patch(&patch.to);
        }
        parts
    }

    /// Those of the target that the Object remembers.
    pub fn of_known_target(view: View) -> Self {
        if has_patched_identity(view) { Self::of_any_target(view) } else { Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn note_patch(&mut self, to: &FieldPath) {
        self.0.extend(Part::written_by(to));
    }

    pub fn include(&mut self, others: &Self) {
        self.0.extend(&others.0);
    }

    /// The place as messages and plans may show it.
    pub fn redact(&self, mut place: Place) -> Place {
        for part in &self.0 {
            if let Some(text) = part.of(&mut place) {
                REDACTED.clone_into(text);
            }
        }
        place
    }

    /// The texts that [`redact`](Self::redact) hides.
    pub fn values(&self, mut place: Place) -> Vec<String> {
        self.0.iter().filter_map(|part| part.of(&mut place).cloned()).collect()
    }
}

/// Lets an Object recognise a target without naming it.
pub fn digest(view: View, target: &Place) -> String {
    hash(&format!("{} {}", view.place().key(), target.key()))
}
