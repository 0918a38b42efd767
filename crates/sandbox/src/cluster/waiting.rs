//! Waits on one object. A wait that times out shows the object as it was last seen.

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::Event;
use serde_json::Value;

use super::reading::{is_ready, values};
use super::{Cluster, condition};
use crate::wait::{patience, poll};

impl Cluster {
    /// Waits until the object exists and `holds` of it, and returns it.
    pub async fn wait_for(&self, kind: &str, name: &str, holds: impl Fn(&Value) -> bool) -> Result<Value> {
        self.wait_until(kind, name, "as expected", |object| object.filter(&holds)).await
    }

    pub async fn wait_exists(&self, kind: &str, name: &str) -> Result<Value> {
        self.wait_until(kind, name, "there", |object| object).await
    }

    pub async fn wait_gone(&self, kind: &str, name: &str) -> Result<()> {
        self.wait_until(kind, name, "gone", |object| object.is_none().then_some(())).await
    }

    /// Waits for `Ready` (`ACK.ResourceSynced` on a FieldExport), for the current spec if the status tells generations.
    pub async fn wait_ready(&self, kind: &str, name: &str) -> Result<Value> {
        self.wait_until(kind, name, "ready", |object| object.filter(is_ready)).await
    }

    /// Waits until the condition has this status: `True`, `False` or `Unknown`.
    pub async fn wait_condition(&self, kind: &str, name: &str, type_: &str, status: &str) -> Result<Value> {
        let holds = |object: &Value| condition(object, type_).status == status;
        self.wait_until(kind, name, &format!("{type_}={status}"), |object| object.filter(holds)).await
    }

    pub async fn wait_reason(&self, kind: &str, name: &str, type_: &str, reason: &str) -> Result<Value> {
        let holds = |object: &Value| condition(object, type_).reason == reason;
        self.wait_until(kind, name, &format!("{type_} with reason {reason}"), |object| object.filter(holds)).await
    }

    /// Waits until the condition's message contains `text`.
    pub async fn wait_message(&self, kind: &str, name: &str, type_: &str, text: &str) -> Result<Value> {
        let text = self.expand(text);
        let holds = |object: &Value| condition(object, type_).message.contains(&text);
        self.wait_until(kind, name, &format!("{type_} with {text:?} in its message"), |object| object.filter(holds))
            .await
    }

    /// Waits until a `Secret` or `ConfigMap` holds `value` under `key`.
    pub async fn wait_value(&self, kind: &str, name: &str, key: &str, value: &str) -> Result<Value> {
        let value = self.expand(value);
        let holds = |object: &Value| values(object).is_ok_and(|values| values.get(key) == Some(&value));
        self.wait_until(kind, name, &format!("holding {key}={value:?}"), |object| object.filter(holds)).await
    }

    /// Waits for an event with this reason, and returns the latest.
    pub async fn wait_event(&self, kind: &str, name: &str, reason: &str) -> Result<Event> {
        let found = poll(patience(), || async {
            self.check_health()?;
            Ok(self.events(kind, name).await?.into_iter().rfind(|event| event.reason.as_deref() == Some(reason)))
        });
        let found = found.await?;
        let seen: Vec<_> = self.events(kind, name).await?.into_iter().map(|e| (e.reason, e.message)).collect();
        found.with_context(|| format!("timed out waiting for a {reason} event on {kind} {name}. It has: {seen:#?}"))
    }

    async fn wait_until<T>(
        &self,
        kind: &str,
        name: &str,
        state: &str,
        accept: impl Fn(Option<Value>) -> Option<T>,
    ) -> Result<T> {
        let accepted = poll(patience(), || async {
            self.check_health()?;
            Ok(accept(self.find(kind, name).await?))
        });
        if let Some(value) = accepted.await? {
            return Ok(value);
        }
        let last_seen = match self.find(kind, name).await? {
            Some(mut object) => {
                object["metadata"].as_object_mut().map(|metadata| metadata.remove("managedFields"));
                format!("It is:\n{object:#}")
            }
            None => "It does not exist.".to_owned(),
        };
        bail!("timed out waiting until {kind} {} is {state}. {last_seen}", self.expand(name))
    }
}
