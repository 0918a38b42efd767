//! `hawser import atlas`, on random projects that somebody else has made: the manifests change nothing in Atlas.
//!
//! Each seed is one project. `HAWSER_IMPORT_SEEDS=7,8,9` tries other seeds.

mod generator;

use anyhow::{Context, ensure};
use generator::{HIDDEN, Project};

use super::scene::*;

const DEFAULT_SEEDS: &str = "0,1,2,3,4,5";
const KEY_VARIABLES: [&str; 2] = ["MONGODB_ATLAS_PUBLIC_API_KEY", "MONGODB_ATLAS_PRIVATE_API_KEY"];

#[tokio::test]
async fn imported_projects_plan_no_change_and_come_and_go_with_no_write() -> Result<()> {
    let t = setup().start().await?;
    let seeds = std::env::var("HAWSER_IMPORT_SEEDS").unwrap_or_else(|_| DEFAULT_SEEDS.to_owned());
    let projects =
        seeds.split(',').map(|seed| Project::generate(t.atlas(), seed.parse()?)).collect::<Result<Vec<_>>>()?;

    let key = t.atlas().api_key();
    t.hawser.set_env(KEY_VARIABLES[0], &key.public_key);
    t.hawser.set_env(KEY_VARIABLES[1], &key.private_key);
    let mut imported = Vec::new();
    for project in &projects {
        // There is no such kubeconfig, so the key in the environment must be enough.
        imported.push(import(&t, project, &["--kubeconfig=none"]).await.with_context(|| project.name.clone())?);
    }
    KEY_VARIABLES.iter().for_each(|name| t.hawser.unset_env(name));
    let all = imported.join("---\n");
    let validated = t.hawser.run(&["validate", "--strict", "-"], &all).await?;
    ensure!(validated.status.success(), "{}{}", validated.stdout, validated.stderr);
    require_no_change(&t, &all).await?;

    let (project, objects) = (&projects[0], objects_in(&imported[0])?);
    t.apply(&imported[0]).await?;
    for (kind, name, _) in objects.iter().filter(|(kind, ..)| kind != "v1/Secret") {
        t.wait_ready(kind, name).await?;
    }
    assert_eq!(writes(&t), [""; 0]);
    fill_in_a_password(&t, project, &objects).await?;

    for (kind, name, _) in &objects {
        t.delete(kind, name).await?;
    }
    for (kind, name, _) in &objects {
        t.wait_gone(kind, name).await?;
    }
    assert_eq!(writes(&t), [format!("PATCH /api/atlas/v2/groups/{}/databaseUsers/admin/app", project.id)]);

    let unknown = t.hawser.run(&["import", "atlas", "--project=absent"], "").await?;
    assert!(unknown.stderr.contains("see no project named \"absent\""), "{}", unknown.stderr);
    assert_eq!((unknown.status.code(), &*unknown.stdout), (Some(2), ""));
    Ok(())
}

/// Imports a project, and checks that all that was made in it is in the manifests or named above them.
async fn import(t: &Test, project: &Project, flags: &[&str]) -> Result<String> {
    let args =
        [&["import", "atlas", "--project", project.name.as_str(), "--namespace", t.namespace()][..], flags].concat();
    let output = t.hawser.run(&args, "").await?;
    let (comments, documents) = output.stdout.split_once("\n---\n").with_context(|| output.stderr.clone())?;
    ensure!(!comments.contains("Could not be read"), "{comments}");
    let code = i32::from(comments.contains("Left out of the manifests"));
    ensure!(output.status.code() == Some(code), "it exited with {} after:\n{comments}", output.status);
    for text in &project.expressed {
        ensure!(documents.contains(text), "the manifests lack {text}:\n{}", output.stdout);
    }
    for text in &project.unexpressed {
        ensure!(comments.contains(text) && output.stderr.contains(text), "{text} is not named:\n{comments}");
    }
    for secret in [HIDDEN, "****", t.atlas().api_key().private_key.as_str()] {
        ensure!(!output.stdout.contains(secret), "a secret or its mask was printed:\n{}", output.stdout);
    }
    Ok(output.stdout)
}

/// The only steps may be hawser's bookkeeping, and the connection Secrets of users that need no password.
async fn require_no_change(t: &Test, manifests: &str) -> Result<()> {
    let output = t.hawser.run(&["plan", "--output=json", "-"], manifests).await?;
    let plan: Value = serde_json::from_str(&output.stdout).with_context(|| output.stderr.clone())?;
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let changes_atlas = |step: &Value| {
        step["verb"] != "record" && !step["resource"].as_str().is_some_and(|it| it.starts_with("Secret "))
    };
    let mut objects = list(&plan["objects"]);
    let planned = objects.iter().filter(|object| object["kind"] == DEPLOYMENT).count();
    assert_eq!(planned, manifests.matches("\nkind: AtlasDeployment\n").count());
    objects.retain(|object| {
        object["state"] == "error"
            || list(&object["steps"]).iter().any(changes_atlas)
            || list(&object["notes"]).iter().any(|note| note["reason"] == "DifferenceLeftAlone")
            || !list(&object["unhandledFields"]).is_empty()
    });
    ensure!(objects.is_empty(), "{:#}", json!(objects));
    Ok(())
}

/// The user `app` has no connection Secret until its password is filled in, and a second import then spares that.
async fn fill_in_a_password(t: &Test, project: &Project, objects: &[(String, String, Value)]) -> Result<()> {
    let is_apps = |secret: &Value| secret["data"]["username"] == "YXBw";
    assert!(!t.list("v1/Secret").await?.iter().any(is_apps));
    let (.., spec) = objects.iter().find(|(.., spec)| spec["username"] == "app").context("there is no user app")?;
    let secret = spec["passwordSecretRef"]["name"].as_str().context("it has no password")?;
    t.patch("v1/Secret", secret, json!({"stringData": {"password": "filled-in"}})).await?;
    eventually("the user has a connection Secret", async || Ok(t.list("v1/Secret").await?.iter().any(is_apps))).await?;
    assert_eq!(t.atlas().password(&project.id, "app").as_deref(), Some("filled-in"));

    let again = import(t, project, &[]).await?;
    assert!(again.contains("manages this project already"), "{again}");
    assert!(objects_in(&again)?.iter().all(|(_, name, _)| name != secret), "{again}");
    Ok(())
}

/// Each object's kind with its API version, its name and its spec.
fn objects_in(manifests: &str) -> Result<Vec<(String, String, Value)>> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let objects: Vec<Value> = serde_saphyr::from_multiple(manifests)?;
    let described = |it: &Value| {
        (
            format!("{}/{}", text(&it["apiVersion"]), text(&it["kind"])),
            text(&it["metadata"]["name"]),
            it["spec"].clone(),
        )
    };
    Ok(objects.iter().filter(|object| !object.is_null()).map(described).collect())
}

fn writes(t: &Test) -> Vec<String> {
    t.atlas().writes().iter().map(|write| format!("{} {}", write.method, write.path)).collect()
}
