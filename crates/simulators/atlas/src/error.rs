//! Refusals, in the shape Atlas gives them.

use std::fmt;

use axum::http::StatusCode;
use serde_json::{Value, json};

pub type Result<T, E = Refusal> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub struct Refusal {
    pub status: u16,
    code: String,
    detail: String,
    parameters: Vec<String>,
}

impl Refusal {
    pub fn new(status: u16, code: &str, detail: impl Into<String>) -> Self {
        Self { status, code: code.into(), detail: detail.into(), parameters: Vec::new() }
    }

    pub fn missing(attribute: &str) -> Self {
        Self::new(400, "MISSING_ATTRIBUTE", format!("The required attribute {attribute} was not specified."))
            .about(&[attribute])
    }

    pub fn invalid(attribute: &str, why: &str) -> Self {
        Self::new(400, "INVALID_ATTRIBUTE", format!("Invalid attribute {attribute} specified: {why}."))
            .about(&[attribute])
    }

    pub fn no_resource(path: &str) -> Self {
        Self::new(404, "RESOURCE_NOT_FOUND", format!("Cannot find resource {path}.")).about(&[path])
    }

    pub fn about(mut self, parameters: &[&str]) -> Self {
        self.parameters = parameters.iter().map(ToString::to_string).collect();
        self
    }

    pub fn body(&self) -> Value {
        let reason = StatusCode::from_u16(self.status).ok().and_then(|status| status.canonical_reason());
        json!({
            "error": self.status,
            "errorCode": self.code,
            "detail": self.detail,
            "parameters": self.parameters,
            "reason": reason.unwrap_or_default(),
        })
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}", self.status, self.code, self.detail)
    }
}

impl std::error::Error for Refusal {}

/// Refuses with 400 unless the rule holds.
pub fn require(holds: bool, code: &str, detail: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Refusal::new(400, code, detail)) }
}

/// Refuses an attribute unless the rule holds.
pub fn check(holds: bool, attribute: &str, why: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Refusal::invalid(attribute, why)) }
}
