//! The three kinds of provider config.

use hawser_engine::Condition;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

/// How to reach a cluster.
#[skip_serializing_none]
#[derive(CustomResource, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "kubernetes.crossplane.io", version = "v1alpha1", kind = "ProviderConfig")]
#[kube(status = "ConfigStatus", category = "crossplane", category = "provider", category = "kubernetes")]
#[kube(doc = "A cluster and the credentials for it, for cluster-scoped Objects.")]
pub struct ConfigSpec {
    pub credentials: Credentials,
    pub identity: Option<Identity>,
}

#[derive(CustomResource, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "kubernetes.m.crossplane.io", version = "v1alpha1", kind = "ProviderConfig")]
#[kube(root = "NamespacedProviderConfig", namespaced)]
#[kube(status = "ConfigStatus", category = "crossplane", category = "provider", category = "kubernetes")]
#[kube(doc = "A cluster and the credentials for it, for the Objects of one namespace.")]
pub struct NamespacedConfigSpec(pub ConfigSpec);

#[derive(CustomResource, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "kubernetes.m.crossplane.io", version = "v1alpha1", kind = "ClusterProviderConfig")]
#[kube(status = "ConfigStatus", category = "crossplane", category = "provider", category = "kubernetes")]
#[kube(doc = "A cluster and the credentials for it, for the Objects of every namespace.")]
pub struct ClusterConfigSpec(pub ConfigSpec);

/// Where the kubeconfig comes from.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Credentials {
    /// InjectedIdentity is hawser's own connection. Secret, Environment and Filesystem each supply a kubeconfig.
    pub source: Source,
    pub secret_ref: Option<SecretKey>,
    pub env: Option<Variable>,
    pub fs: Option<File>,
}

/// A cloud identity whose token is sent to the kubeconfig's server.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    /// The cloud. hawser supports all but UpboundTokens and NebiusServiceAccountCredentials.
    #[serde(rename = "type")]
    pub type_: IdentityType,
    /// InjectedIdentity is hawser's own cloud identity. The others supply a key or a token.
    pub source: Source,
    pub secret_ref: Option<SecretKey>,
    pub env: Option<Variable>,
    pub fs: Option<File>,
}

impl Identity {
    pub fn credentials(&self) -> Credentials {
        let Self { source, secret_ref, env, fs, .. } = self.clone();
        Credentials { source, secret_ref, env, fs }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Source {
    None,
    Secret,
    InjectedIdentity,
    Environment,
    Filesystem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum IdentityType {
    GoogleApplicationCredentials,
    AzureServicePrincipalCredentials,
    AzureWorkloadIdentityCredentials,
    UpboundTokens,
    #[serde(rename = "AWSWebIdentityCredentials")]
    AwsWebIdentityCredentials,
    NebiusServiceAccountCredentials,
}

/// For the source Secret.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SecretKey {
    /// The Secret's namespace.
    pub namespace: String,
    /// The Secret's name.
    pub name: String,
    /// The key that holds the value.
    pub key: String,
}

/// For the source Environment.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Variable {
    /// A variable of hawser's environment.
    pub name: String,
}

/// For the source Filesystem.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct File {
    /// A file that hawser can read.
    pub path: String,
}

/// Who uses the config.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ConfigStatus {
    /// Ready, and Terminating while Objects hold up a deletion.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The number of Objects that use this config.
    pub users: Option<i64>,
    /// The generation of the spec that this status describes.
    #[serde(rename = "observedGeneration")]
    pub observed_generation: Option<i64>,
}
