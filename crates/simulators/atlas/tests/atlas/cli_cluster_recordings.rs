//! Compares the simulator's clusters with the answers that MongoDB's CLI recorded.
//!
//! The CLI did not record its requests, so each test sends one that asks for what the answers show. Answers in retiring
//! versions of the API, which the simulator does not speak, are left out.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::recordings::flatten;
use crate::support::*;

/// Fields that hawser does not read, and that the simulator lacks or does not vary as Atlas does.
const NOT_MODELLED: [&str; 10] = [
    "adaptiveCapacity",
    "awsPrivateLinkSrv",
    "configServerType",
    "diskWarmingMode",
    "effectiveDatabaseEdition",
    "effectiveReplicationSpecs",
    "links",
    "nextSnapshot",
    "retainBackups",
    "useAwsTimeBasedSnapshotCopyForFastInitialSync",
];
/// Atlas chooses these anew for each cluster, or words them differently.
const VARYING: [&str; 4] = ["clusterId", "parameters", "referenceHourOfDay", "referenceMinuteOfHour"];

struct Replay {
    t: Session,
    answers: Vec<Value>,
}

impl Replay {
    async fn of(file: &str) -> Self {
        let text = std::fs::read_to_string(reference(&format!("../atlas-cli/{file}.json"))).unwrap();
        Self { t: Session::start().await, answers: serde_json::from_str(&text).unwrap() }
    }

    #[track_caller]
    fn matches(&self, index: usize, answer: Answer) {
        let recorded = &self.answers[index];
        assert_eq!(recorded["status"], answer.status, "answer {index}: {answer:?}");
        let [real, simulated] = [&recorded["response"], &answer.body].map(|body| {
            let mut leaves = BTreeMap::new();
            flatten(String::new(), body, &mut leaves);
            leaves.retain(|path, _| !path.split('/').any(|it| NOT_MODELLED.contains(&it) || VARYING.contains(&it)));
            // The answer to a write leaves out an empty list of tags at times.
            leaves.retain(|path, value| (path.as_str(), &*value) != ("/tags", &json!([])));
            leaves
        });
        let paths: BTreeSet<_> = real.keys().chain(simulated.keys()).collect();
        let differing = paths.into_iter().filter(|path| real.get(*path) != simulated.get(*path));
        let differences: Vec<_> = differing
            .map(|path| format!("{path}: real {:?}, simulated {:?}", real.get(path), simulated.get(path)))
            .collect();
        assert_eq!(differences, [""; 0], "answer {index}");
        self.t.assert_conforms();
    }

    /// Compares a read of the cluster, once any slow state has moved on by one step.
    async fn next(&self, index: usize, path: &str) {
        self.t.atlas.advance().await;
        self.matches(index, self.t.get(path).await);
    }
}

fn sized(tier: &str, gigabytes: u32) -> Value {
    region(json!({"electableSpecs": {"instanceSize": tier, "diskSizeGB": gigabytes}}))
}

fn named(name: &str, cluster: Value) -> Value {
    with(cluster, json!({"name": name}))
}

fn free() -> Value {
    let tenant = json!({"providerName": "TENANT", "backingProviderName": "AWS", "electableSpecs": {"instanceSize": "M0", "nodeCount": null}});
    replica_set(&[region(tenant)])
}

