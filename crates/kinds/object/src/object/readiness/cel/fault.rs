//! Why an expression has no value. A message names types and never quotes a value, since the target may be a Secret.

use std::rc::Rc;

use super::value::{Type, Value};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    #[error("no such key{}", .0.as_ref().map(|key| format!(": {key}")).unwrap_or_default())]
    NoSuchKey(Option<Rc<str>>),
    #[error("an index is out of bounds")]
    OutOfBounds,
    #[error("division by zero")]
    DivisionByZero,
    #[error("a number overflowed")]
    Overflow,
    #[error("NaN cannot be ordered")]
    Unordered,
    /// The types are right, and a value is not.
    #[error("{0} cannot use its arguments")]
    BadValue(&'static str),
    #[error("matches cannot use its pattern, which is invalid or too large")]
    BadPattern,
    #[error("the time zone is unknown")]
    UnknownZone,
    #[error("undeclared reference to {0}")]
    Undeclared(String),
    #[error("type error: `{operation}` cannot take ({})", listed(types))]
    WrongTypes { operation: String, types: Vec<Type> },
    #[error("it gives a value of type {0}, not true or false")]
    NoVerdict(Type),
}

impl Fault {
    pub fn wrong_types<'a>(operation: &str, values: impl IntoIterator<Item = &'a Value>) -> Self {
        Self::WrongTypes { operation: operation.to_owned(), types: values.into_iter().map(Type::of).collect() }
    }

    /// Whether waiting for the target is of no use. A null is taken for a field that is yet to be filled in.
    pub fn needs_an_edit(&self) -> bool {
        match self {
            Self::BadPattern | Self::UnknownZone | Self::Undeclared(_) => true,
            Self::WrongTypes { types, .. } => !types.contains(&Type::Null),
            Self::NoVerdict(type_) => *type_ != Type::Null,
            Self::NoSuchKey(_)
            | Self::OutOfBounds
            | Self::DivisionByZero
            | Self::Overflow
            | Self::Unordered
            | Self::BadValue(_) => false,
        }
    }
}

fn listed(types: &[Type]) -> String {
    types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
}
