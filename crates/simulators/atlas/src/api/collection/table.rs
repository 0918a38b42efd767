//! The plain collections of a project, one row each.
//!
//! Statuses and answers follow the recordings, fields the API description, and error codes MongoDB's documentation.

use serde_json::{Map, Value, json};

use super::{Collection, Key, Listing, Stamp, Update};
use crate::{
    error::{Refusal, Result, check, require},
    ids,
};

pub static TABLE: [Collection; 3] = [
    Collection {
        noun: "custom role",
        path: &["customDBRoles", "roles"],
        version: "2023-01-01",
        key: Key::InBody { field: "roleName", duplicate: "ATLAS_CUSTOM_ROLE_NAME_ALREADY_EXISTS" },
        not_found: "ATLAS_CUSTOM_ROLE_NOT_FOUND",
        listing: Listing::Array,
        created_status: 202,
        update: Update::Patch { required: &["actions", "inheritedRoles"] },
        writes_answer_with_list: false,
        required: &["roleName"],
        optional: &[],
        defaults: || json!({"actions": [], "inheritedRoles": []}),
        masked: &[],
        stamps: &[],
        own_rules: custom_role_rules,
    },
    Collection {
        noun: "alert configuration",
        path: &["alertConfigs"],
        version: "2023-01-01",
        key: Key::Assigned,
        not_found: "ALERT_CONFIG_NOT_FOUND",
        listing: Listing::Pages,
        created_status: 201,
        update: Update::Put,
        writes_answer_with_list: false,
        required: &["eventTypeName", "notifications"],
        optional: &["metricThreshold", "severityOverride", "threshold"],
        defaults: || json!({"enabled": false, "matchers": []}),
        masked: &[],
        stamps: &[("groupId", Stamp::ProjectId), ("created", Stamp::CreationTime), ("updated", Stamp::WriteTime)],
        own_rules: alert_rules,
    },
    Collection {
        noun: "integration",
        path: &["integrations"],
        version: "2023-01-01",
        key: Key::InPath { field: "type", duplicate: "INTEGRATION_ALREADY_CONFIGURED" },
        not_found: "INTEGRATION_NOT_CONFIGURED",
        listing: Listing::Pages,
        created_status: 200,
        update: Update::Put,
        writes_answer_with_list: true,
        required: &["type"],
        optional: &[
            "apiKey",
            "region",
            "routingKey",
            "sendCollectionLatencyMetrics",
            "sendDatabaseMetrics",
            "sendQueryStatsMetrics",
            "sendUserProvidedResourceTags",
            "serviceKey",
        ],
        defaults: || json!({}),
        masked: &["apiKey", "serviceKey"],
        stamps: &[("id", Stamp::NewId)],
        own_rules: integration_rules,
    },
];

/// Checks a role's name and that it allows something, and drops what is unset or void in its resources.
fn custom_role_rules(role: &mut Value) -> Result<()> {
    let name = role["roleName"].as_str().unwrap_or_default();
    let is_valid = name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_');
    let detail = "A role's name has ASCII letters, digits, hyphens and underscores, and a letter or digit first.";
    require(is_valid, "ATLAS_CUSTOM_ROLE_INVALID_NAME", detail)?;
    let allows_something = has_items(&role["actions"]) || has_items(&role["inheritedRoles"]);
    require(allows_something, "ATLAS_CUSTOM_ROLE_HAS_NO_PERMISSIONS", "A role needs an action or an inherited role.")?;
    for action in objects(role.get_mut("actions")) {
        for resource in objects(action.get_mut("resources")) {
            if resource.get("cluster").and_then(Value::as_bool) == Some(true) {
                resource.retain(|name, _| name.as_str() == "cluster");
            } else {
                resource.retain(|name, value| name.as_str() != "cluster" && value.as_str() != Some(""));
            }
        }
    }
    Ok(())
}

/// Gives each notification an id. Only those to the project's members are taken, since no other was recorded.
fn alert_rules(alert: &mut Value) -> Result<()> {
    check(has_items(&alert["notifications"]), "notifications", "an alert needs at least one")?;
    for notification in objects(alert.get_mut("notifications")) {
        let is_recorded = notification.get("typeName").and_then(Value::as_str) == Some("GROUP");
        check(is_recorded, "notifications", "the simulator knows only the type GROUP")?;
        notification.entry("notifierId").or_insert_with(|| json!(ids::object_id()));
    }
    Ok(())
}

/// Requires each type's secret, and fills in its defaults. How Atlas masks the other types is not known well enough.
fn integration_rules(integration: &mut Value) -> Result<()> {
    let (secret, mut completed) = match integration["type"].as_str() {
        Some("DATADOG") => (
            "apiKey",
            json!({
                "sendCollectionLatencyMetrics": false,
                "sendDatabaseMetrics": false,
                "sendQueryStatsMetrics": false,
                "sendUserProvidedResourceTags": false,
            }),
        ),
        Some("OPS_GENIE") => ("apiKey", json!({"region": "US"})),
        Some("PAGER_DUTY") => ("serviceKey", json!({})),
        Some("VICTOR_OPS") => ("apiKey", json!({})),
        _ => return Err(Refusal::invalid("type", "the simulator does not know this type of integration")),
    };
    if integration[secret].is_null() {
        return Err(Refusal::missing(secret));
    }
    json_patch::merge(&mut completed, integration);
    *integration = completed;
    Ok(())
}

fn has_items(list: &Value) -> bool {
    list.as_array().is_some_and(|items| !items.is_empty())
}

fn objects(list: Option<&mut Value>) -> impl Iterator<Item = &mut Map<String, Value>> {
    list.and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}
