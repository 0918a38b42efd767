//! Projects, which the API calls groups, and their access lists.

use reqwest::Method;

use super::call::FIRST_VERSION;
use super::{Api, Call, Result, unless, unless_there};
use crate::api::{AccessEntry, List, Tag, documents};

/// Atlas does not always tell a project that is gone from one that the credentials may not see.
pub const NOT_VISIBLE: &[&str] = &["GROUP_NOT_FOUND", "NOT_IN_GROUP", "RESOURCE_NOT_FOUND"];
/// The one of those that Atlas also gives for a project that exists.
pub const NOT_IN_GROUP: &[&str] = &["NOT_IN_GROUP"];
const NO_ENTRY: &[&str] = &["ATLAS_NETWORK_PERMISSION_ENTRY_NOT_FOUND"];

documents! {
    pub struct Group {
        pub id: String,
        pub name: String,
        pub org_id: Option<String>,
        pub tags: List<Tag>,
        pub region_usage_restrictions: Option<String>,
        pub with_default_alerts_settings: Option<bool>,
    }

    pub struct NewGroup {
        pub name: String,
        pub with_default_alerts_settings: Option<bool>,
        pub region_usage_restrictions: Option<String>,
        pub tags: Option<Vec<Tag>>,
    }

    struct NewGroupInOrganization {
        org_id: String,
        #[serde(flatten)]
        group: NewGroup,
    }

    struct GroupTags {
        tags: Vec<Tag>,
    }

    struct EntryStatus {
        #[serde(rename = "STATUS")]
        status: String,
    }
}

fn call(operation: &'static str, method: Method, path: &'static str, names: &[&str]) -> Call {
    Call::new(operation, method, FIRST_VERSION, path, names)
}

impl Api {
    pub async fn project(&self) -> Result<Group> {
        self.fetch(call("getProject", Method::GET, "groups/{project}", &[])).await
    }

    pub async fn project_named(&self, name: &str) -> Result<Option<Group>> {
        unless(NOT_VISIBLE, self.fetch(call("getProjectByName", Method::GET, "groups/byName/{}", &[name])).await)
    }

    /// The names of all projects that the credentials may see.
    pub async fn project_names(&self) -> Result<Vec<String>> {
        let groups: Vec<Group> = self.fetch_all(call("listProjects", Method::GET, "groups", &[])).await?;
        Ok(groups.into_iter().map(|group| group.name).collect())
    }

    /// `None` when the project turns out to be there already.
    pub async fn create_project(&self, group: &NewGroup) -> Result<Option<Group>> {
        let body = NewGroupInOrganization { org_id: self.login.credentials.organization.clone(), group: group.clone() };
        let created = self.fetch(call("createProject", Method::POST, "groups", &[]).body(body)).await;
        unless_there(created, self.project_named(&group.name)).await
    }

    pub async fn tag_project(&self, tags: &[Tag]) -> Result<Group> {
        let body = GroupTags { tags: tags.to_vec() };
        self.fetch(call("updateProject", Method::PATCH, "groups/{project}", &[]).body(body)).await
    }

    pub async fn delete_project(&self) -> Result<()> {
        self.send(call("deleteProject", Method::DELETE, "groups/{project}", &[])).await
    }

    pub async fn access_list(&self) -> Result<Vec<AccessEntry>> {
        self.fetch_all(call("listAccessEntries", Method::GET, "groups/{project}/accessList", &[])).await
    }

    /// `ACTIVE`, `PENDING` or `FAILED`.
    pub async fn access_entry_state(&self, entry: &str) -> Result<Option<String>> {
        let call = call("getAccessEntryStatus", Method::GET, "groups/{project}/accessList/{}/status", &[entry]);
        Ok(unless(NO_ENTRY, self.fetch::<EntryStatus>(call).await)?.map(|answer| answer.status))
    }

    /// Atlas loses entries when two such calls overlap.
    pub async fn add_access_entries(&self, entries: &[AccessEntry]) -> Result<()> {
        let _turn = self.transport.take_turn(&self.project).await;
        self.send(call("createAccessEntries", Method::POST, "groups/{project}/accessList", &[]).body(entries)).await
    }

    pub async fn remove_access_entry(&self, entry: &str) -> Result<()> {
        let call = call("deleteAccessEntry", Method::DELETE, "groups/{project}/accessList/{}", &[entry]);
        unless(NO_ENTRY, self.send(call).await).map(drop)
    }
}
