//! Decides which object gets a pass next, among all kinds. It has no clock and does no I/O.
//!
//! Keys wait in their lane, where namespaces take turns, and lanes take turns too. A lane that a [`Limit`] holds back
//! moves to that limit's own line, which is looked at again only when a pass under it ends. So no step scans the lanes.

mod lane;
mod line;
#[cfg(test)]
mod tests;

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::Hash;
use std::sync::Arc;

pub use lane::{Ending, Lane, WORKERS};
use lane::{LaneState, Limit};
use line::{Line, Place, Ticket};
use tokio::time::Instant;

use crate::bounds::quota::Tenant;

/// Most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Trigger {
    /// The object changed, or something it read.
    Change,
    /// Work in progress, or a retry.
    FollowUp,
    /// A check on an object that is thought to be settled.
    Periodic,
}

/// A key whose pass is to start.
pub struct Due<K> {
    pub key: K,
    pub trigger: Trigger,
    /// When it began to wait for a worker.
    pub since: Instant,
    /// Whether the last pass in its lane hung.
    pub lane_hangs: bool,
}

struct WaitingPass {
    lane: Lane,
    place: Place,
    since: Instant,
}

struct RunningPass {
    lane: Lane,
    trigger: Trigger,
    limits: Vec<Limit>,
}

#[derive(Default)]
pub struct Queue<K> {
    /// Each key's most urgent request. A tree gives its room back after the rush of a start, which a hash table
    /// would not.
    waiting: BTreeMap<K, WaitingPass>,
    running: HashMap<K, RunningPass>,
    lanes: HashMap<Lane, LaneState<K>>,
    /// The lanes that wait for each limit. Under `None` are those that no limit has held back yet.
    lines: HashMap<Option<Limit>, Line<Lane>>,
    /// The lines whose first lane may be able to start, which take turns.
    lines_to_try: VecDeque<Option<Limit>>,
    running_under: HashMap<Limit, usize>,
    last_ticket: u64,
}

impl<K: Clone + Default + Hash + Ord> Queue<K> {
    /// The lane with this digest, for an object of this namespace.
    pub fn lane(&mut self, digest: u64, tenant: Option<Tenant>) -> Lane {
        let lane = Lane(Arc::new(digest));
        if self.lanes.len() == self.lanes.capacity() && !self.lanes.contains_key(&lane) {
            self.lanes.retain(|lane, _| Arc::strong_count(&lane.0) > 1);
            self.lanes.reserve(self.lanes.len());
        }
        let entry = self.lanes.entry(lane);
        let lane = entry.key().clone();
        let state = entry.or_insert_with(|| LaneState::new(tenant));
        if state.tenant != tenant {
            state.tenant = None;
        }
        lane
    }

    /// Asks for a pass as soon as a worker is free and the key's running pass, if any, has ended. Returns whether the
    /// key was not waiting already.
    pub fn push(&mut self, key: K, tenant: Option<Tenant>, lane: Lane, trigger: Trigger, now: Instant) -> bool {
        let earlier = self.take_request(&key);
        let (trigger, since) = earlier.as_ref().map_or((trigger, now), |it| (trigger.min(it.place.0), it.since));
        let place = match &earlier {
            Some(earlier) if earlier.place.0 == trigger && earlier.lane == lane => earlier.place,
            _ => (trigger, Ticket { round: self.state(&lane).next_round(trigger, tenant), ..self.ticket() }),
        };
        self.waiting.insert(key.clone(), WaitingPass { lane, place, since });
        self.line_up_key(key);
        if let Some(earlier) = &earlier {
            self.line_up_lane(&earlier.lane);
        }
        earlier.is_none()
    }

    /// Returns whether the key was waiting.
    pub fn forget(&mut self, key: &K) -> bool {
        let Some(request) = self.take_request(key) else { return false };
        self.line_up_lane(&request.lane);
        true
    }

