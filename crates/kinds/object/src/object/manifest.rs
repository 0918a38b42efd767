//! From the manifest in the spec to the one that is applied.

use base64::prelude::{BASE64_STANDARD, Engine};
use hawser_engine::Invalid;
use serde_json::{Value, json};

use super::resource_id::ResourceId;

pub const PATH: &str = "spec.forProvider.manifest";

pub fn is_secret(resource: &Value) -> bool {
    resource["apiVersion"] == "v1" && resource["kind"] == "Secret"
}

/// Fills in the name and the namespace, where there is a default, and folds a Secret's `stringData`.
pub fn complete(mut manifest: Value, name: &str, namespace: Option<&str>) -> Result<(ResourceId, Value), Invalid> {
    let unidentified = || Invalid::new(PATH, "apiVersion, kind, metadata.name and metadata.namespace must be text");
    let metadata = manifest.as_object_mut().ok_or_else(unidentified)?.entry("metadata").or_insert(Value::Null);
    if !(metadata.is_null() || metadata.is_object()) {
        return Err(unidentified());
    }
    for (field, default) in [("name", Some(name)), ("namespace", namespace)] {
        match (&metadata[field], default) {
            (Value::String(given), _) if !given.is_empty() => {}
            (Value::Null | Value::String(_), Some(default)) => metadata[field] = json!(default),
            (Value::Null | Value::String(_), None) => {}
            _ => return Err(unidentified()),
        }
    }
    if is_secret(&manifest) {
        fold_string_data(&mut manifest)?;
    }
    Ok((ResourceId::of(&manifest).ok_or_else(unidentified)?, manifest))
}

/// The server never stores `stringData`, so it could neither be compared nor lose a key.
fn fold_string_data(secret: &mut Value) -> Result<(), Invalid> {
    let entries = match secret.as_object_mut().and_then(|fields| fields.remove("stringData")) {
        None | Some(Value::Null) => return Ok(()),
        Some(Value::Object(entries)) if secret["data"].is_null() || secret["data"].is_object() => entries,
        Some(_) => return Err(Invalid::new(PATH, "data and stringData must be maps")),
    };
    for (key, value) in entries {
        let text = value.as_str().ok_or_else(|| Invalid::new(format!("{PATH}.stringData[{key}]"), "must be text"))?;
        secret["data"][key] = json!(BASE64_STANDARD.encode(text));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secret(mut fields: Value) -> Result<Value, Invalid> {
        json_patch::merge(&mut fields, &json!({"apiVersion": "v1", "kind": "Secret"}));
        complete(fields, "object", Some("own")).map(|(_, manifest)| manifest)
    }

    #[test]
    fn only_a_missing_name_or_namespace_is_filled_in() {
        let metadata = |given| secret(json!({"metadata": given})).map(|manifest| manifest["metadata"].clone());
        assert_eq!(metadata(Value::Null), Ok(json!({"name": "object", "namespace": "own"})));
        assert_eq!(metadata(json!({"name": "", "namespace": "n"})), Ok(json!({"name": "object", "namespace": "n"})));
        assert!(metadata(json!({"namespace": 7})).is_err() && metadata(json!("text")).is_err());
    }

    #[test]
    fn string_data_wins_over_data_and_must_be_text() {
        let folded = secret(json!({"data": {"a": "b2xk", "b": "a2VwdA=="}, "stringData": {"a": "new"}})).unwrap();
        assert_eq!((&folded["data"], folded.get("stringData")), (&json!({"a": "bmV3", "b": "a2VwdA=="}), None));
        let refusal = secret(json!({"stringData": {"pin": 1234}})).unwrap_err();
        assert_eq!(refusal.to_string(), "spec.forProvider.manifest.stringData[pin]: must be text");
    }
}
