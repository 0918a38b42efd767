//! A service attachment in the JSON of Compute Engine's v1 API.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::google::{Id, Live};

pub const AUTOMATIC: &str = "ACCEPT_AUTOMATIC";
pub const MANUAL: &str = "ACCEPT_MANUAL";
pub const UNSPECIFIED: &str = "CONNECTION_PREFERENCE_UNSPECIFIED";

pub type Attachment = Live<Settings, Output>;

/// The fields that a spec can set. In a request, a missing one is left alone; in an answer, it is empty.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub target_service: Option<String>,
    pub nat_subnets: Option<Vec<String>>,
    pub connection_preference: Option<String>,
    pub consumer_accept_lists: Option<Vec<Accepted>>,
    pub consumer_reject_lists: Option<Vec<String>>,
    pub description: Option<String>,
    pub enable_proxy_protocol: Option<bool>,
}

impl Settings {
    pub fn mixes_consumer_types(&self) -> bool {
        let accepted = self.consumer_accept_lists.iter().flatten().map(Accepted::consumer);
        let rejected = self.consumer_reject_lists.iter().flatten().map(String::as_str);
        let mut types = accepted.chain(rejected).map(ConsumerType::of);
        types.next().is_some_and(|first| types.any(|other| other != first))
    }
}

/// The two consumer lists of an attachment can hold only one of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConsumerType {
    Project,
    Network,
    Endpoint,
}

impl ConsumerType {
    pub fn of(consumer: &str) -> Self {
        if consumer.contains("/networks/") {
            Self::Network
        } else if consumer.contains("/forwardingRules/") {
            Self::Endpoint
        } else {
            Self::Project
        }
    }
}

/// An entry of the accept list. A spec can name only projects; other tools also add networks and endpoints.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accepted {
    pub project_id_or_num: Option<String>,
    pub network_url: Option<String>,
    pub endpoint_url: Option<String>,
    pub connection_limit: Option<u32>,
}

impl Accepted {
    pub fn consumer(&self) -> &str {
        let consumer = self.project_id_or_num.as_ref().or(self.network_url.as_ref()).or(self.endpoint_url.as_ref());
        consumer.map_or("", String::as_str)
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub region: Option<String>,
    pub psc_service_attachment_id: Option<WideId>,
    #[serde(default)]
    pub connected_endpoints: Vec<Endpoint>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct WideId {
    pub high: Option<Id>,
    pub low: Option<Id>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Endpoint {
    pub endpoint: Option<String>,
    pub psc_connection_id: Option<Id>,
    pub status: Option<String>,
}
