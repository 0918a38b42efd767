//! Reads the body of an HTTP reply within the bounds, for any client.

use std::pin::pin;

use bytes::Bytes;
use http_body_util::BodyExt;
use tokio::time::{Instant, timeout};

use super::memory::reserve;
use super::{Exceeded, REPLY_BYTES, REPLY_TIME};

#[derive(Debug, thiserror::Error)]
pub enum ReplyError<E> {
    #[error("the reply {0}")]
    Exceeded(Exceeded),
    /// The connection failed.
    #[error(transparent)]
    Broken(E),
}

/// The whole body, unless it passes [`REPLY_BYTES`] or [`REPLY_TIME`].
pub async fn read_reply<B: http_body::Body<Data = Bytes>>(body: B) -> Result<Bytes, ReplyError<B::Error>> {
    read_up_to(REPLY_BYTES, body).await.map(Bytes::from)
}

pub async fn read_up_to<B: http_body::Body<Data = Bytes>>(
    limit: usize,
    body: B,
) -> Result<Vec<u8>, ReplyError<B::Error>> {
    let (mut body, mut bytes, mut time_left) = (pin!(body), Vec::new(), REPLY_TIME);
    loop {
        let asked = Instant::now();
        let data = match timeout(time_left, body.frame()).await {
            Ok(Some(Ok(frame))) => frame.into_data().unwrap_or_default(),
            Ok(Some(Err(error))) => return Err(ReplyError::Broken(error)),
            Ok(None) => return Ok(bytes),
            Err(_) => return Err(ReplyError::Exceeded(Exceeded::Time(REPLY_TIME))),
        };
        time_left = time_left.saturating_sub(asked.elapsed());
        if bytes.len() + data.len() > limit {
            return Err(ReplyError::Exceeded(Exceeded::Bytes(limit)));
        }
        // This wait is hawser's own, and does not count against the server's time.
        reserve(bytes.len() + data.len()).await;
        bytes.extend_from_slice(&data);
    }
}
