//! The switches of a project.

use reqwest::Method;
use serde_json::{Map, Value};

use super::call::FIRST_VERSION;
use super::{Api, Call, Result};
use crate::api::ProjectSettings;

const PATH: &str = "groups/{project}/settings";

impl Api {
    pub async fn project_settings(&self) -> Result<ProjectSettings> {
        self.fetch(Call::new("getProjectSettings", Method::GET, FIRST_VERSION, PATH, &[])).await
    }

    pub async fn update_project_settings(&self, patch: &Map<String, Value>) -> Result<ProjectSettings> {
        self.fetch(Call::new("updateProjectSettings", Method::PATCH, FIRST_VERSION, PATH, &[]).body(patch)).await
    }
}
