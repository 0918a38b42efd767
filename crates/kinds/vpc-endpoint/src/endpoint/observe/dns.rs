//! The zones and records that the spec wants, and those that the object used before.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Survey;
use super::facts::ZoneQuery;
use super::lookups::Lookups;
use crate::aws::{Filters, Session};
use crate::credentials::Access;
use crate::endpoint::naming::{ZONE_COMMENT, bears_operator_tag};
use crate::endpoint::plan::{named_records, vpc_secret, wanted_associations};
use crate::endpoint::stakes;
use crate::endpoint::world::{Dns, OldZone, Site, World};
use crate::model::{DnsName, RecordKey, RecordSet, Zone, ZoneId, ZoneVpc};
use crate::problem::{Problem, Reason};

type VpcOwners = BTreeMap<ZoneVpc, Arc<Session>>;

impl Survey<'_> {
    pub async fn read_dns(&self, lookups: &Lookups<'_>, world: &mut World) -> VpcOwners {
        let leaving = self.deleting || world.misfit.is_some();
        let private_dns_waits = world.inherited && world.endpoint.get().is_some_and(|endpoint| !endpoint.private_dns);
        if self.spec.wants_private_dns() && !private_dns_waits && !leaving {
            return VpcOwners::new();
        }
        let mut dns = if leaving { self.remains(lookups, world).await } else { self.current(lookups, world).await };
        let owners = match &mut dns {
            Ok(dns) => self.vpc_owners(dns).await,
            Err(_) => VpcOwners::new(),
        };
        world.dns = Some(dns);
        owners
    }

    async fn current(&self, lookups: &Lookups<'_>, world: &mut World) -> Result<Dns, Problem> {
        let mut sites = self.sites(lookups, world).await?;
        let named = named_records(&self.status).next().flatten().filter(|_| world.inherited);
        // The Go operator ignores an edit of the hostname or the zone.
        if let (Some(site), Some(named)) = (sites.first_mut(), named)
            && site.key().as_ref() != Some(&named)
            && let Some(zone) = zone_of_inherited(&named, lookups, world).await?
        {
            let key = RecordKey { zone: zone.id.clone(), name: named.name };
            world.deferred.push(format!("the record is still {} in the zone {}", key.name, key.zone));
            (site.zone_name, site.zone) = (zone.name.clone(), Some(zone));
            (site.sets, site.record) = (lookups.records(&key).await?, Some(key.name));
        }
        for site in &mut sites {
            if let Some(id) = rival_endpoint(site, lookups, world).await? {
                (site.serves_rival, site.rival) = (true, self.ownership(&id).await?.owner);
            }
        }
        let mut dns = self.with_leftovers(sites, &[], lookups, world).await?;
        for change in &self.memo.pending_changes {
            if lookups.session.is_pending(change).await? {
                dns.pending_changes.insert(change.clone());
            }
        }
        Ok(dns)
    }

    /// With no memo, as when the Go operator's object is deleted at once, the spec is a clue to what exists.
    async fn remains(&self, lookups: &Lookups<'_>, world: &World) -> Result<Dns, Problem> {
        let clues = match self.memo.home {
            None if world.vpc.is_ok() && self.status.hosted_zone_id.is_empty() => self.sites(lookups, world).await,
            _ => Ok(Vec::new()),
        };
        let clues = match clues {
            // Nothing can have been made in a zone that is not known, does not exist, or is another account's.
            Err(Problem { reason: Reason::MissingClusterInfo | Reason::InvalidSpec | Reason::Conflict, .. }) => {
                Vec::new()
            }
            other => other?,
        };
        self.with_leftovers(Vec::new(), &clues, lookups, world).await
    }

    pub async fn sites(&self, lookups: &Lookups<'_>, world: &World) -> Result<Vec<Site>, Problem> {
        let mut queries = Vec::new();
        if let Some(wish) = self.spec.zone() {
            queries.push(self.zone_query(wish).await?);
        }
        queries.extend(self.spec.additional_zone().map(ZoneQuery::Named));
        let mut sites = Vec::<Site>::new();
        for query in queries {
            let by_name = matches!(query, ZoneQuery::Named(_));
            let (zone_name, zone) = find_zone(query, lookups, world).await?;
            let record = self.spec.hostname().map(|hostname| hostname.within(&zone_name));
            let mut site = Site {
                zone_name,
                by_name,
                zone,
                reference_spent: false,
                record,
                sets: Vec::new(),
                serves_rival: false,
                rival: None,
            };
            if let Some(key) = site.key() {
                site.sets = lookups.records(&key).await?;
            }
            if sites.iter().all(|other| other.zone_name != site.zone_name) {
                sites.push(site);
            }
        }
        Ok(sites)
    }

    async fn with_leftovers(
        &self,
        sites: Vec<Site>,
        clues: &[Site],
        lookups: &Lookups<'_>,
        world: &World,
    ) -> Result<Dns, Problem> {
        let mut dns = Dns { sites, ..Dns::default() };
        let mut keys = self.memo.records.clone();
        keys.extend(named_records(&self.status).flatten().chain(clues.iter().filter_map(Site::key)));
        // Where there is a site, it already stands for the record that the Go operator left.
        if let Some(named) = named_records(&self.status).next().flatten().filter(|_| world.inherited)
            && dns.sites.is_empty()
            && let Some(zone) = zone_of_inherited(&named, lookups, world).await?
        {
            keys.insert(RecordKey { zone: zone.id, ..named });
        }
        keys.retain(|key| dns.sites.iter().all(|site| site.key().as_ref() != Some(key)));
        for key in keys {
            dns.old_records.extend(plain_cname(lookups, &key).await?.map(|set| (key, set)));
        }
        for zone in self.zones_asked_for_before(&dns.sites, clues, lookups, world).await? {
            dns.old_zones.push(OldZone {
                occupants: lookups.session.occupants(&zone).await?,
                is_base_domain: self.base_domain().await?.as_ref() == Some(&zone.name),
                other_user: self.other_user(&zone.id.to_string()).await?,
                zone,
            });
        }
        if !dns.old_records.is_empty()
            || !dns.old_zones.is_empty()
            || self.deleting && !self.memo.associations.is_empty()
        {
            Box::pin(self.read_successors(lookups, world, &mut dns)).await?;
        }
        let wanted = wanted_associations(self.spec, &dns);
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

    /// Anybody can write an association into the memo. Taking a VPC out of a zone therefore takes what putting it
    /// in took: credentials of its owner.
    async fn confirm_association(&self, vpc: &ZoneVpc) -> Result<(), Problem> {
        let not_owner = || Problem::stuck(Reason::NotAllowed, "this object has no credentials of the VPC's owner");
        let secret = vpc_secret(self.spec, &self.memo, &vpc.id).ok_or_else(not_owner)?;
        let session = self.open(&Access::new(&vpc.region, secret, "")).await?;
        let owned = session.vpcs(&Filters::of("vpc-id", &vpc.id)).await?;
        owned.iter().any(|owned| owned.id == vpc.id).then_some(()).ok_or_else(not_owner)
    }

    async fn zones_asked_for_before(
        &self,
        sites: &[Site],
        clues: &[Site],
        lookups: &Lookups<'_>,
        world: &World,
    ) -> Result<Vec<Zone>, Problem> {
        let mut names = self.memo.zones.clone();
        names.extend(clues.iter().filter(|site| site.by_name).map(|site| site.zone_name.clone()));
        names.retain(|name| sites.iter().all(|site| site.zone_name != *name));
        let mut ids = BTreeSet::new();
        if let Some(vpc) = world.vpc.as_ref().ok().filter(|_| !names.is_empty()) {
            let listed = lookups.zones_of(&vpc.id).await?.into_iter();
            ids.extend(listed.filter(|zone| zone.is_in_account && names.contains(&zone.name)).map(|zone| zone.id));
        }
        // The zone in status may have been detached from the VPC, or be older than the memo.
        let predates_memo = self.memo.home.is_none() && self.spec.zone().is_some_and(|wish| wish.is_by_name());
        ids.extend(ZoneId::unless_empty(&self.status.hosted_zone_id).filter(|_| predates_memo || !names.is_empty()));
        ids.retain(|id| sites.iter().all(|site| site.zone.as_ref().is_none_or(|zone| zone.id != *id)));
        let mut zones = Vec::new();
        for id in ids {
            zones.extend(with_tags(lookups, &id).await?.filter(|zone| predates_memo || names.contains(&zone.name)));
        }
        Ok(zones)
    }

    /// A Secret is read only while its VPC is not associated.
    async fn vpc_owners(&self, dns: &mut Dns) -> VpcOwners {
        let mut owners = VpcOwners::new();
        let Some(site) = dns.sites.first() else { return owners };
        for item in self.spec.associated_vpcs() {
            let vpc = ZoneVpc { id: item.vpc_id.clone(), region: item.region.clone() };
            if site.zone.as_ref().is_none_or(|zone| !zone.vpcs.contains(&vpc)) {
                match self.open(&Access::new(&item.region, &item.credentials_secret_ref, "")).await {
                    Ok(session) => owners.extend([(vpc, session)]),
                    Err(problem) => dns.unreachable.extend([(vpc, problem)]),
                }
            }
        }
        owners
    }
}

