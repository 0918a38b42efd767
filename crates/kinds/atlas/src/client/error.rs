//! Failures of Atlas calls, worded for a condition.

use std::time::Duration;

use hawser_cloud::HttpError;
use hawser_engine::bounds::{Exceeded, MESSAGE_BYTES, shortened};
use reqwest::StatusCode;
use serde::Deserialize;

#[derive(Clone, Debug, thiserror::Error)]
pub enum AtlasError {
    #[error("Atlas answered {} {code}: {detail}", status.as_u16())]
    Refused { status: StatusCode, code: String, detail: String },
    /// An answer with no error code, which proves nothing about what exists.
    #[error("Atlas answered {0}")]
    Bare(StatusCode),
    #[error("{refusal} (hawser is holding back its calls)")]
    Throttled { refusal: Box<Self>, wait: Duration },
    #[error("hawser is holding back its calls, to stay under Atlas's rate limit of {refill} a minute")]
    Paced { refill: u32, wait: Duration },
    #[error("Atlas's reply {0}")]
    Exceeded(Exceeded),
    #[error("Atlas could not be reached: {0}")]
    Unreachable(String),
    #[error("Atlas's answer could not be used: {0}")]
    Unexpected(String),
    #[error("{0:?} cannot be a name in Atlas")]
    BadName(String),
    #[error("a value is still the blank that `hawser import` wrote, and a blank is never sent")]
    Blank,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Refusal {
    error_code: String,
    detail: Option<String>,
}

impl AtlasError {
    pub(super) fn of(status: StatusCode, body: &[u8]) -> Self {
        let Ok(Refusal { error_code, detail }) = serde_json::from_slice(body) else { return Self::Bare(status) };
        // Atlas files a wrong key under this code, which would send the reader the wrong way.
        if status == StatusCode::UNAUTHORIZED && error_code == "UNEXPECTED_ERROR" {
            return Self::Bare(status);
        }
        Self::Refused { status, code: shortened(&error_code), detail: shortened(&detail.unwrap_or_default()) }
    }

    pub fn is(&self, codes: &[&str]) -> bool {
        matches!(self, Self::Refused { code, .. } if codes.contains(&code.as_str()))
    }

    /// Whether a create may have been refused because the thing is there.
    pub(super) fn is_duplicate(&self) -> bool {
        matches!(self, Self::Refused { status: StatusCode::CONFLICT, .. }) || self.is(&["DUPLICATE_CLUSTER_NAME"])
    }

    /// How long no call will be made.
    pub fn wait(&self) -> Option<Duration> {
        match self {
            Self::Throttled { wait, .. } | Self::Paced { wait, .. } => Some(*wait),
            _ => None,
        }
    }

    /// Unlike `NOT_IN_GROUP`, this is not about what the credentials may see.
    pub fn project_is_gone(&self) -> bool {
        self.is(&["GROUP_NOT_FOUND"])
    }

    /// Whether Atlas does not accept the credentials, or does not let them do this.
    pub fn is_about_credentials(&self) -> bool {
        let (Self::Refused { status, .. } | Self::Bare(status)) = self else { return false };
        matches!(*status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)
    }

    /// Masks a secret in the message, since Atlas may quote a value that it refuses.
    #[must_use]
    pub(super) fn without(mut self, secret: &str) -> Self {
        let Self::Refused { detail, .. } = &mut self else { return self };
        *detail = match detail.strip_suffix("...") {
            // Shortening may have cut a quotation in two, and its first part would not be recognised.
            Some(cut) if detail.len() >= MESSAGE_BYTES => {
                let masked = cut.replace(secret, "***");
                format!("{}...", &masked[..masked.floor_char_boundary(masked.len().saturating_sub(secret.len()))])
            }
            _ => detail.replace(secret, "***"),
        };
        self
    }
}

impl From<reqwest::Error> for AtlasError {
    fn from(error: reqwest::Error) -> Self {
        HttpError::from(error).into()
    }
}

impl From<HttpError> for AtlasError {
    fn from(error: HttpError) -> Self {
        match error {
            HttpError::NotSent(why) | HttpError::Unreachable(why) => Self::Unreachable(why),
            HttpError::Exceeded(bound) => Self::Exceeded(bound),
        }
    }
}
