//! The two ways in which the Atlas Kubernetes Operator marks its objects. Either operator can take over from the other
//! only if hawser marks each kind in the same way.

use std::time::Duration;

use hawser_engine::{Condition, Notice, Phase, Report, annotation};
use jiff::SignedDuration;
use kube::api::ObjectMeta;

use super::markers::{FINALIZER, STATE_FINALIZER};
use super::reason::{VALIDATION_CONDITION, VERSION_CONDITION};
use super::{Decoded, Managed, Outcome, Part, READY, awaits_approval};

const STATE: &str = "State";
const CREATED: &str = "Created";
const UPDATED: &str = "Updated";
const REAPPLY_PERIOD: &str = "mongodb.com/reapply-period";
const SHORTEST_PERIOD: SignedDuration = SignedDuration::from_mins(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    /// A condition for each stage of the work, and a reason that says what failed.
    Stages,
    /// The conditions `Ready` and `State` with a fixed set of reasons, another finalizer, and an annotation for the
    /// period of checks.
    State,
}

impl Convention {
    pub const fn finalizer(self) -> &'static str {
        match self {
            Self::Stages => FINALIZER,
            Self::State => STATE_FINALIZER,
        }
    }

    /// The period of checks that the object asks for, if it is a valid one.
    pub fn period(self, metadata: &ObjectMeta) -> Option<Duration> {
        let period: SignedDuration = annotation(metadata, REAPPLY_PERIOD)?.parse().ok()?;
        (self == Self::State && period >= SHORTEST_PERIOD).then(|| period.unsigned_abs())
    }

    pub fn odd_period(self, metadata: &ObjectMeta) -> Option<Notice> {
        let text = annotation(metadata, REAPPLY_PERIOD)?;
        let message = format!("{REAPPLY_PERIOD} is {text:?}, which is ignored; it must be a period of 1m or more");
        (self == Self::State && self.period(metadata).is_none()).then(|| Notice::warning("InvalidPeriod", message))
    }
}

/// Whether the conditions say that Atlas has had the object's resource.
pub fn is_established(conditions: &[Condition]) -> bool {
    conditions.iter().any(|it| it.type_ == STATE && [CREATED, UPDATED].contains(&it.reason.as_str()))
}

/// Words a report in the [`Convention::State`], whose schema wants a reason and a message in each condition. A stage
/// that fails keeps its condition, since only that one's reason says what to do.
pub fn reword<M: Managed>(view: &Decoded<M>, phase: Phase, outcome: &Outcome, report: &mut Report<M::Status>) {
    let Some(ready) = report.conditions.iter().find(|it| it.type_ == READY).cloned() else { return };
    let has_failed = !ready.is_true() && !matches!(outcome, Outcome::Waiting(_)) && !awaits_approval(outcome);
    let reason = match (ready.is_true(), has_failed) {
        (true, _) => "Settled",
        (false, false) => "Pending",
        (false, true) => "Error",
    };
    let message = if ready.message.is_empty() { "Atlas matches the spec" } else { &ready.message };
    report.conditions.retain(|it| it.type_ != READY && !it.is_true());
    report.conditions.push(Condition::new(STATE, !has_failed, state(view, phase, ready.is_true()), message));
    report.conditions.push(Condition::new(READY, ready.is_true(), reason, message));
    report.retired.extend([VERSION_CONDITION, VALIDATION_CONDITION, M::State::CONDITION]);
}

/// The other operator chooses its next step by this reason, and for an integration it has a step for only these four.
fn state<M: Managed>(view: &Decoded<M>, phase: Phase, is_ready: bool) -> &'static str {
    let before = view.conditions().into_iter().find(|it| it.type_ == STATE).map(|it| it.reason);
    match before.as_deref() {
        _ if phase != Phase::Live => "DeletionRequested",
        Some(UPDATED) => UPDATED,
        _ if is_ready && view.metadata().generation > Some(1) => UPDATED,
        Some(CREATED) => CREATED,
        _ if is_ready => CREATED,
        _ => "Initial",
    }
}
