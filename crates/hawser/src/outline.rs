//! Shows `validate` and `plan` the manifest inside an Object.

use hawser_validate::Outline;
use serde_json::Value;

#[cfg(not(feature = "object"))]
pub fn outline(_: &Value) -> Option<Outline> {
    None
}

/// What an Object holds and refers to. `None` for another kind.
#[cfg(feature = "object")]
pub fn outline(object: &Value) -> Option<Outline> {
    use hawser_manifests::{FieldPath, Segment};
    use hawser_validate::{Patch, Reference};

    let hawser_object::Outline { manifest, may_create, patches, referents } = hawser_object::outline(object)?;
    let path_of = |index| FieldPath::parse("spec.references").index(index);
    let segment = |segment| match segment {
        hawser_object::Segment::Key(key) => Segment::Key(key),
        hawser_object::Segment::Index(index) => Segment::Index(index),
    };
    let patch = |(index, target): (usize, Vec<_>)| Patch {
        target: FieldPath(target.into_iter().map(segment).collect()),
        declared_at: path_of(index).key("toFieldPath"),
    };
    Some(Outline {
        manifest,
        manifest_at: FieldPath::parse("spec.forProvider.manifest"),
        partial: !may_create,
        patches: patches.into_iter().map(patch).collect(),
        references: referents.into_iter().map(|(index, to)| Reference { to, declared_at: path_of(index) }).collect(),
    })
}
