//! Atlas adds a private connection string to a cluster some time after the endpoint becomes available, and says
//! nothing when it does. So deployments and users keep looking for a while.

use std::collections::BTreeSet;

use hawser_engine::{ClusterError, Reader};
use jiff::{SignedDuration, Timestamp};

use super::{ENDPOINT_CONDITION, same_region};
use crate::PrivateEndpoints;
use crate::api::{AtlasPrivateEndpoint, Cloud, EndpointStatus};
use crate::client::clusters::{Cluster, Region};
use crate::lifecycle::{claims, is_true_since};

/// A cluster in several regions gets no string until each has an endpoint, which may be never.
const PATIENCE: SignedDuration = SignedDuration::from_mins(15);

/// The project's endpoints that have just become available.
#[derive(Default)]
pub struct NewEndpoints(Vec<AtlasPrivateEndpoint>);

impl NewEndpoints {
    /// Any change to the project's AtlasPrivateEndpoints then wakes the reader's object.
    pub async fn read(reader: &Reader, project_keys: &[String], now: Timestamp) -> Result<Self, ClusterError> {
        let mut objects = Vec::new();
        for key in project_keys {
            objects.extend(claims::objects::<PrivateEndpoints>(reader, key).await?);
        }
        Ok(Self::among(objects, now))
    }

    pub(super) fn among(mut objects: Vec<AtlasPrivateEndpoint>, now: Timestamp) -> Self {
        objects.retain(|object| {
            let since = object.status.as_ref().and_then(|status| is_true_since(&status.conditions, ENDPOINT_CONDITION));
            since.is_some_and(|since| now.duration_since(since) < PATIENCE)
        });
        Self(objects)
    }

    pub fn have_yet_to_reach(&self, cluster: &Cluster) -> bool {
        let routes = cluster.connection_strings.iter().flat_map(|strings| &strings.private_endpoint);
        let routed: Vec<_> = routes.flat_map(|route| &route.endpoints).map(|hop| &hop.endpoint_id).collect();
        let is_spread = cluster.regions().map(Region::place).collect::<BTreeSet<_>>().len() > 1;
        self.0.iter().any(|AtlasPrivateEndpoint { spec, status, .. }| {
            // Only on AWS are a region's two names alike.
            let is_near = |(provider, region): (&str, &str)| {
                provider == spec.provider.as_str() && (spec.provider != Cloud::Aws || same_region(region, &spec.region))
            };
            let mut endpoints = status.iter().flat_map(|status| &status.endpoints);
            let is_routed = |endpoint: &EndpointStatus| routed.contains(&&endpoint.id);
            // A cluster in several regions is reached through one endpoint in each, however many there are.
            let has_arrived = if is_spread { endpoints.any(is_routed) } else { endpoints.all(is_routed) };
            cluster.regions().any(|region| is_near(region.place())) && !has_arrived
        })
    }
}
