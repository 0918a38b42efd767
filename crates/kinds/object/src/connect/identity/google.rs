//! Google access tokens. No message here quotes the credentials.

use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use google_cloud_auth::credentials::{
    AccessTokenCredentials, Builder, external_account, impersonated, service_account,
};
use google_cloud_auth::signer::Signer;
use hawser_engine::bounds::read_reply;
use hawser_engine::describe;
use serde::Deserialize;
use serde_json::{Value, json};

use super::grant::Grant;
use crate::connect::kubeconfig::Trust;

const SCOPES: [&str; 2] =
    ["https://www.googleapis.com/auth/cloud-platform", "https://www.googleapis.com/auth/userinfo.email"];
/// The endpoint in today's key files, and the one in older files.
const TOKEN_ENDPOINTS: [&str; 2] =
    ["https://oauth2.googleapis.com/token", "https://accounts.google.com/o/oauth2/token"];
const EXCHANGE_TIMEOUT: Duration = Duration::from_secs(20);
const ASSERTION_SECONDS: i64 = 600;

pub enum Issuer {
    Fixed(String),
    /// hawser itself asks the token server at that endpoint, and keeps the latest grant.
    Exchanged {
        key: Key,
        endpoint: String,
        latest: Option<Grant>,
    },
    Library(AccessTokenCredentials),
}

pub enum Key {
    /// The library would make a self-signed JWT of this, where a cluster expects an OAuth access token.
    ServiceAccount(Signer),
    /// The library would read the token server's reply with no bound.
    User(Login),
}

/// What `gcloud auth application-default login` stores.
#[derive(Deserialize)]
pub struct Login {
    client_id: String,
    client_secret: String,
    refresh_token: String,
}

impl Issuer {
    pub fn ambient() -> Result<Self, String> {
        let credentials = Builder::default().with_scopes(SCOPES).build_access_token_credentials();
        credentials.map(Self::Library).map_err(|_| "hawser's own Google credentials cannot be loaded".to_owned())
    }

    pub fn of(text: &str, trust: Trust) -> Result<Self, String> {
        let text = text.trim();
        if text.is_empty() {
            return Err("the identity is empty".to_owned());
        }
        if !text.starts_with('{') {
            return Ok(Self::Fixed(text.into()));
        }
        let key: Value = serde_json::from_str(text).map_err(|_| "the identity is not valid JSON")?;
        let endpoint = key["token_uri"].as_str().unwrap_or(TOKEN_ENDPOINTS[0]).to_owned();
        if !TOKEN_ENDPOINTS.contains(&endpoint.as_str()) {
            trust.allow("the identity names its own token_uri")?;
        }
        let federated = || trust.allow("the identity is federated, so it names files, commands or endpoints");
        let library = match key["type"].as_str() {
            Some("service_account") => {
                let signer = service_account::Builder::new(key).build_signer().map_err(incomplete)?;
                return Ok(Self::Exchanged { key: Key::ServiceAccount(signer), endpoint, latest: None });
            }
            Some("authorized_user") => {
                let login = Login::deserialize(&key).map_err(incomplete)?;
                return Ok(Self::Exchanged { key: Key::User(login), endpoint, latest: None });
            }
            Some("external_account") => {
                federated()?;
                external_account::Builder::new(key).with_scopes(SCOPES).build_access_token_credentials()
            }
            Some("impersonated_service_account") => {
                federated()?;
                impersonated::Builder::new(key).with_scopes(SCOPES).build_access_token_credentials()
            }
            _ => return Err("the identity is not a type of Google credentials that hawser supports".to_owned()),
        };
        library.map(Self::Library).map_err(incomplete)
    }

    pub async fn token(&mut self) -> Result<String, String> {
        match self {
            Self::Fixed(token) => Ok(token.clone()),
            Self::Library(credentials) => {
                credentials.access_token().await.map(|it| it.token).map_err(|error| describe(&error))
            }
            Self::Exchanged { latest: Some(grant), .. } if grant.will_last() => Ok(grant.access_token.clone()),
            Self::Exchanged { key, endpoint, latest } => {
                let grant = latest.insert(exchange(key, endpoint).await?);
                Ok(grant.access_token.clone())
            }
        }
    }
}

