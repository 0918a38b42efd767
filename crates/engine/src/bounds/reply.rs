//! Reads the body of an HTTP reply within the bounds, for any client.

use std::pin::pin;

use bytes::Bytes;
use http_body_util::BodyExt;
use tokio::time::timeout;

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
    let read = async {
        let (mut body, mut bytes) = (pin!(body), Vec::new());
        while let Some(frame) = body.frame().await {
            let data = frame.map_err(ReplyError::Broken)?.into_data().unwrap_or_default();
            if bytes.len() + data.len() > REPLY_BYTES {
                return Err(ReplyError::Exceeded(Exceeded::Bytes(REPLY_BYTES)));
            }
            bytes.extend_from_slice(&data);
        }
        Ok(bytes.into())
    };
    timeout(REPLY_TIME, read).await.unwrap_or(Err(ReplyError::Exceeded(Exceeded::Time(REPLY_TIME))))
}
