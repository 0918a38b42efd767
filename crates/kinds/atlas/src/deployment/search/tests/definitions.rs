//! What an update sends, and when none is sent.

use kube::CustomResourceExt;

use super::*;
use crate::client::search::{SearchIndex, SearchNodes};
use crate::deployment::search::Definition;
use crate::testing::from;

const ADD: &str = "update search index titles on shop.books";
const REPLACE: &str = "update search index titles on shop.books!";

fn titles(fields: Value) -> Value {
    json!({"searchIndexes": [text_index("titles", json!({"dynamic": false, "fields": fields}))]})
}

fn definition(scene: &Scene) -> Value {
    in_atlas(scene, "indexes")[0]["latestDefinition"].take()
}

#[tokio::test]
async fn what_no_spec_has_stated_survives_adoption_and_edits_until_a_person_approves() {
    let mut scene = running(json!({})).await;
    let (text, filled_in) = (json!({"type": "string"}), json!({"type": "string", "norms": "include"}));
    let fields = json!({"title": filled_in, "theirs": text});
    make_by_hand(&scene, "books", "titles", json!({"mappings": {"fields": fields}, "numPartitions": 2}));
    assert_eq!(writes_for(&mut scene, titles(json!({"title": text}))).await, NOTHING);
    assert!(remarks(&scene).contains("keeps \"mappings.fields.theirs\" in Atlas"), "{}", remarks(&scene));

    assert_eq!(writes_for(&mut scene, titles(json!({"title": text, "author": text}))).await, [ADD]);
    let all = json!({"title": filled_in, "theirs": text, "author": text});
    assert_eq!(definition(&scene), json!({"mappings": {"dynamic": false, "fields": all}, "numPartitions": 2}));

    assert_eq!(writes_for(&mut scene, titles(json!({"author": text}))).await, [REPLACE]);
    assert_eq!(definition(&scene)["mappings"]["fields"], json!({"theirs": text, "author": text}));
    approve_left_alone(&mut scene, true);
    assert_eq!(writes(&mut scene).await, [REPLACE]);
    let mappings = json!({"dynamic": false, "fields": {"author": text}});
    assert_eq!(definition(&scene), json!({"mappings": mappings, "numPartitions": 2}));
}

#[tokio::test]
async fn an_option_that_an_edit_takes_out_goes_and_drift_is_repaired() {
    let mut scene = running(titles(json!({"title": {"type": "string", "store": false}}))).await;
    assert_eq!(writes_for(&mut scene, titles(json!({"title": {"type": "string"}}))).await, [REPLACE]);
    let expected = json!({"mappings": {"dynamic": false, "fields": {"title": {"type": "string"}}}});
    assert_eq!(definition(&scene), expected);

    let by_hand = json!({"definition": {"mappings": {"dynamic": false}}});
    scene.atlas.patch(&path(&scene, "indexes/shop/books/titles"), by_hand).unwrap();
    assert_eq!(writes(&mut scene).await, [ADD]);
    assert_eq!(definition(&scene), expected);
}

#[tokio::test]
async fn an_edit_of_the_configuration_reaches_the_index_once_even_if_the_reply_is_lost() {
    let mut scene = running(json!({"searchIndexes": [dynamic_index("titles")]})).await;
    let filters = json!([{"type": "trim"}, {"type": "lowercase"}]);
    let analyzers = json!([{"name": "whole", "tokenizer": {"type": "keyword"}, "tokenFilters": filters}]);
    configure(&mut scene, json!({"analyzer": "lucene.english", "storedSource": true, "analyzers": analyzers}));
    scene.atlas.inject(Fault::lost_reply().method("PATCH"));
    pass(&mut scene).await;
    assert_eq!(writes(&mut scene).await, NOTHING);
    assert_eq!(definition(&scene)["analyzers"], analyzers);

    configure(&mut scene, json!({"storedSource": true}));
    assert_eq!(writes(&mut scene).await, [REPLACE]);
    assert_eq!(definition(&scene), json!({"mappings": {"dynamic": true}, "storedSource": true}));
}

#[tokio::test]
async fn a_definition_that_atlas_rewords_is_not_sent_again() {
    let mut scene = new_scene(titles(json!({"title": {"type": "string", "store": true}}))).await;
    scene.read_kubernetes = Box::new(|state| {
        for index in state.search.indexes.part.present.values_mut() {
            index.latest_definition = from(json!({"mappings": {"fields": {"title": {"type": "string"}}}}));
        }
    });
    assert_eq!(writes(&mut scene).await, ["create Atlas cluster main", "create search index titles on shop.books"]);
}

#[test]
fn empty_values_and_defaults_are_no_difference_and_the_order_of_filters_is() {
    let changes = |present: Value, stated: Value| {
        Definition::of(&present).difference(&Definition::of(&stated), &Default::default(), true).changes.len()
    };
    let with_filters = |filters: Value| json!({"analyzers": [{"name": "a", "tokenFilters": filters}]});
    let defaults = json!({
        "analyzer": "lucene.standard", "searchAnalyzer": "lucene.standard", "storedSource": false, "synonyms": [],
        "mappings": {"dynamic": false, "fields": {}},
    });
    assert_eq!([changes(defaults.clone(), json!({})), changes(json!({}), defaults)], [0, 0]);
    assert_eq!(changes(with_filters(Value::Null), with_filters(json!([]))), 0);
    assert_eq!(changes(with_filters(json!(["a", "b"])), with_filters(json!(["b", "a"]))), 2);
    let french = json!({"analyzer": "lucene.french"});
    assert_eq!(changes(french, json!({"analyzer": "lucene.french", "searchAnalyzer": "lucene.standard"})), 1);
}

#[test]
fn the_configurations_crd_admits_any_value_where_atlas_takes_several_types() {
    let crd = json!(AtlasSearchIndexConfig::crd());
    let spec = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
    let stored = &spec["properties"]["storedSource"];
    assert!(stored["type"].is_null() && stored["anyOf"].is_null(), "{stored}");
    assert_eq!(stored["x-kubernetes-preserve-unknown-fields"], true);
}

#[test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
fn every_recorded_answer_is_understood() {
    let folder = format!("{}/clouds/atlas-cli", std::env::var("HAWSER_REFERENCE_DIR").unwrap());
    let answers = |topic: &str, call: &str| -> Vec<Value> {
        let all: Vec<Value> =
            serde_json::from_slice(&std::fs::read(format!("{folder}/{topic}.json")).unwrap()).unwrap();
        let is_wanted = |it: &&Value| it["call"].as_str().unwrap().contains(call) && it["method"] != "DELETE";
        all.iter().filter(is_wanted).map(|it| it["response"].clone()).collect()
    };
    let (indexes, nodes) =
        (answers("search-indexes", "_search_indexes"), answers("search-nodes", "_search_deployment"));
    assert_eq!((indexes.len(), nodes.len()), (4, 9));
    for answer in indexes {
        let index: SearchIndex = from(answer.clone());
        assert_eq!(Definition::of(&json!(index.latest_definition)).to_json(), answer["latestDefinition"]);
    }
    for answer in nodes {
        assert_eq!(json!(from::<SearchNodes>(answer.clone()).regions())[0], answer["specs"][0]);
    }
}
