//! What a project's private endpoints and peers mean for its clusters' private connection strings.
//!
//! Atlas adds such a string some time after an endpoint or a peer becomes available, and says nothing when it does. So
//! deployments and users keep looking for a while.

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::{ClusterError, Condition, Reader};
use jiff::{SignedDuration, Timestamp};

use super::{ENDPOINT_CONDITION, PrivateEndpoint, inline, region, spec};
use crate::api::{
    AtlasNetworkPeering, AtlasPrivateEndpoint, AtlasProject, Cloud, EndpointStatus, PrivateEndpointSpec, PrivateRoute,
    RouteEndpoint,
};
use crate::client::clusters::{Cluster, Region};
use crate::lifecycle::{Lifecycle, claims, is_true_since};
use crate::network::PEER_CONDITION;
use crate::network::peering::Peering;

/// A cluster in several regions gets no string until each has an endpoint, which may be never.
const PATIENCE: SignedDuration = SignedDuration::from_mins(15);

/// The project's AtlasPrivateEndpoints and those that its own list stands for, and its peers. Some may have just become
/// available.
#[derive(Default)]
pub struct NewEndpoints {
    objects: Vec<AtlasPrivateEndpoint>,
    /// The names of their endpoints in lower case, by cloud and [region](region::key).
    listed: BTreeMap<(&'static str, String), BTreeSet<String>>,
    /// The clouds of the peers that have just become available.
    newly_peered: BTreeSet<Cloud>,
    now: Timestamp,
}

impl NewEndpoints {
    /// Any change to an object that has one of them then wakes the reader's object.
    pub async fn read(reader: &Reader, project_keys: &[String], now: Timestamp) -> Result<Self, ClusterError> {
        let (mut objects, mut projects, mut peerings) = (Vec::new(), Vec::new(), Vec::new());
        for key in project_keys {
            objects.extend(claims::objects::<Lifecycle<PrivateEndpoint>>(reader, key).await?);
            let access = claims::private_access_to(key);
            projects.extend(claims::objects::<claims::Projects>(reader, &access).await?);
            if reader.is_switched_on::<AtlasNetworkPeering>() {
                peerings.extend(claims::objects::<Lifecycle<Peering>>(reader, &access).await?);
            }
        }
        objects.extend(projects.iter().flat_map(inline::as_objects));
        Ok(Self::among(objects, now).with_peers(&projects, &peerings))
    }

    pub fn with_peers(mut self, projects: &[AtlasProject], peerings: &[AtlasNetworkPeering]) -> Self {
        let now = self.now;
        let is_new = |conditions: &[Condition]| has_just_become_true(conditions, PEER_CONDITION, now);
        let inline = projects.iter().flat_map(|project| &project.status).filter(|status| is_new(&status.conditions));
        let inline = inline.flat_map(|status| &status.network_peers);
        self.newly_peered.extend(inline.filter_map(|peer| Cloud::named(peer.provider_name.as_deref()?)));
        let standalone = peerings.iter().filter(|it| it.status.as_ref().is_some_and(|it| is_new(&it.conditions)));
        self.newly_peered.extend(standalone.map(|peering| peering.spec.provider));
        self
    }

    pub fn among(objects: Vec<AtlasPrivateEndpoint>, now: Timestamp) -> Self {
        let mut listed = BTreeMap::<_, BTreeSet<_>>::new();
        for object in &objects {
            let names = names_of(object).into_iter().map(|name| name.to_ascii_lowercase());
            listed.entry(place(object.spec.provider, &object.spec.region)).or_default().extend(names);
        }
        Self { objects, listed, newly_peered: BTreeSet::new(), now }
    }

    pub fn have_yet_to_reach(&self, cluster: &Cluster) -> bool {
        self.endpoints_have_yet_to_reach(cluster) || self.peers_have_yet_to_reach(cluster)
    }

