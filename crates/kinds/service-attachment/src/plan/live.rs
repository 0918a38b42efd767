//! Creates, acquires and updates the attachment of an object that is not being deleted.

use std::time::Duration;

use hawser_engine::{Change, Invalid, MetadataEdit, Outcome, Shown, Step, Subject, Verb};

use super::journal::Journal;
use super::loss::LEFT_ALONE;
use super::review::{Review, review};
use super::{Baseline, Plan, Then, creation_key, diff, identity, record, resource};
use crate::api::{ComputeServiceAttachment, DEFENDER, FINALIZER, annotations};
use crate::check;
use crate::desired::Desired;
use crate::google::{Attachment, Call, Settings, Write};
use crate::memo::{Digest, Memo};
use crate::observe::{Cloud, Observed};
use crate::report::Reason;

/// A change to a referent arrives by watch, so this only keeps the status fresh.
const REFERENT_RECHECK: Duration = Duration::from_mins(10);
const AT_ONCE: Duration = Duration::from_millis(10);

pub fn plan(subject: &Subject<ComputeServiceAttachment>, observed: &Observed) -> Plan {
    let object = &subject.object;
    if observed.paused {
        return held(object, Outcome::Paused);
    }
    let desired = Desired::of(object, &observed.referents);
    match (without_cloud(object, &desired), &observed.cloud) {
        (Some(plan), _) => plan,
        (None, Some(cloud)) => converge(subject, &desired, cloud),
        (None, None) if object.self_link().is_some() => blocked(&desired).into(),
        (None, None) => Plan::from(blocked(&desired)).then(creation(object.cloud_name(), &desired)),
    }
}

/// The plan of an object for which Google need not be asked.
pub fn without_cloud(object: &ComputeServiceAttachment, desired: &Desired) -> Option<Plan> {
    if let Some(conflict) = annotations::conflict(object) {
        return Some(Outcome::stuck(Reason::ManagementConflict, conflict.to_string()).into());
    }
    if let Some(faults) = Invalid::summarize(&check::faults(object)) {
        return Some(Outcome::stuck(Reason::Failed, faults).into());
    }
    if let Some(cause) = identity::renamed(object, desired) {
        return Some(Outcome::Stuck(cause).into());
    }
    let unchecked = annotations::interval(object) == Ok(Some(Duration::ZERO));
    // Only a read can tell what is left alone, and the condition must go on naming it.
    let has_remarks = object.readiness().is_some_and(|ready| ready.message.contains(LEFT_ALONE));
    let is_settled = object.was_up_to_date() && Memo::of(object).write.is_none() && !has_remarks;
    (unchecked && is_settled).then(|| held(object, Outcome::Ready))
}

/// What the steps do not show.
#[derive(Default)]
pub struct Remarks {
    /// The attachment that this pass adopts.
    pub adopted: Option<String>,
    pub left_alone: Vec<String>,
}

pub fn remarks(subject: &Subject<ComputeServiceAttachment>, observed: &Observed) -> Remarks {
    let object = &subject.object;
    let Some(cloud) = &observed.cloud else { return Remarks::default() };
    let Some(live) = &cloud.live else { return Remarks::default() };
    let desired = Desired::of(object, &observed.referents);
    let objection = identity::displaced(subject, cloud)
        .or_else(|| identity::conflict(cloud))
        .or_else(|| identity::mismatched(object, &desired, cloud));
    if objection.is_some() || (cloud.expects_own_attachment() && object.self_link().is_none()) {
        return Remarks::default();
    }
    Remarks {
        adopted: identity::is_adopting(object, cloud).then(|| resource(&cloud.link)),
        left_alone: review(object, &desired, cloud, live, &open_journal(subject, &desired, cloud)).remarks,
    }
}

fn open_journal<'a>(
    subject: &'a Subject<ComputeServiceAttachment>,
    desired: &Desired,
    cloud: &'a Cloud,
) -> Journal<'a> {
    Journal::open(subject, cloud, Digest::of((&cloud.link, &desired.settings)))
}

