//! Decides which of the objects that name one resource may change it, and whether a deletion may destroy it.
//!
//! An object that has acted on a resource *holds* it. The owner is the oldest holder or, with no holder, the oldest
//! object that names the resource. So a newcomer never displaces the object that made a resource, whatever their ages.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use kube::Resource;

use super::claims::Claimant;
use super::stored::Stored;
use crate::kind::is_held;
use crate::{Address, Kind, TypeRef};

/// An object's interest in a resource that it makes or adopts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stake {
    /// The resource in words for people, the same for every object that names it in the same way.
    pub resource: String,
    /// Whether the object has made or adopted the resource, and does not merely name it.
    pub is_held: bool,
}

impl Stake {
    pub fn new(resource: impl Into<String>, is_held: bool) -> Self {
        Self { resource: resource.into(), is_held }
    }

    /// The key under which the index of claims lists the object.
    pub(crate) fn claim(&self) -> String {
        format!("{} {}", if self.is_held { "holds" } else { "names" }, self.resource)
    }
}

/// What the other objects of a kind mean for one object's resource.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ownership {
    /// Another object that owns the resource. Unless the resource is shared by design, this one must write nothing.
    pub owner: Option<Address>,
    /// The other objects that name the resource and are not being deleted, in the order in which they would own it.
    /// While there is one, this object's deletion must leave the resource as it is.
    pub heirs: Vec<Address>,
}

impl Ownership {
    /// The message of an object that is not the owner.
    pub fn conflict(&self, resource: &str) -> Option<String> {
        let owner = self.owner.as_ref()?;
        Some(format!(
            "{resource} belongs to {owner}; this object changes nothing, and takes over when that one is deleted"
        ))
    }

    pub(crate) fn decide(type_: &TypeRef, this: &Contender, mut contenders: Vec<Contender>) -> Self {
        contenders.retain(|other| !other.claimant.is_named_like(&this.claimant));
        // One that is going and has made nothing is in nobody's way.
        contenders.retain(|other| other.is_holder || !other.claimant.deleting);
        contenders.sort_by(|one, other| one.rank().cmp(&other.rank()));
        let address = |it: &Contender| it.claimant.address(type_.clone());
        let owner = contenders.first().filter(|first| first.rank() < this.rank()).map(address);
        let mut listed = HashSet::new();
        let live = contenders.iter().filter(|other| !other.claimant.deleting).map(address);
        Self { owner, heirs: live.filter(|heir| listed.insert(heir.clone())).collect() }
    }
}

pub(crate) struct Contender {
    pub claimant: Claimant,
    pub is_holder: bool,
}

impl Contender {
    /// The lowest rank owns.
    fn rank(&self) -> (bool, &Claimant) {
        (!self.is_holder, &self.claimant)
    }
}

/// The name of an object's lane, and every key under which the index lists it. This runs in the kind's loop, which a
/// bug in the kind must not take down.
pub(crate) fn lane_and_claims<K: Kind>(stored: &Stored) -> Option<(String, Vec<String>)> {
    let object = stored.object::<K::Object>().ok()?;
    let ask_kind = || {
        let mut claims = K::claims(&object);
        // Once hawser has let an object go, it has no stakes, however long somebody else's finalizer keeps it.
        if object.meta().deletion_timestamp.is_none() || is_held::<K>(object.meta()) {
            claims.extend(K::stakes(&object).iter().map(Stake::claim));
        }
        (K::lane(&object), claims)
    };
    catch_unwind(AssertUnwindSafe(ask_kind)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn namer(name: &str, created: &str) -> Contender {
        let claimant =
            Claimant { created: created.into(), namespace: None, name: name.into(), uid: name.into(), deleting: false };
        Contender { claimant, is_holder: false }
    }

    fn holder(name: &str, created: &str) -> Contender {
        Contender { is_holder: true, ..namer(name, created) }
    }

    fn deleting(mut contender: Contender) -> Contender {
        contender.claimant.deleting = true;
        contender
    }

    /// The owner's name and the heirs' names.
    fn decided(this: Contender, others: Vec<Contender>) -> (Option<String>, Vec<String>) {
        let Ownership { owner, heirs } = Ownership::decide(&TypeRef::preferred("", "Kind"), &this, others);
        (owner.map(|owner| owner.name), heirs.into_iter().map(|heir| heir.name).collect())
    }

    #[test]
    fn a_holder_owns_before_an_older_object_that_only_names_the_resource() {
        assert_eq!(decided(namer("old", "2020"), vec![holder("new", "2030")]).0.as_deref(), Some("new"));
        assert_eq!(decided(holder("new", "2030"), vec![namer("old", "2020")]), (None, vec!["old".to_owned()]));
    }

    #[test]
    fn among_equals_the_oldest_owns() {
        for make in [namer, holder] {
            let all = || vec![make("a", "2030"), make("b", "2020")];
            assert_eq!(decided(make("a", "2030"), all()).0.as_deref(), Some("b"));
            assert_eq!(decided(make("b", "2020"), all()).0, None);
        }
    }

    #[test]
    fn a_holder_owns_until_it_has_gone_and_inherits_nothing_meanwhile() {
        let others = vec![deleting(holder("going", "2020")), deleting(namer("idle", "2010"))];
        assert_eq!(decided(namer("new", "2030"), others), (Some("going".to_owned()), Vec::new()));
        assert_eq!(decided(namer("new", "2030"), vec![deleting(namer("idle", "2010"))]), (None, Vec::new()));
    }
}
