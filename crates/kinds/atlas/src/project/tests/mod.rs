mod protection;
mod safety;

use hawser_engine::Verb;
use serde_json::{Value, json};

use super::*;
use crate::access_list::Action::{Add, Remove};
use crate::access_list::activation;
use crate::access_list::entry::Source;
use crate::lifecycle::fixture::{TestObject, first_action, keys, told};
use crate::passes::{Told, settle};
use crate::testing::from;

fn project(entries: Value) -> TestObject {
    TestObject::of(json!({"name": "shop", "projectIpAccessList": entries}))
}

fn holding(entries: Value) -> State {
    let group =
        from(json!({"id": "p", "name": "shop", "tags": [{"key": "b", "value": "2"}, {"key": "a", "value": "1"}]}));
    let access_list = AccessList { entries: entry::by_source(&from::<Vec<_>>(entries)), ..AccessList::default() };
    State { group: Some(group), access_list, ..State::default() }
}

/// An object that has found its project and applied these entries.
fn established(entries: Value) -> TestObject {
    project(entries).applied().with(json!({"status": {"id": "p"}}))
}

fn shared_with(spec: Value, has_precedence: bool, state: State) -> State {
    let object = TestObject::of(json!({"name": "shop"})).edited(spec).with(json!({"metadata": {"name": "other"}}));
    let object = object.object::<Project>();
    let sharer = Sharer { address: Address::of(&object), object, has_precedence };
    let sharers = vec![sharer.narrowed(|it| Project::listed(&it.spec).to_vec())];
    State { access_list: AccessList { sharers, ..state.access_list }, sharers: vec![sharer], ..state }
}

fn settled(test_object: &mut TestObject, state: &mut State) -> Told {
    settle::<Project>(test_object, state, |action, state| match action {
        Action::Tag(tags) => state.group.as_mut().unwrap().tags = tags,
        Action::AccessList(Add(entries)) => state.access_list.entries.extend(entry::by_source(&entries)),
        Action::AccessList(Remove(source)) => drop(state.access_list.entries.remove(&source)),
        Action::Create(_) | Action::Field(_) | Action::Delete => panic!("{action:?}"),
    })
}

fn dated(date: &str) -> Value {
    json!([{"cidrBlock": "10.0.0.0/8", "deleteAfterDate": date}])
}

fn permanent() -> Value {
    json!([{"cidrBlock": "10.0.0.0/8"}])
}

fn steps(test_object: &TestObject, state: &State) -> Vec<String> {
    let mut steps = told(&test_object.plan::<Project>(state));
    steps.pop();
    steps
}

#[test]
fn a_new_project_leaves_out_the_restriction_that_atlas_has_no_name_for() {
    let body = |restriction: &str| {
        let spec = json!({"name": "shop", "regionUsageRestrictions": restriction, "withDefaultAlertsSettings": false});
        let Action::Create(group) = first_action(TestObject::of(spec).plan::<Project>(&State::default())) else {
            panic!()
        };
        json!(group)
    };
    assert_eq!(body("NONE"), json!({"name": "shop", "withDefaultAlertsSettings": false}));
    assert_eq!(body("GOV_REGIONS_ONLY")["regionUsageRestrictions"], "GOV_REGIONS_ONLY");
}

#[test]
fn tags_are_a_set_that_is_left_alone_when_unset() {
    let plan = |tags: Value| TestObject::of(json!({"name": "shop", "tags": tags})).plan::<Project>(&holding(json!([])));
    assert_eq!(told(&plan(Value::Null)), ["Ready"]);
    assert_eq!(told(&plan(json!([{"key": "a", "value": "1"}, {"key": "b", "value": "2"}]))), ["Ready"]);
    assert_eq!(first_action(plan(json!([]))), Action::Tag(Vec::new()));
}

#[test]
fn an_entry_is_known_in_any_spelling() {
    let in_atlas = holding(json!([
        {"ipAddress": "10.0.0.1", "cidrBlock": "10.0.0.1/32"},
        {"cidrBlock": "10.1.0.0/16", "deleteAfterDate": "2030-01-02T00:00:00Z"},
        {"cidrBlock": "2001:db8::/32"},
        {"awsSecurityGroup": "sg-1"},
    ]));
    let spec = project(json!([
        {"ipAddress": "10.0.0.1", "comment": ""},
        {"cidrBlock": "10.1.2.3/16", "deleteAfterDate": "2030-01-02T01:00:00+01:00"},
        {"cidrBlock": "2001:0DB8:0::/32"},
        {"awsSecurityGroup": "sg-1"},
    ]));
    assert_eq!(steps(&spec, &in_atlas), [""; 0]);
}

