//! The faults of a spec that its schema admits, and the doubts about it.

use hawser_engine::{Invalid, non_empty};

use super::ComputeServiceAttachment;
use super::wire::{AUTOMATIC, ConsumerType, MANUAL, UNSPECIFIED};
use crate::resource::ComputeResource;

pub fn faults(object: &ComputeServiceAttachment) -> Vec<Invalid> {
    let mut faults = Vec::new();
    let (word, words) = (object.spec.connection_preference.as_str(), [AUTOMATIC, MANUAL, UNSPECIFIED]);
    if !words.contains(&word) {
        faults.push(Invalid::new("spec.connectionPreference", format!("{word:?} is not one of {}", words.join(", "))));
    }
    for (index, entry) in object.spec.consumer_accept_lists.iter().flatten().enumerate() {
        if let Some(limit) = entry.connection_limit.filter(|limit| u32::try_from(*limit).is_err()) {
            let path = format!("spec.consumerAcceptLists[{index}].connectionLimit");
            faults.push(Invalid::new(path, format!("{limit} is not between 0 and {}", u32::MAX)));
        }
    }
    faults
}

pub fn doubts(object: &ComputeServiceAttachment) -> Vec<Invalid> {
    let entries = object.spec.consumer_accept_lists.iter().flatten().enumerate();
    let missing_limits = entries.filter(|(_, entry)| entry.connection_limit.is_none()).map(|(index, _)| {
        let problem = "has no connectionLimit, so Google may keep a new consumer's endpoints PENDING; set one";
        Invalid::new(format!("spec.consumerAcceptLists[{index}]"), problem)
    });
    missing_limits.chain(mixed_consumers(object)).collect()
}

/// The first consumer of another type than those before it.
fn mixed_consumers(object: &ComputeServiceAttachment) -> Option<Invalid> {
    let consumers = object.references().into_iter().filter(|(path, ..)| path.starts_with("spec.consumer"));
    let mut types = consumers.map(|(path, _, reference)| {
        (path, non_empty(&reference.external).map_or(ConsumerType::Project, ConsumerType::of))
    });
    let (first_path, first_type) = types.next()?;
    let (path, _) = types.find(|(_, type_)| *type_ != first_type)?;
    let problem = format!(
        "is another type of consumer than {first_path}, and Google takes only projects, only networks or only \
         endpoints in the two lists"
    );
    Some(Invalid::new(path, problem))
}
