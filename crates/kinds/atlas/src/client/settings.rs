//! The parts of a dedicated cluster that have calls of their own.

use std::collections::BTreeMap;

use reqwest::Method;
use serde_json::json;

use super::clusters::READ_VERSION;
use super::{Api, Call, Result, unless};
use crate::api::{List, ManagedNamespace, PolicyItem, ZoneMapping, documents};

pub(super) const PROCESS_ARGS: &str = "groups/{project}/clusters/{}/processArgs";
const SCHEDULE: &str = "groups/{project}/clusters/{}/backup/schedule";
const GLOBAL_WRITES: &str = "groups/{project}/clusters/{}/globalWrites";
const ZONE_MAPPINGS: &str = "groups/{project}/clusters/{}/globalWrites/customZoneMapping";
const NAMESPACES: &str = "groups/{project}/clusters/{}/globalWrites/managedNamespaces";

documents! {
    pub struct ProcessArgs {
        pub default_write_concern: Option<String>,
        pub javascript_enabled: Option<bool>,
        pub minimum_enabled_tls_protocol: Option<String>,
        pub no_table_scan: Option<bool>,
        pub oplog_min_retention_hours: Option<f64>,
        #[serde(rename = "oplogSizeMB")]
        pub oplog_size_mb: Option<i64>,
        #[serde(rename = "sampleRefreshIntervalBIConnector")]
        pub sample_refresh_interval: Option<i64>,
        #[serde(rename = "sampleSizeBIConnector")]
        pub sample_size: Option<i64>,
    }

    pub struct Schedule {
        pub reference_hour_of_day: Option<i64>,
        pub reference_minute_of_hour: Option<i64>,
        pub restore_window_days: Option<i64>,
        pub auto_export_enabled: Option<bool>,
        pub export: Option<ExportPolicy>,
        pub use_org_and_group_names_in_export_prefix: Option<bool>,
        pub copy_settings: Option<Vec<SnapshotCopy>>,
        /// Whether each copy has its own retention in place of `frequencies`.
        pub copy_policy_items_enabled: Option<bool>,
        /// Whether Atlas chooses the copies from the cluster's regions.
        pub auto_copy_settings_enabled: Option<bool>,
        pub policies: List<Policy>,
        /// Whether an update applies its retention to existing snapshots. It is only ever sent.
        #[serde(skip_deserializing)]
        pub update_snapshots: Option<bool>,
    }

    pub struct ExportPolicy {
        pub export_bucket_id: Option<String>,
        pub frequency_type: Option<String>,
    }

    #[derive(Eq, PartialOrd, Ord)]
    pub struct SnapshotCopy {
        pub cloud_provider: Option<String>,
        pub region_name: Option<String>,
        pub zone_id: Option<String>,
        pub frequencies: List<String>,
        pub last_number_of_snapshots: Option<i64>,
        pub should_copy_oplogs: Option<bool>,
    }

    pub struct Policy {
        pub id: Option<String>,
        #[serde(default)]
        pub policy_items: Vec<ScheduledItem>,
    }

    pub struct ScheduledItem {
        pub id: Option<String>,
        #[serde(flatten)]
        pub item: PolicyItem,
    }

    pub struct GlobalWrites {
        /// The id of each location's zone.
        pub custom_zone_mapping: Option<BTreeMap<String, String>>,
        pub managed_namespaces: List<ManagedNamespace>,
    }
}

fn call(operation: &'static str, method: Method, path: &'static str, cluster: &str) -> Call {
    Call::new(operation, method, READ_VERSION, path, &[cluster])
}

impl Api {
    pub async fn process_args(&self, cluster: &str) -> Result<ProcessArgs> {
        self.fetch(call("getProcessArgs", Method::GET, PROCESS_ARGS, cluster)).await
    }

    pub async fn update_process_args(&self, cluster: &str, patch: &ProcessArgs) -> Result<()> {
        self.send(call("updateProcessArgs", Method::PATCH, PROCESS_ARGS, cluster).body(patch)).await
    }

    pub async fn backup_schedule(&self, cluster: &str) -> Result<Schedule> {
        self.fetch(call("getBackupSchedule", Method::GET, SCHEDULE, cluster)).await
    }

    pub async fn update_backup_schedule(&self, cluster: &str, patch: &Schedule) -> Result<()> {
        self.send(call("updateBackupSchedule", Method::PATCH, SCHEDULE, cluster).body(patch)).await
    }

    pub async fn global_writes(&self, cluster: &str) -> Result<GlobalWrites> {
        self.fetch(call("getGlobalWrites", Method::GET, GLOBAL_WRITES, cluster)).await
    }

    pub async fn add_zone_mappings(&self, cluster: &str, mappings: &[ZoneMapping]) -> Result<()> {
        let body = json!({"customZoneMappings": mappings});
        self.send(call("createZoneMappings", Method::POST, ZONE_MAPPINGS, cluster).body(body)).await
    }

    pub async fn clear_zone_mappings(&self, cluster: &str) -> Result<()> {
        self.send(call("deleteZoneMappings", Method::DELETE, ZONE_MAPPINGS, cluster)).await
    }

    /// `None` when the namespace turns out to be there already.
    pub async fn add_namespace(&self, cluster: &str, namespace: &ManagedNamespace) -> Result<Option<()>> {
        let sent = self.send(call("createManagedNamespace", Method::POST, NAMESPACES, cluster).body(namespace)).await;
        unless(&["DUPLICATE_MANAGED_NAMESPACE"], sent)
    }

    /// The collection and its data stay.
    pub async fn remove_namespace(&self, cluster: &str, namespace: &ManagedNamespace) -> Result<()> {
        let call = call("deleteManagedNamespace", Method::DELETE, NAMESPACES, cluster);
        self.send(call.query("db", &namespace.db).query("collection", &namespace.collection)).await
    }
}
