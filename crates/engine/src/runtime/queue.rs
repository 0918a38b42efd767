//! Decides which object gets a pass next. It has no clock and does no I/O.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::hash::Hash;
use std::sync::Arc;

use tokio::time::Instant;

pub type Lane = Arc<str>;

/// Passes that may run at once in one lane.
pub const WORKERS: usize = 16;
/// Timed passes leave the other workers free for changes.
const WORKERS_FOR_TIMED_PASSES: usize = 8;

/// Most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
}

pub struct Queue<K> {
    /// Each key's most urgent request. Lanes may hold outdated copies, which are skipped.
    /// A tree gives its room back after the rush of a start, which a hash table would not.
    waiting: BTreeMap<K, (Lane, Trigger, Instant)>,
    arrivals: u64,
    running: HashMap<K, Lane>,
    lanes: HashMap<Lane, LaneQueue<K>>,
    timers: HashMap<K, (Instant, Lane, Trigger)>,
    by_time: BTreeSet<(Instant, K)>,
}

struct LaneQueue<K> {
    busy: usize,
    by_trigger: [VecDeque<K>; 3],
}

impl<K: Clone + Hash + Ord> Queue<K> {
    pub fn new() -> Self {
        Self {
            waiting: BTreeMap::new(),
            arrivals: 0,
            running: HashMap::new(),
            lanes: HashMap::new(),
            timers: HashMap::new(),
            by_time: BTreeSet::new(),
        }
    }

    /// Asks for a pass as soon as a worker is free and the key's running pass, if any, has ended.
    pub fn push(&mut self, key: K, lane: Lane, trigger: Trigger, now: Instant) {
        let earlier = self.waiting.get(&key);
        self.arrivals += u64::from(earlier.is_none());
        let (trigger, since) = earlier.map_or((trigger, now), |(_, earlier, since)| (trigger.min(*earlier), *since));
        let request = (lane, trigger, since);
        if earlier != Some(&request) {
            self.waiting.insert(key.clone(), request);
            self.line_up(key);
        }
    }

    /// Asks for a pass at a time. The earliest request wins, and any pass that starts first settles it.
    pub fn push_at(&mut self, key: K, lane: Lane, trigger: Trigger, at: Instant) {
        if self.timers.get(&key).is_none_or(|(earlier, ..)| at < *earlier) {
            self.clear_timer(&key);
            self.by_time.insert((at, key.clone()));
            self.timers.insert(key, (at, lane, trigger));
        }
    }

    pub fn forget(&mut self, key: &K) {
        self.waiting.remove(key);
        self.clear_timer(key);
    }

    /// The next key to run, which counts as running until [`finish`](Self::finish).
    pub fn pop(&mut self, now: Instant) -> Option<Due<K>> {
        while let Some((_, key)) = self.by_time.first().filter(|(at, _)| *at <= now).cloned() {
            if let Some((_, lane, trigger)) = self.clear_timer(&key) {
                self.push(key, lane, trigger, now);
            }
        }
        let key = [Trigger::Change, Trigger::FollowUp, Trigger::Periodic].into_iter().find_map(|it| self.take(it));
        self.lanes.retain(|_, lane| lane.busy > 0 || lane.by_trigger.iter().any(|keys| !keys.is_empty()));
        let (key, (lane, trigger, since)) = self.waiting.remove_entry(&key?)?;
        self.clear_timer(&key);
        self.running.insert(key.clone(), lane);
        Some(Due { key, trigger, since })
    }

    pub fn finish(&mut self, key: &K) {
        if let Some(lane) = self.running.remove(key).and_then(|lane| self.lanes.get_mut(&lane)) {
            lane.busy -= 1;
        }
        self.line_up(key.clone());
    }

    pub fn is_running(&self, key: &K) -> bool {
        self.running.contains_key(key)
    }

    pub fn next_timer(&self) -> Option<Instant> {
        self.by_time.first().map(|(at, _)| *at)
    }

    pub fn depth(&self) -> usize {
        self.waiting.len()
    }

    /// How many keys have begun to wait since this was last asked.
    pub fn take_arrivals(&mut self) -> u64 {
        std::mem::take(&mut self.arrivals)
    }

