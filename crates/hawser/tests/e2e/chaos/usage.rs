//! hawser's memory and descriptors, as the kernel counts them.

use std::fmt;
use std::time::Duration;

use anyhow::Context;
use tokio::time::{Instant, sleep};

use super::stage::Stage;
use crate::support::*;

/// The allocator may keep what hostile Objects once took, so the heap at rest swings by tens of MiB.
const SPARE_HEAP_MIB: u64 = 48;
/// Pools keep idle connections for a while.
const SPARE_DESCRIPTORS: usize = 8;

#[derive(Clone, Copy)]
pub struct Usage {
    pub peak_mib: u64,
    resident_mib: u64,
    /// Resident memory without the program's own code, which is read in as it is first used.
    heap_mib: u64,
    pub descriptors: usize,
}

impl Usage {
    pub fn of(stage: &Stage) -> Result<Self> {
        stage.hawser().check()?;
        let folder = format!("/proc/{}", stage.hawser().process_id()?);
        let status = std::fs::read_to_string(format!("{folder}/status"))?;
        let mib = |field: &str| {
            let kib = status.lines().find_map(|line| line.strip_prefix(field)?.strip_suffix("kB"));
            anyhow::Ok(kib.with_context(|| format!("{folder}/status has no {field}"))?.trim().parse::<u64>()? / 1024)
        };
        Ok(Self {
            peak_mib: mib("VmHWM:")?,
            resident_mib: mib("VmRSS:")?,
            heap_mib: mib("RssAnon:")?,
            descriptors: std::fs::read_dir(format!("{folder}/fd"))?.count(),
        })
    }

    pub async fn lowest_during(stage: &Stage, rest: Duration) -> Result<Self> {
        let (end, mut lowest) = (Instant::now() + rest, Self::of(stage)?);
        while Instant::now() < end {
            sleep(Duration::from_millis(500)).await;
            let now = Self::of(stage)?;
            lowest = Self {
                peak_mib: now.peak_mib,
                resident_mib: now.resident_mib.min(lowest.resident_mib),
                heap_mib: now.heap_mib.min(lowest.heap_mib),
                descriptors: now.descriptors.min(lowest.descriptors),
            };
        }
        Ok(lowest)
    }

    /// What has grown by more than it may.
    pub fn growth_since(&self, start: &Self) -> Vec<String> {
        let heap = (self.heap_mib > start.heap_mib + SPARE_HEAP_MIB)
            .then(|| format!("the heap has grown from {} to {} MiB", start.heap_mib, self.heap_mib));
        let descriptors = (self.descriptors > start.descriptors + SPARE_DESCRIPTORS)
            .then(|| format!("descriptors have grown from {} to {}", start.descriptors, self.descriptors));
        heap.into_iter().chain(descriptors).collect()
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { resident_mib, heap_mib, descriptors, .. } = self;
        write!(f, "{resident_mib} MiB resident, {heap_mib} MiB of it heap, {descriptors} descriptors")
    }
}
