//! AWS reads for one object. In a periodic check each is answered from a read that many objects share.
//!
//! A shared read covers only the managed endpoints and groups and what they use, so its size does not follow the
//! account's. An object for which it has nothing reads for itself.
//!
//! Checks with the same credentials and region share their reads for half a period. A read selects by the operator's
//! tag and this cluster's, or for hosted control planes by the operator's alone. Of a zone it keeps only the records
//! that point to endpoints, and reads at most one page of 300 records for each endpoint. Each further zone or VPC adds
//! up to three calls. Where a VPC has more than ten zones, they and their tags are read together, which leaves one call
//! for each zone that an object asks for by name and shares with no other VPC. That takes two more IAM actions, and
//! covers only the first pages of the account's zones.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;
use std::sync::Arc;

use hawser_engine::{Reader, SharedReads};

use crate::aws::{AwsClient, FILTER_VALUES, Filters, Result, ZONES_PER_CALL};
use crate::endpoint::naming::{Naming, ZONE_COMMENT};
use crate::model::{
    DnsName, Endpoint, Group, ListedZone, RecordKey, RecordSet, StoredRule, Subnet, Tags, Vpc, Zone, ZoneId,
};

type PerSession<K, V> = SharedReads<(u64, K), V>;
type Index<K, V> = HashMap<K, Vec<V>>;

/// Of 100 zones each. More would keep the waiting checks too long at Route 53's pace.
const MOST_ZONE_PAGES: usize = 20;

#[derive(Default)]
pub struct SharedLookups {
    endpoints: PerSession<Filters, Managed<Endpoint>>,
    groups: PerSession<Filters, Managed<Group>>,
    rules: PerSession<Filters, Index<String, StoredRule>>,
    service_zones: PerSession<Filters, Index<String, String>>,
    group_searches: PerSession<Filters, Vec<Group>>,
    vpcs: PerSession<String, Vec<Vpc>>,
    subnets: PerSession<String, Vec<Subnet>>,
    vpc_zones: PerSession<String, Vec<ListedZone>>,
    zones: PerSession<ZoneId, Option<Zone>>,
    zone_tags: PerSession<ZoneId, Tags>,
    many_zones: PerSession<String, BTreeMap<ZoneId, Zone>>,
    many_zone_tags: PerSession<Vec<ZoneId>, HashMap<ZoneId, Tags>>,
    records: PerSession<ZoneId, Index<DnsName, RecordSet>>,
}

/// All managed endpoints, or all managed groups.
struct Managed<T> {
    by_id: HashMap<String, T>,
    /// What further reads ask for, sorted: the endpoints' services, or the groups' ids.
    values: Vec<String>,
}

impl<T> Managed<T> {
    fn new(items: Vec<T>, id: fn(&T) -> &String, value: fn(&T) -> &String) -> Self {
        let values = BTreeSet::from_iter(items.iter().map(value).cloned()).into_iter().collect();
        Self { by_id: items.into_iter().map(|item| (id(&item).clone(), item)).collect(), values }
    }

    /// The filter for the batch that has `value`. One call can ask for [`FILTER_VALUES`].
    fn filter(&self, name: &str, value: &str) -> Option<Filters> {
        let position = self.values.binary_search_by(|listed| listed.as_str().cmp(value)).ok()?;
        Some(Filters::any_of(name, self.values.chunks(FILTER_VALUES).nth(position / FILTER_VALUES)?))
    }
}

pub struct Lookups {
    pub client: Arc<AwsClient>,
    pub shared: Arc<SharedLookups>,
    pub reader: Reader,
    pub naming: Naming,
    /// Selects the endpoints and groups that are read together with this object's.
    pub managed: Filters,
}

impl Lookups {
    pub async fn endpoint(&self, id: &str) -> Result<Option<Endpoint>> {
        if id.is_empty() {
            return Ok(None);
        }
        let shared = self.managed_endpoints().await?.and_then(|managed| managed.by_id.get(id).cloned());
        if shared.is_some() { Ok(shared) } else { self.client.endpoint(id).await }
    }

