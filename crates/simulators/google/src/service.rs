//! The way of one request: authentication, permissions, injected faults, the call itself, and the record of it.

use std::{
    io,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    Json,
    body::Body,
    extract::State,
    http::{HeaderMap, Method, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::{
    Call, EndpointStatus, Fault, Matching, Request, auth::Key, cloud::Cloud, discovery::Discovery, error::ApiError,
    faults, link::Link, operation::Operation, route::Route,
};

pub struct Service {
    pub key: &'static Key,
    pub discovery: Option<Arc<Discovery>>,
    pub cloud: Mutex<Cloud>,
    pub faults: Mutex<Vec<(Matching, Fault)>>,
    pub requests: Mutex<Vec<Request>>,
    pub violations: Mutex<Vec<String>>,
    pub stopped: CancellationToken,
}

pub async fn handle(
    State(service): State<Arc<Service>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response {
    let mut request = Request::new(method, &uri, &body);
    let (answer, fault) = service.serve(&mut request, &headers).await;
    let (status, body) = answer.map_or_else(|error| (error.status, error.body()), |body| (StatusCode::OK, body));
    service.record(Request { status: status.as_u16(), injected: fault.is_some(), ..request }, &body);
    if matches!(fault, Some(Fault::LostReply)) {
        let broken = futures::stream::iter([Err::<String, _>(io::Error::other("the reply is lost"))]);
        return Body::from_stream(broken).into_response();
    }
    (status, Json(body)).into_response()
}

impl Service {
    /// The cloud as it is now.
    pub fn cloud(&self) -> MutexGuard<'_, Cloud> {
        let mut cloud = self.cloud.lock();
        cloud.settle();
        cloud
    }

    async fn serve(&self, request: &mut Request, headers: &HeaderMap) -> (Result<Value, ApiError>, Option<Fault>) {
        let route = match self.authorize(request, headers) {
            Ok(route) => route,
            Err(refusal) => return (Err(refusal), None),
        };
        let fault = faults::take(&mut self.faults.lock(), request);
        (self.answer(&route, request, fault.as_ref()).await, fault)
    }

    /// Finds out what the request asks for, notes that in it, and checks that the caller may.
    fn authorize(&self, request: &mut Request, headers: &HeaderMap) -> Result<Route, ApiError> {
        let route = Route::of(request).ok_or_else(|| {
            let message = format!("The simulator does not serve {} {}", request.method, request.path);
            ApiError::new(StatusCode::NOT_IMPLEMENTED, "notImplemented", message)
        })?;
        let needed = route.permissions(&request.body);
        request.call = Some(route.call);
        request.permissions = needed.iter().map(|(permission, _)| *permission).collect();
        request.attachment = match route.call {
            Call::GetOperation | Call::WaitOperation => {
                self.cloud().operation(&route.link).ok().map(|operation| operation.target.name.clone())
            }
            _ => Some(route.link.name.clone()),
        };
        self.key.authenticate(headers, route.call.is_write())?;
        if let Some(granted) = &self.cloud().options.granted_permissions
            && let Some((permission, link)) = needed.iter().find(|(permission, _)| !granted.contains(*permission))
        {
            return Err(ApiError::forbidden(permission, link));
        }
        Ok(route)
    }

    async fn answer(&self, route: &Route, request: &Request, fault: Option<&Fault>) -> Result<Value, ApiError> {
        let error = |status: &u16, reason: &str, message: &str| {
            ApiError::new(StatusCode::from_u16(*status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR), reason, message)
        };
        let mut failure = None;
        match fault {
            Some(Fault::Http { status, reason, message }) => return Err(error(status, reason, message)),
            Some(Fault::FailedOperation { status, code, message }) => failure = Some(error(status, code, message)),
            Some(Fault::ConcurrentEdit) => self.renew_fingerprint(&route.link),
            Some(Fault::LostReply) | None => {}
        }
        if route.call == Call::WaitOperation {
            self.stopped.run_until_cancelled(self.wait_for(&route.link)).await;
        }
        self.cloud().answer(route, request, failure)
    }

    fn renew_fingerprint(&self, link: &Link) {
        let mut cloud = self.cloud();
        let link = cloud.projects.canonical(link.clone());
        cloud.attachments.entry(link).and_modify(|attachment| attachment.touch());
    }

    async fn wait_for(&self, operation: &Link) {
        let (began, limit) = (Instant::now(), self.cloud().options.wait_limit);
        while began.elapsed() < limit && self.cloud().operation(operation).is_ok_and(Operation::is_running) {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }

    fn record(&self, request: Request, answer: &Value) {
        if let Some(discovery) = &self.discovery {
            let made_up = request.injected || self.has_future_status();
            self.violations.lock().extend(discovery.check(&request, (!made_up).then_some(answer)));
        }
        self.requests.lock().push(request);
    }

    fn has_future_status(&self) -> bool {
        let cloud = self.cloud.lock();
        let mut endpoints = cloud.attachments.values().flat_map(|attachment| &attachment.endpoints);
        endpoints.any(|endpoint| matches!(endpoint.status, EndpointStatus::Future(_)))
    }
}
