use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn each_api_serves_only_its_own_clusters() {
    let t = Session::with_cluster("M10").await;
    let flex =
        |name| json!({"name": name, "providerSettings": {"backingProviderName": "GCP", "regionName": "CENTRAL_US"}});
    t.post("flexClusters", flex("main")).await.refused(400, "DUPLICATE_CLUSTER_NAME");
    assert_eq!(t.post("flexClusters", flex("small")).await.ok()["stateName"], "CREATING");
    t.get("clusters/small").await.refused(400, "CANNOT_USE_FLEX_CLUSTER_IN_CLUSTER_API");
    t.get("flexClusters/main").await.refused(400, "CANNOT_USE_NON_FLEX_CLUSTER_IN_FLEX_API");
    for list in ["clusters", "flexClusters"] {
        assert_eq!(t.get(list).await.ok()["totalCount"], 1);
    }
    assert_eq!(t.delete("flexClusters/small").await.status, 204);
    t.atlas.advance().await;
    t.get("flexClusters/small").await.refused(404, "CLUSTER_NOT_FOUND");
    t.assert_conforms();
}

#[tokio::test]
async fn shared_clusters_refuse_what_only_dedicated_ones_can() {
    let t = Session::with_cluster("M0").await;
    t.atlas.seed_cluster(&t.project, "small", "FLEX").unwrap();
    t.patch("flexClusters/small", json!({"providerSettings": {"regionName": "US_WEST_2"}}))
        .await
        .invalid("providerSettings");
    t.patch("clusters/main", json!({"paused": true})).await.invalid("paused");
    t.patch("clusters/main", topology(&[region(json!({}))])).await.refused(400, "TENANT_CLUSTER_UPDATE_UNSUPPORTED");
    t.patch("clusters/main/processArgs", json!({"noTableScan": true}))
        .await
        .refused(400, "TENANT_CLUSTER_UPDATE_UNSUPPORTED");
}

#[tokio::test]
async fn a_flex_cluster_moves_to_the_cluster_api_when_upgraded() {
    let t = Session::with_cluster("FLEX").await;
    let dedicated = replica_set(&[region(json!({}))]);
    let flex = t.post("flexClusters:tenantUpgrade", dedicated.clone()).await.ok();
    assert_eq!(flex["stateName"], "UPDATING");
    t.post("flexClusters:tenantUpgrade", dedicated).await.refused(400, "TENANT_UPGRADE_IN_PROGRESS");
    t.atlas.advance().await;
    t.get("flexClusters/main").await.refused(400, "CANNOT_USE_NON_FLEX_CLUSTER_IN_FLEX_API");
    let replaced = t.main().await;
    assert_ne!(replaced["id"], flex["id"]);
    assert_eq!((&replaced["stateName"], &replaced["connectionStrings"]), (&json!("UPDATING"), &json!({})));
    t.atlas.advance().await;
    assert_eq!(t.main().await["connectionStrings"], flex["connectionStrings"]);
    t.assert_conforms();
}

#[tokio::test]
async fn a_free_cluster_shows_its_old_tier_for_a_while_when_upgraded() {
    let t = Session::with_cluster("M0").await;
    let target = json!({"providerName": "AWS", "regionName": "US_EAST_1", "instanceSizeName": "M10"});
    let answer = t.post("clusters/tenantUpgrade", json!({"name": "main", "providerSettings": target})).await.ok();
    assert_eq!(answer["providerSettings"]["instanceSizeName"], "M0");
    for expected in [["M0", "UPDATING"], ["M10", "UPDATING"], ["M10", "IDLE"]] {
        t.atlas.advance().await;
        let cluster = t.main().await;
        assert_eq!([&first_region(&cluster)["electableSpecs"]["instanceSize"], &cluster["stateName"]], expected);
    }
    t.assert_conforms();
}
