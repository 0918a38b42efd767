//! Search nodes: their life, and what never makes them fewer.

use hawser_engine::Describe;

use super::*;
use crate::deployment::search;
use crate::lifecycle::{Lifecycle, Reason};
use crate::testing::client;

const CREATE: &str = "create search nodes of Atlas cluster main";
const UPDATE: &str = "update search nodes of Atlas cluster main";
const REDUCE: &str = "update search nodes of Atlas cluster main!";
const DELETE: &str = "delete search nodes of Atlas cluster main!";

#[tokio::test]
async fn nodes_are_made_changed_and_removed_and_each_change_is_awaited() {
    let mut scene = running(json!({})).await;
    for (nodes, reason) in [
        (search_nodes("S20", 2), "False SearchNodesCreating"),
        (search_nodes("S30", 3), "False SearchNodesUpdating"),
        (json!([]), "False SearchNodesDeleting"),
    ] {
        edit(&mut scene, json!({"searchNodes": nodes}));
        for expected_writes in [1, 0] {
            assert_eq!(pass(&mut scene).await.writes().count(), expected_writes);
            assert_eq!([NODES_READY, "DeploymentReady"].map(|it| condition(&scene, it)), [reason, "True"]);
        }
        assert_eq!(writes(&mut scene).await, NOTHING);
        assert_eq!(in_atlas(&scene, "deployment")["specs"][0], nodes[0]);
    }
    scene.atlas.clear_requests();
    pass(&mut scene).await;
    assert_eq!((scene.atlas.requests().len(), condition(&scene, NODES_READY)), (1, String::new()));
}

#[tokio::test]
async fn an_edit_waits_for_the_nodes_to_be_idle() {
    let mut scene = running(json!({})).await;
    edit(&mut scene, json!({"searchNodes": search_nodes("S20", 2)}));
    pass(&mut scene).await;
    edit(&mut scene, json!({"searchNodes": search_nodes("S20", 3)}));
    assert_eq!(pass(&mut scene).await.writes().count(), 0);
    assert_eq!(told(&scene.plan()), [&format!("({UPDATE})"), "SearchNodesCreating"]);
    assert_eq!(writes(&mut scene).await, [UPDATE]);
}

#[tokio::test]
async fn only_an_edit_or_an_approval_makes_them_fewer_or_smaller() {
    let mut scene = running(json!({})).await;
    scene.atlas.post(&path(&scene, "deployment"), json!({"specs": search_nodes("S40", 4)})).unwrap();
    assert_eq!(writes_for(&mut scene, json!({"searchNodes": search_nodes("S20", 3)})).await, NOTHING);
    assert!(remarks(&scene).contains("nodeCount stays 4") && remarks(&scene).contains("stays S40_HIGHCPU_NVME"));

    assert_eq!(writes_for(&mut scene, json!({"searchNodes": search_nodes("S20", 5)})).await, [UPDATE]);
    assert_eq!(in_atlas(&scene, "deployment")["specs"], search_nodes("S40", 5));
    assert_eq!(writes_for(&mut scene, json!({"searchNodes": search_nodes("S20", 2)})).await, [REDUCE]);
    assert_eq!(in_atlas(&scene, "deployment")["specs"], search_nodes("S40", 2));
    approve_left_alone(&mut scene, true);
    assert_eq!(writes(&mut scene).await, [REDUCE]);
    assert_eq!(in_atlas(&scene, "deployment")["specs"], search_nodes("S20", 2));
}

#[tokio::test]
async fn nodes_that_are_left_out_stay_until_the_list_is_empty_or_a_person_approves() {
    for is_approved in [false, true] {
        let mut scene = running(json!({"searchNodes": search_nodes("S20", 2)})).await;
        assert_eq!(writes_for(&mut scene, json!({"searchNodes": null})).await, NOTHING);
        assert!(remarks(&scene).contains("searchNodes is left out, and Atlas keeps \"2 nodes of S20_HIGHCPU_NVME\""));
        approve_left_alone(&mut scene, is_approved);
        let nodes = if is_approved { Value::Null } else { json!([]) };
        assert_eq!(writes_for(&mut scene, json!({"searchNodes": nodes})).await, [DELETE]);
    }
}

#[tokio::test]
async fn nodes_that_somebody_else_made_are_not_even_read() {
    let mut scene = running(json!({})).await;
    scene.atlas.post(&path(&scene, "deployment"), json!({"specs": search_nodes("S20", 2)})).unwrap();
    scene.atlas.clear_requests();
    assert_eq!(writes_for(&mut scene, json!({"searchNodes": [], "searchIndexes": []})).await, NOTHING);
    assert!(scene.atlas.requests().iter().all(|request| !request.path.contains("/search/")));
}

#[tokio::test]
async fn nodes_whose_reply_was_lost_are_still_the_objects_and_come_back_if_deleted_in_atlas() {
    let mut scene = running(json!({})).await;
    edit(&mut scene, json!({"searchNodes": search_nodes("S20", 2)}));
    scene.atlas.inject(Fault::lost_reply().method("POST"));
    pass(&mut scene).await;
    assert_eq!(writes_for(&mut scene, json!({"searchNodes": []})).await, [DELETE]);

    writes_for(&mut scene, json!({"searchNodes": search_nodes("S20", 2)})).await;
    scene.atlas.delete(&path(&scene, "deployment")).unwrap();
    assert_eq!(writes(&mut scene).await, [CREATE]);
}

#[tokio::test]
async fn a_tier_or_an_atlas_without_search_nodes_is_named() {
    let mut scene = new_scene(json!({"searchNodes": search_nodes("S20", 2)})).await;
    // With no cluster, this client is only asked what kind of Atlas it stands for, and sends nothing.
    let government = client(&scene.atlas, "https://cloud.mongodbgov.com/");
    let object = scene.test_object.object::<Deployment>();
    let view = Decoded::of(&object, jiff::Timestamp::UNIX_EPOCH);
    let failure = search::observe(&view, &government, None, &scene.around).await.nodes.failure;
    assert_eq!(failure.map(|it| it.reason), Some(Reason::AtlasGovUnsupported));

    let free = json!({"providerName": "TENANT", "backingProviderName": "AWS", "regionName": "US_EAST_1"});
    edit(&mut scene, json!({"replicationSpecs": [{"regionConfigs": [free]}]}));
    let faults = Lifecycle::<Deployment>::check(&scene.test_object.object::<Deployment>());
    assert_eq!(
        Vec::from_iter(faults.iter().map(ToString::to_string)),
        ["spec.deploymentSpec.searchNodes: only a dedicated cluster, of M10 or more, can have search nodes"]
    );
}
