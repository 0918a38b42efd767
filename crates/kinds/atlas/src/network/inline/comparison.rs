//! A project's entries beside the peers in Atlas and those that other objects ask for.
//!
//! Each goes by a name that says which two networks it joins, however its spec names the container.

use std::collections::{BTreeMap, BTreeSet};

use super::{InlinePeers, NOT_READY, entry};
use crate::client::network::{Container, Peer, Remote};
use crate::lifecycle::{Decoded, Problem};
use crate::network::peer::Stage;
use crate::network::place::{ContainerChoice, Place};
use crate::network::remote::WantedPeer;
use crate::parts::owned::Owned;
use crate::project::Project;
use crate::sharing::{self, Sharer};

pub struct Entry<'a> {
    pub remote: Remote,
    pub place: Place,
    /// The container's addresses, if the entry states them.
    block: Option<&'a str>,
}

pub struct Comparison<'a> {
    pub view: &'a Decoded<'a, Project>,
    pub state: &'a InlinePeers,
    pub containers: BTreeMap<Place, &'a Container>,
    /// The entries, by name.
    pub wanted: BTreeMap<String, Entry<'a>>,
    /// Atlas's peers, by name.
    pub present: BTreeMap<String, &'a Peer>,
    pub owned: Owned,
    /// The containers that the entries need and Atlas lacks, each with its addresses.
    pub new_containers: BTreeMap<Place, &'a str>,
    /// The places of the containers that other objects' peers need.
    pub rival_places: BTreeSet<Place>,
    /// Why nothing is written for an entry, by its name.
    pub obstacles: BTreeMap<String, Problem>,
    /// The networks of the entries that have an obstacle. Such an entry may be a slip in the edit of one that worked,
    /// so no peer to those networks is removed.
    blocked_networks: BTreeSet<String>,
}

impl<'a> Comparison<'a> {
    pub fn of(view: &'a Decoded<'a, Project>, state: &'a InlinePeers) -> Self {
        let mut peers = Vec::from_iter(state.peers.values());
        peers.sort_by_key(|peer| Stage::of(peer));
        let present: BTreeMap<_, _> = peers.into_iter().filter_map(|peer| Some((state.name_of(peer)?, peer))).collect();

        let mut rivals = BTreeMap::<_, Vec<_>>::new();
        for rival in &state.rivals {
            rivals.entry(rival.object.remote.network()).or_default().push(rival);
        }
        let is_asked_for = |peer: &Peer| {
            let may_be_it = |rival: &&Sharer<WantedPeer>| {
                let container = state.containers.get(&peer.container_id);
                rival.object.container.as_ref().zip(container).is_none_or(|(choice, container)| choice.is(container))
            };
            rivals.get(&peer.remote.network()).is_some_and(|rivals| rivals.iter().any(may_be_it))
        };
        let in_history = view.history.all().flat_map(entry::wanted_peers);
        let in_history = in_history.filter_map(|it| Some(name(&state.place_wanted_by(&it)?, &it.remote)));
        let in_status = view.object.status.iter().flat_map(|status| &status.network_peers);
        let in_status = in_status.filter_map(|it| state.name_of(state.peers.get(it.id.as_ref()?)?));
        let is_there = |name: &str| present.get(name).is_some_and(|peer| !is_asked_for(peer));
        let owned = Owned::of::<Project, InlinePeers>(view, in_history.chain(in_status), is_there);

        let mut comparison = Self {
            view,
            state,
            containers: state.containers.values().map(|container| (Place::of(container), container)).collect(),
            wanted: BTreeMap::new(),
            present,
            owned,
            new_containers: BTreeMap::new(),
            rival_places: state.rivals.iter().filter_map(|rival| state.place_wanted_by(&rival.object)).collect(),
            obstacles: BTreeMap::new(),
            blocked_networks: BTreeSet::new(),
        };
        comparison.add_entries();
        for (name, entry) in &comparison.wanted {
            let rivals = rivals.get(&entry.remote.network()).map_or(&[][..], Vec::as_slice);
            if let Some(problem) = comparison.conflict(entry, rivals).or_else(|| comparison.container_problem(entry)) {
                comparison.obstacles.insert(name.clone(), problem);
                comparison.blocked_networks.insert(entry.remote.network());
            }
        }
        comparison
    }

