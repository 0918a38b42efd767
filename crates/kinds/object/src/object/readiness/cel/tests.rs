//! Chosen cases. An end-to-end test compares generated queries with the API server's CEL.

use serde_json::json;

use super::{Answer, check_query};

fn answer(query: &str) -> Answer {
    let conditions = json!([{"type": "A"}, {"type": "B"}]);
    let status = json!({"ok": true, "replicas": 3, "token": "hunter2", "conditions": conditions, "unset": null});
    super::answer(query, json!({"status": status, "three": 3, "four": 4, "zero": 0, "half": 0.5, "million": 1_000_000}))
}

fn assert_true(queries: &[&str]) {
    for query in queries {
        assert_eq!(answer(query), Answer::Is(true), "{query}");
        assert_eq!(answer(&format!("!({query})")), Answer::Is(false), "{query}");
    }
}

#[test]
fn standard_functions_and_macros_work() {
    assert_true(&[
        "object.status.ok",
        "size('é') == 1 && object.status.conditions.size() == 2 && string(object.status.replicas) == '3'",
        "has(object.status.ok) && !has(object.spec) && !has(object.status.token.length)",
        "object.status.conditions.all(c, size(c.type) == 1)",
        "object.status.conditions.exists(c, c.type == 'B')",
        "object.status.conditions.exists_one(c, c.type.matches('^A'))",
        "object.status.conditions.map(c, c.type).filter(t, t != 'A') == ['B']",
        "[1, 2].map(n, n > 1, n * 2) == [4] && [1].all(object, object == 1 && .object.three == 3)",
        "bool('true') && type(duration('1s')) == google.protobuf.Duration && object.`three` == 3",
    ]);
}

#[test]
fn the_targets_numbers_are_doubles() {
    assert_true(&[
        "object.three == 3.0 && object.three == 3 && object.three == 3u && !(object.three != 3.0)",
        "object.three >= object.four * 0.75",
        "object.three / object.four == 0.75",
        "object.three / object.zero > 1e300",
        "object.three in [3.0] && object.three in [3] && [object.three] == [3] && {3: true}[object.three]",
        "type(object.three) == double && string(object.million) == '1e+06'",
    ]);
}

#[test]
fn whole_numbers_serve_as_ints_where_a_double_is_an_error() {
    assert_true(&[
        "object.three - 1 > 0",
        "object.three / 2 == 1 && object.four % object.three == 1",
        "(object.three + object.four) * 2 == 14 && -object.three + 1 == -2",
        "object.three * 100 / object.four == 75 && object.three / object.four * 100 == 0",
        "size(object.status.conditions) + object.three == 5",
        "object.status.conditions[object.four / object.three].type == 'B'",
        // One part's need of ints does not change another part's answer.
        "object.three / object.four >= 0.5 && object.three - 1 > 0",
    ]);
}

#[test]
fn harmless_departures_from_the_standard_are_answered() {
    assert_true(&[
        "['a'].contains('a') && object.status.contains('ok') && b'abc'.contains(b'bc')",
        "startsWith('ab', 'a') && object.three.string() == '3' && [1, 2].existsOne(n, n == 1)",
        "object.status.ok || undeclared",
        "timestamp('9999-12-31T23:59:59Z') - timestamp('2026-01-01T00:00:00Z') > duration('720h')",
    ]);
}

#[test]
fn repeated_signs_cancel() {
    assert_true(&["!!true", "!!!false", "--1 == 1", "!!has(object.status)", "--object.three == 3"]);
    assert_eq!(answer("!!has(object.spec)"), Answer::Is(false));
}

#[test]
fn a_decisive_operand_outweighs_a_fault_on_either_side() {
    assert_true(&[
        "object.absent || true",
        "!(object.absent && false)",
        "[0, 1].exists(n, 1 / n == 1)",
        "![0, 2].all(n, 1 / n == 1)",
    ]);
}

