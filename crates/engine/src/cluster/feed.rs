//! The changes of one collection, in order and without a gap, or else an error.
//!
//! An idle watch looks the same as a dead connection. So each watch asks the server to end it after 25 s, and one
//! that is silent for longer is dead. Before the next begins, the server's current version shows whether etcd has
//! gone back in time, which a watch from a version in the future would never tell.
//!
//! That check is a list of one item, so each watch costs two small requests every 25 s.
//!
//! - When a watch is silent for 35 s, or a request is given up after 4 s or more, the client drops its idle connections
//!   to that server, which are usually dead too.
//! - When a watch is silent for 35 s, cannot be reopened or has expired, or the version has gone back, hawser lists its
//!   own objects again and wakes every object that depends on another watched kind.
//! - While one of hawser's own kinds cannot be listed or watched, `/readyz` fails.
//! - A change that is missed all the same is found at the object's periodic check. Provider configs have no such check,
//!   since their passes read nothing anew. Nor have paused objects, or most that are stuck until their user acts.

use std::sync::Arc;
use std::time::Duration;

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use http_body_util::BodyExt;
use kube::api::{ListParams, WatchParams};
use kube::core::Request;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::codec::{FramedRead, LinesCodec, LinesCodecError};
use tokio_util::io::StreamReader;

use super::pauses::{STABLE_AFTER, WatchPauses};
use super::requests::status;
use super::{Cluster, ClusterError, Stamp, WithMetadata, decode};
use crate::bounds::quota::Tenant;
use crate::bounds::{Exceeded, KIB, MIB, REMOTE_EVENT_BYTES, REPLY_BYTES, SILENCE};

const WATCH_SECONDS: u32 = 25;
const OPEN_TIMEOUT: Duration = Duration::from_secs(15);
const BUSY_TRIES: usize = 3;
/// The client's own limit on silence comes first, because that also drops its idle connections. This one is for an
/// event that arrives byte by byte.
const EVENT_TIMEOUT: Duration = SILENCE.saturating_add(Duration::from_secs(2));
/// How fast one tenant's watches of remote clusters are read. An event counts as 1 KiB at least.
const REMOTE_BYTES_PER_SECOND: usize = 4 * MIB;
const BYTES_BETWEEN_RESTS: usize = 64 * KIB;

/// A resource that was made, changed or deleted.
pub struct Event {
    pub stamp: Stamp,
    /// Empty in a feed of metadata only.
    pub json: Box<str>,
    pub is_deleted: bool,
}

#[derive(Deserialize)]
struct EventLine<O> {
    #[serde(rename = "type")]
    type_: EventType,
    object: O,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "UPPERCASE")]
enum EventType {
    Added,
    Modified,
    Deleted,
    Bookmark,
    Error,
}

pub struct Feed {
    source: FeedSource,
    /// The version up to which all changes have been returned.
    position: String,
    lines: Lines,
    opened: Instant,
    pauses: WatchPauses,
    bytes_since_rest: usize,
}

type Lines = BoxStream<'static, Result<String, LinesCodecError>>;

/// What a feed follows, and whose share of the remote watches it uses.
pub struct FeedSource {
    pub cluster: Arc<Cluster>,
    pub collection: Request,
    pub label_selector: Option<String>,
    pub only_metadata: bool,
    pub tenant: Tenant,
}

impl Feed {
    /// Follows the changes after the version `position`.
    pub async fn open(source: FeedSource, position: String) -> Result<Self, ClusterError> {
        let lines = source.watch(&position).await?;
        let pauses = WatchPauses::default();
        Ok(Self { source, position, lines, opened: Instant::now(), pauses, bytes_since_rest: 0 })
    }

    /// After an error, changes may have been missed, and the feed is of no more use.
    pub async fn next(&mut self) -> Result<Event, ClusterError> {
        loop {
            let asked = Instant::now();
            match timeout(EVENT_TIMEOUT, self.lines.next()).await {
                Ok(Some(Ok(line))) => {
                    self.keep_pace(line.len()).await;
                    if let Some(event) = self.parse(&line)? {
                        return Ok(event);
                    }
                }
                Ok(Some(Err(LinesCodecError::MaxLineLengthExceeded))) => {
                    return Err(ClusterError::PastBound(Exceeded::Bytes(self.source.event_bytes())));
                }
                // The server ended the watch, or something closed its connection.
                Ok(_) if asked.elapsed() < SILENCE - Duration::from_secs(1) => self.resume().await?,
                _ => return Err(ClusterError::Unreachable(format!("a watch was silent for {} s", SILENCE.as_secs()))),
            }
        }
    }

