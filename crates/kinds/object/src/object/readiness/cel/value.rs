//! CEL's values, and how they compare.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::time::Timestamp;

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    /// A whole number of the target's, or the result of arithmetic on such numbers alone. It is a double in all that a
    /// double can do. Only where a double is an error, as in `replicas - 1`, does `int` take its place. That is the
    /// result of the same arithmetic on ints, or `None` if it overflowed or divided by zero.
    Whole {
        double: f64,
        int: Option<i64>,
    },
    String(Rc<str>),
    Bytes(Rc<[u8]>),
    List(Rc<[Value]>),
    Map(Rc<Map>),
    Timestamp(Timestamp),
    /// In nanoseconds. It can span any two timestamps, where Go overflows after 292 years.
    Duration(i128),
    Type(Type),
}

impl From<serde_json::Value> for Value {
    fn from(json: serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(truth) => Self::Bool(truth),
            Json::Number(number) => match number.as_i64() {
                Some(int) => Self::Whole { double: int as f64, int: Some(int) },
                None => Self::Double(number.as_f64().unwrap_or(f64::NAN)),
            },
            Json::String(text) => Self::String(text.into()),
            Json::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Json::Object(fields) => {
                let entries = fields.into_iter().map(|(name, field)| (Key::String(name.into()), field.into()));
                Self::Map(Rc::new(entries.collect()))
            }
        }
    }
}

impl Value {
    /// The value of a double.
    pub fn double(&self) -> Option<f64> {
        match *self {
            Self::Double(double) | Self::Whole { double, .. } => Some(double),
            _ => None,
        }
    }

    /// The nearest double to a number of any type.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Int(int) => Some(int as f64),
            Self::Uint(uint) => Some(uint as f64),
            _ => self.double(),
        }
    }

    /// The value of a number of any type that has no fraction.
    pub fn integer(&self) -> Option<i128> {
        match *self {
            Self::Int(int) => Some(int.into()),
            Self::Uint(uint) => Some(uint.into()),
            _ => self.double().filter(|double| double.fract() == 0.0).map(|double| double as i128),
        }
    }

    /// Numbers of different types can be equal. Any other values of different types are not.
    pub fn equals(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Type(left), Self::Type(right)) => left == right,
            (Self::List(left), Self::List(right)) => {
                left.len() == right.len() && left.iter().zip(right.iter()).all(|(left, right)| left.equals(right))
            }
            (Self::Map(left), Self::Map(right)) => {
                let is_in_right =
                    |(key, value): (&Key, _)| find(right, &key.value()).is_some_and(|it| it.equals(value));
                left.len() == right.len() && left.iter().all(is_in_right)
            }
            _ => self.order(other) == Some(Ordering::Equal),
        }
    }

    /// `None` for NaN, and for types that have no order between them.
    pub fn order(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Bool(left), Self::Bool(right)) => Some(left.cmp(right)),
            (Self::String(left), Self::String(right)) => Some(left.cmp(right)),
            (Self::Bytes(left), Self::Bytes(right)) => Some(left.cmp(right)),
            (Self::Timestamp(left), Self::Timestamp(right)) => Some(left.nanoseconds().cmp(&right.nanoseconds())),
            (Self::Duration(left), Self::Duration(right)) => Some(left.cmp(right)),
            (Self::Int(_) | Self::Uint(_), Self::Int(_) | Self::Uint(_)) => Some(self.integer().cmp(&other.integer())),
            _ => self.number()?.partial_cmp(&other.number()?),
        }
    }
}

pub type Map = BTreeMap<Key, Value>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Bool(bool),
    Int(i64),
    Uint(u64),
    /// The bits of a double.
    Double(u64),
    String(Rc<str>),
}

impl Key {
    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Bool(truth) => Some(Self::Bool(*truth)),
            Value::Int(int) => Some(Self::Int(*int)),
            Value::Uint(uint) => Some(Self::Uint(*uint)),
            Value::String(text) => Some(Self::String(text.clone())),
            // Adding zero makes -0 the same key as 0.
            _ => value.double().filter(|double| !double.is_nan()).map(|double| Self::Double((double + 0.0).to_bits())),
        }
    }

    pub fn value(&self) -> Value {
        match self {
            Self::Bool(truth) => Value::Bool(*truth),
            Self::Int(int) => Value::Int(*int),
            Self::Uint(uint) => Value::Uint(*uint),
            Self::Double(bits) => Value::Double(f64::from_bits(*bits)),
            Self::String(text) => Value::String(text.clone()),
        }
    }
}

/// A number also finds the int or uint key that it equals.
pub fn find<'a>(map: &'a Map, key: &Value) -> Option<&'a Value> {
    let as_int = || map.get(&Key::Int(key.integer()?.try_into().ok()?));
    let as_uint = || map.get(&Key::Uint(key.integer()?.try_into().ok()?));
    map.get(&Key::of(key)?).or_else(as_int).or_else(as_uint)
}

/// The serde names are CEL's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    #[serde(rename = "null_type")]
    Null,
    Bool,
    Int,
    Uint,
    Double,
    String,
    Bytes,
    List,
    Map,
    #[serde(rename = "google.protobuf.Timestamp")]
    Timestamp,
    #[serde(rename = "google.protobuf.Duration")]
    Duration,
    /// The type of a type.
    #[serde(rename = "type")]
    Meta,
}

impl Type {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(_) => Self::Bool,
            Value::Int(_) => Self::Int,
            Value::Uint(_) => Self::Uint,
            Value::Double(_) | Value::Whole { .. } => Self::Double,
            Value::String(_) => Self::String,
            Value::Bytes(_) => Self::Bytes,
            Value::List(_) => Self::List,
            Value::Map(_) => Self::Map,
            Value::Timestamp(_) => Self::Timestamp,
            Value::Duration(_) => Self::Duration,
            Value::Type(_) => Self::Meta,
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
