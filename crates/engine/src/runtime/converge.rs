//! The middle of a pass: observe, then plan and take one step at a time until the plan has none left.

use std::sync::atomic::Ordering;

use kube::Resource;

use super::events::publish;
use super::object::Interruption;
use super::pass::{Pass, fault};
use super::queue::Trigger;
use super::undo::Made;
use crate::bounds::shortened;
use crate::{
    Applied, ClusterError, Effect, Failure, Intent, Kind, Notice, Outcome, Phase, Reader, Step, Subject, Verb, Writer,
};

const MOST_STEPS: usize = 1000;

/// What has been learnt so far. It outlives a deadline or a panic, so that it can still be reported.
pub struct Progress<K: Kind> {
    pub subject: Subject<K::Object>,
    pub unhandled: Vec<String>,
    pub observed: Option<K::Observed>,
    taken: Vec<Intent>,
    pub repaired: bool,
}

impl<K: Kind> Progress<K> {
    pub fn new(subject: Subject<K::Object>, unhandled: Vec<String>) -> Self {
        Self { subject, unhandled, observed: None, taken: Vec::new(), repaired: false }
    }
}

/// The ways in which a pass ends short of its plan.
pub enum Halt<R> {
    Failed(Failure<R>),
    Interrupted(Interruption),
}

impl<R> From<Failure<R>> for Halt<R> {
    fn from(failure: Failure<R>) -> Self {
        Self::Failed(failure)
    }
}

impl<R: Default> From<Interruption> for Halt<R> {
    fn from(interruption: Interruption) -> Self {
        match interruption {
            Interruption::Failed(error) => Self::Failed(error.into()),
            other => Self::Interrupted(other),
        }
    }
}

impl<K: Kind> Pass<K> {
    pub(super) async fn converge(&mut self, progress: &mut Progress<K>) -> Result<Outcome<K::Reason>, Halt<K::Reason>> {
        self.observe_first(progress).await?;
        while let Some(observed) = &progress.observed {
            let mut plan = K::plan(&progress.subject, observed);
            if self.confine_to_undo(&mut plan.steps) && progress.subject.phase == Phase::Deleting {
                // What was created is gone, and the deletion waits for what is to stay. A release removes the marks.
                progress.subject.phase = Phase::Released;
                self.observe(progress).await?;
                continue;
            }
            match plan.steps.into_iter().next() {
                None | Some(Step { effect: Effect::Foreseen, .. }) => return Ok(plan.outcome),
                Some(step) => self.take(step, progress).await?,
            }
            // A step can end without waiting for anything, and all passes share this thread.
            tokio::task::yield_now().await;
        }
        Err(fault("nothing was observed").into())
    }

    /// In an undo, drops the steps that it may not take. Returns whether the deletion has only such steps left.
    fn confine_to_undo(&self, steps: &mut Vec<Step<K::Action>>) -> bool {
        let Some(made) = self.history.made.as_ref().filter(|_| self.object.is_copy) else { return false };
        let planned = steps.len();
        steps.retain(|step| made.permits(step));
        let can_go_on = steps.first().is_some_and(|step| !matches!(step.effect, Effect::Foreseen));
        steps.len() < planned && !can_go_on && !steps.iter().any(|step| made.has_created(&step.intent))
    }

    /// A periodic check may use shared cloud reads, but only to find that all is as it was.
    async fn observe_first(&self, progress: &mut Progress<K>) -> Result<(), Failure<K::Reason>> {
        let may_share = self.trigger == Trigger::Periodic && progress.subject.phase == Phase::Live;
        *self.trail.shared_age.lock() = self.timing.resync.filter(|_| may_share).map(|period| period / 2);
        let observed = self.observe(progress).await;
        *self.trail.shared_age.lock() = None;
        if !self.trail.used_shared_read.load(Ordering::Relaxed) || (observed.is_ok() && self.is_settled(progress)?) {
            return observed;
        }
        progress.observed = None;
        self.observe(progress).await
    }

    async fn observe(&self, progress: &mut Progress<K>) -> Result<(), Failure<K::Reason>> {
        progress.observed = Some(self.kind.observe(&progress.subject, &Reader::new(self.trail.clone())).await?);
        Ok(())
    }

