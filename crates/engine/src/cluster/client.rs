//! Builds every Kubernetes client, home and remote: it repeats a request briefly while the server is busy, and runs a
//! credential plugin again when its credentials stop working.

use std::sync::Arc;
use std::time::Duration;

use http::header::RETRY_AFTER;
use http::{HeaderMap, Request, Response, StatusCode};
use jiff::Timestamp;
use kube::client::{Body, ClientBuilder};
use kube::{Client, Config};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep};
use tower::service_fn;
use tower::util::BoxService;

use super::client_keys::accept_any_certificate_version;

const BUSY: [StatusCode; 3] =
    [StatusCode::TOO_MANY_REQUESTS, StatusCode::SERVICE_UNAVAILABLE, StatusCode::GATEWAY_TIMEOUT];
/// No request is repeated later than this after its first try. The caller then gets the server's answer, and its
/// worker is free for other objects.
const RETRY_BUDGET: Duration = Duration::from_secs(3);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// Keeps a plugin whose credentials are always refused from being run for every request.
const RENEWAL_PAUSE: Duration = Duration::from_secs(5);

type Transport = BoxService<Request<Body>, Response<Body>, kube::Error>;

/// Reads the system's certificates and runs the credential plugin, if there is one, so it may block.
pub fn client_builder(mut config: Config) -> kube::Result<ClientBuilder<Transport>> {
    accept_any_certificate_version();
    // The library's own retries last for minutes.
    config.default_retry = false;
    let namespace = config.default_namespace.clone();
    let has_plugin = config.auth_info.exec.is_some() || config.auth_info.auth_provider.is_some();
    let plugin_config = has_plugin.then(|| config.clone());
    let session = Session { client: Client::try_from(config)?, last_renewal: Instant::now(), was_refused: false };
    let sender = Arc::new(Sender { plugin_config, session: Mutex::new(session) });
    let service = service_fn(move |request: Request<Body>| sender.clone().send(request));
    Ok(ClientBuilder::new(BoxService::new(service), namespace))
}

struct Sender {
    /// The config, if a client that is built from it again may get new credentials.
    plugin_config: Option<Config>,
    session: Mutex<Session>,
}

/// A client with the credentials that it got when it was built.
struct Session {
    client: Client,
    last_renewal: Instant,
    was_refused: bool,
}

impl Sender {
    async fn send(self: Arc<Self>, request: Request<Body>) -> kube::Result<Response<Body>> {
        let (head, body) = request.into_parts();
        let body = body.collect_bytes().await?;
        let client = self.client().await;
        let (started, mut backoff) = (Instant::now(), FIRST_PAUSE);
        loop {
            let attempt = Request::from_parts(head.clone(), Body::from(body.clone()));
            let response = client.send(attempt).await?;
            let status = response.status();
            if status == StatusCode::UNAUTHORIZED {
                self.session.lock().await.was_refused = true;
            }
            if !BUSY.contains(&status) {
                return Ok(response);
            }
            let jittered = backoff.mul_f64(1.0 + fastrand::f64() / 2.0);
            let pause = jittered.max(requested_pause(response.headers()).unwrap_or_default());
            if pause > RETRY_BUDGET.saturating_sub(started.elapsed()) {
                return Ok(response);
            }
            drop(response);
            sleep(pause).await;
            backoff *= 2;
        }
    }

    /// The client to use, built again first if its plugin's credentials were refused or have expired.
    async fn client(&self) -> Client {
        let mut session = self.session.lock().await;
        if let Some(config) = &self.plugin_config
            && session.is_due_for_renewal()
        {
            session.last_renewal = Instant::now();
            let config = config.clone();
            // The error is dropped, because it can quote what the plugin printed.
            match tokio::task::spawn_blocking(move || Client::try_from(config).ok()).await {
                Ok(Some(client)) => *session = Session { client, last_renewal: Instant::now(), was_refused: false },
                Ok(None) | Err(_) => tracing::warn!("a kubeconfig's credential plugin gave no new credentials"),
            }
        }
        session.client.clone()
    }
}

impl Session {
    fn is_due_for_renewal(&self) -> bool {
        let has_expired = self.client.valid_until().is_some_and(|end| end <= Timestamp::now());
        (self.was_refused || has_expired) && self.last_renewal.elapsed() >= RENEWAL_PAUSE
    }
}

fn requested_pause(headers: &HeaderMap) -> Option<Duration> {
    headers.get(RETRY_AFTER)?.to_str().ok()?.parse().ok().map(Duration::from_secs)
}
