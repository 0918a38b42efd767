//! The records of a zone.

use aws_sdk_route53::types::{
    Change, ChangeAction, ChangeBatch, ChangeInfo, ChangeStatus, ResourceRecord, ResourceRecordSet,
};

use super::paging::Pages;
use super::zones::NO_ZONE;
use super::{AwsClient, Result, unless};
use crate::model::{DnsName, RecordKey, RecordSet, Zone, ZoneId};

const FULL_PAGE: i32 = 300;
const SMALL_PAGE: i32 = 10;
/// One more than the most records that an object removes from a zone at once.
const ENOUGH_OCCUPANTS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordChange {
    /// Fails if somebody else has taken the name meanwhile.
    Create,
    Overwrite,
    /// Fails unless the record is still as it is quoted.
    Delete,
}

impl AwsClient {
    /// The record sets that `is_wanted` picks from a zone's first pages. A zone that is gone has none.
    pub async fn records(
        &self,
        zone: &ZoneId,
        most_pages: usize,
        is_wanted: impl Fn(&RecordSet) -> bool,
    ) -> Result<Vec<RecordSet>> {
        self.list_records(zone, None, FULL_PAGE, is_wanted, |_, pages| pages >= most_pages).await
    }

    /// The record sets of one name, of any type.
    pub async fn records_named(&self, key: &RecordKey) -> Result<Vec<RecordSet>> {
        // The name is only where the list starts.
        let is_past = |sets: &[RecordSet], _: usize| sets.last().is_some_and(|set| set.name() != key.name);
        let mut sets = self.list_records(&key.zone, Some(&key.name), SMALL_PAGE, |_| true, is_past).await?;
        sets.retain(|set| set.name() == key.name);
        Ok(sets)
    }

    /// The first few record sets beside the SOA and NS that every zone has.
    pub async fn occupants(&self, zone: &Zone) -> Result<Vec<RecordSet>> {
        let is_occupant = |set: &RecordSet| !(matches!(&*set.type_, "SOA" | "NS") && set.name() == zone.name);
        self.list_records(&zone.id, None, SMALL_PAGE, is_occupant, |sets, _| sets.len() >= ENOUGH_OCCUPANTS).await
    }

    /// `enough` is given the wanted sets so far, and the number of pages read.
    async fn list_records(
        &self,
        zone: &ZoneId,
        start: Option<&DnsName>,
        page_size: i32,
        is_wanted: impl Fn(&RecordSet) -> bool,
        enough: impl Fn(&[RecordSet], usize) -> bool,
    ) -> Result<Vec<RecordSet>> {
        let request = self.route53.list_resource_record_sets().hosted_zone_id(zone.to_string()).max_items(page_size);
        let mut request = request.set_start_record_name(start.map(DnsName::escaped));
        let mut sets = Vec::new();
        let mut pages = Pages::of("ListResourceRecordSets");
        loop {
            let page = pages.read(self.paced("ListResourceRecordSets", || request.clone().send())).await;
            let Some(page) = unless(NO_ZONE, page)? else { return Ok(sets) };
            sets.extend(page.resource_record_sets.into_iter().map(record_set).filter(&is_wanted));
            if !page.is_truncated || enough(&sets, pages.count) {
                return Ok(sets);
            }
            request = (request.set_start_record_name(page.next_record_name))
                .set_start_record_type(page.next_record_type)
                .set_start_record_identifier(page.next_record_identifier);
        }
    }

    /// Returns the change's id while Route 53's name servers do not all have it yet.
    pub async fn change_record(&self, change: RecordChange, zone: &ZoneId, set: &RecordSet) -> Result<Option<String>> {
        let action = match change {
            RecordChange::Create => ChangeAction::Create,
            RecordChange::Overwrite => ChangeAction::Upsert,
            RecordChange::Delete => ChangeAction::Delete,
        };
        let values = set.values.iter().map(|value| ResourceRecord::builder().value(value).build());
        let set = (ResourceRecordSet::builder().name(&set.listed_name).r#type(set.type_.as_str().into()))
            .set_ttl(set.ttl)
            .set_resource_records(Some(values.collect::<Result<_, _>>()?));
        let change = Change::builder().action(action).resource_record_set(set.build()?).build()?;
        let batch = ChangeBatch::builder().changes(change).build()?;
        let request = self.route53.change_resource_record_sets().hosted_zone_id(zone.to_string()).change_batch(batch);
        let _alone = self.pace.changing.lock().await;
        let reply = self.paced("ChangeResourceRecordSets", || request.clone().send()).await?;
        Ok(pending_id(reply.change_info))
    }

    /// Whether a change has yet to reach all name servers. False under the Go operator's policy, which denies this.
    pub async fn is_pending(&self, change: &str) -> Result<bool> {
        match self.paced("GetChange", || self.route53.get_change().id(change).send()).await {
            Ok(reply) => Ok(pending_id(reply.change_info).is_some()),
            Err(error) if error.is_denial() || error.is(&["NoSuchChange", "InvalidInput"]) => Ok(false),
            Err(error) => Err(error),
        }
    }
}

fn pending_id(change: Option<ChangeInfo>) -> Option<String> {
    let pending = change.filter(|change| change.status == ChangeStatus::Pending)?;
    Some(pending.id.trim_start_matches("/change/").to_owned())
}

fn record_set(listed: ResourceRecordSet) -> RecordSet {
    RecordSet {
        routed: listed.alias_target.is_some() || listed.set_identifier.is_some(),
        type_: listed.r#type.as_str().to_owned(),
        listed_name: listed.name,
        ttl: listed.ttl,
        values: listed.resource_records.into_iter().flatten().map(|record| record.value).collect(),
    }
}
