//! Places, faults, limits and masking. That the values are kubectl's is tested end to end, beside the real one.

use std::fs;

use hawser_manifests::{FieldPath, Input, ReadError, limits, read};

const HEAD: &str = "apiVersion: v1\nkind: Thing\n";

fn parse(text: &str) -> Input {
    Input::parse("a.yaml", text).unwrap()
}

fn faults(text: &str) -> Vec<String> {
    parse(text).faults.iter().map(ToString::to_string).collect()
}

fn refusal(text: &str) -> String {
    match Input::parse("a.yaml", text) {
        Err(error @ ReadError::PastLimit(_)) => error.to_string(),
        other => panic!("not refused: {other:?}"),
    }
}

#[test]
fn a_field_is_found_at_its_value_and_a_missing_one_at_its_holder() {
    let text = format!("# é\r\n---\r\n{HEAD}spec:\n  # why\n  rules:\n  - {{né: é, port: 80}}\n  a.b/c: x\n  empty:\n");
    let manifest = &parse(&text).manifests[0];
    for (path, line, column, marked) in [
        ("spec.rules[0].port", 8, 19, "80"),
        ("spec.rules[0].other", 8, 6, "né"),
        ("spec.rules[7]", 7, 3, "rules"),
        ("spec[a.b/c]", 9, 10, "x"),
        ("spec.a.b/c", 9, 10, "x"),
        ("spec.empty", 10, 3, "empty"),
        ("metadata.name", 3, 1, "apiVersion"),
    ] {
        let found = manifest.locate(&FieldPath::parse(path));
        assert_eq!((found.line, found.column, &found.quote[found.marked]), (line, column, marked), "{path}");
    }
    assert_eq!(manifest.locate_key(&FieldPath::parse("spec.rules[0].port")).column, 13);
}

