//! `cargo compare`: hawser beside the operators that it replaces and those that it works with, in the sandbox.

mod benchmark;
mod breakdown;
mod hot_code;
mod isolation;
mod neighbours;
mod peers;
mod stage;
mod takeover;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use hawser_sandbox::{build, tools};
use peers::{Installation, Name};

/// Runs hawser beside the operators that it replaces or works with, with no network but loopback.
#[derive(Parser)]
#[command(name = "cargo compare", bin_name = "cargo compare")]
struct Args {
    #[command(subcommand)]
    task: Task,
    /// A peer's binary. Beside it are a folder `crds` with its CRDs and a file `version` [repeatable]
    #[arg(long = "peer", global = true, value_name = "NAME=PATH", value_parser = Installation::parse_peer)]
    peers: Vec<Installation>,
    /// Run this hawser binary instead of building one
    #[arg(long, global = true, value_name = "PATH")]
    hawser: Option<PathBuf>,
    /// Where results and logs go
    #[arg(long, global = true, value_name = "FOLDER", default_value = "target/compare")]
    out: PathBuf,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Takes objects over from each peer, and hands others back to it
    Takeover(takeover::Flags),
    /// Measures hawser and each peer in turn, and writes a table and a plot
    Benchmark(benchmark::Flags),
    /// Has Flux or Argo CD deploy hawser's objects, and Crossplane compose them
    Neighbour(neighbours::Flags),
    /// Traces hawser, and lists the functions that the linker is to put side by side
    HotCode,
}

/// The programs to compare, and where their logs go.
pub struct Lineup {
    pub hawser: PathBuf,
    pub peers: Vec<Installation>,
    pub out: PathBuf,
}

impl Lineup {
    pub fn peer(&self, name: Name) -> Result<&Installation> {
        self.peers.iter().find(|peer| peer.name == name).with_context(|| format!("no --peer names {name}"))
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    run(Args::parse()).await.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}

async fn run(args: Args) -> Result<ExitCode> {
    let mut names = BTreeSet::new();
    for peer in &args.peers {
        ensure!(names.insert(peer.name), "--peer names {} twice", peer.name);
    }
    let hawser = match (&args.hawser, &args.task) {
        (Some(path), _) => std::path::absolute(path)?,
        (None, Task::HotCode) => {
            build::hawser(&["--profile=dist", "--config=profile.dist.package.hawser.strip=false"]).await?
        }
        (None, _) => build::hawser(&["--profile=dist"]).await?,
    };
    ensure!(hawser.is_file(), "{} is not a file", hawser.display());
    if !isolation::is_isolated() {
        // The last chance to download anything.
        tools::kubernetes("etcd").await?;
        tools::python().await?;
        let built = args.hawser.is_none().then(|| ["--hawser".into(), hawser.into_os_string()]);
        return Err(isolation::start_over(built.into_iter().flatten()));
    }
    std::fs::create_dir_all(&args.out)?;
    let lineup = Lineup { hawser, peers: args.peers, out: args.out };
    match args.task {
        Task::Takeover(flags) => takeover::run(&lineup, &flags).await,
        Task::Benchmark(flags) => benchmark::run(&lineup, &flags).await,
        Task::Neighbour(flags) => neighbours::run(&lineup, &flags).await,
        Task::HotCode => hot_code::run(&lineup).await,
    }
}