    pub async fn group(&self, id: &str) -> Result<Option<Group>> {
        if id.is_empty() {
            return Ok(None);
        }
        let shared = self.managed_groups().await?.and_then(|managed| managed.by_id.get(id).cloned());
        if shared.is_some() { Ok(shared) } else { self.client.group(id).await }
    }

    pub async fn rules(&self, group: &str) -> Result<Vec<StoredRule>> {
        if let Some(batch) = self.managed_groups().await?.and_then(|managed| managed.filter("group-id", group)) {
            let all = async { Ok(index(self.client.rules(&batch).await?, |it| it.group.clone())) };
            if let Some(found) = self.entries(&self.shared.rules, batch.clone(), &group.to_owned(), all).await? {
                return Ok(found);
            }
        }
        self.client.rules(&Filters::of("group-id", group)).await
    }

    pub async fn vpc(&self, id: &str) -> Result<Option<Vpc>> {
        let filters = Filters::of("vpc-id", id);
        let found = self.same(&self.shared.vpcs, id.to_owned(), || self.client.vpcs(&filters)).await?;
        Ok(found.into_iter().find(|vpc| vpc.id == id))
    }

    pub async fn service_zones(&self, service: &str) -> Result<Vec<String>> {
        let managed = self.managed_endpoints().await?;
        if let Some(batch) = managed.and_then(|managed| managed.filter("service-name", service)) {
            let reads = &self.shared.service_zones;
            let all = self.client.zones_of_services(&batch);
            if let Some(found) = self.entries(reads, batch.clone(), &service.to_owned(), all).await? {
                return Ok(found);
            }
        }
        self.client.service_zones(service).await
    }

    /// Of a zone, only the plain CNAMEs of endpoints are shared. No other record can have the name of one.
    pub async fn records(&self, key: &RecordKey) -> Result<Vec<RecordSet>> {
        if let Some(managed) = self.managed_endpoints().await? {
            // With more pages than endpoints, one call for each record is cheaper.
            let most_pages = managed.by_id.len();
            let all = async {
                let sets = self.client.records(&key.zone, most_pages, points_to_endpoint).await?;
                Ok(index(sets, RecordSet::name))
            };
            if let Some(found) = self.entries(&self.shared.records, key.zone.clone(), &key.name, all).await? {
                return Ok(found);
            }
        }
        self.client.records_named(key).await
    }

    pub async fn groups(&self, filters: Filters) -> Result<Vec<Group>> {
        self.same(&self.shared.group_searches, filters.clone(), || self.client.groups(&filters)).await
    }

    pub async fn subnets(&self, vpc: &str) -> Result<Vec<Subnet>> {
        let filters = Filters::of("vpc-id", vpc);
        self.same(&self.shared.subnets, vpc.to_owned(), || self.client.subnets(&filters)).await
    }

    pub async fn zones_of(&self, vpc: &str) -> Result<Vec<ListedZone>> {
        self.same(&self.shared.vpc_zones, vpc.to_owned(), || self.client.zones_of(vpc)).await
    }

    pub async fn zone(&self, id: &ZoneId) -> Result<Option<Zone>> {
        self.same(&self.shared.zones, id.clone(), || self.client.zone(id)).await
    }

    pub async fn zone_tags(&self, id: &ZoneId) -> Result<Tags> {
        self.same(&self.shared.zone_tags, id.clone(), || self.client.zone_tags(id)).await
    }

