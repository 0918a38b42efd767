//! The containers that a project's entries need. One goes with its last peer only if this object made it and nothing
//! else uses it, so the object notes each one before it makes it.

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::Step;

use super::Action;
use super::comparison::Comparison;
use crate::lifecycle::Decoded;
use crate::network::PEER_CONDITION;
use crate::network::place::Place;
use crate::project::Project;

const NOTE: &str = "containers";

fn made(view: &Decoded<Project>) -> BTreeSet<Place> {
    view.note(PEER_CONDITION, NOTE)
}

fn wanted(comparison: &Comparison) -> BTreeSet<Place> {
    comparison.wanted.values().map(|entry| entry.place.clone()).collect()
}

/// Whether this object has made a container that no entry needs.
pub fn is_any_unwanted(comparison: &Comparison) -> bool {
    !made(comparison.view).is_subset(&wanted(comparison))
}

pub fn steps(comparison: &Comparison) -> Vec<Step<Action>> {
    let Comparison { view, state, containers, new_containers, .. } = comparison;
    let create = |(place, block): (&Place, &&str)| place.create_container(Some(block), Action::CreateContainer);
    let mut steps: Vec<_> = new_containers.iter().map(create).collect();

    let (made, wanted) = (made(view), wanted(comparison));
    let mut to_remember: BTreeSet<_> = new_containers.keys().cloned().collect();
    let dropped: BTreeSet<_> = comparison.dropped().map(|(name, _)| name).collect();
    let mut peers_by_container = BTreeMap::<_, Vec<_>>::new();
    for (name, peer) in &comparison.present {
        peers_by_container.entry(&peer.container_id).or_default().push(name);
    }
    let may_remove = view.spec.network_peers.is_some() || view.is_left_alone_approved;
    for (place, container) in made.iter().filter_map(|place| containers.get_key_value(place)) {
        let peers = peers_by_container.remove(&container.id).unwrap_or_default();
        let is_asked_for =
            wanted.contains(place) || state.declared_places.contains(place) || comparison.rival_places.contains(place);
        // A peer makes a container provisioned too, so until the last has gone only the clusters can tell.
        let is_in_use = state.cluster_places.contains(place)
            || if peers.is_empty() { container.is_provisioned() } else { peers.iter().any(|it| !dropped.contains(it)) };
        let is_to_go = may_remove && !is_asked_for && !is_in_use;
        if is_to_go {
            let action = peers.is_empty().then(|| Action::DeleteContainer(container.id.clone()));
            steps.push(place.delete_container("it was made for peers that the spec no longer has").by_if_known(action));
        }
        if is_to_go || wanted.contains(place) || peers.iter().any(|name| comparison.is_owned(name)) {
            to_remember.insert(place.clone());
        }
    }

    let note = view.record_note(PEER_CONDITION, NOTE, &to_remember, "remember which containers this object makes");
    let prepares_create = !to_remember.is_subset(&made);
    steps.splice(..0, note.map(|step| if prepares_create { step.preparing_next_write() } else { step }));
    steps
}
