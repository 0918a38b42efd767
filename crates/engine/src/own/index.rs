//! What the in-memory views of hawser's own kinds have in common.

use std::sync::Arc;

use tokio::sync::watch;

use super::follow::{Filter, Update, Updates};
use crate::{Cluster, ClusterError};

#[derive(Clone, Default, PartialEq)]
enum State {
    #[default]
    Empty,
    Failed(String),
    Filled,
}

/// Whether a view has seen its first whole list.
#[derive(Default)]
pub struct Fill(watch::Sender<State>);

impl Fill {
    /// To be called once the view has absorbed `update`.
    pub fn note(&self, update: &Update) {
        let state = match update {
            Update::ListEnded | Update::Crd(None) => State::Filled,
            Update::Failed(error) if *self.0.borrow() != State::Filled => State::Failed(error.to_string()),
            _ => return,
        };
        self.0.send_replace(state);
    }

    pub async fn wait(&self) -> Result<(), ClusterError> {
        match self.0.subscribe().wait_for(|state| *state != State::Empty).await.as_deref() {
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
