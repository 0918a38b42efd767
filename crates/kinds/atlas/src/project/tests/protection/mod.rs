//! A project's settings, auditing, window, keys and compliance policy, against the simulator.

mod access_roles;
mod compliance;
mod documents;
mod encryption;
mod maintenance;
mod recordings;

use hawser_engine::Intent;
use hawser_test_kit::{Rig, pass, settle};
use serde_json::{Value, json};
use simulated_atlas::Fault;

use crate::lifecycle::fixture::{NOW, told};
use crate::lifecycle::{Decoded, Outcome};
use crate::passes::Simulated;
use crate::project::Project;

type Scene = Simulated<Project>;

const NOTHING: [&str; 0] = [];
const ARN: &str = "arn:aws:iam::123456789012:role/atlas";

/// Plays passes until the project is ready, and returns their changes. A destructive one ends in `!`.
async fn changes(scene: &mut Scene) -> Vec<String> {
    let played = settle(scene).await;
    assert_eq!(played.outcome, Outcome::Ready);
    let marked = |step: &Intent| format!("{step}{}", if step.is_destructive() { "!" } else { "" });
    played.writes().map(marked).collect()
}

async fn changes_after(scene: &mut Scene, edit: Value) -> Vec<String> {
    scene.edit(edit);
    changes(scene).await
}

/// As [`changes`], under an approval of the differences that are left alone.
async fn approved_changes(scene: &mut Scene) -> Vec<String> {
    scene.test_object = scene.test_object.clone().approving_left_alone(true);
    let changes = changes(scene).await;
    scene.test_object = scene.test_object.clone().approving_left_alone(false);
    changes
}

/// Plays one pass, and says why the project is not ready.
async fn problem(scene: &mut Scene) -> String {
    let problem = pass(scene).await.outcome.into_problem().expect("the project is ready");
    format!("{:?}: {}", problem.reason, problem.message)
}

fn remarks(scene: &Scene) -> String {
    scene.notices.iter().map(|notice| notice.message.as_str()).collect()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{text:?} lacks {part:?}");
}

fn status(scene: &Scene) -> Value {
    scene.test_object.viewed(|view: &Decoded<Project>| json!(view.status()))
}

fn path(scene: &Scene, below: &str) -> String {
    format!("groups/{}/{below}", scene.api.project_id())
}

fn in_atlas(scene: &Scene, below: &str) -> Value {
    scene.atlas.get(&path(scene, below)).unwrap()
}

fn by_hand(scene: &Scene, below: &str, patch: Value) {
    scene.atlas.patch(&path(scene, below), patch).unwrap();
}

/// How many writes with this method Atlas has been sent.
fn sent(scene: &Scene, method: &str) -> usize {
    scene.atlas.writes().iter().filter(|write| write.method == method).count()
}

async fn assert_costs_no_call(scene: &mut Scene) {
    scene.atlas.clear_requests();
    pass(scene).await;
    assert_eq!(scene.atlas.requests().len(), 0);
}

/// Makes the object one that the Go operator has applied, with these conditions true and this further status.
fn as_the_go_operator_left_it(scene: &mut Scene, conditions: &[&str], mut status: Value) {
    let all = conditions.iter().chain(&["Ready"]);
    status["conditions"] = all.map(|type_| json!({"type": type_, "status": "True"})).collect();
    status["observedGeneration"] = json!(1);
    scene.test_object = scene.test_object.clone().applied().with(json!({"status": status}));
}

/// Adds another AtlasProject for the same project, which has no precedence.
fn add_rival(scene: &mut Scene, fields: Value) {
    let rival = crate::lifecycle::fixture::TestObject::of(json!({"name": "shop"})).edited(fields);
    let object = rival.with(json!({"metadata": {"name": "other"}})).object::<Project>();
    let address = hawser_engine::Address::of(&object);
    scene.around.add_rival(&crate::sharing::Sharer { address, object, has_precedence: false });
}
