//! What all calls share: connections, logins, rate limits and metrics.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use hawser_engine::metrics::CloudCalls;
use parking_lot::Mutex;
use reqwest::header::{ACCEPT, CONTENT_TYPE, RETRY_AFTER};
use reqwest::{Client, Response, StatusCode, redirect};
use url::Url;

use super::auth::{Login, Logins};
use super::throttle::Throttle;
use super::{AtlasError, Call, Result};

const TIMEOUT: Duration = Duration::from_secs(30);

pub struct Transport {
    pub(super) base: Url,
    pub(super) logins: Logins,
    http: OnceLock<Result<Client>>,
    throttle: Throttle,
    turns: Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>,
    calls: CloudCalls,
}

impl Transport {
    pub fn new(base: Url, calls: CloudCalls) -> Arc<Self> {
        let (logins, http, throttle, turns) = Default::default();
        Arc::new(Self { base, logins, http, throttle, turns, calls })
    }

    pub(super) fn http(&self) -> Result<&Client> {
        let build = || {
            let agent = concat!("hawser/", env!("CARGO_PKG_VERSION"));
            Ok(Client::builder().user_agent(agent).timeout(TIMEOUT).redirect(redirect::Policy::none()).build()?)
        };
        self.http.get_or_init(build).as_ref().map_err(AtlasError::clone)
    }

    pub(super) async fn send(&self, login: &Login, project: &str, call: &Call) -> Result<Vec<u8>> {
        let url = call.url(&self.base, project)?;
        let request = || {
            let request = self.http()?.request(call.method.clone(), url.clone()).header(ACCEPT, call.media_type());
            Ok(match &call.body {
                Some(body) => request.header(CONTENT_TYPE, call.media_type()).body(body.clone()).build()?,
                None => request.build()?,
            })
        };
        let scope = if project.is_empty() { &login.credentials.organization } else { project };
        // Boxed, since every call's future would otherwise hold the whole exchange.
        Box::pin(self.exchange(call.operation, scope, login.execute(self, request))).await
    }

    /// The body of a successful answer. `scope` is what a rate limit would apply to.
    pub(super) async fn exchange(
        &self,
        operation: &'static str,
        scope: &str,
        sending: impl Future<Output = Result<Response>>,
    ) -> Result<Vec<u8>> {
        self.throttle.admit(scope, Instant::now())?;
        let result = async { self.read(scope, sending.await?).await }.await;
        self.calls.count("atlas", operation, result.is_ok());
        result
    }

    async fn read(&self, scope: &str, response: Response) -> Result<Vec<u8>> {
        let status = response.status();
        let wait = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let body = response.bytes().await?;
        if matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE) {
            let refusal = AtlasError::of(status, &body);
            return Err(self.throttle.pause(scope, wait.map(Duration::from_secs), refusal, Instant::now()));
        }
        self.throttle.note_answer(scope, Instant::now());
        if status.is_success() { Ok(body.into()) } else { Err(AtlasError::of(status, &body)) }
    }

    /// Waits until nobody else has a turn in this project.
    pub(super) async fn take_turn(&self, project: &str) -> tokio::sync::OwnedMutexGuard<()> {
        let turn = {
            let mut turns = self.turns.lock();
            turns.retain(|_, turn| turn.strong_count() > 0);
            let turn = turns.get(project).and_then(Weak::upgrade).unwrap_or_default();
            turns.insert(project.to_owned(), Arc::downgrade(&turn));
            turn
        };
        turn.lock_owned().await
    }
}
