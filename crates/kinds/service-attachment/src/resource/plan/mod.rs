//! The pure planner.

mod deletion;
mod identity;
mod journal;
mod live;

use hawser_engine::{MetadataEdit, Outcome, Phase, Step, Subject};
pub use identity::{IMMUTABLE, owned};
pub use live::{Remarks, remarks};

use super::ComputeResource;
use super::desired::Desired;
use super::observe::Observed;
use super::references::Referents;
use super::report::Reason;
use crate::google::{Link, Write};

pub type Plan<R> = hawser_engine::Plan<Write<<R as ComputeResource>::Settings>, Reason>;
type WriteStep<R> = Step<Write<<R as ComputeResource>::Settings>>;

pub fn plan<R: ComputeResource>(subject: &Subject<R>, observed: &Observed<R>) -> Plan<R> {
    match subject.phase {
        Phase::Live => live::plan(subject, observed),
        Phase::Deleting => deletion::plan(subject, observed),
        Phase::Released => {
            let purpose = format!("the CRD is being deleted, so the {} is kept", R::SHORT_NOUN);
            recording(&subject.object, deletion::release(), &purpose, Outcome::Paused)
        }
    }
}

/// The resource that the plan depends on, unless the cluster alone decides it.
pub fn link_to_read<R: ComputeResource>(subject: &Subject<R>, referents: &Referents) -> Option<Link> {
    let object = &subject.object;
    match subject.phase {
        Phase::Live => {
            let desired = Desired::of(object, referents);
            live::without_cloud(object, &desired).map_or(desired.link, |_| None)
        }
        Phase::Deleting => deletion::target(object, referents).ok(),
        Phase::Released => None,
    }
}

/// A plan that makes this edit, unless the object has it already.
fn recording<R: ComputeResource>(object: &R, edit: MetadataEdit, purpose: &str, outcome: Outcome<Reason>) -> Plan<R> {
    Plan::<R> { steps: Step::edit_if_needed(edit, object.meta(), purpose).into_iter().collect(), outcome }
}

fn unread<R: ComputeResource>() -> Outcome<Reason> {
    Outcome::retry(Reason::Failed, format!("the {} has not been read", R::SHORT_NOUN))
}

pub fn resource<R: ComputeResource>(link: impl std::fmt::Display) -> String {
    format!("{} {link}", R::NOUN)
}

/// The key of the insert, and of the deletion that undoes it. The project is left out, since the spec may have its
/// number where the status has its id.
fn creation_key(link: &Link) -> String {
    format!("new {} {} in {}", link.collection, link.name, link.location.name())
}

trait Then<A> {
    fn then(self, step: Step<A>) -> Self;
}

impl<A> Then<A> for hawser_engine::Plan<A, Reason> {
    fn then(mut self, step: Step<A>) -> Self {
        self.steps.push(step);
        self
    }
}
