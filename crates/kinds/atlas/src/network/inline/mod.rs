//! A project's `networkPeers`, and the containers that they need.

mod comparison;
mod containers;
mod entry;
mod plan;

use std::collections::{BTreeMap, BTreeSet};

use comparison::Comparison;
pub use entry::{wanted_peers, without_effect};
use hawser_engine::{Address, Advice, Applied, ClusterError, Invalid, Notice, Reader};

use super::container::NetworkContainer;
use super::peering::{Peering, container_address};
use super::place::Place;
use super::remote::WantedPeer;
use super::{PEER_CONDITION, peer};
use crate::api::{
    AtlasNetworkContainer, AtlasNetworkPeering, AtlasProject, Cloud, InlinePeer, InlinePeerStatus, Lenient,
    ProjectSpec, ProjectStatus,
};
use crate::client::network::{Container, ContainerSettings, Peer, Remote};
use crate::client::{self, Api};
use crate::lifecycle::{
    Because, Decoded, Outcome, Part, Plan, Problem, Reason, Surroundings, awaits_approval, markers,
};
use crate::parts::field::Field;
use crate::parts::owned::Owned;
use crate::project::Project;
use crate::sharing::Sharer;

/// The Go operator has this one reason for every wait and failure.
const REASON: &str = "ProjectNetworkPeerIsNotReadyInAtlas";
const ADVICE: Advice =
    Advice::Act("Do or correct what the message names. If it names nothing, Atlas is still at work.");
const NOT_READY: Reason = Reason::Declared { name: REASON, condition: PEER_CONDITION, advice: ADVICE };
const AWAITS_USER: Reason = Reason::AwaitsUser { name: REASON, condition: PEER_CONDITION, advice: ADVICE };

#[derive(Default)]
pub struct InlinePeers {
    /// All that the project has, by id.
    containers: BTreeMap<String, Container>,
    /// Likewise.
    peers: BTreeMap<String, Peer>,
    /// The peers that other objects ask for.
    rivals: Vec<Sharer<WantedPeer>>,
    /// Where AtlasNetworkContainers see to the container.
    declared_places: BTreeSet<Place>,
    /// Where clusters have nodes. Read only while a container that this object made may have to go.
    cluster_places: BTreeSet<Place>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    CreateContainer(ContainerSettings),
    DeleteContainer(String),
    Peer(peer::Action),
}

impl Field<Project> for InlinePeers {
    type Spec = Vec<InlinePeer>;

    const POINTERS: &'static [&'static str] = &["/networkPeers"];
    const REASONS: &'static [Reason] = &[NOT_READY];
    const IS_SHARED_BY_ITEM: bool = true;
    const GOES_FIRST: bool = true;

    fn field(spec: &ProjectSpec) -> Option<&Lenient<Vec<InlinePeer>>> {
        spec.network_peers.as_ref()
    }

    /// The Go operator records no applied spec while a peer is pending, so the status counts too.
    fn is_in_use(view: &Decoded<Project>) -> bool {
        Self::is_set(view.spec)
            || view.history.had(Self::is_set)
            || view.has_note_of(PEER_CONDITION)
            || view.object.status.as_ref().is_some_and(|status| !status.network_peers.is_empty())
    }

    async fn find_rivals(
        view: &Decoded<'_, Project>,
        project_id: &str,
        reader: &Reader,
        around: &mut Surroundings,
    ) -> Result<(), ClusterError> {
        let project = Address::of(view.object);
        around.add_members::<Peering>(&project, project_id, reader).await?;
        around.add_members::<NetworkContainer>(&project, project_id, reader).await
    }

    fn write_status(&self, view: &Decoded<Project>, outcome: &Outcome, status: &mut ProjectStatus) {
        let comparison = Comparison::of(view, self);
        let is_own = |name: &String| {
            comparison.is_owned(name) || (comparison.wanted.contains_key(name) && !awaits_approval(outcome))
        };
        let own = comparison.present.iter().filter(|(name, _)| is_own(name));
        let stated = |name| comparison.wanted.get(name).map(|entry| &entry.remote);
        status.network_peers = own.map(|(name, peer)| self.status_of(peer, stated(name))).collect();
    }

    fn clear_status(status: &mut ProjectStatus) {
        status.network_peers.clear();
    }
}

impl Part<Project> for InlinePeers {
    type Action = Action;

    const CONDITION: &'static str = PEER_CONDITION;
    const UNREAD: Reason = NOT_READY;

    async fn read(_: &Decoded<'_, Project>, api: &Api) -> client::Result<Self> {
        let mut state = Self::default();
        for cloud in Cloud::ALL {
            let containers = api.containers(cloud).await?;
            if !containers.is_empty() {
                state.peers.extend(api.peers(cloud).await?.into_iter().map(|peer| (peer.id.clone(), peer)));
            }
            state.containers.extend(containers.into_iter().map(|container| (container.id.clone(), container)));
        }
        Ok(state)
    }

