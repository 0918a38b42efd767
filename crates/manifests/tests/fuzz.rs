//! Valid files with a few random edits. `PROPTEST_CASES` sets how many are tried.

use hawser_manifests::{FieldPath, Input, Location, ReadError};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

const FILES: &[&str] = &[
    "apiVersion: v1\nkind: A\nmetadata:\n  name: é # why\nspec:\n  rules:\n  - {port: 0x50, on: yes}\n  - [1.5e3, ~, '']\n",
    "apiVersion: v1\nkind: A\na: &a {x: 1, z: [2]}\nb: &b\n  <<: [*a, {w: 3}]\n  x: 4\nc: [*a, *b]\n? d\n: !!str 5\n",
    "# first\r\n---\r\napiVersion: v1\r\nkind: A\r\ntext: |\r\n  one\r\n  two\r\n--- # next\r\n{apiVersion: v1, kind: B}\r\n",
    "apiVersion: v1\nkind: Secret\ndata: {a: !!binary aGk=} # old\nstringData:\n  b: \"x\\ty\"\n  c: >-\n    folded\n",
    "apiVersion: v1\nkind: AList\nitems:\n- metadata: {name: a}\n- {apiVersion: v1, kind: Secret, data: {a: b}}\n",
    r#"{"apiVersion": "v1", "kind": "A", "a": [1, -0.5, null, {"b": "\u00e9\/"}]} {"apiVersion": "v1", "kind": "B"}"#,
];

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "", " ", "\t", "\n", "\r", "\n  ", "\n- ", "\n---\n", "\n--- x", "\n...\n", "\n%YAML 1.1\n", ": ", "? ", ",", " #", "[", "]",
    "{", "}", "[[]]", "\"", "'", "\\", "\\ud83d", "|", ">+2", "&a ", "*a", "*b ", "<<: ", "!!int ", "!!binary ", "!", "items: ",
    "kind: Secret", "0", "0o7", "1_0", "1e999", ".nan", "-", "18446744073709551616", "é", "😀", "\0", "\u{85}", "\u{2028}",
    "\u{feff}",
];

/// One of [`FILES`], in which a few stretches are replaced by one of [`PIECES`].
fn mutated() -> impl Strategy<Value = String> {
    let edit = (any::<prop::sample::Index>(), 0..6usize, prop::sample::select(PIECES));
    (prop::sample::select(FILES), prop::collection::vec(edit, 0..5)).prop_map(|(valid, edits)| {
        let mut text = valid.to_owned();
        for (place, length, piece) in edits {
            let start = text.floor_char_boundary(place.index(text.len() + 1));
            let end = text.floor_char_boundary(start + length);
            text.replace_range(start..end, piece);
        }
        text
    })
}

/// The path of `value` and of all inside it.
fn paths(value: &Value, path: FieldPath, found: &mut Vec<FieldPath>) {
    match value {
        Value::Object(fields) => fields.iter().for_each(|(key, field)| paths(field, path.key(key), found)),
        Value::Array(items) => items.iter().enumerate().for_each(|(at, item)| paths(item, path.index(at), found)),
        _ => {}
    }
    found.push(path);
}

fn assert_is_in(text: &str, location: &Location) {
    assert!((1..=text.matches(['\r', '\n']).count() + 1).contains(&location.line), "{location:?}");
    assert!((1..=text.len() + 1).contains(&location.column), "{location:?}");
    assert!(location.quote.len() < 1024 && location.quote.get(location.marked.clone()).is_some(), "{location:?}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 256, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn fuzz_every_fault_and_field_has_a_place_in_the_file(text in mutated()) {
        match Input::parse("a.yaml", &text) {
            Ok(input) => {
                input.faults.iter().for_each(|fault| assert_is_in(&text, &fault.location));
                for manifest in &input.manifests {
                    prop_assert!(!manifest.api_version().is_empty() && !manifest.kind().is_empty());
                    let mut found = Vec::new();
                    paths(&manifest.value, FieldPath::default(), &mut found);
                    for path in found {
                        assert_is_in(&text, &manifest.locate(&path));
                        assert_is_in(&text, &manifest.locate_key(&FieldPath::parse(&path.to_string())));
                    }
                }
            }
            Err(ReadError::PastLimit(fault)) => assert_is_in(&text, &fault.location),
            Err(other) => panic!("{other}"),
        }
    }

    #[test]
    fn fuzz_a_manifest_written_as_json_reads_the_same(text in mutated()) {
        for manifest in Input::parse("a.yaml", &text).map(|input| input.manifests).unwrap_or_default() {
            // The parser takes these characters only as escapes, which serde_json does not write for them.
            let escape = |character: char| match character {
                '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' => format!("\\u{:04x}", u32::from(character)),
                other => other.to_string(),
            };
            let json: String = manifest.value.to_string().chars().map(escape).collect();
            let again = Input::parse("a.json", &json).unwrap();
            let values: Vec<_> = again.manifests.iter().map(|manifest| &manifest.value).collect();
            prop_assert_eq!(values, vec![&manifest.value], "{:?}", again.faults);
        }
    }
}
