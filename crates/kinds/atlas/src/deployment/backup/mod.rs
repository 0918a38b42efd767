//! The backup schedule that an AtlasBackupSchedule and its AtlasBackupPolicy describe.
//!
//! Those are other objects, so the deployment's earlier specs do not show their edits. Its memo does.

mod copies;
mod policy;

use std::collections::BTreeSet;

use hawser_engine::Invalid;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::cluster::{Difference, differing_fields};
use super::findings::Findings;
use super::plan::{has_changed_project, has_cluster_elsewhere};
use super::{Deployment, State, Target, schedule_address};
use crate::api::{ClusterSpec, PolicyItem, PolicySpec, ScheduleSpec};
use crate::client::clusters::{Activity, Cluster};
use crate::client::settings::{ExportPolicy, Policy, Schedule};
use crate::lifecycle::View;

/// What the schema fills in for `restoreWindowDays`.
const DEFAULT_RESTORE_WINDOW: i64 = 1;
const MOST_REMEMBERED: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wanted {
    pub schedule: ScheduleSpec,
    pub items: Vec<PolicyItem>,
}

/// What a deployment remembers of its backups.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum BackupMemory {
    /// This object starts the backups, so Atlas's schedule is only its default and there is nothing to lose.
    Starting,
    /// The schedule and policy that were last applied, then those that were tried since.
    Followed(Vec<Wanted>),
}

/// What the schedule and policy were before.
struct Edits<'a> {
    earlier: &'a [Wanted],
    /// The deployment has just been pointed at this schedule, so all that the schedule states counts as an edit.
    is_attached: bool,
}

impl Edits<'_> {
    fn had(&self, test: impl Fn(&Wanted) -> bool) -> bool {
        self.is_attached || self.earlier.iter().any(test)
    }
}

pub fn check_schedule(spec: &ScheduleSpec) -> Vec<Invalid> {
    let policy = spec.policy.name.is_empty().then(|| Invalid::new("spec.policy.name", "must be set"));
    let export = (spec.auto_export_enabled && spec.export.is_none())
        .then(|| Invalid::new("spec.export", "autoExportEnabled needs it"));
    let nameless = spec.copy_settings.iter().flatten().enumerate().filter(|(_, copy)| copy.region_name.is_none());
    let copies =
        nameless.map(|(index, _)| Invalid::new(format!("spec.copySettings[{index}].regionName"), "must be set"));
    let too_many = check_length("spec.copySettings", spec.copy_settings.iter().flatten().count());
    policy.into_iter().chain(export).chain(too_many).chain(copies).collect()
}

pub fn check_policy(spec: &PolicySpec) -> Option<Invalid> {
    check_length("spec.items", spec.items.len())
}

fn check_length(path: &str, length: usize) -> Option<Invalid> {
    /// Far more series and copies than a cluster has, and few enough to compare one list with another.
    const MOST_ITEMS: usize = 100;
    (length > MOST_ITEMS).then(|| Invalid::new(path, format!("has more than hawser's limit of {MOST_ITEMS} items")))
}

/// What the memo should hold, given what was read.
pub fn memory(view: &View<Deployment>, target: &Target, state: &State) -> Option<BackupMemory> {
    let (Target::Dedicated(spec), Some(wanted)) = (target, &state.backup) else { return None };
    let has_backups = state.cluster.as_ref().is_some_and(|cluster| cluster.settings.backup_enabled == Some(true));
    let before = view.memo.backups.clone();
    // No cluster is made here, and the spec may yet go back to the one that has snapshots.
    if state.cluster.is_none() && has_cluster_elsewhere(view) {
        return before;
    }
    if !has_backups && spec.backup_enabled == Some(true) {
        return Some(BackupMemory::Starting);
    }
    // These are not the backups that the object set out to start.
    if before == Some(BackupMemory::Starting) && has_changed_project(view) {
        return None;
    }
    let (Ok(wanted), Some(cluster), Some(_)) = (wanted, &state.cluster, &state.schedule) else { return before };
    let Ok(difference) = difference(view, spec, cluster, state) else { return before };
    let mut followed = match before {
        _ if difference.changes.is_empty() => Vec::new(),
        Some(BackupMemory::Starting) => return before,
        Some(BackupMemory::Followed(followed)) => followed,
        None => Vec::new(),
    };
    if !followed.contains(wanted) {
        // Forgetting one can only make hawser leave more alone.
        followed.truncate(MOST_REMEMBERED - 1);
        followed.push(wanted.clone());
    }
    Some(BackupMemory::Followed(followed))
}

