//! Custom roles in the simulator. This file has the tests of AtlasCustomRole, and what `inline` shares with them.

mod inline;

use hawser_engine::Intent;
use hawser_test_kit::{pass, settle};
use serde_json::{Value, json};
use simulated_atlas::Fault;

use super::privileges::InWords;
use super::*;
use crate::lifecycle::markers::FINALIZER;
use crate::passes::Simulated;
use crate::testing::from;
use crate::user::User;

type Scene = Simulated<StandaloneRole>;

fn finding(collections: &[&str]) -> Value {
    let resources: Value = collections.iter().map(|name| json!({"database": "shop", "collection": name})).collect();
    json!([{"name": "FIND", "resources": resources}])
}

fn reader(name: &str) -> Value {
    json!({"name": name, "actions": finding(&["orders"])})
}

/// Somebody else makes a role that allows what [`reader`] does, and inherits `read` on `logs`.
fn seed<M: Managed>(scene: &Simulated<M>, name: &str) {
    let actions = json!([{"action": "FIND", "resources": [{"cluster": false, "db": "shop", "collection": "orders"}]}]);
    let role = json!({"roleName": name, "actions": actions, "inheritedRoles": [{"role": "read", "db": "logs"}]});
    scene.atlas.post(&format!("groups/{}/customDBRoles/roles", scene.api.project_id()), role).unwrap();
}

async fn privileges_of<M: Managed>(scene: &Simulated<M>, name: &str) -> Vec<String> {
    let words = InWords::of(&scene.api.custom_role(name).await.unwrap().unwrap().privileges);
    words.actions.into_iter().chain(words.inherited_roles).collect()
}

/// The writes up to readiness, with an exclamation mark after each destructive one.
async fn writes<M: Managed>(scene: &mut Simulated<M>) -> Vec<String> {
    let played = settle(scene).await;
    assert_eq!(played.outcome, Outcome::Ready);
    played.writes().map(|it: &Intent| format!("{it}{}", if it.is_destructive() { "!" } else { "" })).collect()
}

async fn scene(role: Value) -> Scene {
    Scene::start(json!({"projectRef": {"name": "shop"}, "role": role})).await
}

#[tokio::test]
async fn a_role_is_created_widened_narrowed_repaired_and_deleted() {
    let mut scene = scene(reader("clerk")).await;
    assert_eq!(writes(&mut scene).await, ["create custom role clerk"]);
    scene.edit(json!({"role": {"actions": finding(&["orders", "carts"])}}));
    assert_eq!(writes(&mut scene).await, ["update custom role clerk"]);
    scene.edit(json!({"role": {"actions": finding(&["carts"])}}));
    assert_eq!(writes(&mut scene).await, ["update custom role clerk!"]);
    assert_eq!(privileges_of(&scene, "clerk").await, ["FIND on shop.carts"]);

    scene.api.delete_custom_role("clerk").await.unwrap();
    assert_eq!(writes(&mut scene).await, ["create custom role clerk"]);
    scene.delete();
    assert_eq!(writes(&mut scene).await, ["delete custom role clerk!"]);
}

#[tokio::test]
async fn order_repeats_and_zero_values_are_no_difference() {
    let on_cluster = json!({"name": "LIST_SESSIONS", "resources": [{"cluster": true, "database": "ignored"}]});
    let find = |resource: Value| json!({"name": "FIND", "resources": [resource]});
    let (plain, with_zeros) =
        (json!({"database": "shop"}), json!({"cluster": false, "database": "shop", "collection": ""}));
    let mut scene =
        scene(json!({"name": "clerk", "actions": [find(plain.clone()), on_cluster, find(with_zeros)]})).await;
    assert_eq!(writes(&mut scene).await, ["create custom role clerk"]);
    assert_eq!(privileges_of(&scene, "clerk").await, ["FIND on shop", "LIST_SESSIONS on the cluster"]);
    scene.edit(json!({"role": {"actions": [on_cluster, find(plain)], "inheritedRoles": []}}));
    assert_eq!(writes(&mut scene).await, [""; 0]);
}

