//! A standby waits, and then takes over.

use jiff::Timestamp;

use super::*;

fn time(lease: &Value, field: &str) -> Result<Timestamp> {
    Ok(serde_json::from_value(lease["spec"][field].clone())?)
}

#[tokio::test]
async fn a_standby_is_ready_and_idle_until_the_leader_stops_and_releases_the_lease() -> Result<()> {
    let t = scene().await?;
    let leader = Replica::rival(&t, &superuser(&t, "leader")?).await?;
    let identity = superuser(&t, "standby")?;
    let audit = t.plane.audit(identity.user())?;
    let standby = Replica::rival(&t, &identity).await?;
    t.establish("a", json!({})).await?;

    // The leader has not been told of the deletion, so the standby must not take its chance.
    t.delete(LEASE, NAME).await?;
    assert!(leader.holds(&t.wait_exists(LEASE, NAME).await?));
    assert_eq!((standby.routes.probe("/healthz").await?.0, audit.writes()?.len()), (200, 0));

    let resignation = t.plane.audit(&leader.process.user())?;
    assert!(leader.process.stop().await?.success());
    assert!(!leader.holds(&t.get(LEASE, NAME).await?));
    assert!(resignation.writes()?.iter().all(|write| write.target.resource == "leases"));
    t.change("a", json!({"description": "new"})).await?;
    let lease = t.get(LEASE, NAME).await?;
    assert!(standby.holds(&lease) && lease["spec"]["leaseTransitions"] == 1, "{lease}");
    assert_eq!(t.writes(), [(Call::Patch, 200)]);
    Ok(())
}

#[tokio::test]
async fn after_a_kill_the_standby_lets_the_lease_run_out_and_then_finishes_the_work() -> Result<()> {
    let t = scene().await?;
    let leader = Replica::rival(&t, &superuser(&t, "leader")?).await?;
    let standby = Replica::rival(&t, &superuser(&t, "standby")?).await?;
    t.google().hold_operations();
    t.declare("a", json!({})).await?;
    t.wait_operation().await?;

    let before = t.get(LEASE, NAME).await?;
    leader.process.kill();
    t.google().release_operations();
    t.wait_ready(KIND, "a").await?;
    let after = t.get(LEASE, NAME).await?;
    assert!(leader.holds(&before) && standby.holds(&after));
    let waited = time(&after, "acquireTime")?.duration_since(time(&before, "renewTime")?);
    assert!(Some(waited.as_secs()) >= before["spec"]["leaseDurationSeconds"].as_i64(), "{waited}");
    t.remove("a").await?;
    t.assert_cloud_is_empty().await;
    Ok(())
}
