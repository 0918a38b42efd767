//! Kubernetes watches, which stream through the proxy one event at a time.

use std::future::ready;
use std::io;
use std::sync::Arc;

use axum::body::Body;
use futures::{AsyncBufReadExt, StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use serde_json::json;
use tokio_util::sync::CancellationToken;

#[derive(Default)]
pub struct Watches(Mutex<Era>);

/// The time from one expiry to the next.
#[derive(Default)]
struct Era {
    /// `Some` while events are being dropped.
    hidden: Option<Vec<String>>,
    expired: CancellationToken,
}

impl Watches {
    /// Drops every event from now until [`Self::expire`].
    pub fn hide_events(&self) {
        self.0.lock().hidden.get_or_insert_default();
    }

    /// The JSON text of the events that have been dropped since [`Self::hide_events`].
    pub fn hidden_events(&self) -> Vec<String> {
        self.0.lock().hidden.clone().unwrap_or_default()
    }

    /// Ends every open watch with 410 Gone, as the API server does when it no longer has the events.
    pub fn expire(&self) {
        std::mem::take(&mut *self.0.lock()).expired.cancel();
    }

    pub(super) fn relay(self: Arc<Self>, events: Body) -> Body {
        let expired = self.0.lock().expired.clone();
        let events = events.into_data_stream().map_err(io::Error::other).into_async_read().lines();
        let shown = events.try_filter(move |event| ready(!self.hides(event)));
        let shown = shown.take_until(expired.clone().cancelled_owned());
        let last = stream::iter([Ok(gone())]).filter(move |_| ready(expired.is_cancelled()));
        Body::from_stream(shown.chain(last).map_ok(|event| event + "\n"))
    }

    fn hides(&self, event: &str) -> bool {
        self.0.lock().hidden.as_mut().map(|hidden| hidden.push(event.to_owned())).is_some()
    }
}

fn gone() -> String {
    let status = json!({
        "apiVersion": "v1", "kind": "Status", "metadata": {}, "status": "Failure", "code": 410, "reason": "Expired",
        "message": "too old resource version",
    });
    json!({"type": "ERROR", "object": status}).to_string()
}
