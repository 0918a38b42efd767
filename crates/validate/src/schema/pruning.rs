//! Finds and removes the fields that a schema does not know.

use std::sync::LazyLock;

use hawser_manifests::FieldPath;
use serde_json::{Map, Value};

use super::metadata;
use super::structure::{Structure, field, is_embedded, item, properties, property};
use crate::defect::{Aspect, Defect, type_of};
use crate::suggest::{did_you_mean, nearest};

const TYPE_FIELDS: [&str; 2] = ["apiVersion", "kind"];

static NO_FIELDS: LazyLock<Structure> = LazyLock::new(Structure::default);

pub fn prune_resource(structure: &Structure, object: &mut Value, defects: &mut Vec<Defect>) {
    let place = Place { structure, parent: None, path: FieldPath::default(), keeps_unknown: false, is_resource: true };
    place.prune(object, defects);
}

struct Place<'a> {
    structure: &'a Structure,
    parent: Option<&'a Structure>,
    path: FieldPath,
    /// Passed from a list that keeps unknown fields to its items.
    keeps_unknown: bool,
    is_resource: bool,
}

impl<'a> Place<'a> {
    fn below(&self, structure: &'a Structure, path: FieldPath) -> Self {
        let is_resource = is_embedded(structure);
        Self { structure, parent: Some(self.structure), path, keeps_unknown: false, is_resource }
    }

    fn keeps_unknown(&self) -> bool {
        self.keeps_unknown || self.structure.x_kubernetes_preserve_unknown_fields == Some(true)
    }

    fn prune(&self, value: &mut Value, defects: &mut Vec<Defect>) {
        match value {
            Value::Object(fields) => self.prune_fields(fields, defects),
            Value::Array(items) => {
                for (index, value) in items.iter_mut().enumerate() {
                    let place = self.below(item(self.structure).unwrap_or(&NO_FIELDS), self.path.index(index));
                    Self { parent: self.parent, keeps_unknown: self.keeps_unknown(), ..place }.prune(value, defects);
                }
            }
            _ => {}
        }
    }

    fn prune_fields(&self, fields: &mut Map<String, Value>, defects: &mut Vec<Defect>) {
        fields.retain(|name, value| {
            let path = || self.path.key(name);
            match field(self.structure, name) {
                _ if self.is_resource && name == "metadata" => {
                    self.below(&metadata::STRUCTURE, path()).prune(value, defects);
                    metadata::TYPES.check(value, &path(), defects);
                }
                _ if self.is_resource && TYPE_FIELDS.contains(&name.as_str()) => {
                    let message = || format!("must be a string, not {}", type_of(value));
                    defects.extend((!value.is_string()).then(|| Defect::new(&path(), Aspect::Type, message())));
                }
                Some(inner) if value.is_object() || value.is_array() => self.below(inner, path()).prune(value, defects),
                Some(_) => {}
                None if self.keeps_unknown() || self.structure.additional_properties.is_some() => {}
                None => {
                    defects.push(Defect::new(&path(), Aspect::Key, "unknown field").hint(self.hint(name)));
                    return false;
                }
            }
            true
        });
    }

    /// What an unknown field was meant to be. One that is spelt right is most often indented wrong.
    fn hint(&self, name: &str) -> Option<String> {
        let holds = |structure: &Structure| property(item(structure).unwrap_or(structure), name).is_some();
        let own_fields = properties(self.structure).map(|(known, _)| known);
        if let Some(meant) = nearest(name, own_fields.chain(self.is_resource.then_some("metadata"))) {
            return Some(did_you_mean(meant));
        }
        if self.parent.is_some_and(holds) {
            return Some("it belongs one level further out".to_owned());
        }
        let (holder, _) = properties(self.structure).find(|(_, inner)| holds(inner))?;
        Some(format!("it belongs inside `{holder}`"))
    }
}
