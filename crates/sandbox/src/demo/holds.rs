//! Finds the objects whose steps wait for approval, and approves a teardown.

use std::fmt;

use anyhow::{Result, bail};
use hawser_engine::{APPROVED, Address, Condition, Hold, TypeRef, approve_command};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{Api, DynamicObject, ListParams, ResourceExt};
use serde::Deserialize;
use serde_json::json;

use crate::Cluster;

const CATEGORY: &str = "hawser";

/// Looks at all of hawser's kinds in all namespaces, since an example's Objects make objects that it does not list.
pub struct Holds {
    cluster: Cluster,
    kinds: Vec<ServedKind>,
}

#[derive(Clone, PartialEq)]
struct ServedKind {
    group: String,
    version: String,
    kind: String,
}

#[derive(Clone, PartialEq)]
pub struct HeldObject {
    kind: ServedKind,
    namespace: Option<String>,
    name: String,
    hold: Hold,
    is_being_deleted: bool,
}

impl Holds {
    pub async fn new(cluster: &Cluster) -> Result<Self> {
        let crds = Api::<CustomResourceDefinition>::all(cluster.client()).list(&ListParams::default()).await?;
        Ok(Self { cluster: cluster.clone(), kinds: crds.into_iter().filter_map(ServedKind::of).collect() })
    }

    /// Looks at one kind, given as `apiVersion/Kind`, whose CRD may be another operator's.
    pub fn of_kind(cluster: &Cluster, kind: &str) -> Result<Self> {
        let [group, version, kind] = kind.split('/').collect::<Vec<_>>()[..] else { bail!("{kind} has no API group") };
        let [group, version, kind] = [group, version, kind].map(str::to_owned);
        Ok(Self { cluster: cluster.clone(), kinds: vec![ServedKind { group, version, kind }] })
    }

    /// The held objects, without those that have their approval already.
    pub async fn list(&self) -> Result<Vec<HeldObject>> {
        let mut held = Vec::new();
        for kind in &self.kinds {
            match self.cluster.everywhere(&kind.to_string()).await?.list(&ListParams::default()).await {
                Ok(objects) => held.extend(objects.iter().filter_map(|object| HeldObject::of(kind, object))),
                // Somebody has deleted the CRD.
                Err(kube::Error::Api(status)) if status.code == 404 => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(held)
    }

    /// Approves the held steps of each object that is being deleted, and of no other. Returns those objects.
    pub async fn approve_deletions(&self) -> Result<Vec<HeldObject>> {
        let mut approved = Vec::new();
        for object in self.list().await?.into_iter().filter(|object| object.is_being_deleted) {
            let (kind, path) = (object.kind.to_string(), object.path());
            let approval = json!({"metadata": {"annotations": {APPROVED: object.hold.digest}}});
            match self.cluster.patch(&kind, &path, approval).await {
                Ok(_) => approved.push(object),
                // Its steps may have become needless since it was listed.
                Err(_) if self.cluster.find(&kind, &path).await?.is_none() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(approved)
    }
}

impl ServedKind {
    fn of(crd: CustomResourceDefinition) -> Option<Self> {
        let is_hawsers = crd.spec.names.categories.iter().flatten().any(|category| category == CATEGORY);
        let version = crd.spec.versions.into_iter().find(|version| version.storage)?.name;
        is_hawsers.then_some(Self { group: crd.spec.group, version, kind: crd.spec.names.kind })
    }
}

impl fmt::Display for ServedKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.group, self.version, self.kind)
    }
}

impl HeldObject {
    fn of(kind: &ServedKind, object: &DynamicObject) -> Option<Self> {
        let conditions = Vec::<Condition>::deserialize(&object.data["status"]["conditions"]).ok()?;
        let hold = Hold::among(&conditions).filter(|hold| object.annotations().get(APPROVED) != Some(&hold.digest))?;
        let is_being_deleted = object.metadata.deletion_timestamp.is_some();
        Some(Self {
            kind: kind.clone(),
            namespace: object.namespace(),
            name: object.name_any(),
            hold,
            is_being_deleted,
        })
    }

    /// Like `AtlasProject shop/shop`.
    pub fn label(&self) -> String {
        format!("{} {}", self.kind.kind, self.path())
    }

    pub fn steps(&self) -> &[String] {
        &self.hold.steps
    }

    /// The command with which a person approves the steps.
    pub fn command(&self) -> String {
        let type_ = TypeRef::preferred(&self.kind.group, &self.kind.kind);
        approve_command(&Address { type_, namespace: self.namespace.clone(), name: self.name.clone() })
    }

    fn path(&self) -> String {
        self.namespace.as_ref().map_or_else(|| self.name.clone(), |namespace| format!("{namespace}/{}", self.name))
    }
}