fn incomplete<E>(_: E) -> String {
    "the identity lacks a field that its type needs".to_owned()
}

async fn assertion(signer: &Signer, endpoint: &str) -> Option<String> {
    let now = jiff::Timestamp::now().as_second();
    let claims = json!({
        "iss": signer.client_email().await.ok()?,
        "scope": SCOPES.join(" "),
        "aud": endpoint,
        "iat": now,
        "exp": now + ASSERTION_SECONDS,
    });
    let parts = [json!({"alg": "RS256", "typ": "JWT"}), claims];
    let unsigned = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    let signature = signer.sign(&unsigned).await.ok()?;
    Some(format!("{unsigned}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature)))
}

async fn exchange(key: &Key, endpoint: &str) -> Result<Grant, String> {
    let form = match key {
        Key::ServiceAccount(signer) => vec![
            ("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer".to_owned()),
            ("assertion", assertion(signer, endpoint).await.ok_or("the identity's private key cannot sign")?),
        ],
        Key::User(login) => vec![
            ("grant_type", "refresh_token".to_owned()),
            ("client_id", login.client_id.clone()),
            ("client_secret", login.client_secret.clone()),
            ("refresh_token", login.refresh_token.clone()),
        ],
    };
    let failed = |error: reqwest::Error| describe(&error.without_url());
    let client = reqwest::Client::builder().timeout(EXCHANGE_TIMEOUT).build().map_err(failed)?;
    let request = client.post(endpoint).form(&form);
    let response = request.send().await.and_then(reqwest::Response::error_for_status).map_err(failed)?;
    let body = read_reply(reqwest::Body::from(response)).await.map_err(|error| describe(&error))?;
    Grant::parse(&body)
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn a_service_accounts_token_is_reused_until_it_is_about_to_expire() {
        let token_with = async |expires_in: u64| {
            let key = json!({"client_email": "a", "private_key_id": "b", "private_key": "c", "project_id": "d"});
            let signer = service_account::Builder::new(key).build_signer().unwrap();
            let reply = json!({"access_token": "held", "expires_in": expires_in});
            let latest = Some(Grant::parse(reply.to_string().as_bytes()).unwrap());
            Issuer::Exchanged { key: Key::ServiceAccount(signer), endpoint: String::new(), latest }.token().await
        };
        assert_eq!(token_with(3600).await.unwrap(), "held");
        assert_eq!(token_with(60).await.unwrap_err(), "the identity's private key cannot sign");
    }

    #[tokio::test]
    async fn an_endless_reply_of_the_token_server_ends_at_the_bound() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(async move {
            let (mut client, _) = listener.accept().await.unwrap();
            client.read_u8().await.unwrap();
            client.write_all(b"HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n").await.unwrap();
            let spaces = vec![b' '; 1 << 16];
            while client.write_all(&spaces).await.is_ok() {}
        });
        let login = json!({
            "type": "authorized_user", "client_id": "i", "client_secret": "s", "refresh_token": "r", "token_uri": endpoint,
        });
        let problem = Issuer::of(&login.to_string(), Trust::Plugins).unwrap().token().await.unwrap_err();
        assert_eq!(problem, "the reply is larger than hawser's limit of 16 MiB");
    }

    #[test]
    fn credentials_that_reach_beyond_themselves_or_are_broken_are_refused_unquoted() {
        for (text, expected) in [
            (r#"{"type": "service_account", "token_uri": "http://127.0.0.1:1/hunter2"}"#, "token_uri"),
            (r#"{"type": "external_account", "credential_source": {"file": "hunter2"}}"#, "federated"),
            (r#"{"type": "impersonated_service_account"}"#, "federated"),
            (r#"{"type": "service_account", "private_key": ["hunter2"]}"#, "lacks a field"),
            (r#"{"type": "hunter2"}"#, "not a type"),
            (r#"{"private_key": "hunter2"#, "not valid JSON"),
            ("\n", "empty"),
        ] {
            let problem = Issuer::of(text, Trust::Administrator).err().unwrap();
            assert!(problem.contains(expected) && !problem.contains("hunter2"), "{problem}");
        }
    }
}
