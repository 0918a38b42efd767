//! An object that vanishes while AWS is creating something for it.

use hawser_sandbox::faults::{Fault, FaultProxy};

use super::scene::*;
use crate::support::*;

#[tokio::test]
async fn what_was_made_for_an_object_that_vanished_goes_and_what_it_adopted_stays() -> Result<()> {
    let s = Scene::start(setup().stopped()).await?;
    // An ordinary deletion would take this zone too.
    let zone = s.aws().seed_zone_with("example.internal", &s.network.vpc, Some(ZONE_COMMENT), &[CLUSTER_TAG]).await?;
    let proxy = FaultProxy::start(&s).await?;
    proxy.arm(Fault::HoldReply, 0, |request| request.aws_action() == Some("CreateVpcEndpoint"));
    s.hawser.start()?;
    s.create("db", named("db")).await?;
    eventually("the reply to the create is held", async || Ok(proxy.has_fired())).await?;
    s.patch(KIND, "db", json!({"metadata": {"finalizers": null}})).await?;
    s.remove("db").await?;
    assert_eq!(s.aws().leftovers().await.len(), 2, "the group and the endpoint");

    proxy.resume();
    eventually("nothing is left in AWS", async || Ok(s.aws().leftovers().await.is_empty())).await?;
    assert_eq!((s.zone().await?.id, s.calls("DeleteHostedZone")), (zone, 0));
    Ok(())
}
