//! Everything that exists in the simulated cloud, and how it moves on as operations end.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Instant,
};

use jiff::Timestamp;

use crate::{
    Attachment, Call, Options,
    error::ApiError,
    link::Link,
    operation::{Change, Operation, Progress},
    projects::Projects,
};

#[derive(Default)]
pub struct Cloud {
    pub options: Options,
    pub projects: Projects,
    /// Subnetworks and forwarding rules.
    pub dependencies: BTreeSet<Link>,
    /// Includes those whose insert is still running, since they already hold their name, subnets and rule.
    pub attachments: BTreeMap<Link, Attachment>,
    /// Deleted attachments, with the number of reads that will still find them.
    pub lingering: BTreeMap<Link, (Attachment, u32)>,
    pub operations: Vec<Operation>,
    pub hold: Hold,
}

/// Which operations may not end.
#[derive(Default)]
pub struct Hold {
    pub all: bool,
    pub attachments: BTreeSet<String>,
}

impl Cloud {
    pub fn take_id(&mut self) -> u64 {
        let id = self.options.next_id;
        self.options.next_id = id.wrapping_add(1);
        id
    }

    pub fn running_on(&self, target: &Link) -> Option<&Operation> {
        self.operations.iter().find(|operation| operation.is_running() && operation.target == *target)
    }

    pub fn is_being_created(&self, link: &Link) -> bool {
        self.running_on(link).is_some_and(|operation| operation.call == Call::Insert)
    }

    /// Ends the operations whose time has come. Runs before every look at the cloud, so no timer is needed.
    pub fn settle(&mut self) {
        let now = Instant::now();
        for index in 0..self.operations.len() {
            let Operation { progress: Progress::Running(outcome), target, call, due, .. } = &self.operations[index]
            else {
                continue;
            };
            if *due > now || self.hold.all || self.hold.attachments.contains(&target.name) {
                continue;
            }
            let (outcome, target, call) = (outcome.clone(), target.clone(), *call);
            let error = outcome.and_then(|change| self.apply(&target, change)).err();
            if error.is_some() && call == Call::Insert {
                self.attachments.remove(&target);
            }
            self.operations[index].progress = Progress::Done { at: Timestamp::now(), error };
        }
    }

    /// The cloud may have changed since the write was accepted, so its preconditions are checked again.
    fn apply(&mut self, target: &Link, change: Change) -> Result<(), ApiError> {
        let mut attachment = self.attachments.get(target).cloned().ok_or_else(|| ApiError::not_found(target))?;
        match change {
            Change::Create => {}
            Change::Update { settings, fingerprint } => {
                if fingerprint != attachment.fingerprint {
                    return Err(ApiError::stale_fingerprint());
                }
                self.check_exclusive(target, &settings)?;
                attachment.settings = *settings;
                attachment.review_endpoints(&self.projects);
                attachment.touch();
                self.attachments.insert(target.clone(), attachment);
            }
            Change::Remove => {
                self.attachments.remove(target);
                self.lingering.insert(target.clone(), (attachment, self.options.reads_after_delete));
            }
        }
        Ok(())
    }
}
