//! AWS reads for one object. In a periodic check each is answered from one wide read that all objects share.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use hawser_engine::{Reader, SharedReads};

use crate::aws::{Filters, Result, Session};
use crate::endpoint::naming::OPERATOR_TAG;
use crate::model::{
    DnsName, Endpoint, Group, ListedZone, RecordKey, RecordSet, StoredRule, Subnet, Tags, Vpc, Zone, ZoneId,
};

type PerSession<K, V> = SharedReads<(u64, K), V>;
type Index<K, V> = HashMap<K, Vec<V>>;

#[derive(Default)]
pub struct Shared {
    endpoints: PerSession<(), Index<String, Endpoint>>,
    groups: PerSession<(), Index<String, Group>>,
    rules: PerSession<(), Index<String, StoredRule>>,
    vpcs: PerSession<(), Index<String, Vpc>>,
    service_zones: PerSession<(), Index<String, String>>,
    group_searches: PerSession<Filters, Vec<Group>>,
    subnets: PerSession<String, Vec<Subnet>>,
    vpc_zones: PerSession<String, Vec<ListedZone>>,
    zones: PerSession<ZoneId, Option<Zone>>,
    zone_tags: PerSession<ZoneId, Tags>,
    records: PerSession<ZoneId, Index<DnsName, RecordSet>>,
}

pub struct Lookups<'a> {
    pub session: &'a Session,
    pub shared: &'a Shared,
    pub reader: &'a Reader,
}

impl Lookups<'_> {
    pub async fn endpoint(&self, id: &str) -> Result<Option<Endpoint>> {
        if id.is_empty() {
            return Ok(None);
        }
        let all = async { Ok(index(self.session.endpoints(&managed()).await?, |it| it.id.clone())) };
        match self.entries(&self.shared.endpoints, (), &id.to_owned(), all).await? {
            Some(mut found) => Ok(found.pop()),
            None => self.session.endpoint(id).await,
        }
    }

    pub async fn group(&self, id: &str) -> Result<Option<Group>> {
        if id.is_empty() {
            return Ok(None);
        }
        let all = async { Ok(index(self.session.groups(&managed()).await?, |it| it.id.clone())) };
        match self.entries(&self.shared.groups, (), &id.to_owned(), all).await? {
            Some(mut found) => Ok(found.pop()),
            None => self.session.group(id).await,
        }
    }

    pub async fn rules(&self, group: &str) -> Result<Vec<StoredRule>> {
        let all = async { Ok(index(self.session.rules(&Filters::default()).await?, |it| it.group.clone())) };
        match self.entries(&self.shared.rules, (), &group.to_owned(), all).await? {
            Some(found) => Ok(found),
            None => self.session.rules(&Filters::of("group-id", group)).await,
        }
    }

    pub async fn vpc(&self, id: &str) -> Result<Option<Vpc>> {
        let all = async { Ok(index(self.session.vpcs(&Filters::default()).await?, |it| it.id.clone())) };
        let found = match self.entries(&self.shared.vpcs, (), &id.to_owned(), all).await? {
            Some(found) => found,
            None => self.session.vpcs(&Filters::of("vpc-id", id)).await?,
        };
        Ok(found.into_iter().find(|vpc| vpc.id == id))
    }

    pub async fn service_zones(&self, service: &str) -> Result<Vec<String>> {
        let all = self.session.service_zones(None);
        match self.entries(&self.shared.service_zones, (), &service.to_owned(), all).await? {
            Some(found) => Ok(found),
            None => Ok(self.session.service_zones(Some(service)).await?.into_values().flatten().collect()),
        }
    }

    pub async fn records(&self, key: &RecordKey) -> Result<Vec<RecordSet>> {
        let all = async { Ok(index(self.session.records(&key.zone).await?, RecordSet::name)) };
        match self.entries(&self.shared.records, key.zone.clone(), &key.name, all).await? {
            Some(found) => Ok(found),
            None => self.session.records_named(key).await,
        }
    }

    pub async fn groups(&self, filters: Filters) -> Result<Vec<Group>> {
        self.same(&self.shared.group_searches, filters.clone(), || self.session.groups(&filters)).await
    }

    pub async fn subnets(&self, vpc: &str) -> Result<Vec<Subnet>> {
        let filters = Filters::of("vpc-id", vpc);
        self.same(&self.shared.subnets, vpc.to_owned(), || self.session.subnets(&filters)).await
    }

    pub async fn zones_of(&self, vpc: &str) -> Result<Vec<ListedZone>> {
        self.same(&self.shared.vpc_zones, vpc.to_owned(), || self.session.zones_of(vpc)).await
    }

    pub async fn zone(&self, id: &ZoneId) -> Result<Option<Zone>> {
        self.same(&self.shared.zones, id.clone(), || self.session.zone(id)).await
    }

    pub async fn zone_tags(&self, id: &ZoneId) -> Result<Tags> {
        self.same(&self.shared.zone_tags, id.clone(), || self.session.zone_tags(id)).await
    }

    /// One object's part of a wide read. `None` when the pass may not share, or the read has nothing for it.
    async fn entries<K: Eq + Hash, E: Eq + Hash, V: Clone>(
        &self,
        reads: &PerSession<K, Index<E, V>>,
        key: K,
        entry: &E,
        fetch: impl Future<Output = Result<Index<E, V>>>,
    ) -> Result<Option<Vec<V>>> {
        let all = reads.get(self.reader, (self.session.serial, key), Box::pin(fetch)).await?;
        Ok(all.and_then(|all| all.get(entry).cloned()))
    }

    /// A read that is the same whether it is shared or not.
    async fn same<K: Eq + Hash, V: Clone, F: Future<Output = Result<V>>>(
        &self,
        reads: &PerSession<K, V>,
        key: K,
        fetch: impl Fn() -> F,
    ) -> Result<V> {
        match reads.get(self.reader, (self.session.serial, key), Box::pin(fetch())).await? {
            Some(shared) => Ok(Arc::unwrap_or_clone(shared)),
            None => Box::pin(fetch()).await,
        }
    }
}

fn managed() -> Filters {
    Filters::of(format!("tag:{}", OPERATOR_TAG.0), OPERATOR_TAG.1)
}

fn index<K: Eq + Hash, V>(items: Vec<V>, key: impl Fn(&V) -> K) -> Index<K, V> {
    let mut index = Index::<K, V>::new();
    for item in items {
        index.entry(key(&item)).or_default().push(item);
    }
    index
}
