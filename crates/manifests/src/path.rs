//! The way from a manifest's root to one of its values.

use std::fmt;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FieldPath(pub Vec<Segment>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Segment {
    Key(String),
    Index(usize),
}

impl FieldPath {
    /// Reads `spec.rules[0].port` or `metadata.labels[app.kubernetes.io/name]`. Any text gives some path.
    pub fn parse(text: &str) -> Self {
        let mut segments = Vec::new();
        let mut rest = text;
        while !rest.is_empty() {
            let bracketed = rest.strip_prefix('[').map(|inside| inside.split_once(']').unwrap_or((inside, "")));
            let (name, after) = bracketed.unwrap_or_else(|| rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len())));
            segments.push(match name.parse() {
                Ok(index) if bracketed.is_some() => Segment::Index(index),
                _ => Segment::Key(name.trim_matches(['"', '\'']).to_owned()),
            });
            rest = after.strip_prefix('.').unwrap_or(after);
        }
        Self(segments)
    }

    pub fn key(&self, key: &str) -> Self {
        self.join(&Self(vec![Segment::Key(key.to_owned())]))
    }

    pub fn index(&self, index: usize) -> Self {
        self.join(&Self(vec![Segment::Index(index)]))
    }

    pub fn join(&self, below: &Self) -> Self {
        Self([self.0.as_slice(), &below.0].concat())
    }

    /// Whether this is `other`, or a path inside it.
    pub fn starts_with(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_simple = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Key(key) if !is_simple(key) => write!(f, "[{key:?}]")?,
                Segment::Key(key) if position == 0 => f.write_str(key)?,
                Segment::Key(key) => write!(f, ".{key}")?,
            }
        }
        Ok(())
    }
}
