//! API keys, which answer Digest challenges, and service accounts, which buy tokens.

use std::sync::Arc;
use std::time::{Duration, Instant};

use hawser_cloud::{CredentialCache, Reply};
use hawser_engine::SharedReads;
use http_auth::{ChallengeParser, DigestClient, PasswordParams};
use parking_lot::Mutex;
use reqwest::header::{ACCEPT, AUTHORIZATION, HeaderValue, WWW_AUTHENTICATE};
use reqwest::{Request, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use url::Position;

use super::call::below;
use super::clusters::Cluster;
use super::overview::RecentOverviews;
use super::{AtlasError, Result, Transport};

/// With these codes a 401 is about what the account may see or do, and a new token would get the same answer.
const LACKS_RIGHTS: &[&str] = &["NOT_IN_GROUP", "USER_UNAUTHORIZED"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grant {
    ApiKey,
    ServiceAccount,
}

pub struct Credentials {
    pub organization: String,
    pub grant: Grant,
    /// The public key or the client id.
    pub id: String,
    pub secret: SecretString,
}

/// What is remembered for one set of credentials.
pub struct Login {
    pub credentials: Credentials,
    /// By project id.
    pub cluster_lists: SharedReads<String, Vec<Cluster>>,
    pub overviews: RecentOverviews,
    /// Each call borrows a nonce for itself, so that its counts reach Atlas in order.
    nonces: Mutex<Vec<DigestClient>>,
    /// Locked during renewal, because Atlas hands out few tokens a minute.
    token: tokio::sync::Mutex<Option<Token>>,
}

struct Token {
    header: HeaderValue,
    issued: Instant,
    life: Duration,
}

impl Token {
    fn is_due(&self, now: Instant) -> bool {
        now.duration_since(self.issued) >= self.life / 3 * 2
    }
}

#[derive(Deserialize)]
struct TokenAnswer {
    access_token: SecretString,
    expires_in: u64,
}

/// By a digest of the credentials.
pub type Logins = CredentialCache<Vec<u8>, Arc<Login>>;

impl Login {
    pub fn of(credentials: Credentials, logins: &Logins) -> Arc<Self> {
        let Credentials { organization, grant, id, secret } = &credentials;
        let key = Sha256::digest(format!("{:?}", (organization, grant, id, secret.expose_secret()))).to_vec();
        logins.get_or_build(key, || {
            Arc::new(Self {
                credentials,
                cluster_lists: SharedReads::default(),
                overviews: RecentOverviews::default(),
                nonces: Mutex::default(),
                token: tokio::sync::Mutex::default(),
            })
        })
    }

    /// Sends the request, and once more if Atlas wants fresh proof.
    pub async fn execute(&self, transport: &Transport, request: impl Fn() -> Result<Request>) -> Result<Reply> {
        match self.credentials.grant {
            Grant::ApiKey => self.with_digest(transport, request).await,
            Grant::ServiceAccount => self.with_token(transport, request).await,
        }
    }

    async fn with_digest(&self, transport: &Transport, request: impl Fn() -> Result<Request>) -> Result<Reply> {
        let mut nonce = self.nonces.lock().pop();
        let mut reply = transport.execute(self.signed(request()?, nonce.as_mut())?).await?;
        if let Some(fresh) = challenge(&reply) {
            reply = transport.execute(self.signed(request()?, Some(nonce.insert(fresh)))?).await?;
        }
        self.nonces.lock().extend(nonce);
        Ok(reply)
    }

    fn signed(&self, request: Request, nonce: Option<&mut DigestClient>) -> Result<Request> {
        let Some(nonce) = nonce else { return Ok(request) };
        let answer = nonce.respond(&PasswordParams {
            username: &self.credentials.id,
            password: self.credentials.secret.expose_secret(),
            uri: &request.url()[Position::BeforePath..Position::AfterQuery],
            method: request.method().as_str(),
            body: None,
        });
        // The library's message would quote the key.
        let unfit = |_| AtlasError::Unexpected("its challenge cannot be answered with this key".to_owned());
        Ok(authorized(request, header(&answer.map_err(unfit)?)?))
    }

    async fn with_token(&self, transport: &Transport, request: impl Fn() -> Result<Request>) -> Result<Reply> {
        let token = self.token(transport, None).await?;
        let reply = transport.execute(authorized(request()?, token.clone())).await?;
        if reply.status != StatusCode::UNAUTHORIZED {
            return Ok(reply);
        }
        let refusal = AtlasError::of(reply.status, &reply.body);
        if refusal.is(LACKS_RIGHTS) {
            return Err(refusal);
        }
        let token = self.token(transport, Some(&token)).await?;
        transport.execute(authorized(request()?, token)).await
    }

    /// The token at hand is given up only for a new one, and serves on while it lives if Atlas hands out none.
    async fn token(&self, transport: &Transport, refused: Option<&HeaderValue>) -> Result<HeaderValue> {
        let mut held = self.token.lock().await;
        let usable =
            held.as_ref().filter(|token| Some(&token.header) != refused && token.issued.elapsed() < token.life);
        if let Some(token) = usable.filter(|token| !token.is_due(Instant::now())) {
            return Ok(token.header.clone());
        }
        let fallback = usable.map(|token| token.header.clone());
        match self.buy_token(transport).await {
            Ok(token) => Ok(held.insert(token).header.clone()),
            Err(error) => fallback.ok_or(error),
        }
    }

    async fn buy_token(&self, transport: &Transport) -> Result<Token> {
        let Credentials { id, secret, .. } = &self.credentials;
        let request = (transport.http.client()?.post(below(&transport.base, "api/oauth/token")))
            .basic_auth(id, Some(secret.expose_secret()))
            .header(ACCEPT, "application/json")
            .form(&[("grant_type", "client_credentials")]);
        let issued = Instant::now();
        let body = transport.exchange("getToken", &format!("token {id}"), transport.execute(request.build()?)).await?;
        let answer: TokenAnswer =
            serde_json::from_slice(&body).map_err(|_| AtlasError::Unexpected("it holds no token".to_owned()))?;
        let header = header(&format!("Bearer {}", answer.access_token.expose_secret()))?;
        Ok(Token { header, issued, life: Duration::from_secs(answer.expires_in) })
    }
}

fn challenge(reply: &Reply) -> Option<DigestClient> {
    if reply.status != StatusCode::UNAUTHORIZED {
        return None;
    }
    let headers = reply.headers.get_all(WWW_AUTHENTICATE).iter();
    let mut challenges = headers.flat_map(|value| ChallengeParser::new(value.to_str().unwrap_or_default()));
    challenges.find_map(|challenge| DigestClient::try_from(&challenge.ok()?).ok())
}

fn header(text: &str) -> Result<HeaderValue> {
    let unfit = |_| AtlasError::Unexpected("the credentials do not fit in a header".to_owned());
    let mut value = HeaderValue::from_str(text).map_err(unfit)?;
    value.set_sensitive(true);
    Ok(value)
}

fn authorized(mut request: Request, header: HeaderValue) -> Request {
    request.headers_mut().insert(AUTHORIZATION, header);
    request
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_renewed_at_two_thirds_of_its_life() {
        let token = Token { header: header("").unwrap(), issued: Instant::now(), life: Duration::from_hours(1) };
        assert_eq!([39, 40].map(|minutes| token.is_due(token.issued + Duration::from_mins(minutes))), [false, true]);
    }
}
