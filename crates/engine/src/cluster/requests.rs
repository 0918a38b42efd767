//! Sends a request to a cluster, and reads its reply within the bounds.
//!
//! Replies stay text until [`decode`](super::decode), because the client's own decoding logs a body it cannot read.

use http::header::CONTENT_TYPE;
use kube::Resource;
use kube::api::{GetParams, PostParams};
use kube::client::Body;
use kube::core::{Request, Status};
use serde::Serialize;
use serde_json::json;

use super::client::LimitedBySender;
use super::{Address, Cluster, ClusterError, Served, unless_absent};
use crate::bounds::memory::reserve;
use crate::bounds::{Extent, REMOTE_REPLY_BYTES, REPLY_BYTES, ReplyError, read_up_to};

pub type Outgoing = http::Request<Vec<u8>>;

/// What becomes of a resource that is nested too deeply, or holds too many values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Oversize {
    Refuse,
    /// Its deepest parts are left out, which is enough for a deletion or for the reply to a write.
    Clip,
    /// It is returned as it is, for a caller that measures it.
    Keep,
}

impl Oversize {
    pub async fn handle(self, json: String) -> Result<String, ClusterError> {
        if self == Self::Keep {
            return Ok(json);
        }
        let extent = Extent::of(json.as_bytes());
        if self == Self::Refuse {
            extent.check().map_err(ClusterError::PastBound)?;
        }
        let (extent, json) = match extent.clip(&json, 1) {
            Some(clipped) => (Extent::of(clipped.as_bytes()), clipped),
            None => (extent, json),
        };
        extent.check_counts(1).map_err(ClusterError::PastBound)?;
        reserve(extent.decoded_bytes()).await;
        Ok(json)
    }
}

impl Cluster {
    pub(crate) async fn send(&self, request: Outgoing, oversize: Oversize) -> Result<String, ClusterError> {
        let limit = if self.is_remote() { REMOTE_REPLY_BYTES } else { REPLY_BYTES };
        oversize.handle(self.send_within(limit, request).await?).await
    }

    pub(crate) async fn fetch(
        &self,
        served: &Served,
        address: &Address,
        oversize: Oversize,
    ) -> Result<Option<String>, ClusterError> {
        unless_absent(
            self.send(served.collection_of(address)?.get(&address.name, &GetParams::default())?, oversize).await,
        )
    }

    /// Creates a resource of a built-in kind, which needs no discovery.
    pub(crate) async fn post<T: Resource<DynamicType = ()> + Serialize>(
        &self,
        namespace: Option<&str>,
        params: &PostParams,
        resource: &T,
    ) -> Result<String, ClusterError> {
        let request = Request::new(T::url_path(&(), namespace)).create(params, json!(resource).to_string().into())?;
        self.send(request, Oversize::Refuse).await
    }

    pub(super) async fn send_within(&self, limit: usize, request: Outgoing) -> Result<String, ClusterError> {
        read_text(limit, self.open(limit, request).await?).await
    }

    /// The unread body of a reply that reports success. `limit` is for the body of one that does not.
    pub(super) async fn open(&self, limit: usize, mut request: Outgoing) -> Result<Body, ClusterError> {
        request.extensions_mut().insert(LimitedBySender);
        if request.headers().get(CONTENT_TYPE).is_some_and(|type_| type_ == "application/apply-patch+yaml") {
            request = request.map(|json| escaped_for_yaml(&String::from_utf8_lossy(&json)).into_bytes());
        }
        let (head, body) = self.client.send(request.map(Body::from)).await?.into_parts();
        if head.status.as_u16() < 400 {
            return Ok(body);
        }
        let text = read_text(limit, body).await?;
        // A proxy answers with plain text or a web page. No real reason has a space, so callers can tell it apart.
        let plain = || Status::failure(text.trim(), "not a Status").with_code(head.status.as_u16());
        Err(ClusterError::Refused(Box::new(status(&text).unwrap_or_else(plain))))
    }
}

/// The API server's own account of a failure, if that is what the text is.
pub(super) fn status(text: &str) -> Option<Status> {
    Extent::of(text.as_bytes()).check().ok()?;
    serde_json::from_str(text).ok()
}

async fn read_text(limit: usize, body: Body) -> Result<String, ClusterError> {
    let bytes = read_up_to(limit, body).await.map_err(|error| match error {
        ReplyError::Exceeded(bound) => ClusterError::PastBound(bound),
        ReplyError::Broken(error) => error.into(),
    })?;
    Ok(String::from_utf8(bytes).map_err(kube::Error::FromUtf8)?)
}

/// The server reads an apply as YAML, which takes some characters for line breaks and refuses others, unless they are
/// written as escapes. In JSON they can only be inside a string.
fn escaped_for_yaml(json: &str) -> String {
    let is_special =
        |c| matches!(c, '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let (mut escaped, mut copied_to) = (String::with_capacity(json.len()), 0);
    for (at, special) in json.match_indices(is_special) {
        escaped.push_str(&json[copied_to..at]);
        escaped.extend(special.chars().map(|c| format!("\\u{:04x}", u32::from(c))));
        copied_to = at + special.len();
    }
    escaped + &json[copied_to..]
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn escaping_for_yaml_changes_no_value() {
        let value = json!({"a\u{85}": "é \u{2028} \\\u{7f}\u{92}"});
        let escaped = escaped_for_yaml(&value.to_string());
        assert_eq!(escaped, r#"{"a\u0085":"é \u2028 \\\u007f\u0092"}"#);
        assert_eq!(serde_json::from_str::<Value>(&escaped).unwrap(), value);
    }
}
