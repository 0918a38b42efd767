//! What flags, OpenShift's objects and the object's own past say about the cluster.

use super::{Survey, first_set};
use crate::endpoint::wishes::ZoneWish;
use crate::model::{DnsName, ZoneId};
use crate::openshift::{self, ControlPlane, Infrastructure};
use crate::problem::{Problem, Reason};

pub struct Facts {
    pub infra_id: Result<String, Problem>,
    pub region: Result<String, Problem>,
}

/// A [`ZoneWish`] with its name looked up.
pub enum ZoneQuery {
    Id(ZoneId),
    /// Must exist in the VPC.
    Existing(DnsName),
    Named(DnsName),
}

fn missing(message: impl Into<String>) -> Problem {
    Problem::stuck(Reason::MissingClusterInfo, message)
}

/// For an object that may be on its way.
fn awaited(message: String) -> Problem {
    Problem::waiting(Reason::MissingClusterInfo, message)
}

impl Survey<'_> {
    pub async fn facts(&self) -> Result<Facts, Problem> {
        let (settings, home) = (self.settings(), self.memo.home.as_ref());
        let known_id = first_set([Some(self.status.infra_id.clone())]);
        let known_region = home.map(|home| home.access.region.clone());
        // A deletion goes by what was, and so needs none of OpenShift's objects.
        let past = |known: &Option<String>| known.clone().filter(|_| self.deleting);
        let for_control_plane = self.spec.is_for_control_plane();
        let infra_id = past(&known_id).or(settings.cluster_name.clone().filter(|_| !for_control_plane));
        let region = first_set([past(&known_region), Some(self.spec.region.clone()), settings.cluster_region.clone()]);

        let lacks_fact = region.is_none() || infra_id.is_none() && !for_control_plane;
        let cluster =
            if lacks_fact { openshift::infrastructure(self.reader).await? } else { Infrastructure::default() };
        let infra_id = match infra_id {
            Some(infra_id) => Ok(infra_id),
            None if for_control_plane => {
                let told = self.control_plane().await?.and_then(|plane| plane.infra_id());
                told.or(known_id).ok_or_else(|| self.no_control_plane("an infraID"))
            }
            None => cluster
                .name
                .or(known_id)
                .ok_or_else(|| missing("the cluster's name is not known: start hawser with --cluster-name")),
        };
        let region = first_set([region, cluster.region, settings.sdk_region.clone(), known_region])
            .ok_or_else(|| missing("the region is not known: set spec.region, or start hawser with --cluster-region"));
        Ok(Facts { infra_id, region })
    }

    /// `None` while the object that is to tell it has not.
    pub async fn service_name(&self) -> Result<Option<String>, Problem> {
        let Some(source) = self.spec.service_name_source(&self.namespace) else {
            return Ok(self.spec.literal_service_name().map(str::to_owned));
        };
        let told = openshift::endpoint_service_name(self.reader, &source).await?;
        Ok(first_set([told, Some(self.status.vpc_endpoint_service_name.clone())]))
    }

    pub async fn base_domain(&self) -> Result<Option<DnsName>, Problem> {
        match &self.settings().cluster_base_domain {
            Some(domain) => Ok(Some(domain.clone())),
            None => Ok(openshift::base_domain(self.reader, openshift::CLUSTER).await?.as_deref().map(DnsName::new)),
        }
    }

    pub async fn zone_query(&self, wish: ZoneWish<'_>) -> Result<ZoneQuery, Problem> {
        let no_base_domain = || missing("the base domain is not known: start hawser with --cluster-base-domain");
        Ok(match wish {
            ZoneWish::Id(id) => ZoneQuery::Id(id),
            ZoneWish::Named(name) => ZoneQuery::Named(name),
            ZoneWish::OfCluster => ZoneQuery::Existing(self.base_domain().await?.ok_or_else(no_base_domain)?),
            ZoneWish::NamedByDns(openshift::CLUSTER) => {
                ZoneQuery::Named(self.base_domain().await?.ok_or_else(no_base_domain)?)
            }
            ZoneWish::NamedByDns(name) => {
                let domain = openshift::base_domain(self.reader, name).await?;
                let absent = || awaited(format!("there is no DNS {name} of config.openshift.io with a baseDomain"));
                ZoneQuery::Named(DnsName::new(&domain.ok_or_else(absent)?))
            }
            ZoneWish::NamedByControlPlane => {
                let domain = self.control_plane().await?.and_then(|plane| plane.domain());
                let absent = || self.no_control_plane("a Route hostname for its APIServer");
                ZoneQuery::Named(DnsName::new(&domain.ok_or_else(absent)?))
            }
        })
    }

    async fn control_plane(&self) -> Result<Option<ControlPlane>, Problem> {
        let planes = openshift::control_planes(self.reader, Some(&self.namespace)).await?;
        Ok(planes.filter(|planes| planes.len() == 1).and_then(|mut planes| planes.pop()))
    }

    fn no_control_plane(&self, having: &str) -> Problem {
        awaited(format!("the namespace {} needs exactly one HostedControlPlane, with {having}", self.namespace))
    }
}
