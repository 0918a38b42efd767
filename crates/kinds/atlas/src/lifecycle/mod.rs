//! What the kinds that live in Atlas have in common.
//!
//! [`Managed`] says who an object is, and names the [`Part`] that reads, plans and writes it. [`Lifecycle`] makes a
//! [`Kind`] of that by adding credentials, finalizers, the deletion policy, the record of applied specs and conditions.

mod access;
mod canary;
pub mod claims;
#[cfg(test)]
pub mod fixture;
pub mod markers;
mod observe;
pub mod ownership;
mod part;
mod plan;
mod project_links;
mod reason;
mod record;
mod report;
pub mod secret_directory;
#[cfg(test)]
mod tests;
mod tried;

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

pub use access::{ProjectRefs, read_secret, secret_text};
use hawser_engine::{
    Address, Advice, Applied, CANARY_FINALIZER, Canary, ClusterError, Condition, Describe, Invalid, Kind, MetadataEdit,
    Notice, Reader, Report, Stake, Subject, Timing, TypeRef, Writer, has_finalizer, label,
};
use jiff::Timestamp;
use kube::api::{ObjectMeta, PropagationPolicy};
use kube::core::object::{HasSpec, HasStatus};
use kube::{CustomResourceExt, Resource};
use markers::{FINALIZER, IN_USE_FINALIZER, PROJECT_LABEL};
use observe::{Observed, Stage};
pub use ownership::Successor;
pub use part::{ActionOf, Part};
pub use plan::is_applied;
#[cfg(test)]
pub use plan::{own_plan, with_records};
pub use project_links::ProjectLink;
use project_links::ProjectLinks;
pub use reason::{Because, CORRECT, Reason};
pub use record::{Accepted, BackupMemory, BackupSpec, Creating, Decoded, Journal, Memo, SpecHistory, fields_in_use};
pub use report::{READY, is_true_since};
use secret_directory::SecretDirectory;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::api::SecretName;
use crate::client::{Api, Transport};

pub type Problem = hawser_engine::Problem<Reason>;
pub type Outcome = hawser_engine::Outcome<Reason>;
pub type Plan<A> = hawser_engine::Plan<A, Reason>;

const RESYNC: Duration = Duration::from_hours(3);
const EXTERNAL_PROJECT_RESYNC: Duration = Duration::from_mins(15);
pub const SECRET_LOSS: &str = "applications that read this Secret lose its login and connection strings";

pub const TIMING: Timing = Timing {
    resync: Some(RESYNC),
    first_retry: Duration::from_secs(15),
    deadline: Duration::from_mins(2),
    ..Timing::DEFAULT
};

/// The operator's settings, and what its passes share.
pub struct Installation {
    pub transport: Arc<Transport>,
    pub global_secret: SecretName,
    pub deletion_protection: bool,
    pub project_links: ProjectLinks,
    pub connection_secrets: SecretDirectory,
}

