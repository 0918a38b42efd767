//! The usual `process_*` metrics, read from /proc at each scrape. One that cannot be read is left out.

use std::{fmt, fs};

use jiff::Timestamp;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use rustix::process::{Resource, getrlimit};

/// Fixed by Linux's interface, whatever the kernel's own tick.
const TICKS_PER_SECOND: f64 = 100.0;

#[derive(Debug)]
pub struct Process {
    pub started: Timestamp,
}

impl Collector for Process {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let [stat, status] =
            ["/proc/self/stat", "/proc/self/status"].map(|it| fs::read_to_string(it).unwrap_or_default());
        if let Some(seconds) = cpu_seconds(&stat) {
            let family = encoder.encode_descriptor("process_cpu_seconds", "Processor time.", None, MetricType::Counter);
            ConstCounter::new(seconds).encode(family?)?;
        }
        let gauges = [
            ("process_resident_memory_bytes", "Resident memory.", bytes(&status, "VmRSS:")),
            ("process_virtual_memory_bytes", "Virtual memory.", bytes(&status, "VmSize:")),
            ("process_open_fds", "Open files.", fs::read_dir("/proc/self/fd").ok().map(|all| all.count() as f64)),
            ("process_max_fds", "Limit on open files.", getrlimit(Resource::Nofile).current.map(|it| it as f64)),
            ("process_start_time_seconds", "Start, in Unix time.", Some(self.started.as_second() as f64)),
        ];
        for (name, help, value) in gauges {
            if let Some(value) = value {
                ConstGauge::new(value).encode(encoder.encode_descriptor(name, help, None, MetricType::Gauge)?)?;
            }
        }
        Ok(())
    }
}

/// User and system time are the 12th and 13th fields after the program's name, which can hold anything.
fn cpu_seconds(stat: &str) -> Option<f64> {
    let times = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    times.map(|ticks| Some(ticks.parse::<f64>().ok()? / TICKS_PER_SECOND)).sum()
}

fn bytes(status: &str, key: &str) -> Option<f64> {
    let kibibytes = status.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_read_from_their_fields() {
        assert_eq!(cpu_seconds("7 (a) b) S 1 7 7 0 -1 4194304 90 0 0 0 150 50 9 9 20 0 3"), Some(2.0));
        assert_eq!(bytes("VmSize:\t 9 kB\nVmRSS:\t    2 kB\n", "VmRSS:"), Some(2048.0));
        assert_eq!((cpu_seconds(""), bytes("", "VmRSS:")), (None, None));
    }
}
