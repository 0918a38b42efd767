//! The rules of third-party integrations.

use serde_json::{Value, json};

use super::{
    Surroundings,
    values::{drop_empty_strings, fill_in, mask},
};
use crate::error::{Refusal, Result, check};

/// The fields of all types but `type` itself. Atlas ignores an `id`, which MongoDB's own operator sends.
pub const FIELDS: &[&str] = &[
    "accountId",
    "apiKey",
    "apiToken",
    "channelName",
    "enabled",
    "id",
    "licenseKey",
    "microsoftTeamsWebhookUrl",
    "password",
    "readToken",
    "region",
    "routingKey",
    "secret",
    "sendCollectionLatencyMetrics",
    "sendDatabaseMetrics",
    "sendQueryStatsMetrics",
    "sendUserProvidedResourceTags",
    "sendUserProvidedResourceTagsEnabled",
    "serviceDiscovery",
    "serviceKey",
    "teamName",
    "url",
    "username",
    "writeToken",
];

const SECRETS: [&str; 9] = [
    "apiKey",
    "apiToken",
    "licenseKey",
    "microsoftTeamsWebhookUrl",
    "readToken",
    "secret",
    "serviceKey",
    "url",
    "writeToken",
];

/// A type's required fields, its optional ones, and the defaults of its others.
fn shape_of(kind: &str) -> Result<(&'static [&'static str], &'static [&'static str], Value)> {
    Ok(match kind {
        "DATADOG" => {
            let defaults = json!({
                "region": "US",
                "customEndpoint": null,
                "sendCollectionLatencyMetrics": false,
                "sendDatabaseMetrics": false,
                "sendQueryStatsMetrics": false,
                "sendUserProvidedResourceTags": false,
            });
            (&["apiKey"], &[], defaults)
        }
        "MICROSOFT_TEAMS" => (&["microsoftTeamsWebhookUrl"], &[], json!({})),
        "NEW_RELIC" => (&["accountId", "licenseKey", "readToken", "writeToken"], &[], json!({})),
        "OPS_GENIE" => (&["apiKey"], &[], json!({"region": "US"})),
        "PAGER_DUTY" => (&["serviceKey"], &[], json!({"region": "US"})),
        "PROMETHEUS" => (
            &["enabled", "password", "serviceDiscovery", "username"],
            &[],
            json!({"sendUserProvidedResourceTagsEnabled": false}),
        ),
        "SLACK" => (&["apiToken", "channelName"], &["teamName"], json!({})),
        "VICTOR_OPS" => (&["apiKey"], &["routingKey"], json!({})),
        "WEBHOOK" => (&["url"], &["secret"], json!({"bodyTemplate": null, "headersTemplate": null})),
        _ => return Err(Refusal::invalid("type", "there is no such type of integration")),
    })
}

/// Checks that an integration has the fields of its type and no others, and fills in its defaults.
pub fn complete(integration: &mut Value, _: Surroundings) -> Result<()> {
    let (required, optional, defaults) = shape_of(integration["type"].as_str().unwrap_or_default())?;
    let Some(fields) = integration.as_object_mut() else { return Ok(()) };
    drop_empty_strings(fields);
    if let Some(missing) = required.iter().find(|name| !fields.contains_key(**name)) {
        return Err(Refusal::missing(missing));
    }
    for (name, value) in fields.iter() {
        let name = name.as_str();
        let is_listed = [required, optional, &["id", "type"]].iter().any(|names| names.contains(&name));
        check(is_listed || defaults.get(name).is_some(), name, "it belongs to another type of integration")?;
        check(value.is_string() || !SECRETS.contains(&name), name, "it is not a string")?;
    }
    fill_in(fields, defaults);
    Ok(())
}

pub fn hide_secrets(integration: &mut Value) {
    if let Some(fields) = integration.as_object_mut() {
        fields.remove("password");
        mask(fields, &SECRETS);
    }
}
