//! Calls to Atlas in one periodic check of a project with 50 settled clusters.
//!
//! Digest challenges are not counted: the peer meets one before every call, and hawser seldom does.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hawser_sandbox::{Cluster, eventually};
use serde_json::{Value, json};
use simulated_atlas::{Atlas, Request};
use tokio::time::sleep;

use super::contender::Contender;
use crate::Lineup;
use crate::peers::AtlasOperator;
use crate::stage::Stage;
use crate::takeover::{SET_NAMESPACE, production};

const CLUSTERS: u32 = 50;
const SIZE: &str = "M30";
const PROJECT: &str = "atlas.mongodb.com/v1/AtlasProject";
const DEPLOYMENT: &str = "atlas.mongodb.com/v1/AtlasDeployment";
/// hawser shares a read for a fraction of its period, so the count does not depend on the period's length.
const PERIOD: Duration = Duration::from_secs(4);
const COUNTED_PERIODS: u32 = 6;
const QUIET: Duration = Duration::from_secs(3);

const SHOP: &str = "
apiVersion: atlas.mongodb.com/v1
kind: AtlasProject
metadata: {name: shop}
spec: {name: shop, projectIpAccessList: [{cidrBlock: 203.0.113.0/24}]}
";

/// Deployments that share a schedule would make the peer's writes to it conflict, and the peer try again.
const BACKUP: &str = "
apiVersion: atlas.mongodb.com/v1
kind: AtlasBackupPolicy
metadata: {name: $NAME}
spec: {items: [{frequencyType: daily, frequencyInterval: 1, retentionUnit: days, retentionValue: 9}]}
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasBackupSchedule
metadata: {name: $NAME}
spec: {policy: {name: $NAME}, referenceHourOfDay: 3, referenceMinuteOfHour: 30}
";

const USER: &str = "
apiVersion: v1
kind: Secret
metadata: {name: password, labels: {atlas.mongodb.com/type: credentials}}
stringData: {password: example-only}
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasDatabaseUser
metadata: {name: app}
spec:
  projectRef: {name: production}
  username: app
  passwordSecretRef: {name: password}
  roles: [{roleName: readWrite, databaseName: shop}]
";

const ENDPOINT: &str = "
apiVersion: atlas.mongodb.com/v1
kind: AtlasPrivateEndpoint
metadata: {name: aws}
spec: {projectRef: {name: shop}, provider: AWS, region: US_EAST_1, awsConfiguration: [{id: vpce-0000000000000000a}]}
";

