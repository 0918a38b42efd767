//! Flex, serverless and free clusters, and upgrades from them.

use super::*;
use crate::deployment::observe::require_offered;

#[tokio::test]
async fn flex_serverless_m2_and_m5_all_make_a_flex_cluster() {
    let body = merged(flex()["flexSpec"].take(), json!({"terminationProtectionEnabled": false}));
    let specs = [(flex(), ""), (serverless(), "serverless instances"), (tenant("M2"), "M2"), (tenant("M5"), "M5")];
    for (spec, warning) in specs {
        let mut rig = Rig::new().await;
        let spec = merged(spec, json!({"processArgs": {"noTableScan": true}, "backupRef": {"name": "nightly"}}));
        assert_eq!(rig.apply(spec).await, [("POST flexClusters".to_owned(), body.clone())]);
        assert!(rig.remarks.contains(warning) && rig.remarks.is_empty() == warning.is_empty(), "{}", rig.remarks);
        assert!(rig.status().connection_strings.unwrap().standard_srv.is_some());
        assert_eq!(rig.apply(flex()).await, []);
    }
}

#[tokio::test]
async fn a_flex_cluster_takes_tags_and_protection_and_cannot_move() {
    let mut rig = Rig::running(flex()).await;
    let edit = json!({"tags": pairs(&[("a", "1")]), "terminationProtectionEnabled": true});
    assert_eq!(
        rig.apply(merged(flex(), json!({"flexSpec": edit}))).await,
        [("PATCH flexClusters/main".to_owned(), edit)]
    );
    assert_eq!(rig.apply(flex()).await[0].1, json!({"tags": [], "terminationProtectionEnabled": false}));

    for place in [json!({"regionName": "EU_WEST_1"}), json!({"backingProviderName": "GCP"})] {
        let outcome = rig.attempt(merged(flex(), json!({"flexSpec": {"providerSettings": place}}))).await;
        assert_held(&outcome, Reason::DeploymentNotUpdatedInAtlas, "the cluster is in AWS US_EAST_1");
        assert_eq!(rig.writes(), []);
    }
    assert_eq!(
        rig.apply(merged(serverless(), json!({"serverlessSpec": {"providerSettings": {"regionName": null}}}))).await,
        []
    );
}

#[tokio::test]
async fn a_free_cluster_is_sent_only_what_it_has() {
    let spec = with(tenant("M0"), json!({"diskSizeGB": 10, "paused": true, "backupEnabled": true}));
    let spec = merged(spec, json!({"processArgs": {"noTableScan": true}}));
    let mut rig = Rig::new().await;
    let writes = rig.apply(spec.clone()).await;
    let sent = region(
        json!({"providerName": "TENANT", "backingProviderName": "AWS", "electableSpecs": {"instanceSize": "M0", "nodeCount": null}}),
    );
    assert_eq!((writes.len(), &writes[0].1["replicationSpecs"][0]["regionConfigs"]), (1, &json!([sent])));
    let tags = json!({"tags": pairs(&[("a", "1")])});
    assert_eq!(rig.apply(with(spec, tags.clone())).await, [patch(tags)]);
}

#[tokio::test]
async fn another_tier_than_the_specs_is_reported_and_left_alone() {
    let permitted = |spec| merged(spec, json!({"upgradeToDedicated": true}));
    for (actual, spec, text) in [
        (replica_set(), serverless(), "Atlas has a dedicated cluster and the spec describes a Flex cluster"),
        (replica_set(), permitted(tenant("M0")), "the spec describes a free cluster"),
        (tenant("M0"), permitted(flex()), "Atlas has a free cluster"),
        (flex(), replica_set(), "set upgradeToDedicated"),
        (flex(), permitted(replica_set()), "an upgrade deletes the snapshots"),
    ] {
        let mut rig = Rig::beside(actual).await;
        assert_held(&rig.attempt(spec).await, Reason::DeploymentNotUpdatedInAtlas, text);
        assert_eq!((rig.writes(), rig.status().state_name.as_deref()), (vec![], Some("IDLE")));
        assert!(rig.status().connection_strings.is_some());
    }
}

