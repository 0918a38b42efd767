//! Readiness queries. The operator only ever parses and runs them in a confined child process.

use std::collections::HashMap;
use std::panic::catch_unwind;

use cel::extractors::This;
use cel::{Context, ExecutionError, FunctionContext, Program, functions};
use hawser_engine::confined::Evaluator;
use serde::{Deserialize, Serialize};
use serde_json::Value;

const LONGEST_QUERY: usize = 4096;
/// Enough for the deepest syntax tree that a query of that length can have.
const CHECKER_STACK: usize = 256 << 20;
/// The library has these, and a query that used them could not go back to provider-kubernetes.
const EXTENSIONS: [&str; 9] = ["max", "min", "none", "of", "ofNonZeroValue", "value", "hasValue", "or", "orValue"];

pub const CEL: Evaluator = Evaluator {
    name: "cel",
    evaluate: |request| {
        let (query, object): (String, Value) = serde_json::from_slice(request)?;
        serde_json::to_vec(&evaluate(&query, object))
    },
};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Is(bool),
    /// It may work on another state of the target.
    Failed(String),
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
        let checker = checker.spawn_scoped(scope, || compile(query).map(drop)).map_err(|error| error.to_string())?;
        checker.join().unwrap_or_else(|_| Err(unparsable()))
    })
}

fn unparsable() -> String {
    "it cannot be parsed".to_owned()
}

fn compile(query: &str) -> Result<Program, String> {
    let program = catch_unwind(|| Program::compile(query)).map_err(|_| unparsable())?.map_err(|errors| {
        let first = errors.errors.first();
        first.map_or_else(unparsable, |error| format!("line {}, column {}: {}", error.pos.0, error.pos.1, error.msg))
    })?;
    match EXTENSIONS.into_iter().find(|name| program.references().has_function(name)) {
        Some(name) => Err(format!("{name} is not a standard function")),
        None => Ok(program),
    }
}

fn evaluate(query: &str, object: Value) -> Answer {
    let program = match compile(query) {
        Ok(program) => program,
        Err(problem) => return Answer::Invalid(problem),
    };
    let mut context = standard_context();
    context.add_variable_from_value("object", convert(object));
    match program.execute(&context) {
        Ok(cel::Value::Bool(verdict)) => Answer::Is(verdict),
        Ok(other) => Answer::Failed(format!("it gives a value of type {}, not true or false", other.type_of())),
        Err(error) => Answer::Failed(describe(&error, query)),
    }
}

fn standard_context() -> Context<'static> {
    let mut context = Context::default();
    context.add_function("dyn", |value: cel::Value| Ok::<_, ExecutionError>(value));
    context.add_function("size", |call: &FunctionContext| match argument(call)? {
        This(cel::Value::String(text)) => Ok(text.chars().count() as i64),
        other => functions::size(call, other),
    });
    context.add_function("string", |call: &FunctionContext| functions::string(call, argument(call)?));
    context.add_function("double", |call: &FunctionContext| functions::double(call, argument(call)?));
    context.add_function("int", |call: &FunctionContext| functions::int(call, argument(call)?));
    context.add_function("uint", |call: &FunctionContext| functions::uint(call, argument(call)?));
    context
}

/// The library's functions hide why their argument failed, which is most often a key that is not there yet.
fn argument(call: &FunctionContext) -> Result<This<cel::Value>, ExecutionError> {
    match (&call.this, call.args) {
        (Some(receiver), []) => Ok(This(receiver.clone())),
        (None, [only]) => call.ptx.resolve(only).map(This),
        _ => Err(ExecutionError::MissingArgumentOrTarget),
    }
}

/// The library's own conversion makes positive numbers unsigned, and those do not mix with a query's literals.
fn convert(value: Value) -> cel::Value {
    match value {
        Value::Null => cel::Value::Null,
        Value::Bool(truth) => cel::Value::Bool(truth),
        Value::Number(number) => {
            number.as_i64().map_or_else(|| cel::Value::Float(number.as_f64().unwrap_or(f64::NAN)), cel::Value::Int)
        }
        Value::String(text) => text.into(),
        Value::Array(items) => items.into_iter().map(convert).collect::<Vec<_>>().into(),
        Value::Object(fields) => {
            fields.into_iter().map(|(key, field)| (key, convert(field))).collect::<HashMap<_, _>>().into()
        }
    }
}

/// The library's messages quote values, and the target may be a Secret.
fn describe(error: &ExecutionError, query: &str) -> String {
    match error {
        ExecutionError::NoSuchKey(key) if query.contains(key.as_str()) => format!("no such key: {key}"),
        ExecutionError::NoSuchKey(_) => "no such key".to_owned(),
        ExecutionError::UndeclaredReference(name) => format!("undeclared reference to {name}"),
        ExecutionError::FunctionError { function, .. } => format!("{function} cannot use its arguments"),
        ExecutionError::IndexOutOfBounds(_) => "an index is out of bounds".to_owned(),
        ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_) => "division by zero".to_owned(),
        ExecutionError::Overflow(..) => "a number overflowed".to_owned(),
        _ => "an operator or function got values of the wrong type or number".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn answer(query: &str) -> Answer {
        let status =
            json!({"ok": true, "replicas": 3, "token": "hunter2", "conditions": [{"type": "A"}, {"type": "B"}]});
        evaluate(query, json!({"status": status}))
    }

    #[test]
    fn standard_functions_and_macros_work_on_integers() {
        for query in [
            "object.status.ok",
            "size('é') == 1 && object.status.conditions.size() == 2 && string(object.status.replicas) == '3'",
            "object.status.replicas - 1 == 2 && dyn(1) == 1",
            "has(object.status.ok) && !has(object.spec)",
            "object.status.conditions.all(c, size(c.type) == 1)",
            "object.status.conditions.exists(c, c.type == 'B')",
            "object.status.conditions.exists_one(c, c.type.matches('^A'))",
            "object.status.conditions.map(c, c.type).filter(t, t != 'A') == ['B']",
        ] {
            assert_eq!(answer(query), Answer::Is(true), "{query}");
        }
        assert_eq!(answer("object.status.replicas > 3"), Answer::Is(false));
    }

    #[test]
    fn a_failure_names_its_cause_and_no_value() {
        for (query, expected) in [
            ("object.status.absent", "no such key: absent"),
            ("size(object.status.absent) > 0", "no such key: absent"),
            ("int(object.status.absent) > 0", "no such key: absent"),
            ("object.status[object.status.token]", "no such key"),
            ("object.status.token", "it gives a value of type string, not true or false"),
            ("int(object.status.token) > 1", "int cannot use its arguments"),
            ("object.status.token - 1 > 1", "an operator or function got values of the wrong type or number"),
            ("self.ok", "undeclared reference to self"),
        ] {
            assert_eq!(answer(query), Answer::Failed(expected.to_owned()), "{query}");
        }
    }

    #[test]
    fn a_field_of_something_that_is_no_map_is_false_as_the_manual_says() {
        assert_eq!(answer("object.status.token.failed"), Answer::Is(false));
    }

    #[test]
    fn checking_refuses_bad_syntax_extensions_and_excess() {
        assert!(check_query("object.a == )").unwrap_err().starts_with("line 1, column 13: "));
        assert_eq!(check_query("max(1, 2) == 2").unwrap_err(), "max is not a standard function");
        assert_eq!(check_query(&" ".repeat(4097)).unwrap_err(), "it is longer than 4096 bytes");
        assert!(check_query(&format!("{}1{}", "(".repeat(2000), ")".repeat(2000))).is_err());
        assert_eq!(check_query("has(object.status)"), Ok(()));
    }
}
