//! The operators that need all their operands.

use std::cmp::Ordering;
use std::rc::Rc;

use super::fault::Fault;
use super::value::{Value, find};

#[derive(Clone, Copy)]
pub enum Binary {
    Equal,
    Unequal,
    In,
    Index,
    /// Its symbol, and the orders for which it holds.
    Compare(&'static str, fn(Ordering) -> bool),
    Calculate(Arithmetic),
}

impl Binary {
    pub fn apply(self, left: &Value, right: &Value) -> Result<Value, Fault> {
        match self {
            Self::Equal => Ok(Value::Bool(left.equals(right))),
            Self::Unequal => Ok(Value::Bool(!left.equals(right))),
            Self::In => contains(right, left).map(Value::Bool).ok_or_else(|| Fault::wrong_types("in", [left, right])),
            Self::Index => index(left, right),
            Self::Compare(symbol, holds) => match left.order(right) {
                Some(order) => Ok(Value::Bool(holds(order))),
                None if left.number().is_some() && right.number().is_some() => Err(Fault::Unordered),
                None => Err(Fault::wrong_types(symbol, [left, right])),
            },
            Self::Calculate(arithmetic) => arithmetic.apply(left, right),
        }
    }
}

/// `None` unless `collection` is a list or a map.
pub fn contains(collection: &Value, wanted: &Value) -> Option<bool> {
    match collection {
        Value::List(items) => Some(items.iter().any(|item| item.equals(wanted))),
        Value::Map(map) => Some(find(map, wanted).is_some()),
        _ => None,
    }
}

pub fn field(operand: &Value, name: &Rc<str>) -> Result<Value, Fault> {
    match operand {
        Value::Map(_) | Value::Null => index(operand, &Value::String(name.clone())),
        _ => Err(Fault::wrong_types(&format!(".{name}"), [operand])),
    }
}

fn index(collection: &Value, key: &Value) -> Result<Value, Fault> {
    let missing = || Fault::NoSuchKey(if let Value::String(name) = key { Some(name.clone()) } else { None });
    match collection {
        Value::Null => Err(missing()),
        Value::Map(map) => find(map, key).cloned().ok_or_else(missing),
        Value::List(items) if key.number().is_some() => {
            let position = key.integer().or_else(|| as_int(key)?.ok().map(i128::from));
            position.and_then(|at| items.get(usize::try_from(at).ok()?)).cloned().ok_or(Fault::OutOfBounds)
        }
        _ => Err(Fault::wrong_types("[]", [collection, key])),
    }
}

pub fn negate(operand: &Value) -> Result<Value, Fault> {
    match *operand {
        Value::Int(int) => int.checked_neg().map(Value::Int).ok_or(Fault::Overflow),
        Value::Double(double) => Ok(Value::Double(-double)),
        Value::Whole { double, int } => Ok(Value::Whole { double: -double, int: int.and_then(i64::checked_neg) }),
        Value::Duration(length) => length.checked_neg().map(Value::Duration).ok_or(Fault::Overflow),
        _ => Err(Fault::wrong_types("-", [operand])),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Arithmetic {
    fn apply(self, left: &Value, right: &Value) -> Result<Value, Fault> {
        use Value::{Bytes, Duration, List, Timestamp, Uint};
        if let Some(double) = left.double().zip(right.double()).and_then(|(left, right)| self.on_doubles(left, right)) {
            let int = self.on_ints(left, right);
            return Ok(int.map_or(Value::Double(double), |int| Value::Whole { double, int: int.ok() }));
        }
        if let Some(int) = self.on_ints(left, right) {
            return int.map(Value::Int);
        }
        match (self, left, right) {
            (_, Uint(left), Uint(right)) => self.exactly(*left, *right).map(Uint),
            (Self::Add, Value::String(left), Value::String(right)) => {
                Ok(Value::String([&**left, &**right].concat().into()))
            }
            (Self::Add, Bytes(left), Bytes(right)) => Ok(Bytes([&**left, &**right].concat().into())),
            (Self::Add, List(left), List(right)) => Ok(List(left.iter().chain(right.iter()).cloned().collect())),
            (Self::Add | Self::Subtract, Duration(left), Duration(right)) => self.exactly(*left, *right).map(Duration),
            (Self::Add | Self::Subtract, Timestamp(time), Duration(length))
            | (Self::Add, Duration(length), Timestamp(time)) => {
                time.moved_to(self.exactly(time.nanoseconds(), *length)?).map(Timestamp)
            }
            (Self::Subtract, Timestamp(left), Timestamp(right)) => {
                self.exactly(left.nanoseconds(), right.nanoseconds()).map(Duration)
            }
            _ => Err(Fault::wrong_types(self.symbol(), [left, right])),
        }
    }

    fn on_doubles(self, left: f64, right: f64) -> Option<f64> {
        match self {
            Self::Add => Some(left + right),
            Self::Subtract => Some(left - right),
            Self::Multiply => Some(left * right),
            Self::Divide => Some(left / right),
            Self::Remainder => None,
        }
    }

    /// `None` unless both can serve as ints.
    fn on_ints(self, left: &Value, right: &Value) -> Option<Result<i64, Fault>> {
        match (as_int(left)?, as_int(right)?) {
            (Ok(i64::MIN), Ok(-1)) if self == Self::Remainder => Some(Err(Fault::Overflow)),
            (Ok(left), Ok(right)) => Some(self.exactly(left, right)),
            (Err(fault), _) | (_, Err(fault)) => Some(Err(fault)),
        }
    }

    /// Calculates with integers. A result that does not fit its type is a fault.
    fn exactly<Operand: Into<i128>, Output: TryFrom<i128>>(
        self,
        left: Operand,
        right: Operand,
    ) -> Result<Output, Fault> {
        let (left, right): (i128, i128) = (left.into(), right.into());
        let result = match self {
            Self::Divide | Self::Remainder if right == 0 => return Err(Fault::DivisionByZero),
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => left.checked_div(right),
            Self::Remainder => left.checked_rem(right),
        };
        result.and_then(|result| result.try_into().ok()).ok_or(Fault::Overflow)
    }

    fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
        }
    }
}

/// `None` for a value that cannot serve as an int.
fn as_int(value: &Value) -> Option<Result<i64, Fault>> {
    match *value {
        Value::Int(int) | Value::Whole { int: Some(int), .. } => Some(Ok(int)),
        Value::Whole { double, int: None } if double.is_finite() => Some(Err(Fault::Overflow)),
        Value::Whole { int: None, .. } => Some(Err(Fault::DivisionByZero)),
        _ => None,
    }
}