/// A kind of thing in Atlas.
pub trait Managed: Send + Sync + Sized + 'static {
    type Object: Resource<DynamicType = ()>
        + CustomResourceExt
        + HasSpec<Spec = Self::Spec>
        + HasStatus<Status = Self::Status>
        + DeserializeOwned
        + Send
        + Sync;
    type Spec: Serialize + DeserializeOwned + Send + Sync;
    type Status: Serialize + DeserializeOwned + Clone + Default + Send;
    type State: Part<Self>;

    /// The reasons that the kind and its parts [declare](Reason::Declared), so that `hawser why` finds their advice.
    const REASONS: &'static [Reason] = &[];
    /// JSON pointers to the parts of the spec that another operator would implement and hawser does not.
    const NOT_IMPLEMENTED: &'static [&'static str] = &[];
    /// Names of fields in which `false`, `0` or `[]` says something other than leaving them out.
    const MEANINGFUL_ZEROS: &'static [&'static str] = &[];
    /// Whether the Atlas Kubernetes Operator can be kept away from one object of this kind.
    const CAN_BE_CANARY: bool = true;
    /// A project waits for the deletion of the objects in it. Only the project itself has no parent.
    const PARENT: Option<&'static str> = Some(claims::PROJECT_KIND);
    /// Whether several objects may stand for one resource. The kind must then spare what the others name.
    const IS_SHARED: bool = false;
    /// Whether the kind itself sees to what stays in Atlas when an object names another project or resource, or is
    /// deleted under `keep`. If not, the lifecycle warns of it, and sets the [former specs](Decoded::former) apart.
    const SEES_TO_LEFTOVERS: bool = false;

    fn project_refs(spec: &Self::Spec, namespace: &str) -> ProjectRefs;

    /// The resource that a spec names, in words that tell it from all others in its project.
    fn resource(spec: &Self::Spec) -> Option<String>;

    /// Whether the status shows that the object has made or adopted its resource.
    fn has_resource(status: &Self::Status) -> bool;

    fn status(view: &Decoded<Self>, state: &Self::State, outcome: &Outcome) -> Self::Status;

    /// Reads all that a live object needs.
    fn observe(
        view: &Decoded<Self>,
        api: &Api,
        reader: &Reader,
        _installation: &Installation,
    ) -> impl Future<Output = Result<Self::State, Problem>> + Send {
        async {
            let mut state = Self::State::read(view, api).await.because(Self::State::UNREAD)?;
            Self::read_kubernetes(view, &mut state, api, reader).await?;
            Ok(state)
        }
    }

    /// Adds what the state needs from Kubernetes, such as the other objects that name its items.
    fn read_kubernetes(
        _view: &Decoded<Self>,
        _state: &mut Self::State,
        _api: &Api,
        _reader: &Reader,
    ) -> impl Future<Output = Result<(), ClusterError>> + Send {
        async { Ok(()) }
    }

    /// As [`Part::apply`], for a kind that writes to Kubernetes too.
    fn apply(
        action: ActionOf<Self>,
        state: &mut Self::State,
        api: &Api,
        _writer: &Writer,
    ) -> impl Future<Output = Result<Applied, Problem>> + Send {
        state.apply(action, api)
    }

    /// What a spec makes in Atlas, for the warning that it stays there.
    fn contents(spec: &Self::Spec, _now: Timestamp) -> String {
        Self::resource(spec).unwrap_or_default()
    }

    /// How the object's members reach the project, if the object is one.
    fn project_link(_object: &Self::Object, _state: &Self::State) -> Option<ProjectLink> {
        None
    }

    /// See [`Describe::stakes`].
    fn stakes(view: &Decoded<Self>) -> Vec<Stake> {
        ownership::stakes(view)
    }

    /// The object, if any, for whose sake a deletion must spare what [`Part::read`] found. To spare only some
    /// of it, it notes that in `state`.
    fn successor(
        view: &Decoded<Self>,
        state: &mut Self::State,
        api: &Api,
        reader: &Reader,
    ) -> impl Future<Output = Result<Option<Successor>, Problem>> + Send {
        async {
            let successor = ownership::successor(view, api, reader).await?;
            Self::read_kubernetes(view, state, api, reader).await?;
            Ok(if Self::IS_SHARED && matches!(successor, Some(Successor::Heir(_))) { None } else { successor })
        }
    }

    /// What must be gone from Kubernetes before the object goes, whether or not Atlas keeps its side.
    fn cleanup(_view: &Decoded<Self>, _reader: &Reader) -> impl Future<Output = Result<Cleanup, ClusterError>> + Send {
        async { Ok(Cleanup::default()) }
    }

    /// Why the spec keeps the Atlas side whatever the resource policy says.
    fn protection(_spec: &Self::Spec) -> Option<Notice> {
        None
    }

    /// The conditions after [`Part::CONDITION`], in the order of the work, and whether each applies to this spec.
    fn further_conditions(_spec: &Self::Spec) -> Vec<(&'static str, bool)> {
        Vec::new()
    }

    /// The conditions and remarks of the object's independent parts.
    fn report_parts(_view: &Decoded<Self>, _state: &Self::State) -> Report<()> {
        Report::default()
    }

    /// Fields that have no effect, besides those of [`NOT_IMPLEMENTED`](Self::NOT_IMPLEMENTED).
    fn without_effect(_spec: &Self::Spec) -> Vec<String> {
        Vec::new()
    }

    /// Claims besides those on the project and the credentials.
    fn claims(_object: &Self::Object, _refs: &ProjectRefs) -> Vec<String> {
        Vec::new()
    }

    /// Dependencies besides the project and the credentials.
    fn dependencies(_spec: &Self::Spec, _namespace: &str) -> Vec<Address> {
        Vec::new()
    }

    /// Whether a Secret in the object's namespace may owe its content to the object. Only Atlas knows for certain.
    fn supplies(_spec: &Self::Spec, _secret: &str, _live: Option<&ObjectMeta>) -> bool {
        false
    }
}