#[test]
fn only_an_entry_that_was_applied_is_removed_and_after_the_additions() {
    let in_atlas = holding(json!([{"cidrBlock": "10.0.0.0/16"}, {"cidrBlock": "192.168.0.0/16"}]));
    let new = json!([{"cidrBlock": "10.0.0.0/8"}]);
    assert_eq!(steps(&project(new.clone()), &in_atlas), ["update access list"]);
    let edited = project(json!([{"cidrBlock": "10.0.0.0/16"}])).applied().edited(json!({"projectIpAccessList": new}));
    assert_eq!(steps(&edited, &in_atlas), ["update access list", "delete access list entry 10.0.0.0/16"]);
}

#[test]
fn a_comment_is_cleared_only_if_the_spec_had_it() {
    let (bare, noted) = (json!([{"cidrBlock": "10.0.0.0/8"}]), json!([{"cidrBlock": "10.0.0.0/8", "comment": "VPN"}]));
    assert_eq!(steps(&project(bare.clone()).applied(), &holding(noted.clone())), [""; 0]);
    let edited = project(noted.clone()).applied().edited(json!({"projectIpAccessList": bare}));
    assert_eq!(first_action(edited.plan::<Project>(&holding(noted))), Action::AccessList(Add(from(bare))));
}

#[test]
fn an_expired_entry_is_listed_and_not_sent() {
    let entries = json!([{"cidrBlock": "10.0.0.0/8", "deleteAfterDate": "2029-12-31"}]);
    let (test_object, state) = (project(entries.clone()), holding(json!([])));
    assert_eq!(told(&test_object.plan::<Project>(&state)), ["Ready"]);
    let status = test_object.viewed(|view| Project::status(view, &state, &Outcome::Ready));
    assert_eq!(json!(status.expired_ip_access_list), entries);
}

#[test]
fn a_list_that_is_left_out_stays_and_is_named_until_an_empty_one_removes_it() {
    let (mut test_object, mut state) =
        (established(permanent()).edited(json!({"projectIpAccessList": null})), holding(permanent()));
    for _ in 0..2 {
        assert!(settled(&mut test_object, &mut state).remarks.contains("still admits 10.0.0.0/8; set it to []"));
    }
    test_object = test_object.edited(json!({"projectIpAccessList": []}));
    let told = settled(&mut test_object, &mut state);
    assert!(told.has_marked_a_loss && told.remarks.is_empty() && state.access_list.entries.is_empty());
    assert!(!json!(test_object.object::<Project>().metadata).to_string().contains("10.0.0.0"));
}

#[test]
fn an_approval_applies_an_omitted_list_or_date_and_spares_the_entries_of_others() {
    let theirs = json!({"cidrBlock": "192.168.0.0/16"});
    for (omission, left) in [(Value::Null, json!([theirs])), (permanent(), json!([permanent()[0], theirs]))] {
        let mut state = holding(json!([dated("2030-01-02")[0], theirs]));
        let mut test_object = established(dated("2030-01-02")).edited(json!({"projectIpAccessList": omission}));
        assert!(!settled(&mut test_object, &mut state).has_marked_a_loss);
        for is_open in [true, false] {
            test_object = test_object.approving_left_alone(is_open);
            let told = settled(&mut test_object, &mut state);
            assert_eq!((told.has_marked_a_loss, &*told.remarks), (is_open, ""));
            assert_eq!(state.access_list.entries, holding(left.clone()).access_list.entries);
        }
    }
}

#[test]
fn a_held_expiry_is_still_due_at_the_next_pass() {
    let state = holding(permanent());
    let held = established(dated("2029-12-31")).held::<Project>(&state);
    assert_eq!(steps(&held, &state), ["delete access list entry 10.0.0.0/8"]);
}

