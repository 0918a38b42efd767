//! Writes `crates/hawser/hot-code.txt`, the list of functions that the linker is to put side by side.
//!
//! It runs hawser under callgrind through its start, and the life of a few Objects and a FieldExport. That needs
//! `valgrind` and `nm`. `crates/hawser/build.rs` says what the list is for.

mod patterns;

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hawser_sandbox::system::Process;
use hawser_sandbox::{Cluster, ControlPlane, Crds, OPTIONAL_CONTROLLERS, Operator, Signal, build};
use patterns::Function;
use serde_json::json;

use crate::Lineup;

const LIST: &str = "crates/hawser/hot-code.txt";
const HEADER: &str = "# Written by `cargo compare hot-code`. build.rs explains it.\n";
const OBJECT: &str = "kubernetes.crossplane.io/v1alpha2/Object";
const NAMESPACED_OBJECT: &str = "kubernetes.m.crossplane.io/v1alpha1/Object";
const EXPORT: &str = "services.k8s.aws/v1alpha1/FieldExport";
/// Long enough for periodic checks, and for every watch to be renewed.
const SETTLED: Duration = Duration::from_secs(30);

pub async fn run(lineup: &Lineup) -> Result<ExitCode> {
    let symbols = Command::new("nm").args(["--print-size", "--defined-only"]).arg(&lineup.hawser).output();
    let symbols = String::from_utf8(symbols.context("cannot run nm")?.stdout)?;
    ensure!(symbols.contains(" _R"), "{} has no symbols in Rust's v0 mangling", lineup.hawser.display());
    let trace = trace(&lineup.hawser).await?;
    let ran: HashSet<_> = trace.lines().filter_map(|line| line.strip_prefix("fn=")).collect();
    let functions: Vec<_> = symbols.lines().filter_map(|line| function(line, &ran)).collect();
    let patterns = patterns::covering(&functions);
    fs::write(build::workspace().join(LIST), patterns.iter().fold(HEADER.to_owned(), |all, it| all + it + "\n"))?;
    println!("{LIST} has {} patterns", patterns.len());
    Ok(ExitCode::SUCCESS)
}

/// Reads a line of `nm`. Only Rust's functions count: those of the TLS library lie together already.
fn function<'a>(line: &'a str, ran: &HashSet<&str>) -> Option<Function<'a>> {
    let [_, size, "t" | "T", name] = line.split(' ').collect::<Vec<_>>()[..] else { return None };
    let bytes = u64::from_str_radix(size, 16).ok()?;
    name.starts_with("_R").then(|| Function { name, bytes, has_run: ran.contains(name) })
}

/// Returns callgrind's record.
async fn trace(hawser: &Path) -> Result<String> {
    let plane = ControlPlane::start(&Crds::Of(hawser.to_owned())).await?;
    let cluster = Cluster::connect(plane.admin()).await?.in_namespace("traced").await?;
    let valgrind = Operator::new(Path::new("valgrind"), plane.admin())?;
    valgrind.serve_metrics();
    valgrind.unset_env("HAWSER_HEALTH_PROBE_BIND_ADDRESS");
    let record = valgrind.scratch().path().join("callgrind.out");
    let mut command = valgrind.command();
    command.args(["--tool=callgrind", "--demangle=no", "--compress-strings=no", "--separate-recs=1"]);
    command.arg(format!("--callgrind-out-file={}", record.display())).arg(hawser);
    command.args(["run", "--leader-elect", "--resync-interval=10s", "--enable", OPTIONAL_CONTROLLERS]);

    let kubeconfig = json!({ "kubeconfig": plane.admin().kubeconfig() });
    let secret =
        json!({ "apiVersion": "v1", "kind": "Secret", "metadata": { "name": "remote" }, "stringData": kubeconfig });
    cluster.apply_object(secret).await?;
    cluster.apply(include_str!("objects.yaml")).await?;
    let process = Process::start("hawser", &mut command, valgrind.scratch())?;
    exercise(&cluster).await.with_context(|| process.log_tail())?;
    valgrind.metrics().await?;
    process.signal(Signal::TERM)?;
    process.wait().await?;
    Ok(fs::read_to_string(record)?)
}

async fn exercise(cluster: &Cluster) -> Result<()> {
    let objects = [(EXPORT, "port"), (OBJECT, "settings"), (OBJECT, "app"), (NAMESPACED_OBJECT, "tenant")];
    for (kind, name) in objects {
        cluster.wait_ready(kind, name).await?;
    }
    cluster.patch("v1/ConfigMap", "settings", json!({ "data": { "port": "drifted" } })).await?;
    cluster.wait_value("v1/ConfigMap", "settings", "port", "443").await?;
    let edit = json!({ "spec": { "forProvider": { "manifest": { "data": { "port": "8443" } } } } });
    cluster.patch(OBJECT, "settings", edit).await?;
    cluster.wait_value("v1/ConfigMap", "exported", "port", "8443").await?;
    tokio::time::sleep(SETTLED).await;
    for (kind, name) in objects {
        cluster.delete(kind, name).await?;
        cluster.wait_gone(kind, name).await?;
    }
    Ok(())
}
