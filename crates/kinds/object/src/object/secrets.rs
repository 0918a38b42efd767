//! Keeps the secret values of a manifest out of messages and plans.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use hawser_engine::{Change, Shown};
use serde_json::Value;

use super::identity::{IdentityPart, SecretParts};
use super::manifest::is_secret;
use super::ownership::LAST_APPLIED;
use super::redaction::redact;
use super::resource_id::ResourceId;
use crate::field_path::{FieldPath, MOST_SEGMENTS};
use crate::naming::hash;

/// Anything shorter turns up in ordinary words, so it is looked for only between quotes.
const SHORTEST_TELLING: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Secrets {
    values: BTreeSet<String>,
    /// Parts of the manifest that are secret whatever they hold, such as an earlier value.
    paths: BTreeSet<String>,
    /// A reference that was dropped may have left a secret anywhere in the live target.
    pub hides_earlier_values: bool,
    pub identity: SecretParts,
    /// The uids of the referents that supply those parts.
    identity_sources: BTreeSet<String>,
}

/// A Secret, or the manifest of one inside any number of Objects.
fn wrapped_secret(resource: &Value) -> Option<&Value> {
    std::iter::successors(Some(resource), |outer| outer.pointer("/spec/forProvider/manifest")).find(|it| is_secret(it))
}

pub fn may_supply_secrets(referent: &ResourceId) -> bool {
    referent.is_core("Secret") || referent.is_object()
}

/// Whether the path leads to a part of a Secret that only describes it.
pub fn is_description(from: &FieldPath) -> bool {
    from.starts_with("metadata") && !from.covers(&["metadata", "annotations", LAST_APPLIED])
}

impl Secrets {
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    pub fn note_patch(&mut self, referent: &Value, from: &FieldPath, to: &FieldPath, value: &Value) {
        if wrapped_secret(referent).is_some() && !is_description(from) {
            self.paths.insert(to.to_string());
            self.identity.note_patch(to);
            if IdentityPart::written_by(to).next().is_some() {
                self.identity_sources.extend(referent["metadata"]["uid"].as_str().map(str::to_owned));
            }
            self.note(value);
        }
    }

    /// Tells apart the targets that a Secret names. It is salted with that Secret's uid, so that whoever reads a plan's
    /// digest cannot test guesses at the name.
    pub fn salted_identity(&self, id: &ResourceId) -> Option<String> {
        let salt: String = self.identity_sources.iter().map(String::as_str).collect();
        (!salt.is_empty()).then(|| hash(&format!("{salt} {}", id.key())))
    }

    pub fn note_manifest(&mut self, manifest: &Value) {
        if let Some(secret) = wrapped_secret(manifest) {
            self.paths.extend(["data", "stringData", "spec.forProvider.manifest"].map(str::to_owned));
            self.note(&secret["data"]);
            self.note(&secret["stringData"]);
        }
    }

    /// Notes the secret parts of the target's identity, in the forms in which messages name them.
    pub fn note_target(&mut self, id: &ResourceId) {
        for value in self.identity.values(id.clone()) {
            if value.len() < SHORTEST_TELLING {
                self.values.extend([id.to_string(), id.target().type_.to_string()]);
            }
            // An API version is also named by its group alone.
            self.values.extend(value.split('/').filter(|piece| !piece.is_empty()).map(str::to_owned));
            self.note(&Value::String(value));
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
    /// that might be escaped are removed too. A long message is cut.
    pub fn scrub(&self, message: &str) -> String {
        let may_be_escaped = |c: char| !(c.is_ascii_graphic() || c == ' ') || "\"'\\<>&".contains(c);
        let runs = self.values.iter().flat_map(|value| value.split(may_be_escaped).chain([value.as_str()]));
        let telling = runs.filter(|run| run.trim().len() >= SHORTEST_TELLING).map(str::to_owned);
        let quoted = self.values.iter().map(|value| format!("\"{value}\""));
        redact(message, &quoted.chain(telling).collect())
    }

    pub fn mask(&self, change: Change) -> Change {
        let is_under_one = ancestry(&change.path).any(|path| self.paths.contains(path));
        let holds_one = |shown: &Shown| match shown {
            Shown::Known(value) if !self.values.is_empty() => {
                leaves(value).iter().any(|text| self.values.contains(text))
            }
            _ => false,
        };
        let is_secret = is_under_one || holds_one(&change.from) || holds_one(&change.to);
        match is_secret || change.path.contains(LAST_APPLIED) {
            true => change.masked(),
            false if self.hides_earlier_values => Change { to: change.to.clone(), ..change.masked() },
            false => change,
        }
    }
}

/// A path and the paths above it, as deep as a patch can write.
fn ancestry(path: &str) -> impl Iterator<Item = &str> {
    let mut in_brackets = false;
    let segment_starts = path.char_indices().filter(move |&(_, character)| {
        let starts_segment = !in_brackets && matches!(character, '.' | '[');
        in_brackets = character == '[' || (in_brackets && character != ']');
        starts_segment
    });
    segment_starts.take(MOST_SEGMENTS + 1).map(move |(at, _)| &path[..at]).chain([path])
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
    use crate::object::redaction::REDACTED;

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
        assert_eq!(shown("spec.key[a.b].c", json!("inside it")), Shown::Secret);
    }

    #[test]
    fn even_a_short_name_from_a_secret_is_scrubbed() {
        let mut secrets = Secrets::default();
        secrets.identity.note_patch(&"metadata.name".parse().unwrap());
        secrets.note_target(&ResourceId::of_object(Some("shop"), "db"));
        assert_eq!(secrets.scrub(r#"get Object shop/db: "db" is taken"#), "get [redacted]: [redacted] is taken");
    }
}
