//! Cloud identities, with dummy keys and a token endpoint on loopback.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::http::HeaderMap;
use axum::{Json, Router};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use parking_lot::Mutex;
use tokio::net::TcpListener;

use super::scene::*;

/// Gives out one access token, and notes the authorization and the body of what it is sent.
struct Recorder {
    url: String,
    received: Arc<Mutex<Vec<(String, String)>>>,
}

impl Recorder {
    async fn start(status: StatusCode, token: &str) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let recorder = Self { url: format!("http://{}", listener.local_addr()?), received: Arc::default() };
        let (received, reply) =
            (recorder.received.clone(), json!({"access_token": token, "token_type": "Bearer", "expires_in": 3600}));
        let answer = move |headers: HeaderMap, body: String| {
            let authorization = headers.get("authorization").map(|it| it.to_str().unwrap().to_owned());
            received.lock().push((authorization.unwrap_or_default(), body));
            std::future::ready((status, Json(reply.clone())))
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        Ok(recorder)
    }
}

fn identity(type_: &str, source: Value) -> Value {
    merged(source, json!({"type": type_}))
}

fn decoded(text: &str) -> Result<String> {
    Ok(String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(text)?)?)
}

fn parameters(query: &str) -> Result<HashMap<String, String>> {
    Ok(reqwest::Url::parse(&format!("form:?{query}"))?.query_pairs().into_owned().collect())
}

#[tokio::test]
async fn a_google_identity_turns_into_a_token_that_the_cluster_accepts() -> Result<()> {
    let t = hawser("object").google(Default::default()).stopped().start().await?;
    let admin: Value = serde_json::from_str(t.plane.admin().kubeconfig())?;
    let token = admin["users"][0]["user"]["token"].as_str().unwrap();
    let endpoint = Recorder::start(StatusCode::OK, token).await?;
    let key = merged(serde_json::from_str(&t.google().service_account_key())?, json!({"token_uri": endpoint.url}));
    let user = json!({"type": "authorized_user", "client_id": "i", "client_secret": "s", "refresh_token": "r", "token_uri": endpoint.url});
    t.hawser.set_env("GOOGLE_APPLICATION_CREDENTIALS", t.hawser.scratch().write("ambient.json", user.to_string())?);
    t.hawser.start()?;

    let anonymous = kubeconfig(&t.plane, t.plane.url(), json!({"exec": {"command": "never-run"}}));
    let google = |source| identity("GoogleApplicationCredentials", source);
    for (name, text) in [("token", format!("{token}\n")), ("key", key.to_string()), ("user", user.to_string())] {
        t.put(secret(&format!("{name}-identity"), json!({"value": text}))).await?;
        add_config(&t, name, &anonymous, google(from_secret(&format!("{name}-identity")))).await?;
    }
    t.settle("token", through("token")).await?;
    t.refused("key", through("key"), "the identity names its own token_uri").await?;
    assert!(endpoint.received.lock().is_empty());

    t.hawser.set_flags(&["--allow-credential-plugins"]);
    t.hawser.restart()?;
    t.wait_ready(OBJECT, "$NS-key").await?;
    let exchanges = endpoint.received.lock().clone();
    let [(_, form)] = &exchanges[..] else { panic!("one token serves every request: {exchanges:?}") };
    let form = parameters(form)?;
    let claims: Value = serde_json::from_str(&decoded(form["assertion"].split('.').nth(1).unwrap())?)?;
    assert_eq!(form["grant_type"], "urn:ietf:params:oauth:grant-type:jwt-bearer");
    assert_eq!((&claims["iss"], &claims["aud"]), (&key["client_email"], &key["token_uri"]));
    let scopes = "https://www.googleapis.com/auth/cloud-platform https://www.googleapis.com/auth/userinfo.email";
    assert_eq!(claims["scope"], scopes);

    t.settle("user", through("user")).await?;
    add_config(&t, "ambient", &anonymous, google(json!({"source": "InjectedIdentity"}))).await?;
    t.settle("ambient", through("ambient")).await.map(drop)
}

#[tokio::test]
async fn google_credentials_recover_from_one_refusal_by_the_token_server() -> Result<()> {
    let t = start(hawser("object").stopped()).await?;
    let requests = Arc::new(AtomicUsize::new(0));
    // The first token runs out at once, and its renewal is refused.
    let refuse_once = move || {
        let (status, lifetime) = match requests.fetch_add(1, Ordering::SeqCst) {
            0 => (StatusCode::OK, 5),
            1 => (StatusCode::FORBIDDEN, 0),
            _ => (StatusCode::OK, 3600),
        };
        std::future::ready((status, Json(json!({"access_token": "t", "token_type": "Bearer", "expires_in": lifetime}))))
    };
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let endpoint = format!("http://{}", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, Router::new().fallback(refuse_once)).into_future());

    let user = json!({"type": "authorized_user", "client_id": "i", "client_secret": "s", "refresh_token": "r", "token_uri": endpoint});
    t.hawser.set_env("GOOGLE_APPLICATION_CREDENTIALS", t.hawser.scratch().write("ambient.json", user.to_string())?);
    t.hawser.start()?;
    let google = identity("GoogleApplicationCredentials", json!({"source": "InjectedIdentity"}));
    add_config(&t, "gke", &front(&t, |_| async { None }).await?, google).await?;
    t.settle("a", through("gke")).await?;

    // hawser uses a token for a minute, and the first Object's watch keeps the client alive meanwhile.
    tokio::time::sleep(Duration::from_secs(61)).await;
    t.settle("b", through("gke")).await.map(drop)
}

