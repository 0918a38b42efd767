//! What Route 53 does and moto does not. Actions that are not named here go to moto unchanged.

mod associations;
mod batch;
mod changes;
mod names;
mod record;
mod records;
mod zone_lists;
mod zones;

pub(crate) use changes::Changes;
pub use record::Record;
pub(crate) use record::{Action, change_request};
pub(crate) use records::all_records;
pub(crate) use zones::TrackedZone;
pub use zones::ZoneVpc;

use crate::cloud::Cloud;
use crate::wire::{ApiError, Call, Result, Xml};

/// How many tags, or zones, one tagging call takes.
pub(crate) const TAG_BATCH: usize = 10;
const LONGEST_ID: usize = 32;

pub(crate) async fn perform(cloud: &Cloud, call: &Call) -> Result<Xml> {
    if ["GetHostedZone", "DeleteHostedZone", "ListResourceRecordSets"].contains(&call.action.as_str()) {
        zones::owned(&mut cloud.state(), call, call.params.required("Id")?)?;
    }
    let reply = match call.action.as_str() {
        "CreateHostedZone" => zones::create(cloud, call).await,
        "DeleteHostedZone" => zones::delete(cloud, call).await,
        "ListHostedZonesByVPC" => zone_lists::by_vpc(cloud, call).await,
        "ListHostedZonesByName" => zone_lists::by_name(cloud, call).await,
        "ListResourceRecordSets" => records::list(cloud, call).await,
        "ChangeResourceRecordSets" => records::change(cloud, call).await,
        "AssociateVPCWithHostedZone" => associations::associate(cloud, call).await,
        "DisassociateVPCFromHostedZone" => associations::disassociate(cloud, call).await,
        "CreateVPCAssociationAuthorization" => associations::authorize(cloud, call),
        "DeleteVPCAssociationAuthorization" => associations::deauthorize(cloud, call),
        "ListVPCAssociationAuthorizations" => associations::list_authorizations(cloud, call),
        "ListTagsForResource" | "ListTagsForResources" | "ChangeTagsForResource" => tagging(cloud, call).await,
        "GetChange" => return Ok(call.reply().with(cloud.state().changes.describe(call.params.required("Id")?)?)),
        _ => forward(cloud, call).await,
    }?;
    Ok(if reply.find("ChangeInfo").is_some() { reply.with(cloud.state().changes.submit()) } else { reply })
}

async fn forward(cloud: &Cloud, call: &Call) -> Result<Xml> {
    // Where AWS sends an empty element, moto sends no body.
    Ok(call.reply().with_all(cloud.moto.route53(&call.scope, &call.rest).await?.children))
}

async fn tagging(cloud: &Cloud, call: &Call) -> Result<Xml> {
    let params = &call.params;
    let ids = params.list("ResourceIds");
    if [ids.len(), params.members("AddTags").len(), params.list("RemoveTagKeys").len()].iter().any(|n| *n > TAG_BATCH) {
        return Err(ApiError::new("InvalidInput", format!("A list in this call takes at most {TAG_BATCH} members")));
    }
    for id in ids.into_iter().chain(params.get("Id")) {
        // The SDKs strip `/hostedzone/` from an id for other calls, but not for these.
        if id.len() > LONGEST_ID {
            return Err(ApiError::new("InvalidInput", format!("The id '{id}' exceeds {LONGEST_ID} characters")));
        }
        zones::owned(&mut cloud.state(), call, id)?;
    }
    forward(cloud, call).await
}
