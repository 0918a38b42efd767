//! The parts of a spec that Atlas has retired, or that the cluster's tier or cloud does not have.

use hawser_engine::Notice;

use super::Target;
use super::settings::CONTINUOUS;
use crate::api::{ClusterSpec, ClusterType, DeploymentSpec, Provider};
use crate::lifecycle::fields_in_use;

pub fn deprecation(spec: &DeploymentSpec) -> Option<Notice> {
    let ended = match Target::of(spec)? {
        Target::Flex(_) if spec.serverless_spec.is_some() => "serverless instances",
        Target::Flex(_) if spec.flex_spec.is_none() => "the M2 and M5 tiers",
        _ => return None,
    };
    Some(Notice::warning("Deprecated", format!("Atlas has ended {ended}, so this is a Flex cluster; use flexSpec")))
}

const SHARDS: &str = "spec.deploymentSpec.replicationSpecs";

const NEVER_SENT: &[&str] = &[
    "/deploymentSpec/mongoDBVersion",
    "/processArgs/defaultReadConcern",
    "/processArgs/failIndexKeyTooLong",
    "/serverlessSpec/backupOptions/serverlessContinuousBackupEnabled",
    "/serverlessSpec/privateEndpoints",
    "/serverlessSpec/providerSettings/autoScaling",
    "/serverlessSpec/providerSettings/diskIOPS",
    "/serverlessSpec/providerSettings/diskTypeName",
    "/serverlessSpec/providerSettings/encryptEBSVolume",
    "/serverlessSpec/providerSettings/instanceSizeName",
    "/serverlessSpec/providerSettings/volumeType",
];

const DEDICATED_ONLY: &[&str] = &[
    "/backupRef",
    "/processArgs",
    "/deploymentSpec/backupEnabled",
    "/deploymentSpec/biConnector/enabled",
    "/deploymentSpec/configServerManagementMode",
    "/deploymentSpec/customZoneMapping",
    "/deploymentSpec/diskSizeGB",
    "/deploymentSpec/encryptionAtRestProvider",
    "/deploymentSpec/mongoDBMajorVersion",
    "/deploymentSpec/paused",
    "/deploymentSpec/pitEnabled",
    "/deploymentSpec/rootCertType",
    "/deploymentSpec/versionReleaseSystem",
];

fn disk_fields_of_other_clouds(cluster: &ClusterSpec) -> Vec<String> {
    let mut paths = Vec::new();
    for (shard, entry) in cluster.replication_specs.iter().enumerate() {
        for (index, region) in entry.region_configs.iter().enumerate() {
            let cloud = region.provider_name;
            for (kind, nodes) in region.nodes() {
                let path = format!("{SHARDS}[{shard}].regionConfigs[{index}].{kind}");
                if nodes.ebs_volume_type.is_some() && cloud != Some(Provider::Aws) {
                    paths.push(format!("{path}.ebsVolumeType"));
                }
                if nodes.disk_iops.is_some() && !matches!(cloud, Some(Provider::Aws | Provider::Azure)) {
                    paths.push(format!("{path}.diskIOPS"));
                }
            }
        }
    }
    paths
}

pub fn without_effect(spec: &DeploymentSpec) -> Vec<String> {
    let mut pointers = NEVER_SENT.to_vec();
    match Target::of(spec) {
        Some(Target::Flex(_)) => pointers.extend(DEDICATED_ONLY.iter().chain(&["/deploymentSpec/labels"])),
        Some(Target::Free(..)) => pointers.extend(DEDICATED_ONLY),
        Some(Target::Dedicated(cluster)) if cluster.version_release_system.as_deref() == Some(CONTINUOUS) => {
            pointers.push("/deploymentSpec/mongoDBMajorVersion");
        }
        _ => {}
    }
    let mut paths = fields_in_use(spec, &pointers);
    paths.extend(spec.deployment_spec.iter().flat_map(disk_fields_of_other_clouds));
    if let Some(cluster) = spec.deployment_spec.as_ref().filter(|it| it.cluster_type == Some(ClusterType::Replicaset)) {
        let has_shards = cluster.replication_specs.first().is_some_and(|first| first.num_shards > Some(1));
        paths.extend(has_shards.then(|| format!("{SHARDS}[0].numShards")));
        paths.extend((1..cluster.replication_specs.len()).map(|index| format!("{SHARDS}[{index}]")));
    }
    paths
}
