//! Paths made only of keys and list positions, like `.status.items[0]["a.io/b"]`.

use jaq_json::Val;
use serde::Deserialize;
use serde_json::Value;

use super::{Answer, Fault, Payload};

pub struct PlainPath<'a>(Vec<Index<'a>>);

enum Index<'a> {
    Key(&'a str),
    /// Counts from the end when negative.
    Position(isize),
}

impl<'a> PlainPath<'a> {
    /// `None` leaves the text to jq, which is right for anything in doubt.
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut rest = text.trim_ascii();
        if !rest.starts_with('.') {
            return None;
        }
        let mut indexes = Vec::new();
        while !rest.is_empty() {
            let (index, after) = match rest.strip_prefix('.') {
                Some(dotted) => identifier(dotted).or_else(|| quoted(dotted)).or_else(|| bracketed(dotted)),
                None => bracketed(rest),
            }?;
            indexes.push(index);
            rest = after;
        }
        Some(Self(indexes))
    }

    pub fn follow(&self, source: &Value) -> Answer {
        let found = self.0.iter().try_fold(source, |value, index| index.of(value))?;
        Payload::from_result(&Val::deserialize(found).map_err(|_| Fault::Other)?)
    }
}

impl Index<'_> {
    fn of<'v>(&self, value: &'v Value) -> Result<&'v Value, Fault> {
        let found = match (value, self) {
            (Value::Object(fields), Self::Key(key)) => fields.get(*key),
            (Value::Array(items), Self::Position(position)) => {
                let from_start = usize::try_from(*position).ok().or_else(|| items.len().checked_add_signed(*position));
                from_start.and_then(|position| items.get(position))
            }
            (Value::Null, _) | (Value::Object(_), Self::Position(_)) => None,
            _ => return Err(Fault::Index),
        };
        Ok(found.unwrap_or(&Value::Null))
    }
}

fn identifier(text: &str) -> Option<(Index<'_>, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let name = text.strip_suffix(rest)?;
    name.starts_with(|c: char| !c.is_ascii_digit()).then_some((Index::Key(name), rest))
}

fn quoted(text: &str) -> Option<(Index<'_>, &str)> {
    let (key, rest) = text.strip_prefix('"')?.split_once('"')?;
    (!key.contains('\\')).then_some((Index::Key(key), rest))
}

fn bracketed(text: &str) -> Option<(Index<'_>, &str)> {
    let inside = text.strip_prefix('[')?;
    if let Some((key, rest)) = quoted(inside) {
        return Some((key, rest.strip_prefix(']')?));
    }
    let (number, rest) = inside.split_once(']').filter(|(number, _)| !number.starts_with('+'))?;
    Some((Index::Position(number.parse().ok()?), rest))
}
