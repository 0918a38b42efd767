//! Finalizers, policies and the order of deletion.

use hawser_sandbox::ATLAS_SECRET;

use super::scene::*;

const SKIP: &str = "mongodb.com/atlas-reconciliation-policy";

#[tokio::test]
async fn a_project_and_a_cluster_come_and_go() -> Result<()> {
    let t = Scene::start().await?;
    let ready = t.establish(DEPLOYMENT, "main", replica_set("main")).await?;
    let in_atlas = t.atlas().get(&t.path("clusters/main"))?;
    assert_eq!(ready["status"]["connectionStrings"]["standardSrv"], in_atlas["connectionStrings"]["standardSrv"]);

    t.delete(PROJECT, "shop").await?;
    t.wait_told(PROJECT, "shop", "ProjectBeingConfiguredInAtlas", "AtlasDeployment").await?;
    t.declare(DEPLOYMENT, "late", replica_set("late")).await?;
    t.wait_told(DEPLOYMENT, "late", "AtlasAPIAccessNotConfigured", "the project is being deleted").await?;
    t.remove(DEPLOYMENT, "late").await?;

    t.atlas().hold();
    t.delete(DEPLOYMENT, "main").await?;
    t.wait_told(DEPLOYMENT, "main", "DeploymentUpdating", "deleting").await?;
    t.wait_reads("/clusters/main", 3).await?;
    t.get(DEPLOYMENT, "main").await?;
    t.atlas().release();
    t.wait_gone(PROJECT, "shop").await?;
    assert_eq!(t.take_writes(), ["POST clusters", "DELETE clusters/main", &format!("DELETE groups/{}", t.project)]);
    assert_eq!(t.atlas().leftovers().await, [""; 0]);
    Ok(())
}

#[tokio::test]
async fn a_project_that_lost_its_status_is_deleted_with_its_members() -> Result<()> {
    let t = Scene::start().await?;
    t.establish(DEPLOYMENT, "main", replica_set("main")).await?;
    t.hawser.kill();
    for (kind, name) in [(PROJECT, "shop"), (DEPLOYMENT, "main")] {
        t.patch_status(kind, name, json!({"status": null})).await?;
        t.delete(kind, name).await?;
    }
    t.hawser.start()?;
    t.wait_gone(PROJECT, "shop").await?;
    assert_eq!(t.atlas().leftovers().await, [""; 0]);
    Ok(())
}

#[tokio::test]
async fn the_finalizer_comes_before_the_first_write_and_no_failed_read_takes_it_off() -> Result<()> {
    let t = Scene::start().await?;
    t.atlas().inject(Fault::error(402, "NO_PAYMENT_INFORMATION_FOUND").method("POST").always());
    t.declare(DEPLOYMENT, "main", replica_set("main")).await?;
    let told = "402 NO_PAYMENT_INFORMATION_FOUND: The simulator";
    let refused = t.wait_told(DEPLOYMENT, "main", "DeploymentNotCreatedInAtlas", told).await?;
    assert_eq!(refused["metadata"]["finalizers"], json!(["mongodbatlas/finalizer"]));
    t.atlas().clear_faults();
    t.wait_ready(DEPLOYMENT, "main").await?;

    // Deletion needs no valid spec, and goes by the name that was applied.
    t.atlas().seed_cluster(&t.project, "other", "M10")?;
    t.patch(DEPLOYMENT, "main", json!({"spec": {"deploymentSpec": {"name": "other"}}})).await?;
    t.wait_condition(DEPLOYMENT, "main", "ValidationSucceeded", "False").await?;
    t.atlas().inject(Fault::bare(404).always());
    t.delete(DEPLOYMENT, "main").await?;
    t.wait_told(DEPLOYMENT, "main", "InternalError", "404").await?;
    t.atlas().clear_faults();
    t.wait_gone(DEPLOYMENT, "main").await?;
    assert_eq!(t.atlas().leftovers().await, ["project shop", "cluster shop/other"]);
    Ok(())
}

