//! The metrics of each kind's loop.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use super::registered;
use super::running::{AllRunning, Running};
use crate::Outcome;

type Labels = Vec<(&'static str, &'static str)>;
type Counters = Family<Labels, Counter>;
type Gauges = Family<Labels, Gauge>;
type Histograms = Family<Labels, Histogram>;

pub struct LoopMetrics {
    passes: Counters,
    errors: Counters,
    terminal_errors: Counters,
    panics: Counters,
    repairs: Counters,
    adds: Counters,
    retries: Counters,
    most_workers: Gauges,
    depth: Gauges,
    objects: Gauges,
    pass_time: Histograms,
    work_time: Histograms,
    queue_time: Histograms,
    time_to_ready: Histograms,
    running: AllRunning,
}

impl LoopMetrics {
    pub fn register(registry: &mut Registry) -> Self {
        let short = || Histograms::new_with_constructor(|| Histogram::new(exponential_buckets(0.005, 2.0, 15)));
        let long = Histograms::new_with_constructor(|| Histogram::new(exponential_buckets(1.0, 2.0, 14)));
        let running = AllRunning::default();
        registry.register_collector(Box::new(running.clone()));
        let counter = |registry: &mut _, name, help| registered(registry, name, help, Counters::default());
        let gauge = |registry: &mut _, name, help| registered(registry, name, help, Gauges::default());
        Self {
            passes: counter(registry, "controller_runtime_reconcile", "Passes, by result"),
            errors: counter(registry, "controller_runtime_reconcile_errors", "Passes that failed"),
            terminal_errors: counter(registry, "controller_runtime_terminal_reconcile_errors", "Passes that got stuck"),
            panics: counter(registry, "controller_runtime_reconcile_panics", "Passes that panicked"),
            repairs: counter(registry, "hawser_drift_repairs", "Passes that undid an outside change"),
            adds: counter(registry, "workqueue_adds", "Objects that joined the queue"),
            retries: counter(registry, "workqueue_retries", "Passes that are to be tried again after a back-off"),
            most_workers: gauge(registry, "controller_runtime_max_concurrent_reconciles", "Workers in each lane"),
            depth: gauge(registry, "workqueue_depth", "Objects waiting for a worker"),
            objects: gauge(registry, "hawser_objects", "Objects, by the outcome of their last pass"),
            pass_time: registered(registry, "controller_runtime_reconcile_time_seconds", "Length of passes", short()),
            work_time: registered(registry, "workqueue_work_duration_seconds", "Length of passes", short()),
            queue_time: registered(registry, "workqueue_queue_duration_seconds", "Waits for a worker", short()),
            time_to_ready: registered(registry, "hawser_time_to_ready_seconds", "Spells of not being ready", long),
            running,
        }
    }

    pub fn of(&self, controller: &'static str, workers: usize) -> KindMetrics {
        let labels = vec![("controller", controller)];
        let with = |name, value| vec![("controller", controller), (name, value)];
        let queue = with("name", controller);
        let passes = |result| self.passes.get_or_create_owned(&with("result", result));
        let objects = |state| self.objects.get_or_create_owned(&with("state", state));
        self.most_workers.get_or_create_owned(&labels).set(workers as i64);
        KindMetrics {
            succeeded: passes("success"),
            waited: passes("requeue_after"),
            failed: passes("error"),
            overtaken: passes("requeue"),
            errors: self.errors.get_or_create_owned(&labels),
            terminal_errors: self.terminal_errors.get_or_create_owned(&labels),
            retries: self.retries.get_or_create_owned(&queue),
            ready: objects("ready"),
            paused: objects("paused"),
            waiting: objects("waiting"),
            retrying: objects("retrying"),
            stuck: objects("stuck"),
            pass_time: self.pass_time.get_or_create_owned(&labels),
            work_time: self.work_time.get_or_create_owned(&queue),
            queue_time: self.queue_time.get_or_create_owned(&queue),
            time_to_ready: self.time_to_ready.get_or_create_owned(&labels),
            panics: self.panics.get_or_create_owned(&labels),
            repairs: self.repairs.get_or_create_owned(&labels),
            adds: self.adds.get_or_create_owned(&queue),
            depth: self.depth.get_or_create_owned(&queue),
            running: self.running.of(controller),
        }
    }
}

pub struct KindMetrics {
    succeeded: Counter,
    waited: Counter,
    failed: Counter,
    errors: Counter,
    terminal_errors: Counter,
    retries: Counter,
    ready: Gauge,
    paused: Gauge,
    waiting: Gauge,
    retrying: Gauge,
    stuck: Gauge,
    pass_time: Histogram,
    work_time: Histogram,
    /// Passes that an edit cut short.
    pub overtaken: Counter,
    pub queue_time: Histogram,
    pub time_to_ready: Histogram,
    pub panics: Counter,
    pub repairs: Counter,
    pub adds: Counter,
    pub depth: Gauge,
    pub running: Running,
}

impl KindMetrics {
    pub fn time(&self, pass: Duration) {
        self.pass_time.observe(pass.as_secs_f64());
        self.work_time.observe(pass.as_secs_f64());
    }

    pub fn count<R>(&self, outcome: &Outcome<R>) {
        let counters: &[&Counter] = match outcome {
            Outcome::Ready | Outcome::Paused => &[&self.succeeded],
            Outcome::Waiting(_) => &[&self.waited],
            Outcome::Retry(_) => &[&self.failed, &self.errors, &self.retries],
            Outcome::Stuck(_) => &[&self.failed, &self.errors, &self.terminal_errors],
        };
        counters.iter().for_each(|counter| _ = counter.inc());
    }

    pub fn state_count<R>(&self, outcome: &Outcome<R>) -> StateCount {
        let gauge = match outcome {
            Outcome::Ready => &self.ready,
            Outcome::Paused => &self.paused,
            Outcome::Waiting(_) => &self.waiting,
            Outcome::Retry(_) => &self.retrying,
            Outcome::Stuck(_) => &self.stuck,
        };
        gauge.inc();
        StateCount(gauge.clone())
    }
}

/// Counts one object in one state until it is dropped.
pub struct StateCount(Gauge);

impl Drop for StateCount {
    fn drop(&mut self) {
        self.0.dec();
    }
}
