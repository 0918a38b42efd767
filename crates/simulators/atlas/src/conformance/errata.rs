//! Corrects the description where it forbids what the real service sends or accepts.

use serde_json::{Value, json};

/// A schema, the path to one of its fields, and the keyword to drop there.
const TOO_STRICT: [(&str, &str, &str); 10] = [
    // Recorded: the parameters of an error are strings, and a free cluster's disk is 0.5 GB.
    ("ApiError", "properties/parameters/items", "type"),
    ("LegacyAtlasCluster", "properties/diskSizeGB", "minimum"),
    // Recorded: a user shows its project.
    ("CloudDatabaseUser", "properties/groupId", "writeOnly"),
    // These hold the ids of VPC endpoints, not Atlas's own.
    ("AWSPrivateLinkConnection", "properties/interfaceEndpoints/items", "pattern"),
    // The patterns describe Atlas's own Google projects, and links where the service gives relative names.
    ("CreateGCPEndpointGroupRequest", "allOf/1/properties/gcpProjectId", "pattern"),
    ("GCPEndpointService", "properties/serviceAttachmentNames/items", "pattern"),
    // The patterns know IPv6 only unabbreviated, and a prefix length only percent-encoded.
    ("NetworkPermissionEntry", "properties/cidrBlock", "pattern"),
    ("NetworkPermissionEntry", "properties/ipAddress", "pattern"),
    // Custom roles have names of their own.
    ("DatabaseUserRole", "properties/roleName", "enum"),
    // Project names may hold spaces.
    ("Group", "properties/name", "pattern"),
];

/// A schema, one of its fields, and the values that its list lacks.
const MORE_CHOICES: [(&str, &str, &[&str]); 2] = [
    // Recorded.
    ("BiConnector", "readPreference", &["primary", "secondary", "analytics"]),
    // MongoDB's own operator sends it.
    ("Group", "regionUsageRestrictions", &["NONE"]),
];

/// A method, a path below `/api/atlas/v2/groups`, the status that is described and the one that was recorded.
const OTHER_STATUS: [(&str, &str, &str, &str); 6] = [
    ("post", "", "200", "201"),
    ("post", "/{groupId}/accessList", "200", "201"),
    ("post", "/{groupId}/alertConfigs", "200", "201"),
    ("post", "/{groupId}/privateEndpoint/endpointService", "200", "201"),
    ("delete", "/{groupId}", "204", "202"),
    ("delete", "/{groupId}/privateEndpoint/{cloudProvider}/endpointService/{endpointServiceId}", "204", "202"),
];

/// Recorded: an endpoint service shows these as null until they are set.
const NULLABLE: [(&str, &[&str]); 3] = [
    ("AWSPrivateLinkConnection", &["errorMessage", "endpointServiceName"]),
    ("AzurePrivateLinkConnection", &["errorMessage", "privateLinkServiceName", "privateLinkServiceResourceId"]),
    ("GCPEndpointService", &["errorMessage"]),
];

const ENDPOINT: &str = "/api/atlas/v2/groups/{groupId}/privateEndpoint/{cloudProvider}/endpointService/{endpointServiceId}/endpoint/{endpointId}";

pub fn apply(document: &mut Value) {
    for (schema, field, keyword) in TOO_STRICT {
        drop_keyword(document.pointer_mut(&format!("/components/schemas/{schema}/{field}")), keyword);
    }
    for (schema, field, more) in MORE_CHOICES {
        let choices = document.pointer_mut(&format!("/components/schemas/{schema}/properties/{field}/enum"));
        if let Some(Value::Array(choices)) = choices {
            choices.extend(more.iter().copied().map(Value::from));
        }
    }
    for (method, path, described, recorded) in OTHER_STATUS {
        change_status(document, method, &format!("groups{path}"), described, recorded);
    }
    for (schema, fields) in NULLABLE {
        for field in fields {
            if let Some(field) = document.pointer_mut(&format!("/components/schemas/{schema}/properties/{field}")) {
                field["nullable"] = json!(true);
            }
        }
    }
    // Recorded: process options that are not set are null.
    for option in values(document.pointer_mut("/components/schemas/ClusterDescriptionProcessArgs20240805/properties")) {
        option["nullable"] = json!(true);
    }
    // Recorded: a custom role's resource shows only the fields that are set.
    drop_keyword(document.pointer_mut("/components/schemas/DatabasePermittedNamespaceResource"), "required");
    // MongoDB's manual: null makes a temporary user permanent.
    if let Some(date) = document.pointer_mut("/components/schemas/CloudDatabaseUser/properties/deleteAfterDate") {
        date["nullable"] = json!(true);
    }
    // The pattern of an endpoint's id leaves out Google's endpoint groups.
    for operation in values(document.get_mut("paths").and_then(|paths| paths.get_mut(ENDPOINT))) {
        let parameters = operation.get_mut("parameters").and_then(Value::as_array_mut).into_iter().flatten();
        parameters
            .filter(|item| item["name"] == "endpointId")
            .for_each(|item| drop_keyword(item.get_mut("schema"), "pattern"));
    }
}

/// Gives the call at `path` below `/api/atlas/v2/` the status that was recorded.
pub fn change_status(document: &mut Value, method: &str, path: &str, described: &str, recorded: &str) {
    let responses = &mut document["paths"][format!("/api/atlas/v2/{path}")][method]["responses"];
    let Some(mut answer) = responses.as_object_mut().and_then(|all| all.remove(described)) else { return };
    if method == "delete" {
        values(answer.get_mut("content")).for_each(|content| content["schema"] = json!({"type": "object"}));
    }
    responses[recorded] = answer;
}

fn values(object: Option<&mut Value>) -> impl Iterator<Item = &mut Value> {
    object.and_then(Value::as_object_mut).into_iter().flat_map(|object| object.values_mut())
}

pub fn drop_keyword(schema: Option<&mut Value>, keyword: &str) {
    if let Some(Value::Object(schema)) = schema {
        schema.remove(keyword);
    }
}
