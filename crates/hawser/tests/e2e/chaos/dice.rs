//! Seeded choices.

use std::ops::Range;
use std::time::Duration;

use fastrand::Rng;

pub struct Dice(Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Rng::with_seed(seed))
    }

    pub fn fork(&mut self) -> Self {
        Self(self.0.fork())
    }

    pub fn millis(&mut self, range: Range<u64>) -> Duration {
        Duration::from_millis(self.0.u64(range))
    }

    pub fn number(&mut self, range: Range<usize>) -> usize {
        self.0.usize(range)
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.number(0..items.len())].clone()
    }
}

/// Deals all of its cards in a random order before it repeats one, so that even a short run is varied.
pub struct Deck<T: 'static> {
    all: &'static [T],
    left: Vec<T>,
}

impl<T: Clone> Deck<T> {
    pub fn of(all: &'static [T]) -> Self {
        Self { all, left: Vec::new() }
    }

    pub fn deal(&mut self, dice: &mut Dice) -> T {
        if self.left.is_empty() {
            self.left = self.all.to_vec();
        }
        self.left.swap_remove(dice.number(0..self.left.len()))
    }
}
