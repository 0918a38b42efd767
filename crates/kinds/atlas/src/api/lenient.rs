//! Fields that are typed for hawser and for `kubectl explain`, and not for the API server.
//!
//! Objects were stored while these fields took anything. A strict schema would prune their mistakes, and refuse the
//! write that takes a finalizer off. So the CRD describes the fields and admits anything, and hawser names the mistakes.

use std::any::TypeId;
use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, OnceLock};

use hawser_engine::Invalid;
use parking_lot::Mutex;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::mistakes;

/// A `T` as it was written, which may not be a valid one.
#[derive(Clone, Debug, Default)]
pub struct Lenient<T> {
    written: Value,
    decoded: OnceLock<Result<T, String>>,
}

impl<T: Serialize + DeserializeOwned + JsonSchema + 'static> Lenient<T> {
    pub fn new(value: &T) -> Self {
        Self { written: json!(value), decoded: OnceLock::new() }
    }

    pub fn written(&self) -> &Value {
        &self.written
    }

    /// `None` if a value has the wrong type or a required field is missing. Other mistakes do not show here.
    pub fn get(&self) -> Option<&T> {
        self.decoded().as_ref().ok()
    }

    /// All that a strict schema would have refused. `path` is the field's own, like `spec.auditing`.
    pub fn mistakes(&self, path: &str) -> Vec<Invalid> {
        let found = mistakes::find(&strict_schema::<T>(), &self.written, path);
        match self.decoded() {
            Err(problem) if found.is_empty() => vec![Invalid::new(path, problem)],
            _ => found,
        }
    }

    fn decoded(&self) -> &Result<T, String> {
        self.decoded.get_or_init(|| T::deserialize(&self.written).map_err(|error| error.to_string()))
    }
}

/// The mistakes of an optional field.
pub fn mistakes_in<T>(field: &Option<Lenient<T>>, path: &str) -> Vec<Invalid>
where
    T: Serialize + DeserializeOwned + JsonSchema + 'static,
{
    field.iter().flat_map(|field| field.mistakes(path)).collect()
}

impl<T> PartialEq for Lenient<T> {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}

impl<T> Serialize for Lenient<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.written.serialize(serializer)
    }
}

impl<'de, T> Deserialize<'de> for Lenient<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { written: Value::deserialize(deserializer)?, decoded: OnceLock::new() })
    }
}

impl<T: JsonSchema> JsonSchema for Lenient<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Lenient{}", T::schema_name()).into()
    }

    /// The field itself stays a map, or a list of maps, as it has always been.
    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let strict = generate::<T>();
        let mut open = described(&strict);
        open.insert("type".to_owned(), strict["type"].clone());
        if let Some(items) = open.get_mut("items") {
            items["type"] = json!("object");
            open.remove(KEEPS_ALL);
        }
        open.into()
    }
}

const KEEPS_ALL: &str = "x-kubernetes-preserve-unknown-fields";

fn generate<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::openapi3().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// Generated on first use, since most installations use few of these fields.
fn strict_schema<T: JsonSchema + 'static>() -> Arc<Value> {
    static SCHEMAS: LazyLock<Mutex<HashMap<TypeId, Arc<Value>>>> = LazyLock::new(Mutex::default);
    SCHEMAS.lock().entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(generate::<T>())).clone()
}

/// The schema with its names and descriptions, and none of its rules.
fn described(strict: &Value) -> Map<String, Value> {
    let mut open = Map::from_iter([(KEEPS_ALL.to_owned(), json!(true))]);
    if let Some(items) = strict.get("items").filter(|items| items.is_object()) {
        open.insert("items".to_owned(), described(items).into());
    }
    if let Some(properties) = strict["properties"].as_object() {
        let field = |(name, schema): (&String, &Value)| {
            let mut field = described(schema);
            let rule = mistakes::rule_in_words(schema, mistakes::is_required(strict, name));
            let description = format!("{} ({rule})", schema["description"].as_str().unwrap_or_default());
            field.extend(schema.get("description").map(|_| ("description".to_owned(), json!(description))));
            (name.clone(), field.into())
        };
        open.insert("properties".to_owned(), Value::Object(properties.iter().map(field).collect()));
    }
    open
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::List;
    use crate::testing::from;

    documents! {
        struct Window {
            /// The day.
            #[schemars(range(min = 1, max = 7))]
            day: u8,
            /// The hour.
            hour: Option<u8>,
            /// The colour.
            #[schemars(extend("enum" = ["RED", "BLUE"]))]
            colour: Option<String>,
            /// The names.
            names: List<String>,
        }
    }

    fn mistakes(written: Value) -> Vec<String> {
        let windows: Lenient<Vec<Window>> = from(written.clone());
        assert_eq!(json!(windows), written, "nothing is lost");
        windows.mistakes("spec.windows").iter().map(ToString::to_string).collect()
    }

    #[test]
    fn every_mistake_is_named_with_its_path() {
        assert_eq!(mistakes(json!([{"day": 1, "colour": "", "hour": null}])), [""; 0]);
        assert_eq!(
            mistakes(json!([{"day": "Sunday", "huor": 3}, {"colour": "red", "names": [1]}, {"day": 8}])),
            [
                "spec.windows[0].day: must be an integer, not a string",
                "spec.windows[0].huor: unknown field; did you mean hour?",
                "spec.windows[1].day: this field is required",
                "spec.windows[1].colour: must be one of RED, BLUE",
                "spec.windows[1].names[0]: must be a string, not a number",
                "spec.windows[2].day: must be at most 7",
            ]
        );
    }

    #[test]
    fn the_crd_describes_each_field_and_admits_anything() {
        let schema = generate::<Lenient<Vec<Window>>>();
        assert_eq!((&schema["type"], &schema["items"]["type"]), (&json!("array"), &json!("object")));
        assert_eq!(
            schema["items"]["properties"]["day"],
            json!({"description": "The day. (an integer, at least 1, at most 7, required)", KEEPS_ALL: true})
        );
    }
}
