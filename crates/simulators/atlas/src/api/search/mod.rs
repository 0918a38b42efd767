//! The search nodes and search indexes of a project's clusters.

mod definition;
mod index;
mod nodes;

use std::collections::BTreeMap;

use self::{index::Indexes, nodes::Nodes};
use super::{cluster::State, project::Project};
use crate::{
    Request,
    call::{Call, Reply},
    clock::Tick,
    error::{Refusal, Result},
};

/// The first version in which a cluster without search nodes answers with an empty document, and not with an error.
const EMPTY_WHEN_ABSENT: &str = "2025-03-12";

/// Keyed by the cluster's name, so that indexes outlast the upgrade of a free or Flex cluster.
#[derive(Clone, Default)]
pub struct Search {
    nodes: BTreeMap<String, Nodes>,
    indexes: BTreeMap<String, Indexes>,
}

/// The version in which a call below a cluster's `search` is answered.
pub fn version(request: &Request, path: &[&str]) -> &'static str {
    let knows_newest = request.version.as_deref().is_none_or(|asked| asked >= EMPTY_WHEN_ABSENT);
    if request.method == "GET" && path == ["deployment"] && knows_newest { EMPTY_WHEN_ABSENT } else { "2024-05-30" }
}

pub fn serve(project: &mut Project, call: &Call, cluster: &str, method: &str, path: &[&str]) -> Result<Reply> {
    match path {
        ["deployment"] => {
            project.cluster(cluster)?;
            nodes::serve(&mut project.search.nodes, call, &project.id, cluster, &project.clusters[cluster])
        }
        ["indexes", below @ ..] => {
            let host = Host::of(project, cluster, call)?;
            project.search.indexes.entry(cluster.into()).or_default().serve(call, host, method, below)
        }
        _ => Err(Refusal::no_resource(&call.request.path)),
    }
}

/// What the rules for indexes need to know about their cluster.
#[derive(Clone, Copy)]
struct Host {
    is_being_created: bool,
    most_indexes: usize,
}

impl Host {
    /// Refuses a write to a cluster that cannot be changed.
    fn of(project: &mut Project, name: &str, call: &Call) -> Result<Self> {
        let (life, most_indexes) = if let Some(flex) = project.flex_clusters.get(name) {
            (&flex.life, 10)
        } else {
            let cluster = project.cluster(name)?;
            if call.request.is_write() {
                cluster.require_running()?;
            }
            (&cluster.life, if cluster.is_free() { 3 } else { usize::MAX })
        };
        if call.request.is_write() {
            life.require_changeable()?;
        }
        Ok(Self { is_being_created: life.state() == State::Creating, most_indexes })
    }
}

impl Search {
    /// Moves slow states on, and forgets what belonged to a cluster that is gone.
    pub fn settle(&mut self, tick: Tick, cluster_exists: impl Fn(&str) -> bool) {
        self.nodes.retain(|cluster, nodes| cluster_exists(cluster) && nodes.settle(tick));
        self.indexes.retain(|cluster, _| cluster_exists(cluster));
        self.indexes.values_mut().for_each(|indexes| indexes.settle(tick));
    }

    pub fn set_index_status(&mut self, cluster: &str, name: &str, status: &str) -> Result<()> {
        self.indexes.get_mut(cluster).ok_or_else(|| index::absent(name))?.set_status(name, status)
    }

    pub fn inventory(&self) -> impl Iterator<Item = (&'static str, String)> {
        let indexes = self.indexes.iter().flat_map(|(cluster, indexes)| {
            indexes.names().map(move |name| ("search index", format!("{cluster}/{name}")))
        });
        self.nodes.keys().map(|cluster| ("search nodes", cluster.clone())).chain(indexes)
    }
}
