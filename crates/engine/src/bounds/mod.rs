//! The limits on all that comes from outside. `docs/limits.md` has the same table for users.

mod descriptors;
mod json;
pub(crate) mod memory;
pub(crate) mod quota;
mod reply;

use std::time::Duration;

pub(crate) use descriptors::RemoteWatches;
pub use descriptors::raise_descriptor_limit;
pub use json::Extent;
pub(crate) use reply::read_up_to;
pub use reply::{ReplyError, read_reply};

pub const KIB: usize = 1024;
pub const MIB: usize = 1024 * KIB;

/// One reply or watch event from a cloud, or from the cluster that hawser runs in.
pub const REPLY_BYTES: usize = 16 * MIB;
/// One reply from a cluster that a provider config names.
pub(crate) const REMOTE_REPLY_BYTES: usize = 4 * MIB;
/// One watch event from such a cluster, which holds only a resource's metadata.
pub(crate) const REMOTE_EVENT_BYTES: usize = 512 * KIB;
/// A connection to an API server that carries nothing for this long is taken for dead.
pub(crate) const SILENCE: Duration = Duration::from_secs(35);
/// The time from the first byte of a reply to its last.
pub const REPLY_TIME: Duration = Duration::from_secs(30);
/// A manifest that hawser computes, as JSON. The API server takes no larger request.
pub const MANIFEST_BYTES: usize = 3 * MIB;
/// How deeply the maps and lists of a resource may nest.
pub const DEPTH: usize = 100;
/// How many maps and lists a spec, a manifest or a resource may hold. Each takes up to 700 bytes once it is decoded.
pub const MAPS_AND_LISTS: usize = 50_000;
/// How many values of any type it may hold. Each takes 32 bytes once it is decoded, however short its text.
pub const VALUES: usize = 250_000;
/// All the items of one Kubernetes list that a pass reads.
pub(crate) const LIST_BYTES: usize = 64 * MIB;
/// A message in a condition, an event or the log.
pub const MESSAGE_BYTES: usize = 4 * KIB;

/// A bound that was passed. Its text completes a sentence such as "the reply ...".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Exceeded {
    #[error("is larger than hawser's limit of {} MiB", *.0 as f64 / MIB as f64)]
    Bytes(usize),
    #[error("took longer than hawser's limit of {} s", .0.as_secs())]
    Time(Duration),
    #[error("is nested deeper than hawser's limit of {DEPTH} levels")]
    Depth,
    #[error("has more than hawser's limit of {MAPS_AND_LISTS} maps and lists")]
    MapsAndLists,
    #[error("has more than hawser's limit of {VALUES} values")]
    Values,
}

/// Cuts a message to [`MESSAGE_BYTES`]. A cloud or a proxy can answer with a whole web page.
pub fn shortened(message: &str) -> String {
    cut_to(MESSAGE_BYTES, message)
}

pub(crate) fn cut_to(most_bytes: usize, text: &str) -> String {
    if text.len() <= most_bytes {
        return text.to_owned();
    }
    format!("{}...", &text[..text.floor_char_boundary(most_bytes)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_message_is_cut_between_characters() {
        assert_eq!(shortened(&"€".repeat(5000)), format!("{}...", "€".repeat(1365)));
    }
}
