//! How long a watch rests before it is opened again.

use std::time::Duration;

use tokio::time::Instant;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LAST_PAUSE: Duration = Duration::from_secs(5);
/// Only a watch that lasts this long was sound. One that opens and fails at once is no reason to hurry.
pub const SOUND: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Backoff {
    /// The last pause, and its end.
    last: Option<(Duration, Instant)>,
}

impl Backoff {
    pub fn pause(&mut self, now: Instant) -> Duration {
        let recent = self.last.filter(|(_, ended)| now < *ended + SOUND);
        let pause = recent.map_or(FIRST_PAUSE, |(pause, _)| (pause * 2).min(LAST_PAUSE));
        self.last = Some((pause, now + pause));
        pause
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_grow_until_a_watch_lasts() {
        let (mut backoff, mut now) = (Backoff::default(), Instant::now());
        let pauses = [0, 0, 1, 0, 0, 0, 0, 60].map(|lasted| {
            now += Duration::from_secs(lasted);
            let pause = backoff.pause(now);
            now += pause;
            pause.as_millis()
        });
        assert_eq!(pauses, [250, 500, 1000, 2000, 4000, 5000, 5000, 250]);
    }
}
