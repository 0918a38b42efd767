//! Follows the objects of one of hawser's kinds, through the coming and going of its CRD.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::{self, BoxStream};
use kube::api::{ApiResource, DynamicObject, ObjectMeta};
use kube::core::DynamicResourceScope;
use kube::runtime::watcher;
use kube::{Api, Resource};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use tokio::sync::{Notify, mpsc};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::installed::{Installed, crds};
use super::stored::Stored;
use crate::cluster::backoff::Backoff;
use crate::cluster::subscription::{Subscriber, Topic};
use crate::{Cluster, ClusterError};

const CRD_TIMEOUT: Duration = Duration::from_secs(30);
const CRD_RETRY: Duration = Duration::from_secs(2);
/// A page is in memory several times over while it is read, and the allocator keeps that room.
const PAGE_SIZE: u32 = 100;

/// The part of the cluster to follow. A namespace does not filter a cluster-scoped kind.
#[derive(Clone, Default)]
pub struct Filter {
    pub namespace: Option<String>,
    pub labels: Option<String>,
}

pub enum Update {
    /// The CRD as it now is; `None` while it is not installed.
    Crd(Option<Arc<Installed>>),
    /// A full list begins. Objects that it lacks when it ends are gone.
    Listing,
    Listed(Arc<Stored>),
    ListEnded,
    Changed(Arc<Stored>),
    Deleted(Arc<Stored>),
    /// It is being retried.
    Failed(ClusterError),
}

pub struct Updates {
    receiver: mpsc::Receiver<Update>,
    _task: AbortOnDropHandle<Option<()>>,
}

impl Updates {
    pub fn follow(cluster: Arc<Cluster>, crd_name: &'static str, filter: Filter) -> Self {
        let (sender, receiver) = mpsc::channel(64);
        Self { receiver, _task: AbortOnDropHandle::new(tokio::spawn(forward(cluster, crd_name, filter, sender))) }
    }

    pub async fn next(&mut self) -> Option<Update> {
        self.receiver.recv().await
    }
}

/// Ends only when nobody listens.
async fn forward(cluster: Arc<Cluster>, crd_name: &str, filter: Filter, sender: mpsc::Sender<Update>) -> Option<()> {
    let crd_changed = Arc::new(Notify::new());
    let notifier = crd_changed.clone();
    let subscriber = Subscriber::new(move || notifier.notify_one());
    let topic = Topic::Resource { namespace: None, name: crd_name.to_owned() };
    let _subscription = cluster.subscribe(&crds(), topic, &subscriber).await;
    let mut current: Option<Option<Arc<Installed>>> = None;
    let mut objects = stream::pending().boxed();
    loop {
        subscriber.begin_pass();
        let read = timeout(CRD_TIMEOUT, Installed::read(&cluster, crd_name)).await;
        subscriber.end_pass();
        let installed = match read.unwrap_or_else(|_| Err(ClusterError::Unreachable("no answer".to_owned()))) {
            Ok(installed) => installed.map(Arc::new),
            Err(error) => {
                sender.send(Update::Failed(error)).await.ok()?;
                sleep(CRD_RETRY).await;
                continue;
            }
        };
        if current.as_ref() != Some(&installed) {
            cluster.forget_group(crd_name.split_once('.').map_or("", |(_, group)| group));
            objects = installed.as_ref().map_or_else(|| stream::pending().boxed(), |it| watch(&cluster, it, &filter));
            sender.send(Update::Crd(installed.clone())).await.ok()?;
            current = Some(installed);
        }
        loop {
            tokio::select! {
                () = crd_changed.notified() => break,
                Some(update) = objects.next() => sender.send(update).await.ok()?,
            }
        }
    }
}

fn watch(cluster: &Cluster, installed: &Installed, filter: &Filter) -> BoxStream<'static, Update> {
    let (client, resource) = (cluster.client.clone(), &installed.served.resource);
    let api: Api<Arrived> = match filter.namespace.as_deref().filter(|_| installed.served.namespaced) {
        Some(namespace) => Api::namespaced_with(client, namespace, resource),
        None => Api::all_with(client, resource),
    };
    let config = watcher::Config { label_selector: filter.labels.clone(), ..Default::default() }.page_size(PAGE_SIZE);
    let list_and_watch = move || watcher(api.clone(), config.clone()).boxed();
    let start = (list_and_watch(), Backoff::default(), None);
    let updates = stream::unfold(start, move |(mut events, mut backoff, pause)| {
        let list_and_watch = list_and_watch.clone();
        async move {
            if let Some(pause) = pause {
                sleep(pause).await;
            }
            let event = events.next().await?;
            if matches!(event, Err(watcher::Error::WatchStartFailed(_))) {
                // The watcher would resume without a word. A list tells listeners when they are up to date again.
                events = list_and_watch();
            }
            let pause = event.is_err().then(|| backoff.pause(Instant::now()));
            Some((translate(event), (events, backoff, pause)))
        }
    });
    updates.boxed()
}

fn translate(event: watcher::Result<watcher::Event<Arrived>>) -> Update {
    match event {
        Ok(watcher::Event::Init) => Update::Listing,
        Ok(watcher::Event::InitApply(arrived)) => Update::Listed(arrived.stored),
        Ok(watcher::Event::InitDone) => Update::ListEnded,
        Ok(watcher::Event::Apply(arrived)) => Update::Changed(arrived.stored),
        Ok(watcher::Event::Delete(arrived)) => Update::Deleted(arrived.stored),
        Err(watcher::Error::WatchError(status)) => Update::Failed(ClusterError::Refused(status)),
        Err(
            watcher::Error::InitialListFailed(error)
            | watcher::Error::WatchStartFailed(error)
            | watcher::Error::WatchFailed(error),
        ) => Update::Failed(error.into()),
        Err(error) => Update::Failed(ClusterError::Unreachable(error.to_string())),
    }
}

/// An object on its way through the watcher. Nothing but its metadata is decoded, so no object can break the
/// list for its kind.
#[derive(Clone, Debug)]
struct Arrived {
    stored: Arc<Stored>,
    version_only: ObjectMeta,
}

impl<'de> Deserialize<'de> for Arrived {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored =
            Stored::parse(Box::<RawValue>::deserialize(deserializer)?.into()).map_err(serde::de::Error::custom)?;
        let version_only = ObjectMeta { resource_version: Some(stored.version.to_string()), ..Default::default() };
        Ok(Self { stored: Arc::new(stored), version_only })
    }
}

impl Resource for Arrived {
    type DynamicType = ApiResource;
    type Scope = DynamicResourceScope;

    fn kind(resource: &ApiResource) -> Cow<'_, str> {
        DynamicObject::kind(resource)
    }

    fn group(resource: &ApiResource) -> Cow<'_, str> {
        DynamicObject::group(resource)
    }

    fn version(resource: &ApiResource) -> Cow<'_, str> {
        DynamicObject::version(resource)
    }

    fn plural(resource: &ApiResource) -> Cow<'_, str> {
        DynamicObject::plural(resource)
    }

    fn meta(&self) -> &ObjectMeta {
        &self.version_only
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.version_only
    }
}
