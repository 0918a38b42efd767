//! Private zones, their tags, and their VPCs.

use std::collections::HashMap;

use aws_sdk_route53::types::{
    HostedZone, HostedZoneConfig, HostedZoneSummary, ResourceTagSet, Tag, TagResourceType, Vpc,
};

use super::paging::Pages;
use super::{AwsClient, AwsError, Result, unless};
use crate::model::{DnsName, ListedZone, Tags, Zone, ZoneId, ZoneVpc};

pub(super) const NO_ZONE: &[&str] = &["NoSuchHostedZone"];
/// The most that one call may add.
const TAGS_PER_CALL: usize = 10;
/// The most whose tags one call may read.
pub const ZONES_PER_CALL: usize = 10;

/// The calls that bring a VPC into a zone and take it out again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssociationCall {
    Authorize,
    /// The only one that the VPC's owner makes.
    Associate,
    Deauthorize,
    Disassociate,
}

impl AwsClient {
    /// The zones that are associated with a VPC of this region, whoever owns them. Those that it gets through a
    /// Route 53 Profile are not listed.
    pub async fn zones_of(&self, vpc: &str) -> Result<Vec<ListedZone>> {
        let mut request = self.route53.list_hosted_zones_by_vpc().vpc_id(vpc).vpc_region(self.region.as_str().into());
        let mut zones = Vec::new();
        let mut pages = Pages::of("ListHostedZonesByVPC");
        loop {
            let page = pages.read(self.paced("ListHostedZonesByVPC", || request.clone().send())).await?;
            zones.extend(page.hosted_zone_summaries.iter().map(|summary| listed_zone(summary, &self.account)));
            let Some(token) = page.next_token.filter(|token| !token.is_empty()) else { return Ok(zones) };
            request = request.next_token(token);
        }
    }

    /// The zone without its tags, if this account has it.
    pub async fn zone(&self, id: &ZoneId) -> Result<Option<Zone>> {
        let reply = self.paced("GetHostedZone", || self.route53.get_hosted_zone().id(id.to_string()).send()).await;
        if reply.as_ref().is_err_and(AwsError::is_about_another_accounts_zone) {
            return Ok(None);
        }
        unless(NO_ZONE, reply)?.map(|reply| zone("GetHostedZone", reply.hosted_zone, reply.vpcs)).transpose()
    }

    pub async fn zone_tags(&self, id: &ZoneId) -> Result<Tags> {
        let request = self.route53.list_tags_for_resource().resource_type(TagResourceType::Hostedzone);
        let reply = self.paced("ListTagsForResource", || request.clone().resource_id(id.to_string()).send()).await?;
        Ok(reply.resource_tag_set.map(tags_in).unwrap_or_default())
    }

    /// The zones that `is_wanted` picks from the account's first pages, without their tags and their VPCs.
    pub async fn many_zones(&self, most_pages: usize, is_wanted: impl Fn(&Zone) -> bool) -> Result<Vec<Zone>> {
        let (mut request, mut zones) = (self.route53.list_hosted_zones(), Vec::new());
        let mut pages = Pages::of("ListHostedZones");
        while let Some(page) =
            self.if_granted(pages.read(self.paced("ListHostedZones", || request.clone().send()))).await?
        {
            zones.extend(page.hosted_zones.into_iter().map(|listed| zone_with(listed, None)).filter(&is_wanted));
            let Some(marker) = page.next_marker.filter(|_| page.is_truncated && pages.count < most_pages) else {
                break;
            };
            request = request.marker(marker);
        }
        Ok(zones)
    }

    /// The tags of up to [`ZONES_PER_CALL`] zones. If one of them is gone, there are none for any.
    pub async fn tags_of_zones(&self, ids: &[ZoneId]) -> Result<HashMap<ZoneId, Tags>> {
        let request = self.route53.list_tags_for_resources().resource_type(TagResourceType::Hostedzone);
        let request = request.set_resource_ids(Some(ids.iter().map(ZoneId::to_string).collect()));
        let reply = self.if_granted(self.paced("ListTagsForResources", || request.clone().send())).await;
        let sets = unless(NO_ZONE, reply)?.flatten().into_iter().flat_map(|reply| reply.resource_tag_sets);
        Ok(sets.filter_map(|set| Some((ZoneId::new(set.resource_id.as_ref()?), tags_in(set)))).collect())
    }

    /// Makes a call about many zones, which older policies do not grant. After one denial no such call is sent again,
    /// because denials raise alarms in some accounts.
    async fn if_granted<T>(&self, call: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        let mut is_denied = self.is_denied_many_zones.lock().await;
        if *is_denied {
            return Ok(None);
        }
        match call.await {
            Err(error) if error.is_denial() => {
                *is_denied = true;
                Ok(None)
            }
            reply => reply.map(Some),
        }
    }

