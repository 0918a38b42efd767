use std::time::{Duration, Instant};

/// Decides when slow states end.
pub(crate) struct Pace {
    duration: Duration,
    /// When slow states last began to run; `None` while they are held.
    running_since: Option<Instant>,
}

impl Pace {
    pub fn new(duration: Duration) -> Self {
        Self { duration, running_since: Some(Instant::now()) }
    }

    pub fn hold(&mut self) {
        self.running_since = None;
    }

    pub fn release(&mut self) {
        self.running_since.get_or_insert_with(Instant::now);
    }

    /// When a slow state entered at `since` ended, if it has.
    pub fn ended(&self, since: Instant) -> Option<Instant> {
        let end = since.max(self.running_since?).checked_add(self.duration)?;
        (end <= Instant::now()).then_some(end)
    }
}
