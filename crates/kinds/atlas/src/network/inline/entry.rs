//! What the entries of `networkPeers` ask for, and what is wrong with them.

use hawser_engine::Invalid;
use serde_json::json;

use super::InlinePeers;
use crate::api::{Cloud, InlinePeer, ProjectSpec};
use crate::client::network::Remote;
use crate::lifecycle::says_something;
use crate::network::place::{ContainerChoice, Place, check_block};
use crate::network::remote::WantedPeer;
use crate::parts::field::Field;
use crate::private_endpoint::region;
use crate::project::Project;

pub fn listed(spec: &ProjectSpec) -> &[InlinePeer] {
    <InlinePeers as Field<Project>>::wanted(spec).map_or(&[], Vec::as_slice)
}

pub fn wanted_peers(spec: &ProjectSpec) -> impl Iterator<Item = WantedPeer> {
    let parsed = listed(spec).iter().filter_map(parse);
    parsed.map(|(remote, container)| WantedPeer { remote, container: Some(container) })
}

/// `None` for an entry that [`check`] refuses.
pub fn parse(entry: &InlinePeer) -> Option<(Remote, ContainerChoice)> {
    let (cloud, own) = (cloud(entry)?, entry.clone());
    let remote = match cloud {
        Cloud::Aws => Remote::Aws {
            accepter_region_name: own.accepter_region_name,
            aws_account_id: own.aws_account_id?,
            route_table_cidr_block: own.route_table_cidr_block?,
            vpc_id: own.vpc_id?,
        },
        Cloud::Azure => Remote::Azure {
            azure_directory_id: own.azure_directory_id?,
            azure_subscription_id: own.azure_subscription_id?,
            resource_group_name: own.resource_group_name?,
            vnet_name: own.vnet_name?,
        },
        Cloud::Gcp => Remote::Gcp { gcp_project_id: own.gcp_project_id?, network_name: own.network_name? },
    };
    let at_region = || ContainerChoice::At(Place::new(cloud, container_region(entry)));
    Some((remote, own.container_id.map_or_else(at_region, ContainerChoice::Id)))
}

fn cloud(entry: &InlinePeer) -> Option<Cloud> {
    entry.provider_name.as_deref().map_or(Some(Cloud::Aws), Cloud::named)
}

fn container_region(entry: &InlinePeer) -> Option<&str> {
    entry.container_region.as_deref().or(entry.accepter_region_name.as_deref())
}

/// The fields that describe the user's network on a cloud.
fn remote_fields(cloud: Cloud) -> &'static [&'static str] {
    match cloud {
        Cloud::Aws => &["accepterRegionName", "awsAccountId", "routeTableCidrBlock", "vpcId"],
        Cloud::Azure => &["azureDirectoryId", "azureSubscriptionId", "resourceGroupName", "vnetName"],
        Cloud::Gcp => &["gcpProjectId", "networkName"],
    }
}

fn path(index: usize, field: &str) -> String {
    format!("spec.networkPeers[{index}].{field}")
}

pub fn check(spec: &ProjectSpec) -> Vec<Invalid> {
    let mut faults = Vec::new();
    for (index, entry) in listed(spec).iter().enumerate() {
        let Some(cloud) = cloud(entry) else {
            faults.push(Invalid::new(path(index, "providerName"), "must be one of AWS, AZURE, GCP"));
            continue;
        };
        let written = json!(entry);
        for field in remote_fields(cloud).iter().filter(|field| written[**field].is_null()) {
            faults.push(Invalid::new(path(index, field), format!("is required on {}", cloud.as_str())));
        }
        if cloud == Cloud::Azure && entry.container_id.is_none() && container_region(entry).is_none() {
            faults
                .push(Invalid::new(path(index, "containerRegion"), "is required on AZURE, unless containerId is set"));
        }
        let route = entry.route_table_cidr_block.as_deref().filter(|_| cloud == Cloud::Aws);
        faults.extend(check_block(path(index, "routeTableCidrBlock"), route));
        faults.extend(check_block(path(index, "atlasCidrBlock"), entry.atlas_cidr_block.as_deref()));
    }
    faults
}

pub fn doubts(spec: &ProjectSpec) -> Vec<Invalid> {
    let mut doubts = Vec::new();
    for (index, entry) in listed(spec).iter().enumerate() {
        let Some(cloud) = cloud(entry).filter(|cloud| *cloud != Cloud::Gcp) else { continue };
        let regions =
            [("accepterRegionName", &entry.accepter_region_name), ("containerRegion", &entry.container_region)];
        for (field, name) in regions {
            doubts.extend(name.as_ref().and_then(|name| region::doubt(cloud, path(index, field), name)));
        }
    }
    doubts
}

/// The fields that describe a network on another cloud than the entry's.
pub fn without_effect(spec: &ProjectSpec) -> Vec<String> {
    let mut paths = Vec::new();
    for (index, entry) in listed(spec).iter().enumerate() {
        let Some(own) = cloud(entry) else { continue };
        let written = json!(entry);
        let foreign = Cloud::ALL.into_iter().filter(|cloud| *cloud != own).flat_map(remote_fields);
        // On any cloud this one stands in for containerRegion.
        let foreign = foreign.filter(|field| **field != "accepterRegionName" && says_something(&written[**field]));
        paths.extend(foreign.map(|field| path(index, field)));
    }
    paths
}
