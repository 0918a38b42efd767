//! The search nodes of a dedicated cluster, which the API calls its search deployment.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{EMPTY_WHEN_ABSENT, version};
use crate::{
    api::{
        Cluster,
        common::{Cloud, distinct},
    },
    call::{Call, Reply},
    clock::{Due, Tick},
    error::{Refusal, Result, check, require},
    ids,
};

const SIZES: &str = "\
    S10_HIGHCPU S20_HIGHCPU_NVME S30_HIGHCPU_NVME S40_HIGHCPU_NVME S50_HIGHCPU_NVME S60_HIGHCPU_NVME S70_HIGHCPU_NVME \
    S80_HIGHCPU_NVME S30_LOWCPU_NVME S40_LOWCPU_NVME S50_LOWCPU_NVME S60_LOWCPU_NVME S70_LOWCPU_NVME S80_LOWCPU_NVME \
    S90_LOWCPU_NVME S100_LOWCPU_NVME S110_LOWCPU_NVME S120_LOWCPU_NVME S130_LOWCPU_NVME S135_LOWCPU_NVME \
    S140_LOWCPU_NVME S40_STORAGE_NVME S50_STORAGE_NVME S60_STORAGE_NVME S80_STORAGE_NVME S90_STORAGE_NVME";

#[derive(Clone)]
pub struct Nodes {
    id: String,
    specs: Vec<Spec>,
    timer: Option<Due>,
    deleting: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Draft {
    specs: Vec<Spec>,
    default_node_count: Option<u32>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Spec {
    instance_size: String,
    node_count: Option<u32>,
    cloud_provider: Option<Cloud>,
    region_name: Option<String>,
}

impl Spec {
    /// A spec that names no region is for all of them.
    fn is_for(&self, (cloud, region): (Cloud, &str)) -> bool {
        self.cloud_provider.is_none_or(|own| own == cloud) && self.region_name.as_ref().is_none_or(|own| own == region)
    }
}

/// `all` has the project's search nodes, by the name of their cluster.
pub fn serve(
    all: &mut BTreeMap<String, Nodes>,
    call: &Call,
    project: &str,
    name: &str,
    cluster: &Cluster,
) -> Result<Reply> {
    if call.request.is_write() {
        cluster.require_running()?;
    }
    match (call.request.method.as_str(), all.get_mut(name)) {
        ("GET", Some(nodes)) => Reply::ok(nodes.view(project, cluster)),
        ("GET", None) if version(call.request, &["deployment"]) == EMPTY_WHEN_ABSENT => Reply::ok(json!({})),
        ("POST", None) => {
            let specs = read_specs(call, cluster)?;
            let nodes = Nodes { id: ids::object_id(), specs, timer: Some(call.due), deleting: false };
            let view = nodes.view(project, cluster);
            all.insert(name.into(), nodes);
            Reply::created(view)
        }
        ("POST", Some(_)) => {
            let detail = format!("Cluster {name} already has search nodes.");
            Err(Refusal::new(400, "ATLAS_SEARCH_DEPLOYMENT_ALREADY_EXISTS", detail))
        }
        ("PATCH", Some(nodes)) if !nodes.deleting => {
            nodes.specs = read_specs(call, cluster)?;
            // Recorded: the answer has the new specs and still says IDLE. Only the next read says UPDATING.
            let view = nodes.view(project, cluster);
            nodes.timer = Some(call.due);
            Reply::ok(view)
        }
        ("DELETE", Some(nodes)) if !nodes.deleting => {
            (nodes.deleting, nodes.timer) = (true, Some(call.due));
            Reply::empty(204)
        }
        ("GET" | "PATCH" | "DELETE", _) => {
            let detail = format!("Cluster {name} has no search nodes, or they are being deleted.");
            Err(Refusal::new(400, "ATLAS_SEARCH_DEPLOYMENT_DOES_NOT_EXIST", detail))
        }
        _ => Err(Refusal::no_resource(&call.request.path)),
    }
}

fn read_specs(call: &Call, cluster: &Cluster) -> Result<Vec<Spec>> {
    let Draft { mut specs, default_node_count } = call.body()?;
    let code = "ATLAS_SEARCH_DEPLOYMENT_INVALID_ATTRIBUTE";
    require(!cluster.is_free(), code, "Only a dedicated cluster can have search nodes.")?;
    check(!specs.is_empty(), "specs", "it needs an entry")?;
    let regions: Option<Vec<_>> = specs.iter().map(|it| Some((it.cloud_provider, it.region_name.as_ref()?))).collect();
    check(specs.len() == 1 || regions.is_some_and(distinct), "specs", "several entries each name their own region")?;
    for spec in &mut specs {
        let detail = format!("No search node size {} exists.", spec.instance_size);
        require(SIZES.split(' ').any(|size| size == spec.instance_size), "INVALID_ENUM_VALUE", &detail)?;
        spec.node_count = spec.node_count.or(default_node_count);
        let count = spec.node_count.ok_or_else(|| Refusal::missing("nodeCount"))?;
        check((2..=32).contains(&count), "nodeCount", "a region has 2 to 32 search nodes")?;
        check(cluster.places().any(|place| spec.is_for(place)), "regionName", "the cluster has no nodes there")?;
    }
    Ok(specs)
}

impl Nodes {
    /// Returns whether the nodes still exist.
    pub fn settle(&mut self, tick: Tick) -> bool {
        tick.take(&mut self.timer).is_none() || !self.deleting
    }

    fn view(&self, project: &str, cluster: &Cluster) -> Value {
        let hardware = |spec: &Spec| json!({"instanceSize": spec.instance_size, "nodeCount": spec.node_count});
        let mut seen = HashSet::new();
        let effective = cluster.places().filter(|place| seen.insert(*place)).filter_map(|(cloud, region)| {
            let mut shown = hardware(self.specs.iter().find(|spec| spec.is_for((cloud, region)))?);
            shown["cloudProvider"] = json!(cloud);
            shown["regionName"] = json!(region);
            Some(shown)
        });
        let state = match self.timer {
            Some(_) => "UPDATING",
            None if cluster.settings.paused => "PAUSED",
            None => "IDLE",
        };
        json!({
            "id": self.id,
            "groupId": project,
            "stateName": state,
            "encryptionAtRestProvider": "NONE",
            "specs": self.specs.iter().map(hardware).collect::<Vec<_>>(),
            "effectiveSpecs": effective.collect::<Vec<_>>(),
        })
    }
}
