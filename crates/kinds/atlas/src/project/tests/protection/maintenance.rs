use super::*;

const SET: [&str; 1] = ["update maintenance window"];

fn window(fields: Value) -> Value {
    json!({"maintenanceWindow": fields})
}

fn window_in_atlas(scene: &Scene) -> Value {
    let window = in_atlas(scene, "maintenanceWindow");
    json!([window["dayOfWeek"], window["hourOfDay"], window["autoDeferOnceEnabled"]])
}

async fn with_scheduled_maintenance() -> Scene {
    let mut scene = Scene::project(window(json!({"dayOfWeek": 2}))).await;
    changes(&mut scene).await;
    scene.atlas.schedule_maintenance(scene.api.project_id()).unwrap();
    scene.atlas.clear_requests();
    scene
}

#[tokio::test]
async fn a_window_is_set_repaired_reset_and_removed() {
    let mut scene = Scene::project(window(json!({"dayOfWeek": 2, "hourOfDay": 5, "autoDefer": true}))).await;
    assert_eq!(changes(&mut scene).await, SET);
    by_hand(&scene, "maintenanceWindow", json!({"dayOfWeek": 6}));
    assert_eq!(changes(&mut scene).await, SET);
    assert_eq!(window_in_atlas(&scene), json!([2, 5, true]));
    assert_eq!(changes_after(&mut scene, window(json!({"hourOfDay": null, "autoDefer": null}))).await, SET);
    assert_eq!(window_in_atlas(&scene), json!([2, 0, false]));

    assert_eq!(changes_after(&mut scene, window(Value::Null)).await, NOTHING);
    assert_has(&remarks(&scene), "spec.maintenanceWindow is left out, and Atlas keeps the maintenance window");
    scene.atlas.inject(Fault::server_error().method("DELETE"));
    scene.test_object = scene.test_object.clone().approving_left_alone(true);
    assert_has(&problem(&mut scene).await, "projectWindowNotDeletedInAtlas");
    assert_eq!(approved_changes(&mut scene).await, ["delete maintenance window!"]);
    assert_costs_no_call(&mut scene).await;
}

#[tokio::test]
async fn a_window_that_the_object_never_applied_is_not_removed() {
    let mut scene = Scene::project(window(json!({"dayOfWeek": 2}))).await;
    scene.test_object = scene.test_object.clone().applied();
    by_hand(&scene, "maintenanceWindow", json!({"dayOfWeek": 6}));
    scene.edit(window(Value::Null));
    assert_eq!(approved_changes(&mut scene).await, NOTHING);
}

#[tokio::test]
async fn what_the_go_operator_left_is_taken_over_without_a_write() {
    for hour in [Value::Null, json!(0)] {
        let mut scene = Scene::project(window(json!({"dayOfWeek": 2, "startASAP": true}))).await;
        as_the_go_operator_left_it(&mut scene, &["MaintenanceWindowReady"], json!({}));
        scene.test_object = scene.test_object.clone().edited(window(json!({"hourOfDay": hour})));
        by_hand(&scene, "maintenanceWindow", json!({"dayOfWeek": 2, "hourOfDay": 5, "autoDeferOnceEnabled": true}));
        assert_eq!(changes(&mut scene).await, NOTHING);
        assert_has(&remarks(&scene), "Atlas keeps maintenance at hour 5");
        assert_eq!(approved_changes(&mut scene).await, SET);
        assert_eq!(window_in_atlas(&scene), json!([2, 0, true]));
    }
}

#[tokio::test]
async fn maintenance_starts_once_for_each_change_to_true() {
    let mut scene = with_scheduled_maintenance().await;
    for (start, expected) in [(true, 1), (true, 0), (false, 0), (true, 1)] {
        let changes = changes_after(&mut scene, window(json!({"startASAP": start}))).await;
        assert_eq!(changes, vec!["update scheduled maintenance!"; expected]);
    }
    assert_eq!(in_atlas(&scene, "maintenanceWindow")["startASAP"], true);
    assert_eq!(remarks(&scene), "");
}

#[tokio::test]
async fn a_deferral_is_never_repeated_once_it_may_have_reached_atlas() {
    for (fault, remark) in [
        (Fault::lost_reply(), "Atlas did not confirm spec.maintenanceWindow.defer"),
        (Fault::error(400, "NOT_NOW"), "Atlas refused spec.maintenanceWindow.defer (NOT_NOW)"),
    ] {
        let mut scene = with_scheduled_maintenance().await;
        scene.atlas.inject(fault.method("POST"));
        changes_after(&mut scene, window(json!({"defer": true}))).await;
        assert_eq!(changes(&mut scene).await, NOTHING);
        assert_eq!(sent(&scene, "POST"), 1);
        assert_has(&remarks(&scene), remark);
    }
}

#[tokio::test]
async fn a_deferral_that_the_credentials_kept_from_atlas_is_tried_again() {
    let mut scene = with_scheduled_maintenance().await;
    scene.atlas.inject(Fault::error(403, "NO").method("POST"));
    scene.edit(window(json!({"defer": true})));
    assert_has(&problem(&mut scene).await, "AtlasAPIAccessNotConfigured");
    assert_eq!(changes(&mut scene).await, ["update scheduled maintenance"]);
    assert_eq!(in_atlas(&scene, "maintenanceWindow")["numberOfDeferrals"], 1);
}

#[tokio::test]
async fn a_window_needs_a_day_and_takes_one_request() {
    let mut scene = Scene::project(window(json!({"startASAP": true, "defer": true}))).await;
    assert_eq!(
        problem(&mut scene).await,
        "InvalidSpec: spec.maintenanceWindow.dayOfWeek: this field is required; \
         spec.maintenanceWindow: only one of startASAP and defer may be true"
    );
}
