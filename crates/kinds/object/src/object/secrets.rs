//! Keeps the secret values of a manifest out of messages and plans.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use hawser_engine::{Change, Shown};
use serde_json::Value;

use super::manifest::is_secret;
use super::ownership::LAST_APPLIED;
use super::place::Place;
use crate::field_path::FieldPath;

const REDACTED: &str = "[redacted]";
/// Anything shorter turns up in ordinary words, so it is looked for only between quotes.
const SHORTEST_TELLING: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Secrets {
    values: BTreeSet<String>,
    /// Parts of the manifest that are secret whatever they hold, such as an earlier value.
    paths: Vec<String>,
    /// A reference that was dropped may have left a secret anywhere in the live target.
    hides_earlier_values: bool,
}

/// A Secret, or the manifest of one inside any number of Objects.
fn wrapped_secret(resource: &Value) -> Option<&Value> {
    std::iter::successors(Some(resource), |outer| outer.pointer("/spec/forProvider/manifest")).find(|it| is_secret(it))
}

impl Secrets {
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    pub fn note_patch(&mut self, referent: &Value, from: &FieldPath, to: &FieldPath, value: &Value) {
        let is_label = from.starts_with("metadata") && !from.covers(&["metadata", "annotations", LAST_APPLIED]);
        if wrapped_secret(referent).is_some() && !is_label {
            self.paths.push(to.to_string());
            self.note(value);
        }
    }

    pub fn note_dropped(&mut self, referent: &Place) {
        self.hides_earlier_values |= referent.is_core("Secret") || referent.is_object();
    }

    pub fn note_manifest(&mut self, manifest: &Value) {
        if let Some(secret) = wrapped_secret(manifest) {
            self.paths.extend(["data", "stringData", "spec.forProvider.manifest"].map(str::to_owned));
            self.note(&secret["data"]);
            self.note(&secret["stringData"]);
        }
    }

    fn note(&mut self, value: &Value) {
        for text in leaves(value) {
            self.values.extend(BASE64_STANDARD.decode(&text).ok().and_then(|bytes| String::from_utf8(bytes).ok()));
            self.values.insert(text);
        }
        self.values.remove("");
    }

    /// Servers and webhooks quote what they refuse, each with its own escapes, so the runs between characters
    /// that might be escaped are removed too.
    pub fn scrub(&self, message: &str) -> String {
        let may_be_escaped = |c: char| !(c.is_ascii_graphic() || c == ' ') || "\"'\\<>&".contains(c);
        let runs = self.values.iter().flat_map(|value| value.split(may_be_escaped).chain([value.as_str()]));
        let mut telling: Vec<_> = runs.filter(|run| run.trim().len() >= SHORTEST_TELLING).collect();
        telling.sort_by_key(|run| Reverse(run.len()));
        let quoted = self.values.iter().map(|value| format!("\"{value}\""));
        let needles = quoted.chain(telling.into_iter().map(str::to_owned));
        needles.fold(message.to_owned(), |message, needle| message.replace(&needle, REDACTED))
    }

    pub fn mask(&self, change: Change) -> Change {
        let is_under = |path: &String| {
            change.path.strip_prefix(path.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        let holds_one = |shown: &Shown| match shown {
            Shown::Known(value) => leaves(value).iter().any(|text| self.values.contains(text)),
            _ => false,
        };
        let is_secret = self.paths.iter().any(is_under) || holds_one(&change.from) || holds_one(&change.to);
        match is_secret || change.path.contains(LAST_APPLIED) {
            true => change.masked(),
            false if self.hides_earlier_values => Change { to: change.to.clone(), ..change.masked() },
            false => change,
        }
    }
}

fn leaves(value: &Value) -> Vec<String> {
    match value {
        Value::Null | Value::Bool(_) => Vec::new(),
        Value::Number(number) => vec![number.to_string()],
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(leaves).collect(),
        Value::Object(fields) => fields.values().flat_map(leaves).collect(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn secret(data: Value) -> Value {
        json!({"apiVersion": "v1", "kind": "Secret", "data": data})
    }

    #[test]
    fn a_value_is_scrubbed_however_it_is_encoded_or_escaped() {
        let mut secrets = Secrets::default();
        secrets.note_manifest(&secret(json!({"a": "aHVudGVyMg==", "b": "first\n<second>", "c": 31337, "d": "a"})));
        let message = r#"a label: aHVudGVyMg== hunter2 "first\n\u003csecond\u003e" {Value:31337} "a""#;
        let expected = r#"a label: * * "*\n\u003c*\u003e" {Value:*} *"#;
        assert_eq!(secrets.scrub(message), expected.replace('*', REDACTED));
    }

    #[test]
    fn a_value_from_a_secret_is_masked_where_it_lands_and_where_it_moves() {
        let wrapper = json!({"kind": "Object", "spec": {"forProvider": {"manifest": secret(json!({}))}}});
        let mut secrets = Secrets::default();
        secrets.note_patch(&wrapper, &"status.x".parse().unwrap(), &"spec.key".parse().unwrap(), &json!("hunter2"));
        let shown = |path, value| secrets.mask(Change::set(path, value)).to;
        assert_eq!(shown("spec.key", json!("an earlier one")), Shown::Secret);
        assert_eq!(shown("spec.env", json!([{"value": "hunter2"}])), Shown::Secret);
        assert_eq!(shown("spec.keyboard", json!("plain")), Shown::of("plain"));
    }
}
