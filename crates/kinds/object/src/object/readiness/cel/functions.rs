//! The standard functions. Each can be called as `f(a, b)` or as `a.f(b)`.

use super::convert;
use super::fault::Fault;
use super::operators::contains;
use super::pattern::Patterns;
use super::time::{TimePart, Timestamp};
use super::value::{Type, Value};

/// What a function gives; `None` if it does not take arguments of these types.
pub type CallResult = Option<Result<Value, Fault>>;

pub fn call(name: &str, arguments: &[Value], patterns: &mut Patterns) -> Result<Value, Fault> {
    let unary = |function: fn(&Value) -> CallResult| if let [only] = arguments { function(only) } else { None };
    let texts = match arguments {
        [Value::String(text), Value::String(other)] => Some((&**text, &**other)),
        _ => None,
    };
    let applied = match name {
        "dyn" => unary(|value| Some(Ok(value.clone()))),
        "type" => unary(|value| Some(Ok(Value::Type(Type::of(value))))),
        "size" => unary(size),
        "bool" => unary(convert::to_bool),
        "int" => unary(convert::to_int),
        "uint" => unary(convert::to_uint),
        "double" => unary(convert::to_double),
        "string" => unary(convert::to_string),
        "bytes" => unary(convert::to_bytes),
        "timestamp" => unary(convert::to_timestamp),
        "duration" => unary(convert::to_duration),
        "contains" => includes(arguments).map(|found| Ok(Value::Bool(found))),
        "startsWith" => texts.map(|(text, start)| Ok(Value::Bool(text.starts_with(start)))),
        "endsWith" => texts.map(|(text, end)| Ok(Value::Bool(text.ends_with(end)))),
        "matches" => texts.map(|(text, pattern)| patterns.matches(text, pattern).map(Value::Bool)),
        _ => time_part(TimePart::read_by(name).ok_or_else(|| Fault::Undeclared(name.to_owned()))?, arguments),
    };
    applied.unwrap_or_else(|| Err(Fault::wrong_types(name, arguments)))
}

fn size(value: &Value) -> CallResult {
    let size = match value {
        Value::String(text) => text.chars().count(),
        Value::Bytes(bytes) => bytes.len(),
        Value::List(items) => items.len(),
        Value::Map(map) => map.len(),
        _ => return None,
    };
    Some(Ok(Value::Int(size as i64)))
}

/// Standard CEL has `contains` only for strings.
fn includes(arguments: &[Value]) -> Option<bool> {
    match arguments {
        [Value::String(text), Value::String(part)] => Some(text.contains(&**part)),
        [Value::Bytes(bytes), Value::Bytes(part)] => {
            Some(part.is_empty() || bytes.windows(part.len()).any(|window| window == &**part))
        }
        [collection, wanted] => contains(collection, wanted),
        _ => None,
    }
}

fn time_part(part: TimePart, arguments: &[Value]) -> CallResult {
    let of_time = |time: &Timestamp, zone| Some(time.part(part, zone).map(Value::Int));
    match arguments {
        [Value::Timestamp(time)] => of_time(time, "UTC"),
        [Value::Timestamp(time), Value::String(zone)] => of_time(time, zone),
        [Value::Duration(length)] => part.of_duration(*length).map(|count| Ok(Value::Int(count))),
        _ => None,
    }
}
