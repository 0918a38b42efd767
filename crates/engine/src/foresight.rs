//! An object's plan once the engine's own steps are out of the way.
//!
//! Edits of the object's own metadata need nobody's reply, and a planner may wait for one before it shows more. So they
//! are played out on a copy in memory.

use jiff::Timestamp;
use kube::Resource;

use crate::own::stored::Stored;
use crate::{Effect, Intent, Kind, MetadataEdit, Notice, Outcome, Phase, Plan, Subject};

pub struct Foresight<K: Kind> {
    /// The edits that were played out.
    pub edits: Vec<Intent>,
    /// The notices of all steps that were planned on the way.
    pub notices: Vec<Notice>,
    /// The object after the edits.
    pub subject: Subject<K::Object>,
    pub plan: Plan<K::Action, K::Reason>,
    /// The edits take off the last finalizer, so there is nothing more to plan.
    pub is_gone: bool,
}

impl<K: Kind> Foresight<K> {
    /// Plans the object as it would be after `first_edit`, which is not listed.
    pub fn new(
        stored: &Stored,
        first_edit: &MetadataEdit,
        phase: Phase,
        now: Timestamp,
        observed: &K::Observed,
    ) -> Result<Self, String> {
        let mut stored = edited(stored, first_edit)?;
        let (mut edits, mut notices) = (Vec::<Intent>::new(), Vec::new());
        loop {
            let subject = Subject { object: stored.object::<K::Object>()?, phase, now };
            let has_no_finalizer = subject.object.meta().finalizers.as_ref().is_some_and(Vec::is_empty);
            if phase == Phase::Deleting && has_no_finalizer && !edits.is_empty() {
                return Ok(Self { edits, notices, subject, plan: Outcome::Ready.into(), is_gone: true });
            }
            let plan = K::plan(&subject, observed);
            notices.extend(plan.steps.iter().filter_map(|step| step.notice.clone()));
            match plan.steps.first().map(|step| (&step.intent, &step.effect)) {
                Some((intent, Effect::EditMetadata(edit))) if !edits.iter().any(|it| intent.is_same_step(it)) => {
                    edits.push(intent.clone());
                    stored = edited(&stored, edit)?;
                }
                _ => return Ok(Self { edits, notices, subject, plan, is_gone: false }),
            }
        }
    }
}

fn edited(stored: &Stored, edit: &MetadataEdit) -> Result<Stored, String> {
    let patch = edit.patch(&stored.metadata().map_err(|error| error.to_string())?);
    stored.edited(|object| json_patch::merge(object, &patch)).map_err(|error| error.to_string())
}
