//! The zones and records that the spec wants, and those that the object used before.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Observer;
use super::lookups::Lookups;
use crate::aws::{AwsClient, Filters};
use crate::credentials::Access;
use crate::endpoint::effective_spec::ZoneChoice;
use crate::endpoint::naming::{ZONE_COMMENT, bears_operator_tag};
use crate::endpoint::observation::{Dns, Observation, OldZone, WantedZone};
use crate::endpoint::plan::{named_records, vpc_secret, wanted_associations};
use crate::endpoint::stakes;
use crate::model::{DnsName, RecordKey, RecordSet, Zone, ZoneId, ZoneVpc};
use crate::openshift;
use crate::problem::{Problem, Reason, Result};

impl Observer<'_> {
    pub async fn read_dns(&self, lookups: &Lookups, seen: &mut Observation) {
        let leaving = self.deleting || seen.immutable_change.is_some();
        let private_dns_waits = seen.inherited && seen.endpoint.get().is_some_and(|endpoint| !endpoint.private_dns);
        if self.spec.wants_private_dns() && !private_dns_waits && !leaving {
            return;
        }
        let dns = if leaving { self.dns_to_delete(lookups, seen).await } else { self.dns_to_keep(lookups, seen).await };
        seen.dns = Some(dns);
    }

    async fn dns_to_keep(&self, lookups: &Lookups, seen: &mut Observation) -> Result<Dns> {
        let mut wanted_zones = self.wanted_zones(lookups, seen).await?;
        // The Go operator ignores an edit of the hostname or the zone.
        if seen.inherited
            && let Some(wanted) = wanted_zones.first_mut()
            && let [Some(named), _] = named_records(&self.status)
            && wanted.key().as_ref() != Some(&named)
            && let Some(zone) = zone_of_inherited(&named, lookups, seen).await?
        {
            let key = RecordKey { zone: zone.id.clone(), name: named.name };
            seen.deferred.push(format!("the record is still {} in the zone {}", key.name, key.zone));
            let sets = lookups.records(&key).await?;
            let zone_name = zone.name.clone();
            *wanted = WantedZone { zone_name, zone: Some(zone), record: Some(key.name), sets, ..wanted.clone() };
        }
        for wanted in &mut wanted_zones {
            if let Some(id) = rival_endpoint(wanted, lookups, seen).await? {
                wanted.serves_rival = true;
                wanted.rival = self.ownership(&id).await?.owner;
            }
        }
        let mut dns = self.with_leftovers(wanted_zones, &[], lookups, seen).await?;
        for change in &self.memo.pending_changes {
            if lookups.client.is_pending(change).await? {
                dns.pending_changes.insert(change.clone());
            }
        }
        Ok(dns)
    }

    /// What is left to delete. With no memo, as when the Go operator's object is deleted at once, the spec is a clue.
    async fn dns_to_delete(&self, lookups: &Lookups, seen: &Observation) -> Result<Dns> {
        let mut clues = Vec::new();
        if self.memo.location.is_none() && seen.vpc.is_ok() && self.status.hosted_zone_id.is_empty() {
            match self.wanted_zones(lookups, seen).await {
                // Nothing can have been made in a zone that is not known, does not exist, or is another account's.
                Err(Problem {
                    reason: Reason::MissingClusterInfo | Reason::InvalidSpec | Reason::Conflict, ..
                }) => {}
                wanted_zones => clues = wanted_zones?,
            }
        }
        self.with_leftovers(Vec::new(), &clues, lookups, seen).await
    }

    pub async fn wanted_zones(&self, lookups: &Lookups, seen: &Observation) -> Result<Vec<WantedZone>> {
        let mut wanted_zones = Vec::<WantedZone>::new();
        for choice in [self.spec.zone(), self.spec.additional_zone().map(ZoneChoice::Named)].into_iter().flatten() {
            let mut wanted = self.find_zone(choice, lookups, seen).await?;
            wanted.record = self.spec.hostname().map(|hostname| hostname.within(&wanted.zone_name));
            if let Some(key) = wanted.key() {
                wanted.sets = lookups.records(&key).await?;
            }
            if wanted_zones.iter().all(|other| other.zone_name != wanted.zone_name) {
                wanted_zones.push(wanted);
            }
        }
        Ok(wanted_zones)
    }

    async fn with_leftovers(
        &self,
        wanted_zones: Vec<WantedZone>,
        clues: &[WantedZone],
        lookups: &Lookups,
        seen: &Observation,
    ) -> Result<Dns> {
        let mut dns = Dns { wanted_zones, ..Dns::default() };
        let mut keys = self.memo.records.clone();
        keys.extend(named_records(&self.status).into_iter().flatten().chain(clues.iter().filter_map(WantedZone::key)));
        // Where a zone is wanted, it already stands for the record that the Go operator left.
        if seen.inherited
            && dns.wanted_zones.is_empty()
            && let [Some(named), _] = named_records(&self.status)
            && let Some(zone) = zone_of_inherited(&named, lookups, seen).await?
        {
            keys.insert(RecordKey { zone: zone.id, ..named });
        }
        keys.retain(|key| dns.wanted_zones.iter().all(|wanted| wanted.key().as_ref() != Some(key)));
        for key in keys {
            dns.old_records.extend(plain_cname(lookups, &key).await?.map(|set| (key, set)));
        }
        for zone in self.zones_asked_for_before(&dns.wanted_zones, clues, lookups, seen).await? {
            dns.old_zones.push(OldZone {
                occupants: lookups.client.occupants(&zone).await?,
                is_base_domain: self.base_domain().await?.as_ref() == Some(&zone.name),
                other_user: self.other_user(&zone.id.to_string()).await?,
                zone,
            });
        }
        let has_leftovers = !dns.old_records.is_empty() || !dns.old_zones.is_empty();
        if has_leftovers || self.deleting && !self.memo.associations.is_empty() {
            Box::pin(self.read_successors(lookups, seen, &mut dns)).await?;
        }
        let wanted = wanted_associations(self.spec, &dns.wanted_zones);
        for old in self.memo.associations.difference(&wanted) {
            if dns.released.contains(old)
                || self.other_user(&stakes::association(&old.zone, &old.vpc.id)).await?.is_some()
            {
                dns.released.insert(old.clone());
            } else if let Err(problem) = self.confirm_association(&old.vpc).await {
                dns.unconfirmed.insert(old.clone(), problem);
            }
        }
        Ok(dns)
    }

    /// Checks that the object has credentials of the VPC's owner, as it had to put the VPC into the zone. Anybody can
    /// write an association into the memo.
    async fn confirm_association(&self, vpc: &ZoneVpc) -> Result<()> {
        let not_owner = || Problem::stuck(Reason::NotAllowed, "this object has no credentials of the VPC's owner");
        let secret = vpc_secret(self.spec, &self.memo, &vpc.id).ok_or_else(not_owner)?;
        let client = self.open(&Access::new(&vpc.region, secret, "")).await?;
        let owned = client.vpcs(&Filters::of("vpc-id", &vpc.id)).await?;
        owned.iter().any(|owned| owned.id == vpc.id).then_some(()).ok_or_else(not_owner)
    }

    async fn zones_asked_for_before(
        &self,
        wanted_zones: &[WantedZone],
        clues: &[WantedZone],
        lookups: &Lookups,
        seen: &Observation,
    ) -> Result<Vec<Zone>> {
        let mut names = self.memo.zones.clone();
        names.extend(clues.iter().filter(|wanted| wanted.by_name).map(|wanted| wanted.zone_name.clone()));
        names.retain(|name| wanted_zones.iter().all(|wanted| wanted.zone_name != *name));
        let mut ids = BTreeSet::new();
        if !names.is_empty()
            && let Ok(vpc) = &seen.vpc
        {
            let listed = lookups.zones_of(&vpc.id).await?.into_iter();
            ids.extend(listed.filter(|zone| zone.is_in_account && names.contains(&zone.name)).map(|zone| zone.id));
        }
        // The zone in status may have been detached from the VPC, or be older than the memo.
        let predates_memo = self.memo.location.is_none() && self.spec.zone().is_some_and(|choice| choice.is_by_name());
        if predates_memo || !names.is_empty() {
            ids.extend(ZoneId::unless_empty(&self.status.hosted_zone_id));
        }
        ids.retain(|id| wanted_zones.iter().all(|wanted| wanted.zone.as_ref().is_none_or(|zone| zone.id != *id)));
        let mut zones = Vec::new();
        for id in ids {
            zones.extend(with_tags(lookups, &id).await?.filter(|zone| predates_memo || names.contains(&zone.name)));
        }
        Ok(zones)
    }

    /// Clients for the owners of the VPCs that are not associated yet. The other VPCs' Secrets are not read.
    pub async fn vpc_owners(&self, seen: &mut Observation) -> BTreeMap<ZoneVpc, Arc<AwsClient>> {
        let mut owners = BTreeMap::new();
        let Some(Ok(dns)) = &mut seen.dns else { return owners };
        let Some(wanted) = dns.wanted_zones.first() else { return owners };
        for item in self.spec.associated_vpcs() {
            let vpc = ZoneVpc { id: item.vpc_id.clone(), region: item.region.clone() };
            if wanted.zone.as_ref().is_none_or(|zone| !zone.vpcs.contains(&vpc)) {
                match self.open(&Access::new(&item.region, &item.credentials_secret_ref, "")).await {
                    Ok(client) => owners.extend([(vpc, client)]),
                    Err(problem) => dns.unreachable.extend([(vpc, problem)]),
                }
            }
        }
        owners
    }

    /// The wanted zone, as yet without its record. A name counts only among the zones that are attached to the VPC.
    async fn find_zone(&self, choice: ZoneChoice<'_>, lookups: &Lookups, seen: &Observation) -> Result<WantedZone> {
        let by_name = choice.is_by_name();
        let wanted = |zone_name, zone| WantedZone { zone_name, by_name, zone, ..WantedZone::default() };
        let name = match choice {
            ZoneChoice::Id(id) => {
                let absent = format!("the hosted zone {id} does not exist, or is another account's");
                let zone = lookups.zone(&id).await?.ok_or(Problem::retry(Reason::InvalidSpec, absent))?;
                return Ok(wanted(zone.name.clone(), Some(zone)));
            }
            ZoneChoice::Named(name) => name,
            ZoneChoice::OfCluster | ZoneChoice::NamedByDns(openshift::CLUSTER) => self.required_base_domain().await?,
            ZoneChoice::NamedByDns(dns) => self.domain_of_dns(dns).await?,
            ZoneChoice::NamedByControlPlane => self.domain_of_control_plane().await?,
        };
        let vpc = &seen.vpc.as_ref().map_err(Clone::clone)?.id;
        let all_listed = lookups.zones_of(vpc).await?;
        let Some(listed) = all_listed.iter().find(|listed| listed.name == name) else {
            if by_name {
                return Ok(wanted(name, None));
            }
            let hint = "if it gets one through a Route 53 Profile, name that by its id";
            let message = format!("the VPC {vpc} has no private zone {name}; {hint}");
            return Err(Problem::retry(Reason::MissingClusterInfo, message));
        };
        let id = &listed.id;
        if !listed.is_in_account {
            let message = format!("the zone {name} of {vpc}, {id}, is another account's; name a zone of this account");
            return Err(Problem::retry(Reason::Conflict, message));
        }
        // Only a read of the one zone shows its other VPCs.
        let has_other_vpcs = !self.spec.associated_vpcs().is_empty()
            || !self.memo.associations.is_empty()
            || !self.memo.authorizations.is_empty();
        if by_name
            && !has_other_vpcs
            && let Some(zone) = lookups.one_of_many_zones(vpc, &all_listed, id).await?
        {
            return Ok(wanted(name, Some(zone)));
        }
        let zone = if by_name { with_tags(lookups, id).await? } else { lookups.zone(id).await? };
        let gone = format!("Route 53 lists the zone {name}, {id}, but does not have it");
        Ok(wanted(name, Some(zone.ok_or(Problem::retry(Reason::AwsError, gone))?)))
    }
}

