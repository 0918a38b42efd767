//! The steps towards a service and its endpoints. Other clusters may have endpoints on the same service.

use std::collections::BTreeSet;
use std::time::Duration;

use hawser_engine::{Cause, Change, Notice, Step, Verb};
use serde_json::{Value, json};

use super::{Action, PrivateEndpoint, State, placed, remote_regions, resource, service_name, spec};
use crate::api::{Cloud, PrivateEndpointSpec};
use crate::client::private_link::{Endpoint, ForwardingRule, NewEndpoint, NewService, Service};
use crate::lifecycle::{APPROVE, Decoded, Outcome, Plan, Reason, foreseen};
use crate::parts::keyed::Keyed;
use crate::sharing;

/// A service that waits for a person needs no close watch.
pub const IDLE_POLL: Duration = Duration::from_mins(15);

pub fn plan(view: &Decoded<PrivateEndpoint>, state: &State) -> Plan<Action> {
    let mut plan = plan_service(view.spec, state, &removable_names(view, state), view.is_unedited());
    let Ok(service) = usable_service(view.spec, state) else { return plan };
    plan.steps.splice(..0, remote_regions::plan(view, state, service));
    let is_at_rest = plan.outcome.cause().is_none_or(|it| it.reason == Reason::PrivateEndpointConfigurationPending);
    if let Some(other) = remote_regions::opponent(view, state).filter(|_| is_at_rest) {
        plan.outcome = sharing::conflict("supportedRegions", other);
    }
    plan
}

/// Plans the service and its endpoints. Of those that the spec does not list, only the `removable` ones go.
pub fn plan_service(spec: &PrivateEndpointSpec, state: &State, removable: &[String], is_repair: bool) -> Plan<Action> {
    let plan = plan_endpoints(spec, state, removable, is_repair);
    let Err(outcome) = usable_service(spec, state) else { return plan };
    let create = state.service.is_none().then(|| create_service(spec));
    Plan { steps: create.into_iter().chain(foreseen(plan.steps)).collect(), outcome }
}

/// The service, or why it takes no endpoint.
fn usable_service<'a>(spec: &PrivateEndpointSpec, state: &'a State) -> Result<&'a Service, Outcome> {
    let service = state.service.as_ref().ok_or_else(initializing)?;
    let failed = |message| Outcome::retry(Reason::PrivateEndpointServiceFailedToConfigure, message);
    Err(match service.status.as_deref() {
        Some("FAILED") => failed(format!("the service failed: {}", explanation(&service.error_message))),
        Some("DELETING") => service_is_leaving(),
        _ if changes_port_mapping(spec, service) => failed(
            "spec.portMappingEnabled cannot change; make another AtlasPrivateEndpoint for the other kind of service"
                .to_owned(),
        ),
        // Atlas waits for the user when a service has no endpoint yet.
        Some("AVAILABLE" | "WAITING_FOR_USER") => return Ok(service),
        _ => initializing(),
    })
}

pub fn plan_deletion(view: &Decoded<PrivateEndpoint>, state: &State) -> Plan<Action> {
    plan_removal(placed(view), state, !state.sharers.is_empty(), "its object is being deleted")
}

/// Removes the endpoints in `state`, and then the service, unless it is to be kept or has other endpoints.
pub fn plan_removal(spec: &PrivateEndpointSpec, state: &State, keeps_service: bool, why: &str) -> Plan<Action> {
    let Some(service) = &state.service else { return Outcome::Ready.into() };
    let is_shared = keeps_service || service.endpoint_ids().any(|id| !state.endpoints.contains_key(id));
    let loss = "private access from the region ends, and a later service will have another name";
    let key = resource(spec, service.is_port_mapped());
    let delete_service = Step::new(Verb::Delete, service_name(spec), why).keyed(key).losing(loss);
    let delete_service = (!is_shared).then_some(delete_service);
    if !state.endpoints.is_empty() {
        let staying = state.endpoints.iter().filter(|(_, endpoint)| !endpoint.is_leaving());
        let steps = staying.map(|(id, _)| delete_endpoint(id, why, false)).chain(delete_service).collect();
        return Plan {
            steps,
            outcome: Outcome::waiting(Reason::PrivateEndpointUpdating, "Atlas is deleting the endpoints"),
        };
    }
    if service.status.as_deref() == Some("DELETING") {
        return service_is_leaving().into();
    }
    Plan {
        steps: delete_service.map(|step| step.by(Action::DeleteService)).into_iter().collect(),
        outcome: Outcome::Ready,
    }
}

fn plan_endpoints(spec: &PrivateEndpointSpec, state: &State, removable: &[String], is_repair: bool) -> Plan<Action> {
    let wanted = spec::endpoints(spec, state.is_port_mapped(spec)).unwrap_or_default();
    let endpoints = Keyed::compare(
        wanted.iter().map(|new| (new.name(), new)),
        state.endpoints.iter().map(|(id, endpoint)| (id.as_str(), (id.as_str(), endpoint))),
        removable.iter().map(String::as_str),
    );
    let in_service = state.service.iter().flat_map(Service::endpoint_ids).count();
    let is_emptied = wanted.is_empty() && in_service == endpoints.dropped.len();
    let steps = endpoints.steps(
        |new, present| present.is_none().then(|| create_endpoint(new).repairing(is_repair)),
        |(id, it)| (!it.is_leaving()).then(|| delete_endpoint(id, "it was removed from the spec", is_emptied)),
    );

    let is_available = |(_, it): (&str, &Endpoint)| it.state() == Some("AVAILABLE") && !it.is_leaving();
    let pending = endpoints.wanted.iter().find(|(_, it)| !it.is_some_and(is_available)).map(|(new, _)| new.name());
    let outcome = if let Some(problem) = endpoints.wanted.iter().find_map(|&(new, present)| trouble(new, present?.1)) {
        Outcome::retry(Reason::PrivateEndpointFailedToConfigure, problem)
    } else if let Some(id) = pending.or(endpoints.dropped.first().map(|(id, _)| *id)) {
        Outcome::waiting(Reason::PrivateEndpointUpdating, format!("Atlas is working on endpoint {id}"))
    } else if wanted.is_empty() {
        let cause =
            Cause::new(Reason::PrivateEndpointConfigurationPending, "the spec lists no endpoint for the service");
        Outcome::Waiting(cause.after(IDLE_POLL))
    } else {
        Outcome::Ready
    };
    Plan { steps, outcome }
}