/// A name counts only among the zones that are attached to the VPC.
async fn find_zone(query: ZoneQuery, lookups: &Lookups<'_>, world: &World) -> Result<(DnsName, Option<Zone>), Problem> {
    let (name, may_create) = match query {
        ZoneQuery::Id(id) => {
            let absent = || {
                Problem::retry(
                    Reason::InvalidSpec,
                    format!("the hosted zone {id} does not exist, or is another account's"),
                )
            };
            return lookups.zone(&id).await?.map(|zone| (zone.name.clone(), Some(zone))).ok_or_else(absent);
        }
        ZoneQuery::Existing(name) => (name, false),
        ZoneQuery::Named(name) => (name, true),
    };
    let vpc = &world.vpc.as_ref().map_err(Clone::clone)?.id;
    let Some(listed) = lookups.zones_of(vpc).await?.into_iter().find(|listed| listed.name == name) else {
        let message = format!(
            "the VPC {vpc} has no private zone {name}; if it gets one through a Route 53 Profile, name that by its id"
        );
        return if may_create { Ok((name, None)) } else { Err(Problem::retry(Reason::MissingClusterInfo, message)) };
    };
    let id = &listed.id;
    if !listed.is_in_account {
        let message = format!("the zone {name} of {vpc}, {id}, is another account's; name a zone of this account");
        return Err(Problem::retry(Reason::Conflict, message));
    }
    let zone = if may_create { with_tags(lookups, id).await? } else { lookups.zone(id).await? };
    let gone =
        || Problem::retry(Reason::AwsError, format!("Route 53 lists the zone {name}, {id}, but does not have it"));
    let zone = zone.ok_or_else(gone)?;
    Ok((name, Some(zone)))
}

