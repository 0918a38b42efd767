//! Checks a program without running it.

use std::thread;

use jaq_core::compile::{self, Compiler, Undefined};
use jaq_core::load::lex::{StrPart, Tok, Token};
use jaq_core::load::{self, Arena, File, Lexer, Loader};

use super::{QueryError, functions};

const DEEPEST: usize = 64;
/// The parser and the compiler recurse up to once for each byte of a program, brackets or not. Only the part of
/// the stack that is touched costs memory.
const STACK_PER_BYTE: usize = 32 << 10;
/// All short programs get one size of stack, which the C library then keeps for the next thread.
const SHORT_PROGRAM: usize = 256;

pub fn check(program: &str) -> Result<(), QueryError> {
    let stack_bytes = program.len().max(SHORT_PROGRAM) * STACK_PER_BYTE;
    thread::scope(|scope| {
        let checker = thread::Builder::new().stack_size(stack_bytes).spawn_scoped(scope, || compile(program))?;
        checker.join().unwrap_or_else(|_| Err(QueryError::Syntax("the parser gave up on it".to_owned())))
    })
}

/// Compiles against the names of the allowed functions and nothing else.
fn compile(program: &str) -> Result<(), QueryError> {
    if Lexer::new(program).lex().is_ok_and(|tokens| tokens.iter().any(|token| nests_beyond(token, DEEPEST))) {
        return Err(QueryError::Syntax(format!("it nests more than {DEEPEST} levels deep")));
    }
    let arena = Arena::default();
    let unreadable = |errors: load::Errors<&str, ()>| first_of(errors, |error| misread(program, error));
    let modules = Loader::new([]).load(&arena, File { code: program, path: () }).map_err(unreadable)?;
    load::import(&modules, |_| Err(String::new())).map_err(unreadable)?;
    let compiler = Compiler::default().with_funs(functions::signatures()).with_global_vars([functions::ENV]);
    let unresolved = |errors| first_of(errors, |errors: Vec<_>| errors.first().map(|error| undefined(program, error)));
    compiler.compile(modules).map(drop).map_err(unresolved)
}

fn nests_beyond(Token(_, token): &Token<&str>, levels: usize) -> bool {
    match token {
        Tok::Block(inner) => levels == 0 || inner.iter().any(|inner| nests_beyond(inner, levels - 1)),
        Tok::Str(parts) => parts.iter().any(|part| matches!(part, StrPart::Term(inner) if nests_beyond(inner, levels))),
        _ => false,
    }
}

fn first_of<E>(errors: load::Errors<&str, (), E>, explain: impl Fn(E) -> Option<QueryError>) -> QueryError {
    let first = errors.into_iter().find_map(|(_, error)| explain(error));
    first.unwrap_or_else(|| QueryError::Syntax("it is not a jq program".to_owned()))
}

fn misread(program: &str, error: load::Error<&str>) -> Option<QueryError> {
    let (expected, found) = match error {
        load::Error::Io(_) => return Some(QueryError::Undefined("a path cannot import or include".to_owned())),
        load::Error::Lex(errors) => errors.first().map(|(expected, found)| (expected.as_str(), *found))?,
        load::Error::Parse(errors) => errors.first().map(|(expected, found)| (expected.as_str(), *found))?,
    };
    let problem = match expected {
        "token" | "nothing" => "unexpected text".to_owned(),
        expected => format!("expected {expected}"),
    };
    let hint = if program.starts_with("{.") || program.starts_with("$.") { "; a path is jq, not JSONPath" } else { "" };
    Some(QueryError::Syntax(format!("{problem} at {}{hint}", position(program, found))))
}

fn undefined(program: &str, (name, what): &compile::Error<&str>) -> QueryError {
    let subject = match what {
        Undefined::Filter(arity) => format!("function {name}/{arity} is unknown or not allowed"),
        other => format!("{} {name} is not defined", other.as_str()),
    };
    QueryError::Undefined(format!("{subject} at {}", position(program, name)))
}

/// `part` is a slice of `program`.
fn position(program: &str, part: &str) -> String {
    let before = program.get(..load::span(program, part).start).unwrap_or(program);
    let last_line = before.rsplit('\n').next().unwrap_or_default();
    format!("line {}, column {}", before.matches('\n').count() + 1, last_line.chars().count() + 1)
}
