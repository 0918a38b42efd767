//! Provider configs, their sources and their usages.

use super::scene::*;

#[tokio::test]
async fn a_config_counts_its_users_and_outlives_them() -> Result<()> {
    let t = start(by_watch("object")).await?;
    let ready = t.settle("a", json!({})).await?;
    t.settle("b", json!({})).await?;
    let counted = t.wait_for(CONFIG, "$NS", |it| it["status"]["users"] == 2).await?;
    assert_eq!(finalizers(&counted), ["in-use.crossplane.io"]);
    t.delete(USAGE, uid(&ready)).await?;
    let usage = t.wait_exists(USAGE, uid(&ready)).await?;
    assert_eq!(usage["metadata"]["labels"], json!({"crossplane.io/provider-config": t.namespace()}));
    assert_eq!(
        (&usage["resourceRef"]["name"], &usage["metadata"]["ownerReferences"][0]["uid"]),
        (&ready["metadata"]["name"], &json!(uid(&ready)))
    );

    t.delete(CONFIG, "$NS").await?;
    t.wait_reason(CONFIG, "$NS", "Terminating", "InUse").await?;
    t.wait_event(CONFIG, "$NS", "UsageAccounting").await?;
    t.settle("a", keeping(config_map("a", json!({"key": "still works"})))).await?;
    t.remove("a").await?;

    // A foreground deletion collects the usage while the Object still needs the config.
    let last = t.get(OBJECT, "$NS-b").await?;
    t.patch("ConfigMap", "b", json!({"metadata": {"finalizers": ["example.com/slow"]}})).await?;
    t.kubectl(&["delete", "objects.kubernetes.crossplane.io/$NS-b", "--cascade=foreground", "--wait=false"], "")
        .await?
        .success()?;
    t.wait_gone(USAGE, uid(&last)).await?;
    t.wait_message(OBJECT, "$NS-b", "Ready", "is gone").await?;
    t.wait_message(CONFIG, "$NS", "Terminating", "still used by 1 Object").await?;
    t.patch("ConfigMap", "b", json!({"metadata": {"finalizers": null}})).await?;
    t.wait_gone(OBJECT, "$NS-b").await?;
    t.wait_gone(CONFIG, "$NS").await
}

#[tokio::test]
async fn a_missing_or_doubtful_config_is_named() -> Result<()> {
    let t = start(by_watch("object")).await?;
    let optional = merged(through("late"), json!({"providerConfigRef": {"policy": {"resolution": "Optional"}}}));
    let missing = "connect failed: ProviderConfig $NS-late does not exist, and a provider config is never Optional";
    t.refused("a", optional, missing).await?;
    t.wait_event(OBJECT, "$NS-a", "CannotConnectToProvider").await?;
    t.apply(&config("$NS-late", json!({"credentials": {"source": "None"}}))).await?;
    t.wait_message(OBJECT, "$NS-a", "Synced", "None supplies no credentials").await?;
    t.wait_message(CONFIG, "$NS-late", "Ready", "spec.credentials.source").await?;
    t.apply(&config("$NS-late", json!({"credentials": {"source": "InjectedIdentity"}}))).await?;
    t.wait_ready(OBJECT, "$NS-a").await?;

    let doubtful = t.refused("b", json!({"providerRef": {"name": "$NS-late"}}), "remove spec.providerRef").await?;
    assert!(finalizers(&doubtful).is_empty() && t.lacks("ConfigMap", "b").await?);
    t.settle("b", json!({"providerRef": {"name": "$NS"}})).await.map(drop)
}

#[tokio::test]
async fn a_kubeconfig_comes_from_a_variable_or_a_file_and_runs_nothing_unless_allowed() -> Result<()> {
    let t = hawser("object").stopped().start().await?;
    let (admin, scratch) = (t.plane.admin(), t.hawser.scratch());
    t.hawser.set_env("SOME_KUBECONFIG", admin.kubeconfig());
    t.hawser.start()?;
    for (name, credentials) in [
        ("variable", json!({"source": "Environment", "env": {"name": "SOME_KUBECONFIG"}})),
        ("file", json!({"source": "Filesystem", "fs": {"path": admin.kubeconfig_path()}})),
    ] {
        t.apply(&config(&id(name), json!({"credentials": credentials}))).await?;
        t.settle(name, through(name)).await?;
    }

    let token =
        serde_json::from_str::<Value>(admin.kubeconfig())?["users"][0]["user"]["token"].as_str().unwrap().to_owned();
    let (version, ran) = ("client.authentication.k8s.io/v1", scratch.path().join("ran"));
    let reply = json!({"apiVersion": version, "kind": "ExecCredential", "status": {"token": token}});
    let script = format!(": > '{}'; echo '{reply}'", ran.display());
    let exec = json!({"apiVersion": version, "command": "/bin/sh", "args": ["-c", script], "interactiveMode": "Never"});
    let plugins = [("exec", "exec", exec), ("token", "tokenFile", json!(scratch.write("token", &token)?))];
    for (name, field, value) in &plugins {
        add_config(&t, name, &kubeconfig(&t.plane, t.plane.url(), json!({*field: value})), Value::Null).await?;
        t.refused(name, through(name), &format!("the kubeconfig uses {field}, which needs --allow-credential-plugins"))
            .await?;
    }
    assert!(!ran.exists());
    t.hawser.set_flags(&["--allow-credential-plugins"]);
    t.hawser.restart()?;
    for (name, ..) in plugins {
        t.wait_ready(OBJECT, &id(name)).await?;
    }
    assert!(ran.exists());
    Ok(())
}

#[tokio::test]
async fn a_kubeconfig_has_its_own_rights_and_polls_where_it_may_not_watch() -> Result<()> {
    let t = start(hawser("object")).await?;
    add_config(&t, "nobody", &kubeconfig(&t.plane, t.plane.url(), Value::Null), Value::Null).await?;
    t.refused("nobody", through("nobody"), "system:anonymous").await?;

    t.kubectl(&["create", "role", "writer", "--verb=get,create,patch", "--resource=configmaps"], "")
        .await?
        .success()?;
    t.kubectl(&["create", "rolebinding", "writer", "--role=writer", "--group=$NS-writers"], "").await?.success()?;
    let mut impersonating: Value = serde_json::from_str(t.plane.admin().kubeconfig())?;
    let user = &mut impersonating["users"][0]["user"];
    *user = merged(user.clone(), json!({"as": "$NS-writer", "as-groups": ["$NS-writers"]}));
    add_config(&t, "writer", &impersonating.to_string(), Value::Null).await?;
    t.settle("a", through("writer")).await?;
    t.patch("ConfigMap", "a", json!({"data": {"key": "tampered"}})).await?;
    t.wait_value("ConfigMap", "a", "key", "value").await?;

    t.delete(OBJECT, "$NS-a").await?;
    t.wait_message(OBJECT, "$NS-a", "Synced", r#"delete failed: configmaps "a" is forbidden: User "$NS-writer""#)
        .await?;
    t.wait_event(OBJECT, "$NS-a", "CannotDeleteExternalResource").await.map(drop)
}
