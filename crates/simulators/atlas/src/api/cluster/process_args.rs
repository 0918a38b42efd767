//! The options of a cluster's database processes.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Cluster;
use crate::{
    api::common::choice,
    call::{Call, Reply, patched},
    error::{Result, check, require},
};

/// The options that a cluster also shows as its `advancedConfiguration`.
const TLS_FIELDS: [&str; 4] = [
    "customOpensslCipherConfigTls12",
    "customOpensslCipherConfigTls13",
    "minimumEnabledTlsProtocol",
    "tlsCipherConfigMode",
];

pub type TlsPatch = Map<String, Value>;

choice!(CipherMode: Default, Custom);

#[derive(Clone, Default, Deserialize, Serialize)]
enum TlsProtocol {
    #[serde(rename = "TLS1_0")]
    V10,
    #[serde(rename = "TLS1_1")]
    V11,
    #[default]
    #[serde(rename = "TLS1_2")]
    V12,
    #[serde(rename = "TLS1_3")]
    V13,
}

/// Atlas shows an option that is not set as `null`.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ProcessArgs {
    change_stream_options_pre_and_post_images_expire_after_seconds: Option<i32>,
    chunk_migration_concurrency: Option<u32>,
    custom_openssl_cipher_config_tls12: Vec<String>,
    custom_openssl_cipher_config_tls13: Vec<String>,
    #[serde(rename = "defaultMaxTimeMS")]
    default_max_time_ms: Option<u32>,
    default_write_concern: Option<String>,
    javascript_enabled: Option<bool>,
    minimum_enabled_tls_protocol: TlsProtocol,
    no_table_scan: bool,
    oplog_min_retention_hours: Option<f64>,
    #[serde(rename = "oplogSizeMB")]
    oplog_size_mb: Option<u32>,
    query_stats_log_verbosity: Option<u32>,
    #[serde(rename = "sampleRefreshIntervalBIConnector")]
    sample_refresh_interval: Option<u32>,
    #[serde(rename = "sampleSizeBIConnector")]
    sample_size: Option<u32>,
    tls_cipher_config_mode: CipherMode,
    transaction_lifetime_limit_seconds: Option<u32>,
}

impl ProcessArgs {
    pub fn with_tls(&self, patch: Option<TlsPatch>) -> Result<Self> {
        let patch = patch.unwrap_or_default();
        let known = patch.keys().all(|field| TLS_FIELDS.contains(&field.as_str()));
        check(known, "advancedConfiguration", "it holds only TLS settings")?;
        patched(self, &patch.into())
    }

    pub fn retains_oplog(&self) -> bool {
        self.oplog_min_retention_hours > Some(0.0)
    }

    pub fn tls(&self) -> Value {
        let all = self.view();
        TLS_FIELDS.iter().map(|field| (*field, all[field].clone())).collect()
    }

    fn view(&self) -> Value {
        let mut view = json!(self);
        view["javascriptEnabled"] = self.javascript_enabled.unwrap_or(true).into();
        view["queryStatsLogVerbosity"] = self.query_stats_log_verbosity.unwrap_or(1).into();
        view
    }
}

pub fn get(cluster: &Cluster) -> Result<Reply> {
    Reply::ok(cluster.process_args.view())
}

pub fn update(cluster: &mut Cluster, call: &Call) -> Result<Reply> {
    require(!cluster.is_free(), "TENANT_CLUSTER_UPDATE_UNSUPPORTED", "A shared cluster has no options to set.")?;
    cluster.require_running()?;
    cluster.process_args = patched(&cluster.process_args, &call.request.body)?;
    cluster.life.update(call.due);
    get(cluster)
}
