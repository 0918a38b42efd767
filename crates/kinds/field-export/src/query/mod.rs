//! `from.path`: a jq program. A plain path is followed in this process; anything else runs in a confined child.

mod functions;
#[cfg(test)]
mod fuzz;
mod jq;
mod library;
mod payload;
mod plain;
mod syntax;
#[cfg(test)]
mod tests;

use hawser_engine::confined::ConfinedError;
pub use jq::JQ;
pub use payload::Payload;
use plain::PlainPath;
use serde::{Deserialize, Serialize};
use serde_json::Value;

const LONGEST_PROGRAM: usize = 4096;

/// A program that is well formed and calls only what is allowed.
pub struct Query<'a>(Form<'a>);

enum Form<'a> {
    Plain(PlainPath<'a>),
    Program(&'a str),
}

/// No message quotes the source.
#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    #[error("unable to parse path: {0}")]
    Syntax(String),
    #[error("unable to execute query: {0}")]
    Undefined(String),
    #[error("unable to execute query: {0}")]
    Failed(#[from] Fault),
    #[error("unable to execute query: {0}")]
    Stopped(ConfinedError),
    /// No fault of the program's.
    #[error("jq could not be started: {0}")]
    Unavailable(#[from] std::io::Error),
}

/// What went wrong on this source. jq's own messages quote the data, so only their sort leaves the child.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Fault {
    #[error("it indexes a value that has no such index, like a string by a key")]
    Index,
    #[error("it iterates over a value that is neither a list nor a map")]
    Iteration,
    #[error("it calculates with values of the wrong types")]
    Arithmetic,
    #[error("it gives a function a value of the wrong type")]
    Type,
    #[error("it raised an error, which is not shown because it may quote the source")]
    Other,
    #[error("its result is larger than the 1 MiB that a target can hold")]
    ResultTooLarge,
}

/// The first result as it is stored; `None` when there is none, or it is null.
type Answer = Result<Option<Payload>, Fault>;

pub fn is_plain(text: &str) -> bool {
    text.len() <= LONGEST_PROGRAM && PlainPath::parse(text).is_some()
}

impl<'a> Query<'a> {
    /// Safe on any text: it runs none of it.
    pub fn parse(text: &'a str) -> Result<Self, QueryError> {
        if text.len() > LONGEST_PROGRAM {
            return Err(QueryError::Syntax(format!("it is longer than {LONGEST_PROGRAM} bytes")));
        }
        match PlainPath::parse(text) {
            Some(path) => Ok(Self(Form::Plain(path))),
            None => syntax::check(text).map(|()| Self(Form::Program(text))),
        }
    }

    pub async fn run(&self, source: &Value) -> Result<Option<Payload>, QueryError> {
        let answer: Answer = match &self.0 {
            Form::Plain(path) => path.follow(source),
            Form::Program(program) => JQ.run(&(program, source)).await.map_err(|error| match error {
                ConfinedError::Unavailable(error) => QueryError::Unavailable(error),
                limit => QueryError::Stopped(limit),
            })?,
        };
        Ok(answer?)
    }
}
