//! Which objects stand for one project.

use hawser_engine::{ClusterError, Ownership, Reader, Stake};

use super::Project;
use crate::lifecycle::claims::{self, Projects};
use crate::lifecycle::ownership::project_named;
use crate::lifecycle::{Decoded, Successor};

/// A project's name is unique only in its organization, so it serves only until the id is known.
pub fn stake(view: &Decoded<Project>) -> Stake {
    match view.object.id() {
        Some(id) => Stake::new(project_with_id(id), true),
        None => Stake::new(project_named(&view.spec.name), false),
    }
}

/// Which other AtlasProjects stand for the project with this id.
pub async fn of(view: &Decoded<'_, Project>, id: &str, reader: &Reader) -> Result<Ownership, ClusterError> {
    reader.ownership::<Projects>(view.object, &[project_with_id(id)]).await
}

/// Who keeps the project from being deleted: another AtlasProject, or an object that names the project by its id.
pub async fn successor(
    view: &Decoded<'_, Project>,
    id: &str,
    reader: &Reader,
) -> Result<Option<Successor>, ClusterError> {
    let namesakes = reader.live_stakeholders::<Projects>(&[project_named(&view.spec.name)]).await?;
    let other_projects = of(view, id, reader).await?.heirs;
    let members = reader.children(claims::PROJECT_KIND, &claims::project_id(id)).await?;
    let live_members = members.into_iter().filter(|member| !member.deleting).map(|member| member.address);
    let heir = other_projects.into_iter().chain(live_members).next().map(Successor::Heir);
    Ok(heir.or(namesakes.into_iter().next().map(Successor::Unresolved)))
}

fn project_with_id(id: &str) -> String {
    format!("Atlas project with the id {id}")
}
