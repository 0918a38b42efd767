//! Wins a Lease, keeps it and gives it up.
//!
//! Every write carries the version that was read. Clocks are never compared: the leader counts from just before
//! it sent a renewal, and a standby from just after it saw one.

use std::time::Duration;

use hawser_engine::{ClusterError, Fence};
use jiff::Timestamp;
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::Api;
use kube::api::PostParams;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};
use uuid::Uuid;

use crate::admin::Readiness;

/// A standby takes a Lease that has not changed for this long.
const LEASE: Duration = Duration::from_secs(15);
/// The leader works for this long after a renewal. The rest of the lease is for its last writes to land.
const TERM: Duration = Duration::from_secs(10);
const RENEWAL: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_secs(1);
const ATTEMPT: Duration = Duration::from_secs(5);

type Result<T> = std::result::Result<T, ClusterError>;

pub struct Election {
    leases: Api<Lease>,
    name: String,
    identity: String,
    deadline: watch::Sender<Instant>,
    readiness: Readiness,
    leading: Gauge,
}

/// A Lease that another replica holds, and when it was first seen in this version.
struct SeenLease {
    lease: Lease,
    at: Instant,
}

impl SeenLease {
    fn has_run_out(&self) -> bool {
        let seconds = self.lease.spec.as_ref().and_then(|spec| u64::try_from(spec.lease_duration_seconds?).ok());
        self.at.elapsed() >= seconds.map_or(LEASE, Duration::from_secs)
    }
}

