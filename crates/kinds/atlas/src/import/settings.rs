//! A project's switches, as far as they differ from a new project's.

use serde_json::Value;

use super::Import;
use crate::api::{Lenient, ProjectSettings};
use crate::client::{self, Api};
use crate::parts::document::Patch;

const OF_A_NEW_PROJECT: ProjectSettings = ProjectSettings {
    is_collect_database_specifics_statistics_enabled: Some(true),
    is_data_explorer_enabled: Some(true),
    is_extended_storage_sizes_enabled: Some(false),
    is_performance_advisor_enabled: Some(true),
    is_realtime_performance_panel_enabled: Some(true),
    is_schema_advisor_enabled: Some(true),
};

pub async fn add(import: &mut Import, api: &Api) -> client::Result<()> {
    let changed = Patch::between(&OF_A_NEW_PROJECT, &api.project_settings().await?).body;
    if !changed.is_empty() {
        import.project.settings = serde_json::from_value::<Lenient<_>>(Value::Object(changed)).ok();
    }
    Ok(())
}
