//! How long a watch rests before it is opened again.

use std::time::Duration;

use tokio::time::Instant;

use crate::Backoff;

const PAUSES: Backoff = Backoff { first: Duration::from_millis(250), longest: Duration::from_secs(5) };
/// A watch that lasts this long resets the pauses. One that opens and fails at once does not.
pub const STABLE_AFTER: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct WatchPauses {
    /// How many pauses there have been in a row, and when the last one ended.
    last: Option<(u32, Instant)>,
}

impl WatchPauses {
    pub fn pause(&mut self, now: Instant) -> Duration {
        let recent = self.last.filter(|(_, ended)| now < *ended + STABLE_AFTER);
        let in_a_row = recent.map_or(1, |(count, _)| count.saturating_add(1));
        let pause = PAUSES.after(in_a_row);
        self.last = Some((in_a_row, now + pause));
        pause
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_grow_until_a_watch_lasts() {
        let (mut backoff, mut now) = (WatchPauses::default(), Instant::now());
        let pauses = [0, 0, 1, 0, 0, 0, 0, 60].map(|lasted| {
            now += Duration::from_secs(lasted);
            let pause = backoff.pause(now);
            now += pause;
            pause.as_millis()
        });
        assert_eq!(pauses, [250, 500, 1000, 2000, 4000, 5000, 5000, 250]);
    }
}
