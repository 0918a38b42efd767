//! The faults of a spec that its schema admits, and the doubts about it.

use hawser_engine::Invalid;

use super::ComputeServiceAttachment;
use super::wire::{AUTOMATIC, ConsumerType, MANUAL, UNSPECIFIED};
use crate::resource::{ComputeResource, given};

pub fn faults(object: &ComputeServiceAttachment) -> Vec<Invalid> {
    preference(object).into_iter().chain(limits(object)).collect()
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
    let consumers = object.references().into_iter().filter(|(path, ..)| path.starts_with("spec.consumer"));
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
