//! One project that uses every field and every standalone kind.

use anyhow::Result;
use hawser_sandbox::{Cluster, eventually};
use serde_json::json;

use super::{DEPLOYMENT, PROJECT};
use crate::peers::AtlasOperator;
use crate::stage::Stage;
use crate::takeover::witness::{BY_THE_SERVER, Disturbance};

pub const ACCESS_LIST: &str = "atlas.mongodb.com/v1/AtlasIPAccessList";
pub const ROLE: &str = "atlas.mongodb.com/v1/AtlasCustomRole";
pub const INTEGRATION: &str = "atlas.mongodb.com/v1/AtlasThirdPartyIntegration";
pub const PEERING: &str = "atlas.mongodb.com/v1/AtlasNetworkPeering";
pub const CONTAINER: &str = "atlas.mongodb.com/v1/AtlasNetworkContainer";
pub const TEAM: &str = "atlas.mongodb.com/v1/AtlasTeam";
pub const INDEX_CONFIG: &str = "atlas.mongodb.com/v1/AtlasSearchIndexConfig";
pub const COMPLIANCE: &str = "atlas.mongodb.com/v1/AtlasBackupCompliancePolicy";

pub const SECRET: &str = "v1/Secret trial/production";

const NAME: &str = "Production";

pub async fn create_project(stage: &Stage<AtlasOperator>, set: &Cluster) -> Result<()> {
    stage.atlas()?.seed_org_user("on-call@example.com");
    let certificate = rcgen::generate_simple_self_signed(["example.com".to_owned()])?.cert.pem();
    set.apply(&include_str!("production.yaml").replace("$CERTIFICATE", &json!(certificate).to_string())).await
}

pub async fn create_members(set: &Cluster) -> Result<()> {
    set.wait_ready(PROJECT, "production").await?;
    set.apply(include_str!("production-members.yaml")).await?;
    set.wait_ready(DEPLOYMENT, "catalogue").await?;
    // With `networkPeers`, the peer deletes every container that has no peer or cluster yet, a standalone one too.
    set.wait_ready(PEERING, "google").await?;
    let peer = json!({
        "providerName": "AWS", "accepterRegionName": "us-west-2", "containerRegion": "us-east-2",
        "atlasCidrBlock": "192.168.240.0/21", "awsAccountId": "123456789012", "vpcId": "vpc-0123456789abcdef0",
        "routeTableCidrBlock": "10.1.0.0/16",
    });
    let rest = json!({ "networkPeers": [peer], "backupCompliancePolicyRef": { "name": "one-week" } });
    set.patch(PROJECT, "production", json!({ "spec": rest })).await.map(drop)
}

/// Edits a field and a standalone object, and waits until Atlas shows both.
pub async fn edit(stage: &Stage<AtlasOperator>, set: &Cluster) -> Result<()> {
    let (atlas, project) = (stage.atlas()?, stage.project_id(NAME)?);
    set.patch(PROJECT, "production", json!({ "spec": { "maintenanceWindow": { "hourOfDay": 5 } } })).await?;
    set.patch(INTEGRATION, "datadog", json!({ "spec": { "datadog": { "region": "EU" } } })).await?;
    let get = |path: &str| atlas.get(&format!("groups/{project}/{path}"));
    eventually("Atlas shows the edits of the production project", async || {
        Ok(get("maintenanceWindow")?["hourOfDay"] == 5 && get("integrations/DATADOG")?["region"] == "EU")
    })
    .await
}

/// Names the habit of the peer that explains what it did to this project on starting.
pub fn excuse(disturbance: &Disturbance) -> Option<&'static str> {
    let is_hash = |field: &String| field == "metadata.annotations" || BY_THE_SERVER.contains(&field.as_str());
    let hash = "it sends an integration's values once, to note their hash on the Secret";
    let write = match disturbance {
        Disturbance::Target { name, fields } => return (name == SECRET && fields.iter().all(is_hash)).then_some(hash),
        Disturbance::CloudWrite(write) => write,
        _ => return None,
    };
    let is = |method: &str, part: &str| write.starts_with(&format!("Atlas: {method} ")) && write.contains(part);
    if is("POST", "/accessList []") {
        Some("it posts an empty list in every pass")
    } else if is("PUT", "/integrations/OPS_GENIE ") {
        Some("it sends a project's own integrations in every pass")
    } else if is("PUT", "/integrations/DATADOG ") {
        Some(hash)
    } else if is("POST", "\"PAGER_DUTY\"") || is("DELETE", "/alertConfigs/") {
        Some("it makes an alert that has a secret anew in every pass")
    } else {
        None
    }
}

/// The compliance policy keeps a deleted cluster's snapshots, and those keep the project.
pub async fn delete_cluster(stage: &Stage<AtlasOperator>, set: &Cluster) -> Result<()> {
    let (atlas, project) = (stage.atlas()?, stage.project_id(NAME)?);
    set.delete(DEPLOYMENT, "catalogue").await?;
    eventually("the cluster is gone", async || Ok(atlas.cluster(&project, "catalogue").is_none())).await?;
    atlas.expire_snapshots(&project)
}
