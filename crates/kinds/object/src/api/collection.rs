//! The ObservedObjectCollection.

use std::collections::BTreeMap;

use hawser_engine::Condition;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::ConfigReference;

/// Which resources to observe, and in which cluster.
#[skip_serializing_none]
#[derive(CustomResource, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "kubernetes.crossplane.io", version = "v1alpha1", kind = "ObservedObjectCollection")]
#[kube(root = "ClusterCollection")]
#[kube(status = "CollectionStatus", category = "crossplane", category = "managed", category = "kubernetes")]
#[kube(doc = "Keeps an Object that only observes for each resource that matches, in this cluster or another.")]
#[serde(rename_all = "camelCase")]
pub struct CollectionSpec {
    pub observe_objects: Criteria,
    /// The provider config that leads to the resources' cluster.
    pub provider_config_ref: Option<ConfigReference>,
    pub object_template: Option<MemberTemplate>,
}

#[derive(CustomResource, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "kubernetes.m.crossplane.io", version = "v1alpha1", kind = "ObservedObjectCollection")]
#[kube(root = "NamespacedCollection", namespaced)]
#[kube(status = "CollectionStatus", category = "crossplane", category = "managed", category = "kubernetes")]
#[kube(doc = "Keeps an Object that only observes for each resource that matches, within a tenant's rights.")]
pub struct NamespacedCollectionSpec(pub CollectionSpec);

/// What a resource must be to get an Object.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Criteria {
    /// The resources' API version.
    #[schemars(length(min = 1))]
    pub api_version: String,
    /// The resources' kind.
    #[schemars(length(min = 1))]
    pub kind: String,
    /// The namespace to look in; all namespaces when absent.
    pub namespace: Option<String>,
    /// The labels that a resource must have. An empty selector matches every resource.
    pub selector: LabelSelector,
}

/// What each Object of the collection carries.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct MemberTemplate {
    pub metadata: Option<MemberMetadata>,
}

/// The Objects' labels and annotations.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct MemberMetadata {
    /// Labels for each Object.
    pub labels: Option<BTreeMap<String, String>>,
    /// Annotations for each Object.
    pub annotations: Option<BTreeMap<String, String>>,
}

/// How to find the collection's Objects.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CollectionStatus {
    /// Ready and Synced.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The label that each of the collection's Objects has.
    pub membership_label: Option<BTreeMap<String, String>>,
    /// The generation that this status describes.
    pub observed_generation: Option<i64>,
}
