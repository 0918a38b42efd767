//! Shared watches on whatever objects depend on.
//!
//! A watch here stores nothing and never lists its kind: it asks for the current version and follows from
//! there. A read waits for that start, so no change can fall between the two, and the size of the cluster
//! costs no memory.

use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::BoxStream;
use kube::api::{ListParams, WatchEvent, WatchParams};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::backoff::Backoff;
use super::subscription::{Revision, Subscriber, Subscription, Topic, Topics};
use super::{Cluster, ClusterError, Served, Stamp, WithMetadata, decode};
use crate::own::installed::crds;

const OPEN_TIMEOUT: Duration = Duration::from_secs(15);
/// Longer than the server's own limit on a watch, so silence this long means a dead connection.
const SILENCE: Duration = Duration::from_secs(300);
/// Discovery learns of a CRD a moment after its watchers do, and on a busy server a long moment.
const DISCOVERY_LAGS: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(5)];

type Events = BoxStream<'static, kube::Result<WatchEvent<WithMetadata<Stamp>>>>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct WatchKey {
    served: Served,
    namespace: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Health {
    Starting,
    Following,
    Forbidden,
    Broken,
}

pub struct Watch {
    topics: Arc<Topics>,
    health: watch::Receiver<Health>,
    _task: AbortOnDropHandle<()>,
}

impl Watch {
    async fn is_forbidden(&self) -> bool {
        let mut health = self.health.clone();
        health.wait_for(|health| *health != Health::Starting).await.is_ok_and(|health| *health == Health::Forbidden)
    }
}

impl Cluster {
    /// Watches the whole cluster; where that is forbidden, the topic's namespace; and where that is too, polls.
    pub(crate) async fn subscribe(
        self: &Arc<Self>,
        served: &Served,
        topic: Topic,
        subscriber: &Arc<Subscriber>,
    ) -> Subscription {
        let namespace = match &topic {
            Topic::Resource { namespace, .. } | Topic::Collection(namespace) => namespace.clone(),
            Topic::Group(_) | Topic::Claim(_) => None,
        };
        let wide = self.watch(WatchKey { served: served.clone(), namespace: None });
        if wide.is_forbidden().await && namespace.is_some() {
            let narrow = self.watch(WatchKey { served: served.clone(), namespace });
            narrow.is_forbidden().await;
            // The wide watch is held too, so that its refusal is remembered.
            return narrow.topics.clone().subscribe(topic, subscriber, Arc::new((wide, narrow)));
        }
        wide.topics.clone().subscribe(topic, subscriber, wide)
    }

    fn watch(self: &Arc<Self>, key: WatchKey) -> Arc<Watch> {
        let mut watches = self.watches.lock();
        if let Some(open) = watches.get(&key).and_then(Weak::upgrade) {
            return open;
        }
        watches.retain(|_, watch| watch.strong_count() > 0);
        let topics = Arc::<Topics>::default();
        let (reporter, health) = watch::channel(Health::Starting);
        let follower = Follower {
            cluster: self.clone(),
            key: key.clone(),
            follows_crds: key.served == crds(),
            topics: topics.clone(),
            health: reporter,
        };
        let watch = Arc::new(Watch { topics, health, _task: AbortOnDropHandle::new(tokio::spawn(follower.run())) });
        watches.insert(key, Arc::downgrade(&watch));
        watch
    }
}

struct Follower {
    cluster: Arc<Cluster>,
    key: WatchKey,
    follows_crds: bool,
    topics: Arc<Topics>,
    health: watch::Sender<Health>,
}

impl Follower {
    async fn run(self) {
        let mut position = None;
        let mut backoff = Backoff::default();
        loop {
            let resumed = position.is_some();
            let opened = timeout(OPEN_TIMEOUT, self.open(position.clone())).await;
            match opened.unwrap_or_else(|_| Err(ClusterError::Unreachable("the watch did not open".to_owned()))) {
                Ok((version, events)) => {
                    if !resumed && self.follows_crds {
                        self.cluster.note_crd_change();
                    }
                    let before = self.health.send_replace(Health::Following);
                    if !resumed && before != Health::Starting {
                        self.topics.notify_all();
                    }
                    position = self.follow(version, events).await;
                }
                Err(error) => {
                    tracing::debug!(kind = self.key.served.resource.kind, %error, "cannot watch");
                    if matches!(error.code(), Some(403..=405 | 410)) {
                        position = None;
                    }
                    self.fail(&error);
                }
            }
            let polls = *self.health.borrow() == Health::Forbidden;
            sleep(if polls { self.cluster.poll_interval } else { backoff.pause(Instant::now()) }).await;
        }
    }

    fn fail(&self, error: &ClusterError) {
        let unwatchable = matches!(error.code(), Some(403 | 405));
        let before = self.health.send_replace(if unwatchable { Health::Forbidden } else { Health::Broken });
        let kind_removed = error.code() == Some(404) && before == Health::Following;
        if kind_removed || (unwatchable && before != Health::Starting) {
            self.topics.notify_all();
        }
    }

    async fn open(&self, position: Option<String>) -> Result<(String, Events), ClusterError> {
        let collection = self.key.served.collection(self.key.namespace.as_deref())?;
        let version = match position {
            Some(version) => version,
            None => {
                let page = self.cluster.send(collection.list_metadata(&ListParams::default().limit(1))?).await?;
                decode::<WithMetadata<Stamp>>(&page, &collection.url_path)?.metadata.resource_version
            }
        };
        let request = collection.watch_metadata(&WatchParams::default(), &version)?;
        Ok((version, self.cluster.client.request_events(request).await?.boxed()))
    }

    /// Returns the version to resume from, or `None` when changes may have been missed.
    async fn follow(&self, mut version: String, mut events: Events) -> Option<String> {
        while let Ok(Some(Ok(event))) = timeout(SILENCE, events.next()).await {
            version = match event {
                WatchEvent::Added(changed) | WatchEvent::Modified(changed) => {
                    let revision = Revision::of(&self.key.served, &changed.metadata);
                    self.announce(changed.metadata, Some(revision))
                }
                WatchEvent::Deleted(deleted) => self.announce(deleted.metadata, None),
                WatchEvent::Bookmark(bookmark) => bookmark.metadata.resource_version,
                WatchEvent::Error(_) => return None,
            };
        }
        Some(version)
    }

    fn announce(&self, stamp: Stamp, revision: Option<Revision>) -> String {
        let Stamp { namespace, name, resource_version } = stamp;
        if let Some((_, group)) = name.split_once('.').filter(|_| self.follows_crds) {
            self.announce_crd(group);
        }
        if namespace.is_some() {
            self.topics.notify(&Topic::Collection(namespace.clone()), revision);
        }
        self.topics.notify(&Topic::Collection(None), revision);
        self.topics.notify(&Topic::Resource { namespace, name }, revision);
        resource_version
    }

    fn announce_crd(&self, group: &str) {
        let (cluster, topics, group) = (self.cluster.clone(), self.topics.clone(), Topic::Group(group.to_owned()));
        tokio::spawn(async move {
            for lag in DISCOVERY_LAGS {
                sleep(lag).await;
                cluster.note_crd_change();
                topics.notify(&group, None);
            }
        });
    }
}
