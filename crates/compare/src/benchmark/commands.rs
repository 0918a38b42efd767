//! `hawser plan` and `hawser status` over all of a workload's Objects.

use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use hawser_sandbox::Operator;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::Command;

use super::process::peak_mib;

pub struct Cost {
    pub seconds: f64,
    pub peak_mib: f64,
}

/// Fails unless the command finds nothing amiss, and reports on `count` Objects.
pub async fn run(hawser: &Operator, subcommand: &str, count: usize) -> Result<Cost> {
    let mut command = Command::from(hawser.command());
    command.args([subcommand, "--output=json"]).stdin(Stdio::null()).stdout(Stdio::piped()).kill_on_drop(true);
    let (started, mut process) = (Instant::now(), command.spawn()?);
    let mut output = BufReader::new(process.stdout.take().context("the command has no output")?);
    // The report is printed last, and is larger than a pipe, so the process now waits with all its work done.
    output.fill_buf().await?;
    let seconds = started.elapsed().as_secs_f64();
    let peak_mib = peak_mib(process.id().context("the command has ended")?);
    let mut report = String::new();
    output.read_to_string(&mut report).await?;
    let status = process.wait().await?;
    ensure!(status.success(), "hawser {subcommand} ended with {status}");
    let report: Value = serde_json::from_str(&report)?;
    let objects = report["objects"].as_array().into_iter().flatten().filter(|it| it["kind"] == "Object").count();
    ensure!(objects == count, "hawser {subcommand} reports on {objects} of {count} Objects");
    Ok(Cost { seconds, peak_mib: peak_mib? })
}
