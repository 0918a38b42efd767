use serde_json::json;

use crate::support::*;

const SCHEDULE: &str = "clusters/main/backup/schedule";
const MAPPINGS: &str = "clusters/main/globalWrites/customZoneMapping";
const NAMESPACES: &str = "clusters/main/globalWrites/managedNamespaces";

#[tokio::test]
async fn process_arguments_start_an_update() {
    let t = Session::with_cluster("M10").await;
    let path = "clusters/main/processArgs";
    let mut expected = t.get(path).await.ok();
    expected["javascriptEnabled"] = json!(false);
    expected["minimumEnabledTlsProtocol"] = json!("TLS1_3");
    assert_eq!(
        t.patch(path, json!({"javascriptEnabled": false, "minimumEnabledTlsProtocol": "TLS1_3"})).await.ok(),
        expected
    );
    let cluster = t.main().await;
    assert_eq!(
        [&cluster["stateName"], &cluster["advancedConfiguration"]["minimumEnabledTlsProtocol"]],
        ["UPDATING", "TLS1_3"]
    );
    t.assert_conforms();
    t.patch(path, json!({"failIndexKeyTooLong": true})).await.invalid("failIndexKeyTooLong");
}

#[tokio::test]
async fn a_backup_schedule_needs_backup_and_the_clusters_own_ids() {
    let t = Session::with_cluster("M10").await;
    t.get(SCHEDULE).await.refused(404, "BACKUP_CONFIG_NOT_FOUND");
    let shard = t.patch("clusters/main", json!({"backupEnabled": true})).await.ok()["replicationSpecs"][0].take();
    let policy = t.get(SCHEDULE).await.ok()["policies"][0]["id"].take();
    let item = json!({"frequencyType": "daily", "frequencyInterval": 1, "retentionUnit": "days", "retentionValue": 3});
    let copy = json!({"cloudProvider": "AWS", "regionName": "US_WEST_2", "zoneId": shard["zoneId"]});
    let schedule =
        json!({"policies": [{"id": policy, "policyItems": [item]}], "copySettings": [copy], "updateSnapshots": true});
    for (change, attribute) in [
        (json!({"policies": [{"id": shard["id"], "policyItems": []}]}), "policies.id"),
        (json!({"copySettings": [with(copy.clone(), json!({"zoneId": shard["id"]}))]}), "zoneId"),
        (json!({"copySettings": [with(copy.clone(), json!({"shouldCopyOplogs": true}))]}), "shouldCopyOplogs"),
        (json!({"autoExportEnabled": true}), "autoExportEnabled"),
    ] {
        t.patch(SCHEDULE, with(schedule.clone(), change)).await.invalid(attribute);
    }
    let echoed = json!({"clusterId": t.main().await["id"], "clusterName": "main"});
    let mut stored = t.patch(SCHEDULE, with(schedule, echoed)).await.ok();
    assert_eq!(stored.get("updateSnapshots"), None);
    assert_eq!(with(stored["policies"][0]["policyItems"][0].take(), json!({"id": null})), item);
    assert_eq!(t.delete(SCHEDULE).await.ok()["policies"][0]["policyItems"], json!([]));
    t.assert_conforms();
}

#[tokio::test]
async fn zone_mappings_take_names_and_show_ids() {
    let t = Session::start().await;
    let cluster = t.post("clusters", sharded("GEOSHARDED", &["America", "Europe"])).await.ok();
    let map = async |location, zone| {
        t.post(MAPPINGS, json!({"customZoneMappings": [{"location": location, "zone": zone}]})).await
    };
    map("US", "America").await.ok();
    map("JP", "Asia").await.invalid("zone");
    let zone = |shard: usize| &cluster["replicationSpecs"][shard]["zoneId"];
    assert_eq!(map("DE", "Europe").await.ok()["customZoneMapping"], json!({"US": zone(0), "DE": zone(1)}));
    assert_eq!(t.delete(MAPPINGS).await.ok()["customZoneMapping"], json!({}));
    t.assert_conforms();
}

#[tokio::test]
async fn a_namespace_is_managed_once_and_only_on_a_global_cluster() {
    let t = Session::with_cluster("M10").await;
    let namespace = json!({"db": "shop", "collection": "a&b", "customShardKey": "id"});
    t.post(NAMESPACES, namespace.clone()).await.refused(400, "CLUSTER_NOT_GEOSHARDED");
    t.patch("clusters/main", json!({"clusterType": "GEOSHARDED"})).await.ok();
    t.post(NAMESPACES, namespace.clone()).await.ok();
    t.post(NAMESPACES, namespace).await.refused(400, "DUPLICATE_MANAGED_NAMESPACE");
    assert_eq!(t.get("clusters/main/globalWrites").await.ok()["managedNamespaces"][0]["collection"], "a&b");
    assert_eq!(t.delete(&format!("{NAMESPACES}?db=shop&collection=a%26b")).await.ok()["managedNamespaces"], json!([]));
    t.assert_conforms();
}
