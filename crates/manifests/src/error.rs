//! What can be wrong with the input.

use std::io;
use std::ops::Range;

use crate::{Location, limits};

/// Why there is no result at all.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read {file}")]
    Unreadable { file: String, source: io::Error },
    #[error("{file} is larger than the limit of {} MiB", limits::FILE_BYTES >> 20)]
    TooLarge { file: String },
    #[error("{0}")]
    PastLimit(Box<Fault>),
    #[error("found no manifests in {0}")]
    Empty(String),
    #[error("{0}")]
    Invalid(Box<Fault>),
}

/// A document that is no manifest, or that holds something kubectl would drop.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{location}: {problem}")]
pub struct Fault {
    pub location: Location,
    pub problem: String,
}

/// A range of bytes in a file's text.
pub(crate) type Span = Range<usize>;

/// A fault whose line and column are not worked out yet.
#[derive(Debug)]
pub(crate) struct Flaw {
    pub span: Span,
    pub problem: String,
    pub past_limit: bool,
}

impl Flaw {
    pub fn new(span: &Span, problem: impl Into<String>) -> Self {
        Self { span: span.clone(), problem: problem.into(), past_limit: false }
    }

    pub fn past_limit(span: &Span, problem: String) -> Self {
        Self { span: span.clone(), problem, past_limit: true }
    }

    pub fn too_deep(span: &Span) -> Self {
        Self::past_limit(span, format!("maps and lists are nested deeper than the limit of {}", limits::NESTING))
    }

    /// Fails if there are more than `limit` of `what`.
    pub fn check_count(count: usize, limit: usize, what: &str, span: &Span) -> Result<(), Self> {
        if count <= limit {
            return Ok(());
        }
        Err(Self::past_limit(span, format!("there are more {what} than the limit of {limit}")))
    }
}
