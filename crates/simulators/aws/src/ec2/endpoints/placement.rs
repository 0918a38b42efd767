use std::collections::{BTreeMap, BTreeSet};

use crate::cloud::Cloud;
use crate::ec2::EndpointService;
use crate::ec2::groups::group_not_found;
use crate::ec2::listing::{GROUPS, SUBNETS};
use crate::wire::{ApiError, Call, Params, Result};

/// Where an endpoint's network interfaces are, and what guards them.
#[derive(Clone)]
pub(crate) struct Placement {
    pub vpc: String,
    /// The zone of each subnet, by subnet id.
    pub subnet_zones: BTreeMap<String, String>,
    pub groups: BTreeSet<String>,
}

impl Placement {
    pub fn new(vpc: &str) -> Self {
        Self { vpc: vpc.into(), subnet_zones: BTreeMap::new(), groups: BTreeSet::new() }
    }

    pub async fn add_subnets(
        &mut self,
        cloud: &Cloud,
        call: &Call,
        service: &EndpointService,
        ids: &[&str],
    ) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        for subnet in SUBNETS.fetch(cloud, call, "DescribeSubnets", by_ids("SubnetId", ids)).await? {
            let (id, zone) = (subnet.text("subnetId"), subnet.text("availabilityZone"));
            self.require_same_vpc(id, subnet.text("vpcId"))?;
            if !service.zones.iter().any(|supported| supported == zone) {
                return Err(ApiError::invalid_parameter(format!(
                    "The VPC endpoint service {} does not support the availability zone of the subnet: {id}.",
                    service.name
                )));
            }
            if let Some((other, _)) = self.subnet_zones.iter().find(|(other, taken)| *other != id && *taken == zone) {
                let message = format!("Found another VPC endpoint subnet ({other}) in the availability zone of {id}.");
                return Err(ApiError::new("DuplicateSubnetsInSameZone", message));
            }
            self.subnet_zones.insert(id.into(), zone.into());
        }
        Ok(())
    }

    pub async fn add_groups(&mut self, cloud: &Cloud, call: &Call, ids: &[&str]) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        let sought = Params::of(&[("Filter.1.Name", "group-id")]).with_list("Filter.1.Value", ids);
        let groups = GROUPS.fetch(cloud, call, "DescribeSecurityGroups", sought).await?;
        for &id in ids {
            let group = groups.iter().find(|group| group.text("groupId") == id).ok_or_else(|| group_not_found(id))?;
            self.require_same_vpc(id, group.text("vpcId"))?;
            self.groups.insert(id.into());
        }
        Ok(())
    }

    pub async fn add_default_group(&mut self, cloud: &Cloud, call: &Call) -> Result<()> {
        let sought = Params::filter("group-name", "default");
        let defaults = GROUPS.fetch(cloud, call, "DescribeSecurityGroups", sought).await?;
        let of_vpc = defaults.iter().filter(|group| group.text("vpcId") == self.vpc);
        self.groups.extend(of_vpc.map(|group| group.text("groupId").into()));
        Ok(())
    }

    fn require_same_vpc(&self, id: &str, vpc: &str) -> Result<()> {
        if vpc != self.vpc {
            return Err(ApiError::invalid_parameter(format!("{id} does not belong to the VPC {}", self.vpc)));
        }
        Ok(())
    }
}

fn by_ids(name: &str, ids: &[&str]) -> Params {
    Params::default().with_list(name, BTreeSet::from_iter(ids))
}
