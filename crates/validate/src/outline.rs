//! A manifest inside an Object, parts of which are not known until the Object's references are resolved.

use hawser_engine::Address;
use hawser_manifests::FieldPath;
use serde_json::Value;

use crate::Catalog;
use crate::defect::{Aspect, Defect};
use crate::paths::{are_nested, blank_out, value_at};

/// Takes an object with its defaults filled in, and gives `None` unless it is an Object.
pub type Outliner = fn(&Value) -> Option<Outline>;

/// What an Object holds and what it refers to.
pub struct Outline {
    pub manifest: Value,
    /// Where in the Object the manifest is written.
    pub manifest_at: FieldPath,
    /// The Object may not create its target, so the manifest need only hold the fields that it manages.
    pub partial: bool,
    pub patches: Vec<Patch>,
    pub references: Vec<Reference>,
}

#[derive(Clone)]
pub struct Patch {
    /// The field of the manifest that receives a value.
    pub target: FieldPath,
    /// Where in the Object that field is named.
    pub declared_at: FieldPath,
}

/// A reference to another resource.
pub struct Reference {
    pub to: Address,
    pub declared_at: FieldPath,
}

/// Where a manifest is nested in the one that was read. The default is for that one itself, which is known in full.
#[derive(Default)]
pub(crate) struct Nesting {
    at: FieldPath,
    partial: bool,
    /// A cluster-scoped Object has no namespace to give its manifest.
    pub needs_namespace: bool,
    /// `declared_at` starts at the outermost manifest.
    patches: Vec<Patch>,
}

impl Nesting {
    /// The nesting of the manifest that an Object with this nesting holds.
    pub fn inside(&self, outline: &Outline, namespaced: bool) -> Self {
        let mut patches = Vec::new();
        for patch in self.patches.iter().filter(|patch| are_nested(&patch.target, &outline.manifest_at)) {
            let below = patch.target.0.get(outline.manifest_at.0.len()..).unwrap_or_default();
            patches.push(Patch { target: FieldPath(below.to_vec()), ..patch.clone() });
        }
        for patch in &outline.patches {
            patches.push(Patch { declared_at: self.at.join(&patch.declared_at), ..patch.clone() });
        }
        // So that the items which they add to a list come in order.
        patches.sort_by(|one, other| one.target.cmp(&other.target));
        let (at, partial) = (self.at.join(&outline.manifest_at), self.partial || outline.partial);
        Self { at, partial, needs_namespace: !namespaced, patches }
    }

    pub fn is_outermost(&self) -> bool {
        self.at.0.is_empty()
    }

    /// Whether the manifest is written out in full, with nothing left to a patch or to the live target.
    pub fn is_all_known(&self) -> bool {
        !self.partial && self.patches.is_empty()
    }

    /// The path of one of the manifest's fields, from the outermost manifest.
    pub fn path_of(&self, field: &str) -> FieldPath {
        self.at.join(&FieldPath::parse(field))
    }

    /// Puts a null where each patch will write, so that the schema is asked about the path.
    pub fn blank_out(&self, manifest: &mut Value) {
        self.patches.iter().for_each(|patch| blank_out(manifest, &patch.target));
    }

    /// Whether the API server's defect stays, whatever the patches bring and whatever the live target holds.
    pub fn is_certain_of(&self, defect: &Defect) -> bool {
        let mut targets = self.patches.iter().map(|patch| &patch.target);
        match defect.aspect {
            Aspect::Key => !targets.any(|target| defect.path.starts_with(target) && defect.path != *target),
            Aspect::Type | Aspect::Value => !targets.any(|target| defect.path.starts_with(target)),
            Aspect::Whole if !defect.reads.is_empty() => {
                !self.partial && !targets.any(|target| defect.reads.iter().any(|read| read.depends_on(target)))
            }
            Aspect::Missing | Aspect::Whole => !self.partial && !targets.any(|target| are_nested(target, &defect.path)),
        }
    }

    /// The same for a controller's fault.
    pub fn is_certain_of_fault(&self, fault: &Defect, written: &Value) -> bool {
        let is_scalar = value_at(written, &fault.path).is_some_and(|value| !value.is_object() && !value.is_array());
        (is_scalar || !self.partial) && !self.patches.iter().any(|patch| fault.may_follow_from(&patch.target))
    }

    /// Makes the path start at the outermost manifest. A field that only a patch would add is blamed on the patch.
    pub fn place(&self, defect: Defect, written: &Value) -> Defect {
        let is_added = defect.aspect == Aspect::Key && value_at(written, &defect.path).is_none();
        match self.patches.iter().find(|patch| is_added && patch.target.starts_with(&defect.path)) {
            Some(patch) => {
                let message = format!("{}: {}", defect.path, defect.message);
                Defect { path: patch.declared_at.clone(), aspect: Aspect::Value, message, ..defect }
            }
            None => Defect { path: self.at.join(&defect.path), ..defect },
        }
    }
}

/// Why the API server would refuse the manifest inside this Object, whatever its references bring. Each is one line.
pub fn wrapped_refusals(object: &Value, catalog: &Catalog, outliner: Outliner) -> Vec<String> {
    refusals_inside(object, &Nesting::default(), catalog, outliner).iter().map(ToString::to_string).collect()
}

fn refusals_inside(object: &Value, outer: &Nesting, catalog: &Catalog, outliner: Outliner) -> Vec<Defect> {
    let Some(outline) = outliner(object) else { return Vec::new() };
    let nesting = outer.inside(&outline, object["metadata"]["namespace"].is_string());
    let mut manifest = outline.manifest.clone();
    nesting.blank_out(&mut manifest);
    let defects = catalog.admit(&mut manifest, |defect| nesting.is_certain_of(defect));
    let certain = defects.into_iter().filter(|defect| nesting.is_certain_of(defect));
    let placed = certain.map(|defect| nesting.place(defect, &outline.manifest));
    placed.chain(refusals_inside(&manifest, &nesting, catalog, outliner)).collect()
}
