//! Publishes Kubernetes events.

use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::{Event, EventSource, ObjectReference};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::api::ObjectMeta;
use tokio::time::timeout;

use super::object::OwnObject;
use crate::Notice;
use crate::access::post_params;
use crate::bounds::shortened;
use crate::model::report::Severity;

const TIMEOUT: Duration = Duration::from_secs(5);

/// An event that cannot be stored is no reason to fail a pass.
pub async fn publish(object: &OwnObject, source: &str, notice: Notice) {
    let (stored, resource) = (&object.stored, &object.installed.served.resource);
    let now = Some(Time(Timestamp::now()));
    let event = Event {
        metadata: ObjectMeta { generate_name: Some(format!("{}-", stored.uid)), ..Default::default() },
        involved_object: ObjectReference {
            api_version: Some(resource.api_version.clone()),
            kind: Some(resource.kind.clone()),
            namespace: stored.key.namespace.as_deref().map(str::to_owned),
            name: Some(stored.key.name.to_string()),
            uid: Some(stored.uid.to_string()),
            ..Default::default()
        },
        type_: Some(if notice.severity == Severity::Warning { "Warning" } else { "Normal" }.to_owned()),
        reason: Some(notice.reason),
        message: Some(shortened(&notice.message)),
        source: Some(EventSource { component: Some(source.to_owned()), host: None }),
        reporting_component: Some(source.to_owned()),
        first_timestamp: now.clone(),
        last_timestamp: now,
        count: Some(1),
        ..Default::default()
    };
    let namespace = stored.key.namespace.as_deref().unwrap_or("default");
    if let Ok(Err(error)) = timeout(TIMEOUT, object.cluster.post(Some(namespace), &post_params(), &event)).await {
        tracing::debug!(%error, "an event was not stored");
    }
}
