//! Gives a member what it uses of its AtlasProject, so that other writes to that object wake no member.
//!
//! To read the AtlasProject is to be woken by every write to it. So its link is remembered here, and the AtlasProject
//! claims a key that spells the link out. While the index of claims has that key, the link is right, and a member
//! that looks the key up is woken only when the link changes or the project is being deleted.

use std::collections::HashMap;

use hawser_engine::{Address, ClusterError, Reader};
use parking_lot::Mutex;

use super::claims::Projects;
use super::{ProjectRefs, markers};
use crate::api::{AtlasProject, SecretName};

/// How to reach a project in Atlas.
#[derive(Clone, Debug, PartialEq)]
pub struct ProjectLink {
    pub id: String,
    /// `None` for the global Secret.
    pub secret: Option<SecretName>,
}

impl ProjectLink {
    pub fn of(project: &AtlasProject, id: &str) -> Self {
        Self { id: id.to_owned(), secret: secret_of(project) }
    }

    pub fn claim(&self, project: &Address) -> String {
        let secret = self.secret.as_ref().map_or("the global Secret".to_owned(), ToString::to_string);
        format!("{project} reaches {} with {secret}", self.id)
    }
}

pub fn secret_of(project: &AtlasProject) -> Option<SecretName> {
    ProjectRefs::of_project(project.spec.connection_secret_ref.as_ref(), markers::namespace(&project.metadata)).secret
}

#[derive(Default)]
pub struct ProjectLinks(Mutex<HashMap<Address, ProjectLink>>);

impl ProjectLinks {
    pub fn remember(&self, project: Address, link: ProjectLink) {
        self.0.lock().insert(project, link);
    }

    pub fn forget(&self, project: &Address) {
        self.0.lock().remove(project);
    }

    /// The link, and whether the project is being deleted. `None` when the AtlasProject has to be read.
    pub async fn confirmed(
        &self,
        project: &Address,
        reader: &Reader,
    ) -> Result<Option<(ProjectLink, bool)>, ClusterError> {
        let Some(link) = self.0.lock().get(project).cloned() else { return Ok(None) };
        let claimant = reader.claimants::<Projects>(&link.claim(project)).await?.pop();
        Ok(claimant.map(|claimant| (link, claimant.deleting)))
    }
}
