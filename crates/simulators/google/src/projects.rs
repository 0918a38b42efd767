//! Projects, each known by both an id and a number.

use std::collections::BTreeMap;

use crate::{ProjectForm, link::Link};

#[derive(Default)]
pub struct Projects {
    numbers: BTreeMap<String, u64>,
}

impl Projects {
    pub fn add(&mut self, id: &str, number: u64) {
        self.numbers.insert(id.into(), number);
    }

    /// Adds the project under a made-up number unless it is known.
    pub fn ensure(&mut self, project: &str) {
        if !self.knows(project) {
            self.add(project, 900_000_000_000 + self.numbers.len() as u64);
        }
    }

    fn find(&self, project: &str) -> Option<(&String, &u64)> {
        self.numbers.iter().find(|(id, number)| *id == project || number.to_string() == project)
    }

    pub fn knows(&self, project: &str) -> bool {
        self.find(project).is_some()
    }

    pub fn spell(&self, project: &str, form: ProjectForm) -> String {
        match (self.find(project), form) {
            (Some((id, _)), ProjectForm::Id) => id.clone(),
            (Some((_, number)), ProjectForm::Number) => number.to_string(),
            _ => project.into(),
        }
    }

    pub fn same(&self, one: &str, other: &str) -> bool {
        self.spell(one, ProjectForm::Id) == self.spell(other, ProjectForm::Id)
    }

    /// The link with its project as an id, which is how resources are filed.
    pub fn canonical(&self, link: Link) -> Link {
        Link { project: self.spell(&link.project, ProjectForm::Id), ..link }
    }
}
