//! Cloud identities, which put a short-lived bearer token on every request.

mod aws;
mod azure;
mod google;
mod grant;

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

/// Well within the life of any token: EKS allows 15 minutes, and Google's and Azure's last an hour.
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
    /// An application's secret or certificate, as JSON.
    AzureServicePrincipal(Key),
    /// JSON that names an application, to which hawser proves itself with the token of its pod.
    AzureWorkload(Key),
}

/// What a kubeconfig says about the cluster that a token is for.
#[derive(Clone, Debug, Default)]
pub struct Audience {
    pub cluster_name: String,
    /// The arguments of the user's exec plugin, which is never run.
    pub plugin_arguments: Vec<String>,
}

impl<Key> CloudIdentity<Key> {
    pub fn key(&self) -> Option<&Key> {
        match self {
            Self::AmbientAws | Self::AmbientGoogle => None,
            Self::Google(key) | Self::AzureServicePrincipal(key) | Self::AzureWorkload(key) => Some(key),
        }
    }

    /// Whether the token stands for hawser itself, and not for whoever supplied a key.
    pub fn is_hawsers_own(&self) -> bool {
        matches!(self, Self::AmbientAws | Self::AmbientGoogle | Self::AzureWorkload(_))
    }
}

impl CloudIdentity {
    /// Tells identities apart.
    pub fn type_and_text(&self) -> [&str; 2] {
        match self {
            Self::AmbientAws => ["ambient aws", ""],
            Self::AmbientGoogle => ["ambient google", ""],
            Self::Google(text) => ["google", text],
            Self::AzureServicePrincipal(text) => ["azure service principal", text],
            Self::AzureWorkload(text) => ["azure workload", text],
        }
    }
}

enum Issuer {
    Aws(Box<aws::Issuer>),
    Azure(Box<azure::Issuer>),
    Google(google::Issuer),
}

impl Issuer {
    fn new(identity: &CloudIdentity, audience: &Audience, trust: Trust) -> Result<Self, String> {
        let azure = |login: azure::Login| Self::Azure(Box::new(azure::Issuer::new(login)));
        let context = || azure::Context::in_this_process(&audience.plugin_arguments, trust);
        Ok(match identity {
            CloudIdentity::AmbientAws => Self::Aws(Box::new(aws::Issuer::new(&audience.cluster_name))),
            CloudIdentity::AmbientGoogle => Self::Google(google::Issuer::ambient()?),
            CloudIdentity::Google(text) => Self::Google(google::Issuer::of(text, trust)?),
            CloudIdentity::AzureServicePrincipal(text) => azure(context().service_principal(text)?),
            CloudIdentity::AzureWorkload(text) => azure(context().workload(text)?),
        })
    }

    async fn token(&mut self) -> Result<String, String> {
        match self {
            Self::Aws(issuer) => issuer.token().await,
            Self::Azure(issuer) => issuer.token().await,
            Self::Google(issuer) => issuer.token().await,
        }
    }
}

pub struct Bearer {
    identity: CloudIdentity,
    audience: Audience,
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
    pub fn new(identity: &CloudIdentity, audience: Audience, trust: Trust) -> Result<Self, String> {
        let state = State { issuer: Some(Issuer::new(identity, &audience, trust)?), latest: None };
        Ok(Self { identity: identity.clone(), audience, trust, state: Mutex::new(state) })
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
            None => Issuer::new(&self.identity, &self.audience, self.trust)?,
        };
        let token = timeout(REPLY_TIME, issuer.token()).await;
        let token = token.map_err(|_| format!("the reply {}", Exceeded::Time(REPLY_TIME)))??;
        let mut header = HeaderValue::try_from(format!("Bearer {token}")).map_err(|_| "it is not one line of text")?;
        header.set_sensitive(true);
        *state = State { issuer: Some(issuer), latest: Some((header.clone(), Instant::now())) };
        Ok(header)
    }
}
