//! Consumer endpoints, and which of them an attachment lets in.

use serde::Serialize;

use crate::{Attachment, ConnectionPreference, projects::Projects};

/// A consumer's forwarding rule that points at an attachment.
#[derive(Clone, Debug, PartialEq)]
pub struct Endpoint {
    /// The link of the consumer's forwarding rule.
    pub link: String,
    pub project: String,
    pub psc_connection_id: u64,
    pub status: EndpointStatus,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum EndpointStatus {
    Accepted,
    Pending,
    Rejected,
    Closed,
    NeedsAttention,
    StatusUnspecified,
    /// A word that Google may add one day. While one exists, answers are not checked against the discovery document.
    #[serde(untagged)]
    Future(String),
}

impl Attachment {
    /// Decides on pending endpoints, and with `reconcileConnections` on accepted and rejected ones too.
    pub(crate) fn review_endpoints(&mut self, projects: &Projects) {
        for index in 0..self.endpoints.len() {
            let open = match self.endpoints[index].status {
                EndpointStatus::Pending => true,
                EndpointStatus::Accepted | EndpointStatus::Rejected => self.settings.reconcile_connections,
                _ => false,
            };
            if open {
                self.endpoints[index].status = self.verdict(&self.endpoints[index], projects);
            }
        }
    }

    fn verdict(&self, endpoint: &Endpoint, projects: &Projects) -> EndpointStatus {
        let is_consumer = |project: &String| projects.same(project, &endpoint.project);
        if self.settings.connection_preference == ConnectionPreference::AcceptAutomatic {
            return EndpointStatus::Accepted;
        }
        if self.settings.consumer_reject_lists.iter().any(is_consumer) {
            return EndpointStatus::Rejected;
        }
        let mut entries = self.settings.consumer_accept_lists.iter();
        let entry = entries.find(|entry| entry.project_id_or_num.as_ref().is_some_and(is_consumer));
        let limit = entry.and_then(|entry| entry.connection_limit).unwrap_or(0);
        let accepted = self.endpoints.iter().filter(|other| other.status == EndpointStatus::Accepted);
        let taken = accepted.filter(|other| is_consumer(&other.project)).count();
        let has_room = endpoint.status == EndpointStatus::Accepted || taken < limit as usize;
        if entry.is_some() && has_room { EndpointStatus::Accepted } else { EndpointStatus::Pending }
    }
}
