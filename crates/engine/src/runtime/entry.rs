//! What a kind's loop holds for one object.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::history::PassHistory;
use super::queue::Lane;
use super::schedule::Schedule;
use super::undo::UNDO_TIME;
use crate::bounds::memory::LARGE_BYTES;
use crate::cluster::subscription::{Subscriber, Subscription};
use crate::metrics::StateCount;
use crate::own::stored::Stored;

/// A new object of the same name waits for an undo, until that has failed this many times in a row...
const FAILURES_BEFORE_GIVING_WAY: u32 = 3;
/// ...or has removed nothing for this long, since it may be waiting for objects that wait for the new one.
const WAIT_BEFORE_GIVING_WAY: Duration = Duration::from_secs(60);

pub struct Entry {
    pub stored: Arc<Stored>,
    pub named_lane: Lane,
    /// Set while the object, or something that it reads, is large.
    side_lane: Option<Lane>,
    /// The fingerprint that the last pass acted on.
    pub handled: Option<u64>,
    /// The version that the last pass left.
    pub version_after_pass: u64,
    pub subscriber: Arc<Subscriber>,
    pub subscriptions: Vec<Subscription>,
    pub history: PassHistory,
    pub state_count: Option<StateCount>,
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
    undo_began: Option<Instant>,
}

/// What is to happen to a departed object that has no running pass.
pub enum AfterDeparture {
    BeginUndo,
    GoOnUndoing,
    GiveUpUndo,
    Forget,
}

impl Entry {
    pub fn new(stored: Arc<Stored>, named_lane: Lane, subscriber: Arc<Subscriber>) -> Self {
        Self {
            stored,
            named_lane,
            side_lane: None,
            handled: None,
            version_after_pass: 0,
            subscriber,
            subscriptions: Vec::new(),
            history: PassHistory::default(),
            state_count: None,
            gone: false,
            went_back: false,
            departure: None,
        }
    }

    /// The lane for the next pass.
    pub fn lane(&mut self, schedule: &Schedule) -> Lane {
        let is_large = self.stored.decoded_bytes.max(self.history.largest_read) as usize > LARGE_BYTES;
        self.side_lane = is_large.then(|| schedule.side_lane(&self.named_lane, &self.stored.key));
        self.side_lane.as_ref().unwrap_or(&self.named_lane).clone()
    }

    pub fn is_undoing(&self) -> bool {
        self.departure.as_ref().is_some_and(|departure| departure.undo_began.is_some())
    }

    pub fn takes_passes(&self) -> bool {
        !self.gone && (self.departure.is_none() || self.is_undoing())
    }

    /// `None` while the object has not departed. To begin an undo, the entry takes on the object's deleting copy.
    pub fn after_departure(&mut self) -> Option<AfterDeparture> {
        let departure = self.departure.as_mut()?;
        if let Some(began) = departure.undo_began {
            let is_removing = self.history.creates.as_ref().is_some_and(|creates| creates.is_being_removed);
            let is_stalled = self.history.failures >= FAILURES_BEFORE_GIVING_WAY
                || (!is_removing && began.elapsed() > WAIT_BEFORE_GIVING_WAY);
            let is_in_the_way = departure.successor.is_some() && is_stalled;
            return Some(if self.gone {
                AfterDeparture::Forget
            } else if is_in_the_way || began.elapsed() > UNDO_TIME {
                AfterDeparture::GiveUpUndo
            } else {
                AfterDeparture::GoOnUndoing
            });
        }
        let last_state = departure.last_state.take();
        // A new object of the same name adopts what was made, so then there is no need to guess what a watch missed.
        let last_known = departure.successor.is_none().then_some(&*self.stored);
        let creates = self.history.creates.as_ref();
        let orphaned = creates.filter(|creates| creates.is_orphaned(last_state.as_deref(), last_known));
        let vanished = last_state.as_ref().unwrap_or(&self.stored);
        let Some(copy) = orphaned.and_then(|creates| creates.deleting_copy(vanished)) else {
            return Some(AfterDeparture::Forget);
        };
        departure.undo_began = Some(Instant::now());
        self.stored = Arc::new(copy);
        self.gone = false;
        self.history.failures = 0;
        Some(AfterDeparture::BeginUndo)
    }
}
