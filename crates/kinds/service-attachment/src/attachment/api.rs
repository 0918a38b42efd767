//! The custom resource, as Config Connector defines it.
#![allow(clippy::duplicated_attributes, reason = "printer columns share their types")]

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::AttachmentStatus;
use crate::resource::references::Reference;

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
