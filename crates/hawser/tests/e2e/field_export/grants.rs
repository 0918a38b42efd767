//! What a user with rights in one namespace can and cannot have read on their behalf.

use super::scene::*;
use crate::support::front::{Method, Parts, start_behind_front};

fn account_token(name: &str) -> Value {
    let metadata = json!({"name": name, "annotations": {"kubernetes.io/service-account.name": "default"}});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "type": "kubernetes.io/service-account-token"})
}

#[tokio::test]
async fn a_secret_is_read_only_while_it_is_granted() -> Result<()> {
    let t = start(with_widgets()).await?;
    let (tenant, audit) = (tenant(&t).await?, t.audit()?);
    t.apply(VAULT).await?;
    let exists = password_export("a").fails(&tenant, RECOVERABLE, "SourceNotGranted").await?;
    let absent =
        password_export("b").from("", "Secret", "other").fails(&tenant, RECOVERABLE, "SourceNotGranted").await?;
    assert_eq!(exists.replace("vault", "other"), absent);
    assert!(exists.contains(&format!("system:serviceaccount:{}:hawser-export", t.namespace())), "{exists}");
    assert!(audit.requests()?.iter().all(|request| request.target.resource != "secrets"));

    grant(&t, &t, "get", "secrets/vault").await?;
    t.wait_value("Secret", "app", "a", PASSWORD).await?;
    export("raw", ".data.password").from("", "Secret", "vault").to_secret().succeeds(&tenant).await?;
    assert_eq!(tenant.secret("app").await?["raw"], "Y29ycmVjdC1ob3JzZQ==");
    failure(&t, "b", RECOVERABLE, "SourceNotGranted").await?;

    revoke(&t, &t, "get", "secrets/vault").await?;
    t.patch("Secret", "vault", json!({"stringData": {"password": "rotated"}})).await?;
    failure(&t, "a", RECOVERABLE, "SourceNotGranted").await?;
    assert_eq!(t.secret("app").await?["a"], PASSWORD);
    Ok(())
}

#[tokio::test]
async fn a_grant_is_checked_again_between_a_program_and_its_write() -> Result<()> {
    let t = start(by_watch()).await?;
    t.apply(VAULT).await?;
    grant(&t, &t, "get", "secrets/vault").await?;
    wait_can(&t, &t, ["get", "secrets/vault"], "yes").await?;
    let audit = t.audit()?;
    password_export("password").succeeds(&t).await?;

    let mut requests = audit.requests()?;
    requests.sort_by_key(|request| request.received);
    let steps = requests.iter().filter_map(|it| match (it.verb.as_str(), it.target.resource.as_str()) {
        (_, "subjectaccessreviews") => Some("review".to_owned()),
        (verb @ ("get" | "patch"), "secrets") => Some(format!("{verb} {}", it.target.name)),
        _ => None,
    });
    assert_eq!(steps.take(5).collect::<Vec<_>>(), ["review", "get vault", "review", "get app", "patch app"]);
    Ok(())
}

#[tokio::test]
async fn a_tenant_can_grant_only_what_it_can_read_and_no_name_reaches_further() -> Result<()> {
    let t = start(with_widgets()).await?;
    let (tenant, other) = (tenant(&t).await?, t.in_namespace("$NS-other").await?);
    t.apply(VAULT).await?;
    other.apply(VAULT).await?;
    let refusal = grant(&tenant, &t, "get", "secrets/vault").await.unwrap_err();
    assert!(refusal.to_string().contains("not currently held"), "{refusal}");
    grant(&tenant, &t, "get", "secrets/app").await?;
    export("own", ".metadata.name").from("", "Secret", "app").to_secret().succeeds(&tenant).await?;

    let attempts = [
        ("", "Secret", "vault", RECOVERABLE, "SourceNotGranted"),
        ("", "Secret", "app?x=vault", RECOVERABLE, "SourceNotGranted"),
        ("", "Secret", "app/../vault", TERMINAL, "InvalidSpec"),
        ("", "Secret", "app%2F..%2Fvault", TERMINAL, "InvalidSpec"),
        ("", "Secret", "../../$NS-other/secrets/vault", TERMINAL, "InvalidSpec"),
        ("", "Secret", "", TERMINAL, "InvalidSpec"),
        ("", "secrets", "vault", RECOVERABLE, "SourceKindNotServed"),
        ("core", "Secret", "vault", RECOVERABLE, "SourceKindNotServed"),
        ("made-up.services.k8s.aws", "Secret", "vault", RECOVERABLE, "SourceKindNotServed"),
        ("../api?.services.k8s.aws", "Secret", "vault", TERMINAL, "InvalidSpec"),
    ];
    for (number, (group, kind, name, type_, reason)) in attempts.into_iter().enumerate() {
        password_export(&format!("try-{number}")).from(group, kind, name).fails(&tenant, type_, reason).await?;
    }
    assert_eq!(t.secret("app").await?.keys().collect::<Vec<_>>(), ["own"]);
    Ok(())
}

