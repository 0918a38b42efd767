use std::fmt::Display;

use super::{Service, Xml, random_text};

pub(crate) type Result<T> = std::result::Result<T, ApiError>;

/// A refusal in AWS's terms.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{code}: {message}")]
pub struct ApiError {
    pub status: u16,
    pub code: String,
    pub message: String,
}

impl ApiError {
    /// An error with the HTTP status that AWS gives `code`: 400 for all but a few.
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        let status = match code {
            "AuthFailure" | "NotAuthorizedException" => 401,
            "AccessDenied" | "ExpiredToken" | "InvalidClientTokenId" | "MissingAuthenticationToken" => 403,
            "UnauthorizedOperation" => 403,
            "NoSuchChange" | "NoSuchHostedZone" | "UnknownOperationException" => 404,
            "VPCAssociationAuthorizationNotFound" | "VPCAssociationNotFound" => 404,
            "HostedZoneAlreadyExists" => 409,
            "InternalError" | "InternalFailure" => 500,
            "RequestLimitExceeded" | "ServiceUnavailable" | "Unavailable" => 503,
            _ => 400,
        };
        Self { status, code: code.into(), message: message.into() }
    }

    pub(crate) fn internal(cause: impl Display) -> Self {
        Self::new("InternalError", format!("{cause:#}"))
    }

    pub(crate) fn invalid_parameter(message: impl Into<String>) -> Self {
        Self::new("InvalidParameter", message)
    }

    pub(crate) fn invalid_value(message: impl Into<String>) -> Self {
        Self::new("InvalidParameterValue", message)
    }

    /// Reads the error document of any of the three services.
    pub fn from_reply(status: u16, body: &str) -> Self {
        let document = Xml::parse(body).unwrap_or_default();
        match document.find("Errors/Error").or_else(|| document.find("Error")) {
            Some(error) => Self { status, code: error.text("Code").into(), message: error.text("Message").into() },
            None => Self::internal(format!("HTTP {status} with no AWS error in it: {body}")),
        }
    }

    pub(crate) fn to_xml(&self, service: Service) -> Xml {
        let error = Xml::new("Error").field("Code", &self.code).field("Message", &self.message);
        let request_id = random_text(16, 32);
        if service == Service::Ec2 {
            return Xml::new("Response").with(Xml::new("Errors").with(error)).field("RequestID", request_id);
        }
        let blame = if self.status < 500 { "Sender" } else { "Receiver" };
        Xml::new("ErrorResponse").with(error.field("Type", blame)).field("RequestId", request_id)
    }
}
