//! Pairs the spec's alerts, or notifications, with Atlas's, since neither has a name.

use std::collections::{BTreeMap, VecDeque};

use serde_json::json;

use super::entry::Entry;
use super::notification::{recipient, timing};
use crate::client::alerts::{Alert, Limit, Notifier};

/// Gives each of `wanted` the position of a different one of `present`, if any is left that shares its first trait.
/// Those that share the longest run of traits are paired first, and in order. `pairs` has those that are decided.
fn pair<const N: usize>(
    wanted: &[[String; N]],
    present: &[[String; N]],
    mut pairs: Vec<Option<usize>>,
) -> Vec<Option<usize>> {
    let mut is_taken = vec![false; present.len()];
    pairs.iter().flatten().for_each(|position| is_taken[*position] = true);
    for shared in (1..=N).rev() {
        let mut free: BTreeMap<&[String], VecDeque<usize>> = BTreeMap::new();
        for (position, traits) in present.iter().enumerate().filter(|(position, _)| !is_taken[*position]) {
            free.entry(&traits[..shared]).or_default().push_back(position);
        }
        for (traits, pair) in wanted.iter().zip(&mut pairs).filter(|(_, pair)| pair.is_none()) {
            *pair = free.get_mut(&traits[..shared]).and_then(VecDeque::pop_front);
            pair.iter().for_each(|position| is_taken[*position] = true);
        }
    }
    pairs
}

/// For each of the spec's notifications, the position of Atlas's.
pub fn pair_notifications(wanted: &[Notifier], present: &[Notifier]) -> Vec<Option<usize>> {
    let traits = |notifiers: &[Notifier]| -> Vec<_> { notifiers.iter().map(traits_of_notification).collect() };
    pair(&traits(wanted), &traits(present), vec![None; wanted.len()])
}

fn traits_of_notification(Notifier { delivery, .. }: &Notifier) -> [String; 4] {
    let rest =
        json!([delivery.interval_min, delivery.email_enabled, delivery.datadog_region, delivery.ops_genie_region]);
    [delivery.type_name.clone().unwrap_or_default(), recipient(delivery), timing(delivery), rest.to_string()]
}

/// Atlas's alerts, ready to be paired with those of any spec.
pub struct Candidates<'a> {
    ids: Vec<&'a str>,
    traits: Vec<[String; 7]>,
    traits_with_keys: Vec<[String; 2]>,
    /// The position of the alert that an entry was paired with before, by the entry's fingerprint.
    remembered: BTreeMap<&'a str, usize>,
}

impl<'a> Candidates<'a> {
    /// `remembered` has the fingerprint of an entry for some ids.
    pub fn of(present: &'a BTreeMap<String, Alert>, remembered: &'a BTreeMap<String, String>) -> Self {
        let known =
            present.keys().enumerate().filter_map(|(position, id)| Some((remembered.get(id)?.as_str(), position)));
        Self {
            ids: present.keys().map(String::as_str).collect(),
            traits: present.values().map(traits_of_alert).collect(),
            traits_with_keys: present.values().map(|alert| traits_with_keys(alert).unwrap_or_default()).collect(),
            remembered: known.collect(),
        }
    }

    /// The id of the alert for each entry: the one that it had before, or else one with its keys, or else the most alike.
    pub fn pair(&self, entries: &[Entry]) -> Vec<Option<&'a str>> {
        let mut remembered = self.remembered.clone();
        let known = entries.iter().map(|entry| remembered.remove(entry.fingerprint.as_str())).collect();
        let like_no_other = |entry: &Entry| [entry.fingerprint.clone(), String::new()];
        let with_keys = |entry: &Entry| traits_with_keys(&entry.alert).unwrap_or_else(|| like_no_other(entry));
        let by_keys = pair(&Vec::from_iter(entries.iter().map(with_keys)), &self.traits_with_keys, known);
        let traits: Vec<_> = entries.iter().map(|entry| traits_of_alert(&entry.alert)).collect();
        pair(&traits, &self.traits, by_keys).into_iter().map(|position| Some(self.ids[position?])).collect()
    }
}

/// The event and the metric, like `OUTSIDE_METRIC_THRESHOLD CONNECTIONS_PERCENT`. Alerts that differ in these are never
/// paired by content.
pub fn subject(alert: &Alert) -> String {
    match metric(alert) {
        Some(metric) => format!("{} {metric}", alert.event_type_name),
        None => alert.event_type_name.clone(),
    }
}

pub fn metric(alert: &Alert) -> Option<&String> {
    alert.metric_threshold.as_ref()?.metric_name.as_ref()
}

/// What tells alerts apart, from the most telling on. The last has the fields for which Atlas picks a default.
fn traits_of_alert(alert: &Alert) -> [String; 7] {
    let mut notifications: Vec<_> = alert.notifications.iter().map(traits_of_notification).collect();
    notifications.sort();
    let of_notifications = |at: usize| json!(Vec::from_iter(notifications.iter().map(|traits| &traits[at])));
    let limits = [&alert.threshold, &alert.metric_threshold];
    let number = |limit: &Option<Limit>| limit.as_ref().and_then(|it| it.threshold.clone());
    [
        subject(alert),
        json!(alert.matchers).to_string(),
        of_notifications(1).to_string(),
        json!(limits.map(number)).to_string(),
        json!([alert.enabled.unwrap_or(false), alert.severity_override]).to_string(),
        of_notifications(2).to_string(),
        json!([limits, of_notifications(3)]).to_string(),
    ]
}

/// For an alert that has keys: their ends together with all traits but the last, and then that one.
fn traits_with_keys(alert: &Alert) -> Option<[String; 2]> {
    let mut ends: Vec<_> = alert.notifications.iter().filter_map(|it| it.key_end.as_ref()).collect();
    ends.sort();
    (!ends.is_empty()).then(|| {
        let [certain @ .., last] = traits_of_alert(alert);
        [json!([ends, certain]).to_string(), last]
    })
}
