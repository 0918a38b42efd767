use jaq_json::Val;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::*;

fn source() -> Value {
    json!({
        "metadata": {"annotations": {"a.io/b": "noted"}},
        "data": {"password": "aHVudGVyMg==", "empty": ""},
        "spec": {
            "items": [{"n": "w", "id": 1}, {"n": "x", "id": 2}, {"n": "x", "id": 3}],
            "tags": [{"Key": "team", "Value": "shop"}],
            "host": "db.example.com", "port": 5432, "tls": false, "share": 0.25, "unset": null,
            "least": i64::MIN, "most": u64::MAX,
        },
    })
}

/// jq itself, with no child process around it.
fn jq(program: &str, source: &Value) -> Answer {
    jq::evaluate(program, Val::deserialize(source).unwrap())
}

fn exported(program: &str) -> Result<Option<String>, Fault> {
    Query::parse(program).map_err(|error| format!("{program}: {error}")).unwrap();
    Ok(jq(program, &source())?.map(|value| String::from_utf8(value.bytes().to_vec()).unwrap()))
}

fn refusal(program: &str) -> String {
    Query::parse(program).err().expect(program).to_string()
}

#[track_caller]
fn assert_exports(cases: &[(&str, &str)]) {
    for (program, expected) in cases {
        assert_eq!(exported(program), Ok(Some(expected.to_string())), "{program}");
    }
}

