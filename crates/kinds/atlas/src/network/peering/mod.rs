//! AtlasNetworkPeering.

mod find;
mod rivals;

use hawser_engine::{Address, Advice, Applied, ClusterError, Invalid, Notice, Reader, Stake};
use jiff::Timestamp;
use serde_json::json;

use super::PEER_CONDITION;
use super::peer::{self, Action, Stage};
use super::place::check_block;
use crate::api::{
    AtlasNetworkContainer, AtlasNetworkPeering, AwsPeeringStatus, AzurePeeringStatus, Cloud, GcpPeeringStatus,
    ONE_CONTAINER, PeeringSpec, PeeringStatus,
};
use crate::client::network::{Container, Peer, Remote};
use crate::client::{self, Api};
use crate::lifecycle::{
    Because, CORRECT, Decoded, Managed, Outcome, Part, Plan, Problem, ProjectRefs, Reason, Successor, Surroundings,
    awaits_approval, claims, fields_in_use, ownership,
};
use crate::sharing::Sharer;

const FAILED: Reason = reason("NetworkPeeringNotConfigured", CORRECT);
const MISSING_CONTAINER: Reason =
    reason("NetworkPeeringMissingContainer", Advice::Act("Create or correct the container that the message names."));
const CREATING: Reason = reason("NetworkPeeringConnectionCreating", Advice::Wait);
const UPDATING: Reason = reason("NetworkPeeringConnectionUpdating", Advice::Wait);
const CLOSING: Reason = reason("NetworkPeeringConnectionClosing", Advice::Wait);
const PENDING: Reason = Reason::AwaitsUser {
    name: "NetworkPeeringConnectionPending",
    condition: PEER_CONDITION,
    advice: Advice::Act("Complete the peering in your own cloud account, as the message says."),
};

/// The note with the id of the container that a create was sent to. With it, a deletion finds a peer whose id was
/// never stored, even after the AtlasNetworkContainer has gone.
const CONTAINER_NOTE: &str = "container";
/// Of all the steps, since the network in their description can change.
const STEP_KEY: &str = "peer";

pub struct Peering;

#[derive(Default)]
pub struct State {
    peer: Option<Peer>,
    /// Where the peer is, or is to be.
    container: Option<Container>,
    /// Why `containerRef` does not lead to that container.
    container_problem: Option<Problem>,
    /// Whether the AtlasNetworkContainer has yet to take that container on. A peer would lock its block before that.
    is_container_pending: bool,
    /// The other objects that ask for the same peer.
    rivals: Vec<Sharer<()>>,
}

impl Managed for Peering {
    type Object = AtlasNetworkPeering;
    type Spec = PeeringSpec;
    type Status = PeeringStatus;
    type State = State;

    const REASONS: &'static [Reason] = &[FAILED, MISSING_CONTAINER, CREATING, UPDATING, CLOSING, PENDING];
    const IS_NEWLY_SERVED: bool = true;
    /// Specs can name one container in several ways, so only [`rivals`] can tell who else stands for the peer.
    const IS_SHARED: bool = true;

    fn project_refs(spec: &PeeringSpec, namespace: &str) -> ProjectRefs {
        ProjectRefs::in_project(&spec.project_ref, &spec.external_project_ref, &spec.connection_secret, namespace)
    }

    /// The network is not a part of it, because an edit turns the same peer to another network.
    fn resource(spec: &PeeringSpec) -> Option<String> {
        let container = spec.container_ref.name.as_ref().or(spec.container_ref.id.as_ref())?;
        Some(format!("the peer in the network container {container}"))
    }

    fn contents(spec: &PeeringSpec, _: Timestamp) -> String {
        Remote::in_spec(spec).map(|remote| format!("the {}", name(&remote))).unwrap_or_default()
    }

    fn has_resource(status: &PeeringStatus) -> bool {
        status.id.is_some()
    }

    fn stakes(view: &Decoded<Self>) -> Vec<Stake> {
        ownership::stakes(view).into_iter().chain(rivals::stake(view)).collect()
    }

    fn claims(peering: &AtlasNetworkPeering, refs: &ProjectRefs) -> Vec<String> {
        let container = container_address(&peering.spec, peering.metadata.namespace.as_deref().unwrap_or_default());
        let has_peer = peering.status.as_ref().is_some_and(Self::has_resource);
        let access = refs.project_key().filter(|_| has_peer).map(|key| claims::private_access_to(&key));
        let is_available = peering.status.as_ref().is_some_and(|it| it.status.as_deref() == Some("AVAILABLE"));
        let peered = container.as_ref().filter(|_| is_available).map(claims::peered_in);
        container.iter().map(Address::to_string).chain(access).chain(peered).collect()
    }

