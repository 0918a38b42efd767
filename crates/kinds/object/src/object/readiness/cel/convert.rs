//! The functions that convert a value to another type.

use super::fault::Fault;
use super::functions::CallResult;
use super::time::{Timestamp, duration_text, parse_duration};
use super::value::Value;
use crate::object::go_notation::fraction;

pub fn to_bool(value: &Value) -> CallResult {
    match value {
        Value::Bool(_) => Some(Ok(value.clone())),
        Value::String(text) => Some(match &**text {
            "1" | "t" | "T" | "true" | "True" | "TRUE" => Ok(Value::Bool(true)),
            "0" | "f" | "F" | "false" | "False" | "FALSE" => Ok(Value::Bool(false)),
            _ => Err(Fault::BadValue("bool")),
        }),
        _ => None,
    }
}

pub fn to_int(value: &Value) -> CallResult {
    let truncated = |double: f64| (double.abs() < i64::MAX as f64).then_some(double as i64);
    let int = match value {
        Value::Int(int) => Some(*int),
        Value::Duration(length) => i64::try_from(*length).ok(),
        Value::Uint(uint) => i64::try_from(*uint).ok(),
        Value::Double(double) => truncated(*double),
        Value::Whole { double, int } => truncated(*double).or(int.filter(|&int| int as f64 == *double)),
        Value::String(text) => text.parse().ok(),
        Value::Timestamp(time) => Some(time.seconds()),
        _ => return None,
    };
    Some(int.map(Value::Int).ok_or(Fault::BadValue("int")))
}

pub fn to_uint(value: &Value) -> CallResult {
    let uint = match value {
        Value::Uint(uint) => Some(*uint),
        Value::Int(int) => u64::try_from(*int).ok(),
        Value::String(text) => text.parse().ok(),
        _ => Some(value.double()?).filter(|double| (0.0..u64::MAX as f64).contains(double)).map(|double| double as u64),
    };
    Some(uint.map(Value::Uint).ok_or(Fault::BadValue("uint")))
}

pub fn to_double(value: &Value) -> CallResult {
    let double = match value {
        // Digits that are too large for a double do not stand for infinity.
        Value::String(text) => {
            let has_digits = text.contains(|it: char| it.is_ascii_digit());
            text.parse::<f64>().ok().filter(|double| double.is_finite() || !has_digits)
        }
        _ => Some(value.number()?),
    };
    Some(double.map(Value::Double).ok_or(Fault::BadValue("double")))
}

pub fn to_string(value: &Value) -> CallResult {
    let text = match value {
        Value::String(_) => return Some(Ok(value.clone())),
        Value::Bool(truth) => Some(truth.to_string()),
        Value::Int(int) => Some(int.to_string()),
        Value::Uint(uint) => Some(uint.to_string()),
        Value::Bytes(bytes) => String::from_utf8(bytes.to_vec()).ok(),
        Value::Timestamp(time) => time.text(),
        Value::Duration(length) => Some(duration_text(*length)),
        _ => Some(match value.double()? {
            f64::INFINITY => "+Inf".to_owned(),
            f64::NEG_INFINITY => "-Inf".to_owned(),
            double => fraction(double),
        }),
    };
    Some(text.map(|text| Value::String(text.into())).ok_or(Fault::BadValue("string")))
}

pub fn to_bytes(value: &Value) -> CallResult {
    match value {
        Value::Bytes(_) => Some(Ok(value.clone())),
        Value::String(text) => Some(Ok(Value::Bytes(text.as_bytes().into()))),
        _ => None,
    }
}

pub fn to_timestamp(value: &Value) -> CallResult {
    let time = match value {
        Value::Timestamp(time) => Some(*time),
        Value::Int(seconds) => Timestamp::from_seconds(*seconds),
        Value::String(text) => Timestamp::parse(text),
        _ => return None,
    };
    Some(time.map(Value::Timestamp).ok_or(Fault::BadValue("timestamp")))
}

pub fn to_duration(value: &Value) -> CallResult {
    match value {
        Value::Duration(_) => Some(Ok(value.clone())),
        Value::String(text) => Some(parse_duration(text).map(Value::Duration).ok_or(Fault::BadValue("duration"))),
        _ => None,
    }
}
