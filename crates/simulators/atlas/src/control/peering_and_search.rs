use anyhow::Result;

use crate::{Atlas, clock::Due};

/// What happens to peers and search indexes outside the API. `project` is always a project's id.
impl Atlas {
    /// Does the user's part of every present peer in every project. A peer that is `PENDING_ACCEPTANCE` or
    /// `WAITING_FOR_USER` becomes `AVAILABLE` one step later, and one that is not that far yet will not stop there.
    pub fn accept_peers(&self) {
        self.shared.current().accept_peers(Due::after(self.shared.options.transition));
    }

    /// Makes a peer `FAILED` until it is changed or deleted. AWS has no field for the message, and says `REJECTED`.
    pub fn fail_peer(&self, project: &str, peer_id: &str, message: &str) -> Result<()> {
        Ok(self.shared.current().project(project)?.network.fail_peer(peer_id, message)?)
    }

    /// Gives the search index of this name a status such as `FAILED` or `STALE`, until it is changed or deleted.
    pub fn set_search_index_status(&self, project: &str, cluster: &str, index: &str, status: &str) -> Result<()> {
        Ok(self.shared.current().project(project)?.search.set_index_status(cluster, index, status)?)
    }
}
