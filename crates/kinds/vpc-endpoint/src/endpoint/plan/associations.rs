//! The other VPCs in which the zone resolves. Each has a chain of its own, so one that fails holds up no other.

use std::collections::BTreeSet;

use hawser_engine::{Change, Notice, Shown, Step, Verb};

use super::draft::{Chain, Draft, Part, step};
use super::{Action, DnsAction};
use crate::api::VpcEndpointSpec;
use crate::aws::Association::{Associate, Authorize, Deauthorize, Disassociate};
use crate::endpoint::memo::Association;
use crate::endpoint::world::Dns;
use crate::model::ZoneVpc;
use crate::problem::Reason;

fn listed(spec: &VpcEndpointSpec) -> BTreeSet<ZoneVpc> {
    let items = spec.private_zone().associated_vpcs.iter();
    items.map(|item| ZoneVpc { id: item.vpc_id.clone(), region: item.region.clone() }).collect()
}

pub fn wanted_associations(spec: &VpcEndpointSpec, dns: &Dns) -> BTreeSet<Association> {
    let zone = dns.sites.first().and_then(|site| site.zone.as_ref());
    listed(spec).into_iter().filter_map(|vpc| Some(Association { zone: zone?.id.clone(), vpc })).collect()
}

fn action(call: crate::aws::Association, association: &Association) -> Action {
    DnsAction::ChangeAssociation { call, association: association.clone() }.into()
}

pub fn add(draft: &mut Draft, dns: &Dns) {
    let Some(site) = dns.sites.first() else { return };
    let is_there =
        |vpc: &ZoneVpc| vpc.id == draft.world.home.vpc || site.zone.iter().any(|zone| zone.vpcs.contains(vpc));
    let missing: Vec<_> = listed(draft.spec).into_iter().filter(|vpc| !is_there(vpc)).collect();
    for vpc in missing {
        let mut chain = Chain::of(Part::Record);
        let association = site.zone.as_ref().map(|zone| Association { zone: zone.id.clone(), vpc: vpc.clone() });
        if let Some(problem) = dns.unreachable.get(&vpc) {
            draft.flag(Part::Record, problem.clone());
            continue;
        }
        draft.memo.associations.extend(association.clone());
        draft.memo.authorizations.extend(association.clone());
        let resource = format!("hosted zone {}", site.zone_name);
        if association.as_ref().is_none_or(|association| !dns.authorized.contains(association)) {
            let step = Step::new(Verb::Update, &resource, format!("let the owner of {} associate it", vpc.id));
            draft.add(&mut chain, step, association.as_ref().map(|it| action(Authorize, it)));
        }
        let step = step(Verb::Update, resource, format!("associate {}", vpc.id)).changing([Change::set("vpcs", &vpc)]);
        draft.add(&mut chain, step, association.as_ref().map(|it| action(Associate, it)));
    }
}

/// Removes the authorisations that have served their purpose, and the associations that hawser added and the spec
/// no longer wants.
pub fn retire(draft: &mut Draft, dns: &Dns, may_remove: bool, leaving: bool) {
    let wanted = wanted_associations(draft.spec, dns);
    let zone = dns.sites.first().and_then(|site| site.zone.as_ref());
    let is_under_way = |it: &Association| wanted.contains(it) && zone.is_some_and(|zone| !zone.vpcs.contains(&it.vpc));
    for spent in draft.memo.authorizations.clone().iter().filter(|it| !is_under_way(it)) {
        let action = action(Deauthorize, spent);
        if dns.deauthorized.contains(spent) || is_waived(draft, &action) {
            draft.memo.authorizations.remove(spent);
        } else {
            let reason = format!("the authorisation for {} is no longer needed", spent.vpc.id);
            let step = Step::new(Verb::Update, format!("hosted zone {}", spent.zone), reason);
            draft.add(&mut Chain::of(Part::Record), step, Some(action));
        }
    }
    for old in draft.memo.associations.clone().difference(&wanted) {
        let action = action(Disassociate, old);
        if dns.released.contains(old) || old.vpc.id == draft.world.home.vpc || leaving && is_waived(draft, &action) {
            draft.memo.associations.remove(old);
        } else {
            let step = step(Verb::Update, format!("hosted zone {}", old.zone), format!("disassociate {}", old.vpc.id))
                .changing([Change::new("vpcs", Shown::of(&old.vpc), Shown::Absent)]);
            draft.add(&mut Chain::of(Part::Record).open_if(may_remove), step.destructive(true), Some(action));
        }
    }
}

/// Policies written for the Go operator do not grant these calls. That is worth a warning and holds up nothing.
fn is_waived(draft: &mut Draft, action: &Action) -> bool {
    let denial = draft.setback(action).filter(|setback| setback.reason == Reason::AccessDenied);
    draft.notices.extend(denial.map(|denial| Notice::warning("AccessDenied", &denial.message)));
    denial.is_some()
}
