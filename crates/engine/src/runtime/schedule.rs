//! One kind's end of the queue that all kinds share, and its timers.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::queue::{Due, Ending, Lane, Queue, Trigger};
use crate::bounds::quota::Tenant;
use crate::cluster::subscription::digest;
use crate::own::stored::ObjectKey;

/// A kind's place in [`SharedQueue::kinds`].
type KindIndex = usize;

#[derive(Default)]
pub struct SharedQueue {
    queue: Queue<(KindIndex, ObjectKey)>,
    kinds: Vec<mpsc::UnboundedSender<Due<ObjectKey>>>,
}

impl SharedQueue {
    /// Gives each free worker to the kind whose object is next.
    fn hand_out(&mut self) {
        while let Some(Due { key: (kind, key), trigger, since, lane_hangs }) = self.queue.pop() {
            // This fails only for a kind that has stopped, when all are stopping.
            self.kinds[kind].send(Due { key, trigger, since, lane_hangs }).ok();
        }
    }
}

pub struct Schedule {
    shared: Arc<Mutex<SharedQueue>>,
    kind: KindIndex,
    due: mpsc::UnboundedReceiver<Due<ObjectKey>>,
    timers: HashMap<ObjectKey, (Instant, Lane, Trigger)>,
    by_time: BTreeSet<(Instant, ObjectKey)>,
    /// How many keys wait for a worker.
    pub depth: usize,
    /// How many keys have begun to wait since this was last reset.
    pub arrivals: u64,
}

impl Schedule {
    pub fn join(shared: Arc<Mutex<SharedQueue>>) -> Self {
        let (sender, due) = mpsc::unbounded_channel();
        let kind = {
            let kinds = &mut shared.lock().kinds;
            kinds.push(sender);
            kinds.len() - 1
        };
        Self { shared, kind, due, timers: HashMap::new(), by_time: BTreeSet::new(), depth: 0, arrivals: 0 }
    }

    pub fn lane(&self, name: &str, key: &ObjectKey) -> Lane {
        self.shared.lock().queue.lane(digest((self.kind, name)), tenant_of(key))
    }

    /// A lane beside `lane` that only the object's namespace uses. Large objects wait for memory there, where they
    /// keep no worker from small ones.
    pub fn side_lane(&self, lane: &Lane, key: &ObjectKey) -> Lane {
        self.shared.lock().queue.lane(digest((lane, &key.namespace)), tenant_of(key))
    }

    /// Asks for a pass as soon as a worker is free and the key's running pass, if any, has ended.
    pub fn push(&mut self, key: ObjectKey, lane: Lane, trigger: Trigger) {
        let tenant = tenant_of(&key);
        if self.shared.lock().queue.push((self.kind, key), tenant, lane, trigger, Instant::now()) {
            self.depth += 1;
            self.arrivals += 1;
        }
    }

    /// Asks for a pass at a time. The earliest request wins, and any pass that starts first settles it.
    pub fn push_at(&mut self, key: ObjectKey, lane: Lane, trigger: Trigger, at: Instant) {
        if self.timers.get(&key).is_none_or(|(earlier, ..)| at < *earlier) {
            self.clear_timer(&key);
            self.by_time.insert((at, key.clone()));
            self.timers.insert(key, (at, lane, trigger));
        }
    }

    pub fn forget(&mut self, key: &ObjectKey) {
        if self.shared.lock().queue.forget(&(self.kind, key.clone())) {
            self.depth -= 1;
        }
        self.clear_timer(key);
    }

    /// A key whose pass may start now. It counts as running until [`finish`](Self::finish).
    pub fn pop(&mut self) -> Option<Due<ObjectKey>> {
        self.release_timers();
        let due = self.due.try_recv().ok()?;
        Some(self.accept(due))
    }

    /// Waits for a key whose pass may start. It can be cancelled without loss.
    pub async fn next(&mut self) -> Due<ObjectKey> {
        loop {
            self.release_timers();
            let timer = self.by_time.first().map(|(at, _)| *at);
            tokio::select! {
                Some(due) = self.due.recv() => return self.accept(due),
                () = sleep_until(timer.unwrap_or_else(Instant::now)), if timer.is_some() => {}
            }
        }
    }

    pub fn finish(&mut self, key: &ObjectKey, ending: Ending) {
        self.shared.lock().queue.finish(&(self.kind, key.clone()), ending);
    }

    pub fn is_running(&self, key: &ObjectKey) -> bool {
        self.shared.lock().queue.is_running(&(self.kind, key.clone()))
    }

    fn release_timers(&mut self) {
        let now = Instant::now();
        while let Some((_, key)) = self.by_time.first().filter(|(at, _)| *at <= now).cloned() {
            if let Some((_, lane, trigger)) = self.clear_timer(&key) {
                self.push(key, lane, trigger);
            }
        }
        self.shared.lock().hand_out();
    }

    fn accept(&mut self, due: Due<ObjectKey>) -> Due<ObjectKey> {
        self.depth -= 1;
        // A request that came after the key was handed out is met by the pass that now starts.
        self.forget(&due.key);
        due
    }

    fn clear_timer(&mut self, key: &ObjectKey) -> Option<(Instant, Lane, Trigger)> {
        let timer = self.timers.remove(key)?;
        self.by_time.remove(&(timer.0, key.clone()));
        Some(timer)
    }
}

pub fn tenant_of(key: &ObjectKey) -> Option<Tenant> {
    key.namespace.as_ref().map(|namespace| Tenant(digest(namespace)))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn key(name: &str) -> ObjectKey {
        ObjectKey { namespace: None, name: name.into() }
    }

    #[test]
    fn the_earliest_timer_wins_and_fires_once() {
        let (mut schedule, now) = (Schedule::join(Arc::default()), Instant::now());
        let lane = schedule.lane("", &key("a"));
        for hours in [9, 0, 6] {
            schedule.push_at(key("a"), lane.clone(), Trigger::FollowUp, now + Duration::from_hours(hours));
        }
        assert_eq!(schedule.pop().map(|due| due.key), Some(key("a")));
        assert!(schedule.by_time.is_empty() && schedule.depth == 0);
    }

    #[test]
    fn a_worker_that_one_kind_frees_goes_to_another() {
        let shared = Arc::<Mutex<SharedQueue>>::default();
        let (mut busy, mut other) = (Schedule::join(shared.clone()), Schedule::join(shared));
        let ask = |schedule: &mut Schedule, name: &str| {
            let lane = schedule.lane(name, &key(name));
            schedule.push(key(name), lane, Trigger::Change);
        };
        (0..384).for_each(|number| ask(&mut busy, &number.to_string()));
        assert_eq!(std::iter::from_fn(|| busy.pop()).count(), 384);
        ask(&mut other, "a");
        assert!(other.pop().is_none());
        busy.finish(&key("0"), Ending::Answered);
        assert!(busy.pop().is_none() && other.pop().is_some());
    }
}
