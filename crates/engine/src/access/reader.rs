//! Reads that subscribe.

use std::sync::{Arc, Weak};

use kube::api::{Patch, PatchParams};
use kube::{Client, CustomResourceExt};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::{Duration, timeout};

use super::{PassContext, apply_locally};
use crate::bounds::memory::{account_apart, reserve};
use crate::bounds::{Exceeded, LIST_BYTES};
use crate::cluster::pages::Pages;
use crate::cluster::subscription::Topic;
use crate::cluster::{Oversize, decode};
use crate::own::claims::ClaimIndex;
use crate::own::installed::crds;
use crate::preview::Assumptions;
use crate::{Address, Claimant, Cluster, ClusterError, Kind, Served, TypeRef};

/// Shorter than any deadline of a pass, so that a condition can name the cause.
const LONGEST_WAIT_FOR_CLAIMS: Duration = Duration::from_secs(50);

/// The answer to a read that worked. A read that failed is an error, never an absence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found<T> {
    Present(T),
    Absent,
    /// The cluster confirms that it has no such kind.
    KindNotServed,
}

impl<T> Found<T> {
    pub fn into_option(self) -> Option<T> {
        match self {
            Self::Present(found) => Some(found),
            Self::Absent | Self::KindNotServed => None,
        }
    }
}

/// Whatever is read through this, or found missing, wakes the object when it changes. Reads are live, and
/// ignore the shard's filters.
#[derive(Clone)]
pub struct Reader {
    pub(crate) context: Arc<PassContext>,
    /// The cluster that is read: at first, the one that holds the object.
    pub(super) cluster: Arc<Cluster>,
    pub(crate) assumptions: Arc<Mutex<Assumptions>>,
    ignores_own_finalizers: bool,
}

impl Reader {
    pub(crate) fn new(context: Arc<PassContext>) -> Self {
        Self {
            cluster: context.engine.home.clone(),
            context,
            assumptions: Arc::default(),
            ignores_own_finalizers: false,
        }
    }

    /// Whether this process serves only canaries.
    pub fn is_canary(&self) -> bool {
        self.context.engine.settings.canary
    }

    /// Whether this reads for `hawser plan`, where other objects have yet to do their work.
    pub fn is_preview(&self) -> bool {
        self.context.overlay.is_some()
    }

    /// The namespace and the label selector that confine this process, if any.
    pub fn shard(&self) -> (Option<&str>, Option<&str>) {
        let settings = &self.context.engine.settings;
        (settings.watch_namespace.as_deref(), settings.watch_label_selector.as_deref())
    }

    #[must_use]
    pub fn on(&self, cluster: &Arc<Cluster>) -> Self {
        Self { cluster: cluster.clone(), ..self.clone() }
    }

    /// A reader whose [`get`](Self::get) does not wake the object when hawser itself edits that resource's finalizers.
    #[must_use]
    pub fn ignoring_own_finalizers(&self) -> Self {
        Self { ignores_own_finalizers: true, ..self.clone() }
    }

    /// Another cluster. All objects that give the same digest of their credentials share one client, its
    /// discovery and its watches; `connect` runs only when none is in use.
    pub async fn remote<E>(
        &self,
        credentials_digest: &str,
        connect: impl Future<Output = Result<Client, E>>,
    ) -> Result<Arc<Cluster>, E> {
        let engine = &self.context.engine;
        let in_use = engine.remotes.lock().get(credentials_digest).and_then(Weak::upgrade);
        if let Some(cluster) = in_use {
            return Ok(cluster);
        }
        let connected = Cluster::remote(connect.await?, engine.remote_watches.clone(), engine.settings.poll_interval());
        let mut remotes = engine.remotes.lock();
        remotes.retain(|_, cluster| cluster.strong_count() > 0);
        let shared = remotes.entry(credentials_digest.to_owned()).or_insert_with(|| Arc::downgrade(&connected));
        Ok(shared.upgrade().unwrap_or(connected))
    }

    /// `None` when the cluster does not serve the kind; the object is woken when its CRD arrives.
    pub async fn resolve(&self, type_: &TypeRef) -> Result<Option<Arc<Served>>, ClusterError> {
        if !self.cluster.recently_lacked(type_)
            && let Some(served) = self.cluster.resolve(type_).await?
        {
            return Ok(Some(served));
        }
        self.context.subscribe(&self.cluster, &crds(), Topic::Group(type_.group.clone())).await;
        if self.cluster.recently_lacked(type_) { Ok(None) } else { self.cluster.resolve(type_).await }
    }

