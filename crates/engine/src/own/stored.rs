//! An object held as the JSON it arrived in, which is compressed between passes.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use kube::api::ObjectMeta;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::compression::{Compressed, Compressor};
use crate::bounds::Extent;
use crate::cluster::subscription::digest;
use crate::cluster::{WithMetadata, WithStatus, decode};
use crate::model::change::child;
use crate::{Address, ClusterError, Served, TypeRef};

/// The spec, the status and `managedFields` may each be at the limit.
const PARTS: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectKey {
    pub namespace: Option<Arc<str>>,
    pub name: Arc<str>,
}

impl fmt::Display for ObjectKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{namespace}/{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Stored {
    pub key: ObjectKey,
    pub uid: Box<str>,
    pub created: Box<str>,
    /// Versions of one custom resource are whole numbers that only grow.
    pub version: u64,
    pub generation: i64,
    pub deleting: bool,
    /// Covers all that should start a pass: the spec, labels, annotations, finalizers and deletion.
    pub fingerprint: u64,
    /// About how much memory the object takes once it is decoded.
    pub decoded_bytes: u32,
    /// Names the bound that the object is past. Its deepest parts may be left out, so it is good for a deletion only.
    past_bound: Option<Box<str>>,
    /// False if even its upper levels hold too much.
    is_decodable: bool,
    json: Json,
    /// Where in `json` the value of `metadata.managedFields` is.
    managed_fields: Option<Range<usize>>,
}

#[derive(Clone, Debug)]
enum Json {
    Plain(Box<str>),
    Compressed(Compressed),
}

/// A typed object, and the paths in its spec that the type has no place for.
pub struct Decoded<T> {
    pub object: T,
    pub unknown_fields: Vec<String>,
}

#[derive(Deserialize)]
struct RawObject<'a> {
    #[serde(borrow)]
    metadata: RawMetadata<'a>,
    spec: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RawMetadata<'a> {
    namespace: Option<Arc<str>>,
    name: Arc<str>,
    uid: Box<str>,
    creation_timestamp: Box<str>,
    resource_version: String,
    generation: i64,
    #[serde(borrow)]
    deletion_timestamp: Option<&'a RawValue>,
    labels: Option<&'a RawValue>,
    annotations: Option<&'a RawValue>,
    finalizers: Option<&'a RawValue>,
    managed_fields: Option<&'a RawValue>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct StatusSummary {
    conditions: Value,
    observed_generation: Value,
}

impl Stored {
    pub fn parse(json: Box<str>) -> Result<Self, ClusterError> {
        let extent = Extent::of(json.as_bytes());
        let mut stored = Self::parse_measured(json, extent)?;
        if let Err(bound) = extent.check_counts(PARTS) {
            stored.past_bound.get_or_insert_with(|| format!("status: it {bound}").into());
        }
        let Some(clipped) = extent.clip(&stored.json(), PARTS) else { return Ok(stored) };
        let extent = Extent::of(clipped.as_bytes());
        let Self { fingerprint, past_bound, .. } = stored;
        Ok(Self { fingerprint, past_bound, ..Self::parse_measured(clipped.into(), extent)? })
    }

    fn parse_measured(json: Box<str>, extent: Extent) -> Result<Self, ClusterError> {
        let undecodable =
            |_| ClusterError::Undecodable { resource: "an object".to_owned(), path: "metadata".to_owned() };
        let RawObject { metadata: head, spec } = serde_json::from_str(&json).map_err(undecodable)?;
        let watched = [spec, head.labels, head.annotations, head.finalizers, head.deletion_timestamp];
        let span = |part: &RawValue| {
            let start = part.get().as_ptr().addr() - json.as_ptr().addr();
            start..start + part.get().len()
        };
        // The spec is measured only if the whole object is past a bound.
        let suspect_spec = if extent.check().is_err() { spec } else { None };
        let passed_by_spec = suspect_spec.and_then(|spec| Extent::of(spec.get().as_bytes()).check().err());
        Ok(Self {
            past_bound: passed_by_spec.map(|bound| format!("spec: it {bound}").into()),
            is_decodable: extent.check_counts(PARTS).is_ok(),
            decoded_bytes: extent.decoded_bytes().try_into().unwrap_or(u32::MAX),
            managed_fields: head.managed_fields.map(span),
            fingerprint: digest((&head.uid, head.generation, watched.map(|part| part.map(RawValue::get)))),
            key: ObjectKey { namespace: head.namespace, name: head.name },
            uid: head.uid,
            created: head.creation_timestamp,
            version: head.resource_version.parse().unwrap_or_default(),
            generation: head.generation,
            deleting: head.deletion_timestamp.is_some(),
            json: Json::Plain(json),
        })
    }

