//! Ways through a structural schema.

use hawser_manifests::FieldPath;
pub use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSONSchemaProps as Structure;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    JSONSchemaPropsOrArray, JSONSchemaPropsOrBool,
};
use serde_json::{Map, Value};

pub fn properties(structure: &Structure) -> impl Iterator<Item = (&str, &Structure)> {
    structure.properties.iter().flatten().map(|(name, property)| (name.as_str(), property))
}

pub fn property<'a>(structure: &'a Structure, name: &str) -> Option<&'a Structure> {
    structure.properties.as_ref()?.get(name)
}

/// The schema of a named field or of a map's value.
pub fn field<'a>(structure: &'a Structure, name: &str) -> Option<&'a Structure> {
    property(structure, name).or(match &structure.additional_properties {
        Some(JSONSchemaPropsOrBool::Schema(values)) => Some(values),
        _ => None,
    })
}

pub fn item(structure: &Structure) -> Option<&Structure> {
    match &structure.items {
        Some(JSONSchemaPropsOrArray::Schema(item)) => Some(item),
        _ => None,
    }
}

pub fn is_embedded(structure: &Structure) -> bool {
    structure.x_kubernetes_embedded_resource == Some(true)
}

/// Calls `look` on the value and on each map and list in it that the schema describes.
pub fn visit(
    structure: &Structure,
    value: &Value,
    path: &FieldPath,
    look: &mut impl FnMut(&Structure, &Value, &FieldPath),
) {
    look(structure, value, path);
    let is_container = |value: &Value| value.is_object() || value.is_array();
    for (name, child) in value.as_object().into_iter().flatten().filter(|(_, child)| is_container(child)) {
        field(structure, name).into_iter().for_each(|structure| visit(structure, child, &path.key(name), look));
    }
    for (index, child) in value.as_array().into_iter().flatten().enumerate().filter(|(_, child)| is_container(child)) {
        item(structure).into_iter().for_each(|structure| visit(structure, child, &path.index(index), look));
    }
}

/// Calls `edit` on a schema in JSON and on every schema in it.
pub fn edit_each(schema: &mut Value, edit: &mut impl FnMut(&mut Map<String, Value>)) {
    let Some(keywords) = schema.as_object_mut() else { return };
    edit(keywords);
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(fields)) => fields.values_mut().for_each(|field| edit_each(field, edit)),
            ("allOf" | "anyOf" | "oneOf", Value::Array(all)) => all.iter_mut().for_each(|one| edit_each(one, edit)),
            ("additionalProperties" | "items" | "not", inner) => edit_each(inner, edit),
            _ => {}
        }
    }
}
