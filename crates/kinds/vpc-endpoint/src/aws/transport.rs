//! The HTTP client of every AWS call and credential exchange. It checks each reply before the SDK decodes it.

use aws_config::BehaviorVersion;
use aws_sdk_ec2::config::http::{HttpRequest, HttpResponse};
use aws_smithy_runtime::client::defaults::default_http_client_plugin_v2;
use aws_smithy_runtime_api::client::http::{
    HttpClient, HttpConnector, HttpConnectorFuture, SharedHttpClient, SharedHttpConnector, http_client_fn,
};
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponentsBuilder;
use aws_smithy_runtime_api::client::runtime_plugin::RuntimePlugin;
use hawser_engine::bounds::{ReplyError, read_reply};

use super::document::{BadReply, Expected};
use super::paging::note_reply;

/// The SDK's own client, with its TLS and proxy settings, inside the checks.
pub fn checked_client() -> SharedHttpClient {
    let no_components = RuntimeComponentsBuilder::new("hawser");
    let plugin = default_http_client_plugin_v2(BehaviorVersion::latest());
    let client = plugin.and_then(|plugin| plugin.runtime_components(&no_components).http_client());
    let client = client.expect("the SDK is built with its default HTTPS client");
    http_client_fn(move |settings, components| {
        SharedHttpConnector::new(Checked(client.http_connector(settings, components)))
    })
}

#[derive(Debug)]
struct Checked(SharedHttpConnector);

impl HttpConnector for Checked {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let expected = Expected::of(&request);
        let response = self.0.call(request);
        HttpConnectorFuture::new(async move { read(response.await?, expected).await })
    }
}

async fn read(mut response: HttpResponse, expected: Expected) -> Result<HttpResponse, ConnectorError> {
    let body = read_reply(response.take_body()).await.map_err(|error| match error {
        ReplyError::Exceeded(bound) => refuse(BadReply::Exceeded(bound)),
        ReplyError::Broken(cause) => ConnectorError::io(cause),
    })?;
    if response.status().is_success() {
        note_reply(body.len(), expected.check(&body).map_err(refuse)?);
    }
    *response.body_mut() = body.into();
    Ok(response)
}

/// The SDK tries again after a cut document, as after a cut connection.
fn refuse(reply: BadReply) -> ConnectorError {
    match reply {
        BadReply::Malformed => ConnectorError::io(Box::new(reply)),
        BadReply::Exceeded(_) | BadReply::Foreign => ConnectorError::other(Box::new(reply), None),
    }
}
