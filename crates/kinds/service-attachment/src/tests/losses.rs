//! What omissions, drift, adoptions and edits do to an attachment, judged by the attachment before and after.

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::Outcome;
use proptest::collection::{btree_map, btree_set};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::attachment::wire::{AUTOMATIC, MANUAL};

/// Who can reach what through an attachment.
#[derive(Clone, Debug, PartialEq)]
struct Access {
    target: String,
    is_proxied: bool,
    is_open: bool,
    subnets: BTreeSet<String>,
    accepted: BTreeMap<String, u32>,
    rejected: BTreeSet<String>,
}

/// The optional fields that a spec leaves out.
#[derive(Clone, Copy, Debug, Default)]
struct Omitted {
    proxy_protocol: bool,
    accept_list: bool,
    limits: bool,
    reject_list: bool,
}

impl Access {
    fn of(case: &Case) -> Self {
        let live: Settings = serde_json::from_value(case.live.clone().unwrap()).unwrap();
        let name = |link: String| link.rsplit('/').next().unwrap().to_owned();
        let accepted = live.consumer_accept_lists.unwrap_or_default().into_iter();
        Self {
            target: name(live.target_service.unwrap()),
            is_proxied: live.enable_proxy_protocol.unwrap_or_default(),
            is_open: live.connection_preference.as_deref() == Some(AUTOMATIC),
            subnets: live.nat_subnets.unwrap().into_iter().map(name).collect(),
            accepted: accepted.map(|it| (it.consumer().to_owned(), it.connection_limit.unwrap_or(0))).collect(),
            rejected: live.consumer_reject_lists.unwrap_or_default().into_iter().collect(),
        }
    }

    fn preference(&self) -> &'static str {
        if self.is_open { AUTOMATIC } else { MANUAL }
    }

    fn as_live(&self) -> Value {
        let subnets: Value = self.subnets.iter().map(|name| format!("{REGION}/subnetworks/{name}")).collect();
        let entries: Value = self.accepted.iter().map(|(project, limit)| accepted(project, *limit)).collect();
        json!({
            "targetService": format!("{REGION}/forwardingRules/{}", self.target), "natSubnets": subnets,
            "enableProxyProtocol": self.is_proxied, "connectionPreference": self.preference(),
            "consumerAcceptLists": entries, "consumerRejectLists": self.rejected,
        })
    }

    fn as_spec(&self, omitted: Omitted) -> Value {
        let external = |names: &BTreeSet<String>| names.iter().map(|name| json!({"external": name})).collect::<Value>();
        let unless = |is_omitted: bool, value: Value| if is_omitted { Value::Null } else { value };
        let entry = |(project, limit): (&String, &u32)| accepting(project, unless(omitted.limits, json!(limit)));
        let entries: Value = self.accepted.iter().map(entry).collect();
        json!({
            "targetServiceRef": {"external": self.target}, "natSubnets": external(&self.subnets),
            "connectionPreference": self.preference(),
            "enableProxyProtocol": unless(omitted.proxy_protocol, json!(self.is_proxied)),
            "consumerAcceptLists": unless(omitted.accept_list, entries),
            "consumerRejectLists": unless(omitted.reject_list, external(&self.rejected)),
        })
    }

    /// Whether `after` lacks a route, a capacity or a protection that this has.
    fn is_weakened_in(&self, after: &Self) -> bool {
        let has_lower_limit =
            |(project, limit): (&String, &u32)| after.accepted.get(project).is_some_and(|it| it < limit);
        self.target != after.target
            || self.is_proxied != after.is_proxied
            || (after.is_open && !self.is_open)
            || !self.subnets.is_subset(&after.subnets)
            || !self.rejected.is_subset(&after.rejected)
            || self.accepted.iter().any(has_lower_limit)
    }

    /// Whether `after` turns away a consumer that this does not.
    fn shuts_out_in(&self, after: &Self) -> bool {
        (self.is_open && !after.is_open)
            || self.accepted.keys().any(|project| !after.accepted.contains_key(project))
            || !after.rejected.is_subset(&self.rejected)
    }

    fn loses_in(&self, after: &Self) -> bool {
        self.is_weakened_in(after) || self.shuts_out_in(after)
    }
}

