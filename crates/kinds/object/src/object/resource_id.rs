//! The identity of a resource, as manifests spell it.

use std::fmt;

use hawser_engine::{Address, TypeRef};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use crate::api::{GROUP, NAMESPACED_GROUP};
use crate::naming::hash;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ResourceId {
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
}

impl ResourceId {
    pub fn of(resource: &Value) -> Option<Self> {
        let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        Some(Self {
            api_version: text(&resource["apiVersion"])?,
            kind: text(&resource["kind"])?,
            namespace: text(&resource["metadata"]["namespace"]),
            name: text(&resource["metadata"]["name"])?,
        })
    }

    pub fn of_object(namespace: Option<&str>, name: &str) -> Self {
        let group = if namespace.is_some() { NAMESPACED_GROUP } else { GROUP };
        Self {
            api_version: format!("{group}/v1alpha1"),
            kind: "Object".to_owned(),
            namespace: namespace.map(str::to_owned),
            name: name.to_owned(),
        }
    }

    /// The address of something that is written, in the version it is written in.
    pub fn target(&self) -> Address {
        TypeRef::exact(&self.api_version, &self.kind).named(self.namespace.as_deref(), &self.name)
    }

    /// The address of something that is read.
    pub fn referent(&self) -> Address {
        TypeRef::referent(&self.api_version, &self.kind).named(self.namespace.as_deref(), &self.name)
    }

    pub fn group(&self) -> &str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    pub fn is_object(&self) -> bool {
        self.kind == "Object" && [GROUP, NAMESPACED_GROUP].contains(&self.group())
    }

    pub fn is_core(&self, kind: &str) -> bool {
        self.api_version == "v1" && self.kind == kind
    }

    /// The same in every API version. Objects claim the keys of their referents.
    pub fn key(&self) -> String {
        let namespace = if self.group() == GROUP { "" } else { self.namespace.as_deref().unwrap_or_default() };
        [self.group(), &self.kind, namespace, &self.name].join("/")
    }

    /// Lets Objects recognise a target without naming it.
    pub fn digest(&self) -> String {
        hash(&self.key())
    }
}

impl fmt::Display for ResourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.target().fmt(f)
    }
}
