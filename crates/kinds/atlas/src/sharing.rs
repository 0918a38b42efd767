//! The other objects that stand for a project or an endpoint service, which objects may share.

use std::time::Duration;

use hawser_engine::{Address, Cause, ClusterError, Ownership, Reader};
use jiff::Timestamp;
use kube::Resource;

use crate::lifecycle::{Decoded, Managed, Outcome, Reason};

/// An object in conflict still looks after the parts that are not in dispute.
const CONFLICT_POLL: Duration = Duration::from_mins(15);

/// Another object, not being deleted, that stands for the same resource.
pub struct Sharer<O> {
    pub address: Address,
    pub object: O,
    /// Whether its spec counts where the two disagree. The owner's does, and after that the older object's.
    pub has_precedence: bool,
}

impl<O> Sharer<O> {
    /// The same sharer with only one part of its object.
    pub fn narrowed<P>(&self, part: impl FnOnce(&O) -> P) -> Sharer<P> {
        Sharer { address: self.address.clone(), object: part(&self.object), has_precedence: self.has_precedence }
    }
}

pub async fn read<M: Managed>(
    view: &Decoded<'_, M>,
    ownership: Ownership,
    reader: &Reader,
) -> Result<Vec<Sharer<M::Object>>, ClusterError> {
    let mut sharers = Vec::new();
    for address in ownership.heirs {
        let Some(object) = reader.get::<M::Object>(&address).await?.into_option() else { continue };
        let is_older = seniority(&object) < seniority(view.object);
        let has_precedence = ownership.owner.as_ref().is_some_and(|owner| *owner == address || is_older);
        sharers.push(Sharer { address, object, has_precedence });
    }
    Ok(sharers)
}

/// An object that exists only in a plan is the youngest.
pub fn seniority<O: Resource<DynamicType = ()>>(object: &O) -> (Timestamp, Address) {
    let created = object.meta().creation_timestamp.as_ref().map_or(Timestamp::MAX, |time| time.0);
    (created, Address::of(object))
}

/// The outcome of an object that gives way to `other`, which wants `part` otherwise.
pub fn conflict(part: &str, other: &Address) -> Outcome {
    let message = format!("{other} asks for other {part}; this object leaves that to it until the two agree");
    Outcome::Stuck(Cause::new(Reason::Conflict, message).after(CONFLICT_POLL))
}
