use hawser_engine::{Cause, Phase, Shown};
use serde_json::{Value, json};

use super::claims::Projects;
use super::fixture::{TestObject, told};
use super::markers::LAST_APPLIED;
use super::*;
use crate::project::Project;
use crate::user::User;

type Users = Lifecycle<User>;

fn user(refs: Value) -> TestObject {
    TestObject::of(json!({"username": "app", "roles": []})).edited(refs)
}

fn external_user() -> TestObject {
    user(json!({"externalProjectRef": {"id": "0".repeat(24)}, "connectionSecret": {"name": "key"}}))
}

#[test]
fn an_object_names_one_project_and_a_bare_id_needs_its_own_credentials() {
    let faults = |test_object: TestObject| test_object.faults::<User>().join("; ");
    assert_eq!(faults(external_user()), "");
    assert_eq!(faults(external_user().edited(json!({"projectRef": {"name": "", "namespace": ""}}))), "");
    assert!(faults(external_user().edited(json!({"projectRef": {"name": "shop"}}))).starts_with("spec.projectRef"));
    assert!(faults(user(json!({}))).starts_with("spec.projectRef"));
    assert!(faults(external_user().edited(json!({"connectionSecret": null}))).starts_with("spec.connectionSecret"));
    assert!(
        faults(external_user().edited(json!({"externalProjectRef": {"id": "../orgs"}}))).contains("24 hexadecimal")
    );
}

#[test]
fn checks_come_sooner_for_an_external_project_and_at_an_expiry() {
    let period =
        |test_object: TestObject, configured| Users::timing(&test_object.object::<User>(), configured).resync.unwrap();
    let own = || user(json!({"projectRef": {"name": "shop"}}));
    assert_eq!(period(own(), TIMING), Duration::from_hours(3));
    assert_eq!(period(external_user(), TIMING), Duration::from_mins(15));
    let daily = Timing { resync: Some(Duration::from_hours(24)), ..TIMING };
    assert_eq!(period(external_user(), daily), Duration::from_hours(24));
    let expiring = own().edited(json!({"deleteAfterDate": Timestamp::now() + Duration::from_mins(11)}));
    assert!(period(expiring, TIMING) <= Duration::from_secs(601));
    assert_eq!(period(own().edited(json!({"deleteAfterDate": "2001-01-01"})), TIMING), Duration::from_hours(3));
}

#[test]
fn a_part_that_is_not_settled_keeps_its_history_while_the_rest_moves_on() {
    let recorded = |test_object: TestObject| {
        let step = test_object.viewed(|view: &Decoded<Project>| view.record_success_except::<()>(&["/customRoles"]))?;
        let change = step.intent.changes.into_iter().find(|change| change.path.contains(LAST_APPLIED))?;
        Some(change.to)
    };
    let theirs =
        TestObject::of(json!({"name": "shop", "customRoles": [{"name": "old"}], "maintenanceWindow": {}})).applied();
    let new_roles = theirs.edited(json!({"customRoles": [{"name": "new"}]}));
    assert_eq!(recorded(new_roles.clone()), None);
    let tags = json!([{"key": "a", "value": "b"}]);
    let expected = json!({"name": "shop", "customRoles": [{"name": "old"}], "maintenanceWindow": {}, "tags": tags});
    assert_eq!(recorded(new_roles.edited(json!({"tags": tags}))), Some(Shown::of(expected.to_string())));
}

#[test]
fn the_history_of_a_part_does_not_follow_its_object_to_another_project() {
    let spec = |project: &str, index: &str| json!({"projectRef": {"name": project}, "deploymentSpec": {"name": "main", "searchIndexes": [{"name": index}]}});
    let moved = TestObject::of(spec("old", "dropped")).applied().edited(spec("new", "kept"));
    let step = moved.viewed(|view: &Decoded<crate::deployment::Deployment>| {
        view.record_success_except::<()>(&["/deploymentSpec/searchIndexes"])
    });
    let recorded = format!("{:?}", step.unwrap().intent.changes);
    assert!(recorded.contains("new") && !recorded.contains("dropped"), "{recorded}");
}

