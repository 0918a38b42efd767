//! Every connection to an API server takes a file descriptor, because the client speaks HTTP/1.1.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::quota::{Quota, Semaphores};

const REMOTE_WATCHES: usize = 4096;
const REMOTE_WATCHES_OF_A_TENANT: usize = 128;

/// Raises the soft limit, which is often 1,024, to the hard one. If that is refused, hawser keeps fewer watches.
pub fn raise_descriptor_limit() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).ok();
}

/// The limits that all watches of remote clusters share.
pub struct RemoteWatches {
    /// A quarter of the descriptors at most, which leaves the rest for passes.
    pub open: Quota,
    /// A tenant's watches take turns to rest after reading, so that together they keep the pace of one.
    pub turns: Semaphores,
}

impl Default for RemoteWatches {
    fn default() -> Self {
        let descriptors = getrlimit(Resource::Nofile).current.and_then(|limit| usize::try_from(limit).ok());
        let in_all = descriptors.map_or(REMOTE_WATCHES, |limit| REMOTE_WATCHES.min(limit / 4));
        Self { open: Quota::new(REMOTE_WATCHES_OF_A_TENANT, in_all), turns: Semaphores::new(1) }
    }
}
