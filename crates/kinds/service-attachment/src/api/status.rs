//! What is reported about an attachment.

use hawser_engine::Condition;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

/// The attachment as it was last read. An id that does not fit a signed 64-bit integer is left out.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AttachmentStatus {
    /// The Ready condition.
    pub conditions: Option<Vec<Condition>>,
    /// The generation of the object that this status describes.
    pub observed_generation: Option<i64>,
    /// The attachment's URL, which consumers point their endpoints at.
    pub self_link: Option<String>,
    /// The URL of its region.
    pub region: Option<String>,
    /// Changes whenever the attachment does.
    pub fingerprint: Option<String>,
    /// Compute Engine's id of the attachment.
    pub id: Option<i64>,
    /// The attachment's 128-bit id in Private Service Connect.
    pub psc_service_attachment_id: Option<PscId>,
    /// The consumers' endpoints, accepted or not.
    pub connected_endpoints: Option<Vec<ConnectedEndpoint>>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema, Serialize)]
pub struct PscId {
    /// The upper 64 bits.
    pub high: Option<i64>,
    /// The lower 64 bits.
    pub low: Option<i64>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ConnectedEndpoint {
    /// The URL of the consumer's forwarding rule.
    pub endpoint: Option<String>,
    /// The id of the connection.
    pub psc_connection_id: Option<i64>,
    /// Google's word for the connection's state, such as ACCEPTED, PENDING or REJECTED.
    pub status: Option<String>,
}
