//! The steps of a plan that a person approves, and the hashes that stand for them.

use kube::Resource;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::foresight::Foresight;
use crate::{Intent, Kind, KindReason, Outcome, Phase, Requirement, Shown, Verb};

/// Long enough that nobody can make a harmless plan and a harmful one with the same hash.
const HASH_BYTES: usize = 16;

#[derive(Clone, Debug)]
pub struct Proposal {
    pub uid: String,
    pub generation: i64,
    /// The cluster or account that the steps go to, which their own words may not name.
    pub lane: String,
    /// The plan's changes, in order.
    pub steps: Vec<Intent>,
    /// The steps from this position on are about something that an earlier step has yet to create.
    pub estimated_from: usize,
    /// Whether the first of them is what the pass does next.
    pub is_due: bool,
    /// Whether a step that this lacks is done, and is not merely out of sight while a cloud is at work.
    pub is_complete: bool,
}

/// What is kept of an approved step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    verb: Verb,
    resource: String,
    /// `None` if the values could not be known when the step was approved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    values: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    loss: Option<String>,
}

impl Proposal {
    pub fn of<K: Kind>(foresight: &Foresight<K>) -> Self {
        let Foresight { subject, plan, .. } = foresight;
        let changes: Vec<_> = plan.steps.iter().filter(|step| step.intent.is_change()).collect();
        let after_create = changes.iter().position(|step| step.intent.verb == Verb::Create).map(|at| at + 1);
        let is_foreseen = |at: &usize| !changes[*at].can_be_taken();
        let next = plan.steps.iter().find(|step| !(step.intent.prepares_next_write && step.can_be_taken()));
        let shows_all = match &plan.outcome {
            Outcome::Ready | Outcome::Stuck(_) => true,
            Outcome::Waiting(cause) => !cause.reason.may_hide_steps(),
            Outcome::Retry(cause) => cause.reason.is_lasting_failure(),
            Outcome::Paused => false,
        };
        Self {
            uid: subject.object.meta().uid.clone().unwrap_or_default(),
            generation: subject.object.meta().generation.unwrap_or_default(),
            lane: K::lane(&subject.object),
            estimated_from: after_create.and_then(|at| (at..changes.len()).find(is_foreseen)).unwrap_or(changes.len()),
            steps: changes.iter().map(|step| step.intent.clone()).collect(),
            is_due: next.is_some_and(|step| step.intent.is_change() && step.can_be_taken()),
            is_complete: shows_all
                && subject.phase == Phase::Live
                && !plan.steps.iter().any(|step| step.can_be_taken()),
        }
    }

    /// The name of these steps for this object. `previous` is the last digest that was approved for it, so the same
    /// steps have a new name each time that they come up.
    pub fn digest(&self, previous: Option<&str>) -> Option<String> {
        self.digest_of(self.steps.iter(), previous)
    }

    /// The digest that the destructive steps and the first writes would have by themselves.
    pub fn digest_of_held_part(&self, previous: Option<&str>) -> Option<String> {
        self.digest_of(self.steps.iter().filter(|step| Requirement::Destructive.holds(step)), previous)
    }

    /// Their order does not count, since a planner moves a step forward once it can be taken.
    fn digest_of<'a>(&self, steps: impl Iterator<Item = &'a Intent>, previous: Option<&str>) -> Option<String> {
        let mut steps: Vec<_> = steps.map(|step| hash(&self.exact_signature(step))).collect();
        steps.sort();
        (!steps.is_empty()).then(|| hash(&(&self.uid, previous, steps)))
    }

    /// The signatures that an approval keeps.
    pub fn signatures(&self) -> impl Iterator<Item = Signature> {
        self.steps.iter().enumerate().map(|(at, step)| {
            let has_unknown_value = step.changes.iter().any(|change| change.to == Shown::NotYetKnown);
            let is_estimate = step.is_estimate || has_unknown_value || at >= self.estimated_from;
            let exact = self.exact_signature(step);
            if is_estimate { Signature { values: None, ..exact } } else { exact }
        })
    }

    pub fn exact_signature(&self, step: &Intent) -> Signature {
        // A hash of a secret value would let people test guesses at it, and an unknown one has none. An edit of the
        // spec may change either, so the generation stands in for them.
        let hides_value = step.changes.iter().any(|change| matches!(change.to, Shown::Secret | Shown::NotYetKnown));
        Signature {
            verb: step.verb,
            resource: hash(&(&self.lane, &step.resource, &step.id)),
            values: Some(hash(&(&step.changes, hides_value.then_some(self.generation)))),
            loss: step.loss.as_ref().map(hash),
        }
    }
}

impl Signature {
    /// Whether approving this step approved `other`. While the spec is unedited, that includes values which were not
    /// yet known, and a harmless update that finishes what a create began.
    pub fn covers(&self, other: &Self, is_unedited: bool) -> bool {
        let loses_no_more = other.loss.is_none() || other.loss == self.loss;
        let has_same_values = self.values == other.values || (is_unedited && self.values.is_none());
        let finishes_create = is_unedited && self.verb == Verb::Create && other.verb == Verb::Update;
        self.resource == other.resource
            && loses_no_more
            && (finishes_create || (self.verb == other.verb && has_same_values))
    }
}

pub(super) fn hash(value: &impl Serialize) -> String {
    hex::encode(&Sha256::digest(json!(value).to_string())[..HASH_BYTES])
}
