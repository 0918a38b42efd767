use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::endpoint::plan::GroupAction;
use crate::problem::{Problem, Reason};

fn on_port(port: u16) -> Value {
    json!({"securityGroup": {"ingressRules": [{"protocol": "tcp", "fromPort": port, "toPort": port}]}})
}

#[test]
fn the_old_rule_stays_if_the_new_one_is_refused() {
    let mut case = Case::settled();
    case.edit(on_port(2));
    assert_eq!(case.steps(), ["allow tcp 2 from 10.0.0.0/16", "no longer allow tcp 1 from 10.0.0.0/16"]);
    case.seen.refusals.push((case.first_action().unwrap(), Problem::retry(Reason::AwsError, "")));
    assert_eq!((case.first_action(), case.outcome()), (None, "Retry AWSError".to_owned()));
}

#[test]
fn after_a_takeover_only_the_rules_that_the_go_operator_would_add_are_added() {
    let mut case = Case::settled();
    case.edit(json!({"securityGroup": {"useVpcCidr": false}}));
    case.seen.node_groups = Ok(NodeGroups { of_openshift: ids(["sg-worker"]), others: ids(["sg-eks"]) });
    case.seen.inherited = true;
    assert_eq!(case.steps(), ["allow tcp 1 from sg-worker"]);
}

fn rule_spec() -> impl Strategy<Value = Value> {
    let protocols = prop::sample::select(vec!["tcp", "TCP", "6", "udp", "17", "icmp", "1", "all", "-1", "50"]);
    let cidrs = prop::sample::select(vec!["", "10.0.0.0/16", "10.0.3.4/16", "10.1.0.0/24"]);
    (protocols, 0..3, cidrs).prop_map(
        |(protocol, port, cidr)| json!({"protocol": protocol, "fromPort": port, "toPort": port, "cidrIp": cidr}),
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..Default::default() })]

    #[test]
    fn any_chain_of_edits_settles_with_no_duplicate_and_spares_untagged_rules(
        edits in prop::collection::vec([prop::collection::vec(rule_spec(), 0..4), prop::collection::vec(rule_spec(), 0..3)], 1..5),
    ) {
        let mut case = Case::settled();
        case.seen.rules[0].tags.clear();
        let untagged = case.seen.rules[0].clone();
        for [ingress, egress] in edits.into_iter().chain([[Vec::new(), Vec::new()]]) {
            case.edit(json!({"securityGroup": {"ingressRules": ingress, "egressRules": egress}}));
            for _ in 0..case.steps().len() {
                match case.first_action() {
                    Some(Action::Group(GroupAction::Authorize { id, rules, tags, .. })) => {
                        prop_assert!(case.seen.rules.iter().all(|stored| !rules.contains(&stored.rule)));
                        let stored = |rule| StoredRule { id: String::new(), group: id.clone(), rule, tags: tags.clone() };
                        case.seen.rules.extend(rules.into_iter().map(stored));
                    }
                    Some(Action::Group(GroupAction::Revoke(old))) => case.seen.rules.retain(|stored| *stored != old),
                    other => prop_assert!(false, "{other:?}"),
                }
            }
            prop_assert_eq!(case.outcome(), "Ready");
        }
        prop_assert_eq!(case.seen.rules, [untagged]);
    }
}
