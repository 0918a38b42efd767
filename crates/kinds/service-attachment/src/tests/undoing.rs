//! When an object vanishes under an insert, the engine deletes only under the key of that insert.

use super::*;
use crate::google::Refusal;

fn key(case: &Case, verb: Verb) -> String {
    case.plan().steps.into_iter().find(|step| step.intent.verb == verb).unwrap().intent.key
}

fn deleting(case: Case) -> Case {
    Case { phase: Phase::Deleting, ..case }
}

/// The insert that Google accepted has ended, and the attachment exists.
fn inserted(case: Case, progress: Progress) -> Case {
    Case { live: Case::new().live, ..case.answered(Ok("operation".into())).0 }.polled(progress)
}

#[test]
fn the_deletion_has_the_key_of_the_insert_however_the_project_is_spelt() {
    for project in ["shop", "123"] {
        let unborn = Case::unborn().spec(json!({"projectRef": {"external": project}}));
        let created = key(&unborn, Verb::Create);
        let case = inserted(unborn, Progress::Succeeded { target: None });
        let case = deleting(case.object(json!({"status": {"selfLink": format!("{REGION}/serviceAttachments/a")}})));
        assert_eq!((key(&case, Verb::Delete), case.write().unwrap().call), (created, Call::Delete));
    }
}

#[test]
fn the_deletion_waits_for_an_insert_that_is_running() {
    let case = deleting(Case::unborn().answered(Ok("operation".into())).0.polled(Progress::Running));
    assert_eq!((key(&case, Verb::Delete), case.write()), (key(&Case::unborn(), Verb::Create), None));
}

#[test]
fn what_is_there_after_an_insert_has_lost_the_race_for_the_name_is_never_undone() {
    let created = key(&Case::unborn(), Verb::Create);
    let taken = Progress::Failed(Refusal::new(Some(409), Vec::new(), "Taken.".into()));
    let mut case = deleting(inserted(Case::unborn(), taken));
    for _ in 0..3 {
        assert_ne!(key(&case, Verb::Delete), created);
        let plan = case.plan();
        case = Case { progress: None, ..case.remembering(&plan) };
    }
}
