//! One object and where it came from.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use crate::error::Span;
use crate::node::{Content, Entry, Node};
use crate::source::Source;
use crate::{FieldPath, Location, Segment};

#[derive(Clone)]
pub struct Manifest {
    /// What kubectl would send: a map whose `apiVersion` and `kind` are strings.
    pub value: Value,
    pub(crate) node: Arc<Node>,
    pub(crate) source: Arc<Source>,
}

impl Manifest {
    pub fn api_version(&self) -> &str {
        self.value["apiVersion"].as_str().unwrap_or_default()
    }

    pub fn kind(&self) -> &str {
        self.value["kind"].as_str().unwrap_or_default()
    }

    /// Empty if it has none.
    pub fn name(&self) -> &str {
        self.value["metadata"]["name"].as_str().unwrap_or_default()
    }

    pub fn namespace(&self) -> Option<&str> {
        self.value["metadata"]["namespace"].as_str().filter(|namespace| !namespace.is_empty())
    }

    /// Where a scalar is written, or the key of anything else. A missing field is at the key of what should hold it.
    pub fn locate(&self, path: &FieldPath) -> Location {
        self.source.locate(&match self.descend(path) {
            (node, _) if matches!(node.content, Content::Scalar(_)) && !node.is_null() => node.span.clone(),
            (node, key) => key.unwrap_or_else(|| node.head()),
        })
    }

    /// Like [`Self::locate`], but at the key whatever its value.
    pub fn locate_key(&self, path: &FieldPath) -> Location {
        let (node, key) = self.descend(path);
        self.source.locate(&key.unwrap_or_else(|| node.head()))
    }

    /// The last node on the path that exists, and its key.
    fn descend(&self, path: &FieldPath) -> (&Node, Option<Span>) {
        let (mut node, mut key, mut rest) = (&*self.node, None, path.0.as_slice());
        loop {
            if let [Segment::Index(index), below @ ..] = rest
                && let Content::List(items) = &node.content
                && let Some(item) = items.get(*index)
            {
                (node, key, rest) = (&**item, None, below);
            } else if let Some((entry, below)) = entry_at(node, rest) {
                (node, key, rest) = (&entry.value, Some(entry.key.clone()), below);
            } else {
                return (node, key);
            }
        }
    }
}

/// A key with dots in it, such as an annotation's, may have been parsed into several segments.
fn entry_at<'n, 'p>(node: &'n Node, path: &'p [Segment]) -> Option<(&'n Entry, &'p [Segment])> {
    let mut name = String::new();
    for (position, segment) in path.iter().enumerate() {
        let Segment::Key(part) = segment else { break };
        name += part;
        if let Some(entry) = node.entry(&name) {
            return Some((entry, &path[position + 1..]));
        }
        name.push('.');
    }
    None
}

/// Leaves out the value, which may be a Secret.
impl fmt::Debug for Manifest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{} in {}", self.kind(), self.name(), self.source.name)
    }
}
