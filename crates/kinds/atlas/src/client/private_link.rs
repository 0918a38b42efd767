//! Private endpoint services and their endpoints. Each cloud has its own names for the same things.

use hawser_engine::bounds::shortened;
use reqwest::Method;
use serde::Deserializer;

use super::call::FIRST_VERSION;
use super::{Api, Call, Result, unless, unless_there};
use crate::api::{Cloud, List, blank_as_unset, documents};

const SERVICES: &str = "groups/{project}/privateEndpoint/{}/endpointService";
const SERVICE: &str = "groups/{project}/privateEndpoint/{}/endpointService/{}";
const ENDPOINTS: &str = "groups/{project}/privateEndpoint/{}/endpointService/{}/endpoint";
const ENDPOINT: &str = "groups/{project}/privateEndpoint/{}/endpointService/{}/endpoint/{}";

pub const DUPLICATE_SERVICE: &[&str] = &["PRIVATE_ENDPOINT_SERVICE_ALREADY_EXISTS_FOR_REGION"];
const NO_SERVICE: &[&str] = &["PRIVATE_ENDPOINT_SERVICE_NOT_FOUND"];
/// An endpoint is gone too when its service is, and MongoDB's own operator expects that code for either.
const NO_ENDPOINT: &[&str] = &["PRIVATE_ENDPOINT_NOT_FOUND", "PRIVATE_ENDPOINT_SERVICE_NOT_FOUND"];

/// Atlas's words for a failure, which go into a status.
type Explanation = Option<String>;

pub(super) fn short_text<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Explanation, D::Error> {
    Ok(blank_as_unset(deserializer)?.as_deref().map(shortened))
}

documents! {
    pub struct Service {
        pub id: String,
        pub cloud_provider: Cloud,
        pub region_name: Option<String>,
        pub status: Option<String>,
        #[serde(default, deserialize_with = "short_text")]
        pub error_message: Explanation,
        #[serde(alias = "privateLinkServiceName")]
        pub endpoint_service_name: Option<String>,
        pub private_link_service_resource_id: Option<String>,
        pub service_attachment_names: List<String>,
        pub supported_remote_regions: List<String>,
        pub port_mapping_enabled: Option<bool>,
        pub interface_endpoints: List<String>,
        pub private_endpoints: List<String>,
        pub endpoint_group_names: List<String>,
    }

    pub struct NewService {
        pub provider_name: Cloud,
        pub region: String,
        pub supported_remote_regions: List<String>,
        pub port_mapping_enabled: Option<bool>,
    }

    struct RemoteRegions {
        cloud_provider: Cloud,
        supported_remote_regions: Vec<String>,
    }

    pub struct Endpoint {
        pub connection_status: Option<String>,
        pub status: Option<String>,
        pub delete_requested: Option<bool>,
        #[serde(default, deserialize_with = "short_text")]
        pub error_message: Explanation,
        pub private_endpoint_connection_name: Option<String>,
        #[serde(rename = "privateEndpointIPAddress")]
        pub ip_address: Option<String>,
        pub gcp_project_id: Option<String>,
        pub endpoints: List<ForwardingRule>,
    }

    pub struct NewEndpoint {
        pub id: Option<String>,
        #[serde(rename = "privateEndpointIPAddress")]
        pub ip_address: Option<String>,
        pub endpoint_group_name: Option<String>,
        pub gcp_project_id: Option<String>,
        pub endpoints: List<ForwardingRule>,
    }

    pub struct ForwardingRule {
        pub endpoint_name: Option<String>,
        pub ip_address: Option<String>,
        pub status: Option<String>,
    }
}

impl Service {
    pub fn endpoint_ids(&self) -> impl Iterator<Item = &String> {
        self.interface_endpoints.iter().chain(&self.private_endpoints).chain(&self.endpoint_group_names)
    }

    pub fn is_port_mapped(&self) -> bool {
        self.port_mapping_enabled == Some(true)
    }

    fn call(&self, operation: &'static str, method: Method, path: &'static str, endpoint: &str) -> Call {
        Call::new(operation, method, FIRST_VERSION, path, &[self.cloud_provider.as_str(), &self.id, endpoint])
    }
}

impl Endpoint {
    pub fn state(&self) -> Option<&str> {
        self.connection_status.as_deref().or(self.status.as_deref())
    }

    pub fn is_leaving(&self) -> bool {
        self.delete_requested == Some(true) || matches!(self.state(), Some("DELETING" | "DELETED"))
    }
}

impl NewEndpoint {
    /// What Atlas will list it as.
    pub fn name(&self) -> &str {
        self.id.as_deref().or(self.endpoint_group_name.as_deref()).unwrap_or_default()
    }
}

impl Api {
    pub async fn services(&self, cloud: Cloud) -> Result<Vec<Service>> {
        self.fetch(Call::new("listEndpointServices", Method::GET, FIRST_VERSION, SERVICES, &[cloud.as_str()])).await
    }

    pub async fn service(&self, cloud: Cloud, id: &str) -> Result<Option<Service>> {
        let call = Call::new("getEndpointService", Method::GET, FIRST_VERSION, SERVICE, &[cloud.as_str(), id]);
        unless(NO_SERVICE, self.fetch(call).await)
    }

    /// `None` when the service turns out to be there already, which `is_it` tells.
    pub async fn create_service(
        &self,
        service: &NewService,
        is_it: impl Fn(&Service) -> bool,
    ) -> Result<Option<Service>> {
        let path = "groups/{project}/privateEndpoint/endpointService";
        let call = Call::new("createEndpointService", Method::POST, FIRST_VERSION, path, &[]);
        let lookup = async { Ok(self.services(service.provider_name).await?.into_iter().find(is_it)) };
        unless_there(self.fetch(call.body(service)).await, lookup).await
    }

    pub async fn set_remote_regions(&self, service: &Service, regions: &[String]) -> Result<Service> {
        let path = "groups/{project}/privateEndpoint/endpointService/{}";
        let call = Call::new("updateEndpointService", Method::PATCH, FIRST_VERSION, path, &[&service.id]);
        let body = RemoteRegions { cloud_provider: service.cloud_provider, supported_remote_regions: regions.to_vec() };
        self.fetch(call.body(body)).await
    }

    pub async fn delete_service(&self, service: &Service) -> Result<()> {
        unless(NO_SERVICE, self.send(service.call("deleteEndpointService", Method::DELETE, SERVICE, "")).await)
            .map(drop)
    }

    pub async fn endpoint(&self, service: &Service, id: &str) -> Result<Option<Endpoint>> {
        unless(NO_ENDPOINT, self.fetch(service.call("getEndpoint", Method::GET, ENDPOINT, id)).await)
    }

    /// `None` when the endpoint turns out to be there already.
    pub async fn create_endpoint(&self, service: &Service, endpoint: &NewEndpoint) -> Result<Option<Endpoint>> {
        let created = self.fetch(service.call("createEndpoint", Method::POST, ENDPOINTS, "").body(endpoint)).await;
        unless_there(created, self.endpoint(service, endpoint.name())).await
    }

    pub async fn delete_endpoint(&self, service: &Service, id: &str) -> Result<()> {
        unless(NO_ENDPOINT, self.send(service.call("deleteEndpoint", Method::DELETE, ENDPOINT, id)).await).map(drop)
    }
}
