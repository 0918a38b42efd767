//! Readiness queries. The operator only ever parses and runs them in a confined child process.
//!
//! The `cel` crate parses a query, and this module evaluates it. The crate's own evaluator has no place for a number
//! that is a double, as provider-kubernetes sees it, and can still be used with an int: see [`value::Value::Whole`].

mod convert;
mod evaluate;
mod fault;
mod functions;
mod operators;
mod pattern;
mod syntax;
#[cfg(test)]
mod tests;
mod time;
mod value;

use hawser_engine::confined::Evaluator;
use serde::{Deserialize, Serialize};

use self::fault::Fault;
use self::value::{Type, Value};

const LONGEST_QUERY: usize = 4096;
/// Enough for the deepest syntax tree that a query of that length can have.
const CHECKER_STACK: usize = 32 << 20;

pub const CEL: Evaluator = Evaluator {
    name: "cel",
    evaluate: |request| {
        let (query, object): (String, serde_json::Value) = serde_json::from_slice(request)?;
        serde_json::to_vec(&answer(&query, object))
    },
};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Is(bool),
    /// It may work on another state of the target.
    Failed(String),
    /// The query is at fault.
    Invalid(String),
}

pub fn check_length(query: &str) -> Result<(), String> {
    if query.len() <= LONGEST_QUERY { Ok(()) } else { Err(format!("it is longer than {LONGEST_QUERY} bytes")) }
}

/// Parses a query in this process, for a user who checks their own manifests.
pub fn check_query(query: &str) -> Result<(), String> {
    check_length(query)?;
    std::thread::scope(|scope| {
        let checker = std::thread::Builder::new().stack_size(CHECKER_STACK);
        let checker = checker.spawn_scoped(scope, || syntax::parse(query).map(drop));
        checker.map_err(|error| error.to_string())?.join().unwrap_or_else(|_| Err(syntax::unparsable()))
    })
}

fn answer(query: &str, object: serde_json::Value) -> Answer {
    let expression = match syntax::parse(query) {
        Ok(expression) => expression,
        Err(problem) => return Answer::Invalid(problem),
    };
    let fault = match evaluate::evaluate(&expression, object.into()) {
        Ok(Value::Bool(verdict)) => return Answer::Is(verdict),
        Ok(other) => Fault::NoVerdict(Type::of(&other)),
        // A key that the query does not spell came from the target, which may be a Secret.
        Err(Fault::NoSuchKey(Some(key))) if !query.contains(&*key) => Fault::NoSuchKey(None),
        Err(fault) => fault,
    };
    if fault.needs_an_edit() { Answer::Invalid(fault.to_string()) } else { Answer::Failed(fault.to_string()) }
}
