//! Two objects that name one cluster or user, and plans that must read Atlas to be true.

use hawser_sandbox::ATLAS_SECRET;

use super::scene::*;

#[tokio::test]
async fn a_second_object_for_a_cluster_or_user_writes_nothing_and_deletes_nothing() -> Result<()> {
    let t = Scene::start().await?;
    t.set_password("first password").await?;
    t.establish(DEPLOYMENT, "main", replica_set("main")).await?;
    t.establish(USER, "app", user("app")).await?;
    t.take_writes();

    let by_id = json!({"projectRef": null, "externalProjectRef": {"id": t.project}, "connectionSecret": {"name": ATLAS_SECRET}});
    let paused = with(replica_set("main"), json!({"deploymentSpec": {"paused": true}}));
    let admin = with(user("app"), json!({"roles": [{"roleName": "atlasAdmin", "databaseName": "admin"}]}));
    for (kind, owner, spec) in [(DEPLOYMENT, "main", paused), (USER, "app", admin)] {
        // Its name sorts first, and it may be made in the same second.
        t.declare(kind, "a-copy", with(spec, by_id.clone())).await?;
        t.wait_told(kind, "a-copy", "Conflict", &format!("belongs to {kind} {}/{owner}", t.namespace())).await?;
        t.remove(kind, "a-copy").await?;
    }
    assert_eq!(t.take_writes(), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn a_deletion_waits_for_a_project_in_another_shard_that_may_be_the_same() -> Result<()> {
    let t = Scene::start().await?;
    let name = format!("{}-moving", t.namespace());
    let cluster = with(replica_set("main"), json!({"projectRef": {"name": "moving"}}));
    let id = t.establish(PROJECT, "moving", json!({"name": name})).await?["status"]["id"].take();
    t.establish(DEPLOYMENT, "main", cluster.clone()).await?;
    t.take_writes();

    // No operator serves this namespace.
    let elsewhere = t.in_namespace("$NS-new").await?;
    elsewhere.apply_object(manifest(PROJECT, "moving", json!({"name": name}))).await?;
    elsewhere.apply_object(manifest(DEPLOYMENT, "main", cluster)).await?;
    t.delete(DEPLOYMENT, "main").await?;
    t.delete(PROJECT, "moving").await?;
    t.wait_told(DEPLOYMENT, "main", "ProjectNotReady", "-new/moving is ready or gone").await?;

    elsewhere.patch_status(PROJECT, "moving", json!({"status": {"id": id, "conditions": []}})).await?;
    t.wait_gone(PROJECT, "moving").await?;
    let told = t.wait_event(DEPLOYMENT, "main", "HandedOver").await?.message.unwrap_or_default();
    assert!(told.starts_with("Atlas cluster main is kept, because AtlasDeployment"), "{told}");
    assert_eq!(t.take_writes(), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn a_plan_says_that_it_adopts_that_a_name_is_taken_and_where_it_could_not_look() -> Result<()> {
    let t = Scene::start().await?;
    let plan = async |objects: &[Value]| {
        let manifests: Vec<_> = objects.iter().map(Value::to_string).collect();
        let output = t.hawser.run(&["plan", "-n", t.namespace(), "-"], &manifests.join("\n---\n")).await?;
        Ok::<_, anyhow::Error>((output.status.code(), output.stdout + &output.stderr))
    };
    t.atlas().seed_cluster(&t.atlas().seed_project("legacy")?, "billing", "M50")?;
    let billing =
        manifest(DEPLOYMENT, "billing", with(replica_set("billing"), json!({"projectRef": {"name": "legacy"}})));
    let (code, text) = plan(&[manifest(PROJECT, "legacy", json!({"name": "legacy"})), billing.clone()]).await?;
    for expected in ["Atlas project legacy exists already", "Atlas cluster billing exists already", "M50"] {
        assert!(text.contains(expected), "{text}");
    }
    assert!(code == Some(0) && !text.contains("create") && !text.contains("releasing"), "{text}");

    let keyless = manifest(PROJECT, "legacy", json!({"name": "legacy", "connectionSecretRef": {"name": "absent"}}));
    let (_, text) = plan(&[keyless, billing]).await?;
    assert!(text.matches("Atlas was not read").count() == 2 && !text.contains("has no"), "{text}");

    let twins = ["first", "second"].map(|name| manifest(DEPLOYMENT, name, replica_set("main")));
    let (code, text) = plan(&twins).await?;
    assert!(code == Some(2) && text.contains("error: Atlas cluster main belongs to AtlasDeployment"), "{text}");
    assert_eq!(text.matches("+ create Atlas cluster main").count(), 1, "{text}");
    Ok(())
}
