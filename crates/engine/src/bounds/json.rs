//! Measures JSON text without decoding it, because a decoded value can take a hundred times the room of its text.

use super::{DEPTH, Exceeded, MAPS_AND_LISTS};

/// The decoder itself gives up at 128 levels.
const DECODABLE_DEPTH: usize = 120;
/// Deep enough for an object's own metadata and policies, and for the name and namespace in its manifest.
const IDENTITY_DEPTH: usize = 5;
const BYTES_PER_MAP: usize = 640;
const BYTES_PER_VALUE: usize = 32;

/// The size and shape of a JSON text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    pub bytes: usize,
    pub depth: usize,
    /// A field that holds `{}` is not counted. It takes no room, and `managedFields` has one for every other field.
    pub maps_and_lists: usize,
    commas: usize,
}

impl Extent {
    pub fn of(json: &[u8]) -> Self {
        let mut extent = Self { bytes: json.len(), ..Self::default() };
        scan(json, |at, mark| match mark {
            Mark::Opens { depth } => {
                extent.depth = extent.depth.max(depth);
                extent.maps_and_lists += usize::from(!json[at.saturating_sub(1)..].starts_with(b":{}"));
            }
            Mark::Comma => extent.commas += 1,
            Mark::Closes { .. } => {}
        });
        extent
    }

    /// Fails if the text is past [`DEPTH`] or [`MAPS_AND_LISTS`].
    pub fn check(self) -> Result<(), Exceeded> {
        if self.depth > DEPTH {
            return Err(Exceeded::Depth);
        }
        if self.maps_and_lists > MAPS_AND_LISTS { Err(Exceeded::MapsAndLists) } else { Ok(()) }
    }

    /// About how much memory the text takes once it is decoded.
    pub(crate) fn decoded_bytes(self) -> usize {
        self.bytes + self.maps_and_lists * BYTES_PER_MAP + self.commas * BYTES_PER_VALUE
    }

    /// The text with its deepest parts replaced by `null`, if it could not be decoded otherwise or has more than
    /// `most` maps and lists. What is left is enough to delete a resource, and must never be applied.
    pub(crate) fn clip(self, json: &str, most: usize) -> Option<String> {
        let kept_depth = if self.maps_and_lists > most { IDENTITY_DEPTH } else { DECODABLE_DEPTH };
        if self.depth <= kept_depth {
            return None;
        }
        let (mut clipped, mut kept_from) = (String::new(), 0);
        scan(json.as_bytes(), |at, mark| match mark {
            Mark::Opens { depth } if depth == kept_depth + 1 => {
                clipped.extend([&json[kept_from..at], "null"]);
                kept_from = json.len();
            }
            Mark::Closes { depth } if depth == kept_depth + 1 => kept_from = at + 1,
            _ => {}
        });
        Some(clipped + &json[kept_from..])
    }
}

/// Punctuation outside strings. The outermost map or list has depth 1.
enum Mark {
    Opens { depth: usize },
    Closes { depth: usize },
    Comma,
}

fn scan(json: &[u8], mut visit: impl FnMut(usize, Mark)) {
    let (mut at, mut depth, mut in_string) = (0, 0usize, false);
    while at < json.len() {
        match json[at] {
            b'"' => in_string = !in_string,
            b'\\' => at += 1,
            _ if in_string => {}
            b'{' | b'[' => {
                depth += 1;
                visit(at, Mark::Opens { depth });
            }
            b'}' | b']' => {
                visit(at, Mark::Closes { depth });
                depth = depth.saturating_sub(1);
            }
            b',' => visit(at, Mark::Comma),
            _ => {}
        }
        at += 1;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value, json};

    use super::*;

    fn nested(depth: usize) -> String {
        format!("{}1{}", "[".repeat(depth), "]".repeat(depth))
    }

    #[test]
    fn brackets_in_strings_and_fields_that_hold_an_empty_map_do_not_count() {
        let extent = Extent::of(br#"{"a":"[\"{\\","b":{},"c":[{},[1]]}"#);
        assert_eq!((extent.depth, extent.maps_and_lists), (3, 4));
    }

    #[test]
    fn the_depth_limit_is_exact() {
        let verdicts = [DEPTH, DEPTH + 1].map(|depth| Extent::of(nested(depth).as_bytes()).check());
        assert_eq!(verdicts, [Ok(()), Err(Exceeded::Depth)]);
    }

    #[test]
    fn a_text_that_is_too_deep_to_decode_is_clipped_until_it_is_not() {
        let text = format!(r#"{{"deep":{},"name":"a"}}"#, nested(500));
        let clipped = Extent::of(text.as_bytes()).clip(&text, MAPS_AND_LISTS).unwrap();
        assert_eq!(serde_json::from_str::<Value>(&clipped).unwrap()["name"], "a");
    }

    #[test]
    fn a_text_with_too_many_maps_keeps_its_upper_levels() {
        let with =
            |labels| json!({"spec": {"forProvider": {"manifest": {"metadata": {"name": "a", "labels": labels}}}}});
        let text = with(json!({"b": "c"})).to_string();
        assert_eq!(Extent::of(text.as_bytes()).clip(&text, 6), None);
        assert_eq!(Extent::of(text.as_bytes()).clip(&text, 5), Some(with(Value::Null).to_string()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn fuzz_clipping_any_text_leaves_only_the_upper_levels(text in r#"[\[\[\[\]{}",:é1]{0,60}"#) {
            let clipped = Extent::of(text.as_bytes()).clip(&text, 0).unwrap_or(text);
            prop_assert!(Extent::of(clipped.as_bytes()).depth <= IDENTITY_DEPTH);
        }
    }
}