    /// A peer on AWS uses the standard strings, so none is awaited there.
    fn peers_have_yet_to_reach(&self, cluster: &Cluster) -> bool {
        let has_string = cluster.connection_strings.iter().any(|it| it.private.is_some() || it.private_srv.is_some());
        let mut clouds = cluster.regions().filter_map(|region| Cloud::named(region.place().0));
        !has_string && clouds.any(|cloud| cloud != Cloud::Aws && self.newly_peered.contains(&cloud))
    }

    fn endpoints_have_yet_to_reach(&self, cluster: &Cluster) -> bool {
        let routes = cluster.connection_strings.iter().flat_map(|strings| &strings.private_endpoint);
        let hops: Vec<_> = routes.flat_map(|route| &route.endpoints).collect();
        let is_spread = cluster.regions().map(Region::place).collect::<BTreeSet<_>>().len() > 1;
        self.objects.iter().filter(|object| self.is_new(object)).any(|AtlasPrivateEndpoint { spec, status, .. }| {
            let is_near = |(provider, name): (&str, &str)| {
                provider == spec.provider.as_str()
                    && (region::same(spec.provider, name, &spec.region) || !region::is_known(spec.provider, name))
            };
            let mut endpoints = status.iter().flat_map(|status| &status.endpoints);
            let is_routed = |endpoint: &EndpointStatus| hops.iter().any(|hop| goes_through(hop, endpoint));
            // A cluster in several regions is reached through one endpoint in each, whoever's that is.
            let has_arrived = match is_spread {
                true => endpoints.any(is_routed) || hops.iter().any(|hop| is_at(hop, spec)),
                false => endpoints.all(is_routed),
            };
            cluster.regions().any(|region| is_near(region.place())) && !has_arrived
        })
    }

    /// An endpoint on this route that no object lists, although objects list others in its region.
    pub fn stray_on<'a>(&self, route: &'a PrivateRoute) -> Option<&'a str> {
        route.endpoints.iter().find_map(|hop| {
            let id = hop.endpoint_id.as_deref()?;
            let cloud = Cloud::named(hop.provider_name.as_deref()?)?;
            let listed = self.listed.get(&place(cloud, hop.region.as_deref()?))?;
            (!listed.is_empty() && !listed.contains(&id.to_ascii_lowercase())).then_some(id)
        })
    }

    fn is_new(&self, object: &AtlasPrivateEndpoint) -> bool {
        object.status.as_ref().is_some_and(|it| has_just_become_true(&it.conditions, ENDPOINT_CONDITION, self.now))
    }
}

fn has_just_become_true(conditions: &[Condition], type_: &str, now: Timestamp) -> bool {
    is_true_since(conditions, type_).is_some_and(|since| now.duration_since(since) < PATIENCE)
}

/// Every name under which a route may show one of the object's endpoints. On GCP that may be a forwarding rule's.
fn names_of(object: &AtlasPrivateEndpoint) -> Vec<String> {
    let rules = object.spec.gcp_configuration.iter().flatten().flat_map(|group| &group.endpoints);
    let in_status = object.status.iter().flat_map(|status| &status.endpoints).filter_map(|it| it.id.clone());
    spec::endpoint_names(&object.spec, false)
        .into_iter()
        .chain(rules.map(|it| it.name.clone()))
        .chain(in_status)
        .collect()
}

fn place(cloud: Cloud, region: &str) -> (&'static str, String) {
    (cloud.as_str(), region::key(cloud, region))
}

fn goes_through(hop: &RouteEndpoint, endpoint: &EndpointStatus) -> bool {
    hop.endpoint_id == endpoint.id || endpoint.gcp_forwarding_rules.iter().any(|rule| hop.endpoint_id == rule.name)
}

fn is_at(hop: &RouteEndpoint, spec: &PrivateEndpointSpec) -> bool {
    hop.provider_name.as_deref() == Some(spec.provider.as_str())
        && hop.region.as_deref().is_some_and(|name| region::same(spec.provider, name, &spec.region))
}
