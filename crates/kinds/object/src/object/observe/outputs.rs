//! Reads the Secrets that receive the connection details.

use hawser_engine::{Address, TypeRef, label, non_empty};
use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use kube::api::ObjectMeta;
use serde::Deserialize;

use super::Observer;
use crate::api::{Credentials, Publication, PublicationMetadata};
use crate::connect::{Connection, Route, Trust, open};
use crate::object::view::ObjectView;
use crate::problem::{Problem, Reason, Result};

pub const CONNECTION_TYPE: &str = "connection.crossplane.io/v1alpha1";
pub const OWNER_LABEL: &str = "secret.crossplane.io/owner-uid";
const DEFAULT_STORE: &str = "default";

pub struct OutputSecret {
    pub address: Address,
    pub connection: Connection,
    /// What a published Secret carries. The other kind has an owner reference instead.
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

pub fn is_published_by(view: ObjectView, secret: &ObjectMeta) -> bool {
    label(secret, OWNER_LABEL) == Some(view.uid())
}

impl Observer<'_> {
    pub(super) async fn owned_secret(self) -> Result<Option<OutputSecret>> {
        let Some(address) = self.view.connection_secret() else { return Ok(None) };
        let existing = self.reader.get(&address).await?.into_option();
        let output = OutputSecret { address, connection: Connection::Own, publication: None, existing };
        let Some(existing) = &output.existing else { return Ok(Some(output)) };
        let refuse = |why: String| Err(Problem::stuck(Reason::Publish, format!("{} {why}", output.address)));
        match existing.owner_references().iter().find(|owner| owner.controller == Some(true)) {
            Some(owner) if owner.uid != self.view.uid() => refuse(format!("belongs to {} {}", owner.kind, owner.name)),
            None if existing.type_.as_deref() != Some(CONNECTION_TYPE) => {
                refuse(format!("exists and is not of the type {CONNECTION_TYPE}"))
            }
            _ => Ok(Some(output)),
        }
    }

    pub(super) async fn published(self) -> Result<Option<OutputSecret>> {
        if self.view.tenant.is_some() {
            return Ok(None);
        }
        let Some(wanted) = &self.view.spec.publish_connection_details_to else { return Ok(None) };
        let Some((namespace, connection)) = self.store(wanted).await? else { return Ok(None) };
        let mut metadata = wanted.metadata.clone().unwrap_or_default();
        metadata.labels.get_or_insert_default().insert(OWNER_LABEL.to_owned(), self.view.uid().to_owned());
        let address = Address::namespaced::<Secret>(&namespace, &wanted.name);
        let existing: Option<Secret> = connection.reader(self.reader).get(&address).await?.into_option();
        if existing.as_ref().is_some_and(|secret| !is_published_by(self.view, &secret.metadata)) {
            let message = format!("{address} exists and was not published by this Object");
            return Err(Problem::stuck(Reason::Publish, message));
        }
        Ok(Some(OutputSecret { address, connection, publication: Some(metadata), existing }))
    }

    /// The namespace and the cluster of a store, unless it is optional and missing.
    async fn store(self, wanted: &Publication) -> Result<Option<(String, Connection)>> {
        let name = store_name(wanted);
        let address = TypeRef::exact("secrets.crossplane.io/v1alpha1", "StoreConfig").named(None, name);
        let Some(StoreConfig { spec }) = self.reader.get(&address).await?.into_option() else {
            return match &wanted.config_ref {
                _ if name == DEFAULT_STORE => Ok(Some((self.flags.default_store_namespace.clone(), Connection::Own))),
                Some(reference) if reference.is_optional() => Ok(None),
                _ if self.view.metadata.deletion_timestamp.is_some() => Ok(None),
                _ => Err(Problem::waiting(Reason::Publish, format!("{address} does not exist"))),
            };
        };
        if let Some(other) = non_empty(&spec.type_).filter(|type_| *type_ != "Kubernetes") {
            let message = format!("{address} has the type {other}, which hawser does not support");
            return Err(Problem::stuck(Reason::Publish, message));
        }
        let route = spec.kubernetes.map(|store| Route::without_identity(&store.auth, "spec.kubernetes.auth"));
        let invalid = |fault| Problem::stuck(Reason::Publish, fault).within(&address);
        let route = route.unwrap_or(Ok(Route::Own)).map_err(invalid)?;
        // Only an administrator can have written a StoreConfig.
        let trust = Trust::of_administrator(self.flags);
        let connection = open(&route, trust, self.reader).await.map_err(|problem| problem.within(&address))?;
        Ok(Some((spec.default_scope, connection)))
    }
}
