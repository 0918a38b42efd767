//! Top-level settings, tags, labels, process arguments and pausing.

use super::*;

#[tokio::test]
async fn a_new_cluster_is_sent_what_the_spec_sets_and_nothing_else() {
    let shard = json!({"zoneName": "Zone 1", "regionConfigs": [region(json!({}))]});
    let body = json!({
        "name": "main", "clusterType": "REPLICASET", "terminationProtectionEnabled": false, "replicationSpecs": [shard],
    });
    let spec = with(replica_set(), json!({"diskSizeGB": 0, "mongoDBVersion": "7.0.1", "mongoDBMajorVersion": ""}));
    let spec = with_regions(spec, json!({"backingProviderName": "AWS"}));
    assert_eq!(Rig::new().await.apply(spec).await, [("POST clusters".to_owned(), body)]);
}

#[tokio::test]
async fn a_patch_holds_only_the_field_that_differs() {
    let mut spec = with(sharded(1), json!({"mongoDBMajorVersion": "7.0", "rootCertType": "ISRGROOTX1"}));
    let mut rig = Rig::running(spec.clone()).await;
    for edit in [
        json!({"backupEnabled": true}),
        json!({"pitEnabled": true}),
        json!({"encryptionAtRestProvider": "AWS"}),
        json!({"configServerManagementMode": "FIXED_TO_DEDICATED"}),
        json!({"mongoDBMajorVersion": "8.0"}),
        json!({"biConnector": {"enabled": true, "readPreference": "analytics"}}),
        json!({"terminationProtectionEnabled": true}),
        json!({"terminationProtectionEnabled": false}),
        json!({"versionReleaseSystem": "CONTINUOUS"}),
    ] {
        spec = with(spec, edit.clone());
        let is_final = edit["mongoDBMajorVersion"].is_string() || edit["versionReleaseSystem"].is_string();
        let loses = is_final || edit["terminationProtectionEnabled"] == false;
        assert_eq!((rig.apply(spec.clone()).await, rig.was_destructive()), (vec![patch(edit)], loses));
    }
    assert_eq!(rig.cluster()["mongoDBMajorVersion"], "8.2");
    assert_eq!(rig.apply(with(spec, json!({"biConnector": {"readPreference": "ANALYTICS"}}))).await, []);
}

#[tokio::test]
async fn tags_and_labels_are_sets_and_dropping_them_clears_them_once() {
    for field in ["tags", "labels"] {
        let listing = |entries| with(replica_set(), json!({field: pairs(entries)}));
        let mut rig = Rig::running(listing(&[("a", "1"), ("b", "2")])).await;
        assert_eq!(rig.apply(listing(&[("b", "2"), ("a", "1")])).await, []);
        assert_eq!(rig.apply(listing(&[("b", "3")])).await, [patch(json!({field: pairs(&[("b", "3")])}))]);
        assert_eq!(rig.apply(replica_set()).await, [patch(json!({field: []}))]);

        rig.meddle(json!({field: pairs(&[("theirs", "1")])}));
        assert_eq!(rig.apply(replica_set()).await, []);
        assert_eq!(rig.apply(listing(&[])).await, [patch(json!({field: []}))]);
    }
}

#[tokio::test]
async fn a_dropped_connector_goes_off_and_dropped_backups_and_encryption_stay() {
    let set = json!({"backupEnabled": true, "biConnector": {"enabled": true}, "encryptionAtRestProvider": "AWS"});
    let mut rig = Rig::running(with(replica_set(), set)).await;
    let reset = json!({"biConnector": {"enabled": false, "readPreference": "secondary"}});
    assert_eq!(rig.apply(replica_set()).await, [patch(reset)]);
    assert!(rig.was_destructive());
}

#[tokio::test]
async fn a_switch_that_was_off_when_it_was_dropped_belongs_to_atlas() {
    let mut rig = Rig::running(with(replica_set(), json!({"backupEnabled": false, "tags": []}))).await;
    rig.apply(replica_set()).await;
    rig.meddle(json!({"backupEnabled": true, "tags": pairs(&[("theirs", "1")])}));
    assert_eq!(rig.apply(replica_set()).await, []);
}