impl Election {
    pub fn new(leases: Api<Lease>, name: String, readiness: Readiness, registry: &mut Registry) -> Self {
        let family = Family::<[(&str, String); 1], Gauge>::default();
        let leading = family.get_or_create_owned(&[("name", name.clone())]);
        registry.register("leader_election_master_status", "1 on the leader and 0 on a standby", family);
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "hawser".to_owned());
        let identity = format!("{host}_{}", Uuid::new_v4());
        Self { leases, name, identity, deadline: watch::Sender::new(Instant::now()), readiness, leading }
    }

    /// Open while no other replica can have taken the Lease.
    pub fn fence(&self) -> Fence {
        Fence::until(self.deadline.subscribe())
    }

    pub async fn win(&self) {
        let mut last_seen = None;
        loop {
            match attempt(self.compete(&mut last_seen)).await {
                Ok(true) => break,
                Ok(false) if last_seen.is_none() => {}
                result => self.note(result.map(drop)),
            }
            sleep(POLL).await;
        }
        tracing::info!(lease = self.name, identity = self.identity, "leading");
    }

    /// Returns when the Lease is lost. While it merely cannot be renewed the fence closes, and it opens again if
    /// nobody has led in between.
    pub async fn keep(&self) {
        self.note(Ok(()));
        loop {
            sleep(RENEWAL).await;
            match attempt(self.renew()).await {
                Ok(false) => return self.close_fence(),
                renewed => self.note(renewed.map(drop)),
            }
        }
    }

    /// Lets a standby take over at once.
    pub async fn resign(&self) {
        self.close_fence();
        if let Err(error) = attempt(self.release()).await {
            tracing::warn!(lease = self.name, "the Lease was not released, and will run out: {error}");
        }
    }

    async fn compete(&self, last_seen: &mut Option<SeenLease>) -> Result<bool> {
        let current = self.leases.get_opt(&self.name).await?;
        // A Lease that was deleted still has to run out, since its holder does not know yet.
        if let Some(lease) = &current {
            let other = holder(lease).filter(|holder| *holder != self.identity);
            if other.is_some() && other != last_seen.as_ref().and_then(|seen| holder(&seen.lease)) {
                tracing::info!(lease = self.name, leader = other, "standing by");
            }
            let unchanged = last_seen.take().filter(|seen| seen.lease == *lease);
            *last_seen = other.map(|_| unchanged.unwrap_or(SeenLease { lease: lease.clone(), at: Instant::now() }));
        }
        if !last_seen.as_ref().is_none_or(SeenLease::has_run_out) {
            return Ok(false);
        }
        match self.claim(current).await {
            Err(error) if error.is_conflict() => Ok(false),
            claimed => claimed.map(|()| true),
        }
    }

    async fn renew(&self) -> Result<bool> {
        let current = self.leases.get_opt(&self.name).await?;
        if !current.as_ref().map_or_else(|| self.fence().is_open(), |lease| self.holds(lease)) {
            return Ok(false);
        }
        self.claim(current).await.map(|()| true)
    }

    async fn claim(&self, current: Option<Lease>) -> Result<()> {
        let exists = current.is_some();
        let mut lease = current.unwrap_or_default();
        let (held, now) = (self.holds(&lease), Some(MicroTime(Timestamp::now())));
        lease.metadata.name = Some(self.name.clone());
        let spec = lease.spec.get_or_insert_default();
        if !held {
            spec.holder_identity = Some(self.identity.clone());
            spec.acquire_time.clone_from(&now);
            spec.lease_transitions = Some(spec.lease_transitions.map_or(0, |count| count.saturating_add(1)));
        }
        spec.renew_time = now;
        spec.lease_duration_seconds = Some(LEASE.as_secs() as i32);
        let sent = Instant::now();
        match exists {
            true => self.leases.replace(&self.name, &PostParams::default(), &lease).await?,
            false => self.leases.create(&PostParams::default(), &lease).await?,
        };
        self.deadline.send_replace(sent + TERM);
        Ok(())
    }

    /// Clears the holder. It tries again on a conflict, which a renewal that was cut short can still cause.
    async fn release(&self) -> Result<()> {
        while let Some(mut lease) = self.leases.get_opt(&self.name).await?.filter(|lease| self.holds(lease)) {
            lease.spec.get_or_insert_default().holder_identity = None;
            match self.leases.replace(&self.name, &PostParams::default(), &lease).await.map_err(ClusterError::from) {
                Err(error) if error.is_conflict() => {}
                released => return released.map(|_| tracing::info!(lease = self.name, "released the Lease")),
            }
        }
        Ok(())
    }

    fn holds(&self, lease: &Lease) -> bool {
        holder(lease) == Some(&self.identity)
    }

    fn close_fence(&self) {
        self.deadline.send_replace(Instant::now());
        self.leading.set(0);
    }

    fn note(&self, attempt: Result<()>) {
        self.leading.set(self.fence().is_open().into());
        let trouble = attempt.err().map(|error| format!("cannot use the Lease {}: {error}", self.name));
        if self.readiness.send_replace(trouble.clone()) != trouble
            && let Some(trouble) = trouble
        {
            tracing::warn!("{trouble}");
        }
    }
}

fn holder(lease: &Lease) -> Option<&str> {
    lease.spec.as_ref()?.holder_identity.as_deref().filter(|holder| !holder.is_empty())
}

async fn attempt<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    timeout(ATTEMPT, work).await.unwrap_or_else(|_| Err(ClusterError::Unreachable("no answer in time".to_owned())))
}

#[cfg(test)]
mod tests {
    use super::*;

    // The periods keep the promised takeover times.
    const _: () = {
        // For the requests themselves.
        let slack = 500;
        // A standby takes over within 20 s of a kill: one poll sees the last renewal, and one finds it run out.
        assert!(2 * POLL.as_millis() + LEASE.as_millis() + slack <= 20_000);
        // It takes over within 3 s of a stop.
        assert!(hawser_engine::DRAIN.as_millis() + POLL.as_millis() + slack <= 3_000);
        // A term outlasts one hung renewal, and ends well before the lease.
        assert!(2 * RENEWAL.as_millis() + ATTEMPT.as_millis() + slack <= TERM.as_millis());
        assert!(TERM.as_millis() + ATTEMPT.as_millis() <= LEASE.as_millis());
    };
}
