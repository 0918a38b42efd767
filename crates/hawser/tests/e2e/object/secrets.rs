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
