//! Requests to the Compute Engine API. None of them waits or retries: the engine schedules the next attempt.

use std::fmt::Display;
use std::time::Duration;

use hawser_engine::bounds::{Exceeded, Extent, REPLY_TIME, ReplyError, read_reply, shortened};
use hawser_engine::describe;
use hawser_engine::metrics::CloudCalls;
use reqwest::header::RETRY_AFTER;
use reqwest::{Client, Method, StatusCode, redirect};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use tokio::sync::OnceCell;
use url::Url;

use super::credentials::DefaultCredentials;
use super::{Attachment, CallError, Operation, Progress, Refusal, Settings};
use crate::link::Link;

const LONGEST_RETRY_AFTER: Duration = Duration::from_hours(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Call {
    Insert,
    Patch,
    Delete,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    pub call: Call,
    pub link: Link,
    pub settings: Settings,
    pub fingerprint: Option<String>,
    /// Google answers a repeated id with the operation that the first request started.
    pub request_id: String,
}

/// `name` is in a patch too, because Google has been seen to refuse one without it.
#[skip_serializing_none]
#[derive(Serialize)]
pub struct Body<'a> {
    name: &'a str,
    fingerprint: Option<&'a str>,
    #[serde(flatten)]
    settings: &'a Settings,
}

impl Write {
    pub fn body(&self) -> Option<Body<'_>> {
        let body = Body { name: &self.link.name, fingerprint: self.fingerprint.as_deref(), settings: &self.settings };
        (self.call != Call::Delete).then_some(body)
    }
}

pub struct Compute {
    endpoint: Url,
    http: OnceCell<Client>,
    credentials: DefaultCredentials,
    calls: CloudCalls,
}

impl Compute {
    pub fn new(endpoint: Url, calls: CloudCalls) -> Self {
        Self { endpoint, http: OnceCell::new(), credentials: DefaultCredentials::default(), calls }
    }

    pub async fn get(&self, link: &Link) -> Result<Option<Attachment>, CallError> {
        let url = self.url(link, &["serviceAttachments", &link.name]);
        match self.read::<Attachment>("serviceAttachments.get", url).await? {
            Some(other) if !other.is_at(link) => Err(unusable("is about another resource")),
            found => Ok(found),
        }
    }

    pub async fn poll(&self, link: &Link, operation: &str) -> Result<Progress, CallError> {
        match self.read::<Operation>("regionOperations.get", self.url(link, &["operations", operation])).await? {
            Some(other) if other.name != operation => Err(unusable("is about another operation")),
            found => Ok(found.map_or(Progress::Forgotten, Operation::progress)),
        }
    }

    /// Returns the name of the operation that carries the write out.
    pub async fn send(&self, write: &Write) -> Result<String, CallError> {
        let attachment = ["serviceAttachments", &write.link.name];
        let (label, method, path) = match write.call {
            Call::Insert => ("serviceAttachments.insert", Method::POST, &attachment[..1]),
            Call::Patch => ("serviceAttachments.patch", Method::PATCH, &attachment[..]),
            Call::Delete => ("serviceAttachments.delete", Method::DELETE, &attachment[..]),
        };
        let mut url = self.url(&write.link, path);
        url.query_pairs_mut().append_pair("requestId", &write.request_id);
        let answer = self.call::<Operation>(method, url, write.body()).await;
        self.calls.count("google", label, answer.is_ok());
        let operation = answer?;
        if operation.has_usable_name() { Ok(operation.name) } else { Err(unusable("names no operation")) }
    }

    async fn read<T: DeserializeOwned>(&self, label: &'static str, url: Url) -> Result<Option<T>, CallError> {
        let answer = match self.call(Method::GET, url, None).await {
            Err(CallError::Refused(refusal)) if refusal.is_not_found() => Ok(None),
            answer => answer.map(Some),
        };
        self.calls.count("google", label, answer.is_ok());
        answer
    }

    fn url(&self, link: &Link, path: &[&str]) -> Url {
        let mut url = self.endpoint.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            let region = ["compute", "v1", "projects", &link.project, "regions", &link.region];
            segments.pop_if_empty().extend(region).extend(path);
        }
        url
    }

    async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        url: Url,
        body: Option<Body<'_>>,
    ) -> Result<T, CallError> {
        let headers = self.credentials.headers().await;
        let headers = headers.map_err(|why| CallError::Unprepared(format!("Google credentials: {why}")))?;
        let mut request = self.http().await?.request(method, url).headers(headers);
        if let Some(body) = body {
            request = request.json(&body);
        }
        let response = request.send().await.map_err(unanswered)?;
        let status = response.status();
        let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let body = read_reply(reqwest::Body::from(response)).await.map_err(|error| match error {
            ReplyError::Exceeded(bound) => unusable(bound),
            ReplyError::Broken(error) => unanswered(error),
        })?;
        if status == StatusCode::UNAUTHORIZED {
            self.credentials.discard();
        }
        interpret(status, retry_after.map(|seconds| Duration::from_secs(seconds).min(LONGEST_RETRY_AFTER)), &body)
    }

    async fn http(&self) -> Result<&Client, CallError> {
        let build = async || {
            let agent = concat!("hawser/", env!("CARGO_PKG_VERSION"));
            Client::builder().user_agent(agent).timeout(REPLY_TIME).redirect(redirect::Policy::none()).build()
        };
        let built = self.http.get_or_try_init(build).await;
        built.map_err(|error| CallError::Unprepared(format!("no HTTP client for Google: {}", describe(&error))))
    }
}

pub fn interpret<T: DeserializeOwned>(
    status: StatusCode,
    retry_after: Option<Duration>,
    body: &[u8],
) -> Result<T, CallError> {
    Extent::of(body).check().map_err(unusable)?;
    if !status.is_success() {
        return Err(CallError::Refused(Refusal::of_response(status, body).retrying_after(retry_after)));
    }
    serde_json::from_slice(body).map_err(|error| unusable(format!("is unreadable: {}", shortened(&error.to_string()))))
}

fn unusable(why: impl Display) -> CallError {
    CallError::Unanswered(format!("Google's answer {why}"))
}

/// The URL holds a request id, which would make each attempt's message a new one.
fn unanswered(error: reqwest::Error) -> CallError {
    if error.is_timeout() {
        return unusable(Exceeded::Time(REPLY_TIME));
    }
    CallError::Unanswered(format!("Google did not answer: {}", describe(&error.without_url())))
}
