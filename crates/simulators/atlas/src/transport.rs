//! One HTTP exchange: authentication, injected faults, media types, the log and the conformance check.

use std::{io, sync::Arc};

use axum::{
    body::{Body, Bytes},
    extract::State,
    http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use crate::{
    Request, api,
    call::Reply,
    clock::Due,
    error::{Refusal, Result, require},
    fault::Effect,
    server::Shared,
};

struct Answer {
    reply: Reply,
    headers: Vec<(HeaderName, String)>,
    lost: bool,
}

pub async fn serve(
    State(shared): State<Arc<Shared>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let target = uri.path_and_query().map_or("/", |target| target.as_str());
    let mut request = read(&method, target, &headers, &body);
    let authorization = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let answer = match authenticate(&shared, &request, target, authorization) {
        Ok(()) => {
            request.authenticated = true;
            let pace = *shared.pace.lock();
            shared.catch_up(pace).await;
            answer_or_fault(&shared, &mut request, &body)
        }
        Err(answer) => answer,
    };
    request.status = answer.reply.status;
    request.error_code = answer.reply.body["errorCode"].as_str().map(String::from);
    if let Some(description) =
        shared.description.as_ref().filter(|_| request.authenticated && !request.is_token_request())
    {
        let genuine = (!request.faulted).then_some(&answer.reply);
        let findings = description.check(&request, genuine);
        shared.violations.lock().extend(findings);
    }
    shared.requests.lock().push(request);
    answer.into_response()
}

fn read(method: &Method, target: &str, headers: &HeaderMap, body: &[u8]) -> Request {
    let mut request = Request::new(method.as_str(), target);
    request.headers = headers
        .iter()
        .filter(|(name, _)| **name != header::AUTHORIZATION)
        .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned()))
        .collect();
    request.version = request.header("accept").and_then(version_in).map(String::from);
    request.body = serde_json::from_slice(body).unwrap_or_default();
    request
}

/// The date in a versioned media type.
pub fn version_in(media_type: &str) -> Option<&str> {
    let (date, _) = media_type.strip_prefix("application/vnd.atlas.")?.split_once("+json")?;
    date.parse::<jiff::civil::Date>().is_ok().then_some(date)
}

fn authenticate(shared: &Shared, request: &Request, target: &str, authorization: &str) -> Result<(), Answer> {
    let mut gate = shared.gate.lock();
    if request.is_token_request() {
        let refused = || Answer::json(Reply { status: 401, body: json!({"error": "invalid_client"}) });
        return gate.is_service_account(authorization).then_some(()).ok_or_else(refused);
    }
    gate.admit(&request.method, target, authorization).map_err(|challenge| {
        let refusal = Refusal::new(401, "UNEXPECTED_ERROR", "You are not authorized for this resource.");
        Answer::from(refusal).with(header::WWW_AUTHENTICATE, Some(challenge))
    })
}

fn answer_or_fault(shared: &Shared, request: &mut Request, body: &[u8]) -> Answer {
    let effect = shared.faults.lock().iter_mut().find_map(|fault| fault.strike(request));
    request.faulted = effect.is_some();
    let genuine = || answer(shared, request, body).unwrap_or_else(Answer::from);
    match effect {
        None => genuine(),
        Some(Effect::LoseReply) => Answer { lost: true, ..genuine() },
        Some(Effect::Bare(status)) => Answer::new(Reply { status, body: Value::Null }),
        Some(Effect::Refuse { refusal, retry_after }) => {
            Answer::from(refusal).with(header::RETRY_AFTER, retry_after.map(|seconds| seconds.to_string()))
        }
    }
}

fn answer(shared: &Shared, request: &Request, body: &[u8]) -> Result<Answer> {
    if request.is_token_request() && request.method == "POST" {
        return Ok(Answer::json(shared.gate.lock().issue_token(body)));
    }
    let version = negotiate(shared, request)?;
    if api::takes_body(request) {
        let declared = request.header("content-type").unwrap_or_default();
        if !declared.starts_with("application/json") && version_in(declared).is_none_or(|date| date < version) {
            let detail = format!("The body must be {}.", media_type(version));
            return Err(Refusal::new(415, "UNSUPPORTED_MEDIA_TYPE", detail));
        }
        require(
            request.body.is_object() || request.body.is_array(),
            "INVALID_JSON",
            "The body is not a JSON document.",
        )?;
    }
    let call = shared.call(request, Due::after(shared.options.transition));
    let reply = shared.lag.lock().route(&mut shared.organization.lock(), &call)?;
    Ok(Answer::new(reply).with(header::CONTENT_TYPE, Some(media_type(version))))
}

/// Atlas answers in the newest version that is not later than the date asked for.
fn negotiate(shared: &Shared, request: &Request) -> Result<&'static str> {
    let served = api::version(request);
    let asked = request.version.as_deref();
    if asked.is_some_and(|asked| asked >= served) {
        return Ok(served);
    }
    if asked.is_some() {
        api::refuse_asymmetric(&mut shared.organization.lock(), request)?;
    }
    Err(Refusal::new(406, "INVALID_VERSION_DATE", format!("This call is served as {}.", media_type(served))))
}

pub fn media_type(version: &str) -> String {
    format!("application/vnd.atlas.{version}+json")
}

impl Answer {
    fn new(reply: Reply) -> Self {
        Self { reply, headers: Vec::new(), lost: false }
    }

    fn json(reply: Reply) -> Self {
        Self::new(reply).with(header::CONTENT_TYPE, Some("application/json".into()))
    }

    fn with(mut self, name: HeaderName, value: Option<String>) -> Self {
        self.headers.extend(value.map(|value| (name, value)));
        self
    }
}

impl From<Refusal> for Answer {
    fn from(refusal: Refusal) -> Self {
        Self::json(Reply { status: refusal.status, body: refusal.body() })
    }
}

impl IntoResponse for Answer {
    fn into_response(self) -> Response {
        if self.lost {
            // A body that fails at once makes the server drop the connection before it has sent the status line.
            let broken = futures::stream::iter([Err::<Bytes, _>(io::Error::other("the reply is lost"))]);
            return (StatusCode::BAD_GATEWAY, Body::from_stream(broken)).into_response();
        }
        let Reply { status, body } = self.reply;
        let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let headers =
            self.headers.into_iter().filter_map(|(name, value)| Some((name, HeaderValue::try_from(value).ok()?)));
        let body = if body.is_null() { Body::empty() } else { Body::from(body.to_string()) };
        (status, headers.collect::<HeaderMap>(), body).into_response()
    }
}
