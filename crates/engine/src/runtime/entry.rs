//! What a kind's loop holds for one object.

use std::sync::Arc;

use tokio::time::Instant;

use super::history::History;
use super::queue::Lane;
use super::undo::UNDO_TIME;
use crate::cluster::subscription::{Subscriber, Subscription};
use crate::metrics::Standing;
use crate::own::stored::Stored;

/// A new object of the same name waits for an undo, until that has failed this many times in a row.
const FAILURES_BEFORE_GIVING_WAY: u32 = 3;

pub struct Entry {
    pub stored: Arc<Stored>,
    pub lane: Lane,
    /// The fingerprint that the last pass acted on.
    pub handled: Option<u64>,
    /// The version that the last pass left.
    pub left_at: u64,
    pub subscriber: Arc<Subscriber>,
    pub subscriptions: Vec<Subscription>,
    pub history: History,
    pub standing: Option<Standing>,
    /// A pass has seen the object go. The watch has yet to say so, and its older news starts no pass.
    pub gone: bool,
    /// A list has shown an older version than was known, so what the running pass holds may never have been.
    pub went_back: bool,
    pub departure: Option<Box<Departure>>,
}

/// The object has been deleted or has left the shard. Its entry stays until its running pass, and any undo, has ended.
#[derive(Default)]
pub struct Departure {
    /// What the watch showed of the object when it went. A list that merely lacks it shows nothing.
    pub last_state: Option<Arc<Stored>>,
    /// The object that has the name now.
    pub successor: Option<(Arc<Stored>, Lane)>,
    /// Set once an undo has begun.
    undo_until: Option<Instant>,
}

/// What is to happen to a departed object that has no running pass.
#[derive(PartialEq, Eq)]
pub enum Farewell {
    BeginUndo,
    GoOnUndoing,
    GiveUpUndo,
    Forget,
}

impl Entry {
    pub fn new(stored: Arc<Stored>, lane: Lane, subscriber: Arc<Subscriber>) -> Self {
        let (handled, left_at, subscriptions, history, standing, gone, went_back, departure) = Default::default();
        Self {
            stored,
            lane,
            handled,
            left_at,
            subscriber,
            subscriptions,
            history,
            standing,
            gone,
            went_back,
            departure,
        }
    }

    pub fn is_undoing(&self) -> bool {
        self.departure.as_ref().is_some_and(|departure| departure.undo_until.is_some())
    }

    pub fn takes_passes(&self) -> bool {
        !self.gone && (self.departure.is_none() || self.is_undoing())
    }

    /// `None` while the object has not departed. To begin an undo, the entry takes on the object's deleting copy.
    pub fn farewell(&mut self) -> Option<Farewell> {
        let departure = self.departure.as_mut()?;
        if let Some(until) = departure.undo_until {
            let is_in_the_way = departure.successor.is_some() && self.history.failures >= FAILURES_BEFORE_GIVING_WAY;
            return Some(match self.gone {
                true => Farewell::Forget,
                false if is_in_the_way || Instant::now() > until => Farewell::GiveUpUndo,
                false => Farewell::GoOnUndoing,
            });
        }
        let last_state = departure.last_state.take();
        let orphaned = self.history.made.as_ref().filter(|made| made.is_orphaned(last_state.as_deref()));
        let Some(copy) = orphaned.and_then(|made| made.deleting_copy(last_state.as_ref().unwrap_or(&self.stored)))
        else {
            return Some(Farewell::Forget);
        };
        departure.undo_until = Some(Instant::now() + UNDO_TIME);
        (self.stored, self.gone, self.history.failures) = (Arc::new(copy), false, 0);
        Some(Farewell::BeginUndo)
    }
}
