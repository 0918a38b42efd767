//! An Object that the API server removes while hawser is creating its target.

use hawser_sandbox::faults::{Fault, FaultProxy};

use super::scene::*;

/// Applies the Object, and removes it while the reply to its first write of `path` is held.
async fn vanish_under_write(t: &Test, proxy: &FaultProxy, name: &str, spec: Value, path: &str) -> Result<()> {
    let path = path.to_owned();
    proxy.arm(Fault::HoldReply, 0, move |request| request.uri.path().ends_with(&path));
    t.put(object(name, spec)).await?;
    eventually("the reply is held", async || Ok(proxy.has_fired())).await?;
    t.patch(OBJECT, &id(name), json!({"metadata": {"finalizers": null}})).await?;
    t.remove(name).await?;
    proxy.resume();
    Ok(())
}

#[tokio::test]
async fn what_a_vanished_object_created_is_removed_and_what_it_adopted_stays() -> Result<()> {
    let t = start(hawser("object").flags(&["--default-store-namespace=$NS"]).stopped()).await?;
    let proxy = FaultProxy::start(&t).await?;
    t.hawser.start()?;
    t.put(config_map("source", json!({}))).await?;
    let referring = json!({"references": [{"dependsOn": at("ConfigMap", "source", json!({}))}]});

    vanish_under_write(&t, &proxy, "made", referring.clone(), "/configmaps/made").await?;
    t.wait_gone("ConfigMap", "made").await?;
    t.wait_for("ConfigMap", "source", |source| finalizers(source).is_empty()).await?;

    t.put(config_map("adopted", json!({"key": "theirs"}))).await?;
    let publishing = json!({"publishConnectionDetailsTo": {"name": "published"}});
    vanish_under_write(&t, &proxy, "adopted", merged(referring, publishing), "/secrets").await?;
    t.wait_gone("Secret", "published").await?;
    t.wait_for("ConfigMap", "source", |source| finalizers(source).is_empty()).await?;
    assert_eq!(t.config_map("adopted").await?["key"], "value");
    Ok(())
}
