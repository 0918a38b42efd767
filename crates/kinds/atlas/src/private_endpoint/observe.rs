//! Finds an object's service, its endpoints there, and the objects that it shares the service with.

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::{Address, ClusterError, Reader};

use super::{PrivateEndpoint, State, inline, region, resource, spec};
use crate::api::{AtlasPrivateEndpoint, PrivateEndpointSpec};
use crate::client::private_link::{Endpoint, Service};
use crate::client::{self, Api};
use crate::lifecycle::claims::{self, Projects};
use crate::lifecycle::{Decoded, Managed, ownership};
use crate::sharing::{self, Sharer};

/// The other objects that have the service's id, or whose specs lead to it. A project that lists the service counts as
/// one, and gives way.
pub async fn sharers(
    view: &Decoded<'_, PrivateEndpoint>,
    state: &State,
    api: &Api,
    reader: &Reader,
) -> Result<Vec<Sharer<AtlasPrivateEndpoint>>, ClusterError> {
    let Some(service) = &state.service else { return Ok(Vec::new()) };
    let spec = placed(view);
    let own = resource(spec, service.is_port_mapped());
    // An object that has left out portMappingEnabled still has its port-mapped service.
    let spellings = BTreeSet::from([own.clone(), resource(spec, false)]);
    let mut sharers: Vec<Sharer<AtlasPrivateEndpoint>> = Vec::new();
    for spelling in &spellings {
        let ownership = ownership::of(view, spelling, api.project_id(), reader).await?;
        sharers.extend(sharing::read(view, ownership, reader).await?);
    }
    let projects = claims::specs::<Projects>(reader, &claims::stands_for(api.project_id())).await?;
    for project in projects.iter().filter(|project| project.metadata.deletion_timestamp.is_none()) {
        let sharer = |object| Sharer { address: Address::of(project), object, has_precedence: false };
        sharers.extend(inline::as_objects(project).into_iter().map(sharer));
    }
    sharers.retain(|Sharer { object, .. }| {
        let id = object.status.as_ref().and_then(|status| status.service_id.as_ref());
        id == Some(&service.id) || PrivateEndpoint::resource(&object.spec).as_ref() == Some(&own)
    });
    Ok(sharers)
}

/// The spec that says where the service is. Until there is a service, a mistyped region can be corrected.
pub fn placed<'a>(view: &'a Decoded<PrivateEndpoint>) -> &'a PrivateEndpointSpec {
    if view.status().service_id.is_some() { view.history.all().next_back().unwrap_or(view.spec) } else { view.spec }
}

/// The object's service, or else the regions of the project's others.
pub async fn find_service(
    view: &Decoded<'_, PrivateEndpoint>,
    api: &Api,
) -> client::Result<Result<Service, Vec<String>>> {
    let spec = placed(view);
    if let Some(id) = view.status().service_id
        && let Some(service) = api.service(spec.provider, &id).await?
    {
        return Ok(Ok(service));
    }
    let mut services = api.services(spec.provider).await?;
    services.retain(|service| service.is_port_mapped() == spec::is_port_mapped(spec));
    let is_there =
        |it: &Service| it.region_name.as_deref().is_some_and(|name| region::same(spec.provider, name, &spec.region));
    let (mut there, others): (Vec<_>, Vec<_>) = services.into_iter().partition(is_there);
    Ok(there.pop().ok_or_else(|| others.into_iter().filter_map(|service| service.region_name).collect()))
}

/// Reads those of the service's endpoints that are an object's own.
pub async fn endpoints(
    service: &Service,
    is_own: impl Fn(&str) -> bool,
    api: &Api,
) -> client::Result<BTreeMap<String, Endpoint>> {
    let own: Vec<_> = service.endpoint_ids().filter(|id| is_own(id)).collect();
    let mut endpoints = BTreeMap::new();
    for id in own {
        // One that went between the two reads must not pass for somebody else's, which would keep the service.
        let leaving = Endpoint { delete_requested: Some(true), ..Endpoint::default() };
        endpoints.insert(id.clone(), api.endpoint(service, id).await?.unwrap_or(leaving));
    }
    Ok(endpoints)
}

/// The endpoints that the object lists or once listed.
pub fn ours(view: &Decoded<PrivateEndpoint>, service: &Service) -> BTreeSet<String> {
    let mut names = earlier_endpoints(view, service);
    names.extend(spec::endpoint_names(view.spec, service.is_port_mapped()));
    names
}

/// The endpoints of the specs that were applied or tried. The status remembers them even across `kubectl replace`.
pub fn earlier_endpoints(view: &Decoded<PrivateEndpoint>, service: &Service) -> BTreeSet<String> {
    let in_status = view.status().endpoints.into_iter().filter_map(|endpoint| endpoint.id);
    view.history.all().flat_map(|spec| spec::endpoint_names(spec, service.is_port_mapped())).chain(in_status).collect()
}