    fn add_entries(&mut self) {
        for listed in entry::listed(self.view.spec) {
            let Some((remote, choice)) = entry::parse(listed) else { continue };
            let place = self.state.place_of(&choice).filter(|place| place.cloud == remote.cloud());
            let Some(place) = place else {
                let (id, cloud) = (listed.container_id.as_deref().unwrap_or_default(), remote.cloud().as_str());
                let message = format!("the project has no container with the id {id} on {cloud}");
                self.block(remote.network(), &remote, message);
                continue;
            };
            let (name, block) = (name(&place, &remote), listed.atlas_cidr_block.as_deref());
            if self.wanted.get(&name).is_some_and(|first| first.remote.comparable() != remote.comparable()) {
                self.block(name.clone(), &remote, format!("spec.networkPeers lists the {name} twice, with two routes"));
            }
            let is_new = !self.containers.contains_key(&place) && !self.state.declared_places.contains(&place);
            if let Some(block) = block.filter(|_| is_new) {
                self.new_containers.entry(place.clone()).or_insert(block);
            }
            self.wanted.entry(name).or_insert(Entry { remote, place, block });
        }
    }

    fn block(&mut self, name: String, remote: &Remote, message: String) {
        self.obstacles.insert(name, Problem::retry(NOT_READY, message));
        self.blocked_networks.insert(remote.network());
    }

    /// An object with precedence that wants the same peer with another route.
    fn conflict(&self, entry: &Entry, rivals: &[&Sharer<WantedPeer>]) -> Option<Problem> {
        let rival = rivals.iter().find(|rival| {
            rival.has_precedence
                && self.state.place_wanted_by(&rival.object).as_ref() == Some(&entry.place)
                && rival.object.remote.comparable() != entry.remote.comparable()
        })?;
        sharing::conflict(&format!("routes to {}", entry.remote.short_name()), &rival.address).into_problem()
    }

    fn container_problem(&self, Entry { place, block, .. }: &Entry) -> Option<Problem> {
        let actual = match (self.containers.get(place), self.new_containers.get(place)) {
            (Some(container), _) => container.settings.atlas_cidr_block.as_deref()?,
            (None, Some(block)) => block,
            (None, None) if self.state.declared_places.contains(place) => return None,
            (None, None) => {
                let message = format!("atlasCidrBlock is needed to make the {}", place.container_name());
                return Some(Problem::retry(NOT_READY, message));
            }
        };
        let stated = block.filter(|stated| *stated != actual)?;
        let message = format!(
            "atlasCidrBlock is {stated}, but the {} has {actual}, which spec.networkPeers never changes",
            place.container_name()
        );
        Some(Problem::retry(NOT_READY, message))
    }

    pub fn is_owned(&self, name: &str) -> bool {
        self.owned.removable.contains(name) || self.owned.left_alone.contains(name)
    }

    /// The peers to remove, by name.
    pub fn dropped(&self) -> impl Iterator<Item = (&String, &'a Peer)> {
        let unwanted = self.owned.removable.iter().filter(|name| !self.wanted.contains_key(*name));
        let unwanted = unwanted.filter_map(|name| Some((name, *self.present.get(name)?)));
        unwanted.filter(|(_, peer)| !self.blocked_networks.contains(&peer.remote.network()))
    }
}

impl InlinePeers {
    /// `None` for an id that Atlas does not know.
    fn place_of(&self, choice: &ContainerChoice) -> Option<Place> {
        match choice {
            ContainerChoice::Id(id) => self.containers.get(id).map(Place::of),
            ContainerChoice::At(place) => Some(place.clone()),
        }
    }

    fn place_wanted_by(&self, wanted: &WantedPeer) -> Option<Place> {
        self.place_of(wanted.container.as_ref()?)
    }

    fn name_of(&self, peer: &Peer) -> Option<String> {
        Some(name(&Place::of(self.containers.get(&peer.container_id)?), &peer.remote))
    }
}

fn name(place: &Place, remote: &Remote) -> String {
    format!("peer from {place} to {}", remote.network())
}
