//! Clusters of every tier, with their process arguments and global writes.

use std::collections::BTreeMap;

use super::{Import, backups, search, shards, unserved};
use crate::api::{
    AtlasDeployment, BiConnector, Cloud, ClusterSpec, ClusterType, DeploymentSpec, FlexPlace, FlexSpec, HardwareSpec,
    ManagedNamespace, ProcessArgsSpec, Provider, RegionConfig, ReplicationSpec, ZoneMapping,
};
use crate::client::clusters::{Activity, Cluster, Tier};
use crate::client::settings::{GlobalWrites, ProcessArgs};
use crate::client::{self, Api};

pub async fn add(import: &mut Import, api: &Api) -> client::Result<()> {
    let mut clusters = api.clusters().await?;
    clusters.sort_by(|one, other| one.name.cmp(&other.name));
    for cluster in clusters {
        match spec_of(import, api, &cluster).await {
            Ok(spec) => {
                let spec = DeploymentSpec { project_ref: import.project_ref(), ..spec };
                import.add::<AtlasDeployment>(&cluster.name, &spec);
            }
            Err(why) => import.cannot_express(format!("cluster {}, since {why}", cluster.name)),
        }
    }
    Ok(())
}

/// The error says why no spec can describe the cluster.
async fn spec_of(import: &mut Import, api: &Api, cluster: &Cluster) -> Result<DeploymentSpec, &'static str> {
    // Its manifest would make it again.
    if cluster.activity() == Activity::Deleting {
        return Err("Atlas is deleting it");
    }
    let Cluster { name, settings, .. } = cluster;
    let tags = import.tags(&format!("cluster {name}"), settings.tags.as_deref().unwrap_or_default());
    let termination_protection_enabled = settings.termination_protection_enabled == Some(true);
    if cluster.tier() == Tier::Flex {
        let provider_settings = shared_place(cluster)?;
        let named = search::name_those_of_flex(import, api, name).await;
        import.if_read(&format!("the search indexes of cluster {name}"), named);
        let flex = FlexSpec { name: name.clone(), provider_settings, tags, termination_protection_enabled };
        return Ok(DeploymentSpec { flex_spec: Some(flex), ..DeploymentSpec::default() });
    }
    let mut spec = DeploymentSpec::default();
    let mut own = ClusterSpec {
        name: Some(name.clone()),
        tags,
        labels: settings.labels.clone().filter(|labels| !labels.is_empty()),
        termination_protection_enabled,
        ..ClusterSpec::default()
    };
    if cluster.tier() == Tier::Free {
        own.replication_specs = vec![free_shard(shared_place(cluster)?)];
    } else {
        own.replication_specs = shards::replication_specs(import, cluster)?;
        own.disk_size_gb = shards::disk_size(import, cluster);
        own = with_dedicated_settings(own, cluster);
        add_dedicated_parts(import, api, cluster, &mut spec, &mut own).await;
    }
    let added = search::add(import, api, &mut own).await;
    import.if_read(&format!("the search nodes and indexes of cluster {name}"), added);
    Ok(DeploymentSpec { deployment_spec: Some(own), ..spec })
}

fn shared_place(cluster: &Cluster) -> Result<FlexPlace, &'static str> {
    let place = cluster.shared_place();
    let cloud = place.backing_provider_name.as_deref().and_then(Cloud::named);
    let (backing_provider_name, region_name) = cloud.zip(place.region_name).ok_or(shards::UNKNOWN_CLOUD)?;
    Ok(FlexPlace { backing_provider_name, region_name })
}

fn free_shard(place: FlexPlace) -> ReplicationSpec {
    let region = RegionConfig {
        provider_name: Some(Provider::Tenant),
        backing_provider_name: Some(place.backing_provider_name),
        region_name: Some(place.region_name),
        priority: Some(7),
        electable_specs: Some(HardwareSpec { instance_size: Some("M0".to_owned()), ..HardwareSpec::default() }),
        ..RegionConfig::default()
    };
    ReplicationSpec { region_configs: vec![region], ..ReplicationSpec::default() }
}

