//! VPCs and subnets, which are only read.

use aws_sdk_ec2::operation::describe_subnets::builders::DescribeSubnetsFluentBuilder;

use super::{AwsClient, Filters, PAGE_SIZE, Result, complete, read_tags};
use crate::model::{Subnet, Vpc};

impl AwsClient {
    pub async fn vpcs(&self, filters: &Filters) -> Result<Vec<Vpc>> {
        let request = self.ec2.describe_vpcs().set_filters(filters.to_sdk()).max_results(PAGE_SIZE);
        let page = |token| request.clone().set_next_token(token).send();
        let vpcs = self.list("DescribeVpcs", page, |page| (page.vpcs, page.next_token)).await?;
        complete("DescribeVpcs", vpcs, |vpc| {
            let cidr = vpc.cidr_block.and_then(|cidr| cidr.parse().ok());
            Some(Vpc { id: vpc.vpc_id?, cidr, tags: read_tags(vpc.tags) })
        })
    }

    pub async fn subnets(&self, filters: &Filters) -> Result<Vec<Subnet>> {
        self.list_subnets(self.ec2.describe_subnets().set_filters(filters.to_sdk()).max_results(PAGE_SIZE)).await
    }

    /// Fails, naming it, if one of them does not exist.
    pub async fn subnets_by_id(&self, ids: &[String]) -> Result<Vec<Subnet>> {
        self.list_subnets(self.ec2.describe_subnets().set_subnet_ids(Some(ids.to_vec()))).await
    }

    async fn list_subnets(&self, request: DescribeSubnetsFluentBuilder) -> Result<Vec<Subnet>> {
        let page = |token| request.clone().set_next_token(token).send();
        let subnets = self.list("DescribeSubnets", page, |page| (page.subnets, page.next_token)).await?;
        complete("DescribeSubnets", subnets, |it| {
            Some(Subnet { id: it.subnet_id?, vpc: it.vpc_id?, zone: it.availability_zone?, tags: read_tags(it.tags) })
        })
    }
}
