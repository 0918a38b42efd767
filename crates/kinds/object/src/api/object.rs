//! The Object.

use std::collections::BTreeMap;

use hawser_engine::Condition;
use kube::CustomResource;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use super::{ConfigReference, ConnectionDetail, Reference};

/// What to keep in which cluster, and how.
#[skip_serializing_none]
#[derive(CustomResource, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "kubernetes.crossplane.io", version = "v1alpha2", kind = "Object", root = "ClusterObject")]
#[kube(status = "ObjectStatus", category = "crossplane", category = "managed", category = "kubernetes")]
#[kube(doc = "Keeps one Kubernetes resource, the target, in line with a manifest, in this cluster or another.")]
#[serde(rename_all = "camelCase")]
pub struct ObjectSpec {
    pub for_provider: ForProvider,
    /// The provider config that leads to the target's cluster.
    pub provider_config_ref: Option<ConfigReference>,
    /// The old name of providerConfigRef. When both are set they must agree.
    pub provider_ref: Option<ConfigReference>,
    /// What may be done to the target; everything when absent. An empty list pauses the Object.
    #[schemars(length(max = 16))]
    pub management_policies: Option<Vec<ManagementAction>>,
    /// The older form of managementPolicies. An action is allowed only if both fields allow it.
    pub management_policy: Option<ManagementPolicy>,
    /// Whether the target goes with the Object. Delete in managementPolicies overrides Orphan.
    #[serde(default)]
    pub deletion_policy: DeletionPolicy,
    /// Resources of this cluster that must exist first, and values to copy from them into the manifest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<Reference>,
    pub readiness: Option<Readiness>,
    /// Values of the target's cluster to collect in the connection Secret.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub connection_details: Vec<ConnectionDetail>,
    pub write_connection_secret_to_ref: Option<ConnectionSecret>,
    pub publish_connection_details_to: Option<Publication>,
    /// Has no effect: the target and the referents are always watched.
    #[serde(default)]
    pub watch: bool,
}

#[derive(CustomResource, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "kubernetes.m.crossplane.io", version = "v1alpha1", kind = "Object", root = "NamespacedObject")]
#[kube(namespaced, status = "ObjectStatus", category = "crossplane", category = "managed", category = "kubernetes")]
#[kube(doc = "Keeps one Kubernetes resource, the target, in line with a manifest, within a tenant's rights.")]
pub struct NamespacedObjectSpec(pub ObjectSpec);

/// The target.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ForProvider {
    /// The resource to apply, of any kind. Its name defaults to the Object's.
    #[schemars(schema_with = "embedded_resource")]
    pub manifest: Value,
    /// What deleting the target does to the resources that it owns.
    #[serde(default)]
    pub deletion_propagation_policy: Propagation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Propagation {
    Orphan,
    #[default]
    Background,
    Foreground,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ManagementAction {
    Observe,
    Create,
    Update,
    Delete,
    LateInitialize,
    #[serde(rename = "*")]
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ManagementPolicy {
    Default,
    ObserveCreateUpdate,
    ObserveDelete,
    Observe,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum DeletionPolicy {
    Orphan,
    #[default]
    Delete,
}

/// When the Object counts as ready.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": "self.policy != 'DeriveFromCelQuery' || (has(self.celQuery) && self.celQuery != '')",
    "message": "the policy DeriveFromCelQuery needs a celQuery",
}]))]
pub struct Readiness {
    /// SuccessfulCreate: once the target matches the manifest. DeriveFromObject: while its Ready condition is True.
    /// AllTrue: while it has conditions and all are True. DeriveFromCelQuery: while celQuery is true.
    #[serde(default)]
    pub policy: ReadinessPolicy,
    /// A CEL expression over `object`, the live target.
    pub cel_query: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ReadinessPolicy {
    #[default]
    SuccessfulCreate,
    DeriveFromObject,
    AllTrue,
    DeriveFromCelQuery,
}

/// A Secret of this cluster that receives the connection details, and goes with the Object.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ConnectionSecret {
    /// The Secret's name.
    pub name: String,
    /// The Secret's namespace.
    pub namespace: Option<String>,
}

/// A Secret in a store that receives the connection details, and goes with the Object.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Publication {
    /// The Secret's name.
    pub name: String,
    /// The StoreConfig that says where the Secret goes.
    pub config_ref: Option<ConfigReference>,
    pub metadata: Option<PublicationMetadata>,
}

/// What the published Secret carries besides its data.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct PublicationMetadata {
    /// Labels for the Secret.
    pub labels: Option<BTreeMap<String, String>>,
    /// Annotations for the Secret.
    pub annotations: Option<BTreeMap<String, String>>,
    /// The Secret's type.
    #[serde(rename = "type")]
    pub type_: Option<String>,
}

/// What hawser last saw.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ObjectStatus {
    pub at_provider: Option<AtProvider>,
    /// Ready, Synced and, while there is one, ReferenceCycle.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The last value of the annotation crossplane.io/reconcile-requested-at that led to a pass.
    pub last_handled_reconcile_at: Option<String>,
    /// The generation that this status describes.
    pub observed_generation: Option<i64>,
}

/// The target as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AtProvider {
    /// The whole live target, with its status.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "embedded_resource")]
    pub manifest: Option<Value>,
}

fn embedded_resource(_: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "type": "object",
        "x-kubernetes-embedded-resource": true,
        "x-kubernetes-preserve-unknown-fields": true,
    })
}
