//! What every Kubernetes client does about a failing server and about its credentials.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;

use super::scene::*;

#[tokio::test]
async fn a_group_that_answers_503_is_named_at_home_and_in_another_cluster() -> Result<()> {
    let t = start(hawser("object").stopped()).await?;
    let failing_group = |request: Parts| async move {
        request.uri.path().starts_with("/apis/down.example.com").then_some(StatusCode::SERVICE_UNAVAILABLE)
    };
    start_behind_front(&t, failing_group).await?;
    add_config(&t, "remote", &front(&t, failing_group).await?, Value::Null).await?;
    for (name, config) in [("home", json!({})), ("remote", through("remote"))] {
        let spec = merged(keeping(local("down.example.com/v1/Gauge", name, json!({}))), config);
        t.refused(name, spec, "answered 503 for /apis/down.example.com/v1").await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_write_that_is_throttled_once_is_repeated_within_the_pass() -> Result<()> {
    let t = start(hawser("object")).await?;
    let was_throttled = Arc::new(AtomicBool::new(false));
    let throttled = was_throttled.clone();
    let throttle_once = move |request: Parts| {
        let is_first_write = request.method == Method::PATCH && !throttled.swap(true, Ordering::SeqCst);
        std::future::ready(is_first_write.then_some(StatusCode::TOO_MANY_REQUESTS))
    };
    add_config(&t, "busy", &front(&t, throttle_once).await?, Value::Null).await?;
    t.settle("a", through("busy")).await?;
    t.wait_event(OBJECT, "$NS-a", "CreatedExternalResource").await?;
    assert!(was_throttled.load(Ordering::SeqCst));
    let events = format!("{:?}", t.events(OBJECT, "$NS-a").await?);
    assert!(!events.contains("CannotCreateExternalResource"), "{events}");
    Ok(())
}

#[tokio::test]
async fn a_plugin_is_run_again_once_its_token_is_refused() -> Result<()> {
    let t = start(hawser("object").flags(&["--allow-credential-plugins"])).await?;
    let accepted = Arc::new(Mutex::new(String::new()));
    let expected = accepted.clone();
    let authenticate = move |request: Parts| {
        let wanted = expected.lock().clone();
        let is_known = request.headers.get("authorization").is_some_and(|sent| sent.as_bytes() == wanted.as_bytes());
        std::future::ready((!is_known).then_some(StatusCode::UNAUTHORIZED))
    };
    let version = "client.authentication.k8s.io/v1";
    let issue = |token: &str| {
        *accepted.lock() = format!("Bearer {token}");
        let reply = json!({"apiVersion": version, "kind": "ExecCredential", "status": {"token": token}});
        t.hawser.scratch().write("credential.json", reply.to_string())
    };
    let exec =
        json!({"apiVersion": version, "command": "/bin/cat", "args": [issue("first")?], "interactiveMode": "Never"});
    let mut kubeconfig: Value = serde_json::from_str(&front(&t, authenticate).await?)?;
    kubeconfig["users"][0]["user"] = json!({"exec": exec});
    add_config(&t, "plugin", &kubeconfig.to_string(), Value::Null).await?;
    t.settle("a", through("plugin")).await?;

    issue("second")?;
    t.settle("b", through("plugin")).await.map(drop)
}

/// The server speaks plain HTTP, so this shows that the certificate is loaded, and no handshake.
#[tokio::test]
async fn a_kubeconfig_with_a_version_1_certificate_is_loaded() -> Result<()> {
    const VERSION_3: [u8; 5] = [0xa0, 3, 2, 1, 2];
    let key = rcgen::KeyPair::generate()?;
    let mut der = rcgen::CertificateParams::default().self_signed(&key)?.der().to_vec();
    let version_at = der.windows(VERSION_3.len()).position(|bytes| bytes == VERSION_3).unwrap();
    der[version_at + VERSION_3.len() - 1] = 0;
    let pem = format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", BASE64_STANDARD.encode(der));

    let t = start(hawser("object")).await?;
    let mut kubeconfig: Value = serde_json::from_str(&front(&t, |_| async { None }).await?)?;
    kubeconfig["users"][0]["user"] = json!({
        "client-certificate-data": BASE64_STANDARD.encode(pem),
        "client-key-data": BASE64_STANDARD.encode(key.serialize_pem()),
    });
    add_config(&t, "old", &kubeconfig.to_string(), Value::Null).await?;
    t.settle("a", through("old")).await.map(drop)
}
