//! An OAuth token server's reply.

use std::time::{Duration, Instant};

use serde::Deserialize;

use super::EXPIRY_MARGIN;

#[derive(Deserialize)]
pub struct Grant {
    pub access_token: String,
    /// In seconds.
    #[serde(default)]
    expires_in: u64,
    #[serde(skip, default = "Instant::now")]
    received: Instant,
}

impl Grant {
    pub fn parse(reply: &[u8]) -> Result<Self, String> {
        serde_json::from_slice(reply).map_err(|_| "the token server's reply holds no access token".to_owned())
    }

    pub fn will_last(&self) -> bool {
        self.received.elapsed() + EXPIRY_MARGIN < Duration::from_secs(self.expires_in)
    }
}
