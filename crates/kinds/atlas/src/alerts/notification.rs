//! What each type of notification has, and what a change to one means.

use std::collections::BTreeSet;

use serde_json::json;

use crate::api::{AlertDelivery, AlertNotification, Reference, sorted};
use crate::client::alerts::Notifier;

/// The types that reach users of Atlas.
const TO_USERS: [&str; 4] = ["GROUP", "ORG", "TEAM", "USER"];
/// These services repeat a notification by their own rules, so Atlas keeps no interval for them.
const WITHOUT_INTERVAL: [&str; 3] = ["OPS_GENIE", "PAGER_DUTY", "VICTOR_OPS"];

/// The keys of a type's Secret, each with the name of its field in Atlas. Only the first is required.
pub fn secret_keys(delivery: &AlertDelivery) -> &'static [(&'static str, &'static str)] {
    match type_of(delivery) {
        "DATADOG" => &[("DatadogAPIKey", "datadogApiKey")],
        "OPS_GENIE" => &[("OpsGenieAPIKey", "opsGenieApiKey")],
        "PAGER_DUTY" => &[("ServiceKey", "serviceKey")],
        "SLACK" => &[("APIToken", "apiToken")],
        "VICTOR_OPS" => &[("VictorOpsAPIKey", "victorOpsApiKey"), ("VictorOpsRoutingKey", "victorOpsRoutingKey")],
        _ => &[],
    }
}

/// The field in which a notification of this type names its Secret.
pub fn secret_field(notification: &mut AlertNotification) -> Option<&mut Option<Reference>> {
    Some(match notification.delivery.type_name.as_deref()? {
        "DATADOG" => &mut notification.datadog_api_key_ref,
        "OPS_GENIE" => &mut notification.ops_genie_api_key_ref,
        "PAGER_DUTY" => &mut notification.service_key_ref,
        "SLACK" => &mut notification.api_token_ref,
        "VICTOR_OPS" => &mut notification.victor_ops_secret_ref,
        _ => return None,
    })
}

pub fn type_of(delivery: &AlertDelivery) -> &str {
    delivery.type_name.as_deref().unwrap_or_default()
}

/// Only the fields that Atlas keeps for the notification's type.
pub fn relevant(delivery: &AlertDelivery) -> AlertDelivery {
    let is = |types: &[&str]| types.contains(&type_of(delivery));
    let all = delivery.clone();
    AlertDelivery {
        type_name: all.type_name,
        delay_min: all.delay_min,
        interval_min: all.interval_min.filter(|minutes| *minutes != 0 && !is(&WITHOUT_INTERVAL)),
        email_enabled: all.email_enabled.filter(|_| is(&TO_USERS)),
        sms_enabled: all.sms_enabled.filter(|_| is(&TO_USERS)),
        roles: all.roles.as_deref().map(sorted).filter(|_| is(&["GROUP", "ORG"])),
        username: all.username.filter(|_| is(&["USER"])),
        team_id: all.team_id.filter(|_| is(&["TEAM"])),
        team_name: all.team_name.filter(|_| is(&["TEAM"])),
        email_address: all.email_address.filter(|_| is(&["EMAIL"])),
        mobile_number: all.mobile_number.filter(|_| is(&["SMS"])),
        channel_name: all.channel_name.filter(|_| is(&["SLACK"])),
        datadog_region: all.datadog_region.filter(|_| is(&["DATADOG"])),
        ops_genie_region: all.ops_genie_region.filter(|_| is(&["OPS_GENIE"])),
    }
}

/// Like `EMAIL ops@example.com`, or only `PAGER_DUTY`.
pub fn recipient(delivery: &AlertDelivery) -> String {
    let AlertDelivery { username, team_id, email_address, mobile_number, channel_name, .. } = delivery;
    match [username, team_id, email_address, mobile_number, channel_name].into_iter().flatten().next() {
        Some(address) => format!("{} {address}", type_of(delivery)),
        None => type_of(delivery).to_owned(),
    }
}

