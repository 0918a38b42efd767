//! The canary trial. Both operators run throughout: one object stays with the peer, one moves to hawser and back, and
//! one is deleted under hawser.
//!
//! These kinds can never be canaries:
//!
//! - Provider configs, AtlasBackupSchedule and AtlasBackupPolicy, for which the peer has no pause. A canary uses them
//!   as they are.
//! - AtlasSearchIndexConfig, AtlasTeam and AtlasBackupCompliancePolicy, which are applied with the deployments or
//!   projects that name them.
//! - AtlasProject. The peer erases a skipped project's access list from its last-applied annotation, so an entry that
//!   is dropped could stay open in Atlas.
//! - VpcEndpointTemplate and AtlasLink, because the objects that they make would not be canaries.
//! - VPCEndpointServiceConfiguration, because ACK has no pause.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use hawser_sandbox::{Cluster, condition, eventually};
use serde_json::{Value, json};

use super::course::Server;
use super::set::{Set, targets};
use super::witness::{BY_THE_SERVER, Disturbance, Witness};
use super::{Findings, Mode, Trial};
use crate::Lineup;
use crate::peers::{AtlasOperator, Name, ProviderKubernetes, Tuning};
use crate::stage::Stage;

const CANARY: &str = "hawser.dev/canary";
const STAYS: &str = "stays";
const MOVES: &str = "moves";
const GOES: &str = "goes";

/// A peer that can be told to leave one object alone.
trait Pausable: Trial {
    const KIND: &str;
    const MARK: (&str, &str);

    /// Makes what the objects share.
    async fn furnish(_set: &Cluster) -> Result<()> {
        Ok(())
    }

    /// What the manual asks for once an object is the peer's again.
    async fn finish_return(_set: &Cluster, _name: &str) -> Result<()> {
        Ok(())
    }

    /// An object that puts `value` where [`Self::made`] finds it.
    fn manifest(name: &str, value: &str) -> Value;

    async fn made(stage: &Stage<Self>, name: &str) -> Result<Option<Value>>;
}

pub async fn run(lineup: &Lineup, peer: Name, mode: &Mode, findings: &mut Findings) -> Result<()> {
    match peer {
        Name::ProviderKubernetes => trial::<ProviderKubernetes>(lineup, mode, findings).await,
        Name::AtlasOperator => trial::<AtlasOperator>(lineup, mode, findings).await,
        Name::Ack | Name::AckEc2 | Name::AwsVpceOperator | Name::ConfigConnector => {
            bail!("{peer} has no annotation that pauses one object")
        }
    }
}

async fn trial<T: Pausable>(lineup: &Lineup, mode: &Mode, findings: &mut Findings) -> Result<()> {
    let mut stage = Stage::<T>::start(lineup).await?;
    stage.evidence.push(format!("{}-Canary", mode.name));
    let set = Set::new(&stage).await?;
    let mut run = Run { stage: &stage, set: &set, mode, findings };
    stage.start_peer_with(Tuning::Defaults, mode.flags)?;
    T::furnish(&set.cluster).await?;
    run.declare(&[STAYS, MOVES, GOES], "first").await?;

    let audit = stage.plane.audit(&stage.hawser.user())?;
    stage.hawser.set_env("HAWSER_CANARY", "true");
    stage.hawser.start()?;
    run.annotate(MOVES, json!({ CANARY: "true" })).await?;
    let refusal = set.cluster.wait_event(T::KIND, MOVES, "CanaryRefused").await?;
    run.findings.notes.push(format!("without the mark: {}", refusal.message.unwrap_or_default()));
    ensure!(audit.writes()?.iter().all(|it| it.target.resource == "events"), "hawser served an object with no mark");

    run.move_to_hawser().await?;
    run.declare(&[STAYS, MOVES], "second").await?;
    let synced = condition(&set.cluster.get(T::KIND, MOVES).await?, "Synced");
    ensure!(synced.status != "False", "the peer had the last word on the canary's status: {}", synced.reason);
    set.cluster.delete(T::KIND, GOES).await?;
    set.cluster.wait_gone(T::KIND, GOES).await?;
    ensure!(T::made(&stage, GOES).await?.is_none(), "the deleted canary has left behind what it made");
    set.settle().await?;
    run.findings.notes.push("both operators carried out an edit and fell quiet; hawser deleted a canary".to_owned());

    run.move_back().await?;
    let afterwards = stage.plane.audit(&stage.hawser.user())?;
    run.declare(&[MOVES], "third").await?;
    // The other trials' set is the one with targets to keep.
    let left = set.delete().await?.into_iter().filter(|fault| !T::KEPT.iter().any(|kept| fault.ends_with(kept)));
    findings.faults.extend(left.chain(stage.clouds.violations()));
    findings.faults.extend(afterwards.writes()?.iter().map(|write| format!("after the canary's end: {write}")));

    let writes = audit.writes()?.into_iter().map(|write| write.target);
    let named = writes.filter(|it| !["events", "providerconfigusages"].contains(&it.resource.as_str()));
    let written: BTreeSet<_> = named.map(|it| (it.resource, it.name)).collect();
    let is_allowed = |name: &str| [MOVES, GOES, hawser_sandbox::ATLAS_SECRET].contains(&name);
    let strays = written.iter().filter(|(_, name)| !is_allowed(name));
    findings.faults.extend(strays.map(|(resource, name)| format!("hawser wrote to {resource}/{name}")));
    let written: Vec<_> = written.iter().map(|(resource, name)| format!("{resource}/{name}")).collect();
    findings.notes.push(format!("besides events and usages, hawser wrote to {}", written.join(", ")));
    Ok(())
}

