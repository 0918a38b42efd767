//! AtlasNetworkContainer.

use hawser_engine::{Address, Advice, Applied, Change, ClusterError, Invalid, Reader, Shown, Step, Verb};

use super::inline;
use super::peering::Peering;
use super::place::{ContainerChoice, Place, check_block};
use crate::api::{AtlasNetworkContainer, AtlasNetworkPeering, Cloud, ContainerSpec, ContainerStatus, ProjectSpec};
use crate::client::network::{Container, ContainerSettings};
use crate::client::{self, Api};
use crate::lifecycle::{
    Because, CORRECT, Cleanup, Decoded, Installation, Lifecycle, Managed, Outcome, Part, Plan, Problem, ProjectRefs,
    Reason, Surroundings, awaits_approval, claims,
};
use crate::naming::listed;
use crate::private_endpoint::region;

const CONDITION: &str = "NetworkContainerReady";
const FAILED: Reason =
    Reason::Declared { name: "NetworkContainerNotConfigured", condition: CONDITION, advice: CORRECT };
const NOT_DELETED: Reason = Reason::Declared {
    name: "NetworkContainerNotDeleted",
    condition: CONDITION,
    advice: Advice::Act("Delete the peers and clusters in the container, or set hawser.dev/deletion-policy to keep."),
};

pub struct NetworkContainer;

#[derive(Default)]
pub struct State {
    container: Option<Container>,
    /// The networks that are peered with it. Read only for a deletion.
    peered: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Create(ContainerSettings),
    Update(String, ContainerSettings),
    Delete(String),
}

impl Managed for NetworkContainer {
    type Object = AtlasNetworkContainer;
    type Spec = ContainerSpec;
    type Status = ContainerStatus;
    type State = State;

    const REASONS: &'static [Reason] = &[FAILED, NOT_DELETED];
    const IS_NEWLY_SERVED: bool = true;

    fn project_refs(spec: &ContainerSpec, namespace: &str) -> ProjectRefs {
        ProjectRefs::in_project(&spec.project_ref, &spec.external_project_ref, &spec.connection_secret, namespace)
    }

    fn resource(spec: &ContainerSpec) -> Option<String> {
        Some(Place::in_spec(spec).container_name())
    }

    fn has_resource(status: &ContainerStatus) -> bool {
        status.id.is_some()
    }

    /// The id lets peerings begin, which locks the block. So it is not published until a first change is made,
    /// unless that is not held and the block is locked already.
    fn status(view: &Decoded<Self>, state: &State, outcome: &Outcome) -> ContainerStatus {
        let awaits_change =
            |it: &Container| awaits_approval(outcome) || (has_another_block(it, view.spec) && !it.is_provisioned());
        let is_own = |it: &&Container| !awaits_change(it) || view.status().id.as_ref() == Some(&it.id);
        let container = state.container.as_ref().filter(is_own);
        ContainerStatus {
            id: container.map(|it| it.id.clone()),
            provisioned: container.is_some_and(Container::is_provisioned).then_some(true),
            ..ContainerStatus::default()
        }
    }

    /// A peer makes Atlas provision the container, so the object asks to be woken when a peering is available or gone.
    async fn observe(view: &Decoded<'_, Self>, api: &Api, reader: &Reader, _: &Installation) -> Result<State, Problem> {
        if reader.is_switched_on::<AtlasNetworkPeering>() {
            let container = Address::of(view.object);
            for key in [claims::peered_in(&container), container.to_string()] {
                reader.claimants::<Lifecycle<Peering>>(&key).await?;
            }
        }
        State::observe(view, api, &Surroundings::default()).await
    }

    async fn cleanup(view: &Decoded<'_, Self>, reader: &Reader) -> Result<Cleanup, ClusterError> {
        if !reader.is_switched_on::<AtlasNetworkPeering>() {
            return Ok(Cleanup::default());
        }
        let dependents = claims::addresses::<Lifecycle<Peering>>(reader, &Address::of(view.object).to_string()).await?;
        Ok(Cleanup { dependents, ..Cleanup::default() })
    }

    /// A project's entry that gives a `containerId` has a peer there, for which a deletion waits.
    fn is_inline_in(spec: &ContainerSpec, project: &ProjectSpec) -> bool {
        let own = Some(ContainerChoice::At(Place::in_spec(spec)));
        inline::wanted_peers(project).any(|peer| peer.container == own)
    }
}

