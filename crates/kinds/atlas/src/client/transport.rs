//! What all calls share: connections, logins, rate limits and metrics.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hawser_cloud::{Http, Reply};
use hawser_engine::metrics::CloudCalls;
use parking_lot::Mutex;
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{Request, StatusCode};
use url::Url;

use super::auth::Logins;
use super::pace::{EndpointSet, Pacer, Pacing};
use super::throttle::Throttle;
use super::{Api, AtlasError, Call, Result};

/// Longer than the default period of checks, so that only replaced credentials are forgotten.
const IDLE_LIMIT: Duration = Duration::from_hours(6);

pub struct Transport {
    pub(super) base: Url,
    pub(super) logins: Logins,
    pub(super) http: Http,
    pub(super) pacer: Option<Pacer>,
    throttle: Throttle,
    /// A lock for each project in which a call has its turn or waits for it.
    turns: Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>,
    calls: CloudCalls,
}

impl Transport {
    pub fn new(base: Url, pacing: Pacing, calls: CloudCalls) -> Arc<Self> {
        Arc::new(Self {
            pacer: pacing.applies_to(&base).then(Pacer::default),
            base,
            logins: Logins::new(IDLE_LIMIT),
            http: Http::default(),
            throttle: Throttle::default(),
            turns: Mutex::default(),
            calls,
        })
    }

    pub(super) async fn execute(&self, request: Request) -> Result<Reply> {
        Ok(self.http.send(request).await?)
    }

    pub(super) async fn send(&self, api: &Api, call: &Call) -> Result<Vec<u8>> {
        let Api { login, project, patient_until, .. } = api;
        let url = call.url(&self.base, project)?;
        let request = || {
            let request =
                self.http.client()?.request(call.method.clone(), url.clone()).header(ACCEPT, call.media_type());
            Ok(match &call.body {
                Some(body) => request.header(CONTENT_TYPE, call.media_type()).body(body.clone()).build()?,
                None => request.build()?,
            })
        };
        let scope = if project.is_empty() { &login.credentials.organization } else { project };
        if let Some(pacer) = &self.pacer {
            // A call that will not be made must not use up a turn.
            self.throttle.admit(scope, Instant::now())?;
            let set = call.endpoint_set();
            let owner = if set == EndpointSet::NewProjects { &login.credentials.id } else { project };
            let wait = pacer.book(set, owner, Instant::now(), *patient_until)?;
            if !wait.is_zero() {
                tokio::time::sleep(wait).await;
            }
        }
        // Boxed, since every call's future would otherwise hold the whole exchange.
        Box::pin(self.exchange(call.operation, scope, login.execute(self, request))).await
    }

    /// The body of a successful answer. `scope` is what a rate limit would apply to.
    pub(super) async fn exchange(
        &self,
        operation: &'static str,
        scope: &str,
        sending: impl Future<Output = Result<Reply>>,
    ) -> Result<Vec<u8>> {
        self.throttle.admit(scope, Instant::now())?;
        let result = sending.await.and_then(|reply| self.body_or_error(scope, reply));
        self.calls.count("atlas", operation, result.is_ok());
        result
    }

    fn body_or_error(&self, scope: &str, reply: Reply) -> Result<Vec<u8>> {
        if matches!(reply.status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE) {
            let refusal = AtlasError::of(reply.status, &reply.body);
            return Err(self.throttle.pause(scope, reply.retry_after(), refusal, Instant::now()));
        }
        self.throttle.note_answer(scope, Instant::now());
        if reply.status.is_success() { Ok(reply.body) } else { Err(AtlasError::of(reply.status, &reply.body)) }
    }

    /// Waits until nobody else has a turn in this project.
    pub(super) async fn take_turn(&self, project: &str) -> tokio::sync::OwnedMutexGuard<()> {
        let turn = {
            let mut turns = self.turns.lock();
            turns.retain(|_, turn| Arc::strong_count(turn) > 1);
            turns.entry(project.to_owned()).or_default().clone()
        };
        turn.lock_owned().await
    }
}
