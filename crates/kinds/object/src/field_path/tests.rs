use hawser_engine::bounds::Extent;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;

fn path(text: &str) -> FieldPath {
    text.parse().unwrap()
}

fn key(name: &str) -> Segment {
    Segment::Key(name.to_owned())
}

#[test]
fn brackets_hold_an_index_or_any_key() {
    for (text, segments) in [
        ("spec.ports[0].port", vec![key("spec"), key("ports"), Segment::Index(0), key("port")]),
        ("data[tls.crt]", vec![key("data"), key("tls.crt")]),
        ("data[.dockerconfigjson]", vec![key("data"), key(".dockerconfigjson")]),
        ("labels['a.io/b']", vec![key("labels"), key("a.io/b")]),
        ("m[1][2]", vec![key("m"), Segment::Index(1), Segment::Index(2)]),
        ("a.0['0'][\"0\"]", vec![key("a"), key("0"), key("0"), key("0")]),
        ("a[*][-1][+1][4294967296]", vec![key("a"), key("*"), key("-1"), key("+1"), key("4294967296")]),
    ] {
        assert_eq!(path(text).0, segments, "{text}");
    }
}

#[test]
fn a_syntax_error_gives_its_position() {
    for (text, expected) in [
        ("", "expected a name at position 1"),
        (".a", "expected a name at position 1"),
        ("a.", "expected a name at position 3"),
        ("é..b", "expected a name at position 3"),
        ("a[]", "expected a key or an index at position 3"),
        ("a.[0]", "expected a name at position 3"),
        ("a[0", "expected ] at position 4"),
        ("a]", "expected . or [ at position 2"),
        ("a[b[c]]", "expected ] at position 4"),
        (&"a.".repeat(100_000), "more than 64 segments"),
    ] {
        assert_eq!(text.parse::<FieldPath>().unwrap_err().to_string(), expected);
    }
}

#[test]
fn reading_names_the_part_that_is_missing() {
    let document = json!({"a": {"list": [1], "null": null}});
    let read = |text| path(text).read(&document).cloned().map_err(|error| error.to_string());
    assert_eq!(read("a.null"), Ok(Value::Null));
    assert_eq!(read("a.b.c").unwrap_err(), "a.b: no such field");
    assert_eq!(read("a.list[1]").unwrap_err(), "a.list[1]: no such element");
    assert_eq!(read("a.list.0").unwrap_err(), "a.list: not an object");
    assert_eq!(read("a[0]").unwrap_err(), "a: not an array");
}

#[test]
fn writing_pads_lists_within_a_limit_and_respects_types() {
    let mut document = json!({"text": "x"});
    let mut write = |text| path(text).write(&mut document, json!(1)).map_err(|error| error.to_string());
    assert_eq!(write("a[2].b"), Ok(()));
    assert_eq!(write("a[1025]").unwrap_err(), "a[1025]: the index is above 1024");
    assert_eq!(write("text.b").unwrap_err(), "text: not an object");
    assert_eq!(document, json!({"text": "x", "a": [null, null, {"b": 1}]}));
}

fn any_path() -> impl Strategy<Value = FieldPath> {
    let segment = prop_oneof![(0..4usize).prop_map(Segment::Index), "[ab0.*/é -]{0,3}".prop_map(Segment::Key)];
    prop::collection::vec(segment, 1..6).prop_map(FieldPath)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_printed_path_parses_to_itself(path in any_path()) {
        prop_assert_eq!(path.to_string().parse(), Ok(path));
    }

    #[test]
    fn the_parser_accepts_exactly_the_grammar(text in r#"([a0é'".\[\]]|\[0\]|\.a){0,8}"#) {
        static GRAMMAR: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new(r"^([^.\[\]]+|\[[^\[\]]+\])(\.[^.\[\]]+|\[[^\[\]]+\])*$").unwrap()
        });
        prop_assert_eq!(text.parse::<FieldPath>().is_ok(), GRAMMAR.is_match(&text));
    }

    #[test]
    fn a_write_adds_no_more_than_its_padding_and_its_value(first in any_path(), second in any_path()) {
        let mut document = Value::Null;
        first.write(&mut document, json!(1)).unwrap();
        let (before, padding) = (Extent::of(document.to_string().as_bytes()), second.padding(&document));
        if second.write(&mut document, json!(2)).is_ok() {
            let after = Extent::of(document.to_string().as_bytes());
            prop_assert!(after.bytes <= before.bytes + padding.bytes + 1);
            prop_assert!(after.maps_and_lists <= before.maps_and_lists + padding.maps_and_lists);
            prop_assert!(after.depth <= before.depth.max(padding.depth));
        }
    }

    #[test]
    fn a_write_is_read_back_and_disturbs_no_other_branch(first in any_path(), second in any_path()) {
        let mut document = Value::Null;
        first.write(&mut document, json!("first")).unwrap();
        if second.write(&mut document, json!("second")).is_ok() {
            prop_assert_eq!(second.read(&document), Ok(&json!("second")));
            prop_assert_eq!(first.read(&document) == Ok(&json!("first")), !first.0.starts_with(&second.0));
        } else {
            prop_assert_eq!(first.read(&document), Ok(&json!("first")));
        }
    }
}
