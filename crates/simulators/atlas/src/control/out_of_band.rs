use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::{
    Atlas, Request, api,
    clock::{Due, Pace},
    log::API_ROOT,
};

/// The most slow states that one change passes through.
const LONGEST_TRANSITION: usize = 3;

/// Acting as somebody else in the same organization.
///
/// Paths are those of the API below `/api/atlas/v2/`, percent-encoded: `groups/{id}/clusters/main`. The API's rules
/// apply, but these calls are not logged, meet no fault, are not paged and take effect at once, even while slow states
/// are held; only what needs [`Options::aws`](crate::Options::aws) waits for that. `project` is always a project's id.
impl Atlas {
    /// What a GET would answer.
    pub fn get(&self, path: &str) -> Result<Value> {
        self.out_of_band("GET", path, Value::Null)
    }

    /// Creates something and returns the answer.
    pub fn post(&self, path: &str, body: Value) -> Result<Value> {
        self.out_of_band("POST", path, body)
    }

    /// Changes something and returns the answer.
    pub fn patch(&self, path: &str, body: Value) -> Result<Value> {
        self.out_of_band("PATCH", path, body)
    }

    /// Replaces something and returns the answer.
    pub fn put(&self, path: &str, body: Value) -> Result<Value> {
        self.out_of_band("PUT", path, body)
    }

    /// Deletes something.
    pub fn delete(&self, path: &str) -> Result<()> {
        self.out_of_band("DELETE", path, Value::Null).map(drop)
    }

    /// The id of the project with this name.
    pub fn project_id(&self, name: &str) -> Option<String> {
        self.shared.current().project_named(name).map(|project| project.id.clone())
    }

    /// A dedicated, free or Flex cluster, as its own API shows it.
    pub fn cluster(&self, project: &str, name: &str) -> Option<Value> {
        ["clusters", "flexClusters"].iter().find_map(|kind| self.get(&format!("groups/{project}/{kind}/{name}")).ok())
    }

    /// A database user's password, which the API never shows.
    pub fn password(&self, project: &str, username: &str) -> Option<String> {
        self.shared.current().project(project).ok()?.users.password(username)
    }

    /// Something with its secrets, which the API masks or leaves out. `path` is `encryptionAtRest`, or names an item
    /// like `integrations/DATADOG` or `alertConfigs/{id}`.
    pub fn unmasked(&self, project: &str, path: &str) -> Option<Value> {
        let mut organization = self.shared.current();
        let project = organization.project(project).ok()?;
        match &Vec::from_iter(path.split('/'))[..] {
            ["encryptionAtRest"] => Some(project.encryption.unmasked()),
            item => project.collections.unmasked(item),
        }
    }

    /// Creates a project and returns its id.
    pub fn seed_project(&self, name: &str) -> Result<String> {
        self.post("groups", json!({"name": name, "orgId": self.api_key().org_id}))?;
        self.project_id(name).context("the project was deleted meanwhile")
    }

    /// Creates a three-node replica set in AWS `US_EAST_1`. The tier is `M0`, `FLEX` or a dedicated one such as `M10`.
    pub fn seed_cluster(&self, project: &str, name: &str, tier: &str) -> Result<()> {
        let replica_set = |provider: &str, backing: Option<&str>| {
            let region = json!({
                "providerName": provider, "backingProviderName": backing, "regionName": "US_EAST_1", "priority": 7,
                "electableSpecs": {"instanceSize": tier, "nodeCount": 3},
            });
            (
                "clusters",
                json!({"name": name, "clusterType": "REPLICASET", "replicationSpecs": [{"regionConfigs": [region]}]}),
            )
        };
        let flex = json!({"name": name, "providerSettings": {"backingProviderName": "AWS", "regionName": "US_EAST_1"}});
        let (kind, body) = match tier {
            "FLEX" => ("flexClusters", flex),
            "M0" => replica_set("TENANT", Some("AWS")),
            _ => replica_set("AWS", None),
        };
        self.post(&format!("groups/{project}/{kind}"), body).map(drop)
    }

    /// Creates a user in the `admin` database who may read everything.
    pub fn seed_user(&self, project: &str, username: &str, password: &str) -> Result<()> {
        let roles = json!([{"databaseName": "admin", "roleName": "readAnyDatabase"}]);
        let user = json!({"databaseName": "admin", "username": username, "password": password, "roles": roles});
        self.post(&format!("groups/{project}/databaseUsers"), user).map(drop)
    }

    /// Adds a network such as `10.0.0.0/8` to the access list.
    pub fn seed_access_list_entry(&self, project: &str, cidr: &str) -> Result<()> {
        self.post(&format!("groups/{project}/accessList"), json!([{"cidrBlock": cidr}])).map(drop)
    }

    fn out_of_band(&self, method: &str, path: &str, body: Value) -> Result<Value> {
        let mut request = Request { body, ..Request::new(method, &format!("{API_ROOT}{path}")) };
        request.query.push(("itemsPerPage".into(), usize::MAX.to_string()));
        let mut call = self.shared.call(&request, Due::AtOnce);
        call.max_page_size = usize::MAX;
        let mut organization = self.shared.current();
        let reply = api::route(&mut organization, &call).with_context(|| format!("{method} {path}"))?;
        for _ in 0..LONGEST_TRANSITION {
            organization.settle(self.shared.tick(Pace::Held));
        }
        Ok(reply.body)
    }
}
