//! A role's privileges: as a spec states them, as Atlas takes them, and in words.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::{CustomRole, InheritedRole, RoleAction, RoleResource};
use crate::client::custom_roles::{Allowed, Inherited, Namespace, Privileges};

/// What Atlas is to have. A list that the spec leaves out is taken from `kept`.
pub fn wanted(role: &CustomRole, kept: &Privileges) -> Privileges {
    let namespace = |it: &RoleResource| Namespace {
        cluster: it.cluster,
        db: it.database.clone(),
        collection: it.collection.clone(),
    };
    let allowed =
        |it: &RoleAction| Allowed { action: it.name.clone(), resources: it.resources.iter().map(namespace).collect() };
    let inherited = |it: &InheritedRole| Inherited { role: it.name.clone(), db: it.database.clone() };
    let actions = role.actions.as_ref().map_or_else(|| kept.actions.clone(), |all| all.iter().map(allowed).collect());
    let mut inherited_roles: Vec<_> = match &role.inherited_roles {
        Some(all) => all.iter().map(inherited).collect(),
        None => kept.inherited_roles.clone(),
    };
    let mut seen = BTreeSet::new();
    inherited_roles.retain(|it| seen.insert(it.clone()));
    Privileges { actions: without_repeats(actions), inherited_roles }
}

/// Atlas refuses an action or a resource that is named twice. The order stays, since the Go operator compares it.
fn without_repeats(actions: Vec<Allowed>) -> Vec<Allowed> {
    let (mut merged, mut positions, mut seen) = (Vec::<Allowed>::new(), BTreeMap::new(), BTreeSet::new());
    for Allowed { action, resources } in actions {
        let position = *positions.entry(action.clone()).or_insert_with(|| {
            merged.push(Allowed { action, resources: Vec::new() });
            merged.len() - 1
        });
        let new = resources.iter().map(spelled_out).filter(|it| seen.insert((position, it.clone())));
        merged[position].resources.extend(new);
    }
    merged
}

/// The one spelling of a resource that has all three fields.
fn spelled_out(resource: &Namespace) -> Namespace {
    let is_cluster = resource.cluster == Some(true);
    let name = |name: &Option<String>| Some(name.clone().filter(|_| !is_cluster).unwrap_or_default());
    Namespace { cluster: Some(is_cluster), db: name(&resource.db), collection: name(&resource.collection) }
}

/// The two lists of a role as sets of phrases, which are equal exactly when the privileges are.
pub struct InWords {
    /// Like `FIND on shop.orders`.
    pub actions: BTreeSet<String>,
    /// Like `read on shop`.
    pub inherited_roles: BTreeSet<String>,
}

impl InWords {
    pub fn of(privileges: &Privileges) -> Self {
        let mut actions = BTreeSet::new();
        for Allowed { action, resources } in &privileges.actions {
            actions.extend(resources.iter().map(|resource| format!("{action} on {}", place(resource))));
        }
        let inherited_roles = privileges.inherited_roles.iter().map(|it| format!("{} on {}", it.role, it.db)).collect();
        Self { actions, inherited_roles }
    }

    /// Each list under the name of its field.
    pub fn lists(&self) -> [(&'static str, &BTreeSet<String>); 2] {
        [("actions", &self.actions), ("inheritedRoles", &self.inherited_roles)]
    }
}

/// A database's name has no dot and no space, so no two resources read alike.
fn place(resource: &Namespace) -> String {
    let database = resource.db.as_deref().unwrap_or_default();
    match resource.collection.as_deref().unwrap_or_default() {
        _ if resource.cluster == Some(true) => "the cluster".to_owned(),
        "" => database.to_owned(),
        collection => format!("{database}.{collection}"),
    }
}

/// Whether two specs of one role state the same list differently.
pub fn disagree(one: &CustomRole, other: &CustomRole) -> bool {
    let over = |top, below| InWords::of(&wanted(top, &wanted(below, &Privileges::default())));
    over(one, other).lists() != over(other, one).lists()
}