fn converge(subject: &Subject<ComputeServiceAttachment>, desired: &Desired, cloud: &Cloud) -> Plan {
    let mut journal = open_journal(subject, desired, cloud);
    if cloud.is_busy() {
        return held(&subject.object, journal.in_progress());
    }
    if let Some(cause) = identity::displaced(subject, cloud) {
        return Outcome::Retry(cause).into();
    }
    if let Some(cause) = identity::conflict(cloud) {
        return Outcome::Stuck(cause).into();
    }
    let resending = journal.awaits_answer_to_insert() && desired.unresolved.is_empty();
    let Some(live) = cloud.live.as_ref().filter(|_| !resending) else {
        let step = creation(&cloud.link.to_string(), desired)
            .keyed(creation_key(&cloud.link))
            .repairing(subject.object.was_up_to_date());
        if !desired.unresolved.is_empty() {
            return journal.close(blocked(desired)).then(step);
        }
        journal.memo.baseline = Some(Baseline::of(&desired.settings));
        return journal.with_finalizers(hold()).submit(Call::Insert, desired.settings.clone(), step);
    };
    if cloud.expects_own_attachment() && subject.object.self_link().is_none() {
        // Until the status has the link, the memo is the only record of what was made.
        return Outcome::Waiting(Reason::in_progress().after(AT_ONCE)).into();
    }
    match identity::mismatched(&subject.object, desired, cloud) {
        Some(cause) => journal.close(Outcome::Retry(cause)),
        None => update(&subject.object, desired, cloud, live, journal),
    }
}

fn update(
    object: &ComputeServiceAttachment,
    desired: &Desired,
    cloud: &Cloud,
    live: &Attachment,
    mut journal: Journal<'_>,
) -> Plan {
    let Review { patch, loss, baseline, .. } = review(object, desired, cloud, live, &journal);
    journal.memo.baseline = baseline;
    let changes = diff::changes(&live.settings, &patch.settings);
    let last_patch = journal.succeeded.take().filter(|write| write.call == Call::Patch);
    let mut ignored = last_patch.map(|write| write.fields).unwrap_or_default();
    ignored.retain(|field| changes.iter().any(|change| change.path == *field));
    let step = Step::new(Verb::Update, resource(&cloud.link), "it differs from the spec");
    let step = step.changing(changes).losing_if(loss);
    if !desired.unresolved.is_empty() {
        return journal.close(blocked(desired)).then(step.changing(not_yet_known(desired)));
    }
    journal.memo.respelled = patch.respelled;
    if patch.settings == Settings::default() {
        return journal.with_finalizers(hold()).settle();
    }
    if !ignored.is_empty() {
        journal.fail(format!("Google accepted the change, but {} read back different", ignored.join(", ")), false);
    }
    let settings = diff::with_required_fields(patch.settings, &live.settings);
    journal.with_finalizers(hold()).submit(Call::Patch, settings, step.repairing(object.was_up_to_date()))
}

fn creation(name: &str, desired: &Desired) -> Step<Write> {
    let step = Step::new(Verb::Create, resource(name), "it does not exist");
    step.changing(diff::changes(&Settings::default(), &desired.settings)).changing(not_yet_known(desired))
}

fn not_yet_known(desired: &Desired) -> impl Iterator<Item = Change> {
    desired.unresolved.iter().map(|unresolved| Change::new(unresolved.field, Shown::Absent, Shown::NotYetKnown))
}

fn blocked(desired: &Desired) -> Outcome<Reason> {
    match desired.unresolved.first().map(|unresolved| unresolved.cause.clone()) {
        Some(cause) if cause.reason == Reason::Failed => Outcome::Stuck(cause),
        Some(cause) => Outcome::Waiting(cause.after(REFERENT_RECHECK)),
        None => Outcome::retry(Reason::Failed, "the attachment has not been read"),
    }
}

fn hold() -> MetadataEdit {
    MetadataEdit::default().add_finalizer(FINALIZER).add_finalizer(DEFENDER)
}

fn held(object: &ComputeServiceAttachment, outcome: Outcome<Reason>) -> Plan {
    Plan { steps: record(object, hold(), "keep the object until its attachment is dealt with"), outcome }
}
