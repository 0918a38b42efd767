//! The loop of both kinds of Object.

mod apply;
mod budget;
mod changes;
mod describe;
mod doubts;
mod go_notation;
mod identity;
mod manifest;
mod memo;
mod observe;
mod outline;
mod ownership;
mod plan;
mod policy;
mod readiness;
mod redaction;
mod report;
mod resource_id;
mod secrets;
#[cfg(test)]
mod tests;
mod view;

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use apply::Action;
use hawser_engine::{Applied, Canary, ClusterError, Kind, Outcome, Plan, Reader, Report, Subject, Timing, Writer};
use kube::api::ObjectMeta;
pub use observe::Guard;
use observe::Observed;
pub use outline::outline;
pub use readiness::CEL;
pub use report::{READY, SYNCED, synced};
pub use resource_id::ResourceId;
use view::{AnyObject, FINALIZER};
pub use view::{ObjectView, PAUSED};

use crate::ObjectFlags;
use crate::api::ObjectStatus;
use crate::problem::{Reason, Result, as_error};

pub struct Objects<O> {
    flags: Arc<ObjectFlags>,
    scope: PhantomData<O>,
}

impl<O> Objects<O> {
    pub fn new(flags: &Arc<ObjectFlags>) -> Self {
        Self { flags: flags.clone(), scope: PhantomData }
    }
}

impl<O: AnyObject> Kind for Objects<O> {
    type Status = ObjectStatus;
    type Observed = Observed;
    type Action = Action;
    type Reason = Reason;

    const EVENT_SOURCE: &'static str = O::EVENT_SOURCE;
    const FINALIZERS: &'static [&'static str] = &[FINALIZER];
    const TIMING: Timing = Timing { progress: Duration::from_secs(30), ..Timing::DEFAULT };

    async fn observe(&self, subject: &Subject<O>, reader: &Reader) -> Result<Observed> {
        observe::observe(&subject.object, subject.phase, reader, &self.flags).await.map_err(as_error)
    }

    fn plan(subject: &Subject<O>, observed: &Observed) -> Plan<Action, Reason> {
        plan::plan(subject.object.view(), subject.phase, observed)
    }

    async fn apply(&self, action: Action, observed: &mut Observed, writer: &Writer) -> Result<Applied> {
        apply::apply(action, observed, writer).await.map_err(as_error)
    }

    fn report(subject: &Subject<O>, observed: Option<&Observed>, outcome: &Outcome<Reason>) -> Report<ObjectStatus> {
        report::report(subject.object.view(), subject.phase, observed, outcome)
    }

    fn timing(object: &O, configured: Timing) -> Timing {
        object.view().poll_interval().map_or(configured, |period| Timing {
            resync: Some(period),
            progress: configured.progress.min(period),
            ..configured
        })
    }

    /// A slow cluster holds up only its own Objects, and a runaway query only the queries of its namespace.
    fn lane(object: &O) -> String {
        let view = object.view();
        let config = view.config().map(|config| config.key()).unwrap_or_default();
        match view.readiness_query() {
            Some(_) => format!("{config} cel/{}", view.tenant.unwrap_or_default()),
            None => config,
        }
    }

    async fn canary(metadata: &ObjectMeta, _: &Reader) -> Result<Canary, ClusterError> {
        Ok(Canary::if_paused_by(metadata, PAUSED, "true"))
    }
}