#[test]
fn only_the_first_result_is_computed() {
    assert_exports(&[
        (r#".spec.items[] | select(.n == "x") | .id"#, "2"),
        (r#""first", error("second")"#, "first"),
        ("range(1e12)", "0"),
    ]);
}

#[test]
fn strings_are_stored_bare_and_the_rest_as_compact_json() {
    assert_exports(&[
        (r#".metadata.annotations["a.io/b"]"#, "noted"),
        (".data.empty", ""),
        (".data.password", "aHVudGVyMg=="),
        (".spec.tls", "false"),
        (".spec.least", "-9223372036854775808"),
        (".spec.most", "18446744073709551615"),
        (".spec.share", "0.25"),
        (".spec.port / 2", "2716"),
        ("1e3", "1000"),
        ("1.50", "1.5"),
        (".spec.items[0]", r#"{"id":1,"n":"w"}"#),
        (r#"{z: [1.0, nan, "\"é\n"], a: null}"#, r#"{"a":null,"z":[1,null,"\"é\n"]}"#),
    ]);
}

#[test]
fn null_and_no_result_are_no_value() {
    for program in [".spec.unset", ".no.such[3].key", "empty", ".spec.items[9]", "nan", ".data.gone | @base64d"] {
        assert_eq!(exported(program), Ok(None), "{program}");
    }
    assert_eq!(exported(r#".data.empty // "" | select(. != "") | @base64d"#), Ok(None));
}

#[test]
fn everyday_programs_give_what_jq_gives() {
    assert_exports(&[
        (r#".spec.gone // "none""#, "none"),
        (r#""\(.spec.host):\(.spec.port)""#, "db.example.com:5432"),
        (".data.password | @base64d", "hunter2"),
        (r#""aHVudGVyMg" | @base64d"#, "hunter2"),
        (r#"@uri "p=\("a/b c")""#, "p=a%2Fb%20c"),
        (r#"[.spec.host, .spec.unset, .spec.port, .spec.tls] | join("|")"#, "db.example.com||5432|false"),
        (r#"[] | join(",")"#, ""),
        (r#".spec.host | ltrimstr("db.") | rtrimstr(".com") | rtrimstr("")"#, "example"),
        (r#".spec.port | ltrimstr("5")"#, "5432"),
        (r#".spec.host | sub("^(?<first>\\w+)"; "\(.first)-ro")"#, "db-ro.example.com"),
        (".spec.tags | from_entries | .team", "shop"),
        (".spec.items[0] | with_entries(.key |= ascii_upcase)", r#"{"ID":1,"N":"w"}"#),
        ("[.spec.items[] | select(.id | IN(1, 3)) | .n]", r#"["w","x"]"#),
        (".spec.items | INDEX(.id) | keys", r#"["1","2","3"]"#),
        ("[.spec.tags | leaf_paths]", r#"[[0,"Key"],[0,"Value"]]"#),
        (r#"["a\"b", 1, null, ""] | @csv"#, r#""a""b",1,,"""#),
        (r#"["a\tb\\", 1, null] | @tsv"#, "a\\tb\\\\\t1\t"),
        (r#""2026-01-02T03:04:05Z" | fromdate | strftime("%d %H")"#, "02 03"),
    ]);
}

#[test]
fn the_differences_from_jq_are_those_in_the_manual() {
    assert_exports(&[(r#""\(4 / 2)""#, "2.0"), (r#"(.spec.host.b)? // "none""#, "none")]);
    assert_eq!(exported(".spec[0]"), Ok(None));
    for program in [".gone[1:]", ".gone.a = 1", r#".spec.host.b // "none""#, r#".spec.host | test("(?=db)")"#] {
        assert!(exported(program).is_err(), "{program}");
    }
    for program in [". as [$a] ?// $a | 1", "@base32", "tostream"] {
        assert!(Query::parse(program).is_err(), "{program}");
    }
}

#[test]
fn a_failure_on_the_source_is_known_by_its_sort() {
    for (program, fault) in [
        (".spec.host.name", Fault::Index),
        (".spec.port[]", Fault::Iteration),
        (".spec.host + 1", Fault::Arithmetic),
        (".spec.port | ascii_upcase", Fault::Type),
        ("error(.data.password)", Fault::Other),
        (r#"error("cannot index this")"#, Fault::Other),
        (".spec.host | tonumber", Fault::Other),
        (r#""x" * 1048577"#, Fault::ResultTooLarge),
    ] {
        assert_eq!(exported(program), Err(fault), "{program}");
    }
}

#[test]
fn a_plain_path_gives_no_more_than_a_target_can_hold() {
    let follow = |value: Value| PlainPath::parse(".a").unwrap().follow(&json!({ "a": value }));
    assert!(follow(json!("x".repeat(1 << 20))).is_ok());
    assert_eq!(follow(json!(["x".repeat(1 << 20)])), Err(Fault::ResultTooLarge));
}

#[test]
fn a_syntax_error_has_a_position() {
    for (program, problem) in [
        ("", "expected term at line 1, column 1"),
        (".a[0", "expected closing bracket at line 1, column 5"),
        ("\"é\" |\n  .b.", "expected key at line 2, column 6"),
        (".a ^ .b", "unexpected text at line 1, column 4"),
        ("{.status.id}", "expected key at line 1, column 2; a path is jq, not JSONPath"),
    ] {
        assert_eq!(refusal(program), format!("unable to parse path: {problem}"));
    }
}

#[test]
fn a_program_sees_only_the_source() {
    assert_ne!(std::env::vars().count(), 0);
    assert_exports(&[("env", "{}"), ("$ENV", "{}")]);
    let calls = "input inputs input_filename input_line_number halt halt(1) halt_error halt_error(1) debug debug(1)
        stderr stderr_empty debug_empty modulemeta now localtime strflocaltime(1) getpath(1;2) $__prog_args tobytes";
    let directives = [r#"import "a" as a; 1"#, r#"import "a" as $a; 1"#, r#"include "a"; 1"#];
    for program in calls.split_whitespace().chain(directives).chain(["def f: now; 1", r#"@text "\(try now)""#]) {
        assert!(refusal(program).starts_with("unable to execute query: "), "{program}");
    }
    assert_eq!(
        refusal(".a | now"),
        "unable to execute query: function now/0 is unknown or not allowed at line 1, column 6"
    );
}

#[test]
fn every_allowed_function_exists() {
    let call = |(name, arguments, ()): (&str, Box<[_]>, ())| match arguments.len() {
        0 => name.to_owned(),
        arity => format!("{name}({})", vec!["."; arity].join(";")),
    };
    let calls: Vec<_> = functions::signatures().map(call).collect();
    assert!(jq::compile(&calls.join(", ")).is_some(), "{:?}", calls.iter().find(|call| jq::compile(call).is_none()));
}

#[test]
fn length_and_nesting_are_limited() {
    let nested = |depth| format!("{}1{}", "[".repeat(depth), "]".repeat(depth));
    assert!(Query::parse(&nested(64)).is_ok() && Query::parse(&".a".repeat(2048)).is_ok());
    for program in [nested(65), nested(2000), format!("{}1{}", r#""\("#.repeat(800), r#")""#.repeat(800))] {
        assert_eq!(refusal(&program), "unable to parse path: it nests more than 64 levels deep");
    }
    assert_eq!(refusal(&".a".repeat(2049)), "unable to parse path: it is longer than 4096 bytes");
}

#[test]
fn no_recursion_of_the_parser_overflows_the_callers_stack() {
    let units = ["[", "(", "{", "\"\\(", "-", "-(", ".|", "1,", "1+", "1//", "try ", "if ", ". as $a|", "def f:", ".="];
    let verdicts = move || {
        let programs = units.map(|unit| unit.repeat((LONGEST_PROGRAM - 1) / unit.len()) + "1");
        programs.iter().filter(|program| Query::parse(program).is_ok()).count()
    };
    let accepted = std::thread::Builder::new().stack_size(64 << 10).spawn(verdicts).unwrap().join().unwrap();
    assert_eq!(accepted, 8);
}

#[test]
fn common_paths_need_no_child_process() {
    for path in [".status.id", " .a[0][-1].b_2\n", r#".metadata.annotations["a.io/b]"]"#, r#".data."tls.crt""#, ".[0]"]
    {
        assert!(is_plain(path), "{path}");
    }
    for program in [".", ".a | .b", ".a[]", ".a?", ".a-b", r#".["\(.k)"]"#, ".a[1:]", "..a", "a", "[0]", ".0"] {
        assert!(!is_plain(program), "{program}");
    }
}

const KEYS: &[&str] = &["a", "b", "and", "a.b", "]", "é", ""];

fn documents() -> impl Strategy<Value = Value> {
    let scalars = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<u64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        any::<String>().prop_map(Value::from),
    ];
    scalars.prop_recursive(4, 64, 5, |inner| {
        let fields = prop::collection::vec((prop::sample::select(KEYS), inner.clone()), 0..8);
        prop_oneof![1 => prop::collection::vec(inner, 0..4).prop_map(Value::from), 2 => fields.prop_map(Value::from_iter)]
    })
}

/// Mostly plain paths, and near misses that the fast path must leave alone.
fn paths() -> impl Strategy<Value = String> {
    let key = || prop::sample::select(KEYS);
    let odd =
        prop::sample::select(&[".", "[", "]", "\"", "\\", " ", "?", "#", "[+1]", "[-0]", "[01]", "[1.0]", "0"][..]);
    let piece = prop_oneof![
        6 => prop::sample::select(&KEYS[..3]).prop_map(|key| format!(".{key}")),
        2 => key().prop_map(|key| format!(".\"{key}\"")),
        2 => key().prop_map(|key| format!("[\"{key}\"]")),
        2 => (-4..4).prop_map(|position| format!("[{position}]")),
        1 => (-4..4).prop_map(|position| format!(".[{position}]")),
        2 => odd.prop_map(str::to_owned),
    ];
    prop::collection::vec(piece, 1..4).prop_map(|pieces| pieces.concat())
}

fn token_soup() -> impl Strategy<Value = String> {
    let tokens = r#". .a .. [ ] ( ) { } " \( \u \ é $ $a @ @uri :: : ; , | - // ? # 1 1.e def if then end as f import"#;
    let token = prop::sample::select(tokens.split(' ').chain([" ", "\n"]).collect::<Vec<_>>());
    prop::collection::vec(token, 0..12).prop_map(|tokens| tokens.concat())
}

proptest! {
    #![proptest_config(Config { cases: 256, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_fast_path_agrees_with_jq(text in paths(), sources in prop::collection::vec(documents(), 8)) {
        let path = PlainPath::parse(&text);
        prop_assume!(path.is_some());
        prop_assert!(syntax::check(&text).is_ok());
        let filter = jq::compile(&text).unwrap();
        for source in sources {
            let by_jq = jq::first_result(&filter, Val::deserialize(&source).unwrap());
            prop_assert_eq!(path.as_ref().unwrap().follow(&source), by_jq);
        }
    }

    #[test]
    fn any_text_is_accepted_or_refused_with_a_position(text in token_soup()) {
        if let Err(error) = Query::parse(&text) {
            prop_assert!(error.to_string().contains(" at line "), "{error}");
        }
    }
}
