//! Valid paths with a few random edits. `PROPTEST_CASES` sets how many are tried.

use jaq_json::Val;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Deserialize;
use serde_json::{Value, json};

use super::plain::PlainPath;
use super::{LONGEST_PROGRAM, Query, jq, syntax};

const PATHS: &[&str] = &[
    ".a.a.b",
    ".a.list[1].b",
    ".a.list[-1][0]",
    r#".["a.io/b"]"#,
    r#".a."é".b"#,
    r#".a["list"].[0]"#,
    " .a.list[2][-2]\n",
];

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "", ".a", ".b", ".list", "[0]", "[-1]", "[7]", "[-7]", "[\"a\"]", ".\"\"", ".", "[", "]", "\"", "\\", "\\(", "-", "+", "0", "_",
    "e", "é", " ", "\n", "#", "?", "|", "::", "$", "@", ".if", "[9223372036854775807]", "[-9223372036854775808]",
];

/// One of [`PATHS`], in which a few stretches are replaced by one of [`PIECES`].
fn mutated() -> impl Strategy<Value = String> {
    let edit = (any::<prop::sample::Index>(), 0..3usize, prop::sample::select(PIECES));
    (prop::sample::select(PATHS), prop::collection::vec(edit, 0..3)).prop_map(|(valid, edits)| {
        let mut text = valid.to_owned();
        for (place, length, piece) in edits {
            let start = text.floor_char_boundary(place.index(text.len() + 1));
            let end = text.floor_char_boundary(start + length);
            text.replace_range(start..end, piece);
        }
        text
    })
}

fn source() -> Value {
    let list = json!(["text", {"b": false, "a": null}, [1.5, u64::MAX]]);
    json!({"a": {"a": {"b": 1}, "list": list, "é": {"b": "é\n"}, "": []}, "b": "", "a.io/b": {"z": 1e3, "a": -1}})
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn fuzz_a_plain_path_gives_what_jq_gives(text in mutated()) {
        if let Some(path) = PlainPath::parse(&text) {
            prop_assert!(syntax::check(&text).is_ok());
            let source = source();
            prop_assert_eq!(path.follow(&source), jq::evaluate(&text, Val::deserialize(&source).unwrap()));
        } else if let Err(error) = Query::parse(&text) {
            let message = error.to_string();
            prop_assert!(message.contains(" at line ") && message.len() < LONGEST_PROGRAM, "{}", message);
        }
    }
}
