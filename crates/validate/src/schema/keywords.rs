//! Types, required fields, enums, bounds, patterns and formats: the part of a CRD that is JSON Schema.

use hawser_manifests::{FieldPath, Segment};
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::{Draft, JsonType, ValidationError, Validator};
use serde_json::{Map, Value, json};

use super::formats;
use super::structure::edit_each;
use crate::defect::{Aspect, Defect, quoted, type_of};
use crate::suggest::{did_you_mean, nearest};

pub struct Keywords(Validator);

impl Keywords {
    pub fn compile(mut schema: Value) -> Result<Self, String> {
        edit_each(&mut schema, &mut translate);
        let options = jsonschema::options().with_draft(Draft::Draft4).should_validate_formats(true);
        let options = formats::ALL.iter().fold(options, |all, (name, rule)| all.with_format(*name, rule.accepts));
        options.build(&schema).map(Self).map_err(|error| error.to_string())
    }

    /// `at` is the path of `value`.
    pub fn check(&self, value: &Value, at: &FieldPath, defects: &mut Vec<Defect>) {
        let mut mistyped = None;
        for error in self.0.iter_errors(value) {
            // The API server asks of a null only whether the type and the enum allow it.
            if error.instance().is_null() && !matches!(error.kind(), Kind::Type { .. } | Kind::Enum { .. }) {
                continue;
            }
            let defect = describe(&error, &at.join(&path_in(value, error.instance_path().as_str())));
            if mistyped.as_ref() != Some(&defect.path) {
                mistyped = (defect.aspect == Aspect::Type).then(|| defect.path.clone());
                defects.push(defect);
            }
        }
    }
}

/// From one OpenAPI schema, as the API server applies it, to Draft 4.
fn translate(schema: &mut Map<String, Value>) {
    let is_set = |flag: &str| schema.get(flag).is_some_and(|value| value == true);
    let mut types: Vec<_> = schema.get("type").into_iter().cloned().collect();
    if is_set("x-kubernetes-int-or-string") {
        types = vec![json!("integer"), json!("string")];
    }
    let is_integer = types.contains(&json!("integer"));
    let format = schema.get("format").and_then(Value::as_str).unwrap_or_default();
    let is_known_format = formats::named(format).is_some();
    // Where a string has a format, the API server lets a list through.
    types.extend((is_known_format && format != formats::TIMESTAMP).then(|| json!("array")));
    if !types.is_empty() {
        types.extend(is_set("nullable").then(|| json!("null")));
        schema.insert("type".to_owned(), types.into());
    }
    if is_integer {
        schema.entry("minimum").or_insert(i64::MIN.into());
        schema.entry("maximum").or_insert(i64::MAX.into());
    }
    // It also refuses a null that an enum lists.
    if let Some(Value::Array(options)) = schema.get_mut("enum") {
        options.retain(|option| !option.is_null());
    }
    if !is_known_format {
        schema.remove("format");
    }
}

/// The path for a JSON pointer into `value`, which shows whether `0` is a key or an index.
fn path_in(mut value: &Value, pointer: &str) -> FieldPath {
    let mut segments = Vec::new();
    for token in pointer.split('/').skip(1) {
        if value.is_array()
            && let Ok(index) = token.parse::<usize>()
        {
            value = &value[index];
            segments.push(Segment::Index(index));
        } else {
            let key = token.replace("~1", "/").replace("~0", "~");
            value = &value[&key];
            segments.push(Segment::Key(key));
        }
    }
    FieldPath(segments)
}

