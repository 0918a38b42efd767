//! Joins the parts to the engine.

use std::sync::Arc;
use std::time::Duration;

use hawser_engine::{
    Address, Advice, Applied, Canary, ClusterError, Condition, Describe, Invalid, Kind, Outcome, Problem, Reader,
    Report, Stake, Subject, Timing, Writer,
};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::CustomResourceExt;
use kube::api::ObjectMeta;

use crate::api::{AttachmentStatus, ComputeServiceAttachment, DEFENDER, FINALIZER, annotations, given};
use crate::google::{Compute, Write};
use crate::observe::{self, Observed};
use crate::plan::{self, Plan};
use crate::report::{self, Reason};
use crate::{check, pause, references, stakes};

pub struct Attachments(pub Arc<Compute>);

impl Describe for Attachments {
    type Object = ComputeServiceAttachment;

    const READS_MANAGED_FIELDS: bool = true;

    fn undecodable(problem: &str) -> Vec<Condition> {
        vec![report::update_failed(problem)]
    }

    /// The oldest CRD in use admits an object with no spec, so this one does too.
    fn crd() -> CustomResourceDefinition {
        hawser_engine::crd::with_optional_spec(ComputeServiceAttachment::crd())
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

    fn advice(condition: &Condition) -> Option<Advice> {
        report::advice(condition)
    }
}

impl Kind for Attachments {
    type Status = AttachmentStatus;
    type Observed = Observed;
    type Action = Write;
    type Reason = Reason;

    const FINALIZERS: &'static [&'static str] = &[FINALIZER, DEFENDER];
    const TIMING: Timing = Timing {
        jitter: 0.5,
        progress: Duration::from_secs(2),
        first_retry: Duration::from_millis(500),
        last_retry: Duration::from_mins(2),
        ..Timing::DEFAULT
    };

    async fn observe(&self, subject: &Subject<Self::Object>, reader: &Reader) -> Result<Observed, Problem<Reason>> {
        observe::observe(subject, reader, &self.0).await
    }

    fn plan(subject: &Subject<Self::Object>, observed: &Observed) -> Plan {
        plan::plan(subject, observed)
    }

    /// A refusal is a reply like any other, since the planner has to note it.
    async fn apply(&self, write: Write, observed: &mut Observed, _: &Writer) -> Result<Applied, Problem<Reason>> {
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

    async fn canary(metadata: &ObjectMeta, reader: &Reader) -> Result<Canary, ClusterError> {
        Ok(match Canary::if_annotated(metadata) {
            Canary::Serve if !pause::is_paused(metadata.namespace.as_deref(), reader).await? => {
                Canary::Refuse("a canary needs Config Connector's actuationMode to be Paused for its namespace".into())
            }
            decided => decided,
        })
    }
}
