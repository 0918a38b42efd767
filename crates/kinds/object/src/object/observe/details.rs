//! Collects the connection details from the target's cluster.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use hawser_engine::{Invalid, non_empty};
use k8s_openapi::ByteString;
use serde_json::Value;

use super::Observer;
use super::sources::{Tally, by_source};
use crate::api::ConnectionDetail;
use crate::connect::Connection;
use crate::field_path::FieldPath;
use crate::object::budget::Budget;
use crate::object::go_notation::go_notation;
use crate::object::resource_id::ResourceId;
use crate::object::view::{ObjectView, field_path};
use crate::problem::{Problem, Reason, Result};
use crate::size::Size;

pub type Details = BTreeMap<String, Content>;

/// The value of one key.
#[derive(Debug)]
pub struct Content {
    bytes: Vec<u8>,
    /// How provider-kubernetes writes it, unless it is text.
    go_notation: Option<String>,
}

impl Content {
    /// What provider-kubernetes wrote stays for as long as it is true, so that a takeover changes no Secret.
    pub fn replacing(&self, held: Option<&ByteString>) -> ByteString {
        let is_still_true = |held: &&ByteString| self.go_notation.as_ref().is_some_and(|it| it.as_bytes() == held.0);
        held.filter(is_still_true).cloned().unwrap_or_else(|| ByteString(self.bytes.clone()))
    }
}

pub struct Detail<'a> {
    source: ResourceId,
    path: FieldPath,
    key: &'a str,
    /// Fields of the source's metadata and the values they must have.
    expected: [(&'static str, Option<&'a str>); 2],
}

impl<'a> Detail<'a> {
    pub fn all(view: ObjectView<'a>) -> impl Iterator<Item = Result<Self, Invalid>> {
        let entries = view.spec.connection_details.iter().enumerate();
        entries.map(move |(index, entry)| Self::of(entry, &format!("spec.connectionDetails[{index}]"), view.tenant))
    }

    fn of(entry: &'a ConnectionDetail, at: &str, tenant: Option<&str>) -> Result<Self, Invalid> {
        let required =
            |field, name| non_empty(field).ok_or_else(|| Invalid::new(format!("{at}.{name}"), "is required"));
        Ok(Self {
            source: ResourceId {
                api_version: required(&entry.api_version, "apiVersion")?.to_owned(),
                kind: required(&entry.kind, "kind")?.to_owned(),
                namespace: non_empty(&entry.namespace).or(tenant).map(str::to_owned),
                name: required(&entry.name, "name")?.to_owned(),
            },
            path: field_path(non_empty(&entry.field_path), format!("{at}.fieldPath"))?,
            key: required(&entry.to_connection_secret_key, "toConnectionSecretKey")?,
            expected: [("uid", non_empty(&entry.uid)), ("resourceVersion", non_empty(&entry.resource_version))],
        })
    }

    fn extract(&self, source: &Value) -> Result<Content, String> {
        for (field, expected) in self.expected {
            if let Some(expected) = expected.filter(|expected| source["metadata"][field] != *expected) {
                return Err(format!("its {field} is not {expected}"));
            }
        }
        let plain = |bytes: Vec<u8>| Content { bytes, go_notation: None };
        match self.path.read(source).map_err(|error| error.to_string())? {
            Value::Null => Err(format!("{}: the value is null", self.path)),
            Value::String(text) if self.source.is_core("Secret") && self.path.starts_with("data") => {
                BASE64_STANDARD.decode(text).map(plain).map_err(|_| format!("{}: not base64", self.path))
            }
            Value::String(text) => Ok(plain(text.clone().into_bytes())),
            other => Ok(Content { bytes: other.to_string().into_bytes(), go_notation: Some(go_notation(other)) }),
        }
    }
}

impl Observer<'_> {
    pub(super) async fn details(self, connection: &Connection) -> Result<Details> {
        let all: Result<Vec<_>, Invalid> = Detail::all(self.view).collect();
        let all = all.map_err(|fault| Problem::stuck(Reason::Observe, fault))?;
        let numbered: Vec<_> = all.iter().enumerate().map(|(index, it)| (it.source.clone(), (index, it))).collect();
        // Each source is read once, so that its keys belong together.
        let mut tally = Tally::default();
        let mut budget = Budget::default();
        let mut by_index = BTreeMap::new();
        for (id, details) in by_source(numbered)? {
            let address = id.referent();
            let source = self.source(&address, connection, &mut tally).await?;
            for (index, detail) in details {
                let content = detail.extract(&source);
                let content = content.map_err(|problem| Problem::waiting(Reason::Observe, problem).within(&address))?;
                let spent = budget.spend(Size { bytes: content.bytes.len(), ..Size::default() });
                spent.map_err(|excess| Problem::stuck(Reason::Observe, format!("their total {excess}")))?;
                by_index.insert(index, (detail.key.to_owned(), content));
            }
        }
        // Of two entries with the same key, the later one counts.
        let mut details = Details::new();
        details.extend(by_index.into_values());
        Ok(details)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn extract(mut entry: Value) -> Result<String, String> {
        json_patch::merge(&mut entry, &json!({"apiVersion": "v1", "name": "n", "toConnectionSecretKey": "k"}));
        let source = json!({
            "metadata": {"uid": "u", "resourceVersion": "7", "name": "dGV4dA=="},
            "data": {"text": "dGV4dA==", "big": 9_007_199_254_740_993_i64, "on": true, "half": 0.5, "null": null},
            "list": [{"a": 1}],
        });
        let entry = serde_json::from_value(entry).unwrap();
        Detail::of(&entry, "", None).unwrap().extract(&source).map(|it| String::from_utf8(it.bytes).unwrap())
    }

    #[test]
    fn only_a_secrets_data_is_decoded_and_the_rest_is_text_or_json() {
        for (kind, path, expected) in [
            ("Secret", "data.text", "text"),
            ("Secret", "metadata.name", "dGV4dA=="),
            ("ConfigMap", "data.text", "dGV4dA=="),
            ("Pod", "data.big", "9007199254740993"),
            ("Pod", "data.on", "true"),
            ("Pod", "data.half", "0.5"),
            ("Pod", "list", r#"[{"a":1}]"#),
        ] {
            assert_eq!(extract(json!({"kind": kind, "fieldPath": path})).as_deref(), Ok(expected));
        }
        let null = extract(json!({"kind": "Pod", "fieldPath": "data.null"}));
        assert_eq!(null.unwrap_err(), "data.null: the value is null");
    }

    #[test]
    fn a_uid_or_version_that_is_given_must_match() {
        let with = |uid, version| {
            extract(json!({"kind": "Pod", "fieldPath": "data.on", "uid": uid, "resourceVersion": version}))
        };
        assert!(with("u", "7").is_ok() && with("", "").is_ok());
        assert_eq!(with("other", "7").unwrap_err(), "its uid is not other");
        assert_eq!(with("u", "6").unwrap_err(), "its resourceVersion is not 6");
    }
}
