mod contender;

use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::Lineup;

#[derive(clap::Args)]
pub struct Flags {}

pub async fn run(_lineup: &Lineup, _flags: &Flags) -> Result<ExitCode> {
    bail!("there are no benchmarks yet")
}
