//! Paths like `spec.ports[0].port` and `data[tls.crt]`.

#[cfg(test)]
mod fuzz;
#[cfg(test)]
mod tests;

use std::fmt;
use std::str::FromStr;

use hawser_manifests::Segment;
use serde_json::{Map, Value};

use crate::size::Size;

/// Writing pads a list up to the index.
const HIGHEST_WRITABLE_INDEX: usize = 1024;
/// Writing nests one level for each.
pub const MOST_SEGMENTS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldPath(Vec<Segment>);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxError {
    #[error("{what} at position {position}")]
    Unexpected { what: &'static str, position: usize },
    #[error("more than {MOST_SEGMENTS} segments")]
    TooLong,
}

/// Names the part of the path that went wrong, and never a value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path}: {fault}")]
pub struct AccessError {
    path: FieldPath,
    fault: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
enum Fault {
    #[error("no such field")]
    NoField,
    #[error("no such element")]
    NoElement,
    #[error("not an object")]
    NotAnObject,
    #[error("not an array")]
    NotAnArray,
    #[error("the index is above {HIGHEST_WRITABLE_INDEX}")]
    IndexTooHigh,
}

impl AccessError {
    /// Whether the path may yet come to exist, as when a controller fills in a status.
    pub fn is_missing(&self) -> bool {
        matches!(self.fault, Fault::NoField | Fault::NoElement)
    }
}

impl FromStr for FieldPath {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        let unexpected = |what, rest: &str| {
            let position = text[..text.len() - rest.len()].chars().count() + 1;
            Err(SyntaxError::Unexpected { what, position })
        };
        let mut segments = Vec::new();
        let mut rest = text;
        while segments.len() < MOST_SEGMENTS {
            if let Some(inside) = rest.strip_prefix('[') {
                let (content, after) = inside.split_at(inside.find(['[', ']']).unwrap_or(inside.len()));
                rest = match after.strip_prefix(']') {
                    None => return unexpected("expected ]", after),
                    Some(_) if content.is_empty() => return unexpected("expected a key or an index", after),
                    Some(after) => after,
                };
                segments.push(bracketed_segment(content));
            } else {
                let start = match rest.strip_prefix('.') {
                    _ if segments.is_empty() => rest,
                    Some(after_dot) => after_dot,
                    None => return unexpected("expected . or [", rest),
                };
                let (name, after) = start.split_at(start.find(['.', '[', ']']).unwrap_or(start.len()));
                if name.is_empty() {
                    return unexpected("expected a name", after);
                }
                segments.push(Segment::Key(name.to_owned()));
                rest = after;
            }
            if rest.is_empty() {
                return Ok(Self(segments));
            }
        }
        Err(SyntaxError::TooLong)
    }
}

fn bracketed_segment(content: &str) -> Segment {
    match content.parse::<u32>() {
        Ok(index) if !content.starts_with('+') => Segment::Index(index as usize),
        _ => Segment::Key(content.trim_matches(['\'', '"']).to_owned()),
    }
}

impl FieldPath {
    pub fn read<'a>(&self, root: &'a Value) -> Result<&'a Value, AccessError> {
        self.0.iter().enumerate().try_fold(root, |value, (depth, segment)| match (segment, value) {
            (Segment::Key(key), Value::Object(fields)) => fields.get(key).ok_or_else(|| self.at(depth, Fault::NoField)),
            (Segment::Index(index), Value::Array(items)) => {
                items.get(*index).ok_or_else(|| self.at(depth, Fault::NoElement))
            }
            _ => Err(self.mismatch(depth)),
        })
    }

    /// Makes the maps and lists that are missing on the way.
    pub fn write(&self, root: &mut Value, new: Value) -> Result<(), AccessError> {
        let mut value = root;
        for (depth, segment) in self.0.iter().enumerate() {
            if value.is_null() {
                *value = match segment {
                    Segment::Key(_) => Value::Object(Map::new()),
                    Segment::Index(_) => Value::Array(Vec::new()),
                };
            }
            value = match (segment, value) {
                (Segment::Key(key), Value::Object(fields)) => fields.entry(key).or_insert(Value::Null),
                (Segment::Index(index), Value::Array(_)) if *index > HIGHEST_WRITABLE_INDEX => {
                    return Err(self.at(depth, Fault::IndexTooHigh));
                }
                (Segment::Index(index), Value::Array(items)) => {
                    items.resize(items.len().max(index + 1), Value::Null);
                    &mut items[*index]
                }
                _ => return Err(self.mismatch(depth)),
            };
        }
        *value = new;
        Ok(())
    }

    /// What [`write`](Self::write) would add to `root` besides the value: maps, lists, keys and nulls.
    pub fn padding(&self, root: &Value) -> Size {
        let mut added = Size { depth: self.depth(), ..Size::default() };
        let mut value = root;
        for segment in &self.0 {
            if value.is_null() {
                added.maps_and_lists += 1;
                added.bytes += "[]".len();
            }
            value = match segment {
                Segment::Key(key) => {
                    if value.get(key).is_none() {
                        added.bytes += key.len() + r#""":,"#.len();
                    }
                    &value[key]
                }
                Segment::Index(index) if *index > HIGHEST_WRITABLE_INDEX => break,
                Segment::Index(index) => {
                    let held = value.as_array().map_or(0, Vec::len);
                    added.bytes += (index + 1).saturating_sub(held) * "null,".len();
                    &value[*index]
                }
            };
        }
        added
    }

    /// How many maps and lists lie above the value.
    pub fn depth(&self) -> usize {
        self.0.len()
    }

    pub fn into_segments(self) -> Vec<Segment> {
        self.0
    }

    pub fn starts_with(&self, key: &str) -> bool {
        matches!(self.0.first(), Some(Segment::Key(first)) if first == key)
    }

    /// Whether writing here replaces the field at `keys`.
    pub fn covers(&self, keys: &[&str]) -> bool {
        self.0.len() <= keys.len() && self.runs_along(keys)
    }

    /// Whether this is the field at `keys`, or a part of it.
    pub fn is_within(&self, keys: &[&str]) -> bool {
        self.0.len() >= keys.len() && self.runs_along(keys)
    }

    fn runs_along(&self, keys: &[&str]) -> bool {
        self.0.iter().zip(keys).all(|(segment, key)| matches!(segment, Segment::Key(own) if own == key))
    }

    fn at(&self, depth: usize, fault: Fault) -> AccessError {
        AccessError { path: Self(self.0[..=depth].to_vec()), fault }
    }

    /// Blames the parent of the segment that could not step into it.
    fn mismatch(&self, depth: usize) -> AccessError {
        let fault = if matches!(self.0[depth], Segment::Key(_)) { Fault::NotAnObject } else { Fault::NotAnArray };
        self.at(depth.saturating_sub(1), fault)
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, segment)| match segment {
            Segment::Index(index) => write!(f, "[{index}]"),
            Segment::Key(key) if key.is_empty() => f.write_str("['']"),
            Segment::Key(key) if key.contains('.') => write!(f, "[{key}]"),
            Segment::Key(key) if depth == 0 => f.write_str(key),
            Segment::Key(key) => write!(f, ".{key}"),
        })
    }
}