#[tokio::test]
async fn azure_identities_open_a_cluster_and_a_tenant_gets_only_its_own() -> Result<()> {
    let t = start(hawser("object").stopped()).await?;
    let admin: Value = serde_json::from_str(t.plane.admin().kubeconfig())?;
    let entra = Recorder::start(StatusCode::OK, admin["users"][0]["user"]["token"].as_str().unwrap()).await?;
    t.hawser.set_env("AZURE_AUTHORITY_HOST", &entra.url);
    t.hawser.set_env("AZURE_FEDERATED_TOKEN_FILE", t.hawser.scratch().write("pod-token", "of-the-pod")?);
    t.hawser.start()?;
    let exec = json!({"exec": {"command": "never-run", "args": ["get-token", "--server-id", "from-kubeconfig"]}});
    let application = json!({"clientId": "app", "tenantId": "shop", "clientSecret": "hunter2", "serverId": "aks"});
    t.put(secret("application", json!({"value": application.to_string()}))).await?;
    let workload = identity("AzureWorkloadIdentityCredentials", from_secret("application"));
    let principal = identity("AzureServicePrincipalCredentials", from_secret("application"));
    add_config(&t, "aks", &kubeconfig(&t.plane, t.plane.url(), exec), workload.clone()).await?;
    t.settle("a", through("aks")).await?;

    let of_tenant = |identity: Value| {
        let spec = json!({"credentials": from_secret("aks"), "identity": identity});
        local("kubernetes.m.crossplane.io/v1alpha1/ProviderConfig", "aks", json!({"spec": spec}))
    };
    let spec = with_manifest("b", json!({"providerConfigRef": {"kind": "ProviderConfig", "name": "aks"}}));
    t.put(of_tenant(workload)).await?;
    t.put(local(NAMESPACED_OBJECT, "b", json!({"spec": spec}))).await?;
    t.wait_message(NAMESPACED_OBJECT, "b", "Synced", "may not use hawser's own cloud identity").await?;
    t.put(of_tenant(principal)).await?;
    t.wait_ready(NAMESPACED_OBJECT, "b").await?;

    let exchanges = entra.received.lock().clone();
    let [(_, of_workload), (_, of_principal)] = &exchanges[..] else { panic!("one token for each: {exchanges:?}") };
    let (of_workload, of_principal) = (parameters(of_workload)?, parameters(of_principal)?);
    assert_eq!([&of_workload["client_assertion"], &of_workload["scope"]], ["of-the-pod", "aks/.default"]);
    assert_eq!([&of_principal["client_secret"], &of_principal["scope"]], ["hunter2", "from-kubeconfig/.default"]);
    Ok(())
}

/// Whether a request bears what EKS asks for: a request for the caller's identity, presigned with hawser's key.
fn bears_eks_token(request: &Parts) -> Option<bool> {
    let token = request.headers.get("authorization")?.to_str().ok()?.strip_prefix("Bearer k8s-aws-v1.")?;
    let query = parameters(decoded(token).ok()?.strip_prefix("https://sts.us-east-1.amazonaws.com/?")?).ok()?;
    let fields = ["Action", "X-Amz-Expires", "X-Amz-SignedHeaders"].map(|name| query[name].as_str());
    Some(
        fields == ["GetCallerIdentity", "900", "host;x-k8s-aws-id"]
            && query["X-Amz-Credential"].starts_with("sandbox/"),
    )
}

#[tokio::test]
async fn an_aws_identity_opens_a_cluster_that_takes_only_eks_tokens() -> Result<()> {
    let t = start(hawser("object")).await?;
    let authenticate =
        |request: Parts| async move { (bears_eks_token(&request) != Some(true)).then_some(StatusCode::UNAUTHORIZED) };
    let eks = front(&t, authenticate).await?;
    add_config(&t, "eks", &eks, Value::Null).await?;
    t.refused("a", through("eks"), "observe failed: the server answered with HTTP status 401").await?;

    add_config(&t, "eks", &eks, identity("AWSWebIdentityCredentials", json!({"source": "InjectedIdentity"}))).await?;
    t.wait_ready(OBJECT, "$NS-a").await?;
    t.remove("a").await?;
    assert!(t.lacks("ConfigMap", "a").await?);
    Ok(())
}

#[tokio::test]
async fn an_unsupported_identity_sends_nothing_and_a_strangers_answer_is_not_quoted() -> Result<()> {
    let t = start(hawser("object")).await?;
    let cluster = Recorder::start(StatusCode::UNAUTHORIZED, "not to be quoted").await?;
    let kubeconfig = kubeconfig(&t.plane, &cluster.url, Value::Null);
    add_config(&t, "upbound", &kubeconfig, identity("UpboundTokens", from_secret("upbound"))).await?;
    let unsupported = r#"spec.identity.type: hawser does not support "UpboundTokens""#;
    t.refused("upbound", through("upbound"), &format!("connect failed: ProviderConfig $NS-upbound: {unsupported}"))
        .await?;
    assert!(cluster.received.lock().is_empty());

    add_config(&t, "bare", &kubeconfig, Value::Null).await?;
    let refused = t.refused("bare", through("bare"), "observe failed").await?;
    assert_eq!(
        condition(&refused, "Synced").message,
        "observe failed: the server refused the request, and not as an API server does"
    );
    assert!(
        cluster.received.lock().iter().all(|(authorization, _)| authorization.is_empty()),
        "hawser sent its own token"
    );
    Ok(())
}
