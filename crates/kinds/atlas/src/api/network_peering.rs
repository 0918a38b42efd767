use hawser_engine::Condition;
use kube::CustomResource;
use serde_json::Value;

use super::{Cloud, ExternalProject, List, LocalReference, Reference, project_rules_and, rule, unchanging};

pub const ONE_CONTAINER: &str = "set exactly one of containerRef.name and containerRef.id";

fn rules() -> Value {
    let container = rule("has(self.containerRef.name) != has(self.containerRef.id)", ONE_CONTAINER);
    project_rules_and([container, unchanging("containerRef.name"), unchanging("containerRef.id"), unchanging("id")])
}

documents! {
    /// A peering connection between one of Atlas's network containers and a network of yours.
    #[derive(CustomResource)]
    #[kube(
        group = "atlas.mongodb.com", version = "v1", kind = "AtlasNetworkPeering", namespaced,
        status = "PeeringStatus", shortname = "anp", category = "atlas",
        doc = "A peering connection through which a network of yours reaches an Atlas project's clusters.",
        printcolumn = r#"{"name":"Ready","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].status"}"#,
        printcolumn = r#"{"name":"Provider","type":"string","jsonPath":".spec.provider"}"#,
        printcolumn = r#"{"name":"Id","type":"string","jsonPath":".status.id"}"#,
        printcolumn = r#"{"name":"Status","type":"string","jsonPath":".status.status"}"#,
        printcolumn = r#"{"name":"Reason","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].reason"}"#,
        printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#
    )]
    #[schemars(extend("x-kubernetes-validations" = rules()))]
    pub struct PeeringSpec {
        /// The AtlasProject that the peer belongs to.
        pub project_ref: Option<Reference>,
        /// The project by its id, in place of projectRef. Needs connectionSecret.
        pub external_project_ref: Option<ExternalProject>,
        /// The Secret with the Atlas credentials. Defaults to the project's.
        pub connection_secret: Option<LocalReference>,
        /// The id of a peer that must exist already. Without it, the container's peer to your network is adopted or made.
        #[schemars(length(max = 64))]
        pub id: Option<String>,
        /// Atlas's side of the connection. It cannot change.
        pub container_ref: ContainerReference,
        /// The cloud of both networks.
        pub provider: Cloud,
        /// Your network on AWS.
        pub aws_configuration: Option<AwsNetwork>,
        /// Your network on Azure.
        pub azure_configuration: Option<AzureNetwork>,
        /// Your network on GCP.
        pub gcp_configuration: Option<GcpNetwork>,
    }

    /// A network container, by exactly one of its two names.
    pub struct ContainerReference {
        /// An AtlasNetworkContainer in the same namespace.
        #[schemars(length(max = 253))]
        pub name: Option<String>,
        /// The container's id in Atlas.
        #[schemars(length(max = 64))]
        pub id: Option<String>,
    }

    /// A VPC.
    pub struct AwsNetwork {
        /// The VPC's region, like us-east-1. Read on creation only.
        pub accepter_region_name: String,
        /// The account that has the VPC.
        pub aws_account_id: String,
        /// The addresses in the VPC that Atlas routes to, like 10.0.0.0/16.
        pub route_table_cidr_block: String,
        /// The VPC's id.
        pub vpc_id: String,
    }

    /// An Azure virtual network.
    pub struct AzureNetwork {
        /// The id of the directory that has the subscription.
        pub azure_directory_id: String,
        /// The id of the subscription that has the network.
        pub azure_subscription_id: String,
        /// The network's resource group.
        pub resource_group_name: String,
        /// The network's name.
        #[serde(rename = "vNetName")]
        pub vnet_name: String,
    }

    /// A Google VPC network.
    pub struct GcpNetwork {
        /// The Google project that has the network.
        pub gcp_project_id: String,
        /// The network's name.
        pub network_name: String,
    }

    /// What was last seen of the peer.
    pub struct PeeringStatus {
        /// Ready, and the steps that lead to it.
        pub conditions: List<Condition>,
        /// The generation that this status describes.
        pub observed_generation: Option<i64>,
        /// The peer's id in Atlas.
        pub id: Option<String>,
        /// AVAILABLE once the peer carries traffic.
        pub status: Option<String>,
        /// Atlas's side on AWS.
        pub aws_status: Option<AwsPeeringStatus>,
        /// Atlas's side on Azure.
        pub azure_status: Option<AzurePeeringStatus>,
        /// Atlas's side on GCP.
        pub gcp_status: Option<GcpPeeringStatus>,
    }

    /// Atlas's side of a peer on AWS.
    pub struct AwsPeeringStatus {
        /// Atlas's VPC.
        pub vpc_id: Option<String>,
        /// The peering connection to accept in your account.
        pub connection_id: Option<String>,
    }

    /// Atlas's side of a peer on Azure.
    pub struct AzurePeeringStatus {
        /// Atlas's subscription.
        #[serde(rename = "azureSubscriptionIDpcId")]
        pub subscription_id: Option<String>,
        /// Atlas's virtual network.
        #[serde(rename = "vNetName")]
        pub vnet_name: Option<String>,
    }

    /// Atlas's side of a peer on GCP.
    pub struct GcpPeeringStatus {
        /// Atlas's Google project.
        #[serde(rename = "gcpProjectID")]
        pub project_id: Option<String>,
        /// Atlas's network, which yours must be peered with in turn.
        pub network_name: Option<String>,
    }
}
