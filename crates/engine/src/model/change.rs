//! Field-by-field differences, fit to be shown.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub path: String,
    pub from: Shown,
    pub to: Shown,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase", tag = "state", content = "value")]
pub enum Shown {
    Absent,
    /// Shared, since it can be most of a manifest, and a pass copies its steps.
    Known(Arc<Value>),
    /// There is a value, and a plan must not hold it.
    Secret,
    /// An earlier step will produce the value.
    NotYetKnown,
}

impl Shown {
    /// Null and `None` are absent.
    pub fn of(value: impl Serialize) -> Self {
        match serde_json::to_value(value) {
            Ok(Value::Null) | Err(_) => Self::Absent,
            Ok(value) => Self::Known(Arc::new(value)),
        }
    }

    pub fn known(&self) -> Option<&Value> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    pub fn once_known(value: Option<impl Serialize>) -> Self {
        value.map_or(Self::NotYetKnown, Self::of)
    }

    fn masked(self) -> Self {
        if matches!(self, Self::Known(_)) { Self::Secret } else { self }
    }
}

impl Change {
    pub fn new(path: impl Into<String>, from: Shown, to: Shown) -> Self {
        Self { path: path.into(), from, to }
    }

    /// A field of something new.
    pub fn set(path: impl Into<String>, to: impl Serialize) -> Self {
        Self::new(path, Shown::Absent, Shown::of(to))
    }

    /// The leaves that differ between two documents under `path`, which may be empty. Null is absent, and lists
    /// of different lengths differ as a whole.
    pub fn between(path: &str, from: &Value, to: &Value) -> Vec<Self> {
        match (from, to) {
            _ if from == to => Vec::new(),
            (Value::Object(_) | Value::Null, Value::Object(_) | Value::Null) => {
                let keys: BTreeSet<_> =
                    [from, to].into_iter().filter_map(Value::as_object).flat_map(|map| map.keys()).collect();
                if keys.is_empty() {
                    return vec![Self::new(path, Shown::of(from), Shown::of(to))];
                }
                keys.into_iter().flat_map(|key| Self::between(&child(path, key), &from[key], &to[key])).collect()
            }
            (Value::Array(old), Value::Array(new)) if old.len() == new.len() => (old.iter().zip(new).enumerate())
                .flat_map(|(index, (old, new))| Self::between(&format!("{path}[{index}]"), old, new))
                .collect(),
            _ => vec![Self::new(path, Shown::of(from), Shown::of(to))],
        }
    }

    /// The same change as the changes of a list's items, if it is that of a whole list.
    pub fn leaves(&self) -> Vec<Self> {
        super::leaves::of(self)
    }

    /// Keeps the fact of the change and drops its values.
    #[must_use]
    pub fn masked(self) -> Self {
        Self { path: self.path, from: self.from.masked(), to: self.to.masked() }
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => f.write_str("(none)"),
            Self::Known(value) => write!(f, "{value}"),
            Self::Secret => f.write_str("(secret)"),
            Self::NotYetKnown => f.write_str("(not yet known)"),
        }
    }
}

/// Like `nodeCount: 3 -> 5`. The path may hold control characters.
impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.from {
            Shown::Absent => write!(f, "{}: {}", self.path, self.to),
            from => write!(f, "{}: {from} -> {}", self.path, self.to),
        }
    }
}

pub(crate) fn child(path: &str, key: &str) -> String {
    match (path, key.contains(['.', '[', ']'])) {
        (_, true) => format!("{path}[{key}]"),
        ("", false) => key.to_owned(),
        (_, false) => format!("{path}.{key}"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn differences_are_named_by_their_leaves() {
        let from = json!({"a": {"same": 1, "gone": true}, "list": [1, 2], "grown": [1]});
        let to = json!({"a": {"same": 1, "tls.crt": "x"}, "list": [1, 3], "grown": [1, 2]});
        assert_eq!(
            Change::between("", &from, &to),
            [
                Change::new("a.gone", Shown::of(true), Shown::Absent),
                Change::set("a[tls.crt]", "x"),
                Change::new("grown", Shown::of([1]), Shown::of([1, 2])),
                Change::new("list[1]", Shown::of(2), Shown::of(3)),
            ]
        );
    }

    #[test]
    fn a_masked_change_holds_no_value() {
        let change = Change::new("data.password", Shown::of("old"), Shown::Absent).masked();
        assert_eq!((change.from, change.to), (Shown::Secret, Shown::Absent));
    }
}
