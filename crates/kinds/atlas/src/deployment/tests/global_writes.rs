//! Zone mappings and managed namespaces.

use super::*;

const MAP: &str = "POST clusters/main/globalWrites/customZoneMapping";
const UNMAP: &str = "DELETE clusters/main/globalWrites/customZoneMapping";
const MANAGE: &str = "POST clusters/main/globalWrites/managedNamespaces";
const UNMANAGE: &str = "DELETE clusters/main/globalWrites/managedNamespaces";

fn mappings(entries: &[(&str, &str)]) -> Value {
    entries.iter().map(|(location, zone)| json!({"location": location, "zone": zone})).collect()
}

fn mapping(entries: &[(&str, &str)]) -> Value {
    with(global(), json!({"customZoneMapping": mappings(entries)}))
}

fn managing(changes: Value) -> Value {
    let namespace = merged(json!({"db": "shop", "collection": "a&b=c", "customShardKey": "customer"}), changes);
    with(global(), json!({"managedNamespaces": [namespace]}))
}

#[tokio::test]
async fn mappings_are_added_in_place_and_changed_by_starting_over() {
    let mut rig = Rig::running(mapping(&[("DE", "EU")])).await;
    let map = |entries| (MAP.to_owned(), json!({"customZoneMappings": mappings(entries)}));
    assert_eq!(rig.apply(mapping(&[("DE", "EU"), ("CA", "US")])).await, [map(&[("CA", "US")])]);
    let zones = rig.of_shards("/zoneId");
    let status = json!({"customZoneMapping": {"CA": zones[0], "DE": zones[1]}, "zoneMappingState": "READY"});
    assert_eq!(json!(rig.status().custom_zone_mapping), status);

    rig.atlas.post(&rig.path("/globalWrites/customZoneMapping"), map(&[("FR", "EU")]).1).unwrap();
    let again = [(UNMAP.to_owned(), Value::Null), map(&[("CA", "EU"), ("FR", "EU")])];
    assert_eq!(rig.apply(mapping(&[("CA", "EU")])).await, again);
    assert_eq!(rig.apply(global()).await, [(UNMAP.to_owned(), Value::Null), map(&[("FR", "EU")])]);
    assert_eq!(rig.status().custom_zone_mapping, None);

    rig.apply(global()).await;
    assert!(!rig.atlas.requests().iter().any(|request| request.path.contains("globalWrites")));
}

#[tokio::test]
async fn the_mappings_of_others_come_back_after_a_failure_halfway() {
    for next in [mapping(&[("DE", "US")]), global()] {
        let mut rig = Rig::running(mapping(&[("DE", "EU")])).await;
        let theirs = json!({"customZoneMappings": mappings(&[("FR", "EU")])});
        rig.atlas.post(&rig.path("/globalWrites/customZoneMapping"), theirs).unwrap();
        rig.atlas.inject(Fault::server_error().method("POST"));
        assert_held(&rig.attempt(mapping(&[("DE", "US")])).await, Reason::CustomZoneMappingReady, "500");
        rig.apply(next).await;
        let mapped = rig.atlas.get(&rig.path("/globalWrites")).unwrap()["customZoneMapping"].take();
        assert_eq!(mapped["FR"], rig.of_shards("/zoneId")[1]);
        assert_eq!(rig.case.view().memo, Default::default());
    }
}

#[tokio::test]
async fn a_misspelt_zone_clears_no_mapping() {
    let mut rig = Rig::running(mapping(&[("DE", "EU")])).await;
    assert_held(&rig.attempt(mapping(&[("DE", "UE")])).await, Reason::CustomZoneMappingReady, r#"no zone "UE""#);
    let status = rig.status().custom_zone_mapping.unwrap();
    assert_eq!((rig.writes(), status.zone_mapping_state.as_deref()), (vec![], Some("FAILED")));
    assert_eq!(status.zone_mapping_err_message.unwrap(), r#"the cluster has no zone "UE""#);
}

#[tokio::test]
async fn a_namespace_is_changed_only_by_removing_it_from_the_spec_and_adding_it() {
    let mut rig = Rig::running(managing(json!({}))).await;
    assert_eq!(rig.apply(managing(json!({"presplitHashedZones": true, "isShardKeyUnique": false}))).await, []);
    let hashed = managing(json!({"isCustomShardKeyHashed": true, "numInitialChunks": 4, "presplitHashedZones": true}));
    let namespace = hashed["deploymentSpec"]["managedNamespaces"][0].clone();
    assert_eq!(rig.apply(hashed.clone()).await, []);
    assert!(rig.remarks.contains("shop.a&b=c has another shard key"), "{}", rig.remarks);
    assert_eq!(rig.apply(global()).await, [(UNMANAGE.to_owned(), Value::Null)]);
    assert_eq!(rig.apply(hashed).await, [(MANAGE.to_owned(), namespace.clone())]);
    assert_eq!(json!(rig.status().managed_namespaces), json!([merged(namespace, json!({"status": "READY"}))]));

    let theirs = json!({"db": "shop", "collection": "theirs", "customShardKey": "id"});
    rig.atlas.post(&rig.path("/globalWrites/managedNamespaces"), theirs).unwrap();
    rig.apply(global()).await;
    let removed: Vec<_> = rig.atlas.writes().iter().map(|it| it.parameter("collection").unwrap().to_owned()).collect();
    assert_eq!((removed, rig.status().managed_namespaces), (vec!["a&b=c".to_owned()], vec![]));
}

#[tokio::test]
async fn a_namespace_that_fails_says_why() {
    let mut rig = Rig::running(managing(json!({}))).await;
    assert_held(
        &rig.attempt(managing(json!({"customShardKey": null}))).await,
        Reason::ManagedNamespacesReady,
        "customShardKey",
    );
    assert_eq!(rig.writes(), []);

    rig.atlas.inject(Fault::error(400, "INVALID_ATTRIBUTE").method("POST"));
    assert_held(
        &rig.attempt(managing(json!({"db": "new"}))).await,
        Reason::ManagedNamespacesReady,
        "INVALID_ATTRIBUTE",
    );
    let item = rig.status().managed_namespaces.remove(0);
    assert!(item.status.unwrap() == "FAILED" && item.err_message.unwrap().contains("INVALID_ATTRIBUTE"));
}

#[tokio::test]
async fn a_namespace_that_is_there_already_is_no_failure() {
    let rig = Rig::running(managing(json!({}))).await;
    let namespace = from(managing(json!({}))["deploymentSpec"]["managedNamespaces"][0].take());
    assert_eq!(rig.api.add_namespace("main", &namespace).await.unwrap(), None);
    assert_eq!(rig.atlas.writes().pop().unwrap().error_code.unwrap(), "DUPLICATE_MANAGED_NAMESPACE");
}
