use super::{CLUSTER_NAME, Cloud, List, Opaque, Provider, Tag};

documents! {
    pub struct FlexSpec {
        /// The cluster's name in Atlas, which cannot change. An existing cluster of that name is adopted.
        pub name: String,
        /// Where the cluster runs, which cannot change.
        pub provider_settings: FlexPlace,
        /// The cluster's tags.
        #[schemars(length(max = 50))]
        pub tags: Option<Vec<Tag>>,
        /// Makes Atlas refuse to delete the cluster. Deleting this object then keeps it.
        #[serde(default)]
        pub termination_protection_enabled: bool,
    }

    pub struct FlexPlace {
        /// The cloud.
        pub backing_provider_name: Cloud,
        /// Atlas's name for the region, like US_EAST_1.
        pub region_name: String,
    }

    pub struct ServerlessSpec {
        /// The cluster's name in Atlas, which cannot change.
        #[schemars(pattern(CLUSTER_NAME))]
        pub name: String,
        /// Where the cluster runs.
        pub provider_settings: ServerlessPlace,
        /// The cluster's tags.
        #[schemars(length(max = 50))]
        pub tags: Option<Vec<Tag>>,
        /// Makes Atlas refuse to delete the cluster. Deleting this object then keeps it.
        #[serde(default)]
        pub termination_protection_enabled: bool,
        /// Not acted on: a Flex cluster has no backup options.
        pub backup_options: Option<ServerlessBackup>,
        /// Not acted on: a Flex cluster has no private endpoints.
        pub private_endpoints: List<Opaque>,
    }

    pub struct ServerlessBackup {
        /// Not acted on.
        #[schemars(extend("default" = true))]
        pub serverless_continuous_backup_enabled: Option<bool>,
    }

    pub struct ServerlessPlace {
        /// Must be SERVERLESS.
        pub provider_name: Provider,
        /// The cloud.
        pub backing_provider_name: Option<Cloud>,
        /// Atlas's name for the region, like US_EAST_1.
        pub region_name: Option<String>,
        /// Not acted on.
        pub auto_scaling: Option<Opaque>,
        /// Not acted on.
        #[serde(rename = "diskIOPS")]
        pub disk_iops: Option<i64>,
        /// Not acted on.
        pub disk_type_name: Option<String>,
        /// Not acted on.
        #[serde(rename = "encryptEBSVolume")]
        pub encrypt_ebs_volume: Option<bool>,
        /// Not acted on.
        pub instance_size_name: Option<String>,
        /// Not acted on.
        #[schemars(extend("enum" = ["STANDARD", "PROVISIONED"]))]
        pub volume_type: Option<String>,
    }
}