fn access() -> impl Strategy<Value = Access> {
    let lists = (btree_map("[a-c]", 1..4_u32, 0..3), btree_set("[c-e]", 0..3));
    let flags = (proptest::bool::weighted(0.2), proptest::bool::weighted(0.2));
    ("x|x|x|y", flags, btree_set("[l-n]", 1..3), lists).prop_map(|(target, (is_proxied, is_open), subnets, lists)| {
        let (accepted, rejected) = if is_open { (BTreeMap::new(), BTreeSet::new()) } else { lists };
        Access { target, is_proxied, is_open, subnets, accepted, rejected }
    })
}

fn omissions() -> impl Strategy<Value = Omitted> {
    any::<(bool, bool, bool, bool)>().prop_map(|(proxy_protocol, accept_list, limits, reject_list)| Omitted {
        proxy_protocol,
        accept_list,
        limits,
        reject_list,
    })
}

/// An object that hawser has not seen yet: a new one, or one that another operator has called up to date.
fn first_sight(spec: Value, live: Value, is_new: bool) -> Case {
    let status = if is_new { Value::Null } else { json!({"observedGeneration": 1}) };
    Case::new().spec(spec).live(live).object(json!({"status": status}))
}

fn in_sync(access: &Access, is_new: bool) -> Case {
    first_sight(access.as_spec(Omitted::default()), access.as_live(), is_new).settled()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_adoption_or_a_takeover_loses_nothing_then_or_later(
        spec in access(), omitted in omissions(), live in access(), is_new in any::<bool>(),
    ) {
        let case = first_sight(spec.as_spec(omitted), live.as_live(), is_new).settled();
        prop_assert!(!live.loses_in(&Access::of(&case)));
        let case = case.changed_outside(json!({})).settled().edited(json!({"description": "unrelated"})).settled();
        prop_assert!(!live.loses_in(&Access::of(&case)));
    }

    #[test]
    fn drift_and_omissions_lose_only_the_access_that_the_spec_does_not_give(
        spec in access(), omitted in omissions(), drifted in access(), is_new in any::<bool>(),
    ) {
        let case = in_sync(&spec, is_new).changed_outside(drifted.as_live()).edited(spec.as_spec(omitted)).settled();
        let case = case.edited(json!({"description": "unrelated"})).settled();
        let after = Access::of(&case);
        prop_assert_eq!(case.plan(), Outcome::Ready.into());
        prop_assert!(!drifted.is_weakened_in(&after));
        if spec.is_open {
            prop_assert!(!drifted.shuts_out_in(&after));
        } else {
            let accepted = if omitted.accept_list { &drifted.accepted } else { &spec.accepted };
            let mut rejected = drifted.rejected.clone();
            if !omitted.reject_list {
                rejected.extend(spec.rejected.clone());
            }
            prop_assert!(!after.is_open);
            prop_assert!(after.accepted.keys().eq(accepted.keys()));
            prop_assert_eq!(&after.rejected, &rejected);
        }
    }

    #[test]
    fn an_edit_is_applied_and_is_marked_exactly_when_it_loses_something(
        old in access(), new in access(), is_new in any::<bool>(),
    ) {
        let case = in_sync(&old, is_new).edited(new.as_spec(Omitted::default()));
        let is_marked = case.plan().steps.iter().any(|step| step.intent.is_destructive());
        prop_assert_eq!(is_marked, old.loses_in(&new));
        prop_assert_eq!(Access::of(&case.settled()), new);
    }
}

fn loss(case: &Case) -> Option<String> {
    case.plan().steps.into_iter().find_map(|step| step.intent.loss)
}