#[tokio::test]
async fn a_list_that_is_left_out_stays_through_adoption_and_edits_until_it_is_emptied_or_approved() {
    for is_approved in [false, true] {
        let mut scene = scene(reader("clerk")).await;
        seed(&scene, "clerk");
        assert_eq!(writes(&mut scene).await, [""; 0]);
        let remark = &scene.notices[0].message;
        assert!(
            remark.starts_with("inheritedRoles of custom role clerk") && remark.contains("read on logs"),
            "{remark}"
        );

        scene.edit(json!({"role": {"actions": finding(&["carts", "orders"])}}));
        assert_eq!(writes(&mut scene).await, ["update custom role clerk"]);
        assert_eq!(privileges_of(&scene, "clerk").await, ["FIND on shop.carts", "FIND on shop.orders", "read on logs"]);

        match is_approved {
            true => scene.test_object = scene.test_object.clone().approving_left_alone(true),
            false => scene.edit(json!({"role": {"inheritedRoles": []}})),
        }
        assert_eq!(writes(&mut scene).await, ["update custom role clerk!"]);
        assert_eq!((privileges_of(&scene, "clerk").await.len(), scene.notices.len()), (2, 0));
    }
}

#[tokio::test]
async fn a_role_whose_reply_was_lost_is_made_once_and_is_the_objects() {
    let mut scene = scene(reader("clerk")).await;
    scene.atlas.inject(Fault::lost_reply().method("POST"));
    assert_eq!(pass(&mut scene).await.outcome.cause().unwrap().reason, NOT_CREATED);
    scene.delete();
    assert_eq!(writes(&mut scene).await, ["delete custom role clerk!"]);
}

#[tokio::test]
async fn a_role_that_inherits_one_which_is_yet_to_be_made_gets_there_by_itself() {
    let mut scene = scene(json!({"name": "clerk", "inheritedRoles": [{"name": "base", "database": "admin"}]})).await;
    assert!(matches!(pass(&mut scene).await.outcome, Outcome::Retry(cause) if cause.reason == NOT_CREATED));
    seed(&scene, "base");
    assert_eq!(writes(&mut scene).await, ["create custom role clerk"]);
}

#[tokio::test]
async fn a_user_that_atlas_refuses_for_a_missing_role_is_tried_again_with_no_edit() {
    let spec = json!({"username": "CN=app", "databaseName": "$external", "x509Type": "CUSTOMER"});
    let mut user = Simulated::<User>::start(spec).await;
    user.edit(json!({"roles": [{"roleName": "clerk", "databaseName": "admin"}]}));
    user.atlas.inject(Fault::error(400, "UNSUPPORTED_ROLE").method("POST"));
    assert!(
        matches!(pass(&mut user).await.outcome, Outcome::Retry(cause) if cause.message.contains("UNSUPPORTED_ROLE"))
    );
    seed(&user, "clerk");
    assert_eq!(pass(&mut user).await.writes().count(), 1);
    assert_eq!(user.api.user_ids().await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_deletion_removes_only_a_role_that_hawser_or_the_go_operator_has_applied() {
    for (has_finalizer, name, expected) in [(true, "clerk", 1), (true, "theirs", 0), (false, "clerk", 0)] {
        let mut scene = scene(reader("clerk")).await;
        seed(&scene, name);
        scene.test_object.metadata.finalizers = has_finalizer.then(|| vec![FINALIZER.to_owned()]);
        scene.test_object = scene.test_object.clone().first_seen::<StandaloneRole>(&scene.api);
        scene.edit(json!({"role": {"name": name}}));
        scene.delete();
        assert_eq!(writes(&mut scene).await.len(), expected, "{has_finalizer} {name}");
    }
}

#[tokio::test]
async fn a_new_name_leaves_the_old_role() {
    let mut scene = scene(reader("old")).await;
    writes(&mut scene).await;
    scene.edit(json!({"role": {"name": "new"}}));
    assert_eq!(writes(&mut scene).await, ["create custom role new"]);
    assert_eq!(scene.api.custom_roles().await.unwrap().len(), 2);
}

#[test]
fn a_project_that_lists_the_role_keeps_it_from_being_deleted() {
    let spec = from(json!({"role": reader("clerk")}));
    let is_inline =
        |name| StandaloneRole::is_inline_in(&spec, &from(json!({"name": "shop", "customRoles": [reader(name)]})));
    assert_eq!(["clerk", "other"].map(is_inline), [true, false]);
}

#[test]
fn what_atlas_will_refuse_is_doubted() {
    let doubted = |role: Value| Vec::from_iter(roles::doubts("role", &from(role)).into_iter().map(|it| it.path));
    assert_eq!(doubted(reader("clerk")), [""; 0]);
    assert_eq!(doubted(json!({"name": "clerk", "actions": []})), ["role"]);
    assert_eq!(doubted(json!({"name": "a", "actions": [{"name": "find", "resources": []}]})), ["role.actions[0].name"]);
}
