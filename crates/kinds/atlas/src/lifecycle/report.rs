//! Turns an outcome into conditions.

use hawser_engine::{Condition, Notice, Phase, Report};
use jiff::Timestamp;

use super::reason::{VALIDATION_CONDITION, VERSION_CONDITION};
use super::{Convention, Decoded, Managed, Outcome, Part, Reason, convention, markers};

pub const READY: &str = "Ready";
const CHECKS: [&str; 2] = [VERSION_CONDITION, VALIDATION_CONDITION];

/// `state` is absent when Atlas was not read.
pub fn report<M: Managed>(
    view: &Decoded<M>,
    phase: Phase,
    state: Option<&M::State>,
    outcome: &Outcome,
) -> Report<M::Status> {
    let cause = outcome.cause().filter(|cause| cause.reason != Reason::Settling);
    if *outcome == Outcome::Paused || cause.is_some_and(|cause| cause.reason == Reason::LookAgain) {
        return Report::default();
    }
    let mut notices = Vec::from_iter(markers::odd_policy(view.metadata()));
    notices.extend(M::CONVENTION.odd_period(view.metadata()));
    let mut parts = Report::default();
    let unusual = state.filter(|_| phase == Phase::Live).and_then(M::unusual_state);
    notices.extend(unusual.clone());
    if let (Phase::Live, Some(state)) = (phase, state) {
        parts = M::report_parts(view, state);
        notices.extend(state.remarks(view).into_iter().chain(parts.notices));
    }

    let (mut own, mut retired) = (vec![M::State::CONDITION], Vec::new());
    for (type_, applies) in M::further_conditions(view.spec) {
        if applies { own.push(type_) } else { retired.push(type_) }
    }
    retired.extend(parts.retired);
    let own_cause = cause.filter(|cause| parts.conditions.iter().all(|part| part.message != cause.message));
    let failing = own_cause.map(|cause| cause.reason.condition().unwrap_or(M::State::CONDITION));
    // A deletion skips the checks, and a pass that saw nothing can vouch for nothing in Atlas.
    let reached = match (phase, state) {
        (Phase::Live, Some(_)) => [&CHECKS[..], &own].concat(),
        (Phase::Live, None) => CHECKS.to_vec(),
        _ => Vec::new(),
    };
    let passed = reached.into_iter().take_while(|type_| Some(*type_) != failing);
    let mut conditions: Vec<_> =
        passed.map(|type_| Condition::new(type_, true, "", "")).chain(parts.conditions).collect();
    match cause {
        Some(cause) => {
            let fails = |type_| Condition::new(type_, false, cause.reason.name(), &cause.message);
            conditions.extend(failing.into_iter().chain([READY]).map(fails));
            if !matches!(outcome, Outcome::Waiting(_)) {
                notices.push(Notice::warning(cause.reason.name(), &cause.message));
            }
        }
        None => {
            let remarks: Vec<_> = notices.iter().map(|notice| notice.message.as_str()).collect();
            let settling = outcome.cause().map(|settling| settling.reason.name());
            let reason = settling.or(unusual.map(|notice| notice.reason)).unwrap_or_default();
            conditions.push(Condition::new(READY, true, reason, remarks.join("; ")));
        }
    }
    let mut report =
        Report { status: state.map(|state| M::status(view, state, outcome)), conditions, retired, notices };
    if M::CONVENTION == Convention::State {
        convention::reword(view, phase, outcome, &mut report);
    }
    report
}

/// When a condition became true, if it is.
pub fn is_true_since(conditions: &[Condition], type_: &str) -> Option<Timestamp> {
    let condition = conditions.iter().find(|condition| condition.type_ == type_ && condition.is_true())?;
    Some(condition.last_transition_time.parse().unwrap_or_default())
}
