//! Status, conditions and events.

use hawser_engine::{Condition, Notice, Outcome, Phase, Report, Subject};

use super::memo::Memo;
use super::plan::{Course, Draft, Part, draft, named_records};
use super::world::{Observed, Presence, World};
use crate::api::{VpcEndpoint, VpcEndpointStatus};
use crate::model::{DnsName, ZoneId, state};
use crate::problem::{Reason, ready_condition};

pub fn report(
    subject: &Subject<VpcEndpoint>,
    observed: Option<&Observed>,
    outcome: &Outcome<Reason>,
) -> Report<VpcEndpointStatus> {
    let mut report = match observed {
        Some(Observed::Parting(_)) => return Report::default(),
        Some(Observed::Seen(world, _)) => report_on(subject, world),
        Some(Observed::Paused | Observed::Refused(_)) | None => Report::default(),
    };
    let differences = report.notices.iter().filter(|notice| notice.is_for_plans).map(|notice| notice.message.as_str());
    let well = match Vec::from_iter(differences).join(". Also, ") {
        none if none.is_empty() => "the endpoint is available, and all else is as specified".to_owned(),
        differences => format!("the endpoint is available, with a difference from the spec: {differences}"),
    };
    report.conditions.insert(0, ready_condition(outcome, &well));
    if subject.phase == Phase::Deleting {
        report.notices.extend(cleanup_warning(outcome));
    }
    report
}

pub fn report_on(subject: &Subject<VpcEndpoint>, world: &World) -> Report<VpcEndpointStatus> {
    let (draft, course) = (draft(subject, world), Course::of(subject, world));
    let mut report =
        Report { status: Some(status(&draft, course)), notices: draft.notices.clone(), ..Report::default() };
    // These conditions erase the sign that the object was the Go operator's, so they wait for the memo to say so.
    if draft.memo.taken_over_at.is_some() && draft.memo.taken_over_at != Memo::of(&subject.object).taken_over_at {
        return report;
    }
    report.conditions = Part::ALL.into_iter().filter_map(|part| condition(&draft, part)).collect();
    if course != Course::Stand {
        report.retired = Part::ALL.map(Part::condition).into();
    }
    if !draft.deferred.is_empty() && course == Course::Converge {
        let message = format!("Left as it was taken over until the spec is edited: {}", draft.deferred.join("; "));
        report.notices.push(Notice::warning("ChangesDeferred", message).for_plans());
    }
    report
}

fn condition(draft: &Draft, part: Part) -> Option<Condition> {
    let type_ = part.condition();
    match (draft.problem_of(part), draft.confirmed.get(&part)) {
        (Some(problem), _) => Some(Condition::new(type_, false, problem.reason.to_string(), &problem.message)),
        (None, Some((reason, message))) => Some(Condition::new(type_, true, *reason, message)),
        (None, None) => None,
    }
}

fn cleanup_warning(outcome: &Outcome<Reason>) -> Option<Notice> {
    match outcome {
        Outcome::Retry(cause) => Some(Notice::warning("CleanupFailed", &cause.message)),
        Outcome::Stuck(cause) => Some(Notice::warning("CleanupBlocked", &cause.message)),
        // Something else is in the way, as when it still uses the group.
        Outcome::Waiting(cause) if matches!(cause.reason, Reason::Pending | Reason::Conflict) => {
            Some(Notice::warning("CleanupBlocked", &cause.message))
        }
        Outcome::Waiting(_) | Outcome::Ready | Outcome::Paused => None,
    }
}

/// The id of something that is gone stays until it has a successor, whose client token is derived from it.
fn status(draft: &Draft, course: Course) -> VpcEndpointStatus {
    let (world, mut status) = (draft.world, draft.status.clone());
    if course == Course::Vacate && draft.is_done() {
        return VpcEndpointStatus::default();
    }
    if !world.naming.is_hearsay {
        status.infra_id.clone_from(&world.naming.infra_id);
    }
    if let Some(home) = &draft.memo.home {
        status.vpc_id.clone_from(&home.vpc);
    }
    if let Some(group) = world.group.get() {
        status.security_group_id.clone_from(&group.id);
    }
    let may_be_hidden = draft.memo.new_endpoint.as_ref().is_some_and(|it| it.hides(&status.vpc_endpoint_id, draft.now));
    match &world.endpoint {
        Presence::Seen(endpoint) | Presence::Created(endpoint) => {
            status.status.clone_from(&endpoint.state);
            status.vpc_endpoint_id.clone_from(&endpoint.id);
            status.vpc_endpoint_service_name.clone_from(&endpoint.service);
        }
        Presence::Unseen if may_be_hidden || status.vpc_endpoint_id.is_empty() => {}
        Presence::Unseen | Presence::Deleted => state::DELETED.clone_into(&mut status.status),
        Presence::Foreign(_) => {}
    }
    if course == Course::Converge {
        name_record(draft, 0, &mut status.hosted_zone_id, &mut status.resource_record_set);
        name_record(draft, 1, &mut status.addtl_hosted_zone_id, &mut status.addtl_resource_record_set);
    }
    status
}

/// Naming a record gives the right to overwrite it, so a new one is named only once it is the object's own.
fn name_record(draft: &Draft, index: usize, zone_id: &mut String, record: &mut String) {
    let Some(dns) = draft.world.dns() else { return };
    let site = dns.sites.get(index);
    let own_name = site.filter(|site| draft.own_record(site).is_some()).and_then(|site| site.record.as_ref());
    let old_one_stands = draft.world.inherited || site.is_some_and(|site| site.record.is_some());
    let named = named_records(&draft.status).nth(index).flatten();
    let record_is_kept = named.is_some_and(|key| draft.kept_records.contains(&key));
    if own_name.is_none() && (old_one_stands || record_is_kept) && !record.is_empty() {
        return;
    }
    if site.is_none() && ZoneId::unless_empty(zone_id).is_some_and(|id| draft.kept_zones.contains(&id)) {
        return record.clear();
    }
    // The Go operator's spelling of the same values stays.
    let zone = site.and_then(|site| site.zone.as_ref()).map(|zone| &zone.id);
    if ZoneId::unless_empty(zone_id).as_ref() != zone {
        *zone_id = zone.map(ToString::to_string).unwrap_or_default();
    }
    if DnsName::unless_empty(record).as_ref() != own_name {
        *record = own_name.map(ToString::to_string).unwrap_or_default();
    }
}
