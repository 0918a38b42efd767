//! AtlasBackupCompliancePolicy. Projects apply it; its own loop only keeps it from being deleted meanwhile.

use hawser_engine::{Address, ClusterError, Invalid, Reader};

use crate::api::{AtlasBackupCompliancePolicy, ComplianceSpec, ComplianceStatus, PolicyItem, sorted};
use crate::backup_usage::Used;
use crate::client::compliance::Terms;
use crate::lifecycle::claims::{self, Projects};

/// Far more than Atlas takes.
const MOST_ITEMS: usize = 100;

impl Used for AtlasBackupCompliancePolicy {
    type Status = ComplianceStatus;

    async fn users(&self, reader: &Reader) -> Result<Vec<String>, ClusterError> {
        let projects = claims::addresses::<Projects>(reader, &Address::of(self).to_string()).await?;
        Ok(projects.iter().map(ToString::to_string).collect())
    }

    fn status(_: Vec<String>) -> ComplianceStatus {
        ComplianceStatus::default()
    }

    fn check(&self) -> Vec<Invalid> {
        let spec = &self.spec;
        let items = spec.scheduled_policy_items.as_deref().unwrap_or_default();
        if let Some(fault) = Invalid::too_long("spec.scheduledPolicyItems", items.len(), MOST_ITEMS, "items") {
            return vec![fault];
        }
        let keeps_nothing = spec.on_demand_policy.as_ref().is_some_and(|it| it.retention_value < 0);
        let rules = [
            (!spec.authorized_email.contains('@'), "spec.authorizedEmail", "must be an email address"),
            (spec.authorized_user_first_name.is_empty(), "spec.authorizedUserFirstName", "must not be empty"),
            (spec.authorized_user_last_name.is_empty(), "spec.authorizedUserLastName", "must not be empty"),
            (spec.restore_window_days.is_some_and(i64::is_negative), "spec.restoreWindowDays", "must not be negative"),
            (keeps_nothing, "spec.onDemandPolicy.retentionValue", "must not be negative"),
        ];
        let broken =
            rules.into_iter().filter(|(is_broken, ..)| *is_broken).map(|(_, path, rule)| Invalid::new(path, rule));
        let too_short = items.iter().enumerate().filter(|(_, item)| item.retention_value < 1).map(|(index, _)| {
            Invalid::new(format!("spec.scheduledPolicyItems[{index}].retentionValue"), "must be at least 1")
        });
        broken.chain(too_short).collect()
    }
}

/// What the policy demands. Whatever it leaves out is taken from `otherwise`. Go programs write 0 for a number that is
/// left out.
pub fn terms(spec: &ComplianceSpec, otherwise: &Terms) -> Terms {
    let on_demand = spec.on_demand_policy.as_ref().filter(|it| it.retention_value != 0).map(|it| PolicyItem {
        frequency_type: "ondemand".to_owned(),
        frequency_interval: 0,
        retention_unit: it.retention_unit.clone(),
        retention_value: it.retention_value,
    });
    let items = spec.scheduled_policy_items.as_ref().unwrap_or(&otherwise.scheduled_policy_items);
    Terms {
        authorized_email: Some(spec.authorized_email.clone()),
        authorized_user_first_name: Some(spec.authorized_user_first_name.clone()),
        authorized_user_last_name: Some(spec.authorized_user_last_name.clone()),
        copy_protection_enabled: spec.copy_protection_enabled.unwrap_or(otherwise.copy_protection_enabled),
        encryption_at_rest_enabled: spec.encryption_at_rest_enabled.unwrap_or(otherwise.encryption_at_rest_enabled),
        pit_enabled: spec.point_in_time_enabled.unwrap_or(otherwise.pit_enabled),
        restore_window_days: spec.restore_window_days.filter(|days| *days != 0).or(otherwise.restore_window_days),
        scheduled_policy_items: sorted(items),
        on_demand_policy_item: on_demand.or_else(|| otherwise.on_demand_policy_item.clone()),
    }
}
