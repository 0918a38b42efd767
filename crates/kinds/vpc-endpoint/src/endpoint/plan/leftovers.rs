//! Records and zones that the object no longer wants. Each goes only if it is beyond doubt the object's own.

use std::time::Duration;

use hawser_engine::{Change, Notice, Shown, Verb};
use kube::ResourceExt;

use super::dns::zone_resource;
use super::draft::{Chain, Draft, Part, step};
use super::{DnsAction, associations, omitted};
use crate::aws::RecordChange;
use crate::endpoint::memo::later;
use crate::endpoint::world::{Dns, OldZone, Site, Successor};
use crate::model::{RecordKey, RecordSet};
use crate::problem::{Problem, Reason};

/// How long a deletion waits for the endpoint of an object that wants its record.
const SUCCESSOR_WAIT: Duration = Duration::from_mins(10);

/// What an edit has left behind goes once what replaces it is in place.
pub fn retire(draft: &mut Draft, replaced: bool) {
    let Some(observed) = draft.world.dns() else { return };
    let mut retired = observed.clone();
    omitted::keep_records_and_zones(draft, &mut retired);
    let dns = &retired;
    let records: Vec<_> = own_records(draft, dns).map(|(key, _)| key.clone()).collect();
    let zones = dns.old_zones.iter().filter(|old| objection(draft, dns, old).is_none());
    let zones: Vec<_> = zones.map(|old| old.zone.name.clone()).collect();
    if draft.world.inherited {
        draft.deferred.extend(records.iter().map(|key| format!("the record {} is not deleted", key.name)));
        draft.deferred.extend(zones.iter().map(|name| format!("the zone {name} is not deleted")));
    } else {
        associations::retire(draft, dns, replaced, false);
        remove(draft, &mut Chain::of(Part::Record).open_if(replaced), dns, "the spec no longer asks for it");
    }
    let by_name = dns.sites.iter().filter(|site| site.by_name).map(|site| site.zone_name.clone());
    let kept = observed.old_zones.iter().filter(|old| draft.kept_zones.contains(&old.zone.id));
    draft.memo.zones = by_name.chain(zones).chain(kept.map(|old| old.zone.name.clone())).collect();
    draft.memo.records =
        dns.sites.iter().filter_map(Site::key).chain(records).chain(draft.kept_records.clone()).collect();
}

pub fn remove(draft: &mut Draft, chain: &mut Chain, dns: &Dns, reason: &str) {
    for (key, set) in Vec::from_iter(own_records(draft, dns)) {
        if let Some(successor) = dns.successors.get(key).filter(|successor| is_worth_waiting_for(draft, successor)) {
            pass_on(draft, chain, key, set, successor);
            continue;
        }
        let step = step(Verb::Delete, format!("record {}", key.name), reason)
            .losing(format!("{} no longer resolves", key.name))
            .changing([Change::new("cname", Shown::of(set.target()), Shown::Absent), zone_of(key)]);
        let action = DnsAction::ChangeRecord { change: RecordChange::Delete, key: key.clone(), set: set.clone() };
        draft.add(chain, step, Some(action));
    }
    for old in &dns.old_zones {
        let (id, name) = (&old.zone.id, &old.zone.name);
        match objection(draft, dns, old) {
            Some(why) => draft.notices.push(Notice::normal("ZoneKept", format!("The zone {name} ({id}) stays: {why}"))),
            None => {
                let step = step(Verb::Delete, format!("hosted zone {name} ({id})"), reason).losing(format!(
                    "the zone holds no record, but its id {id} and its links to VPCs are gone for good"
                ));
                draft.add(chain, step.keyed(zone_resource(name)), Some(DnsAction::DeleteZone { id: id.clone() }));
            }
        }
    }
}

/// A namesake is not waited for: in the same VPC, it can make no endpoint until this object's group has gone.
fn is_worth_waiting_for(draft: &Draft, successor: &Successor) -> bool {
    let deleted_at = draft.object.metadata.deletion_timestamp.as_ref().map_or(draft.now, |time| time.0);
    let is_namesake = successor.object.name == draft.object.name_any();
    successor.target.is_some() || !is_namesake && draft.now < later(deleted_at, SUCCESSOR_WAIT)
}

/// Points a record to the successor's endpoint in one change, so that the name never stops resolving.
fn pass_on(draft: &mut Draft, chain: &mut Chain, key: &RecordKey, old: &RecordSet, successor: &Successor) {
    let (name, Successor { object, target, .. }) = (&key.name, successor);
    if target.is_none() {
        let message = format!(
            "{name} passes to {object} once its endpoint is available, and is deleted if that takes more than {}",
            humantime::format_duration(SUCCESSOR_WAIT)
        );
        draft.flag(Part::Record, Problem::waiting(Reason::Deleting, message));
    }
    let step = step(Verb::Update, format!("record {name}"), format!("it passes to {object}"))
        .changing([Change::new("cname", Shown::of(old.target()), Shown::once_known(target.as_ref()))])
        .announcing(Notice::handed_over(&format!("the record {name}"), object));
    let action = target.as_ref().map(|target| DnsAction::ChangeRecord {
        change: RecordChange::Overwrite,
        key: key.clone(),
        set: RecordSet::cname(name, target),
    });
    draft.add(chain, step, action);
}

fn zone_of(key: &RecordKey) -> Change {
    Change::new("hostedZoneId", Shown::of(&key.zone), Shown::Absent)
}

fn own_records<'d>(draft: &Draft, dns: &'d Dns) -> impl Iterator<Item = (&'d RecordKey, &'d RecordSet)> {
    dns.old_records.iter().filter(|(key, set)| draft.points_here(key, set))
}

/// Why a zone that was asked for by name must stay. A zone is never emptied in order to delete it.
fn objection(draft: &Draft, dns: &Dns, old: &OldZone) -> Option<String> {
    let is_going = |set: &RecordSet| own_records(draft, dns).any(|(key, own)| key.zone == old.zone.id && own == set);
    if !draft.world.naming.owns(&old.zone) {
        Some("it was not made for this cluster".to_owned())
    } else if old.is_base_domain {
        Some("it is the cluster's base domain".to_owned())
    } else if let Some(user) = &old.other_user {
        Some(format!("{user} uses it"))
    } else {
        (!old.occupants.iter().all(is_going)).then(|| "it holds other records".to_owned())
    }
}
