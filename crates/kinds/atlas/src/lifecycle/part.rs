//! How one thing in Atlas is read, planned and written.

use hawser_engine::{Address, Applied, Invalid, Notice};
use jiff::Timestamp;

use super::{Because, Decoded, Managed, Outcome, Plan, Problem, Reason, Surroundings};
use crate::client::{self, Api};

/// What was read of a thing in Atlas that an object of the kind `M` describes, with all of its spec or with one field.
/// The default is a project that holds nothing yet.
pub trait Part<M: Managed>: Default + Send + Sync {
    type Action: Send;

    /// A failure whose reason belongs to no other condition goes to this one.
    const CONDITION: &'static str;
    /// The reason for a failed read.
    const UNREAD: Reason = Reason::InternalError;

    /// Reads what a deletion needs, whatever the state of the spec. Makes no call for a field that no spec has had.
    fn read(view: &Decoded<M>, api: &Api) -> impl Future<Output = client::Result<Self>> + Send;

    /// The Secrets and objects that the spec refers to for this part. They are read into the [`Surroundings`].
    fn referents(_spec: &M::Spec, _namespace: &str) -> Vec<Address> {
        Vec::new()
    }

    /// Reads all that a live object needs, and keeps what it needs of its surroundings.
    fn observe(
        view: &Decoded<M>,
        api: &Api,
        _around: &Surroundings,
    ) -> impl Future<Output = Result<Self, Problem>> + Send {
        async { Self::read(view, api).await.because(Self::UNREAD) }
    }

    /// As [`observe`](Self::observe), in a project or cluster that has yet to be made. Its steps are only shown.
    fn foresee(_view: &Decoded<M>, _around: &Surroundings) -> Result<Self, Problem> {
        Ok(Self::default())
    }

    fn plan(&self, view: &Decoded<M>) -> Plan<Self::Action>;

    /// Makes one write, and records its reply in `self`.
    fn apply(&mut self, action: Self::Action, api: &Api) -> impl Future<Output = Result<Applied, Problem>> + Send;

    /// Is ready with no steps once Atlas has nothing left that this object should remove.
    fn plan_deletion(&self, _view: &Decoded<M>) -> Plan<Self::Action> {
        Outcome::Ready.into()
    }

    /// Whether Atlas has the thing.
    fn exists(&self) -> bool {
        true
    }

    fn check(_view: &Decoded<M>) -> Vec<Invalid> {
        Vec::new()
    }

    /// See [`Describe::doubts`](hawser_engine::Describe::doubts).
    fn doubts(_spec: &M::Spec) -> Vec<Invalid> {
        Vec::new()
    }

    /// Dates at which something in the spec expires.
    fn expiries(_spec: &M::Spec) -> Vec<Timestamp> {
        Vec::new()
    }

    /// Warnings and notes that do not stand in the way of being ready.
    fn remarks(&self, _view: &Decoded<M>) -> Vec<Notice> {
        Vec::new()
    }
}

pub type ActionOf<M> = <<M as Managed>::State as Part<M>>::Action;
