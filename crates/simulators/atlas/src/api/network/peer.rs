//! The slow states of a peering connection.

use serde_json::{Value, json};

use super::{
    container::Container,
    remote::{Remote, atlas_spelling},
};
use crate::{
    api::common::Cloud,
    call::Call,
    clock::{Due, Tick},
    error::{Refusal, Result},
    ids,
};

#[derive(Clone)]
pub struct Peer {
    pub id: String,
    pub remote: Remote,
    stage: Stage,
    timer: Option<Due>,
    /// Whether the user has done their part in their own cloud account.
    accepted: bool,
}

#[derive(Clone, PartialEq)]
enum Stage {
    Adding,
    WaitingForUser,
    /// On AWS, Atlas writes its routes.
    Finalizing,
    Available,
    Failed(String),
    Deleting,
}

impl Peer {
    pub fn new(remote: Remote, call: &Call) -> Self {
        // A peer that is made out of band is whole at once, like every such change.
        let accepted = call.accepts_peers || matches!(call.due, Due::AtOnce);
        Self { id: ids::object_id(), remote, stage: Stage::Adding, timer: Some(call.due), accepted }
    }

    /// Another network, or a second try after a failure, starts from the beginning. A new route does not.
    pub fn update(&mut self, remote: Remote, call: &Call) -> Result<()> {
        if !matches!(self.stage, Stage::Available | Stage::Failed(_)) {
            let detail = format!("Peer {} cannot be updated in its present state.", self.id);
            return Err(Refusal::new(409, "PEER_INVALID_STATE", detail));
        }
        if self.stage != Stage::Available || remote.identity() != self.remote.identity() {
            *self = Self { id: self.id.clone(), ..Self::new(remote, call) };
        } else if remote != self.remote {
            (self.remote, self.stage, self.timer) = (remote, Stage::Finalizing, Some(call.due));
        }
        Ok(())
    }

    pub fn delete(&mut self, due: Due) -> Result<()> {
        if self.stage == Stage::Deleting {
            let detail = format!("Peer {} is being deleted.", self.id);
            return Err(Refusal::new(409, "PEER_ALREADY_REQUESTED_DELETION", detail));
        }
        (self.stage, self.timer) = (Stage::Deleting, Some(due));
        Ok(())
    }

    pub fn accept(&mut self, due: Due) {
        if self.stage == Stage::WaitingForUser && !self.accepted {
            self.timer = Some(due);
            if self.remote.cloud() == Cloud::Aws {
                self.stage = Stage::Finalizing;
            }
        }
        self.accepted = true;
    }

    pub fn fail(&mut self, message: &str) {
        (self.stage, self.timer) = (Stage::Failed(message.into()), None);
    }

    /// Returns whether the peer still exists.
    pub fn settle(&mut self, tick: Tick) -> bool {
        let Some(due) = tick.take(&mut self.timer) else { return true };
        let next = tick.following(due);
        (self.stage, self.timer) = match (&self.stage, self.remote.cloud()) {
            (Stage::Deleting, _) => return false,
            (Stage::Adding, Cloud::Aws | Cloud::Gcp) => (Stage::WaitingForUser, self.accepted.then_some(next)),
            (Stage::WaitingForUser, Cloud::Aws) => (Stage::Finalizing, Some(next)),
            _ => (Stage::Available, None),
        };
        true
    }

    pub fn is_available(&self) -> bool {
        self.stage == Stage::Available
    }

    /// Whether Atlas has built its own side.
    pub fn has_network(&self) -> bool {
        self.stage != Stage::Adding
    }

    pub fn view(&self, container: &Container) -> Value {
        let mut view = json!(self.remote);
        view["id"] = json!(self.id);
        view["containerId"] = json!(container.id);
        let error = if let Stage::Failed(message) = &self.stage { Some(message) } else { None };
        let (status_field, error_field, error) = match &self.remote {
            Remote::Aws { accepter_region_name, .. } => {
                let is_elsewhere = container.region != Some(atlas_spelling(accepter_region_name));
                view["accepterRegionName"] = json!(is_elsewhere.then_some(accepter_region_name));
                view["connectionId"] = json!(self.has_network().then(|| format!("pcx-{}", &self.id[..17])));
                ("statusName", "errorStateName", json!(error.map(|_| "REJECTED")))
            }
            Remote::Azure { .. } => ("status", "errorState", json!(error)),
            Remote::Gcp { .. } => ("status", "errorMessage", json!(error)),
        };
        view[status_field] = json!(self.status());
        view[error_field] = error;
        view
    }

    fn status(&self) -> &'static str {
        match (&self.stage, self.remote.cloud()) {
            (Stage::Adding, Cloud::Aws) => "INITIATING",
            (Stage::WaitingForUser, Cloud::Aws) => "PENDING_ACCEPTANCE",
            (Stage::Finalizing, Cloud::Aws) => "FINALIZING",
            (Stage::Deleting, Cloud::Aws) => "TERMINATING",
            (Stage::Adding | Stage::Finalizing, _) => "ADDING_PEER",
            (Stage::WaitingForUser, _) => "WAITING_FOR_USER",
            (Stage::Deleting, _) => "DELETING",
            (Stage::Available, _) => "AVAILABLE",
            (Stage::Failed(_), _) => "FAILED",
        }
    }
}
