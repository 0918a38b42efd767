//! Keeps quiet towards a project for as long as Atlas asks.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use hawser_engine::Backoff;
use parking_lot::Mutex;

use super::{AtlasError, Result};

/// The pauses for which Atlas names no length.
const GUESSES: Backoff = Backoff { first: Duration::from_secs(10), longest: Duration::from_mins(10) };
const LONGEST_PAUSE: Duration = Duration::from_hours(24);

#[derive(Default)]
pub struct Throttle(Mutex<HashMap<String, Pause>>);

struct Pause {
    until: Instant,
    /// For how many pauses in a row Atlas has named no length.
    guesses: u32,
    refusal: AtlasError,
}

impl Pause {
    fn error(&self, now: Instant) -> AtlasError {
        AtlasError::Throttled { refusal: Box::new(self.refusal.clone()), wait: self.until.duration_since(now) }
    }
}

impl Throttle {
    pub fn admit(&self, scope: &str, now: Instant) -> Result<()> {
        self.0.lock().get(scope).filter(|pause| now < pause.until).map_or(Ok(()), |pause| Err(pause.error(now)))
    }

    pub fn pause(&self, scope: &str, asked: Option<Duration>, refusal: AtlasError, now: Instant) -> AtlasError {
        let mut pauses = self.0.lock();
        pauses.retain(|_, pause| now < pause.until + GUESSES.longest);
        let first = Pause { until: now, guesses: 0, refusal: refusal.clone() };
        let pause = pauses.entry(scope.to_owned()).or_insert(first);
        match asked {
            Some(wait) => pause.until = pause.until.max(now + wait.min(LONGEST_PAUSE)),
            // Calls that were under way together count as one refusal.
            None if now < pause.until => {}
            None => {
                pause.guesses = pause.guesses.saturating_add(1);
                pause.until = now + GUESSES.after(pause.guesses);
            }
        }
        pause.refusal = refusal;
        pause.error(now)
    }

    /// An answer that arrives during a pause was asked for before it, and does not end it.
    pub fn note_answer(&self, scope: &str, now: Instant) {
        let mut pauses = self.0.lock();
        if pauses.get(scope).is_some_and(|pause| pause.until <= now) {
            pauses.remove(scope);
        }
    }
}

#[cfg(test)]
mod tests {
    use reqwest::StatusCode;

    use super::*;

    fn pause(throttle: &Throttle, asked: Option<u64>, now: Instant) -> u64 {
        let refusal = AtlasError::Bare(StatusCode::TOO_MANY_REQUESTS);
        match throttle.pause("a", asked.map(Duration::from_secs), refusal, now) {
            AtlasError::Throttled { wait, .. } => wait.as_secs(),
            other => panic!("{other}"),
        }
    }

    #[test]
    fn a_pause_holds_one_scope_until_it_ends() {
        let (throttle, now) = (Throttle::default(), Instant::now());
        pause(&throttle, Some(7), now);
        throttle.note_answer("a", now);
        assert!(throttle.admit("a", now + Duration::from_secs(6)).is_err());
        assert!(throttle.admit("b", now).is_ok());
        assert!(throttle.admit("a", now + Duration::from_secs(7)).is_ok());
    }

    #[test]
    fn with_no_header_the_pause_doubles_until_a_call_gets_through() {
        let (throttle, start) = (Throttle::default(), Instant::now());
        let at = |seconds| start + Duration::from_secs(seconds);
        assert_eq!([0, 0, 10, 30].map(|seconds| pause(&throttle, None, at(seconds))), [10, 10, 20, 40]);
        throttle.note_answer("a", at(70));
        assert_eq!(pause(&throttle, None, at(70)), 10);
    }

    #[test]
    fn an_absurd_pause_is_capped() {
        assert_eq!(pause(&Throttle::default(), Some(u64::MAX), Instant::now()), LONGEST_PAUSE.as_secs());
    }
}
