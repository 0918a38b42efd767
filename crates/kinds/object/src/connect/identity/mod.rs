//! Cloud identities, which put a short-lived bearer token on every request.

mod aws;
mod google;

use std::sync::Arc;
use std::time::Duration;

use http::header::AUTHORIZATION;
use http::{HeaderValue, Request};
use kube::Client;
use kube::client::{Body, ClientBuilder, DynBody};
use tokio::sync::Mutex;
use tokio::time::Instant;
use tower::buffer::BufferLayer;
use tower::filter::AsyncFilterLayer;
use tower::util::BoxService;
use tower::{BoxError, ServiceBuilder};

use super::kubeconfig::Trust;

/// Well within the life of any token: EKS allows 15 minutes, and Google's last an hour.
const REUSE: Duration = Duration::from_secs(60);
const QUEUED_REQUESTS: usize = 1024;

type Transport = BoxService<Request<Body>, http::Response<Box<DynBody>>, BoxError>;

/// A cloud identity with its key read.
pub enum Proof {
    AmbientAws,
    AmbientGoogle,
    /// Credentials as JSON, or an access token.
    Google(String),
}

impl Proof {
    /// Tells proofs apart.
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

pub struct Bearer {
    issuer: Issuer,
    latest: Mutex<Option<(HeaderValue, Instant)>>,
}

impl Bearer {
    pub fn new(proof: &Proof, cluster_name: &str, trust: Trust) -> Result<Self, String> {
        let issuer = match proof {
            Proof::AmbientAws => Issuer::Aws(Box::new(aws::Issuer::new(cluster_name))),
            Proof::AmbientGoogle => Issuer::Google(google::Issuer::ambient()?),
            Proof::Google(text) => Issuer::Google(google::Issuer::of(text, trust)?),
        };
        Ok(Self { issuer, latest: Mutex::default() })
    }

    /// A client that sends no request without a token. Renewing here keeps its watches open.
    pub fn authorize(self, builder: ClientBuilder<Transport>) -> Client {
        let bearer = Arc::new(self);
        let sign = move |mut request: Request<Body>| {
            let bearer = bearer.clone();
            async move {
                let header =
                    bearer.header().await.map_err(|problem| format!("no token for the identity: {problem}"))?;
                request.headers_mut().insert(AUTHORIZATION, header);
                Ok::<_, BoxError>(request)
            }
        };
        let layers = ServiceBuilder::new().layer(AsyncFilterLayer::new(sign)).layer(BufferLayer::new(QUEUED_REQUESTS));
        builder.with_layer(&layers).build()
    }

    async fn header(&self) -> Result<HeaderValue, String> {
        let mut latest = self.latest.lock().await;
        if let Some((header, _)) = latest.as_ref().filter(|(_, issued)| issued.elapsed() < REUSE) {
            return Ok(header.clone());
        }
        let token = match &self.issuer {
            Issuer::Aws(issuer) => issuer.token().await?,
            Issuer::Google(issuer) => issuer.token().await?,
        };
        let mut header = HeaderValue::try_from(format!("Bearer {token}")).map_err(|_| "it is not one line of text")?;
        header.set_sensitive(true);
        *latest = Some((header.clone(), Instant::now()));
        Ok(header)
    }
}
