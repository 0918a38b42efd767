//! Creates, acquires and updates the attachment of an object that is not being deleted.

use std::time::Duration;

use hawser_engine::{Change, Invalid, MetadataEdit, Outcome, Shown, Step, Subject, Verb};

use super::diff::{self, Diff};
use super::journal::Journal;
use super::{Plan, Then, identity, record, resource};
use crate::api::{ComputeServiceAttachment, DEFENDER, FINALIZER, annotations};
use crate::check;
use crate::desired::Desired;
use crate::google::{Call, Settings, Write};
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
    (unchecked && object.was_up_to_date() && Memo::of(object).write.is_none()).then(|| held(object, Outcome::Ready))
}

fn converge(subject: &Subject<ComputeServiceAttachment>, desired: &Desired, cloud: &Cloud) -> Plan {
    let journal = Journal::open(subject, cloud, Digest::of((&cloud.link, &desired.settings)));
    if cloud.is_busy() {
        return held(&subject.object, journal.in_progress());
    }
    if let Some(cause) = identity::displaced(subject, cloud) {
        return Outcome::Retry(cause).into();
    }
    let resending = journal.awaits_answer_to_insert() && desired.unresolved.is_empty();
    let Some(live) = cloud.live.as_ref().filter(|_| !resending) else {
        let step = creation(&cloud.link.to_string(), desired).repairing(subject.object.was_up_to_date());
        return match desired.unresolved.is_empty() {
            true => journal.with_finalizers(hold()).submit(Call::Insert, desired.settings.clone(), step),
            false => journal.close(blocked(desired)).then(step),
        };
    };
    if cloud.expects_own_attachment() && subject.object.self_link().is_none() {
        // Until the status has the link, the memo is the only record of what was made.
        return Outcome::Waiting(Reason::in_progress().after(AT_ONCE)).into();
    }
    match identity::mismatched(desired, cloud) {
        Some(cause) => journal.close(Outcome::Retry(cause)),
        None => update(&subject.object, desired, cloud, &live.settings, journal),
    }
}

fn update(
    object: &ComputeServiceAttachment,
    desired: &Desired,
    cloud: &Cloud,
    live: &Settings,
    mut journal: Journal<'_>,
) -> Plan {
    let written = journal.succeeded.take();
    let diff = Diff {
        aliases: &identity::aliases(desired, cloud),
        home: &cloud.link.project,
        written: written.as_ref().map_or(&[], |write| &write.fields),
        respelled: &journal.memo.respelled,
    };
    let patch = diff.between(&desired.settings, live);
    let changes = diff::changes(live, &patch.settings);
    let ignored = changes.iter().map(|change| change.path.clone()).filter(|field| diff.written.contains(field));
    let ignored: Vec<_> = ignored.collect();
    let step = Step::new(Verb::Update, resource(&cloud.link), "it differs from the spec").changing(changes);
    if !desired.unresolved.is_empty() {
        return journal.close(blocked(desired)).then(step.changing(not_yet_known(desired)));
    }
    journal.memo.respelled = patch.respelled;
    if patch.settings == Settings::default() {
        return journal.with_finalizers(hold()).settle();
    }
    if !ignored.is_empty() && written.is_some_and(|write| write.call == Call::Patch) {
        journal.fail(format!("Google accepted the change, but {} read back different", ignored.join(", ")), false);
    }
    let step = step
        .losing_if(diff::empties_a_list(&patch.settings).then(|| "every entry of a list is removed".to_owned()))
        .repairing(object.was_up_to_date());
    // Google takes a patch without `enableProxyProtocol` for an attempt to turn it off.
    let settings = Settings { enable_proxy_protocol: live.enable_proxy_protocol.filter(|on| *on), ..patch.settings };
    journal.with_finalizers(hold()).submit(Call::Patch, settings, step)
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
