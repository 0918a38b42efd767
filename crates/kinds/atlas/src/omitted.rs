//! Remembers what Atlas still has of a list whose field has been left out of the spec.
//!
//! Leaving a list out removes nothing, and the record of applied specs then forgets it. With this note the items can
//! still be named, and a list that comes back without them removes them.

use std::collections::BTreeSet;

use hawser_engine::{MetadataEdit, Step};
use kube::api::ObjectMeta;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::lifecycle::markers;

const ANNOTATION: &str = "hawser.dev/omitted";

pub fn recall<T: DeserializeOwned + Ord>(metadata: &ObjectMeta) -> BTreeSet<T> {
    markers::annotation(metadata, ANNOTATION).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}

/// The step that makes the note hold exactly `items`, unless it does.
pub fn remember<T: Serialize, A>(metadata: &ObjectMeta, items: &[T]) -> Option<Step<A>> {
    let (note, why) = match items {
        [] => (None, "nothing is left over from a list that the spec left out"),
        _ => (Some(json!(items).to_string()), "a list is not in the spec, and Atlas keeps its items"),
    };
    Some(Step::edit_metadata(MetadataEdit::default().annotate(ANNOTATION, note).needed_on(metadata)?, why))
}
