//! What the in-memory views of hawser's own kinds have in common.

use std::sync::Arc;

use tokio::sync::watch;

use super::follow::{Filter, Update, Updates};
use crate::{Cluster, ClusterError};

#[derive(Default)]
enum State {
    #[default]
    Empty,
    Failed(String),
    Filled,
    /// Its watch broke, so what it holds may be out of date.
    Refilling,
}

/// Whether a view has caught up with the cluster. Readers wait for that, or they would take a new object for absent.
#[derive(Default)]
pub struct SyncState(watch::Sender<State>);

impl SyncState {
    /// To be called once the view has absorbed `update`.
    pub fn note(&self, update: &Update) {
        let state = match (update, &*self.0.borrow()) {
            (Update::ListEnded | Update::Crd(None), _) => State::Filled,
            (Update::Listing, State::Filled) => State::Refilling,
            (Update::Failed(_), State::Filled) => return,
            // Readers sit out an outage, so that their objects' conditions do not flicker.
            (Update::Failed(error), State::Refilling) if !error.is_forbidden() => return,
            (Update::Failed(error), _) => State::Failed(error.to_string()),
            _ => return,
        };
        self.0.send_replace(state);
    }

    pub async fn wait(&self) -> Result<(), ClusterError> {
        match self.0.subscribe().wait_for(|state| matches!(state, State::Filled | State::Failed(_))).await.as_deref() {
            Ok(State::Failed(problem)) => Err(ClusterError::Unlisted(problem.clone())),
            _ => Ok(()),
        }
    }
}

/// Follows a kind in every shard. An operator that RBAC confines to one namespace has no other objects to consider.
pub async fn feed(
    cluster: Arc<Cluster>,
    crd_name: &'static str,
    mut fallback_namespace: Option<String>,
    absorb: impl Fn(&Update),
) {
    let follow = |namespace| Updates::follow(cluster.clone(), crd_name, Filter { namespace, labels: None });
    let mut updates = follow(None);
    while let Some(update) = updates.next().await {
        match &update {
            Update::Failed(error) if error.is_forbidden() && fallback_namespace.is_some() => {
                updates = follow(fallback_namespace.take());
            }
            _ => absorb(&update),
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn a_view_is_not_believed_while_it_is_being_listed_again() {
        let sync = SyncState::default();
        let after = |update| {
            sync.note(&update);
            sync.wait().now_or_never().map(|answer| answer.is_ok())
        };
        let outage = || Update::Failed(ClusterError::Unreachable(String::new()));
        let first = [Update::Listing, outage(), Update::ListEnded, outage()];
        assert_eq!(first.map(after), [None, Some(false), Some(true), Some(true)]);
        assert_eq!([Update::Listing, outage(), Update::ListEnded].map(after), [None, None, Some(true)]);
    }
}
