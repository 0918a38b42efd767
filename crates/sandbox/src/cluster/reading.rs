//! The parts of an object that tests look at most: conditions, events and stored values.

use std::collections::BTreeMap;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use k8s_openapi::api::core::v1::Event;
use kube::api::{Api, ListParams};
use serde::Deserialize;
use serde_json::Value;

use super::Cluster;

/// One entry of `status.conditions`. What the entry lacks is empty.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    pub status: String,
    pub reason: String,
    pub message: String,
    pub observed_generation: Option<i64>,
}

/// The condition of this type; an empty one if the object has none.
pub fn condition(object: &Value, type_: &str) -> Condition {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    let found = conditions.find(|condition| condition["type"] == type_);
    found.and_then(|condition| Condition::deserialize(condition).ok()).unwrap_or_default()
}

impl Condition {
    /// The condition that says whether the object is ready: `Ready`, or `ACK.ResourceSynced` on a FieldExport.
    pub fn of_readiness(object: &Value) -> Self {
        condition(object, if object["kind"] == "FieldExport" { "ACK.ResourceSynced" } else { "Ready" })
    }
}

/// Whether the object is ready, and not merely as of an older spec.
pub fn is_ready(object: &Value) -> bool {
    let readiness = Condition::of_readiness(object);
    let observed = readiness.observed_generation.or(object["status"]["observedGeneration"].as_i64());
    readiness.status == "True"
        && observed.is_none_or(|observed| Some(observed) >= object["metadata"]["generation"].as_i64())
}

/// The `data` of a ConfigMap, or the decoded `data` of a Secret.
pub(super) fn values(object: &Value) -> Result<BTreeMap<String, String>> {
    let mut values = Option::<BTreeMap<String, String>>::deserialize(&object["data"])?.unwrap_or_default();
    if object["kind"] == "Secret" {
        for value in values.values_mut() {
            *value = String::from_utf8_lossy(&BASE64_STANDARD.decode(&value)?).into_owned();
        }
    }
    Ok(values)
}

impl Cluster {
    /// The decoded values of a Secret.
    pub async fn secret(&self, name: &str) -> Result<BTreeMap<String, String>> {
        values(&self.get("v1/Secret", name).await?)
    }

    pub async fn config_map(&self, name: &str) -> Result<BTreeMap<String, String>> {
        values(&self.get("v1/ConfigMap", name).await?)
    }

    /// The events about an object, which need not exist any more, in the order they were stored.
    pub async fn events(&self, kind: &str, name: &str) -> Result<Vec<Event>> {
        let (api, name) = self.locate(kind, name).await?;
        let kind = kind.rsplit('/').next().unwrap_or(kind);
        let namespace = api.namespace().unwrap_or_default();
        let fields =
            format!("involvedObject.kind={kind},involvedObject.name={name},involvedObject.namespace={namespace}");
        let mut events = Api::<Event>::all(self.client()).list(&ListParams::default().fields(&fields)).await?.items;
        events.sort_by_key(|event| event.metadata.resource_version.as_ref().and_then(|v| v.parse::<u64>().ok()));
        Ok(events)
    }
}
