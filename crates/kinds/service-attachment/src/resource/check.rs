//! The faults of a spec that its schema admits.

use hawser_engine::{Faults, Invalid};

use super::references::Target;
use super::{ComputeResource, ObjectState, annotations};
use crate::google::link::{is_name, is_project};

const NAME_RULE: &str = "1 to 63 lower-case letters, digits and hyphens, with a letter first and no hyphen last";

pub fn faults<R: ComputeResource>(object: &R) -> Vec<Invalid> {
    let mut faults = Faults::default();
    for (path, kind, reference) in object.references() {
        faults.0.extend(reference.target(kind, object).err().map(|problem| Invalid::new(path, problem)));
    }
    let identity = object.identity();
    if let Ok(Target::External(project)) = identity.project
        && !is_project(project)
    {
        faults.add("spec.projectRef.external", format!("{project:?} is not a project id or number"));
    }
    if !is_name(object.location().name()) {
        faults.add("spec.location", format!("{:?} is not the name or URL of a region", identity.location));
    }
    if !is_name(object.cloud_name()) {
        let problem = format!("{:?} cannot name a {}, which takes {NAME_RULE}", object.cloud_name(), R::NOUN);
        match identity.resource_id {
            Some(_) => faults.add("spec.resourceID", problem),
            None => faults.add("metadata.name", format!("{problem}; set spec.resourceID")),
        }
    }
    faults.0.into_iter().chain(object.faults()).chain(annotations::faults(object)).collect()
}
