//! `hawser import atlas`: manifests for what a project has in Atlas. It only reads.

mod access_list;
#[cfg(test)]
mod alerting_tests;
mod alerts;
mod backups;
mod clusters;
mod custom_roles;
mod integrations;
mod key;
mod manifests;
mod network;
mod occupants;
mod output;
mod private_endpoints;
mod protection;
mod search;
mod settings;
mod shards;
mod teams;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod tests_of_access;
mod unserved;
mod users;
mod yaml;

use std::time::Duration;

pub use key::AtlasKey;
pub use manifests::Import;
pub use occupants::Occupants;
pub use output::Imported;

use crate::AtlasAccess;
use crate::api::Reference;
use crate::client::projects::Group;
use crate::client::{self, Api, AtlasError, Transport};
use crate::naming::listed;

/// How long an import may go on waiting for its turns under Atlas's rate limits.
const PATIENCE: Duration = Duration::from_mins(30);
/// Keeps the name of a Secret with blanks apart from those that people and operators choose.
const SECRET_SUFFIX: &str = "-imported";

/// Which project to import, and where its manifests will go.
#[derive(Default)]
pub struct ImportRequest {
    /// The project's name in Atlas.
    pub project: String,
    /// The namespace that the manifests are to name.
    pub namespace: Option<String>,
    /// The credentials Secret that the AtlasProject is to name.
    pub connection_secret: Option<String>,
    /// What that namespace holds already, if that is known.
    pub occupants: Option<Occupants>,
}

/// Why there are no manifests at all.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ImportError(String);

impl ImportRequest {
    /// Reads the project. A part of it that cannot be read is named in the result, and is no error.
    pub async fn run(&self, access: &AtlasAccess, key: &AtlasKey) -> Result<Imported, ImportError> {
        let transport = Transport::new(access.atlas_domain.clone(), access.atlas_pacing, Default::default());
        let group = find_project(&Api::new(&transport, key.credentials(None), PATIENCE), &self.project, key).await?;
        key.require_organization(&group)?;
        let api = Api::new(&transport, key.credentials(group.org_id.as_deref()), PATIENCE).in_project(&group.id);
        let mut import = self.begin(&group);
        read_parts(&mut import, &api).await;
        Ok(Imported::of(&import, self))
    }

    /// An import that has the project itself, and none of its parts.
    fn begin(&self, group: &Group) -> Import {
        let mut import = Import::of(group);
        import.secret_suffix = SECRET_SUFFIX;
        if let Some(occupants) = &self.occupants {
            occupants.make_way(&mut import);
        }
        import.project.connection_secret_ref =
            self.connection_secret.clone().map(|name| Reference { name, namespace: None });
        import.project.tags = import.tags("the project", &group.tags);
        import.project.region_usage_restrictions = group.region_usage_restrictions.clone().filter(|it| it != "NONE");
        import.project.with_default_alerts_settings = group.with_default_alerts_settings.filter(|has_them| !has_them);
        import
    }
}

async fn find_project(api: &Api, name: &str, key: &AtlasKey) -> Result<Group, ImportError> {
    let problem = match api.project_named(name).await {
        Ok(Some(group)) => return Ok(group),
        Ok(None) => {
            let visible = api.project_names().await.ok().filter(|names| !names.is_empty());
            let hint = visible.map(|names| format!("; they see {}", listed(&names))).unwrap_or_default();
            format!("the credentials in {} see no project named {name:?}{hint}", key.source())
        }
        Err(error) if error.is_about_credentials() => {
            format!("Atlas refuses the credentials in {}: {error}", key.source())
        }
        Err(error @ AtlasError::BadName(_)) => error.to_string(),
        Err(error) => format!("cannot look up the project {name:?}: {error}"),
    };
    Err(ImportError(problem))
}

/// Adds all that the project has, area by area.
pub async fn read_parts(import: &mut Import, api: &Api) {
    area(import, api, "the project's settings", settings::add).await;
    protection::add(import, api).await;
    area(import, api, "the IP access list", access_list::add).await;
    area(import, api, "the custom roles", custom_roles::add).await;
    area(import, api, "the teams", teams::add).await;
    area(import, api, "the clusters", clusters::add).await;
    area(import, api, "the database users", users::add).await;
    area(import, api, "the network containers and peers", network::add).await;
    private_endpoints::add(import, api).await;
    area(import, api, "the integrations", integrations::add).await;
    area(import, api, "the alerts", alerts::add).await;
    unserved::add(import, api).await;
}

/// Adds one area. If it cannot be read to its end, it is named, and what it has added so far stays.
async fn area(
    import: &mut Import,
    api: &Api,
    what: &str,
    add: impl AsyncFnOnce(&mut Import, &Api) -> client::Result<()>,
) {
    let added = add(import, api).await;
    import.if_read(what, added);
}
