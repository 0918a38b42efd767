use std::collections::{BTreeMap, BTreeSet};

use super::{forward, names};
use crate::cloud::{Cloud, State};
use crate::ec2::owns_vpc;
use crate::ledger::Resource;
use crate::wire::{ApiError, Call, Rest, Result, Scope, Xml};

const NOT_EMPTY: &str =
    "The specified hosted zone contains non-required resource record sets and so cannot be deleted.";

/// A VPC as Route 53 names it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ZoneVpc {
    pub id: String,
    pub region: String,
}

impl ZoneVpc {
    pub(super) fn named_in(call: &Call) -> Result<Self> {
        Self::from_params(call, "VPC.VPCId", "VPC.VPCRegion")
    }

    pub(super) fn from_params(call: &Call, id: &str, region: &str) -> Result<Self> {
        let field = |name| call.params.required(name).map_err(|error| ApiError::new("InvalidInput", error.message));
        Ok(Self { id: field(id)?.into(), region: field(region)?.into() })
    }

    pub(crate) fn to_xml(&self) -> Xml {
        Xml::new("VPC").field("VPCRegion", &self.region).field("VPCId", &self.id)
    }

    pub(super) async fn belongs_to_caller(&self, cloud: &Cloud, call: &Call) -> Result<bool> {
        owns_vpc(cloud, &Scope { account: call.scope.account.clone(), region: self.region.clone() }, &self.id).await
    }

    pub(super) async fn require_callers(&self, cloud: &Cloud, call: &Call) -> Result<()> {
        if !self.belongs_to_caller(cloud, call).await? {
            return Err(ApiError::new("InvalidVPCId", "The VPC ID is invalid."));
        }
        Ok(())
    }
}

/// What has to be known of a zone across accounts; moto keeps each account's zones apart.
pub(crate) struct TrackedZone {
    /// The region selects the partition.
    pub owner: Scope,
    pub name: String,
    /// The associated VPCs, with the account of each.
    pub vpcs: BTreeMap<ZoneVpc, String>,
    /// The VPCs of other accounts that may be associated.
    pub authorized: BTreeSet<ZoneVpc>,
}

pub(super) fn any<'a>(state: &'a mut State, id: &str) -> Result<&'a mut TrackedZone> {
    state.zones.get_mut(id).ok_or_else(|| no_such_zone(id))
}

/// The caller's zone. Another account's is denied, which is not how a missing one is refused.
pub(super) fn owned<'a>(state: &'a mut State, call: &Call, id: &str) -> Result<&'a mut TrackedZone> {
    let zone = any(state, id)?;
    if zone.owner.account != call.scope.account {
        let user = call.caller().map_or(&call.scope.account, |caller| &caller.arn);
        return Err(ApiError::new("AccessDenied", format!("User: {user} is not authorized to access this resource")));
    }
    Ok(zone)
}

fn no_such_zone(id: &str) -> ApiError {
    ApiError::new("NoSuchHostedZone", format!("No hosted zone found with ID: {id}"))
}

/// A VPC can have only one zone of each name.
pub(super) fn refuse_conflict(state: &State, name: &str, vpc: &ZoneVpc) -> Result<()> {
    if let Some((id, _)) = state.zones.iter().find(|(_, zone)| zone.name == name && zone.vpcs.contains_key(vpc)) {
        let message = format!("The VPC {} has already been associated with the hosted zone {id} named {name}", vpc.id);
        return Err(ApiError::new("ConflictingDomainExists", message));
    }
    Ok(())
}

pub(super) async fn create(cloud: &Cloud, call: &Call) -> Result<Xml> {
    let name = names::canonical(call.params.get("Name").unwrap_or_default());
    if let Some(flaw) = names::flaw(&name) {
        return Err(ApiError::new("InvalidDomainName", format!("{flaw} encountered with '{name}'")));
    }
    let reference = unused_reference(cloud, call)?;
    let mut body = call.rest.body.clone().unwrap_or_default().field("Name", &name);
    let mut vpcs = BTreeMap::new();
    if body.find("VPC").is_some() || body.text("HostedZoneConfig/PrivateZone") == "true" {
        let vpc = ZoneVpc::named_in(call)?;
        vpc.require_callers(cloud, call).await?;
        refuse_conflict(&cloud.state(), &name, &vpc)?;
        vpcs.insert(vpc, call.scope.account.clone());
        // Naming a VPC is enough to make a zone private, but not for moto.
        let config = body.find("HostedZoneConfig").cloned().unwrap_or_else(|| Xml::new("HostedZoneConfig"));
        body = body.with(config.field("PrivateZone", true));
    }

    let reply = cloud.moto.route53(&call.scope, &Rest::post(call.rest.path.clone(), body)).await?;
    let id = reply.text("HostedZone/Id").trim_start_matches("/hostedzone/");
    let mut state = cloud.state();
    state.zone_references.insert(reference);
    state.zones.insert(id.into(), TrackedZone { owner: call.scope.clone(), name, vpcs, authorized: BTreeSet::new() });
    state.ledger.created(call, Resource::Zone { id: id.into() });
    Ok(reply)
}

/// A reference never replays, and stays used after its zone is deleted.
fn unused_reference(cloud: &Cloud, call: &Call) -> Result<(String, String)> {
    let reference = call.params.get("CallerReference").unwrap_or_default();
    if !(1..=128).contains(&reference.chars().count()) {
        return Err(ApiError::new("InvalidInput", "CallerReference must have 1 to 128 characters"));
    }
    let key = (call.scope.account.clone(), reference.to_owned());
    if cloud.state().zone_references.contains(&key) {
        let message = "A hosted zone has already been created with the specified caller reference.";
        return Err(ApiError::new("HostedZoneAlreadyExists", message));
    }
    Ok(key)
}

pub(super) async fn delete(cloud: &Cloud, call: &Call) -> Result<Xml> {
    let id = call.params.required("Id")?;
    let reply = forward(cloud, call).await.map_err(|error| match error.code.as_str() {
        // moto has words of its own for this.
        "HostedZoneNotEmpty" => ApiError { message: NOT_EMPTY.into(), ..error },
        _ => error,
    })?;
    let mut state = cloud.state();
    state.zones.remove(id);
    state.ledger.zone_removed(id);
    Ok(reply)
}
