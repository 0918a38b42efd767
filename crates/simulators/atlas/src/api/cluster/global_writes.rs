//! The zone mappings and managed namespaces of a global cluster.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_with::skip_serializing_none;

use super::{Cluster, settings::ClusterType, shard::Shard};
use crate::{
    call::{Call, Reply, merged},
    error::{Refusal, Result, check, require},
};

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GlobalWrites {
    /// From location to the zone's id, though a request names the zone.
    custom_zone_mapping: BTreeMap<String, String>,
    managed_namespaces: Vec<Namespace>,
}

#[skip_serializing_none]
#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Namespace {
    db: String,
    collection: String,
    custom_shard_key: String,
    #[serde(default)]
    is_custom_shard_key_hashed: bool,
    #[serde(default)]
    is_shard_key_unique: bool,
    num_initial_chunks: Option<u32>,
    #[serde(default)]
    presplit_hashed_zones: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Mappings {
    custom_zone_mappings: Vec<Mapping>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Mapping {
    location: String,
    zone: String,
}

impl GlobalWrites {
    pub fn forget_lost_zones(&mut self, shards: &[Shard]) {
        self.custom_zone_mapping.retain(|_, zone| shards.iter().any(|shard| shard.zone_id == *zone));
    }

    fn position(&self, db: &str, collection: &str) -> Option<usize> {
        self.managed_namespaces.iter().position(|namespace| namespace.db == db && namespace.collection == collection)
    }
}

fn require_global(cluster: &Cluster) -> Result<()> {
    let global = cluster.settings.cluster_type == ClusterType::Geosharded;
    require(global, "CLUSTER_NOT_GEOSHARDED", "Only a global cluster has zone mappings and managed namespaces.")?;
    cluster.require_running()
}

pub fn get(cluster: &Cluster) -> Result<Reply> {
    let self_managed = cluster.settings.global_cluster_self_managed_sharding;
    Reply::ok(merged(&cluster.global_writes, json!({"selfManagedSharding": self_managed})))
}

pub fn map_zones(cluster: &mut Cluster, call: &Call) -> Result<Reply> {
    require_global(cluster)?;
    let resolve = |Mapping { location, zone }| {
        let shard = cluster.shards.iter().find(|shard| shard.zone_name == zone);
        let shard = shard.ok_or_else(|| Refusal::invalid("zone", &format!("the cluster has no zone named {zone}")))?;
        Ok((location, shard.zone_id.clone()))
    };
    let mappings =
        call.body::<Mappings>()?.custom_zone_mappings.into_iter().map(resolve).collect::<Result<Vec<_>>>()?;
    cluster.global_writes.custom_zone_mapping.extend(mappings);
    get(cluster)
}

pub fn unmap_zones(cluster: &mut Cluster) -> Result<Reply> {
    require_global(cluster)?;
    cluster.global_writes.custom_zone_mapping.clear();
    get(cluster)
}

pub fn add_namespace(cluster: &mut Cluster, call: &Call) -> Result<Reply> {
    require_global(cluster)?;
    let namespace: Namespace = call.body()?;
    check(!namespace.custom_shard_key.is_empty(), "customShardKey", "it is empty")?;
    let new = cluster.global_writes.position(&namespace.db, &namespace.collection).is_none();
    require(new, "DUPLICATE_MANAGED_NAMESPACE", "The namespace is already managed.")?;
    cluster.global_writes.managed_namespaces.push(namespace);
    get(cluster)
}

pub fn remove_namespace(cluster: &mut Cluster, call: &Call) -> Result<Reply> {
    require_global(cluster)?;
    let parameter = |name| call.request.parameter(name).ok_or_else(|| Refusal::missing(name));
    if let Some(position) = cluster.global_writes.position(parameter("db")?, parameter("collection")?) {
        cluster.global_writes.managed_namespaces.remove(position);
    }
    get(cluster)
}
