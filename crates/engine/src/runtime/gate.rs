//! The gate: every plan of a pass comes through here, and a step that needs approval goes no further without it.

use kube::Resource;

use super::converge::Progress;
use super::pass::{Pass, engine_failure};
use crate::approval::{Record, Review, has_part_in_approval};
use crate::foresight::Foresight;
use crate::own::status::is_held;
use crate::{
    Address, Cause, Condition, Effect, Hold, Intent, Kind, KindReason, Notice, Outcome, Phase, Plan, Problem, Reader,
    Requirement, Step, approve_command,
};

type PlanOf<K> = Plan<<K as Kind>::Action, <K as Kind>::Reason>;

/// What the gate has found in one pass.
#[derive(Default)]
pub struct Gate {
    /// What the object's Namespace requires, once that has been read.
    of_namespace: Option<Requirement>,
    /// Set while the latest plan is held.
    pub held: Option<Condition>,
}

enum Verdict {
    GoAhead,
    /// The record must be written first.
    Record(Record, Option<Notice>),
    Hold {
        condition: Condition,
        summary: String,
    },
}

impl<K: Kind> Pass<K> {
    /// Returns the plan as far as it may be carried out now.
    pub(super) async fn through_gate(
        &self,
        plan: PlanOf<K>,
        progress: &mut Progress<K>,
    ) -> Result<PlanOf<K>, Problem<K::Reason>> {
        progress.gate.held = None;
        // A release destroys nothing, and an undo has no object left on which a person could approve it.
        if progress.subject.phase == Phase::Released || self.object.is_undo_copy {
            return Ok(plan);
        }
        let has_step_to_take = plan.steps.iter().any(|step| step.intent.is_change() && step.can_be_taken());
        let requirement = if has_step_to_take { self.requirement(progress).await? } else { Requirement::None };
        let may_hold =
            requirement != Requirement::None || plan.steps.iter().any(|step| requirement.holds(&step.intent));
        if !may_hold && !has_part_in_approval(progress.subject.object.meta()) {
            return Ok(plan);
        }
        match self.judge(progress, requirement).map_err(engine_failure)? {
            Verdict::GoAhead => Ok(plan),
            Verdict::Record(record, notice) => {
                let step = Step::edit_metadata(record.edit(), "keep track of what is approved");
                Ok(Plan { steps: vec![Step { notice, ..step }], ..plan })
            }
            Verdict::Hold { condition, summary } => {
                if let Some(step) = bookkeeping_before_hold(plan.steps, progress) {
                    return Ok(Plan { steps: vec![step], outcome: plan.outcome });
                }
                self.follow_namespace(progress, requirement).await?;
                progress.gate.held = Some(condition);
                Ok(Outcome::Stuck(Cause::new(K::Reason::awaiting_approval(), summary)).into())
            }
        }
    }

    /// Whether the gate would write nothing and hold nothing for an object whose plan is empty.
    pub(super) fn is_gate_idle(&self, progress: &Progress<K>) -> bool {
        !has_part_in_approval(progress.subject.object.meta())
            || matches!(self.judge(progress, Requirement::None), Ok(Verdict::GoAhead))
    }

    async fn requirement(&self, progress: &mut Progress<K>) -> Result<Requirement, Problem<K::Reason>> {
        let (reader, metadata) = (Reader::new(self.context.clone()), progress.subject.object.meta());
        let own = reader.own_requirement(metadata);
        if own != Requirement::All && progress.gate.of_namespace.is_none() {
            let unread = |error| engine_failure(error).within("cannot read whether the Namespace requires approval");
            let required = reader.namespace_requirement(metadata).await.map_err(unread)?;
            progress.gate.of_namespace = Some(required.unwrap_or_default());
        }
        Ok(own.max(progress.gate.of_namespace.unwrap_or_default()))
    }

