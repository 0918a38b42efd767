//! What a project may have and hawser does not serve. It is read only so that an import can name it.

use reqwest::Method;

use super::call::FIRST_VERSION;
use super::clusters::{CLUSTER, READ_VERSION};
use super::settings::PROCESS_ARGS;
use super::{Api, Call, Result};
use crate::api::documents;

const STREAMS_VERSION: &str = "2023-02-01";

documents! {
    pub struct Named {
        #[serde(alias = "endpointId")]
        pub name: String,
    }

    /// The settings of a dedicated cluster for which an AtlasDeployment has no field.
    pub struct FurtherSettings {
        pub disk_warming_mode: Option<String>,
        pub feature_compatibility_version_expiration_date: Option<String>,
        pub global_cluster_self_managed_sharding: Option<bool>,
        pub redact_client_log_data: Option<bool>,
        pub replica_set_scaling_strategy: Option<String>,
        pub use_aws_time_based_snapshot_copy_for_fast_initial_sync: Option<bool>,
    }

    /// The same among its process arguments.
    pub struct FurtherProcessArgs {
        pub change_stream_options_pre_and_post_images_expire_after_seconds: Option<i64>,
        pub chunk_migration_concurrency: Option<i64>,
        #[serde(rename = "defaultMaxTimeMS")]
        pub default_max_time_ms: Option<i64>,
        pub query_stats_log_verbosity: Option<i64>,
        pub tls_cipher_config_mode: Option<String>,
        pub transaction_lifetime_limit_seconds: Option<i64>,
    }
}

impl Api {
    pub async fn federated_databases(&self) -> Result<Vec<Named>> {
        let path = "groups/{project}/dataFederation";
        self.fetch(Call::new("listFederatedDatabases", Method::GET, FIRST_VERSION, path, &[])).await
    }

    /// The private endpoints of federated databases and online archives.
    pub async fn federation_endpoints(&self) -> Result<Vec<Named>> {
        let path = "groups/{project}/privateNetworkSettings/endpointIds";
        self.fetch_all(Call::new("listFederationEndpoints", Method::GET, FIRST_VERSION, path, &[])).await
    }

    pub async fn stream_workspaces(&self) -> Result<Vec<Named>> {
        let path = "groups/{project}/streams";
        self.fetch_all(Call::new("listStreamWorkspaces", Method::GET, STREAMS_VERSION, path, &[])).await
    }

    pub async fn further_settings(&self, cluster: &str) -> Result<FurtherSettings> {
        self.fetch(Call::new("getCluster", Method::GET, READ_VERSION, CLUSTER, &[cluster])).await
    }

    pub async fn further_process_args(&self, cluster: &str) -> Result<FurtherProcessArgs> {
        self.fetch(Call::new("getProcessArgs", Method::GET, READ_VERSION, PROCESS_ARGS, &[cluster])).await
    }
}