fn two_shards(name: &str, zone: &str, region: &Value) -> Value {
    let shard = json!({"zoneName": zone, "regionConfigs": [region]});
    json!({"name": name, "clusterType": "SHARDED", "replicationSpecs": [shard, shard]})
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn flex() {
    let (r, path) = (Replay::of("flex").await, "flexClusters/cluster-83");
    let place = json!({"backingProviderName": "AWS", "regionName": "US_EAST_1"});
    r.matches(0, r.t.post("flexClusters", json!({"name": "cluster-83", "providerSettings": place})).await);
    r.matches(1, r.t.get("clusters/cluster-83").await);
    r.next(2, path).await;
    r.matches(4, r.t.delete("clusters/cluster-83").await);
    r.matches(5, r.t.delete(path).await);
    r.matches(6, r.t.get(path).await);
    r.next(7, path).await;
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn free_tier() {
    let (r, path) = (Replay::of("free-tier").await, "clusters/cluster-251");
    r.t.post("clusters", named("cluster-251", free())).await.ok();
    r.next(5, path).await;
    r.matches(8, r.t.delete(path).await);
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn protected_replica_set() {
    let (r, path) = (Replay::of("cluster-flags").await, "clusters/cluster-712");
    let flags = json!({
        "name": "cluster-712", "mongoDBMajorVersion": "7.0", "terminationProtectionEnabled": true,
        "tags": [{"key": "env", "value": "test"}],
    });
    r.t.post("clusters", with(replica_set(&[sized("M10", 30)]), flags)).await.ok();
    r.matches(3, r.t.get(path).await);
    r.next(4, path).await;
    r.matches(12, r.t.delete(path).await);
    let update = json!({"mongoDBMajorVersion": "8.0", "terminationProtectionEnabled": false});
    r.t.patch(path, with(topology(&[sized("M10", 40)]), update)).await.ok();
    r.matches(17, r.t.delete(path).await);
    r.next(19, path).await;
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn sharded_cluster() {
    let (r, path) = (Replay::of("sharded").await, "clusters/cluster-703");
    r.t.post("clusters", two_shards("cluster-703", "Zone 1", &sized("M10", 30))).await.ok();
    r.matches(5, r.t.get(path).await);
    r.next(6, path).await;
    r.matches(8, r.t.delete(path).await);
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn shards_are_paused_resumed_and_scaled() {
    let (r, path) = (Replay::of("shard-scaling").await, "clusters/cluster-634");
    let shards = |tier| two_shards("cluster-634", "Zone1", &with(sized(tier, 10), json!({"regionName": "EU_WEST_1"})));
    let settings = json!({"backupEnabled": true, "tags": [{"key": "e2e_test", "value": "yes"}]});
    r.matches(19, r.t.post("clusters", with(shards("M10"), settings)).await);
    r.matches(22, r.t.get(path).await);
    r.next(23, path).await;
    r.matches(24, r.t.patch(path, json!({"paused": true})).await);
    r.matches(25, r.t.patch(path, json!({"paused": false})).await);
    r.matches(26, r.t.get(path).await);
    r.matches(27, r.t.patch(path, shards("M30")).await);
    r.matches(28, r.t.delete(path).await);
    r.next(30, path).await;
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn upgrade_of_a_free_cluster() {
    let (mut r, path) = (Replay::of("upgrade").await, "clusters/cluster-801");
    r.t.post("clusters", named("cluster-801", free())).await.ok();
    r.next(4, path).await;
    let target = json!({"providerName": "AWS", "regionName": "US_EAST_1", "instanceSizeName": "M10"});
    let tags = json!([{"key": "env", "value": "e2e"}]);
    let upgrade = json!({"name": "cluster-801", "providerSettings": target, "diskSizeGB": 40, "tags": tags});
    r.t.post("clusters/tenantUpgrade", upgrade).await.ok();
    // Atlas showed the new tags at once, and then hid them until the cluster was dedicated.
    r.answers[6]["response"]["tags"] = json!([]);
    r.matches(6, r.t.get(path).await);
    for index in [8, 9, 12] {
        r.next(index, path).await;
    }
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn backup_schedule() {
    let (r, path) = (Replay::of("backup-schedule").await, "clusters/backupSchedule-600");
    let backups = json!({"name": "backupSchedule-600", "backupEnabled": true, "pitEnabled": true});
    r.t.post("clusters", with(replica_set(&[sized("M10", 30)]), backups)).await.ok();
    r.matches(4, r.t.get(path).await);
    r.next(5, path).await;
    // With no copies, the schedule has the same shape in the retiring version.
    let path = format!("{path}/backup/schedule");
    r.matches(6, r.t.get(&path).await);
    let policies = r.t.get(&path).await.ok()["policies"].take();
    r.matches(7, r.t.patch(&path, json!({"useOrgAndGroupNamesInExportPrefix": true, "policies": policies})).await);
    r.matches(8, r.t.delete(&path).await);
}
