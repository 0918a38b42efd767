use percent_encoding::percent_decode_str;
use serde_json::Value;

pub(crate) const API_ROOT: &str = "/api/atlas/v2/";
pub(crate) const TOKEN_PATH: &str = "/api/oauth/token";

/// A request that reached the simulator, and how it was answered.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// In upper case.
    pub method: String,
    /// As sent, still percent-encoded: `/api/atlas/v2/groups/…`.
    pub path: String,
    /// Decoded names and values, in the order sent.
    pub query: Vec<(String, String)>,
    /// The date in the `Accept` media type, such as `2024-08-05`.
    pub version: Option<String>,
    /// The JSON body; `Null` when there was none.
    pub body: Value,
    /// Names in lower case, without `authorization`.
    pub headers: Vec<(String, String)>,
    /// The answer's status. For a lost reply, the one that was lost.
    pub status: u16,
    /// The answer's `errorCode`.
    pub error_code: Option<String>,
    /// Whether an injected [`Fault`](crate::Fault) met this request.
    pub faulted: bool,
    /// Whether its credentials were accepted. A Digest client's first request only fetches a challenge.
    pub authenticated: bool,
}

impl Request {
    /// Whether it asked to change something, successfully or not. Challenges and token requests do not count.
    pub fn is_write(&self) -> bool {
        self.authenticated && self.method != "GET" && !self.is_token_request()
    }

    /// Whether it asked for a service account's token.
    pub fn is_token_request(&self) -> bool {
        self.path == TOKEN_PATH
    }

    /// Whether it was authenticated, has this method, and its path ends so: `request.is("POST", "/clusters")`.
    pub fn is(&self, method: &str, path_end: &str) -> bool {
        self.authenticated && self.method == method && self.path.ends_with(path_end)
    }

    /// The value of a query parameter.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        lookup(&self.query, name)
    }

    /// The value of a header, by its name in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        lookup(&self.headers, name)
    }

    /// Whether MongoDB's own Kubernetes operator sent it.
    pub(crate) fn is_from_go_operator(&self) -> bool {
        self.header("user-agent").is_some_and(|agent| agent.starts_with("MongoDBAtlasKubernetesOperator/"))
    }

    pub(crate) fn new(method: &str, path_and_query: &str) -> Self {
        let (path, query) = path_and_query.split_once('?').unwrap_or((path_and_query, ""));
        let query = form_urlencoded::parse(query.as_bytes()).into_owned().collect();
        Self { method: method.into(), path: path.into(), query, ..Self::default() }
    }

    /// The decoded path segments below the API's root; none for a path outside it.
    pub(crate) fn segments(&self) -> Vec<String> {
        let segments = self.path.strip_prefix(API_ROOT).into_iter().flat_map(|rest| rest.split('/'));
        segments.map(|segment| percent_decode_str(segment).decode_utf8_lossy().into_owned()).collect()
    }
}

fn lookup<'a>(pairs: &'a [(String, String)], name: &str) -> Option<&'a str> {
    pairs.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
}