    pub async fn get<T: DeserializeOwned>(&self, address: &Address) -> Result<Found<T>, ClusterError> {
        let Some(served) = self.resolve(&address.type_).await? else { return Ok(Found::KindNotServed) };
        served.collection_of(address)?;
        let (namespace, name) = (served.namespace(address.namespace.as_deref()), address.name.clone());
        if let Some(text) = self.overlaid(&served, address) {
            return decode(text, address).map(Found::Present);
        }
        let topic = match self.ignores_own_finalizers {
            true => Topic::Content { namespace: namespace.clone(), name: name.clone() },
            false => Topic::Resource { namespace: namespace.clone(), name: name.clone() },
        };
        self.context.subscribe(&self.cluster, &served, topic).await;
        let reply = match self.cluster.fetch(&served, address, self.context.oversize()).await {
            Ok(reply) => reply,
            Err(error) => return self.kind_removed_or(error, &address.type_).await,
        };
        self.context.note_read(&self.cluster, &served, (namespace, name), reply.as_deref());
        reply.map_or(Ok(Found::Absent), |text| decode(&text, address).map(Found::Present))
    }

    /// The identity and spec of one of hawser's own kinds in the home cluster, at no request. It comes from a
    /// watch and may lag by a moment. Only its creation, spec or deletion wakes the object.
    pub async fn held<T: CustomResourceExt + DeserializeOwned>(
        &self,
        address: &Address,
    ) -> Result<Found<T>, ClusterError> {
        if self.is_preview() {
            return self.get(address).await;
        }
        let mirror = self.context.engine.mirror(T::crd_name());
        mirror.sync.wait().await?;
        let (found, subscription) = mirror.read(address, &self.context.subscriber);
        self.context.hold(subscription);
        match found {
            Found::Present(json) => decode(&json, address).map(Found::Present),
            Found::Absent => Ok(Found::Absent),
            Found::KindNotServed => Ok(Found::KindNotServed),
        }
    }

    /// Every resource of a kind, in one namespace or all. Any change to any of them wakes the object, so for
    /// hawser's own kinds [`claimants`](Self::claimants) scales better.
    pub async fn list<T: DeserializeOwned + Clone>(
        &self,
        type_: &TypeRef,
        namespace: Option<&str>,
        label_selector: Option<&str>,
    ) -> Result<Found<Vec<T>>, ClusterError> {
        self.list_first(usize::MAX, type_, namespace, label_selector).await
    }

    /// As [`list`](Self::list), but reads no further than the first `count` resources.
    pub async fn list_first<T: DeserializeOwned + Clone>(
        &self,
        count: usize,
        type_: &TypeRef,
        namespace: Option<&str>,
        label_selector: Option<&str>,
    ) -> Result<Found<Vec<T>>, ClusterError> {
        if let Some(served) = self.resolve(type_).await? {
            served.collection(namespace)?;
            let topic = Topic::Collection(served.namespace(namespace));
            self.context.subscribe(&self.cluster, &served, topic).await;
        }
        self.list_unwatched(count, type_, namespace, label_selector).await
    }

    /// As [`list`](Self::list), but changes wake nobody: for tidying up, where the next pass is soon enough.
    pub async fn list_once<T: DeserializeOwned + Clone>(
        &self,
        type_: &TypeRef,
        namespace: Option<&str>,
        label_selector: Option<&str>,
    ) -> Result<Found<Vec<T>>, ClusterError> {
        self.list_unwatched(usize::MAX, type_, namespace, label_selector).await
    }

    async fn list_unwatched<T: DeserializeOwned + Clone>(
        &self,
        count: usize,
        type_: &TypeRef,
        namespace: Option<&str>,
        label_selector: Option<&str>,
    ) -> Result<Found<Vec<T>>, ClusterError> {
        let Some(served) = self.resolve(type_).await? else { return Ok(Found::KindNotServed) };
        match account_apart(self.read_list(count, &served, namespace, label_selector)).await {
            Ok(items) => Ok(Found::Present(items)),
            Err(error) => self.kind_removed_or(error, type_).await,
        }
    }

    async fn read_list<T: DeserializeOwned>(
        &self,
        count: usize,
        served: &Served,
        namespace: Option<&str>,
        label_selector: Option<&str>,
    ) -> Result<Vec<T>, ClusterError> {
        let (collection, plural) = (served.collection(namespace)?, &served.resource.plural);
        let mut pages = Pages::new(&self.cluster, &collection, label_selector);
        let (mut items, mut total_bytes) = (Vec::new(), 0);
        while items.len() < count
            && let Some(page) = pages.next().await?
        {
            total_bytes += page.iter().map(|json| json.len()).sum::<usize>();
            if total_bytes > LIST_BYTES && !self.is_preview() {
                return Err(ClusterError::Unlisted(format!("the list of {plural} {}", Exceeded::Bytes(LIST_BYTES))));
            }
            reserve(total_bytes).await;
            for json in page.into_iter().take(count - items.len()) {
                // One resource that is past a bound must not hide the others.
                let json = Oversize::Clip.handle(json.into()).await?;
                items.push(decode(&json, format_args!("an item in the list of {plural}"))?);
            }
        }
        Ok(items)
    }

