//! The real kstatus, as `helm upgrade --wait` runs it on a release of the objects.

use anyhow::{bail, ensure};
use hawser_sandbox::Output;
use hawser_sandbox::system::Scratch;

use super::*;

async fn upgrade(t: &Test, manifests: &[Value], flags: &[&str]) -> Result<Output> {
    let chart = Scratch::new()?;
    chart.write("Chart.yaml", "{apiVersion: v2, name: objects, version: 1.0.0}")?;
    std::fs::create_dir(chart.path().join("templates"))?;
    chart.write("templates/all.yaml", manifests.iter().map(|it| format!("---\n{it:#}\n")).collect::<String>())?;
    let args = ["upgrade", "--install", "objects", &chart.path().display().to_string(), "--namespace", t.namespace()];
    t.plane.admin().helm(&[&args, flags].concat()).await
}

pub async fn apply(t: &Test, manifests: &[Value]) -> Result<()> {
    upgrade(t, manifests, &[]).await?.success().map(drop)
}

/// Helm names the objects that are not Current when its time is up. One that it has not read by then is Unknown.
pub async fn judge(t: &Test, manifests: &[Value]) -> Result<Verdicts> {
    for timeout in ["2s", "6s", "20s", "60s"] {
        let output = upgrade(t, manifests, &["--wait=watcher", "--timeout", timeout]).await?;
        let mut verdicts: Verdicts = manifests.iter().map(|manifest| (name(manifest), Health::Healthy)).collect();
        let lines: Vec<_> = output.stderr.lines().filter_map(|line| line.split_once(" not ready. status: ")).collect();
        ensure!(output.status.success() || !lines.is_empty(), "{}", output.stderr);
        if lines.iter().any(|(_, status)| status.starts_with("Unknown")) {
            continue;
        }
        for (resource, status) in lines {
            let health = match status.split(',').next() {
                Some("InProgress") => Health::Progressing,
                Some("Failed") => Health::Degraded,
                _ => bail!("{resource} is {status}"),
            };
            verdicts.insert(resource.rsplit('/').next().unwrap_or_default().to_owned(), health);
        }
        return Ok(verdicts);
    }
    bail!("Helm never read all the objects")
}
