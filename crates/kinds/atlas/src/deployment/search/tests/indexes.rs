//! Which indexes are made and removed, and what the status says of them.

use super::*;

const CREATE: &str = "create search index titles on shop.books";
const DELETE: &str = "delete search index titles on shop.books!";

async fn with_titles() -> Scene {
    running(json!({"searchIndexes": [dynamic_index("titles")]})).await
}

#[tokio::test]
async fn the_status_has_each_index_as_the_go_operator_words_it() {
    let scene = running(json!({"searchIndexes": [dynamic_index("titles"), vector_index("plots")]})).await;
    let present = in_atlas(&scene, "indexes");
    assert_eq!(present[0]["latestDefinition"], json!({"mappings": {"dynamic": true}}));
    assert_eq!(present[1]["latestDefinition"], json!({"fields": vector_fields()}));
    let message = "Atlas search index status: READY";
    let entry = |it: &Value| json!({"name": it["name"], "ID": it["indexID"], "status": "Ready", "message": message});
    assert_eq!(reported(&scene), json!([entry(&present[0]), entry(&present[1])]));
}

#[tokio::test]
async fn only_the_objects_own_indexes_are_removed_even_after_a_lost_reply() {
    let mut scene = running(json!({})).await;
    make_by_hand(&scene, "books", "theirs", json!({"mappings": {"dynamic": true}}));
    edit(&mut scene, json!({"searchIndexes": [dynamic_index("titles")]}));
    scene.atlas.inject(Fault::lost_reply().method("POST"));
    pass(&mut scene).await;
    assert_eq!(writes_for(&mut scene, json!({"searchIndexes": []})).await, [DELETE]);
    assert_eq!((&in_atlas(&scene, "indexes")[0]["name"], reported(&scene)), (&json!("theirs"), Value::Null));
}

#[tokio::test]
async fn a_list_that_is_left_out_removes_nothing_and_leaves_the_go_operator_nothing_to_remove() {
    let mut scene = with_titles().await;
    assert_eq!(writes_for(&mut scene, json!({"searchIndexes": null})).await, NOTHING);
    assert!(remarks(&scene).contains("searchIndexes is left out, and Atlas keeps \"titles on shop.books\""));
    assert_eq!(reported(&scene), Value::Null);
    assert_eq!(writes_for(&mut scene, json!({"searchIndexes": []})).await, [DELETE]);
}

#[tokio::test]
async fn an_id_that_the_go_operator_left_in_the_status_is_ownership() {
    let mut scene = running(json!({})).await;
    let id = make_by_hand(&scene, "books", "titles", json!({"mappings": {"dynamic": true}}));
    let left = json!([{"name": "titles", "ID": id, "status": "InProgress", "message": ""}]);
    scene.test_object.set_status(json!({"searchIndexes": left}));
    let written = writes_for(&mut scene, json!({"searchIndexes": [vector_index("plots")]})).await;
    assert_eq!(written, ["create search index plots on shop.books", DELETE]);
}

#[tokio::test]
async fn an_index_on_a_missing_collection_holds_up_no_other_and_removes_nothing() {
    let mut scene = with_titles().await;
    let mut moved = dynamic_index("titles");
    moved["collectionName"] = json!("boks");
    edit(&mut scene, json!({"searchIndexes": [moved, vector_index("plots")]}));
    scene.atlas.inject(Fault::error(400, "ATLAS_SEARCH_COLLECTION_NOT_FOUND").method("POST"));
    let message = pass(&mut scene).await.outcome.into_problem().unwrap().message;
    assert!(message.starts_with("search index titles on shop.boks: its collection does not exist yet"), "{message}");
    let states = in_atlas(&scene, "indexes");
    assert_eq!([&states[0]["status"], &states[1]["status"]], ["READY", "PENDING"]);
    assert_eq!(reported(&scene)[0]["status"], "Error");
    assert_eq!(writes(&mut scene).await, ["create search index titles on shop.boks", DELETE]);
}

#[tokio::test]
async fn a_missing_configuration_removes_nothing_and_keeps_the_id() {
    let mut scene = running(json!({"searchIndexes": [dynamic_index("titles"), vector_index("plots")]})).await;
    scene.around = Default::default();
    edit(&mut scene, json!({"searchIndexes": [dynamic_index("titles")]}));
    assert!(struggle(&mut scene).await.ends_with("AtlasSearchIndexConfig shop/words does not exist"));
    let present = in_atlas(&scene, "indexes");
    assert_eq!((&reported(&scene)[0]["ID"], &present[1]["status"]), (&present[0]["indexID"], &json!("READY")));
}

#[tokio::test]
async fn only_an_edit_or_an_approval_replaces_an_index_of_another_type() {
    let mut scene = with_titles().await;
    assert_eq!(writes_for(&mut scene, json!({"searchIndexes": [vector_index("titles")]})).await, [DELETE, CREATE]);

    let mut scene = running(json!({})).await;
    make_by_hand(&scene, "books", "titles", json!({"mappings": {"dynamic": true}}));
    assert_eq!(writes_for(&mut scene, json!({"searchIndexes": [vector_index("titles")]})).await, NOTHING);
    assert!(remarks(&scene).contains("keeps the type search in Atlas"));
    approve_left_alone(&mut scene, true);
    assert_eq!(writes(&mut scene).await, [DELETE, CREATE]);
}

#[tokio::test]
async fn a_failed_index_is_reported_and_takes_an_edit() {
    let mut scene = with_titles().await;
    scene.atlas.set_search_index_status(scene.api.project_id(), "main", "titles", "FAILED").unwrap();
    assert_eq!(struggle(&mut scene).await, "search index titles on shop.books: Atlas could not build it (FAILED)");
    assert_eq!(condition(&scene, INDEXES_READY), "False SearchIndexesNotReady");
    configure(&mut scene, json!({"analyzer": "lucene.english"}));
    assert_eq!(writes(&mut scene).await, ["update search index titles on shop.books"]);
}

#[tokio::test]
async fn mistakes_are_named_and_write_nothing() {
    let mut scene = with_titles().await;
    let mut untyped = dynamic_index("titles");
    untyped["type"] = json!("vectorSearch");
    for (indexes, reason, message) in [
        (
            json!([dynamic_index("a"), vector_index("a")]),
            "SearchIndexesNamesAreNotUnique",
            "the name \"a\" is repeated",
        ),
        (json!([untyped]), "InvalidSpec", "[0].vectorSearch: an index of this type needs it"),
        (json!([text_index("a", json!({"fields": []}))]), "InvalidSpec", "[0].search.mappings.fields: must be a map"),
        (json!([text_index("a", json!({"dinamic": true}))]), "InvalidSpec", "did you mean dynamic?"),
    ] {
        edit(&mut scene, json!({"searchIndexes": indexes}));
        scene.atlas.clear_requests();
        assert!(struggle(&mut scene).await.contains(message), "{message}");
        assert_eq!((condition(&scene, INDEXES_READY), scene.atlas.writes().len()), (format!("False {reason}"), 0));
    }
}
