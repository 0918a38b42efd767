use hawser_engine::Address;
use hawser_test_kit::Rig;

use super::*;
use crate::lifecycle::fixture::told;
use crate::project::Project;
use crate::sharing::Sharer;

type Scene = Simulated<Project>;

async fn project(roles: Value) -> Scene {
    Scene::project(json!({"customRoles": roles})).await
}

fn heir_of(name: &str, parent: &str) -> Value {
    json!({"name": name, "inheritedRoles": [{"name": parent, "database": "admin"}]})
}

fn in_status(scene: &Scene) -> Vec<String> {
    let roles = scene.test_object.viewed(|view: &Decoded<Project>| view.status().custom_roles);
    roles.into_iter().map(|it| format!("{} {}", it.name.unwrap(), it.status.unwrap())).collect()
}

fn add_standalone(scene: &mut Scene, role: Value) {
    let address = Address::namespaced::<AtlasCustomRole>("shop", "standalone");
    scene.around.add_rival(&Sharer {
        address,
        object: json!({"metadata": {}, "spec": {"role": role}}),
        has_precedence: true,
    });
}

#[tokio::test]
async fn roles_are_created_after_those_they_inherit_and_deleted_before_them() {
    let mut scene = project(json!([heir_of("c", "b"), heir_of("b", "a"), reader("a")])).await;
    seed(&scene, "theirs");
    assert_eq!(writes(&mut scene).await, ["create custom role a", "create custom role b", "create custom role c"]);
    assert_eq!(in_status(&scene), ["c OK", "b OK", "a OK"]);
    scene.edit(json!({"customRoles": []}));
    assert_eq!(writes(&mut scene).await, ["delete custom role c!", "delete custom role b!", "delete custom role a!"]);
    assert_eq!((in_status(&scene).len(), scene.api.custom_roles().await.unwrap().len()), (0, 1));
}

#[tokio::test]
async fn a_dropped_role_stays_while_a_listed_one_inherits_it() {
    let mut scene = project(json!([heir_of("b", "a"), reader("a")])).await;
    writes(&mut scene).await;
    scene.edit(json!({"customRoles": [heir_of("b", "a")]}));
    let played = pass(&mut scene).await;
    assert_eq!(played.writes().count(), 0);
    assert!(played.outcome.cause().unwrap().message.starts_with("custom role a is not deleted"), "{played:?}");
    scene.edit(json!({"customRoles": []}));
    assert_eq!(writes(&mut scene).await.len(), 2);
}

#[tokio::test]
async fn a_dropped_role_stays_while_a_role_that_is_still_wanted_has_its_privileges() {
    let silent = json!({"name": "b", "actions": finding(&["carts"])});
    let cases = [
        ("through a role that is dropped too", json!([heir_of("c", "b")]), None),
        ("by a list that the spec leaves out", json!([heir_of("c", "b"), silent]), None),
        ("as the role of another object", json!([heir_of("c", "b")]), Some(heir_of("b", "a"))),
    ];
    for (how, listed, standalone) in cases {
        let mut scene = project(json!([heir_of("c", "b"), heir_of("b", "a"), reader("a")])).await;
        writes(&mut scene).await;
        scene.edit(json!({"customRoles": listed}));
        standalone.into_iter().for_each(|role| add_standalone(&mut scene, role));
        let played = pass(&mut scene).await;
        assert!(scene.api.custom_role("a").await.unwrap().is_some(), "{how}");
        assert!(played.outcome.cause().unwrap().message.starts_with("custom role a is not deleted"), "{played:?}");
    }
}

