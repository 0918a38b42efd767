//! Search and the rest of the cluster do not get in each other's way.

use hawser_engine::{MetadataEdit, Requirement};
use hawser_test_kit::apply_edit;

use super::*;
use crate::lifecycle::first_writes;

const CLUSTER_UPDATE: &str = "update Atlas cluster main";
const NEW_NODES: &str = "create search nodes of Atlas cluster main";
const NEW_INDEX: &str = "create search index titles on shop.books";

fn both() -> Value {
    json!({"searchNodes": search_nodes("S20", 2), "searchIndexes": [dynamic_index("titles")]})
}

fn is_cluster_applied(scene: &Scene) -> bool {
    scene.test_object.viewed(|view: &Decoded<Deployment>| view.is_unedited())
}

#[tokio::test]
async fn the_first_plan_shows_the_steps_that_are_taken_and_pausing_comes_last() {
    let mut scene = new_scene(both()).await;
    edit(&mut scene, json!({"paused": true}));
    scene.observe().await.unwrap();
    let planned = told(&scene.plan());
    assert_eq!(planned[2..5], [NEW_NODES, NEW_INDEX, CLUSTER_UPDATE].map(|step| format!("({step})")));
    let expected = ["create Atlas cluster main", NEW_NODES, NEW_INDEX, "update Atlas cluster main!"];
    assert_eq!(writes(&mut scene).await, expected);

    edit(&mut scene, json!({"searchNodes": search_nodes("S20", 3)}));
    assert!(struggle(&mut scene).await.ends_with("while the cluster is paused; set paused to false"));
    let written = writes_for(&mut scene, json!({"paused": false})).await;
    assert_eq!(written, [CLUSTER_UPDATE, "update search nodes of Atlas cluster main"]);
}

#[tokio::test]
async fn a_busy_cluster_leaves_the_conditions_as_they_are_and_the_steps_in_the_plan() {
    let mut scene = running(both()).await;
    edit(&mut scene, json!({"backupEnabled": true, "searchNodes": search_nodes("S20", 3)}));
    for expected_writes in [1, 0] {
        assert_eq!(pass(&mut scene).await.writes().count(), expected_writes);
        let conditions = ["DeploymentReady", NODES_READY, INDEXES_READY].map(|it| condition(&scene, it));
        assert_eq!(conditions, ["False DeploymentUpdating", "False Pending", "True"]);
        assert_eq!(told(&scene.plan()), ["(update search nodes of Atlas cluster main)", "DeploymentUpdating"]);
    }
}

#[tokio::test]
async fn a_failing_index_holds_up_neither_the_cluster_nor_its_history() {
    let mut scene = new_scene(both()).await;
    scene.around = Default::default();
    pass(&mut scene).await;
    assert_eq!(condition(&scene, "DeploymentReady"), "False DeploymentCreating");
    struggle(&mut scene).await;
    edit(&mut scene, json!({"backupEnabled": true}));
    struggle(&mut scene).await;
    let conditions = ["DeploymentReady", NODES_READY, INDEXES_READY].map(|it| condition(&scene, it));
    assert_eq!(conditions, ["True", "True", "False SearchIndexesNotReady"]);
    assert_eq!(scene.atlas.cluster(scene.api.project_id(), "main").unwrap()["backupEnabled"], true);
    assert!(is_cluster_applied(&scene));
}

/// Takes the bookkeeping that the plan begins with, and returns the step after it, and whether that is held.
async fn up_to_the_gate(scene: &mut Scene, requirement: Requirement) -> (String, bool) {
    scene.observe().await.unwrap();
    loop {
        let steps = scene.plan().steps;
        match &steps[0].effect {
            hawser_engine::Effect::EditMetadata(edit) if !steps[0].intent.prepares_next_write => {
                apply_edit(edit, scene.metadata());
            }
            _ => {
                let write = &steps.iter().find(|step| step.intent.is_change()).unwrap().intent;
                return (write.to_string(), requirement.holds(write));
            }
        }
    }
}

#[tokio::test]
async fn a_held_first_write_lets_the_cluster_go_first_and_its_history_advance() {
    let mut scene = running(json!({})).await;
    edit(&mut scene, json!({"searchIndexes": [dynamic_index("titles")]}));
    let older = scene
        .test_object
        .viewed(|view: &Decoded<Deployment>| first_writes::<Deployment>(view.metadata(), view.spec, true));
    apply_edit(&older.stored_by(MetadataEdit::default()), scene.metadata());
    edit(&mut scene, json!({"backupEnabled": true}));
    assert_eq!(up_to_the_gate(&mut scene, Requirement::None).await, (CLUSTER_UPDATE.to_owned(), false));
    pass(&mut scene).await;
    scene.wait().await;
    assert_eq!(up_to_the_gate(&mut scene, Requirement::None).await, (NEW_INDEX.to_owned(), true));
    assert!(is_cluster_applied(&scene));
}

#[tokio::test]
async fn a_held_deletion_lets_the_clusters_history_advance() {
    let mut scene = running(both()).await;
    edit(&mut scene, json!({"backupEnabled": true, "searchIndexes": []}));
    pass(&mut scene).await;
    scene.wait().await;
    let held = ("delete search index titles on shop.books".to_owned(), true);
    assert_eq!(up_to_the_gate(&mut scene, Requirement::Destructive).await, held);
    assert!(is_cluster_applied(&scene));
}

#[tokio::test]
async fn a_deletion_needs_neither_a_valid_field_nor_a_configuration() {
    let mut scene = running(both()).await;
    edit(&mut scene, json!({"searchIndexes": [{"name": 1}]}));
    scene.around = Default::default();
    scene.delete();
    assert_eq!(writes(&mut scene).await, ["delete Atlas cluster main!"]);
}
