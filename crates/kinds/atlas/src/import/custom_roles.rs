//! A project's custom database roles, each as an AtlasCustomRole.

use super::Import;
use crate::api::{AtlasCustomRole, CustomRole, CustomRoleSpec, InheritedRole, RoleAction, RoleResource};
use crate::client::custom_roles::{Allowed, DatabaseRole, Inherited, Namespace};
use crate::client::{self, Api};

pub async fn add(import: &mut Import, api: &Api) -> client::Result<()> {
    let mut roles = api.custom_roles().await?;
    roles.sort_by(|one, other| one.role_name.cmp(&other.role_name));
    for role in roles.into_iter().map(described) {
        let spec = CustomRoleSpec { project_ref: import.project_ref(), role, ..CustomRoleSpec::default() };
        import.add::<AtlasCustomRole>(&spec.role.name, &spec);
    }
    Ok(())
}

fn described(DatabaseRole { role_name, privileges }: DatabaseRole) -> CustomRole {
    let resource = |it: Namespace| match it.cluster {
        Some(true) => RoleResource { cluster: Some(true), ..RoleResource::default() },
        _ => RoleResource { cluster: None, database: it.db, collection: it.collection },
    };
    let action =
        |it: Allowed| RoleAction { name: it.action, resources: it.resources.into_iter().map(resource).collect() };
    let inherited = |it: Inherited| InheritedRole { name: it.role, database: it.db };
    CustomRole {
        name: role_name,
        actions: unless_empty(privileges.actions.into_iter().map(action).collect()),
        inherited_roles: unless_empty(privileges.inherited_roles.into_iter().map(inherited).collect()),
    }
}

fn unless_empty<T>(items: Vec<T>) -> Option<Vec<T>> {
    (!items.is_empty()).then_some(items)
}
