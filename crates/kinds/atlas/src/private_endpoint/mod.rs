//! AtlasPrivateEndpoint.

pub mod inline;
mod observe;
mod plan;
pub mod region;
mod remote_regions;
pub mod routes;
mod spec;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::{Applied, ClusterError, Invalid, Notice, Reader};
use kube::api::ObjectMeta;
use observe::{earlier_endpoints, find_service, ours, placed, sharers};

use crate::api::{
    AtlasPrivateEndpoint, Cloud, EndpointStatus, ForwardingRuleStatus, PrivateEndpointSpec, PrivateEndpointStatus,
};
use crate::client::private_link::{DUPLICATE_SERVICE, Endpoint, ForwardingRule, NewEndpoint, NewService, Service};
use crate::client::{self, Api};
use crate::lifecycle::{
    Because, Decoded, Managed, Outcome, Part, Plan, Problem, ProjectRefs, Reason, Successor, awaits_approval,
    fields_in_use, ownership,
};
use crate::sharing::Sharer;

const SERVICE_CONDITION: &str = "PrivateEndpointServiceReady";
const ENDPOINT_CONDITION: &str = "PrivateEndpointReady";

pub struct PrivateEndpoint;

#[derive(Default)]
pub struct State {
    service: Option<Service>,
    /// Those of the service's endpoints that are, or were, in this object's spec.
    endpoints: BTreeMap<String, Endpoint>,
    /// Where the project has services on this cloud, when none is this object's.
    other_regions: Vec<String>,
    sharers: Vec<Sharer<AtlasPrivateEndpoint>>,
}

impl State {
    /// The service has the last word, since a spec may have left the field out.
    fn is_port_mapped(&self, spec: &PrivateEndpointSpec) -> bool {
        self.service.as_ref().map_or(spec::is_port_mapped(spec), Service::is_port_mapped)
    }

    /// What Atlas calls the endpoints that a spec lists.
    fn names_in(&self, spec: &PrivateEndpointSpec) -> Vec<String> {
        spec::endpoint_names(spec, self.is_port_mapped(spec))
    }

    fn listed_by_others(&self) -> BTreeSet<String> {
        self.sharers.iter().flat_map(|sharer| self.names_in(&sharer.object.spec)).collect()
    }

    /// Forgets the endpoints that another object lists or may be about to list, so that a deletion spares them.
    fn leave_to_sharers(&mut self) {
        let theirs = self.listed_by_others();
        let is_undecided = self.sharers.iter().any(|sharer| spec::endpoints(&sharer.object.spec, false).is_none());
        self.endpoints.retain(|id, _| !is_undecided && !theirs.contains(id));
    }

    /// Forgets the endpoints that `spec` no longer lists and another object does, so that an edit spares them.
    fn leave_dropped_to_sharers(&mut self, spec: &PrivateEndpointSpec) {
        let (own, theirs) = (self.names_in(spec), self.listed_by_others());
        self.endpoints.retain(|id, _| own.contains(id) || !theirs.contains(id));
    }
}

