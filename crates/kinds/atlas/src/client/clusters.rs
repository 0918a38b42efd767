//! Clusters, through both the cluster API and the Flex API.

use std::sync::Arc;

use hawser_engine::Reader;
use reqwest::Method;
use serde::Serialize;

use super::call::FIRST_VERSION;
use super::{Api, Call, Result, unless, unless_there};
use crate::api::{AutoScaling, BiConnector, ClusterType, ConnectionStrings, Label, List, Tag, documents};

pub(super) const READ_VERSION: &str = "2024-08-05";
const WRITE_VERSION: &str = "2024-10-23";
const DELETE_VERSION: &str = "2023-02-01";
const FLEX_VERSION: &str = "2024-11-13";

const CLUSTERS: &str = "groups/{project}/clusters";
pub(super) const CLUSTER: &str = "groups/{project}/clusters/{}";
const FLEX_CLUSTERS: &str = "groups/{project}/flexClusters";
const FLEX_CLUSTER: &str = "groups/{project}/flexClusters/{}";

const ABSENT: &[&str] = &["CLUSTER_NOT_FOUND"];
const IS_FLEX: &[&str] = &["CANNOT_USE_FLEX_CLUSTER_IN_CLUSTER_API", "CANNOT_USE_SERVERLESS_INSTANCE_IN_CLUSTER_API"];
const IS_NOT_FLEX: &[&str] = &["CANNOT_USE_NON_FLEX_CLUSTER_IN_FLEX_API"];

documents! {
    /// A cluster of any tier, as either API shows it and as it is created.
    pub struct Cluster {
        pub name: String,
        pub state_name: Option<String>,
        #[serde(rename = "mongoDBVersion")]
        pub version: Option<String>,
        pub connection_strings: Option<ConnectionStrings>,
        /// Only the Flex API has this.
        pub provider_settings: Option<SharedPlace>,
        pub replication_specs: List<Shard>,
        #[serde(flatten)]
        pub settings: Settings,
    }

    /// The top-level fields that can be written.
    pub struct Settings {
        pub cluster_type: Option<ClusterType>,
        pub backup_enabled: Option<bool>,
        pub pit_enabled: Option<bool>,
        pub bi_connector: Option<BiConnector>,
        pub config_server_management_mode: Option<String>,
        pub encryption_at_rest_provider: Option<String>,
        #[serde(rename = "mongoDBMajorVersion")]
        pub major_version: Option<String>,
        pub version_release_system: Option<String>,
        pub root_cert_type: Option<String>,
        pub paused: Option<bool>,
        pub termination_protection_enabled: Option<bool>,
        pub tags: Option<Vec<Tag>>,
        pub labels: Option<Vec<Label>>,
    }

    /// A field that is `None` stays as Atlas has it.
    pub struct ClusterPatch {
        pub replication_specs: Option<Vec<Shard>>,
        #[serde(flatten)]
        pub settings: Settings,
    }

    /// Where a Flex or free cluster runs.
    pub struct SharedPlace {
        pub backing_provider_name: Option<String>,
        pub region_name: Option<String>,
    }

    pub struct Shard {
        pub id: Option<String>,
        pub zone_id: Option<String>,
        pub zone_name: Option<String>,
        pub region_configs: List<Region>,
    }

    pub struct Region {
        pub provider_name: String,
        pub backing_provider_name: Option<String>,
        pub region_name: Option<String>,
        pub priority: Option<i64>,
        pub electable_specs: Option<Hardware>,
        pub read_only_specs: Option<Hardware>,
        pub analytics_specs: Option<Hardware>,
        pub auto_scaling: Option<AutoScaling>,
        pub analytics_auto_scaling: Option<AutoScaling>,
    }

    pub struct Hardware {
        pub instance_size: Option<String>,
        pub node_count: Option<i64>,
        #[serde(rename = "diskSizeGB")]
        pub disk_size_gb: Option<f64>,
        #[serde(rename = "diskIOPS")]
        pub disk_iops: Option<i64>,
        pub ebs_volume_type: Option<String>,
    }

    struct ChangeStatus {
        change_status: String,
    }
}

