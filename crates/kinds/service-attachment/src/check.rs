//! The faults of a spec that its schema admits, and the doubts about it.

use hawser_engine::Invalid;

use crate::api::{ComputeServiceAttachment, annotations, given};
use crate::google::{AUTOMATIC, ConsumerType, MANUAL, UNSPECIFIED};
use crate::link::{is_name, is_project};
use crate::references::{self, Sort, Target};

const NAME_RULE: &str = "1 to 63 lower-case letters, digits and hyphens, with a letter first and no hyphen last";

pub fn faults(object: &ComputeServiceAttachment) -> Vec<Invalid> {
    let malformed = references::all(object)
        .filter_map(|(path, sort, reference)| Some(Invalid::new(path, reference.target(sort, object).err()?)));
    let single = [project(object), location(object), name(object), preference(object)].into_iter().flatten();
    malformed.chain(single).chain(limits(object)).chain(annotations::faults(object)).collect()
}

pub fn doubts(object: &ComputeServiceAttachment) -> Vec<Invalid> {
    missing_limits(object).chain(mixed_consumers(object)).collect()
}

fn missing_limits(object: &ComputeServiceAttachment) -> impl Iterator<Item = Invalid> {
    let entries = object.spec.consumer_accept_lists.iter().flatten().enumerate();
    entries.filter(|(_, entry)| entry.connection_limit.is_none()).map(|(index, _)| {
        let problem = "has no connectionLimit, so Google may keep a new consumer's endpoints PENDING; set one";
        Invalid::new(format!("spec.consumerAcceptLists[{index}]"), problem)
    })
}

/// The first consumer of another type than those before it.
fn mixed_consumers(object: &ComputeServiceAttachment) -> Option<Invalid> {
    let consumers = references::all(object).filter(|(path, ..)| path.starts_with("spec.consumer"));
    let mut types = consumers
        .map(|(path, _, reference)| (path, given(&reference.external).map_or(ConsumerType::Project, ConsumerType::of)));
    let (first_path, first_type) = types.next()?;
    let (path, _) = types.find(|(_, type_)| *type_ != first_type)?;
    let problem = format!(
        "is another type of consumer than {first_path}, and Google takes only projects, only networks or only \
         endpoints in the two lists"
    );
    Some(Invalid::new(path, problem))
}

fn project(object: &ComputeServiceAttachment) -> Option<Invalid> {
    match object.spec.project_ref.target(Sort::Project, object) {
        Ok(Target::External(project)) if !is_project(project) => {
            Some(Invalid::new("spec.projectRef.external", format!("{project:?} is not a project id or number")))
        }
        _ => None,
    }
}

fn location(object: &ComputeServiceAttachment) -> Option<Invalid> {
    let problem = || format!("{:?} is not the name or URL of a region", object.spec.location);
    (!is_name(object.region())).then(|| Invalid::new("spec.location", problem()))
}

fn name(object: &ComputeServiceAttachment) -> Option<Invalid> {
    let name = object.cloud_name();
    let problem = format!("{name:?} cannot name a service attachment, which takes {NAME_RULE}");
    (!is_name(name)).then(|| match given(&object.spec.resource_id) {
        Some(_) => Invalid::new("spec.resourceID", problem),
        None => Invalid::new("metadata.name", format!("{problem}; set spec.resourceID")),
    })
}

fn preference(object: &ComputeServiceAttachment) -> Option<Invalid> {
    let (word, words) = (object.spec.connection_preference.as_str(), [AUTOMATIC, MANUAL, UNSPECIFIED]);
    (!words.contains(&word))
        .then(|| Invalid::new("spec.connectionPreference", format!("{word:?} is not one of {}", words.join(", "))))
}

fn limits(object: &ComputeServiceAttachment) -> impl Iterator<Item = Invalid> {
    object.spec.consumer_accept_lists.iter().flatten().enumerate().filter_map(|(index, entry)| {
        let limit = entry.connection_limit.filter(|limit| u32::try_from(*limit).is_err())?;
        let path = format!("spec.consumerAcceptLists[{index}].connectionLimit");
        Some(Invalid::new(path, format!("{limit} is not between 0 and {}", u32::MAX)))
    })
}
