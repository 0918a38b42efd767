//! Edits to finalizers and annotations, and the annotation that carries state across restarts.

use std::collections::{BTreeMap, BTreeSet};

use kube::api::ObjectMeta;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::change::child;
use crate::{Change, Shown};

/// Holds the object's *memo*: as JSON, what must survive a restart and has no status field. Users can edit it, so it
/// is trusted no more than the spec.
pub const MEMO_ANNOTATION: &str = "hawser.dev/state";

/// Reads the memo. One that is missing or damaged is the default.
pub fn recall<T: DeserializeOwned + Default>(metadata: &ObjectMeta) -> T {
    annotation(metadata, MEMO_ANNOTATION).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}

/// One patch to a resource's metadata.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MetadataEdit {
    finalizers: BTreeMap<String, bool>,
    annotations: BTreeMap<String, Option<String>>,
    disowned_by: Option<String>,
}

impl MetadataEdit {
    #[must_use]
    pub fn add_finalizer(mut self, name: impl Into<String>) -> Self {
        self.finalizers.insert(name.into(), true);
        self
    }

    #[must_use]
    pub fn remove_finalizer(mut self, name: impl Into<String>) -> Self {
        self.finalizers.insert(name.into(), false);
        self
    }

    /// Sets an annotation, or with `None` removes it.
    #[must_use]
    pub fn annotate(mut self, key: impl Into<String>, value: Option<String>) -> Self {
        self.annotations.insert(key.into(), value);
        self
    }

    /// Stores the memo for [`recall`]. A default memo removes the annotation.
    #[must_use]
    pub fn remember<T: Serialize + Default + PartialEq>(self, memo: &T) -> Self {
        self.annotate(MEMO_ANNOTATION, (*memo != T::default()).then(|| json!(memo).to_string()))
    }

    /// The same edit, leaving the memo as it is.
    pub(crate) fn without_memo(mut self) -> Self {
        self.annotations.remove(MEMO_ANNOTATION);
        self
    }

    /// Removes an owner reference, so that the garbage collector spares the resource.
    #[must_use]
    pub fn disown(self, owner_uid: impl Into<String>) -> Self {
        Self { disowned_by: Some(owner_uid.into()), ..self }
    }

    /// The part of this edit that `metadata` lacks, if any. A resource being deleted takes no new finalizer.
    pub fn needed_on(mut self, metadata: &ObjectMeta) -> Option<Self> {
        let deleting = metadata.deletion_timestamp.is_some();
        let held: BTreeSet<_> = metadata.finalizers.iter().flatten().collect();
        self.finalizers.retain(|name, wanted| held.contains(name) != *wanted && !(*wanted && deleting));
        self.annotations.retain(|key, value| annotation(metadata, key) != value.as_deref());
        self.disowned_by.take_if(|uid| !metadata.owner_references.iter().flatten().any(|owner| owner.uid == *uid));
        (self != Self::default()).then_some(self)
    }

    pub(crate) fn is_of_finalizers_only(&self) -> bool {
        self.annotations.is_empty() && self.disowned_by.is_none()
    }

    /// A merge patch that holds only at the version it was computed from, since it replaces whole lists.
    pub fn patch(&self, metadata: &ObjectMeta) -> Value {
        let mut patch = json!({ "resourceVersion": metadata.resource_version });
        if !self.finalizers.is_empty() {
            let kept = metadata.finalizers.iter().flatten().filter(|name| !self.finalizers.contains_key(*name));
            let added = self.finalizers.iter().filter_map(|(name, wanted)| wanted.then_some(name));
            patch["finalizers"] = json!(kept.chain(added).collect::<Vec<_>>());
        }
        if !self.annotations.is_empty() {
            patch["annotations"] = json!(self.annotations);
        }
        if let Some(uid) = &self.disowned_by {
            let kept = metadata.owner_references.iter().flatten().filter(|owner| owner.uid != *uid);
            patch["ownerReferences"] = json!(kept.collect::<Vec<_>>());
        }
        json!({ "metadata": patch })
    }

    pub fn changes(&self) -> Vec<Change> {
        let removal = |path: &str, value: &String| Change::new(path, Shown::of(value), Shown::Absent);
        let finalizers = self.finalizers.iter().map(|(name, wanted)| match wanted {
            true => Change::set("metadata.finalizers", name),
            false => removal("metadata.finalizers", name),
        });
        let annotations =
            self.annotations.iter().map(|(key, value)| Change::set(child("metadata.annotations", key), value));
        let owners = self.disowned_by.iter().map(|uid| removal("metadata.ownerReferences", uid));
        finalizers.chain(annotations).chain(owners).collect()
    }
}

pub fn annotation<'a>(metadata: &'a ObjectMeta, key: &str) -> Option<&'a str> {
    metadata.annotations.as_ref()?.get(key).map(String::as_str)
}

pub fn label<'a>(metadata: &'a ObjectMeta, key: &str) -> Option<&'a str> {
    metadata.labels.as_ref()?.get(key).map(String::as_str)
}

pub fn has_finalizer(metadata: &ObjectMeta, name: &str) -> bool {
    metadata.finalizers.iter().flatten().any(|held| held == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn metadata(fields: Value) -> ObjectMeta {
        serde_json::from_value(fields).unwrap()
    }

    #[test]
    fn an_edit_that_is_in_place_is_not_needed() {
        let edit = MetadataEdit::default().add_finalizer("a").remove_finalizer("b").annotate("k", None).disown("u");
        assert_eq!(edit.needed_on(&metadata(json!({"finalizers": ["a"]}))), None);
    }

    #[test]
    fn no_finalizer_is_added_during_deletion() {
        let deleting = metadata(json!({"deletionTimestamp": "2026-01-01T00:00:00Z"}));
        assert_eq!(MetadataEdit::default().add_finalizer("a").needed_on(&deleting), None);
    }

    #[test]
    fn a_patch_keeps_other_finalizers_and_carries_the_version() {
        let live = metadata(json!({"resourceVersion": "7", "finalizers": ["theirs", "old"]}));
        let patch = MetadataEdit::default().add_finalizer("new").remove_finalizer("old").patch(&live);
        assert_eq!(patch, json!({"metadata": {"resourceVersion": "7", "finalizers": ["theirs", "new"]}}));
    }

    #[test]
    fn a_damaged_memo_reads_as_the_default() {
        let read = |text| recall::<Vec<u8>>(&metadata(json!({"annotations": {MEMO_ANNOTATION: text}})));
        assert_eq!((read("[1]"), read("{oops")), (vec![1], vec![]));
    }
}
