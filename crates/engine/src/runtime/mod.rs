//! Runs the kinds.

mod converge;
pub(crate) mod driver;
mod entry;
mod events;
mod fence;
mod gate;
pub(crate) mod history;
mod object;
mod pass;
mod queue;
mod reporting;
mod schedule;
mod undo;

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Weak};
use std::time::Duration;

pub use driver::DRAIN;
pub use fence::Fence;
use jiff::Timestamp;
use kube::{Client, CustomResourceExt};
use parking_lot::Mutex;
use prometheus_client::registry::Registry;
use schedule::SharedQueue;
use tokio::task::{JoinError, JoinSet};
use tokio_util::sync::CancellationToken;

use crate::access::PassContext;
use crate::bounds::RemoteWatches;
use crate::bounds::memory::MemoryQuotas;
use crate::cluster::ClusterId;
use crate::metrics::{NewKindMetrics, register_loop_metrics};
use crate::own::claims::ClaimIndex;
use crate::own::follow::Update;
use crate::own::index::feed;
use crate::own::mirror::Mirror;
use crate::{Cluster, Controller, Definition, Kind, Logic, Reader, Requirement};

/// What all kinds share.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub watch_namespace: Option<String>,
    pub watch_label_selector: Option<String>,
    /// Serve only canaries.
    pub canary: bool,
    /// What every object requires at least.
    pub require_approval: Requirement,
    pub resync_interval: Option<Duration>,
    pub retry_interval: Option<Duration>,
    pub fence: Fence,
}

impl Settings {
    pub(crate) fn poll_interval(&self) -> Duration {
        self.retry_interval.unwrap_or(Duration::from_secs(30))
    }
}

/// Indexes over the objects of a kind, by the name of its CRD.
type Indexes<V> = Mutex<HashMap<&'static str, Arc<V>>>;

pub struct Engine {
    pub(crate) home: Arc<Cluster>,
    pub(crate) remotes: Mutex<HashMap<String, Weak<Cluster>>>,
    pub(crate) remote_watches: Arc<RemoteWatches>,
    pub(crate) settings: Settings,
    /// Every kind that has a loop and is switched on, in this process or another shard.
    pub(crate) kinds: Vec<Logic>,
    pub(crate) has_warned_of_namespaces: AtomicBool,
    pub(crate) started: Timestamp,
    queue: Arc<Mutex<SharedQueue>>,
    memory: Arc<MemoryQuotas>,
    claims: Indexes<ClaimIndex>,
    mirrors: Indexes<Mirror>,
    new_metrics: NewKindMetrics,
    /// For each CRD whose objects are not being followed, why not.
    troubles: Mutex<BTreeMap<&'static str, String>>,
    stop: CancellationToken,
}

impl Engine {
    /// `definitions` are all of hawser's kinds that are switched on, whether or not this process runs them.
    pub fn new(client: Client, definitions: &[Definition], settings: Settings, registry: &mut Registry) -> Arc<Self> {
        let own_crds = definitions.iter().map(|definition| definition.name).collect();
        Arc::new(Self {
            home: Arc::new(Cluster::new(ClusterId::HOME, client, own_crds, settings.poll_interval())),
            remotes: Mutex::default(),
            remote_watches: Arc::default(),
            settings,
            kinds: definitions.iter().filter_map(|definition| definition.logic).collect(),
            has_warned_of_namespaces: AtomicBool::new(false),
            started: Timestamp::now(),
            queue: Arc::default(),
            memory: Arc::default(),
            claims: Mutex::default(),
            mirrors: Mutex::default(),
            new_metrics: register_loop_metrics(registry),
            troubles: Mutex::default(),
            stop: CancellationToken::new(),
        })
    }

    /// Runs until [`stop`](Self::stop). An error means that a kind's loop itself broke.
    pub fn run(self: &Arc<Self>, controllers: Vec<Controller>) -> impl Future<Output = Result<(), JoinError>> + use<> {
        let drivers: Vec<_> = controllers.into_iter().map(|controller| controller.kind.drive(self)).collect();
        async move {
            let mut running: JoinSet<()> = drivers.into_iter().collect();
            while running.join_next().await.transpose()?.is_some() {}
            Ok(())
        }
    }

    /// A reader for commands that look and do not run: it subscribes to nothing.
    pub fn reader(self: &Arc<Self>) -> Reader {
        Reader::new(Arc::new(PassContext::for_preview(self.clone(), Arc::default())))
    }

    /// Starts no more passes, and gives those that are running a moment to end.
    pub fn stop(&self) {
        self.stop.cancel();
    }

    /// Why an edit could go unheard. `None` while every kind follows its objects, or has found its CRD missing.
    pub fn trouble(&self) -> Option<String> {
        self.troubles.lock().values().next().cloned()
    }

    /// Sets or clears the trouble of one kind. Returns whether it changed.
    fn note_trouble(&self, crd_name: &'static str, trouble: Option<String>) -> bool {
        let mut troubles = self.troubles.lock();
        let before = troubles.remove(crd_name);
        troubles.extend(trouble.clone().map(|trouble| (crd_name, trouble)));
        before != trouble
    }

    pub(crate) fn claims<K: Kind>(&self) -> Arc<ClaimIndex> {
        self.index(&self.claims, K::Object::crd_name(), ClaimIndex::absorb_kind::<K>)
    }

    pub(crate) fn mirror(&self, crd_name: &'static str) -> Arc<Mirror> {
        self.index(&self.mirrors, crd_name, Mirror::absorb)
    }

    /// Finds an index. One that is asked for the first time starts a watch, which fills it.
    fn index<V>(&self, indexes: &Indexes<V>, crd_name: &'static str, absorb: fn(&V, &Update)) -> Arc<V>
    where
        V: Default + Send + Sync + 'static,
    {
        let start = || {
            let index = Arc::<V>::default();
            let fed = index.clone();
            let fallback = self.settings.watch_namespace.clone();
            tokio::spawn(feed(self.home.clone(), crd_name, fallback, move |update| absorb(&fed, update)));
            index
        };
        indexes.lock().entry(crd_name).or_insert_with(start).clone()
    }

    /// The index of claims for the kind's loop to fill, which saves a second watch. `None` if it sees only a shard.
    fn claims_to_fill<K: Kind>(&self) -> Option<Arc<ClaimIndex>> {
        if self.settings.watch_namespace.is_some() || self.settings.watch_label_selector.is_some() {
            return None;
        }
        let index = Arc::<ClaimIndex>::default();
        self.claims.lock().insert(K::Object::crd_name(), index.clone());
        Some(index)
    }
}
