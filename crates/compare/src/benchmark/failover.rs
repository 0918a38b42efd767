//! How soon a new leader serves an edit.

use std::time::Instant;

use anyhow::{Context, Result};
use futures::TryStreamExt;
use hawser_sandbox::{eventually, patience};
use kube::api::DynamicObject;

use super::workload::{KEY, Workload, changes, name};
use crate::peers::ProviderKubernetes;
use crate::stage::Stage;

const LEASE: &str = "coordination.k8s.io/v1/Lease";
const EDITED: &str = "after the failover";

/// The seconds from the standby's taking the Lease until the target shows an edit made at that moment. The edit is to
/// the Object that a list has last. hawser must be stopped before, and is afterwards.
pub async fn seconds_to_serve_an_edit(stage: &Stage<ProviderKubernetes>, workload: &Workload) -> Result<f64> {
    let Workload { cluster, count } = workload;
    let leader = &stage.hawser;
    leader.unset_env("HAWSER_RESYNC_INTERVAL");
    leader.set_flags(&["--leader-elect"]);
    let standby = leader.replica(&stage.peer_identity)?;
    let mut targets = changes(cluster, "v1/ConfigMap").await?;
    leader.start()?;
    eventually("one replica leads", async || Ok(!stage.cluster.list(LEASE).await?.is_empty())).await?;
    standby.start()?;
    eventually("the other stands by", async || Ok(standby.log().contains("standing by"))).await?;

    let first_holder = stage.cluster.list(LEASE).await?[0]["spec"]["holderIdentity"].take();
    let is_taken = |lease: &DynamicObject| {
        let holder = &lease.data["spec"]["holderIdentity"];
        holder.as_str().is_some_and(|holder| !holder.is_empty()) && *holder != first_holder
    };
    let mut leases = changes(&stage.cluster, LEASE).await?;
    let edit = async {
        while !is_taken(&leases.try_next().await?.context("the watch on Leases ended")?) {}
        let (taken, last) = (Instant::now(), count - 1);
        workload.edit(last..*count, EDITED).await?;
        let shows_edit =
            |target: &DynamicObject| target.metadata.name == Some(name(last)) && target.data["data"][KEY] == EDITED;
        while !shows_edit(&targets.try_next().await?.context("the watch on ConfigMaps ended")?) {}
        Ok(taken.elapsed().as_secs_f64())
    };
    let (seconds, _) = tokio::try_join!(stage.unless_broken(patience(), edit), leader.stop())?;
    standby.stop().await?;
    Ok(seconds)
}
