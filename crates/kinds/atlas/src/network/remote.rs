//! The user's side of a peer, and what other objects ask for there.

use ipnet::IpNet;

use super::place::{ContainerChoice, Place};
use crate::api::{AtlasNetworkContainer, AwsNetwork, AzureNetwork, Cloud, GcpNetwork, PeeringSpec};
use crate::client::network::Remote;

impl Remote {
    /// `None` if the spec lacks the block for its cloud.
    pub fn in_spec(spec: &PeeringSpec) -> Option<Self> {
        Some(match spec.provider {
            Cloud::Aws => {
                let AwsNetwork { accepter_region_name, aws_account_id, route_table_cidr_block, vpc_id } =
                    spec.aws_configuration.clone()?;
                let accepter_region_name = Some(accepter_region_name);
                Self::Aws { accepter_region_name, aws_account_id, route_table_cidr_block, vpc_id }
            }
            Cloud::Azure => {
                let AzureNetwork { azure_directory_id, azure_subscription_id, resource_group_name, vnet_name } =
                    spec.azure_configuration.clone()?;
                Self::Azure { azure_directory_id, azure_subscription_id, resource_group_name, vnet_name }
            }
            Cloud::Gcp => {
                let GcpNetwork { gcp_project_id, network_name } = spec.gcp_configuration.clone()?;
                Self::Gcp { gcp_project_id, network_name }
            }
        })
    }

    /// The network, in words that tell it from all others.
    pub fn network(&self) -> String {
        match self {
            Self::Aws { aws_account_id, vpc_id, .. } => format!("{vpc_id} of the AWS account {aws_account_id}"),
            Self::Azure { azure_directory_id, azure_subscription_id, resource_group_name, vnet_name } => format!(
                "{resource_group_name}/{vnet_name} of the Azure subscription {azure_subscription_id} in the directory \
                 {azure_directory_id}"
            ),
            Self::Gcp { gcp_project_id, network_name } => {
                format!("{network_name} of the Google project {gcp_project_id}")
            }
        }
    }

    pub fn short_name(&self) -> &str {
        match self {
            Self::Aws { vpc_id: name, .. }
            | Self::Azure { vnet_name: name, .. }
            | Self::Gcp { network_name: name, .. } => name,
        }
    }

    /// The addresses that Atlas routes to a VPC on AWS.
    pub fn route(&self) -> Option<IpNet> {
        let Self::Aws { route_table_cidr_block, .. } = self else { return None };
        route_table_cidr_block.parse().ok()
    }

    pub fn region(&self) -> Option<&str> {
        let Self::Aws { accepter_region_name, .. } = self else { return None };
        accepter_region_name.as_deref()
    }

    /// All that can be compared with a peer. Atlas may hide a VPC's region, and cannot change it.
    pub fn comparable(&self) -> Self {
        let mut comparable = self.clone();
        if let Self::Aws { accepter_region_name, .. } = &mut comparable {
            *accepter_region_name = None;
        }
        comparable
    }
}

/// The peer that an object asks for.
#[derive(Clone)]
pub struct WantedPeer {
    pub remote: Remote,
    /// `None` while the AtlasNetworkContainer that it names is missing. It may then be any.
    pub container: Option<ContainerChoice>,
}

impl WantedPeer {
    /// `named` is the object that `containerRef.name` leads to.
    pub fn of(spec: &PeeringSpec, named: Option<&AtlasNetworkContainer>) -> Option<Self> {
        let at_named = || named.map(|it| ContainerChoice::At(Place::in_spec(&it.spec)));
        let container = spec.container_ref.id.clone().map(ContainerChoice::Id).or_else(at_named);
        Some(Self { remote: Remote::in_spec(spec)?, container })
    }
}
