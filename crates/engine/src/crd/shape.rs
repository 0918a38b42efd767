//! The part of a schema that decides what the API server keeps.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::model::change::child;

/// Kept in a whole resource, at the root or embedded, whatever its schema says.
const RESOURCE_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Shape {
    properties: BTreeMap<String, Shape>,
    items: Option<Box<Shape>>,
    additional_properties: Option<Additional>,
    #[serde(rename = "x-kubernetes-preserve-unknown-fields")]
    open: bool,
    #[serde(rename = "x-kubernetes-embedded-resource")]
    resource: bool,
    nullable: bool,
    default: Option<Value>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(untagged)]
enum Additional {
    Any(bool),
    Shaped(Box<Shape>),
}

/// What becomes of a field or an item.
#[derive(Clone, Copy)]
enum FieldRule<'a> {
    Pruned,
    KeptWhole,
    Shaped(&'a Shape),
}

impl Shape {
    pub(crate) fn open() -> Self {
        Self { open: true, ..Self::default() }
    }

    /// The shape of a whole object, from its `openAPIV3Schema`.
    pub fn of_root(schema: &Value) -> serde_json::Result<Self> {
        Ok(Self { resource: true, ..Self::deserialize(schema)? })
    }

    /// Prunes and defaults as the API server will, so that a field it drops is never seen as a difference.
    pub(crate) fn conform(&self, value: &mut Value) {
        match value {
            Value::Array(items) => {
                self.items.iter().for_each(|shape| items.iter_mut().for_each(|item| shape.conform(item)))
            }
            Value::Object(fields) => {
                fields.retain(|name, field| match self.field(name) {
                    FieldRule::Pruned => false,
                    FieldRule::KeptWhole => true,
                    FieldRule::Shaped(shape) => {
                        shape.conform(field);
                        shape.nullable || !field.is_null()
                    }
                });
                for (name, shape) in &self.properties {
                    if let Some(default) = &shape.default {
                        fields.entry(name).or_insert_with(|| default.clone());
                    }
                }
            }
            _ => {}
        }
    }

    /// The paths of the fields of `value` that would be lost.
    pub fn pruned(&self, value: &Value) -> Vec<String> {
        FieldRule::Shaped(self).losses("", value)
    }

    /// Whether this keeps everything that `other` could have let through.
    pub fn covers(&self, other: &Self) -> bool {
        let built_in = RESOURCE_FIELDS.into_iter().filter(|_| other.resource);
        let mut names = self.properties.keys().chain(other.properties.keys()).map(String::as_str).chain(built_in);
        names.all(|name| self.field(name).covers(other.field(name)))
            && self.other_fields().covers(other.other_fields())
            && self.item().covers(other.item())
    }

    fn field(&self, name: &str) -> FieldRule<'_> {
        if self.resource && RESOURCE_FIELDS.contains(&name) {
            return FieldRule::KeptWhole;
        }
        self.properties.get(name).map_or_else(|| self.other_fields(), FieldRule::Shaped)
    }

    fn other_fields(&self) -> FieldRule<'_> {
        match &self.additional_properties {
            Some(Additional::Shaped(shape)) => FieldRule::Shaped(shape),
            Some(Additional::Any(true)) => FieldRule::KeptWhole,
            None if self.open => FieldRule::KeptWhole,
            Some(Additional::Any(false)) | None => FieldRule::Pruned,
        }
    }

    fn item(&self) -> FieldRule<'_> {
        match &self.items {
            Some(shape) => FieldRule::Shaped(shape),
            None if self.open => FieldRule::KeptWhole,
            None => FieldRule::Pruned,
        }
    }
}

impl FieldRule<'_> {
    fn covers(self, other: Self) -> bool {
        match (self, other) {
            (Self::KeptWhole, _) | (_, Self::Pruned) => true,
            (Self::Pruned, _) => false,
            (Self::Shaped(ours), Self::KeptWhole) => ours.covers(&Shape::open()),
            (Self::Shaped(ours), Self::Shaped(theirs)) => ours.covers(theirs),
        }
    }

    fn losses(self, path: &str, value: &Value) -> Vec<String> {
        match (self, value) {
            (Self::Pruned, _) if !value.is_null() => vec![path.to_owned()],
            (Self::Shaped(shape), Value::Object(fields)) => {
                fields.iter().flat_map(|(name, field)| shape.field(name).losses(&child(path, name), field)).collect()
            }
            (Self::Shaped(shape), Value::Array(items)) => {
                items.iter().flat_map(|item| shape.item().losses(&format!("{path}[]"), item)).collect()
            }
            _ => Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn with_spec(spec: &Value) -> Shape {
        Shape::of_root(&json!({"properties": {"spec": spec}})).unwrap()
    }

    fn open() -> Value {
        json!({"x-kubernetes-preserve-unknown-fields": true})
    }

    #[test]
    fn lost_fields_are_named_through_lists_and_maps() {
        let known = json!({"properties": {"known": {}}});
        let shape = with_spec(
            &json!({"properties": {"list": {"items": known}, "map": {"additionalProperties": known}, "any": open()}}),
        );
        let odd = json!({"known": 1, "odd": 2});
        let spec = json!({"list": [odd], "map": {"a.io": odd}, "any": odd, "new": {}, "unset": null});
        let object = json!({"kind": "A", "metadata": {"name": "a"}, "spec": spec});
        assert_eq!(shape.pruned(&object), ["spec.list[].odd", "spec.map[a.io].odd", "spec.new"]);
    }

    #[test]
    fn a_shape_covers_only_those_that_keep_no_more() {
        let (one, two) = (json!({"properties": {"a": {}}}), json!({"properties": {"a": {}, "b": {}}}));
        let open_but_one = json!({"x-kubernetes-preserve-unknown-fields": true, "properties": {"a": {}}});
        for (wide, narrow) in [
            (two.clone(), one.clone()),
            (open(), two.clone()),
            (open(), open_but_one),
            (json!({"items": two}), json!({"items": one})),
            (json!({"additionalProperties": {}}), two),
            (json!({"x-kubernetes-embedded-resource": true}), json!({})),
        ] {
            let covers = |ours, theirs| with_spec(ours).covers(&with_spec(theirs));
            assert!(covers(&wide, &narrow) && covers(&wide, &wide) && !covers(&narrow, &wide), "{wide} {narrow}");
        }
    }
}
