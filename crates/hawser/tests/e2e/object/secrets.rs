//! Where the values of Secrets may and may not show.

use super::scene::*;

const VALUE: &str = "hunter2-hunter2!";
const ENCODED: &str = "aHVudGVyMi1odW50ZXIyIQ==";

#[tokio::test]
async fn a_sanitized_status_hides_values_and_changes_nothing_else() -> Result<()> {
    let t = start(hawser("object").resync("200ms").flags(&["--sanitize-secrets", "--remove-managed-fields"])).await?;
    let manifest = secret("s", json!({"k": VALUE}));
    t.kubectl(&["apply", "--filename=-"], &manifest.to_string()).await?.success()?;
    let spec = json!({
        "readiness": {"policy": "DeriveFromCelQuery", "celQuery": "size(object.data.k) == 24"},
        "connectionDetails": [at("Secret", "s", json!({"fieldPath": "data.k", "toConnectionSecretKey": "k"}))],
        "writeConnectionSecretToRef": {"namespace": "$NS", "name": "out"},
    });
    let status = t.settle("a", merged(keeping(manifest), spec)).await?["status"].clone();
    let shown = &status["atProvider"]["manifest"];
    assert_eq!((&shown["data"], &shown["metadata"]["managedFields"]), (&json!({"redacted": null}), &Value::Null));
    assert!(!status.to_string().contains("hunter2") && !status.to_string().contains(ENCODED), "{status:#}");
    assert_eq!(t.secret("out").await?["k"], VALUE);
    t.stays_quiet().await
}

#[tokio::test]
async fn no_refusal_quotes_a_secret() -> Result<()> {
    let t = start(hawser("object").env("HAWSER_LOG_LEVEL", "debug")).await?;
    t.put(secret("source", json!({"k": VALUE}))).await?;
    let patching = |to| json!({"references": [patch_from("Secret", "source", "data.k", to)]});
    add_config(&t, "broken", &format!("users: [{VALUE}"), Value::Null).await?;
    let cases = [
        ("label", patching("metadata.labels.k"), "metadata.labels: Invalid value: [redacted]"),
        ("type", patching("immutable"), "expected boolean"),
        ("literal", keeping(local("v1/Secret", "s", json!({"data": {"k": [VALUE]}}))), "create failed"),
        ("kubeconfig", through("broken"), "the kubeconfig is not valid YAML"),
    ];
    let mut said = String::new();
    for (name, spec, message) in cases {
        let refused = t.refused(name, spec, message).await?;
        eventually("it has an event", async || Ok(!t.events(OBJECT, &id(name)).await?.is_empty())).await?;
        said += &format!("{} {:?}", refused["status"], t.events(OBJECT, &id(name)).await?);
    }
    let copied = t.settle("copy", patching("data.key")).await?;
    assert_eq!(t.config_map("copy").await?["key"], ENCODED);
    said += &format!("{} {} {}", copied["spec"], copied["metadata"], t.hawser.log());
    assert!(!said.contains("hunter2") && !said.contains(&ENCODED[..12]), "{said}");
    Ok(())
}

/// Valid as base64, as a name and as a namespace.
const AS_NAME: &str = "hunter22";

#[tokio::test]
async fn an_identity_from_a_secret_is_never_told_and_its_target_is_still_deleted() -> Result<()> {
    let t = start(hawser("object").env("HAWSER_LOG_LEVEL", "debug").stopped()).await?;
    t.put(local("v1/Secret", "source", json!({"data": {"k": AS_NAME}}))).await?;
    let from_source = |to| patch_from("Secret", "source", "data.k", to);
    let cases = [
        ("name", "metadata.name", None),
        ("namespace", "metadata.namespace", Some("create failed")),
        ("kind", "kind", Some("does not serve [redacted]")),
        ("version", "apiVersion", Some("does not serve ConfigMap of [redacted]")),
    ];
    for (name, to, _) in cases {
        t.put(object(name, json!({"references": [from_source(to)]}))).await?;
    }
    let printed = async |args: &[&str]| t.hawser.run(args, "").await.map(|it| it.stdout + &it.stderr);
    let mut said = printed(&["plan"]).await? + &printed(&["plan", "-o", "json"]).await?;
    assert!(said.contains(&format!("ConfigMap {}/[redacted]", t.namespace())), "{said}");

    t.hawser.start()?;
    for (name, _, refusal) in cases {
        let seen = match refusal {
            Some(text) => t.wait_message(OBJECT, &id(name), "Synced", text).await?,
            None => t.wait_ready(OBJECT, &id(name)).await?,
        };
        eventually("it has an event", async || Ok(!t.events(OBJECT, &id(name)).await?.is_empty())).await?;
        said += &format!("{} {}", seen["metadata"], seen["status"]["conditions"]);
        said += &printed(&["why", &format!("objects.kubernetes.crossplane.io/{}-{name}", t.namespace())]).await?;
    }
    assert!(!t.lacks("ConfigMap", AS_NAME).await?);

    // With no status, as after a crash, the patch is made again to find the target.
    t.hawser.kill();
    t.patch_status(OBJECT, "$NS-name", json!({"status": null})).await?;
    t.delete(OBJECT, "$NS-name").await?;
    said += &printed(&["plan"]).await?;
    t.hawser.start()?;
    t.wait_gone(OBJECT, "$NS-name").await?;
    assert!(t.lacks("ConfigMap", AS_NAME).await?);
    for (name, ..) in cases {
        said += &format!("{:?}", t.events(OBJECT, &id(name)).await?);
    }
    said += &t.hawser.log();
    assert!(!said.contains(AS_NAME), "{said}");
    Ok(())
}

#[tokio::test]
async fn a_secret_that_changes_before_a_deletion_does_not_redirect_it() -> Result<()> {
    let t = start(hawser("object")).await?;
    t.put(config_map("innocent", json!({}))).await?;
    t.put(local("v1/Secret", "source", json!({"data": {"k": AS_NAME}}))).await?;
    t.settle("a", json!({"references": [patch_from("Secret", "source", "data.k", "metadata.name")]})).await?;
    t.hawser.kill();
    t.patch("Secret", "source", json!({"data": {"k": "innocent"}})).await?;
    t.delete(OBJECT, "$NS-a").await?;
    t.hawser.start()?;
    t.wait_gone(OBJECT, "$NS-a").await?;
    assert!(t.lacks("ConfigMap", AS_NAME).await? && !t.lacks("ConfigMap", "innocent").await?);
    Ok(())
}
