//! Settings that Atlas always has, as one document. Only the fields that a spec states are compared or sent.

use hawser_engine::Change;
use serde::Serialize;
use serde_json::{Map, Value, json};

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

fn fields(document: &impl Serialize) -> Map<String, Value> {
    if let Value::Object(fields) = json!(document) { fields } else { Map::new() }
}
