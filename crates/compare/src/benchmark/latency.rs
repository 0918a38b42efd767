//! How long an edit takes to show in a ConfigMap.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures::TryStreamExt;
use hawser_sandbox::{Cluster, patience};

use super::workload::{KEY, changes, name};
use crate::peers::Peer;
use crate::stage::Stage;

pub const SAMPLES: usize = 300;
/// Lets the operator finish one edit's status and event before the next comes.
const PAUSE: Duration = Duration::from_millis(25);

/// The 99th percentile, in milliseconds, from sending an edit until a watch shows `outcome` in the target.
///
/// `edit` is given the names of [`SAMPLES`] different targets out of `count`, in a random order that is always the same.
pub async fn p99<P: Peer>(
    stage: &Stage<P>,
    cluster: &Cluster,
    count: usize,
    outcome: &str,
    edit: impl AsyncFn(&str) -> Result<()>,
) -> Result<f64> {
    let mut numbers = Vec::from_iter(0..count);
    fastrand::Rng::with_seed(1).shuffle(&mut numbers);
    let mut targets = changes(cluster, "v1/ConfigMap").await?;
    let mut times = Vec::new();
    for name in numbers.into_iter().take(SAMPLES).map(name) {
        let start = Instant::now();
        edit(&name).await?;
        let shown = async {
            loop {
                let target = targets.try_next().await?.context("the watch on ConfigMaps ended")?;
                if target.metadata.name.as_ref() == Some(&name) && target.data["data"][KEY] == outcome {
                    return Ok(start.elapsed());
                }
            }
        };
        times.push(stage.unless_broken(patience(), shown).await.with_context(|| format!("the target {name}"))?);
        tokio::time::sleep(PAUSE).await;
    }
    times.sort();
    Ok(times[(times.len() * 99).div_ceil(100) - 1].as_secs_f64() * 1000.0)
}