fn with_dedicated_settings(spec: ClusterSpec, cluster: &Cluster) -> ClusterSpec {
    let settings = cluster.settings.clone();
    let cluster_type = settings.cluster_type.filter(|it| *it != ClusterType::Replicaset);
    let version_release_system = unless_it_is("LTS", settings.version_release_system);
    let connector =
        |it: BiConnector| BiConnector { read_preference: unless_it_is("secondary", it.read_preference), ..it };
    ClusterSpec {
        cluster_type,
        backup_enabled: if_on(settings.backup_enabled),
        pit_enabled: if_on(settings.pit_enabled).and(if_on(settings.backup_enabled)),
        bi_connector: settings.bi_connector.filter(|it| it.enabled == Some(true)).map(connector),
        config_server_management_mode: cluster_type
            .and(unless_it_is("ATLAS_MANAGED", settings.config_server_management_mode)),
        encryption_at_rest_provider: unless_it_is("NONE", settings.encryption_at_rest_provider),
        // Outside long-term releases, Atlas chooses the version.
        major_version: settings.major_version.filter(|_| version_release_system.is_none()),
        version_release_system,
        root_cert_type: unless_it_is("ISRGROOTX1", settings.root_cert_type),
        paused: if_on(settings.paused),
        ..spec
    }
}

/// Reads the parts that have calls of their own. One that cannot be read is left out, and so stays as Atlas has it.
async fn add_dedicated_parts(
    import: &mut Import,
    api: &Api,
    cluster: &Cluster,
    spec: &mut DeploymentSpec,
    own: &mut ClusterSpec,
) {
    let name = &cluster.name;
    let of_cluster = |part: &str| format!("the {part} of cluster {name}");
    if let Some(arguments) = import.if_read(&of_cluster("process arguments"), api.process_args(name).await) {
        spec.process_args = Some(process_args(arguments)).filter(|it| *it != ProcessArgsSpec::default());
        let named = unserved::add_for_cluster(import, api, name).await;
        import.if_read(&of_cluster("other settings"), named);
    }
    if own.backup_enabled == Some(true) {
        let added = backups::add(import, api, cluster).await;
        spec.backup_ref = import.if_read(&of_cluster("backup schedule"), added).flatten();
    }
    if own.cluster_type == Some(ClusterType::Geosharded)
        && let Some(writes) = import.if_read(&of_cluster("global writes"), api.global_writes(name).await)
    {
        own.custom_zone_mapping = zone_mappings(&writes, cluster);
        own.managed_namespaces = writes.managed_namespaces.into_iter().map(namespace).collect();
    }
}

fn process_args(arguments: ProcessArgs) -> ProcessArgsSpec {
    let if_positive = |number: Option<i64>| number.filter(|number| *number > 0);
    ProcessArgsSpec {
        default_write_concern: arguments.default_write_concern,
        javascript_enabled: arguments.javascript_enabled.filter(|is_on| !is_on),
        minimum_enabled_tls_protocol: unless_it_is("TLS1_2", arguments.minimum_enabled_tls_protocol),
        no_table_scan: if_on(arguments.no_table_scan),
        oplog_min_retention_hours: arguments.oplog_min_retention_hours.filter(|it| *it > 0.0).map(|it| it.to_string()),
        oplog_size_mb: if_positive(arguments.oplog_size_mb),
        sample_refresh_interval: if_positive(arguments.sample_refresh_interval),
        sample_size: if_positive(arguments.sample_size),
        ..ProcessArgsSpec::default()
    }
}

fn zone_mappings(writes: &GlobalWrites, cluster: &Cluster) -> Vec<ZoneMapping> {
    let shards = cluster.replication_specs.iter();
    let zones: BTreeMap<_, _> = shards.filter_map(|it| it.zone_id.as_ref().zip(it.zone_name.as_ref())).collect();
    let mappings = writes.custom_zone_mapping.iter().flatten();
    mappings
        .filter_map(|(location, id)| Some(ZoneMapping { location: location.clone(), zone: zones.get(id)?.to_string() }))
        .collect()
}

fn namespace(namespace: ManagedNamespace) -> ManagedNamespace {
    ManagedNamespace {
        is_custom_shard_key_hashed: if_on(namespace.is_custom_shard_key_hashed),
        is_shard_key_unique: if_on(namespace.is_shard_key_unique),
        num_initial_chunks: namespace.num_initial_chunks.filter(|chunks| *chunks > 0),
        presplit_hashed_zones: if_on(namespace.presplit_hashed_zones),
        ..namespace
    }
}

fn if_on(switch: Option<bool>) -> Option<bool> {
    switch.filter(|is_on| *is_on)
}

fn unless_it_is(default: &str, value: Option<String>) -> Option<String> {
    value.filter(|value| !value.eq_ignore_ascii_case(default))
}
