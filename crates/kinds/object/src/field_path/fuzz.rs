//! Valid paths with a few random edits. `PROPTEST_CASES` sets how many are tried.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{FieldPath, MOST_SEGMENTS, Segment, SyntaxError};

const PATHS: &[&str] = &["spec.ports[0].port", "data[tls.crt]", "data['a.io/é']", "spec.grid[1][0]", "data[\"0\"]"];

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "", ".", "[", "]", "'", "\"", "0", "+", "-", "*", "/", "~", "é", " ", "\n", ".spec", ".port", "[0]", "[1]", "['']", "[1024]",
    "[1025]", "[4294967295]", "[4294967296]", ".a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a",
];

/// One of [`PATHS`], in which a few stretches are replaced by one of [`PIECES`].
fn mutated() -> impl Strategy<Value = String> {
    let edit = (any::<prop::sample::Index>(), 0..3usize, prop::sample::select(PIECES));
    (prop::sample::select(PATHS), prop::collection::vec(edit, 0..5)).prop_map(|(valid, edits)| {
        let mut text = valid.to_owned();
        for (place, length, piece) in edits {
            let start = text.floor_char_boundary(place.index(text.len() + 1));
            let end = text.floor_char_boundary(start + length);
            text.replace_range(start..end, piece);
        }
        text
    })
}

fn document() -> Value {
    json!({"spec": {"ports": [{"port": 80}], "grid": [[], [null, 1]]}, "data": {"tls.crt": "a", "a.io/é": "b", "0": {}}})
}

/// The same place as a JSON Pointer, which serde_json can follow.
fn pointer(path: &FieldPath) -> String {
    let step = |segment: &Segment| match segment {
        Segment::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
        Segment::Index(index) => format!("/{index}"),
    };
    path.0.iter().map(step).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 256, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn fuzz_a_path_prints_as_itself_or_is_refused_at_a_place_in_it(text in mutated()) {
        match text.parse::<FieldPath>() {
            Ok(path) => {
                prop_assert!((1..=MOST_SEGMENTS).contains(&path.0.len()));
                prop_assert_eq!(path.to_string().parse::<FieldPath>(), Ok(path));
            }
            Err(SyntaxError::Unexpected { position, .. }) => {
                prop_assert!((1..=text.chars().count() + 1).contains(&position));
            }
            Err(_) => prop_assert!(text.matches(['.', '[']).count() >= MOST_SEGMENTS - 1),
        }
    }

    #[test]
    fn fuzz_reads_and_writes_reach_the_place_of_a_json_pointer(text in mutated()) {
        if let Ok(path) = text.parse::<FieldPath>() {
            let (mut document, pointer, new) = (document(), pointer(&path), json!("new"));
            match path.read(&document) {
                Ok(found) => prop_assert_eq!(document.pointer(&pointer), Some(found)),
                Err(error) if error.is_missing() => prop_assert_eq!(document.pointer(&pointer), None),
                Err(error) => prop_assert!(error.to_string().len() < 2 * text.len() + 32),
            }
            if path.write(&mut document, new.clone()).is_ok() {
                prop_assert_eq!(document.pointer(&pointer), Some(&new));
                prop_assert!(document.to_string().len() < 1 << 20);
            }
        }
    }
}
