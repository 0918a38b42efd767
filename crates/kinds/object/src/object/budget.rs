//! Bounds what an Object makes hawser compute. A few bytes of spec can ask for a large value many times over.

use hawser_engine::bounds::{Exceeded, Extent, MANIFEST_BYTES};
use serde_json::Value;

/// The levels above a target's copy in the status: the Object, `status` and `atProvider`.
pub const LEVELS_ABOVE_COPY: usize = 3;
/// `managedFields` repeats a manifest's shape four levels down, and ends each field with a map.
const MANAGED_FIELDS_LEVELS: usize = 5;
const ADDED_LEVELS: usize = LEVELS_ABOVE_COPY + MANAGED_FIELDS_LEVELS;

/// What has been spent on one manifest or one connection Secret. Once past a bound, it refuses everything.
///
/// Each error completes a sentence such as "the manifest ...".
#[derive(Debug, Default)]
pub struct Budget {
    spent: Extent,
}

impl Budget {
    /// To be called before the memory is taken.
    pub fn spend(&mut self, more: Extent) -> Result<(), String> {
        self.spent.bytes += more.bytes;
        self.spent.maps_and_lists += more.maps_and_lists;
        self.spent.depth = self.spent.depth.max(more.depth + ADDED_LEVELS);
        self.check()
    }

    /// Spends a copy of `value` that goes `levels` deep into a manifest.
    pub fn spend_on_copy(&mut self, value: &Value, levels: usize) -> Result<(), String> {
        // Measuring takes time too.
        self.check()?;
        let extent = measure(value);
        self.spend(Extent { depth: extent.depth + levels, ..extent })
    }

    fn check(&self) -> Result<(), String> {
        if self.spent.bytes > MANIFEST_BYTES {
            return Err(Exceeded::Bytes(MANIFEST_BYTES).to_string());
        }
        self.spent.check().map_err(|exceeded| match exceeded {
            Exceeded::Depth => format!("{exceeded}, counting the {ADDED_LEVELS} that its copy in the status adds"),
            _ => exceeded.to_string(),
        })
    }
}

/// The extent of a value as compact JSON, but for the escapes in its strings.
pub fn measure(value: &Value) -> Extent {
    let scalar = |bytes: usize| Extent { bytes, ..Extent::default() };
    match value {
        Value::String(text) => scalar(text.len() + r#""""#.len()),
        Value::Array(items) => enclose(items.iter().map(|item| (0, item))),
        Value::Object(fields) => enclose(fields.iter().map(|(key, field)| (key.len() + r#""":"#.len(), field))),
        other => scalar(other.to_string().len()),
    }
}

/// A map or list of these members, each with the bytes of its key.
fn enclose<'a>(members: impl Iterator<Item = (usize, &'a Value)>) -> Extent {
    let mut whole = Extent { bytes: "[]".len(), depth: 1, maps_and_lists: 1 };
    for (position, (key_bytes, member)) in members.enumerate() {
        let (member, comma) = (measure(member), usize::from(position > 0));
        whole.bytes += comma + key_bytes + member.bytes;
        whole.depth = whole.depth.max(member.depth + 1);
        whole.maps_and_lists += member.maps_and_lists;
    }
    whole
}

#[cfg(test)]
mod tests {
    use hawser_engine::bounds::{DEPTH, MAPS_AND_LISTS, MIB};
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_measures_the_same_as_its_text() {
        for value in [json!(null), json!([]), json!({"a": [1, -2.5, true, {"é": "text"}], "b": {}})] {
            assert_eq!(measure(&value), Extent::of(value.to_string().as_bytes()), "{value}");
        }
    }

    #[test]
    fn copies_add_up_and_the_bound_that_they_pass_is_named() {
        for (value, expected) in [
            (json!("x".repeat(MIB + 1)), "limit of 3 MiB"),
            (json!(vec![json!({}); MAPS_AND_LISTS / 3 + 1]), "limit of 50000 maps and lists"),
        ] {
            let mut budget = Budget::default();
            let [first, second, third] = [(); 3].map(|()| budget.spend_on_copy(&value, 1));
            assert_eq!((first, second), (Ok(()), Ok(())));
            assert!(third.unwrap_err().contains(expected));
            assert!(budget.spend_on_copy(&json!(1), 1).is_err());
        }
    }

    #[test]
    fn depth_counts_where_a_value_lands_and_what_the_status_adds() {
        let landing = |levels| Budget::default().spend_on_copy(&json!([[]]), levels);
        assert_eq!(landing(DEPTH - ADDED_LEVELS - 2), Ok(()));
        assert!(landing(DEPTH - ADDED_LEVELS - 1).unwrap_err().contains("limit of 100 levels"));
    }
}
