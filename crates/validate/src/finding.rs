//! A defect at a place in a file.

use std::fmt;

use hawser_manifests::{Fault, Location, Manifest};
use serde::Serialize;

use crate::defect::{Aspect, Defect};

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub origin: Origin,
    #[serde(flatten)]
    pub location: Location,
    /// Absent for a fault in the text, as is `path`.
    pub object: Option<ObjectName>,
    /// Like `spec.rules[0].port`.
    pub path: Option<String>,
    pub message: String,
    pub hint: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    /// Leaves the manifest valid, unless the check is strict.
    Warning,
}

/// Who would have complained.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// The reader of YAML and JSON.
    Syntax,
    /// The API server.
    Schema,
    /// hawser, after the API server had stored the object.
    Controller,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ObjectName {
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
}

impl Finding {
    pub(crate) fn new(manifest: &Manifest, severity: Severity, origin: Origin, defect: Defect) -> Self {
        let Defect { path, aspect, message, hint, .. } = defect;
        let location = if aspect == Aspect::Key { manifest.locate_key(&path) } else { manifest.locate(&path) };
        let object = Some(ObjectName {
            api_version: manifest.api_version().to_owned(),
            kind: manifest.kind().to_owned(),
            namespace: manifest.namespace().map(str::to_owned),
            name: manifest.name().to_owned(),
        });
        let path = Some(path.to_string()).filter(|path| !path.is_empty());
        Self { severity, origin, location, object, path, message, hint }
    }

    pub(crate) fn headline(&self) -> String {
        self.path.as_ref().map_or_else(|| self.message.clone(), |path| format!("{path}: {}", self.message))
    }
}

impl From<Fault> for Finding {
    fn from(Fault { location, problem: message }: Fault) -> Self {
        let origin = Origin::Syntax;
        Self { severity: Severity::Error, origin, location, object: None, path: None, message, hint: None }
    }
}

/// One line.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.location, self.headline())?;
        self.hint.iter().try_for_each(|hint| write!(f, "; {hint}"))
    }
}

impl fmt::Display for ObjectName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.namespace, self.name.as_str()) {
            (_, "") => f.write_str(&self.kind),
            (Some(namespace), name) => write!(f, "{} {namespace}/{name}", self.kind),
            (None, name) => write!(f, "{} {name}", self.kind),
        }
    }
}

/// The same word as in JSON.
impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
