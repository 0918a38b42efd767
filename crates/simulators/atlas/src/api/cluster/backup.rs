//! A cluster's backup schedule.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use serde_with::skip_serializing_none;

use super::{Cluster, check_region};
use crate::{
    api::{
        common::{Cloud, check_region_name, choice},
        project::Project,
    },
    call::{Call, Reply, merged, patched},
    error::{Refusal, Result, check},
    ids,
};

#[skip_serializing_none]
#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Schedule {
    reference_hour_of_day: u32,
    reference_minute_of_hour: u32,
    restore_window_days: u32,
    auto_export_enabled: bool,
    export: Option<Export>,
    use_org_and_group_names_in_export_prefix: bool,
    policies: [Policy; 1],
    copy_settings: Vec<CopySetting>,
    copy_policy_items_enabled: bool,
    auto_copy_settings_enabled: Option<bool>,
    /// An instruction for one PATCH, which is never shown.
    #[serde(rename = "updateSnapshots", skip_serializing)]
    _update_snapshots: Option<bool>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Export {
    export_bucket_id: String,
    frequency_type: Frequency,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Policy {
    id: String,
    policy_items: Vec<Item>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Item {
    #[serde(default = "ids::object_id")]
    id: String,
    frequency_type: Frequency,
    frequency_interval: u32,
    retention_unit: Unit,
    retention_value: u32,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Frequency {
    Hourly,
    Daily,
    Weekly,
    Monthly,
    Yearly,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Days,
    Weeks,
    Months,
    Years,
}

choice!(CopiedFrequency: Hourly, Daily, Weekly, Monthly, Yearly, OnDemand);

#[skip_serializing_none]
#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct CopySetting {
    cloud_provider: Option<Cloud>,
    region_name: String,
    zone_id: String,
    #[serde(default)]
    should_copy_oplogs: bool,
    frequencies: Option<Vec<CopiedFrequency>>,
    copy_policy_items: Option<Vec<Value>>,
    last_number_of_snapshots: Option<u32>,
}

impl Default for Schedule {
    fn default() -> Self {
        let items = [
            (Frequency::Hourly, 6, Unit::Days, 7),
            (Frequency::Daily, 1, Unit::Days, 7),
            (Frequency::Weekly, 6, Unit::Weeks, 4),
            (Frequency::Monthly, 40, Unit::Months, 12),
            (Frequency::Yearly, 12, Unit::Years, 1),
        ];
        let items = items.map(|(frequency_type, frequency_interval, retention_unit, retention_value)| Item {
            id: ids::object_id(),
            frequency_type,
            frequency_interval,
            retention_unit,
            retention_value,
        });
        Self {
            reference_hour_of_day: 17,
            reference_minute_of_hour: 24,
            restore_window_days: 7,
            auto_export_enabled: false,
            export: None,
            use_org_and_group_names_in_export_prefix: false,
            policies: [Policy { id: ids::object_id(), policy_items: items.into() }],
            copy_settings: Vec::new(),
            copy_policy_items_enabled: false,
            auto_copy_settings_enabled: None,
            _update_snapshots: None,
        }
    }
}

impl Item {
    fn retention_days(&self) -> u32 {
        let days = match self.retention_unit {
            Unit::Days => 1,
            Unit::Weeks => 7,
            Unit::Months => 31,
            Unit::Years => 365,
        };
        self.retention_value.saturating_mul(days)
    }

    /// Whether it takes snapshots as often as `least`, and keeps them as long. Only an hourly interval is a period.
    fn covers(&self, least: &Self) -> bool {
        let is_often = self.frequency_type != Frequency::Hourly || self.frequency_interval <= least.frequency_interval;
        self.frequency_type == least.frequency_type && is_often && self.retention_days() >= least.retention_days()
    }

    pub fn check(&self) -> Result<()> {
        let offered = match self.frequency_type {
            Frequency::Hourly => matches!(self.frequency_interval, 1 | 2 | 4 | 6 | 8 | 12),
            Frequency::Daily => self.frequency_interval == 1,
            Frequency::Weekly => matches!(self.frequency_interval, 1..=7),
            Frequency::Monthly => matches!(self.frequency_interval, 1..=28 | 40),
            Frequency::Yearly => matches!(self.frequency_interval, 1..=12),
        };
        check(offered, "frequencyInterval", "it does not suit the frequencyType")?;
        check(self.retention_value > 0, "retentionValue", "it must be positive")
    }
}

impl Schedule {
    /// Whether it has what a compliance policy with these items and this restore window demands.
    pub fn meets(&self, least_items: &[Item], least_window: u32) -> bool {
        self.restore_window_days >= least_window && least_items.iter().all(|least| self.covers(least))
    }

    /// Replaces what falls short of a compliance policy.
    pub fn raise_to(&mut self, least_items: &[Item], least_window: u32) {
        self.restore_window_days = self.restore_window_days.max(least_window);
        for least in least_items {
            if !self.covers(least) {
                let items = &mut self.policies[0].policy_items;
                items.retain(|item| item.frequency_type != least.frequency_type);
                items.push(Item { id: ids::object_id(), ..least.clone() });
            }
        }
    }

    fn covers(&self, least: &Item) -> bool {
        self.policies[0].policy_items.iter().any(|item| item.covers(least))
    }

    fn check(&self, cluster: &Cluster) -> Result<()> {
        check(self.reference_hour_of_day < 24, "referenceHourOfDay", "it runs from 0 to 23")?;
        check(self.reference_minute_of_hour < 60, "referenceMinuteOfHour", "it runs from 0 to 59")?;
        check(self.restore_window_days > 0, "restoreWindowDays", "it must be positive")?;
        check(self.export.is_some() || !self.auto_export_enabled, "autoExportEnabled", "it needs an export policy")?;
        let [policy] = &self.policies;
        check(
            policy.id == cluster.schedule.policies[0].id,
            "policies.id",
            "it is not the id of this cluster's policy",
        )?;
        policy.policy_items.iter().try_for_each(Item::check)?;
        for copy in &self.copy_settings {
            match copy.cloud_provider {
                Some(cloud) => check_region(cloud, &copy.region_name)?,
                None => check_region_name(&copy.region_name)?,
            }
            let (by_frequency, by_items) = (copy.frequencies.is_some(), copy.copy_policy_items.is_some());
            check(!by_frequency || !self.copy_policy_items_enabled, "frequencies", "copyPolicyItemsEnabled is set")?;
            check(!by_items || self.copy_policy_items_enabled, "copyPolicyItems", "it needs copyPolicyItemsEnabled")?;
            let is_alone = copy.last_number_of_snapshots.is_none() || !(by_frequency || by_items);
            check(is_alone, "lastNumberOfSnapshots", "it excludes frequencies and copyPolicyItems")?;
            check(
                cluster.shards.iter().any(|shard| shard.zone_id == copy.zone_id),
                "zoneId",
                "the cluster has no such zone",
            )?;
            check(cluster.settings.pit_enabled || !copy.should_copy_oplogs, "shouldCopyOplogs", "it needs pitEnabled")?;
        }
        Ok(())
    }
}

fn require_backup(cluster: &Cluster) -> Result<()> {
    let detail = format!("Cluster {} does not have backup enabled.", cluster.name);
    cluster.settings.backup_enabled.then_some(()).ok_or_else(|| Refusal::new(404, "BACKUP_CONFIG_NOT_FOUND", detail))
}

pub fn get(cluster: &Cluster) -> Result<Reply> {
    require_backup(cluster)?;
    Reply::ok(merged(&cluster.schedule, json!({"clusterId": cluster.life.id, "clusterName": cluster.name})))
}

pub fn update(project: &mut Project, call: &Call, name: &str) -> Result<Reply> {
    // Atlas fills these in, and ignores them when they come back.
    let patch = merged(&call.request.body, json!({"clusterId": null, "clusterName": null}));
    change(project, name, |cluster| {
        let schedule = patched(&cluster.schedule, &patch)?;
        schedule.check(cluster)?;
        Ok(schedule)
    })
}

pub fn clear(project: &mut Project, name: &str) -> Result<Reply> {
    change(project, name, |cluster| {
        let mut schedule = cluster.schedule.clone();
        schedule.policies[0].policy_items.clear();
        Ok(schedule)
    })
}

/// Gives a cluster the schedule that `next` makes, if the project's compliance policy allows it.
fn change(project: &mut Project, name: &str, next: impl FnOnce(&Cluster) -> Result<Schedule>) -> Result<Reply> {
    let cluster = project.cluster(name)?;
    require_backup(cluster)?;
    let schedule = next(cluster)?;
    project.compliance.require_schedule(&schedule)?;
    let cluster = project.cluster(name)?;
    cluster.schedule = schedule;
    get(cluster)
}
