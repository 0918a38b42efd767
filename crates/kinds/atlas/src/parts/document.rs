//! Settings that Atlas always has, as one document. Only the fields that a spec states are compared or sent.

use hawser_engine::Change;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::lifecycle::SpecHistory;

/// The body of a PATCH, and the same as a plan shows it. Both are empty when nothing differs.
#[derive(Default)]
pub struct Patch {
    pub body: Map<String, Value>,
    pub changes: Vec<Change>,
}

impl Patch {
    /// The top-level fields of `stated` that `present` does not match. A field that is unset must not be serialized.
    pub fn between(present: &impl Serialize, stated: &impl Serialize) -> Self {
        let present = json!(present);
        let mut body = fields(stated);
        body.retain(|name, value| present[name] != *value);
        let changes = body.iter().flat_map(|(name, value)| Change::between(name, &present[name], value)).collect();
        Self { body, changes }
    }
}

/// `stated`, and the default of each field that only an `earlier` spec had. A field with no default stays as Atlas has
/// it, so give none to a field whose reset would lose data or protection.
#[cfg_attr(not(test), allow(dead_code, reason = "no kind resets a setting yet"))]
pub fn with_resets<D: Serialize>(stated: &D, earlier: &SpecHistory<D>, defaults: &D) -> Map<String, Value> {
    let once_stated: Map<_, _> = earlier.all().flat_map(fields).collect();
    let resets = fields(defaults).into_iter().filter(|(name, _)| once_stated.contains_key(name));
    resets.chain(fields(stated)).collect()
}

fn fields(document: &impl Serialize) -> Map<String, Value> {
    if let Value::Object(fields) = json!(document) { fields } else { Map::new() }
}