#[test]
fn a_target_that_was_blocked_before_is_named_and_sent_only_after_an_edit() {
    let message = "Update call failed: cannot make changes to immutable field(s): [targetServiceRef]";
    let blocked = json!({"type": "Ready", "status": "False", "reason": "UpdateFailed", "message": message});
    let moved = json!({"targetServiceRef": {"external": "new"}});
    let case = Case::new().spec(moved.clone());
    let case = case.object(json!({"status": {"observedGeneration": 1, "conditions": [blocked]}}));
    assert_eq!(case.write(), None);

    let case = case.settled().edited(json!({"description": "unrelated"}));
    assert_eq!(case.patch(), json!({"description": "unrelated"}));
    let case = case.settled();
    let report = case.report();
    assert!(report.conditions[0].is_true() && report.conditions[0].message.contains("set spec.targetServiceRef to"));
    assert!(report.notices.iter().any(|notice| notice.reason == "DifferenceLeftAlone"));

    let case = case.edited(json!({"targetServiceRef": {"external": "ilb"}})).settled().edited(moved);
    assert_eq!(case.patch(), json!({"targetService": format!("{REGION}/forwardingRules/new")}));
    assert_eq!(loss(&case).unwrap(), "consumers are cut off from the load balancer that they use now");
}

#[test]
fn an_edit_outlasts_a_failed_patch_and_a_new_fingerprint() {
    let case = Case::new().object(json!({"status": null})).settled().changed_outside(json!({}));
    let case = case.edited(json!({"enableProxyProtocol": true}));
    let (case, _) = case.answered(Err(CallError::Unanswered("lost".into())));
    let case = case.object(json!({"status": {"observedGeneration": 2}}));
    assert_eq!(case.patch(), json!({"enableProxyProtocol": true}));
}

#[test]
fn each_loss_of_a_patch_is_told() {
    let live = json!({"consumerAcceptLists": [accepted("ant", 1), accepted("bee", 5)], "consumerRejectLists": ["cat"]});
    let edit = json!({"consumerAcceptLists": [accepting("bee", 4)], "consumerRejectLists": [{"external": "dog"}]});
    assert_eq!(
        loss(&Case::new().live(live).spec(edit)).unwrap(),
        "ant is no longer accepted; bee can connect fewer endpoints; dog is rejected; cat is no longer rejected"
    );
}

#[test]
fn projects_are_not_put_beside_networks_that_the_spec_leaves_out() {
    let case = Case::new().live(json!({"consumerRejectLists": ["projects/bee/global/networks/n"]}));
    let case = case.spec(json!({"consumerAcceptLists": [accepting("ant", 1)]}));
    assert_eq!(case.write(), None);
    assert!(case.report().conditions[0].message.contains("only one type of consumer"));
    assert!(case.spec(json!({"consumerRejectLists": []})).write().is_some());
}

#[test]
fn an_id_is_not_listed_beside_a_kept_number_that_may_be_the_same_project() {
    let spec = json!({"consumerAcceptLists": [accepting("ant", 1)]});
    let numbers: Value = (101..120).map(|number| accepted(&number.to_string(), 1)).collect();
    let case = first_sight(spec, json!({"consumerAcceptLists": numbers}), true);
    assert_eq!(case.write(), None);
    assert!(case.report().conditions[0].message.contains("may be the same project as 101"));
}

/// The planner runs on the operator's only thread, and this takes minutes if it compares each entry with each other.
#[test]
fn an_adoption_keeps_thousands_of_consumers_that_the_spec_does_not_list() {
    let live: Value = (0..3000).map(|index| accepted(&format!("old-{index}"), 1)).collect();
    let spec: Value = (0..2000).map(|index| accepting(&format!("new-{index}"), 1)).collect();
    let case = first_sight(json!({"consumerAcceptLists": spec}), json!({"consumerAcceptLists": live}), true);
    assert_eq!(loss(&case), None);
    assert_eq!(case.write().unwrap().settings.consumer_accept_lists.unwrap().len(), 5000);
}
