//! The roles through which Atlas reaches a customer's cloud account.

use reqwest::Method;
use serde_json::json;

use super::call::FIRST_VERSION;
use super::{Api, Call, Result, unless};
use crate::api::{List, Opaque, documents};

pub const AWS: &str = "AWS";
const ROLES: &str = "groups/{project}/cloudProviderAccess";

documents! {
    pub struct Roles {
        pub aws_iam_roles: List<Role>,
        pub azure_service_principals: List<Opaque>,
        pub gcp_service_accounts: List<Opaque>,
    }

    pub struct Role {
        pub role_id: String,
        #[serde(rename = "atlasAWSAccountArn")]
        pub atlas_aws_account_arn: Option<String>,
        pub atlas_assumed_role_external_id: Option<String>,
        pub iam_assumed_role_arn: Option<String>,
        pub created_date: Option<String>,
        pub authorized_date: Option<String>,
        pub feature_usages: List<FeatureUsage>,
    }

    pub struct FeatureUsage {
        pub feature_type: Option<String>,
        pub feature_id: Option<FeatureId>,
    }

    pub struct FeatureId {
        pub group_id: Option<String>,
        pub bucket_name: Option<String>,
    }
}

impl Role {
    pub fn arn(&self) -> Option<&str> {
        self.iam_assumed_role_arn.as_deref()
    }

    pub fn is_authorized(&self) -> bool {
        self.authorized_date.is_some()
    }

    /// Whether Atlas reaches the project's AWS key through this role. The key's own settings never say.
    pub fn reaches_the_key(&self) -> bool {
        self.feature_usages.iter().any(|usage| usage.feature_type.as_deref() == Some("ENCRYPTION_AT_REST"))
    }
}

impl Api {
    /// The AWS roles are in the order of their ids.
    pub async fn access_roles(&self) -> Result<Roles> {
        let mut roles: Roles = self.fetch(Call::new("listAccessRoles", Method::GET, FIRST_VERSION, ROLES, &[])).await?;
        roles.aws_iam_roles.sort_by(|one, other| one.role_id.cmp(&other.role_id));
        Ok(roles)
    }

    pub async fn create_access_role(&self) -> Result<Role> {
        let call = Call::new("createAccessRole", Method::POST, FIRST_VERSION, ROLES, &[]);
        self.fetch(call.body(json!({"providerName": AWS}))).await
    }

    pub async fn authorize_access_role(&self, id: &str, arn: &str) -> Result<Role> {
        let path = "groups/{project}/cloudProviderAccess/{}";
        let call = Call::new("authorizeAccessRole", Method::PATCH, FIRST_VERSION, path, &[id]);
        self.fetch(call.body(json!({"providerName": AWS, "iamAssumedRoleArn": arn}))).await
    }

    pub async fn delete_access_role(&self, id: &str) -> Result<()> {
        let path = "groups/{project}/cloudProviderAccess/AWS/{}";
        let call = Call::new("deleteAccessRole", Method::DELETE, FIRST_VERSION, path, &[id]);
        unless(&["CLOUD_PROVIDER_ACCESS_ROLE_NOT_FOUND"], self.send(call).await).map(drop)
    }
}
