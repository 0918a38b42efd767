use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::lane::WORKERS_FOR_TIMED_PASSES;
use super::*;

/// A key is its lane's number and its own.
type Key = (u64, usize);

#[derive(Default)]
struct Bench {
    queue: Queue<Key>,
    /// Stands for the objects, which hold their lanes.
    held: Vec<Lane>,
}

impl Bench {
    fn push(&mut self, key: Key, tenant: Option<u64>, trigger: Trigger) {
        let lane = self.queue.lane(key.0, tenant.map(Tenant));
        self.held.push(lane.clone());
        self.queue.push(key, tenant.map(Tenant), lane, trigger, Instant::now());
    }

    fn fill(&mut self, lanes: std::ops::Range<u64>, keys_each: usize, tenant: impl Fn(u64) -> Option<u64>) {
        for lane in lanes {
            (0..keys_each).for_each(|key| self.push((lane, key), tenant(lane), Trigger::Change));
        }
    }

    fn drain(&mut self) -> Vec<Key> {
        std::iter::from_fn(|| self.queue.pop()).map(|due| due.key).collect()
    }

    /// Ends each pass, and asks for the next at once.
    fn repeat(&mut self, keys: &[Key], ending: Ending, tenant: impl Fn(u64) -> Option<u64>) {
        for key in keys {
            self.queue.finish(key, ending);
            self.push(*key, tenant(key.0), Trigger::FollowUp);
        }
    }
}

#[test]
fn an_edit_goes_ahead_of_periodic_checks_and_finds_a_free_worker() {
    let mut bench = Bench::default();
    (0..100).for_each(|key| bench.push((0, key), None, Trigger::Periodic));
    assert_eq!(bench.drain().len(), WORKERS_FOR_TIMED_PASSES);
    bench.push((0, 99), None, Trigger::Change);
    assert_eq!(bench.drain(), [(0, 99)]);
}

#[test]
fn a_full_lane_holds_up_no_other() {
    let mut bench = Bench::default();
    bench.fill(0..1, 100, |_| None);
    assert_eq!(bench.drain().len(), WORKERS);
    bench.push((1, 0), None, Trigger::Periodic);
    assert_eq!(bench.drain(), [(1, 0)]);
}

#[test]
fn neither_retries_nor_edits_starve_a_first_check() {
    for busy in [Trigger::FollowUp, Trigger::Change] {
        let mut bench = Bench::default();
        (0..60).for_each(|key| bench.push((0, key), None, busy));
        let mut running = VecDeque::from(bench.drain());
        bench.push((0, 999), None, Trigger::Periodic);
        for _ in 0..8 {
            let ended = running.pop_front().unwrap();
            bench.queue.finish(&ended, Ending::Answered);
            bench.push(ended, None, busy);
            running.extend(bench.drain());
        }
        assert!(running.contains(&(0, 999)), "{busy:?}");
    }
}

#[test]
fn hanging_lanes_of_many_tenants_leave_workers_for_a_lane_that_answers_and_then_for_a_new_one() {
    let (mut bench, own) = (Bench::default(), Some);
    bench.push((0, 0), None, Trigger::Change);
    assert_eq!(bench.drain(), [(0, 0)]);
    bench.queue.finish(&(0, 0), Ending::Answered);

    bench.fill(1..501, 6, own);
    let mut hanging = bench.drain();
    assert_eq!(hanging.len(), Limit::Unproven.passes());
    bench.fill(0..1, 100, |_| None);
    assert_eq!(bench.drain().len(), WORKERS);

    for _ in 0..4 {
        bench.repeat(&hanging, Ending::Hung, own);
        hanging = bench.drain();
    }
    assert_eq!(hanging.len(), Limit::Hanging.passes());
    bench.push((777, 0), Some(777), Trigger::Periodic);
    assert_eq!(bench.drain(), [(777, 0)]);
}

#[test]
fn one_tenant_gets_half_of_the_workers_and_no_claim_on_a_lane_that_others_use() {
    let mut bench = Bench::default();
    bench.held.extend([1, 2].map(|tenant| bench.queue.lane(0, Some(Tenant(tenant)))));
    bench.fill(1..1000, 1, |_| Some(1));
    assert_eq!(bench.drain().len(), Limit::ALL_PASSES / 2);
    bench.push((0, 0), Some(1), Trigger::Change);
    bench.push((1000, 0), Some(2), Trigger::Change);
    assert_eq!(bench.drain(), [(0, 0), (1000, 0)]);
}

#[test]
fn namespaces_take_turns_in_a_lane_that_they_share() {
    let mut bench = Bench::default();
    bench.fill(0..1, 1000, |_| Some(1));
    let running = bench.drain();
    bench.push((0, 5000), Some(2), Trigger::Change);
    running[..2].iter().for_each(|key| bench.queue.finish(key, Ending::Answered));
    assert_eq!(bench.drain(), [(0, WORKERS), (0, 5000)]);
}

#[test]
fn every_lane_gets_its_turn_when_all_workers_are_taken() {
    let (mut bench, tenant) = (Bench::default(), |lane| Some(lane % 3));
    bench.fill(0..1500, 2, tenant);
    let (mut running, mut served, mut most_running) = (VecDeque::from(bench.drain()), HashSet::new(), 0);
    for _ in 0..20_000 {
        let ended = running.pop_front().unwrap();
        served.insert(ended);
        bench.repeat(&[ended], Ending::Answered, tenant);
        running.extend(bench.drain());
        most_running = most_running.max(running.len());
    }
    assert_eq!((served.len(), most_running), (3000, Limit::ALL_PASSES));
}

#[test]
fn lanes_that_no_object_uses_are_forgotten() {
    let mut queue = Queue::<Key>::default();
    (0..10_000).for_each(|lane| drop(queue.lane(lane, None)));
    assert!(queue.lanes.len() < 10);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_request_is_lost_and_no_key_runs_twice_at_once(
        operations in prop::collection::vec((0..8u8, 0..90usize, 0..5u64, 0..3usize), 0..400),
    ) {
        let mut queue = Queue::default();
        let drain = |queue: &mut Queue<usize>| std::iter::from_fn(|| queue.pop()).map(|due| due.key).collect::<Vec<_>>();
        let (mut owed, mut running) = (HashSet::new(), HashSet::new());
        for (operation, key, lane, choice) in operations {
            match operation {
                0..4 => {
                    let lane = queue.lane(lane, Some(Tenant(lane % 2)));
                    let trigger = [Trigger::Change, Trigger::FollowUp, Trigger::Periodic][choice];
                    prop_assert_eq!(queue.push(key, Some(Tenant(key as u64 % 3)), lane, trigger, Instant::now()), owed.insert(key));
                }
                4 => prop_assert_eq!(queue.forget(&key), owed.remove(&key)),
                5 | 6 => if running.remove(&key) {
                    queue.finish(&key, [Ending::Answered, Ending::Hung, Ending::Skipped][choice]);
                },
                _ => for key in drain(&mut queue) {
                    prop_assert!(owed.remove(&key) && running.insert(key));
                },
            }
        }
        let mut running: Vec<_> = running.into_iter().collect();
        running.sort_unstable();
        loop {
            running.extend(drain(&mut queue).into_iter().inspect(|key| assert!(owed.remove(key))));
            let Some(key) = running.pop() else { break };
            queue.finish(&key, Ending::Hung);
        }
        prop_assert!(owed.is_empty() && queue.running_under.is_empty() && queue.lines.values().all(Line::is_empty));
    }
}
