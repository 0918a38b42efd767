//! The user's side of a peering connection, and the rules for it.

use ipnet::Ipv4Net;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{container::Container, overlap, overlaps_atlas, parse_block};
use crate::{
    api::{cluster::check_region, common::Cloud},
    call::{decode, merged},
    error::{Refusal, Result, check},
    ids,
};

#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(tag = "providerName", rename_all = "UPPERCASE", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum Remote {
    Aws { accepter_region_name: String, aws_account_id: String, route_table_cidr_block: String, vpc_id: String },
    Azure { azure_directory_id: String, azure_subscription_id: String, resource_group_name: String, vnet_name: String },
    Gcp { gcp_project_id: String, network_name: String },
}

/// The body of a POST or a PATCH.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PeerDraft {
    pub container_id: String,
    #[serde(flatten)]
    pub remote: Remote,
}

impl PeerDraft {
    /// Reads a body, taking what it leaves out from `defaults`.
    pub fn read(defaults: Value, body: &Value) -> Result<Self> {
        let draft: Self = decode(&merged(defaults, body.clone()))?;
        draft.remote.check_spelling()?;
        Ok(draft)
    }
}

/// `US_EAST_1` for `us-east-1`.
pub fn atlas_spelling(aws_region: &str) -> String {
    aws_region.to_uppercase().replace('-', "_")
}

impl Remote {
    pub fn cloud(&self) -> Cloud {
        match self {
            Self::Aws { .. } => Cloud::Aws,
            Self::Azure { .. } => Cloud::Azure,
            Self::Gcp { .. } => Cloud::Gcp,
        }
    }

    /// The name of the user's network.
    pub fn name(&self) -> &str {
        self.identity().1
    }

    /// The account that has the user's network, and the network's name.
    pub fn identity(&self) -> (&str, &str) {
        match self {
            Self::Aws { aws_account_id, vpc_id, .. } => (aws_account_id, vpc_id),
            Self::Azure { azure_subscription_id, vnet_name, .. } => (azure_subscription_id, vnet_name),
            Self::Gcp { gcp_project_id, network_name } => (gcp_project_id, network_name),
        }
    }

    /// Checks this against a container and its peers, except for the peer that it is to replace.
    pub fn check_fits(&self, container: &Container, replaced_peer: Option<&str>) -> Result<()> {
        check(self.cloud() == container.cloud, "providerName", "the container is in another cloud")?;
        let others = container.peers.iter().filter(|peer| Some(peer.id.as_str()) != replaced_peer);
        let mut others = others.map(|peer| &peer.remote);
        if others.clone().any(|other| other.identity() == self.identity()) {
            let code = match self.cloud() {
                Cloud::Aws => "PEER_ALREADY_EXISTS",
                Cloud::Azure => "PEER_ALREADY_EXISTS_AZURE",
                Cloud::Gcp => "PEER_ALREADY_EXISTS_GCP",
            };
            return Err(Refusal::new(409, code, format!("A peer for network {} already exists.", self.name())));
        }
        let Some(block) = self.routed_block() else { return Ok(()) };
        if overlap(block, container.block) {
            return Err(overlaps_atlas(block));
        }
        if others.any(|other| other.routed_block().is_some_and(|other| overlap(block, other))) {
            let detail = format!("The block {block} overlaps that of another peer.");
            return Err(Refusal::new(409, "OVERLAPPING_CIDR_BLOCK", detail));
        }
        Ok(())
    }

    fn routed_block(&self) -> Option<Ipv4Net> {
        let Self::Aws { route_table_cidr_block, .. } = self else { return None };
        route_table_cidr_block.parse().ok()
    }

    fn check_spelling(&self) -> Result<()> {
        match self {
            Self::Aws { accepter_region_name, aws_account_id, route_table_cidr_block, vpc_id } => {
                check_region(Cloud::Aws, &atlas_spelling(accepter_region_name))?;
                let is_account = aws_account_id.len() == 12 && aws_account_id.bytes().all(|it| it.is_ascii_digit());
                check(is_account, "awsAccountId", "it has 12 digits")?;
                let is_vpc = vpc_id.strip_prefix("vpc-").is_some_and(|id| ids::is_hex(id, 8) || ids::is_hex(id, 17));
                check(is_vpc, "vpcId", "it is vpc- and 8 or 17 hexadecimal digits")?;
                parse_block("routeTableCidrBlock", route_table_cidr_block).map(drop)
            }
            Self::Azure { azure_directory_id, azure_subscription_id, resource_group_name, vnet_name } => {
                check(is_uuid(azure_directory_id), "azureDirectoryId", "it is a UUID")?;
                check(is_uuid(azure_subscription_id), "azureSubscriptionId", "it is a UUID")?;
                let rule = "it has letters, digits and signs out of -_.()";
                check(is_azure_name(resource_group_name), "resourceGroupName", rule)?;
                check(is_azure_name(vnet_name), "vnetName", rule)
            }
            Self::Gcp { gcp_project_id, network_name } => {
                let is_project = (6..=30).contains(&gcp_project_id.len()) && is_google_name(gcp_project_id);
                check(is_project, "gcpProjectId", "it has 6 to 30 small letters, digits and hyphens")?;
                check(is_google_name(network_name), "networkName", "it has small letters, digits and hyphens")
            }
        }
    }
}

fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && text.bytes().all(|it| it.is_ascii_hexdigit() || it == b'-')
}

fn is_azure_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it.is_ascii_alphanumeric() || "-_.()".contains(it))
}

fn is_google_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_lowercase())
        && text.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || it == b'-')
}
