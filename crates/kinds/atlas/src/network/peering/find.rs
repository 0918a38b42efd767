//! Finds an object's peer and container in Atlas.

use std::collections::BTreeSet;

use super::{CONTAINER_NOTE, MISSING_CONTAINER, Peering, State, container_address};
use crate::api::AtlasNetworkContainer;
use crate::client::network::{Container, Peer, Remote};
use crate::client::{self, Api};
use crate::lifecycle::{Decoded, Problem, Surroundings};
use crate::network::PEER_CONDITION;
use crate::network::peer::Stage;
use crate::network::place::{ContainerChoice, Place};

pub async fn for_live_object(view: &Decoded<'_, Peering>, api: &Api, around: &Surroundings) -> client::Result<State> {
    let choice = container_choice(view, around);
    let is_container_pending = matches!(choice, Ok(ContainerChoice::At(_)));
    let containers = api.containers(view.spec.provider).await?;
    let named = choice.and_then(|choice| pick(&containers, &choice, view));
    let peer = find_peer(view, named.as_ref().ok().map(|it| it.id.as_str()), api).await?;

    let container = match &peer {
        Some(peer) => containers.iter().find(|it| it.id == peer.container_id),
        None => named.as_ref().ok().copied(),
    };
    let container_problem = match (named, &peer) {
        (Err(problem), _) => Some(problem),
        (Ok(named), Some(peer)) if peer.container_id != named.id => {
            let message =
                format!("the peer is in the container {}, and cannot move to {}", peer.container_id, named.id);
            Some(Problem::retry(MISSING_CONTAINER, message))
        }
        (Ok(_), _) => None,
    };
    Ok(State { peer, container: container.cloned(), container_problem, is_container_pending, rivals: Vec::new() })
}

pub async fn for_deletion(view: &Decoded<'_, Peering>, api: &Api) -> client::Result<State> {
    let container_id = view.spec.container_ref.id.clone().or_else(|| noted_container(view));
    let Some(peer) = find_peer(view, container_id.as_deref(), api).await? else { return Ok(State::default()) };
    let container = api.containers(peer.remote.cloud()).await?.into_iter().find(|it| it.id == peer.container_id);
    Ok(State { peer: Some(peer), container, ..State::default() })
}

/// An AtlasNetworkContainer with no id yet, as in a plan, still says where its container is.
fn container_choice(view: &Decoded<Peering>, around: &Surroundings) -> Result<ContainerChoice, Problem> {
    let Some(address) = container_address(view.spec, view.namespace()) else {
        return Ok(ContainerChoice::Id(view.spec.container_ref.id.clone().unwrap_or_default()));
    };
    let AtlasNetworkContainer { spec, status, .. } =
        around.get(&address).map_err(|why| Problem::waiting(MISSING_CONTAINER, why))?;
    if spec.provider != view.spec.provider {
        let message = format!("{address} is on {}, and this peer is not", spec.provider.as_str());
        return Err(Problem::retry(MISSING_CONTAINER, message));
    }
    let id = status.and_then(|status| status.id);
    Ok(id.map_or_else(|| ContainerChoice::At(Place::in_spec(&spec)), ContainerChoice::Id))
}

fn pick<'a>(
    containers: &'a [Container],
    choice: &ContainerChoice,
    view: &Decoded<Peering>,
) -> Result<&'a Container, Problem> {
    containers.iter().find(|it| choice.is(it)).ok_or_else(|| match choice {
        ContainerChoice::Id(id) => {
            let message = format!("the project has no container with the id {id} on {}", view.spec.provider.as_str());
            Problem::retry(MISSING_CONTAINER, message)
        }
        ContainerChoice::At(place) => {
            Problem::waiting(MISSING_CONTAINER, format!("waiting for the {}", place.container_name()))
        }
    })
}

async fn find_peer(view: &Decoded<'_, Peering>, container_id: Option<&str>, api: &Api) -> client::Result<Option<Peer>> {
    let network = Remote::in_spec(view.spec).map(|remote| remote.network());
    let earlier: BTreeSet<_> = view.history.all().filter_map(Remote::in_spec).map(|remote| remote.network()).collect();
    let is_named_now = |peer: &Peer| Some(peer.remote.network()) == network;
    let was_named = |peer: &Peer| earlier.contains(&peer.remote.network());
    let recorded = view.status().id;
    if let Some(id) = &view.spec.id {
        // A mistaken id must not turn somebody else's peer to another network, or delete it.
        let is_own = |peer: &Peer| recorded.as_ref() == Some(id) || is_named_now(peer) || was_named(peer);
        return Ok(api.peer(id).await?.filter(is_own));
    }
    if let Some(id) = &recorded
        && let Some(peer) = api.peer(id).await?
    {
        return Ok(Some(peer));
    }
    let Some(container_id) = container_id else { return Ok(None) };
    // The spec may have been edited between a create whose reply was lost and this pass.
    let may_have_made_one = recorded.is_none() && noted_container(view).is_some();
    let mut peers = api.peers(view.spec.provider).await?;
    peers.retain(|it| it.container_id == container_id && (is_named_now(it) || (may_have_made_one && was_named(it))));
    Ok(peers.into_iter().max_by_key(|peer| (is_named_now(peer), Stage::of(peer))))
}

fn noted_container(view: &Decoded<Peering>) -> Option<String> {
    view.note(PEER_CONDITION, CONTAINER_NOTE)
}
