//! When an object is looked at again.

use std::time::Duration;

use crate::{Backoff, Outcome};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    /// The period of checks on a settled object; `None` for no checks.
    pub resync: Option<Duration>,
    /// Each such period is drawn from within this fraction of it, so that checks spread out.
    pub jitter: f64,
    /// The period of looks at work in progress.
    pub progress: Duration,
    /// Back-off doubles from this...
    pub first_retry: Duration,
    /// ...up to this.
    pub last_retry: Duration,
    /// How long one pass may observe and apply.
    pub deadline: Duration,
}

impl Timing {
    pub const DEFAULT: Self = Self {
        resync: Some(Duration::from_mins(10)),
        jitter: 0.1,
        progress: Duration::from_secs(10),
        first_retry: Duration::from_secs(1),
        last_retry: Duration::from_secs(60),
        deadline: Duration::from_secs(60),
    };

    /// Users' annotations and clouds' headers can ask for more than a clock can hold.
    const LONGEST_DELAY: Duration = Duration::from_hours(24 * 365);

    pub(crate) fn with_flags(self, resync: Option<Duration>, retry: Option<Duration>) -> Self {
        Self {
            resync: resync.or(self.resync),
            progress: retry.unwrap_or(self.progress),
            first_retry: retry.unwrap_or(self.first_retry),
            last_retry: self.last_retry.max(retry.unwrap_or_default()),
            ..self
        }
    }

    /// The delay after so many failures in a row, counted from one.
    pub(crate) fn backoff(&self, failures: u32) -> Duration {
        Backoff { first: self.first_retry, longest: self.last_retry }.after(failures)
    }

    /// The time until the next timed pass. `chance` lies between 0 and 1.
    pub(crate) fn delay<R>(&self, outcome: &Outcome<R>, failures: u32, chance: f64) -> Option<Duration> {
        let delay = match outcome {
            Outcome::Ready => self.resync?.min(Self::LONGEST_DELAY).mul_f64(1.0 + self.jitter * (2.0 * chance - 1.0)),
            Outcome::Paused => return None,
            Outcome::Waiting(cause) => cause.after.unwrap_or(self.progress),
            Outcome::Retry(cause) => {
                self.backoff(failures).mul_f64(1.0 - chance / 5.0).max(cause.after.unwrap_or_default())
            }
            Outcome::Stuck(cause) => cause.after?,
        };
        Some(delay.min(Self::LONGEST_DELAY))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cause;

    const TIMING: Timing = Timing::DEFAULT;

    #[test]
    fn backoff_doubles_up_to_its_limit() {
        let seconds = [1, 2, 3, 7, u32::MAX].map(|failures| TIMING.backoff(failures).as_secs());
        assert_eq!(seconds, [1, 2, 4, 60, 60]);
    }

    #[test]
    fn a_clouds_own_delay_outlasts_the_backoff() {
        let throttled = Outcome::Retry(Cause::new((), "").after(Duration::from_secs(90)));
        assert_eq!(TIMING.delay(&throttled, 1, 0.5), Some(Duration::from_secs(90)));
    }

    #[test]
    fn stuck_and_paused_objects_have_no_timed_pass() {
        assert_eq!(TIMING.delay(&Outcome::stuck((), ""), 0, 0.5), None);
        assert_eq!(TIMING.delay(&Outcome::<()>::Paused, 0, 0.5), None);
    }

    #[test]
    fn resyncs_spread_around_their_period() {
        let seconds = [0.0, 1.0].map(|chance| TIMING.delay(&Outcome::<()>::Ready, 0, chance).unwrap().as_secs());
        assert_eq!(seconds, [540, 660]);
    }

    #[test]
    fn an_absurd_period_is_capped() {
        let timing = Timing { resync: Some(Duration::MAX), ..TIMING };
        assert_eq!(timing.delay(&Outcome::<()>::Ready, 0, 1.0), Some(Timing::LONGEST_DELAY));
    }
}
