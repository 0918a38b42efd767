//! The manifests of one project, as they are collected.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::Secret;
use kube::Resource;
use kube::core::object::HasSpec;
use serde::Serialize;
use serde_json::{Value, json};

use crate::api::{ProjectSpec, Reference, Tag};
use crate::client::projects::Group;
use crate::client::{self, BLANK};
use crate::lifecycle::markers::CREDENTIALS_LABEL;
use crate::naming::listed;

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
    /// The parts that could not be read, each with the reason.
    pub unread: Vec<String>,
    /// What else a person should know before applying the manifests, in one sentence each.
    pub notes: Vec<String>,
    /// What the name of each Secret ends with.
    pub secret_suffix: &'static str,
    /// The kinds and names that are taken.
    names: BTreeSet<(String, String)>,
}

impl Import {
    pub fn of(group: &Group) -> Self {
        let mut project_name = object_name(&group.name);
        // A name in another script leaves nothing that an object's name may have.
        if project_name.is_empty() {
            project_name = object_name(&format!("project-{}", group.id));
        }
        Self {
            project: ProjectSpec { name: group.name.clone(), ..Default::default() },
            project_name,
            ..Self::default()
        }
    }

    /// What an object in the project has as its `projectRef`.
    pub fn project_ref(&self) -> Option<Reference> {
        Some(Reference { name: self.project_name.clone(), namespace: None })
    }

    /// Adds an object, and returns its name. `what` may be any text that tells it from the others of its kind.
    pub fn add<K: Resource<DynamicType = ()> + HasSpec<Spec: Serialize>>(
        &mut self,
        what: &str,
        spec: &K::Spec,
    ) -> String {
        let name = self.free_name::<K>(what, "");
        let metadata = json!({"name": name});
        self.objects
            .push(json!({"apiVersion": K::api_version(&()), "kind": K::kind(&()), "metadata": metadata, "spec": spec}));
        name
    }

    /// Adds a Secret, and returns its name. A value that Atlas cannot reveal is `None`, and becomes a blank.
    pub fn add_secret(&mut self, what: &str, values: &[(&str, Option<&str>)]) -> String {
        let name = self.free_name::<Secret>(what, self.secret_suffix);
        let values: BTreeMap<_, _> = values.iter().map(|(key, value)| (key, value.unwrap_or(BLANK))).collect();
        let metadata = json!({"name": name, "labels": {CREDENTIALS_LABEL.0: CREDENTIALS_LABEL.1}});
        self.objects.push(json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": values}));
        name
    }

    pub fn cannot_express(&mut self, sentence: impl Into<String>) {
        self.unexpressed.push(sentence.into());
    }

    /// What a read gave. If it failed, `what` is named as unread.
    pub fn if_read<T>(&mut self, what: &str, read: client::Result<T>) -> Option<T> {
        read.map_err(|error| self.unread.push(format!("{what}: {error}"))).ok()
    }

    /// The tags for a spec. A spec's list replaces Atlas's, so it has all of them or none.
    pub fn tags(&mut self, owner: &str, tags: &[Tag]) -> Option<Vec<Tag>> {
        let unfit: Vec<_> = tags.iter().filter(|tag| !tag.fits_schema()).map(|tag| tag.key.clone()).collect();
        if !unfit.is_empty() {
            self.cannot_express(format!(
                "the tags of {owner}, since the CRD does not admit some of the characters in {}",
                listed(&unfit)
            ));
        }
        (unfit.is_empty() && !tags.is_empty()).then(|| tags.to_vec())
    }

    /// Keeps a name from the objects that are added. Returns whether it was free.
    pub fn reserve<K: Resource<DynamicType = ()>>(&mut self, name: &str) -> bool {
        self.names.insert((K::kind(&()).into_owned(), name.to_owned()))
    }

    /// Takes `base` as a name, with the first number after it that makes it a free one.
    pub fn take_name<K: Resource<DynamicType = ()>>(&mut self, base: &str) -> String {
        let mut name = base.to_owned();
        for number in 2.. {
            if self.reserve::<K>(&name) {
                break;
            }
            name = format!("{base}-{number}");
        }
        name
    }

    fn free_name<K: Resource<DynamicType = ()>>(&mut self, what: &str, suffix: &str) -> String {
        self.take_name::<K>(&(object_name(&format!("{}-{what}", self.project_name)) + suffix))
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
