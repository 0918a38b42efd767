//! A CRD as it is installed, which may be another operator's.

use jiff::Timestamp;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, CustomResourceDefinitionNames,
};
use kube::api::{ApiResource, GetParams, GroupVersionKind, ObjectMeta};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::cluster::{Oversize, WithMetadata, WithStatus, decode, unless_absent};
use crate::crd::{CATEGORY, Shape};
use crate::{Address, Cluster, ClusterError, Condition, Served};

pub fn crds() -> Served {
    Served { resource: ApiResource::erase::<CustomResourceDefinition>(&()), namespaced: false }
}

#[derive(Debug, PartialEq)]
pub struct Installed {
    /// In the storage version, which needs no conversion webhook.
    pub served: Served,
    pub has_status_subresource: bool,
    pub status: Shape,
}

impl Installed {
    /// `None` until the CRD exists and is established.
    pub async fn read(cluster: &Cluster, name: &str) -> Result<Option<Self>, ClusterError> {
        let Some(Crd { spec, status, .. }) = Crd::read(cluster, name).await? else { return Ok(None) };
        if !status.conditions.iter().flatten().any(|it| it.type_ == "Established" && it.is_true()) {
            return Ok(None);
        }
        let version = spec.versions.into_iter().filter(|version| version.served).max_by_key(|version| version.storage);
        let Some(version) = version else { return Ok(None) };
        let gvk = GroupVersionKind::gvk(&spec.group, &version.name, &spec.names.kind);
        let resource = ApiResource::from_gvk_with_plural(&gvk, &spec.names.plural);
        Ok(Some(Self {
            served: Served { resource, namespaced: spec.scope == "Namespaced" },
            has_status_subresource: version.subresources.status.is_some(),
            status: version.schema.root.properties.status.unwrap_or_else(Shape::open),
        }))
    }

    /// When the CRD was last written, if it is hawser's own.
    pub async fn ours_since(cluster: &Cluster, name: &str) -> Result<Option<Timestamp>, ClusterError> {
        let Some(Crd { metadata, spec, .. }) = Crd::read(cluster, name).await? else { return Ok(None) };
        if !spec.names.categories.iter().flatten().any(|category| category == CATEGORY) {
            return Ok(None);
        }
        let writes = metadata.managed_fields.into_iter().flatten().filter(|entry| entry.subresource.is_none());
        Ok(writes.filter_map(|entry| entry.time).chain(metadata.creation_timestamp).map(|time| time.0).max())
    }

    /// Whether the CRD is being deleted or is gone. This asks the server, since a watch could be late with the news.
    pub async fn is_being_deleted(cluster: &Cluster, name: &str) -> Result<bool, ClusterError> {
        let request = crds().collection(None)?.get_metadata(name, &GetParams::default())?;
        let Some(text) = unless_absent(cluster.send(request, Oversize::Clip).await)? else { return Ok(true) };
        Ok(decode::<WithMetadata<ObjectMeta>>(&text, name)?.metadata.deletion_timestamp.is_some())
    }
}

// The few fields that matter here. The full CRD type would build a tree of the whole schema.
#[derive(Deserialize)]
struct Crd {
    metadata: ObjectMeta,
    spec: Spec,
    status: CrdStatus,
}

impl Crd {
    async fn read(cluster: &Cluster, name: &str) -> Result<Option<Self>, ClusterError> {
        let address = Address::cluster_wide::<CustomResourceDefinition>(name);
        let text = cluster.fetch(&crds(), &address, Oversize::Keep).await?;
        text.map(|text| decode(&text, address)).transpose()
    }
}

#[derive(Deserialize)]
struct CrdStatus {
    conditions: Option<Vec<Condition>>,
}

#[derive(Deserialize)]
struct Spec {
    group: String,
    names: CustomResourceDefinitionNames,
    scope: String,
    versions: Vec<CrdVersion>,
}

#[derive(Deserialize)]
struct CrdVersion {
    name: String,
    served: bool,
    storage: bool,
    #[serde(default)]
    subresources: WithStatus<IgnoredAny>,
    #[serde(default)]
    schema: Schema,
}

#[derive(Default, Deserialize)]
struct Schema {
    #[serde(rename = "openAPIV3Schema")]
    root: Root,
}

#[derive(Default, Deserialize)]
struct Root {
    #[serde(default)]
    properties: WithStatus<Shape>,
}
