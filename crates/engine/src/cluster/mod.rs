//! One Kubernetes cluster under one credential: its client, what it serves, and its shared watches.

mod address;
pub(crate) mod backoff;
mod client;
mod client_keys;
mod discovery;
mod error;
pub(crate) mod subscription;
mod watch;

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

pub use address::{Address, TypeRef, Version};
pub use client::client_builder;
pub use discovery::Served;
pub use error::{ClusterError, describe};
use kube::Client;
use kube::api::GetParams;
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use watch::{Watch, WatchKey};

pub struct Cluster {
    pub(crate) client: Client,
    /// Names of the CRDs that hawser serves here.
    own_crds: Vec<&'static str>,
    /// The period of passes that stand in for a forbidden watch.
    poll_interval: Duration,
    kinds: Mutex<HashMap<TypeRef, Arc<Served>>>,
    /// Kinds found missing, with the count of CRD changes and the time at that look-up.
    lacking: Mutex<HashMap<TypeRef, (u64, Instant)>>,
    crd_changes: AtomicU64,
    watches: Mutex<HashMap<WatchKey, Weak<Watch>>>,
}

impl Cluster {
    pub(crate) fn new(client: Client, own_crds: Vec<&'static str>, poll_interval: Duration) -> Arc<Self> {
        Arc::new(Self {
            client,
            own_crds,
            poll_interval,
            kinds: Mutex::default(),
            lacking: Mutex::default(),
            crd_changes: AtomicU64::new(0),
            watches: Mutex::default(),
        })
    }

    /// Replies stay text until [`decode`], because the client's own decoding logs a body it cannot read.
    pub(crate) async fn send(&self, request: http::Request<Vec<u8>>) -> Result<String, ClusterError> {
        Ok(self.client.request_text(request).await?)
    }

    pub(crate) async fn fetch(&self, served: &Served, address: &Address) -> Result<Option<String>, ClusterError> {
        unless_absent(self.send(served.holding(address)?.get(&address.name, &GetParams::default())?).await)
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
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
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

/// A reply, of which only the metadata is decoded.
#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct WithMetadata<M> {
    #[serde(default)]
    pub metadata: M,
}