/// The error says why the schedule cannot be applied to this cluster.
pub fn difference(
    view: &View<Deployment>,
    spec: &ClusterSpec,
    cluster: &Cluster,
    state: &State,
) -> Result<Difference, String> {
    let Some(wanted) = &state.backup else { return Ok(Difference::default()) };
    let wanted = wanted.as_ref().map_err(String::clone)?;
    if spec.backup_enabled.or(cluster.settings.backup_enabled) != Some(true) {
        return Err("spec.backupRef needs backupEnabled".to_owned());
    }
    let mut copies = wanted.schedule.copy_settings.iter().flatten();
    let copies_oplogs = copies.any(|copy| copy.should_copy_oplogs == Some(true));
    if copies_oplogs && spec.pit_enabled.or(cluster.settings.pit_enabled) != Some(true) {
        return Err("the backup schedule's shouldCopyOplogs needs pitEnabled".to_owned());
    }
    if state.schedule.is_none() && state.cluster.as_ref().is_some_and(|it| it.activity() != Activity::Idle) {
        return Ok(Difference::default());
    }
    let present = state.schedule.clone().unwrap_or_default();
    let mut findings = Findings::default();
    let schedule = to_send(view, wanted, cluster, &present, &mut findings);
    let mut difference = differing_fields(&json!(comparable(&present)), json!(comparable(&schedule)));
    // Lists go in the spec's order, because the Go operator takes another order for a difference.
    difference.patch.entry("copySettings").and_modify(|copies| *copies = json!(schedule.copy_settings));
    // Atlas wants the policy in every update, and the bucket whenever export is switched on.
    difference.patch.insert("policies".to_owned(), json!(schedule.policies));
    difference.patch.extend(schedule.export.map(|export| ("export".to_owned(), json!(export))));
    difference.patch.extend(wanted.schedule.update_snapshots.map(|it| ("updateSnapshots".to_owned(), json!(it))));
    Ok(Difference { findings, ..difference })
}

fn to_send(
    view: &View<Deployment>,
    wanted: &Wanted,
    cluster: &Cluster,
    present: &Schedule,
    findings: &mut Findings,
) -> Schedule {
    let is_starting = view.memo.backups == Some(BackupMemory::Starting);
    let address = schedule_address(view.spec, view.namespace());
    let edits = Edits {
        earlier: if let Some(BackupMemory::Followed(earlier)) = &view.memo.backups { earlier } else { &[] },
        is_attached: is_starting || view.history.had(|earlier| schedule_address(earlier, view.namespace()) != address),
    };
    let (schedule, policy) = (&wanted.schedule, present.policies.first().cloned().unwrap_or_default());
    let policy_items = policy::to_send(&wanted.items, &policy.policy_items, &edits, findings);
    if schedule.update_snapshots == Some(true) && !findings.losses.is_empty() {
        findings.lose("with updateSnapshots, existing snapshots that are past the new retention are deleted");
    }
    let restore_window_days =
        if is_starting { schedule.restore_window_days } else { restore_window(schedule, present, &edits, findings) };
    let to_send = Schedule {
        reference_hour_of_day: schedule.reference_hour_of_day,
        reference_minute_of_hour: schedule.reference_minute_of_hour,
        restore_window_days,
        auto_export_enabled: Some(exports(schedule, present, &edits, findings)),
        export: schedule.export.clone().map(|export| ExportPolicy {
            export_bucket_id: Some(export.export_bucket_id),
            frequency_type: Some(export.frequency_type),
        }),
        use_org_and_group_names_in_export_prefix: Some(schedule.use_org_and_group_names_in_export_prefix == Some(true)),
        copy_settings: Some(copies::to_send(wanted, cluster, present, &edits, findings)),
        policies: vec![Policy { id: policy.id, policy_items }],
        ..Schedule::default()
    };
    if is_starting {
        findings.losses.clear();
    }
    to_send
}

fn restore_window(schedule: &ScheduleSpec, present: &Schedule, edits: &Edits, findings: &mut Findings) -> Option<i64> {
    let asked = schedule.restore_window_days?;
    let Some(days) = present.restore_window_days.filter(|days| *days > asked) else { return Some(asked) };
    if asked == DEFAULT_RESTORE_WINDOW {
        findings.leave(format!(
            "restoreWindowDays stays {days} in Atlas, because {asked} is also what an omitted field becomes; set it to \
             2 or more, or shorten it to {asked} in Atlas"
        ));
        return None;
    }
    if !edits.had(|earlier| earlier.schedule.restore_window_days > Some(asked)) {
        findings.leave_value("restoreWindowDays", days, asked);
        return None;
    }
    findings.lose(format!("a point-in-time restore reaches back {asked} days instead of {days}"));
    Some(asked)
}

/// The schema turns an omitted switch into `false`. So only a schedule that had it on, and that still names its
/// bucket, switches export off.
fn exports(schedule: &ScheduleSpec, present: &Schedule, edits: &Edits, findings: &mut Findings) -> bool {
    if schedule.auto_export_enabled || present.auto_export_enabled != Some(true) {
        return schedule.auto_export_enabled;
    }
    if schedule.export.is_some() && edits.earlier.iter().any(|earlier| earlier.schedule.auto_export_enabled) {
        findings.lose("snapshots are no longer exported");
        return false;
    }
    findings.leave(
        "Atlas goes on exporting snapshots; to stop that, set export and `autoExportEnabled: true` and, once the \
         deployment is Ready, set only autoExportEnabled to false",
    );
    true
}

fn drop_repeats<T: Ord + Clone>(items: &mut Vec<T>) {
    let mut seen = BTreeSet::new();
    items.retain(|item| seen.insert(item.clone()));
}

/// With every switch spelt out, lists in order, and no ids of items.
fn comparable(schedule: &Schedule) -> Schedule {
    let mut schedule = schedule.clone();
    schedule.auto_export_enabled.get_or_insert_default();
    schedule.use_org_and_group_names_in_export_prefix.get_or_insert_default();
    let copies = schedule.copy_settings.get_or_insert_default();
    for copy in copies.iter_mut() {
        copy.should_copy_oplogs.get_or_insert_default();
        copy.frequencies.sort();
    }
    copies.sort();
    schedule.policies.truncate(1);
    for policy in &mut schedule.policies {
        policy.policy_items.iter_mut().for_each(|item| item.id = None);
        policy.policy_items.sort_by(|one, other| one.item.cmp(&other.item));
    }
    schedule
}
