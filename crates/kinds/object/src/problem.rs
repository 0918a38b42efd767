//! Why an Object is not where it should be.

use std::fmt::Display;

use hawser_engine::{Address, Cause, ClusterError, Found, KindReason, Outcome, Problem as Failure};

/// The part of the work that is held up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reason {
    /// The engine's own: a deadline, or a refused write to the Object.
    #[default]
    Engine,
    InvalidPolicy,
    Connect,
    Observe,
    Create,
    Update,
    Delete,
    Publish,
    Unpublish,
    /// Finalizers on referents, and usages.
    Bookkeeping,
    /// In sync, and not ready by the readiness policy.
    Unavailable,
    /// In sync, and waiting for others to go.
    Deleting,
}

impl KindReason for Reason {}

impl Reason {
    /// How the message starts. Alerts written for provider-kubernetes match on these.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Connect => "connect failed: ",
            Self::Observe | Self::InvalidPolicy => "observe failed: ",
            Self::Create => "create failed: ",
            Self::Update | Self::Bookkeeping => "update failed: ",
            Self::Publish => "update failed: cannot publish connection details: ",
            Self::Delete => "delete failed: ",
            Self::Unpublish => "delete failed: cannot unpublish connection details: ",
            Self::Engine | Self::Unavailable | Self::Deleting => "",
        }
    }

    pub fn waiting(self, message: impl Display) -> Problem {
        Problem { reason: self, remedy: Remedy::Wait, message: message.to_string() }
    }

    pub fn retry(self, message: impl Display) -> Problem {
        Problem { remedy: Remedy::Retry, ..self.waiting(message) }
    }

    pub fn stuck(self, message: impl Display) -> Problem {
        Problem { remedy: Remedy::Edit, ..self.waiting(message) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Something is yet to appear, and a watch will tell.
    Wait,
    Retry,
    /// Only an edit helps, of the Object or of something it read.
    Edit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub reason: Reason,
    pub remedy: Remedy,
    pub message: String,
}

impl Problem {
    #[must_use]
    pub fn within(self, context: impl Display) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }

    #[must_use]
    pub fn blaming(self, reason: Reason) -> Self {
        Self { reason, ..self }
    }

    pub fn outcome(&self) -> Outcome<Reason> {
        match self.remedy {
            Remedy::Wait => Outcome::Waiting(self.cause()),
            Remedy::Retry => Outcome::Retry(self.cause()),
            Remedy::Edit => Outcome::Stuck(self.cause()),
        }
    }

    fn cause(&self) -> Cause<Reason> {
        Cause::new(self.reason, format!("{}{}", self.reason.prefix(), self.message))
    }
}

impl From<Problem> for Failure<Reason> {
    fn from(problem: Problem) -> Self {
        match problem.remedy {
            Remedy::Edit => Self::stuck(problem.reason, problem.cause().message),
            Remedy::Wait | Remedy::Retry => Self::retry(problem.reason, problem.cause().message),
        }
    }
}

impl From<ClusterError> for Problem {
    /// A failed read. A server that is no API server is not quoted: a tenant may have chosen it.
    fn from(error: ClusterError) -> Self {
        use ClusterError::{BadAddress, NotServed, Refused};
        match error {
            BadAddress(_) => Reason::Observe.stuck(error),
            NotServed(_) => Reason::Observe.waiting(error),
            Refused(status) if status.reason.contains(' ') => {
                Reason::Observe.retry(format!("the server answered with HTTP status {}", status.code))
            }
            Refused(status) if status.status.is_none() => {
                Reason::Observe.retry("the server refused the request, and not as an API server does")
            }
            _ => Reason::Observe.retry(error),
        }
    }
}

/// The resource, or a problem to wait out.
pub fn present<T>(found: Found<T>, address: &Address) -> Result<T, Problem> {
    match found {
        Found::Present(resource) => Ok(resource),
        Found::Absent => Err(Reason::Observe.waiting(format!("{address} does not exist"))),
        Found::KindNotServed => Err(ClusterError::NotServed(address.type_.clone()).into()),
    }
}
