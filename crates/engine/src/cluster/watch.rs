//! Shared watches on whatever objects depend on.
//!
//! A watch here stores nothing and never lists its kind: it asks for the current version and follows from
//! there. A read waits for that start, so no change can fall between the two, and the size of the cluster
//! costs no memory.
//!
//! Watches are shared for each credential and kind, and close when unused. Where a cluster-wide watch is forbidden,
//! hawser watches the namespace. Where that is forbidden too, it polls every 30 s, or every `--retry-interval`.

use std::convert::Infallible;
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};
use tokio_util::task::AbortOnDropHandle;

use super::feed::{Event, Feed, FeedSource};
use super::pauses::WatchPauses;
use super::subscription::{Revision, Subscriber, Subscription, Topic, Topics};
use super::{Cluster, ClusterError, Served, Stamp};
use crate::bounds::memory::running_tenant;
use crate::bounds::quota::Tenant;
use crate::own::installed::crds;

/// Discovery learns of a CRD a moment after its watchers do, and on a busy server a long moment.
const DISCOVERY_LAGS: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(5)];
/// With this many changes of CRDs waiting for those lags, the watch reads no further.
const MOST_PENDING_CRDS: usize = 1024;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct WatchKey {
    served: Served,
    namespace: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum WatchState {
    Starting,
    Following,
    /// The watch is forbidden, or past a bound. Its subscribers are woken at intervals instead.
    Polling,
    Broken,
}

pub struct Watch {
    topics: Arc<Topics>,
    state: watch::Receiver<WatchState>,
    _task: AbortOnDropHandle<()>,
}

impl Watch {
    async fn is_polling(&self) -> bool {
        let mut state = self.state.clone();
        state.wait_for(|state| *state != WatchState::Starting).await.is_ok_and(|state| *state == WatchState::Polling)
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
            Topic::Resource { namespace, .. } | Topic::Content { namespace, .. } | Topic::Collection(namespace) => {
                namespace.clone()
            }
            Topic::Group(_) | Topic::Claim(_) => None,
        };
        let wide = self.watch(WatchKey { served: served.clone(), namespace: None });
        if wide.is_polling().await && namespace.is_some() {
            let narrow = self.watch(WatchKey { served: served.clone(), namespace });
            narrow.is_polling().await;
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
        let (reporter, state) = watch::channel(WatchState::Starting);
        let task = WatchTask {
            cluster: self.clone(),
            key: key.clone(),
            tenant: running_tenant(),
            pending_crds: JoinSet::new(),
            follows_crds: key.served == crds(),
            topics: topics.clone(),
            state: reporter,
        };
        let watch = Arc::new(Watch { topics, state, _task: AbortOnDropHandle::new(tokio::spawn(task.run())) });
        watches.insert(key, Arc::downgrade(&watch));
        watch
    }
}

struct WatchTask {
    cluster: Arc<Cluster>,
    key: WatchKey,
    /// Whose quota the watch counts against: the first to have needed it.
    tenant: Tenant,
    follows_crds: bool,
    pending_crds: JoinSet<()>,
    topics: Arc<Topics>,
    state: watch::Sender<WatchState>,
}

impl WatchTask {
    async fn run(mut self) {
        let mut pauses = WatchPauses::default();
        loop {
            let state = match self.cluster.watch_limits.as_ref().map(|limits| limits.open.try_take(self.tenant)) {
                Some(None) => WatchState::Polling,
                _permit => {
                    let Err(error) = self.follow().await;
                    // The kind or the namespace may have come from a Secret, and the server's message quotes both.
                    tracing::debug!(code = error.code(), "a watch ended, and starts again");
                    let kind_was_removed = error.code() == Some(404) && *self.state.borrow() == WatchState::Following;
                    if kind_was_removed {
                        self.topics.notify_all();
                    }
                    let is_lasting =
                        matches!(error.code(), Some(403 | 405)) || matches!(error, ClusterError::PastBound(_));
                    if is_lasting { WatchState::Polling } else { WatchState::Broken }
                }
            };
            if self.state.send_replace(state) != WatchState::Starting && state == WatchState::Polling {
                self.topics.notify_all();
            }
            let polls = state == WatchState::Polling;
            sleep(if polls { self.cluster.poll_interval } else { pauses.pause(Instant::now()) }).await;
        }
    }

    /// Follows from the current version, until changes may have been missed.
    async fn follow(&mut self) -> Result<Infallible, ClusterError> {
        let collection = self.key.served.collection(self.key.namespace.as_deref())?;
        let cluster = self.cluster.clone();
        let source = FeedSource { cluster, collection, label_selector: None, only_metadata: true, tenant: self.tenant };
        let version = source.current_version().await?;
        let mut feed = Feed::open(source, version).await?;
        if self.follows_crds {
            self.cluster.note_crd_change();
        }
        if self.state.send_replace(WatchState::Following) != WatchState::Starting {
            self.topics.notify_all();
        }
        loop {
            let Event { stamp, is_deleted, .. } = feed.next().await?;
            let revision = (!is_deleted).then(|| Revision::of(self.cluster.id, &self.key.served, &stamp));
            if self.follows_crds
                && let Some((_, group)) = stamp.name.split_once('.')
            {
                self.announce_crd(group).await;
            }
            self.announce(stamp, revision);
        }
    }

    fn announce(&self, Stamp { namespace, name, .. }: Stamp, revision: Option<Revision>) {
        if namespace.is_some() {
            self.topics.notify(&Topic::Collection(namespace.clone()), revision);
        }
        self.topics.notify(&Topic::Collection(None), revision);
        let content = Topic::Content { namespace: namespace.clone(), name: name.clone() };
        self.cluster.finalizer_edits.announce(&self.key.served, &self.topics, &content, revision);
        self.topics.notify(&Topic::Resource { namespace, name }, revision);
    }

    async fn announce_crd(&mut self, group: &str) {
        while self.pending_crds.try_join_next().is_some() {}
        if self.pending_crds.len() >= MOST_PENDING_CRDS {
            self.pending_crds.join_next().await;
        }
        let (cluster, topics, group) = (self.cluster.clone(), self.topics.clone(), Topic::Group(group.to_owned()));
        self.pending_crds.spawn(async move {
            for lag in DISCOVERY_LAGS {
                sleep(lag).await;
                cluster.note_crd_change();
                topics.notify(&group, None);
            }
        });
    }
}
