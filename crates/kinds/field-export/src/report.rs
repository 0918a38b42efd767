//! ACK's conditions.

use hawser_engine::{Condition, Failure, Outcome, Report};

use crate::api::{FieldExport, FieldExportStatus};
use crate::observe::Observed;
use crate::query::QueryError;

pub const SYNCED: &str = "ACK.ResourceSynced";
const TERMINAL: &str = "ACK.Terminal";
const RECOVERABLE: &str = "ACK.Recoverable";
const ADVISORY: &str = "ACK.Advisory";

/// Each variant's name is its reason in a condition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reason {
    #[default]
    ReconcileError,
    InvalidSpec,
    InvalidPath,
    QueryFailed,
    ValueNotText,
    CrossNamespaceNotAllowed,
    TargetNotAllowed,
    SourceKindNotServed,
    SourceNotGranted,
    SourceUnreadable,
    SourceNotFound,
    SourceNotSynced,
    PathNotFound,
    KeyConflict,
    TargetUnreadable,
    TargetNotFound,
    WriteFailed,
}

impl From<QueryError> for Failure<Reason> {
    fn from(error: QueryError) -> Self {
        let message = error.to_string();
        match error {
            QueryError::Syntax(_) | QueryError::Undefined(_) => Self::stuck(Reason::InvalidPath, message),
            QueryError::Failed(_) | QueryError::Stopped(_) => Self::stuck(Reason::QueryFailed, message),
            QueryError::Unavailable(_) => Self::retry(Reason::ReconcileError, message),
        }
    }
}

pub fn report(
    export: &FieldExport,
    observed: Option<&Observed>,
    outcome: &Outcome<Reason>,
) -> Report<FieldExportStatus> {
    let mut conditions = match outcome {
        Outcome::Paused => return Report::default(),
        Outcome::Ready => vec![Condition::new(SYNCED, true, "Exported", "")],
        Outcome::Stuck(cause) => failing(TERMINAL, cause.reason, &cause.message),
        // Terminal is what ACK's users know it as, although consent is still looked for.
        Outcome::Waiting(cause) if cause.reason == Reason::CrossNamespaceNotAllowed => {
            failing(TERMINAL, cause.reason, &cause.message)
        }
        Outcome::Waiting(cause) | Outcome::Retry(cause) => failing(RECOVERABLE, cause.reason, &cause.message),
    };
    let mut retired = vec![TERMINAL, RECOVERABLE];
    if let Some(observed) = observed {
        retired.push(ADVISORY);
        conditions.extend((observed.cross_namespace_enabled && export.crosses_namespaces()).then(|| advisory(export)));
    }
    Report { conditions, retired, ..Report::default() }
}

pub fn undecodable(problem: &str) -> Vec<Condition> {
    failing(TERMINAL, Reason::InvalidSpec, problem)
}

fn failing(type_: &str, reason: Reason, message: &str) -> Vec<Condition> {
    let reason = format!("{reason:?}");
    vec![Condition::new(SYNCED, false, &reason, message), Condition::new(type_, true, &reason, message)]
}

fn advisory(export: &FieldExport) -> Condition {
    let message = format!(
        "the target is in namespace {}; without --enable-cross-namespace, that namespace has to consent",
        export.target_namespace()
    );
    Condition::new(ADVISORY, true, "CrossNamespaceOptInRequired", message)
}