    /// Sees to it that an object which its Namespace holds is woken when that changes.
    async fn follow_namespace(
        &self,
        progress: &mut Progress<K>,
        held_by: Requirement,
    ) -> Result<(), Problem<K::Reason>> {
        let (reader, metadata) = (Reader::new(self.context.clone()), progress.subject.object.meta());
        if reader.own_requirement(metadata) == held_by {
            return Ok(());
        }
        reader.follow_namespace(metadata).await;
        // It may have changed before the watch began.
        progress.gate.of_namespace = None;
        if self.requirement(progress).await? != held_by {
            self.context.wake_after_pass();
        }
        Ok(())
    }

    fn judge(&self, progress: &Progress<K>, requirement: Requirement) -> Result<Verdict, String> {
        let subject = &progress.subject;
        let observed = progress.observed.as_ref().ok_or("nothing was observed")?;
        let plan_under = |record: &Record| {
            Foresight::<K>::new(&self.object.stored, &record.edit(), subject.phase, subject.now, observed)
        };
        let stored = Record::of(subject.object.meta());
        let review = Review::new(stored.clone(), &plan_under)?;
        let Review { proposal, record, .. } = &review;
        if *record != stored {
            let notice = news(&stored, record, review.has_voided);
            return Ok(Verdict::Record(record.clone(), notice));
        }
        let mismatched = record.unspent(subject.object.meta());
        // The held plan was refused. An approval that did not match it must not wait for a plan that it does match.
        if let Some(digest) = mismatched
            && proposal.is_complete
            && proposal.steps.is_empty()
            && is_held(&self.object.stored.status().map_err(|error| error.to_string())?)
        {
            return Ok(Verdict::Record(Record::spending(digest), Some(voided(digest))));
        }
        let Some(next) = review.unapproved_next() else { return Ok(Verdict::GoAhead) };
        if !requirement.holds(next) {
            let is_held_later = review.unapproved().any(|step| requirement.holds(step));
            let begun = if is_held_later { record.beginning(proposal) } else { stored };
            return Ok(if begun == *record { Verdict::GoAhead } else { Verdict::Record(begun, None) });
        }
        // A hold can last, and what is done by now must not stay approved for that long.
        let narrowed = record.narrowed_to(proposal);
        if narrowed != *record {
            return Ok(Verdict::Record(narrowed, None));
        }
        let hold = Hold::new(record.digest(proposal).unwrap_or_default(), &proposal.steps);
        let object = Address::of(&subject.object);
        let condition = hold.condition(&object, mismatched.is_some());
        Ok(Verdict::Hold { condition, summary: summary(next, proposal.steps.len() - 1, &object) })
    }
}

/// The first step, if it is bookkeeping. What only prepares a held write waits with that write.
fn bookkeeping_before_hold<K: Kind>(steps: Vec<Step<K::Action>>, progress: &Progress<K>) -> Option<Step<K::Action>> {
    let step = steps.into_iter().next().filter(|step| !step.intent.is_change() && step.can_be_taken())?;
    if !step.intent.prepares_next_write {
        return Some(step);
    }
    let Effect::EditMetadata(edit) = step.effect else { return None };
    let rest = Step::edit_if_needed(edit.without_memo(), progress.subject.object.meta(), step.intent.reason)?;
    Some(Step { notice: step.notice, ..rest })
}

fn summary(next: &Intent, others: usize, object: &Address) -> String {
    let loss = next.loss.as_ref().map(|loss| format!(" ({loss})")).unwrap_or_default();
    let others = if others > 0 { format!(", and {others} more") } else { String::new() };
    format!("waiting for approval to {next}{loss}{others}; run `{}`", approve_command(object))
}

/// The event for a change of the record.
fn news(before: &Record, after: &Record, has_voided: bool) -> Option<Notice> {
    match &after.last {
        Some(digest) if after.last != before.last => {
            Some(Notice::normal("Approved", format!("the plan {digest} is approved, and goes ahead")))
        }
        Some(digest) if has_voided => Some(voided(digest)),
        _ => None,
    }
}

fn voided(digest: &str) -> Notice {
    Notice::warning("ApprovalVoided", format!("the plan is no longer {digest}, which was approved"))
}
