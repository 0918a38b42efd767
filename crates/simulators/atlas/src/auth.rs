//! HTTP Digest for API keys, and OAuth tokens for service accounts.

use std::{
    collections::{HashMap, HashSet},
    time::{Duration, Instant},
};

use base64::{Engine, engine::general_purpose::STANDARD};
use md5::{Digest, Md5};
use serde_json::json;

use crate::{Options, call::Reply, ids};

const REALM: &str = "MMS Public API";

/// Credentials for HTTP Digest: the public key is the user name and the private key the password.
#[derive(Clone, Debug)]
pub struct ApiKey {
    pub org_id: String,
    pub public_key: String,
    pub private_key: String,
}

/// Credentials for `POST /api/oauth/token`.
#[derive(Clone, Debug)]
pub struct ServiceAccount {
    pub org_id: String,
    pub client_id: String,
    pub client_secret: String,
}

struct Nonce {
    issued: Instant,
    /// Concurrent requests may overtake each other, so counts must be new but need not arrive in order.
    used_counts: HashSet<u32>,
}

pub struct Gate {
    pub api_key: ApiKey,
    pub service_account: ServiceAccount,
    nonce_lifetime: Duration,
    token_lifetime: Duration,
    nonces: HashMap<String, Nonce>,
    tokens: HashMap<String, Instant>,
}

enum Verdict {
    Admitted,
    Stale,
    Refused,
}

impl Gate {
    pub fn new(org_id: &str, options: &Options) -> Self {
        let public_key = (0..8).map(|_| fastrand::lowercase()).collect();
        Self {
            api_key: ApiKey { org_id: org_id.into(), public_key, private_key: ids::hex(32) },
            service_account: ServiceAccount {
                org_id: org_id.into(),
                client_id: format!("mdb_sa_id_{}", ids::object_id()),
                client_secret: format!("mdb_sa_sk_{}", ids::hex(40)),
            },
            nonce_lifetime: options.nonce_lifetime,
            token_lifetime: options.token_lifetime,
            nonces: HashMap::new(),
            tokens: HashMap::new(),
        }
    }

    /// Admits a request, or gives the `WWW-Authenticate` challenge to refuse it with.
    pub fn admit(&mut self, method: &str, target: &str, authorization: &str) -> Result<(), String> {
        let verdict = match authorization.split_once(' ') {
            Some(("Digest", fields)) => self.check_digest(method, target, fields).unwrap_or(Verdict::Refused),
            Some(("Bearer", token)) if self.is_live(token) => Verdict::Admitted,
            _ => Verdict::Refused,
        };
        match verdict {
            Verdict::Admitted => Ok(()),
            Verdict::Stale => Err(self.challenge(true)),
            Verdict::Refused => Err(self.challenge(false)),
        }
    }

    pub fn is_service_account(&self, authorization: &str) -> bool {
        let ServiceAccount { client_id, client_secret, .. } = &self.service_account;
        authorization.strip_prefix("Basic ") == Some(&STANDARD.encode(format!("{client_id}:{client_secret}")))
    }

    pub fn issue_token(&mut self, form: &[u8]) -> Reply {
        if !form_urlencoded::parse(form).any(|(name, value)| name == "grant_type" && value == "client_credentials") {
            return Reply { status: 400, body: json!({"error": "unsupported_grant_type"}) };
        }
        let token = ids::hex(64);
        self.tokens.insert(token.clone(), Instant::now());
        let body = json!({"access_token": token, "expires_in": self.token_lifetime.as_secs(), "token_type": "Bearer"});
        Reply { status: 200, body }
    }

    pub fn expire_nonces(&mut self) {
        self.nonces.clear();
    }

    pub fn revoke_tokens(&mut self) {
        self.tokens.clear();
    }

    fn is_live(&self, token: &str) -> bool {
        self.tokens.get(token).is_some_and(|issued| issued.elapsed() < self.token_lifetime)
    }

    fn challenge(&mut self, stale: bool) -> String {
        self.nonces.retain(|_, nonce| nonce.issued.elapsed() < self.nonce_lifetime);
        let nonce = STANDARD.encode(ids::hex(24));
        self.nonces.insert(nonce.clone(), Nonce { issued: Instant::now(), used_counts: HashSet::new() });
        format!(r#"Digest realm="{REALM}", domain="", nonce="{nonce}", algorithm=MD5, qop="auth", stale={stale}"#)
    }

    fn check_digest(&mut self, method: &str, target: &str, fields: &str) -> Option<Verdict> {
        let fields = digest_fields(fields);
        let field = |name: &str| fields.get(name).copied();
        let (nonce, count, client_nonce) = (field("nonce")?, field("nc")?, field("cnonce")?);
        let ApiKey { public_key, private_key, .. } = &self.api_key;
        let identity = md5(&[public_key, REALM, private_key]);
        let response = md5(&[&identity, nonce, count, client_nonce, "auth", &md5(&[method, target])]);
        let expected = [
            ("username", public_key.as_str()),
            ("realm", REALM),
            ("uri", target),
            ("qop", "auth"),
            ("response", &response),
        ];
        if expected.iter().any(|(name, value)| field(name) != Some(value)) {
            return None;
        }
        let Some(nonce) = self.nonces.get_mut(nonce).filter(|nonce| nonce.issued.elapsed() < self.nonce_lifetime)
        else {
            return Some(Verdict::Stale);
        };
        nonce.used_counts.insert(u32::from_str_radix(count, 16).ok()?).then_some(Verdict::Admitted)
    }
}

fn md5(parts: &[&str]) -> String {
    hex::encode(Md5::digest(parts.join(":")))
}

/// Splits `a=1, b="x,y"` at the commas outside quotes.
fn digest_fields(text: &str) -> HashMap<&str, &str> {
    let mut quoted = false;
    text.split(|character| {
        quoted ^= character == '"';
        character == ',' && !quoted
    })
    .filter_map(|field| field.split_once('='))
    .map(|(name, value)| (name.trim(), value.trim().trim_matches('"')))
    .collect()
}
