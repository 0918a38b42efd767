//! Follows the objects of one of hawser's kinds, through the coming and going of its CRD.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use tokio::sync::{Notify, mpsc};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::installed::{Installed, crds};
use super::stored::{ObjectKey, Stored};
use crate::bounds::quota::Tenant;
use crate::cluster::feed::{Event, Feed, FeedSource};
use crate::cluster::pages::Pages;
use crate::cluster::pauses::WatchPauses;
use crate::cluster::subscription::{Subscriber, Topic};
use crate::{Cluster, ClusterError};

const CRD_TIMEOUT: Duration = Duration::from_secs(30);
const CRD_RETRY: Duration = Duration::from_secs(2);

/// The part of the cluster to follow. A namespace does not filter a cluster-scoped kind.
#[derive(Clone, Default)]
pub struct Filter {
    pub namespace: Option<String>,
    pub labels: Option<String>,
}

pub enum Update {
    /// The CRD as it now is; `None` while it is not installed.
    Crd(Option<Arc<Installed>>),
    /// What is known may be out of date, and a full list begins. Objects that it lacks when it ends are gone.
    Listing,
    Listed(Arc<Stored>),
    ListEnded,
    /// The watch that follows the list is open.
    Watching,
    Changed(Arc<Stored>),
    Deleted(Arc<Stored>),
    /// It is being retried.
    Failed(ClusterError),
}

/// Finds the objects that went while no watch was open: those that were known when a list began, and are not in it.
#[derive(Default)]
pub struct Relist(HashSet<ObjectKey>);

impl Relist {
    /// Takes every update. One that ends a list, or removes the CRD, returns the `known` objects that are gone.
    pub fn missing<V>(&mut self, update: &Update, known: &HashMap<ObjectKey, V>) -> HashSet<ObjectKey> {
        match update {
            Update::Listing => self.0 = known.keys().cloned().collect(),
            Update::Listed(stored) => _ = self.0.remove(&stored.key),
            Update::ListEnded => return std::mem::take(&mut self.0),
            Update::Crd(None) => return known.keys().cloned().collect(),
            _ => {}
        }
        HashSet::new()
    }
}

pub struct Updates {
    receiver: mpsc::Receiver<Update>,
    _task: AbortOnDropHandle<()>,
}

impl Updates {
    pub fn follow(cluster: Arc<Cluster>, crd_name: &'static str, filter: Filter) -> Self {
        let (sender, receiver) = mpsc::channel(64);
        let follower = Follower { cluster, crd_name, filter, sender };
        Self { receiver, _task: AbortOnDropHandle::new(tokio::spawn(follower.run())) }
    }

    pub async fn next(&mut self) -> Option<Update> {
        self.receiver.recv().await
    }
}

struct Follower {
    cluster: Arc<Cluster>,
    crd_name: &'static str,
    filter: Filter,
    sender: mpsc::Sender<Update>,
}

impl Follower {
    async fn run(self) {
        let crd_changed = Arc::new(Notify::new());
        let notifier = crd_changed.clone();
        let subscriber = Subscriber::new(move || notifier.notify_one());
        let topic = Topic::Resource { namespace: None, name: self.crd_name.to_owned() };
        let _subscription = self.cluster.subscribe(&crds(), topic, &subscriber).await;
        let mut installed = self.read_crd(&subscriber, false).await;
        loop {
            self.cluster.forget_group(self.crd_name.split_once('.').map_or("", |(_, group)| group));
            self.send(Update::Crd(installed.clone())).await;
            let objects = match &installed {
                Some(installed) => self.follow_objects(installed).left_future(),
                None => pending().right_future(),
            };
            let next_crd = async {
                loop {
                    crd_changed.notified().await;
                    let read = self.read_crd(&subscriber, installed.is_some()).await;
                    if read != installed {
                        return read;
                    }
                }
            };
            installed = tokio::select! {
                never = objects => match never {},
                changed = next_crd => changed,
            };
        }
    }

    /// Tries until it has an answer. Unless the objects are being followed meanwhile, there may be unknown ones.
    async fn read_crd(&self, subscriber: &Subscriber, objects_are_followed: bool) -> Option<Arc<Installed>> {
        let mut has_told_of_failure = false;
        loop {
            subscriber.begin_pass();
            let read = timeout(CRD_TIMEOUT, Installed::read(&self.cluster, self.crd_name)).await;
            subscriber.end_pass();
            match read.unwrap_or_else(|_| Err(ClusterError::Unreachable("no answer".to_owned()))) {
                Ok(None) if has_told_of_failure => {
                    self.send(Update::Crd(None)).await;
                    return None;
                }
                Ok(installed) => return installed.map(Arc::new),
                Err(error) if objects_are_followed => tracing::debug!(crd = self.crd_name, %error, "cannot read"),
                Err(error) => {
                    self.send(Update::Listing).await;
                    self.send(Update::Failed(error)).await;
                    has_told_of_failure = true;
                }
            }
            sleep(CRD_RETRY).await;
        }
    }

    async fn follow_objects(&self, installed: &Installed) -> Infallible {
        let mut pauses = WatchPauses::default();
        self.send(Update::Listing).await;
        loop {
            let Err(error) = self.list_and_watch(installed).await;
            self.send(Update::Failed(error)).await;
            self.send(Update::Listing).await;
            sleep(pauses.pause(Instant::now())).await;
        }
    }

    async fn list_and_watch(&self, installed: &Installed) -> Result<Infallible, ClusterError> {
        let collection = installed.served.collection(self.filter.namespace.as_deref())?;
        let mut pages = Pages::new(&self.cluster, &collection, self.filter.labels.as_deref());
        while let Some(page) = pages.next().await? {
            for json in page {
                self.send(Update::Listed(Arc::new(Stored::parse(json)?))).await;
            }
        }
        self.send(Update::ListEnded).await;
        let version = pages.version;
        let (cluster, label_selector) = (self.cluster.clone(), self.filter.labels.clone());
        let source =
            FeedSource { cluster, collection, label_selector, only_metadata: false, tenant: Tenant::default() };
        let mut feed = Feed::open(source, version).await?;
        self.send(Update::Watching).await;
        loop {
            let Event { json, is_deleted, .. } = feed.next().await?;
            let stored = Arc::new(Stored::parse(json)?);
            self.send(if is_deleted { Update::Deleted(stored) } else { Update::Changed(stored) }).await;
        }
    }

    /// This can fail only in the moment before the task is dropped with its receiver.
    async fn send(&self, update: Update) {
        self.sender.send(update).await.ok();
    }
}
