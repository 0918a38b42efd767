//! The dialect of JSON Schema that Google's discovery documents use.

use std::{collections::BTreeMap, sync::OnceLock};

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE, Engine};
use regex::Regex;
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Schema {
    #[serde(rename = "$ref")]
    reference: Option<String>,
    #[serde(rename = "type")]
    kind: Kind,
    format: Option<String>,
    #[serde(rename = "enum")]
    words: Option<Vec<String>>,
    pattern: Option<String>,
    #[serde(skip)]
    compiled_pattern: OnceLock<Option<Regex>>,
    properties: BTreeMap<String, Schema>,
    additional_properties: Option<Box<Schema>>,
    items: Option<Box<Schema>>,
    annotations: Annotations,
    /// For a parameter: `path` or `query`.
    pub location: String,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    Any,
    Array,
    Boolean,
    Integer,
    Number,
    Object,
    String,
}

#[derive(Default, Deserialize)]
struct Annotations {
    /// The ids of the methods whose request must have the field.
    required: Vec<String>,
}

impl Schema {
    /// The value that the text of a parameter stands for.
    pub fn parameter(&self, text: &str) -> Value {
        match self.kind {
            Kind::String => text.into(),
            _ => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
        }
    }

    fn scalar_problem(&self, text: &str) -> Option<String> {
        if let Some(words) = self.words.as_ref().filter(|words| !words.iter().any(|word| word == text)) {
            return Some(format!("is none of {words:?}"));
        }
        if let Some(pattern) = &self.pattern {
            let compiled = self.compiled_pattern.get_or_init(|| Regex::new(&format!("^(?:{pattern})$")).ok());
            if !compiled.as_ref().is_some_and(|regex| regex.is_match(text)) {
                return Some(format!("does not match {pattern}"));
            }
        }
        let format = self.format.as_deref()?;
        let fits = match format {
            "int32" => text.parse::<i32>().is_ok(),
            "uint32" => text.parse::<u32>().is_ok(),
            "int64" => text.parse::<i64>().is_ok(),
            "uint64" => text.parse::<u64>().is_ok(),
            "byte" => BASE64_URL_SAFE.decode(text).is_ok() || BASE64_STANDARD.decode(text).is_ok(),
            "google-datetime" => text.parse::<jiff::Timestamp>().is_ok(),
            _ => true,
        };
        (!fits).then(|| format!("is not in the format {format}"))
    }
}

/// Collects the ways in which values depart from their schemas.
pub struct Checker<'a> {
    pub schemas: &'a BTreeMap<String, Schema>,
    /// The id of the method, while its request is checked.
    pub request_of: Option<&'a str>,
    pub findings: Vec<String>,
}

impl Checker<'_> {
    pub fn check(&mut self, at: &str, schema: &Schema, value: &Value) {
        if let Some(name) = &schema.reference {
            return match self.schemas.get(name) {
                Some(schema) => self.check(at, schema, value),
                None => self.findings.push(format!("{at}: the schema {name} is not described")),
            };
        }
        let problem = match (schema.kind, value) {
            (Kind::Any, _) | (Kind::Boolean, Value::Bool(_)) | (Kind::Number, Value::Number(_)) => None,
            // In a request, null clears a field.
            (_, Value::Null) if self.request_of.is_some() => None,
            (Kind::String, Value::String(text)) => schema.scalar_problem(text),
            (Kind::Integer, Value::Number(number)) if !number.is_f64() => schema.scalar_problem(&number.to_string()),
            (Kind::Object, Value::Object(fields)) => return self.check_fields(at, schema, fields),
            (Kind::Array, Value::Array(items)) => return self.check_items(at, schema, items),
            (kind, _) => Some(format!("is not of type {kind:?}")),
        };
        self.findings.extend(problem.map(|problem| format!("{at}: {value} {problem}")));
    }

    fn check_items(&mut self, at: &str, schema: &Schema, items: &[Value]) {
        let Some(schema) = &schema.items else { return };
        for (index, item) in items.iter().enumerate() {
            self.check(&format!("{at}[{index}]"), schema, item);
        }
    }

    fn check_fields(&mut self, at: &str, schema: &Schema, fields: &Map<String, Value>) {
        for (name, value) in fields {
            match schema.properties.get(name).or(schema.additional_properties.as_deref()) {
                Some(schema) => self.check(&format!("{at}.{name}"), schema, value),
                None => self.findings.push(format!("{at}.{name}: unknown field")),
            }
        }
        for (name, property) in &schema.properties {
            let required = property.annotations.required.iter().any(|method| Some(method.as_str()) == self.request_of);
            if required && !fields.contains_key(name) {
                self.findings.push(format!("{at}.{name}: required field is missing"));
            }
        }
    }
}
