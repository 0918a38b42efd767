//! The endpoints that a spec lists, and what Atlas will probably refuse.

use hawser_engine::Invalid;

use super::region;
use crate::api::{Cloud, GcpEndpointGroup, PrivateEndpointSpec};
use crate::client::private_link::{ForwardingRule, NewEndpoint};

pub fn is_port_mapped(spec: &PrivateEndpointSpec) -> bool {
    spec.provider == Cloud::Gcp && spec.port_mapping_enabled == Some(true)
}

/// The field that lists the endpoints of the spec's cloud.
pub fn list_field(spec: &PrivateEndpointSpec) -> &'static str {
    match spec.provider {
        Cloud::Aws => "spec.awsConfiguration",
        Cloud::Azure => "spec.azureConfiguration",
        Cloud::Gcp => "spec.gcpConfiguration",
    }
}

/// The endpoints for the spec's cloud; `None` when the list is absent, and so not managed.
pub fn endpoints(spec: &PrivateEndpointSpec, is_port_mapped: bool) -> Option<Vec<NewEndpoint>> {
    let with_id = |id: &String| NewEndpoint { id: Some(id.clone()), ..NewEndpoint::default() };
    Some(match spec.provider {
        Cloud::Aws => spec.aws_configuration.as_ref()?.iter().map(|endpoint| with_id(&endpoint.id)).collect(),
        Cloud::Azure => (spec.azure_configuration.as_ref()?.iter())
            .map(|endpoint| NewEndpoint { ip_address: Some(endpoint.ip_address.clone()), ..with_id(&endpoint.id) })
            .collect(),
        Cloud::Gcp => spec.gcp_configuration.as_ref()?.iter().map(|it| group(it, is_port_mapped)).collect(),
    })
}

pub fn endpoint_names(spec: &PrivateEndpointSpec, is_port_mapped: bool) -> Vec<String> {
    endpoints(spec, is_port_mapped).iter().flatten().map(|endpoint| endpoint.name().to_owned()).collect()
}

/// A port-mapped service ignores the group's name, and lists the endpoint under that of its one forwarding rule.
fn group(group: &GcpEndpointGroup, is_port_mapped: bool) -> NewEndpoint {
    let name = match group.endpoints.first() {
        Some(rule) if is_port_mapped => &rule.name,
        _ => &group.group_name,
    };
    let rules = group.endpoints.iter().map(|rule| ForwardingRule {
        endpoint_name: Some(rule.name.clone()),
        ip_address: Some(rule.ip_address.clone()),
        status: None,
    });
    NewEndpoint {
        endpoint_group_name: Some(name.clone()),
        gcp_project_id: Some(group.project_id.clone()),
        endpoints: rules.collect(),
        ..NewEndpoint::default()
    }
}

pub fn doubts(spec: &PrivateEndpointSpec) -> Vec<Invalid> {
    let mut doubts = Vec::new();
    let mut check_region = |path: String, name: &str| doubts.extend(region::doubt(spec.provider, path, name));
    check_region("spec.region".to_owned(), &spec.region);
    if spec.provider == Cloud::Aws {
        for (index, name) in spec.supported_regions.iter().flatten().enumerate() {
            check_region(format!("spec.supportedRegions[{index}]"), name);
        }
    }
    for (index, endpoint) in endpoints(spec, false).iter().flatten().enumerate() {
        let (field, problem) = match spec.provider {
            Cloud::Aws if !endpoint.name().starts_with("vpce-") => ("id", "a VPC endpoint's id starts with vpce-"),
            Cloud::Azure if !endpoint.name().starts_with("/subscriptions/") => {
                ("id", "a resource id starts with /subscriptions/")
            }
            Cloud::Gcp if is_port_mapped(spec) && endpoint.endpoints.len() != 1 => {
                ("endpoints", "a port-mapped service takes exactly one forwarding rule")
            }
            _ => continue,
        };
        doubts.push(Invalid::new(format!("{}[{index}].{field}", list_field(spec)), problem));
    }
    doubts
}