    async fn read_kubernetes(
        view: &Decoded<'_, Self>,
        state: &mut State,
        api: &Api,
        reader: &Reader,
    ) -> Result<(), ClusterError> {
        state.rivals = rivals::read(view, state, api, reader).await?;
        if state.leave_former_peer_to_rivals(view.spec) {
            state.rivals = rivals::read(view, state, api, reader).await?;
        }
        Ok(())
    }

    async fn successor(
        view: &Decoded<'_, Self>,
        state: &mut State,
        api: &Api,
        reader: &Reader,
    ) -> Result<Option<Successor>, Problem> {
        let unresolved = ownership::unresolved(view, api, reader).await?;
        let heir = rivals::read(view, state, api, reader).await?.into_iter().next();
        Ok(heir.map(|heir| Successor::Heir(heir.address)).or(unresolved))
    }

    /// The id makes the peer this object's, so one that is another's or whose first change is held is not shown.
    fn status(view: &Decoded<Self>, state: &State, outcome: &Outcome) -> PeeringStatus {
        let is_own = |peer: &&Peer| {
            state.owner().is_none() && (!awaits_approval(outcome) || view.status().id.as_ref() == Some(&peer.id))
        };
        let Some(peer) = state.peer.as_ref().filter(is_own) else { return PeeringStatus::default() };
        let Container { vpc_id, azure_subscription_id, vnet_name, gcp_project_id, network_name, .. } =
            state.container.clone().unwrap_or_default();
        let aws = AwsPeeringStatus { vpc_id, connection_id: peer.connection_id.clone() };
        let azure = AzurePeeringStatus { subscription_id: azure_subscription_id, vnet_name };
        let gcp = GcpPeeringStatus { project_id: gcp_project_id, network_name };
        PeeringStatus {
            id: Some(peer.id.clone()),
            status: peer.state().map(str::to_owned),
            aws_status: unless_empty(aws),
            azure_status: unless_empty(azure),
            gcp_status: unless_empty(gcp),
            ..PeeringStatus::default()
        }
    }

    fn without_effect(spec: &PeeringSpec) -> Vec<String> {
        let others = Cloud::ALL.into_iter().filter(|cloud| *cloud != spec.provider);
        let pointers: Vec<_> = others.map(|cloud| format!("/{}", block_name(cloud))).collect();
        fields_in_use(spec, &Vec::from_iter(pointers.iter().map(String::as_str)))
    }
}

impl Part<Peering> for State {
    type Action = Action;

    const CONDITION: &'static str = PEER_CONDITION;
    const UNREAD: Reason = FAILED;

    async fn read(view: &Decoded<'_, Peering>, api: &Api) -> client::Result<Self> {
        find::for_deletion(view, api).await
    }

    fn referents(spec: &PeeringSpec, namespace: &str) -> Vec<Address> {
        Vec::from_iter(container_address(spec, namespace))
    }

    async fn observe(view: &Decoded<'_, Peering>, api: &Api, around: &Surroundings) -> Result<Self, Problem> {
        find::for_live_object(view, api, around).await.because(FAILED)
    }

    fn plan(&self, view: &Decoded<Peering>) -> Plan<Action> {
        let Some(remote) = Remote::in_spec(view.spec) else { return Outcome::Ready.into() };
        let name = name(&remote);
        if let Some(owner) = self.owner() {
            let message = format!(
                "the {name} belongs to {owner}; this object changes nothing, and takes over when that one is deleted"
            );
            return Outcome::stuck(Reason::Conflict, message).into();
        }
        match (&self.peer, &view.spec.id, &self.container_problem) {
            (None, Some(id), _) => Outcome::retry(FAILED, format!("the project has no {name} with the id {id}")).into(),
            (None, None, _) => self.plan_creation(view, &name, &remote),
            (Some(_), _, Some(problem)) => Outcome::from(problem.clone()).into(),
            (Some(peer), _, None) => {
                let update = peer::update(&name, peer, &remote);
                let steps = Vec::from_iter(update.map(|step| step.keyed(STEP_KEY).repairing(view.is_unedited())));
                Plan { steps, outcome: self.progress(peer) }
            }
        }
    }

    fn plan_deletion(&self, _: &Decoded<Peering>) -> Plan<Action> {
        let Some(peer) = &self.peer else { return Outcome::Ready.into() };
        let name = name(&peer.remote);
        let step = peer::delete(&name, peer, "its object is being deleted").map(|step| step.keyed(STEP_KEY));
        let message = peer::explanation(&name, &peer.clone().leaving(), None);
        Plan { steps: Vec::from_iter(step), outcome: Outcome::waiting(CLOSING, message) }
    }