/// Once the spec names another zone that exists, the Go operator puts that in status and leaves the record where it was.
async fn zone_of_inherited(named: &RecordKey, lookups: &Lookups<'_>, world: &World) -> Result<Option<Zone>, Problem> {
    if let Ok(vpc) = &world.vpc
        && lookups.records(named).await?.is_empty()
    {
        let zones = lookups.zones_of(&vpc.id).await?;
        for zone in zones.into_iter().filter(|zone| zone.is_in_account && named.name.is_within(&zone.name)) {
            let key = RecordKey { zone: zone.id, name: named.name.clone() };
            let target = plain_cname(lookups, &key).await?.and_then(|set| set.target());
            if target.zip(world.endpoint.get()).is_some_and(|(target, own)| target.is_of_endpoint(&own.id)) {
                return with_tags(lookups, &key.zone).await;
            }
        }
    }
    Ok(with_tags(lookups, &named.zone).await?.filter(|zone| named.name.is_within(&zone.name)))
}

/// The id of the endpoint that the site's record points to, if that is live and another object's.
async fn rival_endpoint(site: &Site, lookups: &Lookups<'_>, world: &World) -> Result<Option<String>, Problem> {
    let target = site.sets.first().and_then(RecordSet::target);
    let is_other = |id: &&str| world.endpoint.get().is_none_or(|own| own.id != *id);
    let Some(id) = target.as_ref().and_then(DnsName::endpoint_id).filter(is_other) else { return Ok(None) };
    let others = lookups.session.endpoints(&Filters::of("vpc-endpoint-id", id)).await?;
    Ok(others.into_iter().find(|other| other.is_live() && bears_operator_tag(&other.tags)).map(|other| other.id))
}

async fn with_tags(lookups: &Lookups<'_>, id: &ZoneId) -> Result<Option<Zone>, Problem> {
    let mut zone = lookups.zone(id).await?;
    if let Some(zone) = zone.as_mut().filter(|zone| zone.comment == ZONE_COMMENT) {
        zone.tags = lookups.zone_tags(id).await?;
    }
    Ok(zone)
}

async fn plain_cname(lookups: &Lookups<'_>, key: &RecordKey) -> Result<Option<RecordSet>, Problem> {
    Ok(lookups.records(key).await?.into_iter().find(|set| set.target().is_some()))
}
