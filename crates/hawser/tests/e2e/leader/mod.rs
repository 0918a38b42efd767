//! Several replicas and their Leases.

mod fencing;
mod shards;
mod takeover;

use hawser_sandbox::{Identity, Operator};

use crate::observability::routes::{FLAGS, Routes};
use crate::service_attachment::scene::*;

const LEASE: &str = "coordination.k8s.io/v1/Lease";
const NAME: &str = "attachments";

/// The test's own hawser stays stopped, and is the pattern for replicas.
async fn scene() -> Result<Scene> {
    Scene::of(setup().env("HAWSER_LEADER_ELECT", "true").stopped()).await
}

struct Replica {
    process: Operator,
    routes: Routes,
}

impl Replica {
    /// Returns once it is ready, as the leader or as a standby.
    async fn start(t: &Test, identity: &Identity, flags: &[&str]) -> Result<Self> {
        let process = t.hawser.replica(identity)?;
        process.set_env("HOSTNAME", identity.user());
        process.set_flags(&[&FLAGS, flags].concat());
        process.start()?;
        let routes = Routes::of(&process).await?;
        routes.wait_readiness(200, "ok").await?;
        Ok(Self { process, routes })
    }

    /// One that competes for the Lease [`NAME`].
    async fn rival(t: &Test, identity: &Identity) -> Result<Self> {
        Self::start(t, identity, &["--leader-election-id", NAME]).await
    }

    async fn wait_leading(&self, leads: bool) -> Result<()> {
        self.routes.wait_sum("leader_election_master_status", "", u8::from(leads).into()).await
    }

    fn holds(&self, lease: &Value) -> bool {
        lease["spec"]["holderIdentity"].as_str().is_some_and(|it| it.starts_with(&format!("{}_", self.process.user())))
    }
}

impl Drop for Replica {
    fn drop(&mut self) {
        eprintln!("The log of {}:\n{}", self.process.user(), self.process.log());
    }
}

fn superuser(t: &Test, name: &str) -> Result<Identity> {
    t.plane.superuser(&format!("{}-{name}", t.namespace()))
}
