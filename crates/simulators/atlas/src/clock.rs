//! When slow states end. Nothing runs in the background: state catches up whenever somebody looks at it.

use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug)]
pub enum Due {
    /// For changes made out of band, which take no time even while slow states are held.
    AtOnce,
    At(Instant),
}

impl Due {
    pub fn after(delay: Duration) -> Self {
        Self::At(Instant::now() + delay)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    Running,
    Held,
    Forced,
}

/// One look at the time, which moves each slow state on by at most one step.
#[derive(Clone, Copy)]
pub struct Tick {
    pub pace: Pace,
    pub transition: Duration,
}

impl Tick {
    pub fn reached(self, due: Due) -> bool {
        match (due, self.pace) {
            (Due::AtOnce, _) | (_, Pace::Forced) => true,
            (Due::At(time), Pace::Running) => time <= Instant::now(),
            (Due::At(_), Pace::Held) => false,
        }
    }

    /// When the step that follows the one ending at `due` will end.
    pub fn following(self, due: Due) -> Due {
        match due {
            Due::AtOnce => Due::AtOnce,
            Due::At(_) => Due::after(self.transition),
        }
    }

    /// Clears the timer and returns it, if it has run out.
    pub fn take(self, timer: &mut Option<Due>) -> Option<Due> {
        timer.take_if(|due| self.reached(*due))
    }
}