fn describe(error: &ValidationError, path: &FieldPath) -> Defect {
    let found = error.instance().as_ref();
    let value = |demand: String| Defect::new(path, Aspect::Value, format!("{demand}, not {}", quoted(found)));
    let length = |demand: String| Defect::new(path, Aspect::Value, demand);
    let whole = |demand: String| Defect::new(path, Aspect::Whole, demand);
    match error.kind() {
        Kind::Required { property } => Defect::missing(&path.key(property.as_str().unwrap_or_default())),
        Kind::Type { kind } => wrong_type(kind, found, path),
        Kind::Enum { options } => {
            let options = options.as_array().map(Vec::as_slice).unwrap_or_default();
            let meant = found.as_str().and_then(|text| nearest(text, options.iter().filter_map(Value::as_str)));
            let options: Vec<_> = options.iter().map(quoted).collect();
            value(format!("must be one of {}", options.join(", "))).hint(meant.map(did_you_mean))
        }
        Kind::Format { format } => value(format!("must be {}", formats::named(format).map_or("valid", |f| f.demand))),
        Kind::Pattern { pattern } => value(format!("must match {pattern}")),
        Kind::Minimum { limit } => value(format!("must be at least {}", bound(limit))),
        Kind::Maximum { limit } => value(format!("must be at most {}", bound(limit))),
        Kind::MinLength { limit: 1 } => length("must not be empty".to_owned()),
        Kind::MinLength { limit } => length(format!("must have at least {limit} characters")),
        Kind::MaxLength { limit } => length(format!("must have at most {limit} characters")),
        Kind::MinItems { limit: 1 } | Kind::MinProperties { limit: 1 } => whole("must not be empty".to_owned()),
        Kind::MinItems { limit } | Kind::MinProperties { limit } => {
            whole(format!("must have at least {limit} entries"))
        }
        Kind::MaxItems { limit } | Kind::MaxProperties { limit } => {
            length(format!("must have at most {limit} entries"))
        }
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } | Kind::OneOfMultipleValid { context } => {
            whole("this combination of fields is not allowed".to_owned()).hint(alternatives(context))
        }
        _ => whole(error.masked().to_string()),
    }
}

/// A bound as text, with no `.0`: a CRD holds its bounds as floating-point numbers.
fn bound(limit: &Value) -> String {
    match limit.as_f64() {
        Some(number) if limit.is_f64() => number.to_string(),
        _ => limit.to_string(),
    }
}

fn wrong_type(kind: &TypeKind, found: &Value, path: &FieldPath) -> Defect {
    const NAMES: [(JsonType, &str); 6] = [
        (JsonType::String, "a string"),
        (JsonType::Integer, "an integer"),
        (JsonType::Number, "a number"),
        (JsonType::Boolean, "a boolean"),
        (JsonType::Object, "a map"),
        (JsonType::Array, "a list"),
    ];
    let allows = |wanted: JsonType| match kind {
        TypeKind::Single(only) => *only == wanted,
        TypeKind::Multiple(several) => several.contains(wanted),
    };
    let wanted = NAMES.iter().find(|(type_, _)| allows(*type_)).map_or("null", |(_, name)| name);
    let hint = match found {
        Value::Bool(_) if allows(JsonType::String) => {
            Some("put it in quotes: YAML reads y, n, yes, no, on and off as booleans")
        }
        Value::Number(_) if allows(JsonType::String) => Some("put it in quotes"),
        Value::String(text)
            if !allows(JsonType::Object)
                && serde_json::from_str::<Value>(text).is_ok_and(|v| v.is_number() || v.is_boolean()) =>
        {
            Some("take the quotes away")
        }
        _ => None,
    };
    Defect::new(path, Aspect::Type, format!("must be {wanted}, not {}", type_of(found))).hint(hint.map(str::to_owned))
}

/// The fields whose absence made the branches of a choice fail.
fn alternatives(branches: &[Vec<ValidationError>]) -> Option<String> {
    let missing = |error: &ValidationError| match error.kind() {
        Kind::Required { property } => property.as_str().map(|name| format!("`{name}`")),
        _ => None,
    };
    let names: Vec<_> = branches.iter().flatten().filter_map(missing).collect();
    (!names.is_empty()).then(|| format!("set {}", names.join(" or ")))
}