#[tokio::test]
async fn a_list_that_is_left_out_keeps_its_roles_until_it_comes_back_without_them() {
    let mut scene = project(json!([reader("a"), reader("b")])).await;
    writes(&mut scene).await;
    scene.edit(json!({"customRoles": null}));
    assert_eq!(writes(&mut scene).await, [""; 0]);
    assert!(scene.notices[0].message.starts_with(r#"spec.customRoles is left out, and Atlas keeps "a", "b""#));
    scene.edit(json!({"customRoles": [reader("b")]}));
    assert_eq!(writes(&mut scene).await, ["delete custom role a!"]);
}

#[tokio::test]
async fn a_refused_role_holds_up_only_deletions() {
    let mut scene = project(json!([reader("old")])).await;
    writes(&mut scene).await;
    scene.edit(json!({"customRoles": [heir_of("bad", "missing"), reader("good")]}));
    let cause = pass(&mut scene).await.outcome.into_problem().unwrap();
    assert!(cause.reason == FAILED && cause.message.starts_with("custom role bad: Atlas answered 400"), "{cause:?}");
    assert_eq!(in_status(&scene), ["bad FAILED", "good OK"]);
    scene.edit(json!({"customRoles": [reader("good")]}));
    assert_eq!(writes(&mut scene).await, ["delete custom role old!"]);
}

#[tokio::test]
async fn a_role_that_is_a_users_only_one_is_reported_and_deleted_once_the_user_has_gone() {
    let mut scene = project(json!([reader("a")])).await;
    writes(&mut scene).await;
    let (id, roles) = (scene.api.project_id().to_owned(), json!([{"roleName": "a", "databaseName": "admin"}]));
    let user =
        json!({"groupId": id, "username": "app", "databaseName": "admin", "password": "long-enough", "roles": roles});
    scene.atlas.post(&format!("groups/{id}/databaseUsers"), user).unwrap();
    scene.edit(json!({"customRoles": []}));
    let outcome = pass(&mut scene).await.outcome;
    assert!(matches!(&outcome, Outcome::Retry(cause) if cause.message.contains("IN_USE_BY_USERS")), "{outcome:?}");
    assert_eq!(in_status(&scene), ["a FAILED"]);
    scene.atlas.delete(&format!("groups/{id}/databaseUsers/admin/app")).unwrap();
    assert_eq!(writes(&mut scene).await, ["delete custom role a!"]);
}

#[tokio::test]
async fn a_role_whose_reply_was_lost_is_still_the_projects() {
    let mut scene = project(json!([reader("a")])).await;
    scene.atlas.inject(Fault::lost_reply().method("POST"));
    assert_eq!(pass(&mut scene).await.outcome.cause().unwrap().reason, FAILED);
    scene.edit(json!({"customRoles": [reader("b")]}));
    assert_eq!(writes(&mut scene).await, ["create custom role b", "delete custom role a!"]);
}

#[tokio::test]
async fn a_standalone_role_wins_a_disagreement_and_keeps_the_role_that_moves_to_it() {
    let mut scene = project(json!([reader("a")])).await;
    add_standalone(&mut scene, heir_of("a", "backup"));
    assert_eq!(writes(&mut scene).await, ["create custom role a"], "they state different lists");

    add_standalone(&mut scene, reader("a"));
    scene.edit(json!({"customRoles": [{"name": "a", "actions": finding(&["carts"])}]}));
    let played = pass(&mut scene).await;
    assert_eq!((played.writes().count(), played.outcome.cause().unwrap().reason), (0, Reason::Conflict));
    scene.edit(json!({"customRoles": []}));
    assert_eq!(writes(&mut scene).await, [""; 0]);
}

#[tokio::test]
async fn what_the_go_operator_left_needs_no_step() {
    let mut role = reader("a");
    role["actions"][0]["resources"][0]["cluster"] = json!(false);
    role["inheritedRoles"] = json!([{"name": "read", "database": "logs"}]);
    let mut scene = project(json!([role])).await;
    seed(&scene, "a");
    scene.test_object =
        scene.test_object.applied().with(json!({"status": {"customRoles": [{"name": "a", "status": "OK"}]}}));
    scene.observe().await.unwrap();
    assert_eq!(told(&scene.plan()), ["Ready"]);
    pass(&mut scene).await;
    assert_eq!((in_status(&scene), scene.notices.len()), (vec!["a OK".to_owned()], 0));
}

#[tokio::test]
async fn a_repeated_name_is_refused() {
    let mut scene = project(json!([reader("a"), reader("a")])).await;
    assert_eq!(pass(&mut scene).await.outcome.cause().unwrap().message, r#"spec.customRoles: "a" is repeated"#);
}
