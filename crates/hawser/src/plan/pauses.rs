//! A pause only puts a change off, so the plan of a pull request shows what happens once it ends.

use hawser_engine::{PAUSED, is_paused};
use serde_json::Value;

use super::intended::{Intended, is_same};
use super::metadata_of;
use super::report::Note;
use crate::resource::address_of;

const CROSSPLANE_PAUSED: &str = "crossplane.io/paused";
const ATLAS_POLICY: &str = "mongodb.com/atlas-reconciliation-policy";

/// The object without its pauses, and a note that says so. `None` if no annotation pauses it.
pub fn ended(object: &Value, is_canary: bool) -> Option<(Value, Note)> {
    let pauses = pauses(object, is_canary);
    let message = format!("paused by {}; this is its plan for when the pause ends", pauses.join(" and "));
    (!pauses.is_empty()).then(|| (without(object, &pauses), Note::new("Paused", message)))
}

/// Whether the manifest leaves the object paused and changes nothing else, and so sets nothing off.
pub fn is_all_that_changes(intended: &Intended) -> bool {
    let Some((before, after)) = intended.before_and_after() else { return false };
    let keys = [PAUSED, CROSSPLANE_PAUSED, ATLAS_POLICY];
    !intended.is_deleted()
        && !pauses(&after, false).is_empty()
        && is_same(&without(&before, &keys), &without(&after, &keys))
}

/// The annotations that pause the object. On a canary, those of the Go operators are meant for them alone.
fn pauses(object: &Value, is_canary: bool) -> Vec<&'static str> {
    let (type_, metadata) = (address_of(object).type_, metadata_of(object));
    let has = |key: &str, value: &str| !is_canary && object["metadata"]["annotations"][key] == value;
    // A skipped Atlas object that is deleted goes at once, and deletes nothing.
    let is_live_in_atlas = type_.group == "atlas.mongodb.com" && metadata.deletion_timestamp.is_none();
    let all = [
        (PAUSED, is_paused(&metadata)),
        (CROSSPLANE_PAUSED, type_.kind == "Object" && has(CROSSPLANE_PAUSED, "true")),
        (ATLAS_POLICY, is_live_in_atlas && has(ATLAS_POLICY, "skip")),
    ];
    all.into_iter().filter_map(|(key, pauses)| pauses.then_some(key)).collect()
}

fn without(object: &Value, keys: &[&str]) -> Value {
    let mut annotations = object["metadata"]["annotations"].as_object().cloned().unwrap_or_default();
    annotations.retain(|key, _| !keys.contains(&key.as_str()));
    let mut object = object.clone();
    object["metadata"]["annotations"] = annotations.into();
    object
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_go_operators_pause_ends_only_where_it_holds_hawser_back() {
        let annotations = json!({CROSSPLANE_PAUSED: "true", ATLAS_POLICY: "skip"});
        let live = json!({"annotations": annotations});
        let deleted = json!({"annotations": annotations, "deletionTimestamp": "2026-01-01T00:00:00Z"});
        let of = |api_version: &str, kind: &str, metadata: &Value, is_canary| {
            pauses(&json!({"apiVersion": api_version, "kind": kind, "metadata": metadata}), is_canary)
        };
        assert_eq!(of("kubernetes.crossplane.io/v1alpha2", "Object", &deleted, false), [CROSSPLANE_PAUSED]);
        assert_eq!(of("atlas.mongodb.com/v1", "AtlasDeployment", &live, false), [ATLAS_POLICY]);
        assert!(of("atlas.mongodb.com/v1", "AtlasDeployment", &deleted, false).is_empty());
        assert!(of("kubernetes.crossplane.io/v1alpha2", "Object", &live, true).is_empty());
    }
}
