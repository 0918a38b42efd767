//! An operator's requests, from the API server's audit log.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use hawser_sandbox::control_plane::audit::{Audit, Request};

use super::contender::Contender;
use crate::peers::Peer;
use crate::stage::Stage;

const QUIET: Duration = Duration::from_secs(3);
const LOOK: Duration = Duration::from_millis(500);
/// Longer than any entrant takes for anything.
pub const PATIENCE: Duration = Duration::from_secs(3600);

pub struct Traffic<'a, P> {
    stage: &'a Stage<P>,
    audit: Audit,
    /// Without the watches.
    pub requests: Vec<Request>,
}

impl<'a, P: Peer> Traffic<'a, P> {
    pub fn from_now(stage: &'a Stage<P>, contender: Contender) -> Result<Self> {
        Ok(Self { stage, audit: stage.plane.audit(&contender.user(stage))?, requests: Vec::new() })
    }

    pub fn writes(&self) -> usize {
        self.requests.iter().filter(|request| request.is_write()).count()
    }

    pub async fn until_quiet(&mut self) -> Result<()> {
        let (mut count, mut since) = (0, Instant::now());
        self.until("the operator is quiet", |requests| {
            if requests.len() != count {
                (count, since) = (requests.len(), Instant::now());
            }
            since.elapsed() >= QUIET
        })
        .await
    }

    /// Waits until each of `targets` ConfigMaps or Secrets has been read `times` times.
    pub async fn until_each_is_read(&mut self, targets: usize, times: usize) -> Result<()> {
        let (mut reads, mut counted) = (HashMap::<String, usize>::new(), 0);
        self.until("every target has been read", |requests| {
            let is_target = |request: &&Request| matches!(&*request.target.resource, "configmaps" | "secrets");
            for read in requests[counted..].iter().filter(is_target).filter(|request| request.verb == "get") {
                *reads.entry(read.target.name.clone()).or_default() += 1;
            }
            counted = requests.len();
            reads.values().filter(|count| **count >= times).count() >= targets
        })
        .await
    }

    async fn until(&mut self, what: &str, mut holds: impl FnMut(&[Request]) -> bool) -> Result<()> {
        let start = Instant::now();
        loop {
            self.stage.check()?;
            self.requests.extend(self.audit.take()?.into_iter().filter(|request| request.verb != "watch"));
            if holds(&self.requests) {
                return Ok(());
            }
            ensure!(start.elapsed() < PATIENCE, "timed out waiting until {what}");
            tokio::time::sleep(LOOK).await;
        }
    }
}