/// The fields whose defaults are known, as a text to compare.
pub fn timing(delivery: &AlertDelivery) -> String {
    let AlertDelivery { delay_min, sms_enabled, roles, .. } = without_defaults(delivery);
    json!([delay_min, sms_enabled, roles]).to_string()
}

pub fn without_defaults(delivery: &AlertDelivery) -> AlertDelivery {
    let all = delivery.clone();
    AlertDelivery {
        delay_min: all.delay_min.filter(|minutes| *minutes != 0),
        sms_enabled: all.sms_enabled.filter(|is_on| *is_on),
        roles: all.roles.filter(|roles| !roles.is_empty()),
        ..all
    }
}

/// Atlas's notification with the fields that the spec states. A field that only an `earlier` spec stated goes back to
/// its default, where that is known.
pub fn updated(present: &AlertDelivery, stated: &AlertDelivery, earlier: &[&AlertDelivery]) -> AlertDelivery {
    let (old, new) = (present.clone(), stated.clone());
    let reset = |was_stated: fn(&AlertDelivery) -> bool| earlier.iter().any(|it| was_stated(it));
    AlertDelivery {
        type_name: old.type_name,
        delay_min: new.delay_min.or(reset(|it| it.delay_min.is_some()).then_some(0)).or(old.delay_min),
        interval_min: new.interval_min.or(old.interval_min),
        email_enabled: new.email_enabled.or(old.email_enabled),
        sms_enabled: new.sms_enabled.or(reset(|it| it.sms_enabled.is_some()).then_some(false)).or(old.sms_enabled),
        roles: new.roles.or(reset(|it| it.roles.is_some()).then(Vec::new)).or(old.roles),
        username: new.username.or(old.username),
        team_name: if new.team_id.is_some() && new.team_id != old.team_id { new.team_name } else { old.team_name },
        team_id: new.team_id.or(old.team_id),
        email_address: new.email_address.or(old.email_address),
        mobile_number: new.mobile_number.or(old.mobile_number),
        channel_name: new.channel_name.or(old.channel_name),
        datadog_region: new.datadog_region.or(old.datadog_region),
        ops_genie_region: new.ops_genie_region.or(old.ops_genie_region),
    }
}

/// Whether somebody whom `before` reaches, by some means, is not reached so `after`.
pub fn reaches_fewer(before: &AlertDelivery, after: &AlertDelivery) -> bool {
    let is_switched_off = |before: Option<bool>, after: Option<bool>| before == Some(true) && after != Some(true);
    let [old_roles, new_roles] = [before, after].map(|it| BTreeSet::from_iter(it.roles.iter().flatten()));
    recipient(before) != recipient(after)
        || is_switched_off(before.email_enabled, after.email_enabled)
        || is_switched_off(before.sms_enabled, after.sms_enabled)
        || (!new_roles.is_empty() && (old_roles.is_empty() || !old_roles.is_subset(&new_roles)))
}

/// Why no spec could create this notification, if none could.
pub fn beyond_spec(notifier: &Notifier) -> Option<String> {
    let type_name = type_of(&notifier.delivery);
    let is_usual = |(name, value): &(&String, &serde_json::Value)| *name == "region" && *value == "US";
    match secret_keys(&notifier.delivery).first() {
        Some((_, field)) if !notifier.hidden.contains(*field) => {
            Some(format!("its {type_name} notification uses the key of an integration"))
        }
        None if !TO_USERS.contains(&type_name) && !["EMAIL", "SMS"].contains(&type_name) => {
            Some(format!("a spec cannot give the address of its {type_name} notification"))
        }
        _ => {
            let (name, _) = notifier.others.iter().find(|field| !is_usual(field))?;
            Some(format!("a spec cannot give the {name} of its {type_name} notification"))
        }
    }
}
