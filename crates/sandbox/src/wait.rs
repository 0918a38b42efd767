use std::time::{Duration, Instant};

use anyhow::{Context, Result};

/// How long a wait lasts: a minute, or `HAWSER_SANDBOX_PATIENCE` seconds.
pub fn patience() -> Duration {
    let seconds = std::env::var("HAWSER_SANDBOX_PATIENCE").ok().and_then(|text| text.parse().ok());
    Duration::from_secs(seconds.unwrap_or(60))
}

/// Waits until `holds`. `what` completes "timed out waiting until ...".
pub async fn eventually(what: &str, holds: impl AsyncFn() -> Result<bool>) -> Result<()> {
    let held = poll(patience(), || async { Ok(holds().await?.then_some(())) }).await?;
    held.with_context(|| format!("timed out waiting until {what}"))
}

/// Repeats `attempt`, ever less often, until it gives a value or an error. `None` means that time ran out.
pub(crate) async fn poll<T, F>(timeout: Duration, attempt: impl Fn() -> F) -> Result<Option<T>>
where
    F: Future<Output = Result<Option<T>>>,
{
    let start = Instant::now();
    loop {
        if let Some(value) = attempt().await? {
            return Ok(Some(value));
        }
        if start.elapsed() > timeout {
            return Ok(None);
        }
        tokio::time::sleep((start.elapsed() / 4).clamp(Duration::from_millis(25), Duration::from_millis(250))).await;
    }
}
