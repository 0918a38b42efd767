//! What `hawser import` makes of search is tidy, and adopts it with no write.

use super::*;
use crate::import::{Import, read_parts};
use crate::lifecycle::fixture::TestObject;

#[tokio::test]
async fn imported_search_is_adopted_with_no_write_and_the_rest_is_named() {
    let mut scene = running(json!({})).await;
    scene.atlas.post(&path(&scene, "deployment"), json!({"specs": search_nodes("S20", 2)})).unwrap();
    let synonyms = json!([{"name": "alike", "analyzer": "lucene.english", "source": {"collection": "words"}}]);
    let english = json!({"mappings": {"dynamic": true}, "analyzer": "lucene.english", "synonyms": synonyms});
    let defaults = json!({"mappings": {"dynamic": false}, "analyzer": "lucene.standard", "storedSource": false});
    for (collection, name, definition) in [
        ("books", "authors", english.clone()),
        ("books", "bare", defaults),
        ("books", "plots", json!({"fields": vector_fields(), "numPartitions": 2})),
        ("books", "titles", english.clone()),
        ("films", "titles", english),
    ] {
        make_by_hand(&scene, collection, name, definition);
    }

    let mut import = Import::default();
    import.project_name = "shop".to_owned();
    read_parts(&mut import, &scene.api).await;
    let of_kind = |kind: &'static str| import.objects.iter().filter(move |it| it["kind"] == kind);
    let configs: Vec<_> = of_kind("AtlasSearchIndexConfig").map(|it| it["spec"].clone()).collect();
    assert_eq!(configs, [json!({"analyzer": "lucene.english"}), json!({})]);
    let unexpressed = import.unexpressed.join("\n");
    assert!(unexpressed.contains("\"plots\" on shop.books of cluster main: \"numPartitions\""), "{unexpressed}");
    assert!(unexpressed.contains("\"titles\" on shop.films of cluster main, since the names"), "{unexpressed}");

    for config in of_kind("AtlasSearchIndexConfig") {
        let name = config["metadata"]["name"].as_str().unwrap();
        scene.around.insert(Address::namespaced::<AtlasSearchIndexConfig>("shop", name), config.clone());
    }
    let spec = of_kind("AtlasDeployment").next().unwrap()["spec"].clone();
    assert_eq!(spec["deploymentSpec"]["searchNodes"], search_nodes("S20", 2));
    assert_eq!(spec["deploymentSpec"]["searchIndexes"][2], vector_index("plots"));
    scene.test_object = TestObject::of(spec);
    assert_eq!(writes(&mut scene).await, NOTHING);
    assert_eq!((remarks(&scene), reported(&scene).as_array().unwrap().len()), (String::new(), 4));
}
