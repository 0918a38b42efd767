//! Lets a later pass learn, at no request, that a resource is still as an earlier pass read it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::time::Instant;

use crate::cluster::subscription::{Subscriber, Subscription, Topic};
use crate::{Address, ClusterError, Kind, Reader};

/// Notices any change to one resource, from when it is set until it is dropped.
///
/// It rests on a watch, which may lag. So it can show only that there is nothing to do, and a write needs a fresh read.
pub struct Tripwire {
    tripped: Arc<AtomicBool>,
    set_at: Instant,
    subscription: Subscription,
}

impl Reader {
    /// Sets a tripwire on a resource that is about to be read. `None` in a preview, or if the kind is not served.
    pub async fn set_tripwire(&self, address: &Address) -> Result<Option<Tripwire>, ClusterError> {
        let tripped = Arc::new(AtomicBool::new(false));
        let flag = tripped.clone();
        let subscriber = Subscriber::new(move || flag.store(true, Ordering::Relaxed));
        let subscription = self.subscription_to(address, &subscriber).await?;
        Ok(subscription.map(|subscription| Tripwire { tripped, set_at: Instant::now(), subscription }))
    }

    /// Whether the resource is unchanged since the tripwire was set. The object is woken when it does change.
    ///
    /// A tripwire expires after half of the kind's resync interval, so that a periodic check reads the resource again.
    pub async fn is_unchanged<K: Kind>(&self, address: &Address, tripwire: &Tripwire) -> Result<bool, ClusterError> {
        let Some(subscription) = self.subscription_to(address, &self.context.subscriber).await? else {
            return Ok(false);
        };
        // On another watch, a change could wake the object before it reaches the tripwire.
        let is_on_the_same_watch = subscription.key() == tripwire.subscription.key();
        self.context.hold(subscription);
        let has_expired = self.resync_interval::<K>().is_some_and(|period| tripwire.set_at.elapsed() >= period / 2);
        Ok(is_on_the_same_watch && !has_expired && !tripwire.tripped.load(Ordering::Relaxed))
    }

    /// The period of checks on a kind: the flag's, or else the kind's own.
    pub fn resync_interval<K: Kind>(&self) -> Option<Duration> {
        self.context.engine.settings.resync_interval.or(K::TIMING.resync)
    }

    async fn subscription_to(
        &self,
        address: &Address,
        subscriber: &Arc<Subscriber>,
    ) -> Result<Option<Subscription>, ClusterError> {
        if self.is_preview() {
            return Ok(None);
        }
        let Some(served) = self.resolve(&address.type_).await? else { return Ok(None) };
        let namespace = served.namespace(address.namespace.as_deref());
        let topic = Topic::Resource { namespace, name: address.name.clone() };
        Ok(Some(self.cluster.subscribe(&served, topic, subscriber).await))
    }
}
