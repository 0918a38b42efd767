//! A project's alerts. The flag that applies them removes all others, so it is set only if every alert can be listed.

use std::collections::BTreeSet;

use serde_json::json;

use super::Import;
use crate::alerts::notification::{beyond_spec, relevant, secret_field, secret_keys, type_of, without_defaults};
use crate::alerts::subject;
use crate::api::{
    AlertConfiguration, AlertDelivery, AlertMetricThreshold, AlertNotification, AlertThreshold, Lenient, Reference,
};
use crate::client::alerts::{Alert, Limit, Notifier};
use crate::client::{self, Api};

pub async fn add(import: &mut Import, api: &Api) -> client::Result<()> {
    let mut configurations = Vec::new();
    let mut seen = BTreeSet::new();
    let mut is_complete = true;
    for (id, alert) in api.alerts().await? {
        let listable = match obstacle(&alert) {
            Some(obstacle) => Err(obstacle),
            None => Ok(configuration(import, &alert)),
        };
        let obstacle = match listable {
            Ok(configuration) if seen.insert(json!(configuration).to_string()) => {
                configurations.push(configuration);
                continue;
            }
            Ok(_) => "another alert is just the same, and a spec cannot list both".to_owned(),
            Err(obstacle) => obstacle,
        };
        import.cannot_express(format!("the alert {} ({id}), since {obstacle}", subject(&alert)));
        is_complete = false;
    }
    if configurations.is_empty() {
        return Ok(());
    }
    import.project.alert_configurations = Some(Lenient::new(&configurations));
    import.project.alert_configuration_sync_enabled = is_complete.then_some(true);
    if !is_complete {
        let note = "The other alerts are listed and not applied, since alertConfigurationSyncEnabled would delete those \
            that cannot be expressed.";
        import.notes.push(note.to_owned());
    }
    Ok(())
}

/// Why no spec can describe the alert, if none can.
fn obstacle(alert: &Alert) -> Option<String> {
    let is_of_event =
        |it: &Limit| it.metric_name.is_none() && it.threshold.as_ref().is_none_or(|number| number.is_i64());
    let is_of_metric = |it: &Limit| it.metric_name.is_some() && it.threshold.is_some();
    if !alert.threshold.as_ref().is_none_or(is_of_event) || !alert.metric_threshold.as_ref().is_none_or(is_of_metric) {
        return Some("a spec cannot give its kind of threshold".to_owned());
    }
    alert.notifications.iter().find_map(beyond_spec)
}

fn configuration(import: &mut Import, alert: &Alert) -> AlertConfiguration {
    let of_event = |Limit { operator, threshold, units, .. }| AlertThreshold {
        operator,
        threshold: threshold.map(|number| number.to_string()),
        units,
    };
    let of_metric = |Limit { metric_name, operator, threshold, units, mode }| AlertMetricThreshold {
        metric_name,
        operator,
        threshold: threshold.map(|number| number.to_string()).unwrap_or_default(),
        units,
        mode: mode.filter(|mode| mode != "AVERAGE"),
    };
    AlertConfiguration {
        enabled: alert.enabled,
        event_type_name: Some(alert.event_type_name.clone()),
        severity_override: alert.severity_override.clone(),
        matchers: alert.matchers.clone(),
        threshold: alert.threshold.clone().map(of_event),
        metric_threshold: alert.metric_threshold.clone().map(of_metric),
        notifications: alert.notifications.iter().map(|it| notification(import, alert, it)).collect(),
    }
}

/// Each notification gets a Secret of its own, since Atlas does not reveal which of them share a key.
fn notification(import: &mut Import, alert: &Alert, notifier: &Notifier) -> AlertNotification {
    let delivery = AlertDelivery { team_name: None, ..without_defaults(&relevant(&notifier.delivery)) };
    let mut notification = AlertNotification { delivery, ..AlertNotification::default() };
    if let Some(field) = secret_field(&mut notification) {
        let in_atlas = secret_keys(&notifier.delivery).iter().filter(|(_, field)| notifier.hidden.contains(*field));
        let blanks: Vec<_> = in_atlas.map(|(key, _)| (*key, None)).collect();
        let what = format!("alert {} {}", subject(alert), type_of(&notifier.delivery));
        *field = Some(Reference { name: import.add_secret(&what, &blanks), namespace: None });
    }
    notification
}
