//! Names what a project has and hawser does not serve.

use super::Import;
use crate::client::unserved::{FurtherProcessArgs, FurtherSettings, Named};
use crate::client::{self, Api};
use crate::naming::listed;
use crate::parts::document::Patch;

pub async fn add(import: &mut Import, api: &Api) {
    // Atlas for Government has neither data federation nor streams.
    if api.is_government() {
        return;
    }
    name(import, "the federated databases", api.federated_databases().await);
    name(import, "the private endpoints for data federation", api.federation_endpoints().await);
    name(import, "the stream processing workspaces", api.stream_workspaces().await);
}

fn name(import: &mut Import, what: &str, read: client::Result<Vec<Named>>) {
    let names: Vec<_> = import.if_read(what, read).into_iter().flatten().map(|it| it.name).collect();
    if !names.is_empty() {
        import.cannot_express(format!("{what} {}, which hawser does not serve", listed(&names)));
    }
}

/// Names the settings of a dedicated cluster that somebody has changed, and for which a spec has no field.
pub async fn add_for_cluster(import: &mut Import, api: &Api, cluster: &str) -> client::Result<()> {
    let usual_settings = FurtherSettings {
        disk_warming_mode: Some("FULLY_WARMED".to_owned()),
        feature_compatibility_version_expiration_date: None,
        global_cluster_self_managed_sharding: Some(false),
        redact_client_log_data: Some(false),
        replica_set_scaling_strategy: Some("WORKLOAD_TYPE".to_owned()),
        use_aws_time_based_snapshot_copy_for_fast_initial_sync: Some(false),
    };
    let usual_arguments = FurtherProcessArgs {
        change_stream_options_pre_and_post_images_expire_after_seconds: Some(-1),
        chunk_migration_concurrency: Some(0),
        default_max_time_ms: Some(0),
        query_stats_log_verbosity: Some(1),
        tls_cipher_config_mode: Some("DEFAULT".to_owned()),
        transaction_lifetime_limit_seconds: Some(60),
    };
    let mut changed = Patch::between(&usual_settings, &api.further_settings(cluster).await?).body;
    changed.extend(Patch::between(&usual_arguments, &api.further_process_args(cluster).await?).body);
    if !changed.is_empty() {
        let settings: Vec<_> = changed.iter().map(|(name, value)| format!("{name}: {value}")).collect();
        import.cannot_express(format!(
            "these settings of cluster {cluster}, for which an AtlasDeployment has no field: {}",
            settings.join(", ")
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::from;

    #[test]
    fn each_thing_is_named_by_its_name_or_its_id() {
        let mut import = Import::default();
        name(
            &mut import,
            "the things",
            Ok(from(json!([{"name": "lake", "state": "ACTIVE"}, {"endpointId": "vpce-1"}]))),
        );
        assert_eq!(import.unexpressed, [r#"the things "lake", "vpce-1", which hawser does not serve"#]);
    }
}
