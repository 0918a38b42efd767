//! A project's IP access list, as one AtlasIPAccessList.

use jiff::Timestamp;

use super::Import;
use crate::access_list::entry::{self, Source};
use crate::api::{AccessEntry, AccessListSpec, AtlasIPAccessList};
use crate::client::{self, Api};

pub async fn add(import: &mut Import, api: &Api) -> client::Result<()> {
    add_entries(import, &api.access_list().await?);
    Ok(())
}

/// Leaves out what has expired, and Atlas has yet to remove.
pub fn add_entries(import: &mut Import, in_atlas: &[AccessEntry]) {
    for problem in in_atlas.iter().filter_map(|entry| Source::of(entry).err()) {
        import.cannot_express(format!("an access list entry is not understood: {problem}"));
    }
    let entries: Vec<_> = entry::wanted(in_atlas, Timestamp::now()).into_iter().map(tidy).collect();
    if !entries.is_empty() {
        let spec = AccessListSpec { project_ref: import.project_ref(), entries, ..AccessListSpec::default() };
        import.add::<AtlasIPAccessList>("access-list", &spec);
    }
}

/// Writes a network of one address as that address.
fn tidy((source, entry): (Source, AccessEntry)) -> AccessEntry {
    match source {
        Source::Network(network) if network.prefix_len() == network.max_prefix_len() => {
            AccessEntry { ip_address: Some(network.addr().to_string()), cidr_block: None, ..entry }
        }
        _ => entry,
    }
}
