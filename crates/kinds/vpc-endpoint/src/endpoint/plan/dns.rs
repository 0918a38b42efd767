//! The wanted zones and records.

use std::collections::BTreeSet;

use hawser_engine::{Change, Shown, Verb};

use super::draft::{Chain, Draft, Part, step};
use super::{DnsAction, associations};
use crate::api::VpcEndpointStatus;
use crate::aws::RecordChange;
use crate::endpoint::world::{Presence, Site};
use crate::model::{DnsName, RECORD_TTL, RecordKey, RecordSet, Tags, Vpc, ZoneId, missing_tags, state};
use crate::problem::{Problem, Reason};

const NEW_ZONE_TAGS: &str = "a new zone is tagged in a second call";

/// The records that status names: in the spec's zone, then in the additional one.
pub fn named_records(status: &VpcEndpointStatus) -> impl Iterator<Item = Option<RecordKey>> {
    let key = |(zone, name)| Some(RecordKey { zone: ZoneId::unless_empty(zone)?, name: DnsName::unless_empty(name)? });
    let first = (&*status.hosted_zone_id, &*status.resource_record_set);
    [first, (&*status.addtl_hosted_zone_id, &*status.addtl_resource_record_set)].into_iter().map(key)
}

pub fn zone_resource(name: &DnsName) -> String {
    format!("hosted zone {name}")
}

impl Draft<'_> {
    fn is_named(&self, key: &RecordKey) -> bool {
        named_records(&self.status).any(|named| named.as_ref() == Some(key))
    }

    /// Whether a record points to this object's endpoint. A replaced endpoint, which only the memo tells of, counts
    /// only for a record that status names.
    pub fn points_here(&self, key: &RecordKey, set: &RecordSet) -> bool {
        let (Some(target), endpoint) = (set.target(), &self.world.endpoint) else { return false };
        let is_current = endpoint.get().is_some_and(|endpoint| {
            endpoint.regional_name.as_ref() == Some(&target) || target.is_of_endpoint(&endpoint.id)
        });
        let is_known = |id: &str| {
            id == self.status.vpc_endpoint_id || (self.memo.former_endpoints.contains(id) && self.is_named(key))
        };
        is_current || !matches!(endpoint, Presence::Foreign(_)) && target.endpoint_id().is_some_and(is_known)
    }

    /// The site's record, if it exists and is this object's to change.
    pub fn own_record<'s>(&self, site: &'s Site) -> Option<&'s RecordSet> {
        let (key, [set]) = (site.key()?, &site.sets[..]) else { return None };
        let has_drifted = self.is_named(&key) && !site.serves_rival;
        (set.target().is_some() && (has_drifted || self.points_here(&key, set))).then_some(set)
    }
}

/// Returns whether every wanted record is in place.
pub fn plan(draft: &mut Draft, vpc: &Vpc) -> bool {
    remember_former_endpoints(draft);
    let dns = match &draft.world.dns {
        Some(Ok(dns)) => dns,
        Some(Err(problem)) => {
            draft.flag(Part::Record, problem.clone());
            return false;
        }
        None => return false,
    };
    let mut in_place = true;
    for site in &dns.sites {
        let mut chain = Chain::of(Part::Record);
        plan_zone(draft, &mut chain, site, vpc);
        in_place &= site.zone.is_some();
        if let Some(name) = &site.record {
            in_place &= plan_record(draft, &mut chain, site, name);
        }
    }
    associations::add(draft, dns);
    draft.memo.pending_changes.clone_from(&dns.pending_changes);
    if !dns.pending_changes.is_empty() {
        let message = "the new record has not reached all of Route 53's name servers yet";
        draft.flag(Part::Record, Problem::waiting(Reason::Pending, message));
    }
    in_place && dns.pending_changes.is_empty()
}

fn remember_former_endpoints(draft: &mut Draft) {
    let world = draft.world;
    let targets: Option<BTreeSet<String>> = world.dns().map(|dns| {
        let sets = dns.sites.iter().flat_map(|site| &site.sets).chain(dns.old_records.values());
        sets.filter_map(|set| Some(set.target()?.endpoint_id()?.to_owned())).collect()
    });
    let is_pointed_at = |id: &String| match &targets {
        Some(targets) => targets.contains(id),
        None => !id.is_empty() && !draft.status.resource_record_set.is_empty(),
    };
    let is_current = |id: &String| world.endpoint.get().is_some_and(|endpoint| endpoint.id == *id);
    let known = draft.memo.former_endpoints.iter().chain([&draft.status.vpc_endpoint_id]);
    draft.memo.former_endpoints = known.filter(|id| !is_current(id) && is_pointed_at(id)).cloned().collect();
}

