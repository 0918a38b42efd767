//! Turns a query's text into a tree of bounded depth.

use std::cmp::Ordering;
use std::panic::catch_unwind;
use std::rc::Rc;

use cel::IdedExpr;
use cel::common::ast::{self, ComprehensionExpr, EntryExpr, LiteralValue, SelectExpr, operators as names};
use cel::parser::PrattParser;

use super::operators::{Arithmetic, Binary};
use super::value::{Type, Value};

/// The same as in provider-kubernetes.
const DEEPEST: u16 = 250;
/// Well-known additions to CEL, which provider-kubernetes lacks too.
const EXTENSIONS: [&str; 9] = ["max", "min", "none", "of", "ofNonZeroValue", "value", "hasValue", "or", "orValue"];

pub enum Expr {
    Literal(Value),
    Name(String),
    List(Vec<Expr>),
    Map(Vec<(Expr, Expr)>),
    Field(Box<Expr>, Rc<str>),
    Has(Box<Expr>, Rc<str>),
    Not(Box<[Expr; 1]>),
    Negate(Box<[Expr; 1]>),
    And(Box<[Expr; 2]>),
    Or(Box<[Expr; 2]>),
    Conditional(Box<[Expr; 3]>),
    Binary(Binary, Box<[Expr; 2]>),
    /// The receiver of a method is the first argument.
    Call(String, Vec<Expr>),
    Loop(Box<Loop>),
}

/// A macro such as `range.all(variable, ...)`.
pub struct Loop {
    pub range: Expr,
    pub variable: String,
    pub body: Body,
}

pub enum Body {
    All(Expr),
    Exists(Expr),
    ExistsOne(Expr),
    /// `map` and `filter`.
    Collect {
        condition: Expr,
        item: Expr,
    },
}

pub fn unparsable() -> String {
    "it cannot be parsed".to_owned()
}

fn too_deep() -> String {
    format!("it is nested more than {DEEPEST} levels deep")
}

pub fn parse(query: &str) -> Result<Expr, String> {
    // The parser counts a run of parentheses as one level.
    if query.replace(char::is_whitespace, "").contains(&"(".repeat(usize::from(DEEPEST) + 1)) {
        return Err(too_deep());
    }
    let parse = || PrattParser::new().max_recursion_depth(DEEPEST).enable_ident_escape_syntax(true).parse(query);
    let tree = catch_unwind(parse).map_err(|_| unparsable())?.map_err(|failure| match failure.errors.first() {
        Some(error) if error.msg.contains("recursion limit") => too_deep(),
        _ => (failure.errors.iter().find(|error| error.pos.0 > 0))
            .map_or_else(unparsable, |error| format!("line {}, column {}: {}", error.pos.0, error.pos.1, error.msg)),
    })?;
    lower(&tree, 0)
}

/// Converts the parser's tree. `depth` is the number of nodes above this one.
fn lower(node: &IdedExpr, depth: u16) -> Result<Expr, String> {
    if depth > DEEPEST {
        return Err(too_deep());
    }
    let child = |node| lower(node, depth + 1);
    match &node.expr {
        ast::Expr::Literal(literal) => Ok(Expr::Literal(constant(literal))),
        ast::Expr::Ident(name) => Ok(Expr::Name(name.clone())),
        ast::Expr::List(list) => list.elements.iter().map(child).collect::<Result<_, _>>().map(Expr::List),
        ast::Expr::Map(map) => {
            let entries = map.entries.iter().map(|entry| match &entry.expr {
                EntryExpr::MapEntry(entry) => Ok((child(&entry.key)?, child(&entry.value)?)),
                EntryExpr::StructField(_) => Err(unparsable()),
            });
            entries.collect::<Result<_, _>>().map(Expr::Map)
        }
        ast::Expr::Select(select) => child(&select.operand).map(|operand| selection(operand, select)),
        ast::Expr::Call(call) => {
            let arguments = call.target.as_deref().into_iter().chain(&call.args).map(child);
            application(&call.func_name, arguments.collect::<Result<_, _>>()?)
        }
        ast::Expr::Comprehension(expansion) => lower_loop(expansion, depth + 1),
        ast::Expr::Struct(message) => Err(format!("{}{{...}} is not supported", message.type_name)),
        ast::Expr::Unspecified => Err(unparsable()),
    }
}

