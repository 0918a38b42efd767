//! A result of jq as the bytes that are stored.

use std::fmt;

use jaq_json::{Map, Num, Val};
use k8s_openapi::ByteString;
use serde::{Deserialize, Serialize};

use super::{Answer, Fault};

const LARGEST: usize = 1 << 20;
/// Up to here a float is an exact integer.
const EXACT_FLOATS: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// An exported value. Debug output omits it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Payload(ByteString);

impl Payload {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(ByteString(bytes.as_ref().to_vec()))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0.0
    }

    /// A string is itself, and anything else is compact JSON.
    pub(super) fn from_result(result: &Val) -> Answer {
        let payload = match canonical(result) {
            Val::Null => return Ok(None),
            Val::TStr(bytes) | Val::BStr(bytes) => Self::of(*bytes),
            other => Self::of(other.to_string()),
        };
        if payload.bytes().len() > LARGEST { Err(Fault::ResultTooLarge) } else { Ok(Some(payload)) }
    }
}

impl fmt::Debug for Payload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Payload(..)")
    }
}

/// Sorts keys, so that equal values give equal text, and turns what JSON lacks into what jq would print.
fn canonical(value: &Val) -> Val {
    match value {
        Val::Num(Num::Float(number)) => float(*number),
        Val::Num(Num::Dec(literal)) => literal.parse().map_or(Val::Null, float),
        Val::Arr(items) => items.iter().map(canonical).collect(),
        Val::Obj(fields) => {
            let name = |key: &Val| jaq_core::ValT::into_string(key.clone());
            let mut fields: Map = fields.iter().map(|(key, field)| (name(key), canonical(field))).collect();
            fields.sort_keys();
            Val::obj(fields)
        }
        other => other.clone(),
    }
}

fn float(number: f64) -> Val {
    if number.is_nan() {
        Val::Null
    } else if number.fract() == 0.0 && number.abs() <= EXACT_FLOATS {
        Val::Num(Num::from_integral(number as i64))
    } else {
        Val::Num(Num::Float(number.clamp(f64::MIN, f64::MAX)))
    }
}
