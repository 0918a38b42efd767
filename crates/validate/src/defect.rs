//! Something wrong with a value, before it is tied to a file.

use std::fmt;

use hawser_manifests::{FieldPath, Segment};
use serde_json::Value;

use crate::paths::are_nested;

const LONGEST_QUOTE: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Defect {
    pub path: FieldPath,
    pub aspect: Aspect,
    pub message: String,
    pub hint: Option<String>,
    /// For a CEL rule that does not hold, the fields that it reads. Otherwise empty.
    pub reads: Vec<RuleInput>,
}

/// A field that a CEL rule looks at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleInput {
    pub path: FieldPath,
    /// The rule asks only whether the field is there.
    pub is_presence_test: bool,
}

impl RuleInput {
    /// Whether the rule could see something else if `field`, whose parents exist, had another value.
    pub fn depends_on(&self, field: &FieldPath) -> bool {
        if self.is_presence_test { self.path.starts_with(field) } else { are_nested(&self.path, field) }
    }
}

/// What about a field is wrong. It decides where a finding points, and whether that holds for a manifest that is not
/// all known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    /// The field's name.
    Key,
    Type,
    Value,
    /// The field is absent.
    Missing,
    /// What a map or list holds, taken together.
    Whole,
}

impl Defect {
    pub fn new(path: &FieldPath, aspect: Aspect, message: impl Into<String>) -> Self {
        Self { path: path.clone(), aspect, message: message.into(), hint: None, reads: Vec::new() }
    }

    pub fn missing(path: &FieldPath) -> Self {
        Self::new(path, Aspect::Missing, "this field is required")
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

/// One line.
impl fmt::Display for Defect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, "; {hint}"))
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