#[test]
fn a_long_line_is_cut_around_the_place_and_keeps_its_column() {
    let padding = "é".repeat(5000);
    let text = format!(r#"{{"apiVersion":"v1","kind":"Thing","a":"{padding}","b":17,"c":"{padding}"}}"#);
    let found = parse(&text).manifests[0].locate(&FieldPath::parse("b"));
    assert_eq!((found.line, found.column, &found.quote[found.marked.clone()]), (1, 5046, "17"));
    assert!(found.quote.starts_with("...") && found.quote.ends_with("...") && found.quote.len() < 300);
}

#[test]
fn a_broken_document_hides_no_other() {
    let input = parse(&format!("{HEAD}---\na: [\n---\n- 1\n---\nkind: Thing\n---\n{HEAD}"));
    assert_eq!(input.manifests.len(), 2);
    let faults: Vec<_> = input.faults.iter().map(ToString::to_string).collect();
    let expected = [
        "a.yaml:4:4: unclosed bracket '['",
        "a.yaml:6:3: a manifest must be a map with apiVersion and kind",
        "a.yaml:8:1: apiVersion is missing",
    ];
    assert_eq!(faults, expected);
}

#[test]
fn a_kustomization_says_how_to_check_what_it_builds() {
    let faults = Input::parse("shop/kustomization.yaml", "resources: [a.yaml]").unwrap().faults;
    assert!(matches!(&faults[..], [one] if one.problem.contains("pipe in `kubectl kustomize FOLDER`")), "{faults:?}");
}

#[test]
fn what_kubectl_would_drop_in_silence_is_a_fault() {
    let duplicate = "duplicate key \"true\": kubectl would drop the earlier value";
    assert_eq!(faults(&format!("{HEAD}a: {{on: 1, yes: 2}}")), [format!("a.yaml:3:12: {duplicate}")]);
    assert_eq!(faults(r#"{"apiVersion": "v1", "kind": "A", "kind": "B"}"#).len(), 1);
    assert_eq!(faults(&format!("{HEAD}a: &a {{x: 1}}\nb: {{<<: *a, x: 2}}")), [""; 0]);
    let unseparated = "a.yaml:4:1: kubectl ignores this document: put a line `---` before it";
    assert_eq!(faults(&format!("{HEAD}...\n{HEAD}")), [unseparated]);
}

#[test]
fn no_fault_shows_a_value_of_a_secret() {
    let secret = "apiVersion: v1\nkind: Secret\n";
    let json = r#"{"apiVersion":"v1","kind":"Secret","data":{"a":"hunter2"}}"#;
    for text in [
        format!("{secret}stringData: {{a: hunter2, a: hunter2}}"),
        format!("{secret}data: {{a: hunter2}}\ndata: {{a: hunter2}}"),
        format!("{secret}data:\na: hunter2\na: hunter2"),
        format!("{secret}data:\n  a: \"hunter2\n"),
        format!("{secret}data:\n  a: *hunter2\n"),
        format!("{secret}data:\n  a: !!int hunter2\n"),
        format!("{secret}data:\n  a: |\n    hunter2\n   hunter2\n"),
        format!("{secret}data: {{a: hunter2, a: b}} # was hunter2"),
        format!("{HEAD}a: {{x: &p hunter2, x: 1}}\nb: {{kind: Secret, data: {{a: *p}}}}"),
        format!("{HEAD}metadata: {{last: '{json}', b: 1, b: 2}}"),
        format!(r#"{{"apiVersion":"v1","kind":"List","items":[{json},{{"kind":"A"}}]}}"#),
        format!("{json}{json}{json}, oops"),
        format!("--- {json}"),
    ] {
        let faults = parse(&text).faults;
        assert!(!faults.is_empty() && !format!("{faults:?}").contains("hunter2"), "{text}\n{faults:?}");
    }
    let quote = |text: String| parse(&text).faults.remove(0).location.quote;
    assert_eq!(quote(format!("{secret}data: {{a: hunter2, a: b}}")), "data: {a: ***, a: ***}");
    assert_eq!(quote(format!("{secret}---\n{HEAD}data: {{a: shown, a: b}}")), "data: {a: shown, a: b}");
}

#[test]
fn nesting_is_refused_just_past_its_limit_however_it_comes_about() {
    let nested = |depth: usize| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    assert_eq!(parse(&format!("{HEAD}a: {}", nested(limits::NESTING - 1))).manifests.len(), 1);
    for text in [
        format!("{HEAD}a: {}", nested(limits::NESTING)),
        format!("{HEAD}a: {}", nested(100_000)),
        format!("{{\"a\": {}}}", nested(100_000)),
        format!("{HEAD}a:\n{}x", "- ".repeat(100_000)),
        format!("{HEAD}a: &a {}\nb: [*a]", nested(limits::NESTING - 1)),
    ] {
        assert!(refusal(&text).ends_with("nested deeper than the limit of 100"));
    }
}

#[test]
fn an_explosion_of_aliases_is_refused() {
    let levels = (1..30).map(|level| format!("l{level}: &l{level} [{}]\n", format!("*l{},", level - 1).repeat(9)));
    let laughs = format!("{HEAD}l0: &l0 ha\n{}", levels.collect::<String>());
    let long_text = format!("{HEAD}a: &a {}\nb: [{}]", "x".repeat(1 << 16), "*a,".repeat(1 << 10));
    for text in [laughs, long_text] {
        assert!(refusal(&text).ends_with("aliases expand to more than the limit of 32 MiB"));
    }
}

#[test]
fn a_list_of_tiny_scalars_is_refused_at_the_first_item_past_the_limit() {
    let text = format!("{HEAD}a: [{}]", "1,".repeat(limits::LIST_ITEMS + 10));
    assert_eq!(refusal(&text), "a.yaml:3:2000005: there are more items in this list than the limit of 1000000");
}

#[test]
fn endless_documents_and_endless_faults_are_refused() {
    for document in ["---\n", "{}"] {
        let text = document.repeat(limits::DOCUMENTS + 1);
        assert!(refusal(&text).ends_with("more documents in this file than the limit of 1000000"));
    }
    let duplicate_keys = format!("{HEAD}{}", "a: 1\n".repeat(limits::FAULTS + 2));
    let bad_items = format!("{HEAD}items: [{}]", "1,".repeat(limits::FAULTS + 1));
    for text in [duplicate_keys, bad_items] {
        assert!(refusal(&text).ends_with("more syntax errors in this file than the limit of 100000"));
    }
}

#[test]
fn merges_inside_merges_count_as_aliases() {
    let key = "k".repeat(1 << 19);
    let merged = |depth: usize| format!("{HEAD}a: {}{{? {key} : 1}}{}", "{<<: &m ".repeat(depth), "}".repeat(depth));
    assert_eq!(parse(&merged(3)).manifests[0].value["a"][key.as_str()], 1);
    assert!(refusal(&merged(90)).ends_with("aliases expand to more than the limit of 32 MiB"));
}

#[test]
fn a_list_gives_its_items_no_endless_kind() {
    let list = |kind: &str| format!("apiVersion: v1\nkind: {kind}List\nitems: [{{}}, {{}}]");
    assert_eq!(parse(&list(&"K".repeat(63))).manifests.len(), 2);
    let too_long = "a.yaml:1:1: the apiVersion or kind of this list is longer than Kubernetes allows";
    assert_eq!(faults(&list(&"K".repeat(1000))), [too_long]);
}

#[test]
fn a_file_past_the_size_limit_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(limits::FILE_BYTES as u64 + 1).unwrap();
    assert!(matches!(read(&[file.path().to_owned()]), Err(ReadError::TooLarge { .. })));
}

#[test]
fn a_folder_gives_its_manifest_files_by_name_and_a_named_file_needs_no_extension() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("b.yaml/empty")).unwrap();
    for name in ["c.json", "b.yaml/inner.yml", "a.yaml", "notes.txt"] {
        fs::write(folder.path().join(name), format!("{HEAD}metadata: {{name: {name}}}")).unwrap();
    }
    let manifests = read(&[folder.path().to_owned(), folder.path().join("notes.txt")]).unwrap();
    let names: Vec<_> = manifests.iter().map(|manifest| manifest.name()).collect();
    assert_eq!(names, ["a.yaml", "b.yaml/inner.yml", "c.json", "notes.txt"]);
    assert!(matches!(read(&[folder.path().join("b.yaml/empty")]), Err(ReadError::Empty(_))));
}
