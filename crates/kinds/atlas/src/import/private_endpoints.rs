//! Private endpoint services, each with its endpoints.

use super::Import;
use crate::api::{
    AtlasPrivateEndpoint, AwsEndpoint, AzureEndpoint, Cloud, GcpEndpoint, GcpEndpointGroup, PrivateEndpointSpec,
};
use crate::client::private_link::{Endpoint, Service};
use crate::client::{self, Api};

pub async fn add(import: &mut Import, api: &Api) {
    for cloud in [Cloud::Aws, Cloud::Azure, Cloud::Gcp] {
        let added = add_services(import, api, cloud).await;
        import.if_read(&format!("the private endpoints on {}", cloud.as_str()), added);
    }
}

async fn add_services(import: &mut Import, api: &Api, cloud: Cloud) -> client::Result<()> {
    let mut services = api.services(cloud).await?;
    services.sort_by_key(|service| (service.region_name.clone(), service.is_port_mapped()));
    for service in services {
        let mut endpoints = Vec::new();
        for id in service.endpoint_ids() {
            let staying = api.endpoint(&service, id).await?.filter(|endpoint| !endpoint.is_leaving());
            endpoints.extend(staying.map(|endpoint| (id.clone(), endpoint)));
        }
        let place = format!("{} {}", cloud.as_str(), service.region_name.as_deref().unwrap_or(&service.id));
        match spec_of(&service, &endpoints) {
            Ok(spec) => {
                let spec = PrivateEndpointSpec { project_ref: import.project_ref(), ..spec };
                let what = if service.is_port_mapped() { format!("{place} port-mapped") } else { place };
                let name = import.add::<AtlasPrivateEndpoint>(&what, &spec);
                let note = |why| format!("The AtlasPrivateEndpoint {name} will not be Ready while {why}.");
                import.notes.extend(why_not_ready(&service, &endpoints).map(note));
            }
            Err(why) => import.cannot_express(format!("the private endpoint service in {place}, since {why}")),
        }
    }
    Ok(())
}

/// The error says why no spec can describe the service.
fn spec_of(service: &Service, endpoints: &[(String, Endpoint)]) -> Result<PrivateEndpointSpec, String> {
    if service.status.as_deref() == Some("DELETING") {
        return Err("Atlas is deleting it".to_owned());
    }
    let region = service.region_name.clone().ok_or("Atlas does not show its region")?;
    let remote: Vec<_> = service.supported_remote_regions.iter().filter(|it| **it != region).cloned().collect();
    let mut spec = PrivateEndpointSpec {
        provider: service.cloud_provider,
        region,
        supported_regions: (!remote.is_empty()).then_some(remote),
        port_mapping_enabled: service.is_port_mapped().then_some(true),
        ..PrivateEndpointSpec::default()
    };
    for (id, endpoint) in endpoints {
        let unshown = || format!("Atlas does not show the address or the project of its endpoint {id:?}");
        match service.cloud_provider {
            Cloud::Aws => spec.aws_configuration.get_or_insert_default().push(AwsEndpoint { id: id.clone() }),
            Cloud::Azure => {
                let ip_address = endpoint.ip_address.clone().ok_or_else(unshown)?;
                spec.azure_configuration.get_or_insert_default().push(AzureEndpoint { id: id.clone(), ip_address });
            }
            Cloud::Gcp => spec.gcp_configuration.get_or_insert_default().push(group(id, endpoint).ok_or_else(unshown)?),
        }
    }
    Ok(spec)
}

fn group(id: &str, endpoint: &Endpoint) -> Option<GcpEndpointGroup> {
    let rules = endpoint.endpoints.iter();
    let rules =
        rules.map(|it| Some(GcpEndpoint { name: it.endpoint_name.clone()?, ip_address: it.ip_address.clone()? }));
    let mut endpoints = rules.collect::<Option<Vec<_>>>()?;
    // A port-mapped endpoint may show as its one forwarding rule, and not as a group.
    if endpoints.is_empty() {
        endpoints.push(GcpEndpoint { name: id.to_owned(), ip_address: endpoint.ip_address.clone()? });
    }
    Some(GcpEndpointGroup { group_name: id.to_owned(), project_id: endpoint.gcp_project_id.clone()?, endpoints })
}

fn why_not_ready(service: &Service, endpoints: &[(String, Endpoint)]) -> Option<String> {
    if service.status.as_deref() == Some("FAILED") {
        return Some("its service is FAILED".to_owned());
    }
    if endpoints.is_empty() {
        return Some("its service has no endpoint".to_owned());
    }
    let (id, endpoint) = endpoints.iter().find(|(_, endpoint)| endpoint.state() != Some("AVAILABLE"))?;
    Some(format!("its endpoint {id:?} is {}", endpoint.state().unwrap_or("not available")))
}
