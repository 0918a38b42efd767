//! The limits on all that comes from outside. `docs/limits.md` gives users the main ones, and links here for the rest.
//!
//! An object that exceeds a limit gets a condition that names it, which a Google kind does at its fifth failure in a
//! row. No other object fails, and no flag changes a limit.
//!
//! # Input
//!
//! - One reply or watch event from hawser's own cluster, or one reply from a cloud: 16 MiB.
//! - One reply from a cluster that a provider config names: 4 MiB.
//! - One watch event from such a cluster, which holds only metadata: 512 KiB. Past it, the watch's objects are polled
//!   for 30 s.
//! - The speed at which one namespace's watches of such clusters are read: 4 MiB or 4,096 events a second.
//! - The time that a reply's body may take: 30 s.
//! - Silence on a connection to an API server: 35 s.
//! - A page of a Kubernetes list: 100 items. After the first page, as many as make about 2 MiB.
//! - A whole Kubernetes list that a pass reads: 64 MiB.
//! - A whole Atlas list: 100 pages, and the bounds of one reply.
//! - An Atlas spec: 5,000 list items. A deployment may have 200 shards of 50 regions, a backup policy 100 items and a
//!   backup schedule 100 copies.
//! - Each list in a VpcEndpoint's spec: 1,000 items.
//! - A VpcEndpointTemplate's `spec.template`, counted once for each control plane: 4 MiB.
//! - A whole AWS list: 1,000 pages, 64 MiB or 200,000 entries.
//! - The depth of a spec, a resource that is read, or a cloud's reply: 100 levels. An Object's manifest may have 92,
//!   and its status holds only the name of a target that is deeper than 97.
//! - What one of those holds: 50,000 maps and lists, and 250,000 values.
//! - An Object's manifest with all patched values and padding, and its connection details: 3 MiB each.
//! - What an Object reads for its references, and for its connection details: 500 resources and 32 MiB each.
//! - What an ObservedObjectCollection matches: 500 resources. Its selector may have 8 KiB, and its template 16 KiB.
//! - An object with its status: what the API server stores, usually 1.5 MiB. Past it, the largest status field is left
//!   out, and the event `StatusTooLarge` says so.
//! - A message in a condition, an event or the log: 4 KiB. The rest is cut off.
//! - A jq program or CEL query: 4 KiB of text, and for CEL 250 levels. Each runs in a child process with 1 s
//!   of processor time, 64 MiB, a reply of 2 MiB and no environment.
//! - A pass: 1 to 3 minutes, by kind, and 1,000 steps.
//!
//! One file for `validate` or `plan` may have 64 MiB, 100 levels, 32 MiB added by aliases and merges, 1,000,000 items
//! in a list, 6,000,000 values, 2,000,000 maps that are not empty, 1,000,000 documents or manifests, and 100,000 syntax
//! findings.
//!
//! Some token replies have no limit on their size, because Google's library, and for Objects the AWS SDK, read them.
//! They have 30 s, and only an administrator can choose their servers.
//!
//! # Load
//!
//! A *lane* is where a pass's work goes: a provider config, an Atlas or Google project, a set of AWS credentials in a
//! region, or the API group of an export's source. A pass *hung* if it failed after 10 s or more. At most these run at
//! once:
//!
//! - Passes in all: 512.
//! - Passes of one kind in one lane: 16, of which 8 for retries and periodic checks.
//! - Passes in the lanes that only one namespace uses: 256.
//! - Passes in lanes that are new, or whose last pass hung: 384.
//! - Passes in lanes whose last two passes hung: 128.
//! - Passes beyond the first of their lane: 192, of which 32 in lanes that are new or whose last pass hung.
//! - Passes that hold a value of over 128 KiB, once decoded: 96, and 32 for one namespace.
//! - Passes that hold one of over 1 MiB: 8, and 2 for one namespace.
//! - Cloud replies and lists of those sizes that are being read: as many again.
//! - Watches of other clusters: 4,096 or a quarter of the limit on open files, and 128 for one namespace. Further ones
//!   poll every 30 s.
//! - jq and CEL programs: 4. Namespaces take turns. A child process is kept for further programs for 10 s. A program
//!   that fails in such a child runs once more in a new one, so a runaway can take 2 s of processor time.
//!
//! Lanes take turns, and so do namespaces within a lane. Edits get six turns in eight, retries one and periodic checks
//! one, so none starves. Lanes whose last pass hung leave at least 128 workers to the others, and together get one
//! namespace's share of large values. An object that is large, or reads something large, waits in a lane of its
//! namespace's own. A new lane can wait behind other new ones: 35 s for each 384 that hang, or for each 256 in its own
//! namespace.
//!
//! Each pass and watch has a connection of its own, and an idle one closes after 35 s. hawser raises its soft limit on
//! open files to the hard one.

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
