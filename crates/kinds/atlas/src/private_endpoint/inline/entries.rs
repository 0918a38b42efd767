//! A project's `privateEndpoints`, in the form of the AtlasPrivateEndpoints that would say the same.

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::Invalid;
use serde_json::json;

use super::InlineEndpoints;
use crate::api::{
    AtlasPrivateEndpoint, AtlasProject, AwsEndpoint, AzureEndpoint, Cloud, EndpointStatus, ForwardingRuleStatus,
    GcpEndpoint, GcpEndpointGroup, InlineEndpoint, InlineEndpointStatus, PrivateEndpointSpec, PrivateEndpointStatus,
    ProjectSpec,
};
use crate::lifecycle::says_something;
use crate::parts::field::Field;
use crate::private_endpoint::{region, resource};
use crate::project::Project;

pub fn listed(spec: &ProjectSpec) -> &[InlineEndpoint] {
    <InlineEndpoints as Field<Project>>::wanted(spec).map_or(&[], Vec::as_slice)
}

/// `None` for an entry that only asks for the service.
pub fn endpoint_name(entry: &InlineEndpoint) -> Option<&String> {
    if entry.provider == Cloud::Gcp.as_str() { entry.endpoint_group_name.as_ref() } else { entry.id.as_ref() }
}

/// A service with empty lists of endpoints.
pub fn bare_service(provider: Cloud, region: &str) -> PrivateEndpointSpec {
    PrivateEndpointSpec {
        provider,
        region: region.to_owned(),
        aws_configuration: Some(Vec::new()),
        azure_configuration: Some(Vec::new()),
        gcp_configuration: Some(Vec::new()),
        ..PrivateEndpointSpec::default()
    }
}

/// One spec for each service that the entries name, by its [name](resource). None of them is port-mapped.
pub fn services(spec: &ProjectSpec) -> BTreeMap<String, PrivateEndpointSpec> {
    let (mut services, mut seen) = (BTreeMap::new(), BTreeSet::new());
    for entry in listed(spec) {
        let Some(cloud) = Cloud::named(&entry.provider) else { continue };
        let bare = bare_service(cloud, &entry.region);
        let service_name = resource(&bare, false);
        let service: &mut PrivateEndpointSpec = services.entry(service_name.clone()).or_insert(bare);
        if let Some(name) = endpoint_name(entry).filter(|name| seen.insert((service_name, *name))) {
            add_endpoint(service, name.clone(), entry);
        }
    }
    services
}

fn add_endpoint(service: &mut PrivateEndpointSpec, name: String, entry: &InlineEndpoint) {
    let text = |field: &Option<String>| field.clone().unwrap_or_default();
    match service.provider {
        Cloud::Aws => service.aws_configuration.get_or_insert_default().push(AwsEndpoint { id: name }),
        Cloud::Azure => {
            let endpoint = AzureEndpoint { id: name, ip_address: text(&entry.ip) };
            service.azure_configuration.get_or_insert_default().push(endpoint);
        }
        Cloud::Gcp => {
            let rules = entry.endpoints.iter();
            let rules =
                rules.map(|rule| GcpEndpoint { name: text(&rule.endpoint_name), ip_address: text(&rule.ip_address) });
            let group = GcpEndpointGroup {
                group_name: name,
                project_id: text(&entry.gcp_project_id),
                endpoints: rules.collect(),
            };
            service.gcp_configuration.get_or_insert_default().push(group);
        }
    }
}

/// One object for each service that the project lists, with the project's conditions and its endpoints there.
pub fn as_objects(project: &AtlasProject) -> Vec<AtlasPrivateEndpoint> {
    let status = project.status.clone().unwrap_or_default();
    let mut endpoints = BTreeMap::<_, Vec<_>>::new();
    for (service_name, endpoint) in status.private_endpoints.iter().filter_map(endpoint_status) {
        endpoints.entry(service_name).or_default().push(endpoint);
    }
    let object = |(service_name, spec): (String, PrivateEndpointSpec)| AtlasPrivateEndpoint {
        metadata: Default::default(),
        spec,
        status: Some(PrivateEndpointStatus {
            conditions: status.conditions.clone(),
            endpoints: endpoints.remove(&service_name).unwrap_or_default(),
            ..PrivateEndpointStatus::default()
        }),
    };
    services(&project.spec).into_iter().map(object).collect()
}

/// With the name of its service.
fn endpoint_status(item: &InlineEndpointStatus) -> Option<(String, EndpointStatus)> {
    let service = bare_service(Cloud::named(item.provider.as_deref()?)?, item.region.as_deref()?);
    let rules = item.endpoints.iter().map(|it| ForwardingRuleStatus { name: it.endpoint_name.clone(), status: None });
    let id = Some(item.interface_endpoint_id.clone()?);
    Some((
        resource(&service, false),
        EndpointStatus { id, gcp_forwarding_rules: rules.collect(), ..Default::default() },
    ))
}

/// The fields that describe an endpoint on a cloud.
fn endpoint_fields(cloud: Cloud) -> &'static [&'static str] {
    match cloud {
        Cloud::Aws => &["id"],
        Cloud::Azure => &["id", "ip"],
        Cloud::Gcp => &["endpointGroupName", "gcpProjectId", "endpoints"],
    }
}

fn path(index: usize, field: &str) -> String {
    format!("spec.privateEndpoints[{index}].{field}")
}

pub fn check(spec: &ProjectSpec) -> Vec<Invalid> {
    let mut faults = Vec::new();
    for (index, entry) in listed(spec).iter().enumerate() {
        let Some(cloud) = Cloud::named(&entry.provider) else {
            faults
                .push(Invalid::new(path(index, "provider"), "Atlas has endpoint services only on AWS, AZURE and GCP"));
            continue;
        };
        if entry.region.is_empty() {
            faults.push(Invalid::new(path(index, "region"), "must not be empty"));
        }
        let written = json!(entry);
        let missing = endpoint_fields(cloud).iter().filter(|field| written[**field].is_null());
        for field in missing.filter(|_| endpoint_name(entry).is_some()) {
            faults.push(Invalid::new(path(index, field), format!("is required for an endpoint on {}", entry.provider)));
        }
    }
    faults
}

pub fn doubts(spec: &ProjectSpec) -> Vec<Invalid> {
    let doubt = |(index, entry): (usize, &InlineEndpoint)| {
        region::doubt(Cloud::named(&entry.provider)?, path(index, "region"), &entry.region)
    };
    listed(spec).iter().enumerate().filter_map(doubt).collect()
}

/// The fields that describe an endpoint on another cloud than the entry's, or in an entry that names no endpoint.
pub fn without_effect(spec: &ProjectSpec) -> Vec<String> {
    let mut paths = Vec::new();
    for (index, entry) in listed(spec).iter().enumerate() {
        let Some(own) = Cloud::named(&entry.provider).map(endpoint_fields) else { continue };
        let own = if endpoint_name(entry).is_some() { own } else { &[] };
        let written = json!(entry);
        let all: BTreeSet<_> = Cloud::ALL.into_iter().flat_map(endpoint_fields).collect();
        let foreign = all.into_iter().filter(|field| !own.contains(field) && says_something(&written[**field]));
        paths.extend(foreign.map(|field| path(index, field)));
    }
    paths
}
