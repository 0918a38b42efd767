//! The loop of both kinds of ObservedObjectCollection.
//!
//! A collection keeps one Object, a *member*, for each resource that its criteria find, a *match*. It has no finalizer:
//! it owns its members, so Kubernetes deletes them with it.

mod check;
mod describe;
mod member;
mod observe;
mod plan;
mod report;
#[cfg(test)]
mod tests;
mod view;

use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use hawser_engine::{
    Address, Applied, Canary, ClusterError, Kind, Outcome, Phase, Plan, Reader, Report, Subject, Timing, Writer,
};
use kube::api::{ObjectMeta, PropagationPolicy};
pub use member::claim_of_member;
use member::{FIELD_MANAGER, Member};
use observe::Observed;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::{Instant, sleep_until};
use view::{AnyCollection, CollectionView};

use crate::ObjectFlags;
use crate::api::CollectionStatus;
use crate::object::PAUSED;
use crate::problem::{Problem, Reason, Result, as_error};

/// The least time between two lists for one collection. Any change to a resource of the observed kind wakes it.
const LIST_INTERVAL: Duration = Duration::from_secs(1);

pub struct Collections<C> {
    flags: Arc<ObjectFlags>,
    /// When each collection may list again, by its namespace and name.
    next_lists: Mutex<HashMap<(Option<String>, String), Instant>>,
    scope: PhantomData<C>,
}

pub enum Action {
    Apply { member: Address, manifest: Value, if_refused: Reason },
    Delete { member: Address, uid: String },
}

impl<C> Collections<C> {
    pub fn new(flags: &Arc<ObjectFlags>) -> Self {
        Self { flags: flags.clone(), next_lists: Mutex::default(), scope: PhantomData }
    }

    async fn wait_for_turn(&self, view: CollectionView<'_>) {
        let key = (view.tenant.map(str::to_owned), view.name().to_owned());
        let turn = self.next_lists.lock().get(&key).copied();
        if let Some(turn) = turn {
            sleep_until(turn).await;
        }
        self.next_lists.lock().insert(key, Instant::now() + LIST_INTERVAL);
    }
}

impl<C: AnyCollection> Kind for Collections<C> {
    type Status = CollectionStatus;
    type Observed = Observed;
    type Action = Action;
    type Reason = Reason;

    const FINALIZERS: &'static [&'static str] = &[];
    const TIMING: Timing = Timing { progress: Duration::from_secs(30), ..Timing::DEFAULT };

    async fn observe(&self, subject: &Subject<C>, reader: &Reader) -> Result<Observed> {
        let view = subject.object.view();
        let is_canary = reader.is_canary() && Canary::if_annotated(view.metadata) == Canary::Serve;
        let mut observed = Observed { is_paused: view.is_paused(is_canary), ..Observed::default() };
        if subject.phase != Phase::Live || observed.is_paused {
            return Ok(observed);
        }
        let is_older = reader.is_older_than_upgrade::<Self>(view.metadata).await;
        observed.is_older_than_upgrade = is_older.map_err(|error| as_error(error.into()))?;
        self.wait_for_turn(view).await;
        observed.problem = observed.read::<C>(view, reader, &self.flags).await.err();
        Ok(observed)
    }

    fn plan(subject: &Subject<C>, observed: &Observed) -> Plan<Action, Reason> {
        plan::plan(subject.object.view(), subject.phase, observed)
    }

    async fn apply(&self, action: Action, observed: &mut Observed, writer: &Writer) -> Result<Applied> {
        let refusal = |reason, member: &Address, error: ClusterError| {
            as_error(Problem { reason, ..Problem::from(error) }.within(member))
        };
        match action {
            Action::Apply { member, manifest, if_refused } => {
                let stored = writer.apply(&member, &manifest, FIELD_MANAGER).await;
                let stored = stored.map_err(|error| refusal(if_refused, &member, error))?;
                let Ok(stored) = serde_json::from_value::<Member>(stored) else { return Ok(Applied::ObserveAgain) };
                observed.objects.insert(member.name, stored);
            }
            Action::Delete { member, uid } => {
                let deleted = writer.delete(&member, &uid, PropagationPolicy::Background).await;
                deleted.map_err(|error| refusal(Reason::Delete, &member, error))?;
                observed.objects.remove(&member.name);
            }
        }
        Ok(Applied::Recorded)
    }

    fn report(
        subject: &Subject<C>,
        observed: Option<&Observed>,
        outcome: &Outcome<Reason>,
    ) -> Report<CollectionStatus> {
        report::report(subject.object.view(), subject.phase, observed, outcome)
    }

    /// Apart from the Objects of the same config, whose workers must not wait for a collection's turn.
    fn lane(collection: &C) -> String {
        format!("{} collections", collection.view().config().map(|config| config.key()).unwrap_or_default())
    }

    async fn canary(metadata: &ObjectMeta, _: &Reader) -> Result<Canary, ClusterError> {
        Ok(Canary::if_paused_by(metadata, PAUSED, "true"))
    }

    fn forget(&self, namespace: Option<&str>, name: &str) {
        self.next_lists.lock().remove(&(namespace.map(str::to_owned), name.to_owned()));
    }
}
