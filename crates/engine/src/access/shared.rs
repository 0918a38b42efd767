//! Cloud reads that periodic checks share.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use parking_lot::Mutex;
use tokio::sync::OnceCell;
use tokio::time::Instant;

use crate::Reader;

/// One recent read per key, such as the list of an account's endpoints.
///
/// An observation that used one can conclude only that there is nothing to do. If it leads to a step or to
/// another status, the engine drops it and observes again with sharing off.
pub struct SharedReads<K, V> {
    reads: Mutex<HashMap<K, SharedRead<V>>>,
}

struct SharedRead<V> {
    started: Instant,
    expires: Instant,
    value: Arc<OnceCell<Arc<V>>>,
}

impl<K, V> Default for SharedReads<K, V> {
    fn default() -> Self {
        Self { reads: Mutex::default() }
    }
}

impl<K: Eq + Hash, V> SharedReads<K, V> {
    /// `None` when this pass must read for itself. Otherwise `fetch` runs unless a recent read is at hand.
    /// The key must tell credentials apart.
    pub async fn get<E>(
        &self,
        reader: &Reader,
        key: K,
        fetch: impl Future<Output = Result<V, E>>,
    ) -> Result<Option<Arc<V>>, E> {
        let Some(max_age) = *reader.context.shared_age.lock() else { return Ok(None) };
        reader.context.used_shared_read.store(true, Ordering::Relaxed);
        let value = {
            let now = Instant::now();
            let mut reads = self.reads.lock();
            reads.retain(|other, read| now < read.expires && (*other != key || now < read.started + max_age));
            let new = || SharedRead { started: now, expires: now + max_age, value: Arc::default() };
            reads.entry(key).or_insert_with(new).value.clone()
        };
        value.get_or_try_init(|| async { fetch.await.map(Arc::new) }).await.cloned().map(Some)
    }
}
