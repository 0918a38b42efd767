//! What an object holds and what it waits for, by which the engine finds the others that a pass must consider.
//!
//! An object holds the ids in its status. Until it has an id, it has a stake in a name, which says little: the
//! account, VPC and service are not part of it. Whoever finds an object by such a stake reads it to learn the rest.

use hawser_engine::Stake;
use kube::ResourceExt;

use super::effective_spec::ZoneChoice;
use crate::api::VpcEndpoint;
use crate::model::{DnsName, ZoneId};

pub fn of(object: &VpcEndpoint) -> Vec<Stake> {
    let held = held(object).into_iter().map(|resource| Stake::new(resource, true));
    held.chain(awaited(object).into_iter().map(|resource| Stake::new(resource, false))).collect()
}

/// The ids in the object's status, and the VPCs that it wants in its zone.
fn held(object: &VpcEndpoint) -> Vec<String> {
    let Some(status) = &object.status else { return Vec::new() };
    let zone = ZoneId::unless_empty(&status.hosted_zone_id);
    let vpcs = object.spec.associated_vpcs().iter();
    let associations = vpcs.filter_map(|vpc| Some(association(zone.as_ref()?, &vpc.vpc_id)));
    let zones = zone.clone().into_iter().chain(ZoneId::unless_empty(&status.addtl_hosted_zone_id));
    let ids = [&status.vpc_endpoint_id, &status.security_group_id].into_iter().filter(|id| !id.is_empty());
    ids.cloned().chain(zones.map(|zone| zone.to_string())).chain(associations).collect()
}

fn awaited(object: &VpcEndpoint) -> Vec<String> {
    let spec = &object.spec;
    let status = object.status.clone().unwrap_or_default();
    let mut awaited = Vec::new();
    if status.vpc_endpoint_id.is_empty() {
        awaited.push(endpoint_named_after(object));
    }
    if spec.hostname().is_some_and(|hostname| !status.resource_record_set.starts_with(&format!("{hostname}."))) {
        awaited.extend(record_of(object));
    }
    if status.hosted_zone_id.is_empty() {
        match spec.zone() {
            Some(ZoneChoice::Id(id)) => awaited.push(id.to_string()),
            Some(ZoneChoice::Named(name)) => awaited.push(zone_named(&name)),
            _ => {}
        }
    }
    awaited
}

pub fn association(zone: &ZoneId, vpc: &str) -> String {
    format!("{vpc} in the zone {zone}")
}

pub fn endpoint_named_after(object: &VpcEndpoint) -> String {
    format!("an endpoint named after {}", object.name_any())
}

pub fn zone_named(name: &DnsName) -> String {
    format!("a zone named {name}")
}

/// Hosted control planes all use the same few hostnames, each in a zone of its own, so theirs carry the namespace.
pub fn record_of(object: &VpcEndpoint) -> Option<String> {
    let hostname = object.spec.hostname()?;
    if object.spec.is_for_control_plane() {
        return Some(format!("a record named {hostname} for {}", object.namespace().unwrap_or_default()));
    }
    Some(format!("a record named {hostname}"))
}
