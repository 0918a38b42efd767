//! The one service account, and the check of the tokens that clients sign with its key.

use std::sync::LazyLock;

use anyhow::{Context, anyhow};
use aws_lc_rs::{
    encoding::AsDer,
    rsa::{KeyPair, KeySize},
    signature::{KeyPair as _, RSA_PKCS1_2048_8192_SHA256, UnparsedPublicKey},
};
use axum::http::{HeaderMap, StatusCode, header::AUTHORIZATION};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::Timestamp;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::json;

use crate::error::ApiError;

pub const ACCOUNT: &str = "hawser@sandbox.iam.gserviceaccount.com";
const KEY_ID: &str = "0000000000000000000000000000000000000001";
const AUDIENCE: &str = "https://compute.googleapis.com/";
const SCOPE_PREFIX: &str = "https://www.googleapis.com/auth/";
/// An hour, and some room for clocks that disagree.
const LONGEST_LIFETIME_SECONDS: i64 = 3900;

pub struct Key {
    private_pem: String,
    public: UnparsedPublicKey<Vec<u8>>,
}

#[derive(Deserialize)]
struct Header {
    alg: String,
    kid: String,
}

#[derive(Deserialize)]
struct Claims {
    iss: String,
    sub: String,
    iat: i64,
    exp: i64,
    scope: Option<String>,
    aud: Option<String>,
}

impl Key {
    /// Generating an RSA key is slow, so all simulators of a process share one.
    pub fn shared() -> anyhow::Result<&'static Self> {
        static KEY: LazyLock<anyhow::Result<Key>> = LazyLock::new(Key::generate);
        KEY.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    fn generate() -> anyhow::Result<Self> {
        let pair = KeyPair::generate(KeySize::Rsa2048).context("cannot generate a service-account key")?;
        let encoded = BASE64_STANDARD.encode(pair.as_der()?.as_ref());
        let lines: Vec<_> = encoded.as_bytes().chunks(64).map(String::from_utf8_lossy).collect();
        Ok(Self {
            private_pem: format!("-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----\n", lines.join("\n")),
            public: UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, pair.public_key().as_ref().to_vec()),
        })
    }

    pub fn file(&self, server: &str) -> String {
        let file = json!({
            "type": "service_account",
            "project_id": "sandbox",
            "private_key_id": KEY_ID,
            "private_key": self.private_pem,
            "client_email": ACCOUNT,
            "token_uri": format!("{server}/token"),
            "universe_domain": "googleapis.com",
        });
        format!("{file:#}")
    }

    pub fn authenticate(&self, headers: &HeaderMap, is_write: bool) -> Result<(), ApiError> {
        let refuse = |reason, message| ApiError::new(StatusCode::UNAUTHORIZED, reason, message);
        let missing = || refuse("required", "Request is missing required authentication credential.");
        let token = headers.get(AUTHORIZATION).ok_or_else(missing)?.to_str().unwrap_or_default();
        let claims = token.strip_prefix("Bearer ").and_then(|token| self.verify(token));
        let claims = claims.ok_or_else(|| refuse("authError", "Request had invalid authentication credentials."))?;
        if claims.covers(is_write) {
            return Ok(());
        }
        let message = "Request had insufficient authentication scopes.";
        Err(ApiError::new(StatusCode::FORBIDDEN, "insufficientPermissions", message))
    }

    fn verify(&self, token: &str) -> Option<Claims> {
        let (signed, signature) = token.rsplit_once('.')?;
        self.public.verify(signed.as_bytes(), &BASE64_URL_SAFE_NO_PAD.decode(signature).ok()?).ok()?;
        let (header, claims) = signed.split_once('.')?;
        let (header, claims): (Header, Claims) = (decode(header)?, decode(claims)?);
        let ours = header.alg == "RS256" && header.kid == KEY_ID && claims.iss == ACCOUNT && claims.sub == ACCOUNT;
        let current = (claims.iat..claims.exp).contains(&Timestamp::now().as_second());
        (ours && current && claims.exp.saturating_sub(claims.iat) <= LONGEST_LIFETIME_SECONDS).then_some(claims)
    }
}

impl Claims {
    fn covers(&self, is_write: bool) -> bool {
        let Some(scopes) = &self.scope else { return self.aud.as_deref() == Some(AUDIENCE) };
        let mut scopes = scopes.split(' ').filter_map(|scope| scope.strip_prefix(SCOPE_PREFIX));
        scopes.any(|scope| matches!((scope, is_write), ("cloud-platform" | "compute", _) | ("compute.readonly", false)))
    }
}

fn decode<T: DeserializeOwned>(part: &str) -> Option<T> {
    serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(part).ok()?).ok()
}
