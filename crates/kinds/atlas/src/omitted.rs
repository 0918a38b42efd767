//! Remembers what Atlas still has of a list whose field has been left out of the spec.
//!
//! Leaving a list out removes nothing, and the record of applied specs then forgets it. With this note the items can
//! still be named, and a list that comes back without them removes them. A `deleteAfterDate` that is left out is
//! remembered too, so that what Atlas deletes at that date is not made again for good.

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::{MetadataEdit, Step, annotation};
use jiff::Timestamp;
use kube::api::ObjectMeta;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

const ANNOTATION: &str = "hawser.dev/omitted";
const DATES_ANNOTATION: &str = "hawser.dev/omitted-dates";

/// By the name of what expires.
pub type Dates = BTreeMap<String, Timestamp>;

pub fn recall<T: DeserializeOwned + Ord>(metadata: &ObjectMeta) -> BTreeSet<T> {
    annotation(metadata, ANNOTATION).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}

/// The step that makes the note hold exactly `items`, unless it does.
pub fn remember<T: Serialize, A>(metadata: &ObjectMeta, items: &[T]) -> Option<Step<A>> {
    let (note, why) = match items {
        [] => (None, "nothing is left over from a list that the spec left out"),
        _ => (Some(json!(items).to_string()), "a list is not in the spec, and Atlas keeps its items"),
    };
    Step::edit_if_needed(MetadataEdit::default().annotate(ANNOTATION, note), metadata, why)
}

pub fn recall_dates(metadata: &ObjectMeta) -> Dates {
    annotation(metadata, DATES_ANNOTATION).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}

/// The step that makes the note of dates hold exactly `dates`, unless it does.
pub fn remember_dates<A>(metadata: &ObjectMeta, dates: &Dates) -> Option<Step<A>> {
    let (note, why) = if dates.is_empty() {
        (None, "no date that the spec left out still holds")
    } else {
        (Some(json!(dates).to_string()), "a deleteAfterDate is not in the spec, and still holds")
    };
    Step::edit_if_needed(MetadataEdit::default().annotate(DATES_ANNOTATION, note), metadata, why)
}
