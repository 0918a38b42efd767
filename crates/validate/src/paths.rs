//! Values by their paths.

use hawser_manifests::{FieldPath, Segment};
use serde_json::Value;

pub fn are_nested(one: &FieldPath, other: &FieldPath) -> bool {
    one.starts_with(other) || other.starts_with(one)
}

pub fn value_at<'a>(root: &'a Value, path: &FieldPath) -> Option<&'a Value> {
    path.0.iter().try_fold(root, |value, segment| match segment {
        Segment::Key(key) => value.get(key),
        Segment::Index(index) => value.get(index),
    })
}

/// Writes a null, making the maps and lists on the way. Does nothing if a value of another type is in the way.
pub fn blank_out(root: &mut Value, path: &FieldPath) {
    if let Some(value) = path.0.iter().try_fold(root, make_room) {
        *value = Value::Null;
    }
}

/// The child of `value`, made if it is missing. A list grows by at most one.
fn make_room<'a>(value: &'a mut Value, segment: &Segment) -> Option<&'a mut Value> {
    match segment {
        Segment::Key(key) if value.is_null() || value.is_object() => Some(&mut value[key]),
        Segment::Key(_) => None,
        Segment::Index(index) => {
            if value.is_null() {
                *value = Value::Array(Vec::new());
            }
            let items = value.as_array_mut()?;
            items.extend((*index == items.len()).then_some(Value::Null));
            items.get_mut(*index)
        }
    }
}
