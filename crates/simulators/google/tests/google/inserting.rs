//! What an insert accepts, and how the attachment reads back.

use serde_json::{Value, json};
use simulated_google::{Delivery, ProjectForm, Settings};

use crate::scene::*;

#[tokio::test]
async fn links_are_completed_lists_reordered_and_empty_ones_dropped() {
    let scene = Scene::new().await;
    let subnets = [subnet("a").replace("/v1/", "/beta/"), "projects/shop/regions/us-west1/subnetworks/b".into()];
    let read = scene.create(json!({"natSubnets": subnets, "consumerRejectLists": [], "description": ""})).await;
    assert_eq!(read["natSubnets"], json!([subnet("b"), subnet("a")]));
    assert_eq!(read.get("consumerRejectLists"), None);
    assert_eq!(read["description"], "");
    assert_eq!(scene.google.leftovers().await, ["projects/shop/regions/us-west1/serviceAttachments/orders"]);

    scene.google.configure(|options| (options.reorder_lists, options.omit_zero_values) = (false, true));
    let read = scene.get(ORDERS).await.body;
    assert_eq!(read["natSubnets"], json!([subnet("a"), subnet("b")]));
    assert_eq!((read.get("description"), read.get("reconcileConnections")), (None, None));
}

#[tokio::test]
async fn ids_are_exact_decimal_strings() {
    let read = Scene::with(|options| options.next_id = u64::MAX).await.create(json!({})).await;
    assert_eq!(read["id"], "18446744073709551615");
    assert_eq!(read["pscServiceAttachmentId"]["low"], read["id"]);
}

#[tokio::test]
async fn projects_read_back_in_the_chosen_form() {
    let scene = Scene::new().await;
    scene.google.add_project("buyer", 7);
    let by_number = subnet("a").replace("shop", "42");
    scene.create(json!({"natSubnets": [by_number], "consumerRejectLists": ["7", "buyer"]})).await;
    for (form, consumers, link) in [
        (ProjectForm::AsSent, ["buyer", "7"], &by_number),
        (ProjectForm::Id, ["buyer", "buyer"], &subnet("a")),
        (ProjectForm::Number, ["7", "7"], &by_number),
    ] {
        scene.google.configure(|options| (options.consumer_projects, options.linked_projects) = (form, form));
        let read = scene.get(&ORDERS.replace("shop", "42")).await.body;
        assert_eq!((&read["consumerRejectLists"], &read["natSubnets"]), (&json!(consumers), &json!([link])));
        assert_eq!(path_of(&read["selfLink"]), ORDERS);
    }
}

#[tokio::test]
async fn bad_bodies_are_refused_and_create_nothing() {
    let scene = Scene::with(|options| options.require_known_consumers = true).await;
    let elsewhere = scene.google.add_subnetwork(PROJECT, "us-east1", "a");
    let limit = |limit: Value| json!({"consumerAcceptLists": [{"projectIdOrNum": "shop", "connectionLimit": limit}]});
    let automatic = json!({"connectionPreference": "ACCEPT_AUTOMATIC", "consumerRejectLists": ["shop"]});
    for (changes, status, reason, words) in [
        (json!({"labels": {}}), 400, "invalid", "labels"),
        (json!({"connectionPreference": "SOMETIMES"}), 400, "invalid", "SOMETIMES"),
        (json!({"name": "Orders"}), 400, "invalid", "resource.name"),
        (limit(json!(-1)), 400, "invalid", "connectionLimit"),
        (json!({"consumerAcceptLists": [{"connectionLimit": 1}]}), 400, "required", "projectIdOrNum"),
        (json!({"natSubnets": []}), 400, "required", "natSubnets"),
        (json!({"targetService": null}), 400, "required", "targetService"),
        (json!({"natSubnets": ["a"]}), 400, "invalid", "malformed"),
        (json!({"natSubnets": [rule("a")]}), 400, "invalid", "malformed"),
        (json!({"natSubnets": [elsewhere]}), 400, "invalid", "region"),
        (json!({"natSubnets": [subnet("none")]}), 404, "notFound", "subnetworks/none"),
        (json!({"targetService": rule("none")}), 404, "notFound", "forwardingRules/none"),
        (json!({"consumerRejectLists": ["projects/shop"]}), 400, "invalid", "project id or number"),
        (json!({"consumerRejectLists": ["nobody"]}), 400, "invalid", "not found"),
        (json!({"consumerRejectLists": vec!["shop"; 65]}), 400, "invalid", "At most 64"),
        (automatic, 400, "invalid", "Incorrect combination"),
    ] {
        scene.insert(changes).await.assert_refused(status, reason, words);
    }
    assert!(scene.google.leftovers().await.is_empty());
}

#[tokio::test]
async fn bad_paths_are_refused() {
    let scene = Scene::new().await;
    scene.get(&ORDERS.replace("shop", "other")).await.assert_refused(404, "notFound", "'projects/other'");
    scene.get(&ORDERS.replace("orders", "a%2Fb")).await.assert_refused(400, "invalid", "'a/b'");
    scene.get(&ORDERS.replace("us-west1", "West")).await.assert_refused(400, "invalid", "'region'");
}

#[tokio::test]
async fn bare_names_can_be_allowed() {
    let scene = Scene::with(|options| options.accept_bare_names = true).await;
    assert_eq!(scene.create(json!({"targetService": "b"})).await["targetService"], rule("b"));
}

#[tokio::test]
async fn a_name_a_subnet_and_a_rule_serve_one_attachment() {
    let scene = Scene::new().await;
    let seed = |name| scene.google.seed_attachment(PROJECT, REGION, name, Settings::new(&rule("b"), &subnet("b")));
    seed("first").unwrap();
    assert!(seed("second").unwrap_err().to_string().contains("already being used"));
    scene.insert(json!({"name": "first"})).await.assert_refused(409, "alreadyExists", "serviceAttachments/first");
    for taken in [json!({"natSubnets": [subnet("b").replace("shop", "42")]}), json!({"targetService": rule("b")})] {
        scene.insert(taken).await.assert_refused(400, "resourceInUseByAnotherResource", "serviceAttachments/first");
    }

    scene.google.configure(|options| options.already_in_use = Delivery::Operation);
    let insert = scene.insert(json!({"targetService": rule("b")})).await;
    assert_failed(&scene.wait(&insert).await, 400, "RESOURCE_IN_USE_BY_ANOTHER_RESOURCE");

    scene.google.delete_attachment(PROJECT, REGION, "first").unwrap();
    assert_eq!(scene.create(json!({"targetService": rule("b")})).await["targetService"], rule("b"));
}
