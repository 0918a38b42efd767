//! Creates, acquires and updates the resource of an object that is not being deleted.

use std::time::Duration;

use hawser_engine::{Change, Invalid, MetadataEdit, Outcome, Shown, Step, Subject, Verb};

use serde::Serialize;
use serde_json::{Value, json};

use super::journal::Journal;
use super::{Plan, Then, WriteStep, creation_key, identity, recording, resource, unread};
use crate::google::Call;
use crate::resource::desired::Desired;
use crate::resource::memo::{Digest, Memo};
use crate::resource::observe::{Cloud, Observed};
use crate::resource::report::Reason;
use crate::resource::{
    Comparison, ComputeResource, DEFENDER, FINALIZER, LEFT_ALONE, LiveOf, ObjectState, Review, annotations, check,
};

/// A change to a referent arrives by watch, so this only keeps the status fresh.
const REFERENT_RECHECK: Duration = Duration::from_mins(10);
const AT_ONCE: Duration = Duration::from_millis(10);

pub fn plan<R: ComputeResource>(subject: &Subject<R>, observed: &Observed<R>) -> Plan<R> {
    let object = &subject.object;
    if observed.paused {
        return held(object, Outcome::Paused);
    }
    let desired = Desired::of(object, &observed.referents);
    match (without_cloud(object, &desired), &observed.cloud) {
        (Some(plan), _) => plan,
        (None, Some(cloud)) => converge(subject, &desired, cloud),
        (None, None) if object.self_link().is_some() => blocked::<R>(&desired).into(),
        (None, None) => Plan::<R>::from(blocked::<R>(&desired)).then(creation::<R>(object.cloud_name(), &desired)),
    }
}

/// The plan of an object for which Google need not be asked.
pub fn without_cloud<R: ComputeResource>(object: &R, desired: &Desired<R::Settings>) -> Option<Plan<R>> {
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
    /// The resource that this pass adopts.
    pub adopted: Option<String>,
    pub left_alone: Vec<String>,
}

pub fn remarks<R: ComputeResource>(subject: &Subject<R>, observed: &Observed<R>) -> Remarks {
    let object = &subject.object;
    let Some(cloud) = &observed.cloud else { return Remarks::default() };
    let Some(live) = &cloud.live else { return Remarks::default() };
    let desired = Desired::of(object, &observed.referents);
    let objection = identity::displaced(subject, cloud)
        .or_else(|| identity::conflict(cloud))
        .or_else(|| identity::mismatched(object, &desired, cloud));
    if objection.is_some() || (cloud.expects_own_resource() && object.self_link().is_none()) {
        return Remarks::default();
    }
    Remarks {
        adopted: identity::is_adopting(object, cloud).then(|| resource::<R>(&cloud.link)),
        left_alone: review(object, &desired, cloud, live, &open_journal(subject, &desired, cloud)).remarks,
    }
}

fn open_journal<'a, R: ComputeResource>(
    subject: &'a Subject<R>,
    desired: &Desired<R::Settings>,
    cloud: &'a Cloud<R>,
) -> Journal<'a, R> {
    Journal::open(subject, cloud, Digest::of((&cloud.link, &desired.settings)))
}

fn converge<R: ComputeResource>(subject: &Subject<R>, desired: &Desired<R::Settings>, cloud: &Cloud<R>) -> Plan<R> {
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
        let step = creation::<R>(&cloud.link.to_string(), desired)
            .keyed(creation_key(&cloud.link))
            .repairing(subject.object.was_up_to_date());
        if !desired.unresolved.is_empty() {
            return journal.close(blocked::<R>(desired)).then(step);
        }
        R::note_insert(&mut journal.memo.notes, &desired.settings);
        return journal.with_finalizers(hold()).submit(Call::Insert, desired.settings.clone(), step);
    };
    if cloud.expects_own_resource() && subject.object.self_link().is_none() {
        // Until the status has the link, the memo is the only record of what was made.
        return Outcome::Waiting(Reason::in_progress().after(AT_ONCE)).into();
    }
    match identity::mismatched(&subject.object, desired, cloud) {
        Some(cause) => journal.close(Outcome::Retry(cause)),
        None => update(&subject.object, desired, cloud, live, journal),
    }
}

