use std::time::Duration;

use hawser_engine::Outcome;

use super::*;
use crate::google::{Id, Refusal};
use crate::resource::report::Reason;

fn refusal(status: u16) -> Refusal {
    Refusal::new(Some(status), Vec::new(), "No.".into())
}

fn lost() -> Result<String, CallError> {
    Err(CallError::Unanswered("lost".into()))
}

fn started() -> Result<String, CallError> {
    Ok("operation".into())
}

fn edited() -> Case {
    Case::new().spec(json!({"description": "new"}))
}

#[test]
fn the_finalizers_and_the_request_id_are_stored_in_one_step_before_the_write() {
    let plan = Case::unborn().object(json!({"metadata": {"finalizers": null}})).plan();
    assert_eq!(plan.steps.iter().map(|step| step.intent.verb).collect::<Vec<_>>(), [Verb::Record, Verb::Create]);
    let stored = json!(plan.steps[0].intent.changes).to_string();
    for expected in [FINALIZER, DEFENDER, &write_in(&plan).unwrap().request_id] {
        assert!(stored.contains(expected), "{stored}");
    }
}

#[test]
fn a_request_id_is_reused_only_for_the_same_request_after_an_unknown_outcome() {
    let is_reused = |reply, then: fn(Case) -> Case| {
        let (case, first) = edited().answered(reply);
        then(case).write().unwrap().request_id == first.request_id
    };
    let refused = |status| Err(CallError::Refused(refusal(status)));
    assert!(is_reused(lost(), |case| case) && is_reused(refused(503), |case| case));
    for status in [400, 403, 412, 429] {
        assert!(!is_reused(refused(status), |case| case), "{status}");
    }
    assert!(!is_reused(lost(), |case| case.spec(json!({"description": "newer"}))));
    assert!(!is_reused(lost(), |case| case.live(json!({"fingerprint": "other"}))));
    assert!(!is_reused(started(), |case| case.polled(Progress::Forgotten)));
}

#[test]
fn a_memo_that_was_copied_from_another_object_is_ignored() {
    let (case, first) = Case::unborn().answered(lost());
    let copy = case.object(json!({"metadata": {"name": "b", "uid": "another"}})).write().unwrap();
    assert_eq!(copy.link.name, "b");
    assert_ne!(copy.request_id, first.request_id);
}

#[test]
fn a_new_name_is_refused_only_while_an_insert_under_the_old_one_may_be_running() {
    let renamed = |reply| Case::unborn().answered(reply).0.spec(json!({"resourceID": "b"}));
    assert!(renamed(lost()).message().contains("[resourceID]") && renamed(lost()).write().is_none());
    assert!(renamed(Err(CallError::Refused(refusal(400)))).write().is_some());
    assert!(renamed(started()).polled(Progress::Failed(refusal(400))).write().is_some());

    let case = renamed(lost());
    let later = Subject { now: "2026-01-01T00:11:00Z".parse().unwrap(), ..case.subject() };
    assert!(write_in(&Planner::new(&later, &case.observed()).plan()).is_some());
}

#[test]
fn the_memo_of_an_insert_outlives_it_until_the_status_has_the_link() {
    let (case, _) = Case::unborn().answered(started());
    let case = Case { live: Case::new().live, ..case }.polled(Progress::Succeeded { target: None });
    assert!(matches!(case.plan(), Plan { steps, outcome: Outcome::Waiting(_) } if steps.is_empty()));
    assert!(matches!(Planner::new(&case.subject(), &case.observed()).owned(), Some(Some(_))));
}

#[test]
fn a_race_inside_an_operation_is_reported_only_when_it_repeats_and_an_edit_clears_it() {
    let fail = |case: Case| {
        let case = case.answered(started()).0.polled(Progress::Failed(refusal(412)));
        let plan = case.plan();
        (Case { progress: None, ..case.remembering(&plan) }, plan.outcome)
    };
    let (case, first) = fail(edited());
    let (case, second) = fail(case);
    assert_eq!([first, second], [Reason::Passing, Reason::Failed].map(|why| Outcome::retry(why, "No. (HTTP 412)")));

    let running = case.answered(started()).0.polled(Progress::Running);
    assert_eq!(running.plan(), Outcome::retry(Reason::Failed, "No. (HTTP 412)").into());
    assert_eq!(running.spec(json!({"description": "newer"})).plan(), Outcome::Waiting(Reason::in_progress()).into());
}

#[test]
fn googles_own_delay_is_passed_on() {
    let delay = Some(Duration::from_secs(90));
    let mut throttled = refusal(429);
    throttled.retry_after = delay;
    assert_eq!(Reason::of_call(&CallError::Refused(throttled), true).after, delay);
}

#[test]
fn an_attachment_made_anew_after_the_deletion_is_not_deleted_too() {
    let (case, _) = Case { phase: Phase::Deleting, ..Case::new() }.answered(started());
    let case = case.polled(Progress::Succeeded { target: Some(Id(1)) });
    assert!(matches!(case.plan().outcome, Outcome::Waiting(_)) && case.write().is_none());
    let case = case.live(json!({"id": "2"}));
    assert_eq!((case.plan().outcome, case.write()), (Outcome::Ready, None));
}

#[test]
fn google_is_not_asked_about_an_object_without_the_finalizer_or_one_that_goes_with_its_crd() {
    let unheld = Case { phase: Phase::Deleting, ..Case::new() }.object(json!({"metadata": {"finalizers": [DEFENDER]}}));
    for (case, dropped) in [(unheld, 1), (Case { phase: Phase::Released, ..Case::new() }, 2)] {
        assert!(case.observed().cloud.is_none());
        let steps = case.plan().steps;
        assert_eq!((steps.len(), steps[0].intent.verb, steps[0].intent.changes.len()), (1, Verb::Record, dropped));
    }
}

#[test]
fn a_namesake_that_could_not_be_acquired_is_not_deleted_even_if_the_object_has_its_finalizer() {
    let foreign = || Case { phase: Phase::Deleting, ..Case::new() }.live(json!({"targetService": "another"}));
    assert!(foreign().write().is_some(), "the link in the status makes it the object's own");
    let plan = foreign().object(json!({"status": null})).plan();
    assert_eq!((write_in(&plan), plan.steps[0].notice.as_ref().unwrap().reason.as_str()), (None, "Orphaned"));
}

#[test]
fn losing_a_race_for_the_name_does_not_make_the_winners_attachment_the_objects_own() {
    let at_once = || Case::unborn().answered(Err(CallError::Refused(refusal(409)))).0;
    let in_the_operation = || Case::unborn().answered(started()).0.polled(Progress::Failed(refusal(409)));
    let noted = || {
        let plan = in_the_operation().plan();
        Case { progress: None, ..in_the_operation().remembering(&plan) }
    };
    for loser in [at_once(), in_the_operation(), noted()] {
        let case = Case { live: Case::new().live(json!({"targetService": "another"})).live, ..loser };
        assert!(case.message().contains("[targetServiceRef]"), "{}", case.message());
        assert!(Planner::new(&case.subject(), &case.observed()).owned().is_none());
        assert_eq!(Case { phase: Phase::Deleting, ..case }.write(), None);
    }
}

#[test]
fn a_patch_repeats_the_preference_and_the_subnets_as_google_has_them() {
    let sent = json!({
        "name": "a", "fingerprint": "-_8=", "description": "new", "connectionPreference": "ACCEPT_MANUAL",
        "natSubnets": [format!("{REGION}/subnetworks/nat")],
    });
    assert_eq!(json!(edited().write().unwrap().body()), sent);
}
