//! `status.cloudProviderIntegrations`, which also says which roles are the object's own.

use std::collections::BTreeSet;

use super::{AccessRoles, published};
use crate::api::{AccessRoleStatus, FeatureUsageStatus};
use crate::client::access_roles::{AWS, FeatureId, FeatureUsage, Role};
use crate::lifecycle::{Decoded, Outcome, awaits_approval};
use crate::project::Project;

impl AccessRoles {
    /// An item for each entry, and then one for each role that has yet to be removed.
    pub(super) fn status(&self, view: &Decoded<Project>, outcome: &Outcome) -> Vec<AccessRoleStatus> {
        let before: BTreeSet<_> = published(view).iter().filter_map(|item| item.role_id.as_deref()).collect();
        let may_claim = |role: &Role| {
            before.contains(role.role_id.as_str()) || self.written.contains(&role.role_id) || !awaits_approval(outcome)
        };
        let pairs = self.pairs(view);
        let of_entries = pairs.iter().filter_map(|pair| match pair.role {
            Some(role) => may_claim(role).then(|| self.item(role, pair.arn)),
            None => self.refused_create.as_ref().map(|problem| AccessRoleStatus {
                provider_name: AWS.to_owned(),
                iam_assumed_role_arn: pair.arn.map(str::to_owned),
                status: Some("FAILED_TO_CREATE".to_owned()),
                error_message: Some(problem.message.clone()),
                ..AccessRoleStatus::default()
            }),
        });
        // The Go operator removes roles while the status has any. So those that are left alone move to the note.
        let owned = self.owned(view, &pairs);
        let is_noted = owned.record::<Project, Self, ()>(view, |_| false).is_none();
        let stays = |id: &String| owned.removable.contains(id) || (owned.left_alone.contains(id) && !is_noted);
        let dropped = self.roles.iter().filter(|role| before.contains(role.role_id.as_str()) && stays(&role.role_id));
        of_entries.chain(dropped.map(|role| self.item(role, None))).collect()
    }

    fn item(&self, role: &Role, wanted_arn: Option<&str>) -> AccessRoleStatus {
        let refusal = self.refused_authorizations.get(&role.role_id);
        let state = match refusal {
            Some(_) => "FAILED_TO_AUTHORIZE",
            None if role.is_authorized() => "AUTHORIZED",
            None => "CREATED",
        };
        AccessRoleStatus {
            provider_name: AWS.to_owned(),
            role_id: Some(role.role_id.clone()),
            atlas_aws_account_arn: role.atlas_aws_account_arn.clone(),
            atlas_assumed_role_external_id: role.atlas_assumed_role_external_id.clone().unwrap_or_default(),
            iam_assumed_role_arn: role.arn().or(wanted_arn).map(str::to_owned),
            created_date: role.created_date.clone(),
            authorized_date: role.authorized_date.clone(),
            feature_usages: role.feature_usages.iter().map(usage).collect(),
            status: Some(state.to_owned()),
            error_message: refusal.map(|problem| problem.message.clone()),
        }
    }
}

fn usage(usage: &FeatureUsage) -> FeatureUsageStatus {
    let joined = |id: &FeatureId| [&id.group_id, &id.bucket_name].map(|it| it.as_deref().unwrap_or_default()).join(".");
    FeatureUsageStatus { feature_type: usage.feature_type.clone(), feature_id: usage.feature_id.as_ref().map(joined) }
}
