//! Checks a [lenient](super::Lenient) field against its strict schema, and says that schema's rules in words.
//!
//! The rules are `type`, `required`, `enum`, `minimum`, `maximum` and `maxItems`, and that a field must be known. Null
//! and the empty string count as unset, because Go programs write those back.

use hawser_engine::Invalid;
use hawser_engine::bounds::shortened;
use serde_json::Value;

const MOST_MISTAKES: usize = 50;

pub fn find(schema: &Value, value: &Value, path: &str) -> Vec<Invalid> {
    let mut found = Vec::new();
    look(schema, value, path, &mut found);
    found
}

fn look(schema: &Value, value: &Value, path: &str, found: &mut Vec<Invalid>) {
    if value.is_null() || found.len() >= MOST_MISTAKES {
        return;
    }
    if let Some(problem) = own_problem(schema, value) {
        return found.push(Invalid::new(path, problem));
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        look(&schema["items"], item, &format!("{path}[{index}]"), found);
    }
    let (Some(fields), Some(known)) = (value.as_object(), schema["properties"].as_object()) else { return };
    let missing = known.keys().filter(|name| is_required(schema, name) && value[name].is_null());
    found.extend(missing.map(|name| Invalid::new(format!("{path}.{name}"), "this field is required")));
    for (name, field) in fields {
        let path = format!("{path}.{}", shortened(name));
        match known.get(name) {
            Some(schema) => look(schema, field, &path, found),
            None if found.len() < MOST_MISTAKES => found.push(Invalid::new(path, unknown(name, known.keys()))),
            None => {}
        }
    }
}

fn own_problem(schema: &Value, value: &Value) -> Option<String> {
    let is_of_type = match schema["type"].as_str() {
        Some("object") => value.is_object(),
        Some("array") => value.is_array(),
        Some("string") => value.is_string(),
        Some("boolean") => value.is_boolean(),
        Some("integer") => value.is_i64(),
        Some("number") => value.is_number(),
        _ => true,
    };
    if !is_of_type {
        return Some(format!("must be {}, not {}", expected(schema), actual(value)));
    }
    if value != "" && schema["enum"].as_array().is_some_and(|choices| !choices.contains(value)) {
        return Some(format!("must be {}", choices(schema)?));
    }
    let number = value.as_f64();
    if number.zip(schema["minimum"].as_f64()).is_some_and(|(number, least)| number < least) {
        return Some(format!("must be at least {}", schema["minimum"]));
    }
    if number.zip(schema["maximum"].as_f64()).is_some_and(|(number, most)| number > most) {
        return Some(format!("must be at most {}", schema["maximum"]));
    }
    let most = schema["maxItems"].as_u64()?;
    (value.as_array()?.len() as u64 > most).then(|| format!("has too many items; the most is {most}"))
}

fn unknown<'a>(name: &str, known: impl Iterator<Item = &'a String>) -> String {
    let name = shortened(name).to_lowercase();
    let distances = known.map(|known| (strsim::osa_distance(&name, &known.to_lowercase()), known));
    match distances.min().filter(|(slips, _)| *slips <= 2) {
        Some((_, meant)) => format!("unknown field; did you mean {meant}?"),
        None => "unknown field".to_owned(),
    }
}

pub fn is_required(schema: &Value, field: &str) -> bool {
    schema["required"].as_array().is_some_and(|required| required.iter().any(|name| name == field))
}

/// Like `an integer, at most 7, required`.
pub fn rule_in_words(schema: &Value, is_required: bool) -> String {
    let least = schema.get("minimum").map(|least| format!("at least {least}"));
    let most = schema.get("maximum").map(|most| format!("at most {most}"));
    let kind = choices(schema).unwrap_or_else(|| expected(schema).to_owned());
    let rules = [Some(kind), least, most, is_required.then(|| "required".to_owned())];
    rules.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn choices(schema: &Value) -> Option<String> {
    let names: Vec<_> = schema["enum"].as_array()?.iter().filter_map(Value::as_str).collect();
    Some(format!("one of {}", names.join(", ")))
}

fn expected(schema: &Value) -> &'static str {
    match schema["type"].as_str() {
        Some("object") => "a map",
        Some("array") => "a list",
        Some("string") => "a string",
        Some("boolean") => "true or false",
        Some("integer") => "an integer",
        Some("number") => "a number",
        _ => "any value",
    }
}

fn actual(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "a map",
    }
}
