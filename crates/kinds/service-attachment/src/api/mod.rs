//! The custom resource, as Config Connector defines it.
#![allow(clippy::duplicated_attributes, reason = "printer columns share their types")]

pub mod annotations;
mod status;

use kube::{CustomResource, ResourceExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
pub use status::{AttachmentStatus, ConnectedEndpoint, PscId};

use crate::link::Link;

pub const FINALIZER: &str = "cnrm.cloud.google.com/finalizer";
/// Held until it is known that the object is not merely going with its CRD.
pub const DEFENDER: &str = "cnrm.cloud.google.com/deletion-defender";
pub const READY: &str = "Ready";
pub const UP_TO_DATE: &str = "UpToDate";
const CONFIG_CONNECTOR_MANAGER: &str = "cnrm-controller-manager";

/// What to publish, and to whom. An optional field that is left out keeps whatever value it has in Google Cloud.
#[skip_serializing_none]
#[derive(Clone, Debug, CustomResource, Deserialize, JsonSchema, Serialize)]
#[kube(
    group = "compute.cnrm.cloud.google.com",
    version = "v1beta1",
    kind = "ComputeServiceAttachment",
    doc = "Publishes an internal load balancer to other networks through Google's Private Service Connect.",
    namespaced,
    status = "AttachmentStatus",
    category = "gcp",
    shortname = "gcpcomputeserviceattachment",
    shortname = "gcpcomputeserviceattachments",
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(name = "Ready", type_ = "string", json_path = ".status.conditions[?(@.type=='Ready')].status"),
    printcolumn(name = "Status", type_ = "string", json_path = ".status.conditions[?(@.type=='Ready')].reason"),
    printcolumn(
        name = "Status Age",
        type_ = "date",
        json_path = ".status.conditions[?(@.type=='Ready')].lastTransitionTime"
    ),
    printcolumn(name = "Link", type_ = "string", json_path = ".status.selfLink", priority = 1)
)]
#[serde(rename_all = "camelCase")]
pub struct AttachmentSpec {
    /// The project that holds the attachment: its id or number, or a Project object. Immutable.
    pub project_ref: Reference,
    /// The region, such as us-central1. Immutable.
    pub location: String,
    /// The attachment's name in Google Cloud; by default the object's name. Immutable.
    #[serde(rename = "resourceID")]
    pub resource_id: Option<String>,
    /// The load balancer to publish: a forwarding rule's link or name, or a ComputeForwardingRule.
    pub target_service_ref: Reference,
    /// The subnets that consumers' addresses are translated into: links or names, or ComputeSubnetwork objects.
    pub nat_subnets: Vec<Reference>,
    /// ACCEPT_AUTOMATIC lets every consumer connect; ACCEPT_MANUAL only those on the accept list.
    pub connection_preference: String,
    /// The projects that may connect. An empty list removes them all.
    pub consumer_accept_lists: Option<Vec<AcceptedProject>>,
    /// The projects that may not connect, even if they are on the accept list. An empty list removes them all.
    pub consumer_reject_lists: Option<Vec<Reference>>,
    /// Free text that Google Cloud shows with the attachment.
    pub description: Option<String>,
    /// Whether each connection begins with a PROXY protocol header that names the consumer.
    pub enable_proxy_protocol: Option<bool>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AcceptedProject {
    /// The consumer's project: its id or number, or a Project object.
    pub project_ref: Reference,
    /// How many endpoints the project may connect. If left out, the entry keeps its limit; a new entry should have one.
    pub connection_limit: Option<i64>,
}

/// Either `external`, or `name` with an optional `namespace`.
#[skip_serializing_none]
#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Reference {
    /// The resource as Google Cloud knows it.
    pub external: Option<String>,
    /// The name of the Kubernetes object that stands for the resource.
    pub name: Option<String>,
    /// That object's namespace; by default the attachment's own.
    pub namespace: Option<String>,
    /// That object's kind. Each field takes only one kind, so this is never needed.
    pub kind: Option<String>,
}

/// An optional text field, where empty means unset.
pub fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}

impl ComputeServiceAttachment {
    pub fn cloud_name(&self) -> &str {
        given(&self.spec.resource_id).or(self.metadata.name.as_deref()).unwrap_or_default()
    }

    pub fn region(&self) -> &str {
        self.spec.location.rsplit('/').next().unwrap_or_default()
    }

    pub fn self_link(&self) -> Option<&str> {
        given(&self.status.as_ref()?.self_link)
    }

    /// The attachment that this object has been seen to manage.
    pub fn managed(&self) -> Option<Link> {
        Link::parse(self.self_link()?)
    }

    pub fn holds(&self, finalizer: &str) -> bool {
        self.finalizers().iter().any(|held| held == finalizer)
    }

    pub fn readiness(&self) -> Option<&hawser_engine::Condition> {
        self.status.as_ref()?.conditions.iter().flatten().find(|condition| condition.type_ == READY)
    }

    /// Whether the current spec has been reported as matching the cloud.
    pub fn was_up_to_date(&self) -> bool {
        let observed = self.status.as_ref().and_then(|status| status.observed_generation);
        observed == self.metadata.generation && self.is_reported_up_to_date()
    }

    /// Whether the last report, which may be about an earlier spec, says that it matched the cloud.
    pub fn is_reported_up_to_date(&self) -> bool {
        self.readiness().is_some_and(|ready| ready.is_true() && ready.reason == UP_TO_DATE)
    }

    /// The attachment's fingerprint at the time of the last report.
    pub fn seen_fingerprint(&self) -> Option<&str> {
        given(&self.status.as_ref()?.fingerprint)
    }

    /// Whether nobody but Config Connector set this spec field, by copying it from the cloud.
    pub fn is_copied_from_cloud(&self, field: &str) -> bool {
        let key = format!("f:{field}");
        let owners = self.managed_fields().iter();
        let mut owners = owners
            .filter(|entry| entry.fields_v1.as_ref().is_some_and(|fields| fields.0["f:spec"].get(&key).is_some()))
            .peekable();
        owners.peek().is_some() && owners.all(|entry| entry.manager.as_deref() == Some(CONFIG_CONNECTOR_MANAGER))
    }
}
