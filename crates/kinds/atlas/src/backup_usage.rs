//! AtlasBackupSchedule and AtlasBackupPolicy. Deployments apply them; their own loops only show who uses them and
//! keep them from being deleted meanwhile.

use std::convert::Infallible;
use std::marker::PhantomData;

use hawser_engine::{
    Address, Advice, Applied, ClusterError, Condition, CrdObject, Describe, Invalid, Kind, MetadataEdit, Phase, Reader,
    Report, Step, Subject, Timing, Writer, has_finalizer,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::api::{AtlasBackupPolicy, AtlasBackupSchedule, PolicyStatus, ScheduleStatus};
use crate::deployment::{self, Deployment};
use crate::lifecycle::markers::{self, FINALIZER};
use crate::lifecycle::{self, Lifecycle, Outcome, Plan, Problem, READY, Reason, claims};

pub trait Used: CrdObject {
    type Status: Serialize + DeserializeOwned + Send;

    /// One name for each user.
    fn users(&self, reader: &Reader) -> impl Future<Output = Result<Vec<String>, ClusterError>> + Send;

    fn status(users: Vec<String>) -> Self::Status;

    fn check(&self) -> Vec<Invalid>;

    fn needs(&self) -> Option<Address> {
        None
    }
}

impl Used for AtlasBackupSchedule {
    type Status = ScheduleStatus;

    async fn users(&self, reader: &Reader) -> Result<Vec<String>, ClusterError> {
        let deployments = claims::specs::<Lifecycle<Deployment>>(reader, &Address::of(self).to_string()).await?;
        Ok(deployments.iter().map(|it| deployment::cluster_name(&it.spec).unwrap_or_default().to_owned()).collect())
    }

    fn status(clusters: Vec<String>) -> ScheduleStatus {
        ScheduleStatus { clusters, ..ScheduleStatus::default() }
    }

    fn check(&self) -> Vec<Invalid> {
        deployment::check_schedule(&self.spec)
    }

    fn needs(&self) -> Option<Address> {
        self.spec.policy.address::<AtlasBackupPolicy>(markers::namespace(&self.metadata))
    }
}

impl Used for AtlasBackupPolicy {
    type Status = PolicyStatus;

    async fn users(&self, reader: &Reader) -> Result<Vec<String>, ClusterError> {
        let schedules = claims::addresses::<Schedules>(reader, &Address::of(self).to_string()).await?;
        Ok(schedules.into_iter().map(|it| format!("{}/{}", it.namespace.unwrap_or_default(), it.name)).collect())
    }

    fn status(schedules: Vec<String>) -> PolicyStatus {
        PolicyStatus { schedules, ..PolicyStatus::default() }
    }

    fn check(&self) -> Vec<Invalid> {
        Vec::from_iter(deployment::check_policy(&self.spec))
    }
}

pub struct InUse<T>(pub PhantomData<T>);

pub type Schedules = InUse<AtlasBackupSchedule>;

impl<T: Used> Describe for InUse<T> {
    type Object = T;

    /// A schedule that nothing uses does not hold its policy.
    fn claims(object: &T) -> Vec<String> {
        let policy = if has_finalizer(object.meta(), FINALIZER) { object.needs() } else { None };
        policy.iter().map(Address::to_string).collect()
    }

    fn check(object: &T) -> Vec<Invalid> {
        object.check()
    }

    fn dependencies(object: &T) -> Vec<Address> {
        object.needs().into_iter().collect()
    }

    fn advice(_: &Condition) -> Option<Advice> {
        Some(Advice::Act("Correct the field that the message names."))
    }
}

impl<T: Used> Kind for InUse<T> {
    type Status = T::Status;
    type Observed = Vec<String>;
    type Action = Infallible;
    type Reason = Reason;

    const FINALIZERS: &'static [&'static str] = &[FINALIZER];
    const TIMING: Timing = lifecycle::TIMING;

    async fn observe(&self, subject: &Subject<T>, reader: &Reader) -> Result<Vec<String>, Problem> {
        if subject.phase == Phase::Released || markers::is_skipped(subject.object.meta()) {
            return Ok(Vec::new());
        }
        let mut users = subject.object.users(reader).await?;
        users.sort();
        Ok(users)
    }

    fn plan(subject: &Subject<T>, users: &Vec<String>) -> Plan<Infallible> {
        let metadata = subject.object.meta();
        if subject.phase == Phase::Live && markers::is_skipped(metadata) {
            return Outcome::Paused.into();
        }
        let (edit, why) = match users.is_empty() {
            true => (MetadataEdit::default().remove_finalizer(FINALIZER), "nothing uses it"),
            false => (MetadataEdit::default().add_finalizer(FINALIZER), "it is in use"),
        };
        let outcome = match Invalid::summarize(&subject.object.check()) {
            _ if subject.phase != Phase::Live && users.is_empty() => Outcome::Paused,
            Some(problem) => Outcome::stuck(Reason::InvalidSpec, problem),
            None => Outcome::Ready,
        };
        Plan { steps: Vec::from_iter(Step::edit_if_needed(edit, metadata, why)), outcome }
    }

    async fn apply(&self, action: Infallible, _: &mut Vec<String>, _: &Writer) -> Result<Applied, Problem> {
        match action {}
    }

    fn report(_: &Subject<T>, users: Option<&Vec<String>>, outcome: &Outcome) -> Report<T::Status> {
        let ready = match outcome.cause() {
            _ if *outcome == Outcome::Paused => return Report::default(),
            Some(cause) => Condition::new(READY, false, cause.reason.name(), &cause.message),
            None => Condition::new(READY, true, "", ""),
        };
        Report { status: users.cloned().map(T::status), conditions: vec![ready], ..Report::default() }
    }
}
