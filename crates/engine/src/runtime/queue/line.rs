//! A waiting line in which edits go first and nothing starves.

use std::collections::BTreeMap;

use super::Trigger::{self, Change, FollowUp, Periodic};

/// Whose turn it is, over and over. A trigger with nothing waiting is skipped.
const TURN_ORDER: [Trigger; 8] = [Change, Change, Change, FollowUp, Change, Change, Change, Periodic];

/// Where an item waits: among those with its trigger, in the order of their tickets.
pub type Place = (Trigger, Ticket);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket {
    /// Among keys, each namespace has one in each round. Lanes are all in the same round.
    pub round: u64,
    pub number: u64,
}

pub struct Line<T> {
    items: BTreeMap<Place, T>,
    turn: usize,
}

impl<T> Default for Line<T> {
    fn default() -> Self {
        Self { items: BTreeMap::new(), turn: 0 }
    }
}

impl<T> Line<T> {
    pub fn insert(&mut self, place: Place, item: T) {
        self.items.insert(place, item);
    }

    pub fn remove(&mut self, place: Place) -> Option<T> {
        let item = self.items.remove(&place);
        if self.items.is_empty() {
            // An emptied tree keeps its last node, and there is a line for every lane.
            self.items = BTreeMap::new();
        }
        item
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn most_urgent(&self) -> Option<Trigger> {
        self.items.first_key_value().map(|((trigger, _), _)| *trigger)
    }

    /// Takes the item whose turn it is, among the triggers that `may_go`.
    pub fn pop(&mut self, may_go: impl Fn(Trigger) -> bool) -> Option<(Place, T)> {
        for _ in TURN_ORDER {
            let trigger = TURN_ORDER[self.turn];
            self.turn = (self.turn + 1) % TURN_ORDER.len();
            let first = self.items.range((trigger, Ticket::default())..).next();
            if let Some((&place, _)) = first.filter(|((found, _), _)| *found == trigger && may_go(trigger)) {
                return self.remove(place).map(|item| (place, item));
            }
        }
        None
    }
}
