use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::groups::group_not_found;
use crate::wire::{Call, Result};

/// EC2's eventual consistency: what a client has just made is not yet known to its other calls.
pub(crate) struct Lag {
    duration: Duration,
    created: HashMap<String, Instant>,
}

impl Lag {
    pub fn new(duration: Duration) -> Self {
        Self { duration, created: HashMap::new() }
    }

    pub fn clear(&mut self) {
        self.created.clear();
    }

    pub fn created(&mut self, call: &Call, id: &str) {
        if call.is_from_client() {
            self.created.insert(id.into(), Instant::now());
        }
    }

    pub fn hides(&self, call: &Call, id: &str) -> bool {
        call.is_from_client() && self.created.get(id).is_some_and(|created| created.elapsed() < self.duration)
    }

    pub(super) fn refuse_hidden_groups(&self, call: &Call) -> Result<()> {
        let mut named = call.params.iter().filter(|(name, _)| name.contains("GroupId"));
        named.find(|(_, id)| self.hides(call, id)).map_or(Ok(()), |(_, id)| Err(group_not_found(id)))
    }
}
