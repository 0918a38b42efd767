//! Deletes or abandons the attachment of an object that is being deleted.

use hawser_engine::{Effect, MetadataEdit, Notice, Outcome, Step, Subject, Verb};

use super::journal::Journal;
use super::{Plan, Then, creation_key, identity, record, resource};
use crate::api::{ComputeServiceAttachment, DEFENDER, FINALIZER, annotations};
use crate::google::{Call, CallError, Progress, Settings, Write};
use crate::link::Link;
use crate::memo::Digest;
use crate::observe::{Cloud, Observed};
use crate::references::{Referents, Sort, Target};
use crate::report::{self, Reason};

const GONE: &str = "the attachment is gone";

pub fn plan(subject: &Subject<ComputeServiceAttachment>, observed: &Observed) -> Plan {
    let object = &subject.object;
    if observed.paused {
        return undefended(object, Outcome::Paused);
    }
    match (target(object, &observed.referents), &observed.cloud) {
        (Err(plan), _) => plan,
        (Ok(link), Some(cloud)) if identity::is_somebody_elses(object, &observed.referents, cloud) => {
            orphan(&format!("{link} does not match the spec and was never acquired"))
        }
        (Ok(_), Some(cloud)) => delete(subject, cloud),
        (Ok(_), None) => Outcome::retry(Reason::Failed, "the attachment has not been read").into(),
    }
}

/// The attachment to delete, or else the plan that does without Google.
pub fn target(object: &ComputeServiceAttachment, referents: &Referents) -> Result<Link, Plan> {
    if !object.holds(FINALIZER) {
        return Err(undefended(object, Outcome::Ready));
    }
    match annotations::abandons(object) {
        Ok(true) => return Err(let_go("the deletion policy keeps the attachment", report::deleted())),
        Ok(false) => {}
        Err(fault) => return Err(undefended(object, Outcome::stuck(Reason::Failed, fault.to_string()))),
    }
    let project = match object.spec.project_ref.target(Sort::Project, object) {
        Ok(Target::External(project)) => Some(project.to_owned()),
        Ok(Target::Named(address)) => match referents.0.get(&address) {
            Some(project) => Some(project.project_id(&address).to_owned()),
            None => return Err(orphan(&format!("{address} no longer exists"))),
        },
        Err(_) => None,
    };
    let named = || Link::new(&project?, object.region(), object.cloud_name());
    object.managed().or_else(named).ok_or_else(|| let_go("the spec names no attachment", report::deleted()))
}

fn delete(subject: &Subject<ComputeServiceAttachment>, cloud: &Cloud) -> Plan {
    let object = &subject.object;
    let journal = Journal::open(subject, cloud, Digest::of(&cloud.link)).with_finalizers(without_defender());
    let step = Step::new(Verb::Delete, resource(&cloud.link), "the object is being deleted")
        .losing("the service is no longer published, and every consumer's connection is closed for good");
    // Google accepts an insert before it finds the name taken, so the engine may count as made what was adopted.
    let step = if journal.memo.insert_failed { step } else { step.keyed(creation_key(&cloud.link)) };
    let afterwards = Step { effect: Effect::Foreseen, ..last_step(GONE, report::deleted()) };
    if cloud.is_busy() {
        return undefended(object, journal.in_progress()).then(step).then(afterwards);
    }
    if let Some(cause) = identity::displaced(subject, cloud) {
        return undefended(object, Outcome::Retry(cause));
    }
    // An attachment that is still being created may not show in a read, but a delete does find it.
    let absent = cloud.live.is_none() && (journal.memo.creating.is_none() || journal.succeeded.is_some());
    let not_found = matches!(&cloud.reply, Some(Err(CallError::Refused(refusal))) if refusal.is_not_found());
    if absent || not_found || (journal.succeeded.is_some() && was_made_anew(cloud)) {
        return let_go(GONE, report::deleted());
    }
    if journal.succeeded.is_some() {
        return undefended(object, Outcome::Waiting(Reason::in_progress())).then(afterwards);
    }
    if let Some(heir) = cloud.ownership.owner.as_ref().or(cloud.ownership.heirs.first()) {
        return let_go("another object names the attachment", Notice::handed_over(&resource(&cloud.link), heir));
    }
    journal.submit(Call::Delete, Settings::default(), step).then(afterwards)
}

/// Whether somebody has made a new attachment under the name of the one that was deleted.
fn was_made_anew(cloud: &Cloud) -> bool {
    let live = cloud.live.as_ref().and_then(|live| live.id);
    matches!(cloud.progress, Some(Progress::Succeeded { target }) if target.is_some() && target != live)
}

pub fn release() -> MetadataEdit {
    without_defender().remove_finalizer(FINALIZER)
}

fn without_defender() -> MetadataEdit {
    MetadataEdit::default().remove_finalizer(DEFENDER)
}

fn undefended(object: &ComputeServiceAttachment, outcome: Outcome<Reason>) -> Plan {
    Plan { steps: record(object, without_defender(), "the object is being deleted, and its CRD is not"), outcome }
}

fn orphan(cause: &str) -> Plan {
    let reason = format!("{cause}, so the attachment is left in Google Cloud");
    let_go(&reason, Notice::warning("Orphaned", &reason))
}

fn let_go(reason: &str, notice: Notice) -> Plan {
    Plan { steps: vec![last_step(reason, notice)], outcome: Outcome::Ready }
}

fn last_step(reason: &str, notice: Notice) -> Step<Write> {
    Step::edit_metadata(release(), reason).announcing(notice)
}
