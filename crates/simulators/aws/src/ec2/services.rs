//! Endpoint services are kept here, because moto shows one only to its owner and cannot be told its name.
//! Its list of AWS's own services is not used either: building it loads most of moto and needs its optional libraries.

use super::listing::Listing;
use crate::cloud::Cloud;
use crate::wire::{ApiError, Call, Result, Scope, Xml, random_text};

const SERVICES: Listing = Listing { set: "serviceDetailSet", id: "serviceName", unpaged_ids: None };

/// An endpoint service to publish. By default it has a random name, three zones and needs no acceptance.
#[derive(Clone, Debug, Default)]
pub struct NewService {
    /// Such as `com.amazonaws.vpce.us-east-1.vpce-svc-0123456789abcdef0`; the last part becomes the id.
    /// AWS's own services, such as `com.amazonaws.us-east-1.sts`, also exist only once published.
    pub name: Option<String>,
    /// Such as `us-east-1a`. Empty means zones a, b and c of the region.
    pub zones: Vec<String>,
    pub acceptance_required: bool,
    /// Lets endpoints turn on private DNS.
    pub private_dns_name: Option<String>,
}

/// A PrivateLink service, which every account sees in its region.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EndpointService {
    /// `vpce-svc-…`
    pub id: String,
    pub name: String,
    /// An account id.
    pub owner: String,
    pub region: String,
    pub zones: Vec<String>,
    pub acceptance_required: bool,
    pub private_dns_name: Option<String>,
}

impl EndpointService {
    pub(crate) fn new(scope: &Scope, new: NewService) -> Self {
        let region = &scope.region;
        let name = new.name.unwrap_or_else(|| format!("com.amazonaws.vpce.{region}.vpce-svc-0{}", random_text(16, 16)));
        let default_zones = || ["a", "b", "c"].map(|letter| format!("{region}{letter}")).into();
        Self {
            id: name.rsplit('.').next().unwrap_or_default().into(),
            name,
            owner: scope.account.clone(),
            region: region.clone(),
            zones: if new.zones.is_empty() { default_zones() } else { new.zones },
            acceptance_required: new.acceptance_required,
            private_dns_name: new.private_dns_name,
        }
    }

    /// What the names of its endpoints end in.
    pub(super) fn base_dns_name(&self) -> String {
        format!("{}.{}.vpce.amazonaws.com", self.id, self.region)
    }

    /// S3 differs from other services in its endpoints' names and in its private DNS.
    pub(super) fn is_s3(&self) -> bool {
        self.name == format!("com.amazonaws.{}.s3", self.region)
    }

    pub(super) fn is_owned_by(&self, scope: &Scope) -> bool {
        self.owner == scope.account && self.region == scope.region
    }

    fn to_item(&self) -> Xml {
        Xml::new("item")
            .field("serviceName", &self.name)
            .field("serviceId", &self.id)
            .field("serviceRegion", &self.region)
            .with(Xml::new("serviceType").with(Xml::new("item").field("serviceType", "Interface")))
            .field("owner", &self.owner)
            .with(Xml::items("availabilityZoneSet", &self.zones))
            .with(Xml::items("baseEndpointDnsNameSet", [self.base_dns_name()]))
            .field("acceptanceRequired", self.acceptance_required)
            .field("managesVpcEndpoints", false)
            .field("vpcEndpointPolicySupported", false)
            .optional_field("privateDnsName", self.private_dns_name.as_ref())
            .optional_field("privateDnsNameVerificationState", self.private_dns_name.as_ref().map(|_| "verified"))
    }
}

pub(crate) fn unknown_service(name: &str) -> ApiError {
    ApiError::new("InvalidServiceName", format!("The Vpc Endpoint Service '{name}' does not exist"))
}

pub(super) fn find(cloud: &Cloud, call: &Call, name: &str) -> Result<EndpointService> {
    let service = cloud.state().services.get(name).cloned();
    service.filter(|service| service.region == call.scope.region).ok_or_else(|| unknown_service(name))
}

pub(super) fn describe(cloud: &Cloud, call: &Call) -> Result<Xml> {
    let names = call.params.list("ServiceName");
    let services: Vec<_> = if names.is_empty() {
        cloud.state().services.values().filter(|service| service.region == call.scope.region).cloned().collect()
    } else {
        names.into_iter().map(|name| find(cloud, call, name)).collect::<Result<_>>()?
    };
    let reply = SERVICES.reply(cloud, call, services.iter().map(EndpointService::to_item).collect())?;
    let listed_names = reply.texts("serviceDetailSet/item/serviceName");
    Ok(reply.with(Xml::items("serviceNameSet", listed_names)))
}
