//! Deletes or abandons the resource of an object that is being deleted.

use hawser_engine::{MetadataEdit, Notice, Outcome, Step, Subject, Verb};

use super::journal::Journal;
use super::{Plan, Then, WriteStep, creation_key, identity, recording, resource, unread};
use crate::google::{Call, CallError, Link, Progress};
use crate::resource::memo::Digest;
use crate::resource::observe::{Cloud, Observed};
use crate::resource::references::{Referents, Target};
use crate::resource::report::{self, Reason};
use crate::resource::{ComputeResource, DEFENDER, FINALIZER, ObjectState, annotations};

pub fn plan<R: ComputeResource>(subject: &Subject<R>, observed: &Observed<R>) -> Plan<R> {
    let object = &subject.object;
    if observed.paused {
        return undefended(object, Outcome::Paused);
    }
    match (target(object, &observed.referents), &observed.cloud) {
        (Err(plan), _) => plan,
        (Ok(link), Some(cloud)) if identity::is_somebody_elses(object, &observed.referents, cloud) => {
            orphan::<R>(&format!("{link} does not match the spec and was never acquired"))
        }
        (Ok(_), Some(cloud)) => delete(subject, cloud),
        (Ok(_), None) => unread::<R>().into(),
    }
}

/// The resource to delete, or else the plan that does without Google.
pub fn target<R: ComputeResource>(object: &R, referents: &Referents) -> Result<Link, Plan<R>> {
    if !object.is_held() {
        return Err(undefended(object, Outcome::Ready));
    }
    let noun = R::SHORT_NOUN;
    match annotations::abandons(object) {
        Ok(true) => return Err(let_go::<R>(&format!("the deletion policy keeps the {noun}"), report::deleted())),
        Ok(false) => {}
        Err(fault) => return Err(undefended(object, Outcome::stuck(Reason::Failed, fault.to_string()))),
    }
    let project = match object.identity().project {
        Ok(Target::External(project)) => Some(project.to_owned()),
        Ok(Target::Named(address)) => match referents.0.get(&address) {
            Some(project) => Some(project.project_id(&address).to_owned()),
            None => return Err(orphan::<R>(&format!("{address} no longer exists"))),
        },
        Err(_) => None,
    };
    let named = || object.link_in(&project?);
    object.managed().or_else(named).ok_or_else(|| let_go::<R>(&format!("the spec names no {noun}"), report::deleted()))
}

fn delete<R: ComputeResource>(subject: &Subject<R>, cloud: &Cloud<R>) -> Plan<R> {
    let object = &subject.object;
    let journal = Journal::open(subject, cloud, Digest::of(&cloud.link)).with_finalizers(without_defender());
    let step =
        Step::new(Verb::Delete, resource::<R>(&cloud.link), "the object is being deleted").losing(R::DELETION_LOSS);
    // Google accepts an insert before it finds the name taken, so the engine may count as made what was adopted.
    let step = if journal.memo.insert_failed { step } else { step.keyed(creation_key(&cloud.link)) };
    let gone = format!("the {} is gone", R::SHORT_NOUN);
    let afterwards = last_step::<R>(&gone, report::deleted()).foreseen();
    if cloud.is_busy() {
        return undefended(object, journal.in_progress()).then(step).then(afterwards);
    }
    if let Some(cause) = identity::displaced(subject, cloud) {
        return undefended(object, Outcome::Retry(cause));
    }
    // A resource that is still being created may not show in a read, but a delete does find it.
    let absent = cloud.live.is_none() && (journal.memo.creating.is_none() || journal.succeeded.is_some());
    let not_found = matches!(&cloud.reply, Some(Err(CallError::Refused(refusal))) if refusal.is_not_found());
    if absent || not_found || (journal.succeeded.is_some() && was_made_anew(cloud)) {
        return let_go::<R>(&gone, report::deleted());
    }
    if journal.succeeded.is_some() {
        return undefended(object, Outcome::Waiting(Reason::in_progress())).then(afterwards);
    }
    if let Some(heir) = cloud.ownership.owner.as_ref().or(cloud.ownership.heirs.first()) {
        let purpose = format!("another object names the {}", R::SHORT_NOUN);
        return let_go::<R>(&purpose, Notice::handed_over(&resource::<R>(&cloud.link), heir));
    }
    journal.submit(Call::Delete, R::Settings::default(), step).then(afterwards)
}

/// Whether somebody has made a new resource under the name of the one that was deleted.
fn was_made_anew<R: ComputeResource>(cloud: &Cloud<R>) -> bool {
    let live = cloud.live.as_ref().and_then(|live| live.id);
    matches!(cloud.progress, Some(Progress::Succeeded { target }) if target.is_some() && target != live)
}

pub fn release() -> MetadataEdit {
    without_defender().remove_finalizer(FINALIZER)
}

fn without_defender() -> MetadataEdit {
    MetadataEdit::default().remove_finalizer(DEFENDER)
}

fn undefended<R: ComputeResource>(object: &R, outcome: Outcome<Reason>) -> Plan<R> {
    recording(object, without_defender(), "the object is being deleted, and its CRD is not", outcome)
}

fn orphan<R: ComputeResource>(cause: &str) -> Plan<R> {
    let reason = format!("{cause}, so the {} is left in Google Cloud", R::SHORT_NOUN);
    let_go::<R>(&reason, Notice::warning("Orphaned", &reason))
}

fn let_go<R: ComputeResource>(reason: &str, notice: Notice) -> Plan<R> {
    Plan::<R> { steps: vec![last_step::<R>(reason, notice)], outcome: Outcome::Ready }
}

fn last_step<R: ComputeResource>(reason: &str, notice: Notice) -> WriteStep<R> {
    Step::edit_metadata(release(), reason).announcing(notice)
}
