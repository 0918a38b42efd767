//! The ways in which an Object names other resources.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ConfigReference {
    /// The config's name.
    pub name: String,
    /// ClusterProviderConfig, or ProviderConfig for one in the same namespace.
    pub kind: Option<String>,
    pub policy: Option<ReferencePolicy>,
}

impl ConfigReference {
    pub fn is_optional(&self) -> bool {
        self.policy.as_ref().is_some_and(|policy| policy.resolution == Resolution::Optional)
    }
}

/// How the name is looked up.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReferencePolicy {
    /// Optional skips a missing StoreConfig. A provider config is always required.
    #[serde(default)]
    pub resolution: Resolution,
    /// Has no effect: the name is looked up on every pass.
    pub resolve: Option<Resolve>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Resolution {
    #[default]
    Required,
    Optional,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Resolve {
    Always,
    IfNotPresent,
}

/// One resource to wait for or to copy from. It cannot be deleted before this Object is.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reference {
    /// A resource that must exist. Ignored beside patchesFrom.
    pub depends_on: Option<Referent>,
    /// A resource to copy one value from.
    pub patches_from: Option<Referent>,
    /// Where in the manifest the value goes. Defaults to patchesFrom.fieldPath.
    pub to_field_path: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Referent {
    /// The resource's API version.
    pub api_version: Option<String>,
    /// The resource's kind.
    pub kind: Option<String>,
    /// The resource's namespace, if its kind has one. A namespaced Object defaults it to its own.
    pub namespace: Option<String>,
    /// The resource's name.
    pub name: String,
    /// The value to copy, like `status.ports[0].port` or `data[tls.crt]`.
    pub field_path: Option<String>,
}

/// One key of the connection Secret.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-map-type" = "atomic"))]
pub struct ConnectionDetail {
    /// The source's API version.
    pub api_version: Option<String>,
    /// The source's kind.
    pub kind: Option<String>,
    /// The source's namespace, if its kind has one. A namespaced Object defaults it to its own.
    pub namespace: Option<String>,
    /// The source's name.
    pub name: Option<String>,
    /// When set, the source must have this uid.
    pub uid: Option<String>,
    /// When set, the source must be at this version.
    pub resource_version: Option<String>,
    /// The value to copy. The data of a Secret is decoded first.
    pub field_path: Option<String>,
    /// The key that receives the value.
    pub to_connection_secret_key: Option<String>,
}
