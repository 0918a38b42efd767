//! AtlasPrivateEndpoint.

mod plan;
pub mod routes;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::{Applied, Invalid, Reader, Writer};
use kube::api::ObjectMeta;

use crate::api::{
    AtlasPrivateEndpoint, Cloud, EndpointStatus, ForwardingRuleStatus, PrivateEndpointSpec, PrivateEndpointStatus,
};
use crate::client::private_link::{DUPLICATE_SERVICE, Endpoint, ForwardingRule, NewEndpoint, NewService, Service};
use crate::client::{self, Api};
use crate::lifecycle::{Because, Failure, Home, Managed, Outcome, Plan, Reason, View, fields_in_use};

const ENDPOINT_CONDITION: &str = "PrivateEndpointReady";

pub struct PrivateEndpoint;

#[derive(Default)]
pub struct State {
    service: Option<Service>,
    /// Those of the service's endpoints that are, or were, in this object's spec.
    endpoints: BTreeMap<String, Endpoint>,
    /// Where the project has services on this cloud, when none is this object's.
    other_regions: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub enum Action {
    CreateService(NewService),
    SetRemoteRegions(Vec<String>),
    DeleteService,
    CreateEndpoint(NewEndpoint),
    DeleteEndpoint(String),
}

impl Managed for PrivateEndpoint {
    type Object = AtlasPrivateEndpoint;
    type Spec = PrivateEndpointSpec;
    type Status = PrivateEndpointStatus;
    type State = State;
    type Action = Action;

    const CONDITIONS: &'static [&'static str] = &["PrivateEndpointServiceReady", ENDPOINT_CONDITION];
    const IS_SHARED: bool = true;

    fn home(spec: &PrivateEndpointSpec, namespace: &str) -> Home {
        Home::in_project(&spec.project_ref, &spec.external_project_ref, &spec.connection_secret, namespace)
    }

    fn resource(spec: &PrivateEndpointSpec) -> Option<String> {
        Some(format!("{} endpoint service in {}", spec.provider.as_str(), region_key(&spec.region)))
    }

    fn has_resource(status: &PrivateEndpointStatus) -> bool {
        status.service_id.is_some()
    }

    fn exists(state: &State) -> bool {
        state.service.is_some()
    }

    fn check(view: &View<Self>) -> Vec<Invalid> {
        let (spec, placed) = (view.spec, placed(view));
        let moved = "cannot change once the service exists; make another AtlasPrivateEndpoint";
        let faults = [
            (spec.region.is_empty(), "spec.region", "must not be empty"),
            (spec.provider != placed.provider, "spec.provider", moved),
            (!same_region(&spec.region, &placed.region), "spec.region", moved),
        ];
        faults.into_iter().filter(|fault| fault.0).map(|(_, path, problem)| Invalid::new(path, problem)).collect()
    }

    async fn observe(view: &View<'_, Self>, api: &Api, _: &Reader) -> Result<State, Failure> {
        Self::find(view, api).await.because(Reason::PrivateEndpointServiceFailedToConfigure)
    }

    async fn find(view: &View<'_, Self>, api: &Api) -> client::Result<State> {
        let service = match find_service(view, api).await? {
            Ok(service) => service,
            Err(other_regions) => return Ok(State { other_regions, ..State::default() }),
        };
        let mut endpoints = BTreeMap::new();
        for id in ours(view) {
            if service.endpoint_ids().any(|listed| *listed == id) {
                // One that went between the two reads must not pass for somebody else's, which would keep the service.
                let leaving = Endpoint { delete_requested: Some(true), ..Endpoint::default() };
                let endpoint = api.endpoint(&service, &id).await?.unwrap_or(leaving);
                endpoints.insert(id, endpoint);
            }
        }
        Ok(State { service: Some(service), endpoints, ..State::default() })
    }

    fn plan(view: &View<Self>, state: &State) -> Plan<Action> {
        plan::plan(view, state)
    }

    fn plan_deletion(view: &View<Self>, state: &State) -> Plan<Action> {
        plan::plan_deletion(view, state)
    }

    async fn apply(action: Action, state: &mut State, api: &Api, _: &Writer) -> Result<Applied, Failure> {
        match (action, &mut state.service) {
            (Action::CreateService(new), service) => match api.create_service(&new).await {
                // On Azure and GCP a region's two names can be wholly unlike.
                Err(error) if error.is(DUPLICATE_SERVICE) && !state.other_regions.is_empty() => {
                    let regions = state.other_regions.join(", ");
                    let message = format!("{error} To adopt it, spell spec.region as Atlas lists it: {regions}");
                    return Err(Failure::retry(Reason::PrivateEndpointServiceFailedToCreate, message));
                }
                created => *service = Some(created.because(Reason::PrivateEndpointServiceFailedToCreate)?),
            },
            (Action::SetRemoteRegions(regions), Some(service)) => {
                let updated = api.set_remote_regions(service, &regions).await;
                *service = updated.because(Reason::PrivateEndpointServiceFailedToConfigure)?;
            }
            (Action::DeleteService, Some(service)) => {
                api.delete_service(service).await.because(Reason::InternalError)?;
                service.status = Some("DELETING".to_owned());
            }
            (Action::CreateEndpoint(new), Some(service)) => {
                let endpoint =
                    api.create_endpoint(service, &new).await.because(Reason::PrivateEndpointFailedToCreate)?;
                state.endpoints.insert(new.name().to_owned(), endpoint);
            }
            (Action::DeleteEndpoint(id), Some(service)) => {
                api.delete_endpoint(service, &id).await.because(Reason::PrivateEndpointFailedToDelete)?;
                state.endpoints.entry(id).or_default().delete_requested = Some(true);
            }
            (_, None) => return Ok(Applied::ObserveAgain),
        }
        Ok(Applied::Recorded)
    }

