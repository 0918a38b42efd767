//! What Atlas kinds are made of.
//!
//! A [`Part`] is one thing in Atlas that one field of a spec describes, such as an access list. It plans with the
//! module that fits the shape of that thing:
//!
//! - [`document`]: settings that are always there;
//! - [`keyed`]: items that the spec names by the key that Atlas knows them by;
//! - [`assigned`]: items that only an id from Atlas tells apart.
//!
//! [`independent`] puts several parts in one object, and [`standalone`] serves one as a kind of its own.

#[cfg_attr(not(test), allow(dead_code, reason = "no kind has such items yet"))]
pub mod assigned;
pub mod document;
#[cfg_attr(not(test), allow(dead_code, reason = "no kind has several parts yet"))]
pub mod independent;
pub mod keyed;
pub mod standalone;
#[cfg(test)]
mod tests;

use hawser_engine::{Invalid, Notice};
use jiff::Timestamp;

use crate::client::{self, Api};
use crate::lifecycle::{Managed, Outcome, Plan, Problem, Reason, View};

/// What was read of one part of an object of the kind `M`. The default is a project that holds nothing yet.
///
/// Each function does for the part what its namesake in [`Managed`] does for a whole object.
pub trait Part<M: Managed>: Default + Send + Sync {
    type Action: Send;

    const CONDITION: &'static str;
    /// The reason for a failed read.
    const UNREAD: Reason;

    /// Makes no call if the spec does not have the part and never had it.
    fn read(view: &View<M>, api: &Api) -> impl Future<Output = client::Result<Self>> + Send;

    fn plan(&self, view: &View<M>) -> Plan<Self::Action>;

    /// Makes one write, and records its reply in `self`.
    fn apply(&mut self, action: Self::Action, api: &Api) -> impl Future<Output = Result<(), Problem>> + Send;

    /// By default, a deletion leaves the part as it is.
    fn plan_deletion(&self, _view: &View<M>) -> Plan<Self::Action> {
        Outcome::Ready.into()
    }

    fn exists(&self) -> bool {
        true
    }

    fn check(_spec: &M::Spec) -> Vec<Invalid> {
        Vec::new()
    }

    fn doubts(_spec: &M::Spec) -> Vec<Invalid> {
        Vec::new()
    }

    fn expiries(_spec: &M::Spec) -> Vec<Timestamp> {
        Vec::new()
    }

    fn remarks(&self, _view: &View<M>) -> Vec<Notice> {
        Vec::new()
    }
}
