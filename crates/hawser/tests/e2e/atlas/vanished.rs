//! Objects that vanish while Atlas answers their create.

use hawser_sandbox::ATLAS_SECRET;
use hawser_sandbox::faults::{self, FaultProxy, Server};

use super::scene::*;

/// Applies the object, and takes it away between its POST to a path that ends so and the reply.
async fn vanish(t: &Scene, proxy: &FaultProxy, kind: &str, spec: Value, path_end: &'static str) -> Result<()> {
    proxy.arm(faults::Fault::HoldReply, 0, move |it| it.server == Server::Atlas && it.uri.path().ends_with(path_end));
    t.declare(kind, "it", spec).await?;
    eventually("Atlas has made it", async || Ok(proxy.has_fired())).await?;
    t.delete(kind, "it").await?;
    t.patch(kind, "it", json!({"metadata": {"finalizers": null}})).await?;
    t.wait_gone(kind, "it").await?;
    proxy.resume();
    Ok(())
}

#[tokio::test]
async fn what_a_vanished_object_made_is_deleted_unless_it_is_kept_or_adopted() -> Result<()> {
    let t = Scene::start().await?;
    let proxy = FaultProxy::start(&t).await?;
    t.hawser.restart()?;
    t.set_password("first password").await?;
    // This member names a project that never gets its id, and must not hold up the undo.
    t.declare(USER, "early", with(user("early"), json!({"projectRef": {"name": "it"}}))).await?;
    let only = async |expected: &[&str]| {
        eventually(&format!("Atlas has only {expected:?}"), async || Ok(t.atlas().leftovers().await == expected)).await
    };
    for (kind, spec, path_end) in [
        (PROJECT, json!({"name": "second", "projectIpAccessList": [{"ipAddress": "10.0.0.1"}]}), "/groups"),
        (DEPLOYMENT, replica_set("main"), "/clusters"),
        (USER, user("app"), "/databaseUsers"),
        (LINK, link(&[ENDPOINT]), "/endpointService"),
    ] {
        vanish(&t, &proxy, kind, spec, path_end).await?;
        only(&["project shop"]).await?;
    }

    // Like any deletion that is still under way, the undo would take a new service in that region for its own.
    let is_last_step = |line: &str| line.contains(LINK) && line.contains("nothing is left to do in Atlas");
    eventually("the last undo has ended", async || Ok(t.hawser.log().lines().any(is_last_step))).await?;

    let protected = with(replica_set("protected"), json!({"deploymentSpec": {"terminationProtectionEnabled": true}}));
    vanish(&t, &proxy, DEPLOYMENT, protected, "/clusters").await?;
    t.atlas()
        .post(&t.path("privateEndpoint/endpointService"), json!({"providerName": "AWS", "region": "us-east-1"}))?;
    let before = t.atlas().leftovers().await;
    assert_eq!(before.len(), 3, "{before:?}");

    // Only the next object holds the credentials, and it lets go of them although it deletes no service.
    let released = async || t.wait_for("v1/Secret", ATLAS_SECRET, |it| it["metadata"]["finalizers"].is_null()).await;
    t.annotate(PROJECT, "shop", POLICY, Some("keep")).await?;
    released().await?;
    vanish(&t, &proxy, LINK, link(&[ENDPOINT]), "/endpoint").await?;
    released().await?;
    only(&before.iter().map(String::as_str).collect::<Vec<_>>()).await
}
