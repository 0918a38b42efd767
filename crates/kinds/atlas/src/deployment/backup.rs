//! The backup schedule that an AtlasBackupSchedule and its AtlasBackupPolicy describe.

use std::collections::BTreeSet;

use hawser_engine::Invalid;
use serde_json::json;

use super::State;
use super::cluster::{Difference, differing_fields};
use crate::api::{ClusterSpec, CopySetting, PolicyItem, ScheduleSpec};
use crate::client::clusters::{Activity, Cluster};
use crate::client::settings::{ExportPolicy, Policy, Schedule, SnapshotCopy};

#[derive(Clone)]
pub struct Wanted {
    pub schedule: ScheduleSpec,
    pub items: Vec<PolicyItem>,
}

pub fn check_schedule(spec: &ScheduleSpec) -> Vec<Invalid> {
    let policy = spec.policy.name.is_empty().then(|| Invalid::new("spec.policy.name", "must be set"));
    let export = (spec.auto_export_enabled && spec.export.is_none())
        .then(|| Invalid::new("spec.export", "autoExportEnabled needs it"));
    let nameless = spec.copy_settings.iter().enumerate().filter(|(_, copy)| copy.region_name.is_none());
    let copies =
        nameless.map(|(index, _)| Invalid::new(format!("spec.copySettings[{index}].regionName"), "must be set"));
    policy.into_iter().chain(export).chain(copies).collect()
}

/// The error says why the schedule cannot be applied to this cluster.
pub fn difference(spec: &ClusterSpec, cluster: &Cluster, state: &State) -> Result<Difference, String> {
    let Some(wanted) = &state.backup else { return Ok(Difference::default()) };
    let wanted = wanted.as_ref().map_err(String::clone)?;
    if spec.backup_enabled.or(cluster.settings.backup_enabled) != Some(true) {
        return Err("spec.backupRef needs backupEnabled".to_owned());
    }
    let copies_oplogs = wanted.schedule.copy_settings.iter().any(|copy| copy.should_copy_oplogs == Some(true));
    if copies_oplogs && spec.pit_enabled.or(cluster.settings.pit_enabled) != Some(true) {
        return Err("the backup schedule's shouldCopyOplogs needs pitEnabled".to_owned());
    }
    if state.schedule.is_none() && state.cluster.as_ref().is_some_and(|it| it.activity() != Activity::Idle) {
        return Ok(Difference::default());
    }
    let present = comparable(state.schedule.clone().unwrap_or_default());
    let schedule = spelt_out(to_send(wanted, cluster, &present));
    let compared = comparable(schedule.clone());
    let mut difference = differing_fields(&json!(present), json!(compared));
    // Lists go in the spec's order, because the Go operator takes another order for a difference.
    difference.patch.entry("copySettings").and_modify(|copies| *copies = json!(schedule.copy_settings));
    // Atlas wants the policy in every update, and the bucket whenever export is switched on.
    difference.patch.insert("policies".to_owned(), json!(schedule.policies));
    difference.patch.extend(schedule.export.map(|export| ("export".to_owned(), json!(export))));
    if let Some(update) = wanted.schedule.update_snapshots {
        difference.patch.insert("updateSnapshots".to_owned(), json!(update));
        difference.loses_something = update && present.policies != compared.policies;
    }
    Ok(difference)
}

fn to_send(Wanted { schedule, items }: &Wanted, cluster: &Cluster, present: &Schedule) -> Schedule {
    let copy = |copy: &CopySetting| SnapshotCopy {
        cloud_provider: copy.cloud_provider.clone(),
        region_name: copy.region_name.clone(),
        zone_id: cluster.replication_specs.first().and_then(|shard| shard.zone_id.clone()),
        frequencies: copy.frequencies.clone(),
        should_copy_oplogs: copy.should_copy_oplogs,
    };
    Schedule {
        reference_hour_of_day: schedule.reference_hour_of_day,
        reference_minute_of_hour: schedule.reference_minute_of_hour,
        restore_window_days: schedule.restore_window_days,
        auto_export_enabled: Some(schedule.auto_export_enabled),
        export: schedule.export.clone().map(|export| ExportPolicy {
            export_bucket_id: Some(export.export_bucket_id),
            frequency_type: Some(export.frequency_type),
        }),
        use_org_and_group_names_in_export_prefix: schedule.use_org_and_group_names_in_export_prefix,
        copy_settings: Some(schedule.copy_settings.iter().map(copy).collect()),
        policies: vec![Policy {
            id: present.policies.first().and_then(|it| it.id.clone()),
            policy_items: items.clone(),
        }],
    }
}

fn spelt_out(mut schedule: Schedule) -> Schedule {
    schedule.auto_export_enabled.get_or_insert_default();
    schedule.use_org_and_group_names_in_export_prefix.get_or_insert_default();
    for copy in schedule.copy_settings.get_or_insert_default() {
        copy.should_copy_oplogs.get_or_insert_default();
        copy.frequencies.iter_mut().for_each(|frequency| frequency.make_ascii_uppercase());
        drop_repeats(&mut copy.frequencies);
    }
    schedule.policies.truncate(1);
    for policy in &mut schedule.policies {
        for item in &mut policy.policy_items {
            item.frequency_type.make_ascii_lowercase();
            item.retention_unit.make_ascii_lowercase();
        }
        drop_repeats(&mut policy.policy_items);
    }
    schedule
}

fn drop_repeats<T: Ord + Clone>(items: &mut Vec<T>) {
    let mut seen = BTreeSet::new();
    items.retain(|item| seen.insert(item.clone()));
}

fn comparable(schedule: Schedule) -> Schedule {
    let mut schedule = spelt_out(schedule);
    if let Some(copies) = &mut schedule.copy_settings {
        copies.iter_mut().for_each(|copy| copy.frequencies.sort());
        copies.sort();
    }
    schedule.policies.iter_mut().for_each(|policy| policy.policy_items.sort());
    schedule
}