fn plan_zone(draft: &mut Draft, chain: &mut Chain, site: &Site, vpc: &Vpc) {
    let (world, name) = (draft.world, &site.zone_name);
    if !site.by_name {
        return;
    }
    draft.memo.zones.insert(name.clone());
    let resource = zone_resource(name);
    let tagging =
        |tags: &Tags, reason| step(Verb::Update, resource.clone(), reason).changing([Change::set("tags", tags)]);
    let Some(zone) = &site.zone else {
        // A reference stays used up after its zone has gone.
        let attempt = if site.reference_spent { draft.now.to_string() } else { String::new() };
        let reference = world.naming.caller_reference(name, &attempt);
        let reason =
            format!("{} has none of that name, unless through a Route 53 Profile, whose zone this hides", vpc.id);
        let step = step(Verb::Create, resource.clone(), reason)
            .changing([Change::set("vpcId", &vpc.id), Change::set("callerReference", &reference)]);
        let action = DnsAction::CreateZone { name: name.clone(), vpc: vpc.id.clone(), reference };
        draft.add(chain, step, world.endpoint.get().map(|_| action));
        let tag = tagging(&world.naming.new_zone_tags(), NEW_ZONE_TAGS);
        return draft.add(&mut Chain::of(Part::ZoneTags), tag, None::<DnsAction>);
    };
    if world.naming.owns(zone) {
        draft.confirm(Part::ZoneTags, "TagsVerified", format!("the zone {} has its tags", zone.id));
        let is_new = world.naming.created(zone) && !zone.tags.contains_key(&world.naming.cluster_key());
        let tags = missing_tags(if is_new { world.naming.new_zone_tags() } else { world.naming.marks() }, &zone.tags);
        if !tags.is_empty() {
            let step =
                tagging(&tags, if is_new { NEW_ZONE_TAGS } else { "it lacked tags" }).repairing(draft.was_ready());
            draft.add(&mut Chain::of(Part::ZoneTags), step, Some(DnsAction::TagZone { id: zone.id.clone(), tags }));
        }
    }
}

fn plan_record(draft: &mut Draft, chain: &mut Chain, site: &Site, name: &DnsName) -> bool {
    draft.memo.records.extend(site.key());
    let own = draft.own_record(site);
    if let (None, Some(other)) = (own, site.sets.first()) {
        let content = if other.routed { "a routed record".to_owned() } else { other.values.join(", ") };
        let message = match &site.rival {
            Some(rival) => {
                format!("the record {name} belongs to {rival}; this object takes it over when that one is deleted")
            }
            None => format!("{name} is taken by a record that is not this object's: {} {content}", other.type_),
        };
        draft.flag(Part::Record, Problem::retry(Reason::Conflict, message));
        return false;
    }
    let endpoint = draft.world.endpoint.get().filter(|endpoint| endpoint.is_live());
    let target = endpoint.and_then(|endpoint| endpoint.regional_name.as_ref());
    if let Some(target) = target
        && own.is_some_and(|set| set.target().as_ref() == Some(target) && set.ttl == Some(RECORD_TTL))
    {
        draft.confirm(Part::Record, "Created", format!("{name} points to {target}"));
        return true;
    }
    let is_available = endpoint.is_some_and(|endpoint| endpoint.is(state::AVAILABLE));
    if own.is_some() && !is_available {
        let message = format!("{name} is repointed once the endpoint is available");
        draft.flag(Part::Record, Problem::waiting(Reason::VpcEndpointChanged, message));
    }
    let (verb, change, reason) = match own {
        Some(_) => (Verb::Update, RecordChange::Overwrite, "it did not match the endpoint"),
        None => (Verb::Create, RecordChange::Create, "it names the endpoint"),
    };
    let is_astray = site.key().zip(own).is_some_and(|(key, set)| !draft.points_here(&key, set));
    let (old_target, old_ttl) = (own.and_then(RecordSet::target), own.and_then(|set| set.ttl));
    let loss = match &old_target {
        Some(elsewhere) if is_astray => Some(format!("{name} no longer leads to {elsewhere}")),
        _ => None,
    };
    let changes = [
        Change::new("cname", Shown::of(old_target), Shown::once_known(target)),
        Change::new("ttl", Shown::of(old_ttl), Shown::of(RECORD_TTL)),
    ];
    let step = step(verb, format!("record {name}"), reason).losing_if(loss).repairing(draft.was_ready());
    let action = (site.key().zip(target).filter(|_| is_available)).map(|(key, target)| DnsAction::ChangeRecord {
        change,
        key,
        set: RecordSet::cname(name, target),
    });
    draft.add(chain, step.changing(changes.into_iter().filter(|change| change.from != change.to)), action);
    false
}