#[test]
fn missing_credentials_foresee_a_creation_only_for_a_new_object() {
    let stage = Stage::Unconnected(access::Unconnected::lacking(""));
    let observed = Observed::<Project> {
        destroys: false,
        role: Default::default(),
        is_older: false,
        cleanup: Cleanup::default(),
        stage,
    };
    let story = |test_object: TestObject| test_object.viewed(|view| told(&plan::plan(view, Phase::Live, &observed)));
    let new = TestObject::of(json!({"name": "shop"}));
    assert_eq!(story(new.clone()), ["(create Atlas project shop)", "AtlasAPIAccessNotConfigured"]);
    assert_eq!(story(new.applied()), ["AtlasAPIAccessNotConfigured"]);
}

#[test]
fn a_connection_secret_is_traced_to_its_user() {
    let supplies = |namespace: &str, name: &str, labels: Option<Value>| {
        let secret = SecretName { namespace: namespace.to_owned(), name: name.to_owned() };
        let live: Option<ObjectMeta> = labels.map(|labels| crate::testing::from(json!({"labels": labels})));
        Users::supplies(&external_user().object::<User>(), &secret.address(), live.as_ref())
    };
    assert!(
        supplies("shop", "p-c-app", None) && supplies("shop", "p-c-app", Some(json!({PROJECT_LABEL: "0".repeat(24)})))
    );
    assert!(!supplies("other", "p-c-app", None) && !supplies("shop", "p-c-other", None));
    assert!(
        !supplies("shop", "p-c-app", Some(json!({})))
            && !supplies("shop", "p-c-app", Some(json!({PROJECT_LABEL: "q"})))
    );
}

#[test]
fn a_failure_shows_in_its_own_condition_and_in_ready() {
    let conditions = |reason| {
        let outcome = Outcome::Retry(Cause::new(reason, "why"));
        let test_object = TestObject::of(json!({"name": "shop"}));
        let report = test_object.viewed(|view: &Decoded<Project>| report::report(view, Phase::Live, None, &outcome));
        report.conditions.iter().map(|it| format!("{}={}{}", it.type_, it.status, it.reason)).collect::<Vec<_>>()
    };
    assert_eq!(
        conditions(Reason::InvalidSpec),
        ["ResourceVersionIsValid=True", "ValidationSucceeded=FalseInvalidSpec", "Ready=FalseInvalidSpec"]
    );
    assert_eq!(
        conditions(Reason::AtlasAPIAccessNotConfigured)[1..],
        [
            "ValidationSucceeded=True",
            "ProjectReady=FalseAtlasAPIAccessNotConfigured",
            "Ready=FalseAtlasAPIAccessNotConfigured"
        ]
    );
}

#[test]
fn a_project_that_atlas_lacks_is_no_internal_error() {
    let reason = |code: &str| {
        let status = reqwest::StatusCode::NOT_FOUND;
        let refusal = crate::client::AtlasError::Refused { status, code: code.to_owned(), detail: String::new() };
        let answer: Result<(), _> = Err(refusal);
        answer.because(Reason::InternalError).err().map(|failure| failure.into_cause().reason)
    };
    assert_eq!(reason("GROUP_NOT_FOUND"), Some(Reason::ProjectNotFoundInAtlas));
    assert_eq!(reason("RESOURCE_NOT_FOUND"), Some(Reason::InternalError));
}

#[test]
fn an_object_that_waits_for_new_addresses_is_ready_and_says_that_it_waits() {
    let (test_object, outcome) = (TestObject::of(json!({"name": "shop"})), Outcome::waiting(Reason::Settling, "why"));
    let report = test_object.viewed(|view: &Decoded<Project>| report::report(view, Phase::Live, None, &outcome));
    let ready = report.conditions.last().unwrap();
    assert_eq!((ready, Projects::advice(ready)), (&Condition::new(READY, true, "Settling", ""), Some(Advice::Wait)));
}

#[test]
fn a_declared_reason_is_logged_reported_and_advised_on_like_any_other() {
    let reason = <Project as crate::access_list::HasAccessList>::PENDING;
    assert_eq!(format!("{reason:?} {:?}", Reason::Conflict), "ProjectIPAccessListNotActive Conflict");
    let test_object = TestObject::of(json!({"name": "shop", "projectIpAccessList": [{"ipAddress": "10.0.0.1"}]}));
    let conditions = test_object.report::<Project>(&Default::default(), &Outcome::waiting(reason, "why")).conditions;
    assert_eq!(conditions[3], Condition::new("IPAccessListReady", false, "ProjectIPAccessListNotActive", "why"));
    assert_eq!(Projects::advice(&conditions[3]), Some(Advice::Wait));
}