struct Run<'a, T> {
    stage: &'a Stage<T>,
    set: &'a Set<'a, T>,
    mode: &'a Mode,
    findings: &'a mut Findings,
}

impl<T: Pausable> Run<'_, T> {
    /// Applies the objects, and waits until that is carried out and neither operator writes any more.
    async fn declare(&self, names: &[&str], value: &str) -> Result<()> {
        for name in names {
            self.set.cluster.apply_object(T::manifest(name, value)).await?;
        }
        for name in names {
            let is_made = async || Ok(T::made(self.stage, name).await?.is_some_and(|made| made == value));
            eventually(&format!("{name} has the value {value}"), is_made).await?;
        }
        self.set.settle().await.map(drop)
    }

    async fn annotate(&self, name: &str, annotations: Value) -> Result<()> {
        self.set.cluster.patch(T::KIND, name, json!({ "metadata": { "annotations": annotations } })).await.map(drop)
    }

    async fn move_to_hawser(&mut self) -> Result<()> {
        let (hawser, (mark, value)) = (&self.stage.hawser, T::MARK);
        let witness = Witness::start_judging(self.stage, &hawser.user(), stays_ready::<T>).await?;
        let audit = self.stage.plane.audit(&hawser.user())?;
        for name in [MOVES, GOES] {
            self.annotate(name, json!({ CANARY: "true", mark: value })).await?;
            let is_served = async || Ok(audit.writes()?.iter().any(|write| write.target.name == name));
            eventually(&format!("hawser serves {name}"), is_served).await?;
        }
        self.set.settle().await?;
        let plan = hawser.run(&["plan"], "").await?.success()?;
        self.findings.notes.push(format!("hawser plan --canary: {}", plan.trim()));
        self.judge(witness, Server::Hawser).await
    }

    async fn move_back(&mut self) -> Result<()> {
        let witness = Witness::start_judging(self.stage, self.stage.peer_identity.user(), stays_ready::<T>).await?;
        self.annotate(MOVES, json!({ CANARY: null, T::MARK.0: null })).await?;
        let is_free = |it: &Value| !it["metadata"]["finalizers"].to_string().contains("hawser.dev/");
        self.set.cluster.wait_for(T::KIND, MOVES, is_free).await?;
        eventually("hawser holds no Secret", async || Ok(targets(self.stage).await?.values().all(is_free))).await?;
        T::finish_return(&self.set.cluster, MOVES).await?;
        self.set.settle().await?;
        self.judge(witness, Server::Peer).await
    }

    async fn judge(&mut self, witness: Witness<'_, T>, successor: Server) -> Result<()> {
        let testimony = witness.testify(&self.stage.evidence.join(format!("to-{successor:?}"))).await?;
        let name = successor.name();
        for disturbance in testimony.disturbances {
            let excuse = T::excuse(&disturbance, self.mode).filter(|_| successor == Server::Peer);
            match excuse.or(is_hold_on_credentials(&disturbance).then_some("a deletion needs these credentials")) {
                Some(why) => self.findings.notes.push(format!("moving to {name}, {disturbance} ({why})")),
                None => self.findings.faults.push(format!("moving to {name}, {disturbance}")),
            }
        }
        self.findings.notes.push(format!("Kubernetes writes by {name} on taking over: {:?}", testimony.writes));
        Ok(())
    }
}

