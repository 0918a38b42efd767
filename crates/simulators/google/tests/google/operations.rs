//! Operations in flight, replayed requests and deletion.

use std::time::Duration;

use reqwest::Method;
use serde_json::json;

use crate::scene::*;

#[tokio::test]
async fn a_write_takes_effect_when_its_operation_ends() {
    let scene = Scene::with(|options| options.wait_limit = Duration::ZERO).await;
    scene.google.hold_operations_on(NAME);
    let insert = scene.insert(json!({})).await;
    let other = scene.insert(json!({"name": "other", "natSubnets": [subnet("b")], "targetService": rule("b")})).await;
    assert_eq!(scene.wait(&other).await["status"], "DONE");
    assert_eq!(scene.wait(&insert).await["status"], "RUNNING");
    assert_eq!(scene.get(ORDERS).await.status, 404);
    scene.insert(json!({})).await.assert_refused(409, "alreadyExists", NAME);
    scene.delete().await.assert_refused(400, "resourceNotReady", "is not ready");

    scene.google.configure(|options| options.visible_while_creating = true);
    assert_eq!(scene.get(ORDERS).await.status, 200);
    scene.google.release_operations();
    assert_eq!(scene.finish(insert).await["name"], NAME);
}

#[tokio::test]
async fn wait_blocks_until_the_operation_is_due() {
    let scene = Scene::with(|options| options.operation_time = Duration::from_millis(200)).await;
    assert_eq!(scene.create(json!({})).await["name"], NAME);
    scene.google.configure(|options| options.operation_time = Duration::from_secs(3600));
    assert_eq!(scene.get(&path_of(&scene.delete().await.body["selfLink"])).await.body["status"], "RUNNING");
}

#[tokio::test]
async fn a_repeated_request_id_returns_the_first_operation() {
    let scene = Scene::new().await;
    let insert =
        async |id: &str| scene.send(Method::POST, &format!("{ATTACHMENTS}?requestId={id}"), &orders(json!({}))).await;
    let id = uuid::Uuid::new_v4().to_string();
    let first = insert(&id).await;
    scene.finish(scene.delete().await).await;
    assert_eq!(insert(&id).await.body["name"], first.body["name"]);
    assert!(scene.google.leftovers().await.is_empty());
    assert_eq!(scene.google.writes()[0].request_id(), Some(id.as_str()));
    for bad in ["1".into(), uuid::Uuid::nil().to_string()] {
        insert(&bad).await.assert_refused(400, "invalid", "requestId");
    }
}

#[tokio::test]
async fn a_forgotten_operation_still_takes_effect() {
    let scene = Scene::new().await;
    scene.google.hold_operations();
    let insert = scene.insert(json!({})).await;
    scene.google.forget_operation(&scene.google.running_operations()[0]).unwrap();
    scene.get(&path_of(&insert.body["selfLink"])).await.assert_refused(404, "notFound", "operations/");
    scene.google.release_operations();
    assert_eq!(scene.get(ORDERS).await.status, 200);
}

#[tokio::test]
async fn reads_can_lag_behind_a_delete() {
    let scene = Scene::with(|options| options.reads_after_delete = 1).await;
    scene.create(json!({})).await;
    assert_eq!(scene.finish(scene.delete().await).await["name"], NAME);
    assert_eq!(scene.get(ORDERS).await.status, 404);
    scene.delete().await.assert_refused(404, "notFound", NAME);
    assert!(scene.google.leftovers().await.is_empty());
}
