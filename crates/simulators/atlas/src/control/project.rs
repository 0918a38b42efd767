use anyhow::Result;
use serde_json::{Value, json};

use crate::Atlas;

/// The organization's people, and what happens around a project's settings. `project` is always a project's id.
impl Atlas {
    /// Adds an active user to the organization, or has a pending one accept their invitation. Returns the user's id.
    pub fn seed_org_user(&self, username: &str) -> String {
        let org_id = self.api_key().org_id;
        self.shared.current().directory.seed_user(&org_id, username, false)
    }

    /// Adds a user who is invited to the organization and has not yet accepted. Returns the user's id.
    pub fn seed_pending_org_user(&self, username: &str) -> String {
        let org_id = self.api_key().org_id;
        self.shared.current().directory.seed_user(&org_id, username, true)
    }

    /// The sorted usernames in the team with this name, pending users included.
    pub fn team_members(&self, team_name: &str) -> Option<Vec<String>> {
        self.shared.current().directory.members_of(team_name)
    }

    /// Creates an AWS access role, authorizes it with the ARN of an IAM role, and returns its id.
    pub fn seed_access_role(&self, project: &str, arn: &str) -> Result<String> {
        let roles = format!("groups/{project}/cloudProviderAccess");
        let role = self.post(&roles, json!({"providerName": "AWS"}))?;
        let id = role["roleId"].as_str().unwrap_or_default();
        self.patch(&format!("{roles}/{id}"), json!({"providerName": "AWS", "iamAssumedRoleArn": arn}))?;
        Ok(id.to_owned())
    }

    /// Sets `valid` of an enabled provider: `awsKms`, `azureKeyVault` or `googleCloudKms`. A PATCH of that provider
    /// makes it valid again.
    pub fn set_key_validity(&self, project: &str, provider: &str, is_valid: bool) -> Result<()> {
        Ok(self.shared.current().project(project)?.encryption.set_validity(provider, is_valid)?)
    }

    /// Schedules maintenance. The window cannot change until that is deferred, started at once or finished.
    pub fn schedule_maintenance(&self, project: &str) -> Result<()> {
        self.shared.current().project(project)?.maintenance.schedule();
        Ok(())
    }

    /// Ends the scheduled maintenance, and with it the count of deferrals.
    pub fn finish_maintenance(&self, project: &str) -> Result<()> {
        self.shared.current().project(project)?.maintenance.finish();
        Ok(())
    }

    /// Drops the snapshots that a compliance policy kept of deleted clusters, so that the project can be deleted.
    pub fn expire_snapshots(&self, project: &str) -> Result<()> {
        self.shared.current().project(project)?.compliance.retains_snapshots = false;
        Ok(())
    }

    /// A project's settings, keys, roles, integrations, alerts and teams in one value, secrets included, for comparing
    /// two runs. It leaves out Atlas's default alerts while they are unchanged, and the ids that each write renews.
    pub fn configuration(&self, project: &str) -> Result<Value> {
        let mut organization = self.shared.current();
        let mut configuration = organization.project(project)?.configuration();
        for (name, roles) in organization.directory.assignments(project) {
            configuration["teams"][name] = json!({"roles": roles, "members": organization.directory.members_of(name)});
        }
        Ok(configuration)
    }
}
