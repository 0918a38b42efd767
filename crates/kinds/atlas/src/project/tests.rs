use serde_json::{Value, json};

use super::*;
use crate::lifecycle::fixture::{Draft, first_action, told};
use crate::testing::from;

fn project(entries: Value) -> Draft {
    Draft::of(json!({"name": "shop", "projectIpAccessList": entries}))
}

fn holding(entries: Value) -> State {
    let group =
        from(json!({"id": "p", "name": "shop", "tags": [{"key": "b", "value": "2"}, {"key": "a", "value": "1"}]}));
    let mut state = State { group: Some(group), ..State::default() };
    state.access_list.added(from(entries));
    state
}

fn steps(draft: &Draft, state: &State) -> Vec<String> {
    let mut steps = told(&draft.plan::<Project>(state));
    steps.pop();
    steps
}

#[test]
fn a_new_project_leaves_out_the_restriction_that_atlas_has_no_name_for() {
    let body = |restriction: &str| {
        let spec = json!({"name": "shop", "regionUsageRestrictions": restriction, "withDefaultAlertsSettings": false});
        let Action::Create(group) = first_action(Draft::of(spec).plan::<Project>(&State::default())) else { panic!() };
        json!(group)
    };
    assert_eq!(body("NONE"), json!({"name": "shop", "withDefaultAlertsSettings": false}));
    assert_eq!(body("GOV_REGIONS_ONLY")["regionUsageRestrictions"], "GOV_REGIONS_ONLY");
}

#[test]
fn tags_are_a_set_that_is_left_alone_when_unset() {
    let plan = |tags: Value| Draft::of(json!({"name": "shop", "tags": tags})).plan::<Project>(&holding(json!([])));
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
    assert_eq!(first_action(edited.plan::<Project>(&holding(noted))), Action::AddEntries(from(bare)));
}

#[test]
fn an_expired_entry_is_listed_and_not_sent() {
    let entries = json!([{"cidrBlock": "10.0.0.0/8", "deleteAfterDate": "2029-12-31"}]);
    let (draft, state) = (project(entries.clone()), holding(json!([])));
    assert_eq!(told(&draft.plan::<Project>(&state)), ["Ready"]);
    let status = draft.viewed(|view| Project::status(view, &state, &Outcome::Ready));
    assert_eq!(json!(status.expired_ip_access_list), entries);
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
