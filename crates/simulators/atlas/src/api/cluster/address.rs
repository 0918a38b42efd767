//! A cluster's host names and connection strings.

use serde_json::{Value, json};

use super::life::Reach;
use crate::{
    api::{common::Cloud, private_link::Hop},
    call::merged,
    ids,
};

#[derive(Clone)]
pub struct Address {
    label: String,
    domain: String,
    replica_set: String,
}

impl Address {
    pub fn new(cluster: &str, domain: String) -> Self {
        let label = cluster.to_lowercase().chars().take(23).collect();
        Self { label, domain, replica_set: format!("atlas-{}-shard-0", ids::hex(6)) }
    }

    /// `nodes` has the number of nodes in each shard.
    pub fn public(&self, reach: Reach, nodes: &[u32], sharded: bool) -> Value {
        let Self { label, domain, .. } = self;
        let port = if sharded { 27016 } else { 27017 };
        let hosts = nodes.iter().enumerate().flat_map(|(shard, nodes)| {
            (0..*nodes).map(move |node| format!("{label}-shard-{shard:02}-{node:02}.{domain}:{port}"))
        });
        let strings = json!({
            "standard": (reach == Reach::Full).then(|| self.host_list(hosts, sharded)),
            "standardSrv": (reach != Reach::None).then(|| format!("mongodb+srv://{label}.{domain}")),
        });
        merged(json!({}), strings)
    }

    /// The strings for peered networks, whose hosts resolve to private addresses.
    pub fn peered(&self, nodes: &[u32], sharded: bool) -> Value {
        let Self { label, domain, .. } = self;
        let public = self.public(Reach::Full, nodes, sharded);
        let hosts = public["standard"].as_str().map(|it| it.replace(&format!(".{domain}"), &format!("-pri.{domain}")));
        json!({"private": hosts, "privateSrv": format!("mongodb+srv://{label}-pri.{domain}")})
    }

    /// The strings for one set of private endpoints.
    pub fn private(&self, index: usize, route: &[Hop], sharded: bool) -> Value {
        let Self { label, domain, .. } = self;
        let hosts = (1024..1027).map(|port| format!("pl-{index}-{label}.{domain}:{port}"));
        let strings = json!({
            "type": if sharded { "MONGOS" } else { "MONGOD" },
            "endpoints": route,
            "connectionString": self.host_list(hosts, sharded),
            "srvConnectionString": format!("mongodb+srv://{label}-pl-{index}.{domain}"),
        });
        let balanced = sharded && route.iter().all(|hop| hop.provider_name == Cloud::Aws);
        let optimized = balanced.then(|| format!("mongodb+srv://{label}-pl-{index}-lb.{domain}"));
        merged(strings, json!({"srvShardOptimizedConnectionString": optimized}))
    }

    fn host_list(&self, hosts: impl Iterator<Item = String>, sharded: bool) -> String {
        let replica_set = if sharded { String::new() } else { format!("&replicaSet={}", self.replica_set) };
        format!("mongodb://{}/?ssl=true&authSource=admin{replica_set}", hosts.collect::<Vec<_>>().join(","))
    }
}