/// The kinds that call Atlas.
const KINDS: [&str; 9] = [
    "AtlasProject",
    "AtlasDeployment",
    "AtlasDatabaseUser",
    "AtlasIPAccessList",
    "AtlasCustomRole",
    "AtlasThirdPartyIntegration",
    "AtlasNetworkContainer",
    "AtlasNetworkPeering",
    "AtlasPrivateEndpoint",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Parts {
    /// One cluster in five has process arguments, and another one in five a backup schedule.
    Few,
    /// Every cluster has both, and global writes, search nodes and a search index. A second project has every field of
    /// a project and one object of each other kind.
    All,
}

struct Member {
    name: String,
    has_process_args: bool,
    has_backup: bool,
    has_search_and_global_writes: bool,
}

pub async fn per_resync(lineup: &Lineup, contender: Contender, parts: Parts) -> Result<f64> {
    let stage = Stage::<AtlasOperator>::start(lineup).await?;
    let (atlas, fleet) = (stage.atlas()?, stage.cluster.in_namespace(SET_NAMESPACE).await?);
    let members: Vec<_> = (0..CLUSTERS).map(|number| Member::numbered(number, parts)).collect();
    stage.hawser.set_env("HAWSER_RESYNC_INTERVAL", format!("{}s", PERIOD.as_secs()));
    contender.start(&stage)?;
    fleet.apply(SHOP).await?;
    fleet.wait_ready(PROJECT, "shop").await?;
    if parts == Parts::All {
        production::create_project(&stage, &fleet).await?;
        production::create_members(&fleet).await?;
        fleet.apply(&format!("{USER}---{ENDPOINT}")).await?;
    }
    for member in &members {
        member.declare(&fleet).await?;
    }
    let objects = settled_objects(&fleet).await?;
    members.iter().try_for_each(|member| member.check(atlas, &stage.project_id("shop")?))?;

    match contender {
        Contender::Hawser => run_periods(atlas, &fleet, &objects).await?,
        Contender::Peer(_) => run_one_round(atlas, &fleet, &objects).await?,
    }
    let calls = calls(atlas);
    stage.check()?;
    // The peer sends some parts again in every pass.
    let may_write = contender != Contender::Hawser && parts == Parts::All;
    ensure!(may_write || !calls.iter().any(Request::is_write), "a check of settled clusters wrote to Atlas");
    let rounds = rounds(&calls, &members)?;
    ensure!(contender == Contender::Hawser || rounds == 1.0, "the peer made {rounds} rounds in place of one");
    let log = calls.iter().map(|call| format!("{} {}\n", call.method, call.path));
    std::fs::create_dir_all(&stage.evidence)?;
    std::fs::write(stage.evidence.join("cloud-calls.log"), String::from_iter(log))?;
    contender.stop(&stage).await?;
    Ok(calls.len() as f64 / rounds)
}

/// The kind and name of every object that calls Atlas, once all are ready.
async fn settled_objects(fleet: &Cluster) -> Result<Vec<(String, String)>> {
    let mut objects = Vec::new();
    for kind in KINDS.map(|kind| format!("atlas.mongodb.com/v1/{kind}")) {
        for object in fleet.list(&kind).await? {
            let name = object["metadata"]["name"].as_str().unwrap_or_default();
            fleet.wait_ready(&kind, name).await?;
            objects.push((kind.clone(), name.to_owned()));
        }
    }
    Ok(objects)
}

/// In time, jitter spreads hawser's checks over the whole period, and then they share the least.
async fn run_periods(atlas: &Atlas, fleet: &Cluster, objects: &[(String, String)]) -> Result<()> {
    for (kind, name) in objects {
        tokio::try_join!(wake(fleet, kind, name), async {
            sleep(PERIOD.div_f64(objects.len() as f64)).await;
            Ok(())
        })?;
    }
    sleep(PERIOD).await;
    atlas.clear_requests();
    sleep(PERIOD * COUNTED_PERIODS).await;
    Ok(())
}

/// The peer's period of three hours cannot be set. At its end the peer reconciles each object once, as it does here.
async fn run_one_round(atlas: &Atlas, fleet: &Cluster, objects: &[(String, String)]) -> Result<()> {
    wait_for_quiet(atlas).await?;
    atlas.clear_requests();
    for (kind, name) in objects {
        wake(fleet, kind, name).await?;
    }
    wait_for_quiet(atlas).await
}

/// Both operators look at an object once when it stops being skipped.
async fn wake(fleet: &Cluster, kind: &str, name: &str) -> Result<()> {
    for policy in [Some("skip"), None] {
        let annotations = json!({ "mongodb.com/atlas-reconciliation-policy": policy });
        fleet.patch(kind, name, json!({ "metadata": { "annotations": annotations } })).await?;
    }
    Ok(())
}

async fn wait_for_quiet(atlas: &Atlas) -> Result<()> {
    let is_quiet = async || {
        let before = calls(atlas).len();
        sleep(QUIET).await;
        Ok(calls(atlas).len() == before)
    };
    eventually("the calls to Atlas end", is_quiet).await
}

fn calls(atlas: &Atlas) -> Vec<Request> {
    atlas.requests().into_iter().filter(|request| request.authenticated).collect()
}

/// How often the fleet was checked, by the reads that both operators make once in each check. A busy machine
/// stretches periods, and dividing by the clock would pass that off as thrift.
fn rounds(calls: &[Request], members: &[Member]) -> Result<f64> {
    let marks: Vec<_> = members.iter().filter_map(Member::own_read).collect();
    let reads = marks.iter().map(|mark| calls.iter().filter(|call| call.is("GET", mark)).count());
    ensure!(reads.clone().all(|count| count > 0), "a cluster was not checked");
    Ok(reads.sum::<usize>() as f64 / marks.len() as f64)
}

impl Member {
    fn numbered(number: u32, parts: Parts) -> Self {
        let has_all = parts == Parts::All;
        Self {
            name: format!("cluster-{number}"),
            has_process_args: has_all || number % 5 == 1,
            has_backup: has_all || number % 5 == 3,
            has_search_and_global_writes: has_all,
        }
    }

    fn own_read(&self) -> Option<String> {
        let part = self.has_process_args.then_some("processArgs").or(self.has_backup.then_some("backup/schedule"));
        Some(format!("/{}/{}", self.name, part?))
    }

    async fn declare(&self, fleet: &Cluster) -> Result<()> {
        let nodes = json!({ "instanceSize": SIZE, "nodeCount": 3 });
        let region =
            json!({ "providerName": "AWS", "regionName": "US_EAST_1", "priority": 7, "electableSpecs": nodes });
        let mut cluster = json!({ "name": self.name, "backupEnabled": self.has_backup, "replicationSpecs": [{ "regionConfigs": [region] }] });
        if self.has_search_and_global_writes {
            let search = json!({ "searchConfigurationRef": { "name": "english", "namespace": SET_NAMESPACE }, "mappings": { "dynamic": true } });
            let index = json!({ "name": "products", "DBName": "shop", "collectionName": "products", "type": "search", "search": search });
            cluster["searchIndexes"] = json!([index]);
            cluster["searchNodes"] = json!([{ "instanceSize": "S20_HIGHCPU_NVME", "nodeCount": 2 }]);
            cluster["clusterType"] = json!("GEOSHARDED");
            cluster["replicationSpecs"][0]["zoneName"] = json!("America");
            cluster["customZoneMapping"] = json!([{ "location": "US", "zone": "America" }]);
            cluster["managedNamespaces"] = json!([{
                "db": "shop", "collection": "customers", "customShardKey": "email",
                "isCustomShardKeyHashed": false, "isShardKeyUnique": true,
            }]);
        }
        let mut spec = json!({ "projectRef": { "name": "shop" }, "deploymentSpec": cluster });
        if self.has_process_args {
            spec["processArgs"] = json!({ "javascriptEnabled": false });
        }
        if self.has_backup {
            spec["backupRef"] = json!({ "name": self.name });
            fleet.apply(&BACKUP.replace("$NAME", &self.name)).await?;
        }
        let (api_version, kind) = DEPLOYMENT.rsplit_once('/').context("a kind lacks its version")?;
        let metadata = json!({ "name": self.name });
        fleet
            .apply_object(json!({ "apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec }))
            .await
            .map(drop)
    }

    fn check(&self, atlas: &Atlas, project: &str) -> Result<()> {
        let expect = |part: &str, pointer: &str, value: Value| {
            let found = atlas.get(&format!("groups/{project}/clusters/{}{part}", self.name))?;
            ensure!(found.pointer(pointer) == Some(&value), "{}{part} lacks {value} at {pointer}", self.name);
            Ok(())
        };
        expect("", "/stateName", json!("IDLE"))?;
        expect("", "/replicationSpecs/0/regionConfigs/0/electableSpecs/instanceSize", json!(SIZE))?;
        expect("/processArgs", "/javascriptEnabled", json!(!self.has_process_args))?;
        if self.has_backup {
            expect("/backup/schedule", "/policies/0/policyItems/0/retentionValue", json!(9))?;
        }
        if self.has_search_and_global_writes {
            expect("/globalWrites", "/managedNamespaces/0/collection", json!("customers"))?;
            expect("/search/deployment", "/specs/0/nodeCount", json!(2))?;
            expect("/search/indexes", "/0/name", json!("products"))?;
        }
        Ok(())
    }
}
