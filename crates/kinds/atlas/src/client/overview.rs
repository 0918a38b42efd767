//! A project's name and clusters, shared for a moment among the users that wait for those clusters.
//!
//! Atlas allows few reads of a project and of its Flex clusters, and every waiting user would make both at each poll.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use hawser_engine::Address;
use parking_lot::Mutex;

use super::Api;
use super::clusters::Cluster;

/// The default time between two polls.
const LIFETIME: Duration = Duration::from_secs(10);

pub struct Overview {
    pub project_name: String,
    pub clusters: Vec<Cluster>,
}

/// By project id.
pub type RecentOverviews = Mutex<HashMap<String, Recent>>;

pub struct Recent {
    overview: Arc<Overview>,
    read_at: Instant,
    seen_by: HashSet<Address>,
}

impl Api {
    /// What another user has just read, unless `user` has seen it. So each poll sees something newer than the last.
    pub fn recent_overview(&self, user: Address) -> Option<Arc<Overview>> {
        let mut overviews = self.login.overviews.lock();
        overviews.retain(|_, recent| recent.read_at.elapsed() < LIFETIME);
        let recent = overviews.get_mut(&self.project)?;
        recent.seen_by.insert(user).then(|| recent.overview.clone())
    }

    /// Passes on what `user` has read for itself.
    pub fn share_overview(&self, user: Address, overview: Overview) {
        let recent = Recent { overview: Arc::new(overview), read_at: Instant::now(), seen_by: [user].into() };
        self.login.overviews.lock().insert(self.project.clone(), recent);
    }
}
