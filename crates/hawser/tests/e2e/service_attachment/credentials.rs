use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::routing::{get, post};
use axum::{Json, Router};
use tokio::net::TcpListener;

use super::scene::*;

const VARIABLE: &str = "GOOGLE_APPLICATION_CREDENTIALS";
const TOKEN: &str = "a-token-that-must-stay-secret";

#[tokio::test]
async fn a_bad_credentials_file_is_reported_without_its_contents_and_read_again() -> Result<()> {
    let t = Scene::of(setup().stopped()).await?;
    let files = t.hawser.scratch();
    t.hawser.set_env(VARIABLE, files.path().join("key.json"));
    t.hawser.start()?;
    t.declare("a", json!({})).await?;
    t.wait_told("a", "UpdateFailed", "Google credentials: could not find or open the credentials file").await?;

    let key: Value = serde_json::from_str(&t.google().service_account_key())?;
    let mut flattened = key.clone();
    flattened["private_key"] = json!(key["private_key"].as_str().unwrap().replace('\n', ""));
    let misplaced = json!({"type": "external_account", "credential_source": key["private_key"]});
    let cases =
        [(flattened, "the private key is not valid PEM"), (misplaced, "the file is not a valid credentials file")];
    for (attempt, (contents, problem)) in cases.into_iter().enumerate() {
        files.write("key.json", contents.to_string())?;
        t.patch(KIND, "a", json!({"metadata": {"labels": {"attempt": attempt.to_string()}}})).await?;
        let failed = t.wait_told("a", "UpdateFailed", problem).await?;
        assert_eq!(condition(&failed, "Ready").message, format!("Update call failed: Google credentials: {problem}"));
    }
    files.write("key.json", key.to_string())?;
    t.change("a", json!({"description": "at last"})).await?;
    assert!(!t.hawser.log().contains("PRIVATE KEY"));
    Ok(())
}

/// Hands out a token that the simulator does not accept, as a metadata server and as an OAuth server.
async fn token_server() -> Result<(String, Arc<AtomicUsize>)> {
    let issued = Arc::new(AtomicUsize::new(0));
    let counter = issued.clone();
    let issue = move || async move {
        counter.fetch_add(1, Ordering::Relaxed);
        let token = json!({"access_token": TOKEN, "token_type": "Bearer", "expires_in": 3600});
        ([("Metadata-Flavor", "Google")], Json(token))
    };
    let router = Router::new()
        .route("/computeMetadata/v1/instance/service-accounts/default/token", get(issue.clone()))
        .route("/token", post(issue));
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?.to_string();
    tokio::spawn(axum::serve(listener, router).into_future());
    Ok((address, issued))
}

#[tokio::test]
async fn with_no_variable_gclouds_file_is_used_or_else_the_metadata_server_but_only_when_needed() -> Result<()> {
    let t = Scene::of(setup().stopped()).await?;
    let ((metadata, from_metadata), (oauth, from_oauth)) = (token_server().await?, token_server().await?);
    let home = tempfile::tempdir()?;
    t.hawser.unset_env(VARIABLE);
    t.hawser.set_env("HOME", home.path());
    t.hawser.set_env("GCE_METADATA_HOST", metadata);
    t.hawser.start()?;
    t.declare("invalid", spec(json!({"location": ""}))).await?;
    t.wait_told("invalid", "UpdateFailed", "spec.location").await?;
    assert_eq!(from_metadata.load(Ordering::Relaxed), 0);

    t.declare("a", json!({})).await?;
    t.wait_told("a", "UpdateFailed", "Request had invalid authentication credentials.").await?;
    assert_ne!(from_metadata.load(Ordering::Relaxed), 0);

    let user = json!({
        "type": "authorized_user", "client_id": "id", "client_secret": "secret", "refresh_token": "refresh",
        "token_uri": format!("http://{oauth}/token"),
    });
    let gcloud = home.path().join(".config/gcloud");
    std::fs::create_dir_all(&gcloud)?;
    std::fs::write(gcloud.join("application_default_credentials.json"), user.to_string())?;
    eventually("the file is used", async || Ok(from_oauth.load(Ordering::Relaxed) > 0)).await?;
    assert!(!t.hawser.log().contains(TOKEN));
    Ok(())
}

#[tokio::test]
async fn an_endpoint_that_is_no_url_is_refused_at_start() -> Result<()> {
    let t = Scene::of(setup().stopped()).await?;
    let refused = t.hawser.run(&["run", "--gcp-endpoint", "localhost:1"], "").await?;
    assert!(refused.stderr.contains("'--gcp-endpoint <URL>': expected an http or https URL"), "{}", refused.stderr);
    Ok(())
}