#[derive(Clone, Debug, PartialEq)]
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

    const SEES_TO_LEFTOVERS: bool = true;
    const IS_SHARED: bool = true;

    fn project_refs(spec: &PrivateEndpointSpec, namespace: &str) -> ProjectRefs {
        ProjectRefs::in_project(&spec.project_ref, &spec.external_project_ref, &spec.connection_secret, namespace)
    }

    fn resource(spec: &PrivateEndpointSpec) -> Option<String> {
        Some(resource(spec, spec::is_port_mapped(spec)))
    }

    fn has_resource(status: &PrivateEndpointStatus) -> bool {
        status.service_id.is_some()
    }

    async fn read_kubernetes(
        view: &Decoded<'_, Self>,
        state: &mut State,
        api: &Api,
        reader: &Reader,
    ) -> Result<(), ClusterError> {
        state.sharers = sharers(view, state, api, reader).await?;
        state.leave_dropped_to_sharers(view.spec);
        Ok(())
    }

    fn further_conditions(_: &PrivateEndpointSpec) -> Vec<(&'static str, bool)> {
        vec![(ENDPOINT_CONDITION, true)]
    }

    fn status(view: &Decoded<Self>, state: &State, outcome: &Outcome) -> PrivateEndpointStatus {
        // Atlas may not show a new service yet, and a region that hawser does not know may not lead back to it.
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
        let earlier = earlier_endpoints(view, &service);
        let own = state.endpoints.iter().filter(|(id, _)| !awaits_approval(outcome) || earlier.contains(*id));
        PrivateEndpointStatus {
            service_id: Some(service.id),
            service_status: service.status,
            service_name: service.endpoint_service_name,
            resource_id: service.private_link_service_resource_id,
            service_attachment_names: service.service_attachment_names,
            supported_regions: service.supported_remote_regions,
            port_mapping_enabled: service.port_mapping_enabled.filter(|enabled| *enabled),
            error: service.error_message,
            endpoints: own.map(endpoint).collect(),
            ..PrivateEndpointStatus::default()
        }
    }

    /// The service stays for any other object, and of the endpoints only those that no other needs go.
    async fn successor(
        view: &Decoded<'_, Self>,
        state: &mut State,
        api: &Api,
        reader: &Reader,
    ) -> Result<Option<Successor>, Problem> {
        let successor = ownership::successor(view, api, reader).await?;
        state.sharers = sharers(view, state, api, reader).await?;
        let Some(first) = state.sharers.first().map(|sharer| sharer.address.clone()) else { return Ok(successor) };
        state.leave_to_sharers();
        Ok(state.endpoints.is_empty().then_some(Successor::Heir(first)))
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

impl Part<PrivateEndpoint> for State {
    type Action = Action;

    const CONDITION: &'static str = SERVICE_CONDITION;
    const UNREAD: Reason = Reason::PrivateEndpointServiceFailedToConfigure;

    async fn read(view: &Decoded<'_, PrivateEndpoint>, api: &Api) -> client::Result<Self> {
        let service = match find_service(view, api).await? {
            Ok(service) => service,
            Err(other_regions) => return Ok(Self { other_regions, ..Self::default() }),
        };
        let ours = ours(view, &service);
        let endpoints = observe::endpoints(&service, |id| ours.contains(id), api).await?;
        Ok(Self { service: Some(service), endpoints, ..Self::default() })
    }

    fn plan(&self, view: &Decoded<PrivateEndpoint>) -> Plan<Action> {
        plan::plan(view, self)
    }

    fn plan_deletion(&self, view: &Decoded<PrivateEndpoint>) -> Plan<Action> {
        plan::plan_deletion(view, self)
    }

    async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        match (action, &mut self.service) {
            (Action::CreateService(new), service) => match api.create_service(&new, |it| is_like(it, &new)).await {
                // The two names of a region that hawser does not know can be wholly unlike.
                Err(error) if error.is(DUPLICATE_SERVICE) && !self.other_regions.is_empty() => {
                    let regions = self.other_regions.join(", ");
                    let message = format!("{error} To adopt it, spell spec.region as Atlas lists it: {regions}");
                    return Err(Problem::retry(Reason::PrivateEndpointServiceFailedToCreate, message));
                }
                Ok(None) => return Ok(Applied::Conflicted),
                created => *service = created.because(Reason::PrivateEndpointServiceFailedToCreate)?,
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
                let created =
                    api.create_endpoint(service, &new).await.because(Reason::PrivateEndpointFailedToCreate)?;
                let Some(endpoint) = created else { return Ok(Applied::Conflicted) };
                self.endpoints.insert(new.name().to_owned(), endpoint);
            }
            (Action::DeleteEndpoint(id), Some(service)) => {
                api.delete_endpoint(service, &id).await.because(Reason::PrivateEndpointFailedToDelete)?;
                self.endpoints.entry(id).or_default().delete_requested = Some(true);
            }
            (_, None) => return Ok(Applied::ObserveAgain),
        }
        Ok(Applied::Recorded)
    }

    fn exists(&self) -> bool {
        self.service.is_some()
    }

    fn check(view: &Decoded<PrivateEndpoint>) -> Vec<Invalid> {
        let (spec, placed) = (view.spec, placed(view));
        let moved = "cannot change once the service exists; make another AtlasPrivateEndpoint";
        let faults = [
            (spec.region.is_empty(), "spec.region", "must not be empty"),
            (spec.provider != placed.provider, "spec.provider", moved),
            (!region::same(placed.provider, &spec.region, &placed.region), "spec.region", moved),
        ];
        faults.into_iter().filter(|fault| fault.0).map(|(_, path, problem)| Invalid::new(path, problem)).collect()
    }

    fn doubts(spec: &PrivateEndpointSpec) -> Vec<Invalid> {
        spec::doubts(spec)
    }

    fn remarks(&self, view: &Decoded<PrivateEndpoint>) -> Vec<Notice> {
        let Some(service) = &self.service else { return Vec::new() };
        plan::strays(view, self, service).into_iter().chain(remote_regions::remark(view, self, service)).collect()
    }
}

fn is_like(service: &Service, new: &NewService) -> bool {
    service.is_port_mapped() == (new.port_mapping_enabled == Some(true))
        && service.region_name.as_deref().is_some_and(|name| region::same(new.provider_name, name, &new.region))
}

/// On GCP a region can have a port-mapped service beside a legacy one.
fn resource(spec: &PrivateEndpointSpec, is_port_mapped: bool) -> String {
    let style = if is_port_mapped { "port-mapped " } else { "" };
    format!("{style}{} endpoint service in {}", spec.provider.as_str(), region::key(spec.provider, &spec.region))
}

/// The service in the spec's own words.
fn service_name(spec: &PrivateEndpointSpec) -> String {
    let style = if spec::is_port_mapped(spec) { "port-mapped " } else { "" };
    format!("Atlas {style}endpoint service in {} {}", spec.provider.as_str(), spec.region)
}
