use std::time::Duration;

use http_auth::{PasswordClient, PasswordParams};
use reqwest::Response;
use simulated_atlas::{Atlas, Options};

use crate::support::*;

const TARGET: &str = "/api/atlas/v2/groups?pageNum=1";

async fn get(atlas: &Atlas, authorization: &str) -> Response {
    let request = http().get(atlas.url() + TARGET).header("accept", "application/vnd.atlas.2023-01-01+json");
    request.header("authorization", authorization).send().await.unwrap()
}

fn challenge(response: &Response) -> &str {
    assert_eq!(response.status(), 401);
    response.headers()["www-authenticate"].to_str().unwrap()
}

async fn challenged(options: Options) -> (Atlas, PasswordClient) {
    let atlas = Atlas::start(options).await.unwrap();
    let client = PasswordClient::try_from(challenge(&get(&atlas, "").await)).unwrap();
    (atlas, client)
}

fn sign(client: &mut PasswordClient, atlas: &Atlas, password: &str, uri: &str) -> String {
    let username = &atlas.api_key().public_key;
    client.respond(&PasswordParams { username, password, uri, method: "GET", body: None }).unwrap()
}

#[tokio::test]
async fn a_nonce_serves_many_requests_but_each_count_only_one() {
    let (atlas, mut client) = challenged(Options::default()).await;
    let signatures = [(); 3].map(|()| sign(&mut client, &atlas, &atlas.api_key().private_key, TARGET));
    for signature in &signatures {
        assert_eq!(get(&atlas, signature).await.status(), 200);
    }
    assert!(challenge(&get(&atlas, &signatures[1]).await).ends_with("stale=false"));
    let admitted: Vec<_> = atlas.requests().iter().map(|request| request.authenticated).collect();
    assert_eq!(admitted, [false, true, true, true, false]);
}

#[tokio::test]
async fn a_digest_needs_the_private_key_and_covers_the_query() {
    let (atlas, mut client) = challenged(Options::default()).await;
    for (password, uri) in [("mistyped", TARGET), (&atlas.api_key().private_key, "/api/atlas/v2/groups")] {
        let response = get(&atlas, &sign(&mut client, &atlas, password, uri)).await;
        assert!(challenge(&response).starts_with(r#"Digest realm="MMS Public API", domain="""#));
    }
}

#[tokio::test]
async fn an_old_nonce_is_stale() {
    for nonce_lifetime in [Duration::ZERO, Duration::MAX] {
        let (atlas, mut client) = challenged(Options { nonce_lifetime, ..Options::default() }).await;
        if !nonce_lifetime.is_zero() {
            atlas.expire_nonces();
        }
        let response = get(&atlas, &sign(&mut client, &atlas, &atlas.api_key().private_key, TARGET)).await;
        assert!(challenge(&response).ends_with("stale=true"));
    }
}

#[tokio::test]
async fn a_token_needs_the_secret_and_can_be_revoked() {
    let t = Session::start().await;
    assert_eq!(ask_for_token(&t.atlas, "mistyped").await.status, 401);
    assert_eq!(ask_for_token(&t.atlas, &t.atlas.service_account().client_secret).await.ok()["expires_in"], 3600);
    t.get("clusters").await.ok();
    t.atlas.revoke_tokens();
    t.get("clusters").await.refused(401, "UNEXPECTED_ERROR");
    assert_eq!(t.atlas.writes(), []);
}

#[tokio::test]
async fn a_token_expires() {
    let t = Session::with(Options { token_lifetime: Duration::ZERO, ..Options::default() }).await;
    assert_eq!(t.get("clusters").await.status, 401);
}
