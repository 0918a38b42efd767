//! What the kernel has counted of a process.

use std::fs::{self, DirEntry, File};
use std::path::Path;

use anyhow::{Context, Result};
use hawser_sandbox::eventually;
use rustix::fs::{Advice, fadvise};

/// `/proc` counts in hundredths of a second, whatever the kernel's own tick is.
const TICKS_PER_SECOND: f64 = 100.0;

pub fn resident_mib(process: u32) -> Result<f64> {
    status_mib(process, "VmRSS:")
}

pub fn peak_mib(process: u32) -> Result<f64> {
    status_mib(process, "VmHWM:")
}

pub fn mapped_mib(process: u32) -> Result<f64> {
    status_mib(process, "RssFile:")
}

/// The kernel maps in more of a binary that it has just written or read whole, so each is read from disk afresh.
pub fn uncache(binary: &Path) -> Result<()> {
    let file = File::open(binary)?;
    file.sync_all()?;
    Ok(fadvise(&file, 0, None, Advice::DontNeed)?)
}

/// User and system time, with that of the children it has waited for.
pub fn processor_seconds(process: u32) -> Result<f64> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat"))?;
    let (_, after_name) = stat.rsplit_once(')').context("the process's stat has no name")?;
    let ticks = after_name.split_whitespace().skip(11).take(4).map(str::parse::<f64>).sum::<Result<f64, _>>()?;
    Ok(ticks / TICKS_PER_SECOND)
}

/// Waits until every child has ended and has been waited for, so that [`processor_seconds`] has its time.
pub async fn until_childless(process: u32) -> Result<()> {
    let parent = format!("\nPPid:\t{process}\n");
    let is_child =
        |entry: DirEntry| fs::read_to_string(entry.path().join("status")).is_ok_and(|it| it.contains(&parent));
    eventually("the children have ended", async || Ok(!fs::read_dir("/proc")?.flatten().any(is_child))).await
}

fn status_mib(process: u32, field: &str) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    let line = status.lines().find_map(|line| line.strip_prefix(field));
    let kib: f64 =
        line.with_context(|| format!("the process has no {field}"))?.trim_end_matches("kB").trim().parse()?;
    Ok(kib / 1024.0)
}
