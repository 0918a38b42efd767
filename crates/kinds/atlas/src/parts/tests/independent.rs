//! A project's settings beside its access list, in the simulator.

use hawser_engine::{FIRST_WRITES, FirstWrites, KindReason, MetadataEdit, Requirement};
use hawser_test_kit::{Rig, pass, settle};
use serde_json::{Value, json};
use simulated_atlas::Fault;

use crate::lifecycle::Decoded;
use crate::lifecycle::fixture::told;
use crate::passes::Simulated;
use crate::project::Project;

type Scene = Simulated<Project>;

async fn scene() -> Scene {
    Scene::project(json!({"settings": {"isDataExplorerEnabled": false}})).await
}

async fn writes_for(scene: &mut Scene, networks: &[&str]) -> Vec<String> {
    let entries: Value = networks.iter().map(|network| json!({"cidrBlock": network})).collect();
    scene.edit(json!({"projectIpAccessList": entries}));
    scene.atlas.clear_requests();
    for _ in 0..3 {
        pass(scene).await;
        scene.wait().await;
    }
    let made = scene.atlas.writes().into_iter().filter(|write| write.status < 400);
    made.map(|write| write.method.to_string()).collect()
}

/// As the last pass reported them, after the checks that every kind has.
fn conditions(scene: &Scene) -> Vec<String> {
    let conditions = scene.test_object.viewed(|view: &Decoded<Project>| view.conditions());
    conditions[2..].iter().map(|it| format!("{}={}{}", it.type_, it.status, it.reason)).collect()
}

#[tokio::test]
async fn a_part_that_cannot_be_read_or_written_holds_up_no_other() {
    for method in ["GET", "PATCH"] {
        let mut scene = scene().await;
        scene.atlas.inject(Fault::error(400, "NO").method(method).path_ends_with("settings").always());
        assert_eq!(writes_for(&mut scene, &["10.0.0.0/8"]).await, ["POST"]);
        let failed = ["ProjectSettingsReady=FalseProjectSettingsReady", "Ready=FalseProjectSettingsReady"];
        assert_eq!(conditions(&scene), [&["ProjectReady=True", "IPAccessListReady=True"], &failed[..]].concat());
        let reason = pass(&mut scene).await.outcome.into_problem().unwrap().reason;
        assert_eq!(reason.is_lasting_failure(), method == "PATCH", "an approval outlasts a failed read");
        scene.atlas.clear_faults();
        assert_eq!(writes_for(&mut scene, &["10.0.0.0/8"]).await, ["PATCH"]);
        assert_eq!(conditions(&scene)[2..], ["ProjectSettingsReady=True", "Ready=True"]);
    }
}

#[tokio::test]
async fn a_write_that_failed_stays_in_the_plan_so_that_its_approval_is_not_spent() {
    let mut scene = scene().await;
    scene.atlas.inject(Fault::server_error().method("PATCH").always());
    pass(&mut scene).await;
    assert_eq!(told(&scene.plan()), ["(update project settings)", "ProjectSettingsReady"]);
}

#[tokio::test]
async fn a_refusal_of_the_credentials_shows_in_the_part_that_met_it() {
    let mut scene = scene().await;
    scene.atlas.inject(Fault::error(403, "NO").method("PATCH").always());
    writes_for(&mut scene, &[]).await;
    assert_eq!(conditions(&scene)[..2], ["ProjectReady=True", "ProjectSettingsReady=FalseAtlasAPIAccessNotConfigured"]);
}

#[tokio::test]
async fn the_history_of_a_part_advances_while_another_fails() {
    let mut scene = scene().await;
    scene.atlas.inject(Fault::error(400, "NO").method("PATCH").always());
    writes_for(&mut scene, &["10.1.0.0/16"]).await;
    assert_eq!(writes_for(&mut scene, &["10.2.0.0/16"]).await, ["POST", "DELETE"]);

    scene.atlas.seed_access_list_entry(scene.api.project_id(), "10.1.0.0/16").unwrap();
    assert_eq!(writes_for(&mut scene, &["10.2.0.0/16"]).await, [""; 0], "the entry is no longer the object's");
}

#[tokio::test]
async fn a_mistake_is_named_and_holds_up_only_its_own_part() {
    let mut scene = Scene::project(json!({"settings": {"isDataExplorerEnabled": "no"}})).await;
    assert_eq!(writes_for(&mut scene, &["10.0.0.0/8"]).await, ["POST"]);
    assert_eq!(conditions(&scene)[2..], ["ProjectSettingsReady=FalseInvalidSpec", "Ready=FalseInvalidSpec"]);
    let cause = pass(&mut scene).await.outcome.into_problem().unwrap();
    assert_eq!(cause.message, "spec.settings.isDataExplorerEnabled: must be true or false, not a string");
    assert!(cause.after.is_some(), "the other parts are still checked");

    scene.delete();
    assert_eq!(
        Vec::from_iter(settle(&mut scene).await.writes().map(ToString::to_string)),
        ["delete Atlas project shop"]
    );
}

#[tokio::test]
async fn a_part_that_the_spec_does_not_use_costs_no_call() {
    let empty = json!({
        "settings": {}, "maintenanceWindow": {}, "x509CertRef": {"name": "", "namespace": ""}, "teams": [],
        "alertConfigurationSyncEnabled": false, "encryptionAtRest": {"awsKms": {"secretRef": {"name": ""}}},
    });
    let mut scene = Scene::project(empty).await;
    scene.atlas.clear_requests();
    settle(&mut scene).await;
    assert_eq!(scene.atlas.requests().len(), 0);
    assert_eq!(conditions(&scene), ["ProjectReady=True", "Ready=True"]);
}

#[tokio::test]
async fn a_first_write_waits_behind_the_other_steps_until_its_own_part_is_edited() {
    let mut scene = scene().await;
    let older = scene
        .test_object
        .viewed(|view: &Decoded<Project>| crate::lifecycle::first_writes::<Project>(view.metadata(), view.spec, true));
    let patch = FirstWrites::stored_by(&older, MetadataEdit::default()).patch(&scene.test_object.metadata);
    scene.test_object = scene.test_object.clone().with(patch);
    assert!(hawser_engine::annotation(&scene.test_object.metadata, FIRST_WRITES).unwrap().contains("spec.settings"));
    let held = |scene: &Scene| {
        let steps = scene.plan().steps.into_iter().filter(|step| Requirement::None.holds(&step.intent));
        steps.map(|step| step.intent.to_string()).collect::<Vec<_>>()
    };

    scene.edit(json!({"projectIpAccessList": [{"cidrBlock": "10.0.0.0/8"}]}));
    scene.observe().await.unwrap();
    assert_eq!(told(&scene.plan())[1..3], ["update access list", "update project settings"]);
    assert_eq!(held(&scene), ["update project settings"]);

    scene.edit(json!({"settings": {"isSchemaAdvisorEnabled": true}}));
    assert_eq!(held(&scene), [""; 0]);
}
