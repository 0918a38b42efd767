//! Injected answers.

use reqwest::Method;
use serde_json::json;
use simulated_google::{Call, Fault, Matching};

use crate::scene::*;

#[tokio::test]
async fn an_error_hits_only_the_next_matching_requests() {
    let scene = Scene::new().await;
    scene
        .google
        .inject(Matching::call(Call::Get).named(NAME).times(2), Fault::http(403, "rateLimitExceeded", "Slow down"));
    assert_eq!(scene.insert(json!({})).await.status, 200);
    assert_eq!(scene.get(&format!("{ATTACHMENTS}/other")).await.status, 404);
    for _ in 0..2 {
        scene.get(ORDERS).await.assert_refused(403, "rateLimitExceeded", "Slow down");
    }
    assert_eq!(scene.get(ORDERS).await.status, 200);
    let injected: Vec<_> = scene.google.requests().iter().map(|request| request.injected).collect();
    assert_eq!(injected, [false, false, true, true, false]);
}

#[tokio::test]
async fn polls_match_by_their_attachment_until_faults_are_cleared() {
    let scene = Scene::new().await;
    let insert = scene.insert(json!({})).await;
    scene.google.inject(Matching::any().named(NAME).always(), Fault::http(503, "backendError", "Down"));
    assert_eq!(scene.wait(&insert).await["error"]["code"], 503);
    scene.google.clear_faults();
    assert_eq!(scene.wait(&insert).await["status"], "DONE");
}

#[tokio::test]
async fn a_failed_operation_changes_nothing() {
    let scene = Scene::new().await;
    let quota = Fault::failed_operation(403, "QUOTA_EXCEEDED", "No more");
    scene.google.inject(Matching::any(), quota.clone());
    assert_eq!(scene.get(ORDERS).await.status, 404);
    assert_failed(&scene.wait(&scene.insert(json!({})).await).await, 403, "QUOTA_EXCEEDED");
    assert!(scene.google.leftovers().await.is_empty());

    let before = scene.create(json!({})).await;
    scene.google.inject(Matching::any().times(2), quota);
    assert_failed(&scene.wait(&scene.patch(json!({"description": "new"})).await).await, 403, "QUOTA_EXCEEDED");
    assert_failed(&scene.wait(&scene.delete().await).await, 403, "QUOTA_EXCEEDED");
    assert_eq!(scene.get(ORDERS).await.body, before);
}

#[tokio::test]
async fn a_write_whose_reply_is_lost_takes_effect() {
    let scene = Scene::new().await;
    scene.google.inject(Matching::call(Call::Insert), Fault::LostReply);
    assert!(scene.request(Method::POST, ATTACHMENTS, &orders(json!({}))).send().await.is_err());
    assert_eq!(scene.get(ORDERS).await.status, 200);
}

#[tokio::test]
async fn a_concurrent_edit_makes_one_patch_stale() {
    let scene = Scene::new().await;
    scene.create(json!({})).await;
    scene.google.inject(Matching::call(Call::Patch), Fault::ConcurrentEdit);
    scene.patch(json!({"description": "new"})).await.assert_refused(412, "conditionNotMet", "fingerprint");
    assert_eq!(scene.update(json!({"description": "new"})).await["description"], "new");
}
