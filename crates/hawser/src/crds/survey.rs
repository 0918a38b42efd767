//! Finds what would be lost if one CRD replaced another.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use hawser_engine::ClusterError;
use hawser_engine::crd::Shape;
pub use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition as Crd;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinitionVersion as Version;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams};
use kube::{Api, Client};
use serde_json::json;

use crate::resource::{Resource, address_of};
use crate::terminal::counted;

const PAGE_SIZE: u32 = 500;

/// One sentence for each reason not to go on.
pub async fn objections(client: &Client, installed: &Crd, ours: &Crd) -> Result<Vec<String>> {
    if installed.metadata.deletion_timestamp.is_some() {
        return Ok(vec!["it is being deleted".to_owned()]);
    }
    // A write through any of our versions prunes by that version's schema.
    let shapes = ours.spec.versions.iter().map(shape).collect::<Result<Vec<_>, _>>()?;
    let keeps_everything = installed.spec.preserve_unknown_fields == Some(true);
    let mut found = Vec::new();
    for name in installed.status.iter().flat_map(|status| &status.stored_versions).flatten() {
        if version(ours, name).is_none() {
            found.push(format!("objects may be stored as {name}, a version that hawser's CRD lacks"));
            continue;
        }
        // Objects are read only if the schemas leave room for a loss: that can need a webhook that is gone.
        let theirs = version(installed, name).filter(|_| !keeps_everything).map(shape).transpose()?;
        if !theirs.is_some_and(|theirs| shapes.iter().all(|ours| ours.covers(&theirs))) {
            let unread =
                |error| vec![format!("its {name} has fields that hawser's lacks, and cannot be listed: {error}")];
            found.extend(losses(client, installed, name, &shapes).await.unwrap_or_else(unread));
        }
    }
    Ok(found)
}

pub fn version<'a>(crd: &'a Crd, name: &str) -> Option<&'a Version> {
    crd.spec.versions.iter().find(|version| version.name == name)
}

fn shape(version: &Version) -> serde_json::Result<Shape> {
    let schema = version.schema.as_ref().and_then(|schema| schema.open_api_v3_schema.as_ref());
    Shape::of_root(&schema.map_or_else(|| json!({}), |schema| json!(schema)))
}

async fn losses(client: &Client, crd: &Crd, version: &str, shapes: &[Shape]) -> Result<Vec<String>, ClusterError> {
    let kind = GroupVersionKind::gvk(&crd.spec.group, version, &crd.spec.names.kind);
    let resource = ApiResource::from_gvk_with_plural(&kind, &crd.spec.names.plural);
    let objects = Api::<DynamicObject>::all_with(client.clone(), &resource);
    let mut params = ListParams::default().limit(PAGE_SIZE);
    // For each field, the first object that has it and the number of those that do.
    let mut holders = BTreeMap::<String, (Resource, usize)>::new();
    loop {
        let page = objects.list(&params).await?;
        for object in page.items.iter().map(|object| json!(object)) {
            let paths: BTreeSet<_> = shapes.iter().flat_map(|shape| shape.pruned(&object)).collect();
            for path in paths {
                holders.entry(path).or_insert_with(|| (Resource::from(&address_of(&object)), 0)).1 += 1;
            }
        }
        params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
        if params.continue_token.is_none() {
            break;
        }
    }
    let sentence =
        |(path, (first, count))| format!("{path} would be pruned from {}, such as {first}", counted(count, "object"));
    Ok(holders.into_iter().map(sentence).collect())
}
