//! The passes that are running. Their ages are worked out at each scrape.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::gauge::ConstGauge;
use tokio::time::Instant;

use crate::own::stored::ObjectKey;

/// When each pass of one kind began.
pub type Running = Arc<Mutex<HashMap<ObjectKey, Instant>>>;

#[derive(Clone, Debug, Default)]
pub struct AllRunning(Arc<Mutex<BTreeMap<&'static str, Running>>>);

impl AllRunning {
    pub fn of(&self, controller: &'static str) -> Running {
        self.0.lock().entry(controller).or_default().clone()
    }
}

impl Collector for AllRunning {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let mut gauge = |name, help, keys: &[&str], with_age: fn(f64, f64) -> f64| {
            let mut family = encoder.encode_descriptor(name, help, None, MetricType::Gauge)?;
            self.0.lock().iter().try_for_each(|(controller, running)| {
                let labels: Vec<_> = keys.iter().map(|key| (*key, *controller)).collect();
                let value = running.lock().values().map(|began| began.elapsed().as_secs_f64()).fold(0.0, with_age);
                ConstGauge::new(value).encode(family.encode_family(&labels)?)
            })
        };
        let queue = ["controller", "name"];
        gauge("controller_runtime_active_workers", "Running passes.", &["controller"], |count, _| count + 1.0)?;
        gauge("workqueue_unfinished_work_seconds", "Total age of running passes.", &queue, |sum, age| sum + age)?;
        gauge("workqueue_longest_running_processor_seconds", "Age of the oldest running pass.", &queue, f64::max)
    }
}
