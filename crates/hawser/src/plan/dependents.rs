//! Stored objects that read something which the manifests change.

use std::collections::HashSet;

use hawser_engine::Definition;

use super::intended::{Content, Intended};
use super::{ATLAS_PROJECT, pauses};
use crate::resource::Resource;

pub struct Dependents<'a> {
    definitions: &'a [Definition],
    stored: Vec<Dependent>,
    affected: HashSet<Resource>,
}

struct Dependent {
    resource: Resource,
    needs: Vec<Resource>,
    intended: Intended,
}

impl<'a> Dependents<'a> {
    pub fn new(live: &[Intended], definitions: &'a [Definition]) -> Self {
        let mut dependents = Self { definitions, stored: Vec::new(), affected: HashSet::new() };
        dependents.update(live);
        dependents
    }

    /// Takes these objects in place of their earlier versions.
    pub fn update(&mut self, intended: &[Intended]) {
        let replaced: HashSet<_> = intended.iter().map(Intended::resource).collect();
        self.stored.retain(|it| !replaced.contains(&it.resource));
        for it in intended.iter().filter(|it| it.exists() && !it.is_deletion()) {
            let needs = dependencies(it, self.definitions);
            if !needs.is_empty() {
                self.stored.push(Dependent { resource: it.resource(), needs, intended: it.clone() });
            }
        }
    }

    /// Notes what the changes among `intended` affect. Returns the objects that they reach, each with the resource
    /// through which they do.
    pub fn add_changes<'b>(&mut self, intended: impl Iterator<Item = &'b Intended>) -> Vec<(Resource, Intended)> {
        let changed: Vec<_> = intended.filter(|it| matches!(it.content, Content::Changed(_))).collect();
        let mut affected: HashSet<_> =
            changed.iter().filter(|it| !pauses::is_all_that_changes(it)).map(|it| it.resource()).collect();
        // A project tells its members only where Atlas is, so its edits give them nothing to do.
        let readers = self.reached(affected.clone(), |need| need.kind != ATLAS_PROJECT);
        affected.extend(readers.into_iter().map(|(_, it)| it.resource.clone()));
        self.affected.extend(affected);

        let reached = self.reached(changed.iter().map(|it| it.resource()).collect(), |_| true);
        reached.into_iter().map(|(through, it)| (through, it.intended.clone())).collect()
    }

    /// Whether the manifests change the object, or something that decides its steps.
    pub fn is_affected(&self, resource: &Resource) -> bool {
        self.affected.contains(resource)
    }

    fn reached(&self, mut changed: HashSet<Resource>, passes_on: fn(&Resource) -> bool) -> Vec<(Resource, &Dependent)> {
        let (mut rest, mut found) = (Vec::from_iter(&self.stored), Vec::new());
        loop {
            let through =
                |it: &Dependent| it.needs.iter().find(|need| changed.contains(*need) && passes_on(need)).cloned();
            let next: Vec<_> = rest.iter().copied().filter_map(|it| Some((through(it)?, it))).collect();
            if next.is_empty() {
                return found;
            }
            rest.retain(|it| through(it).is_none());
            changed.extend(next.iter().map(|(_, it)| it.resource.clone()));
            found.extend(next);
        }
    }
}

fn dependencies(intended: &Intended, definitions: &[Definition]) -> Vec<Resource> {
    let type_ = &intended.address.type_;
    let definition = definitions.iter().find(|it| it.is(&type_.group, &type_.kind));
    let inspection = definition.and_then(|it| (it.logic?.inspect)(&intended.object()?.decoded()).ok());
    inspection.unwrap_or_default().dependencies.iter().map(Resource::from).collect()
}
