//! The differences between two resources, in bounded room.

use std::collections::BTreeSet;

use hawser_engine::bounds::MIB;
use hawser_engine::{Change, Shown};
use serde_json::Value;

/// Each change spells out its whole path, so one long key above many fields takes their product.
const MOST_LISTED_BYTES: usize = 32 * MIB;

/// The leaves that differ. Where a list of them could be too large, only the top-level fields, without their values.
pub fn changes(from: &Value, to: &Value) -> Vec<Change> {
    if listed_bytes(from, 0) + listed_bytes(to, 0) <= MOST_LISTED_BYTES {
        return Change::between("", from, to);
    }
    let keys: BTreeSet<&String> =
        [from, to].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys()).collect();
    let differing = keys.into_iter().filter(|key| from[*key] != to[*key]);
    differing.map(|key| Change::new(key, Shown::of(&from[key]), Shown::of(&to[key])).masked()).collect()
}

/// The room that a change for every part of `value` would take.
fn listed_bytes(value: &Value, path_bytes: usize) -> usize {
    let inside: usize = match value {
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| listed_bytes(field, path_bytes + key.len() + 1)).sum()
        }
        Value::Array(items) => items.iter().map(|item| listed_bytes(item, path_bytes + "[0]".len())).sum(),
        _ => 0,
    };
    size_of::<Change>() + path_bytes + inside
}

#[cfg(test)]
mod tests {
    use serde_json::{Map, json};

    use super::*;

    #[test]
    fn a_long_key_above_many_fields_is_one_change() {
        let fields: Map<String, Value> = (0..1000).map(|number| (number.to_string(), json!(1))).collect();
        let under = |key: String| json!({"kind": "Widget", "spec": {key: fields}});
        let bare = json!({"kind": "Widget"});
        assert_eq!(changes(&bare, &under("short".to_owned())).len(), 1000);
        let long = under("k".repeat(100_000));
        assert_eq!(changes(&bare, &long), [Change::new("spec", Shown::Absent, Shown::Secret)]);
        assert!(changes(&long, &long).is_empty());
    }
}