/// The dedicated cluster that a shared one is to become.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Upgrade {
    FromFlex(Box<Cluster>),
    /// This call has only the first version's shape.
    FromFree {
        name: String,
        provider_backup_enabled: Option<bool>,
        #[serde(rename = "diskSizeGB")]
        disk_size_gb: Option<f64>,
        provider_settings: DedicatedPlace,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DedicatedPlace {
    pub provider_name: Option<String>,
    pub region_name: Option<String>,
    pub instance_size_name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Free,
    Flex,
    Dedicated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Idle,
    Creating,
    Deleting,
    /// Updating, repairing, or a state that is new to hawser.
    Busy,
}

impl Activity {
    pub fn of(state_name: Option<&str>) -> Self {
        match state_name {
            Some("IDLE") => Self::Idle,
            Some("CREATING") => Self::Creating,
            Some("DELETING") => Self::Deleting,
            _ => Self::Busy,
        }
    }
}

impl Cluster {
    pub fn tier(&self) -> Tier {
        let region = self.regions().next();
        let size = region.and_then(|region| region.electable_specs.as_ref()?.instance_size.as_deref());
        match (region.map(|region| region.provider_name.as_str()), size) {
            (Some("TENANT"), Some("M0")) => Tier::Free,
            (Some("TENANT" | "FLEX"), _) => Tier::Flex,
            (None, _) if self.provider_settings.is_some() => Tier::Flex,
            _ => Tier::Dedicated,
        }
    }

    pub fn activity(&self) -> Activity {
        Activity::of(self.state_name.as_deref())
    }

    pub fn regions(&self) -> impl Iterator<Item = &Region> {
        self.replication_specs.iter().flat_map(|shard| &shard.region_configs)
    }

    pub fn shared_place(&self) -> SharedPlace {
        let of_region = self.regions().next().map(|region| SharedPlace {
            backing_provider_name: region.backing_provider_name.clone(),
            region_name: region.region_name.clone(),
        });
        self.provider_settings.clone().or(of_region).unwrap_or_default()
    }
}

impl Region {
    pub fn place(&self) -> (&str, &str) {
        (&self.provider_name, self.region_name.as_deref().unwrap_or_default())
    }
}

impl Api {
    /// `None` only when both APIs say so. An upgrade can move a cluster between them at any moment.
    pub async fn cluster(&self, name: &str) -> Result<Option<Cluster>> {
        let read = || self.fetch(Call::new("getCluster", Method::GET, READ_VERSION, CLUSTER, &[name]));
        let first = match read().await {
            Err(error) if (error.is(ABSENT) || error.is(IS_FLEX)) && !self.is_government() => error,
            result => return unless(ABSENT, result),
        };
        match self.fetch(Call::new("getFlexCluster", Method::GET, FLEX_VERSION, FLEX_CLUSTER, &[name])).await {
            Err(error) if error.is(ABSENT) && first.is(ABSENT) => Ok(None),
            Err(error) if error.is(ABSENT) => unless(ABSENT, read().await),
            Err(error) if error.is(IS_NOT_FLEX) => read().await.map(Some),
            result => result.map(Some),
        }
    }

    /// Flex clusters are listed first: one that is upgraded meanwhile then shows twice, and not never.
    pub async fn clusters(&self) -> Result<Vec<Cluster>> {
        let flex = Call::new("listFlexClusters", Method::GET, FLEX_VERSION, FLEX_CLUSTERS, &[]);
        let others = Call::new("listClusters", Method::GET, READ_VERSION, CLUSTERS, &[]);
        let mut all: Vec<Cluster> = if self.is_government() { Vec::new() } else { self.fetch_all(flex).await? };
        let others: Vec<Cluster> = self.fetch_all(others).await?;
        all.retain(|flex| !others.iter().any(|other| other.name == flex.name));
        all.extend(others);
        Ok(all)
    }

    /// The list that a project's periodic checks share; `None` when this pass must read for itself.
    pub async fn shared_clusters(&self, reader: &Reader) -> Result<Option<Arc<Vec<Cluster>>>> {
        self.login.cluster_lists.get(reader, self.project.clone(), self.clusters()).await
    }

    /// `None` when the cluster turns out to be there already. A name that only clashes with another's is an error.
    pub async fn create_cluster(&self, tier: Tier, cluster: &Cluster) -> Result<Option<Cluster>> {
        let call = match tier {
            Tier::Flex => Call::new("createFlexCluster", Method::POST, FLEX_VERSION, FLEX_CLUSTERS, &[]),
            _ => Call::new("createCluster", Method::POST, WRITE_VERSION, CLUSTERS, &[]),
        };
        unless_there(self.fetch(call.body(cluster)).await, self.cluster(&cluster.name)).await
    }

    pub async fn update_cluster(&self, tier: Tier, name: &str, patch: &ClusterPatch) -> Result<Cluster> {
        let call = match tier {
            Tier::Flex => Call::new("updateFlexCluster", Method::PATCH, FLEX_VERSION, FLEX_CLUSTER, &[name]),
            _ => Call::new("updateCluster", Method::PATCH, WRITE_VERSION, CLUSTER, &[name]),
        };
        self.fetch(call.body(patch)).await
    }

    pub async fn upgrade_cluster(&self, upgrade: &Upgrade) -> Result<()> {
        let (operation, version, path) = match upgrade {
            Upgrade::FromFlex(_) => ("upgradeFlexCluster", FLEX_VERSION, "groups/{project}/flexClusters:tenantUpgrade"),
            _ => ("upgradeFreeCluster", FIRST_VERSION, "groups/{project}/clusters/tenantUpgrade"),
        };
        self.send(Call::new(operation, Method::POST, version, path, &[]).body(upgrade)).await
    }

    pub async fn delete_cluster(&self, tier: Tier, name: &str) -> Result<()> {
        let call = match tier {
            Tier::Flex => Call::new("deleteFlexCluster", Method::DELETE, FLEX_VERSION, FLEX_CLUSTER, &[name]),
            _ => Call::new("deleteCluster", Method::DELETE, DELETE_VERSION, CLUSTER, &[name]),
        };
        unless(ABSENT, self.send(call).await).map(drop)
    }

    /// Whether changes to database users have reached the cluster. Where Atlas cannot tell, there is no wait.
    pub async fn has_applied_users(&self, name: &str) -> Result<bool> {
        let path = "groups/{project}/clusters/{}/status";
        let call = Call::new("getClusterStatus", Method::GET, FIRST_VERSION, path, &[name]);
        let status: Option<ChangeStatus> = unless(&[ABSENT, IS_FLEX].concat(), self.fetch(call).await)?;
        Ok(status.is_none_or(|status| status.change_status == "APPLIED"))
    }
}