    /// The objects of one of hawser's kinds whose [`claims`](crate::Describe::claims) has `key`, oldest first, in every shard.
    /// They come from a watch and may lag by a moment. The object is woken when the answer changes.
    pub async fn claimants<K: Kind>(&self, key: &str) -> Result<Vec<Claimant>, ClusterError> {
        let live = self.follow_claims::<K>(key).await?.claimants(key);
        Ok(match &self.context.overlay {
            Some(overlay) => overlay.claimants::<K>(key, live),
            None => live,
        })
    }

    /// The number of [`claimants`](Self::claimants), which may be all the objects of a kind.
    pub async fn count_claimants<K: Kind>(&self, key: &str) -> Result<usize, ClusterError> {
        if self.is_preview() {
            return Ok(self.claimants::<K>(key).await?.len());
        }
        Ok(self.follow_claims::<K>(key).await?.count(key))
    }

    async fn follow_claims<K: Kind>(&self, key: &str) -> Result<Arc<ClaimIndex>, ClusterError> {
        let index = self.context.engine.claims::<K>();
        let late = |_| ClusterError::Unlisted(format!("the watch of {} is down", K::Object::crd_name()));
        timeout(LONGEST_WAIT_FOR_CLAIMS, index.sync.wait()).await.map_err(late)??;
        self.context.hold(index.subscribe(key, &self.context.subscriber));
        Ok(index)
    }

    /// What a forced server-side apply would store. Nothing is persisted. A preview that may not ask works it out.
    pub async fn dry_run_apply(
        &self,
        address: &Address,
        manifest: &Value,
        manager: &str,
    ) -> Result<Value, ClusterError> {
        let served = self.served(&address.type_).await?;
        let dry_run = async || -> Result<Value, ClusterError> {
            let params = PatchParams::apply(manager).force().dry_run();
            let request = served.collection_of(address)?.patch(&address.name, &params, &Patch::Apply(manifest))?;
            match self.cluster.send(request, self.context.oversize()).await {
                Err(error) if self.may_assume_after(&error) => {
                    self.assumptions.lock().has_merged_locally = true;
                    let stored = self.cluster.fetch(&served, address, self.context.oversize()).await?;
                    let stored: Option<Value> = stored.map(|text| decode(&text, address)).transpose()?;
                    Ok(apply_locally(&stored.unwrap_or_default(), manifest, manager))
                }
                reply => decode(&reply?, address),
            }
        };
        let Some(overlaid) = self.overlaid(&served, address) else { return dry_run().await };

        // The server does not know the overlay, so what the apply does to the stored resource is carried over.
        let mut result: Value = decode(overlaid, address)?;
        let Some(stored) = self.cluster.fetch(&served, address, self.context.oversize()).await? else {
            json_patch::merge(&mut result, manifest);
            return Ok(result);
        };
        let applied = dry_run().await?;
        let effect = json_patch::diff(&decode(&stored, address)?, &applied);
        Ok(if json_patch::patch(&mut result, &effect).is_ok() { result } else { applied })
    }

    /// Whether this object's repairs have come so fast that they are being slowed down.
    pub fn is_contested(&self) -> bool {
        self.context.is_contested
    }

    /// How many passes in a row have failed before this one. A restart forgets them.
    pub fn failed_passes(&self) -> u32 {
        self.context.failed_passes
    }

    pub(super) fn overlaid(&self, served: &Served, address: &Address) -> Option<&String> {
        if !Arc::ptr_eq(&self.cluster, &self.context.engine.home) {
            return None;
        }
        self.context.overlay.as_ref()?.get(served, served.namespace(address.namespace.as_deref()), address.name.clone())
    }

    /// Whether the error only shows that a preview has fewer rights than the operator. Another cluster is reached with
    /// the operator's own credentials, so it would refuse the operator too.
    pub(super) fn may_assume_after(&self, error: &ClusterError) -> bool {
        self.is_preview() && Arc::ptr_eq(&self.cluster, &self.context.engine.home) && error.lacks_write_right()
    }

    pub(super) async fn served(&self, type_: &TypeRef) -> Result<Arc<Served>, ClusterError> {
        self.resolve(type_).await?.ok_or_else(|| ClusterError::NotServed(type_.clone()))
    }

    /// Passes the error on, unless it is a 404 and a new discovery shows that the kind has gone.
    async fn kind_removed_or<T>(&self, error: ClusterError, type_: &TypeRef) -> Result<Found<T>, ClusterError> {
        if error.code() == Some(404) {
            self.cluster.forget_group(&type_.group);
            if self.resolve(type_).await?.is_none() {
                return Ok(Found::KindNotServed);
            }
        }
        Err(error)
    }
}
