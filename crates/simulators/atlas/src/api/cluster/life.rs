//! The slow states of a cluster of any tier.

use jiff::Timestamp;

use super::Cluster;
use crate::{
    api::common::choice,
    clock::{Due, Tick},
    error::{Result, require},
    ids,
};

choice!(State: Creating, Idle, Updating, Deleting);

/// Which connection strings are shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    None,
    SrvOnly,
    Full,
}

#[derive(Clone)]
pub struct Life {
    pub id: String,
    pub created: Timestamp,
    pub reach: Reach,
    work: Option<(Work, Due)>,
}

#[derive(Clone)]
enum Work {
    Create,
    Update,
    Delete,
    /// A free cluster loses its host list before it is replaced.
    Drain(Box<Cluster>),
    Replace(Box<Cluster>),
}

pub enum Progress {
    Stays,
    Gone,
    Becomes(Box<Cluster>),
}

impl Life {
    pub fn begin(due: Due) -> Self {
        Self { id: ids::object_id(), created: ids::now(), reach: Reach::None, work: Some((Work::Create, due)) }
    }

    pub fn state(&self) -> State {
        match self.work {
            None => State::Idle,
            Some((Work::Create, _)) => State::Creating,
            Some((Work::Delete, _)) => State::Deleting,
            Some(_) => State::Updating,
        }
    }

    pub fn require_changeable(&self) -> Result<()> {
        self.require_not_deleting()?;
        let upgrading = matches!(self.work, Some((Work::Drain(_) | Work::Replace(_), _)));
        require(!upgrading, "TENANT_UPGRADE_IN_PROGRESS", "The cluster is being upgraded.")
    }

    pub fn update(&mut self, due: Due) {
        let work = if self.state() == State::Creating { Work::Create } else { Work::Update };
        self.work = Some((work, due));
    }

    pub fn delete(&mut self, due: Due, protected: bool) -> Result<()> {
        let code = "CANNOT_TERMINATE_CLUSTER_WHEN_TERMINATION_PROTECTION_ENABLED";
        require(!protected, code, "The cluster cannot be terminated while its termination protection is on.")?;
        self.require_not_deleting()?;
        self.work = Some((Work::Delete, due));
        Ok(())
    }

    pub fn upgrade(&mut self, due: Due, successor: Cluster, drain_first: bool) -> Result<()> {
        self.require_changeable()?;
        let work = if drain_first { Work::Drain } else { Work::Replace };
        self.work = Some((work(Box::new(successor)), due));
        Ok(())
    }

    pub fn settle(&mut self, tick: Tick) -> Progress {
        let Some((work, due)) = self.work.take_if(|(_, due)| tick.reached(*due)) else { return Progress::Stays };
        match work {
            Work::Create | Work::Update => self.reach = Reach::Full,
            Work::Delete => return Progress::Gone,
            Work::Drain(successor) => {
                self.reach = Reach::SrvOnly;
                self.work = Some((Work::Replace(successor), tick.following(due)));
            }
            Work::Replace(mut successor) => {
                successor.life.work = Some((Work::Update, tick.following(due)));
                return Progress::Becomes(successor);
            }
        }
        Progress::Stays
    }

    fn require_not_deleting(&self) -> Result<()> {
        require(self.state() != State::Deleting, "CLUSTER_ALREADY_REQUESTED_DELETION", "The cluster is being deleted.")
    }
}
