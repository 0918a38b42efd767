//! The upgrade of a Flex or free cluster to a dedicated one.

use serde_json::{Value, json};

use super::cluster::{self, Difference};
use super::findings::Findings;
use super::plan::upgrading;
use super::update::update;
use super::{Action, Deployment, Part, Target, settings};
use crate::api::{ClusterSpec, DeploymentSpec};
use crate::client::clusters::{Cluster, Tier};
use crate::lifecycle::{Outcome, Plan, Reason, View};

/// Only an edit that allows an upgrade changes the tier. Nothing is ever deleted to make way.
pub fn plan(view: &View<Deployment>, target: &Target, cluster: &Cluster) -> Plan<Action> {
    let (from, to) = (cluster.tier(), target.tier());
    let mismatch = format!("Atlas has {} and the spec describes {}", described(from), described(to));
    let refuse = |problem: String| Outcome::retry(Reason::DeploymentNotUpdatedInAtlas, problem).into();
    let Target::Dedicated(spec) = target else { return refuse(mismatch) };
    if !view.history.had(|earlier| !asks_for_upgrade(earlier)) {
        return refuse(format!(
            "{mismatch}; an upgrade deletes the snapshots, so describe the cluster as it is and, once that is Ready, \
             describe the dedicated one and set upgradeToDedicated"
        ));
    }
    if !asks_for_upgrade(view.spec) {
        return refuse(format!("{mismatch}; to upgrade, set upgradeToDedicated"));
    }

    let mut findings = Findings::default();
    findings.lose("the upgrade deletes the cluster's snapshots, takes it offline for a while, and cannot be undone");
    let mut body = cluster::creation_body(view, target);
    if from == Tier::Free {
        body = from_free(spec, &body);
    } else {
        // A Flex cluster always has backups, and a dedicated one has none unless it asks for them.
        body["backupEnabled"] = json!(spec.backup_enabled.unwrap_or(true));
        if spec.backup_enabled == Some(false) {
            findings.lose("backups are switched off");
        }
        let is_protected = settings::protection(view, &cluster.settings, &mut findings).unwrap_or(true);
        body["terminationProtectionEnabled"] = json!(is_protected);
    }
    let difference = Difference { findings, ..cluster::differing_fields(&Value::Null, body) };
    Plan { steps: Vec::from_iter(update(view, Part::Tier, difference)), outcome: upgrading() }
}

fn asks_for_upgrade(spec: &DeploymentSpec) -> bool {
    spec.upgrade_to_dedicated == Some(true) && matches!(Target::of(spec), Some(Target::Dedicated(_)))
}

/// This call has only the first version's shape. The other settings follow once the cluster is dedicated.
fn from_free(spec: &ClusterSpec, creation: &Value) -> Value {
    let region = &creation["replicationSpecs"][0]["regionConfigs"][0];
    json!({
        "name": spec.name,
        "providerBackupEnabled": spec.backup_enabled.filter(|is_on| *is_on),
        "diskSizeGB": region["electableSpecs"]["diskSizeGB"],
        "providerSettings": {
            "providerName": region["providerName"],
            "regionName": region["regionName"],
            "instanceSizeName": region["electableSpecs"]["instanceSize"],
        },
    })
}

fn described(tier: Tier) -> &'static str {
    match tier {
        Tier::Free => "a free cluster",
        Tier::Flex => "a Flex cluster",
        Tier::Dedicated => "a dedicated cluster",
    }
}
