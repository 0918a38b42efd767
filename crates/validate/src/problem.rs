//! Something wrong with a value, before it is tied to a file.

use hawser_manifests::{FieldPath, Segment};
use serde_json::Value;

use crate::paths::are_nested;

const LONGEST_QUOTE: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub path: FieldPath,
    pub cause: Cause,
    pub message: String,
    pub hint: Option<String>,
}

/// Decides where a finding points, and whether it holds for a manifest that is not all known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The field's name.
    Key,
    Type,
    Value,
    /// The field is absent.
    Missing,
    /// What a map or list holds, taken together.
    Whole,
}

impl Problem {
    pub fn new(path: &FieldPath, cause: Cause, message: impl Into<String>) -> Self {
        Self { path: path.clone(), cause, message: message.into(), hint: None }
    }

    pub fn missing(path: &FieldPath) -> Self {
        Self::new(path, Cause::Missing, "this field is required")
    }

    pub fn hint(self, hint: Option<String>) -> Self {
        Self { hint, ..self }
    }

    /// Whether another value at `field` could have avoided this. A controller tells only in words which other fields
    /// it looked at.
    pub fn may_follow_from(&self, field: &FieldPath) -> bool {
        let words = self.message.split(|character: char| !character.is_alphanumeric());
        let mut words = words.filter(|word| !["to", "from"].contains(word));
        are_nested(&self.path, field)
            || matches!(field.0.last(), Some(Segment::Key(key)) if words.any(|word| word == key))
    }
}

/// A scalar as JSON, cut if it is long. A map or list is only named: it could hold a Secret.
pub fn quoted(value: &Value) -> String {
    let text = match value {
        Value::Array(_) | Value::Object(_) => return type_of(value).to_owned(),
        scalar => scalar.to_string(),
    };
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}

pub fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(number) if number.is_f64() => "a floating-point number",
        Value::Number(_) => "an integer",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "a map",
    }
}
