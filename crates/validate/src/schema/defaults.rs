//! Fills in what a manifest leaves out.

use serde_json::{Value, json};

use super::structure::{Structure, field, item, properties, property};

/// A null that the schema does not allow counts as absent, except in a list.
pub fn fill(structure: &Structure, value: &mut Value) {
    let is_absent = |structure: &Structure, value: &Value| value.is_null() && structure.nullable != Some(true);
    if let Some(default) = structure.default.as_ref().filter(|_| is_absent(structure, value)) {
        *value = default.0.clone();
    }
    if let Some(fields) = value.as_object_mut() {
        for (name, default) in properties(structure).filter_map(|(name, inner)| Some((name, inner.default.as_ref()?))) {
            fields.entry(name).or_insert_with(|| default.0.clone());
        }
        fields.retain(|name, value| {
            field(structure, name).is_none_or(|inner| {
                fill(inner, value);
                !is_absent(inner, value)
            })
        });
    }
    if let (Some(items), Some(inner)) = (value.as_array_mut(), item(structure)) {
        items.iter_mut().for_each(|value| fill(inner, value));
    }
}

/// Puts a blank value of the right type wherever one is required and missing.
pub fn fill_required(structure: &Structure, value: &mut Value) {
    if value.is_null() && structure.nullable != Some(true) {
        *value = blank(structure);
    }
    if let Some(fields) = value.as_object_mut() {
        for name in structure.required.iter().flatten().filter(|name| property(structure, name).is_some()) {
            fields.entry(name).or_insert(Value::Null);
        }
        for (name, value) in fields {
            field(structure, name).into_iter().for_each(|inner| fill_required(inner, value));
        }
    }
    if let (Some(items), Some(inner)) = (value.as_array_mut(), item(structure)) {
        items.iter_mut().for_each(|value| fill_required(inner, value));
    }
}

fn blank(structure: &Structure) -> Value {
    match (structure.enum_.iter().flatten().next(), structure.type_.as_deref()) {
        (Some(first), _) => first.0.clone(),
        (_, Some("object")) => json!({}),
        (_, Some("array")) => json!([]),
        (_, Some("boolean")) => json!(false),
        (_, Some("integer" | "number")) => json!(0),
        _ => json!(""),
    }
}
