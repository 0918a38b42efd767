//! What a kind supplies to the engine.

use std::fmt::{self, Debug};

use jiff::Timestamp;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::ObjectMeta;
use kube::{CustomResourceExt, Resource};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{
    Address, ClusterError, Condition, Failure, Outcome, PeerPause, Plan, Reader, Report, Stake, Timing, Writer,
};

/// One custom resource and how to make it true.
///
/// A pass calls [`observe`](Kind::observe) once, then alternates [`plan`](Kind::plan) and the plan's first step
/// until no step can be taken, and ends with [`report`](Kind::report). Any step may be the last before a crash.
pub trait Kind: Send + Sync + Sized + 'static {
    /// The object as stored. It is decoded from the installed storage version, whichever that is.
    type Object: Resource<DynamicType = ()> + CustomResourceExt + DeserializeOwned + Send + Sync;
    /// The object's status. Its `conditions` and `observedGeneration` are the engine's to write.
    type Status: Serialize + DeserializeOwned + Send;
    /// Everything the planner needs besides the object, settings included.
    type Observed: Send + Sync;
    /// One write, to a cloud or to another Kubernetes resource.
    type Action: Send;
    /// Why an object is not ready. The default stands for a failure that the engine found.
    type Reason: Clone + Debug + Default + Send + Sync;

    /// The condition that sums up the others.
    const READY: &'static str = "Ready";
    /// False for a kind that has no such condition, and is as ready as it gets once it exists.
    const REPORTS_READINESS: bool = true;
    /// The source of this kind's events.
    const EVENT_SOURCE: &'static str = "hawser";
    /// The finalizers that this kind holds on its own objects.
    const FINALIZERS: &'static [&'static str];
    /// The default periods, which the operator's flags override.
    const TIMING: Timing;
    const PEER_PAUSE: PeerPause = PeerPause::Impossible;
    /// Whether the kind looks at its object's own `managedFields`, which are otherwise dropped to save memory.
    const READS_MANAGED_FIELDS: bool = false;

    /// Reads the world and changes nothing in it.
    ///
    /// An error ends the pass before any step. What the planner can act on, such as a missing referent or a
    /// read that a deletion can do without, belongs in the observation instead.
    fn observe(
        &self,
        subject: &Subject<Self::Object>,
        reader: &Reader,
    ) -> impl Future<Output = Result<Self::Observed, Failure<Self::Reason>>> + Send;

    /// Lists every step that can be foreseen. The outcome counts once no step can be taken.
    fn plan(subject: &Subject<Self::Object>, observed: &Self::Observed) -> Plan<Self::Action, Self::Reason>;

    /// Makes one write and records its reply in `observed`, so that the next plan no longer has this step.
    fn apply(
        &self,
        action: Self::Action,
        observed: &mut Self::Observed,
        writer: &Writer,
    ) -> impl Future<Output = Result<Applied, Failure<Self::Reason>>> + Send;

    /// Maps the end of a pass to status, conditions and events. `observed` is absent when observing failed.
    fn report(
        subject: &Subject<Self::Object>,
        observed: Option<&Self::Observed>,
        outcome: &Outcome<Self::Reason>,
    ) -> Report<Self::Status>;

    /// The conditions of an object that could not be decoded. `problem` names the field.
    fn undecodable(problem: &str) -> Vec<Condition>;

    fn crd() -> CustomResourceDefinition {
        Self::Object::crd()
    }

    /// The periods for one object, where its annotations may change them.
    fn timing(_object: &Self::Object, configured: Timing) -> Timing {
        configured
    }

    /// The cluster or account that the object's work goes to. Each lane has its own workers, so a slow one
    /// holds up no other.
    fn lane(_object: &Self::Object) -> String {
        String::new()
    }

    /// Keys under which [`Reader::claimants`] finds this object, such as the things it uses or owns.
    fn claims(_object: &Self::Object) -> Vec<String> {
        Vec::new()
    }

    /// The resources that the object names as its own, by which [`Reader::ownership`] finds it.
    fn stakes(_object: &Self::Object) -> Vec<Stake> {
        Vec::new()
    }

    /// Paths of fields that are set and not acted on. The engine adds those that the type lacks, and names them
    /// all in a warning, and in the [`READY`](Kind::READY) condition while that is true.
    fn unhandled(_object: &Self::Object) -> Vec<String> {
        Vec::new()
    }

    /// What is wrong with a spec that the schema admits, as far as the object alone shows.
    fn check(_object: &Self::Object) -> Vec<Invalid> {
        Vec::new()
    }

    /// What the cloud will probably refuse, or what is probably not meant. `hawser validate` warns of these, and the
    /// operator goes ahead, since the cloud may know better.
    fn doubts(_object: &Self::Object) -> Vec<Invalid> {
        Vec::new()
    }

    /// The Kubernetes resources that the spec names and cannot be ready without.
    fn dependencies(_object: &Self::Object) -> Vec<Address> {
        Vec::new()
    }

    /// Whether the object creates or writes to that resource. `live` is its metadata, if it exists.
    fn supplies(_object: &Self::Object, _resource: &Address, _live: Option<&ObjectMeta>) -> bool {
        false
    }

    /// Whether a retry is for want of something that another object may make, and not for a failure.
    fn lacks_something(_reason: &Self::Reason) -> bool {
        false
    }

    /// Why the peer may still be at work on a canary, where something besides the object shows it.
    fn objection_to_canary(
        _object: &Self::Object,
        _reader: &Reader,
    ) -> impl Future<Output = Result<Option<String>, ClusterError>> + Send {
        async { Ok(None) }
    }

    /// Called at the end of each pass, for the kind's own metrics.
    fn measure(
        &self,
        _subject: &Subject<Self::Object>,
        _observed: Option<&Self::Observed>,
        _outcome: &Outcome<Self::Reason>,
    ) {
    }

    /// Called when an object is gone or has left the shard, to drop what the kind keeps about it.
    fn forget(&self, _namespace: Option<&str>, _name: &str) {}

    /// What a user should do about one of this kind's conditions that is not well.
    fn advice(_condition: &Condition) -> Option<Advice> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advice {
    /// Work is in progress and needs nobody.
    Wait,
    /// One imperative sentence.
    Act(&'static str),
}

/// The object of a pass.
#[derive(Clone, Debug)]
pub struct Subject<T> {
    pub object: T,
    pub phase: Phase,
    /// When the pass began: the planner's only clock.
    pub now: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Live,
    /// The object is being deleted.
    Deleting,
    /// The object is going because its CRD is. Whatever it made stays: the plan drops finalizers and owner
    /// references, needs no credentials, and the engine refuses a destructive step.
    Released,
}

/// Whether a write's reply told the planner enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Applied {
    /// The observation now shows the write.
    Recorded,
    /// The write was refused or put off, and the observation now says so. The pass goes on without the step's
    /// notice.
    NotMade,
    /// As [`NotMade`](Self::NotMade), for a write that may have taken effect, as when its reply was lost.
    Unconfirmed,
    /// The write was made, or there was nothing to write. Observe again before planning.
    ObserveAgain,
    /// The write was refused because somebody else got there first. Observe again before planning.
    Conflicted,
}

/// A fault in a spec.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid {
    /// Like `spec.rules[0].port`.
    pub path: String,
    pub problem: String,
}

impl Invalid {
    pub fn new(path: impl Into<String>, problem: impl Into<String>) -> Self {
        Self { path: path.into(), problem: problem.into() }
    }

    /// All faults in one message, or nothing when there are none.
    pub fn summarize(faults: &[Self]) -> Option<String> {
        (!faults.is_empty()).then(|| faults.iter().map(Self::to_string).collect::<Vec<_>>().join("; "))
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.problem)
    }
}
