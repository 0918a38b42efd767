//! One Kubernetes cluster under one credential: its client, what it serves, and its shared watches.

mod address;
mod client;
mod client_keys;
mod discovery;
mod error;
pub(crate) mod feed;
mod finalizer_edits;
pub(crate) mod pages;
pub(crate) mod pauses;
mod requests;
pub(crate) mod subscription;
mod watch;

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

pub use address::{Address, TypeRef, Version};
pub use client::{client_builder, counting_client_builder};
pub use discovery::Served;
pub use error::{ClusterError, describe};
use finalizer_edits::FinalizerEdits;
use kube::Client;
use kube::api::ObjectMeta;
use parking_lot::Mutex;
pub(crate) use requests::Oversize;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use watch::{Watch, WatchKey};

use crate::bounds::RemoteWatches;
use crate::bounds::quota::Semaphores;

/// Tells clusters apart, since two can hold the same name at the same version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ClusterId(u64);

impl ClusterId {
    /// The cluster that holds hawser's objects, under hawser's own credential.
    pub const HOME: Self = Self(0);
}

pub struct Cluster {
    pub(crate) id: ClusterId,
    client: Client,
    /// For a remote cluster, the limits on watches that it shares with all others.
    watch_limits: Option<Arc<RemoteWatches>>,
    /// Makes hawser's edits of one resource's metadata wait for each other, where they would otherwise conflict.
    pub(crate) metadata_edits: Semaphores,
    pub(crate) finalizer_edits: FinalizerEdits,
    /// Names of the CRDs that hawser serves here.
    pub(crate) own_crds: Vec<&'static str>,
    /// The period of passes that stand in for a forbidden watch.
    poll_interval: Duration,
    kinds: Mutex<HashMap<TypeRef, Arc<Served>>>,
    /// Kinds found missing, with the count of CRD changes and the time at that look-up.
    lacking: Mutex<HashMap<TypeRef, (u64, Instant)>>,
    crd_changes: AtomicU64,
    watches: Mutex<HashMap<WatchKey, Weak<Watch>>>,
}

impl Cluster {
    /// A cluster that a provider config names. Whoever wrote that config may control the server.
    pub(crate) fn remote(client: Client, watch_limits: Arc<RemoteWatches>, poll_interval: Duration) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let id = ClusterId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        Arc::new(Self { watch_limits: Some(watch_limits), ..Self::new(id, client, Vec::new(), poll_interval) })
    }

    pub(crate) fn new(id: ClusterId, client: Client, own_crds: Vec<&'static str>, poll_interval: Duration) -> Self {
        Self {
            id,
            client,
            watch_limits: None,
            metadata_edits: Semaphores::new(1),
            finalizer_edits: FinalizerEdits::default(),
            own_crds,
            poll_interval,
            kinds: Mutex::default(),
            lacking: Mutex::default(),
            crd_changes: AtomicU64::new(0),
            watches: Mutex::default(),
        }
    }

    fn is_remote(&self) -> bool {
        self.id != ClusterId::HOME
    }
}

pub(crate) fn unless_absent<T>(result: Result<T, ClusterError>) -> Result<Option<T>, ClusterError> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if error.is_absent() => Ok(None),
        Err(error) => Err(error),
    }
}

pub(crate) fn decode<T: DeserializeOwned>(text: &str, resource: impl Display) -> Result<T, ClusterError> {
    // Keeping track of the path copies every key, so it is done only to explain a failure.
    serde_json::from_str(text)
        .or_else(|_| serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text)))
        .map_err(|error| ClusterError::Undecodable { resource: resource.to_string(), path: error.path().to_string() })
}

/// All that is ever kept of a resource that is only depended on. The rest of its metadata can hold its values.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Stamp {
    pub namespace: Option<String>,
    pub name: String,
    pub resource_version: String,
}

impl Stamp {
    pub fn of(metadata: &ObjectMeta) -> Self {
        let text = |field: &Option<String>| field.clone().unwrap_or_default();
        Self {
            namespace: metadata.namespace.clone(),
            name: text(&metadata.name),
            resource_version: text(&metadata.resource_version),
        }
    }
}

/// A reply, of which only the metadata is decoded.
#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct WithMetadata<M> {
    #[serde(default)]
    pub metadata: M,
}

/// A map, of which only the field `status` is decoded.
#[derive(Default, Deserialize)]
pub(crate) struct WithStatus<S> {
    pub status: Option<S>,
}
