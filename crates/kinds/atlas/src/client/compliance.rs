//! A project's backup compliance policy. There is no call that removes it.

use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::{Api, Call, Result};
use crate::api::{List, PolicyItem, documents, sorted};

pub const NOT_MET: &str = "BACKUP_POLICIES_NOT_MEETING_BACKUP_COMPLIANCE_POLICY_REQUIREMENTS";
const VERSION: &str = "2023-10-01";
const PATH: &str = "groups/{project}/backupCompliancePolicy";

documents! {
    /// What a policy demands. Its items are sorted, so that two can be compared.
    pub struct Terms {
        pub authorized_email: Option<String>,
        pub authorized_user_first_name: Option<String>,
        pub authorized_user_last_name: Option<String>,
        #[serde(default)]
        pub copy_protection_enabled: bool,
        #[serde(default)]
        pub encryption_at_rest_enabled: bool,
        #[serde(default)]
        pub pit_enabled: bool,
        /// Never 0.
        pub restore_window_days: Option<i64>,
        pub scheduled_policy_items: List<PolicyItem>,
        pub on_demand_policy_item: Option<PolicyItem>,
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Policy {
    #[serde(flatten)]
    pub terms: Terms,
    pub state: Option<String>,
}

impl Policy {
    pub fn is_active(&self) -> bool {
        self.state.as_deref() == Some("ACTIVE")
    }

    fn normalized(mut self) -> Self {
        self.terms.restore_window_days.take_if(|days| *days == 0);
        self.terms.scheduled_policy_items = sorted(&self.terms.scheduled_policy_items);
        self
    }
}

impl Api {
    /// Atlas answers with an empty object for a project that has none.
    pub async fn compliance_policy(&self) -> Result<Option<Policy>> {
        let policy: Policy = self.fetch(Call::new("getCompliancePolicy", Method::GET, VERSION, PATH, &[])).await?;
        let policy = policy.normalized();
        Ok((policy.state.is_some() || policy.terms != Terms::default()).then_some(policy))
    }

    /// `overwrites` lets Atlas raise the clusters' backup schedules. It is always stated, since Atlas assumes yes.
    pub async fn set_compliance_policy(&self, terms: &Terms, overwrites: bool) -> Result<Policy> {
        let mut body = json!(terms);
        body["projectId"] = json!(self.project_id());
        body["scheduledPolicyItems"] = json!(terms.scheduled_policy_items);
        let call = Call::new("updateCompliancePolicy", Method::PUT, VERSION, PATH, &[]).body(body);
        self.fetch(call.query("overwriteBackupPolicies", &overwrites.to_string())).await.map(Policy::normalized)
    }
}
