//! What a project's status says about its `privateEndpoints`.

use hawser_engine::{Condition, Report};

use super::{ENDPOINT_REASON, InlineEndpoints, entries};
use crate::api::{Cloud, InlineEndpointStatus, InlineForwardingRuleStatus, ProjectSpec};
use crate::client::private_link::{Endpoint, ForwardingRule};
use crate::private_endpoint::{ENDPOINT_CONDITION, SERVICE_CONDITION};

/// One item for each listed endpoint that Atlas has, or for a service that has none of them.
pub fn items(spec: &ProjectSpec, inline: &InlineEndpoints) -> Vec<InlineEndpointStatus> {
    let mut items = Vec::new();
    for (name, spec) in entries::services(spec) {
        let Some(state) = inline.services.get(&name) else { continue };
        let Some(service) = state.service.clone() else { continue };
        let is_on_aws = spec.provider == Cloud::Aws;
        let bare = InlineEndpointStatus {
            provider: Some(spec.provider.as_str().to_owned()),
            region: Some(spec.region.clone()),
            service_name: service.endpoint_service_name,
            service_resource_id: is_on_aws.then(|| service.id.clone()).or(service.private_link_service_resource_id),
            service_attachment_names: service.service_attachment_names,
            id: Some(service.id),
            ..InlineEndpointStatus::default()
        };
        let item = |(id, endpoint): (&String, &Endpoint)| InlineEndpointStatus {
            interface_endpoint_id: Some(id.clone()),
            endpoints: endpoint.endpoints.iter().map(rule).collect(),
            ..bare.clone()
        };
        let names = state.names_in(&spec);
        let own: Vec<_> = names.iter().filter_map(|id| state.endpoints.get_key_value(id)).map(item).collect();
        items.extend(if own.is_empty() { vec![bare] } else { own });
    }
    items
}

fn rule(rule: &ForwardingRule) -> InlineForwardingRuleStatus {
    let text = |field: &Option<String>| Some(field.clone().unwrap_or_default());
    InlineForwardingRuleStatus {
        endpoint_name: text(&rule.endpoint_name),
        ip_address: text(&rule.ip_address),
        status: text(&rule.status),
    }
}

/// A part has one condition, and this one needs two. A problem with an endpoint moves to the second, which is otherwise
/// true once the services are ready, if the spec names an endpoint.
pub fn add_endpoint_condition(spec: &ProjectSpec, mut report: Report<()>) -> Report<()> {
    report.retired.push(ENDPOINT_CONDITION);
    let Some(of_services) = report.conditions.iter_mut().find(|it| it.type_ == SERVICE_CONDITION) else {
        return report;
    };
    let names_an_endpoint = entries::listed(spec).iter().any(|entry| entries::endpoint_name(entry).is_some());
    if of_services.reason == ENDPOINT_REASON || (of_services.is_true() && names_an_endpoint) {
        let outcome = std::mem::replace(of_services, Condition::new(SERVICE_CONDITION, true, "", ""));
        report.conditions.push(Condition { type_: ENDPOINT_CONDITION.to_owned(), ..outcome });
    }
    report
}
