//! Sends one request and reads its reply within hawser's bounds.

use hawser_engine::bounds::{Exceeded, Extent, REPLY_TIME, ReplyError, read_reply};
use reqwest::header::HeaderMap;
use reqwest::{Body, Client, Request, StatusCode};
use tokio::time::timeout;

use super::{AtlasError, Result};

pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    pub async fn to(request: Request, http: &Client) -> Result<Self> {
        let late = |_| AtlasError::Exceeded(Exceeded::Time(REPLY_TIME));
        let mut response = timeout(REPLY_TIME, http.execute(request)).await.map_err(late)??;
        let (status, headers) = (response.status(), std::mem::take(response.headers_mut()));
        let body = read_reply(Body::from(response)).await.map_err(|error| match error {
            ReplyError::Exceeded(bound) => AtlasError::Exceeded(bound),
            ReplyError::Broken(error) => error.into(),
        })?;
        // A proxy's error page is not JSON, and its status says more than its shape.
        if status.is_success() {
            Extent::of(&body).check().map_err(AtlasError::Exceeded)?;
        }
        Ok(Self { status, headers, body: body.into() })
    }

    pub fn refusal(&self) -> AtlasError {
        AtlasError::of(self.status, &self.body)
    }
}
