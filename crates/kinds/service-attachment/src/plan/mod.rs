//! The pure planner.

mod baseline;
mod consumers;
mod deletion;
mod diff;
mod identity;
mod journal;
mod live;
mod loss;
mod review;
mod sparing;

pub use baseline::Baseline;
use hawser_engine::{MetadataEdit, Outcome, Phase, Step, Subject};
pub use identity::{IMMUTABLE, owned};
pub use live::{Remarks, remarks};

use crate::api::ComputeServiceAttachment;
use crate::desired::Desired;
use crate::google::Write;
use crate::link::Link;
use crate::observe::Observed;
use crate::references::Referents;
use crate::report::Reason;

pub type Plan = hawser_engine::Plan<Write, Reason>;

pub fn plan(subject: &Subject<ComputeServiceAttachment>, observed: &Observed) -> Plan {
    match subject.phase {
        Phase::Live => live::plan(subject, observed),
        Phase::Deleting => deletion::plan(subject, observed),
        Phase::Released => {
            let reason = "the CRD is being deleted, so the attachment is kept";
            Plan { steps: record(&subject.object, deletion::release(), reason), outcome: Outcome::Paused }
        }
    }
}

/// The attachment that the plan depends on, unless the cluster alone decides it.
pub fn attachment_to_read(subject: &Subject<ComputeServiceAttachment>, referents: &Referents) -> Option<Link> {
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

/// The step that makes this edit, unless the object has it already.
fn record(object: &ComputeServiceAttachment, edit: MetadataEdit, reason: &str) -> Vec<Step<Write>> {
    edit.needed_on(&object.metadata).map(|edit| Step::edit_metadata(edit, reason)).into_iter().collect()
}

pub fn resource(link: impl std::fmt::Display) -> String {
    format!("service attachment {link}")
}

/// The key of the insert, and of the deletion that undoes it. The project is left out, since the spec may have its
/// number where the status has its id.
fn creation_key(link: &Link) -> String {
    format!("new service attachment {} in {}", link.name, link.region)
}

trait Then {
    fn then(self, step: Step<Write>) -> Self;
}

impl Then for Plan {
    fn then(mut self, step: Step<Write>) -> Self {
        self.steps.push(step);
        self
    }
}
