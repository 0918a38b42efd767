//! Lists a collection in pages of a steady size in bytes. The server can limit only their number of items.

use kube::api::{ListMeta, ListParams};
use kube::core::Request;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Cluster, ClusterError, Oversize, decode};
use crate::bounds::{Exceeded, MIB};

/// A page is in memory several times over while it is read, and the allocator keeps that room.
const PAGE_BYTES: usize = 2 * MIB;
const MOST_ITEMS: u32 = 100;
/// A page that is past the limit on replies is asked for again, with this many times fewer items.
const SHRINK: u32 = 16;

pub struct Pages<'a> {
    cluster: &'a Cluster,
    collection: &'a Request,
    params: ListParams,
    has_ended: bool,
    /// The version of the whole list, once a page has been read.
    pub version: String,
}

#[derive(Deserialize)]
struct Page {
    metadata: ListMeta,
    items: Option<Vec<Box<RawValue>>>,
}

impl<'a> Pages<'a> {
    pub fn new(cluster: &'a Cluster, collection: &'a Request, label_selector: Option<&str>) -> Self {
        let params = ListParams { label_selector: label_selector.map(str::to_owned), ..ListParams::default() };
        Self { cluster, collection, params: params.limit(MOST_ITEMS), has_ended: false, version: String::new() }
    }

    /// The JSON text of each item on the next page. Nothing in them is decoded, so none can break the list.
    pub async fn next(&mut self) -> Result<Option<Vec<Box<str>>>, ClusterError> {
        if self.has_ended {
            return Ok(None);
        }
        let text = self.read().await?;
        let Page { metadata, items } = decode(&text, format_args!("the list at {}", self.collection.url_path))?;
        let items: Vec<Box<str>> = items.into_iter().flatten().map(Box::from).collect();
        if !items.is_empty() {
            let fitting = u32::try_from(items.len() * PAGE_BYTES / text.len()).unwrap_or(MOST_ITEMS);
            self.params.limit = Some(fitting.clamp(1, MOST_ITEMS));
        }
        self.version = metadata.resource_version.unwrap_or_default();
        self.params.continue_token = metadata.continue_.filter(|token| !token.is_empty());
        self.has_ended = self.params.continue_token.is_none();
        Ok(Some(items))
    }

    async fn read(&mut self) -> Result<String, ClusterError> {
        loop {
            let reply = self.cluster.send(self.collection.list(&self.params)?, Oversize::Keep).await;
            match (reply, &mut self.params.limit) {
                (Err(ClusterError::PastBound(Exceeded::Bytes(_) | Exceeded::Time(_))), Some(limit @ 2..)) => {
                    *limit = (*limit / SHRINK).max(1);
                }
                (reply, _) => return reply,
            }
        }
    }
}
