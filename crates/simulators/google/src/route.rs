//! Which call a request is, and which permissions it takes.

use serde_json::Value;

use crate::{
    Request,
    error::ApiError,
    link::{self, Collection, Link, NAME_PATTERN},
};

/// The calls that the simulator serves. The first four are on service attachments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    Get,
    Insert,
    Patch,
    Delete,
    GetOperation,
    WaitOperation,
}

impl Call {
    pub fn is_write(self) -> bool {
        matches!(self, Self::Insert | Self::Patch | Self::Delete)
    }

    /// Google's name for the call, such as `compute.serviceAttachments.insert`.
    pub fn method_id(self) -> &'static str {
        match self {
            Self::Get => "compute.serviceAttachments.get",
            Self::Insert => "compute.serviceAttachments.insert",
            Self::Patch => "compute.serviceAttachments.patch",
            Self::Delete => "compute.serviceAttachments.delete",
            Self::GetOperation => "compute.regionOperations.get",
            Self::WaitOperation => "compute.regionOperations.wait",
        }
    }

    fn permission(self) -> &'static str {
        match self {
            Self::Insert => "compute.serviceAttachments.create",
            Self::Patch => "compute.serviceAttachments.update",
            Self::WaitOperation => Self::GetOperation.method_id(),
            Self::Get | Self::Delete | Self::GetOperation => self.method_id(),
        }
    }
}

pub struct Route {
    pub call: Call,
    /// The attachment or operation that is addressed. An insert names it in the body.
    pub link: Link,
}

impl Route {
    pub fn of(request: &Request) -> Option<Self> {
        let segments = request.segments();
        let segments: Vec<&str> = segments.iter().map(String::as_str).collect();
        let ["compute", "v1", "projects", project, "regions", region, rest @ ..] = segments.as_slice() else {
            return None;
        };
        let (attachments, operations) = (Collection::ServiceAttachments, Collection::Operations);
        let (call, collection, name) = match (request.method.as_str(), rest) {
            ("POST", ["serviceAttachments"]) => {
                (Call::Insert, attachments, request.body["name"].as_str().unwrap_or(""))
            }
            ("GET", ["serviceAttachments", name]) => (Call::Get, attachments, *name),
            ("PATCH", ["serviceAttachments", name]) => (Call::Patch, attachments, *name),
            ("DELETE", ["serviceAttachments", name]) => (Call::Delete, attachments, *name),
            ("GET", ["operations", name]) => (Call::GetOperation, operations, *name),
            ("POST", ["operations", name, "wait"]) => (Call::WaitOperation, operations, *name),
            _ => return None,
        };
        Some(Self { call, link: collection.link(project, region, name) })
    }

    pub fn check_path(&self) -> Result<(), ApiError> {
        if !link::is_project(&self.link.project) {
            return Err(ApiError::invalid("project", &self.link.project, "Must be a project id or number."));
        }
        Self::check_name("region", &self.link.region)?;
        match self.call {
            Call::Insert => Ok(()),
            Call::Get | Call::Patch | Call::Delete => Self::check_name("serviceAttachment", &self.link.name),
            Call::GetOperation | Call::WaitOperation => Self::check_name("operation", &self.link.name),
        }
    }

    pub fn check_name(field: &str, name: &str) -> Result<(), ApiError> {
        if link::is_name(name) {
            return Ok(());
        }
        Err(ApiError::invalid(field, name, format!("Must be a match of regex '{NAME_PATTERN}'")))
    }

    /// Each permission that the call takes, with the resource it is taken on.
    pub fn permissions(&self, body: &Value) -> Vec<(&'static str, Link)> {
        let used = |permission, collection, text: &Value| {
            let text = text.as_str()?;
            Some((
                permission,
                self.link.resolve(collection, text).unwrap_or_else(|| self.link.sibling(collection, text)),
            ))
        };
        let mut needed = vec![(self.call.permission(), self.link.clone())];
        needed.extend(used("compute.forwardingRules.use", Collection::ForwardingRules, &body["targetService"]));
        let subnets = body["natSubnets"].as_array().into_iter().flatten();
        needed.extend(subnets.filter_map(|subnet| used("compute.subnetworks.use", Collection::Subnetworks, subnet)));
        needed
    }
}
