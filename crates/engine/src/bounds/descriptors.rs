//! Every connection to an API server takes a file descriptor, because the client speaks HTTP/1.1.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::quota::Quota;

const REMOTE_WATCHES: usize = 4096;
const REMOTE_WATCHES_OF_A_TENANT: usize = 128;

/// Raises the soft limit, which is often 1,024, to the hard one. If that is refused, hawser keeps fewer watches.
pub fn raise_descriptor_limit() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).ok();
}

/// Watches of remote clusters take a quarter of the descriptors at most, which leaves the rest for passes.
pub fn remote_watch_quota() -> Quota {
    let descriptors = getrlimit(Resource::Nofile).current.and_then(|limit| usize::try_from(limit).ok());
    Quota::new(REMOTE_WATCHES_OF_A_TENANT, descriptors.map_or(REMOTE_WATCHES, |limit| REMOTE_WATCHES.min(limit / 4)))
}
