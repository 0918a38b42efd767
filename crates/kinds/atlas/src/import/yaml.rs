//! Writes a manifest as a person would: what identifies a thing comes first, and a string is bare only where every
//! YAML reader takes it for one. kubectl follows YAML 1.1, in which `no`, `0755` and `1_000` are not strings.

use serde_json::{Map, Value};

/// These keys come first, in this order. Other scalars follow, and then lists and maps.
const LEADING_KEYS: &[&str] = &[
    "apiVersion",
    "kind",
    "metadata",
    "name",
    "namespace",
    "projectRef",
    "username",
    "type",
    "typeName",
    "eventTypeName",
    "teamRef",
    "cidrBlock",
    "ipAddress",
    "roleName",
    "zoneName",
    "provider",
    "providerName",
    "backingProviderName",
    "regionName",
    "frequencyType",
    "db",
    "enabled",
];
const RESERVED_WORDS: &[&str] =
    &["y", "yes", "n", "no", "on", "off", "true", "false", "null", "nan", "inf", "infinity"];
/// YAML takes a longer key only after a question mark.
const LONGEST_SIMPLE_KEY: usize = 1000;

pub fn document(manifest: &Value) -> String {
    block(manifest).into_iter().map(|line| line + "\n").collect()
}

/// Whether a character may stand for itself: it is no control character, line break or invisible mark.
pub fn is_printable(letter: char) -> bool {
    matches!(letter, ' '..='~') || letter.escape_debug().len() == 1
}

/// The lines of a value, not indented.
fn block(value: &Value) -> Vec<String> {
    match value {
        Value::Object(fields) if !fields.is_empty() => in_order(fields).into_iter().flat_map(field).collect(),
        Value::Array(items) if !items.is_empty() => items.iter().flat_map(item).collect(),
        Value::String(text) => vec![string(text)],
        // JSON writes these as YAML does, `{}` and `[]` included.
        other => vec![other.to_string()],
    }
}

fn in_order(fields: &Map<String, Value>) -> Vec<(&String, &Value)> {
    let mut fields: Vec<_> = fields.iter().collect();
    fields.sort_by_key(|(key, value)| {
        (LEADING_KEYS.iter().position(|leading| leading == key).unwrap_or(usize::MAX), is_nested(value))
    });
    fields
}

fn is_nested(value: &Value) -> bool {
    value.as_object().is_some_and(|it| !it.is_empty()) || value.as_array().is_some_and(|it| !it.is_empty())
}

fn field((key, value): (&String, &Value)) -> Vec<String> {
    let mut lines = Vec::new();
    let mut key = string(key);
    if key.len() > LONGEST_SIMPLE_KEY {
        lines.push(format!("? {}", std::mem::take(&mut key)));
    }
    if let Some(text) = value.as_str().filter(|text| suits_a_literal_block(text)) {
        lines.push(format!("{key}: |{}", if text.ends_with('\n') { "" } else { "-" }));
        lines.extend(text.lines().map(indented));
    } else if is_nested(value) {
        lines.push(format!("{key}:"));
        lines.extend(block(value).iter().map(|line| indented(line)));
    } else {
        lines.push(format!("{key}: {}", block(value).concat()));
    }
    lines
}

fn item(value: &Value) -> Vec<String> {
    let line = |(index, line): (usize, &String)| if index == 0 { format!("- {line}") } else { indented(line) };
    block(value).iter().enumerate().map(line).collect()
}

fn indented(line: &str) -> String {
    format!("  {line}")
}

/// Text of several lines, such as a certificate, none of which is empty or has a space at either end.
fn suits_a_literal_block(text: &str) -> bool {
    let is_plain_line = |line: &str| !line.is_empty() && line.trim() == line && line.chars().all(is_printable);
    let body = text.strip_suffix('\n').unwrap_or(text);
    body.contains('\n') && body.split('\n').all(is_plain_line)
}

fn string(text: &str) -> String {
    if may_be_bare(text) {
        text.to_owned()
    } else if text.contains(['"', '\\']) && text.chars().all(is_printable) {
        format!("'{}'", text.replace('\'', "''"))
    } else {
        format!("\"{}\"", text.chars().map(escaped).collect::<String>())
    }
}

fn may_be_bare(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || "/$".contains(first))
        && text.chars().all(|it| it.is_ascii_alphanumeric() || " _-./:@$+=,()".contains(it))
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !RESERVED_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn escaped(letter: char) -> String {
    match letter {
        '"' | '\\' | '\n' | '\t' => letter.escape_debug().to_string(),
        _ if is_printable(letter) => letter.to_string(),
        '\0'..='\u{ffff}' => format!("\\u{:04x}", u32::from(letter)),
        _ => format!("\\U{:08x}", u32::from(letter)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{any_json, fuzz};

    #[test]
    fn what_yaml_1_1_would_misread_is_quoted() {
        let misread = [
            "",
            "~",
            "y",
            "N",
            "No",
            "oFF",
            "null",
            "8.0",
            "0755",
            "0x1f",
            "1_000",
            "1e3",
            "1:30",
            "2030-01-31",
            ".inf",
            "=",
            "<<",
            "- a",
            "a: b",
            "a #b",
            "a ",
            "*a",
            "&a",
            "!a",
            "@a",
            "---",
            "[a]",
            "a:",
        ];
        for text in misread {
            assert_eq!(string(text), format!("\"{text}\""));
        }
        for text in ["M10", "$external", "arn:aws:iam::1:role/app", "CN=app,O=Acme", "My Shop", "note"] {
            assert_eq!(string(text), text);
        }
        assert_eq!(string(r#"{"a": "it's"}"#), r#"'{"a": "it''s"}'"#);
        assert_eq!(string("é\u{2028}\u{85}\r\n"), r#""é\u2028\u0085\u000d\n""#);
    }

    #[test]
    fn fuzz_kubectl_reads_any_document_back_as_it_was() {
        let word = "[a-fnoxyNO0-9 #:'\"\n._+-]{0,6}";
        fuzz((any_json(), "(?s).{0,8}", word, word), |(any, key, one, other)| {
            let long_key = "k".repeat(2000);
            let spec = json!({"any": any, "list": [{key: one}, [other]], long_key: {"text": "a\n# b\n---\n"}});
            let manifest = json!({"apiVersion": "v1", "kind": "Thing", "metadata": {"name": "it"}, "spec": spec});
            let text = document(&manifest);
            let read = hawser_manifests::Input::parse("it", &text).unwrap().manifests;
            assert_eq!(read.first().map(|it| &it.value), Some(&manifest), "{text}");
        });
    }
}
