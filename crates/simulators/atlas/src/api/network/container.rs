//! The network in which Atlas runs a project's clusters: one for each AWS or Azure region, and one for all of GCP.

use ipnet::Ipv4Net;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{parse_block, peer::Peer};
use crate::{
    api::{cluster::check_region, common::Cloud},
    error::{Refusal, Result, check},
    ids,
};

#[derive(Clone)]
pub struct Container {
    pub id: String,
    pub cloud: Cloud,
    /// `None` on GCP.
    pub region: Option<String>,
    pub block: Ipv4Net,
    gcp_regions: Vec<String>,
    pub made_by_atlas: bool,
    pub has_clusters: bool,
    pub peers: Vec<Peer>,
}

/// The body of a POST or a PATCH.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ContainerDraft {
    pub provider_name: Cloud,
    atlas_cidr_block: Option<String>,
    region_name: Option<String>,
    region: Option<String>,
    regions: Option<Vec<String>>,
}

impl ContainerDraft {
    /// The region of an AWS or Azure container. Each cloud has a field of its own for regions, and refuses the others'.
    fn region(&self) -> Result<Option<&String>> {
        let cloud = self.provider_name;
        check(self.region_name.is_none() || cloud == Cloud::Aws, "regionName", "only a container on AWS has it")?;
        check(self.region.is_none() || cloud == Cloud::Azure, "region", "only a container on Azure has it")?;
        check(self.regions.is_none() || cloud == Cloud::Gcp, "regions", "only a container on GCP has it")?;
        let region = self.region_name.as_ref().or(self.region.as_ref());
        region.into_iter().chain(self.regions.iter().flatten()).try_for_each(|name| check_region(cloud, name))?;
        Ok(region)
    }
}

impl Container {
    /// On AWS the draft may leave the block to Atlas, which then takes `free_block`.
    pub fn new(draft: &ContainerDraft, free_block: Ipv4Net) -> Result<Self> {
        let (cloud, region) = (draft.provider_name, draft.region()?);
        match (cloud, region, &draft.atlas_cidr_block) {
            (Cloud::Aws, None, _) => Err(Refusal::missing("regionName")),
            (Cloud::Azure, None, _) => Err(Refusal::missing("region")),
            (Cloud::Azure | Cloud::Gcp, _, None) => Err(Refusal::missing("atlasCidrBlock")),
            _ => Self::empty(cloud, region.cloned(), free_block).with(draft),
        }
    }

    pub fn for_cluster(cloud: Cloud, region: &str, block: Ipv4Net) -> Self {
        let region = (cloud != Cloud::Gcp).then(|| region.to_owned());
        Self { made_by_atlas: true, has_clusters: true, ..Self::empty(cloud, region, block) }
    }

    fn empty(cloud: Cloud, region: Option<String>, block: Ipv4Net) -> Self {
        let (id, gcp_regions, peers) = (ids::object_id(), Vec::new(), Vec::new());
        Self { id, cloud, region, block, gcp_regions, made_by_atlas: false, has_clusters: false, peers }
    }

    /// This container as the draft would leave it.
    pub fn with(&self, draft: &ContainerDraft) -> Result<Self> {
        check(draft.provider_name == self.cloud, "providerName", "a container cannot move to another cloud")?;
        let stays = draft.region()?.is_none_or(|region| Some(region) == self.region.as_ref());
        check(stays, if self.cloud == Cloud::Aws { "regionName" } else { "region" }, "a container cannot move")?;
        let mut changed = self.clone();
        if let Some(block) = &draft.atlas_cidr_block {
            changed.block = parse_block("atlasCidrBlock", block)?;
        }
        if let Some(regions) = &draft.regions {
            changed.gcp_regions = regions.clone();
        }
        changed.check_block()?;
        if changed.block != self.block {
            self.require_unused()?;
        }
        Ok(changed)
    }

    fn check_block(&self) -> Result<()> {
        let is_private = self.block.network().is_private() && self.block.broadcast().is_private();
        check(is_private, "atlasCidrBlock", "it must lie in a private range of RFC 1918")?;
        let (lengths, rule) = match self.cloud {
            Cloud::Gcp if self.gcp_regions.is_empty() => (8..=18, "without regions it must be a /18 or larger"),
            Cloud::Gcp => (8..=24, "it must be a /24 or larger"),
            Cloud::Aws | Cloud::Azure => (21..=24, "its size must be from /24 to /21"),
        };
        check(lengths.contains(&self.block.prefix_len()), "atlasCidrBlock", rule)
    }

    pub fn require_unused(&self) -> Result<()> {
        if self.has_clusters || !self.peers.is_empty() {
            let detail = format!("Container {} cannot be changed while it has clusters or peers.", self.id);
            return Err(Refusal::new(409, "CONTAINERS_IN_USE", detail));
        }
        Ok(())
    }

    pub fn covers(&self, cloud: Cloud, region: Option<&str>) -> bool {
        self.cloud == cloud && (cloud == Cloud::Gcp || self.region.as_deref() == region)
    }

    /// Like `AWS US_EAST_1`, or `GCP`.
    pub fn name(&self) -> String {
        let cloud = format!("{:?}", self.cloud).to_uppercase();
        self.region.iter().fold(cloud, |cloud, region| format!("{cloud} {region}"))
    }

    /// Atlas builds the network in the cloud only for a cluster or a peer. Until then it has no names there.
    pub fn view(&self) -> Value {
        let id = &self.id;
        let provisioned = self.has_clusters || self.peers.iter().any(Peer::has_network);
        let once_built = |name: String| provisioned.then_some(name);
        let mut view = match self.cloud {
            Cloud::Aws => json!({"regionName": self.region, "vpcId": once_built(format!("vpc-{}", &id[..17]))}),
            Cloud::Azure => json!({
                "region": self.region,
                "azureSubscriptionId": once_built(id.chars().rev().collect()),
                "vnetName": once_built(format!("vnet_{id}")),
            }),
            Cloud::Gcp => json!({
                "gcpProjectId": once_built(format!("p-{id}")),
                "networkName": once_built(format!("nt-{id}-00000000")),
            }),
        };
        if !self.gcp_regions.is_empty() {
            view["regions"] = json!(self.gcp_regions);
        }
        view["id"] = json!(id);
        view["providerName"] = json!(self.cloud);
        view["atlasCidrBlock"] = json!(self.block.to_string());
        view["provisioned"] = json!(provisioned);
        view
    }

    pub fn peer_views(&self) -> impl Iterator<Item = Value> {
        self.peers.iter().map(|peer| peer.view(self))
    }
}
