//! The security group and its rules.

use std::collections::BTreeSet;

use hawser_engine::{Change, Shown, Verb};
use ipnet::Ipv4Net;

use super::draft::{Chain, Draft, Part, step};
use super::{GroupAction, omitted, retagging};
use crate::endpoint::memo::Creation;
use crate::endpoint::naming::bears_operator_tag;
use crate::model::{Direction, Peer, Rule, Traffic, Vpc, missing_tags};
use crate::problem::{Problem, Reason};

pub fn plan(draft: &mut Draft, vpc: &Vpc) {
    let (world, mut chain) = (draft.world, Chain::of(Part::Group));
    match world.group.get() {
        Some(group) => {
            draft.confirm(Part::Group, "Validated", format!("{} has the rules of the spec", group.id));
            let tags = missing_tags(world.naming.group_marks(), &group.tags);
            if !tags.is_empty() {
                let step = step(Verb::Update, resource(draft), "it lacked tags").changing([Change::set("tags", &tags)]);
                let action = GroupAction::Tag { id: group.id.clone(), tags };
                draft.add(&mut Chain::of(Part::Group), step.repairing(true), Some(action));
            }
            if let Some((step, tags)) = retagging(draft, resource(draft), &group.tags) {
                draft.add(&mut Chain::of(Part::Group), step, Some(GroupAction::Tag { id: group.id.clone(), tags }));
            }
        }
        None => create(draft, &mut chain, vpc),
    }
    if let Err(problem) = &world.node_groups {
        draft.flag(Part::Group, problem.clone());
    }
    let wanted = wanted_rules(draft, vpc);
    authorize(draft, &mut chain, &wanted);
    // Without the nodes' groups, their rules would look unwanted.
    if world.node_groups.is_ok() {
        revoke(draft, chain, &wanted, vpc);
    }
}

pub fn resource(draft: &Draft) -> String {
    format!("security group {}", draft.world.naming.group_name())
}

fn create(draft: &mut Draft, chain: &mut Chain, vpc: &Vpc) {
    let (world, known_id, earlier) =
        (draft.world, draft.status.security_group_id.clone(), draft.memo.new_group.clone());
    if earlier.as_ref().is_some_and(|creation| creation.hides(&known_id, draft.now)) {
        return draft.flag(Part::Group, Problem::waiting(Reason::Pending, format!("EC2 does not show {known_id} yet")));
    }
    draft.memo.new_group = Some(Creation::covering(earlier.as_ref(), &known_id, draft.now, world.read_lag));
    let (name, tags) = (world.naming.valid_group_name(), world.naming.new_tags(world.naming.group_name()));
    let reason = if known_id.is_empty() { "the endpoint needs one".to_owned() } else { format!("{known_id} is gone") };
    let step = step(Verb::Create, resource(draft), reason).repairing(!known_id.is_empty());
    let step = step.changing([Change::set("vpcId", &vpc.id), Change::set("tags", &tags)]);
    draft.add(chain, step, Some(GroupAction::Create { vpc: vpc.id.clone(), name, tags }));
}

fn wanted_rules(draft: &Draft, vpc: &Vpc) -> BTreeSet<Rule> {
    let nodes = draft.world.node_groups.iter().flat_map(|groups| groups.of_openshift.union(&groups.others));
    let default_peers: Vec<_> = match draft.spec.uses_vpc_cidr() {
        true => vpc.cidr.into_iter().map(Peer::Cidr).collect(),
        false => nodes.cloned().map(Peer::Group).collect(),
    };
    let mut rules = BTreeSet::new();
    for direction in Direction::BOTH {
        for item in draft.spec.rules(direction).unwrap_or_default() {
            let traffic = Traffic::new(&item.protocol, item.from_port, item.to_port);
            let own_peer = item.cidr_ip.parse::<Ipv4Net>().map(|cidr| vec![Peer::Cidr(cidr.trunc())]);
            let peers = own_peer.unwrap_or_else(|_| default_peers.clone());
            rules.extend(peers.into_iter().map(|peer| Rule { direction, traffic: traffic.clone(), peer }));
        }
    }
    rules
}

fn authorize(draft: &mut Draft, chain: &mut Chain, wanted: &BTreeSet<Rule>) {
    let world = draft.world;
    let unknown_to_go = |rule: &&Rule| matches!((&rule.peer, &world.node_groups), (Peer::Group(id), Ok(nodes)) if !nodes.of_openshift.contains(id));
    let present: BTreeSet<&Rule> = world.rules.iter().map(|stored| &stored.rule).collect();
    let missing = wanted.iter().filter(|rule| !present.contains(*rule));
    let (deferred, missing): (Vec<_>, Vec<_>) = missing.partition(|rule| world.inherited && unknown_to_go(rule));
    draft.deferred.extend(deferred.iter().map(|rule| format!("the rule for {rule} is not added")));
    for direction in Direction::BOTH {
        let rules: BTreeSet<_> = missing.iter().filter(|rule| rule.direction == direction).copied().cloned().collect();
        if rules.is_empty() {
            continue;
        }
        let listed: Vec<_> = rules.iter().map(Rule::to_string).collect();
        let step = step(Verb::Update, resource(draft), format!("allow {}", listed.join(", ")))
            .changing(listed.iter().map(|rule| Change::set(format!("{direction}Rules"), rule)))
            .repairing(draft.was_ready());
        let tags = world.naming.new_rule_tags();
        let action =
            world.group.get().map(|group| GroupAction::Authorize { id: group.id.clone(), direction, rules, tags });
        draft.add(chain, step, action);
    }
}

/// Only rules that bear the operator's tag are ever revoked.
fn revoke(draft: &mut Draft, after_additions: Chain, wanted: &BTreeSet<Rule>, vpc: &Vpc) {
    let world = draft.world;
    for stored in world.rules.iter().filter(|stored| bears_operator_tag(&stored.tags) && !wanted.contains(&stored.rule))
    {
        let rule = &stored.rule;
        if omitted::keeps_rule(draft, rule, vpc) {
            continue;
        }
        if world.inherited {
            draft.deferred.push(format!("the rule for {rule} is not revoked"));
            continue;
        }
        let removal = Change::new(format!("{}Rules", rule.direction), Shown::of(rule.to_string()), Shown::Absent);
        let step = step(Verb::Update, resource(draft), format!("no longer allow {rule}")).changing([removal]);
        let mut chain = after_additions;
        draft.add(
            &mut chain,
            step.losing(format!("{rule} is cut off, unless another rule allows it")),
            Some(GroupAction::Revoke(stored.clone())),
        );
    }
}
