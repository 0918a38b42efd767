//! The rules of custom database roles.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{
    Surroundings,
    values::{drop_empty_strings, elements, objects},
};
use crate::{
    api::{common::distinct, project::Project},
    call::{Call, Reply},
    error::{Refusal, Result, require},
};

pub const NOUN: &str = "custom role";

const BUILT_IN: [&str; 16] = [
    "atlasAdmin",
    "autoCompact",
    "backup",
    "clusterMonitor",
    "dbAdmin",
    "dbAdminAnyDatabase",
    "dbOwner",
    "directShardOperations",
    "enableSharding",
    "killOpSession",
    "manageShardBalancer",
    "read",
    "readAnyDatabase",
    "readWrite",
    "readWriteAnyDatabase",
    "searchCoordinator",
];

fn name_of(role: &Value) -> &str {
    role["roleName"].as_str().unwrap_or_default()
}

fn inherited_by(role: &Value) -> impl Iterator<Item = &str> {
    elements(&role["inheritedRoles"]).iter().map(|inherited| inherited["role"].as_str().unwrap_or_default())
}

/// Checks a role's name, actions and inheritance, and drops what is unset or void in its resources.
pub fn complete(role: &mut Value, surroundings: Surroundings) -> Result<()> {
    check_name(name_of(role))?;
    let allows_something = !elements(&role["actions"]).is_empty() || inherited_by(role).next().is_some();
    require(allows_something, "ATLAS_CUSTOM_ROLE_HAS_NO_PERMISSIONS", "A role needs an action or an inherited role.")?;
    for action in objects(role.get_mut("actions")) {
        for resource in objects(action.get_mut("resources")) {
            let is_cluster = resource.get("cluster").and_then(Value::as_bool) == Some(true);
            resource.retain(|name, _| (name.as_str() == "cluster") == is_cluster);
            drop_empty_strings(resource);
        }
    }
    let actions = elements(&role["actions"]);
    let are_distinct = distinct(actions.iter().map(|action| &action["action"]));
    require(are_distinct, "ATLAS_DUPLICATE_CUSTOM_ROLE_ACTION", "A role names each action once.")?;
    let are_distinct = actions.iter().all(|action| distinct(elements(&action["resources"])));
    require(are_distinct, "ATLAS_DUPLICATE_CUSTOM_ROLE_RESOURCE", "An action names each resource once.")?;
    check_inheritance(role, surroundings.all)
}

fn check_name(name: &str) -> Result<()> {
    let is_valid = name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_');
    let detail = "A role's name has ASCII letters, digits, hyphens and underscores, and a letter or digit first.";
    require(is_valid, "ATLAS_CUSTOM_ROLE_INVALID_NAME", detail)?;
    require(!BUILT_IN.contains(&name), "ATLAS_INVALID_CUSTOM_ROLE_RESTRICTED", "A built-in role has that name.")?;
    require(!name.starts_with("xgen-"), "ATLAS_RESERVED_CUSTOM_ROLE_RESTRICTED", "Atlas reserves the prefix xgen-.")
}

fn check_inheritance(role: &Value, all: &[Value]) -> Result<()> {
    let custom: HashMap<_, _> = all.iter().map(|other| (name_of(other), other)).collect();
    for (name, inherited) in inherited_by(role).zip(elements(&role["inheritedRoles"])) {
        require(name != name_of(role), "ATLAS_INVALID_CUSTOM_ROLE_SELF_REFERENTIAL", "A role cannot inherit itself.")?;
        let is_custom = custom.contains_key(name);
        let detail = format!("The inherited role {name} does not exist.");
        require(is_custom || BUILT_IN.contains(&name), "ATLAS_INVALID_CUSTOM_ROLE_INHERITANCE", &detail)?;
        let detail = "Custom roles are in the admin database.";
        require(!is_custom || inherited["db"] == "admin", "ATLAS_INVALID_CUSTOM_ROLE_INHERITED_SCOPE", detail)?;
    }
    let (mut ancestors, mut unvisited) = (HashSet::new(), Vec::from_iter(inherited_by(role)));
    while let Some(name) = unvisited.pop() {
        if ancestors.insert(name) {
            unvisited.extend(custom.get(name).into_iter().flat_map(|ancestor| inherited_by(ancestor)));
        }
    }
    let detail = "The inherited roles lead back to this one.";
    require(!ancestors.contains(name_of(role)), "ATLAS_INVALID_CUSTOM_ROLE_CIRCULAR_DEPENDENCY", detail)
}

/// Deletes a role and takes it from the users and roles that have it, unless one of them has nothing else.
pub fn delete(project: &mut Project, call: &Call, name: &str) -> Result<Reply> {
    let path = ["customDBRoles", "roles", name];
    if project.collections.unmasked(&path).is_some() {
        refuse_if_any("USERS", project.users.with_no_role_but(name))?;
        let roles = project.collections.items_mut(NOUN);
        let dependent = roles
            .iter()
            .filter(|role| elements(&role["actions"]).is_empty() && inherited_by(role).all(|it| it == name));
        refuse_if_any("ROLES", dependent.map(name_of).collect())?;
        for inherited in roles.iter_mut().filter_map(|role| role["inheritedRoles"].as_array_mut()) {
            inherited.retain(|inherited| inherited["role"] != name);
        }
        project.users.revoke(name);
    }
    project.collections.serve(call, &project.id, &path)
}

fn refuse_if_any(holders: &str, names: Vec<&str>) -> Result<()> {
    if names.is_empty() {
        return Ok(());
    }
    let detail = format!("Without this role, nothing would be left to: {}.", names.join(", "));
    Err(Refusal::new(409, &format!("ATLAS_CUSTOM_ROLE_IN_USE_BY_{holders}"), detail).about(&names))
}