/// The zone that holds the Go operator's record. Once the spec names another zone that exists, that operator puts the
/// new one in status and leaves the record where it was.
async fn zone_of_inherited(named: &RecordKey, lookups: &Lookups, seen: &Observation) -> Result<Option<Zone>> {
    if let Ok(vpc) = &seen.vpc
        && lookups.records(named).await?.is_empty()
    {
        let zones = lookups.zones_of(&vpc.id).await?;
        for zone in zones.into_iter().filter(|zone| zone.is_in_account && named.name.is_within(&zone.name)) {
            let key = RecordKey { zone: zone.id, name: named.name.clone() };
            let target = plain_cname(lookups, &key).await?.and_then(|set| set.target());
            if target.zip(seen.endpoint.get()).is_some_and(|(target, own)| target.is_of_endpoint(&own.id)) {
                return with_tags(lookups, &key.zone).await;
            }
        }
    }
    Ok(with_tags(lookups, &named.zone).await?.filter(|zone| named.name.is_within(&zone.name)))
}

/// The id of the endpoint that the wanted record points to, if that is live and another object's.
async fn rival_endpoint(wanted: &WantedZone, lookups: &Lookups, seen: &Observation) -> Result<Option<String>> {
    let target = wanted.sets.first().and_then(RecordSet::target);
    let is_other = |id: &&str| seen.endpoint.get().is_none_or(|own| own.id != *id);
    let Some(id) = target.as_ref().and_then(DnsName::endpoint_id).filter(is_other) else { return Ok(None) };
    let others = lookups.client.endpoints(&Filters::of("vpc-endpoint-id", id)).await?;
    Ok(others.into_iter().find(|other| other.is_live() && bears_operator_tag(&other.tags)).map(|other| other.id))
}

async fn with_tags(lookups: &Lookups, id: &ZoneId) -> Result<Option<Zone>> {
    let mut zone = lookups.zone(id).await?;
    if let Some(zone) = zone.as_mut().filter(|zone| zone.comment == ZONE_COMMENT) {
        zone.tags = lookups.zone_tags(id).await?;
    }
    Ok(zone)
}

async fn plain_cname(lookups: &Lookups, key: &RecordKey) -> Result<Option<RecordSet>> {
    Ok(lookups.records(key).await?.into_iter().find(|set| set.target().is_some()))
}
