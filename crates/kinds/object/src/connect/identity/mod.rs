//! Cloud identities, which put a short-lived bearer token on every request.

mod aws;
mod google;

use std::sync::Arc;
use std::time::Duration;

use hawser_engine::bounds::{Exceeded, REPLY_TIME};
use http::header::AUTHORIZATION;
use http::{HeaderValue, Request, Response, StatusCode};
use kube::Client;
use kube::client::Body;
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};
use tower::{BoxError, service_fn};

use super::kubeconfig::Trust;

/// Well within the life of any token: EKS allows 15 minutes, and Google's last an hour.
const REUSE: Duration = Duration::from_secs(60);
/// How long before they expire cloud credentials are replaced. It covers the reuse of a token made from them.
const EXPIRY_MARGIN: Duration = Duration::from_mins(5);

/// `Key` is where the key is kept or, once that has been read, its text.
#[derive(Clone)]
pub enum CloudIdentity<Key = String> {
    AmbientAws,
    AmbientGoogle,
    /// Credentials as JSON, or an access token.
    Google(Key),
}

impl CloudIdentity {
    /// Tells identities apart.
    pub fn text(&self) -> &str {
        match self {
            Self::AmbientAws => "\0aws",
            Self::AmbientGoogle => "\0google",
            Self::Google(text) => text,
        }
    }
}

enum Issuer {
    Aws(Box<aws::Issuer>),
    Google(google::Issuer),
}

impl Issuer {
    fn new(identity: &CloudIdentity, cluster_name: &str, trust: Trust) -> Result<Self, String> {
        Ok(match identity {
            CloudIdentity::AmbientAws => Self::Aws(Box::new(aws::Issuer::new(cluster_name))),
            CloudIdentity::AmbientGoogle => Self::Google(google::Issuer::ambient()?),
            CloudIdentity::Google(text) => Self::Google(google::Issuer::of(text, trust)?),
        })
    }

    async fn token(&mut self) -> Result<String, String> {
        match self {
            Self::Aws(issuer) => issuer.token().await,
            Self::Google(issuer) => issuer.token().await,
        }
    }
}

pub struct Bearer {
    identity: CloudIdentity,
    cluster_name: String,
    trust: Trust,
    state: Mutex<State>,
}

struct State {
    /// Dropped when it fails or the cluster refuses its token, and built again for the next token. Google's library
    /// never recovers from a refusal by the token server, and every issuer keeps credentials until they expire.
    issuer: Option<Issuer>,
    latest: Option<(HeaderValue, Instant)>,
}

impl Bearer {
    pub fn new(identity: &CloudIdentity, cluster_name: &str, trust: Trust) -> Result<Self, String> {
        let state = State { issuer: Some(Issuer::new(identity, cluster_name, trust)?), latest: None };
        Ok(Self { identity: identity.clone(), cluster_name: cluster_name.to_owned(), trust, state: Mutex::new(state) })
    }

    /// A client that sends no request without a token. Renewing here keeps its watches open.
    pub fn authorize(self, client: Client) -> Client {
        let bearer = Arc::new(self);
        let namespace = client.default_namespace().to_owned();
        Client::new(service_fn(move |request: Request<Body>| bearer.clone().send(client.clone(), request)), namespace)
    }

    async fn send(self: Arc<Self>, client: Client, mut request: Request<Body>) -> Result<Response<Body>, BoxError> {
        let header = self.header().await.map_err(|problem| format!("no token for the identity: {problem}"))?;
        request.headers_mut().insert(AUTHORIZATION, header);
        let response = client.send(request).await?;
        if response.status() == StatusCode::UNAUTHORIZED {
            self.state.lock().await.issuer = None;
        }
        Ok(response)
    }

    async fn header(&self) -> Result<HeaderValue, String> {
        let mut state = self.state.lock().await;
        if let Some((header, issued)) = &state.latest
            && issued.elapsed() < REUSE
        {
            return Ok(header.clone());
        }
        let mut issuer = match state.issuer.take() {
            Some(issuer) => issuer,
            None => Issuer::new(&self.identity, &self.cluster_name, self.trust)?,
        };
        let token = timeout(REPLY_TIME, issuer.token()).await;
        let token = token.map_err(|_| format!("the reply {}", Exceeded::Time(REPLY_TIME)))??;
        let mut header = HeaderValue::try_from(format!("Bearer {token}")).map_err(|_| "it is not one line of text")?;
        header.set_sensitive(true);
        *state = State { issuer: Some(issuer), latest: Some((header.clone(), Instant::now())) };
        Ok(header)
    }
}
