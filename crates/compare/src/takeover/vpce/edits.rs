//! The edits of the set, each with what AWS must then show.

use anyhow::{Context, Result};
use hawser_sandbox::{Cluster, eventually};
use serde_json::{Value, json};
use simulated_aws::{Aws, Endpoint};

use super::{ENDPOINT, TEMPLATE, tcp, text};
use crate::stage::OPERATOR_NAMESPACE;

pub async fn for_both(aws: &Aws, set: &Cluster) -> Result<()> {
    let rules = json!({ "securityGroup": { "ingressRules": [tcp(443), tcp(6443)] } });
    let template = format!("{OPERATOR_NAMESPACE}/hosted");
    set.patch(TEMPLATE, &template, json!({ "spec": { "template": { "spec": rules } } })).await?;
    let status = edit(set, "unasked-dns", rules).await?;
    for status in [status, set.get(ENDPOINT, "hosted").await?["status"].take()] {
        eventually("port 6443 is open", async || Ok(open_ports(aws, &status).await?.contains(&6443))).await?;
    }

    let before = endpoint(aws, &set.get(ENDPOINT, "zone-by-id").await?["status"]).await?.subnets;
    let status =
        edit(set, "zone-by-id", json!({ "vpc": { "subnetTags": [{ "key": "tier", "value": "web" }] } })).await?;
    let has_moved = async || Ok(matches!(&endpoint(aws, &status).await?.subnets[..], [one] if !before.contains(one)));
    eventually("the endpoint is in the other subnet", has_moved).await
}

/// What the peer would ignore.
pub async fn for_hawser(aws: &Aws, set: &Cluster) -> Result<()> {
    let status = edit(set, "private-dns", json!({ "enablePrivateDns": false })).await?;
    eventually("private DNS is off", async || Ok(!endpoint(aws, &status).await?.private_dns_enabled)).await?;

    edit(set, "cluster-zone", zone(json!({ "record": { "hostname": "audit" } }))).await?;
    set.wait_for("v1/Service", "logs", |service| service["spec"]["externalName"] == "audit.cluster.example").await?;

    // Any edit releases those that the peer ignored.
    let status = edit(set, "renamed", json!({ "securityGroup": { "egressRules": [tcp(8443)] } })).await?;
    eventually("port 443 is closed", async || Ok(!open_ports(aws, &status).await?.contains(&443))).await?;
    set.wait_for("v1/Service", "after", |service| service["spec"]["externalName"] == "after.after.example").await?;
    let is_gone = async || Ok(aws.zones().await?.iter().all(|zone| zone.name != "before.example."));
    eventually("the former zone is gone", is_gone).await?;
    edit(set, "rezoned", json!({ "securityGroup": { "egressRules": [tcp(443)] } })).await?;
    set.wait_for(ENDPOINT, "rezoned", |it| it["status"]["resourceRecordSet"] == "rezoned.given.example").await.map(drop)
}

pub async fn help_the_peer_delete(set: &Cluster) -> Result<()> {
    // It deletes a zone that several objects name with the first of them, and then cannot delete the others.
    for name in ["shared-zone", "borrowed-zone"] {
        let Some(object) = set.find(ENDPOINT, name).await? else { continue };
        let id = &object["status"]["hostedZoneId"];
        edit(set, name, zone(json!({ "domainName": null, "domainNameRef": null, "id": id }))).await?;
        set.delete(ENDPOINT, name).await?;
        set.wait_gone(ENDPOINT, name).await?;
    }
    // It can no more remove this one's finalizer than add it.
    set.delete(ENDPOINT, "given-subnets").await?;
    set.wait_event(ENDPOINT, "given-subnets", "CleanupComplete").await?;
    set.patch(ENDPOINT, "given-subnets", json!({ "metadata": { "finalizers": null } })).await.map(drop)
}

/// Returns the object's status.
async fn edit(set: &Cluster, name: &str, changes: Value) -> Result<Value> {
    Ok(set.patch(ENDPOINT, name, json!({ "spec": changes })).await?["status"].take())
}

fn zone(changes: Value) -> Value {
    json!({ "customDns": { "route53PrivateHostedZone": changes } })
}

async fn endpoint(aws: &Aws, status: &Value) -> Result<Endpoint> {
    let id = text(&status["vpcEndpointId"]);
    aws.endpoints().await?.into_iter().find(|endpoint| endpoint.id == id).with_context(|| format!("{id} is gone"))
}

async fn open_ports(aws: &Aws, status: &Value) -> Result<Vec<i32>> {
    let groups = aws.security_groups().await?.into_iter().filter(|group| status["securityGroupId"] == group.id);
    Ok(groups.flat_map(|group| group.rules).map(|stored| stored.rule.from_port).collect())
}
