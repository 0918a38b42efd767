//! The middle of a pass: the first observation, and what the engine does around each step.

use std::sync::atomic::Ordering;

use kube::Resource;

use super::events::{announcement, publish};
use super::gate::Gate;
use super::object::Interruption;
use super::pass::{Pass, engine_failure};
use super::queue::Trigger;
use super::undo::RecentCreates;
use crate::bounds::shortened;
use crate::stepping::{Stepper, take_steps};
use crate::{
    Applied, ClusterError, Effect, Kind, Notice, Outcome, Phase, Plan, Problem, Reader, Step, Subject, Verb, Writer,
    keeps_resources,
};

/// What has been learnt so far. It outlives a deadline or a panic, so that it can still be reported.
pub struct Progress<K: Kind> {
    pub subject: Subject<K::Object>,
    pub unhandled: Vec<String>,
    pub observed: Option<K::Observed>,
    pub repaired: bool,
    pub gate: Gate,
}

/// The ways in which a pass ends short of its plan.
pub enum Halt<R> {
    Failed(Problem<R>),
    Interrupted(Interruption),
}

impl<R> From<Problem<R>> for Halt<R> {
    fn from(failure: Problem<R>) -> Self {
        Self::Failed(failure)
    }
}

impl<R: Default> From<Interruption> for Halt<R> {
    fn from(interruption: Interruption) -> Self {
        match interruption {
            Interruption::Failed(error) => Self::Failed(engine_failure(error)),
            other => Self::Interrupted(other),
        }
    }
}

/// A pass between its first observation and its report.
struct Converging<'a, K: Kind> {
    pass: &'a mut Pass<K>,
    progress: &'a mut Progress<K>,
}

impl<K: Kind> Stepper for Converging<'_, K> {
    type Action = K::Action;
    type Reason = K::Reason;
    type Halt = Halt<K::Reason>;

    async fn observe(&mut self) -> Result<(), Self::Halt> {
        Ok(self.pass.observe(self.progress).await?)
    }

    async fn plan(&mut self) -> Result<Plan<K::Action, K::Reason>, Self::Halt> {
        loop {
            let observed = self.progress.observed.as_ref().ok_or_else(|| engine_failure("nothing was observed"))?;
            let mut plan = K::plan(&self.progress.subject, observed);
            if !self.pass.confine_to_undo(&mut plan.steps) || self.progress.subject.phase != Phase::Deleting {
                return Ok(self.pass.through_gate(plan, self.progress).await?);
            }
            // What was created is gone, and the deletion waits for what is to stay. A release removes the marks.
            self.progress.subject.phase = Phase::Released;
            self.observe().await?;
        }
    }

    async fn take(&mut self, step: Step<K::Action>) -> Result<Applied, Self::Halt> {
        self.pass.take(step, self.progress).await
    }
}

impl<K: Kind> Pass<K> {
    pub(super) async fn converge(&mut self, progress: &mut Progress<K>) -> Result<Outcome<K::Reason>, Halt<K::Reason>> {
        self.observe_first(progress).await?;
        take_steps(&mut Converging { pass: self, progress }).await
    }

    /// In an undo, drops the steps that it may not take. Returns whether the deletion has only such steps left.
    fn confine_to_undo(&self, steps: &mut Vec<Step<K::Action>>) -> bool {
        if !self.object.is_undo_copy {
            return false;
        }
        let Some(creates) = &self.history.creates else { return false };
        let planned = steps.len();
        steps.retain(|step| creates.permits(step));
        let can_go_on = steps.first().is_some_and(Step::can_be_taken);
        steps.len() < planned && !can_go_on && !steps.iter().any(|step| creates.has_created(&step.intent))
    }

    /// Makes the first observation. A periodic check may use shared cloud reads, but only to find that nothing changed.
    async fn observe_first(&self, progress: &mut Progress<K>) -> Result<(), Problem<K::Reason>> {
        let may_share = self.trigger == Trigger::Periodic && progress.subject.phase == Phase::Live;
        *self.context.shared_age.lock() = if may_share { self.timing.resync.map(|period| period / 2) } else { None };
        let observed = self.observe(progress).await;
        *self.context.shared_age.lock() = None;
        if !self.context.used_shared_read.load(Ordering::Relaxed)
            || (observed.is_ok() && self.is_settled(progress).map_err(engine_failure)?)
        {
            return observed;
        }
        progress.observed = None;
        self.observe(progress).await
    }

