//! What passes through the proxy.

use http::header::AUTHORIZATION;
use http::{HeaderMap, Method, StatusCode, Uri};

use super::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Server {
    Kubernetes,
    Atlas,
    Aws,
    Google,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub server: Server,
    pub method: Method,
    pub uri: Uri,
    pub headers: HeaderMap,
    pub body: String,
}

/// A request that asked to store a change.
#[derive(Clone, Debug)]
pub struct Write {
    pub request: Request,
    /// The server's status, whether or not hawser got it. `None` if the write did not reach the server.
    pub status: Option<StatusCode>,
    pub reply: String,
    pub fault: Option<Fault>,
}

impl Write {
    pub fn took_effect(&self) -> bool {
        self.status.is_some_and(|status| status.is_success())
    }
}

impl Request {
    /// The action of an EC2 or STS call. Route 53 has methods and paths instead.
    pub fn aws_action(&self) -> Option<&str> {
        self.body.split('&').find_map(|pair| pair.strip_prefix("Action=")).filter(|_| self.server == Server::Aws)
    }

    /// Dry runs, reviews, token requests and the unsigned first try of Digest authentication store nothing.
    pub(super) fn is_write(&self) -> bool {
        let path = self.uri.path();
        let stores_nothing = match self.server {
            Server::Kubernetes => {
                self.has_parameter("dryRun=All")
                    || ["/apis/authorization.k8s.io/", "/apis/authentication.k8s.io/"]
                        .iter()
                        .any(|group| path.starts_with(group))
                    || path.contains("/serviceaccounts/") && path.ends_with("/token")
            }
            Server::Atlas => !self.headers.contains_key(AUTHORIZATION) || path == "/api/oauth/token",
            Server::Aws => match self.aws_action() {
                Some(action) => ["Describe", "Get", "AssumeRole"].iter().any(|verb| action.starts_with(verb)),
                // ListTagsForResources
                None => path.ends_with("/tags/hostedzone"),
            },
            Server::Google => path.contains("/operations/"),
        };
        self.method != Method::GET && !stores_nothing
    }

    pub(super) fn is_watch(&self) -> bool {
        self.server == Server::Kubernetes && self.has_parameter("watch=true")
    }

    fn has_parameter(&self, pair: &str) -> bool {
        self.uri.query().is_some_and(|query| query.split('&').any(|given| given == pair))
    }
}
