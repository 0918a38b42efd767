//! The keys by which a deletion finds the other Objects that name its target.

use hawser_engine::Stake;

use super::check::{has_patched_identity, known_target};
use super::place::Place;
use super::policy::Allowed;
use super::view::View;

/// A key leaves out the cluster, which only a read can tell. None is held, since Objects share a target by design.
pub fn stakes(view: View) -> Vec<Stake> {
    let makes_or_deletes = Allowed::by(view.spec).is_ok_and(|allowed| allowed.create || allowed.delete);
    if !makes_or_deletes {
        return Vec::new();
    }
    // A target that a Secret names is known by its digest, even while the status lacks it.
    let noted_digest = view.memo().target_digest.filter(|_| has_patched_identity(view));
    let mut stakes = Vec::from_iter(noted_digest.map(|digest| Stake::new(digest, false)));
    let Ok(Some(place)) = known_target(view) else { return stakes };
    let key = place.key();
    let was_seen_there = view.last_seen().and_then(Place::of).is_some_and(|seen| seen.key() == key);
    stakes.push(Stake::new(key, false));
    // A manifest may have a namespace although its kind has none. Until the target is seen, both spellings count.
    if place.namespace.is_some() && !was_seen_there {
        stakes.push(Stake::new(Place { namespace: None, ..place }.key(), false));
    }
    stakes
}
