//! Small operations on the JSON of an item, which the rules of several collections need.

use serde_json::{Map, Value};

/// How many characters at the end of a secret Atlas shows.
const UNMASKED_END: usize = 4;

pub fn elements(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn objects(list: Option<&mut Value>) -> impl Iterator<Item = &mut Map<String, Value>> {
    list.and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}

/// Atlas reads an empty string as unset. MongoDB's own operator sends many.
pub fn drop_empty_strings(fields: &mut Map<String, Value>) {
    fields.retain(|_, value| value.as_str() != Some(""));
}

/// Gives each field of `defaults` to an object that lacks it.
pub fn fill_in(fields: &mut Map<String, Value>, defaults: Value) {
    let Value::Object(defaults) = defaults else { return };
    for (name, value) in defaults {
        fields.entry(name).or_insert(value);
    }
}

/// Hides all but the end of each of these fields. A URL also keeps its scheme and host.
pub fn mask(fields: &mut Map<String, Value>, secrets: &[&str]) {
    for name in secrets {
        let Some(Value::String(secret)) = fields.get_mut(*name) else { continue };
        let hidden = secret.chars().count().saturating_sub(UNMASKED_END);
        let end: String = secret.chars().skip(hidden).collect();
        *secret = match secret.split_once("://").filter(|_| name.to_lowercase().ends_with("url")) {
            Some((scheme, rest)) => format!("{scheme}://{}/****{end}", rest.split(['/', '?']).next().unwrap_or(rest)),
            None => "*".repeat(hidden) + &end,
        };
    }
}
