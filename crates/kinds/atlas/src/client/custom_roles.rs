//! Custom database roles. Atlas loses a write that overlaps another in the same project, so writes take turns.

use reqwest::Method;

use super::call::FIRST_VERSION;
use super::{Api, Call, Result, unless, unless_there};
use crate::api::documents;

const ALL: &str = "groups/{project}/customDBRoles/roles";
const ONE: &str = "groups/{project}/customDBRoles/roles/{}";
const NO_ROLE: &[&str] = &["ATLAS_CUSTOM_ROLE_NOT_FOUND"];

documents! {
    pub struct DatabaseRole {
        pub role_name: String,
        #[serde(flatten)]
        pub privileges: Privileges,
    }

    /// A write replaces both lists.
    pub struct Privileges {
        #[serde(default, deserialize_with = "crate::api::null_as_empty")]
        pub actions: Vec<Allowed>,
        #[serde(default, deserialize_with = "crate::api::null_as_empty")]
        pub inherited_roles: Vec<Inherited>,
    }

    pub struct Allowed {
        pub action: String,
        #[serde(default, deserialize_with = "crate::api::null_as_empty")]
        pub resources: Vec<Namespace>,
    }

    /// Atlas asks for all three fields, and shows only those that are set.
    #[derive(Eq, PartialOrd, Ord)]
    pub struct Namespace {
        pub cluster: Option<bool>,
        pub db: Option<String>,
        pub collection: Option<String>,
    }

    #[derive(Eq, PartialOrd, Ord)]
    pub struct Inherited {
        pub role: String,
        pub db: String,
    }
}

impl Api {
    pub async fn custom_roles(&self) -> Result<Vec<DatabaseRole>> {
        self.fetch(Call::new("listCustomRoles", Method::GET, FIRST_VERSION, ALL, &[])).await
    }

    pub async fn custom_role(&self, name: &str) -> Result<Option<DatabaseRole>> {
        unless(NO_ROLE, self.fetch(Call::new("getCustomRole", Method::GET, FIRST_VERSION, ONE, &[name])).await)
    }

    /// `None` when the role turns out to be there already.
    pub async fn create_custom_role(&self, role: &DatabaseRole) -> Result<Option<DatabaseRole>> {
        let _turn = self.transport.take_turn(&self.project).await;
        let call = Call::new("createCustomRole", Method::POST, FIRST_VERSION, ALL, &[]).body(role);
        unless_there(self.fetch(call).await, self.custom_role(&role.role_name)).await
    }

    pub async fn update_custom_role(&self, role: &DatabaseRole) -> Result<DatabaseRole> {
        let _turn = self.transport.take_turn(&self.project).await;
        let call = Call::new("updateCustomRole", Method::PATCH, FIRST_VERSION, ONE, &[&role.role_name]);
        self.fetch(call.body(&role.privileges)).await
    }

    pub async fn delete_custom_role(&self, name: &str) -> Result<()> {
        let _turn = self.transport.take_turn(&self.project).await;
        let call = Call::new("deleteCustomRole", Method::DELETE, FIRST_VERSION, ONE, &[name]);
        unless(NO_ROLE, self.send(call).await).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use serde_json::json;
    use tokio::time::timeout;

    use super::*;
    use crate::testing::{from, simulated_project};

    #[tokio::test]
    async fn no_write_is_sent_while_another_in_the_project_has_its_turn() {
        let (atlas, api) = simulated_project().await;
        let role: DatabaseRole =
            from(json!({"roleName": "reader", "inheritedRoles": [{"role": "read", "db": "shop"}]}));
        let turn = api.transport.take_turn(api.project_id()).await;
        let all = async {
            tokio::join!(api.create_custom_role(&role), api.update_custom_role(&role), api.delete_custom_role("reader"))
        };
        tokio::pin!(all);
        assert!(timeout(Duration::from_millis(100), &mut all).await.is_err());
        assert_eq!(atlas.writes(), []);
        drop(turn);
        let (created, updated, deleted) = all.await;
        assert_eq!((created.unwrap(), updated.unwrap(), deleted.is_ok()), (Some(role.clone()), role.clone(), true));
    }
}
