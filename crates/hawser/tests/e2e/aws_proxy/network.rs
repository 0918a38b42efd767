use hawser_sandbox::harness::shared_moto;
use simulated_aws::{Account, Aws, EndpointService, NewService, Options};

use super::client::{Client, Reply};
use crate::support::Result;

/// A proxy whose slow states are held, with a VPC, a subnet in zone a, and a service of another account.
pub struct Network {
    pub aws: Aws,
    pub client: Client,
    pub provider: Account,
    pub service: EndpointService,
    pub vpc: String,
    pub subnet: String,
}

impl Network {
    pub async fn start() -> Result<Self> {
        Self::with(Options::default(), NewService::default()).await
    }

    pub async fn with_options(options: Options) -> Result<Self> {
        Self::with(options, NewService::default()).await
    }

    pub async fn with_service(service: NewService) -> Result<Self> {
        Self::with(Options::default(), service).await
    }

    async fn with(options: Options, service: NewService) -> Result<Self> {
        let aws = Aws::start(shared_moto().await?.url(), options).await?;
        aws.hold_slow_states();
        let vpc = aws.seed_vpc("10.0.0.0/16", &[]).await?;
        let subnet = aws.seed_subnet(&vpc, &format!("{}a", aws.region()), &[]).await?;
        let provider = aws.add_account();
        let service = provider.publish_service(service);
        Ok(Self { client: Client::new(&aws, &aws), aws, provider, service, vpc, subnet })
    }

    /// Creates an endpoint of the service in the VPC, with `fields` added to the call.
    pub async fn create_endpoint(&self, fields: &str) -> Reply {
        let (vpc, service) = (&self.vpc, &self.service.name);
        let call = format!("CreateVpcEndpoint&VpcEndpointType=Interface&VpcId={vpc}&ServiceName={service}&{fields}");
        self.client.ec2(call).await
    }

    /// The id of a new endpoint in the subnet.
    pub async fn new_endpoint(&self, fields: &str) -> Result<String> {
        let created = self.create_endpoint(&format!("SubnetId.1={}&{fields}", self.subnet)).await?;
        Ok(created.text("vpcEndpoint/vpcEndpointId").into())
    }

    pub async fn new_group(&self, name: &str) -> Result<String> {
        let call = format!("CreateSecurityGroup&VpcId={}&GroupName={name}&GroupDescription=test", self.vpc);
        Ok(self.client.ec2(call).await?.text("groupId").into())
    }

    pub async fn endpoint(&self, id: &str) -> Reply {
        let listed = self.client.ec2(format!("DescribeVpcEndpoints&VpcEndpointId.1={id}")).await?;
        Ok(listed.find("vpcEndpointSet/item").cloned().unwrap_or_default())
    }

    pub async fn state(&self, id: &str) -> Result<String> {
        Ok(self.endpoint(id).await?.text("state").into())
    }

    pub async fn modify_endpoint(&self, id: &str, fields: &str) -> Reply {
        self.client.ec2(format!("ModifyVpcEndpoint&VpcEndpointId={id}&{fields}")).await
    }

    pub async fn delete_endpoint(&self, id: &str) -> Reply {
        self.client.ec2(format!("DeleteVpcEndpoints&VpcEndpointId.1={id}")).await
    }
}
