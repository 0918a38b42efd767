//! The real server behind one of the proxy's ports.

use anyhow::Result;
use axum::body::Body;
use axum::response::Response;
use http::header::{CONTENT_LENGTH, HOST};

use super::Request;
use crate::Identity;

pub(super) enum Upstream {
    ApiServer(kube::Client),
    Cloud { url: String, client: reqwest::Client },
}

impl Upstream {
    pub async fn api_server(identity: &Identity) -> Result<Self> {
        let mut config = identity.config().await?;
        // It is for hawser to try again.
        config.default_retry = false;
        Ok(Self::ApiServer(config.try_into()?))
    }

    pub fn cloud(url: String) -> Result<Self> {
        Ok(Self::Cloud { url, client: reqwest::Client::builder().no_proxy().tls_certs_only([]).build()? })
    }

    /// Returns when the head of the answer has come. Its body streams.
    pub async fn send(&self, request: &Request) -> Result<Response> {
        let Request { method, uri, mut headers, body, .. } = request.clone();
        headers.remove(HOST);
        headers.remove(CONTENT_LENGTH);
        Ok(match self {
            Self::ApiServer(client) => {
                let mut request = http::Request::builder().method(method).uri(uri).body(body.into_bytes().into())?;
                *request.headers_mut() = headers;
                client.send(request).await?.map(Body::new)
            }
            Self::Cloud { url, client } => {
                let request = client.request(method, format!("{url}{uri}")).headers(headers).body(body);
                http::Response::from(request.send().await?).map(Body::new)
            }
        })
    }
}
