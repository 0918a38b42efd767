//! A cluster's backup schedule and its policy.

use super::Import;
use crate::api::{
    AtlasBackupPolicy, AtlasBackupSchedule, Cloud, CopySetting, Export, PolicyItem, PolicySpec, Reference,
    ScheduleSpec, sorted,
};
use crate::client::clusters::Cluster;
use crate::client::settings::{Schedule, SnapshotCopy};
use crate::client::{self, Api};

/// The policy of a new cluster: each series' type and interval, and how long its snapshots are kept.
const DEFAULT_POLICY: [(&str, i64, i64, &str); 5] = [
    ("hourly", 6, 7, "days"),
    ("daily", 1, 7, "days"),
    ("weekly", 6, 4, "weeks"),
    ("monthly", 40, 12, "months"),
    ("yearly", 12, 1, "years"),
];
const ATLAS_RESTORE_WINDOW: i64 = 7;
/// What the CRD fills in. Any other number must be stated, Atlas's own default included.
const CRD_RESTORE_WINDOW: i64 = 1;

/// Adds the schedule of a cluster that has backups, and returns the `backupRef` that leads to it.
pub async fn add(import: &mut Import, api: &Api, cluster: &Cluster) -> client::Result<Option<Reference>> {
    let name = &cluster.name;
    let schedule = api.backup_schedule(name).await?;
    let has_own_copies =
        [schedule.copy_policy_items_enabled, schedule.auto_copy_settings_enabled].contains(&Some(true));
    let copies = if has_own_copies { &[][..] } else { schedule.copy_settings.as_deref().unwrap_or_default() };
    let (spec, items) = match specs_of(&schedule, copies, cluster) {
        Ok(specs) => specs,
        Err(why) => {
            import.cannot_express(format!("the backup schedule of cluster {name}, since {why}"));
            return Ok(None);
        }
    };
    if has_own_copies {
        import.cannot_express(format!(
            "the copies of the snapshots of cluster {name}, since they have their own retention or Atlas chooses them"
        ));
    }
    if is_default(&spec, &items) {
        let [hour, minute] = [spec.reference_hour_of_day, spec.reference_minute_of_hour].map(Option::unwrap_or_default);
        import.notes.push(format!(
            "Cluster {name} gets no AtlasBackupSchedule, since it has Atlas's default one. Its snapshots stay at \
             {hour:02}:{minute:02} UTC."
        ));
        return Ok(None);
    }
    let policy = Reference { name: import.add::<AtlasBackupPolicy>(name, &PolicySpec { items }), namespace: None };
    let name = import.add::<AtlasBackupSchedule>(name, &ScheduleSpec { policy, ..spec });
    Ok(Some(Reference { name, namespace: None }))
}

/// The error says why no spec can describe the schedule. A part of one would differ from Atlas for good.
fn specs_of(
    schedule: &Schedule,
    copies: &[SnapshotCopy],
    cluster: &Cluster,
) -> Result<(ScheduleSpec, Vec<PolicyItem>), String> {
    let items = schedule.policies.iter().take(1).flat_map(|policy| &policy.policy_items);
    let items: Vec<_> = items.map(|scheduled| scheduled.item.clone()).collect();
    if let Some(odd) = items.iter().find(|item| DEFAULT_POLICY.iter().all(|(known, ..)| *known != item.frequency_type))
    {
        return Err(format!("it has snapshots of the type {:?}", odd.frequency_type));
    }
    let auto_export_enabled = schedule.auto_export_enabled == Some(true);
    let copies = copy_settings(copies, cluster)?;
    let spec = ScheduleSpec {
        reference_hour_of_day: schedule.reference_hour_of_day,
        reference_minute_of_hour: schedule.reference_minute_of_hour,
        restore_window_days: schedule.restore_window_days.filter(|days| *days != CRD_RESTORE_WINDOW),
        auto_export_enabled,
        export: auto_export_enabled.then(|| export(schedule).ok_or("its export is not monthly")).transpose()?,
        use_org_and_group_names_in_export_prefix: schedule.use_org_and_group_names_in_export_prefix.filter(|on| *on),
        copy_settings: (!copies.is_empty()).then_some(copies),
        ..ScheduleSpec::default()
    };
    Ok((spec, items))
}

fn export(schedule: &Schedule) -> Option<Export> {
    let export = schedule.export.clone()?;
    let frequency_type = export.frequency_type.filter(|frequency| frequency == "monthly")?;
    Some(Export { export_bucket_id: export.export_bucket_id?, frequency_type })
}

fn copy_settings(copies: &[SnapshotCopy], cluster: &Cluster) -> Result<Vec<CopySetting>, String> {
    // A spec has one setting for each region, whichever zones are copied there.
    let plain =
        |copy: &SnapshotCopy| SnapshotCopy { zone_id: None, frequencies: sorted(&copy.frequencies), ..copy.clone() };
    let copies = sorted(&copies.iter().map(plain).collect::<Vec<_>>());
    let place = |copy: &SnapshotCopy| (copy.cloud_provider.clone(), copy.region_name.clone());
    if copies.windows(2).any(|pair| place(&pair[0]) == place(&pair[1])) {
        return Err("its zones are copied to one region in different ways".to_owned());
    }
    let setting = |copy: SnapshotCopy| {
        let should_copy_oplogs = copy.should_copy_oplogs.filter(|on| *on);
        if copy.last_number_of_snapshots.is_some() {
            return Err("it copies the last few snapshots, and not those of some frequencies".to_owned());
        }
        if should_copy_oplogs.is_some() && cluster.settings.pit_enabled != Some(true) {
            return Err("it copies the oplog of a cluster that has no point-in-time restore".to_owned());
        }
        let (Some(cloud), Some(region)) = (copy.cloud_provider, copy.region_name) else {
            return Err("Atlas does not show where one of its copies goes".to_owned());
        };
        Ok(CopySetting {
            cloud_provider: (cloud != Cloud::Aws.as_str()).then_some(cloud),
            region_name: Some(region),
            frequencies: copy.frequencies,
            should_copy_oplogs,
        })
    };
    copies.into_iter().map(setting).collect()
}

/// Atlas picks each new cluster's time of day, so that says nothing about whether a person has chosen it.
fn is_default(spec: &ScheduleSpec, items: &[PolicyItem]) -> bool {
    let default_items = DEFAULT_POLICY.map(|(frequency, frequency_interval, retention_value, unit)| PolicyItem {
        frequency_type: frequency.to_owned(),
        frequency_interval,
        retention_unit: unit.to_owned(),
        retention_value,
    });
    let at_any_time = ScheduleSpec { reference_hour_of_day: None, reference_minute_of_hour: None, ..spec.clone() };
    at_any_time == ScheduleSpec { restore_window_days: Some(ATLAS_RESTORE_WINDOW), ..ScheduleSpec::default() }
        && sorted(items) == sorted(&default_items)
}
