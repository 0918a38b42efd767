//! What a deployment keeps in its memo, because neither its earlier specs nor Atlas will show it later.

use hawser_engine::Step;

use super::cluster::cluster_history;
use super::{Action, Deployment, State, Target, backup, cluster, global_writes};
use crate::lifecycle::{Memo, View};

/// The step that brings the memo up to date. It comes before any write that relies on it.
pub fn record(view: &View<Deployment>, target: &Target, state: &State) -> Option<Step<Action>> {
    let mut memo = Memo { backups: backup::memory(view, target, state), ..view.memo.clone() };
    if let Some(cluster) = &state.cluster {
        memo.unapplied = cluster::difference(view, target, cluster).findings.unapplied;
    }
    if let (Target::Dedicated(spec), Some(cluster), Some(present)) = (target, &state.cluster, &state.global_writes) {
        let mappings = global_writes::Mappings::of(spec, &cluster_history(view), &view.memo, cluster, present);
        memo.zone_mappings = mappings.to_remember(spec);
    }
    (memo != view.memo).then(|| Step::edit_metadata(memo.edit(), "a later pass will need to know this"))
}
