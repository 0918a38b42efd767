//! A parsed document that remembers its places in the text. An alias shares its anchor's node.

use std::sync::Arc;

use serde_json::Value;

use crate::error::Span;
use crate::limits::BYTES_PER_VALUE;
use crate::scalar::Scalar;

#[derive(Debug)]
pub struct Node {
    pub content: Content,
    pub span: Span,
    /// Its size with aliases expanded.
    pub weight: usize,
    /// The levels of maps and lists in it.
    pub height: usize,
}

#[derive(Debug)]
pub enum Content {
    Scalar(Scalar),
    List(Vec<Arc<Node>>),
    /// Sorted by key. For the few keys of most maps, a tree would take several times the memory.
    Map(Box<[(String, Entry)]>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Span,
    pub value: Arc<Node>,
    /// It came through `<<`, so a key of the map itself may replace it.
    pub merged: bool,
}

impl Node {
    pub fn new(content: Content, span: Span) -> Arc<Self> {
        let grow = |(weight, height): (usize, usize), key: usize, child: &Node| {
            (weight + key + child.weight, height.max(child.height + 1))
        };
        let (weight, height) = match &content {
            Content::Scalar(_) => (span.len(), 0),
            Content::List(items) => items.iter().fold((0, 1), |sum, item| grow(sum, 0, item)),
            Content::Map(entries) => {
                entries.iter().fold((0, 1), |sum, (key, entry)| grow(sum, key.len() + BYTES_PER_VALUE, &entry.value))
            }
        };
        Arc::new(Self { content, span, weight: weight + BYTES_PER_VALUE, height })
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        let Content::Map(entries) = &self.content else { return None };
        let position = entries.binary_search_by(|(name, _)| name.as_str().cmp(key)).ok()?;
        Some(&entries[position].1)
    }

    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar(Scalar::Text(text)) => Some(text),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.content, Content::Scalar(Scalar::Null))
    }

    /// What to point at for this node: a scalar itself, or a map's first key.
    pub fn head(&self) -> Span {
        match &self.content {
            Content::Scalar(_) => None,
            Content::List(items) => items.first().map(|item| item.head()),
            Content::Map(entries) => {
                let own = entries.iter().map(|(_, entry)| entry).filter(|entry| !entry.merged);
                own.map(|entry| &entry.key).min_by_key(|key| key.start).cloned()
            }
        }
        .unwrap_or_else(|| self.span.clone())
    }

    pub fn to_value(&self) -> Value {
        match &self.content {
            Content::Scalar(scalar) => scalar.to_value(),
            Content::List(items) => items.iter().map(|item| item.to_value()).collect(),
            Content::Map(entries) => entries.iter().map(|(key, entry)| (key.clone(), entry.value.to_value())).collect(),
        }
    }
}
