//! Keeps an object tied to one resource, whatever happens to its spec.

use hawser_engine::{Cause, Subject};
use jiff::SignedDuration;

use super::resource;
use crate::google::{Aliases, Link, Progress};
use crate::resource::desired::Desired;
use crate::resource::observe::{Cloud, Observed};
use crate::resource::references::Referents;
use crate::resource::report::{CONFLICT, Reason};
use crate::resource::{ComputeResource, LiveOf, ObjectState};

pub const IMMUTABLE: &str = "cannot make changes to immutable field(s)";
/// How long an insert with an unknown outcome is taken to be running.
const LONGEST_INSERT: SignedDuration = SignedDuration::from_mins(10);

/// Objects if the spec names another resource than the status does.
pub fn renamed<R: ComputeResource>(object: &R, desired: &Desired<R::Settings>) -> Option<Cause<Reason>> {
    let managed = object.managed()?;
    let fields = managed.differences(desired.link.as_ref()?, &desired.aliases);
    (!fields.is_empty()).then(|| immutable(&fields, &managed))
}

/// Objects if going on would orphan a resource that this object has made, or may still be making.
pub fn displaced<R: ComputeResource>(subject: &Subject<R>, cloud: &Cloud<R>) -> Option<Cause<Reason>> {
    let differences = |earlier: &Link| earlier.differences(&cloud.link, &Aliases::default());
    let ended = matches!(cloud.progress, Some(Progress::Succeeded { .. } | Progress::Failed(_)));
    let recent = cloud.memo.creating.is_some_and(|sent| subject.now.duration_since(sent) < LONGEST_INSERT);
    let in_doubt = cloud.memo.link().filter(|earlier| recent && !ended && !differences(earlier).is_empty());
    let earlier = cloud.left_behind.as_ref().or(in_doubt)?;
    let fields = Some(differences(earlier)).filter(|fields| !fields.is_empty());
    Some(immutable(&fields.unwrap_or(vec!["projectRef"]), earlier))
}

/// Objects if another object owns the resource.
pub fn conflict<R: ComputeResource>(cloud: &Cloud<R>) -> Option<Cause<Reason>> {
    cloud.ownership.conflict(&resource::<R>(&cloud.link)).map(|message| Cause::new(Reason::Conflict, message))
}

/// Whether the object is meeting a resource that something else has made or looked after.
pub fn is_adopting<R: ComputeResource>(object: &R, cloud: &Cloud<R>) -> bool {
    let inherits = object.readiness().is_some_and(|ready| ready.reason == CONFLICT);
    object.self_link().is_none() || cloud.found_name_taken() || inherits
}

/// Objects to adopting a resource that differs too much from the spec.
pub fn mismatched<R: ComputeResource>(
    object: &R,
    desired: &Desired<R::Settings>,
    cloud: &Cloud<R>,
) -> Option<Cause<Reason>> {
    if object.self_link().is_some() {
        return None;
    }
    let live = &cloud.live.as_ref()?.settings;
    let fields = R::mismatches(&desired.settings, live, &aliases(desired, cloud), &cloud.link.project);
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

/// Whether the resource merely has the name in the spec: the object never wrote to it, and it could not be acquired.
pub fn is_somebody_elses<R: ComputeResource>(object: &R, referents: &Referents, cloud: &Cloud<R>) -> bool {
    let untouched = cloud.memo.link_being_written().is_none() || cloud.found_name_taken();
    untouched && mismatched(object, &Desired::of(object, referents), cloud).is_some()
}

/// What Project objects say about ids and numbers, and what the resource's own link adds.
pub fn aliases<R: ComputeResource>(desired: &Desired<R::Settings>, cloud: &Cloud<R>) -> Aliases {
    let mut aliases = desired.aliases.clone();
    if let Some(own) = cloud.live.as_ref().and_then(|live| Link::parse(&live.self_link)) {
        aliases.tie(&own.project, &cloud.link.project);
    }
    aliases
}

/// What the status may show: this object's resource, or its absence. `None` if the pass learnt neither.
///
/// A link in the status binds the object, so somebody else's resource that merely has the same name stays out.
pub fn owned<'a, R: ComputeResource>(subject: &Subject<R>, observed: &'a Observed<R>) -> Option<Option<&'a LiveOf<R>>> {
    let cloud = observed.cloud.as_ref().filter(|cloud| !cloud.is_busy() && displaced(subject, cloud).is_none())?;
    if cloud.ownership.owner.is_some() {
        return None;
    }
    let desired = Desired::of(&subject.object, &observed.referents);
    let bound = subject.object.self_link().is_some() || cloud.expects_own_resource();
    let acquired = desired.unresolved.is_empty() && mismatched(&subject.object, &desired, cloud).is_none();
    (bound || acquired).then_some(cloud.live.as_ref())
}

fn immutable(fields: &[&str], link: &Link) -> Cause<Reason> {
    let fields = fields.join(", ");
    Cause::new(Reason::Failed, format!("{IMMUTABLE}: [{fields}] of {link}"))
}
