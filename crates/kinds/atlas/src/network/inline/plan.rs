//! The steps towards a project's `networkPeers`.

use hawser_engine::Step;

use super::comparison::{Comparison, Entry};
use super::{AWAITS_USER, Action, InlinePeers, NOT_READY, containers};
use crate::api::Cloud;
use crate::client::network::Peer;
use crate::lifecycle::{Outcome, Plan, Problem};
use crate::network::peer::{self, Stage};
use crate::parts::field::Field;
use crate::project::Project;

pub fn plan(comparison: &Comparison) -> Plan<Action> {
    let Comparison { view, wanted, present, owned, obstacles, .. } = comparison;
    let dropped: Vec<_> = comparison.dropped().collect();
    let is_repair = InlinePeers::is_unedited(view);
    let mut problems = Vec::from_iter(obstacles.values().cloned());
    let mut of_peers = Vec::new();
    for (name, entry) in wanted.iter().filter(|(name, _)| !obstacles.contains_key(*name)) {
        let container = comparison.containers.get(&entry.place);
        let step = match present.get(name) {
            Some(peer) => {
                problems.extend(progress(comparison, name, peer));
                peer::update(name, peer, &entry.remote)
            }
            None => {
                problems.push(Problem::waiting(NOT_READY, format!("Atlas has yet to make the {name}")));
                Some(peer::create(name, &entry.remote, container.map(|it| it.id.as_str())))
            }
        };
        let must_wait = || container.is_some_and(|it| is_route_taken(entry, &it.id, &dropped));
        of_peers.extend(step.map(|step| if must_wait() { step.foreseen() } else { step.repairing(is_repair) }));
    }
    for (name, peer) in dropped {
        of_peers.extend(peer::delete(name, peer, "it was removed from the spec"));
        problems.push(leaving(name, peer));
    }

    let mut steps = Vec::from_iter(owned.record::<Project, InlinePeers, _>(view, |name| wanted.contains_key(name)));
    steps.extend(containers::steps(comparison));
    steps.extend(of_peers.into_iter().map(|step| step.map(Action::Peer)));
    // A step that is only foreseen would hold back those of the other peers.
    steps.sort_by_key(|step: &Step<Action>| !step.can_be_taken());
    let main = problems.into_iter().rev().max_by_key(|problem| (problem.urgency, !problem.reason.is_idle()));
    Plan { steps, outcome: main.map_or(Outcome::Ready, Outcome::from) }
}

/// Containers go with the project.
pub fn plan_deletion(comparison: &Comparison) -> Plan<Action> {
    let is_own = |name: &String| comparison.is_owned(name) || comparison.wanted.contains_key(name);
    let own: Vec<_> = comparison.present.iter().filter(|(name, _)| is_own(name)).collect();
    let steps = own.iter().filter_map(|(name, peer)| peer::delete(name, peer, "its project is being deleted"));
    let outcome = own.first().map_or(Outcome::Ready, |(name, peer)| leaving(name, peer).into());
    Plan { steps: steps.map(|step| step.map(Action::Peer)).collect(), outcome }
}

/// Atlas refuses a route that overlaps another in the container, so a peer that is being replaced must go first.
fn is_route_taken(entry: &Entry, container_id: &str, dropped: &[(&String, &Peer)]) -> bool {
    let Some(route) = entry.remote.route() else { return false };
    let neighbours = dropped.iter().filter(|(_, peer)| peer.container_id == container_id);
    neighbours.filter_map(|(_, peer)| peer.remote.route()).any(|other| other.contains(&route) || route.contains(&other))
}

fn progress(comparison: &Comparison, name: &str, peer: &Peer) -> Option<Problem> {
    let container = comparison.state.containers.get(&peer.container_id);
    let message = peer::explanation(name, peer, container);
    // The user needs these names for their own side.
    let lacks_names = peer.remote.cloud() == Cloud::Gcp
        && container.is_none_or(|it| it.gcp_project_id.is_none() || it.network_name.is_none());
    Some(match Stage::of(peer) {
        Stage::Available if lacks_names => Problem::waiting(NOT_READY, "Atlas has yet to name its network on GCP"),
        Stage::Available => return None,
        Stage::Failed => Problem::retry(NOT_READY, message),
        Stage::AwaitingUser => Problem::waiting(AWAITS_USER, message),
        Stage::Creating | Stage::Finalizing | Stage::Leaving => Problem::waiting(NOT_READY, message),
    })
}

fn leaving(name: &str, peer: &Peer) -> Problem {
    Problem::waiting(NOT_READY, peer::explanation(name, &peer.clone().leaving(), None))
}