fn update<R: ComputeResource>(
    object: &R,
    desired: &Desired<R::Settings>,
    cloud: &Cloud<R>,
    live: &LiveOf<R>,
    mut journal: Journal<'_, R>,
) -> Plan<R> {
    let Review { changed, body, loss, notes, .. } = review(object, desired, cloud, live, &journal);
    journal.memo.notes = notes;
    let changes = changes(&live.settings, &changed);
    let last_patch = journal.succeeded.take().filter(|write| write.call == Call::Patch);
    let mut ignored = last_patch.map(|write| write.fields).unwrap_or_default();
    ignored.retain(|field| changes.iter().any(|change| change.path == *field));
    let step = Step::new(Verb::Update, resource::<R>(&cloud.link), "it differs from the spec");
    let step = step.changing(changes).losing_if(loss);
    if !desired.unresolved.is_empty() {
        return journal.close(blocked::<R>(desired)).then(step.changing(not_yet_known(desired)));
    }
    if changed == R::Settings::default() {
        return journal.with_finalizers(hold()).settle();
    }
    if !ignored.is_empty() {
        journal.fail(format!("Google accepted the change, but {} read back different", ignored.join(", ")), false);
    }
    journal.with_finalizers(hold()).submit(Call::Patch, body, step.repairing(object.was_up_to_date()))
}

fn review<R: ComputeResource>(
    object: &R,
    desired: &Desired<R::Settings>,
    cloud: &Cloud<R>,
    live: &LiveOf<R>,
    journal: &Journal<'_, R>,
) -> Review<R> {
    object.review(&Comparison {
        desired,
        live,
        project: &cloud.link.project,
        aliases: identity::aliases(desired, cloud),
        is_adopting: identity::is_adopting(object, cloud),
        written: journal.succeeded.as_ref().map_or(&[], |write| &write.fields),
        notes: &journal.memo.notes,
    })
}

/// One change for each field that `sent` has.
fn changes<Settings: Serialize>(live: &Settings, sent: &Settings) -> Vec<Change> {
    let (live, Value::Object(sent)) = (json!(live), json!(sent)) else { return Vec::new() };
    sent.iter().map(|(field, value)| Change::new(field, Shown::of(&live[field]), Shown::of(value))).collect()
}

fn creation<R: ComputeResource>(name: &str, desired: &Desired<R::Settings>) -> WriteStep<R> {
    let step = Step::new(Verb::Create, resource::<R>(name), "it does not exist");
    step.changing(changes(&R::Settings::default(), &desired.settings)).changing(not_yet_known(desired))
}

fn not_yet_known<Settings>(desired: &Desired<Settings>) -> impl Iterator<Item = Change> {
    desired.unresolved.iter().map(|unresolved| Change::new(unresolved.field, Shown::Absent, Shown::NotYetKnown))
}

fn blocked<R: ComputeResource>(desired: &Desired<R::Settings>) -> Outcome<Reason> {
    match desired.unresolved.first().map(|unresolved| unresolved.cause.clone()) {
        Some(cause) if cause.reason == Reason::Failed => Outcome::Stuck(cause),
        Some(cause) => Outcome::Waiting(cause.after(REFERENT_RECHECK)),
        None => unread::<R>(),
    }
}

fn hold() -> MetadataEdit {
    MetadataEdit::default().add_finalizer(FINALIZER).add_finalizer(DEFENDER)
}

fn held<R: ComputeResource>(object: &R, outcome: Outcome<Reason>) -> Plan<R> {
    recording(object, hold(), &format!("keep the object until its {} is dealt with", R::SHORT_NOUN), outcome)
}
