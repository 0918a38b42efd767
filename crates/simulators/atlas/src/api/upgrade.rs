//! Upgrades from the free and Flex tiers to a dedicated cluster.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Cluster, cluster::Draft, common::Cloud, flex, project::Project};
use crate::{
    call::{Call, Reply, decode, merged},
    error::{Refusal, Result, check},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FreeUpgrade {
    name: String,
    provider_settings: Target,
    provider_backup_enabled: Option<bool>,
    #[serde(rename = "diskSizeGB")]
    disk_size_gb: Option<f64>,
    #[serde(flatten)]
    settings: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Target {
    provider_name: Cloud,
    region_name: String,
    instance_size_name: String,
}

pub fn from_flex(project: &mut Project, call: &Call) -> Result<Reply> {
    let name = call.body::<Draft>()?.name.ok_or_else(|| Refusal::missing("name"))?;
    let flex = project.flex(&name)?;
    let draft = decode(&merged(&flex.settings, call.request.body.clone()))?;
    let successor = Cluster::new(name.clone(), flex.address.clone(), draft, call.due)?;
    check(!successor.is_free(), "replicationSpecs", "an upgrade leads to a dedicated tier")?;
    flex.life.upgrade(call.due, successor, false)?;
    flex::get(project, call, &name)
}

pub fn from_free(project: &mut Project, call: &Call) -> Result<Reply> {
    let FreeUpgrade { name, provider_settings: target, provider_backup_enabled, disk_size_gb, settings } =
        call.body()?;
    let cluster = project.cluster(&name)?;
    check(cluster.is_free(), "name", "only a shared cluster can be upgraded")?;
    let region = json!({
        "providerName": target.provider_name,
        "regionName": target.region_name,
        "priority": 7,
        "electableSpecs": {"instanceSize": target.instance_size_name, "nodeCount": 3, "diskSizeGB": disk_size_gb},
        // Recorded: on after an upgrade that named no size, and off after one that did.
        "autoScaling": {"diskGB": {"enabled": disk_size_gb.is_none()}},
    });
    let dedicated =
        json!({"backupEnabled": provider_backup_enabled, "replicationSpecs": [{"regionConfigs": [region]}]});
    let draft = decode(&merged(merged(&cluster.settings, settings), dedicated))?;
    let successor = Cluster::new(name.clone(), cluster.address.clone(), draft, call.due)?;
    cluster.life.upgrade(call.due, successor, true)?;
    Reply::ok(legacy_view(&project.clusters[&name].view(project, call)))
}

/// A free cluster in the shape of the API's first version, the only one that this call has.
fn legacy_view(view: &Value) -> Value {
    let shard = &view["replicationSpecs"][0];
    let region = &shard["regionConfigs"][0];
    let hardware = &region["electableSpecs"];
    let nodes = json!({"analyticsNodes": 0, "electableNodes": 3, "priority": 7, "readOnlyNodes": 0});
    let regions = json!({region["regionName"].as_str().unwrap_or_default(): nodes});
    let standard = view["connectionStrings"]["standard"].as_str();
    let differences = json!({
        "autoScaling": {"compute": {"enabled": false, "scaleDownEnabled": false}, "diskGBEnabled": false},
        "diskSizeGB": hardware["diskSizeGB"],
        "mongoURI": standard.and_then(|uri| uri.split("/?").next()),
        "mongoURIUpdated": view["createDate"],
        "mongoURIWithOptions": standard,
        "srvAddress": view["connectionStrings"]["standardSrv"],
        "numShards": 1,
        "providerBackupEnabled": false,
        "providerSettings": {
            "providerName": "TENANT",
            "backingProviderName": region["backingProviderName"],
            "regionName": region["regionName"],
            "instanceSizeName": hardware["instanceSize"],
            "effectiveInstanceSizeName": hardware["instanceSize"],
        },
        "replicationFactor": 3,
        "replicationSpec": regions,
        "replicationSpecs": [{"id": shard["id"], "numShards": 1, "regionsConfig": regions, "zoneName": shard["zoneName"]}],
        "featureCompatibilityVersion": null,
        "internalClusterRole": null,
        "redactClientLogData": null,
        "useAwsTimeBasedSnapshotCopyForFastInitialSync": null,
    });
    merged(view, differences)
}
