//! What is reported about an attachment.

use hawser_engine::Condition;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::wire::Attachment;
use crate::google::Id;
use crate::google::link::as_beta;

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

impl AttachmentStatus {
    /// All but the link.
    pub(super) fn of(live: &Attachment) -> Self {
        let endpoints = live.output.connected_endpoints.iter().map(|endpoint| ConnectedEndpoint {
            endpoint: endpoint.endpoint.as_deref().map(as_beta),
            psc_connection_id: storable(endpoint.psc_connection_id),
            status: endpoint.status.clone(),
        });
        // Google's order is not stable, and must not cause a write.
        let mut endpoints: Vec<_> = endpoints.collect();
        endpoints.sort();
        Self {
            region: live.output.region.as_deref().map(as_beta),
            fingerprint: live.fingerprint.clone(),
            id: storable(live.id),
            psc_service_attachment_id: (live.output.psc_service_attachment_id.as_ref())
                .map(|id| PscId { high: storable(id.high), low: storable(id.low) }),
            connected_endpoints: (!endpoints.is_empty()).then_some(endpoints),
            ..Self::default()
        }
    }
}

/// The API server refuses a whole status that holds a larger number.
fn storable(id: Option<Id>) -> Option<i64> {
    id?.0.try_into().ok()
}
