//! What a user with rights in one namespace can and cannot have written in another.

use super::scene::*;

const NOT_ALLOWED: &str = "CrossNamespaceNotAllowed";
const ADVISORY: &str = "ACK.Advisory";

/// The test, a tenant of its namespace, and another namespace with the same targets.
async fn two_namespaces(setup: Setup) -> Result<(Test, Cluster, Cluster)> {
    let t = start(setup).await?;
    let (tenant, other) = (tenant(&t).await?, t.in_namespace("$NS-other").await?);
    other.apply(TARGETS).await?;
    Ok((t, tenant, other))
}

#[tokio::test]
async fn another_namespace_is_written_only_while_it_consents() -> Result<()> {
    let (t, tenant, other) = two_namespaces(with_widgets()).await?;
    let (audit, abroad) = (t.audit()?, export("port", ".spec.port").to("namespace", "$NS-other"));
    grant(&tenant, &t, "patch", "configmaps/app").await?;
    assert!(grant(&tenant, &t, "patch", "secrets/app").await.is_err());
    let message = abroad.fails(&tenant, TERMINAL, NOT_ALLOWED).await?;
    let acks_words = "cross-namespace resource reference is not allowed. Set --enable-cross-namespace=true to allow it";
    assert!(message.starts_with(acks_words), "{message}");
    assert!(audit.requests()?.iter().all(|request| request.target.resource != "configmaps"));

    grant(&other, &t, "patch", "configmaps/app").await?;
    assert_eq!(condition_types(&t.wait_ready(EXPORT, "port").await?), [SYNCED]);
    let elsewhere = |name| export(name, ".spec.port").to("namespace", "$NS-other");
    elsewhere("kind").to_secret().fails(&tenant, TERMINAL, NOT_ALLOWED).await?;
    elsewhere("name").to("name", "more").fails(&tenant, TERMINAL, NOT_ALLOWED).await?;
    export("climb", "1").to("name", "../../$NS-other/secrets/app").fails(&tenant, TERMINAL, "InvalidSpec").await?;
    export("hop", "1").to("namespace", "$NS/../$NS-other").fails(&tenant, TERMINAL, "InvalidSpec").await?;

    revoke(&other, &t, "patch", "configmaps/app").await?;
    t.patch("Widget", "db", json!({"spec": {"port": 1}})).await?;
    failure(&t, "port", TERMINAL, NOT_ALLOWED).await?;
    assert_eq!(other.get("ConfigMap", "app").await?["data"], json!({"port": "5432"}));
    assert!(other.secret("app").await?.is_empty());
    Ok(())
}

#[tokio::test]
async fn the_flag_waives_consent_with_an_advisory_but_not_for_a_granted_source() -> Result<()> {
    let (t, tenant, other) = two_namespaces(with_widgets().flags(&["--enable-cross-namespace"])).await?;
    let exported = export("port", ".spec.port").to("namespace", "$NS-other").succeeds(&tenant).await?;
    let advisory = condition(&exported, ADVISORY);
    assert_eq!((&*advisory.status, &*advisory.reason), ("True", "CrossNamespaceOptInRequired"));
    assert_eq!(other.config_map("app").await?["port"], "5432");
    assert_eq!(condition_types(&export("port", ".spec.port").succeeds(&tenant).await?), [SYNCED]);

    t.apply(VAULT).await?;
    grant(&t, &t, "get", "secrets/vault").await?;
    let message = password_export("pw").to("namespace", "$NS-other").fails(&tenant, TERMINAL, NOT_ALLOWED).await?;
    assert!(!message.contains("--enable-cross-namespace"), "{message}");
    assert!(other.secret("app").await?.is_empty());
    grant(&other, &t, "patch", "secrets/app").await?;
    other.wait_value("Secret", "app", "pw", PASSWORD).await?;
    Ok(())
}

#[tokio::test]
async fn an_older_export_from_outside_holds_a_key_only_with_consent() -> Result<()> {
    let (t, tenant, other) = two_namespaces(with_widgets().all_namespaces()).await?;
    export("port", ".spec.port").to("namespace", "$NS-other").fails(&tenant, TERMINAL, NOT_ALLOWED).await?;
    other.apply(&widget("db", json!({"port": 80}))).await?;
    export("port", ".spec.port").succeeds(&other).await?;
    assert_eq!(other.config_map("app").await?["port"], "80");

    grant(&other, &t, "patch", "configmaps/app").await?;
    failure(&other, "port", RECOVERABLE, "KeyConflict").await?;
    other.wait_value("ConfigMap", "app", "port", "5432").await?;
    revoke(&other, &t, "patch", "configmaps/app").await?;
    other.wait_value("ConfigMap", "app", "port", "80").await?;
    Ok(())
}
