//! Reads that do not yet show a write.

use std::time::{Duration, Instant};

use crate::{
    api::{self, Organization},
    call::{Call, Reply},
    error::Result,
};

/// From a write until its time is up, reads are answered from the organization as it was before.
pub struct Lag {
    duration: Duration,
    before: Option<(Instant, Organization)>,
    /// How many reads got another answer than they would have got without it.
    pub stale_reads: usize,
}

impl Lag {
    pub fn new(duration: Duration) -> Self {
        Self { duration, before: None, stale_reads: 0 }
    }

    pub fn end(&mut self) {
        self.before = None;
    }

    pub fn route(&mut self, organization: &mut Organization, call: &Call) -> Result<Reply> {
        self.before.take_if(|(since, _)| since.elapsed() >= self.duration);
        let begins = call.request.is_write() && self.before.is_none() && !self.duration.is_zero();
        let before = begins.then(|| organization.clone());
        let current = api::route(organization, call);
        if let Some(before) = before.filter(|_| current.is_ok()) {
            self.before = Some((Instant::now(), before));
        }
        let Some((_, before)) = self.before.as_mut().filter(|_| !call.request.is_write()) else { return current };
        let stale = api::route(before, call);
        let [shown, hidden] = [&stale, &current].map(|answer| answer.as_ref().ok().map(|reply| &reply.body));
        self.stale_reads += usize::from(shown != hidden);
        stale
    }
}
