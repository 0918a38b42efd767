//! Translates an OpenAPI schema into a self-contained JSON Schema that refuses unknown fields.

use serde_json::{Map, Value, json};

/// The keywords that mean the same in both.
const KEPT: [&str; 11] = [
    "type",
    "enum",
    "pattern",
    "format",
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "uniqueItems",
];

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub enum Direction {
    Request,
    Answer,
}

pub struct Translator<'a> {
    pub document: &'a Value,
    pub direction: Direction,
}

/// The fields of an object, gathered from its own schema and those it extends.
#[derive(Clone, Default)]
struct Fields<'a> {
    properties: Vec<(&'a String, &'a Value)>,
    required: Vec<&'a str>,
}

pub fn resolve<'a>(document: &'a Value, schema: &'a Value) -> &'a Value {
    schema["$ref"].as_str().and_then(|reference| follow(document, reference)).unwrap_or(schema)
}

fn follow<'a>(document: &'a Value, reference: &str) -> Option<&'a Value> {
    document.pointer(reference.strip_prefix('#')?)
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

impl<'a> Translator<'a> {
    pub fn translate(&self, schema: &'a Value) -> Value {
        let schema = resolve(self.document, schema);
        let translated = match schema.get("discriminator") {
            Some(discriminator) => self.by_discriminator(discriminator),
            None => self.extending(Fields::default(), schema),
        };
        if schema["nullable"] == true { json!({"if": {"type": "null"}, "else": translated}) } else { translated }
    }

    /// One field's value picks the schema. Where that field is left out, any of them will do.
    fn by_discriminator(&self, discriminator: &'a Value) -> Value {
        let field = discriminator["propertyName"].as_str().unwrap_or_default();
        let mapping = discriminator["mapping"].as_object().into_iter().flatten();
        let children: Vec<_> = mapping
            .filter_map(|(value, target)| {
                Some((value, self.extending(Fields::default(), follow(self.document, target.as_str()?)?)))
            })
            .collect();
        let any = json!({"anyOf": children.iter().map(|(_, child)| child).collect::<Vec<_>>()});
        let is_one_of = |values: Value| json!({"required": [field], "properties": {field: {"enum": values}}});
        // The cases stand side by side: an alert's metric has over a hundred, too many to nest on the stack.
        let mut cases: Vec<Value> =
            children.iter().map(|(value, child)| json!({"if": is_one_of(json!([value])), "then": child})).collect();
        let values: Vec<_> = children.iter().map(|(value, _)| value).collect();
        cases.push(json!({"if": is_one_of(json!(values)), "else": any}));
        json!({"allOf": cases})
    }

    fn extending(&self, mut fields: Fields<'a>, schema: &'a Value) -> Value {
        self.gather(&mut fields, schema);
        if let Some(branches) = schema["oneOf"].as_array() {
            // The branches overlap, so more than one may fit.
            let branches = branches.iter().map(|branch| self.extending(fields.clone(), resolve(self.document, branch)));
            return json!({"anyOf": branches.collect::<Vec<_>>()});
        }
        let mut translated: Value =
            KEPT.iter().filter_map(|keyword| Some((*keyword, schema.get(keyword)?.clone()))).collect();
        if !fields.properties.is_empty() {
            self.close(&mut translated, &fields);
        }
        for keyword in ["items", "additionalProperties"] {
            if schema[keyword].is_object() {
                translated[keyword] = self.translate(&schema[keyword]);
            }
        }
        translated
    }

    /// Takes only a parent's fields, not its list of children, which would lead back here.
    fn gather(&self, fields: &mut Fields<'a>, schema: &'a Value) {
        list(&schema["allOf"]).for_each(|part| self.gather(fields, resolve(self.document, part)));
        fields.properties.extend(schema["properties"].as_object().into_iter().flatten());
        fields.required.extend(list(&schema["required"]).filter_map(Value::as_str));
    }

    /// A request need not hold read-only fields, and an answer must not hold write-only ones.
    fn close(&self, translated: &mut Value, fields: &Fields<'a>) {
        let mut required: std::collections::BTreeSet<_> = fields.required.iter().copied().collect();
        let mut properties = Map::new();
        for (name, property) in &fields.properties {
            let hidden = self.direction == Direction::Answer && property["writeOnly"] == true;
            if hidden || (self.direction == Direction::Request && property["readOnly"] == true) {
                required.remove(name.as_str());
            }
            if !hidden {
                properties.insert((*name).clone(), self.translate(property));
            }
        }
        translated["properties"] = properties.into();
        translated["required"] = json!(required);
        translated["additionalProperties"] = false.into();
    }
}
