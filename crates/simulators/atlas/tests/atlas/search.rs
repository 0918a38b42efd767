//! Search nodes and search indexes, also against the answers that real Atlas gave MongoDB's command line.

use serde_json::{Value, json};

use crate::support::*;

const NODES: &str = "clusters/main/search/deployment";
const INDEXES: &str = "clusters/main/search/indexes";

async fn send(t: &Session, method: &str, path: &str, body: Value) -> Answer {
    t.send_as(method, path, "2024-05-30", &body).await
}

async fn read(t: &Session, path: &str) -> Answer {
    send(t, "GET", path, Value::Null).await
}

async fn read_nodes(t: &Session) -> Value {
    t.send_as("GET", NODES, "2025-03-12", &Value::Null).await.ok()
}

fn nodes(count: u32) -> Value {
    json!({"specs": [{"instanceSize": "S20_HIGHCPU_NVME", "nodeCount": count}]})
}

fn text_index(name: &str) -> Value {
    json!({"database": "shop", "collectionName": "items", "name": name, "definition": {"mappings": {"dynamic": true}}})
}

#[tokio::test]
async fn search_nodes_follow_the_regions_and_state_of_their_cluster() {
    let t = Session::start().await;
    let regions = [
        region(json!({})),
        region(json!({"regionName": "US_WEST_2", "priority": 6, "electableSpecs": {"nodeCount": 2}})),
    ];
    t.atlas.post(&format!("groups/{}/clusters", t.project), replica_set(&regions)).unwrap();
    send(&t, "PATCH", NODES, nodes(2)).await.refused(400, "ATLAS_SEARCH_DEPLOYMENT_DOES_NOT_EXIST");
    let created = send(&t, "POST", NODES, nodes(2)).await.ok();
    assert_eq!(created["effectiveSpecs"][1]["regionName"], "US_WEST_2");
    send(&t, "POST", NODES, nodes(2)).await.refused(400, "ATLAS_SEARCH_DEPLOYMENT_ALREADY_EXISTS");
    t.atlas.advance().await;

    t.patch("clusters/main", json!({"paused": true})).await.ok();
    assert_eq!(read_nodes(&t).await["stateName"], "PAUSED");
    send(&t, "PATCH", NODES, nodes(3)).await.refused(409, "CANNOT_UPDATE_PAUSED_CLUSTER");
    t.patch("clusters/main", json!({"paused": false})).await.ok();

    send(&t, "DELETE", NODES, Value::Null).await.ok();
    assert_eq!(read_nodes(&t).await["stateName"], "UPDATING");
    t.atlas.advance().await;
    assert_eq!(read_nodes(&t).await, json!({}));
    t.assert_conforms();
    // The older version, whose end the description announces, has an error for absent nodes.
    read(&t, NODES).await.refused(400, "ATLAS_SEARCH_DEPLOYMENT_DOES_NOT_EXIST");
    send(&t, "POST", NODES, nodes(1)).await.invalid("nodeCount");
}

#[tokio::test]
async fn an_index_is_built_rebuilt_and_deleted_slowly() {
    let t = Session::with_cluster("M10").await;
    let created = send(&t, "POST", INDEXES, text_index("words")).await.ok();
    let at = format!("{INDEXES}/{}", created["indexID"].as_str().unwrap());
    send(&t, "POST", INDEXES, text_index("words")).await.refused(409, "ATLAS_SEARCH_DUPLICATE_INDEX");
    let fields = json!([{"type": "vector", "path": "plot", "numDimensions": 3, "similarity": "cosine"}]);
    let vector =
        json!({"collectionName": "films", "type": "vectorSearch", "definition": {"mappings": null, "fields": fields}});
    send(&t, "POST", INDEXES, with(text_index("words"), vector)).await.ok();
    assert_eq!(read(&t, INDEXES).await.ok().as_array().unwrap().len(), 2);
    assert_eq!(read(&t, &format!("{INDEXES}/shop/films")).await.ok()[0]["latestDefinition"], json!({"fields": fields}));
    for status in ["PENDING", "BUILDING", "READY"] {
        assert_eq!(read(&t, &format!("{INDEXES}/shop/items/words")).await.ok()["status"], status);
        t.atlas.advance().await;
    }

    t.atlas.set_search_index_status(&t.project, "main", "words", "STALE").unwrap();
    assert_eq!(read(&t, &at).await.ok()["status"], "STALE");
    // MongoDB's own operator sends these nulls.
    let patch = json!({"definition": {"mappings": {"dynamic": false, "fields": null}, "storedSource": null}});
    let changed = send(&t, "PATCH", &at, patch).await.ok();
    assert_eq!(changed["latestDefinition"], json!({"mappings": {"dynamic": false}}));
    assert_eq!((&changed["status"], &changed["queryable"]), (&json!("PENDING"), &json!(true)));

    send(&t, "DELETE", &at, Value::Null).await.ok();
    assert_eq!(read(&t, &at).await.ok()["status"], "DELETING");
    t.atlas.advance().await;
    read(&t, &at).await.refused(404, "ATLAS_SEARCH_INDEX_NOT_FOUND");
    t.assert_conforms();
}

