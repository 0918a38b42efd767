//! What an object remembers of its approvals.

use std::collections::BTreeSet;

use kube::api::ObjectMeta;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::proposal::{Proposal, Signature};
use crate::{Intent, MetadataEdit, annotation};

/// The digest of the plan that a person has approved.
pub const APPROVED: &str = "hawser.dev/approved";
/// Holds the [`Record`] as JSON. Only hawser writes it.
pub const APPROVAL_RECORD: &str = "hawser.dev/approval-record";

/// A longer plan is approved this many steps at a time, since all of an object's annotations must fit in 256 KiB.
const MOST_STEPS: usize = 500;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    /// The digest that was approved last. Every later digest is made from it, so none comes twice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last: Option<String>,
    /// What is left to do of that approval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub open: Option<OpenApproval>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub begun: Option<BegunPlan>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OpenApproval {
    generation: i64,
    steps: Vec<Signature>,
    /// The plan had more steps than are kept.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_cut: bool,
    /// See [`is_left_alone_approved`].
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    left_alone: bool,
    /// The parts whose [first write](crate::FirstWrites) is among the steps.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    first_writes: BTreeSet<String>,
}

/// A plan whose harmless first steps have gone ahead. It keeps its digest, which a pull request may have shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BegunPlan {
    digest: String,
    generation: i64,
    steps: Vec<Signature>,
    /// The digest of its destructive steps and first writes.
    rest: String,
}

/// Whether a person has approved the differences that hawser otherwise leaves alone. A planner then treats each as
/// if an edit had asked for it, and marks its step as destructive. What a kind observes must not depend on this.
pub fn is_left_alone_approved(metadata: &ObjectMeta) -> bool {
    Record::of(metadata).open.is_some_and(|open| open.left_alone)
}

/// Whether the object has an approval that is new or under way, or a note that is to be cleared.
pub fn has_part_in_approval(metadata: &ObjectMeta) -> bool {
    let record = Record::of(metadata);
    record.open.is_some() || record.begun.is_some() || record.unspent(metadata).is_some()
}

impl Record {
    /// One that is missing or damaged is empty, and approves nothing.
    pub fn of(metadata: &ObjectMeta) -> Self {
        annotation(metadata, APPROVAL_RECORD).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    }

    pub fn edit(&self) -> MetadataEdit {
        MetadataEdit::default().annotate(APPROVAL_RECORD, (*self != Self::default()).then(|| json!(self).to_string()))
    }

    /// The digest that the object's annotation gives, unless that is the one that was approved last.
    pub fn unspent<'a>(&self, metadata: &'a ObjectMeta) -> Option<&'a str> {
        annotation(metadata, APPROVED).map(str::trim).filter(|given| Some(*given) != self.last.as_deref())
    }

    /// The digest that approves the proposal. `None` if it has no steps.
    pub fn digest(&self, proposal: &Proposal) -> Option<String> {
        match &self.begun {
            Some(begun) if self.is_rest_of(begun, proposal) => Some(begun.digest.clone()),
            _ => proposal.digest(self.last.as_deref()),
        }
    }

    pub fn approves(&self, proposal: &Proposal, step: &Intent) -> bool {
        self.open.as_ref().is_some_and(|open| is_among(&open.steps, open.generation, proposal, step))
    }

    pub fn approving(digest: &str, proposal: &Proposal, left_alone: bool) -> Self {
        let open = OpenApproval {
            generation: proposal.generation,
            steps: proposal.signatures().take(MOST_STEPS).collect(),
            is_cut: proposal.steps.len() > MOST_STEPS,
            left_alone,
            first_writes: proposal.steps.iter().filter_map(|step| step.first_write_of.clone()).collect(),
        };
        Self { last: Some(digest.to_owned()), open: Some(open), begun: None }
    }

    pub(super) fn approved_first_writes(self) -> BTreeSet<String> {
        self.open.map(|open| open.first_writes).unwrap_or_default()
    }

    /// A record under which a planner shows what approving the differences that are left alone would do.
    pub fn supposing_left_alone(&self) -> Self {
        Self { open: Some(OpenApproval { left_alone: true, ..OpenApproval::default() }), begun: None, ..self.clone() }
    }

    /// Notes the proposal's digest, before its harmless first steps are taken.
    pub fn beginning(&self, proposal: &Proposal) -> Self {
        if self.begun.as_ref().is_some_and(|begun| self.is_rest_of(begun, proposal)) {
            return self.clone();
        }
        if proposal.steps.len() > MOST_STEPS {
            return self.clone();
        }
        let digests = self.digest(proposal).zip(proposal.digest_of_held_part(self.last.as_deref()));
        let steps = proposal.signatures().collect();
        let begun = digests.map(|(digest, rest)| BegunPlan { digest, generation: proposal.generation, steps, rest });
        Self { begun, ..self.clone() }
    }

    /// Whether the plan is no longer the one that was approved. A harmless step that nobody could foresee, such as a
    /// repair, does not make it another plan; it just is not approved.
    pub fn is_void(&self, proposal: &Proposal) -> bool {
        let Some(open) = &self.open else { return false };
        // While a cloud is at work it may show a state halfway, which the next look corrects.
        if !proposal.is_due && !proposal.is_complete {
            return false;
        }
        let is_edited = open.generation != proposal.generation;
        let judged = if open.is_cut { open.steps.len().min(1) } else { proposal.steps.len() };
        let mut unapproved = proposal.steps.iter().take(judged).filter(|step| !self.approves(proposal, step));
        unapproved.any(|step| is_edited || step.is_destructive())
    }

    /// The record without what a complete proposal shows to be done.
    pub fn without_finished(&self, proposal: &Proposal) -> Self {
        if proposal.is_complete { self.narrowed_to(proposal) } else { self.clone() }
    }

    /// The record once a digest that was given has been set aside, without ever having matched.
    pub fn spending(digest: &str) -> Self {
        Self { last: Some(digest.to_owned()), ..Self::default() }
    }

    /// The record without the steps that the proposal lacks.
    pub fn narrowed_to(&self, proposal: &Proposal) -> Self {
        let mut record = self.clone();
        record.begun.take_if(|begun| !self.is_rest_of(begun, proposal));
        if let Some(open) = &mut record.open {
            let is_unedited = open.generation == proposal.generation;
            let remaining: Vec<_> = proposal.steps.iter().map(|step| proposal.exact_signature(step)).collect();
            open.steps.retain(|approved| remaining.iter().any(|step| approved.covers(step, is_unedited)));
        }
        record.open.take_if(|open| open.steps.is_empty());
        record
    }

    fn is_rest_of(&self, begun: &BegunPlan, proposal: &Proposal) -> bool {
        proposal.digest_of_held_part(self.last.as_deref()).as_ref() == Some(&begun.rest)
            && proposal.steps.iter().all(|step| is_among(&begun.steps, begun.generation, proposal, step))
    }
}

/// Whether one of the signatures, which were kept at that generation, covers the step.
fn is_among(kept: &[Signature], generation: i64, proposal: &Proposal, step: &Intent) -> bool {
    let signature = proposal.exact_signature(step);
    kept.iter().any(|kept| kept.covers(&signature, generation == proposal.generation))
}
