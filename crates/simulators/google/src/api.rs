//! The calls of the Compute API, carried out on the cloud.

use std::time::Instant;

use jiff::Timestamp;
use serde_json::Value;
use uuid::Uuid;

use crate::{
    Attachment, Call, Delivery, Request, Settings,
    cloud::Cloud,
    error::ApiError,
    link::{Collection, Link},
    operation::{Change, Operation, Progress},
    route::Route,
    wire,
};

/// What an accepted write's operation will come to.
type Outcome = Result<Change, ApiError>;

impl Cloud {
    /// Answers a call. With `failure`, a write that is accepted gets an operation that ends in that error.
    pub fn answer(&mut self, route: &Route, request: &Request, failure: Option<ApiError>) -> Result<Value, ApiError> {
        route.check_path()?;
        if !self.projects.knows(&route.link.project) {
            return Err(ApiError::not_found(format!("projects/{}", route.link.project)));
        }
        let link = self.projects.canonical(route.link.clone());
        match route.call {
            Call::Get => self.get(&link),
            Call::GetOperation | Call::WaitOperation => self.operation(&link).map(Operation::render),
            Call::Insert | Call::Patch | Call::Delete => self.write(route.call, link, request, failure),
        }
    }

    pub fn operation(&self, link: &Link) -> Result<&Operation, ApiError> {
        let link = self.projects.canonical(link.clone());
        let found = self.operations.iter().find(|operation| operation.link == link && !operation.forgotten);
        found.ok_or_else(|| ApiError::not_found(link))
    }

    fn get(&mut self, link: &Link) -> Result<Value, ApiError> {
        let hidden = self.is_being_created(link) && !self.options.visible_while_creating;
        let attachment = match (self.attachments.get(link), self.lingering.get_mut(link)) {
            (Some(attachment), _) if !hidden => attachment.clone(),
            (None, Some((attachment, reads @ 1..))) => {
                *reads -= 1;
                attachment.clone()
            }
            _ => return Err(ApiError::not_found(link)),
        };
        Ok(self.render(link, &attachment))
    }

    fn write(
        &mut self,
        call: Call,
        target: Link,
        request: &Request,
        failure: Option<ApiError>,
    ) -> Result<Value, ApiError> {
        let request_id = request.request_id().map(parse_request_id).transpose()?;
        let is_replay = |operation: &&Operation| {
            request_id.is_some() && operation.request_id == request_id && operation.target.project == target.project
        };
        if let Some(original) = self.operations.iter().find(is_replay) {
            return Ok(original.render());
        }
        let outcome = match call {
            Call::Insert => self.insert(&target, &request.body)?,
            Call::Patch => self.patch(&target, &request.body)?,
            _ => self.idle(&target).map(|_| Ok(Change::Remove))?,
        };
        let (id, started) = (fastrand::u64(1 << 60..1 << 63), Timestamp::now());
        let operation = Operation {
            id,
            link: target.sibling(Collection::Operations, &format!("operation-{}-{id:x}", started.as_millisecond())),
            call,
            target_id: self.attachments[&target].id,
            target,
            request_id,
            started,
            due: Instant::now() + self.options.operation_time,
            forgotten: false,
            progress: Progress::Running(failure.map_or(outcome, Err)),
        };
        let body = operation.render();
        self.operations.push(operation);
        Ok(body)
    }

    fn insert(&mut self, link: &Link, body: &Value) -> Result<Outcome, ApiError> {
        let settings = wire::merge(&Settings::default(), body)?;
        Route::check_name("resource.name", &link.name)?;
        if self.attachments.contains_key(link) {
            return Err(ApiError::already_exists(link));
        }
        if self.running_on(link).is_some() {
            return Err(ApiError::not_ready(link));
        }
        let settings = self.admit(link, settings)?;
        let exclusive = deliver(self.options.already_in_use, self.check_exclusive(link, &settings))?;
        let attachment = Attachment::new(self.take_id(), settings);
        self.lingering.remove(link);
        self.attachments.insert(link.clone(), attachment);
        Ok(exclusive.map(|()| Change::Create))
    }

    fn patch(&self, link: &Link, body: &Value) -> Result<Outcome, ApiError> {
        let live = self.idle(link)?;
        let settings = wire::merge(&live.settings, body)?;
        let fingerprint = live.fingerprint.clone();
        if body["fingerprint"] != fingerprint {
            return deliver(self.options.stale_fingerprint, Err(ApiError::stale_fingerprint()));
        }
        let settings = Box::new(self.admit(link, settings)?);
        self.check_change(link, &live.settings, &settings, body)?;
        let exclusive = deliver(self.options.already_in_use, self.check_exclusive(link, &settings))?;
        Ok(exclusive.map(|()| Change::Update { settings, fingerprint }))
    }

    /// The attachment, provided that no operation is working on it.
    fn idle(&self, link: &Link) -> Result<&Attachment, ApiError> {
        let attachment = self.attachments.get(link).ok_or_else(|| ApiError::not_found(link))?;
        self.running_on(link).map_or(Ok(attachment), |_| Err(ApiError::not_ready(link)))
    }
}

/// Makes a refusal the response (the outer error) or the end of the operation (the inner one).
fn deliver<T>(delivery: Delivery, check: Result<T, ApiError>) -> Result<Result<T, ApiError>, ApiError> {
    match delivery {
        Delivery::Response => check.map(Ok),
        Delivery::Operation => Ok(check),
    }
}

fn parse_request_id(text: &str) -> Result<Uuid, ApiError> {
    let id = Uuid::try_parse(text).ok().filter(|id| !id.is_nil());
    id.ok_or_else(|| ApiError::invalid("requestId", text, "Must be a valid UUID other than zero."))
}
