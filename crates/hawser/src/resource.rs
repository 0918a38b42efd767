//! The name of a resource in JSON output.

use std::fmt;

use hawser_engine::{Address, TypeRef};
use serde::Serialize;
use serde_json::Value;

use crate::terminal::plain;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Resource {
    pub group: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
}

impl From<&Address> for Resource {
    fn from(address: &Address) -> Self {
        let Address { type_, namespace, name } = address.clone();
        Self { group: type_.group, kind: type_.kind, namespace, name }
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let namespace = self.namespace.as_ref().map(|namespace| format!("{namespace}/")).unwrap_or_default();
        f.write_str(&plain(&format!("{} {namespace}{}", self.kind, self.name)))
    }
}

/// Where a whole object says it is.
pub fn address_of(object: &Value) -> Address {
    let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    TypeRef::referent(text("/apiVersion"), text("/kind"))
        .named(Some(text("/metadata/namespace")), text("/metadata/name"))
}
