//! Corrects the description of a project's settings, keys, alerts, integrations and teams.

use serde_json::{Value, json};

use super::errata::{change_status, drop_keyword};

/// A method, a path below `/api/atlas/v2/`, and the status that was recorded where the description has 200.
const OTHER_STATUS: [(&str, &str, &str); 3] = [
    ("patch", "groups/{groupId}/auditLog", "202"),
    ("patch", "groups/{groupId}/privateEndpoint/regionalMode", "202"),
    ("post", "orgs/{orgId}/teams", "201"),
];

/// A place below the schemas, and the keyword to drop there.
const TOO_STRICT: [(&str, &str); 11] = [
    // A project may have no compliance policy and no window. The simulator itself refuses a request that lacks these.
    ("DataProtectionSettings20231001", "required"),
    ("GroupMaintenanceWindow", "required"),
    // The path of a PATCH already names the team.
    ("TeamRole", "required"),
    // Recorded: a policy names the API key that wrote it, and a user is shown without password or phone number.
    ("DataProtectionSettings20231001/properties/updatedUser", "format"),
    ("CloudAppUser", "required"),
    // A license key comes back masked, and New Relic's account ids are short numbers.
    ("NewRelic/properties/licenseKey", "pattern"),
    ("NewRelic/properties/accountId", "pattern"),
    // The value is a type of host only when the matcher's field is `TYPE_NAME`.
    ("MatcherHostType", "enum"),
    // An alert on a replica set has `<` and `hours` here, and `LESS_THAN` and `HOURS` in the schema of its own event.
    ("Operator", "enum"),
    ("AlertsThresholdInteger/properties/units", "enum"),
    // The pattern is escaped twice.
    ("CloudAppUser/properties/mobileNumber", "pattern"),
];

/// Recorded: these are null until they are set.
const NULLABLE: [&str; 7] = [
    "BackupComplianceOnDemandPolicyItem",
    "CloudProviderAccessAWSIAMRole/allOf/1/properties/authorizedDate",
    "CloudProviderAccessAWSIAMRole/allOf/1/properties/iamAssumedRoleArn",
    "CloudAppUser/properties/mobileNumber",
    "OrgActiveUserResponse/allOf/1/properties/mobileNumber",
    "Webhook/properties/bodyTemplate",
    "Webhook/properties/headersTemplate",
];

/// Recorded: a schema, a field that it lacks, and the field's type.
const UNDESCRIBED: [(&str, &str, &str); 2] =
    [("Datadog", "customEndpoint", "null"), ("GroupSettings", "isAtlasHomePageAiAssistantEnabled", "boolean")];

pub fn apply(document: &mut Value) {
    for (method, path, recorded) in OTHER_STATUS {
        change_status(document, method, path, "200", recorded);
    }
    for (place, keyword) in TOO_STRICT {
        drop_keyword(schema_at(document, place), keyword);
    }
    for place in NULLABLE {
        if let Some(schema) = schema_at(document, place) {
            schema["nullable"] = json!(true);
        }
    }
    for (place, field, kind) in UNDESCRIBED {
        if let Some(schema) = schema_at(document, place) {
            schema["properties"][field] = json!({"type": kind});
        }
    }
}

fn schema_at<'a>(document: &'a mut Value, place: &str) -> Option<&'a mut Value> {
    document.pointer_mut(&format!("/components/schemas/{place}"))
}
