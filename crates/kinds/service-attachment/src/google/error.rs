//! The ways in which a call fails, and what each one implies.

use std::fmt;
use std::time::Duration;

use hawser_engine::bounds::shortened;
use reqwest::StatusCode;
use serde::Deserialize;

/// Google gives one or two reasons for a refusal.
const MOST_REASONS: usize = 16;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CallError {
    #[error("{0}")]
    Refused(Refusal),
    /// No usable answer came, so a write may or may not have been accepted.
    #[error("{0}")]
    Unanswered(String),
    /// Nothing was sent.
    #[error("{0}")]
    Unprepared(String),
}

impl CallError {
    /// Whether the same call may well work in a moment.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Unanswered(_)) || self.refusal().is_some_and(Refusal::is_transient)
    }

    pub fn leaves_doubt(&self) -> bool {
        matches!(self, Self::Unanswered(_) | Self::Refused(Refusal { status: Some(500..), .. }))
    }

    pub fn refusal(&self) -> Option<&Refusal> {
        match self {
            Self::Refused(refusal) => Some(refusal),
            Self::Unanswered(_) | Self::Unprepared(_) => None,
        }
    }
}

/// An error response, or the error that an operation ended with.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    status: Option<u16>,
    /// Like `notFound` in a response, and `RESOURCE_NOT_FOUND` in an operation.
    reasons: Vec<String>,
    message: String,
    pub retry_after: Option<Duration>,
}

#[derive(Deserialize)]
struct Envelope {
    error: Body,
}

#[derive(Deserialize)]
struct Body {
    message: String,
    #[serde(default)]
    errors: Vec<Detail>,
}

#[derive(Deserialize)]
struct Detail {
    reason: Option<String>,
}

impl Refusal {
    pub fn new(status: Option<u16>, reasons: Vec<String>, message: String) -> Self {
        let reasons = reasons.iter().take(MOST_REASONS).map(String::as_str).map(shortened).collect();
        Self { status, reasons, message: shortened(&message), retry_after: None }
    }

    pub fn of_response(status: StatusCode, retry_after: Option<Duration>, body: &[u8]) -> Self {
        let (reasons, message) = match serde_json::from_slice(body) {
            Ok(Envelope { error }) => (error.errors.into_iter().filter_map(|it| it.reason).collect(), error.message),
            Err(_) => (Vec::new(), "the answer did not come from the Compute Engine API".to_owned()),
        };
        Self { retry_after, ..Self::new(Some(status.as_u16()), reasons, message) }
    }

    /// A 404 without Google's reason may come from a proxy or a wrong endpoint, and proves nothing.
    pub fn is_not_found(&self) -> bool {
        self.has_reason(&["notFound", "RESOURCE_NOT_FOUND"])
    }

    pub fn is_name_taken(&self) -> bool {
        self.status == Some(409)
    }

    pub fn is_throttling(&self) -> bool {
        self.status == Some(429) || self.has_reason(&["rateLimitExceeded"])
    }

    /// A taken name and a stale fingerprint count, since the next read settles both.
    pub fn is_transient(&self) -> bool {
        matches!(self.status, Some(409 | 412 | 500 | 502 | 503 | 504))
            || self.is_throttling()
            || self.has_reason(&["resourceNotReady", "RESOURCE_NOT_READY", "CONDITION_NOT_MET"])
            || (self.status == Some(400) && self.message.contains("is not ready"))
    }

    fn has_reason(&self, wanted: &[&str]) -> bool {
        self.reasons.iter().any(|reason| wanted.contains(&reason.as_str()))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let status = self.status.map(|status| format!("HTTP {status}"));
        let codes: Vec<_> = status.iter().chain(&self.reasons).map(String::as_str).collect();
        write!(f, "{} ({})", self.message, codes.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn refusal(status: u16, reason: &str, message: &str) -> Refusal {
        let body = json!({"error": {"message": message, "errors": [{"reason": reason}]}});
        Refusal::of_response(StatusCode::from_u16(status).unwrap(), None, body.to_string().as_bytes())
    }

    #[test]
    fn load_and_races_are_transient_and_verdicts_are_not() {
        for status in [409, 412, 429, 500, 502, 503, 504] {
            assert!(refusal(status, "any", "").is_transient(), "{status}");
        }
        assert!(refusal(403, "rateLimitExceeded", "").is_transient());
        assert!(refusal(400, "resourceNotReady", "").is_transient());
        assert!(refusal(400, "invalid", "The resource 'x' is not ready").is_transient());
        for (status, reason) in [(400, "invalid"), (401, "authError"), (403, "forbidden"), (403, "QUOTA_EXCEEDED")] {
            assert!(!refusal(status, reason, "").is_transient(), "{status} {reason}");
        }
    }

    #[test]
    fn only_google_can_say_that_something_is_absent() {
        assert!(refusal(404, "notFound", "").is_not_found());
        assert!(!refusal(403, "forbidden", "").is_not_found());
        assert!(!Refusal::of_response(StatusCode::NOT_FOUND, None, b"<h1>Not Found</h1>").is_not_found());
    }
}
