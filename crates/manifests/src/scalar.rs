//! What a scalar means to kubectl, which follows YAML 1.1 except for dates and base 60.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use granit_parser::{ScalarStyle, Tag};
use serde_json::Value;

const YAML_TAGS: &str = "tag:yaml.org,2002:";

#[derive(Debug, PartialEq)]
pub enum Scalar {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
}

impl Scalar {
    /// The error never quotes the text, which may be a password.
    pub fn resolve(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Result<Self, String> {
        let as_text = || Self::Text(text.to_owned());
        let Some(tag) = tag else {
            return Ok((style == ScalarStyle::Plain).then(|| plain(text)).flatten().unwrap_or_else(as_text));
        };
        let name = tag.suffix_in_namespace(YAML_TAGS).unwrap_or_default();
        let mismatch = || format!("this value is not a valid !!{name}");
        match (&*name, plain(text)) {
            ("null", Some(value @ Self::Null))
            | ("bool", Some(value @ Self::Bool(_)))
            | ("int", Some(value @ Self::Int(_)))
            | ("float", Some(value @ (Self::Int(_) | Self::Float(_)))) => Ok(value),
            ("null" | "bool" | "int" | "float", _) => Err(mismatch()),
            ("binary", _) => {
                let bytes = STANDARD.decode(text.replace(['\r', '\n'], "")).map_err(|_| mismatch())?;
                Ok(Self::Text(String::from_utf8_lossy(&bytes).into_owned()))
            }
            _ => Ok(as_text()),
        }
    }

    /// JSON has no infinity and no NaN. A whole number reaches the API server as an integer however it was written.
    pub fn to_value(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => Value::from(*flag),
            Self::Int(number) => Value::from(*number),
            Self::Float(number) => number.to_string().parse::<i64>().map_or(Value::from(*number), Value::from),
            Self::Text(text) => Value::from(text.as_str()),
        }
    }

    /// JSON keys are strings, so `on` becomes "true" and `0x10` becomes "16".
    pub fn to_key(&self) -> Option<String> {
        match self {
            Self::Null => None,
            Self::Bool(flag) => Some(flag.to_string()),
            Self::Int(number) => Some(number.to_string()),
            Self::Float(number) => Some(float_key(*number as f32)),
            Self::Text(text) => Some(text.clone()),
        }
    }
}

/// `None` for a string.
fn plain(text: &str) -> Option<Scalar> {
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Scalar::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Scalar::Bool(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => Scalar::Bool(false),
        ".nan" | ".NaN" | ".NAN" => Scalar::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Scalar::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Scalar::Float(f64::NEG_INFINITY),
        _ if text.starts_with("._") => return None,
        _ if text.starts_with(|first| matches!(first, '0'..='9' | '+' | '-' | '.')) => {
            let digits = text.replace('_', "");
            let float = || digits.parse().ok().filter(|number: &f64| number.is_finite()).map(Scalar::Float);
            return integer(&digits).or_else(float);
        }
        _ => return None,
    })
}

fn integer(text: &str) -> Option<Scalar> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let size = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    let number = if text.starts_with('-') { -size } else { size };
    Some(i64::try_from(number).map_or(Scalar::Float(number as f64), Scalar::Int))
}

/// Single precision, with an exponent of at least two digits below 0.0001 and from a million up.
fn float_key(number: f32) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((_, -4..6)) => number.to_string(),
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => scientific.to_lowercase().replace("inf", ".inf").replace("nan", ".nan"),
    }
}
