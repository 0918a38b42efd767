//! Measures a decoded value without writing it out.

use serde_json::Value;

/// The size and shape of a value, or of what is about to be added to one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub bytes: usize,
    pub depth: usize,
    pub maps_and_lists: usize,
}

/// The size of a value as compact JSON, but for the escapes in its strings.
pub fn measure(value: &Value) -> Size {
    let scalar = |bytes: usize| Size { bytes, ..Size::default() };
    match value {
        Value::String(text) => scalar(text.len() + r#""""#.len()),
        Value::Array(items) => enclose(items.iter().map(|item| (0, item))),
        Value::Object(fields) => enclose(fields.iter().map(|(key, field)| (key.len() + r#""":"#.len(), field))),
        other => scalar(other.to_string().len()),
    }
}

/// A map or list of these members, each with the bytes of its key.
fn enclose<'a>(members: impl Iterator<Item = (usize, &'a Value)>) -> Size {
    let mut whole = Size { bytes: "[]".len(), depth: 1, maps_and_lists: 1 };
    for (position, (key_bytes, member)) in members.enumerate() {
        let member = measure(member);
        let comma = usize::from(position > 0);
        whole.bytes += comma + key_bytes + member.bytes;
        whole.depth = whole.depth.max(member.depth + 1);
        whole.maps_and_lists += member.maps_and_lists;
    }
    whole
}

#[cfg(test)]
mod tests {
    use hawser_engine::bounds::Extent;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_measures_the_same_as_its_text() {
        for value in [json!(null), json!([]), json!({"a": [1, -2.5, true, {"é": "text"}, {}], "b": []})] {
            let (size, text) = (measure(&value), Extent::of(value.to_string().as_bytes()));
            assert_eq!((size.bytes, size.depth, size.maps_and_lists), (text.bytes, text.depth, text.maps_and_lists));
        }
    }
}