    fn json(&self) -> Cow<'_, str> {
        match &self.json {
            Json::Plain(text) => Cow::Borrowed(text),
            Json::Compressed(compressed) => Cow::Owned(compressed.text()),
        }
    }

    /// The same object in less memory, to be held between passes. It is slower to read.
    pub fn compressed(mut self: Arc<Self>, compressor: &mut Compressor) -> Arc<Self> {
        if let Json::Plain(text) = &self.json {
            let compressed = Json::Compressed(compressor.compress(text));
            Arc::make_mut(&mut self).json = compressed;
        }
        self
    }

    /// A copy that is quick to read again and again.
    pub fn expanded(&self) -> Self {
        Self { json: Json::Plain(self.json().into()), ..self.clone() }
    }

    /// Fails, with the name of the bound, for an object that may only be deleted.
    pub fn check_bounds(&self) -> Result<(), String> {
        self.past_bound.as_ref().map_or(Ok(()), |problem| Err(problem.to_string()))
    }

    /// A copy with a change that is made in memory only.
    pub fn edited(&self, edit: impl FnOnce(&mut Value)) -> Result<Self, ClusterError> {
        let mut object = decode(&self.json(), &self.key)?;
        edit(&mut object);
        Self::parse(object.to_string().into())
    }

    /// Replaces `managedFields` with null. They are bulky, and slow to decode.
    pub fn without_managed_fields(mut self: Arc<Self>) -> Arc<Self> {
        if let Some(Range { start, end }) = self.managed_fields {
            let json = self.json();
            let slim = [&json[..start], "null", &json[end..]].concat();
            let stored = Arc::make_mut(&mut self);
            stored.json = Json::Plain(slim.into());
            stored.managed_fields = None;
        }
        self
    }

    pub fn address(&self, served: &Served) -> Address {
        let type_ = TypeRef::exact(&served.resource.api_version, &served.resource.kind);
        type_.named(self.key.namespace.as_deref(), &self.key.name)
    }

    pub fn metadata(&self) -> Result<ObjectMeta, ClusterError> {
        Ok(decode::<WithMetadata<ObjectMeta>>(&self.json(), &self.key)?.metadata)
    }

    pub fn status(&self) -> Result<Value, ClusterError> {
        Ok(decode::<WithStatus<Value>>(&self.json(), &self.key)?.status.unwrap_or_default())
    }

    /// The part of the status that the engine writes. The rest can hold a copy of a whole resource.
    pub fn status_summary(&self) -> Result<Value, ClusterError> {
        let summary = decode::<WithStatus<StatusSummary>>(&self.json(), &self.key)?.status;
        Ok(json!(summary))
    }

    /// The object without its status, and with only the metadata that identifies it or tells of its deletion.
    pub fn trimmed(&self) -> String {
        let decoded = self.past_bound.is_none().then(|| serde_json::from_str::<Value>(&self.json()).ok()).flatten();
        // Readers cannot decode this, so they do not act on what is left of a spec that is past a bound.
        let Some(mut object) = decoded else { return "null".to_owned() };
        json_patch::merge(&mut object, &json!({"status": null}));
        if let Some(metadata) = object["metadata"].as_object_mut() {
            metadata.retain(|field, _| ["name", "namespace", "uid", "deletionTimestamp"].contains(&field.as_str()));
        }
        object.to_string()
    }

    /// As [`decode`](Self::decode), but quicker, because it does not look for unknown fields.
    pub fn object<T: DeserializeOwned>(&self) -> Result<T, String> {
        let quickly = self.is_decodable.then(|| serde_json::from_str(&self.json()).ok()).flatten();
        quickly.map_or_else(|| self.decode().map(|decoded| decoded.object), Ok)
    }

    /// The error names the field.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<Decoded<T>, String> {
        if !self.is_decodable {
            self.check_bounds()?;
        }
        let mut ignored = Vec::new();
        let mut note = |path: serde_ignored::Path<'_>| ignored.push(locate(&path));
        let text = self.json();
        let mut json = serde_json::Deserializer::from_str(&text);
        let object = serde_path_to_error::deserialize(serde_ignored::Deserializer::new(&mut json, &mut note))
            .map_err(|error| format!("{}: {}", error.path(), without_position(error.inner())))?;
        ignored.retain(|(path, _)| path.starts_with("spec.") || path.starts_with("spec["));
        if !ignored.is_empty() {
            let whole: Value = serde_json::from_str(&text).unwrap_or_default();
            ignored.retain(|(_, pointer)| !whole.pointer(pointer).is_some_and(is_blank));
        }
        Ok(Decoded { object, unknown_fields: ignored.into_iter().map(|(path, _)| path).collect() })
    }
}

