//! Objects that a takeover or an apply would leave with no operator.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use hawser_engine::{Address, ClusterError, Controller, Reader, TypeRef, WriteEffect};
use kube::Client;
use kube::api::PartialObjectMeta;
use kube::discovery::verbs;

use super::report::ObjectPlan;
use crate::families;
use crate::resource::Resource;
use crate::scope::Scope;

/// Looks for live objects in the retired groups.
pub async fn find(scope: &Scope, reader: &Reader) -> Result<Vec<Resource>> {
    let is_served = |group: &str, kind: &str| {
        scope.controllers.iter().any(|it| it.definition.is(group, kind))
            || scope.definitions.iter().any(|it| it.is(group, kind) && it.logic.is_none())
    };
    let (namespace, labels) = reader.shard();
    let mut unserved = Vec::new();
    for group in retired_groups(&scope.controllers) {
        for kind in kinds_of(&scope.client, group).await?.into_iter().filter(|kind| !is_served(group, kind)) {
            let type_ = TypeRef::preferred(group, &kind);
            let listed = reader.list_once::<PartialObjectMeta>(&type_, namespace, labels).await;
            for object in listed.with_context(|| format!("cannot list {type_}"))?.into_option().unwrap_or_default() {
                let (namespace, name) = (object.metadata.namespace, object.metadata.name.unwrap_or_default());
                unserved.push(Resource { group: group.clone(), kind: kind.clone(), namespace, name });
            }
        }
    }
    Ok(unserved)
}

/// Adds the manifests, and the targets of Objects, that are of a retired group and of a kind that hawser lacks.
pub fn add_written(unserved: &mut Vec<Resource>, manifests: &[Address], plans: &[ObjectPlan], scope: &Scope) {
    let groups = retired_groups(&scope.controllers);
    let writes = plans.iter().flat_map(|plan| &plan.steps).filter_map(|step| step.resource_write.as_deref());
    let targets = writes.filter(|write| write.effect != WriteEffect::Deleted).map(|write| &write.address);
    for resource in manifests.iter().chain(targets).map(Resource::from) {
        let is_known = scope.definitions.iter().any(|it| it.is(&resource.group, &resource.kind));
        if groups.contains(&resource.group) && !is_known && !unserved.contains(&resource) {
            unserved.push(resource);
        }
    }
}

/// The API groups of the operators that the chosen controllers retire.
fn retired_groups(controllers: &[Controller]) -> BTreeSet<&String> {
    let retired = families::retired_groups();
    controllers.iter().map(|it| &it.definition.group).filter(|group| retired.contains(*group)).collect()
}

async fn kinds_of(client: &Client, group: &str) -> Result<BTreeSet<String>> {
    let found = match kube::discovery::group(client, group).await {
        Ok(found) => found.resources_by_stability(),
        Err(kube::Error::Discovery(kube::error::DiscoveryError::MissingApiGroup(_))) => Vec::new(),
        Err(error) => return Err(ClusterError::from(error)).with_context(|| format!("cannot discover {group}")),
    };
    let listable = found.into_iter().filter(|(_, abilities)| abilities.supports_operation(verbs::LIST));
    Ok(listable.map(|(resource, _)| resource.kind).collect())
}