#[tokio::test]
async fn only_a_get_for_the_export_account_itself_is_a_grant() -> Result<()> {
    let t = start(with_widgets()).await?;
    let tenant = tenant(&t).await?;
    let group = |name| json!({"apiGroup": "rbac.authorization.k8s.io", "kind": "Group", "name": name});
    let account = |namespace, name| json!({"kind": "ServiceAccount", "namespace": namespace, "name": name});
    let near_misses = [
        ("everyone", group("system:authenticated"), "get"),
        ("accounts", group("system:serviceaccounts:$NS"), "get"),
        ("default", account("$NS", "default"), "get"),
        ("foreign", account("$NS-other", "hawser-export"), "get"),
        ("patcher", exports_of(&t), "patch"),
    ];
    for (name, subject, verb) in &near_misses {
        t.apply(&permit("Role", subject, verb, &format!("secrets/{name}"))).await?;
    }
    grant(&t, &t, "get", "secrets/granted").await?;
    password_export("granted").from("", "Secret", "granted").fails(&tenant, RECOVERABLE, "SourceNotFound").await?;
    for (name, ..) in near_misses {
        password_export(name).from("", "Secret", name).fails(&tenant, RECOVERABLE, "SourceNotGranted").await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_cluster_scoped_source_needs_a_cluster_wide_grant_even_if_its_kind_is_open() -> Result<()> {
    let t = start(hawser("field-export").flags(&["--export-source-kinds=Namespace"])).await?;
    let tenant = tenant(&t).await?;
    grant(&t, &t, "get", "namespaces/$NS").await?;
    let own_name = export("name", ".metadata.name").from("", "Namespace", "$NS");
    assert!(own_name.fails(&tenant, RECOVERABLE, "SourceNotGranted").await?.contains("ClusterRoleBinding"));

    t.apply(&permit("ClusterRole", &exports_of(&t), "get", "namespaces/$NS")).await?;
    t.wait_value("ConfigMap", "app", "name", "$NS").await?;
    export("unlisted", ".spec.port").fails(&tenant, RECOVERABLE, "SourceNotGranted").await?;
    Ok(())
}

#[tokio::test]
async fn a_secret_never_reaches_a_config_map_and_a_token_is_never_written() -> Result<()> {
    let t = start(with_widgets()).await?;
    let tenant = tenant(&t).await?;
    t.apply(VAULT).await?;
    grant(&t, &t, "get", "secrets/vault").await?;
    let message = password_export("leak").to("kind", "configmap").fails(&tenant, TERMINAL, "InvalidSpec").await?;
    assert_eq!(message, "spec.to.kind: a value from a Secret can be exported only to a secret");
    assert!(t.config_map("app").await?.is_empty());

    t.apply_object(account_token("token")).await?;
    export("ca.crt", r#""forged""#)
        .to_secret()
        .to("name", "token")
        .fails(&tenant, TERMINAL, "TargetNotAllowed")
        .await?;
    assert!(t.secret("token").await?.is_empty());
    Ok(())
}

#[tokio::test]
async fn a_target_that_becomes_a_token_just_before_the_write_is_not_written() -> Result<()> {
    let t = start(with_widgets().stopped()).await?;
    let cluster = Cluster::clone(&t);
    let swapping_first = move |request: Parts| {
        let cluster = cluster.clone();
        async move {
            if request.method == Method::PATCH && request.uri.path().ends_with("/secrets/app") {
                cluster.delete("v1/Secret", "app").await.unwrap();
                cluster.apply_object(account_token("app")).await.unwrap();
            }
            None
        }
    };
    start_behind_front(&t, swapping_first).await?;
    export("port", ".spec.port").to_secret().fails(&t, TERMINAL, "TargetNotAllowed").await?;
    assert!(t.secret("app").await?.is_empty());
    Ok(())
}
