//! Parts that several resources share.

use std::borrow::Cow;
use std::fmt;

use hawser_engine::Address;
use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};
use k8s_openapi::api::core::v1::Secret;
use kube::Resource;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub const CLUSTER_NAME: &str = "^[a-zA-Z0-9][a-zA-Z0-9-]*$";
const TAG_TEXT: &str = "^[a-zA-Z0-9][a-zA-Z0-9 @_.+`;`-]*$";

pub const ONE_PROJECT: &str = "set exactly one of projectRef and externalProjectRef";
pub const OWN_CREDENTIALS: &str = "externalProjectRef needs a connectionSecret";

/// The CEL rules of a spec that belongs to a project.
pub fn project_rules() -> Value {
    project_rules_and([])
}

/// The same, followed by the spec's own.
pub fn project_rules_and(own: impl IntoIterator<Item = Value>) -> Value {
    let shared = [
        rule("has(self.projectRef) != has(self.externalProjectRef)", ONE_PROJECT),
        rule("!has(self.externalProjectRef) || has(self.connectionSecret)", OWN_CREDENTIALS),
    ];
    shared.into_iter().chain(own).collect()
}

pub fn rule(condition: &str, message: &str) -> Value {
    json!({"rule": condition, "message": message})
}

/// The CEL rule that an optional field is never set, changed or dropped after the object is made.
pub fn unchanging(field: &str) -> Value {
    let (new, old) = (format!("self.{field}"), format!("oldSelf.{field}"));
    rule(&format!("has({new}) ? has({old}) && {new} == {old} : !has({old})"), &format!("{field} cannot be changed"))
}

documents! {
    /// Another object, in any namespace.
    pub struct Reference {
        /// The object's name.
        pub name: String,
        /// The object's namespace. Defaults to that of the object that refers to it.
        pub namespace: Option<String>,
    }

    /// A Secret in the same namespace.
    pub struct LocalReference {
        /// The Secret's name.
        pub name: String,
    }

    /// A project that has no AtlasProject.
    pub struct ExternalProject {
        /// The project's id in Atlas.
        pub id: String,
    }

    /// A key and value for sorting and billing.
    #[derive(Eq, PartialOrd, Ord)]
    pub struct Tag {
        /// Unique among the tags.
        #[schemars(length(min = 1, max = 255), pattern(TAG_TEXT))]
        pub key: String,
        /// The tag's text.
        #[schemars(length(min = 1, max = 255), pattern(TAG_TEXT))]
        pub value: String,
    }

    /// A key and value that Atlas stores and does not show in its console.
    #[derive(Eq, PartialOrd, Ord)]
    pub struct Label {
        /// The label's name.
        #[schemars(length(max = 255))]
        pub key: String,
        /// The label's text.
        pub value: String,
    }

    pub struct SecretName {
        pub namespace: String,
        pub name: String,
    }
}

impl Tag {
    /// Whether both texts match [`TAG_TEXT`]. Atlas takes more characters than that.
    pub fn fits_schema(&self) -> bool {
        [&self.key, &self.value].iter().all(|text| {
            text.starts_with(|first: char| first.is_ascii_alphanumeric())
                && text.chars().all(|it| it.is_ascii_alphanumeric() || " @_.+`;-".contains(it))
        })
    }
}

impl Reference {
    /// `None` for the blank reference that Go programs write in place of none.
    pub fn address<T: Resource<DynamicType = ()>>(&self, default_namespace: &str) -> Option<Address> {
        let namespace = self.namespace.as_deref().unwrap_or(default_namespace);
        (!self.name.is_empty()).then(|| Address::namespaced::<T>(namespace, &self.name))
    }
}

impl LocalReference {
    pub fn secret(&self, namespace: &str) -> Option<SecretName> {
        (!self.name.is_empty()).then(|| SecretName { namespace: namespace.to_owned(), name: self.name.clone() })
    }
}

impl SecretName {
    pub fn address(&self) -> Address {
        Address::namespaced::<Secret>(&self.namespace, &self.name)
    }
}

impl fmt::Display for SecretName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.address().fmt(f)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Cloud {
    #[default]
    Aws,
    Gcp,
    Azure,
}

impl Cloud {
    pub const ALL: [Self; 3] = [Self::Aws, Self::Gcp, Self::Azure];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|cloud| cloud.as_str() == name)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Aws => "AWS",
            Self::Gcp => "GCP",
            Self::Azure => "AZURE",
        }
    }
}

/// An object that is stored whole and not acted on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Opaque(Map<String, Value>);

impl JsonSchema for Opaque {
    fn schema_name() -> Cow<'static, str> {
        "Opaque".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        hawser_engine::crd::opaque_object(generator)
    }
}

/// The `deleteAfterDate` that makes something permanent. An empty string will not do: templates yield it by accident.
pub const NEVER: &str = "never";

/// An ISO 8601 date or time, in UTC unless it has an offset, to the second as Atlas keeps it.
pub fn instant(text: &str) -> Result<Timestamp, String> {
    let in_utc = |_| text.parse::<civil::DateTime>().and_then(|time| TimeZone::UTC.to_timestamp(time));
    (text.parse::<Timestamp>().or_else(in_utc).and_then(|time| Timestamp::from_second(time.as_second())))
        .map_err(|_| format!("{text:?} is not a date like 2030-01-31T12:00:00Z"))
}

/// For lists that Atlas treats as sets.
pub fn sorted<T: Ord + Clone>(items: &[T]) -> Vec<T> {
    items.iter().collect::<std::collections::BTreeSet<_>>().into_iter().cloned().collect()
}