    async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        self.peer = action.send(api).await.because(FAILED)?;
        Ok(if self.peer.is_some() { Applied::Recorded } else { Applied::Conflicted })
    }

    fn exists(&self) -> bool {
        self.peer.is_some() && self.owner().is_none()
    }

    fn check(view: &Decoded<Peering>) -> Vec<Invalid> {
        let (spec, mut faults) = (view.spec, Vec::new());
        if spec.container_ref.name.is_some() == spec.container_ref.id.is_some() {
            faults.push(Invalid::new("spec.containerRef", ONE_CONTAINER));
        }
        let block = block_name(spec.provider);
        let written = json!(spec);
        let Some(fields) = written[block].as_object() else {
            faults.push(Invalid::new(format!("spec.{block}"), format!("is required on {}", spec.provider.as_str())));
            return faults;
        };
        let empty = fields.iter().filter(|(_, value)| **value == "");
        faults.extend(empty.map(|(field, _)| Invalid::new(format!("spec.{block}.{field}"), "must not be empty")));
        let route = written[block]["routeTableCidrBlock"].as_str().filter(|route| !route.is_empty());
        faults.extend(check_block(format!("spec.{block}.routeTableCidrBlock"), route));
        faults
    }

    fn remarks(&self, view: &Decoded<Peering>) -> Vec<Notice> {
        let remark =
            || peer::region_remark(self.peer.as_ref()?, self.container.as_ref()?, &Remote::in_spec(view.spec)?);
        Vec::from_iter(remark())
    }
}

impl State {
    fn owner(&self) -> Option<&Address> {
        self.rivals.iter().find(|rival| rival.has_precedence).map(|rival| &rival.address)
    }

    /// Forgets a peer that the spec has turned away from while another object still asks for it, and says if it did.
    fn leave_former_peer_to_rivals(&mut self, spec: &PeeringSpec) -> bool {
        let network = Remote::in_spec(spec).map(|remote| remote.network());
        let is_asked_for = !self.rivals.is_empty();
        self.peer.take_if(|peer| is_asked_for && Some(peer.remote.network()) != network).is_some()
    }

    fn plan_creation(&self, view: &Decoded<Peering>, name: &str, remote: &Remote) -> Plan<Action> {
        let container_id = self.container.as_ref().filter(|_| !self.is_container_pending).map(|it| it.id.clone());
        let create = peer::create(name, remote, container_id.as_deref()).keyed(STEP_KEY).repairing(view.is_unedited());
        if container_id.is_none() {
            let pending = || Problem::waiting(MISSING_CONTAINER, "waiting for the AtlasNetworkContainer to get its id");
            return Plan {
                steps: vec![create],
                outcome: self.container_problem.clone().unwrap_or_else(pending).into(),
            };
        }
        let note = view.record_note(PEER_CONDITION, CONTAINER_NOTE, &container_id, "a deletion must find the peer");
        let steps = note.map(|step| step.preparing_next_write()).into_iter().chain([create]).collect();
        Plan { steps, outcome: Outcome::waiting(CREATING, format!("Atlas has yet to make the {name}")) }
    }

    fn progress(&self, peer: &Peer) -> Outcome {
        let message = peer::explanation(&name(&peer.remote), peer, self.container.as_ref());
        match Stage::of(peer) {
            Stage::Available => Outcome::Ready,
            Stage::Failed => Outcome::retry(FAILED, message),
            Stage::Creating => Outcome::waiting(CREATING, message),
            Stage::AwaitingUser => Outcome::waiting(PENDING, message),
            Stage::Finalizing => Outcome::waiting(UPDATING, message),
            Stage::Leaving => Outcome::waiting(CLOSING, message),
        }
    }
}

pub fn container_address(spec: &PeeringSpec, namespace: &str) -> Option<Address> {
    spec.container_ref.name.as_deref().map(|name| Address::namespaced::<AtlasNetworkContainer>(namespace, name))
}

fn name(remote: &Remote) -> String {
    format!("peer to {}", remote.network())
}

fn block_name(cloud: Cloud) -> &'static str {
    match cloud {
        Cloud::Aws => "awsConfiguration",
        Cloud::Azure => "azureConfiguration",
        Cloud::Gcp => "gcpConfiguration",
    }
}

fn unless_empty<T: Default + PartialEq>(block: T) -> Option<T> {
    (block != T::default()).then_some(block)
}

const fn reason(name: &'static str, advice: Advice) -> Reason {
    Reason::Declared { name, condition: PEER_CONDITION, advice }
}
