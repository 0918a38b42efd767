//! The custom resources. An empty string, list or object means the same as an absent one, because the Go
//! operator writes such values back.

mod acceptance;
mod dns;
mod endpoint;
mod template;

pub use acceptance::*;
pub use dns::*;
pub use endpoint::*;
use hawser_engine::Condition;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, JSONSchemaProps, JSONSchemaPropsOrArray,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use template::*;

/// The only fields that the API server fills in.
const DEFAULTED: [&str; 2] = ["enablePrivateDns", "useVpcCidr"];

/// Whether the object's work is done.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct PlainStatus {
    /// The Ready condition.
    pub conditions: Vec<Condition>,
    /// The generation of the object that this status describes.
    pub observed_generation: Option<i64>,
}

/// The types decode an absent field as an empty one. As a default in the schema, that would be stored.
pub fn without_blank_defaults(mut crd: CustomResourceDefinition) -> CustomResourceDefinition {
    let schemas = crd.spec.versions.iter_mut().filter_map(|version| version.schema.as_mut());
    schemas.filter_map(|schema| schema.open_api_v3_schema.as_mut()).for_each(clear_defaults);
    crd
}

fn clear_defaults(schema: &mut JSONSchemaProps) {
    for (name, property) in schema.properties.iter_mut().flatten() {
        property.default.take_if(|_| !DEFAULTED.contains(&name.as_str()));
        clear_defaults(property);
    }
    if let Some(JSONSchemaPropsOrArray::Schema(items)) = &mut schema.items {
        clear_defaults(items);
    }
}
