//! AtlasDatabaseUser and its connection Secrets.

use jiff::{SignedDuration, Timestamp};

use super::scene::*;

const SECRET: &str = "v1/Secret";

/// The user `app`, in a project that has the cluster `main`.
async fn with_user(setup: Setup) -> Result<Scene> {
    let t = Scene::of(setup).await?;
    t.atlas().seed_cluster(&t.project, "main", "M10")?;
    t.set_password("first password").await?;
    t.establish(USER, "app", user("app")).await?;
    assert_eq!(t.take_writes(), ["POST databaseUsers"]);
    Ok(t)
}

fn scope(cluster: &str) -> Value {
    json!({"scopes": [{"name": cluster, "type": "CLUSTER"}]})
}

#[tokio::test]
async fn secrets_follow_the_clusters_and_only_complete_lists_prune_them() -> Result<()> {
    let t = with_user(hawser("atlas").atlas(Options { max_page_size: 1, ..options() }).resync("300ms")).await?;
    t.establish(USER, "other", user("other")).await?;
    for (name, tier) in [("Flex", "FLEX"), ("free", "M0")] {
        t.atlas().seed_cluster(&t.project, name, tier)?;
    }
    for name in ["shop-flex-app", "shop-free-app", "shop-flex-other", "shop-free-other"] {
        t.wait_exists(SECRET, name).await?;
    }
    let flex = t.atlas().get(&t.path("flexClusters/Flex"))?;
    let srv = flex["connectionStrings"]["standardSrv"].as_str().unwrap().replace("://", "://app:first%20password@");
    assert_eq!(t.secret("shop-flex-app").await?["connectionStringStandardSrv"], srv);
    t.stays_quiet().await?;

    t.atlas().inject(Fault::bare(404).path_ends_with("/flexClusters").always());
    t.wait_told(USER, "app", "InternalError", "404").await?;
    t.get(SECRET, "shop-flex-app").await?;
    t.atlas().clear_faults();
    t.atlas().delete(&t.path("flexClusters/Flex"))?;
    t.wait_gone(SECRET, "shop-flex-app").await?;

    t.change(USER, "app", scope("main")).await?;
    assert_eq!(t.find(SECRET, "shop-free-app").await?, None);
    t.get(SECRET, "shop-free-other").await?;

    t.atlas().delete(&t.path("clusters/main"))?;
    t.wait_told(USER, "app", "DatabaseUserInvalidSpec", "no cluster \"main\"").await?;
    t.remove(USER, "app").await?;
    assert_eq!((t.atlas().password(&t.project, "app"), t.find(SECRET, "shop-main-app").await?), (None, None));
    Ok(())
}

#[tokio::test]
async fn a_new_password_goes_to_atlas_and_then_to_the_secret() -> Result<()> {
    let t = with_user(setup()).await?;
    let theirs = json!({"labels": {"team": "a"}, "annotations": {"reload": "yes"}});
    t.patch(SECRET, "shop-main-app", json!({"metadata": theirs})).await?;
    t.atlas().hold();
    let version = t.set_password("second password").await?["metadata"]["resourceVersion"].clone();
    let waiting = t.wait_told(USER, "app", "DeploymentAppliedDatabaseUsersChanges", "main").await?;
    t.wait_reads("/clusters/main/status", 2).await?;
    assert_eq!(waiting["status"]["passwordVersion"], version);
    assert_eq!(t.atlas().password(&t.project, "app").as_deref(), Some("second password"));
    assert_eq!(t.secret("shop-main-app").await?["password"], "first password");

    t.atlas().release();
    let rotated = t.wait_value("Secret", "shop-main-app", "password", "second password").await?;
    assert_eq!(
        (&rotated["metadata"]["labels"]["team"], &rotated["metadata"]["annotations"]),
        (&json!("a"), &theirs["annotations"])
    );
    assert_eq!(rotated["metadata"]["ownerReferences"], Value::Null);
    assert_eq!(t.take_writes(), ["PATCH databaseUsers/admin/app"]);

    t.atlas().inject(Fault::error(400, "COMMON_PASSWORD").method("PATCH").always());
    t.set_password("password").await?;
    t.wait_told(USER, "app", "DatabaseUserNotUpdatedInAtlas", "COMMON_PASSWORD").await?;
    t.remove(SECRET, "password").await?;
    t.wait_told(USER, "app", "DatabaseUserInvalidSpec", "password does not exist").await?;
    assert_eq!(t.secret("shop-main-app").await?["password"], "second password");
    assert!(!t.hawser.log().contains("second password") && !t.hawser.log().contains("second%20password"));
    Ok(())
}

