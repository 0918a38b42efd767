//! The other objects that ask for an AtlasNetworkPeering's peer.
//!
//! Each object has a stake in the network that it names. One network can be peered with several containers, so those
//! that share the stake are then told apart by their containers.

use hawser_engine::{Address, ClusterError, Reader, Stake};

use super::{Peering, State, container_address, name};
use crate::api::{AtlasNetworkContainer, AtlasNetworkPeering};
use crate::client::Api;
use crate::client::network::Remote;
use crate::lifecycle::claims::{self, Projects};
use crate::lifecycle::{Decoded, markers, ownership};
use crate::network::inline;
use crate::network::remote::WantedPeer;
use crate::sharing::{self, Sharer, seniority};

pub fn stake(view: &Decoded<Peering>) -> Option<Stake> {
    let resource = ownership::within(&name(&Remote::in_spec(view.spec)?), &view.project_refs().project_key()?);
    Some(Stake::new(resource, view.status().id.is_some()))
}

/// The object that has the peer's id takes precedence, and after that the older one. A project's own list never does.
pub async fn read(
    view: &Decoded<'_, Peering>,
    state: &State,
    api: &Api,
    reader: &Reader,
) -> Result<Vec<Sharer<()>>, ClusterError> {
    let remote = state.peer.as_ref().map(|peer| peer.remote.clone()).or_else(|| Remote::in_spec(view.spec));
    let (Some(remote), Some(container)) = (remote, &state.container) else { return Ok(Vec::new()) };
    let peer_id = state.peer.as_ref().map(|peer| peer.id.as_str());
    let has_the_peer = |object: &AtlasNetworkPeering| peer_id.is_some() && recorded_id(object) == peer_id;
    let rank = |object: &AtlasNetworkPeering| (!has_the_peer(object), seniority(object));

    let mut rivals = Vec::new();
    let ownership = ownership::of(view, &name(&remote), api.project_id(), reader).await?;
    for Sharer { address, object, .. } in sharing::read(view, ownership, reader).await? {
        let is_in_container = match wanted_by(&object, reader).await?.and_then(|wanted| wanted.container) {
            _ if has_the_peer(&object) => Some(true),
            Some(choice) => Some(choice.is(container)),
            None => recorded_id(&object).map(|_| false),
        };
        // One whose container is not known yet is spared by a deletion, and holds up nothing else.
        if is_in_container != Some(false) {
            let has_precedence = is_in_container.is_some() && rank(&object) < rank(view.object);
            rivals.push(Sharer { address, object: (), has_precedence });
        }
    }

    let network = remote.network();
    let is_the_peer =
        |it: WantedPeer| it.remote.network() == network && it.container.is_some_and(|it| it.is(container));
    for project in claims::specs::<Projects>(reader, &claims::stands_for(api.project_id())).await? {
        if project.metadata.deletion_timestamp.is_none() && inline::wanted_peers(&project.spec).any(&is_the_peer) {
            rivals.push(Sharer { address: Address::of(&project), object: (), has_precedence: false });
        }
    }
    Ok(rivals)
}

fn recorded_id(object: &AtlasNetworkPeering) -> Option<&str> {
    object.status.as_ref()?.id.as_deref()
}

async fn wanted_by(object: &AtlasNetworkPeering, reader: &Reader) -> Result<Option<WantedPeer>, ClusterError> {
    let named = match container_address(&object.spec, markers::namespace(&object.metadata)) {
        Some(address) => reader.get::<AtlasNetworkContainer>(&address).await?.into_option(),
        None => None,
    };
    Ok(WantedPeer::of(&object.spec, named.as_ref()))
}

#[cfg(test)]
mod tests {
    use hawser_test_kit::pass;
    use serde_json::json;

    use super::*;
    use crate::network::tests::{assert_only_tells, aws_container, aws_peer, briefly, by_hand, complete, status};
    use crate::passes::Simulated;

    /// An object that has adopted its peer, and then meets another that asks for the same one.
    async fn beside_a_rival(has_precedence: bool) -> Simulated<Peering> {
        let spec = json!({"projectRef": {"name": "shop"}, "provider": "AWS", "awsConfiguration": aws_peer(1)});
        let mut scene = Simulated::<Peering>::start(spec).await;
        let ids = by_hand(&scene, aws_container("US_EAST_1", "10.8.0.0/21"), &[aws_peer(1)]);
        scene.edit(json!({"containerRef": {"id": ids[0]}}));
        complete(&mut scene).await;
        scene.read_kubernetes = Box::new(move |state| {
            let address = Address::namespaced::<AtlasNetworkPeering>("shop", "other");
            if state.peer.as_ref().is_some_and(|peer| peer.id == ids[1]) {
                state.rivals.push(Sharer { address, object: (), has_precedence });
            }
        });
        scene
    }

    #[tokio::test]
    async fn an_object_that_gives_way_writes_nothing_and_lets_go_of_the_id() {
        let mut scene = beside_a_rival(true).await;
        scene.edit(json!({"awsConfiguration": {"routeTableCidrBlock": "10.1.0.0/17"}}));
        assert_only_tells(&pass(&mut scene).await, "Conflict", "shop/other");
        assert!(status(&scene)["id"].is_null());
    }

    #[tokio::test]
    async fn a_peer_that_another_object_asks_for_is_not_turned_to_another_network() {
        let mut scene = beside_a_rival(false).await;
        scene.edit(json!({"awsConfiguration": aws_peer(2)}));
        let (spec, meet_rival) = (scene.test_object.object::<Peering>().spec, scene.read_kubernetes);
        scene.read_kubernetes = Box::new(move |state| {
            meet_rival(state);
            state.leave_former_peer_to_rivals(&spec);
        });
        assert_eq!(briefly(&complete(&mut scene).await), ["create peer to vpc-00000000000000002"]);
    }
}
