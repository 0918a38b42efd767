//! A leader whose term is over writes nothing. Its right to the Lease is taken away here, so that only its own
//! clock can tell it.

use hawser_sandbox::Signal;
use hawser_sandbox::control_plane::audit::Audit;

use super::*;
use crate::observability::routes::log_lines;

const RIGHTS: &str = "
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: $NS-leader}
rules: [{apiGroups: ['', apiextensions.k8s.io, compute.cnrm.cloud.google.com, core.cnrm.cloud.google.com], resources: ['*'], verbs: ['*']}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: $NS-leader}
roleRef: {kind: ClusterRole, name: $NS-leader}
subjects: [{kind: User, name: $NS-leader}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: leases}
roleRef: {kind: Role, name: leases}
subjects: [{kind: User, name: $NS-leader}]
";

/// The least that an election needs, as the manual gives it.
const LEASE_RIGHTS: &str = "
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: leases}
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, update], resourceNames: [attachments]}
";

async fn leader_with_an_attachment(t: &Scene) -> Result<Replica> {
    t.apply(&[RIGHTS, LEASE_RIGHTS].join("---")).await?;
    let leader = Replica::rival(t, &t.plane.user(&format!("{}-leader", t.namespace()))?).await?;
    t.establish("old", json!({})).await?;
    t.wait_event(KIND, "old", "UpToDate").await?;
    Ok(leader)
}

async fn revoke_the_lease(t: &Test) -> Result<()> {
    t.delete("Role", "leases").await?;
    let leader = t.as_user("$NS-leader").await?;
    eventually("the right is gone", async || Ok(leader.find(LEASE, NAME).await.is_err())).await
}

/// Makes work for Kubernetes and for Google.
async fn make_work(t: &Scene, leader: &Replica) -> Result<Audit> {
    let audit = t.plane.audit(&leader.process.user())?;
    t.patch(KIND, "old", spec(json!({"description": "edited"}))).await?;
    t.declare("new", json!({})).await?;
    Ok(audit)
}

async fn wait_held_back(leader: &Replica) -> Result<()> {
    leader.routes.wait_sum("controller_runtime_active_workers", "", 2.0).await?;
    leader.routes.wait_readiness(503, "cannot use the Lease attachments").await
}

fn assert_nothing_written(t: &Scene, audit: &Audit) -> Result<()> {
    let writes: Vec<_> = audit.writes()?.into_iter().filter(|write| write.target.resource != "leases").collect();
    assert!(writes.is_empty() && t.writes().is_empty(), "{writes:?} {:?}", t.writes());
    Ok(())
}

async fn wait_work_done(t: &Scene) -> Result<()> {
    t.wait_ready(KIND, "old").await?;
    t.wait_ready(KIND, "new").await.map(drop)
}

#[tokio::test]
async fn a_leader_frozen_past_its_lease_writes_nothing_when_it_resumes() -> Result<()> {
    let t = scene().await?;
    let old = leader_with_an_attachment(&t).await?;
    let new = Replica::rival(&t, &superuser(&t, "standby")?).await?;
    old.process.signal(Signal::STOP)?;
    new.wait_leading(true).await?;
    // Or it would do the work before the old leader could.
    new.process.signal(Signal::STOP)?;
    revoke_the_lease(&t).await?;
    let audit = make_work(&t, &old).await?;

    old.process.signal(Signal::CONT)?;
    wait_held_back(&old).await?;
    t.apply(LEASE_RIGHTS).await?;
    assert_eq!(old.process.wait_exit().await?.code(), Some(1));
    let last = log_lines(&old.process)?.pop().unwrap_or_default();
    assert_eq!(last["message"], "this replica has lost its Lease");
    assert_nothing_written(&t, &audit)?;
    assert!(new.holds(&t.get(LEASE, NAME).await?));

    new.process.signal(Signal::CONT)?;
    wait_work_done(&t).await
}

#[tokio::test]
async fn a_leader_that_cannot_renew_pauses_and_goes_on_if_nobody_led_meanwhile() -> Result<()> {
    let t = scene().await?;
    let leader = leader_with_an_attachment(&t).await?;
    revoke_the_lease(&t).await?;
    leader.wait_leading(false).await?;
    let audit = make_work(&t, &leader).await?;
    wait_held_back(&leader).await?;
    assert_nothing_written(&t, &audit)?;

    t.apply(LEASE_RIGHTS).await?;
    wait_work_done(&t).await?;
    leader.routes.wait_readiness(200, "ok").await
}
