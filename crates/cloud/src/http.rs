//! Sends one request to a cloud's JSON API, and reads its reply within hawser's bounds.

use std::sync::OnceLock;
use std::time::Duration;

use hawser_engine::bounds::{Exceeded, Extent, REPLY_TIME, ReplyError, read_reply};
use hawser_engine::describe;
use reqwest::header::{HeaderMap, RETRY_AFTER};
use reqwest::{Body, Client, Request, StatusCode, redirect};
use tokio::time::timeout;
use url::Url;

/// A client that is built on first use. It follows no redirect, and retries nothing.
#[derive(Default)]
pub struct Http(OnceLock<Client>);

#[derive(Clone, Debug, PartialEq)]
pub enum HttpError {
    /// The request could not be built, so nothing was sent.
    NotSent(String),
    /// The connection failed. The request may have arrived.
    Unreachable(String),
    /// The reply passed a bound.
    Exceeded(Exceeded),
}

pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Http {
    /// The client with which to build a request for [`send`](Self::send).
    pub fn client(&self) -> Result<&Client, HttpError> {
        if let Some(client) = self.0.get() {
            return Ok(client);
        }
        let agent = concat!("hawser/", env!("CARGO_PKG_VERSION"));
        let client = Client::builder().user_agent(agent).redirect(redirect::Policy::none()).build()?;
        Ok(self.0.get_or_init(|| client))
    }

    pub async fn send(&self, request: Request) -> Result<Reply, HttpError> {
        let late = |_| HttpError::Exceeded(Exceeded::Time(REPLY_TIME));
        let mut response = timeout(REPLY_TIME, self.client()?.execute(request)).await.map_err(late)??;
        let status = response.status();
        let headers = std::mem::take(response.headers_mut());
        let body = read_reply(Body::from(response)).await.map_err(|error| match error {
            ReplyError::Exceeded(bound) => HttpError::Exceeded(bound),
            ReplyError::Broken(error) => error.into(),
        })?;
        // A proxy's error page is not JSON, and its status says more than its shape.
        if status.is_success() {
            Extent::of(&body).check().map_err(HttpError::Exceeded)?;
        }
        Ok(Reply { status, headers, body: body.into() })
    }
}

impl Reply {
    /// The wait that the server asks for, if it gives one in seconds.
    pub fn retry_after(&self) -> Option<Duration> {
        self.headers.get(RETRY_AFTER)?.to_str().ok()?.parse().ok().map(Duration::from_secs)
    }
}

impl From<reqwest::Error> for HttpError {
    /// Leaves out the URL. It may hold a request id, which would make each attempt's message a new one.
    fn from(error: reqwest::Error) -> Self {
        let variant = if error.is_builder() { Self::NotSent } else { Self::Unreachable };
        variant(describe(&error.without_url()))
    }
}

/// Parses a flag that names an API's base URL.
pub fn web_address(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).map_err(|error| format!("expected an http or https URL: {error}"))?;
    matches!(url.scheme(), "http" | "https").then_some(url).ok_or_else(|| "expected an http or https URL".to_owned())
}
