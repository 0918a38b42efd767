//! The backup compliance policy, and what it demands of a project's dedicated clusters.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    api::{
        Cluster,
        cluster::backup::{Item, Schedule, Unit},
        common::choice,
        project::Project,
    },
    call::{Call, Reply, decode, merged},
    clock::{Due, Tick},
    error::{Refusal, Result, check, require},
    ids,
};

const SETTINGS_INVALID: &str = "BACKUP_COMPLIANCE_POLICY_SETTINGS_INVALID";

#[derive(Clone, Default)]
pub struct Compliance {
    policy: Option<Policy>,
    /// The state that the last write began, and when it ends.
    pending: Option<(State, Due)>,
    /// Whether a cluster was deleted under the policy, which keeps its snapshots.
    pub retains_snapshots: bool,
}

choice!(State: Active, Enabling, Updating);

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Policy {
    authorized_email: String,
    authorized_user_first_name: String,
    authorized_user_last_name: String,
    project_id: Option<String>,
    #[serde(default)]
    copy_protection_enabled: bool,
    #[serde(default)]
    encryption_at_rest_enabled: bool,
    #[serde(default)]
    pit_enabled: bool,
    #[serde(default)]
    restore_window_days: u32,
    on_demand_policy_item: Option<OnDemandItem>,
    #[serde(default)]
    scheduled_policy_items: Vec<Item>,
    #[serde(default = "ids::now")]
    updated_date: Timestamp,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct OnDemandItem {
    #[serde(default = "ids::object_id")]
    id: String,
    frequency_type: String,
    frequency_interval: u32,
    retention_unit: Unit,
    retention_value: u32,
}

impl Policy {
    fn check(&self, project: &Project) -> Result<()> {
        check(self.project_id.as_ref().is_none_or(|id| *id == project.id), "projectId", "it is not the path's")?;
        check(self.authorized_email.contains('@'), "authorizedEmail", "it is not an email address")?;
        check(!self.authorized_user_first_name.is_empty(), "authorizedUserFirstName", "it is empty")?;
        check(!self.authorized_user_last_name.is_empty(), "authorizedUserLastName", "it is empty")?;
        self.scheduled_policy_items.iter().try_for_each(Item::check)?;
        if let Some(item) = &self.on_demand_policy_item {
            check(item.frequency_type == "ondemand", "onDemandPolicyItem.frequencyType", "it must be ondemand")?;
            check(item.retention_value > 0, "onDemandPolicyItem.retentionValue", "it must be positive")?;
        }
        let detail = "Restores to a point in time need a restore window.";
        require(self.restore_window_days > 0 || !self.pit_enabled, SETTINGS_INVALID, detail)?;
        let is_encrypted = project.encryption.is_on()
            && project.clusters.values().all(|cluster| cluster.is_free() || cluster.settings.key_cloud().is_some());
        let detail = "The policy can demand encryption only when the project and all its clusters have it.";
        require(is_encrypted || !self.encryption_at_rest_enabled, SETTINGS_INVALID, detail)
    }

    /// The fewest days to which a cluster must be restorable.
    fn least_window(&self) -> u32 {
        if self.pit_enabled { self.restore_window_days } else { 0 }
    }

    fn require_schedule(&self, schedule: &Schedule) -> Result<()> {
        require(
            schedule.meets(&self.scheduled_policy_items, self.least_window()),
            "BACKUP_POLICIES_NOT_MEETING_BACKUP_COMPLIANCE_POLICY_REQUIREMENTS",
            "A cluster's backup policy keeps less than the backup compliance policy demands.",
        )
    }

    fn impose_on(&self, cluster: &mut Cluster) {
        cluster.settings.backup_enabled = true;
        cluster.settings.pit_enabled |= self.pit_enabled;
        cluster.schedule.raise_to(&self.scheduled_policy_items, self.least_window());
    }
}

impl Compliance {
    pub fn view(&self) -> Value {
        let Some(policy) = &self.policy else { return json!({}) };
        let state = self.pending.map(|(state, _)| state).unwrap_or_default();
        merged(policy, json!({"state": state, "deletable": false, "updatedUser": "simulator"}))
    }

    pub fn exists(&self) -> bool {
        self.policy.is_some()
    }

    pub fn demands_encryption(&self) -> bool {
        self.policy.as_ref().is_some_and(|policy| policy.encryption_at_rest_enabled)
    }

    /// Refuses a cluster whose request switches off what the policy demands, and switches on what it leaves out.
    pub fn admit(&self, cluster: &mut Cluster, request: &Value) -> Result<()> {
        let Some(policy) = self.policy.as_ref().filter(|_| !cluster.is_free()) else { return Ok(()) };
        let lacks_key = policy.encryption_at_rest_enabled && cluster.settings.key_cloud().is_none();
        for (is_off, code, what) in [
            (request["backupEnabled"] == false, "CLOUD_BACKUP", "backups"),
            (policy.pit_enabled && request["pitEnabled"] == false, "PIT", "restores to a point in time"),
            (lacks_key, "ENCRYPTION_AT_REST", "encryption at rest"),
        ] {
            let code = format!("CANNOT_DISABLE_{code}_WITH_BACKUP_COMPLIANCE_POLICY");
            require(!is_off, &code, &format!("The backup compliance policy demands {what}."))?;
        }
        policy.impose_on(cluster);
        Ok(())
    }

    pub fn require_schedule(&self, schedule: &Schedule) -> Result<()> {
        self.policy.as_ref().map_or(Ok(()), |policy| policy.require_schedule(schedule))
    }

    pub fn settle(&mut self, tick: Tick) {
        self.pending.take_if(|(_, due)| tick.reached(*due));
    }

    fn require_active(&self) -> Result<()> {
        let code = "CANNOT_UPDATE_BACKUP_COMPLIANCE_POLICY_SETTINGS_WITH_PENDING_ACTION";
        require(self.pending.is_none(), code, "The last change of the policy has not taken effect yet.")
    }
}

pub fn put(project: &mut Project, call: &Call) -> Result<Reply> {
    // Atlas fills these in, and ignores them when they come back.
    let read_only = json!({"state": null, "deletable": null, "updatedDate": null, "updatedUser": null});
    let mut policy: Policy = decode(&merged(&call.request.body, read_only))?;
    policy.check(project)?;
    project.compliance.require_active()?;
    if call.request.parameter("overwriteBackupPolicies") == Some("false") {
        let mut backed_up = project.clusters.values().filter(|cluster| cluster.settings.backup_enabled);
        backed_up.try_for_each(|cluster| policy.require_schedule(&cluster.schedule))?;
    }
    project.clusters.values_mut().filter(|cluster| !cluster.is_free()).for_each(|cluster| policy.impose_on(cluster));
    policy.project_id = Some(project.id.clone());
    let state = if project.compliance.exists() { State::Updating } else { State::Enabling };
    project.compliance.policy = Some(policy);
    project.compliance.pending = Some((state, call.due));
    Reply::ok(project.compliance.view())
}

pub fn delete(project: &mut Project) -> Result<Reply> {
    project.compliance.require_active()?;
    if !project.clusters.is_empty() || project.compliance.retains_snapshots {
        let detail = "While there are clusters or snapshots, only MongoDB's support can remove the policy.";
        return Err(Refusal::new(400, "CANNOT_DISABLE_BACKUP_COMPLIANCE_POLICY", detail));
    }
    project.compliance = Compliance::default();
    Reply::empty(204)
}