    async fn observe(&self, progress: &mut Progress<K>) -> Result<(), Problem<K::Reason>> {
        progress.observed = Some(self.kind.observe(&progress.subject, &Reader::new(self.context.clone())).await?);
        Ok(())
    }

    fn is_settled(&self, progress: &Progress<K>) -> Result<bool, ClusterError> {
        let Some(observed) = &progress.observed else { return Ok(false) };
        let plan = K::plan(&progress.subject, observed);
        if !plan.steps.is_empty() || !matches!(plan.outcome, Outcome::Ready) || !self.is_gate_idle(progress) {
            return Ok(false);
        }
        Ok(!self.object.would_change(&self.status_edit(progress, &plan.outcome)?)?)
    }

    async fn take(&mut self, step: Step<K::Action>, progress: &mut Progress<K>) -> Result<Applied, Halt<K::Reason>> {
        let Step { intent, effect, notice, repair } = step;
        if intent.is_destructive() {
            if progress.subject.phase == Phase::Released {
                return Err(engine_failure(format!("refusing to {intent}, because the CRD is being deleted")).into());
            }
            if progress.subject.phase == Phase::Deleting && keeps_resources(progress.subject.object.meta()) {
                return Err(engine_failure(format!("refusing to {intent}, because the deletion policy is keep")).into());
            }
            self.object.confirm().await?;
        }
        // What is made or marked for an object that has already gone would stay for ever.
        if matches!(effect, Effect::Act(_)) && intent.verb != Verb::Update && !self.object.is_fresh {
            self.object.confirm().await?;
        }
        let fields: Vec<_> = intent.changes.iter().map(|change| change.path.as_str()).collect();
        let (reason, fields) = (shortened(&intent.reason), shortened(&fields.join(" ")));
        let loss = intent.loss.as_deref().map(shortened);
        // A kind that words its own event decides which of its values may be shown beyond its plan.
        let is_plain_update = intent.verb == Verb::Update && notice.is_none();
        let values = if is_plain_update { intent.changed_values() } else { None };
        tracing::info!(reason, fields, values, loss, "{}", shortened(&intent.to_string()));
        if self.object.is_undo_copy
            && intent.is_destructive()
            && let Some(creates) = &mut self.history.creates
        {
            creates.is_being_removed = true;
            let message =
                format!("the object vanished just after {} was created, which is now undone", intent.resource);
            tracing::warn!("{}", shortened(&message));
            publish(&self.object, K::EVENT_SOURCE, Notice::warning("UndoingCreate", message)).await;
        }
        // Planning and logging have taken time since the pass last woke.
        self.context.engine.settings.fence.opened().await;
        let applied = match (effect, &mut progress.observed) {
            (Effect::Act(action), Some(observed)) => {
                // A write that fails or runs out of time may have taken effect, so it counts until it is known not to have.
                let creates_before = self.history.creates.clone();
                if progress.subject.phase == Phase::Live {
                    let held = progress.subject.object.meta().finalizers.as_deref().unwrap_or_default();
                    let ours = K::FINALIZERS.iter().copied().filter(|ours| held.iter().any(|name| name == ours));
                    RecentCreates::note(&mut self.history.creates, &intent, ours.collect());
                }
                let applied = self.kind.apply(action, observed, &Writer::new(self.context.clone())).await?;
                if matches!(applied, Applied::NotMade | Applied::Conflicted) {
                    self.history.creates = creates_before;
                }
                applied
            }
            (Effect::EditMetadata(edit), _) => {
                self.object.edit_metadata(&edit).await?;
                progress.subject.object = self.object.stored.object().map_err(engine_failure)?;
                Applied::Recorded
            }
            (Effect::Act(_) | Effect::Foreseen, _) => Applied::Recorded,
        };
        let has_failed = matches!(applied, Applied::NotMade | Applied::Unconfirmed);
        progress.repaired |= repair && !has_failed;
        if !has_failed
            && applied != Applied::Conflicted
            && let Some(notice) = announcement(&intent, notice)
        {
            publish(&self.object, K::EVENT_SOURCE, notice).await;
        }
        if self.object.is_finalized() {
            return Err(Interruption::Gone.into());
        }
        Ok(applied)
    }
}
