use super::forward;
use super::listing::GROUPS;
use super::vpcs::require_vpc;
use crate::cloud::Cloud;
use crate::ledger::Resource;
use crate::wire::{ApiError, Call, Params, Result, Xml};

pub(super) fn group_not_found(id: &str) -> ApiError {
    ApiError::new("InvalidGroup.NotFound", format!("The security group '{id}' does not exist"))
}

pub(super) async fn create(cloud: &Cloud, call: &Call) -> Result<Xml> {
    let name = call.params.required("GroupName")?;
    if name.starts_with("sg-") || name.len() > 255 {
        let message = format!("Value ({name}) for GroupName is invalid: it begins with sg- or exceeds 255 characters");
        return Err(ApiError::invalid_value(message));
    }
    if let Some(vpc) = call.params.get("VpcId") {
        require_vpc(cloud, &call.scope, vpc).await?;
    }
    let reply = forward(cloud, call).await?;
    let id = reply.text("groupId");
    let mut state = cloud.state();
    state.lag.created(call, id);
    state.ledger.created(call, Resource::Group { id: id.into() });
    Ok(reply)
}

pub(super) async fn delete(cloud: &Cloud, call: &Call) -> Result<Xml> {
    let id = call.params.required("GroupId")?;
    if is_attached(cloud, call, id) || is_referenced(cloud, call, id).await? {
        return Err(ApiError::new("DependencyViolation", format!("resource {id} has a dependent object")));
    }
    let reply = forward(cloud, call).await?;
    cloud.state().ledger.removed(&Resource::Group { id: id.into() });
    Ok(reply)
}

fn is_attached(cloud: &Cloud, call: &Call, id: &str) -> bool {
    let endpoints = &cloud.state().endpoints;
    endpoints.values().any(|it| it.scope == call.scope && it.lifecycle.exists() && it.placement.groups.contains(id))
}

/// Whether a rule of another group names this one.
async fn is_referenced(cloud: &Cloud, call: &Call, id: &str) -> Result<bool> {
    for filter in ["ip-permission.group-id", "egress.ip-permission.group-id"] {
        let referrers = GROUPS.fetch(cloud, call, "DescribeSecurityGroups", Params::filter(filter, id)).await?;
        if referrers.iter().any(|group| group.text("groupId") != id) {
            return Ok(true);
        }
    }
    Ok(false)
}