    fn status(view: &View<Self>, state: &State, _: &Outcome) -> PrivateEndpointStatus {
        // Atlas may not show a new service yet, and on Azure and GCP its region may not lead back to it.
        let Some(service) = state.service.clone() else {
            return PrivateEndpointStatus { service_id: view.status().service_id, ..PrivateEndpointStatus::default() };
        };
        let rule = |rule: &ForwardingRule| ForwardingRuleStatus {
            name: rule.endpoint_name.clone(),
            status: rule.status.clone(),
        };
        let endpoint = |(id, endpoint): (&String, &Endpoint)| EndpointStatus {
            id: Some(id.clone()),
            state: endpoint.state().map(str::to_owned),
            connection_name: endpoint.private_endpoint_connection_name.clone(),
            error: endpoint.error_message.clone(),
            gcp_forwarding_rules: endpoint.endpoints.iter().map(rule).collect(),
        };
        PrivateEndpointStatus {
            service_id: Some(service.id),
            service_status: service.status,
            service_name: service.endpoint_service_name,
            resource_id: service.private_link_service_resource_id,
            service_attachment_names: service.service_attachment_names,
            supported_regions: service.supported_remote_regions,
            port_mapping_enabled: service.port_mapping_enabled.filter(|enabled| *enabled),
            error: service.error_message,
            endpoints: state.endpoints.iter().map(endpoint).collect(),
            ..PrivateEndpointStatus::default()
        }
    }

    /// A connection Secret that exists gets its private strings through the project's endpoints.
    fn supplies(_: &PrivateEndpointSpec, _: &str, live: Option<&ObjectMeta>) -> bool {
        live.is_some()
    }

    fn without_effect(spec: &PrivateEndpointSpec) -> Vec<String> {
        let for_other_clouds: &[&str] = match spec.provider {
            Cloud::Aws => &["/azureConfiguration", "/gcpConfiguration", "/portMappingEnabled"],
            Cloud::Azure => &["/awsConfiguration", "/gcpConfiguration", "/portMappingEnabled", "/supportedRegions"],
            Cloud::Gcp => &["/awsConfiguration", "/azureConfiguration", "/supportedRegions"],
        };
        fields_in_use(spec, for_other_clouds)
    }
}

/// Atlas takes a region by its cloud's name or by its own: `us-east-1` or `US_EAST_1`.
fn region_key(name: &str) -> String {
    name.replace(['-', '_'], "").to_lowercase()
}

fn same_region(one: &str, other: &str) -> bool {
    region_key(one) == region_key(other)
}

/// The spec that says where the service is. Until there is a service, a mistyped region can be corrected.
fn placed<'a>(view: &'a View<PrivateEndpoint>) -> &'a PrivateEndpointSpec {
    view.history.all().next_back().filter(|_| view.status().service_id.is_some()).unwrap_or(view.spec)
}

/// The object's service, or else the regions of the project's others.
async fn find_service(view: &View<'_, PrivateEndpoint>, api: &Api) -> client::Result<Result<Service, Vec<String>>> {
    let PrivateEndpointSpec { provider, region, .. } = placed(view);
    if let Some(id) = view.status().service_id
        && let Some(service) = api.service(*provider, &id).await?
    {
        return Ok(Ok(service));
    }
    let is_there = |service: &Service| service.region_name.as_deref().is_some_and(|name| same_region(name, region));
    let (mut there, others): (Vec<_>, Vec<_>) = api.services(*provider).await?.into_iter().partition(is_there);
    Ok(there.pop().ok_or_else(|| others.into_iter().filter_map(|service| service.region_name).collect()))
}

/// The endpoints for the spec's cloud; `None` when the list is absent, and so not managed.
fn configured(spec: &PrivateEndpointSpec) -> Option<Vec<NewEndpoint>> {
    let with_id = |id: &String| NewEndpoint { id: Some(id.clone()), ..NewEndpoint::default() };
    Some(match spec.provider {
        Cloud::Aws => spec.aws_configuration.as_ref()?.iter().map(|endpoint| with_id(&endpoint.id)).collect(),
        Cloud::Azure => (spec.azure_configuration.as_ref()?.iter())
            .map(|endpoint| NewEndpoint { ip_address: Some(endpoint.ip_address.clone()), ..with_id(&endpoint.id) })
            .collect(),
        Cloud::Gcp => (spec.gcp_configuration.as_ref()?.iter())
            .map(|group| NewEndpoint {
                endpoint_group_name: Some(group.group_name.clone()),
                gcp_project_id: Some(group.project_id.clone()),
                endpoints: (group.endpoints.iter())
                    .map(|rule| ForwardingRule {
                        endpoint_name: Some(rule.name.clone()),
                        ip_address: Some(rule.ip_address.clone()),
                        status: None,
                    })
                    .collect(),
                ..NewEndpoint::default()
            })
            .collect(),
    })
}

fn configured_names(spec: &PrivateEndpointSpec) -> Vec<String> {
    configured(spec).iter().flatten().map(|endpoint| endpoint.name().to_owned()).collect()
}

/// The status remembers an endpoint whose list has gone from the spec, even across `kubectl replace`.
fn ours(view: &View<PrivateEndpoint>) -> BTreeSet<String> {
    let in_status = view.status().endpoints.into_iter().filter_map(|endpoint| endpoint.id);
    view.history.all().chain([view.spec]).flat_map(configured_names).chain(in_status).collect()
}
