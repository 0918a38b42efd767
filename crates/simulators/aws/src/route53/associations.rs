//! A VPC's owner associates it with a zone; another account's zone has to authorise that first.

use super::zone_lists::asked_size;
use super::{ZoneVpc, zones};
use crate::cloud::Cloud;
use crate::ledger::Resource;
use crate::paging::page;
use crate::wire::{ApiError, Call, Result, Xml};

pub(super) async fn associate(cloud: &Cloud, call: &Call) -> Result<Xml> {
    let (id, vpc) = (call.params.required("Id")?, ZoneVpc::named_in(call)?);
    vpc.require_callers(cloud, call).await?;
    let owner = {
        let mut state = cloud.state();
        let zone = zones::any(&mut state, id)?;
        if zone.owner.account != call.scope.account && !zone.authorized.contains(&vpc) {
            let message = format!("The VPC: {} has not authorized to associate with your hosted zone.", vpc.id);
            return Err(ApiError::new("NotAuthorizedException", message));
        }
        let (owner, name) = (zone.owner.clone(), zone.name.clone());
        zones::refuse_conflict(&state, &name, &vpc)?;
        owner
    };
    let reply = cloud.moto.route53(&owner, &call.rest).await?;
    zones::any(&mut cloud.state(), id)?.vpcs.insert(vpc, call.scope.account.clone());
    Ok(reply)
}

/// Open to the owner of the zone and to the owner of the VPC.
pub(super) async fn disassociate(cloud: &Cloud, call: &Call) -> Result<Xml> {
    let (id, vpc) = (call.params.required("Id")?, ZoneVpc::named_in(call)?);
    let owner = {
        let mut state = cloud.state();
        let zone = zones::any(&mut state, id)?;
        let vpc_owner = zone.vpcs.get(&vpc).ok_or_else(|| {
            ApiError::new("VPCAssociationNotFound", format!("The VPC {} is not associated with the zone {id}", vpc.id))
        })?;
        if ![vpc_owner, &zone.owner.account].contains(&&call.scope.account) {
            return Err(ApiError::new("AccessDenied", format!("You own neither the zone {id} nor the VPC {}", vpc.id)));
        }
        zone.owner.clone()
    };
    let reply = cloud.moto.route53(&owner, &call.rest).await?;
    zones::any(&mut cloud.state(), id)?.vpcs.remove(&vpc);
    Ok(reply)
}

pub(super) fn authorize(cloud: &Cloud, call: &Call) -> Result<Xml> {
    let (id, vpc) = (call.params.required("Id")?, ZoneVpc::named_in(call)?);
    let reply = call.reply().field("HostedZoneId", id).with(vpc.to_xml());
    let mut state = cloud.state();
    if zones::owned(&mut state, call, id)?.authorized.insert(vpc.clone()) {
        state.ledger.created(call, Resource::Authorization { zone: id.into(), vpc });
    }
    Ok(reply)
}

pub(super) fn deauthorize(cloud: &Cloud, call: &Call) -> Result<Xml> {
    let (id, vpc) = (call.params.required("Id")?, ZoneVpc::named_in(call)?);
    let mut state = cloud.state();
    if !zones::owned(&mut state, call, id)?.authorized.remove(&vpc) {
        let message = format!("The VPC {} is not authorized to be associated with the zone {id}", vpc.id);
        return Err(ApiError::new("VPCAssociationAuthorizationNotFound", message));
    }
    state.ledger.removed(&Resource::Authorization { zone: id.into(), vpc });
    Ok(call.reply())
}

pub(super) fn list_authorizations(cloud: &Cloud, call: &Call) -> Result<Xml> {
    let id = call.params.required("Id")?;
    let vpcs = zones::owned(&mut cloud.state(), call, id)?.authorized.iter().map(ZoneVpc::to_xml).collect();
    let size = asked_size(cloud, call, "maxresults", 50)?;
    let page = page(vpcs, |vpc| vpc.text("VPCId"), call.params.get("nexttoken"), size)?;
    let reply = call.reply().field("HostedZoneId", id).with(Xml::new("VPCs").with_all(page.items));
    Ok(reply.optional_field("NextToken", page.next_token))
}