#[test]
fn a_date_for_a_permanent_entry_is_not_sent_and_is_kept_by_hawser() {
    let mut state = holding(permanent());
    let mut test_object = established(permanent()).edited(json!({"projectIpAccessList": dated("2030-01-02")}));
    assert_eq!(steps(&test_object, &state), [""; 0]);
    assert!(settled(&mut test_object, &mut state).remarks.contains("hawser removes it then"));

    let mut expired = established(dated("2029-12-31"));
    assert_eq!(steps(&expired, &state), ["delete access list entry 10.0.0.0/8"]);
    let listed =
        |test_object: &TestObject, state| test_object.viewed(|view| Project::status(view, state, &Outcome::Ready));
    assert_eq!(listed(&expired, &state).expired_ip_access_list, []);
    let mut emptied = holding(permanent());
    settled(&mut expired, &mut emptied);
    assert!(
        emptied.access_list.entries.is_empty()
            && expired.viewed(|view: &Decoded<Project>| view.status()).expired_ip_access_list.len() == 1
    );
}

#[test]
fn an_expiry_does_not_remove_what_is_adopted_or_added_later() {
    let reported = json!({"status": {"expiredIpAccessList": dated("2029-12-31")}});
    for mut test_object in [project(dated("2029-12-31")), established(dated("2029-12-31")).with(reported)] {
        let mut state = holding(permanent());
        for _ in 0..2 {
            assert!(settled(&mut test_object, &mut state).remarks.contains("although its deleteAfterDate has passed"));
        }
        assert_eq!(state.access_list.entries.len(), 1);
    }
}

#[test]
fn an_entry_that_the_spec_wants_for_good_does_not_run_out() {
    let plan = project(permanent()).plan::<Project>(&holding(dated("2030-01-02T00:00:00Z")));
    assert_eq!(first_action(plan), Action::AccessList(Add(from(permanent()))));
}

#[test]
fn a_date_that_is_left_out_holds_until_never_makes_the_entry_permanent() {
    let dropped = |date: &str| established(dated(date)).edited(json!({"projectIpAccessList": permanent()}));
    let (mut test_object, mut state) = (dropped("2030-01-02"), holding(dated("2030-01-02")));
    for _ in 0..2 {
        assert!(settled(&mut test_object, &mut state).remarks.contains("set it to never"));
        assert_eq!(state.access_list.entries, holding(dated("2030-01-02")).access_list.entries);
    }
    let (mut expired, mut emptied) = (dropped("2029-12-31"), holding(json!([])));
    for _ in 0..2 {
        assert!(settled(&mut expired, &mut emptied).remarks.contains("set it to never"));
        assert!(emptied.access_list.entries.is_empty());
    }

    test_object = test_object.edited(json!({"projectIpAccessList": dated("never")}));
    assert_eq!(test_object.faults::<Project>(), [""; 0]);
    let told = settled(&mut test_object, &mut state);
    assert!(told.has_marked_a_loss && told.remarks.is_empty());
    assert_eq!(state.access_list.entries, holding(permanent()).access_list.entries);
}

#[test]
fn an_entry_that_another_object_lists_is_not_removed() {
    let state = shared_with(json!({"projectIpAccessList": permanent()}), false, holding(permanent()));
    assert_eq!(steps(&established(permanent()).edited(json!({"projectIpAccessList": []})), &state), [""; 0]);
    assert_eq!(steps(&established(dated("2029-12-31")), &state), [""; 0]);
}

#[test]
fn where_two_objects_disagree_the_junior_writes_nothing_to_that_part() {
    let noted = |comment: &str| json!({"projectIpAccessList": [{"cidrBlock": "10.0.0.0/8", "comment": comment}]});
    let tagged = |value: &str| json!({"tags": [{"key": "a", "value": value}]});
    let story = |own: &Value, theirs: &Value, they_have_precedence| {
        let state = holding(json!([{"cidrBlock": "10.0.0.0/8", "comment": "theirs", "deleteAfterDate": "2030-01-05"}]));
        told(&project(json!([])).edited(own.clone()).plan::<Project>(&shared_with(
            theirs.clone(),
            they_have_precedence,
            state,
        )))
    };
    let dates = ["2030-01-06", "2030-01-05"].map(|date| json!({"projectIpAccessList": dated(date)}));
    for [own, theirs] in [[noted("ours"), noted("theirs")], [tagged("ours"), tagged("theirs")], dates] {
        assert_eq!(story(&own, &theirs, true), ["Conflict"]);
        assert!(story(&own, &theirs, false)[0].starts_with("update"));
        assert_eq!(story(&own, &own, true).last().unwrap(), "Ready");
    }
    let more =
        json!({"projectIpAccessList": [{"cidrBlock": "10.0.0.0/8", "comment": "ours"}, {"ipAddress": "1.1.1.1"}]});
    assert_eq!(story(&more, &noted("theirs"), true), ["update access list", "Conflict"]);
}

