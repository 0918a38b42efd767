//! Failures of Kubernetes requests, worded for a condition.

use std::error::Error;

use kube::core::Status;

use crate::TypeRef;
use crate::bounds::Exceeded;

#[derive(Debug, thiserror::Error)]
pub enum ClusterError {
    /// The server's message may quote what was sent: take care when that was a Secret.
    #[error("{}", .0.message)]
    Refused(Box<Status>),
    #[error("the API server could not be reached: {0}")]
    Unreachable(String),
    #[error("the API server's reply {0}")]
    PastBound(Exceeded),
    #[error("the cluster's version has gone back, as it does when etcd is restored")]
    WentBack,
    /// Holds the path of a discovery document.
    #[error("the API server answered 503 for {0}; if an APIService serves that group, check it and its Service")]
    GroupUnavailable(String),
    #[error("the cluster does not serve {0}")]
    NotServed(TypeRef),
    #[error("other objects could not be listed: {0}")]
    Unlisted(String),
    #[error("{0}")]
    BadAddress(String),
    /// Names the field and not its value, which may be secret.
    #[error("{resource} has an unexpected value at {path}")]
    Undecodable { resource: String, path: String },
}

impl ClusterError {
    pub fn code(&self) -> Option<u16> {
        match self {
            Self::Refused(status) => Some(status.code),
            _ => None,
        }
    }

    /// A precondition failed, or the name is taken.
    pub fn is_conflict(&self) -> bool {
        self.code() == Some(409)
    }

    pub fn is_forbidden(&self) -> bool {
        self.code() == Some(403)
    }

    /// The resource would be larger than the server takes or etcd stores. For etcd's limits the code is a plain 500.
    pub fn is_too_large(&self) -> bool {
        let by_etcd = |message: &str| message.contains("request is too large") || message.contains("larger than max");
        matches!(self, Self::Refused(status) if status.code == 413 || (status.code == 500 && by_etcd(&status.message)))
    }

    /// The server says that this very resource does not exist. A bare 404 may come from a proxy, or be about
    /// the kind.
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Refused(status)
            if status.is_not_found() && status.details.as_ref().is_some_and(|details| !details.name.is_empty()))
    }
}

impl From<kube::Error> for ClusterError {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => Self::Refused(status),
            kube::Error::BuildRequest(error) => Self::BadAddress(error.to_string()),
            kube::Error::Service(error) => Self::Unreachable(describe(&*error)),
            other => Self::Unreachable(describe(&other)),
        }
    }
}

impl From<kube::core::request::Error> for ClusterError {
    fn from(error: kube::core::request::Error) -> Self {
        kube::Error::BuildRequest(error).into()
    }
}

/// An error and its causes on one line. HTTP clients keep the useful part, such as a refused connection, last.
pub fn describe(error: &(dyn Error + 'static)) -> String {
    let mut line = error.to_string();
    for cause in std::iter::successors(error.source(), |&cause| cause.source()).map(ToString::to_string) {
        if !line.contains(&cause) {
            line = format!("{line}: {cause}");
        }
    }
    line
}