    pub async fn create_zone(&self, name: &DnsName, vpc: &str, reference: &str, comment: &str) -> Result<Zone> {
        let vpc = sdk_vpc(&ZoneVpc { id: vpc.to_owned(), region: self.region.clone() });
        let request = (self.route53.create_hosted_zone())
            .name(name.to_string())
            .vpc(vpc.clone())
            .caller_reference(reference)
            .hosted_zone_config(HostedZoneConfig::builder().comment(comment).private_zone(true).build());
        self.pace.new_zones.until_ready().await;
        let reply = self.paced("CreateHostedZone", || request.clone().send()).await?;
        let created = zone("CreateHostedZone", reply.hosted_zone, Some(vec![vpc]))?;
        Ok(Zone { comment: comment.to_owned(), caller_reference: reference.to_owned(), ..created })
    }

    pub async fn tag_zone(&self, id: &ZoneId, tags: &Tags) -> Result<()> {
        let request = self.route53.change_tags_for_resource().resource_type(TagResourceType::Hostedzone);
        let tags: Vec<_> = tags.iter().map(|(key, value)| Tag::builder().key(key).value(value).build()).collect();
        for batch in tags.chunks(TAGS_PER_CALL) {
            let request = request.clone().resource_id(id.to_string()).set_add_tags(Some(batch.to_vec()));
            self.paced("ChangeTagsForResource", || request.clone().send()).await?;
        }
        Ok(())
    }

    pub async fn delete_zone(&self, id: &ZoneId) -> Result<()> {
        let request = self.route53.delete_hosted_zone().id(id.to_string());
        unless(NO_ZONE, self.paced("DeleteHostedZone", || request.clone().send()).await).map(drop)
    }

    /// Undoing what is not there succeeds.
    pub async fn change_association(&self, call: AssociationCall, zone: &ZoneId, vpc: &ZoneVpc) -> Result<()> {
        let zone = zone.to_string();
        let vpc = sdk_vpc(vpc);
        match call {
            AssociationCall::Authorize => {
                let request = self.route53.create_vpc_association_authorization().hosted_zone_id(zone).vpc(vpc);
                self.paced("CreateVPCAssociationAuthorization", || request.clone().send()).await.map(drop)
            }
            AssociationCall::Associate => {
                let request = self.route53.associate_vpc_with_hosted_zone().hosted_zone_id(zone).vpc(vpc);
                self.paced("AssociateVPCWithHostedZone", || request.clone().send()).await.map(drop)
            }
            AssociationCall::Deauthorize => {
                let request = self.route53.delete_vpc_association_authorization().hosted_zone_id(zone).vpc(vpc);
                let reply = self.paced("DeleteVPCAssociationAuthorization", || request.clone().send()).await;
                unless(&["VPCAssociationAuthorizationNotFound", "NoSuchHostedZone", "InvalidVPCId"], reply).map(drop)
            }
            AssociationCall::Disassociate => {
                let request = self.route53.disassociate_vpc_from_hosted_zone().hosted_zone_id(zone).vpc(vpc);
                let reply = self.paced("DisassociateVPCFromHostedZone", || request.clone().send()).await;
                // A zone's last VPC can only go with the zone.
                let moot = ["VPCAssociationNotFound", "NoSuchHostedZone", "InvalidVPCId", "LastVPCAssociation"];
                unless(&moot, reply).map(drop)
            }
        }
    }
}

fn listed_zone(summary: &HostedZoneSummary, account: &str) -> ListedZone {
    ListedZone {
        id: ZoneId::new(&summary.hosted_zone_id),
        name: DnsName::new(&summary.name),
        is_in_account: summary.owner().and_then(|owner| owner.owning_account()) == Some(account),
    }
}

fn sdk_vpc(vpc: &ZoneVpc) -> Vpc {
    Vpc::builder().vpc_id(&vpc.id).vpc_region(vpc.region.as_str().into()).build()
}

fn tags_in(set: ResourceTagSet) -> Tags {
    set.tags.into_iter().flatten().filter_map(|tag| Some((tag.key?, tag.value.unwrap_or_default()))).collect()
}

fn zone(operation: &'static str, zone: Option<HostedZone>, vpcs: Option<Vec<Vpc>>) -> Result<Zone> {
    Ok(zone_with(zone.ok_or(AwsError::incomplete(operation))?, vpcs))
}

fn zone_with(zone: HostedZone, vpcs: Option<Vec<Vpc>>) -> Zone {
    let vpc = |vpc: Vpc| Some(ZoneVpc { id: vpc.vpc_id?, region: vpc.vpc_region?.as_str().to_owned() });
    Zone {
        id: ZoneId::new(&zone.id),
        name: DnsName::new(&zone.name),
        comment: zone.config.and_then(|config| config.comment).unwrap_or_default(),
        caller_reference: zone.caller_reference,
        vpcs: vpcs.into_iter().flatten().filter_map(vpc).collect(),
        tags: Tags::new(),
    }
}