#[tokio::test]
async fn nodes_and_indexes_go_with_their_cluster() {
    let t = Session::with_cluster("M10").await;
    send(&t, "POST", NODES, nodes(2)).await.ok();
    send(&t, "POST", INDEXES, text_index("words")).await.ok();
    assert_eq!(t.atlas.leftovers().await[2..], ["search nodes shop/main", "search index shop/main/shop.items/words"]);
    t.atlas.delete(&format!("groups/{}/clusters/main", t.project)).unwrap();
    read(&t, INDEXES).await.refused(404, "CLUSTER_NOT_FOUND");
    t.post("clusters", replica_set(&[region(json!({}))])).await.ok();
    send(&t, "POST", INDEXES, text_index("words")).await.refused(400, "ATLAS_SEARCH_COLLECTION_NOT_FOUND");
    assert_eq!(t.atlas.leftovers().await, ["project shop", "cluster shop/main"]);
}

#[tokio::test]
async fn bad_definitions_and_what_a_free_cluster_cannot_have_are_refused() {
    let t = Session::with_cluster("M0").await;
    for (definition, attribute) in [
        (json!({"analyzer": "lucene.klingon"}), "analyzer"),
        (json!({"fields": []}), "fields"),
        (json!({"mappings": {"dynamic": "yes"}}), "dynamic"),
    ] {
        send(&t, "POST", INDEXES, with(text_index("words"), json!({"definition": definition})))
            .await
            .invalid(attribute);
    }
    for name in ["one", "two", "three"] {
        send(&t, "POST", INDEXES, text_index(name)).await.ok();
    }
    send(&t, "POST", INDEXES, text_index("four")).await.refused(400, "MAXIMUM_INDEXES_FOR_TENANT_EXCEEDED");
    send(&t, "POST", NODES, nodes(2)).await.refused(400, "ATLAS_SEARCH_DEPLOYMENT_INVALID_ATTRIBUTE");
}

/// The answer with `true` in place of each value that Atlas makes up.
fn comparable(mut answer: Value) -> Value {
    for pointer in ["/id", "/groupId", "/indexID", "/latestDefinitionVersion/createdAt"] {
        if let Some(made_up) = answer.pointer_mut(pointer) {
            *made_up = json!(true);
        }
    }
    answer
}

/// Replays the calls below `search` that one test of the command line made, and returns how many there were.
/// The requests were not recorded, so each is made from its answer.
async fn replay(topic: &str, test: &str) -> usize {
    let t = Session::with_cluster("M20").await;
    let mut exchanges = recorded(topic);
    exchanges.retain(|it| {
        it["source"].as_str().unwrap().starts_with(test) && it["call"].as_str().unwrap().contains("_search_")
    });
    let mut newest_index = String::new();
    for exchange in &exchanges {
        let (method, real) = (exchange["method"].as_str().unwrap(), &exchange["response"]);
        let definition = json!({"definition": real["latestDefinition"]});
        let (path, body) = match (topic, method) {
            ("search-nodes", "GET" | "DELETE") => (NODES, Value::Null),
            ("search-nodes", _) => (NODES, json!({"specs": real["specs"]})),
            (_, "POST") => {
                let identity = ["database", "collectionName", "name", "type"].map(|field| (field, real[field].clone()));
                (INDEXES, with(definition, Value::from_iter(identity)))
            }
            (_, "PATCH") => (newest_index.as_str(), definition),
            _ => (newest_index.as_str(), Value::Null),
        };
        if method == "GET" && real["stateName"] == "IDLE" {
            t.atlas.advance().await;
        }
        let answer = t.send_as(method, path, if method == "GET" { "2025-03-12" } else { "2024-05-30" }, &body).await;
        if let Some(id) = answer.body["indexID"].as_str() {
            newest_index = format!("{INDEXES}/{id}");
        }
        let expected = (exchange["status"].clone(), comparable(real.clone()));
        assert_eq!((json!(answer.status), comparable(answer.body)), expected, "{}", exchange["source"]);
    }
    t.assert_conforms();
    exchanges.len()
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn recorded_search_nodes() {
    assert_eq!(replay("search-nodes", "TestSearchNodes/").await, 10);
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn recorded_search_indexes() {
    assert_eq!(replay("search-indexes", "TestSearch/").await, 5);
}
