//! What an Object holds and refers to, for checks that look into its manifest or across Objects.

use hawser_manifests::FieldPath;
use hawser_validate::{Outline, Patch, Reference};
use serde::Deserialize;
use serde_json::Value;

use super::view::{AnyObject, ObjectView};
use crate::api::{ClusterObject, GROUP, NAMESPACED_GROUP, NamespacedObject};

/// `None` for another kind, and for an Object that does not decode.
pub fn outline(object: &Value) -> Option<Outline> {
    let (group, _) = object["apiVersion"].as_str()?.split_once('/')?;
    match (group, object["kind"].as_str()?) {
        (GROUP, "Object") => Some(outline_of(ClusterObject::deserialize(object).ok()?.view())),
        (NAMESPACED_GROUP, "Object") => Some(outline_of(NamespacedObject::deserialize(object).ok()?.view())),
        _ => None,
    }
}

fn outline_of(view: ObjectView) -> Outline {
    let path_of = |index| FieldPath::parse("spec.references").index(index);
    let patches = view.references().filter_map(|reference| {
        let target = FieldPath(reference.patch.ok()??.to.into_segments());
        Some(Patch { target, declared_at: path_of(reference.index).key("toFieldPath") })
    });
    let references = view.references().map(|it| Reference { to: it.id.referent(), declared_at: path_of(it.index) });
    Outline {
        // With its default name and namespace, and nothing patched.
        manifest: view.unpatched_manifest().unwrap_or_else(|_| view.spec.for_provider.manifest.clone()),
        manifest_at: FieldPath::parse("spec.forProvider.manifest"),
        partial: !view.allowed().is_ok_and(|allowed| allowed.create),
        patches: patches.collect(),
        references: references.collect(),
    }
}
