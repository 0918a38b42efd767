//! Endpoint services are kept here, because moto shows one only to its owner and cannot be told its name.

use super::filters::Filter;
use super::listing::Listing;
use crate::cloud::Cloud;
use crate::wire::{ApiError, Call, Params, Result, Scope, Xml, random_text};

const SERVICES: Listing = Listing { set: "serviceDetailSet", id: "serviceName", unpaged_ids: None };
const PUBLISHED_PREFIX: &str = "com.amazonaws.vpce.";

/// An endpoint service to publish. By default it has a random name, three zones and needs no acceptance.
#[derive(Clone, Debug, Default)]
pub struct NewService {
    /// Such as `com.amazonaws.vpce.us-east-1.vpce-svc-0123456789abcdef0`; the last part becomes the id.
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
        let name = new.name.unwrap_or_else(|| format!("{PUBLISHED_PREFIX}{region}.vpce-svc-0{}", random_text(16, 16)));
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

    pub(super) fn is_owned_by(&self, scope: &Scope) -> bool {
        self.owner == scope.account && self.region == scope.region
    }

    fn from_item(item: &Xml, region: &str) -> Self {
        Self {
            id: item.text("serviceId").into(),
            name: item.text("serviceName").into(),
            owner: item.text("owner").into(),
            region: region.into(),
            zones: item.texts("availabilityZoneSet/item"),
            acceptance_required: item.text("acceptanceRequired") == "true",
            private_dns_name: item.optional("privateDnsName"),
        }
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

pub(super) async fn find(cloud: &Cloud, call: &Call, name: &str) -> Result<EndpointService> {
    let services = candidates(cloud, call, &[name]).await?;
    services.into_iter().find(|service| service.name == name).ok_or_else(|| unknown_service(name))
}

pub(super) async fn describe(cloud: &Cloud, call: &Call) -> Result<Xml> {
    let names = call.params.list("ServiceName");
    let filters = Filter::all_in(&call.params)?;
    let filtered_names =
        filters.iter().filter(|filter| filter.name == "service-name").flat_map(|filter| &filter.values);
    let sought: Vec<_> = filtered_names.map(String::as_str).chain(names.iter().copied()).collect();
    let mut services = candidates(cloud, call, &sought).await?;
    if let Some(name) = names.iter().find(|name| !services.iter().any(|service| service.name == **name)) {
        return Err(unknown_service(name));
    }
    services.retain(|service| names.is_empty() || names.contains(&service.name.as_str()));
    let reply = SERVICES.reply(cloud, call, services.iter().map(EndpointService::to_item).collect())?;
    let listed_names = reply.texts("serviceDetailSet/item/serviceName");
    Ok(reply.with(Xml::items("serviceNameSet", listed_names)))
}

/// The region's published services, and AWS's own if `sought` may be among them: moto takes seconds to list those.
async fn candidates(cloud: &Cloud, call: &Call, sought: &[&str]) -> Result<Vec<EndpointService>> {
    let region = &call.scope.region;
    let mut services: Vec<_> = cloud.state().services.values().filter(|it| it.region == *region).cloned().collect();
    let may_be_amazons = |name: &&str| name.contains(&format!("amazonaws.{region}."));
    if sought.is_empty() || sought.iter().any(may_be_amazons) {
        let interfaces = Params::filter("service-type", "Interface");
        let items = SERVICES.fetch(cloud, call, "DescribeVpcEndpointServices", interfaces).await?;
        let amazons = items.iter().map(|item| EndpointService::from_item(item, region));
        let unshadowed: Vec<_> = amazons.filter(|it| !services.iter().any(|own| own.name == it.name)).collect();
        services.extend(unshadowed);
    }
    Ok(services)
}
