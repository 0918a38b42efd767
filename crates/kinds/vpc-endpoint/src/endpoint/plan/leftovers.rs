//! Records and zones that the object no longer wants. Each goes only if it is beyond doubt the object's own.

use hawser_engine::{Change, Notice, Shown, Verb};

use super::draft::{Chain, Draft, Part, step};
use super::{DnsAction, associations};
use crate::aws::RecordChange;
use crate::endpoint::world::{Dns, OldZone, Site};
use crate::model::{RecordKey, RecordSet};

/// What an edit has left behind goes once what replaces it is in place.
pub fn retire(draft: &mut Draft, replaced: bool) {
    let Some(dns) = draft.world.dns() else { return };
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
    draft.memo.zones = by_name.chain(zones).collect();
    draft.memo.records = dns.sites.iter().filter_map(Site::key).chain(records).collect();
}

pub fn remove(draft: &mut Draft, chain: &mut Chain, dns: &Dns, reason: &str) {
    for (key, set) in Vec::from_iter(own_records(draft, dns)) {
        let step = step(Verb::Delete, format!("record {}", key.name), reason)
            .changing([Change::new("cname", Shown::of(set.target()), Shown::Absent), zone_of(key)]);
        let action = DnsAction::ChangeRecord { change: RecordChange::Delete, key: key.clone(), set: set.clone() };
        draft.add(chain, step, Some(action));
    }
    for old in &dns.old_zones {
        let (id, name) = (&old.zone.id, &old.zone.name);
        match objection(draft, dns, old) {
            Some(why) => draft.notices.push(Notice::normal("ZoneKept", format!("The zone {name} ({id}) stays: {why}"))),
            None => {
                let step = step(Verb::Delete, format!("hosted zone {name} ({id})"), reason);
                draft.add(chain, step, Some(DnsAction::DeleteZone { id: id.clone() }));
            }
        }
    }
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
