//! moto applies a batch of rules one by one, so whatever could stop it halfway is checked first.

use std::collections::{BTreeMap, BTreeSet};

use super::forward;
use super::listing::{GROUPS, RULES};
use super::rule::{Direction, Peer, Requested, Rule, requested_rules};
use crate::cloud::Cloud;
use crate::wire::{ApiError, Call, Params, Result, Xml};

/// Per group and direction.
const MOST_RULES: usize = 60;

pub(super) async fn authorize(cloud: &Cloud, call: &Call, direction: Direction) -> Result<Xml> {
    let requested = requested_rules(&call.params, direction)?;
    check_additions(&requested, &stored_rules(cloud, call, direction).await?)?;
    let is_batch = requested.len() > 1;
    if is_batch {
        require_peer_groups(cloud, call, &requested).await?;
    }

    let permissions = requested.iter().map(|it| it.rule.to_permission(it.description.as_deref()));
    let params = Params::of(&[("GroupId", call.params.required("GroupId")?)])
        .with_members("TagSpecification", call.params.members("TagSpecification"))
        .with_members("IpPermissions", permissions);
    let mut reply = cloud.moto.ec2(&call.scope, &call.action, params).await?;
    if is_batch {
        let mut stored = stored_rules(cloud, call, direction).await?;
        reply = reply.with(Xml::new(RULES.set).with_all(requested.iter().filter_map(|it| stored.remove(&it.rule))));
    }
    for id in reply.texts("securityGroupRuleSet/item/securityGroupRuleId") {
        cloud.state().lag.created(call, &id);
    }
    Ok(reply)
}

pub(super) async fn revoke(cloud: &Cloud, call: &Call, direction: Direction) -> Result<Xml> {
    if !call.params.list("SecurityGroupRuleId").is_empty() {
        return forward(cloud, call).await;
    }
    let requested = requested_rules(&call.params, direction)?;
    let stored = stored_rules(cloud, call, direction).await?;
    let ids: Option<Vec<_>> = requested.iter().map(|it| Some(stored.get(&it.rule)?.text(RULES.id))).collect();
    let ids = ids.ok_or_else(|| {
        ApiError::new("InvalidPermission.NotFound", "The specified rule does not exist in this security group.")
    })?;
    let params = Params::of(&[("GroupId", call.params.required("GroupId")?)]).with_list("SecurityGroupRuleId", ids);
    cloud.moto.ec2(&call.scope, &call.action, params).await
}

async fn stored_rules(cloud: &Cloud, call: &Call, direction: Direction) -> Result<BTreeMap<Rule, Xml>> {
    let of_group = Params::filter("group-id", call.params.required("GroupId")?);
    let items = RULES.fetch(cloud, call, "DescribeSecurityGroupRules", of_group).await?;
    let rules = items.into_iter().map(|item| (Rule::from_item(&item), item));
    Ok(rules.filter(|(rule, _)| rule.direction == direction).collect())
}

fn check_additions(requested: &[Requested], stored: &BTreeMap<Rule, Xml>) -> Result<()> {
    let distinct: BTreeSet<_> = requested.iter().map(|it| &it.rule).collect();
    if distinct.len() < requested.len() {
        return Err(ApiError::invalid_value("The same permission must not appear multiple times"));
    }
    if let Some(Rule { protocol, from_port, to_port, .. }) = distinct.iter().find(|rule| stored.contains_key(rule)) {
        let message = format!("the specified rule ({protocol}, from port {from_port} to {to_port}) already exists");
        return Err(ApiError::new("InvalidPermission.Duplicate", message));
    }
    if stored.len() + requested.len() > MOST_RULES {
        let message = "The maximum number of rules per security group has been reached.";
        return Err(ApiError::new("RulesPerSecurityGroupLimitExceeded", message));
    }
    Ok(())
}

async fn require_peer_groups(cloud: &Cloud, call: &Call, requested: &[Requested]) -> Result<()> {
    let peers = requested.iter().map(|it| &it.rule.peer);
    let ids: BTreeSet<_> = peers.filter_map(|peer| if let Peer::Group(id) = peer { Some(id) } else { None }).collect();
    if !ids.is_empty() {
        GROUPS.fetch(cloud, call, "DescribeSecurityGroups", Params::default().with_list("GroupId", ids)).await?;
    }
    Ok(())
}
