//! The end of a pass: its status and its events.

use jiff::Timestamp;
use kube::Resource;

use super::converge::Progress;
use super::events::publish;
use super::object::Interruption;
use super::pass::Pass;
use crate::bounds::KIB;
use crate::own::status::{StatusEdit, unready_since};
use crate::{Cause, ClusterError, Kind, Notice, Outcome, Phase, is_accepted_unserved, is_paused};

/// A status field this large is a copy of something, and never the only record of an id.
const BULKY_FIELD_BYTES: usize = 64 * KIB;

impl<K: Kind> Pass<K> {
    pub(super) fn status_edit(
        &self,
        progress: &Progress<K>,
        outcome: &Outcome<K::Reason>,
    ) -> Result<StatusEdit, ClusterError> {
        let report = K::report(&progress.subject, progress.observed.as_ref(), outcome);
        let mut edit = StatusEdit::new(report, &self.object.stored.status()?);
        edit.add_kstatus(outcome);
        let metadata = progress.subject.object.meta();
        edit.name_unhandled(K::READY, &progress.unhandled, |path| is_accepted_unserved(metadata, path));
        edit.note_pause(progress.subject.phase != Phase::Released && is_paused(metadata));
        // A pass that could not look does not know whether the steps are still held.
        if progress.observed.is_some() || !matches!(outcome, Outcome::Retry(_)) {
            edit.note_hold(progress.gate.held.clone(), outcome);
        }
        Ok(edit)
    }

    /// Returns the outcome as it was reported. If the whole status is more than the server stores, its largest field
    /// is left out, so that the conditions can still tell the truth.
    pub(super) async fn report_outcome(
        &mut self,
        progress: &Progress<K>,
        outcome: Outcome<K::Reason>,
    ) -> Result<Outcome<K::Reason>, Interruption> {
        let edit = self.status_edit(progress, &outcome)?;
        let fingerprint = self.object.stored.fingerprint;
        let known_too_large = self.history.oversized.take().filter(|refused| refused.0 == fingerprint);
        let mut bulky_field = known_too_large.and_then(|refused| edit.largest_field().filter(|it| it.1 >= refused.1));
        if bulky_field.is_none() {
            match self.report(&edit).await {
                Err(Interruption::Failed(error)) if error.is_too_large() => {
                    bulky_field = edit.largest_field().filter(|(_, bytes)| *bytes >= BULKY_FIELD_BYTES);
                    if bulky_field.is_none() {
                        return Err(self.warn_of_unwritten_status(error).await);
                    }
                }
                reported => reported?,
            }
        }
        let Some((field, bytes)) = bulky_field else { return Ok(outcome) };
        self.history.oversized = Some(Box::new((fingerprint, bytes)));

        let problem = format!(
            "with status.{field} this object would be larger than the API server stores, which is usually 1.5 MiB, \
             so that field is left out; make the spec smaller"
        );
        let stuck = |after| Outcome::Stuck(Cause { reason: K::Reason::default(), message: problem.clone(), after });
        let outcome = match outcome {
            Outcome::Ready => stuck(self.timing.resync),
            Outcome::Waiting(cause) => stuck(cause.after.or(Some(self.timing.progress))),
            failed => failed,
        };
        let mut edit = self.status_edit(progress, &outcome)?;
        edit.leave_out(&field);
        edit.notices.push(Notice::warning("StatusTooLarge", problem));
        match self.report(&edit).await {
            Err(Interruption::Failed(error)) if error.is_too_large() => Err(self.warn_of_unwritten_status(error).await),
            reported => reported.map(|()| outcome),
        }
    }

    async fn warn_of_unwritten_status(&mut self, error: ClusterError) -> Interruption {
        let message = format!("the status cannot be written, so the conditions may be out of date: {error}");
        self.publish_new(vec![Notice::warning("StatusTooLarge", message)], true).await;
        error.into()
    }

    pub(super) async fn report(&mut self, edit: &StatusEdit) -> Result<(), Interruption> {
        let unready = self.unready_since();
        let changed = self.object.write_status(edit).await?;
        if let Some(creates) = &mut self.history.creates {
            creates.is_reported = true;
        }
        if let Some(since) = unready
            && changed
            && self.unready_since().is_none()
        {
            self.metrics.time_to_ready.observe(Timestamp::now().duration_since(since).as_secs_f64().max(0.0));
        }
        self.publish_new(edit.notices.clone(), changed).await;
        Ok(())
    }

    pub(super) async fn publish_new(&mut self, notices: Vec<Notice>, status_changed: bool) {
        for notice in self.history.new_notices(notices, status_changed) {
            publish(&self.object, K::EVENT_SOURCE, notice).await;
        }
    }

    fn unready_since(&self) -> Option<Timestamp> {
        let stored = &self.object.stored;
        unready_since(&stored.status_summary().ok()?, K::READY, &stored.created)
    }
}
