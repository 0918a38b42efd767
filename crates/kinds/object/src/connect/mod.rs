//! From a provider config to a cluster.

mod identity;
mod kubeconfig;
mod route;
mod source;

use std::sync::Arc;

use hawser_engine::{Address, Cluster, Invalid, Reader, Writer};
use identity::CloudIdentity;
pub use kubeconfig::Trust;
pub use route::Route;
use sha2::{Digest, Sha256};

use crate::ObjectFlags;
use crate::api::{ClusterProviderConfig, ConfigReference, ConfigSpec, NamespacedProviderConfig, ProviderConfig};
use crate::problem::{Problem, Reason, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ConfigName {
    /// The ProviderConfig of cluster-scoped Objects.
    Cluster(String),
    /// A ClusterProviderConfig.
    Shared(String),
    /// A namespaced ProviderConfig.
    Tenant { namespace: String, name: String },
}

impl ConfigName {
    /// The config that a `providerConfigRef` names. `tenant` is the namespace of the object that has it, if any.
    pub fn named_by(reference: Option<&ConfigReference>, tenant: Option<&str>) -> Result<Self, Invalid> {
        let name = reference.map_or("default", |reference| &reference.name).to_owned();
        match (tenant, reference.and_then(|reference| reference.kind.as_deref())) {
            (None, _) => Ok(Self::Cluster(name)),
            (Some(_), None | Some("ClusterProviderConfig")) => Ok(Self::Shared(name)),
            (Some(namespace), Some("ProviderConfig")) => Ok(Self::Tenant { namespace: namespace.into(), name }),
            (Some(_), Some(_)) => {
                Err(Invalid::new("spec.providerConfigRef.kind", "must be ClusterProviderConfig or ProviderConfig"))
            }
        }
    }

    pub fn address(&self) -> Address {
        match self {
            Self::Cluster(name) => Address::cluster_wide::<ProviderConfig>(name),
            Self::Shared(name) => Address::cluster_wide::<ClusterProviderConfig>(name),
            Self::Tenant { namespace, name } => Address::namespaced::<NamespacedProviderConfig>(namespace, name),
        }
    }

    /// What its users claim, and the lane they share.
    pub fn key(&self) -> String {
        self.address().to_string()
    }

    async fn read(&self, reader: &Reader) -> Result<Option<ConfigSpec>> {
        let address = self.address();
        Ok(match self {
            Self::Cluster(_) => reader.held::<ProviderConfig>(&address).await?.into_option().map(|it| it.spec),
            Self::Shared(_) => reader.held::<ClusterProviderConfig>(&address).await?.into_option().map(|it| it.spec.0),
            Self::Tenant { .. } => {
                reader.held::<NamespacedProviderConfig>(&address).await?.into_option().map(|it| it.spec.0)
            }
        })
    }
}

/// A cluster to work in.
#[derive(Clone, Default)]
pub enum Connection {
    /// Through hawser's own credentials.
    #[default]
    Own,
    Remote(Arc<Cluster>),
}

impl Connection {
    pub fn is_own(&self) -> bool {
        matches!(self, Self::Own)
    }

    pub fn reader(&self, local: &Reader) -> Reader {
        match self {
            Self::Own => local.clone(),
            Self::Remote(cluster) => local.on(cluster),
        }
    }

    pub fn writer(&self, local: &Writer) -> Writer {
        match self {
            Self::Own => local.clone(),
            Self::Remote(cluster) => local.on(cluster),
        }
    }
}

/// Connects through a config that must exist. `is_optional` says that a reference to it asks otherwise, in vain.
pub async fn connect_to(
    config: &ConfigName,
    is_optional: bool,
    reader: &Reader,
    flags: &ObjectFlags,
) -> Result<Connection> {
    let address = config.address();
    let connection = connect(config, reader, flags).await;
    let connection = connection.map_err(|problem| Problem { reason: Reason::Connect, ..problem }.within(&address))?;
    connection.ok_or_else(|| {
        let note = if is_optional { ", and a provider config is never Optional" } else { "" };
        Problem::waiting(Reason::Connect, format!("{address} does not exist{note}"))
    })
}

/// `None` when the config does not exist.
async fn connect(config: &ConfigName, reader: &Reader, flags: &ObjectFlags) -> Result<Option<Connection>> {
    let Some(spec) = config.read(reader).await? else { return Ok(None) };
    let route = Route::of(&spec).map_err(|fault| Problem::stuck(Reason::Connect, fault))?;
    let trust = match config {
        ConfigName::Tenant { namespace, .. } => {
            let admitted = route.admit_for_tenant(namespace, flags.trust_namespaced_provider_configs);
            admitted.map_err(|fault| Problem::stuck(Reason::Connect, fault))?;
            Trust::Tenant
        }
        _ => Trust::of_administrator(flags),
    };
    open(&route, trust, reader).await.map(Some)
}

pub async fn open(route: &Route, trust: Trust, reader: &Reader) -> Result<Connection> {
    let Route::Kubeconfig { source, identity } = route else { return Ok(Connection::Own) };
    let kubeconfig = source.read(reader).await?;
    let identity = match identity {
        None => None,
        Some(CloudIdentity::AmbientAws) => Some(CloudIdentity::AmbientAws),
        Some(CloudIdentity::AmbientGoogle) => Some(CloudIdentity::AmbientGoogle),
        Some(CloudIdentity::Google(source)) => Some(CloudIdentity::Google(source.read(reader).await?)),
        Some(CloudIdentity::AzureServicePrincipal(source)) => {
            Some(CloudIdentity::AzureServicePrincipal(source.read(reader).await?))
        }
        Some(CloudIdentity::AzureWorkload(source)) => Some(CloudIdentity::AzureWorkload(source.read(reader).await?)),
    };
    let [type_, key] = identity.as_ref().map_or(["", ""], CloudIdentity::type_and_text);
    // The trust is part of the digest, or a tenant could share a client that passed laxer checks.
    let parts: [&str; 4] = [&format!("{trust:?}"), &kubeconfig, type_, key];
    let digest = parts.iter().fold(Sha256::new(), |digest, part| digest.chain_update(Sha256::digest(part)));
    let client = kubeconfig::client(&kubeconfig, identity.as_ref(), trust);
    let cluster = reader.remote(&hex::encode(digest.finalize()), client).await;
    cluster.map(Connection::Remote).map_err(|problem| Problem::retry(Reason::Connect, problem))
}
