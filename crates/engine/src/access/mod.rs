//! A pass's only ways to Kubernetes: a reader while it observes, a writer while it applies.

mod grants;
mod local_apply;
mod namespaces;
mod owners;
mod reader;
mod shared;
mod tripwire;
mod upgrade;
mod writer;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use grants::GRANT_ACCOUNT;
pub use local_apply::apply_locally;
pub use owners::Child;
use parking_lot::Mutex;
pub use reader::{Found, Reader};
pub use shared::SharedReads;
use tokio::time::Instant;
pub use tripwire::Tripwire;
pub use writer::Writer;
pub(crate) use writer::{patch_params, post_params};

use crate::cluster::subscription::{Revision, Subscriber, Subscription, Topic, digest};
use crate::cluster::{Oversize, Stamp, WithMetadata};
use crate::runtime::history::PassHistory;
use crate::{Cluster, Engine, Overlay, Served};

/// What one pass has read and written.
pub(crate) struct PassContext {
    pub engine: Arc<Engine>,
    subscriber: Arc<Subscriber>,
    subscriptions: Mutex<HashMap<(usize, u64), Subscription>>,
    /// A digest of each resource's cluster, kind and name.
    already_read: Mutex<HashSet<u64>>,
    /// Set while the object is being deleted, which a resource that is past a bound must not prevent.
    pub is_deleting: AtomicBool,
    /// How old a shared cloud read may be; `None` when only fresh reads will do.
    pub shared_age: Mutex<Option<Duration>>,
    pub used_shared_read: AtomicBool,
    pub failed_passes: u32,
    pub is_contested: bool,
    /// Set in a preview, which opens no watches.
    overlay: Option<Arc<Overlay>>,
}

impl PassContext {
    pub fn for_preview(engine: Arc<Engine>, overlay: Arc<Overlay>) -> Self {
        Self { overlay: Some(overlay), ..Self::new(engine, Subscriber::new(|| ()), &PassHistory::default()) }
    }

    pub fn new(engine: Arc<Engine>, subscriber: Arc<Subscriber>, history: &PassHistory) -> Self {
        Self {
            overlay: None,
            engine,
            subscriber,
            subscriptions: Mutex::default(),
            already_read: Mutex::default(),
            is_deleting: AtomicBool::new(false),
            shared_age: Mutex::default(),
            used_shared_read: AtomicBool::new(false),
            failed_passes: history.failures,
            is_contested: history.is_contested(Instant::now()),
        }
    }

    pub fn take_subscriptions(&self) -> Vec<Subscription> {
        std::mem::take(&mut *self.subscriptions.lock()).into_values().collect()
    }

    pub async fn subscribe(&self, cluster: &Arc<Cluster>, served: &Served, topic: Topic) {
        if self.overlay.is_none() {
            self.hold(cluster.subscribe(served, topic, &self.subscriber).await);
        }
    }

    /// Asks for another pass once this one has ended.
    pub fn wake_after_pass(&self) {
        self.subscriber.notify(None);
    }

    fn hold(&self, subscription: Subscription) {
        self.subscriptions.lock().entry(subscription.key()).or_insert(subscription);
    }

    fn oversize(&self) -> Oversize {
        if self.is_deleting.load(Ordering::Relaxed) { Oversize::Clip } else { Oversize::Refuse }
    }

    /// Notes the version that was read, so that it wakes nobody. Only the first read of a resource counts: a later one
    /// may show a change that the first user missed.
    fn note_read(&self, cluster: &Cluster, served: &Served, name: (Option<String>, String), reply: Option<&str>) {
        let resource = digest((cluster.id, &served.resource.group, &served.resource.plural, name));
        if self.already_read.lock().insert(resource)
            && let Some(reply) = reply
        {
            self.note_seen(cluster, served, reply);
        }
    }

    fn note_seen(&self, cluster: &Cluster, served: &Served, reply: &str) {
        if let Ok(stamped) = serde_json::from_str::<WithMetadata<Stamp>>(reply) {
            self.subscriber.saw(Revision::of(cluster.id, served, &stamped.metadata));
        }
    }
}
