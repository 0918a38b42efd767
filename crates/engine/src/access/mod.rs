//! A pass's only ways to Kubernetes: a reader while it observes, a writer while it applies.

mod owners;
mod reader;
mod shared;
mod tripwire;
mod writer;

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use parking_lot::Mutex;
pub use reader::{Found, GRANT_ACCOUNT, Reader};
pub use shared::SharedReads;
pub use tripwire::Tripwire;
pub use writer::Writer;
pub(crate) use writer::{FIELD_MANAGER, patch_params};

use crate::cluster::subscription::{Revision, Subscriber, Subscription, Topic};
use crate::cluster::{Stamp, WithMetadata};
use crate::{Cluster, Engine, Overlay, Served};

/// How the object's last passes went.
#[derive(Clone, Copy, Default)]
pub(crate) struct Recent {
    pub failures: u32,
    pub contested: bool,
}

/// What one pass has read and written.
pub(crate) struct Trail {
    pub engine: Arc<Engine>,
    subscriber: Arc<Subscriber>,
    subscriptions: Mutex<Vec<Subscription>>,
    already_read: Mutex<HashSet<(String, Option<String>, String)>>,
    /// How old a shared cloud read may be; `None` when only fresh reads will do.
    pub shared_age: Mutex<Option<Duration>>,
    pub used_shared_read: AtomicBool,
    pub recent: Recent,
    /// Set in a preview, which opens no watches.
    overlay: Option<Arc<Overlay>>,
}

impl Trail {
    pub fn new(engine: Arc<Engine>, subscriber: Arc<Subscriber>, recent: Recent) -> Arc<Self> {
        Self::build(engine, subscriber, recent, None)
    }

    pub fn for_preview(engine: Arc<Engine>, overlay: Arc<Overlay>) -> Arc<Self> {
        Self::build(engine, Subscriber::new(|| ()), Recent::default(), Some(overlay))
    }

    fn build(
        engine: Arc<Engine>,
        subscriber: Arc<Subscriber>,
        recent: Recent,
        overlay: Option<Arc<Overlay>>,
    ) -> Arc<Self> {
        Arc::new(Self {
            overlay,
            engine,
            subscriber,
            subscriptions: Mutex::default(),
            already_read: Mutex::default(),
            shared_age: Mutex::default(),
            used_shared_read: AtomicBool::new(false),
            recent,
        })
    }

    pub fn take_subscriptions(&self) -> Vec<Subscription> {
        std::mem::take(&mut self.subscriptions.lock())
    }

    pub async fn subscribe(&self, cluster: &Arc<Cluster>, served: &Served, topic: Topic) {
        if self.overlay.is_none() {
            self.hold(cluster.subscribe(served, topic, &self.subscriber).await);
        }
    }

    fn hold(&self, subscription: Subscription) {
        let mut held = self.subscriptions.lock();
        if !held.iter().any(|other| other.duplicates(&subscription)) {
            held.push(subscription);
        }
    }

    /// Only the first read of a resource counts: a later one may show a change that the first user missed.
    fn read(&self, served: &Served, topic: (Option<String>, String), reply: Option<&str>) {
        if self.already_read.lock().insert((served.resource.plural.clone(), topic.0, topic.1))
            && let Some(reply) = reply
        {
            self.wrote(served, reply);
        }
    }

    fn wrote(&self, served: &Served, reply: &str) {
        if let Ok(stamped) = serde_json::from_str::<WithMetadata<Stamp>>(reply) {
            self.subscriber.saw(Revision::of(served, &stamped.metadata));
        }
    }
}
