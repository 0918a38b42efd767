//! A collection of either scope, and what follows from it alone.

use std::collections::BTreeMap;

use hawser_engine::{CrdObject, Invalid, Kind, TypeRef, annotation};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::Resource;
use kube::api::ObjectMeta;

use super::member::MEMBERSHIP_LABEL;
use crate::api::{
    ClusterCollection, ClusterObject, CollectionSpec, CollectionStatus, MemberMetadata, NamespacedCollection,
    NamespacedObject, crds,
};
use crate::connect::ConfigName;
use crate::object::{Objects, PAUSED};

pub type Texts = BTreeMap<String, String>;

pub trait AnyCollection: CrdObject {
    /// The kind of its members.
    type Members: Kind;

    const DEFINITION: fn() -> CustomResourceDefinition;

    fn view(&self) -> CollectionView<'_>;
}

impl AnyCollection for ClusterCollection {
    type Members = Objects<ClusterObject>;

    const DEFINITION: fn() -> CustomResourceDefinition = crds::cluster_collection;

    fn view(&self) -> CollectionView<'_> {
        CollectionView { metadata: &self.metadata, spec: &self.spec, status: self.status.as_ref(), tenant: None }
    }
}

impl AnyCollection for NamespacedCollection {
    type Members = Objects<NamespacedObject>;

    const DEFINITION: fn() -> CustomResourceDefinition = crds::namespaced_collection;

    fn view(&self) -> CollectionView<'_> {
        let tenant = Some(self.metadata.namespace.as_deref().unwrap_or("default"));
        CollectionView { metadata: &self.metadata, spec: &self.spec.0, status: self.status.as_ref(), tenant }
    }
}

#[derive(Clone, Copy)]
pub struct CollectionView<'a> {
    pub metadata: &'a ObjectMeta,
    pub spec: &'a CollectionSpec,
    pub status: Option<&'a CollectionStatus>,
    /// The namespace of a namespaced collection.
    pub tenant: Option<&'a str>,
}

impl<'a> CollectionView<'a> {
    pub fn name(self) -> &'a str {
        self.metadata.name.as_deref().unwrap_or_default()
    }

    pub fn api_version(self) -> String {
        if self.tenant.is_some() { NamespacedCollection::api_version(&()) } else { ClusterCollection::api_version(&()) }
            .into_owned()
    }

    /// Members are written in no other version: the oldest CRD would drop their policy, and so let them delete.
    pub fn member_api_version(self) -> String {
        if self.tenant.is_some() { NamespacedObject::api_version(&()) } else { ClusterObject::api_version(&()) }
            .into_owned()
    }

    pub fn member_type(self) -> TypeRef {
        TypeRef::exact(&self.member_api_version(), "Object")
    }

    pub fn config(self) -> Result<ConfigName, Invalid> {
        ConfigName::named_by(self.spec.provider_config_ref.as_ref(), self.tenant)
    }

    /// On a canary, the annotation is meant for provider-kubernetes alone.
    pub fn is_paused(self, is_canary: bool) -> bool {
        !is_canary && annotation(self.metadata, PAUSED) == Some("true")
    }

    /// Whether a condition of this type is true of the present spec. provider-kubernetes notes no generation.
    pub fn shows(self, type_: &str) -> bool {
        let mut conditions = self.status.into_iter().flat_map(|status| &status.conditions);
        conditions.any(|condition| {
            let is_current = condition.observed_generation.is_none_or(|seen| Some(seen) == self.metadata.generation);
            condition.type_ == type_ && condition.is_true() && is_current
        })
    }

    pub fn membership_label(self) -> Texts {
        Texts::from([(MEMBERSHIP_LABEL.to_owned(), self.name().to_owned())])
    }

    pub fn template_labels(self) -> Texts {
        self.template().and_then(|template| template.labels.clone()).unwrap_or_default()
    }

    pub fn template_annotations(self) -> Texts {
        self.template().and_then(|template| template.annotations.clone()).unwrap_or_default()
    }

    fn template(self) -> Option<&'a MemberMetadata> {
        self.spec.object_template.as_ref()?.metadata.as_ref()
    }
}
