//! The home cluster as it would be once some manifests are applied. A preview's reads see this first.

use std::collections::HashMap;
use std::sync::Arc;

use kube::CustomResourceExt;
use parking_lot::Mutex;
use serde_json::Value;

use crate::own::claims::ClaimIndex;
use crate::own::follow::Update;
use crate::own::stored::Stored;
use crate::{Address, Claimant, Kind, Served};

/// Group, kind, namespace and name.
type Key = (String, String, Option<String>, String);

#[derive(Clone, Default)]
pub struct Overlay {
    resources: HashMap<Key, String>,
    /// The claims of these resources by the name of their CRD, each built on first use. Clones share them until
    /// one of them changes.
    claims: Arc<Mutex<HashMap<&'static str, Arc<ClaimIndex>>>>,
}

impl Overlay {
    pub fn insert(&mut self, address: Address, resource: &Value) {
        let Address { type_, namespace, name } = address;
        self.resources.insert((type_.group, type_.kind, namespace, name), resource.to_string());
        self.claims = Arc::default();
    }

    pub(crate) fn get(&self, served: &Served, namespace: Option<String>, name: String) -> Option<&String> {
        self.resources.get(&(served.resource.group.clone(), served.resource.kind.clone(), namespace, name))
    }

    /// The `live` claimants of `key`, with those that the manifests add, change or delete put right.
    pub(crate) fn claimants<K: Kind>(&self, key: &str, mut live: Vec<Claimant>) -> Vec<Claimant> {
        let resource = K::Object::api_resource();
        live.retain(|claimant| {
            let (namespace, name) = (claimant.namespace.as_deref().map(str::to_owned), claimant.name.to_string());
            !self.resources.contains_key(&(resource.group.clone(), resource.kind.clone(), namespace, name))
        });
        let index = self.claims.lock().entry(K::Object::crd_name()).or_insert_with(|| self.index::<K>()).clone();
        live.extend(index.claimants(key));
        live.sort();
        live
    }

    fn index<K: Kind>(&self) -> Arc<ClaimIndex> {
        let (index, resource) = (ClaimIndex::default(), K::Object::api_resource());
        let of_kind =
            self.resources.iter().filter(|((group, kind, ..), _)| *group == resource.group && *kind == resource.kind);
        for stored in of_kind.filter_map(|(_, text)| Stored::parse(text.as_str().into()).ok()) {
            index.absorb_kind::<K>(&Update::Changed(Arc::new(stored)));
        }
        Arc::new(index)
    }
}
