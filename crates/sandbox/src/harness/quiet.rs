//! Showing that hawser looks at its objects and writes nothing.

use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::Test;
use crate::Metrics;
use crate::wait::{patience, poll};

const QUIET_RESYNCS: u32 = 5;
const SHORTEST_QUIET: Duration = Duration::from_millis(1500);
const QUIET_ATTEMPTS: usize = 3;

const PASSES: &str = "controller_runtime_reconcile_total";
const RUNNING: &str = "controller_runtime_active_workers";
const OBJECTS: &str = "hawser_objects";

impl Test {
    /// Fails unless several resyncs go by with passes, and with no Kubernetes write by hawser. Each kind must have as
    /// many passes as it has ready objects, and there must be one at least. Needs [`Setup::resync`](super::Setup::resync).
    ///
    /// The last pass may still be sending its status or event, so a spell with writes is followed by another try. To
    /// forbid every write after some moment, take an [`Self::audit`] then and look at it after this.
    pub async fn stays_quiet(&self) -> Result<()> {
        self.stays_quiet_despite(async || Ok(())).await
    }

    /// Like [`Self::stays_quiet`], for paused and stuck objects, which have no periodic pass. `provoke` must cause one,
    /// each time that it is called.
    pub async fn stays_quiet_despite(&self, provoke: impl AsyncFn() -> Result<()>) -> Result<()> {
        let resync = self.resync.context("stays_quiet needs a short resync interval, like .resync(\"200ms\")")?;
        let mut writes = Vec::new();
        for _ in 0..QUIET_ATTEMPTS {
            let audit = self.audit()?;
            let before = self.scrape_until(|_| true).await?.context("hawser does not serve its metrics")?;
            provoke().await?;
            tokio::time::sleep(SHORTEST_QUIET.max(resync * QUIET_RESYNCS)).await;
            let looked = self.scrape_until(|now| has_looked_again(&before, now)).await?;
            looked.context("hawser is quiet only because it does not look at its objects: too few passes ran")?;
            writes = audit.writes()?.iter().map(ToString::to_string).collect();
            if writes.is_empty() {
                return Ok(());
            }
        }
        bail!("hawser keeps writing:\n{}", writes.join("\n"))
    }

    /// `None` means that time ran out.
    async fn scrape_until(&self, holds: impl Fn(&Metrics) -> bool) -> Result<Option<Metrics>> {
        poll(patience(), || async {
            self.hawser.process_id()?;
            self.hawser.check()?;
            Ok(self.hawser.metrics().await.ok().filter(&holds))
        })
        .await
    }
}

/// Whether enough passes have both begun and ended between two scrapes.
fn has_looked_again(before: &Metrics, now: &Metrics) -> bool {
    let mut any_pass = false;
    for (controller, passes) in now.by_controller(PASSES, "") {
        let value = |scrape: &Metrics, metric, label| {
            scrape.by_controller(metric, label).get(controller).copied().unwrap_or_default()
        };
        let whole_passes = (passes - value(before, PASSES, "") - value(before, RUNNING, "")).max(0.0);
        if whole_passes < value(now, OBJECTS, "state=\"ready\"") {
            return false;
        }
        any_pass |= whole_passes > 0.0;
    }
    any_pass
}
