//! The record of which Object uses which provider config.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::ConfigReference;

#[derive(CustomResource, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "kubernetes.crossplane.io", version = "v1alpha1", kind = "ProviderConfigUsage", root = "ClusterUsage")]
#[kube(no_spec, category = "crossplane", category = "provider", category = "kubernetes")]
#[kube(doc = "Records that an Object uses a provider config. hawser writes it.")]
#[serde(rename_all = "camelCase")]
pub struct UsageFields {
    /// The provider config in use.
    pub provider_config_ref: ConfigReference,
    pub resource_ref: User,
}

#[derive(CustomResource, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "kubernetes.m.crossplane.io", version = "v1alpha1", kind = "ProviderConfigUsage")]
#[kube(root = "NamespacedUsage", namespaced)]
#[kube(no_spec, category = "crossplane", category = "provider", category = "kubernetes")]
#[kube(doc = "Records that a namespaced Object uses a provider config. hawser writes it.")]
#[serde(rename_all = "camelCase")]
pub struct NamespacedUsageFields {
    /// The provider config in use.
    pub provider_config_ref: ConfigReference,
    pub resource_ref: User,
}

/// The Object that uses the config.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct User {
    /// The Object's API version.
    pub api_version: String,
    /// The Object's kind.
    pub kind: String,
    /// The Object's name.
    pub name: String,
    /// The Object's uid.
    pub uid: Option<String>,
}
