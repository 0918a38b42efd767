use hawser_engine::Invalid;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    CLUSTER_NAME, DeploymentStatus, ExternalProject, FlexSpec, Label, Lenient, List, LocalReference, Reference,
    ReplicationSpec, SearchIndexSpec, SearchNodesSpec, ServerlessSpec, Tag, mistakes_in,
};

documents! {
    /// One cluster. Set exactly one of deploymentSpec, flexSpec and serverlessSpec.
    #[derive(CustomResource)]
    #[kube(
        group = "atlas.mongodb.com", version = "v1", kind = "AtlasDeployment", namespaced,
        status = "DeploymentStatus", shortname = "ad", category = "atlas",
        doc = "A MongoDB Atlas cluster: dedicated, Flex or free.",
        printcolumn = r#"{"name":"Ready","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].status"}"#,
        printcolumn = r#"{"name":"Atlas State","type":"string","jsonPath":".status.stateName"}"#,
        printcolumn = r#"{"name":"MongoDB Version","type":"string","jsonPath":".status.mongoDBVersion"}"#,
        printcolumn = r#"{"name":"Reason","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].reason"}"#,
        printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#
    )]
    #[schemars(extend("x-kubernetes-validations" = super::project_rules()))]
    pub struct DeploymentSpec {
        /// The AtlasProject that the cluster belongs to.
        pub project_ref: Option<Reference>,
        /// The project by its id, in place of projectRef. Needs connectionSecret.
        pub external_project_ref: Option<ExternalProject>,
        /// The Secret with the Atlas credentials. Defaults to the project's.
        pub connection_secret: Option<LocalReference>,
        /// A dedicated or free cluster. What it leaves out is left to Atlas.
        pub deployment_spec: Option<ClusterSpec>,
        /// A Flex cluster.
        pub flex_spec: Option<FlexSpec>,
        /// Deprecated. Atlas has ended serverless instances, so this makes a Flex cluster.
        pub serverless_spec: Option<ServerlessSpec>,
        /// The AtlasBackupSchedule to follow. Needs backupEnabled.
        pub backup_ref: Option<Reference>,
        /// Options of the database processes of a dedicated cluster.
        pub process_args: Option<ProcessArgsSpec>,
        /// Allows a Flex or free cluster to become the dedicated one that deploymentSpec describes, which deletes its snapshots.
        pub upgrade_to_dedicated: Option<bool>,
    }

    pub struct ClusterSpec {
        /// The cluster's name in Atlas, which cannot change. An existing cluster of that name is adopted.
        #[schemars(pattern(CLUSTER_NAME))]
        pub name: Option<String>,
        /// A replica set, a sharded cluster, or a global cluster with zones. A new cluster defaults to REPLICASET.
        pub cluster_type: Option<ClusterType>,
        /// The shards and their nodes. When unset, the topology is left as it is.
        pub replication_specs: List<ReplicationSpec>,
        /// The size of every node's disk. With disk autoscaling it is the least size. Only lowering it shrinks a disk.
        #[serde(rename = "diskSizeGB")]
        #[schemars(range(min = 0, max = 4096))]
        pub disk_size_gb: Option<i64>,
        /// Whether Atlas takes snapshots. Changing it to false deletes those that exist.
        pub backup_enabled: Option<bool>,
        /// Whether the cluster can be restored to a point in time. Needs backupEnabled.
        pub pit_enabled: Option<bool>,
        /// The connector for SQL tools.
        pub bi_connector: Option<BiConnector>,
        /// Whether Atlas may embed the config server of a sharded cluster in a shard.
        #[schemars(extend("enum" = ["ATLAS_MANAGED", "FIXED_TO_DEDICATED"]))]
        pub config_server_management_mode: Option<String>,
        /// The cloud whose key service encrypts the data.
        #[schemars(extend("enum" = ["AWS", "GCP", "AZURE", "NONE"]))]
        pub encryption_at_rest_provider: Option<String>,
        /// Like 8.0. Atlas moves up one major version at a time.
        #[serde(rename = "mongoDBMajorVersion")]
        pub major_version: Option<String>,
        /// Not acted on: Atlas chooses the patch release.
        #[serde(rename = "mongoDBVersion")]
        pub version: Option<String>,
        /// LTS, or CONTINUOUS to let Atlas choose the major version.
        pub version_release_system: Option<String>,
        /// The authority behind the cluster's certificates.
        pub root_cert_type: Option<String>,
        /// Stops the cluster and keeps its data. A paused cluster takes no other change.
        pub paused: Option<bool>,
        /// Makes Atlas refuse to delete the cluster. Deleting this object then keeps it.
        #[serde(default)]
        pub termination_protection_enabled: bool,
        /// The cluster's tags.
        #[schemars(length(max = 50))]
        pub tags: Option<Vec<Tag>>,
        /// The cluster's labels, which Atlas has deprecated in favour of tags.
        pub labels: Option<Vec<Label>>,
        /// Which zone of a global cluster serves which location.
        pub custom_zone_mapping: List<ZoneMapping>,
        /// The collections of a global cluster that Atlas shards by location.
        pub managed_namespaces: List<ManagedNamespace>,
        /// The indexes for text and vector search. One that leaves the list is deleted. When unset, none is.
        pub search_indexes: Option<Lenient<Vec<SearchIndexSpec>>>,
        /// Nodes of their own for search, in one entry. An empty list removes them. When unset, they stay.
        pub search_nodes: Option<Lenient<Vec<SearchNodesSpec>>>,
    }

    pub struct BiConnector {
        /// Whether the connector runs.
        pub enabled: Option<bool>,
        /// The nodes it reads from: primary, secondary or analytics.
        pub read_preference: Option<String>,
    }

    /// Sends one location's data to a zone.
    pub struct ZoneMapping {
        /// An ISO 3166 country or subdivision code.
        pub location: String,
        /// The zoneName of one of the replicationSpecs.
        pub zone: String,
    }

    /// A collection that is sharded by location.
    pub struct ManagedNamespace {
        /// The database's name.
        pub db: String,
        /// The collection's name.
        pub collection: String,
        /// The field that follows the location in the shard key. Atlas needs it.
        pub custom_shard_key: Option<String>,
        /// Whether that field is hashed.
        pub is_custom_shard_key_hashed: Option<bool>,
        /// Whether the shard key is unique.
        pub is_shard_key_unique: Option<bool>,
        /// How many chunks an empty collection with a hashed key starts with.
        pub num_initial_chunks: Option<i64>,
        /// Whether an empty collection's chunks are spread over the zones at once.
        pub presplit_hashed_zones: Option<bool>,
    }

    pub struct ProcessArgsSpec {
        /// Not acted on: Atlas no longer has this option.
        pub default_read_concern: Option<String>,
        /// Not acted on: Atlas no longer has this option.
        pub fail_index_key_too_long: Option<bool>,
        /// The acknowledgement that writes ask for unless they say otherwise.
        pub default_write_concern: Option<String>,
        /// Whether the server runs JavaScript.
        pub javascript_enabled: Option<bool>,
        /// The oldest TLS version accepted, like TLS1_2.
        pub minimum_enabled_tls_protocol: Option<String>,
        /// Whether queries that need a collection scan fail.
        pub no_table_scan: Option<bool>,
        /// How many hours of oplog are kept at least, as a number in a string.
        pub oplog_min_retention_hours: Option<String>,
        /// The size of the oplog.
        #[serde(rename = "oplogSizeMB")]
        pub oplog_size_mb: Option<i64>,
        /// Seconds between the BI connector's samples of the schema.
        #[serde(rename = "sampleRefreshIntervalBIConnector")]
        pub sample_refresh_interval: Option<i64>,
        /// Documents in each of those samples.
        #[serde(rename = "sampleSizeBIConnector")]
        pub sample_size: Option<i64>,
    }
}

impl ClusterSpec {
    pub fn mistakes(&self) -> Vec<Invalid> {
        [
            mistakes_in(&self.search_indexes, "spec.deploymentSpec.searchIndexes"),
            mistakes_in(&self.search_nodes, "spec.deploymentSpec.searchNodes"),
        ]
        .concat()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum ClusterType {
    #[default]
    Replicaset,
    Sharded,
    Geosharded,
}

impl ClusterType {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Replicaset => "REPLICASET",
            Self::Sharded => "SHARDED",
            Self::Geosharded => "GEOSHARDED",
        }
    }
}
