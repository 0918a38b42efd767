//! What stays when its field is left out of the spec. Taking it away would cut traffic, so that needs an empty
//! value, such as `[]` or `""`. Each is named with the edit that removes it.

use super::named_records;
use super::planner::Planner;
use crate::endpoint::memo::Association;
use crate::endpoint::observation::Dns;
use crate::model::{OtherEnd, RecordKey, Rule, Traffic, Vpc, ZoneId};

/// Both fields are spelt out, because the Go operator's CRD refuses an empty hostname alone.
const NO_RECORD: &str =
    r#"set spec.customDns.route53PrivateHostedZone.record to {hostname: "", externalNameService: {name: ""}}"#;
const NO_ADDITIONAL_ZONE: &str = r#"set spec.addtlHostedZoneName to """#;

/// Whether a rule that the spec no longer asks for stays.
pub fn keeps_rule(planner: &mut Planner, rule: &Rule, vpc: &Vpc) -> bool {
    let direction = rule.direction;
    let Some(items) = planner.spec.rules(direction) else {
        let field = format!("spec.securityGroup.{direction}Rules");
        planner
            .leave_alone(format!("the rule for {rule} stays, because {field} is omitted; set it to [] to revoke it"));
        return true;
    };
    let mut with_default_end = items.iter().filter(|item| item.cidr_ip.is_empty());
    let is_kept = planner.spec.security_group.use_vpc_cidr.is_none()
        && vpc.cidr.is_some_and(|cidr| rule.other_end == OtherEnd::Cidr(cidr))
        && with_default_end.any(|item| Traffic::new(&item.protocol, item.from_port, item.to_port) == rule.traffic);
    if is_kept {
        let field = "spec.securityGroup.useVpcCidr";
        planner.leave_alone(format!(
            "the rule for {rule} stays, because {field} is omitted; set it to false to revoke it"
        ));
    }
    is_kept
}

/// Takes the old records and zones that stay out of `dns`, and so leaves those that an edit has retired.
pub fn keep_records_and_zones(planner: &mut Planner, dns: &mut Dns) {
    let spec = planner.spec;
    let omits_additional = spec.addtl_hosted_zone_name.is_none() && !spec.declines_record();
    let [_, additional_record] = named_records(&planner.status);
    let additional_zone = ZoneId::unless_empty(&planner.status.addtl_hosted_zone_id);
    let remedy = if spec.omits_record() { NO_RECORD } else { NO_ADDITIONAL_ZONE };
    let is_omitted =
        |key: &RecordKey| spec.omits_record() || omits_additional && additional_record.as_ref() == Some(key);

    for (key, set) in dns.old_records.iter().filter(|(key, _)| is_omitted(key)) {
        if planner.points_here(key, set) {
            planner.leave_alone(format!(
                "the record {} stays, although the spec omits it; to delete it, {remedy}",
                key.name
            ));
            planner.kept_records.insert(key.clone());
        }
    }
    dns.old_records.retain(|key, _| !planner.kept_records.contains(key));

    let seen = planner.seen;
    for zone in dns.old_zones.iter().map(|old| &old.zone).filter(|zone| seen.naming.owns(zone)) {
        let is_additional = omits_additional && additional_zone.as_ref() == Some(&zone.id);
        if planner.kept_records.iter().any(|key| key.zone == zone.id) {
            planner.kept_zones.insert(zone.id.clone());
        } else if is_additional || spec.omits_record() && spec.zone().is_none() {
            planner.leave_alone(format!(
                "the zone {} stays, although the spec omits it; to delete it, {remedy}",
                zone.name
            ));
            planner.kept_zones.insert(zone.id.clone());
        }
    }
    dns.old_zones.retain(|old| !planner.kept_zones.contains(&old.zone.id));
}

/// Whether a VPC that the spec no longer lists stays in its zone. It goes when an edit retires the zone itself.
pub fn keeps_association(planner: &mut Planner, dns: &Dns, association: &Association) -> bool {
    let is_in_use =
        dns.wanted_zones.iter().filter_map(|wanted| wanted.zone.as_ref()).any(|zone| zone.id == association.zone);
    let is_kept = planner.spec.private_zone().associated_vpcs.is_none() && (is_in_use || planner.spec.omits_record());
    if is_kept {
        planner.leave_alone(format!(
            "{} stays in the zone {}, because spec.customDns.route53PrivateHostedZone.associatedVpcs is omitted; set \
             it to [] to take the VPC out",
            association.vpc.id, association.zone
        ));
    }
    is_kept
}

/// Whether a Service that the spec no longer names stays.
pub fn keeps_service(planner: &mut Planner, name: &str) -> bool {
    let is_kept = planner.spec.omits_service();
    if is_kept {
        let own_field = r#"set spec.customDns.route53PrivateHostedZone.record.externalNameService.name to """#;
        let remedy = if planner.spec.omits_record() { NO_RECORD } else { own_field };
        planner.leave_alone(format!("the Service {name} stays, although the spec omits it; to delete it, {remedy}"));
    }
    is_kept
}