    async fn observe(view: &Decoded<'_, Project>, api: &Api, around: &Surroundings) -> Result<Self, Problem> {
        let mut state = Self::read(view, api).await.because(NOT_READY)?;
        state.add_rivals(around);
        let may_delete_a_container = containers::is_any_unwanted(&Comparison::of(view, &state));
        if may_delete_a_container {
            let clusters = api.clusters().await.because(NOT_READY)?;
            let regions = clusters.iter().flat_map(|cluster| cluster.regions()).map(|region| region.place());
            state.cluster_places =
                regions.filter_map(|(cloud, region)| Some(Place::new(Cloud::named(cloud)?, Some(region)))).collect();
        }
        Ok(state)
    }

    fn plan(&self, view: &Decoded<Project>) -> Plan<Action> {
        plan::plan(&Comparison::of(view, self))
    }

    fn plan_deletion(&self, view: &Decoded<Project>) -> Plan<Action> {
        plan::plan_deletion(&Comparison::of(view, self))
    }

    async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        match action {
            Action::CreateContainer(settings) => {
                let created = api.create_container(&settings).await.because(NOT_READY)?;
                let Some(container) = created else { return Ok(Applied::Conflicted) };
                self.containers.insert(container.id.clone(), container);
            }
            Action::DeleteContainer(id) => {
                api.delete_container(&id).await.because(NOT_READY)?;
                self.containers.remove(&id);
            }
            Action::Peer(action) => {
                let Some(peer) = action.send(api).await.because(NOT_READY)? else { return Ok(Applied::Conflicted) };
                self.peers.insert(peer.id.clone(), peer);
            }
        }
        Ok(Applied::Recorded)
    }

    fn check(view: &Decoded<Project>) -> Vec<Invalid> {
        entry::check(view.spec)
    }

    fn doubts(spec: &ProjectSpec) -> Vec<Invalid> {
        entry::doubts(spec)
    }

    fn remarks(&self, view: &Decoded<Project>) -> Vec<Notice> {
        let Comparison { wanted, present, owned, .. } = Comparison::of(view, self);
        let left_alone = owned.left_alone.iter().filter_map(|name| present.get(name));
        let omitted = Owned::remark::<Project, Self>(left_alone.map(|peer| peer.remote.short_name().to_owned()));
        let regions = wanted.iter().filter_map(|(name, entry)| {
            let peer = present.get(name)?;
            peer::region_remark(peer, self.containers.get(&peer.container_id)?, &entry.remote)
        });
        omitted.into_iter().chain(regions).collect()
    }
}

impl InlinePeers {
    fn add_rivals(&mut self, around: &Surroundings) {
        let declared = around.rivals::<AtlasNetworkContainer>();
        let declared: BTreeMap<_, _> = declared.into_iter().map(|it| (it.address, it.object)).collect();
        self.declared_places = declared.values().map(|it| Place::in_spec(&it.spec)).collect();
        for rival in around.rivals::<AtlasNetworkPeering>() {
            let AtlasNetworkPeering { spec, metadata, .. } = &rival.object;
            let named = container_address(spec, markers::namespace(metadata)).and_then(|it| declared.get(&it));
            self.rivals.extend(WantedPeer::of(spec, named).map(|wanted| rival.narrowed(|_| wanted)));
        }
        for rival in around.rivals::<AtlasProject>() {
            self.rivals.extend(wanted_peers(&rival.object.spec).map(|wanted| rival.narrowed(|_| wanted)));
        }
    }

    fn status_of(&self, peer: &Peer, stated: Option<&Remote>) -> InlinePeerStatus {
        let container = self.containers.get(&peer.container_id).cloned().unwrap_or_default();
        let region = stated.and_then(Remote::region).or(peer.remote.region());
        let Peer { id, container_id, connection_id, status_name, status, .. } = peer.clone();
        InlinePeerStatus {
            id: Some(id),
            provider_name: Some(peer.remote.cloud().as_str().to_owned()),
            region: Some(region.unwrap_or_default().to_owned()),
            container_id: Some(container_id),
            vpc: Some(peer.remote.short_name().to_owned()),
            status_name,
            status,
            error_state_name: peer.error_state_name.clone(),
            error_state: peer.error_state.clone(),
            error_message: peer.error_message.clone(),
            connection_id,
            gcp_project_id: match &peer.remote {
                Remote::Gcp { gcp_project_id, .. } => Some(gcp_project_id.clone()),
                Remote::Aws { .. } | Remote::Azure { .. } => None,
            },
            atlas_gcp_project_id: container.gcp_project_id,
            atlas_network_name: container.network_name,
        }
    }
}