#[test]
fn what_atlas_will_refuse_is_doubted() {
    let entries = json!([
        {"ipAddress": "10.0.0.1"},
        {"cidrBlock": "10.0.0.1/32", "comment": "x".repeat(81)},
        {"awsSecurityGroup": "sg-1", "deleteAfterDate": "2030-01-02"},
    ]);
    let doubts = State::doubts(&project(entries).object::<Project>().spec);
    let paths: Vec<_> = doubts.iter().map(|it| it.path.trim_start_matches("spec.projectIpAccessList")).collect();
    assert_eq!(paths, ["[1]", "[1].comment", "[2].deleteAfterDate"]);
}

#[test]
fn a_faulty_entry_is_named_by_its_place() {
    let entries = json!([
        {"cidrBlock": "10.0.0.0/33"},
        {},
        {"ipAddress": "10.0.0.1", "awsSecurityGroup": "sg-1"},
        {"ipAddress": "10.0.0.1", "deleteAfterDate": "soon"},
    ]);
    assert_eq!(
        project(entries).faults::<Project>(),
        [
            r#"spec.projectIpAccessList[0]: "10.0.0.0/33" is no address or network"#,
            "spec.projectIpAccessList[1]: set exactly one of ipAddress, cidrBlock and awsSecurityGroup",
            "spec.projectIpAccessList[2]: set exactly one of ipAddress, cidrBlock and awsSecurityGroup",
            r#"spec.projectIpAccessList[3].deleteAfterDate: "soon" is not a date like 2030-01-31T12:00:00Z"#,
        ]
    );
}

#[test]
fn one_deletion_undoes_a_new_project_with_its_entries() {
    let test_object = project(permanent());
    let deletion = test_object.viewed(|view| holding(permanent()).plan_deletion(view));
    assert_eq!(told(&deletion), ["delete Atlas project shop", "Ready"]);
    assert_eq!(keys(&test_object.plan::<Project>(&State::default()), Verb::Create), keys(&deletion, Verb::Delete));
    assert_eq!(keys(&test_object.plan::<Project>(&holding(json!([]))), Verb::Create), [""; 0]);
}

#[test]
fn atlas_is_asked_about_new_entries_and_only_a_few_that_were_active() {
    let entries = |count: u8| (1..=count).map(|it| json!({"ipAddress": format!("10.0.0.{it}")})).collect::<Value>();
    let asked = |test_object: TestObject, status: &str, message: &str| {
        let condition = json!({"type": ACCESS_LIST_CONDITION, "status": status, "message": message});
        let test_object = test_object.with(json!({"status": {"conditions": [condition]}}));
        let sources = test_object.viewed(|view: &Decoded<Project>| {
            activation::to_ask_about(view, &holding(entries(21)).access_list.entries)
        });
        (sources[0].to_string(), sources.len())
    };
    assert_eq!(asked(project(entries(20)), "True", "").1, 20);
    assert_eq!(asked(established(entries(20)), "True", "").1, 3);
    let extended = established(entries(20)).edited(json!({"projectIpAccessList": entries(21)}));
    assert_eq!(asked(extended, "True", ""), ("10.0.0.21/32".to_owned(), 4));
    let repaired = asked(established(entries(20)), "False", "Atlas is applying the access list entry 10.0.0.9/32");
    assert_eq!(repaired, ("10.0.0.9/32".to_owned(), 20));
}

#[test]
fn a_spec_with_too_many_list_items_is_refused_before_they_are_looked_at() {
    let faults = |count| project(json!(vec![json!({"ipAddress": "10.0.0.1"}); count])).faults::<Project>();
    assert_eq!(faults(5000), [""; 0]);
    assert_eq!(faults(5001), ["spec: has more than hawser's limit of 5000 list items"]);
}

#[test]
fn fuzz_a_source_has_one_spelling_that_reads_back() {
    let addresses =
        "([0-9]{1,2}\\.){3}[0-9]{1,3}(/[0-9]{1,2})?|[0-9a-fA-F]{0,4}::[0-9a-f]{0,4}(/[0-9]{1,3})?|(?s).{0,9}";
    crate::testing::fuzz(addresses, |text| match Source::of(&from(json!({"cidrBlock": text}))) {
        Ok(source) => assert_eq!(Source::of(&source.entry(None, None)), Ok(source)),
        Err(problem) => assert!(text.is_empty() || problem.contains("is no address or network"), "{problem}"),
    });
}
