//! Other templates that count one of this template's VpcEndpoints as their own, as after a rename or a move.

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::{Address, Reader, Stake, has_finalizer};
use kube::ResourceExt;
use serde::Deserialize;
use serde_json::Value;

use super::{Child, FINALIZER, Fleet, Templates, selector};
use crate::api::VpcEndpointTemplate;
use crate::openshift::ControlPlane;
use crate::problem::Result;
use crate::settings::Settings;

pub struct Rival {
    pub template: Address,
    /// Whether the VpcEndpoint is the rival's to change. Either way, this template's deletion spares it.
    pub is_owner: bool,
}

/// A selector requires one of its template's labels, so templates that select the same VpcEndpoint both have a stake
/// in one of its label keys.
pub fn stakes(template: &VpcEndpointTemplate) -> Vec<Stake> {
    let keys = template.spec.template.metadata.labels.keys();
    keys.map(|key| Stake::new(labelled(key), is_at_work(template))).collect()
}

fn labelled(key: &str) -> String {
    format!("the VpcEndpoints with the label {key}")
}

pub fn is_at_work(template: &VpcEndpointTemplate) -> bool {
    has_finalizer(&template.metadata, FINALIZER)
}

/// By namespace, the rival with the best right to this template's VpcEndpoint there.
pub async fn read(
    settings: &Settings,
    reader: &Reader,
    template: &VpcEndpointTemplate,
    fleet: &Fleet,
    planes: Option<Vec<ControlPlane>>,
) -> Result<BTreeMap<String, Rival>> {
    let labels = fleet.children.values().flatten().filter_map(|child| child.metadata.labels.as_ref());
    let keys: BTreeSet<_> = labels.chain([&template.spec.template.metadata.labels]).flat_map(BTreeMap::keys).collect();
    let spellings: Vec<_> = keys.into_iter().map(|key| labelled(key)).collect();
    let mut rivals = BTreeMap::<String, Rival>::new();
    for address in reader.ownership::<Templates>(template, &spellings).await?.heirs {
        let Some(other) = obeyed(settings, reader, &address).await? else { continue };
        let Ok(selector) = selector(&other) else { continue };
        let theirs = Fleet::read(reader, planes.clone(), &selector).await?;
        for namespace in fleet.children.keys() {
            let Some(child) = fleet.own_child(template, namespace) else { continue };
            if theirs.own_child(&other, namespace).is_none_or(|it| it.address() != child.address()) {
                continue;
            }
            let is_owner = rank(&other, child) < rank(template, child);
            if rivals.get(namespace).is_none_or(|known| is_owner && !known.is_owner) {
                rivals.insert(namespace.clone(), Rival { template: address.clone(), is_owner });
            }
        }
    }
    Ok(rivals)
}

/// The template, unless hawser does not obey it in its namespace or cannot decode it.
async fn obeyed(settings: &Settings, reader: &Reader, address: &Address) -> Result<Option<VpcEndpointTemplate>> {
    if !address.namespace.as_ref().is_some_and(|it| settings.vpc_endpoint_template_namespaces.contains(it)) {
        return Ok(None);
    }
    let stored = reader.get::<Value>(address).await?.into_option();
    Ok(stored.and_then(|stored| VpcEndpointTemplate::deserialize(stored).ok()))
}

/// The lowest owns: the template that the VpcEndpoint is named after, then one that is at work, then the oldest.
fn rank(template: &VpcEndpointTemplate, child: &Child) -> impl Ord + use<> {
    let created = template.creation_timestamp();
    let is_named_otherwise = template.metadata.name != child.metadata.name;
    (is_named_otherwise, !is_at_work(template), created.is_none(), created, template.namespace(), template.name_any())
}
