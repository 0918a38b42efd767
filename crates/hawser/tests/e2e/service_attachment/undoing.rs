//! An object that vanishes while Google is creating its attachment.

use hawser_sandbox::faults::{Fault as ProxyFault, FaultProxy};

use super::scene::*;

#[tokio::test]
async fn the_attachment_of_an_object_that_vanished_is_deleted_once_its_insert_has_ended() -> Result<()> {
    let t = Scene::of(setup().stopped()).await?;
    let proxy = FaultProxy::start(&t).await?;
    proxy.arm(ProxyFault::HoldReply, 0, |request| request.uri.path().ends_with("/serviceAttachments"));
    t.google().hold_operations();
    t.hawser.start()?;
    t.declare("a", json!({})).await?;
    eventually("the reply to the insert is held", async || Ok(proxy.has_fired())).await?;
    t.patch(KIND, "a", json!({"metadata": {"finalizers": null}})).await?;
    t.remove("a").await?;

    // The undo begins while the insert still runs, and has to outlast it.
    let earlier = t.google().requests().len();
    proxy.resume();
    eventually("hawser asks Google again", async || Ok(t.google().requests().len() > earlier)).await?;
    t.google().release_operations();
    eventually("the deletion is accepted", async || Ok(t.writes().contains(&(Call::Delete, 200)))).await?;
    eventually("nothing is left in Google Cloud", async || Ok(t.google().leftovers().await.is_empty())).await
}
