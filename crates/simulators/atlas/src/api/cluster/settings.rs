//! A cluster's top-level settings, with the defaults that Atlas fills in.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use serde_with::skip_serializing_none;

use crate::{
    api::common::{Cloud, Tag, check_tags, choice},
    call::{merged, patched},
    error::{Refusal, Result, check, require},
};

/// Long-term releases in order, each with its patch release.
const RELEASES: [(&str, &str); 4] = [("5.0", "5.0.31"), ("6.0", "6.0.26"), ("7.0", "7.0.26"), ("8.0", "8.0.16")];
const DEFAULT_RELEASE: (&str, &str) = RELEASES[3];
const CONTINUOUS_RELEASE: (&str, &str) = ("8.2", "8.2.2");

choice!(ClusterType: Replicaset, Sharded, Geosharded);
choice!(ConfigServers: AtlasManaged, FixedToDedicated);
choice!(DiskWarming: FullyWarmed, VisibleEarlier, EnhancedFullyWarmed);
choice!(Encryption: None, Aws, Azure, Gcp);
choice!(ReleaseSystem: Lts, Continuous);
choice!(RootCertificate: Isrgrootx1);
choice!(ScalingStrategy: WorkloadType, Sequential, NodeType);

#[skip_serializing_none]
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    pub cluster_type: ClusterType,
    pub backup_enabled: bool,
    pub pit_enabled: bool,
    pub paused: bool,
    pub termination_protection_enabled: bool,
    pub global_cluster_self_managed_sharding: bool,
    bi_connector: BiConnector,
    config_server_management_mode: ConfigServers,
    disk_warming_mode: DiskWarming,
    encryption_at_rest_provider: Encryption,
    labels: Vec<Tag>,
    tags: Vec<Tag>,
    #[serde(rename = "mongoDBMajorVersion")]
    major_version: Option<String>,
    redact_client_log_data: bool,
    replica_set_scaling_strategy: Option<ScalingStrategy>,
    root_cert_type: RootCertificate,
    use_aws_time_based_snapshot_copy_for_fast_initial_sync: bool,
    version_release_system: ReleaseSystem,
    /// The feature compatibility version, while it is pinned.
    #[serde(skip)]
    pinned: Option<&'static str>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct BiConnector {
    enabled: bool,
    read_preference: ReadPreference,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum ReadPreference {
    #[serde(alias = "PRIMARY")]
    Primary,
    #[default]
    #[serde(alias = "SECONDARY")]
    Secondary,
    #[serde(alias = "ANALYTICS")]
    Analytics,
}

impl Settings {
    pub fn with(&self, patch: &Value) -> Result<Self> {
        let mut settings = Self { pinned: self.pinned, ..patched(self, patch)? };
        let continuous = settings.version_release_system == ReleaseSystem::Continuous;
        if let Some(asked) = patch["mongoDBMajorVersion"].as_str() {
            check(!continuous, "mongoDBMajorVersion", "Atlas chooses it under the CONTINUOUS release system")?;
            let detail = format!("MongoDB {asked} is not offered.");
            require(RELEASES.iter().any(|(major, _)| *major == asked), "MONGODB_MAJOR_VERSION_INVALID", &detail)?;
        }
        if continuous {
            settings.major_version = Some(CONTINUOUS_RELEASE.0.into());
        }
        check(settings.backup_enabled || !settings.pit_enabled, "pitEnabled", "it needs backupEnabled")?;
        check_tags(&settings.tags)?;
        Ok(settings)
    }

    pub fn check_step_from(&self, before: &Self) -> Result<()> {
        check(self.cluster_type >= before.cluster_type, "clusterType", "sharding cannot be undone")?;
        let position = |settings: &Self| RELEASES.iter().position(|release| *release == settings.release());
        match (position(before), position(self)) {
            (Some(from), Some(to)) if to + 1 == from && self.pinned == Some(self.release().0) => Ok(()),
            (Some(from), Some(to)) if to != from && to != from + 1 => {
                Err(Refusal::invalid("mongoDBMajorVersion", "a cluster moves up, by one major version at a time"))
            }
            _ => Ok(()),
        }
    }

    /// The cloud that keeps the customer's key, if the cluster is encrypted with one.
    pub fn key_cloud(&self) -> Option<Cloud> {
        match self.encryption_at_rest_provider {
            Encryption::None => None,
            Encryption::Aws => Some(Cloud::Aws),
            Encryption::Azure => Some(Cloud::Azure),
            Encryption::Gcp => Some(Cloud::Gcp),
        }
    }

    /// Lets the cluster come back to its present version after an upgrade.
    pub fn pin_version(&mut self) {
        self.pinned = Some(self.release().0);
    }

    pub fn check_free(&self) -> Result<()> {
        let dedicated_only = [
            ("paused", self.paused),
            ("backupEnabled", self.backup_enabled),
            ("biConnector", self.bi_connector.enabled),
            ("clusterType", self.cluster_type != ClusterType::Replicaset),
            ("encryptionAtRestProvider", self.encryption_at_rest_provider != Encryption::None),
        ];
        dedicated_only.iter().try_for_each(|(field, used)| check(!used, field, "a shared cluster does not support it"))
    }

    pub fn view(&self) -> Value {
        let (major, full) = self.release();
        let sharded = self.cluster_type != ClusterType::Replicaset;
        let filled_in = json!({
            "mongoDBMajorVersion": major,
            "featureCompatibilityVersion": self.pinned.unwrap_or(major),
            "mongoDBVersion": full,
            "configServerManagementMode": sharded.then_some(self.config_server_management_mode),
            "configServerType": sharded.then_some("DEDICATED"),
        });
        merged(self, filled_in)
    }

    fn release(&self) -> (&'static str, &'static str) {
        let mut releases = RELEASES.into_iter().chain([CONTINUOUS_RELEASE]);
        releases.find(|(major, _)| self.major_version.as_deref() == Some(major)).unwrap_or(DEFAULT_RELEASE)
    }
}