#[tokio::test]
async fn its_own_secrets_wake_a_user_and_others_do_not() -> Result<()> {
    let t = with_user(setup()).await?;
    t.patch(SECRET, "shop-main-app", json!({"stringData": {"password": "tampered"}})).await?;
    t.wait_value("Secret", "shop-main-app", "password", "first password").await?;
    t.atlas().clear_requests();
    for number in 0..10 {
        t.apply_object(secret(&format!("unrelated-{number}"), json!({}))).await?;
    }
    t.delete(SECRET, "shop-main-app").await?;
    t.wait_exists(SECRET, "shop-main-app").await?;
    let reads = t.atlas().requests().iter().filter(|request| request.is("GET", "/admin/app")).count();
    assert!(reads <= 2, "{reads}");

    // With no periodic check in sight, a deployment's own progress brings its Secret, and keeping it keeps that.
    for name in ["kept", "deleted"] {
        t.declare(DEPLOYMENT, name, replica_set(name)).await?;
        t.wait_exists(SECRET, &format!("shop-{name}-app")).await?;
    }
    t.annotate(DEPLOYMENT, "kept", POLICY, None).await?;
    t.remove(DEPLOYMENT, "kept").await?;
    t.remove(DEPLOYMENT, "deleted").await?;
    t.wait_gone(SECRET, "shop-deleted-app").await?;
    t.get(SECRET, "shop-kept-app").await.map(drop)
}

#[tokio::test]
async fn a_rename_makes_the_new_user_before_it_deletes_the_old() -> Result<()> {
    let t = with_user(setup()).await?;
    let renamed = t.change(USER, "app", json!({"username": "app_rw"})).await?;
    assert_eq!(renamed["status"]["name"], "app_rw");
    assert_eq!(t.take_writes(), ["POST databaseUsers", "DELETE databaseUsers/admin/app"]);
    assert_eq!(t.secret("shop-main-app-rw").await?["username"], "app_rw");
    assert_eq!(t.find(SECRET, "shop-main-app").await?, None);

    t.annotate(USER, "app", POLICY, None).await?;
    t.remove(USER, "app").await?;
    assert_eq!((t.take_writes(), t.find(SECRET, "shop-main-app-rw").await?), (vec![], None));
    Ok(())
}

#[tokio::test]
async fn every_field_reaches_atlas_and_is_reset_when_dropped() -> Result<()> {
    let t = Scene::start().await?;
    t.atlas().seed_cluster(&t.project, "main", "M10")?;
    t.set_password("first password").await?;
    let [today, tomorrow] = [1, 24].map(|hours| format!("{:.0}", Timestamp::now() + SignedDuration::from_hours(hours)));
    t.establish(USER, "app", with(user("app"), json!({"deleteAfterDate": today}))).await?;
    let roles = json!([{"roleName": "read", "databaseName": "shop", "collectionName": "orders"}]);
    let labels = json!([{"key": "team", "value": "a"}]);
    let fields =
        with(scope("main"), json!({"roles": roles, "labels": labels, "description": "d", "deleteAfterDate": tomorrow}));
    t.change(USER, "app", fields.clone()).await?;
    let in_atlas = t.atlas().get(&t.path("databaseUsers/admin/app"))?;
    assert_eq!(with(in_atlas.clone(), fields), in_atlas);

    t.change(USER, "app", json!({"scopes": [], "labels": null, "description": null, "deleteAfterDate": "never"}))
        .await?;
    let reset = json!({"scopes": [], "labels": [], "description": "", "deleteAfterDate": null});
    assert_eq!(t.atlas().get(&t.path("databaseUsers/admin/app"))?, with(in_atlas, reset));

    let arn = "arn:aws:iam::123456789012:role/app";
    let external = json!({"passwordSecretRef": null, "databaseName": "$external", "awsIamType": "ROLE"});
    t.establish(USER, "role", with(user(arn), external)).await?;
    assert_eq!(t.secret("shop-main-arn-aws-iam-123456789012-role-app").await?["username"], arn);
    t.remove(USER, "role").await?;
    let deletion = "DELETE databaseUsers/%24external/arn%3Aaws%3Aiam%3A%3A123456789012%3Arole%2Fapp";
    assert_eq!(t.take_writes()[3..], ["POST databaseUsers", deletion]);
    Ok(())
}

#[tokio::test]
async fn a_user_expires_on_time_with_its_secrets() -> Result<()> {
    let t = with_user(setup()).await?;
    let soon = format!("{:.0}", Timestamp::now() + SignedDuration::from_secs(4));
    t.patch(USER, "app", json!({"spec": {"deleteAfterDate": soon}})).await?;
    t.wait_told(USER, "app", "DatabaseUserExpired", &soon).await?;
    assert_eq!(t.find(SECRET, "shop-main-app").await?, None);
    assert_eq!(t.take_writes(), ["DELETE databaseUsers/admin/app"]);
    Ok(())
}

