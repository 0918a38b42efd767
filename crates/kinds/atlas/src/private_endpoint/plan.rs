//! The steps towards a service and its endpoints. Other clusters may have endpoints on the same service.

use std::collections::BTreeSet;
use std::time::Duration;

use hawser_engine::{Cause, Change, Shown, Step, Verb};
use serde_json::{Value, json};

use super::{Action, PrivateEndpoint, State, configured, configured_names, region_key, same_region};
use crate::api::{Cloud, PrivateEndpointSpec};
use crate::client::private_link::{Endpoint, ForwardingRule, NewEndpoint, NewService, Service};
use crate::lifecycle::{Outcome, Plan, Reason, View, foreseen};

/// A service that waits for a person needs no close watch.
const IDLE_POLL: Duration = Duration::from_mins(15);

pub fn plan(view: &View<PrivateEndpoint>, state: &State) -> Plan<Action> {
    let Plan { mut steps, outcome } = plan_endpoints(view, state);
    let Some(service) = &state.service else {
        let steps = [create_service(view.spec)].into_iter().chain(foreseen(steps)).collect();
        return Plan { steps, outcome: initializing() };
    };
    let failed = |message| Outcome::retry(Reason::PrivateEndpointServiceFailedToConfigure, message);
    let unusable = match service.status.as_deref() {
        Some("FAILED") => failed(format!("the service failed: {}", explanation(&service.error_message))),
        Some("DELETING") => service_is_leaving(),
        _ if changes_port_mapping(view.spec, service) => failed("portMappingEnabled cannot change".to_owned()),
        // Atlas waits for the user when a service has no endpoint yet.
        Some("AVAILABLE" | "WAITING_FOR_USER") => {
            steps.splice(..0, set_remote_regions(view, service));
            return Plan { steps, outcome };
        }
        _ => initializing(),
    };
    Plan { steps: foreseen(steps), outcome: unusable }
}

pub fn plan_deletion(view: &View<PrivateEndpoint>, state: &State) -> Plan<Action> {
    let Some(service) = &state.service else { return Outcome::Ready.into() };
    let why = "its object is being deleted";
    let is_shared = service.endpoint_ids().any(|id| !state.endpoints.contains_key(id));
    let delete_service = (!is_shared).then(|| Step::new(Verb::Delete, service_name(view.spec), why));
    if !state.endpoints.is_empty() {
        let staying = state.endpoints.iter().filter(|(_, endpoint)| !endpoint.is_leaving());
        let steps = staying.map(|(id, _)| delete_endpoint(id, why)).chain(delete_service).collect();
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

fn plan_endpoints(view: &View<PrivateEndpoint>, state: &State) -> Plan<Action> {
    let configured = configured(view.spec);
    let (wanted, names) = (configured.as_deref().unwrap_or_default(), configured_names(view.spec));
    let was_dropped = |id: &String| {
        configured.is_some() && !names.contains(id) && view.history.had(|spec| configured_names(spec).contains(id))
    };
    let dropped: Vec<_> = state.endpoints.iter().filter(|(id, _)| was_dropped(id)).collect();
    let missing = wanted.iter().filter(|endpoint| !state.endpoints.contains_key(endpoint.name()));
    let mut steps: Vec<_> = missing.map(|endpoint| create_endpoint(endpoint).repairing(view.is_unedited())).collect();
    let staying = dropped.iter().filter(|(_, endpoint)| !endpoint.is_leaving());
    steps.extend(staying.map(|(id, _)| delete_endpoint(id, "it was removed from the spec")));

    let present = || wanted.iter().map(|new| (new, state.endpoints.get(new.name())));
    let is_available = |endpoint: &Endpoint| endpoint.state() == Some("AVAILABLE") && !endpoint.is_leaving();
    let pending = present().find(|(_, endpoint)| !endpoint.is_some_and(is_available)).map(|(new, _)| new.name());
    let outcome = if let Some(problem) = present().find_map(|(new, endpoint)| trouble(new, endpoint?)) {
        Outcome::retry(Reason::PrivateEndpointFailedToConfigure, problem)
    } else if let Some(id) = pending.or(dropped.first().map(|(id, _)| id.as_str())) {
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
    let differs = |wanted| wanted != service.port_mapping_enabled.unwrap_or_default();
    spec.provider == Cloud::Gcp && spec.port_mapping_enabled.is_some_and(differs)
}

fn set_remote_regions(view: &View<PrivateEndpoint>, service: &Service) -> Option<Step<Action>> {
    let spec = view.spec;
    let wanted =
        view.history.owned(spec, |spec| spec.supported_regions.clone()).filter(|_| spec.provider == Cloud::Aws)?;
    let remote = |regions: &[String]| -> BTreeSet<_> {
        regions.iter().filter(|region| !same_region(region, &spec.region)).map(|region| region_key(region)).collect()
    };
    let (from, to) = (remote(&service.supported_remote_regions), remote(&wanted));
    let change =
        Change::new("supportedRemoteRegions", Shown::of(&service.supported_remote_regions), Shown::of(&wanted));
    let step = Step::new(Verb::Update, service_name(spec), "its regions differ").changing([change]);
    (from != to).then(|| {
        step.losing_if((!from.is_subset(&to)).then(|| "a region loses access to the service".to_owned()))
            .by(Action::SetRemoteRegions(wanted))
    })
}

fn create_service(spec: &PrivateEndpointSpec) -> Step<Action> {
    let service = NewService {
        provider_name: spec.provider,
        region: spec.region.clone(),
        supported_remote_regions: spec
            .supported_regions
            .clone()
            .filter(|_| spec.provider == Cloud::Aws)
            .unwrap_or_default(),
        port_mapping_enabled: spec.port_mapping_enabled.filter(|_| spec.provider == Cloud::Gcp),
    };
    let step = Step::new(Verb::Create, service_name(spec), "the project has none in that region");
    step.changing(Change::between("", &Value::Null, &json!(service))).by(Action::CreateService(service))
}

fn create_endpoint(endpoint: &NewEndpoint) -> Step<Action> {
    let step = Step::new(Verb::Create, format!("Atlas private endpoint {}", endpoint.name()), "the service lacks it");
    step.changing(Change::between("", &Value::Null, &json!(endpoint))).by(Action::CreateEndpoint(endpoint.clone()))
}

fn delete_endpoint(id: &str, why: &str) -> Step<Action> {
    Step::new(Verb::Delete, format!("Atlas private endpoint {id}"), why).by(Action::DeleteEndpoint(id.to_owned()))
}

fn service_name(spec: &PrivateEndpointSpec) -> String {
    format!("Atlas endpoint service in {} {}", spec.provider.as_str(), spec.region)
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