#[derive(Default)]
pub struct Cleanup {
    /// Objects that need this one in order to be deleted.
    pub dependents: Vec<Address>,
    /// Secrets that go with this object, and their uids.
    pub secrets: Vec<(Address, String)>,
    /// What the objects that take over from this one need to be told.
    pub handovers: Vec<(Address, MetadataEdit)>,
}

pub enum Action<A> {
    Own(A),
    HoldCredentials(SecretName),
    ReleaseCredentials(SecretName),
    DeleteSecret(Address, String),
    HandOver(Address, MetadataEdit),
    /// Writes nothing. What was observed is not what the next step needs.
    ObserveAgain,
}

pub struct Lifecycle<M: Managed> {
    installation: Arc<Installation>,
    kind: PhantomData<M>,
}

impl<M: Managed> Lifecycle<M> {
    pub fn new(installation: &Arc<Installation>) -> Self {
        Self { installation: installation.clone(), kind: PhantomData }
    }
}

impl<M: Managed> Describe for Lifecycle<M> {
    type Object = M::Object;

    const PARENT: Option<&'static str> = M::PARENT;

    fn undecodable(problem: &str) -> Vec<Condition> {
        let invalid = |type_| Condition::new(type_, false, Reason::InvalidSpec.name(), problem);
        vec![invalid(reason::VALIDATION_CONDITION), invalid(READY)]
    }

    fn claims(object: &M::Object) -> Vec<String> {
        let refs = refs_of::<M>(object);
        let credentials = Memo::of(object.meta()).credentials.map(|secret| secret.to_string());
        refs.project_key().into_iter().chain(credentials).chain(M::claims(object, &refs)).collect()
    }

    fn stakes(object: &M::Object) -> Vec<Stake> {
        M::stakes(&Decoded::of(object, Timestamp::UNIX_EPOCH))
    }

    fn doubts(object: &M::Object) -> Vec<Invalid> {
        M::State::doubts(object.spec())
    }

    fn unhandled(object: &M::Object) -> Vec<String> {
        [fields_in_use(object.spec(), M::NOT_IMPLEMENTED), M::without_effect(object.spec())].concat()
    }

    fn check(object: &M::Object) -> Vec<Invalid> {
        observe::faults(&Decoded::<M>::of(object, Timestamp::UNIX_EPOCH))
    }

    fn dependencies(object: &M::Object) -> Vec<Address> {
        let refs = refs_of::<M>(object);
        let own = M::dependencies(object.spec(), markers::namespace(object.meta()));
        refs.project.into_iter().chain(refs.secret.map(|secret| secret.address())).chain(own).collect()
    }

    fn supplies(object: &M::Object, resource: &Address, live: Option<&ObjectMeta>) -> bool {
        let secret =
            SecretName { namespace: markers::namespace(object.meta()).to_owned(), name: resource.name.clone() };
        let external = refs_of::<M>(object).external_project;
        let is_of_project =
            |live| label(live, PROJECT_LABEL).is_some_and(|id| external.is_none_or(|external| external == id));
        resource.is(&secret.address())
            && live.is_none_or(is_of_project)
            && M::supplies(object.spec(), &secret.name, live)
    }

    fn advice(condition: &Condition) -> Option<Advice> {
        reason::advice(condition, M::REASONS)
    }
}

impl<M: Managed> Kind for Lifecycle<M> {
    type Status = M::Status;
    type Observed = Observed<M>;
    type Action = Action<ActionOf<M>>;
    type Reason = Reason;