fn constant(literal: &LiteralValue) -> Value {
    match literal {
        LiteralValue::Null => Value::Null,
        LiteralValue::Boolean(truth) => Value::Bool(*truth.inner()),
        LiteralValue::Int(int) => Value::Int(*int.inner()),
        LiteralValue::UInt(uint) => Value::Uint(*uint.inner()),
        LiteralValue::Double(double) => Value::Double(*double.inner()),
        LiteralValue::String(text) => Value::String(text.inner().into()),
        LiteralValue::Bytes(bytes) => Value::Bytes(bytes.inner().into()),
    }
}

/// A field, a test for one, or the last part of a name like `google.protobuf.Duration`.
fn selection(operand: Expr, select: &SelectExpr) -> Expr {
    let field = select.field.as_str();
    if select.test {
        return Expr::Has(Box::new(operand), field.into());
    }
    if let Expr::Field(root, package) = &operand
        && let Expr::Name(root) = &**root
        && let Some(type_) = Type::named(&format!("{root}.{package}.{field}"))
    {
        return Expr::Literal(Value::Type(type_));
    }
    Expr::Field(Box::new(operand), field.into())
}

/// The parser gives operators as calls of functions with names like `_+_`.
fn application(name: &str, arguments: Vec<Expr>) -> Result<Expr, String> {
    let operator = match name {
        names::LOGICAL_NOT => return operands(arguments).map(Expr::Not),
        names::NEGATE => return operands(arguments).map(Expr::Negate),
        names::LOGICAL_AND => return operands(arguments).map(Expr::And),
        names::LOGICAL_OR => return operands(arguments).map(Expr::Or),
        names::CONDITIONAL => return operands(arguments).map(Expr::Conditional),
        names::EQUALS => Binary::Equal,
        names::NOT_EQUALS => Binary::Unequal,
        names::IN => Binary::In,
        names::INDEX => Binary::Index,
        names::LESS => Binary::Compare("<", Ordering::is_lt),
        names::LESS_EQUALS => Binary::Compare("<=", Ordering::is_le),
        names::GREATER => Binary::Compare(">", Ordering::is_gt),
        names::GREATER_EQUALS => Binary::Compare(">=", Ordering::is_ge),
        names::ADD => Binary::Calculate(Arithmetic::Add),
        names::SUBSTRACT => Binary::Calculate(Arithmetic::Subtract),
        names::MULTIPLY => Binary::Calculate(Arithmetic::Multiply),
        names::DIVIDE => Binary::Calculate(Arithmetic::Divide),
        names::MODULO => Binary::Calculate(Arithmetic::Remainder),
        _ if EXTENSIONS.contains(&name) => return Err(format!("{name} is not a standard function")),
        _ => return Ok(Expr::Call(name.trim_start_matches('.').to_owned(), arguments)),
    };
    operands(arguments).map(|both| Expr::Binary(operator, both))
}

fn operands<const N: usize>(arguments: Vec<Expr>) -> Result<Box<[Expr; N]>, String> {
    arguments.try_into().map_err(|_| unparsable())
}

/// The parser expands a macro into a fold. The fold's step shows which macro it was.
fn lower_loop(expansion: &ComprehensionExpr, depth: u16) -> Result<Expr, String> {
    let child = |node| lower(node, depth);
    let step = &expansion.loop_step;
    let body = match as_call(step) {
        Some((names::LOGICAL_AND, [_, condition])) => Body::All(child(condition)?),
        Some((names::LOGICAL_OR, [_, condition])) => Body::Exists(child(condition)?),
        Some((names::CONDITIONAL, [condition, addition, _])) => match appended(addition) {
            Some(item) => Body::Collect { condition: child(condition)?, item: child(item)? },
            None => Body::ExistsOne(child(condition)?),
        },
        _ => {
            let item = child(appended(step).ok_or_else(unparsable)?)?;
            Body::Collect { condition: Expr::Literal(Value::Bool(true)), item }
        }
    };
    Ok(Expr::Loop(Box::new(Loop { range: child(&expansion.iter_range)?, variable: expansion.iter_var.clone(), body })))
}

fn as_call(node: &IdedExpr) -> Option<(&str, &[IdedExpr])> {
    let ast::Expr::Call(call) = &node.expr else { return None };
    Some((&call.func_name, &call.args))
}

/// The item in `result + [item]`.
fn appended(step: &IdedExpr) -> Option<&IdedExpr> {
    match as_call(step)? {
        (names::ADD, [_, IdedExpr { expr: ast::Expr::List(list), .. }]) => list.elements.first(),
        _ => None,
    }
}
