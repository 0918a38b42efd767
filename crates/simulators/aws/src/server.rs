//! The HTTP side: what clients, and not helpers, pass through.

use std::io;
use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

use crate::cloud::Cloud;
use crate::wire::{ApiError, Call, Credential, Result, Service, Xml};
use crate::{Fault, Request, gate};

pub(crate) fn router(cloud: Arc<Cloud>) -> Router {
    Router::new().fallback(handle).with_state(cloud)
}

async fn handle(
    State(cloud): State<Arc<Cloud>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response {
    let credential = Credential::from_headers(&headers);
    let service = Service::addressed(&uri, credential.as_ref());
    let region = credential.as_ref().map_or(&cloud.options.region, |credential| &credential.region);
    match Call::from_client(service, region, method, &uri, &body) {
        // A task of its own, so that a client that dies mid-call cannot leave the call half done.
        Ok(call) => tokio::spawn(serve(cloud, call, credential))
            .await
            .unwrap_or_else(|error| refusal(service, &ApiError::internal(error))),
        Err(error) => refusal(service, &error),
    }
}

async fn serve(cloud: Arc<Cloud>, mut call: Call, credential: Option<Credential>) -> Response {
    let received = Instant::now();
    let admitted = gate::admit(&mut cloud.state(), &mut call, credential.as_ref());
    let reply_lost = matches!(admitted, Ok(Some(Fault::LoseReply)));
    let injected_body = match &admitted {
        Ok(Some(Fault::Reply(body))) => Some(body.clone()),
        _ => None,
    };
    let outcome = answer(&cloud, &call, admitted).await;
    let response = match (&outcome, injected_body) {
        (_, Some(body)) => xml_response(StatusCode::OK, body),
        (Ok(reply), None) => success(&call, reply),
        (Err(error), None) => refusal(call.service, error),
    };
    cloud.state().log.push(Request {
        service: call.service,
        iam_actions: call.iam_actions(),
        is_write: call.is_write(),
        caller: call.caller().map(|caller| caller.arn.clone()).unwrap_or_default(),
        action: call.action,
        account: call.scope.account,
        region: call.scope.region,
        parameters: call.params.into_map(),
        status: response.status().as_u16(),
        error_code: outcome.err().map(|error| error.code),
        reply_lost,
        received,
    });
    if reply_lost { broken_connection() } else { response }
}

async fn answer(cloud: &Cloud, call: &Call, admitted: Result<Option<Fault>>) -> Result<Xml> {
    match admitted? {
        Some(Fault::Error(error)) => return Err(error),
        Some(Fault::Delay(delay)) => tokio::time::sleep(delay).await,
        Some(Fault::Reply(_)) => return Ok(call.reply()),
        Some(Fault::LoseReply) | None => {}
    }
    cloud.perform(call).await
}

fn success(call: &Call, reply: &Xml) -> Response {
    let mut response = xml_response(StatusCode::OK, reply.document(call.service.namespace()));
    if call.action == "CreateHostedZone" {
        *response.status_mut() = StatusCode::CREATED;
        let location = format!("https://route53.amazonaws.com/2013-04-01{}", reply.text("HostedZone/Id"));
        response.headers_mut().extend(HeaderValue::try_from(location).map(|value| (header::LOCATION, value)));
    }
    response
}

fn refusal(service: Service, error: &ApiError) -> Response {
    let status = StatusCode::from_u16(error.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    xml_response(status, error.to_xml(service).document(service.namespace()))
}

fn xml_response(status: StatusCode, document: String) -> Response {
    (status, [(header::CONTENT_TYPE, "text/xml")], document).into_response()
}

/// A body that fails makes the server close the connection.
fn broken_connection() -> Response {
    let failing = futures::stream::iter([Err::<String, _>(io::Error::other("the reply is lost on purpose"))]);
    Body::from_stream(failing).into_response()
}
