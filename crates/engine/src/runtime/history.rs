//! What the engine remembers of an object between passes. A restart may lose all of it.

use std::time::Duration;

use tokio::time::Instant;

use super::undo::RecentCreates;
use crate::cluster::subscription::digest;
use crate::{Notice, Outcome, Timing};

/// Repairs in a row that are made at once.
const FREE_REPAIRS: u32 = 5;
/// A run of repairs ends when no other is needed for this long after the last wait.
const QUIET_PERIOD: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, Default)]
pub struct PassHistory {
    /// Failed passes in a row.
    pub failures: u32,
    repairs: u32,
    /// The end of the wait after a repair. A change that somebody else makes before then starts a pass only then.
    pub held_until: Option<Instant>,
    /// The notices of the last pass; `None` before the first.
    notices: Option<Vec<u64>>,
    cause: Option<u64>,
    /// The decoded size of the largest value that the last pass read.
    pub largest_read: u32,
    pub creates: Option<Box<RecentCreates>>,
    /// The object's fingerprint and the size of its largest status field, when the server found them too large.
    pub oversized: Option<Box<(u64, usize)>>,
}

impl PassHistory {
    /// Returns whether the cause is a new one, and so worth a log line.
    pub fn record<R>(&mut self, outcome: &Outcome<R>) -> bool {
        self.failures = if matches!(outcome, Outcome::Retry(_)) { self.failures.saturating_add(1) } else { 0 };
        let cause = outcome.cause().map(|cause| digest(&cause.message));
        std::mem::replace(&mut self.cause, cause) != cause
    }

    pub fn record_repair(&mut self, timing: &Timing, now: Instant) {
        self.repairs = if self.is_in_a_run(now) { self.repairs.saturating_add(1) } else { 1 };
        let wait = self.repairs.checked_sub(FREE_REPAIRS).map_or(Duration::ZERO, |excess| timing.backoff(excess + 1));
        self.held_until = Some(now + wait);
    }

    pub fn is_contested(&self, now: Instant) -> bool {
        self.repairs >= FREE_REPAIRS && self.is_in_a_run(now)
    }

    fn is_in_a_run(&self, now: Instant) -> bool {
        self.held_until.is_some_and(|until| now < until + QUIET_PERIOD)
    }

    /// The notices that the last pass did not have. After a restart an unchanged status stands for "no news".
    pub fn new_notices(&mut self, mut notices: Vec<Notice>, status_changed: bool) -> Vec<Notice> {
        let before = self.notices.replace(notices.iter().map(digest).collect());
        notices.retain(|notice| before.as_ref().map_or(status_changed, |before| !before.contains(&digest(notice))));
        notices
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fight_over_a_field_backs_off_and_a_quiet_period_ends_it() {
        let (mut history, mut now) = (PassHistory::default(), Instant::now());
        let waits = [(); 8].map(|()| {
            history.record_repair(&Timing::DEFAULT, now);
            let wait = history.held_until.unwrap() - now;
            now += wait;
            wait.as_secs()
        });
        assert_eq!(waits, [0, 0, 0, 0, 1, 2, 4, 8]);
        assert!(history.is_contested(now));
        assert!(!history.is_contested(now + QUIET_PERIOD));
    }

    #[test]
    fn a_notice_is_published_when_it_appears_and_not_after_a_restart() {
        let (old, new) = (Notice::warning("Old", ""), Notice::warning("New", ""));
        let mut history = PassHistory::default();
        assert_eq!(history.new_notices(vec![old.clone()], false), []);
        assert_eq!(history.new_notices(vec![old.clone(), new.clone()], true), [new]);
        assert_eq!(PassHistory::default().new_notices(vec![old.clone()], true), [old]);
    }
}
