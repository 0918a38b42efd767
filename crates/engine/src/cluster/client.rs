//! Builds every Kubernetes client, home and remote: it repeats a request briefly while the server is busy, runs a
//! credential plugin again when its credentials stop working, and drops its idle connections when one seems dead.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use futures::FutureExt;
use http::header::RETRY_AFTER;
use http::{HeaderMap, Method, Request, Response, StatusCode};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Limited};
use jiff::Timestamp;
use kube::client::{Body, ClientBuilder};
use kube::{Client, Config};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep};
use tower::util::BoxService;
use tower::{BoxError, service_fn};

use super::client_keys::accept_any_certificate_version;
use crate::Backoff;
use crate::bounds::{REPLY_BYTES, SILENCE};

const BUSY: [StatusCode; 3] =
    [StatusCode::TOO_MANY_REQUESTS, StatusCode::SERVICE_UNAVAILABLE, StatusCode::GATEWAY_TIMEOUT];
/// No request is repeated later than this after its first try. The caller then gets the server's answer, and its
/// worker is free for other objects.
const RETRY_BUDGET: Duration = Duration::from_secs(3);
const PAUSES: Backoff = Backoff { first: Duration::from_millis(100), longest: RETRY_BUDGET };
/// The least time between renewals, so that a plugin whose credentials are refused is not run for every request.
const RENEWAL_PAUSE: Duration = Duration::from_secs(5);
/// A caller that gives up sooner than this had other reasons than a dead connection. The Lease's loop waits for 5 s.
const SUSPICIOUS_WAIT: Duration = Duration::from_secs(4);

type Reply = Response<UnsyncBoxBody<Bytes, BoxError>>;
type Transport = BoxService<Request<Body>, Reply, kube::Error>;

/// Marks a request whose sender limits the reply itself, as a watch does for each event.
#[derive(Clone)]
pub(super) struct LimitedBySender;

/// Reads the system's certificates and runs the credential plugin, if there is one, so it may block.
pub fn client_builder(config: Config) -> kube::Result<ClientBuilder<Transport>> {
    counting_client_builder(config, |_, _| ())
}

/// As [`client_builder`]. `count` is called with the method of each request, and its final status if it has one.
pub fn counting_client_builder(
    mut config: Config,
    count: impl FnOnce(Method, Option<StatusCode>) + Clone + Send + 'static,
) -> kube::Result<ClientBuilder<Transport>> {
    accept_any_certificate_version();
    // The library's own retries last for minutes.
    config.default_retry = false;
    config.read_timeout = Some(SILENCE);
    config.reset_reader_on_write = true;
    let namespace = config.default_namespace.clone();
    let current = CurrentClient::new(Client::try_from(config.clone())?);
    let sender = Arc::new(Sender { config, current: Mutex::new(current) });
    let service = service_fn(move |request: Request<Body>| {
        let (count, method) = (count.clone(), request.method().clone());
        sender.clone().send(request).inspect(move |reply| count(method, reply.as_ref().ok().map(Response::status)))
    });
    Ok(ClientBuilder::new(BoxService::new(service), namespace))
}

struct Sender {
    config: Config,
    current: Mutex<CurrentClient>,
}

/// A client with the credentials that it got when it was built, and with its idle connections.
#[derive(Clone)]
struct CurrentClient {
    client: Client,
    last_renewal: Instant,
    was_refused: bool,
    /// Set when a connection went silent. Its cause, such as a firewall, has usually silenced the idle ones too.
    lost_a_connection: Arc<AtomicBool>,
}

/// Notes a request that is given up, or fails, after a long wait.
struct Unanswered {
    since: Instant,
    lost_a_connection: Option<Arc<AtomicBool>>,
}

impl Drop for Unanswered {
    fn drop(&mut self) {
        if self.since.elapsed() >= SUSPICIOUS_WAIT
            && let Some(flag) = &self.lost_a_connection
        {
            flag.store(true, Ordering::Relaxed);
        }
    }
}

impl Sender {
    async fn send(self: Arc<Self>, request: Request<Body>) -> kube::Result<Reply> {
        let (head, body) = request.into_parts();
        let body = body.collect_bytes().await?;
        let limit = if head.extensions.get::<LimitedBySender>().is_some() { usize::MAX } else { REPLY_BYTES };
        let current = self.current().await;
        let started = Instant::now();
        let mut refusals = 0;
        loop {
            let response = current.send(Request::from_parts(head.clone(), Body::from(body.clone())), limit).await?;
            let status = response.status();
            if status == StatusCode::UNAUTHORIZED {
                self.current.lock().await.was_refused = true;
            }
            if !BUSY.contains(&status) {
                return Ok(response);
            }
            refusals += 1;
            let jittered = PAUSES.after(refusals).mul_f64(1.0 + fastrand::f64() / 2.0);
            let pause = jittered.max(requested_pause(response.headers()).unwrap_or_default());
            if pause > RETRY_BUDGET.saturating_sub(started.elapsed()) {
                return Ok(response);
            }
            drop(response);
            sleep(pause).await;
        }
    }

    /// The session to use, built again first if it lost a connection, or its plugin's credentials stopped working.
    async fn current(&self) -> CurrentClient {
        let mut current = self.current.lock().await;
        let user = &self.config.auth_info;
        let has_plugin = user.exec.is_some() || user.auth_provider.is_some();
        let needs_renewal =
            current.lost_a_connection.load(Ordering::Relaxed) || (has_plugin && current.lacks_credentials());
        if needs_renewal && current.last_renewal.elapsed() >= RENEWAL_PAUSE {
            current.last_renewal = Instant::now();
            let config = self.config.clone();
            // The error is dropped, because it can quote what the plugin printed.
            match tokio::task::spawn_blocking(move || Client::try_from(config).ok()).await {
                Ok(Some(client)) => *current = CurrentClient::new(client),
                _ if has_plugin => tracing::warn!("a kubeconfig's credential plugin gave no new credentials"),
                _ => tracing::warn!("a Kubernetes client could not be built again, so the old one is kept"),
            }
        }
        current.clone()
    }
}

impl CurrentClient {
    fn new(client: Client) -> Self {
        Self { client, last_renewal: Instant::now(), was_refused: false, lost_a_connection: Arc::default() }
    }

    fn lacks_credentials(&self) -> bool {
        self.was_refused || self.client.valid_until().is_some_and(|end| end <= Timestamp::now())
    }

    async fn send(&self, request: Request<Body>, limit: usize) -> kube::Result<Reply> {
        let mut waiting = Unanswered { since: Instant::now(), lost_a_connection: Some(self.lost_a_connection.clone()) };
        let response = self.client.send(request).await?;
        waiting.lost_a_connection = None;
        let lost_a_connection = self.lost_a_connection.clone();
        let note_loss = move |error| {
            lost_a_connection.store(true, Ordering::Relaxed);
            error
        };
        Ok(response.map(|body| Limited::new(body.map_err(note_loss), limit).boxed_unsync()))
    }
}

fn requested_pause(headers: &HeaderMap) -> Option<Duration> {
    headers.get(RETRY_AFTER)?.to_str().ok()?.parse().ok().map(Duration::from_secs)
}