    /// One of the many zones that are `listed` for a VPC, with its tags if it may be hawser's own, but without its
    /// VPCs. `None` when it has to be read alone.
    pub async fn one_of_many_zones(&self, vpc: &str, listed: &[ListedZone], id: &ZoneId) -> Result<Option<Zone>> {
        if listed.len() <= ZONES_PER_CALL {
            return Ok(None);
        }
        let fetch = async {
            let ids: BTreeSet<_> = listed.iter().map(|zone| &zone.id).collect();
            let most_pages = (ids.len() / ZONES_PER_CALL).min(MOST_ZONE_PAGES);
            let zones = self.client.many_zones(most_pages, |zone| ids.contains(&zone.id)).await?;
            Result::<_>::Ok(zones.into_iter().map(|zone| (zone.id.clone(), zone)).collect())
        };
        let zones = self.shared.many_zones.get(&self.reader, (self.client.serial, vpc.to_owned()), Box::pin(fetch));
        let Some(zones) = zones.await? else { return Ok(None) };
        let has_our_comment = |zone: &&Zone| zone.comment == ZONE_COMMENT;
        let ours: Vec<_> = zones.values().filter(has_our_comment).map(|zone| zone.id.clone()).collect();
        let Some(batch) = ours.chunks(ZONES_PER_CALL).find(|batch| batch.contains(id)) else {
            return Ok(zones.get(id).cloned());
        };
        let fetch = Box::pin(self.client.tags_of_zones(batch));
        let all_tags =
            self.shared.many_zone_tags.get(&self.reader, (self.client.serial, batch.to_vec()), fetch).await?;
        let tags = all_tags.and_then(|all| all.get(id).cloned());
        Ok(zones.get(id).zip(tags).map(|(zone, tags)| Zone { tags, ..zone.clone() }))
    }

    /// `None` when the pass may not share.
    async fn managed_endpoints(&self) -> Result<Option<Arc<Managed<Endpoint>>>> {
        let fetch =
            async { Ok(Managed::new(self.client.endpoints(&self.managed).await?, |it| &it.id, |it| &it.service)) };
        self.shared.endpoints.get(&self.reader, (self.client.serial, self.managed.clone()), Box::pin(fetch)).await
    }

    /// `None` when the pass may not share.
    async fn managed_groups(&self) -> Result<Option<Arc<Managed<Group>>>> {
        let fetch = async { Ok(Managed::new(self.client.groups(&self.managed).await?, |it| &it.id, |it| &it.id)) };
        self.shared.groups.get(&self.reader, (self.client.serial, self.managed.clone()), Box::pin(fetch)).await
    }

    /// One object's part of a wide read. `None` when the pass may not share, or the read has nothing for it.
    async fn entries<K: Eq + Hash, E: Eq + Hash, V: Clone>(
        &self,
        reads: &PerSession<K, Index<E, V>>,
        key: K,
        entry: &E,
        fetch: impl Future<Output = Result<Index<E, V>>>,
    ) -> Result<Option<Vec<V>>> {
        let all = reads.get(&self.reader, (self.client.serial, key), Box::pin(fetch)).await?;
        Ok(all.and_then(|all| all.get(entry).cloned()))
    }

    /// A read that is the same whether it is shared or not.
    async fn same<K: Eq + Hash, V: Clone, F: Future<Output = Result<V>>>(
        &self,
        reads: &PerSession<K, V>,
        key: K,
        fetch: impl Fn() -> F,
    ) -> Result<V> {
        match reads.get(&self.reader, (self.client.serial, key), Box::pin(fetch())).await? {
            Some(shared) => Ok(Arc::unwrap_or_clone(shared)),
            None => Box::pin(fetch()).await,
        }
    }
}

fn points_to_endpoint(set: &RecordSet) -> bool {
    set.target().is_some_and(|target| target.endpoint_id().is_some())
}

fn index<K: Eq + Hash, V>(items: Vec<V>, key: impl Fn(&V) -> K) -> Index<K, V> {
    let mut index = Index::<K, V>::new();
    for item in items {
        index.entry(key(&item)).or_default().push(item);
    }
    index
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_value_is_in_one_batch_that_ec2_takes() {
        let ids: Vec<_> = (0..450).map(|number| format!("sg-{number:03}")).collect();
        let batches = Managed::new(ids.clone(), |id| id, |id| id);
        for (id, batch) in [("sg-000", 0..200), ("sg-199", 0..200), ("sg-200", 200..400), ("sg-449", 400..450)] {
            assert_eq!(batches.filter("group-id", id), Some(Filters::any_of("group-id", &ids[batch])));
        }
        assert_eq!(batches.filter("group-id", "sg-450"), None);
    }
}
