//! An object held as JSON text. A plan holds every object that it covers, and a decoded one takes ten times the room.

use std::sync::Arc;

use serde_json::Value;

#[derive(Clone)]
pub struct ObjectText {
    json: Arc<str>,
    pub is_deleted: bool,
}

impl ObjectText {
    pub fn of(object: &Value) -> Self {
        Self { json: object.to_string().into(), is_deleted: !object["metadata"]["deletionTimestamp"].is_null() }
    }

    /// Null for an object that is too deep to decode, which its plan then reports as an error.
    pub fn decoded(&self) -> Value {
        serde_json::from_str(&self.json).unwrap_or_default()
    }
}