    /// The next key to run, which counts as running until [`finish`](Self::finish).
    pub fn pop(&mut self) -> Option<Due<K>> {
        while self.running.len() < Limit::ALL_PASSES {
            let line = self.lines_to_try.pop_front()?;
            if line.is_some_and(|limit| self.is_reached(limit)) {
                continue;
            }
            let Some((place, lane)) = self.lines.get_mut(&line).and_then(|line| line.pop(|_| true)) else {
                self.lines.remove(&line);
                continue;
            };
            self.lines_to_try.push_back(line);
            let limits = self.lanes[&lane].limits();
            // A lane that has just arrived goes behind those that already wait for one of its limits.
            let has_line = |limit: Limit| self.lines.get(&Some(limit)).is_some_and(|others| !others.is_empty());
            match limits.iter().copied().find(|limit| self.is_reached(*limit) || (line.is_none() && has_line(*limit))) {
                Some(limit) => self.wait_at(lane, Some(limit), place),
                None => return self.start(lane, limits),
            }
        }
        None
    }

    pub fn finish(&mut self, key: &K, ending: Ending) {
        let Some(RunningPass { lane, trigger, limits }) = self.running.remove(key) else { return };
        for limit in limits {
            if let Entry::Occupied(mut passes) = self.running_under.entry(limit) {
                *passes.get_mut() -= 1;
                if *passes.get() == 0 {
                    passes.remove();
                }
            }
            self.try_again(Some(limit));
        }
        let state = self.state(&lane);
        state.finish(trigger, ending);
        // The limit that it waits for may no longer apply to it.
        if let Some((line @ Some(_), place)) = state.waits_at {
            self.leave(line, place);
            self.wait_at(lane.clone(), None, place);
        }
        self.line_up_key(key.clone());
        self.line_up_lane(&lane);
    }

    pub fn is_running(&self, key: &K) -> bool {
        self.running.contains_key(key)
    }

    fn start(&mut self, lane: Lane, limits: Vec<Limit>) -> Option<Due<K>> {
        let state = self.state(&lane);
        state.waits_at = None;
        let (key, lane_hangs) = (state.start()?, state.last_pass_hung());
        let WaitingPass { place: (trigger, _), since, .. } = self.waiting.remove(&key)?;
        limits.iter().for_each(|limit| *self.running_under.entry(*limit).or_default() += 1);
        self.line_up_lane(&lane);
        self.running.insert(key.clone(), RunningPass { lane, trigger, limits });
        Some(Due { key, trigger, since, lane_hangs })
    }

    fn take_request(&mut self, key: &K) -> Option<WaitingPass> {
        let request = self.waiting.remove(key)?;
        self.state(&request.lane).keys.remove(request.place);
        Some(request)
    }

    fn line_up_key(&mut self, key: K) {
        if !self.is_running(&key)
            && let Some(WaitingPass { lane, place, .. }) = self.waiting.get(&key)
        {
            let (lane, place) = (lane.clone(), *place);
            self.state(&lane).keys.insert(place, key);
            self.line_up_lane(&lane);
        }
    }

    /// Makes a lane wait in a line exactly when it could start a pass, and as urgently as that pass is.
    fn line_up_lane(&mut self, lane: &Lane) {
        let state = self.state(lane);
        let (startable, earlier) = (state.startable(), state.waits_at.take());
        if let Some((line, place)) = earlier {
            self.leave(line, place);
        }
        if let Some(trigger) = startable {
            let (line, ticket) = earlier.map_or_else(|| (None, self.ticket()), |(line, (_, ticket))| (line, ticket));
            self.wait_at(lane.clone(), line, (trigger, ticket));
        }
    }

    fn wait_at(&mut self, lane: Lane, line: Option<Limit>, place: Place) {
        self.state(&lane).waits_at = Some((line, place));
        self.lines.entry(line).or_default().insert(place, lane);
        self.try_again(line);
    }

    fn leave(&mut self, line: Option<Limit>, place: Place) {
        self.lines.get_mut(&line).and_then(|line| line.remove(place));
    }

    fn try_again(&mut self, line: Option<Limit>) {
        if self.lines.contains_key(&line) && !self.lines_to_try.contains(&line) {
            self.lines_to_try.push_back(line);
        }
    }

    fn is_reached(&self, limit: Limit) -> bool {
        self.running_under.get(&limit).is_some_and(|passes| *passes >= limit.passes())
    }

    fn state(&mut self, lane: &Lane) -> &mut LaneState<K> {
        self.lanes.get_mut(lane).expect("a lane is remembered while anything holds it")
    }

    fn ticket(&mut self) -> Ticket {
        self.last_ticket += 1;
        Ticket { round: 0, number: self.last_ticket }
    }
}
