//! The rules of alert configurations.

use serde_json::{Map, Value, json};

use super::{
    Surroundings,
    values::{drop_empty_strings, elements, fill_in, mask, objects},
};
use crate::{
    error::{Refusal, Result, check},
    ids,
};

pub const NOUN: &str = "alert configuration";

/// The fewest minutes between two notifications.
const SHORTEST_INTERVAL: u64 = 5;
const DEFAULT_INTERVAL: u64 = 60;
const COMMON_FIELDS: [&str; 4] = ["typeName", "notifierId", "delayMin", "intervalMin"];
const SECRETS: [&str; 9] = [
    "apiToken",
    "datadogApiKey",
    "microsoftTeamsWebhookUrl",
    "opsGenieApiKey",
    "serviceKey",
    "victorOpsApiKey",
    "victorOpsRoutingKey",
    "webhookSecret",
    "webhookUrl",
];
/// These services repeat a notification by their own rules, so Atlas keeps no interval for them.
const WITHOUT_INTERVAL: [&str; 3] = ["OPS_GENIE", "PAGER_DUTY", "VICTOR_OPS"];

/// A type of notification, its required fields and its optional ones.
const CHANNELS: [(&str, &[&str], &[&str]); 13] = [
    ("DATADOG", &["datadogApiKey"], &["datadogRegion"]),
    ("EMAIL", &["emailAddress"], &[]),
    ("GROUP", &[], &["emailEnabled", "smsEnabled", "roles"]),
    ("MICROSOFT_TEAMS", &["microsoftTeamsWebhookUrl"], &[]),
    ("OPS_GENIE", &["opsGenieApiKey"], &["opsGenieRegion"]),
    ("ORG", &[], &["emailEnabled", "smsEnabled", "roles"]),
    ("PAGER_DUTY", &["serviceKey"], &["region"]),
    ("SLACK", &["apiToken", "channelName"], &[]),
    ("SMS", &["mobileNumber"], &[]),
    ("TEAM", &["teamId"], &["emailEnabled", "smsEnabled", "teamName"]),
    ("USER", &["username"], &["emailEnabled", "smsEnabled"]),
    ("VICTOR_OPS", &["victorOpsApiKey"], &["victorOpsRoutingKey"]),
    ("WEBHOOK", &["webhookUrl"], &["webhookSecret"]),
];

/// A few of the alerts that Atlas gives a new project.
pub fn defaults() -> [Value; 3] {
    let to_owners = json!([{"typeName": "GROUP", "roles": ["GROUP_OWNER"], "emailEnabled": true}]);
    let mut alerts = ["NO_PRIMARY", "CLUSTER_MONGOS_IS_MISSING", "OUTSIDE_METRIC_THRESHOLD"]
        .map(|event| json!({"eventTypeName": event, "enabled": true, "notifications": to_owners}));
    alerts[2]["metricThreshold"] =
        json!({"metricName": "CONNECTIONS_PERCENT", "operator": "GREATER_THAN", "threshold": 80, "units": "RAW"});
    alerts
}

/// Checks an alert's thresholds and notifications, and fills in their defaults.
pub fn complete(alert: &mut Value, surroundings: Surroundings) -> Result<()> {
    check(!elements(&alert["notifications"]).is_empty(), "notifications", "an alert needs at least one")?;
    if alert["eventTypeName"] == "OUTSIDE_METRIC_THRESHOLD" && alert["metricThreshold"].is_null() {
        return Err(Refusal::missing("metricThreshold"));
    }
    if let Some(Value::Object(metric)) = alert.get_mut("metricThreshold") {
        let limit = limit_in(metric)?;
        metric.get("metricName").ok_or_else(|| Refusal::missing("metricName"))?;
        metric.insert("threshold".into(), json!(limit));
        fill_in(metric, json!({"mode": "AVERAGE"}));
    }
    if let Some(Value::Object(threshold)) = alert.get_mut("threshold") {
        let limit = limit_in(threshold)?;
        threshold.insert("threshold".into(), json!(limit as i64));
    }
    let earlier = surroundings.before.map_or(&[][..], |before| elements(&before["notifications"]));
    objects(alert.get_mut("notifications")).try_for_each(|notification| complete_notification(notification, earlier))
}

fn limit_in(threshold: &mut Map<String, Value>) -> Result<f64> {
    drop_empty_strings(threshold);
    threshold.get("threshold").and_then(Value::as_f64).ok_or_else(|| Refusal::invalid("threshold", "it is no number"))
}

/// Atlas drops the fields of other types. It keeps the secrets of the `earlier` notification whose id this one names.
fn complete_notification(notification: &mut Map<String, Value>, earlier: &[Value]) -> Result<()> {
    drop_empty_strings(notification);
    let named = notification.get("typeName").and_then(Value::as_str);
    let channel = CHANNELS.iter().find(|(kind, ..)| named == Some(*kind));
    let &(kind, required, optional) = channel.ok_or_else(|| Refusal::invalid("typeName", "there is no such type"))?;
    for name in notification.keys().map(String::as_str) {
        let is_of_a_type = CHANNELS.iter().any(|(_, first, second)| first.contains(&name) || second.contains(&name));
        check(is_of_a_type || COMMON_FIELDS.contains(&name), name, "the simulator knows no such field")?;
    }
    if let Some(same) = earlier.iter().find(|it| notification.get("notifierId") == Some(&it["notifierId"])) {
        fill_in(notification, SECRETS.iter().filter_map(|name| Some((*name, same.get(name)?.clone()))).collect());
    }
    let defaults = json!({
        "notifierId": ids::object_id(),
        "delayMin": 0,
        "intervalMin": DEFAULT_INTERVAL,
        "emailEnabled": false,
        "smsEnabled": false,
        "datadogRegion": "US",
        "opsGenieRegion": "US",
        "region": "US",
    });
    fill_in(notification, defaults);
    notification.retain(|name, value| {
        *value != json!([]) && [&COMMON_FIELDS, required, optional].iter().any(|names| names.contains(&name.as_str()))
    });
    if let Some(missing) = required.iter().find(|name| !notification.contains_key(**name)) {
        return Err(Refusal::missing(missing));
    }
    if WITHOUT_INTERVAL.contains(&kind) {
        notification.remove("intervalMin");
    }
    let is_long_enough = notification.get("intervalMin").is_none_or(|it| it.as_u64() >= Some(SHORTEST_INTERVAL));
    check(is_long_enough, "intervalMin", "it is less than 5")
}

pub fn hide_secrets(alert: &mut Value) {
    objects(alert.get_mut("notifications")).for_each(|notification| mask(notification, &SECRETS));
}