    const FINALIZERS: &'static [&'static str] = &[FINALIZER, CANARY_FINALIZER];
    const TIMING: Timing = TIMING;

    async fn observe(&self, subject: &Subject<M::Object>, reader: &Reader) -> Result<Observed<M>, Problem> {
        observe::observe(&self.installation, &Decoded::of(&subject.object, subject.now), subject.phase, reader).await
    }

    fn plan(subject: &Subject<M::Object>, observed: &Observed<M>) -> Plan<Self::Action> {
        plan::plan(&Decoded::of(&subject.object, subject.now), subject.phase, observed)
    }

    async fn apply(
        &self,
        action: Self::Action,
        observed: &mut Observed<M>,
        writer: &Writer,
    ) -> Result<Applied, Problem> {
        match (action, &mut observed.stage) {
            (Action::Own(action), Stage::Connected(connection, state)) => {
                let written = M::apply(action, state, &connection.api, writer).await;
                return written.map_err(|failure| connection.blame(failure));
            }
            (Action::HoldCredentials(secret), Stage::Connected(connection, _)) => {
                let hold = MetadataEdit::default().add_finalizer(IN_USE_FINALIZER);
                let held = writer.edit_metadata(&secret.address(), &hold).await?;
                if !held.is_some_and(|metadata| has_finalizer(&metadata, IN_USE_FINALIZER)) {
                    return Err(Problem::retry(
                        Reason::AtlasAPIAccessNotConfigured,
                        format!("{secret} is being deleted"),
                    ));
                }
                connection.is_held = true;
            }
            (Action::ReleaseCredentials(secret), Stage::Releasing(holders)) => {
                let release = MetadataEdit::default().remove_finalizer(IN_USE_FINALIZER);
                writer.edit_metadata(&secret.address(), &release).await?;
                holders.is_held = false;
            }
            (Action::DeleteSecret(address, uid), _) => {
                writer.delete(&address, &uid, PropagationPolicy::Background).await?;
                observed.cleanup.secrets.retain(|(other, _)| *other != address);
            }
            (Action::HandOver(heir, edit), _) => {
                writer.edit_metadata(&heir, &edit).await?;
                observed.cleanup.handovers.retain(|(other, _)| *other != heir);
            }
            _ => return Ok(Applied::ObserveAgain),
        }
        Ok(Applied::Recorded)
    }

    fn report(subject: &Subject<M::Object>, observed: Option<&Observed<M>>, outcome: &Outcome) -> Report<M::Status> {
        report::report(
            &Decoded::<M>::of(&subject.object, subject.now),
            subject.phase,
            observed.and_then(Observed::state),
            outcome,
        )
    }

    fn timing(object: &M::Object, configured: Timing) -> Timing {
        let is_default = configured.resync == Some(RESYNC);
        let is_external = refs_of::<M>(object).external_project.is_some();
        let period = if is_default && is_external { Some(EXTERNAL_PROJECT_RESYNC) } else { configured.resync };
        let now = Timestamp::now();
        let until = |expiry: Timestamp| Duration::try_from(expiry.duration_since(now)).ok();
        let next_expiry = M::State::expiries(object.spec()).into_iter().filter_map(until).min();
        // Jitter may bring the pass early, but never later than the second after the expiry.
        let next_expiry = next_expiry.map(|wait| wait.div_f64(1.0 + configured.jitter) + Duration::from_secs(1));
        Timing { resync: period.into_iter().chain(next_expiry).min(), ..configured }
    }

    fn lane(object: &M::Object) -> String {
        refs_of::<M>(object).project_key().unwrap_or_else(|| Address::of(object).to_string())
    }

    async fn canary(metadata: &ObjectMeta, _: &Reader) -> Result<Canary, ClusterError> {
        Ok(if M::CAN_BE_CANARY { canary::decide(metadata) } else { Canary::never(metadata, &M::Object::kind(&())) })
    }

    /// Remembers how to reach a project, before its status tells its members the id.
    fn after_pass(&self, subject: &Subject<M::Object>, observed: Option<&Observed<M>>, _: &Outcome) {
        if let Some(state) = observed.and_then(Observed::state)
            && let Some(link) = M::project_link(&subject.object, state)
        {
            self.installation.project_links.remember(Address::of(&subject.object), link);
        }
    }

    fn forget(&self, namespace: Option<&str>, name: &str) {
        self.installation.project_links.forget(&TypeRef::of::<M::Object>().named(namespace, name));
    }
}

fn refs_of<M: Managed>(object: &M::Object) -> ProjectRefs {
    M::project_refs(object.spec(), markers::namespace(object.meta()))
}

/// The same steps, to be shown and not yet taken.
pub fn foreseen<A, B>(steps: Vec<hawser_engine::Step<A>>) -> Vec<hawser_engine::Step<B>> {
    steps.into_iter().map(hawser_engine::Step::foreseen).collect()
}
