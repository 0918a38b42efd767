//! What an Object holds and refers to, for checks that look into its manifest or across Objects.

use hawser_engine::Address;
use serde::Deserialize;
use serde_json::Value;

use super::view::{AnyObject, ObjectView};
use crate::api::{ClusterObject, GROUP, NAMESPACED_GROUP, NamespacedObject};
use crate::field_path::Segment;

pub struct Outline {
    /// With its default name and namespace, and nothing patched.
    pub manifest: Value,
    pub may_create: bool,
    /// An index in `spec.references`, and the field of the manifest that it writes.
    pub patches: Vec<(usize, Vec<Segment>)>,
    /// An index in `spec.references`, and what it names.
    pub referents: Vec<(usize, Address)>,
}

/// `None` for another kind, and for an Object that does not decode.
pub fn outline(object: &Value) -> Option<Outline> {
    let (group, _) = object["apiVersion"].as_str()?.split_once('/')?;
    match (group, object["kind"].as_str()?) {
        (GROUP, "Object") => Some(Outline::of(ClusterObject::deserialize(object).ok()?.view())),
        (NAMESPACED_GROUP, "Object") => Some(Outline::of(NamespacedObject::deserialize(object).ok()?.view())),
        _ => None,
    }
}

impl Outline {
    fn of(view: ObjectView) -> Self {
        Self {
            manifest: view.unpatched_manifest().unwrap_or_else(|_| view.spec.for_provider.manifest.clone()),
            may_create: view.allowed().is_ok_and(|allowed| allowed.create),
            patches: view
                .references()
                .filter_map(|reference| Some((reference.index, reference.patch.ok()??.to.into_segments())))
                .collect(),
            referents: view.references().map(|reference| (reference.index, reference.id.referent())).collect(),
        }
    }
}
