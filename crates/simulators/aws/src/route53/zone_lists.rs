use super::{ZoneVpc, names};
use crate::cloud::Cloud;
use crate::paging::page;
use crate::wire::{ApiError, Call, Params, Rest, Result, Xml};

const LARGEST_PAGE: usize = 100;

pub(super) fn asked_size(cloud: &Cloud, call: &Call, parameter: &str, largest: usize) -> Result<usize> {
    Ok(cloud.page_size(call, call.params.parsed(parameter)?.unwrap_or(largest).min(largest)))
}

/// Lists a VPC's zones, whichever account owns them.
pub(super) async fn by_vpc(cloud: &Cloud, call: &Call) -> Result<Xml> {
    let vpc = ZoneVpc::from_params(call, "vpcid", "vpcregion")?;
    if !vpc.belongs_to_caller(cloud, call).await? {
        let message = format!("The VPC {} in region {} is not owned by you", vpc.id, vpc.region);
        return Err(ApiError::new("AccessDenied", message));
    }
    let summaries = (cloud.state().zones.iter())
        .filter(|(_, zone)| zone.vpcs.contains_key(&vpc))
        .map(|(id, zone)| {
            let owner = Xml::new("Owner").field("OwningAccount", &zone.owner.account);
            Xml::new("HostedZoneSummary").field("HostedZoneId", id).field("Name", &zone.name).with(owner)
        })
        .collect();
    let size = asked_size(cloud, call, "maxitems", LARGEST_PAGE)?;
    let page = page(summaries, |summary| summary.text("HostedZoneId"), call.params.get("nexttoken"), size)?;
    let reply = call.reply().with(Xml::new("HostedZoneSummaries").with_all(page.items)).field("MaxItems", size);
    Ok(reply.optional_field("NextToken", page.next_token))
}

/// Lists the account's zones in order. The name is where the list starts, not a filter.
pub(super) async fn by_name(cloud: &Cloud, call: &Call) -> Result<Xml> {
    let bare_id = |zone: &Xml| zone.text("Id").trim_start_matches("/hostedzone/").to_owned();
    let position = |zone: &Xml| (names::sort_key(zone.text("Name")), bare_id(zone));
    let start_name = call.params.get("dnsname").map(names::canonical);
    let start_id = call.params.get("hostedzoneid");
    let start = (start_name.as_deref().map(names::sort_key).unwrap_or_default(), start_id.unwrap_or_default().into());

    let everything = Rest::get(call.rest.path.clone(), Params::default());
    let mut zones = cloud.moto.route53(&call.scope, &everything).await?.into_list("HostedZones");
    zones.retain(|zone| position(zone) >= start);
    zones.sort_by_cached_key(position);
    let size = asked_size(cloud, call, "maxitems", LARGEST_PAGE)?;
    let next = zones.get(size).cloned();
    Ok(call
        .reply()
        .with(Xml::new("HostedZones").with_all(zones.into_iter().take(size)))
        .optional_field("DNSName", start_name)
        .optional_field("HostedZoneId", start_id)
        .field("IsTruncated", next.is_some())
        .optional_field("NextDNSName", next.as_ref().map(|zone| zone.text("Name")))
        .optional_field("NextHostedZoneId", next.as_ref().map(bare_id))
        .field("MaxItems", size))
}