#[test]
fn times_are_read_in_utc_unless_a_zone_is_given() {
    assert_true(&[
        "timestamp('2026-01-01T01:00:00+02:00').getFullYear() == 2025",
        "timestamp('2026-01-01T00:00:00Z').getHours('-08:00') == 16",
        "string(timestamp('9999-12-31T23:59:59Z') - duration('1.5s')) == '9999-12-31T23:59:57.5Z'",
        "string(duration('1h1.5s')) == '3601.5s'",
    ]);
}

#[test]
fn patterns_mean_what_they_do_in_re2() {
    assert_true(&[
        r"!'é'.matches(r'\w') && !'٣'.matches(r'[\d]') && 'éa'.matches(r'\ba')",
        r"'&'.matches('[a&&b]') && '<a'.matches(r'^\<a') && 'a{'.matches('a{') && '-'.matches(r'[\w-.]')",
        r"'a.b'.matches(r'^\Qa.b\E$') && 'aa'.matches('^[[:alpha:]]{2}$') && 'A'.matches(r'\101')",
    ]);
}

#[test]
fn a_fault_that_the_target_may_mend_names_its_cause_and_no_value() {
    for (query, expected) in [
        ("object.status.absent", "no such key: absent"),
        ("size(object.status.absent) > 0", "no such key: absent"),
        ("object.status.unset.phase != 'Failed'", "no such key: phase"),
        ("object.status[object.status.token]", "no such key"),
        ("object.status.conditions[2].type == 'C'", "an index is out of bounds"),
        ("int(object.status.token) > 1", "int cannot use its arguments"),
        ("object.three / object.zero * 100 > 1", "division by zero"),
        ("object.status.unset > 1", "type error: `>` cannot take (null_type, int)"),
    ] {
        assert_eq!(answer(query), Answer::Failed(expected.to_owned()), "{query}");
    }
}

#[test]
fn a_fault_of_the_query_names_its_cause_and_no_value() {
    for (query, expected) in [
        ("object.status.token", "it gives a value of type string, not true or false"),
        ("object.status.token - 1 > 1", "type error: `-` cannot take (string, int)"),
        ("object.half + 1 > 1", "type error: `+` cannot take (double, int)"),
        ("!object.status.token.failed", "type error: `.failed` cannot take (string)"),
        ("self.ok", "undeclared reference to self"),
        ("object.status.token.lowerAscii() == ''", "undeclared reference to lowerAscii"),
        ("'a'.matches(object.status.token + '(')", "matches cannot use its pattern, which is invalid or too large"),
        ("timestamp(0).getHours(object.status.token) == 0", "the time zone is unknown"),
    ] {
        assert_eq!(answer(query), Answer::Invalid(expected.to_owned()), "{query}");
    }
}

#[test]
fn checking_refuses_bad_syntax_extensions_and_excess() {
    assert!(check_query("object.a == )").unwrap_err().starts_with("line 1, column 13: "));
    assert_eq!(check_query("max(1, 2) == 2").unwrap_err(), "max is not a standard function");
    assert_eq!(check_query("a.B{c: 1} == 2").unwrap_err(), "a.B{...} is not supported");
    assert_eq!(check_query(&" ".repeat(4097)).unwrap_err(), "it is longer than 4096 bytes");
    assert_eq!(check_query("has(object.status)"), Ok(()));
    assert_eq!(check_query(&("a && ".repeat(800) + "a")), Ok(()));
}

#[test]
fn every_way_to_nest_is_bounded() {
    for (before, after) in [
        ("(", ")"),
        ("[", "]"),
        ("!(", ")"),
        ("{1:", "}"),
        ("f(", ")"),
        ("a?a:", ""),
        ("", "+1"),
        ("", ".a"),
        ("", ".f()"),
    ] {
        let nested = |times| check_query(&format!("{}a{}", before.repeat(times), after.repeat(times)));
        assert_eq!(nested(240), Ok(()), "{before}a{after}");
        for times in [260, 4095 / (before.len() + after.len())] {
            assert_eq!(nested(times).unwrap_err(), "it is nested more than 250 levels deep", "{before}a{after}");
        }
    }
}
