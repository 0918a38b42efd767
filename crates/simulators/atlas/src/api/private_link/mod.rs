//! A project's private endpoint services, one for each cloud and region, and on GCP a port-mapped one besides.

mod endpoint;
mod errand;
mod region;
mod service;

pub use errand::Errand;
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::{
    errand::Outcome,
    service::{NewService, Service},
};
use super::common::Cloud;
use crate::{
    call::{Call, Reply, decode},
    clock::{Due, Tick},
    error::{Refusal, Result, check},
};

#[derive(Clone, Default)]
pub struct PrivateLink {
    services: Vec<Service>,
}

/// The endpoint through which one region of a cluster is reached.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hop {
    endpoint_id: String,
    pub provider_name: Cloud,
    region: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ServicePatch {
    cloud_provider: Cloud,
    supported_remote_regions: Option<Vec<String>>,
}

impl PrivateLink {
    pub fn is_empty(&self) -> bool {
        self.services.is_empty()
    }

    pub fn list(&self, cloud: &str) -> Result<Reply> {
        let cloud: Cloud = decode(&json!(cloud))?;
        Reply::ok(self.services.iter().filter(|service| service.cloud == cloud).map(Service::view).collect())
    }

    pub fn create(&mut self, call: &Call) -> Result<Reply> {
        let service = Service::new(call.body::<NewService>()?, call.due)?;
        let region = service.region.in_atlas;
        if self.in_region(service.cloud, region).any(|other| other.port_mapping == service.port_mapping) {
            let detail = format!("A private endpoint service already exists for region {region}.");
            return Err(Refusal::new(409, "PRIVATE_ENDPOINT_SERVICE_ALREADY_EXISTS_FOR_REGION", detail));
        }
        let view = service.view();
        self.services.push(service);
        Reply::created(view)
    }

    pub fn update(&mut self, call: &Call, id: &str) -> Result<Reply> {
        let patch: ServicePatch = call.body()?;
        check(patch.cloud_provider == Cloud::Aws, "cloudProvider", "only a service on AWS can be changed")?;
        let service = self.service("AWS", id)?;
        if let Some(regions) = patch.supported_remote_regions {
            service.set_remote_regions(regions)?;
        }
        Reply::ok(service.view())
    }

    pub fn service(&mut self, cloud: &str, id: &str) -> Result<&mut Service> {
        let cloud: Cloud = decode(&json!(cloud))?;
        self.services
            .iter_mut()
            .find(|service| service.cloud == cloud && service.id == id)
            .ok_or_else(|| no_service(id))
    }

    /// The ways into a cluster with nodes in these places. A cluster in one region has a way through each endpoint
    /// there; one in several has a single way, and only if every region has an endpoint.
    pub fn routes<'a>(&self, places: impl Iterator<Item = (Cloud, &'a str)>) -> Vec<Vec<Hop>> {
        let mut regions: Vec<Vec<Hop>> = Vec::new();
        let mut seen = std::collections::HashSet::new();
        for (cloud, region) in places.filter(|place| seen.insert(*place)) {
            let endpoints = self.in_region(cloud, region).flat_map(Service::routed_endpoints);
            regions.push(
                endpoints
                    .map(|id| Hop { endpoint_id: id.into(), provider_name: cloud, region: region.into() })
                    .collect(),
            );
        }
        match &regions[..] {
            [only] => only.iter().map(|hop| vec![hop.clone()]).collect(),
            several => {
                several.iter().map(|hops| hops.first().cloned()).collect::<Option<Vec<_>>>().into_iter().collect()
            }
        }
    }

    /// Returns what must be done in AWS before the slow states that wait for it can end.
    pub fn settle(&mut self, tick: Tick, joined_to_aws: bool) -> Vec<Errand> {
        let due: Vec<_> = self.services.iter_mut().flat_map(|service| service.settle(tick)).collect();
        let mut for_aws = Vec::new();
        for (errand, due) in due {
            if joined_to_aws && errand.cloud == Cloud::Aws {
                for_aws.push(errand);
            } else {
                self.conclude(&errand, &Ok(None), tick.following(due));
            }
        }
        for_aws
    }

    pub fn conclude(&mut self, errand: &Errand, outcome: &Outcome, next: Due) {
        self.services
            .retain_mut(|service| service.id != errand.service_id || service.conclude(&errand.task, outcome, next));
    }

    pub fn fail_service(&mut self, id: &str, message: &str) -> Result<()> {
        self.services.iter_mut().find(|service| service.id == id).ok_or_else(|| no_service(id))?.fail(message);
        Ok(())
    }

    pub fn fail_endpoint(&mut self, id: &str, message: &str) -> Result<()> {
        let endpoint = self.services.iter_mut().find_map(|service| service.endpoint(id).ok());
        endpoint.ok_or_else(|| endpoint::absent(id))?.fail(message);
        Ok(())
    }

    pub fn inventory(&self) -> impl Iterator<Item = (&'static str, String)> {
        self.services.iter().flat_map(|service| {
            let endpoints = service.endpoints.iter().map(|endpoint| ("private endpoint", endpoint.id.clone()));
            [("endpoint service", service.region.in_atlas.to_owned())].into_iter().chain(endpoints)
        })
    }

    fn in_region(&self, cloud: Cloud, region: &str) -> impl Iterator<Item = &Service> {
        self.services.iter().filter(move |service| service.cloud == cloud && service.region.in_atlas == region)
    }
}

fn no_service(id: &str) -> Refusal {
    Refusal::new(404, "PRIVATE_ENDPOINT_SERVICE_NOT_FOUND", format!("No private endpoint service {id} exists."))
        .about(&[id])
}
