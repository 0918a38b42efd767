//! What an Object holds and refers to, for checks that look into its manifest or across Objects.

use hawser_engine::Address;
use serde::Deserialize;
use serde_json::Value;

use super::manifest::complete;
use super::policy::Allowed;
use super::view::{AnyObject, View};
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
    fn of(view: View) -> Self {
        let written = &view.spec.for_provider.manifest;
        let completed = complete(written.clone(), view.name(), view.tenant);
        Self {
            manifest: completed.map_or_else(|_| written.clone(), |(_, manifest)| manifest),
            may_create: Allowed::by(view.spec).is_ok_and(|allowed| allowed.create),
            patches: view.links().filter_map(|link| Some((link.index, link.patch.ok()??.to.into_segments()))).collect(),
            referents: view.links().map(|link| (link.index, link.place.referent())).collect(),
        }
    }
}
