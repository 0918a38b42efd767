//! Which cluster a spec describes, and of which tier. Atlas has turned serverless instances, M2 and M5 into Flex clusters.

use super::Deployment;
use crate::api::{Cloud, ClusterSpec, DeploymentSpec, Provider, RegionConfig, Tag};
use crate::client::clusters::{SharedPlace, Tier};
use crate::lifecycle::{Decoded, Managed};

pub enum Target<'a> {
    Flex(SharedPlace),
    Free(&'a ClusterSpec, SharedPlace),
    Dedicated(&'a ClusterSpec),
}

impl<'a> Target<'a> {
    pub fn of(spec: &'a DeploymentSpec) -> Option<Self> {
        let place = |cloud: Option<Cloud>, region: Option<&String>| SharedPlace {
            backing_provider_name: cloud.map(|cloud| cloud.as_str().to_owned()),
            region_name: region.cloned(),
        };
        if let Some(flex) = spec.flex_spec.as_ref().map(|flex| &flex.provider_settings) {
            return Some(Self::Flex(place(Some(flex.backing_provider_name), Some(&flex.region_name))));
        }
        if let Some(old) = spec.serverless_spec.as_ref().map(|serverless| &serverless.provider_settings) {
            return Some(Self::Flex(place(old.backing_provider_name, old.region_name.as_ref())));
        }
        let cluster = spec.deployment_spec.as_ref()?;
        let Some(tenant) = regions(cluster).find(|region| region.provider_name == Some(Provider::Tenant)) else {
            return Some(Self::Dedicated(cluster));
        };
        let place = place(tenant.backing_provider_name, tenant.region_name.as_ref());
        let is_flex = matches!(tenant.electable_size(), Some("M2" | "M5"));
        Some(if is_flex { Self::Flex(place) } else { Self::Free(cluster, place) })
    }

    pub fn tier(&self) -> Tier {
        match self {
            Self::Flex(_) => Tier::Flex,
            Self::Free(..) => Tier::Free,
            Self::Dedicated(_) => Tier::Dedicated,
        }
    }
}

pub fn regions(cluster: &ClusterSpec) -> impl Iterator<Item = &RegionConfig> + Clone {
    cluster.replication_specs.iter().flat_map(|shard| &shard.region_configs)
}

/// The name, tags and termination protection of each form that is set.
pub fn forms(spec: &DeploymentSpec) -> impl Iterator<Item = (&str, &Option<Vec<Tag>>, bool)> {
    let cluster = (spec.deployment_spec.iter())
        .map(|it| (it.name.as_deref().unwrap_or_default(), &it.tags, it.termination_protection_enabled));
    let flex = spec.flex_spec.iter().map(|it| (it.name.as_str(), &it.tags, it.termination_protection_enabled));
    let serverless =
        spec.serverless_spec.iter().map(|it| (it.name.as_str(), &it.tags, it.termination_protection_enabled));
    cluster.chain(flex).chain(serverless)
}

pub fn cluster_name(spec: &DeploymentSpec) -> Option<&str> {
    forms(spec).map(|(name, ..)| name).find(|name| !name.is_empty())
}

pub fn resource(cluster_name: &str) -> String {
    format!("Atlas cluster {cluster_name}")
}

pub fn tags(spec: &DeploymentSpec) -> Option<Vec<Tag>> {
    forms(spec).find_map(|(_, tags, _)| tags.clone())
}

pub fn is_protected(spec: &DeploymentSpec) -> bool {
    forms(spec).any(|(.., is_protected)| is_protected)
}

/// The name that has been used in Atlas, whatever the spec says now.
pub fn name_in_atlas<'a>(view: &'a Decoded<Deployment>) -> Option<&'a str> {
    view.history.all().chain([view.spec]).find_map(cluster_name)
}

/// The cluster that goes with this object. A renamed copy of an object has its annotations and not its status, and
/// must not take the original's cluster along.
pub fn name_to_delete<'a>(view: &'a Decoded<Deployment>) -> Option<&'a str> {
    name_in_atlas(view).filter(|name| cluster_name(view.spec) == Some(name) || view.status().state_name.is_some())
}

/// Whether the spec names another project than the latest one that was applied or tried.
pub fn has_changed_project(view: &Decoded<Deployment>) -> bool {
    let project = |spec| Deployment::project_refs(spec, view.namespace()).project_key();
    view.history.all().next_back().is_some_and(|latest| project(latest) != project(view.spec))
}

/// Whether the object has a cluster in a project that it named before. A refused creation has left none.
pub fn has_cluster_elsewhere(view: &Decoded<Deployment>) -> bool {
    let has_existed = view.history.applied.is_some() || view.status().state_name.is_some();
    has_existed && has_changed_project(view)
}
