//! Prometheus metrics. Those of the loop have controller-runtime's names, so existing dashboards work.

use prometheus_client::encoding::EncodeLabelSet;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

use crate::Outcome;

#[derive(Clone, Debug, Hash, PartialEq, Eq, EncodeLabelSet)]
struct CallLabels {
    cloud: &'static str,
    operation: &'static str,
    result: &'static str,
}

/// Counts the calls that cloud clients make.
#[derive(Clone, Debug, Default)]
pub struct CloudCalls(Family<CallLabels, Counter>);

impl CloudCalls {
    pub(crate) fn register(registry: &mut Registry) -> Self {
        Self(registered(registry, "hawser_cloud_calls", "Calls to cloud APIs", Family::default()))
    }

    pub fn count(&self, cloud: &'static str, operation: &'static str, succeeded: bool) {
        let result = if succeeded { "success" } else { "error" };
        self.0.get_or_create(&CallLabels { cloud, operation, result }).inc();
    }
}

type Labels = Vec<(&'static str, String)>;

pub(crate) struct LoopMetrics {
    passes: Family<Labels, Counter>,
    errors: Family<Labels, Counter>,
    panics: Family<Labels, Counter>,
    repairs: Family<Labels, Counter>,
    durations: Family<Labels, Histogram>,
    workers: Family<Labels, Gauge>,
    depth: Family<Labels, Gauge>,
}

impl LoopMetrics {
    pub fn register(registry: &mut Registry) -> Self {
        let mut counter = |name, help| registered(registry, name, help, Family::default());
        let durations: fn() -> Histogram = || Histogram::new(exponential_buckets(0.005, 2.0, 15));
        Self {
            passes: counter("controller_runtime_reconcile", "Passes, by result"),
            errors: counter("controller_runtime_reconcile_errors", "Passes that failed"),
            panics: counter("controller_runtime_reconcile_panics", "Passes that panicked"),
            repairs: counter("hawser_drift_repairs", "Passes that undid an outside change"),
            durations: registered(
                registry,
                "controller_runtime_reconcile_time_seconds",
                "Length of passes",
                Family::new_with_constructor(durations),
            ),
            workers: registered(registry, "controller_runtime_active_workers", "Running passes", Family::default()),
            depth: registered(registry, "workqueue_depth", "Objects waiting for a worker", Family::default()),
        }
    }

    pub fn of(&self, controller: &str) -> KindMetrics {
        let labels = vec![("controller", controller.to_owned())];
        let with = |name, value: &str| [labels.clone(), vec![(name, value.to_owned())]].concat();
        KindMetrics {
            succeeded: self.passes.get_or_create_owned(&with("result", "success")),
            waiting: self.passes.get_or_create_owned(&with("result", "requeue_after")),
            failed: self.passes.get_or_create_owned(&with("result", "error")),
            errors: self.errors.get_or_create_owned(&labels),
            panics: self.panics.get_or_create_owned(&labels),
            repairs: self.repairs.get_or_create_owned(&labels),
            durations: self.durations.get_or_create_owned(&labels),
            workers: self.workers.get_or_create_owned(&labels),
            depth: self.depth.get_or_create_owned(&with("name", controller)),
        }
    }
}

pub(crate) struct KindMetrics {
    succeeded: Counter,
    waiting: Counter,
    failed: Counter,
    errors: Counter,
    pub panics: Counter,
    pub repairs: Counter,
    pub durations: Histogram,
    pub workers: Gauge,
    pub depth: Gauge,
}

impl KindMetrics {
    pub fn count<R>(&self, outcome: &Outcome<R>) {
        match outcome {
            Outcome::Ready | Outcome::Paused => self.succeeded.inc(),
            Outcome::Waiting(_) => self.waiting.inc(),
            Outcome::Retry(_) | Outcome::Stuck(_) => {
                self.errors.inc();
                self.failed.inc()
            }
        };
    }
}

fn registered<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}