#[tokio::test]
async fn an_adopted_user_keeps_its_rights_and_omitted_scopes_open_nothing() -> Result<()> {
    let t = Scene::of(setup().resync("300ms")).await?;
    for cluster in ["main", "other"] {
        t.atlas().seed_cluster(&t.project, cluster, "M10")?;
    }
    t.atlas().seed_user(&t.project, "app", "their password")?;
    let before = t.atlas().patch(&t.path("databaseUsers/admin/app"), scope("main"))?;
    t.set_password("first password").await?;
    t.establish(USER, "app", with(user("app"), scope("main"))).await?;
    let ready = t.change(USER, "app", json!({"scopes": null, "passwordSecretRef": null})).await?;
    t.stays_quiet().await?;
    assert_eq!(t.atlas().get(&t.path("databaseUsers/admin/app"))?, with(before, json!({"description": ""})));
    assert_eq!(t.secret("shop-main-app").await?["password"], "first password");
    assert_eq!(t.find(SECRET, "shop-other-app").await?, None);
    let message = condition(&ready, "Ready").message;
    assert!(["spec.roles", "spec.scopes", "spec.passwordSecretRef"].iter().all(|it| message.contains(it)), "{message}");
    Ok(())
}

#[tokio::test]
async fn a_renamed_object_inherits_the_password_and_the_secrets() -> Result<()> {
    let t = with_user(setup()).await?;
    let connection = t.get(SECRET, "shop-main-app").await?;
    t.declare(USER, "renamed", user("app")).await?;
    t.remove(USER, "app").await?;
    t.wait_ready(USER, "renamed").await?;
    assert_eq!((t.take_writes(), t.get(SECRET, "shop-main-app").await?), (vec![], connection));
    Ok(())
}

#[tokio::test]
async fn an_object_in_another_namespace_inherits_the_password_and_gets_secrets_of_its_own() -> Result<()> {
    let t = with_user(setup().all_namespaces()).await?;
    let elsewhere = t.in_namespace("$NS-moved").await?;
    elsewhere.apply_object(secret("password", json!({"password": "first password"}))).await?;
    let spec = with(user("app"), json!({"projectRef": {"namespace": t.namespace()}}));
    elsewhere.apply_object(manifest(USER, "app", spec)).await?;
    t.remove(USER, "app").await?;
    elsewhere.wait_value("Secret", "shop-main-app", "password", "first password").await?;
    assert_eq!((t.take_writes(), t.find(SECRET, "shop-main-app").await?), (vec![], None));
    Ok(())
}

#[tokio::test]
async fn a_new_username_spares_the_old_user_while_another_object_names_it() -> Result<()> {
    let t = with_user(setup()).await?;
    let connection = t.get(SECRET, "shop-main-app").await?;
    t.declare(USER, "heir", user("app")).await?;
    t.wait_for(USER, "heir", |it| it["status"].is_object()).await?;
    t.change(USER, "app", json!({"username": "other"})).await?;
    t.wait_ready(USER, "heir").await?;
    assert_eq!(t.take_writes(), ["POST databaseUsers"]);
    assert_eq!(t.get(SECRET, "shop-main-app").await?, connection);
    Ok(())
}

#[tokio::test]
async fn a_new_username_in_another_project_spares_a_namesake_of_the_old_user_there() -> Result<()> {
    let t = with_user(setup()).await?;
    let other = t.atlas().seed_project("other")?;
    t.atlas().seed_user(&other, "app", "their password")?;
    t.establish(PROJECT, "other", json!({"name": "other"})).await?;
    t.change(USER, "app", json!({"projectRef": {"name": "other"}, "username": "moved"})).await?;
    t.remove(USER, "app").await?;
    let passwords = ["app", "moved"].map(|name| t.atlas().password(&other, name));
    assert_eq!(passwords, [Some("their password".to_owned()), None]);
    Ok(())
}

#[tokio::test]
async fn waiting_users_share_their_reads_of_the_project_and_its_clusters() -> Result<()> {
    let t = with_user(setup()).await?;
    t.atlas().hold();
    let names = ["a", "b", "c", "d", "e", "f"];
    for name in names {
        t.declare(USER, name, user(name)).await?;
    }
    for name in names {
        t.wait_told(USER, name, "DeploymentAppliedDatabaseUsersChanges", "main").await?;
    }
    t.atlas().clear_requests();
    t.wait_reads("/clusters/main/status", 60).await?;
    let reads = |path_end: &str| t.atlas().requests().iter().filter(|request| request.is("GET", path_end)).count();
    let (lists, polls) = (reads("/flexClusters").max(reads(&t.project)), reads("/clusters/main/status"));
    assert!(lists * 3 < polls * 2, "{lists} reads in {polls} polls");
    t.atlas().release();
    t.wait_exists(SECRET, "shop-main-f").await.map(drop)
}