    fn parse(&mut self, line: &str) -> Result<Option<Event>, ClusterError> {
        let unexpected = || ClusterError::Undecodable { resource: "a watch event".to_owned(), path: ".".to_owned() };
        let EventLine::<WithMetadata<Stamp>> { type_, object } =
            serde_json::from_str(line).map_err(|_| unexpected())?;
        let text =
            || serde_json::from_str::<EventLine<&RawValue>>(line).map(|it| it.object.get()).map_err(|_| unexpected());
        if type_ == EventType::Error {
            return Err(ClusterError::Refused(status(text()?).ok_or_else(unexpected)?.into()));
        }
        let stamp = object.metadata;
        self.position.clone_from(&stamp.resource_version);
        if type_ == EventType::Bookmark {
            return Ok(None);
        }
        let json = if self.source.only_metadata { "" } else { text()? };
        Ok(Some(Event { stamp, json: json.into(), is_deleted: type_ == EventType::Deleted }))
    }

    /// Opens the watch again, and gives a busy server a few seconds. A server that cannot be reached ends the feed: it
    /// may come back with a restored etcd whose version has already passed the position.
    async fn resume(&mut self) -> Result<(), ClusterError> {
        if self.opened.elapsed() < STABLE_AFTER {
            sleep(self.pauses.pause(Instant::now())).await;
        }
        for _ in 0..BUSY_TRIES {
            match self.reopen().await {
                Err(error) if matches!(error.code(), Some(429 | 500..)) => {
                    sleep(self.pauses.pause(Instant::now())).await
                }
                reopened => return reopened,
            }
        }
        self.reopen().await
    }

    async fn reopen(&mut self) -> Result<(), ClusterError> {
        let current = self.source.current_version().await?;
        if let (Ok(current), Ok(position)) = (current.parse::<u64>(), self.position.parse())
            && current < position
        {
            return Err(ClusterError::WentBack);
        }
        self.lines = self.source.watch(&self.position).await?;
        self.opened = Instant::now();
        Ok(())
    }

    /// Rests after reading from a remote server, which can send events without end on the thread that passes share.
    async fn keep_pace(&mut self, bytes: usize) {
        let Some(limits) = &self.source.cluster.watch_limits else { return };
        self.bytes_since_rest += bytes.max(KIB);
        if self.bytes_since_rest >= BYTES_BETWEEN_RESTS {
            let turns = limits.turns.of(self.source.tenant.0);
            let _turn = turns.acquire().await;
            let read = std::mem::take(&mut self.bytes_since_rest);
            sleep(Duration::from_secs_f64(read as f64 / REMOTE_BYTES_PER_SECOND as f64)).await;
        }
    }
}

impl FeedSource {
    fn event_bytes(&self) -> usize {
        if self.cluster.is_remote() { REMOTE_EVENT_BYTES } else { REPLY_BYTES }
    }

    pub async fn current_version(&self) -> Result<String, ClusterError> {
        let request = self.collection.list_metadata(&ListParams::default().limit(1))?;
        let page = in_time(self.cluster.send_within(self.event_bytes(), request)).await?;
        Ok(decode::<WithMetadata<Stamp>>(&page, &self.collection.url_path)?.metadata.resource_version)
    }

    async fn watch(&self, version: &str) -> Result<Lines, ClusterError> {
        let params = WatchParams { label_selector: self.label_selector.clone(), ..Default::default() };
        let params = params.timeout(WATCH_SECONDS);
        let request = match self.only_metadata {
            true => self.collection.watch_metadata(&params, version)?,
            false => self.collection.watch(&params, version)?,
        };
        let body = in_time(self.cluster.open(self.event_bytes(), request)).await?;
        let bytes = StreamReader::new(body.into_data_stream().map_err(std::io::Error::other));
        Ok(FramedRead::new(bytes, LinesCodec::new_with_max_length(self.event_bytes())).boxed())
    }
}

async fn in_time<T>(request: impl Future<Output = Result<T, ClusterError>>) -> Result<T, ClusterError> {
    let late = |_| Err(ClusterError::Unreachable("the watch did not open".to_owned()));
    timeout(OPEN_TIMEOUT, request).await.unwrap_or_else(late)
}
