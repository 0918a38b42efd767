//! A fresh control plane with a peer's CRDs and clouds, on which the peer and hawser can each be started.

use std::marker::PhantomData;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use hawser_sandbox::system::{Process, Scratch, clean_command};
use hawser_sandbox::{AWS_REGION, Clouds, Cluster, ControlPlane, Crds, Identity, Operator, Signal, patience};
use parking_lot::Mutex;
use serde_json::json;
use simulated_aws::Aws;

use crate::breakdown::unless_broken;
use crate::peers::{Installation, Peer, Tuning};
use crate::{Lineup, isolation};

/// Holds both operators' service accounts and Secrets.
pub const OPERATOR_NAMESPACE: &str = "operators";

pub struct Stage<P> {
    pub hawser: Operator,
    peer: Mutex<Option<Process>>,
    /// The admin, in [`OPERATOR_NAMESPACE`].
    pub cluster: Cluster,
    pub clouds: Clouds,
    pub plane: ControlPlane,
    /// For files that the peer is to read.
    pub scratch: Scratch,
    pub peer_identity: Identity,
    /// The folder that gets both operators' logs, and their writes to the clouds, at the end.
    pub evidence: PathBuf,
    installation: Installation,
    kind: PhantomData<P>,
}

impl<P: Peer> Stage<P> {
    /// Neither operator runs yet.
    pub async fn start(lineup: &Lineup) -> Result<Self> {
        let installation = lineup.peer(P::NAME)?.clone();
        let mut crds = installation.crds()?;
        crds.iter_mut().for_each(P::adapt_crd);
        let plane = ControlPlane::start(&Crds::Objects(crds)).await?;
        let cluster = Cluster::connect(plane.admin()).await?.in_namespace(OPERATOR_NAMESPACE).await?;
        let hawser = Operator::new(&lineup.hawser, &administrator("hawser", &plane, &cluster).await?)?;
        hawser.set_env("HAWSER_CONTROLLERS", P::CONTROLLERS);
        let clouds = P::clouds().await?;
        clouds.connect(&hawser, &cluster).await?;
        let stage = Self {
            peer_identity: administrator("peer", &plane, &cluster).await?,
            peer: Mutex::default(),
            scratch: Scratch::new()?,
            evidence: lineup.out.join(P::NAME.to_string()),
            kind: PhantomData,
            hawser,
            cluster,
            clouds,
            plane,
            installation,
        };
        P::prepare(&stage).await?;
        Ok(stage)
    }

    pub fn start_peer(&self, tuning: Tuning) -> Result<()> {
        self.start_peer_with(tuning, &[])
    }

    pub fn start_peer_with(&self, tuning: Tuning, more_flags: &[&str]) -> Result<()> {
        let mut command = clean_command(&self.installation.binary, &self.scratch);
        command.current_dir(self.scratch.path()).env("KUBECONFIG", self.peer_identity.kubeconfig_path());
        command.envs(isolation::pod_environment(&self.plane, &self.peer_identity, OPERATOR_NAMESPACE)?);
        command.envs(self.aws_environment());
        P::configure(&mut command, self, tuning)?;
        *self.peer.lock() = Some(Process::start("peer", command.args(more_flags), &self.scratch)?);
        Ok(())
    }

    pub async fn stop_peer(&self) -> Result<()> {
        let peer = self.peer.lock().take().context("the peer is not running")?;
        peer.signal(Signal::TERM)?;
        tokio::time::timeout(patience(), peer.wait()).await.context("the peer did not exit")?.map(drop)
    }

    pub fn peer_process_id(&self) -> Result<u32> {
        self.peer.lock().as_ref().map(Process::id).context("the peer is not running")
    }

    pub fn aws(&self) -> Result<&Aws> {
        self.clouds.aws.as_ref().context("AWS has not been started")
    }

    /// Fails, with the end of its log, if a server or an operator has died.
    pub fn check(&self) -> Result<()> {
        self.plane.check()?;
        self.hawser.check()?;
        self.peer.lock().as_ref().map_or(Ok(()), Process::check)
    }

    /// Awaits `work`, and gives up when `limit` has passed or [`Self::check`] fails.
    pub async fn unless_broken<T>(&self, limit: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
        unless_broken(|| self.check(), async { tokio::time::timeout(limit, work).await.context("timed out")? }).await
    }

    fn aws_environment(&self) -> Vec<(&str, String)> {
        let mut variables =
            vec![("AWS_EC2_METADATA_DISABLED", "true".to_owned()), ("AWS_REGION", AWS_REGION.to_owned())];
        if let Some(aws) = &self.clouds.aws {
            variables.push(("AWS_ACCESS_KEY_ID", aws.access_key().id.clone()));
            variables.push(("AWS_SECRET_ACCESS_KEY", aws.access_key().secret.clone()));
            variables.push(("AWS_ENDPOINT_URL", aws.url().to_string()));
        }
        variables
    }
}

impl<P> Drop for Stage<P> {
    fn drop(&mut self) {
        // Whatever went wrong is reported by its own error, which a missing log must not hide.
        let _ = std::fs::create_dir_all(&self.evidence);
        let _ = std::fs::copy(self.scratch.path().join("peer.log"), self.evidence.join("peer.log"));
        let _ = std::fs::write(self.evidence.join("cloud-writes.log"), self.clouds.writes().join("\n"));
        let _ = std::fs::copy(self.hawser.log_path(), self.evidence.join("hawser.log"));
    }
}

/// Both operators authenticate and are authorised in the same way, so that their requests cost the server the same.
pub async fn administrator(name: &str, plane: &ControlPlane, cluster: &Cluster) -> Result<Identity> {
    let binding = json!({
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "ClusterRoleBinding",
        "metadata": { "name": name },
        "roleRef": { "apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "cluster-admin" },
        "subjects": [{ "kind": "ServiceAccount", "namespace": OPERATOR_NAMESPACE, "name": name }],
    });
    cluster.apply_object(binding).await?;
    plane.service_account(OPERATOR_NAMESPACE, name).await
}