/// The endpoints of earlier specs. A list that has been left out removes none without an approval.
fn removable_names(view: &Decoded<PrivateEndpoint>, state: &State) -> Vec<String> {
    if view.is_left_alone_approved {
        return state.endpoints.keys().cloned().collect();
    }
    if spec::endpoints(view.spec, false).is_none() {
        return Vec::new();
    }
    view.history.all().flat_map(|earlier| state.names_in(earlier)).collect()
}

/// Names the service's endpoints that no object lists. Atlas offers a connection string through one even after its
/// other end has been deleted, but hawser cannot tell that from an endpoint that another cluster uses.
pub fn strays(view: &Decoded<PrivateEndpoint>, state: &State, service: &Service) -> Vec<Notice> {
    let mut known = state.listed_by_others();
    known.extend(state.names_in(view.spec));
    known.extend(removable_names(view, state));
    let strays = service.endpoint_ids().filter(|id| !known.contains(*id)).map(String::as_str);
    let (own, others): (Vec<&str>, Vec<&str>) = strays.partition(|id| state.endpoints.contains_key(*id));
    let remark = |ids: Vec<&str>, advice: String| {
        let message = format!(
            "Atlas also has the endpoints {}, which no AtlasPrivateEndpoint lists and connection strings may lead \
             through; {advice}",
            ids.join(", ")
        );
        (!ids.is_empty()).then(|| Notice::left_alone(message))
    };
    let own = remark(own, format!("to remove them, {APPROVE}"));
    let others =
        remark(others, format!("to remove a dead one, add it to {} and then remove it", spec::list_field(view.spec)));
    own.into_iter().chain(others).collect()
}

fn trouble(wanted: &NewEndpoint, endpoint: &Endpoint) -> Option<String> {
    let id = wanted.name();
    if let Some(state @ ("FAILED" | "REJECTED")) = endpoint.state() {
        return Some(format!("endpoint {id} is {state}: {}", explanation(&endpoint.error_message)));
    }
    let addresses = |single: &Option<String>, rules: &[ForwardingRule]| -> BTreeSet<String> {
        single.iter().chain(rules.iter().flat_map(|rule| &rule.ip_address)).cloned().collect()
    };
    let in_atlas = addresses(&endpoint.ip_address, &endpoint.endpoints);
    (!in_atlas.is_empty() && in_atlas != addresses(&wanted.ip_address, &wanted.endpoints))
        .then(|| format!("the addresses of endpoint {id} cannot change; remove it from the spec and add it again"))
}

fn changes_port_mapping(spec: &PrivateEndpointSpec, service: &Service) -> bool {
    let differs = |wanted| wanted != service.is_port_mapped();
    spec.provider == Cloud::Gcp && spec.port_mapping_enabled.is_some_and(differs)
}

fn create_service(spec: &PrivateEndpointSpec) -> Step<Action> {
    let service = NewService {
        provider_name: spec.provider,
        region: spec.region.clone(),
        supported_remote_regions: remote_regions::listed(spec).into_iter().flatten().collect(),
        port_mapping_enabled: if spec.provider == Cloud::Gcp { spec.port_mapping_enabled } else { None },
    };
    let step = Step::new(Verb::Create, service_name(spec), "the project has none in that region");
    let step = step.keyed(resource(spec, spec::is_port_mapped(spec)));
    step.changing(Change::between("", &Value::Null, &json!(service))).by(Action::CreateService(service))
}

fn create_endpoint(endpoint: &NewEndpoint) -> Step<Action> {
    let step = Step::new(Verb::Create, format!("Atlas private endpoint {}", endpoint.name()), "the service lacks it");
    step.changing(Change::between("", &Value::Null, &json!(endpoint))).by(Action::CreateEndpoint(endpoint.clone()))
}

/// `empties_service` is for a service that should stay, which Atlas may take away with its last endpoint.
fn delete_endpoint(id: &str, why: &str, empties_service: bool) -> Step<Action> {
    let also = if empties_service { ", and Atlas may delete the emptied service, whose name then changes" } else { "" };
    Step::new(Verb::Delete, format!("Atlas private endpoint {id}"), why)
        .losing(format!("connections through this endpoint end{also}"))
        .by(Action::DeleteEndpoint(id.to_owned()))
}

fn explanation(message: &Option<String>) -> &str {
    message.as_deref().unwrap_or("Atlas gives no reason")
}

fn initializing() -> Outcome {
    Outcome::waiting(Reason::PrivateEndpointServiceInitializing, "Atlas is creating the endpoint service")
}

fn service_is_leaving() -> Outcome {
    Outcome::waiting(Reason::PrivateEndpointServiceDeleting, "Atlas is deleting the endpoint service")
}
