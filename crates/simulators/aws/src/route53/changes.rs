use std::collections::HashMap;
use std::time::Instant;

use jiff::Timestamp;

use crate::pace::Pace;
use crate::wire::{ApiError, Result, Xml, random_text};

/// The changes made to zones, each `PENDING` at first and then `INSYNC`.
#[derive(Default)]
pub(crate) struct Changes {
    submitted: HashMap<String, Timestamp>,
    pending: HashMap<String, Instant>,
}

impl Changes {
    pub fn catch_up(&mut self, pace: &Pace) {
        self.pending.retain(|_, since| pace.ended(*since).is_none());
    }

    pub fn finish(&mut self) {
        self.pending.clear();
    }

    pub(super) fn submit(&mut self) -> Xml {
        let (id, now) = (format!("C{}", random_text(36, 20).to_uppercase()), Timestamp::now());
        self.submitted.insert(id.clone(), now);
        self.pending.insert(id.clone(), Instant::now());
        self.change_info(&id, now)
    }

    pub(super) fn describe(&self, id: &str) -> Result<Xml> {
        let unknown = || ApiError::new("NoSuchChange", format!("Could not find resource with ID: {id}"));
        Ok(self.change_info(id, *self.submitted.get(id).ok_or_else(unknown)?))
    }

    fn change_info(&self, id: &str, submitted: Timestamp) -> Xml {
        Xml::new("ChangeInfo")
            .field("Id", format!("/change/{id}"))
            .field("Status", if self.pending.contains_key(id) { "PENDING" } else { "INSYNC" })
            .field("SubmittedAt", submitted)
    }
}
