//! What a cluster loses when one of its shards changes.

use super::regions::{NODE_NAMES, hardware, node_count};
use crate::client::clusters::{Hardware, Shard};
use crate::deployment::Findings;
use crate::deployment::catalog::is_smaller;

pub fn name(from: &Shard, to: Option<&Shard>, findings: &mut Findings) {
    let Some(to) = to else {
        let zone = from.zone_name.as_deref().unwrap_or_default();
        findings.lose(format!("zone {zone:?} loses shards, whose data Atlas moves to the remaining ones"));
        return;
    };
    for region in &from.region_configs {
        let (provider, name) = region.place();
        let Some(successor) = to.region_configs.iter().find(|to| to.place() == region.place()) else {
            findings.lose(format!("the nodes in {provider} {name} are removed"));
            continue;
        };
        for ((from, to), kind) in hardware(region).into_iter().zip(hardware(successor)).zip(NODE_NAMES) {
            let [before, after] = [from, to].map(node_count);
            if after < before {
                findings.lose(format!("the {kind} nodes in {provider} {name} go from {before} to {after}"));
            }
            if let (Some(from), Some(to), true) = (from, to, before > 0 && after > 0) {
                name_for_nodes(from, to, findings);
            }
        }
    }
}

fn name_for_nodes(from: &Hardware, to: &Hardware, findings: &mut Findings) {
    if let (Some(before), Some(after)) = (&from.instance_size, &to.instance_size)
        && is_smaller(after, before)
    {
        findings.lose(format!("the tier goes down from {before} to {after}"));
    }
    if let (Some(before), Some(after)) = (from.disk_size_gb, to.disk_size_gb)
        && after < before
    {
        findings.lose(format!("the disks shrink from {before} to {after} GB, and each node is down while it syncs"));
    }
    if let (Some(before), Some(after)) = (from.disk_iops, to.disk_iops)
        && after < before
    {
        findings.lose(format!("the disks slow down from {before} to {after} IOPS"));
    }
    if from.ebs_volume_type.as_deref().is_some_and(|it| it != "STANDARD")
        && to.ebs_volume_type.as_deref() == Some("STANDARD")
    {
        findings.lose("the disks lose their provisioned IOPS");
    }
}
