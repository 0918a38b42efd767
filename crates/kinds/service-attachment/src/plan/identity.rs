//! Keeps an object tied to one attachment, whatever happens to its spec.

use hawser_engine::{Cause, Subject};
use jiff::SignedDuration;

use super::resource;
use crate::aliases::Aliases;
use crate::api::ComputeServiceAttachment;
use crate::desired::Desired;
use crate::google::{Attachment, Progress};
use crate::link::Link;
use crate::observe::{Cloud, Observed};
use crate::references::Referents;
use crate::report::{CONFLICT, Reason};

pub const IMMUTABLE: &str = "cannot make changes to immutable field(s)";
/// How long an insert with an unknown outcome is taken to be running.
const LONGEST_INSERT: SignedDuration = SignedDuration::from_mins(10);

/// Objects if the spec names another attachment than the status does.
pub fn renamed(object: &ComputeServiceAttachment, desired: &Desired) -> Option<Cause<Reason>> {
    let managed = object.managed()?;
    let fields = managed.differences(desired.link.as_ref()?, &desired.aliases);
    (!fields.is_empty()).then(|| immutable(&fields, &managed))
}

/// Objects if going on would orphan an attachment that this object has made, or may still be making.
pub fn displaced(subject: &Subject<ComputeServiceAttachment>, cloud: &Cloud) -> Option<Cause<Reason>> {
    let differences = |earlier: &Link| earlier.differences(&cloud.link, &Aliases::default());
    let ended = matches!(cloud.progress, Some(Progress::Succeeded { .. } | Progress::Failed(_)));
    let recent = cloud.memo.creating.is_some_and(|sent| subject.now.duration_since(sent) < LONGEST_INSERT);
    let in_doubt = cloud.memo.attachment().filter(|earlier| recent && !ended && !differences(earlier).is_empty());
    let earlier = cloud.left_behind.as_ref().or(in_doubt)?;
    let fields = Some(differences(earlier)).filter(|fields| !fields.is_empty());
    Some(immutable(&fields.unwrap_or(vec!["projectRef"]), earlier))
}

/// Objects if another object owns the attachment.
pub fn conflict(cloud: &Cloud) -> Option<Cause<Reason>> {
    cloud.ownership.conflict(&resource(&cloud.link)).map(|message| Cause::new(Reason::Conflict, message))
}

/// Whether the object is meeting an attachment that something else has made or looked after.
pub fn is_adopting(object: &ComputeServiceAttachment, cloud: &Cloud) -> bool {
    let inherits = object.readiness().is_some_and(|ready| ready.reason == CONFLICT);
    object.self_link().is_none() || cloud.found_name_taken() || inherits
}

/// Objects to adopting an attachment that publishes another service than the spec does, or in another way.
pub fn mismatched(object: &ComputeServiceAttachment, desired: &Desired, cloud: &Cloud) -> Option<Cause<Reason>> {
    if object.self_link().is_some() {
        return None;
    }
    let (wanted, live) = (&desired.settings, &cloud.live.as_ref()?.settings);
    let (aliases, live_target) = (aliases(desired, cloud), live.target_service.as_deref().unwrap_or_default());
    let same_target = |target: &String| aliases.same_resource(target, live_target, &cloud.link.project);
    let same_protocol = |proxied| proxied == live.enable_proxy_protocol.unwrap_or_default();
    let fields = [
        ("targetServiceRef", wanted.target_service.as_ref().is_none_or(same_target)),
        ("enableProxyProtocol", wanted.enable_proxy_protocol.is_none_or(same_protocol)),
    ];
    let fields: Vec<_> = fields.into_iter().filter_map(|(field, same)| (!same).then_some(field)).collect();
    if fields.is_empty() {
        return None;
    }
    let message = format!(
        "{} exists already and differs in [{}], so it is not adopted; make the spec agree with it, or choose another \
         resourceID",
        cloud.link,
        fields.join(", ")
    );
    Some(Cause::new(Reason::Failed, message))
}

/// Whether the attachment merely has the name in the spec: the object never wrote to it, and it could not be acquired.
pub fn is_somebody_elses(object: &ComputeServiceAttachment, referents: &Referents, cloud: &Cloud) -> bool {
    let untouched = cloud.memo.attachment_being_written().is_none() || cloud.found_name_taken();
    untouched && mismatched(object, &Desired::of(object, referents), cloud).is_some()
}

/// What Project objects say about ids and numbers, and what the attachment's own link adds.
pub fn aliases(desired: &Desired, cloud: &Cloud) -> Aliases {
    let mut aliases = desired.aliases.clone();
    if let Some(own) = cloud.live.as_ref().and_then(|live| Link::parse(&live.self_link)) {
        aliases.tie(&own.project, &cloud.link.project);
    }
    aliases
}

/// What the status may show: this object's attachment, or its absence. `None` if the pass learnt neither.
///
/// A link in the status binds the object, so somebody else's attachment that merely has the same name stays out.
pub fn owned<'a>(
    subject: &Subject<ComputeServiceAttachment>,
    observed: &'a Observed,
) -> Option<Option<&'a Attachment>> {
    let cloud = observed.cloud.as_ref().filter(|cloud| !cloud.is_busy() && displaced(subject, cloud).is_none())?;
    if cloud.ownership.owner.is_some() {
        return None;
    }
    let desired = Desired::of(&subject.object, &observed.referents);
    let bound = subject.object.self_link().is_some() || cloud.expects_own_attachment();
    let acquired = desired.unresolved.is_empty() && mismatched(&subject.object, &desired, cloud).is_none();
    (bound || acquired).then_some(cloud.live.as_ref())
}

fn immutable(fields: &[&str], link: &Link) -> Cause<Reason> {
    let fields = fields.join(", ");
    Cause::new(Reason::Failed, format!("{IMMUTABLE}: [{fields}] of {link}"))
}
