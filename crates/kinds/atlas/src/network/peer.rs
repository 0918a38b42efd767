//! The steps and states of one peer, whether an AtlasNetworkPeering or a project asks for it.

use hawser_engine::{Change, Notice, Step, Verb};
use serde_json::{Value, json};

use super::place::Place;
use crate::api::Cloud;
use crate::client::network::{Container, Peer, Remote};
use crate::client::{self, Api};

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Create { container_id: String, remote: Remote },
    Update(Box<Peer>, Remote),
    Delete(Box<Peer>),
}

impl Action {
    /// The peer as the write leaves it. `None` if a create finds it there already.
    pub async fn send(self, api: &Api) -> client::Result<Option<Peer>> {
        match self {
            Self::Create { container_id, remote } => {
                let is_it = |it: &Peer| it.container_id == container_id && it.remote.network() == remote.network();
                api.create_peer(&container_id, &remote, is_it).await
            }
            Self::Update(peer, remote) => api.update_peer(&peer, &remote).await.map(Some),
            Self::Delete(peer) => api.delete_peer(&peer.id).await.map(|()| Some(peer.leaving())),
        }
    }
}

/// Atlas can list a failed or leaving peer beside its replacement. The last in this order is the one that counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Leaving,
    Failed,
    Creating,
    AwaitingUser,
    /// Atlas writes its routes, for a peer that has been accepted or changed.
    Finalizing,
    Available,
}

impl Stage {
    pub fn of(peer: &Peer) -> Self {
        match peer.state() {
            Some("TERMINATING" | "DELETING") => Self::Leaving,
            Some("FAILED" | "DELETION_FAILED") => Self::Failed,
            _ if peer.error().is_some() => Self::Failed,
            Some("PENDING_ACCEPTANCE" | "WAITING_FOR_USER") => Self::AwaitingUser,
            Some("FINALIZING") => Self::Finalizing,
            Some("AVAILABLE") => Self::Available,
            _ => Self::Creating,
        }
    }
}

/// Says what keeps the peer called `name` from being available.
pub fn explanation(name: &str, peer: &Peer, container: Option<&Container>) -> String {
    let state = peer.state().unwrap_or("in an unknown state");
    let google_side = container.and_then(|it| it.network_name.as_ref().zip(it.gcp_project_id.as_ref()));
    let detail = match (Stage::of(peer), peer.error(), &peer.connection_id, google_side) {
        (Stage::Failed, error, ..) => format!(
            ": {}; hawser does not make it anew, so remove it and then add it again",
            error.unwrap_or("Atlas gives no reason")
        ),
        (Stage::Leaving, Some(error), ..) => format!(", after the error {error}"),
        (Stage::AwaitingUser, _, Some(connection), _) => format!("; accept the connection {connection} in AWS"),
        (Stage::AwaitingUser, _, _, Some((network, project))) => {
            format!("; peer your network with {network} of the Google project {project}")
        }
        _ => String::new(),
    };
    format!("the {name} is {state}{detail}")
}

/// Only foreseen until the container has an id.
pub fn create(name: &str, remote: &Remote, container_id: Option<&str>) -> Step<Action> {
    let action = container_id.map(|id| Action::Create { container_id: id.to_owned(), remote: remote.clone() });
    Step::new(Verb::Create, name, "Atlas has none")
        .changing(Change::between("", &Value::Null, &json!(remote)))
        .by_if_known(action)
}

/// Only foreseen until the peer is available, since Atlas takes no change before that.
pub fn update(name: &str, peer: &Peer, remote: &Remote) -> Option<Step<Action>> {
    let changes = Change::between("", &json!(peer.remote.comparable()), &json!(remote.comparable()));
    let stage = Stage::of(peer);
    if changes.is_empty() || matches!(stage, Stage::Leaving | Stage::Failed) {
        return None;
    }
    let loss = match (peer.remote.route(), remote.route()) {
        _ if peer.remote.network() != remote.network() => {
            Some(format!("connections from {} end", peer.remote.network()))
        }
        (Some(old), Some(new)) if !new.contains(&old) => {
            Some(format!("connections from addresses in {old} that are not in {new} end"))
        }
        _ => None,
    };
    let action = (stage == Stage::Available).then(|| Action::Update(Box::new(peer.clone()), remote.clone()));
    Some(
        Step::new(Verb::Update, name, "it differs from the spec").changing(changes).losing_if(loss).by_if_known(action),
    )
}

/// `None` once Atlas is deleting it.
pub fn delete(name: &str, peer: &Peer, why: &str) -> Option<Step<Action>> {
    let also = match peer.remote.cloud() {
        Cloud::Aws => ", and with the project's last peer Atlas drops the security groups from the access list",
        Cloud::Azure | Cloud::Gcp => "",
    };
    let step = Step::new(Verb::Delete, name, why).losing(format!("connections from that network end{also}"));
    (Stage::of(peer) != Stage::Leaving).then(|| step.by(Action::Delete(Box::new(peer.clone()))))
}

/// Names a VPC region in the spec that is not the peer's.
pub fn region_remark(peer: &Peer, container: &Container, remote: &Remote) -> Option<Notice> {
    let (stated, actual) = (remote.region()?, peer.remote.region().or(container.settings.any_region())?);
    let differs = Place::new(Cloud::Aws, Some(stated)) != Place::new(Cloud::Aws, Some(actual));
    let message = format!(
        "accepterRegionName is {stated}, but Atlas has {} in {actual} and cannot change that",
        peer.remote.short_name()
    );
    (differs && peer.remote.network() == remote.network()).then(|| Notice::left_alone(message))
}