#[tokio::test]
async fn drift_that_took_something_away_is_repaired() {
    let spec =
        with_regions(with(replica_set(), json!({"backupEnabled": true})), json!({"electableSpecs": nodes("M30", 3)}));
    let mut rig = Rig::running(spec.clone()).await;
    rig.meddle(json!({"backupEnabled": false}));
    rig.autoscale("M20", 10.0);
    assert_eq!(rig.apply(spec).await.len(), 1);
    assert_eq!((rig.cluster()["backupEnabled"].take(), rig.tiers()), (json!(true), vec![json!("M30")]));
}

#[tokio::test]
async fn process_arguments_that_are_set_are_sent_even_as_zero_or_false() {
    let arguing = |args: Value| merged(replica_set(), json!({"processArgs": args}));
    let mut rig = Rig::running(replica_set()).await;
    let as_in_atlas = json!({"noTableScan": false, "minimumEnabledTlsProtocol": "TLS1_2"});
    assert_eq!(rig.apply(arguing(as_in_atlas.clone())).await, []);

    let sent = json!({
        "defaultWriteConcern": "majority", "javascriptEnabled": false, "oplogMinRetentionHours": 24.0, "oplogSizeMB": 2000,
        "sampleRefreshIntervalBIConnector": 0, "sampleSizeBIConnector": 100,
    });
    let retired = json!({"oplogMinRetentionHours": "24", "defaultReadConcern": "local", "failIndexKeyTooLong": true});
    let args = merged(merged(sent.clone(), retired), as_in_atlas);
    assert_eq!(rig.apply(arguing(args.clone())).await, [("PATCH clusters/main/processArgs".to_owned(), sent)]);
    assert_eq!(rig.apply(arguing(merged(args, json!({"oplogMinRetentionHours": "24.00"})))).await, []);

    assert_eq!(rig.apply(arguing(json!({}))).await, []);
    assert!(!rig.atlas.requests().iter().any(|request| request.path.ends_with("processArgs")));
    rig.atlas.inject(Fault::error(400, "INVALID_ATTRIBUTE").method("PATCH"));
    let refused = rig.attempt(arguing(json!({"noTableScan": true}))).await;
    assert_held(&refused, Reason::DeploymentAdvancedOptionsReady, "400");
}

fn pausing(paused: bool, backups: bool) -> Value {
    with(replica_set(), json!({"paused": paused, "backupEnabled": backups}))
}

#[tokio::test]
async fn pausing_comes_last_and_resuming_first() {
    let mut rig = Rig::new().await;
    let writes = rig.apply(pausing(true, false)).await;
    assert_eq!((&writes[0].1["paused"], &writes[1..]), (&Value::Null, &[patch(json!({"paused": true}))][..]));
    let resumed = [patch(json!({"paused": false})), patch(json!({"backupEnabled": true}))];
    assert_eq!(rig.apply(pausing(false, true)).await, resumed);
    let paused = [patch(json!({"backupEnabled": false})), patch(json!({"paused": true}))];
    assert_eq!(rig.apply(pausing(true, false)).await, paused);

    rig.meddle(json!({"paused": false}));
    assert_eq!(rig.apply(pausing(true, false)).await, [patch(json!({"paused": true}))]);
    assert_eq!(rig.apply(replica_set()).await, [patch(json!({"paused": false}))]);
}

#[tokio::test]
async fn a_cluster_that_is_to_stay_paused_takes_no_change() {
    let mut rig = Rig::running(pausing(true, false)).await;
    assert_held(&rig.attempt(pausing(true, true)).await, Reason::DeploymentNotUpdatedInAtlas, "backupEnabled");
    assert_eq!(rig.writes(), []);
}

#[tokio::test]
async fn a_pause_by_somebody_else_is_respected() {
    let mut rig = Rig::running(replica_set()).await;
    rig.meddle(json!({"paused": true}));
    assert_eq!(rig.apply(replica_set()).await, []);
}

#[tokio::test]
async fn a_pause_that_comes_too_soon_is_reported_and_tried_again() {
    let mut rig = Rig::running(replica_set()).await;
    rig.atlas.inject(Fault::error(400, "CANNOT_PAUSE_RECENTLY_RESUMED_CLUSTER").method("PATCH"));
    assert_held(&rig.attempt(pausing(true, false)).await, Reason::DeploymentNotUpdatedInAtlas, "RECENTLY_RESUMED");
    assert_eq!((rig.settle().await, rig.cluster()["paused"].take()), (Outcome::Ready, json!(true)));
}
