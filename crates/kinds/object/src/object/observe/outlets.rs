//! Reads the Secrets that receive the connection details.

use hawser_engine::{Address, TypeRef};
use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use kube::api::ObjectMeta;
use serde::Deserialize;

use super::Scene;
use crate::api::{Credentials, Publication, PublicationMetadata, set};
use crate::connect::{Connection, Route, connect_by};
use crate::object::view::View;
use crate::problem::{Problem, Reason};

pub const CONNECTION_TYPE: &str = "connection.crossplane.io/v1alpha1";
pub const OWNER_LABEL: &str = "secret.crossplane.io/owner-uid";
const DEFAULT_STORE: &str = "default";

pub struct Outlet {
    pub address: Address,
    pub connection: Connection,
    /// What a published Secret carries. The other kind of outlet has an owner reference instead.
    pub publication: Option<PublicationMetadata>,
    pub existing: Option<Secret>,
}

#[derive(Deserialize)]
struct StoreConfig {
    spec: Store,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Store {
    #[serde(rename = "type")]
    type_: Option<String>,
    default_scope: String,
    kubernetes: Option<KubernetesStore>,
}

#[derive(Deserialize)]
struct KubernetesStore {
    auth: Credentials,
}

/// The name of the StoreConfig.
pub fn store_name(publication: &Publication) -> &str {
    publication.config_ref.as_ref().map_or(DEFAULT_STORE, |reference| &reference.name)
}

pub fn is_published_by(view: View, secret: &ObjectMeta) -> bool {
    secret.labels.as_ref().and_then(|labels| labels.get(OWNER_LABEL)).is_some_and(|uid| uid == view.uid())
}

impl Scene<'_> {
    pub(super) async fn outlets(self) -> Vec<Result<Outlet, Problem>> {
        [self.owned_secret().await, self.published().await].into_iter().filter_map(Result::transpose).collect()
    }

    pub(super) async fn owned_secret(self) -> Result<Option<Outlet>, Problem> {
        let Some(address) = self.view.connection_secret() else { return Ok(None) };
        let outlet = self.outlet(address, Connection::Own, None).await?;
        let Some(existing) = &outlet.existing else { return Ok(Some(outlet)) };
        let refuse = |why: String| Err(Reason::Publish.stuck(format!("{} {why}", outlet.address)));
        match existing.owner_references().iter().find(|owner| owner.controller == Some(true)) {
            Some(owner) if owner.uid != self.view.uid() => refuse(format!("belongs to {} {}", owner.kind, owner.name)),
            None if existing.type_.as_deref() != Some(CONNECTION_TYPE) => {
                refuse(format!("exists and is not of the type {CONNECTION_TYPE}"))
            }
            _ => Ok(Some(outlet)),
        }
    }

    pub(super) async fn published(self) -> Result<Option<Outlet>, Problem> {
        let wanted = self.view.spec.publish_connection_details_to.as_ref().filter(|_| self.view.tenant.is_none());
        let Some(wanted) = wanted else { return Ok(None) };
        let Some((namespace, connection)) = self.store(wanted).await? else { return Ok(None) };
        let mut metadata = wanted.metadata.clone().unwrap_or_default();
        metadata.labels.get_or_insert_default().insert(OWNER_LABEL.to_owned(), self.view.uid().to_owned());
        let outlet =
            self.outlet(Address::namespaced::<Secret>(&namespace, &wanted.name), connection, Some(metadata)).await?;
        if outlet.existing.as_ref().is_some_and(|secret| !is_published_by(self.view, &secret.metadata)) {
            return Err(
                Reason::Publish.stuck(format!("{} exists and was not published by this Object", outlet.address))
            );
        }
        Ok(Some(outlet))
    }

    /// The namespace and the cluster of a store, unless it is optional and missing.
    async fn store(self, wanted: &Publication) -> Result<Option<(String, Connection)>, Problem> {
        let name = store_name(wanted);
        let address = TypeRef::exact("secrets.crossplane.io/v1alpha1", "StoreConfig").named(None, name);
        let Some(StoreConfig { spec }) = self.home.get(&address).await?.into_option() else {
            return match &wanted.config_ref {
                _ if name == DEFAULT_STORE => Ok(Some((self.flags.default_store_namespace.clone(), Connection::Own))),
                Some(reference) if reference.is_optional() => Ok(None),
                _ if self.view.metadata.deletion_timestamp.is_some() => Ok(None),
                _ => Err(Reason::Publish.waiting(format!("{address} does not exist"))),
            };
        };
        if let Some(other) = set(&spec.type_).filter(|type_| *type_ != "Kubernetes") {
            return Err(Reason::Publish.stuck(format!("{address} has the type {other}, which hawser does not support")));
        }
        let route = spec.kubernetes.map(|store| Route::without_identity(&store.auth, "spec.kubernetes.auth"));
        let route = route.unwrap_or(Ok(Route::Own)).map_err(|fault| Reason::Publish.stuck(fault).within(&address))?;
        let connection = connect_by(&route, self.home, self.flags).await.map_err(|problem| problem.within(&address))?;
        Ok(Some((spec.default_scope, connection)))
    }

    async fn outlet(
        self,
        address: Address,
        connection: Connection,
        publication: Option<PublicationMetadata>,
    ) -> Result<Outlet, Problem> {
        let existing = connection.reader(self.home).get(&address).await?.into_option();
        Ok(Outlet { address, connection, publication, existing })
    }
}