#[tokio::test]
async fn what_is_kept_is_released_with_no_credentials_and_no_call() -> Result<()> {
    let t = Scene::start().await?;
    let protected = with(replica_set("protected"), json!({"deploymentSpec": {"terminationProtectionEnabled": true}}));
    t.declare(DEPLOYMENT, "protected", protected).await?;
    t.declare(DEPLOYMENT, "plain", replica_set("plain")).await?;
    t.declare(DEPLOYMENT, "mistyped", replica_set("mistyped")).await?;
    t.annotate(DEPLOYMENT, "plain", POLICY, None).await?;
    t.annotate(DEPLOYMENT, "mistyped", POLICY, Some("Delete")).await?;
    t.annotate(PROJECT, "shop", POLICY, Some("keep")).await?;
    let names = ["protected", "plain", "mistyped"];
    for name in names {
        t.wait_ready(DEPLOYMENT, name).await?;
    }
    t.wait_event(DEPLOYMENT, "mistyped", "UnknownResourcePolicy").await?;
    t.remove("v1/Secret", ATLAS_SECRET).await?;
    for name in names {
        t.wait_told(DEPLOYMENT, name, "AtlasAPIAccessNotConfigured", "does not exist").await?;
    }
    t.wait_told(PROJECT, "shop", "AtlasAPIAccessNotConfigured", "does not exist").await?;

    t.atlas().clear_requests();
    for name in names {
        t.remove(DEPLOYMENT, name).await?;
    }
    t.remove(PROJECT, "shop").await?;
    t.wait_event(DEPLOYMENT, "protected", "AtlasDeploymentTermination").await?;
    assert_eq!((t.atlas().requests(), t.atlas().leftovers().await.len()), (vec![], 4));
    Ok(())
}

#[tokio::test]
async fn without_deletion_protection_only_an_object_with_no_policy_is_deleted() -> Result<()> {
    let t = Scene::of(setup().flags(&["--object-deletion-protection=false"])).await?;
    t.establish(PROJECT, "mistyped", json!({"name": "mistyped"})).await?;
    for (name, policy) in [("shop", None), ("mistyped", Some("kepe"))] {
        t.annotate(PROJECT, name, POLICY, policy).await?;
        t.remove(PROJECT, name).await?;
    }
    assert_eq!(t.atlas().leftovers().await, ["project mistyped"]);
    Ok(())
}

#[tokio::test]
async fn a_skipped_object_is_left_alone_until_the_annotation_goes() -> Result<()> {
    let t = Scene::of(setup().resync("200ms")).await?;
    let skip_and_tag = async |value: &str| {
        let spec = json!({"tags": [{"key": "team", "value": value}]});
        t.patch(PROJECT, "shop", json!({"metadata": {"annotations": {SKIP: "skip"}}, "spec": spec})).await
    };
    let skipped = skip_and_tag("a").await?;
    t.stays_quiet_despite(async || t.touch(PROJECT, "shop").await).await?;
    t.atlas().clear_requests();
    t.stays_quiet_despite(async || t.touch(PROJECT, "shop").await).await?;
    assert_eq!((&t.get(PROJECT, "shop").await?["status"], t.atlas().requests()), (&skipped["status"], vec![]));

    t.annotate(PROJECT, "shop", SKIP, None).await?;
    t.wait_ready(PROJECT, "shop").await?;
    assert_eq!(t.take_writes(), [format!("PATCH groups/{}", t.project)]);

    skip_and_tag("b").await?;
    t.remove(PROJECT, "shop").await?;
    t.remove("v1/Secret", ATLAS_SECRET).await?;
    assert_eq!(t.take_writes(), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn a_version_label_from_the_future_needs_consent() -> Result<()> {
    let t = Scene::start().await?;
    for (version, reason) in [("latest", "AtlasResourceVersionIsInvalid"), ("9.0.0", "AtlasResourceVersionMismatch")] {
        let labels = json!({"mongodb.com/atlas-resource-version": version});
        t.patch(PROJECT, "shop", json!({"metadata": {"labels": labels}})).await?;
        t.wait_reason(PROJECT, "shop", "ResourceVersionIsValid", reason).await?;
    }
    t.annotate(PROJECT, "shop", "mongodb.com/atlas-resource-version-policy", Some("allow")).await?;
    assert_eq!(condition(&t.wait_ready(PROJECT, "shop").await?, "ResourceVersionIsValid").status, "True");
    Ok(())
}

#[tokio::test]
async fn a_lost_reply_to_any_creation_makes_nothing_twice() -> Result<()> {
    let t = Scene::start().await?;
    let paths = ["/groups", "/accessList", "/clusters", "/databaseUsers", "/endpointService", "/endpoint"];
    paths.iter().for_each(|path| t.atlas().inject(Fault::lost_reply().method("POST").path_ends_with(path)));
    t.set_password("first password").await?;
    let objects = [
        (PROJECT, json!({"name": "second", "projectIpAccessList": [{"ipAddress": "10.0.0.1"}]})),
        (DEPLOYMENT, replica_set("main")),
        (USER, user("app")),
        (LINK, link(&[ENDPOINT])),
    ];
    for (kind, spec) in &objects {
        t.declare(kind, "it", spec.clone()).await?;
    }
    for (kind, _) in &objects {
        t.wait_ready(kind, "it").await?;
    }
    let writes = t.atlas().writes();
    assert_eq!(paths.map(|path| writes.iter().filter(|write| write.is("POST", path)).count()), [1; 6]);
    assert_eq!(t.atlas().pending_faults(), 0);
    Ok(())
}
