mod inline;
mod standalone;

use std::fmt::Debug;

use hawser_test_kit::settle;
use serde_json::Value;

use crate::lifecycle::{Managed, Outcome};
use crate::passes::Simulated;

/// The writes that make the object ready, each with `!` if it is marked as destructive.
async fn writes<M: Managed>(scene: &mut Simulated<M>) -> Vec<String> {
    let played = settle(scene).await;
    assert_eq!(played.outcome, Outcome::Ready);
    assert_no_secret(&played.steps);
    played.writes().map(|step| format!("{step}{}", if step.is_destructive() { "!" } else { "" })).collect()
}

/// Every secret value in these tests begins with `hush`.
fn assert_no_secret(shown: &impl Debug) {
    assert!(!format!("{shown:?}").contains("hush"), "{shown:#?}");
}

fn stored<M: Managed>(scene: &Simulated<M>, type_name: &str) -> Value {
    scene.atlas.unmasked(scene.api.project_id(), &format!("integrations/{type_name}")).unwrap_or_default()
}

fn path<M: Managed>(scene: &Simulated<M>, type_name: &str) -> String {
    format!("groups/{}/integrations/{type_name}", scene.api.project_id())
}

fn add_by_hand<M: Managed>(scene: &Simulated<M>, integration: Value) {
    scene.atlas.post(&path(scene, integration["type"].as_str().unwrap()), integration).unwrap();
}