/// A path for people, and the same as a JSON pointer.
fn locate(path: &serde_ignored::Path<'_>) -> (String, String) {
    use serde_ignored::Path;
    match path {
        Path::Root => Default::default(),
        Path::Seq { parent, index } => {
            let (path, pointer) = locate(parent);
            (format!("{path}[{index}]"), format!("{pointer}/{index}"))
        }
        Path::Map { parent, key } => {
            let (path, pointer) = locate(parent);
            (child(&path, key), format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")))
        }
        Path::Some { parent } | Path::NewtypeStruct { parent } | Path::NewtypeVariant { parent } => locate(parent),
    }
}

/// Whether a value is empty all through. Go programs write such values back for fields that nobody set.
fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.values().all(is_blank),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// The error without its line and column, which mean nothing to a user and move with every status write.
fn without_position(error: &serde_json::Error) -> String {
    let position = format!(" at line {} column {}", error.line(), error.column());
    error.to_string().trim_end_matches(&position).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Deserialize)]
    struct Widget {
        spec: WidgetSpec,
    }

    #[derive(Debug, Deserialize)]
    struct WidgetSpec {
        ports: Vec<u16>,
    }

    fn stored(changes: Value) -> Stored {
        let mut object = json!({"metadata": {"name": "a", "resourceVersion": "1"}, "spec": {"ports": [1]}});
        json_patch::merge(&mut object, &changes);
        Stored::parse(object.to_string().into()).unwrap()
    }

    #[test]
    fn edits_change_the_fingerprint_and_status_does_not() {
        let plain = stored(json!({})).fingerprint;
        assert_eq!(stored(json!({"status": {"id": 1}, "metadata": {"resourceVersion": "2"}})).fingerprint, plain);
        for edit in [
            json!({"spec": {"ports": [2]}}),
            json!({"metadata": {"labels": {"a": "b"}}}),
            json!({"metadata": {"annotations": {"a": "b"}}}),
            json!({"metadata": {"finalizers": ["a"]}}),
            json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}}),
            json!({"metadata": {"uid": "another"}}),
        ] {
            assert_ne!(stored(edit.clone()).fingerprint, plain, "{edit}");
        }
    }

    #[test]
    fn dropping_managed_fields_leaves_all_else() {
        let owners = json!({"managedFields": [{"manager": "é", "fieldsV1": {"f:spec": {}}}], "name": "ü"});
        let nested = json!({"target": {"metadata": owners}});
        let slim = Arc::new(stored(json!({"metadata": owners, "status": nested}))).without_managed_fields();
        let metadata = slim.metadata().unwrap();
        assert_eq!((metadata.managed_fields, metadata.name.as_deref()), (None, Some("ü")));
        assert_eq!(slim.clone().without_managed_fields().status().unwrap(), nested);
    }

    #[test]
    fn a_trimmed_object_keeps_its_identity_and_spec() {
        let metadata = json!({"uid": "u", "labels": {"a": "b"}, "ownerReferences": [{"name": "c"}]});
        let trimmed = stored(json!({"metadata": metadata, "status": {"id": 1}})).trimmed();
        assert_eq!(trimmed, r#"{"metadata":{"name":"a","uid":"u"},"spec":{"ports":[1]}}"#);
    }

    fn parsed(spec: &str, status: &str) -> Stored {
        Stored::parse(
            format!(r#"{{"metadata":{{"name":"a"}},"spec":{{"ports":[1],"x":{spec}}},"status":{status}}}"#).into(),
        )
        .unwrap()
    }

    #[test]
    fn an_object_past_a_bound_names_it_and_can_still_be_decoded() {
        let deep = format!("{}1{}", "[".repeat(200), "]".repeat(200));
        let many = format!("[[[{}[]]]]", "[1],".repeat(PARTS * crate::bounds::MAPS_AND_LISTS));
        for (spec, bound) in [(&deep, "100 levels"), (&many, "50000 maps and lists")] {
            let stored = parsed(spec, "{}");
            assert!(stored.check_bounds().unwrap_err().ends_with(bound));
            assert_eq!(stored.decode::<Widget>().unwrap().object.spec.ports, [1]);
        }
        assert_ne!(parsed(&deep, "{}").fingerprint, parsed(&deep.replace('1', "2"), "{}").fingerprint);
    }

    #[test]
    fn a_status_that_is_too_deep_to_decode_does_not_stop_its_object() {
        let stored = parsed("1", &format!("{}1{}", "[".repeat(200), "]".repeat(200)));
        assert_eq!((stored.check_bounds(), stored.status().is_ok()), (Ok(()), true));
    }

    #[test]
    fn a_decoding_error_names_the_field() {
        let problem = stored(json!({"spec": {"ports": [1, 70000]}})).decode::<Widget>().err().unwrap();
        assert_eq!(problem, "spec.ports[1]: invalid value: integer `70000`, expected u16");
    }

    #[test]
    fn unknown_spec_fields_are_listed_unless_blank() {
        let decoded = stored(json!({"spec": {"a.io/new": false, "blank": {"name": ""}}})).decode::<Widget>().unwrap();
        assert_eq!(decoded.object.spec.ports, [1]);
        assert_eq!(decoded.unknown_fields, ["spec[a.io/new]"]);
    }
}
