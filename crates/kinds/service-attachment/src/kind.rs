//! Joins the parts to the engine.

use std::time::Duration;

use hawser_engine::{
    Address, Advice, Applied, ClusterError, Condition, Failure, Invalid, Kind, Outcome, PeerPause, Reader, Report,
    Stake, Subject, Timing, Writer,
};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::CustomResourceExt;

use crate::api::{AttachmentStatus, ComputeServiceAttachment, DEFENDER, FINALIZER, annotations, given};
use crate::google::{Compute, Write};
use crate::observe::{self, Observed};
use crate::plan::{self, Plan};
use crate::report::{self, Reason};
use crate::{check, pause, references, stakes};

pub struct Attachments(pub Compute);

impl Kind for Attachments {
    type Object = ComputeServiceAttachment;
    type Status = AttachmentStatus;
    type Observed = Observed;
    type Action = Write;
    type Reason = Reason;

    const READS_MANAGED_FIELDS: bool = true;
    const FINALIZERS: &'static [&'static str] = &[FINALIZER, DEFENDER];
    const PEER_PAUSE: PeerPause = PeerPause::Elsewhere;
    const TIMING: Timing = Timing {
        jitter: 0.5,
        progress: Duration::from_secs(2),
        first_retry: Duration::from_millis(500),
        last_retry: Duration::from_mins(2),
        ..Timing::DEFAULT
    };

    async fn observe(&self, subject: &Subject<Self::Object>, reader: &Reader) -> Result<Observed, Failure<Reason>> {
        observe::observe(subject, reader, &self.0).await
    }

    fn plan(subject: &Subject<Self::Object>, observed: &Observed) -> Plan {
        plan::plan(subject, observed)
    }

    /// A refusal is a reply like any other, since the planner has to note it.
    async fn apply(&self, write: Write, observed: &mut Observed, _: &Writer) -> Result<Applied, Failure<Reason>> {
        let reply = self.0.send(&write).await;
        let applied = match &reply {
            Ok(_) => Applied::Recorded,
            Err(error) if error.is_transient() => Applied::Unconfirmed,
            Err(_) => Applied::NotMade,
        };
        if let Some(cloud) = &mut observed.cloud {
            cloud.reply = Some(reply);
        }
        Ok(applied)
    }

    fn report(
        subject: &Subject<Self::Object>,
        observed: Option<&Observed>,
        outcome: &Outcome<Reason>,
    ) -> Report<AttachmentStatus> {
        report::report(subject, observed, outcome)
    }

    fn undecodable(problem: &str) -> Vec<Condition> {
        vec![report::update_failed(problem)]
    }

    /// The oldest CRD in use admits an object with no spec, so this one does too.
    fn crd() -> CustomResourceDefinition {
        let mut crd = ComputeServiceAttachment::crd();
        let schemas = crd.spec.versions.iter_mut().filter_map(|it| it.schema.as_mut()?.open_api_v3_schema.as_mut());
        schemas.for_each(|schema| schema.required = None);
        crd
    }

    fn timing(object: &Self::Object, configured: Timing) -> Timing {
        match annotations::interval(object) {
            Ok(Some(period)) => Timing { resync: Some(period).filter(|period| !period.is_zero()), ..configured },
            Ok(None) | Err(_) => configured,
        }
    }

    fn lane(object: &Self::Object) -> String {
        let project = &object.spec.project_ref;
        given(&project.external).or(given(&project.name)).unwrap_or_default().trim_start_matches("projects/").to_owned()
    }

    fn claims(object: &Self::Object) -> Vec<String> {
        stakes::claim(object).into_iter().collect()
    }

    fn stakes(object: &Self::Object) -> Vec<Stake> {
        stakes::stake(object).into_iter().collect()
    }

    fn doubts(object: &Self::Object) -> Vec<Invalid> {
        check::doubts(object)
    }

    fn check(object: &Self::Object) -> Vec<Invalid> {
        check::faults(object)
    }

    fn dependencies(object: &Self::Object) -> Vec<Address> {
        references::named(object).into_iter().collect()
    }

    async fn objection_to_canary(object: &Self::Object, reader: &Reader) -> Result<Option<String>, ClusterError> {
        let is_paused = pause::is_paused(object.metadata.namespace.as_deref(), reader).await?;
        Ok((!is_paused)
            .then(|| "a canary needs Config Connector's actuationMode to be Paused for its namespace".into()))
    }

    fn advice(condition: &Condition) -> Option<Advice> {
        report::advice(condition)
    }
}
