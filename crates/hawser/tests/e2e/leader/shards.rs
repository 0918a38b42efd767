//! Shards lead side by side.

use std::collections::HashSet;

use super::*;

#[tokio::test]
async fn each_shard_has_its_own_lease_and_serves_only_its_own_objects() -> Result<()> {
    let t = scene().await?;
    let mut shards = Vec::new();
    for colour in ["blue", "green"] {
        let identity = superuser(&t, colour)?;
        let audit = t.plane.audit(identity.user())?;
        let replica = Replica::start(&t, &identity, &[&format!("--watch-label-selector=shard={colour}")]).await?;
        shards.push((colour, replica, audit));
    }
    for (colour, ..) in &shards {
        t.establish(colour, json!({"metadata": {"labels": {"shard": colour}}})).await?;
    }
    let leases = t.list(LEASE).await?;
    assert_eq!(leases.len(), 2);
    for (colour, replica, audit) in &shards {
        assert!(leases.iter().any(|lease| replica.holds(lease)));
        let writes = audit.writes()?.into_iter().filter(|write| write.target.resource == "computeserviceattachments");
        assert_eq!(writes.map(|write| write.target.name).collect::<HashSet<_>>(), [colour.to_string()].into());
    }

    // A new label moves an object, and the cloud sees none of it.
    t.patch(KIND, "blue", json!({"metadata": {"labels": {"shard": "green"}}})).await?;
    shards[0].1.routes.wait_sum("hawser_objects", "", 0.0).await?;
    shards[1].1.routes.wait_sum("hawser_objects", r#"state="ready""#, 2.0).await?;
    assert_eq!(t.writes(), []);
    Ok(())
}