impl Part<NetworkContainer> for State {
    type Action = Action;

    const CONDITION: &'static str = CONDITION;
    const UNREAD: Reason = FAILED;

    async fn read(view: &Decoded<'_, NetworkContainer>, api: &Api) -> client::Result<Self> {
        let Some(container) = find(view.spec, api).await? else { return Ok(Self::default()) };
        let peers = api.peers(view.spec.provider).await?.into_iter().filter(|peer| peer.container_id == container.id);
        let peered = peers.map(|peer| peer.remote.short_name().to_owned()).collect();
        Ok(Self { container: Some(container), peered })
    }

    async fn observe(view: &Decoded<'_, NetworkContainer>, api: &Api, _: &Surroundings) -> Result<Self, Problem> {
        Ok(Self { container: find(view.spec, api).await.because(FAILED)?, peered: Vec::new() })
    }

    fn plan(&self, view: &Decoded<NetworkContainer>) -> Plan<Action> {
        let (place, block) = (Place::in_spec(view.spec), &view.spec.cidr_block);
        let step = match (&self.container, &view.spec.id) {
            (None, Some(id)) => {
                return Outcome::retry(FAILED, format!("the project has no container with the id {id} in {place}"))
                    .into();
            }
            (None, None) if block.is_none() && place.cloud != Cloud::Aws => {
                return Outcome::retry(FAILED, format!("spec.cidrBlock is needed to make a container in {place}"))
                    .into();
            }
            (None, None) => place.create_container(block.as_deref(), Action::Create),
            (Some(present @ Container { id, settings, .. }), _) if has_another_block(present, view.spec) => {
                let changed = ContainerSettings { atlas_cidr_block: block.clone(), ..settings.clone() };
                Step::new(Verb::Update, place.container_name(), "its addresses differ from the spec")
                    .changing([Change::new("atlasCidrBlock", Shown::of(&settings.atlas_cidr_block), Shown::of(block))])
                    .by(Action::Update(id.clone(), changed))
            }
            (Some(_), _) => return Outcome::Ready.into(),
        };
        Plan { steps: vec![step.repairing(view.is_unedited())], outcome: Outcome::Ready }
    }

    fn plan_deletion(&self, _: &Decoded<NetworkContainer>) -> Plan<Action> {
        let Some(container) = &self.container else { return Outcome::Ready.into() };
        let step = Place::of(container).delete_container("its object is being deleted");
        if self.peered.is_empty() {
            return Plan { steps: vec![step.by(Action::Delete(container.id.clone()))], outcome: Outcome::Ready };
        }
        let message = format!("waiting for the deletion of the container's peers to {}", listed(&self.peered));
        Plan { steps: vec![step], outcome: Outcome::waiting(NOT_DELETED, message) }
    }

    async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        self.container = match action {
            Action::Create(settings) => match api.create_container(&settings).await.because(FAILED)? {
                None => return Ok(Applied::Conflicted),
                created => created,
            },
            Action::Update(id, settings) => Some(api.update_container(&id, &settings).await.because(FAILED)?),
            Action::Delete(id) => {
                api.delete_container(&id).await.because(NOT_DELETED)?;
                None
            }
        };
        Ok(Applied::Recorded)
    }

    fn exists(&self) -> bool {
        self.container.is_some()
    }

    fn check(view: &Decoded<NetworkContainer>) -> Vec<Invalid> {
        let spec = view.spec;
        let lacks_region = spec.provider != Cloud::Gcp && spec.region.is_none();
        let region = lacks_region.then(|| Invalid::new("spec.region", "is required on AWS and Azure"));
        region.into_iter().chain(check_block("spec.cidrBlock", spec.cidr_block.as_deref())).collect()
    }

    fn doubts(spec: &ContainerSpec) -> Vec<Invalid> {
        spec.region.iter().filter_map(|name| region::doubt(spec.provider, "spec.region".to_owned(), name)).collect()
    }
}

fn has_another_block(container: &Container, spec: &ContainerSpec) -> bool {
    spec.cidr_block.is_some() && spec.cidr_block != container.settings.atlas_cidr_block
}

async fn find(spec: &ContainerSpec, api: &Api) -> client::Result<Option<Container>> {
    let place = Place::in_spec(spec);
    let is_it = |it: &Container| Place::of(it) == place && spec.id.as_ref().is_none_or(|id| *id == it.id);
    Ok(api.containers(spec.provider).await?.into_iter().find(is_it))
}
