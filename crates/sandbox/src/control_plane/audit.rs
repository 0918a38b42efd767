use std::fmt;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;

/// Records each request without its body, except those of the control plane itself.
pub(super) const POLICY: &str = "
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: None
    users: [system:apiserver, system:kube-controller-manager]
  - level: Metadata
";

/// The API server's record of the requests that one user made after a point in time.
pub struct Audit {
    path: PathBuf,
    user: String,
    offset: u64,
    start: Timestamp,
}

impl Audit {
    pub(super) fn from_now(path: PathBuf, user: &str) -> Result<Self> {
        Ok(Self { offset: path.metadata()?.len(), start: Timestamp::now(), user: user.to_owned(), path })
    }

    /// The requests so far. Each is recorded just after its answer; a watch is listed once, when it starts.
    pub fn requests(&self) -> Result<Vec<Request>> {
        Ok(self.read()?.0)
    }

    /// The requests so far, which later calls leave out.
    pub fn take(&mut self) -> Result<Vec<Request>> {
        let (requests, length) = self.read()?;
        self.offset += length as u64;
        Ok(requests)
    }

    /// Also returns how many bytes of whole lines were read.
    fn read(&self) -> Result<(Vec<Request>, usize)> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(self.offset))?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let mut requests = Vec::new();
        // A line that was being written at either end of the read is not whole.
        let is_whole = |line: &&[u8]| line.starts_with(br#"{"kind":"Event""#) && line.ends_with(b"\n");
        for line in bytes.split_inclusive(|byte| *byte == b'\n').filter(is_whole) {
            let request: Request = serde_json::from_slice(line)?;
            let ends_a_watch = request.verb == "watch" && request.stage != "ResponseStarted";
            if request.user.username == self.user && request.received >= self.start && !ends_a_watch {
                requests.push(request);
            }
        }
        Ok((requests, bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1)))
    }

    /// The requests so far that tried to change something.
    pub fn writes(&self) -> Result<Vec<Request>> {
        Ok(self.requests()?.into_iter().filter(Request::is_write).collect())
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    /// `get`, `list`, `watch`, `create`, `update`, `patch`, `delete` or `deletecollection`.
    pub verb: String,
    #[serde(rename = "requestURI")]
    pub uri: String,
    pub user: User,
    pub impersonated_user: Option<User>,
    /// Empty for discovery and other paths that name no resource.
    #[serde(default, rename = "objectRef")]
    pub target: Target,
    #[serde(default, rename = "responseStatus")]
    pub response: Response,
    #[serde(rename = "requestReceivedTimestamp")]
    pub received: Timestamp,
    stage: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct User {
    pub username: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Target {
    pub api_group: String,
    /// The plural, like `configmaps`.
    pub resource: String,
    pub subresource: String,
    pub namespace: String,
    pub name: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Response {
    pub code: u16,
}

impl Request {
    /// Whether it asked to store a change, granted or not. Dry runs, reviews and token requests store nothing.
    pub fn is_write(&self) -> bool {
        let reads = matches!(self.verb.as_str(), "get" | "list" | "watch");
        let is_review = matches!(self.target.api_group.as_str(), "authorization.k8s.io" | "authentication.k8s.io");
        !(reads || is_review || self.target.subresource == "token" || self.uri.contains("dryRun=All"))
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} -> {}", self.verb, self.uri, self.response.code)
    }
}
