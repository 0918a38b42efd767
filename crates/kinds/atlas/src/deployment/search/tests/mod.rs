//! Search nodes and indexes against the Atlas simulator, with no Kubernetes.

mod beside_cluster;
mod definitions;
mod import;
mod indexes;
mod nodes;

use hawser_engine::Address;
use hawser_test_kit::{Rig, pass, settle};
use serde_json::{Value, json};
use simulated_atlas::Fault;

use crate::api::AtlasSearchIndexConfig;
use crate::deployment::Deployment;
use crate::lifecycle::fixture::told;
use crate::lifecycle::{Decoded, Outcome};
use crate::passes::Simulated;

type Scene = Simulated<Deployment>;

const NOTHING: [&str; 0] = [];
const INDEXES_READY: &str = "AtlasSearchIndexesReady";
const NODES_READY: &str = "SearchNodesReady";

/// A deployment with these fields in its `deploymentSpec`, and the empty configuration `words`. It has no cluster yet.
async fn new_scene(fields: Value) -> Scene {
    let nodes = json!({"instanceSize": "M10", "nodeCount": 3});
    let region = json!({"providerName": "AWS", "regionName": "US_EAST_1", "priority": 7, "electableSpecs": nodes});
    let cluster = json!({"name": "main", "replicationSpecs": [{"regionConfigs": [region]}]});
    let mut scene = Scene::start(json!({"projectRef": {"name": "shop"}, "deploymentSpec": cluster})).await;
    configure(&mut scene, json!({}));
    edit(&mut scene, fields);
    scene
}

/// The same, once it is ready.
async fn running(fields: Value) -> Scene {
    let mut scene = new_scene(fields).await;
    writes(&mut scene).await;
    scene
}

fn edit(scene: &mut Scene, fields: Value) {
    scene.edit(json!({"deploymentSpec": fields}));
}

fn configure(scene: &mut Scene, spec: Value) {
    let address = Address::namespaced::<AtlasSearchIndexConfig>("shop", "words");
    scene.around.insert(address, json!({"metadata": {}, "spec": spec}));
}

fn approve_left_alone(scene: &mut Scene, is_open: bool) {
    scene.test_object = scene.test_object.clone().approving_left_alone(is_open);
}

/// The writes that make the object ready. A destructive one ends in `!`.
async fn writes(scene: &mut Scene) -> Vec<String> {
    let played = settle(scene).await;
    assert_eq!((&played.outcome, scene.atlas.violations()), (&Outcome::Ready, Vec::new()));
    played.writes().map(|it| format!("{it}{}", if it.is_destructive() { "!" } else { "" })).collect()
}

async fn writes_for(scene: &mut Scene, fields: Value) -> Vec<String> {
    edit(scene, fields);
    writes(scene).await
}

/// Plays a few passes, whatever they come to, and returns the last one's message.
async fn struggle(scene: &mut Scene) -> String {
    for _ in 0..4 {
        pass(scene).await;
        scene.wait().await;
    }
    pass(scene).await.outcome.cause().map(|cause| cause.message.clone()).unwrap_or_default()
}

/// Like `False Pending`, or empty if the last pass did not report the condition.
fn condition(scene: &Scene, type_: &str) -> String {
    let conditions = scene.test_object.viewed(|view: &Decoded<Deployment>| view.conditions());
    let found = conditions.iter().find(|it| it.type_ == type_);
    found.map(|it| format!("{} {}", it.status, it.reason).trim().to_owned()).unwrap_or_default()
}

fn remarks(scene: &Scene) -> String {
    scene.notices.iter().map(|notice| notice.message.as_str()).collect()
}

fn reported(scene: &Scene) -> Value {
    json!(scene.test_object.object::<Deployment>().status)["searchIndexes"].take()
}

fn path(scene: &Scene, below: &str) -> String {
    format!("groups/{}/clusters/main/search/{below}", scene.api.project_id())
}

fn in_atlas(scene: &Scene, below: &str) -> Value {
    scene.atlas.get(&path(scene, below)).unwrap()
}

fn search_nodes(size: &str, count: u32) -> Value {
    json!([{"instanceSize": format!("{size}_HIGHCPU_NVME"), "nodeCount": count}])
}

fn text_index(name: &str, mappings: Value) -> Value {
    let search = json!({"mappings": mappings, "searchConfigurationRef": {"name": "words"}});
    json!({"name": name, "DBName": "shop", "collectionName": "books", "type": "search", "search": search})
}

fn dynamic_index(name: &str) -> Value {
    text_index(name, json!({"dynamic": true}))
}

fn vector_fields() -> Value {
    let vector = json!({"type": "vector", "path": "plot", "numDimensions": 8, "similarity": "cosine"});
    json!([vector, {"type": "filter", "path": "year"}])
}

fn vector_index(name: &str) -> Value {
    let search = json!({"fields": vector_fields()});
    json!({"name": name, "DBName": "shop", "collectionName": "books", "type": "vectorSearch", "vectorSearch": search})
}

/// Makes an index as somebody else would, and returns its id.
fn make_by_hand(scene: &Scene, collection: &str, name: &str, definition: Value) -> Value {
    let type_ = if definition["fields"].is_array() { "vectorSearch" } else { "search" };
    let index = json!({"name": name, "database": "shop", "collectionName": collection, "type": type_, "definition": definition});
    scene.atlas.post(&path(scene, "indexes"), index).unwrap()["indexID"].take()
}
