//! Alerts in a cloud of plain values. An alert's label is all that there is to it.

use std::collections::BTreeMap;

use hawser_engine::{Applied, Step, Verb};
use hawser_test_kit::{Rig, pass, settle};
use kube::api::ObjectMeta;
use serde_json::json;

use crate::lifecycle::fixture::TestObject;
use crate::lifecycle::{Decoded, Outcome, Plan, Problem, Reason, with_records};
use crate::parts::assigned;
use crate::project::Project;

enum Action {
    Create(String),
    Delete(String),
}

#[derive(Clone, Copy, PartialEq)]
enum Mishap {
    CrashBeforeCreate,
    LostReply,
    Refusal,
}

struct Alerts {
    test_object: TestObject,
    wanted: Vec<&'static str>,
    /// The label of each id.
    cloud: BTreeMap<String, String>,
    ids_given: usize,
    mishap: Option<Mishap>,
    refusal: Option<Problem>,
}

impl Alerts {
    /// With the alert 1 of somebody else, which looks like the one that is wanted.
    fn new() -> Self {
        let test_object = TestObject::of(json!({"name": "shop"}));
        let mut alerts = Self {
            test_object,
            wanted: vec!["disk"],
            cloud: BTreeMap::new(),
            ids_given: 0,
            mishap: None,
            refusal: None,
        };
        alerts.add("disk");
        alerts
    }

    fn add(&mut self, label: &str) {
        self.ids_given += 1;
        self.cloud.insert(self.ids_given.to_string(), label.to_owned());
    }

    async fn suffer(&mut self, mishap: Mishap) {
        self.mishap = Some(mishap);
        assert!(matches!(pass(self).await.outcome, Outcome::Retry(_)));
    }

    async fn writes_for(&mut self, wanted: &[&'static str]) -> Vec<String> {
        self.wanted = wanted.to_vec();
        let played = settle(self).await;
        assert_eq!(played.outcome, Outcome::Ready);
        played.writes().map(ToString::to_string).collect()
    }
}

impl Rig for Alerts {
    type Action = Action;
    type Reason = Reason;

    fn metadata(&mut self) -> &mut ObjectMeta {
        &mut self.test_object.metadata
    }

    async fn observe(&mut self) -> Result<(), Problem> {
        self.refusal = None;
        Ok(())
    }

    fn plan(&self) -> Plan<Action> {
        let wanted = self.wanted.iter().map(|label| (label.to_string(), label.to_string())).collect();
        let put = |label: &String, id: Option<&str>| {
            id.is_none().then(|| Step::new(Verb::Create, label, "").by(Action::Create(label.clone())))
        };
        let remove = |label: &str, id: &str| Step::new(Verb::Delete, id, "").keyed(label).by(Action::Delete(id.into()));
        let plan = |view: &Decoded<Project>| {
            assigned::plan(view, "alerts", &wanted, &self.cloud, self.refusal.as_ref(), put, remove)
        };
        self.test_object.viewed(|view| with_records(view, plan(view)))
    }

    async fn apply(&mut self, action: Action) -> Result<Applied, Problem> {
        let mishap = self.mishap.take();
        match action {
            Action::Create(_) if mishap == Some(Mishap::CrashBeforeCreate) => {}
            Action::Create(_) if mishap == Some(Mishap::Refusal) => {
                self.refusal = Some(Problem::retry(Reason::InternalError, "refused"));
                return Ok(Applied::NotMade);
            }
            Action::Create(label) => self.add(&label),
            Action::Delete(id) => drop(self.cloud.remove(&id)),
        }
        mishap.map_or(Ok(Applied::Recorded), |_| Err(Problem::retry(Reason::InternalError, "the pass ends here")))
    }
}

#[tokio::test]
async fn an_item_that_looks_the_same_is_neither_adopted_nor_removed() {
    let mut alerts = Alerts::new();
    assert_eq!(alerts.writes_for(&["disk"]).await, ["create disk"]);
    assert_eq!(alerts.writes_for(&["cpu", "load"]).await, ["create cpu", "create load", "delete 2"]);
    assert_eq!(alerts.writes_for(&[]).await, ["delete 3", "delete 4"]);
    assert!(!json!(alerts.test_object.metadata).to_string().contains("journals"));
}

#[tokio::test]
async fn a_crash_between_the_journal_and_the_create_ends_in_one_item() {
    let mut alerts = Alerts::new();
    alerts.suffer(Mishap::CrashBeforeCreate).await;
    assert_eq!(alerts.writes_for(&["disk"]).await, ["create disk"]);
    assert_eq!(alerts.writes_for(&[]).await, ["delete 2"]);
}

#[tokio::test]
async fn an_item_whose_reply_was_lost_is_not_made_again() {
    let mut alerts = Alerts::new();
    alerts.suffer(Mishap::LostReply).await;
    alerts.add("cpu");
    assert_eq!(alerts.writes_for(&["disk"]).await, [""; 0]);
    assert_eq!(alerts.writes_for(&[]).await, ["delete 2"]);
}

#[tokio::test]
async fn an_item_whose_reply_was_lost_is_removed_if_the_spec_has_moved_on() {
    let mut alerts = Alerts::new();
    alerts.suffer(Mishap::LostReply).await;
    assert_eq!(alerts.writes_for(&["cpu"]).await, ["create cpu", "delete 2"]);
}

#[tokio::test]
async fn of_two_items_that_appear_together_neither_is_taken() {
    let mut alerts = Alerts::new();
    alerts.suffer(Mishap::LostReply).await;
    alerts.add("disk");
    let played = pass(&mut alerts).await;
    assert!(played.steps.is_empty() && played.outcome.cause().unwrap().message.ends_with("delete 2 or 3"));
    alerts.cloud.remove("3");
    assert_eq!(alerts.writes_for(&["disk"]).await, [""; 0]);
}

#[tokio::test]
async fn an_item_is_followed_by_its_id_and_made_again_once_that_is_gone() {
    let mut alerts = Alerts::new();
    alerts.writes_for(&["disk"]).await;
    alerts.cloud.insert("2".to_owned(), "edited".to_owned());
    assert_eq!(alerts.writes_for(&["disk"]).await, [""; 0]);
    alerts.cloud.remove("2");
    assert_eq!(alerts.writes_for(&["disk"]).await, ["create disk"]);
}

#[tokio::test]
async fn an_item_that_appears_after_a_refused_create_is_somebody_elses() {
    let mut alerts = Alerts::new();
    alerts.suffer(Mishap::Refusal).await;
    alerts.add("disk");
    assert_eq!(alerts.writes_for(&["disk"]).await, ["create disk"]);
    assert_eq!(alerts.writes_for(&[]).await, ["delete 3"]);
}