/// A paused provider-kubernetes always says `Synced=False` once, so `Ready` alone must hold.
fn stays_ready<T: Trial>(object: &Value) -> bool {
    T::is_ready(object) || hawser_sandbox::is_ready(object)
}

fn is_hold_on_credentials(disturbance: &Disturbance) -> bool {
    let Disturbance::Target { name, fields } = disturbance else { return false };
    let own_fields = fields.iter().filter(|field| !BY_THE_SERVER.contains(&field.as_str()));
    name.ends_with(hawser_sandbox::ATLAS_SECRET) && own_fields.eq(["metadata.finalizers"])
}

impl Pausable for ProviderKubernetes {
    const KIND: &str = "kubernetes.crossplane.io/v1alpha2/Object";
    const MARK: (&str, &str) = ("crossplane.io/paused", "true");

    async fn finish_return(set: &Cluster, name: &str) -> Result<()> {
        set.patch_status(Self::KIND, name, json!({ "status": { "observedGeneration": null } })).await.map(drop)
    }

    fn manifest(name: &str, value: &str) -> Value {
        let metadata = json!({ "name": name, "namespace": super::SET_NAMESPACE });
        let target = json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": { "key": value } });
        json!({
            "apiVersion": "kubernetes.crossplane.io/v1alpha2",
            "kind": "Object",
            "metadata": { "name": name },
            "spec": { "forProvider": { "manifest": target } },
        })
    }

    async fn made(stage: &Stage<Self>, name: &str) -> Result<Option<Value>> {
        Ok(stage.cluster.find("v1/ConfigMap", &format!("trial/{name}")).await?.map(|it| it["data"]["key"].clone()))
    }
}

const PROJECT: &str = "
apiVersion: atlas.mongodb.com/v1
kind: AtlasProject
metadata: {name: shop, annotations: {mongodb.com/atlas-resource-policy: delete}}
spec: {name: shop}
";

impl Pausable for AtlasOperator {
    const KIND: &str = "atlas.mongodb.com/v1/AtlasDeployment";
    const MARK: (&str, &str) = ("mongodb.com/atlas-reconciliation-policy", "skip");

    async fn furnish(set: &Cluster) -> Result<()> {
        set.apply(PROJECT).await?;
        set.wait_ready("atlas.mongodb.com/v1/AtlasProject", "shop").await.map(drop)
    }

    fn manifest(name: &str, value: &str) -> Value {
        let nodes = json!({ "instanceSize": "M10", "nodeCount": 3 });
        let region =
            json!({ "providerName": "AWS", "regionName": "US_EAST_1", "priority": 7, "electableSpecs": nodes });
        let cluster = json!({
            "name": name,
            "clusterType": "REPLICASET",
            "tags": [{ "key": "step", "value": value }],
            "replicationSpecs": [{ "regionConfigs": [region] }],
        });
        json!({
            "apiVersion": "atlas.mongodb.com/v1",
            "kind": "AtlasDeployment",
            "metadata": { "name": name, "annotations": { "mongodb.com/atlas-resource-policy": "delete" } },
            "spec": { "projectRef": { "name": "shop" }, "deploymentSpec": cluster },
        })
    }

    async fn made(stage: &Stage<Self>, name: &str) -> Result<Option<Value>> {
        let all = stage.atlas()?.get(&format!("groups/{}/clusters", stage.project_id("shop")?))?;
        let mut clusters = all["results"].as_array().into_iter().flatten();
        Ok(clusters.find(|cluster| cluster["name"] == name).map(|cluster| cluster["tags"][0]["value"].clone()))
    }
}
