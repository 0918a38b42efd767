//! The JSON of Compute Engine's v1 API.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Refusal;
use crate::link::Link;

pub const AUTOMATIC: &str = "ACCEPT_AUTOMATIC";
pub const MANUAL: &str = "ACCEPT_MANUAL";
pub const UNSPECIFIED: &str = "CONNECTION_PREFERENCE_UNSPECIFIED";
/// An operation's name is stored in an annotation. Google's own have about 60 characters.
const LONGEST_OPERATION_NAME: usize = 256;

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
    pub fn project(project: String, connection_limit: Option<u32>) -> Self {
        Self { project_id_or_num: Some(project), connection_limit, ..Self::default() }
    }

    pub fn consumer(&self) -> &str {
        [&self.project_id_or_num, &self.network_url, &self.endpoint_url]
            .into_iter()
            .flatten()
            .next()
            .map_or("", |it| it)
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attachment {
    pub self_link: String,
    pub id: Option<Id>,
    pub region: Option<String>,
    pub fingerprint: Option<String>,
    pub psc_service_attachment_id: Option<WideId>,
    #[serde(default)]
    pub connected_endpoints: Vec<Endpoint>,
    #[serde(flatten)]
    pub settings: Settings,
}

impl Attachment {
    /// The project is not compared, because Google may answer with its id where it was asked by its number.
    pub fn is_at(&self, link: &Link) -> bool {
        Link::parse(&self.self_link).is_some_and(|own| own.region == link.region && own.name == link.name)
    }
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

/// An unsigned 64-bit number, sent as a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Id(pub u64);

impl TryFrom<String> for Id {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map(Self)
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Operation {
    pub name: String,
    status: OperationStatus,
    target_id: Option<Id>,
    http_error_status_code: Option<u16>,
    http_error_message: Option<String>,
    #[serde(default)]
    error: OperationErrors,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum OperationStatus {
    Pending,
    Running,
    Done,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct OperationErrors {
    errors: Vec<OperationError>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct OperationError {
    code: String,
    message: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    Running,
    Succeeded {
        target: Option<Id>,
    },
    Failed(Refusal),
    /// Google no longer knows the operation, so only the attachment can show what became of it.
    Forgotten,
}

impl Operation {
    pub fn has_usable_name(&self) -> bool {
        (1..=LONGEST_OPERATION_NAME).contains(&self.name.len())
    }

    pub fn progress(self) -> Progress {
        let errors = self.error.errors;
        if self.status != OperationStatus::Done {
            return Progress::Running;
        }
        if errors.is_empty() && self.http_error_status_code.is_none() {
            return Progress::Succeeded { target: self.target_id };
        }
        let (codes, mut messages): (_, Vec<_>) = errors.into_iter().map(|error| (error.code, error.message)).unzip();
        messages.extend(self.http_error_message.filter(|_| messages.is_empty()));
        Progress::Failed(Refusal::new(self.http_error_status_code, codes, messages.join("; ")))
    }
}
