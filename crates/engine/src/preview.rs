//! The same observe and plan as a pass, with no apply.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures::FutureExt;
use jiff::Timestamp;
use kube::Resource;
use serde_json::Value;
use tokio::time::timeout;

use crate::access::PassContext;
use crate::kind::is_held;
use crate::own::stored::{Decoded, Stored};
use crate::{Canary, Describe, Effect, Intent, Kind, KindReason, Notice, Outcome, Phase, Reader, Subject, Verb};

/// What a pass would do.
#[derive(Clone, Debug)]
pub struct Preview {
    pub steps: Vec<Intent>,
    /// Where the object stands if no step can be taken.
    pub outcome: Outcome<()>,
    /// See [`KindReason::lacks_something`].
    pub lacks_something: bool,
    /// The next step cannot be taken yet, for the outcome's reason.
    pub held_back: bool,
    /// Paths of fields that are set and not acted on.
    pub unhandled: Vec<String>,
    /// What the steps do not show, such as an adoption or a difference that is left alone.
    pub notes: Vec<Notice>,
}

/// The error says why the object could not be observed.
pub(crate) async fn preview<K: Kind>(kind: &K, context: PassContext, object: Value) -> Result<Preview, String> {
    let reader = Reader::new(Arc::new(context));
    let work = AssertUnwindSafe(observe_and_plan(kind, &reader, object)).catch_unwind();
    match timeout(K::TIMING.deadline, work).await {
        Ok(Ok(result)) => result,
        Ok(Err(_)) => Err("hawser hit a bug while planning this object".to_owned()),
        Err(_) => Err(format!("no answer within {}", humantime::format_duration(K::TIMING.deadline))),
    }
}

async fn observe_and_plan<K: Kind>(kind: &K, reader: &Reader, mut json: Value) -> Result<Preview, String> {
    let stored = Stored::parse(json.to_string().into()).map_err(|error| error.to_string())?;
    let mut phase = if stored.deleting { Phase::Deleting } else { Phase::Live };
    if reader.is_canary() {
        let metadata = stored.metadata().map_err(|error| error.to_string())?;
        match K::canary(&metadata, reader).await.map_err(|error| error.to_string())? {
            Canary::Refuse(why) => return Err(why),
            Canary::HandBack => phase = Phase::Released,
            Canary::Serve | Canary::HoldAndServe | Canary::Leave => {}
        }
    }
    reader.context.is_deleting.store(stored.deleting, Ordering::Relaxed);
    let Decoded { object, unknown_fields } = decode::<K>(&json)?;
    let unhandled = [K::unhandled(&object), unknown_fields].concat();
    let mut subject = Subject { object, phase, now: Timestamp::now() };
    let observed = kind.observe(&subject, reader).await.map_err(|failure| failure.message)?;

    // The engine's own steps need nobody's reply, so they are played out here: a planner may wait for one.
    let (mut steps, mut notes) = (Vec::new(), Vec::new());
    loop {
        let plan = K::plan(&subject, &observed);
        add_notes(&mut notes, plan.steps.iter().filter_map(|step| step.notice.clone()));
        match plan.steps.first().map(|step| (&step.intent, &step.effect)) {
            Some((intent, Effect::EditMetadata(edit))) if !steps.iter().any(|it| intent.is_same_step(it)) => {
                steps.push(intent.clone());
                let patch = edit.patch(subject.object.meta());
                json_patch::merge(&mut json, &patch);
                subject.object = decode::<K>(&json)?.object;
                if phase == Phase::Deleting && json["metadata"]["finalizers"].as_array().is_some_and(Vec::is_empty) {
                    let outcome = Outcome::Ready;
                    return Ok(Preview { steps, outcome, lacks_something: false, held_back: false, unhandled, notes });
                }
            }
            _ => {
                let next = plan.steps.iter().find(|step| step.intent.verb != Verb::Record);
                let held_back = next.is_some_and(|step| !step.can_be_taken());
                let lacks_something = plan.outcome.cause().is_some_and(|cause| cause.reason.lacks_something());
                add_notes(&mut notes, K::report(&subject, Some(&observed), &plan.outcome).notices);
                steps.extend(plan.steps.into_iter().map(|step| step.intent));
                let is_let_go = phase == Phase::Deleting && !is_held::<K>(subject.object.meta());
                let outcome = match plan.outcome {
                    Outcome::Paused if !is_let_go => Outcome::Paused,
                    Outcome::Ready | Outcome::Paused => Outcome::Ready,
                    Outcome::Waiting(cause) => Outcome::waiting((), cause.message),
                    Outcome::Retry(cause) => Outcome::retry((), cause.message),
                    Outcome::Stuck(cause) => Outcome::stuck((), cause.message),
                };
                return Ok(Preview { steps, outcome, lacks_something, held_back, unhandled, notes });
            }
        }
    }
}

fn add_notes(notes: &mut Vec<Notice>, notices: impl IntoIterator<Item = Notice>) {
    for notice in notices {
        if notice.is_for_plans && !notes.contains(&notice) {
            notes.push(notice);
        }
    }
}

pub(crate) fn decode<K: Describe>(object: &Value) -> Result<Decoded<K::Object>, String> {
    let stored = Stored::parse(object.to_string().into()).map_err(|error| error.to_string())?;
    if !stored.deleting {
        stored.check_bounds()?;
    }
    stored.decode()
}