    fn line_up(&mut self, key: K) {
        if let Some((lane, trigger, _)) = self.waiting.get(&key) {
            let lane =
                self.lanes.entry(lane.clone()).or_insert_with(|| LaneQueue { busy: 0, by_trigger: Default::default() });
            lane.by_trigger[*trigger as usize].push_back(key);
        }
    }

    fn take(&mut self, trigger: Trigger) -> Option<K> {
        let limit = if trigger == Trigger::Change { WORKERS } else { WORKERS_FOR_TIMED_PASSES };
        for (name, lane) in self.lanes.iter_mut().filter(|(_, lane)| lane.busy < limit) {
            while let Some(key) = lane.by_trigger[trigger as usize].pop_front() {
                let current = self.waiting.get(&key).is_some_and(|(wanted, why, _)| wanted == name && *why == trigger);
                if current && !self.running.contains_key(&key) {
                    lane.busy += 1;
                    return Some(key);
                }
            }
        }
        None
    }

    fn clear_timer(&mut self, key: &K) -> Option<(Instant, Lane, Trigger)> {
        let timer = self.timers.remove(key)?;
        self.by_time.remove(&(timer.0, key.clone()));
        Some(timer)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::time::Duration;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn drain(queue: &mut Queue<usize>, now: Instant) -> Vec<usize> {
        std::iter::from_fn(|| queue.pop(now)).map(|due| due.key).collect()
    }

    #[test]
    fn an_edit_goes_ahead_of_periodic_checks_and_finds_a_free_worker() {
        let (mut queue, now) = (Queue::new(), Instant::now());
        (0..100).for_each(|key| queue.push(key, "".into(), Trigger::Periodic, now));
        assert_eq!(drain(&mut queue, now).len(), WORKERS_FOR_TIMED_PASSES);
        queue.push(99, "".into(), Trigger::Change, now);
        assert_eq!(drain(&mut queue, now), [99]);
    }

    #[test]
    fn a_full_lane_holds_up_no_other() {
        let (mut queue, now) = (Queue::new(), Instant::now());
        (0..100).for_each(|key| queue.push(key, "slow".into(), Trigger::Change, now));
        assert_eq!(drain(&mut queue, now).len(), WORKERS);
        queue.push(100, "other".into(), Trigger::Periodic, now);
        assert_eq!(drain(&mut queue, now), [100]);
    }

    #[test]
    fn the_earliest_timer_wins_and_fires_once() {
        let (mut queue, now) = (Queue::new(), Instant::now());
        let after = |seconds| now + Duration::from_secs(seconds);
        [9, 3, 6].into_iter().for_each(|seconds| queue.push_at(1, "".into(), Trigger::FollowUp, after(seconds)));
        assert!(drain(&mut queue, after(2)).is_empty());
        assert_eq!(drain(&mut queue, after(3)), [1]);
        assert_eq!(queue.next_timer(), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_request_is_lost_and_no_key_runs_twice_at_once(
            operations in prop::collection::vec((0..5u8, 0..24usize, 0..2usize, 0..3usize), 0..200),
        ) {
            let (mut queue, now) = (Queue::new(), Instant::now());
            let (mut owed, mut running) = (HashSet::new(), HashSet::new());
            for (operation, key, lane, trigger) in operations {
                let (lane, trigger) = (["a", "b"][lane].into(), [Trigger::Change, Trigger::FollowUp, Trigger::Periodic][trigger]);
                match operation {
                    0 => { queue.push(key, lane, trigger, now); owed.insert(key); }
                    1 => { queue.push_at(key, lane, trigger, now); owed.insert(key); }
                    2 => { queue.forget(&key); owed.remove(&key); }
                    3 => if running.remove(&key) { queue.finish(&key) },
                    _ => for key in drain(&mut queue, now) {
                        prop_assert!(owed.remove(&key) && running.insert(key));
                    },
                }
            }
            let mut running: Vec<_> = running.into_iter().collect();
            running.extend(drain(&mut queue, now).into_iter().inspect(|key| assert!(owed.remove(key))));
            while let Some(key) = running.pop() {
                queue.finish(&key);
                running.extend(drain(&mut queue, now).into_iter().inspect(|key| assert!(owed.remove(key))));
            }
            prop_assert!(owed.is_empty() && queue.lanes.is_empty());
        }
    }
}
