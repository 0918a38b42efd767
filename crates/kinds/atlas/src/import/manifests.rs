//! The manifests of one project, as they are collected.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::Secret;
use kube::Resource;
use kube::core::object::HasSpec;
use serde::Serialize;
use serde_json::{Value, json};

use crate::api::{ProjectSpec, Reference};
use crate::client::BLANK;
use crate::lifecycle::markers::CREDENTIALS_LABEL;

#[derive(Default)]
pub struct Import {
    /// The AtlasProject, to which each area adds its fields.
    pub project: ProjectSpec,
    /// That object's name.
    pub project_name: String,
    /// The other objects, in the order in which they were added.
    pub objects: Vec<Value>,
    /// What Atlas has and no manifest can say, in one sentence each.
    pub unexpressed: Vec<String>,
    /// The kinds and names that are taken.
    names: BTreeSet<(String, String)>,
}

impl Import {
    /// What an object in the project has as its `projectRef`.
    pub fn project_ref(&self) -> Option<Reference> {
        Some(Reference { name: self.project_name.clone(), namespace: None })
    }

    /// Adds an object, and returns its name. `what` tells it from the project's others of its kind, and may be any text.
    pub fn add<K: Resource<DynamicType = ()> + HasSpec<Spec: Serialize>>(
        &mut self,
        what: &str,
        spec: &K::Spec,
    ) -> String {
        let name = self.free_name::<K>(what);
        let metadata = json!({"name": name});
        self.objects
            .push(json!({"apiVersion": K::api_version(&()), "kind": K::kind(&()), "metadata": metadata, "spec": spec}));
        name
    }

    /// Adds a Secret, and returns its name. A value that Atlas cannot reveal is `None`, and becomes a blank.
    pub fn add_secret(&mut self, what: &str, values: &[(&str, Option<&str>)]) -> String {
        let name = self.free_name::<Secret>(what);
        let values: BTreeMap<_, _> = values.iter().map(|(key, value)| (key, value.unwrap_or(BLANK))).collect();
        let metadata = json!({"name": name, "labels": {CREDENTIALS_LABEL.0: CREDENTIALS_LABEL.1}});
        self.objects.push(json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": values}));
        name
    }

    pub fn cannot_express(&mut self, sentence: impl Into<String>) {
        self.unexpressed.push(sentence.into());
    }

    fn free_name<K: Resource<DynamicType = ()>>(&mut self, what: &str) -> String {
        let base = object_name(&format!("{}-{what}", self.project_name));
        let mut name = base.clone();
        for number in 2.. {
            if self.names.insert((K::kind(&()).into_owned(), name.clone())) {
                break;
            }
            name = format!("{base}-{number}");
        }
        name
    }
}

/// Any text as the name of an object, with room for a number after it.
pub fn object_name(text: &str) -> String {
    const LONGEST: usize = 200;
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    name.truncate(LONGEST);
    name.trim_end_matches('-').to_owned()
}