    fn is_settled(&self, progress: &Progress<K>) -> Result<bool, ClusterError> {
        let plan = progress.observed.as_ref().map(|observed| K::plan(&progress.subject, observed));
        let Some(plan) = plan.filter(|plan| plan.steps.is_empty() && matches!(plan.outcome, Outcome::Ready)) else {
            return Ok(false);
        };
        Ok(!self.object.would_change(&self.status_edit(progress, &plan.outcome)?)?)
    }

    async fn take(&mut self, step: Step<K::Action>, progress: &mut Progress<K>) -> Result<(), Halt<K::Reason>> {
        let Step { intent, effect, notice, repair } = step;
        self.check_step(&intent, progress).await?;
        // What is made or marked for an object that has already gone would stay for ever.
        if matches!(effect, Effect::Act(_)) && intent.verb != Verb::Update && !self.object.is_fresh {
            self.object.confirm().await?;
        }
        let fields: Vec<_> = intent.changes.iter().map(|change| change.path.as_str()).collect();
        let (reason, fields) = (shortened(&intent.reason), shortened(&fields.join(" ")));
        let loss = intent.loss.as_deref().map(shortened);
        tracing::info!(reason, fields, loss, "{}", shortened(&intent.to_string()));
        if let Some(made) = self.history.made.as_mut().filter(|_| self.object.is_copy && intent.is_destructive()) {
            made.is_being_removed = true;
            let message =
                format!("the object vanished just after {} was created, which is now undone", intent.resource);
            tracing::warn!("{}", shortened(&message));
            publish(&self.object, K::EVENT_SOURCE, Notice::warning("UndoingCreate", message)).await;
        }
        progress.taken.push(intent.clone());
        // Planning and logging have taken time since the pass last woke.
        self.trail.engine.settings.fence.opened().await;
        let applied = match (effect, &mut progress.observed) {
            (Effect::Act(action), Some(observed)) => {
                // A write that fails or runs out of time may have taken effect, so it counts until it is known not to have.
                let made_before = self.history.made.clone();
                if progress.subject.phase == Phase::Live {
                    let held = progress.subject.object.meta().finalizers.as_deref().unwrap_or_default();
                    let ours = K::FINALIZERS.iter().copied().filter(|ours| held.iter().any(|name| name == ours));
                    Made::note(&mut self.history.made, &intent, ours.collect());
                }
                let applied = self.kind.apply(action, observed, &Writer::new(self.trail.clone())).await?;
                if matches!(applied, Applied::NotMade | Applied::Conflicted) {
                    self.history.made = made_before;
                }
                applied
            }
            (Effect::EditMetadata(edit), _) => {
                self.object.edit_metadata(&self.role.translate::<K>(edit)).await?;
                progress.subject.object = self.decode().map_err(fault)?.object;
                Applied::Recorded
            }
            (Effect::Act(_) | Effect::Foreseen, _) => Applied::Recorded,
        };
        let has_failed = matches!(applied, Applied::NotMade | Applied::Unconfirmed);
        progress.repaired |= repair && !has_failed;
        if let Some(notice) = notice.filter(|_| !has_failed) {
            publish(&self.object, K::EVENT_SOURCE, notice).await;
        }
        if self.object.is_let_go() {
            return Err(Interruption::Gone.into());
        }
        if self.role.is_over::<K>(progress.subject.object.meta()) {
            return Err(Interruption::Edited.into());
        }
        if matches!(applied, Applied::ObserveAgain | Applied::Conflicted) {
            self.observe(progress).await?;
        }
        Ok(())
    }

    /// The checks that every step of every kind must pass.
    async fn check_step(&mut self, intent: &Intent, progress: &Progress<K>) -> Result<(), Halt<K::Reason>> {
        if progress.taken.len() >= MOST_STEPS || progress.taken.contains(intent) {
            return Err(fault(format!("still needed after it was tried: {intent} ({})", intent.reason)).into());
        }
        if intent.is_destructive() {
            if progress.subject.phase == Phase::Released {
                return Err(fault(format!("refusing to {intent}, because the CRD is being deleted")).into());
            }
            self.object.confirm().await?;
        }
        Ok(())
    }
}
