//! The loop of both kinds of Object.

mod apply;
mod budget;
mod changes;
mod check;
mod doubts;
mod go_notation;
mod identity;
mod manifest;
mod memo;
mod observe;
mod outline;
mod ownership;
mod place;
mod plan;
mod policy;
mod readiness;
mod redaction;
mod report;
mod secrets;
mod stakes;
#[cfg(test)]
mod tests;
mod view;

use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use apply::Action;
use hawser_engine::{
    Address, Advice, Applied, Canary, ClusterError, Condition, Describe, Invalid, Kind, Outcome, Plan,
    Problem as Failure, Reader, Report, Stake, Subject, Timing, Writer,
};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::ObjectMeta;
use observe::Observed;
use observe::sources::MOST_SOURCES;
pub use outline::{Outline, outline};
pub use readiness::CEL;
use readiness::Test;
use view::{AnyObject, FINALIZER, PAUSED};

use crate::ObjectFlags;
use crate::api::ObjectStatus;
use crate::problem::Reason;

pub struct Objects<O> {
    flags: Arc<ObjectFlags>,
    scope: PhantomData<O>,
}

impl<O> Objects<O> {
    pub fn new(flags: &Arc<ObjectFlags>) -> Self {
        Self { flags: flags.clone(), scope: PhantomData }
    }
}

impl<O: AnyObject> Describe for Objects<O> {
    type Object = O;

    fn undecodable(problem: &str) -> Vec<Condition> {
        report::undecodable(problem)
    }

    fn crd() -> CustomResourceDefinition {
        O::definition()
    }

    fn claims(object: &O) -> Vec<String> {
        let view = object.view();
        let needs_config = view.is_held() || view.metadata.deletion_timestamp.is_none();
        let config = view.named_config().ok().filter(|_| needs_config).map(|config| config.key());
        let referents: BTreeSet<_> = view.links().map(|link| link.place.key()).collect();
        referents.into_iter().take(MOST_SOURCES).chain(config).collect()
    }

    fn stakes(object: &O) -> Vec<Stake> {
        stakes::stakes(object.view())
    }

    fn unhandled(object: &O) -> Vec<String> {
        check::unhandled(object.view())
    }

    fn check(object: &O) -> Vec<Invalid> {
        check::faults(object.view())
    }

    fn doubts(object: &O) -> Vec<Invalid> {
        doubts::doubts(object.view())
    }

    fn dependencies(object: &O) -> Vec<Address> {
        check::dependencies(object.view())
    }

    fn supplies(object: &O, resource: &Address, live: Option<&ObjectMeta>) -> bool {
        check::supplies(object.view(), resource, live)
    }

    fn advice(condition: &Condition) -> Option<Advice> {
        report::advice(condition)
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

    async fn observe(&self, subject: &Subject<O>, reader: &Reader) -> Result<Observed, Failure<Reason>> {
        Ok(observe::observe(&subject.object, subject.phase, reader, &self.flags).await?)
    }

    fn plan(subject: &Subject<O>, observed: &Observed) -> Plan<Action, Reason> {
        plan::plan(subject.object.view(), subject.phase, observed)
    }

    async fn apply(
        &self,
        action: Action,
        observed: &mut Observed,
        writer: &Writer,
    ) -> Result<Applied, Failure<Reason>> {
        Ok(apply::apply(action, observed, writer).await?)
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
        match Test::of(view.spec) {
            Test::Query(_) => format!("{config} cel/{}", view.tenant.unwrap_or_default()),
            _ => config,
        }
    }

    async fn canary(metadata: &ObjectMeta, _: &Reader) -> Result<Canary, ClusterError> {
        Ok(Canary::if_paused_by(metadata, PAUSED, "true"))
    }
}