fn upgraded() -> Value {
    merged(with(replica_set(), json!({"backupEnabled": true})), json!({"upgradeToDedicated": true}))
}

#[tokio::test]
async fn an_upgrade_is_sent_once_and_the_addresses_stay_meanwhile() {
    let from_free = vec!["POST clusters/tenantUpgrade"];
    for (spec, calls) in [(flex(), vec!["POST flexClusters:tenantUpgrade"]), (tenant("M0"), from_free)] {
        let mut rig = Rig::running(spec).await;
        rig.set(upgraded());
        while rig.cluster()["stateName"] != "IDLE" || rig.first_region()["providerName"] != "AWS" {
            assert_held(&rig.pass().await, Reason::DedicatedMigrationProgressing, "upgrading");
            assert!(rig.status().connection_strings.unwrap().standard.is_some());
            rig.atlas.advance().await;
        }
        assert_eq!((rig.settle().await, rig.calls()), (Outcome::Ready, calls.into_iter().map(String::from).collect()));
        assert_eq!((rig.cluster()["backupEnabled"].take(), rig.tiers()), (json!(true), vec![json!("M10")]));
        assert_eq!(rig.apply(upgraded()).await, []);
    }
}

#[tokio::test]
async fn an_upgrade_from_flex_is_marked_and_keeps_backups_and_protection_on() {
    let mut rig = Rig::running(flex()).await;
    let flex_path = format!("groups/{}/flexClusters/main", rig.project());
    rig.atlas.patch(&flex_path, json!({"terminationProtectionEnabled": true})).unwrap();
    rig.apply(with(upgraded(), json!({"backupEnabled": null}))).await;
    assert_eq!(["backupEnabled", "terminationProtectionEnabled"].map(|it| rig.cluster()[it].take()), [true, true]);
    assert!(rig.taken[0].loss.as_ref().is_some_and(|loss| loss.contains("deletes the cluster's snapshots")));
}

#[tokio::test]
async fn a_free_cluster_can_be_upgraded_to_nvme() {
    let mut rig = Rig::running(tenant("M0")).await;
    rig.apply(with_regions(upgraded(), json!({"electableSpecs": nodes("M40_NVME", 3)}))).await;
    assert_eq!(rig.tiers(), ["M40_NVME"]);
}

#[tokio::test]
async fn an_upgrade_that_does_not_happen_is_reported() {
    let mut rig = Rig::running(flex()).await;
    rig.atlas.inject(Fault::error(402, "NO_PAYMENT_INFORMATION_FOUND").method("POST"));
    assert_held(&rig.attempt(upgraded()).await, Reason::DedicatedMigrationFailed, "NO_PAYMENT_INFORMATION_FOUND");

    rig.atlas.inject(Fault::bare(200).method("POST"));
    rig.set(upgraded());
    for _ in 0..2 {
        assert_held(&rig.pass().await, Reason::DedicatedMigrationProgressing, "upgrading");
    }
    rig.wait_minutes(600);
    assert_held(&rig.pass().await, Reason::DedicatedMigrationFailed, "did not make it");
    assert_eq!(rig.writes().len(), 1);
    assert_eq!(rig.apply(upgraded()).await.len(), 1);
}

#[tokio::test]
async fn atlas_for_government_has_no_flex_clusters() {
    // This client is only asked what kind of Atlas it stands for, and sends nothing.
    let government = client(&Rig::new().await.atlas, "https://cloud.mongodbgov.com/");
    let refusal = |spec| require_offered(&Case::new(spec).view(), &government).err().map(|it| it.into_cause().reason);
    let refused = Some(Reason::AtlasGovUnsupported);
    assert_eq!([flex(), serverless(), replica_set()].map(refusal), [refused, refused, None]);
}
