//! Reads and writes one key of a ConfigMap or Secret.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use hawser_engine::{ClusterError, Problem, Reader, Writer};
use kube::api::{ObjectMeta, Patch};
use serde::Deserialize;
use serde_json::json;

use crate::api::{FieldExport, TargetKind};
use crate::grants::Clearance;
use crate::query::Payload;
use crate::report::Reason;

const FIELD_MANAGER: &str = "hawser";
const TOKEN_TYPE: &str = "kubernetes.io/service-account-token";
/// Blanking a shorter value wherever it occurs would spell it out in the server's own words.
const SHORTEST_REDACTED: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub uid: String,
    pub is_account_token: bool,
    /// The key's text, as [`encode`] gives it.
    pub entry: Option<Entry>,
    /// Whether the key shows that somebody other than hawser wrote or removed it last.
    pub touched_by_others: bool,
}

/// The text under a key of `data`. Debug output omits it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Entry(String);

impl std::fmt::Debug for Entry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Entry(..)")
    }
}

/// `None` for bytes that are not text, which only a Secret can hold.
pub fn encode(value: &Payload, kind: TargetKind) -> Option<Entry> {
    match kind {
        TargetKind::ConfigMap => str::from_utf8(value.bytes()).ok().map(|text| Entry(text.to_owned())),
        TargetKind::Secret => Some(Entry(BASE64_STANDARD.encode(value.bytes()))),
    }
}

/// What ConfigMaps and Secrets have in common.
#[derive(Deserialize)]
struct Stored {
    metadata: ObjectMeta,
    #[serde(rename = "type")]
    type_: Option<String>,
    /// An empty value of a Secret may arrive as null.
    #[serde(default)]
    data: BTreeMap<String, Option<String>>,
}

impl Stored {
    fn at(mut self, key: &str) -> Target {
        Target {
            touched_by_others: !self.data.contains_key(key) || has_other_writer(&self.metadata, key),
            uid: self.metadata.uid.unwrap_or_default(),
            is_account_token: self.type_.as_deref() == Some(TOKEN_TYPE),
            entry: self.data.remove(key).map(|text| Entry(text.unwrap_or_default())),
        }
    }
}

pub async fn read(
    export: &FieldExport,
    clearance: &Clearance,
    reader: &Reader,
) -> Result<Option<Target>, Problem<Reason>> {
    let unreadable = |error| Problem::retry(Reason::TargetUnreadable, unavailable(export, error));
    let stored = reader.get::<Stored>(clearance.target()).await.map_err(unreadable)?.into_option();
    Ok(stored.map(|stored| stored.at(&export.key())))
}

pub fn unavailable(export: &FieldExport, why: impl std::fmt::Display) -> String {
    let kind = export.target().type_.kind.to_lowercase();
    format!("unable to get existing {kind} {}/{}: {why}", export.target_namespace(), export.spec.to.name)
}

/// The server tracks no writers on a resource that was applied empty.
fn has_other_writer(metadata: &ObjectMeta, key: &str) -> bool {
    let others = metadata.managed_fields.iter().flatten().filter(|it| it.manager.as_deref() != Some(FIELD_MANAGER));
    others.filter_map(|it| it.fields_v1.as_ref()).any(|fields| fields.0["f:data"][format!("f:{key}")].is_object())
}

/// The only write that an export makes to anything but itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    pub clearance: Clearance,
    /// The target that was inspected. A successor of the same name may be of a type that must not be written.
    pub uid: String,
    pub key: String,
    pub value: Payload,
    pub entry: Entry,
}

impl Write {
    pub async fn send(&self, writer: &Writer) -> Result<Target, Problem<Reason>> {
        let target = self.clearance.target();
        let patch = Patch::Merge(json!({ "metadata": { "uid": self.uid }, "data": { &self.key: self.entry.0 } }));
        let refused = |error: ClusterError| {
            let why = redact(&error.to_string(), &self.value);
            Problem::retry(Reason::WriteFailed, format!("unable to write to {target}: {why}"))
        };
        Ok(writer.patch::<Stored>(target, &patch).await.map_err(refused)?.at(&self.key))
    }
}

/// An admission policy or webhook may quote what it refuses.
fn redact(message: &str, value: &Payload) -> String {
    if value.bytes().len() < SHORTEST_REDACTED {
        return message.to_owned();
    }
    let text = String::from_utf8_lossy(value.bytes());
    let quoted = json!(text).to_string();
    let forms = [&BASE64_STANDARD.encode(value.bytes()), &quoted, &*text];
    forms.into_iter().fold(message.to_owned(), |message, form| message.replace(form, "***"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_loses_the_value_in_each_form() {
        let message = "bad a\"b\nc, \"a\\\"b\\nc\" or YSJiCmM=";
        assert_eq!(redact(message, &Payload::of("a\"b\nc")), "bad ***, *** or ***");
        assert_eq!(redact("over 1048576 bytes", &Payload::of("1")), "over 1048576 bytes");
    }

    #[test]
    fn a_key_is_touched_when_it_is_gone_or_has_another_writer() {
        let touched = |key, manager: Option<&str>| {
            let writers = manager.map(|manager| json!([{"manager": manager, "fieldsV1": {"f:data": {"f:a": {}}}}]));
            let stored = json!({"metadata": {"managedFields": writers}, "data": {"a": "1", "b": "2"}});
            Stored::deserialize(stored).unwrap().at(key).touched_by_others
        };
        assert!(touched("a", Some("kubectl")) && touched("gone", None));
        assert!(!touched("a", Some("hawser")) && !touched("a", None) && !touched("b", Some("kubectl")));
    }

    #[test]
    fn debug_output_holds_no_value() {
        let value = Payload::of("hunter2");
        assert_eq!(format!("{value:?} {:?}", encode(&value, TargetKind::ConfigMap)), "Payload(..) Some(Entry(..))");
    }
}
